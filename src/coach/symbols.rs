//! Cutting phonetic text into symbols, so that two spellings of one sound compare equal.
//!
//! A symbol is its letters and the features that its diacritics add. Tie bars, ligatures and
//! precomposed letters are taken apart, and marks of stress, tone and fine detail are dropped.

use crate::memory::Assured;

/// The features that diacritics add, a bit for each.
pub(super) mod mark {
    pub const LONG: u16 = 1;
    pub const NASAL: u16 = 1 << 1;
    pub const ASPIRATED: u16 = 1 << 2;
    pub const PALATALISED: u16 = 1 << 3;
    pub const LABIALISED: u16 = 1 << 4;
    pub const VELARISED: u16 = 1 << 5;
    pub const GLOTTALISED: u16 = 1 << 6;
    pub const RHOTIC: u16 = 1 << 7;
    pub const VOICELESS: u16 = 1 << 8;
    pub const SYLLABIC: u16 = 1 << 9;
    pub const DENTAL: u16 = 1 << 10;
}

/// The usual diacritic for each bit of [`mark`], from the lowest. A recogniser may have it as a token.
pub(super) const DIACRITICS: [char; 8] = ['ː', '\u{303}', 'ʰ', 'ʲ', 'ʷ', 'ˠ', 'ʼ', '˞'];

/// Letters that transcribers use for one another, unless a language contrasts them.
const ALLOPHONES: [&str; 20] = [
    "əʌɐɘɜ",
    "aɑɐä",
    "ɒɑ",
    "ɒɔ",
    "oɔ",
    "eɛ",
    "øœ",
    "uʉ",
    "ɪᵻɨ",
    "rɾʁʀ",
    "ɹɻ",
    "xχ",
    "ʁχ",
    "kc",
    "ɡɟ",
    "hɦç",
    "nɲ",
    "mɱ",
    "vʋ",
    "lɭʎ",
];

/// Each string is a plain vowel, followed by its precomposed forms with an accent of tone or stress.
const ACCENTED: [&str; 5] = ["aáàâǎāă", "eéèêěēĕ", "iíìîǐīĭ", "oóòôǒōŏ", "uúùûǔūŭ"];

/// One sound as it is written: one letter, or up to three for a diphthong or an affricate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    /// The base letters, padded with `\0`. All are `\0` for a diacritic that stands alone.
    pub(super) letters: [char; 3],
    pub(super) marks: u16,
}

/// What one character contributes to a symbol.
enum Part {
    /// A letter, a second letter or `\0`, and their marks.
    Letters(char, char, u16),
    Mark(u16),
    Tie,
    /// Stress, tone, a boundary, or detail that no recogniser hears.
    Ignored,
}

fn part(character: char) -> Part {
    use mark::*;
    let marked = |letter, marks| Part::Letters(letter, '\0', marks);
    match character {
        'g' => marked('ɡ', 0),
        'ɫ' => marked('l', VELARISED),
        'ɚ' | 'ɝ' => marked('ə', RHOTIC),
        'ã' => marked('a', NASAL),
        'ẽ' => marked('e', NASAL),
        'ĩ' => marked('i', NASAL),
        'õ' => marked('o', NASAL),
        'ũ' => marked('u', NASAL),
        'ỹ' => marked('y', NASAL),
        'ε' => marked('ɛ', 0),
        'ǝ' | 'ә' => marked('ə', 0),
        'ʧ' => Part::Letters('t', 'ʃ', 0),
        'ʤ' => Part::Letters('d', 'ʒ', 0),
        'ʦ' => Part::Letters('t', 's', 0),
        'ʣ' => Part::Letters('d', 'z', 0),
        'ʨ' => Part::Letters('t', 'ɕ', 0),
        'ʥ' => Part::Letters('d', 'ʑ', 0),
        'ː' | ':' => Part::Mark(LONG),
        '\u{303}' | 'ⁿ' | 'ᵐ' | 'ᵑ' => Part::Mark(NASAL),
        'ʰ' | 'ʱ' | '\u{324}' => Part::Mark(ASPIRATED),
        'ʲ' => Part::Mark(PALATALISED),
        'ʷ' => Part::Mark(LABIALISED),
        'ˠ' | 'ˤ' | '\u{334}' => Part::Mark(VELARISED),
        'ʼ' | 'ˀ' | '\u{330}' | '\u{348}' => Part::Mark(GLOTTALISED),
        '˞' => Part::Mark(RHOTIC),
        '\u{325}' | '\u{30a}' => Part::Mark(VOICELESS),
        '\u{329}' | '\u{30d}' => Part::Mark(SYLLABIC),
        '\u{32a}' => Part::Mark(DENTAL),
        '\u{361}' | '\u{35c}' | '\u{200d}' => Part::Tie,
        'a'..='z' | 'A'..='Z' | '?' | '@' | 'ᵻ' | 'ᵿ' => marked(character, 0),
        ..='\u{bf}' | '\u{2b0}'..='\u{36f}' | '\u{1d2c}'..='\u{1dff}' => Part::Ignored,
        '\u{2000}'..='\u{2bff}' | '\u{a700}'..='\u{a71f}' | '\u{feff}' => Part::Ignored,
        _ => {
            let accented = ACCENTED.iter().find(|own| own.chars().any(|own| own == character));
            marked(accented.and_then(|own| own.chars().next()).unwrap_or(character), 0)
        }
    }
}

/// The characters of UTF-8 text, each with its offset. Invalid bytes are passed over.
pub(super) fn characters(text: &[u8]) -> impl Iterator<Item = (usize, char)> + Clone {
    let mut at = 0usize;
    core::iter::from_fn(move || {
        loop {
            let (start, &lead) = (at, text.get(at)?);
            let len = lead.leading_ones().max(1) as usize;
            at = at.wrapping_add(len);
            if lead.is_ascii() {
                return Some((start, lead.into()));
            }
            let valid = text.get(start..at).and_then(|bytes| str::from_utf8(bytes).ok());
            match valid.and_then(|valid| valid.chars().next()) {
                Some(character) => return Some((start, character)),
                None => at = start.wrapping_add(1),
            }
        }
    })
}

pub(super) fn is_vowel_letter(letter: char) -> bool {
    "aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻᵿ".chars().any(|vowel| vowel == letter)
}

impl Symbol {
    /// Takes the first symbol off `text`: a letter with its diacritics, and any letter tied to it.
    pub fn take(text: &mut &[u8]) -> Option<Self> {
        let (mut symbol, mut is_tied, mut end) = (Self::default(), false, text.len());
        for (at, character) in characters(text) {
            match part(character) {
                Part::Letters(..) if symbol.letters[0] != '\0' && !is_tied => {
                    end = at;
                    break;
                }
                Part::Letters(first, second, marks) => {
                    symbol = symbol.joined(Self { letters: [first, second, '\0'], marks });
                    is_tied = false;
                }
                Part::Mark(marks) => symbol.marks |= marks,
                Part::Tie => is_tied = true,
                Part::Ignored if character == '\u{327}' && symbol.letters[0] == 'c' => {
                    symbol.letters[0] = 'ç';
                }
                Part::Ignored => {}
            }
        }
        *text = text.get(end..).assured();
        if symbol.letters[0] == 'ɜ' && symbol.marks & mark::RHOTIC != 0 {
            symbol.letters[0] = 'ə';
        }
        Some(symbol).filter(|&symbol| symbol != Self::default())
    }

    /// Parses all of `text`, such as a token or a sound's name, as a single symbol.
    pub fn whole(mut text: &[u8]) -> Self {
        core::iter::from_fn(|| Self::take(&mut text)).fold(Self::default(), Self::joined)
    }

    /// This symbol and `next` as one. `aj`, `ai` and `aɪ` are one diphthong, and `aa` is `aː`.
    pub fn joined(mut self, next: Self) -> Self {
        self.marks |= next.marks;
        for letter in next.letters.into_iter().take_while(|&letter| letter != '\0') {
            let letter = match (is_vowel_letter(self.letters[0]), letter) {
                _ if self.letters == [letter, '\0', '\0'] => {
                    self.marks |= mark::LONG;
                    continue;
                }
                (true, 'j' | 'i') => 'ɪ',
                (true, 'w' | 'u') => 'ʊ',
                _ => letter,
            };
            let free = self.letters.iter_mut().find(|own| **own == '\0');
            free.into_iter().for_each(|free| *free = letter);
        }
        self
    }

    pub(super) const fn letter(letter: char) -> Self {
        Self { letters: [letter, '\0', '\0'], marks: 0 }
    }

    /// Whether it has a letter, unlike a diacritic that stands alone.
    pub const fn is_sound(self) -> bool {
        self.letters[0] != '\0'
    }

    /// Whether `text` is a diacritic alone.
    pub(super) fn is_diacritic(text: &[u8]) -> bool {
        matches!(Self::whole(text), Self { letters: ['\0', ..], marks: 1.. })
    }

    /// Whether it begins with a vowel.
    pub fn is_vowel(self) -> bool {
        is_vowel_letter(self.letters[0])
    }

    /// This symbol without its syllabic mark, or `None` if it has no such mark.
    pub(super) fn desyllabified(self) -> Option<Self> {
        (self.marks & mark::SYLLABIC != 0)
            .then_some(Self { marks: self.marks ^ mark::SYLLABIC, ..self })
    }

    /// Splits the symbol into two tokens, as a recogniser may write it: `aɪ` into `a` and `ɪ`, or `aː` into
    /// `a` and `ː`. `None` for a single plain letter.
    pub(super) fn halves(self) -> Option<[Self; 2]> {
        let [first, second, third] = self.letters;
        let lowest_mark = self.marks & self.marks.wrapping_neg();
        match second {
            '\0' if lowest_mark == 0 => None,
            '\0' => Some([
                Self { marks: self.marks ^ lowest_mark, ..self },
                Self { letters: ['\0'; 3], marks: lowest_mark },
            ]),
            _ => Some([Self::letter(first), Self { letters: [second, third, '\0'], ..self }]),
        }
    }

    /// Whether this symbol has the same letters and diacritics as `sound`, ignoring velarisation.
    pub fn may_write(self, sound: Self) -> bool {
        self.marks & !mark::VELARISED == sound.marks & !mark::VELARISED
            && self.letters == sound.letters
    }

    /// The distance to `sound`: 1 for each differing diacritic, and 8 or more for each differing letter.
    /// `None` if such letters are not [`ALLOPHONES`], or this symbol lacks the sound's nasality or rhoticity.
    pub(super) fn distance_as(self, sound: Self) -> Option<u32> {
        let is_lacking = sound.marks & !self.marks & (mark::NASAL | mark::RHOTIC) != 0;
        let mut distance = (self.marks ^ sound.marks).count_ones();
        for (own, other) in self.letters.into_iter().zip(sound.letters) {
            if own != other {
                let has_both = |group: &&str| {
                    group.chars().filter(|&letter| letter == own || letter == other).count() == 2
                };
                distance += 8 + ALLOPHONES.iter().position(has_both)? as u32;
            }
        }
        (!is_lacking).then_some(distance)
    }
}
