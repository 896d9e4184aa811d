//! From the text of a sentence to a slot for each phone of each pronunciation of each word.

use super::lexicon::Lexicon;
use super::{Accent, MOST_PHONES, Said};
use crate::error::ensure;
use crate::generate::Word;
use crate::memory::{Assured, words_for};
use crate::{Error, Result};

/// One phone of a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Slot {
    /// The segment, or 0 in the slots that stand before and after the sentence.
    pub segment: u16,
    /// Which word it is in, from 0.
    pub word: u16,
    /// Where that word starts and ends in the text, in bytes.
    pub span: [u16; 2],
    /// Which pronunciation of that word it is in, from 0.
    pub pronunciation: u32,
    /// What was heard of it.
    pub said: Said,
}

impl Slot {
    pub(super) fn shares_word(&self, other: &Self) -> bool {
        self.word == other.word && self.segment != 0 && other.segment != 0
    }

    pub(super) fn shares_pronunciation(&self, other: &Self) -> bool {
        self.shares_word(other) && self.pronunciation == other.pronunciation
    }

    /// Whether nothing was said for any phone of a word, whose slots follow the first of `slots`.
    pub(super) fn is_left_out(slots: &[Self]) -> bool {
        slots.iter().skip(1).all(|slot| slot.said.dropped > 0.5)
    }

    /// Whether such a word was left out and has several phones. That tells nothing about them,
    /// whereas to drop a word of one phone is an error like any other.
    pub fn is_skipped(slots: &[Self]) -> bool {
        slots.len() > 2 && Self::is_left_out(slots)
    }

    /// The segments of the slots of one pronunciation.
    pub fn segments(slots: &[Self]) -> Word {
        let mut word = Word::new();
        slots.iter().for_each(|slot| word.push(slot.segment).assured());
        word
    }
}

/// Takes the slots that `belong` with the first off the front of `slots`.
pub(super) fn take<'s>(
    slots: &mut &'s mut [Slot],
    belong: fn(&Slot, &Slot) -> bool,
) -> Option<&'s mut [Slot]> {
    let (first, rest) = slots.split_first()?;
    slots.split_off_mut(..1 + rest.iter().take_while(|slot| belong(first, slot)).count())
}

/// Is given each pronunciation in turn: a slot with its place in the sentence, and its segments.
pub(super) type Visit<'v> = &'v mut dyn FnMut(Slot, &[u16]) -> Result<()>;

/// A reading of one sentence.
struct Reading<'a, 'v> {
    accent: &'a Accent<'a>,
    text: &'a [u8],
    visit: Visit<'v>,
    words: u16,
    phones: usize,
    /// The word that is being read.
    span: [usize; 2],
}

/// How many bytes at the front of `text` part two written words.
fn punctuation(text: &[u8]) -> usize {
    match text {
        [b' ' | b'\t' | b'\n' | b'\r' | b'.' | b',' | b';' | b':' | b'!' | b'?', ..] => 1,
        [b'"' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'/' | b'_' | b'*', ..] => 1,
        // A no-break space, ¡, «, » and ¿.
        [0xc2, 0xa0 | 0xa1 | 0xab | 0xbb | 0xbf, ..] => 2,
        // Spaces, dashes, quotation marks and the ellipsis, but not the apostrophe.
        [0xe2, 0x80, ..=0x98 | 0x9a..=0xaf, ..] => 3,
        // The punctuation of Chinese and Japanese.
        [0xe3, 0x80, ..=0x82 | 0x88..=0x91, ..]
        | [0xef, 0xbc, 0x81 | 0x88 | 0x89 | 0x8c | 0x8e | 0x9a | 0x9b | 0x9f, ..] => 3,
        _ => 0,
    }
}

/// How many bytes at the front of `text` are one word: up to any punctuation, unless the lexicon has
/// it with stops within, as `a.m.`, or has only the part up to its apostrophe, as `l'`.
fn word_length(text: &[u8], is_listed: &dyn Fn(&[u8]) -> bool) -> usize {
    let end = |is_end: &dyn Fn(&[u8]) -> bool| {
        (0..text.len()).find(|&at| is_end(text.get(at..).assured())).unwrap_or(text.len())
    };
    let is_word = |&len: &usize| is_listed(text.get(..len).assured());
    let plain = end(&|rest| punctuation(rest) > 0);
    let dotted = end(&|rest| punctuation(rest) > 0 && !rest.starts_with(b"."));
    let is_elided = |&len: &usize| {
        matches!(text.get(..len), Some([.., b'\''] | [.., 0xe2, 0x80, 0x99])) && is_word(&len)
    };
    let listed =
        Some(dotted).filter(|&len| len > plain + 1).into_iter().chain([plain]).find(is_word);
    listed.or_else(|| (1..plain.min(16)).find(is_elided)).unwrap_or(plain)
}

impl<'a> Reading<'a, '_> {
    fn begin(&mut self, word: &[u8]) {
        let word = word.trim_ascii();
        let start = word.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        self.span = [start, start.wrapping_add(word.len())];
    }

    fn add_word(&mut self, pronunciations: &mut dyn Iterator<Item = Result<Word>>) -> Result<()> {
        let mut slot =
            Slot { word: self.words, span: self.span.map(|at| at as u16), ..Slot::default() };
        for segments in pronunciations {
            let segments = segments?;
            if !segments.is_empty() {
                self.phones += segments.len();
                ensure(self.phones <= MOST_PHONES, Error::TooLarge)?;
                (self.visit)(slot, &segments)?;
                slot.pronunciation += 1;
            }
        }
        self.words += u16::from(slot.pronunciation > 0);
        Ok(())
    }

    /// Reads phones, with `|` between words and `,` between the pronunciations of one. Without
    /// those, spaces part words if the segments of a word touch and each has a vowel.
    fn phones(&mut self, text: &[u8]) -> Result<()> {
        let (accent, rules) = (self.accent, &self.accent.rules);
        let pieces =
            || text.split(|&byte| byte == b' ').filter_map(|piece| accent.phones(piece).ok());
        let has_vowel =
            |word: Word| word.is_empty() || word.iter().any(|&segment| rules.is_vowel(segment));
        let is_phrase = !text.iter().any(|byte| matches!(byte, b'|' | b','))
            && pieces().all(has_vowel)
            && pieces().any(|word| word.len() > 1);
        for word in text.split(|&byte| byte == if is_phrase { b' ' } else { b'|' }) {
            self.begin(word);
            self.add_word(
                &mut word.split(|&byte| byte == b',').map(|one| accent.phones(one.trim_ascii())),
            )?;
        }
        Ok(())
    }

    /// Reads written words. One that is not listed may be several with hyphens, or in quotes.
    fn written(&mut self, mut text: &[u8], lexicon: Lexicon<'_>) -> Result<()> {
        let is_listed = |word: &[u8]| !lexicon.find(word).is_empty();
        while !text.is_empty() {
            let whole = text.split_off(..word_length(text, &is_listed)).assured();
            text.split_off(..punctuation(text)).assured();
            let parts = if is_listed(whole) { 1 } else { usize::MAX };
            for word in whole.splitn(parts, |&byte| byte == b'-') {
                let word = if parts == 1 || is_listed(word) { word } else { unquoted(word) };
                self.begin(word);
                let (entries, segments) = (lexicon.find(word), self.accent.rules.segments());
                ensure(word.is_empty() || !entries.is_empty(), Error::UnknownWord)?;
                self.add_word(&mut entries.map(|entry| lexicon.pronunciation(entry, segments)))?;
            }
        }
        Ok(())
    }

    /// Reads written words with phones between slashes, or else nothing but phones.
    fn all(&mut self) -> Result<()> {
        ensure(self.text.len() <= u16::MAX.into(), Error::TooLarge)?;
        // The slash in `and/or` opens nothing.
        let pieces = self.text.split(|&byte| byte == b'/');
        let mut before_slashes = pieces.clone().rev().skip(2).step_by(2);
        let are_paired = !pieces.count().is_multiple_of(2)
            && before_slashes.all(|before| !before.last().is_some_and(u8::is_ascii_alphanumeric));
        let parts = self.text.split(|&byte| are_paired && byte == b'/');
        let has_bar = parts.clone().step_by(2).flatten().any(|&byte| byte == b'|');
        let Some(lexicon) = Lexicon::read(self.accent.lexicon).filter(|_| !has_bar) else {
            if let [b'/', phones @ .., b'/'] = self.text.trim_ascii() {
                return self.phones(phones);
            }
            // An accent that was trained in ARPAbet reads the IPA too, but `red` is a word.
            let is_english =
                !self.accent.listener.is_empty() && self.accent.rules.segment(b"AA").is_some();
            for word in self.text.split(|byte| matches!(byte, b'|' | b',')) {
                let is_written =
                    is_english && self.text.is_ascii() && word.iter().any(u8::is_ascii_lowercase);
                self.begin(word);
                ensure(!is_written || self.accent.spaced(word).is_some(), Error::UnknownWord)?;
            }
            return self.phones(self.text);
        };
        for (index, part) in parts.enumerate() {
            if index.is_multiple_of(2) { self.written(part, lexicon)? } else { self.phones(part)? }
        }
        Ok(())
    }
}

/// `word` without apostrophes at its ends.
fn unquoted(mut word: &[u8]) -> &[u8] {
    while let [b'\'', rest @ ..]
    | [0xe2, 0x80, 0x99, rest @ ..]
    | [rest @ .., b'\'']
    | [rest @ .., 0xe2, 0x80, 0x99] = word
    {
        word = rest;
    }
    word
}

impl Accent<'_> {
    /// The segments of `text`, if each piece between its spaces is one in some letter case.
    fn spaced(&self, text: &[u8]) -> Option<Word> {
        let mut word = Word::new();
        for piece in text.split(u8::is_ascii_whitespace).filter(|piece| !piece.is_empty()) {
            word.push(self.segment(piece).filter(|&segment| segment != 0)?).ok()?;
        }
        Some(word)
    }

    /// The segments of one pronunciation.
    fn phones(&self, text: &[u8]) -> Result<Word> {
        self.spaced(text).map_or_else(|| self.rules.read(text), Ok)
    }

    fn reading<'a, 'v>(&'a self, text: &'a [u8], visit: Visit<'v>) -> Reading<'a, 'v> {
        Reading { accent: self, text, visit, words: 0, phones: 0, span: [0; 2] }
    }

    /// Calls `visit` with each pronunciation of each word of `sentence`.
    pub(super) fn each_pronunciation(&self, sentence: &[u8], visit: Visit<'_>) -> Result<()> {
        self.reading(sentence, visit).all()
    }

    /// `word`, for the calls that take only phones, unless it is a written word of the lexicon.
    pub fn only_phones<'w>(&self, word: &'w [u8]) -> Result<&'w [u8]> {
        let is_listed =
            Lexicon::read(self.lexicon).is_some_and(|lexicon| !lexicon.find(word).is_empty());
        ensure(!is_listed || !word.iter().any(u8::is_ascii_lowercase), Error::UnknownSegment)
            .map(|()| word)
    }

    /// Where in `sentence`, in bytes, the first word lies that cannot be read.
    pub fn unknown(&self, sentence: &[u8]) -> Option<core::ops::Range<usize>> {
        let ignore = &mut |_, _: &[u16]| Ok(());
        let mut reading = self.reading(sentence, ignore);
        let is_unknown = matches!(reading.all(), Err(Error::UnknownWord | Error::UnknownSegment));
        is_unknown.then_some(reading.span[0]..reading.span[1])
    }

    /// Takes the slots of `sentence` off the front of `scratch`, with an empty one at each end.
    /// `see` is shown each pronunciation.
    pub(super) fn slots<'s>(
        &self,
        sentence: &[u8],
        see: Visit<'_>,
        scratch: &mut &'s mut [u32],
    ) -> Result<&'s mut [Slot]> {
        let room = scratch.len() / words_for::<Slot>(1);
        let room = crate::memory::Carve::carve::<Slot>(&mut &mut **scratch, room)?;
        let mut len = 0;
        let mut add = |slot: Slot| {
            *room.get_mut(len).ok_or(Error::ShortScratch)? = slot;
            len += 1;
            Ok(())
        };
        add(Slot::default())?;
        self.each_pronunciation(sentence, &mut |slot, segments| {
            see(slot, segments)?;
            segments.iter().try_for_each(|&segment| add(Slot { segment, ..slot }))
        })?;
        add(Slot::default())?;
        ensure(len > 2, Error::BadShape)?;
        crate::memory::Carve::carve(scratch, len)
    }
}
