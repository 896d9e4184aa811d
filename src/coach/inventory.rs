//! Which of an accent's sounds a phonetic symbol stands for.
//!
//! Sounds are numbered in four ranges: the accent's own segments, then sounds that it lacks but the
//! coach can name, then letters, then pairs of sounds that one token stands for.

use super::Accent;
use super::english::Phoneme;
use super::symbols::{DIACRITICS, Symbol, characters, mark};
use crate::generate::Rules;
use crate::memory::{at, set};
use crate::names::Names;

/// The first sound numbers of three ranges: sounds that the accent lacks, letters, and pairs of sounds.
pub(super) const FIRST_FOREIGN: u16 = Rules::MOST_LISTED as u16 + 2;
pub(super) const FIRST_LETTER: u16 = FIRST_FOREIGN + 256;
pub(super) const FIRST_PAIR: u16 = FIRST_LETTER + LETTERS;
const LETTERS: u16 = 0x3000;
/// A pair of sounds is numbered `FIRST_PAIR` + first × `BASE` + second.
const BASE: u16 = 220;

/// The names of the sounds from [`FIRST_FOREIGN`] on, each with a zero byte after it. First come those
/// that [`is_free`]: the glottal stop, and TIMIT's closures. Then come the [`DIACRITICS`].
const FOREIGN: &str = "ʔ\0pcl\0bcl\0tcl\0dcl\0kcl\0gcl\0ː\0\u{303}\0ʰ\0ʲ\0ʷ\0ˠ\0ʼ\0˞\0ɾ\0\
    aʊ\0aɪ\0eɪ\0oʊ\0ɔɪ\0tʃ\0dʒ\0ɝ\0a\0e\0i\0o\0u\0y\0æ\0ø\0œ\0ɐ\0ɑ\0ɒ\0ɔ\0ə\0ɛ\0ɜ\0ɤ\0ɨ\0ɪ\0ɯ\0ɵ\0ʉ\0ʊ\0ʌ\0ʏ\0\
    b\0c\0d\0f\0ɡ\0h\0j\0k\0l\0m\0n\0p\0q\0r\0s\0t\0v\0w\0x\0z\0ç\0ð\0ħ\0ŋ\0ɕ\0ɖ\0ɟ\0ɣ\0ɥ\0ɦ\0ɬ\0ɭ\0ɰ\0ɲ\0ɳ\0ɸ\0ɹ\0\
    ɻ\0ɽ\0ʀ\0ʁ\0ʂ\0ʃ\0ʈ\0ʋ\0ʎ\0ʐ\0ʑ\0ʒ\0ʕ\0ʝ\0β\0θ\0χ\0";

pub(super) const GLOTTAL_STOP: u16 = FIRST_FOREIGN;
const FIRST_DIACRITIC: u16 = FIRST_FOREIGN + 7;
pub(super) const RHOTICITY: u16 = FIRST_DIACRITIC + mark::RHOTIC.trailing_zeros() as u16;
pub(super) const FLAP: u16 = FIRST_DIACRITIC + DIACRITICS.len() as u16;

fn foreign_names() -> impl Iterator<Item = &'static [u8]> {
    FOREIGN.as_bytes().split_inclusive(|&byte| byte == 0)
}

/// The name of a sound that the accent lacks, with its zero byte.
pub(super) fn foreign_name(sound: u16) -> Option<&'static [u8]> {
    foreign_names().nth(sound.checked_sub(FIRST_FOREIGN)?.into())
}

/// The sound number of `name`, if it is in [`FOREIGN`].
pub(super) fn foreign(name: &[u8]) -> Option<u16> {
    let index = foreign_names().position(|own| own.strip_suffix(&[0]) == Some(name))?;
    Some(FIRST_FOREIGN + index as u16)
}

/// The sound number of TIMIT's closure for `stop`, as `tcl` for T. Alone, it writes an unreleased stop.
pub(super) fn closure(stop: Phoneme) -> Option<u16> {
    use Phoneme::*;
    let index = [P, B, T, D, K, G].iter().position(|&own| own == stop)?;
    Some(GLOTTAL_STOP + 1 + index as u16)
}

/// Whether `sound` is a glottal stop or a stop closure, whose insertion does not count as an error.
#[inline(always)]
pub(super) fn is_free(sound: u16) -> bool {
    (FIRST_FOREIGN..FIRST_DIACRITIC).contains(&sound)
}

/// The sound number that stands for a written letter. Upper and lower case get the same number.
pub(super) fn letter(letter: char) -> u16 {
    FIRST_LETTER + (u32::from(small(letter)) % u32::from(LETTERS)) as u16
}

/// A letter of the Latin, Greek or Cyrillic alphabet in lower case. Unicode's own table would not fit
/// a microcontroller.
pub(super) fn small(letter: char) -> char {
    let offset = match letter {
        'A'..='Z' | 'À'..='Ö' | 'Ø'..='Þ' | 'Α'..='Ω' | 'А'..='Я' => 32,
        'Ѐ'..='Џ' => 80,
        'İ' => return 'i',
        'Ā'..='ķ' | 'Ŋ'..='ŷ' => 1 - u32::from(letter) % 2,
        'Ĺ'..='ň' | 'Ź'..='ž' => u32::from(letter) % 2,
        _ => 0,
    };
    char::from_u32(u32::from(letter) + offset).unwrap_or(letter)
}

/// The number of a token for two of the accent's sounds, such as `ɑɹ`.
pub(super) fn paired([first, second]: [u16; 2]) -> Option<u16> {
    (first.max(second) < BASE).then(|| FIRST_PAIR + first * BASE + second)
}

/// The two sounds of a token, if it has two.
#[inline(always)]
pub(super) fn pair(token: u16) -> Option<[u16; 2]> {
    token.checked_sub(FIRST_PAIR).map(|digits| [digits / BASE, digits % BASE])
}

/// The segment of an English accent that stands for each phoneme, or 0 if it has none.
#[derive(Clone, Copy, Debug)]
pub(super) struct English([u16; Phoneme::COUNT]);

/// Whether the sounds with these names are those of English, in ARPAbet or in the IPA.
pub fn is_english<'n>(names: impl Iterator<Item = &'n [u8]> + Clone) -> bool {
    let has = |letters: &str| {
        let is_wanted = |(_, own)| letters.chars().any(|letter| letter == own);
        names.clone().flat_map(characters).any(is_wanted)
    };
    let is_arpabet_vowel = |name: &[u8]| {
        matches!(name, [b'A'..=b'Z', ..]) && Phoneme::of_name(name).is_some_and(Phoneme::is_vowel)
    };
    let is_foreign =
        |name: &&[u8]| Phoneme::of_symbol(Symbol::letter(Symbol::whole(name).letters[0])).is_none();
    names.clone().filter(|name| is_arpabet_vowel(name)).count() > 1
        || has("θ") && has("ɹ")
        || (has("ɹɚɝ") || has("ʌ") && has("ə") || has("θð") && has("ɪæ"))
            && 10 * names.clone().filter(is_foreign).count() <= names.clone().count()
}

impl English {
    pub fn of(rules: &Rules<'_>) -> Option<Self> {
        let name = |&sound: &u16| rules.names().terminated(sound.into()).split_last();
        let sounds = (1..rules.segments() as u16).filter(|&own| rules.plain(own) == own);
        let named = sounds.filter_map(|sound| Some((sound, name(&sound)?.1)));
        let named = named.filter(|&(_, name)| name != b"?");
        if !is_english(named.clone().map(|(_, name)| name)) {
            return None;
        }
        let mut segments = [0; Phoneme::COUNT];
        for (sound, name) in named {
            let Some(phoneme) = Phoneme::of_name(name) else { continue };
            if at(&segments, phoneme as usize) == 0 || name == phoneme.ipa().as_bytes() {
                set(&mut segments, phoneme as usize, sound);
            }
        }
        Some(Self(segments))
    }

    fn segment(&self, phoneme: Phoneme) -> Option<u16> {
        Some(at(&self.0, phoneme as usize)).filter(|&segment| segment != 0)
    }

    /// Whether the accent has diphthongs as two segments, as one made from unspaced IPA may.
    fn splits_diphthongs(&self) -> bool {
        self.segment(Phoneme::AY).or(self.segment(Phoneme::EY)).is_none()
    }
}

impl Accent<'_> {
    /// The symbol of one of the accent's segments.
    pub(super) fn symbol(&self, segment: u16) -> Symbol {
        let names = self.rules.names();
        let name = names.name(self.rules.plain(segment).into());
        let arpabet = self.phoneme(segment).filter(|_| matches!(name, [b'A'..=b'Z', ..]));
        Symbol::whole(arpabet.map_or(name, |phoneme| phoneme.ipa().as_bytes()))
    }

    /// The phoneme of English that a sound is, or is most like.
    pub fn phoneme(&self, sound: u16) -> Option<Phoneme> {
        Phoneme::of_name(self.terminated_name(sound).split_last()?.1)
    }

    /// The sound that stands for a phoneme of English.
    pub fn sound_of(&self, phoneme: Phoneme) -> u16 {
        match (&self.english, phoneme) {
            (None, _) => self.nearest(Symbol::whole(phoneme.ipa().as_bytes())),
            (_, Phoneme::DX) => Some(FLAP),
            (_, Phoneme::Q) => Some(GLOTTAL_STOP),
            (Some(english), _) => english.segment(phoneme),
        }
        .or_else(|| foreign(phoneme.ipa().as_bytes()))
        .unwrap_or_else(|| self.unnamed())
    }

    /// The target sound of `segment`: the segment without stress or tone. In English, all allophones of
    /// a phoneme share one.
    pub(super) fn sound_for(&self, segment: u16) -> u16 {
        let phoneme = self.english.as_ref().and_then(|_| self.phoneme(segment));
        phoneme.map_or(self.rules.plain(segment), |phoneme| self.sound_of(phoneme))
    }

    /// The accent's sound that is nearest to `symbol` by [`Symbol::distance_as`], if any is comparable.
    fn nearest(&self, symbol: Symbol) -> Option<u16> {
        // `Phoneme::of_symbol` has already handled the allophones of English, so there the letters must
        // match exactly.
        let may_differ = |own: &Symbol| self.english.is_none() || own.letters == symbol.letters;
        let distance = |sound| {
            Some((symbol.distance_as(Some(self.symbol(sound)).filter(may_differ)?)?, sound))
        };
        self.sounds().filter_map(distance).min().map(|(_, sound)| sound)
    }

    /// The sound that `symbol` stands for, if the accent has one sound for all of it.
    pub(super) fn listed(&self, symbol: Symbol) -> Option<u16> {
        let Some((english, phoneme)) = self.english.as_ref().zip(Phoneme::of_symbol(symbol)) else {
            return self.nearest(symbol);
        };
        let has = |letter| {
            Phoneme::of_symbol(Symbol::letter(letter))
                .and_then(|own| english.segment(own))
                .is_some()
        };
        let lacks_whole = if phoneme.is_vowel() {
            english.splits_diphthongs()
        } else {
            english.segment(phoneme).is_none()
        };
        let is_split = lacks_whole && has(symbol.letters[0]) && has(symbol.letters[1]);
        (!is_split).then(|| self.sound_of(phoneme))
    }

    /// The sound of a symbol that is one letter, or a lone diacritic. A diacritic that none of the
    /// accent's sounds has gives 0.
    pub(super) fn sound_of_letter(&self, symbol: Symbol) -> u16 {
        if !symbol.is_sound() {
            let index = symbol.marks.trailing_zeros() as usize;
            let is_needed = match self.english {
                Some(_) => symbol.marks == mark::RHOTIC,
                None => self.sounds().any(|own| self.symbol(own).marks & symbol.marks != 0),
            };
            let is_token = is_needed && index < DIACRITICS.len();
            return if is_token { FIRST_DIACRITIC + index as u16 } else { 0 };
        }
        self.listed(symbol)
            .or_else(|| foreign(symbol.letters[0].encode_utf8(&mut [0; 4]).as_bytes()))
            .unwrap_or_else(|| self.unnamed())
    }
}
