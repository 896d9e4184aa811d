//! Reading phonetic text. Tokens, best phones, transcriptions and lexicons all come through here.

use super::Accent;
use super::english::Phoneme;
use super::inventory::{self, FIRST_FOREIGN, FIRST_LETTER, FIRST_PAIR, FLAP, GLOTTAL_STOP};
use super::symbols::{Symbol, characters, is_vowel_letter};
use crate::error::ensure;
use crate::generate::Word;
use crate::names::Names;
use crate::{Error, Result};

/// Recognisers' names for the CTC blank, silence and boundaries, without any surrounding `<>` or `[]`.
const SILENT: &str = "- | _ ε ▁ blank ctc_blank blk eps pad wb space /s sos eos bos sos/eos mask cls sep \
    sil sp pau epi h# nsn noise";

/// `token` without Kaldi's suffix for its position in the word.
pub fn without_position(token: &[u8]) -> &[u8] {
    match token {
        [plain @ .., b'_', b'B' | b'I' | b'E' | b'S'] if !plain.is_empty() => plain,
        _ => token,
    }
}

/// Whether `token` stands for no speech at all.
pub fn is_silent(token: &[u8]) -> bool {
    let name = match without_position(token) {
        [] | b"<s>" | b"<b>" => return true,
        [b'<', name @ .., b'>'] | [b'[', name @ .., b']'] | [b'!', name @ ..] | name => name,
    };
    SILENT.as_bytes().split(|&byte| byte == b' ').any(|own| own.eq_ignore_ascii_case(name))
}

/// Whether `token` is a recogniser's word for a sound that it cannot name, such as `<unk>`.
pub fn is_unnamed(token: &[u8]) -> bool {
    let token = without_position(token);
    matches!(token, [b'<', .., b'>'] | [b'[', b'A'..=b'Z', .., b']'] | b"[unk]" | b"?" | b"err")
        || token.eq_ignore_ascii_case(b"spn")
}

/// Whether a digit precedes a consonant letter before the first vowel, so that it cannot mark stress or tone.
fn has_stray_digit(word: &[u8]) -> bool {
    let letters = characters(word).map(|(_, letter)| inventory::small(letter));
    let mut onset = letters.take_while(|&letter| !is_vowel_letter(letter));
    onset.any(|own| own.is_ascii_digit()) && onset.any(|own| own.is_ascii_alphabetic())
}

/// The kind of unit that a recogniser's tokens stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    /// Phones, in the IPA, ARPAbet or TIMIT's set.
    Phones,
    /// The letters of the ordinary spelling.
    Letters,
    /// Words or parts of words, from which no sound can be judged.
    WordPieces,
}

impl Units {
    /// Guesses from a recogniser's vocabulary whether its tokens are phones, letters or word pieces.
    pub fn of(tokens: &dyn Names) -> Self {
        let (mut all, mut pieces, mut phonetic, mut other_script) = (0u32, 0u32, 0u32, 0u32);
        // A bit for each letter from a to z that is a token, and for each that is one in capitals.
        let (mut alphabet, mut capitals) = (0u32, 0u32);
        let names = (0..tokens.count()).map(|index| without_position(tokens.name(index)));
        for token in names.filter(|token| !is_silent(token) && !is_unnamed(token)) {
            let mut letters = characters(token).map(|(_, letter)| letter);
            let is_arpabet = Phoneme::of_arpabet(token).is_some();
            all = all.saturating_add(1);
            match (letters.next(), letters.next()) {
                (Some('▁' | 'Ġ'), Some(_)) | (Some('#'), Some('#')) => pieces += 1,
                (Some('ə' | 'ɪ' | 'ʃ' | 'ɹ' | 'ɾ' | 'ʔ' | 'ː' | 'ʊ' | 'ɡ' | 'ʁ'), _) => {
                    phonetic += 1
                }
                (Some(letter), None) if letter.is_ascii_alphabetic() => {
                    let bit = 1 << (letter as u32 % 32);
                    alphabet |= bit;
                    capitals |= if letter.is_ascii_uppercase() { bit } else { 0 };
                }
                (Some('\u{370}'..='\u{1cff}' | '\u{3040}'..), None) => other_script += 1,
                _ if is_arpabet || matches!(token, [_, b'c', b'l']) => phonetic += 1,
                _ if token.ends_with(b"@@") => pieces += 1,
                _ => {
                    pieces +=
                        u32::from(token.len() > 2 && token.iter().all(u8::is_ascii_alphabetic))
                }
            }
        }
        let set = |letters: &[u8]| letters.iter().fold(0, |set, letter| set | 1 << (letter % 32));
        let is_alphabet = alphabet.count_ones() >= 20 && alphabet & set(b"cqxy") != 0
            || (capitals & set(b"aeiou")).count_ones() >= 2;
        match () {
            () if pieces >= 3 && pieces.saturating_mul(5) > all => Self::WordPieces,
            () if phonetic == 0 && is_alphabet || other_script >= 12 => Self::Letters,
            () => Self::Phones,
        }
    }

    /// The units of a recogniser, from the `sounds` that [`Accent::tokens`] gave for its tokens.
    pub fn of_sounds(sounds: &[u16]) -> Self {
        let is_letter = |sound| (FIRST_LETTER..FIRST_PAIR).contains(sound);
        if sounds.iter().any(is_letter) { Self::Letters } else { Self::Phones }
    }
}

impl Accent<'_> {
    /// What a recogniser of phones means by `token`: 0 for its blank or a pause; a sound; a higher
    /// number for two sounds; or [`Accent::unnamed`] for anything else.
    pub fn token(&self, token: &[u8]) -> u16 {
        let (mut sounds, mut count, unnamed) = ([0; 2], 0usize, self.unnamed());
        self.each_sound(token, &mut |sound| {
            sounds.get_mut(count).into_iter().for_each(|place| *place = sound);
            count = count.saturating_add(1);
        });
        match count {
            0 | 1 => sounds[0],
            2 if !sounds.contains(&unnamed) => inventory::paired(sounds).unwrap_or(unnamed),
            _ => unnamed,
        }
    }

    /// Writes the sound number of each of a recogniser's `tokens` to `sounds`, for
    /// [`Speech::Frames`](super::Speech::Frames). The tokens may be phones or letters.
    pub fn tokens(&self, tokens: &dyn Names, sounds: &mut [u16]) -> Result<()> {
        ensure(tokens.count() == sounds.len(), Error::BadShape)?;
        let units = Units::of(tokens);
        ensure(units != Units::WordPieces, Error::WordPieces)?;
        let sound = |index: usize| match tokens.name(index).trim_ascii() {
            token if units == Units::Phones => self.token(token),
            token if is_silent(token) => 0,
            token if is_unnamed(token) => self.unnamed(),
            token => super::letters_of(token).next().map_or(0, |(_, own)| inventory::letter(own)),
        };
        let is_blank =
            |index: usize| sound(index) == 0 && !Symbol::is_diacritic(tokens.name(index));
        ensure((0..sounds.len()).any(is_blank), Error::NoBlank)?;
        sounds.iter_mut().enumerate().for_each(|(index, slot)| *slot = sound(index));
        Ok(())
    }

    /// Whether `token` is one that [`Accent::tokens`] can give.
    pub(super) fn is_token(&self, token: u16) -> bool {
        let is_segment = |sound: u16| usize::from(sound) <= self.rules.segments();
        match inventory::pair(token) {
            Some(sounds) => sounds.into_iter().all(is_segment),
            None if (FIRST_FOREIGN..FIRST_LETTER).contains(&token) => {
                inventory::foreign_name(token).is_some()
            }
            None => token >= FIRST_LETTER || is_segment(token),
        }
    }

    /// The segment named `piece`, also tried in capitals and without its final digits for stress or
    /// tone.
    fn spelt(&self, piece: &[u8]) -> Option<u16> {
        let digits = piece.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let plain = piece.get(..piece.len() - digits).filter(|_| digits > 0);
        self.segment(piece).or_else(|| self.segment(plain?))
    }

    /// The one segment or sound that all of `piece` names, or 0 for silence.
    fn named(&self, piece: &[u8]) -> Option<u16> {
        if self.english.is_some() {
            // Keep flaps and closures apart from the stops. The rules would read a flap as `T`, but it
            // may stand for `D`.
            match piece {
                b"DX" | b"dx" | [0xc9, 0xbe] => return Some(FLAP),
                [_, b'c' | b'C', b'l' | b'L'] => {
                    let stop = Phoneme::of_arpabet(piece.get(..1)?)?;
                    return inventory::closure(stop);
                }
                _ => {}
            }
        }
        self.spelt(piece)
            .or_else(|| is_silent(piece).then_some(0))
            .or_else(|| is_unnamed(piece).then(|| self.unnamed()))
    }

    /// Calls `visit` with each segment of `text`, or with a sound that the accent lacks.
    fn each_segment(&self, text: &[u8], visit: &mut dyn FnMut(u16)) {
        for piece in text.split(|byte| byte.is_ascii_whitespace() || *byte == b'|') {
            let mut rest = without_position(piece);
            if let Some(sound) = self.named(rest) {
                visit(sound);
                continue;
            }
            let is_capital = matches!(rest, [b'A'..=b'Z', ..]);
            match Phoneme::of_arpabet(rest).filter(|_| is_capital || self.english.is_some()) {
                Some(phoneme) => rest = phoneme.ipa().as_bytes(),
                None if is_capital => rest = b"?",
                None => {}
            }
            while let (whole, Some(mut symbol)) = (rest, Symbol::take(&mut rest)) {
                let exact = whole.get(..whole.len() - rest.len()).and_then(|own| self.named(own));
                // Take the longest run of up to three letters that is one of the accent's sounds.
                let (mut after, mut longer, mut sound) =
                    (rest, symbol, exact.or_else(|| self.listed(symbol)));
                while let Some(next) =
                    Symbol::take(&mut after).filter(|_| longer.letters[2] == '\0')
                {
                    // In `əweɪ`, the glide begins a syllable, and ends no diphthong.
                    if [longer, next] == ['ə', 'w'].map(Symbol::letter)
                        && Symbol::take(&mut { after }).is_some_and(Symbol::is_vowel)
                    {
                        break;
                    }
                    let is_double = next.letters == longer.letters;
                    longer = longer.joined(next);
                    let is_long = |own: &u16| self.symbol(*own) == longer;
                    if let Some(own) = self.listed(longer).filter(|own| !is_double || is_long(own))
                    {
                        (rest, sound) = (after, Some(own));
                    }
                }
                while let (None, Some([first, others])) = (sound, symbol.halves())
                    && others.is_sound()
                {
                    visit(self.sound_of_letter(first));
                    (symbol, sound) = (others, self.listed(others));
                }
                visit(sound.unwrap_or_else(|| self.sound_of_letter(symbol)));
            }
        }
    }

    /// Calls `visit` with each sound of a transcription.
    pub(super) fn each_sound(&self, text: &[u8], visit: &mut dyn FnMut(u16)) {
        self.each_segment(text, &mut |segment| match segment {
            0 => {}
            _ if usize::from(segment) < self.rules.segments() => visit(self.sound_for(segment)),
            _ => visit(segment),
        });
    }

    /// The segments of one pronunciation, however its sounds are spelt.
    pub fn pronunciation(&self, text: &[u8]) -> Result<Word> {
        // Try the rules' own parser first: it knows morpheme boundaries, and segments that are not in
        // the IPA.
        let is_spaced = text.trim_ascii().contains(&b' ') || self.segment(text).is_some();
        if !is_spaced {
            let found = self.rules.read(text);
            if matches!(found, Ok(_) | Err(Error::TooLarge)) || has_stray_digit(text) {
                return found;
            }
        }
        let (mut word, mut result) = (Word::new(), Ok(()));
        self.each_segment(text, &mut |sound| {
            let segment = match sound {
                0 => return,
                FLAP | GLOTTAL_STOP => {
                    let own = self.terminated_name(sound).split_last().map(|(_, name)| name);
                    let stop = || self.english.map(|_| self.sound_of(Phoneme::T));
                    own.and_then(|name| self.segment(name)).or_else(stop).unwrap_or(sound)
                }
                _ => sound,
            };
            let is_listed = usize::from(segment) < self.rules.segments()
                && (segment != self.unnamed() || text.contains(&b'?'));
            let pushed = word.push(segment).map_err(|_| Error::TooLarge);
            result = result.and(ensure(is_listed, Error::UnknownSegment)).and(pushed);
        });
        match result {
            Err(Error::UnknownSegment) => self.rules.read(text),
            _ => result.map(|()| word),
        }
    }
}
