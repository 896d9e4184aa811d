//! From the text of a sentence to its words, and a slot for each phone of each of their pronunciations.

use super::lexicon::Lexicon;
use super::slots::{Slot, WordSlot};
use super::{Accent, MOST_PHONES, text};
use crate::error::ensure;
use crate::generate::Word;
use crate::memory::{Assured, Carve};
use crate::{Error, Result};
use core::ops::Range;

/// One pronunciation of one word of a sentence.
#[derive(Clone, Copy)]
pub(super) struct Entry<'e> {
    /// The word's index in the sentence, from 0.
    pub index: u16,
    pub word: WordSlot,
    /// The pronunciation's number from 0.
    pub pronunciation: u16,
    /// The pronunciation's segments. A word that is not judged has a single entry, with no segments.
    pub segments: &'e [u16],
}

/// A callback for each [`Entry`].
pub(super) type Visit<'v> = &'v mut dyn FnMut(Entry<'_>) -> Result<()>;

/// The state of parsing one sentence.
struct Parser<'a, 'v> {
    accent: &'a Accent<'a>,
    text: &'a [u8],
    visit: Visit<'v>,
    words: u16,
    phones: usize,
    /// The byte range in `text` of the word that is being parsed.
    span: [usize; 2],
}

/// Splits `text` at its first `[word](/phones/)` into the text before, word, phones and the text after.
fn annotated(text: &[u8]) -> Option<[&[u8]; 4]> {
    let find = |text: &[u8], wanted: &[u8]| {
        (0..text.len()).find(|&at| text.get(at..).is_some_and(|rest| rest.starts_with(wanted)))
    };
    let (front, back) = text.split_at_checked(find(text, b"](/")?)?;
    let (before, word) = front.split_at_checked(front.iter().rposition(|&byte| byte == b'[')?)?;
    let (phones, after) = back.split_at_checked(find(back, b"/)")?)?;
    Some([before, word.get(1..)?, phones.get(3..)?, after.get(2..)?])
}

impl Parser<'_, '_> {
    fn begin(&mut self, word: &[u8]) {
        let word = word.trim_ascii();
        let start = word.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        self.span = [start, start.wrapping_add(word.len())];
    }

    /// Adds the word at `self.span`. If it `is_written` and has no pronunciation, it is added as not
    /// judged.
    fn add_word(
        &mut self,
        is_written: bool,
        pronunciations: &mut dyn Iterator<Item = Result<Word>>,
    ) -> Result<()> {
        let word = WordSlot::new(self.span.map(|at| at as u16), is_written);
        let mut entry = Entry { index: self.words, word, pronunciation: 0, segments: &[] };
        for segments in pronunciations {
            let segments = segments?;
            if !segments.is_empty() {
                self.phones += segments.len();
                ensure(self.phones <= MOST_PHONES, Error::LongSentence)?;
                (self.visit)(Entry { segments: &segments, ..entry })?;
                entry.pronunciation += 1;
            }
        }
        if is_written && entry.pronunciation == 0 {
            (self.visit)(entry)?;
        }
        self.words += u16::from(is_written || entry.pronunciation > 0);
        Ok(())
    }

    /// Adds the word at `self.span`, with the comma-separated pronunciations in `phones`.
    fn add_phones(&mut self, is_written: bool, phones: &[u8]) -> Result<()> {
        let (accent, each) = (self.accent, phones.split(|&byte| byte == b','));
        self.add_word(is_written, &mut each.map(|one| accent.pronunciation(one.trim_ascii())))
    }

    /// Reads phones, with `|` between words. Text without bars or commas is split at spaces if it looks
    /// like `ðə kæt`: every piece has a vowel, and some piece has several segments.
    fn phones(&mut self, text: &[u8]) -> Result<()> {
        let (accent, rules) = (self.accent, &self.accent.rules);
        let pieces = || {
            text.split(|&byte| byte == b' ').filter_map(|piece| accent.pronunciation(piece).ok())
        };
        let has_vowel =
            |word: Word| word.is_empty() || word.iter().any(|&segment| rules.is_vowel(segment));
        let is_phrase = !text.iter().any(|byte| matches!(byte, b'|' | b','))
            && pieces().all(has_vowel)
            && pieces().any(|word| word.len() > 1);
        for word in text.split(|&byte| byte == if is_phrase { b' ' } else { b'|' }) {
            self.begin(word);
            self.add_phones(false, word)?;
        }
        Ok(())
    }

    /// Reads written words.
    fn written(&mut self, text: &[u8], lexicon: Lexicon<'_>) -> Result<()> {
        let segments = self.accent.rules.segments();
        let entries = |word: &[u8]| [lexicon.find_capitalised(word), lexicon.find(word)];
        let is_listed = |word: &[u8]| {
            !lexicon.find(word).is_empty() || !lexicon.find_capitalised(word).is_empty()
        };
        for word in text::words(text, &is_listed) {
            self.begin(word);
            let [capitalised, mut small] = entries(word);
            // A capital selects the capitalised entry (*Weg*, not *weg*), except at the start of a
            // sentence or in a word that is all capitals.
            let before = self.text.get(..self.span[0]).assured().trim_ascii_end();
            let is_demanded =
                matches!(before.last(), None | Some(b'.' | b'!' | b'?' | b'"' | b':'))
                    || !word.iter().any(u8::is_ascii_lowercase);
            let pronunciation = |entry| lexicon.pronunciation(entry, segments);
            if !capitalised.is_empty() && !is_demanded
                || text::is_abbreviation(word) && are_different_words(small.clone(), &pronunciation)
            {
                small = 0..0;
            }
            self.add_word(true, &mut capitalised.chain(small).map(pronunciation))?;
        }
        Ok(())
    }

    /// Reads written words with phones between slashes, or else nothing but phones.
    fn unannotated(&mut self, text: &[u8], is_whole: bool) -> Result<()> {
        // Slashes enclose phones only if they pair up, and no opening one follows a letter, as in
        // `and/or`.
        let pieces = text.split(|&byte| byte == b'/');
        let mut before_slashes = pieces.clone().rev().skip(2).step_by(2);
        let are_paired = !pieces.count().is_multiple_of(2)
            && before_slashes.all(|before| !before.last().is_some_and(u8::is_ascii_alphanumeric));
        let parts = text.split(|&byte| are_paired && byte == b'/');
        let has_bar = parts.clone().step_by(2).flatten().any(|&byte| byte == b'|');
        let lexicon = Lexicon::read(self.accent.lexicon);
        if is_whole && (has_bar || lexicon.is_none()) {
            return self.only_phones(text);
        }
        for (index, part) in parts.enumerate() {
            match index.is_multiple_of(2) || is_between_punctuation(part, lexicon) {
                true => self.written(part, lexicon.unwrap_or_default())?,
                false => self.phones(part)?,
            }
        }
        Ok(())
    }

    fn only_phones(&mut self, text: &[u8]) -> Result<()> {
        if let [b'/', phones @ .., b'/'] = text.trim_ascii() {
            return self.phones(phones);
        }
        // In an ARPAbet accent without a lexicon, `red` is a written word, not the IPA for three phones.
        // Refuse it.
        let accent = self.accent;
        let is_arpabet = !accent.profile.is_empty() && accent.rules.segment(b"AA").is_some();
        for word in text.split(|byte| matches!(byte, b'|' | b',')) {
            let is_written =
                is_arpabet && text.is_ascii() && word.iter().any(u8::is_ascii_lowercase);
            let mut pieces = word.split(u8::is_ascii_whitespace).filter(|piece| !piece.is_empty());
            self.begin(word);
            let is_phones = !is_written || pieces.all(|piece| accent.segment(piece).is_some());
            ensure(is_phones, Error::UnknownWord)?;
        }
        self.phones(text)
    }

    fn all(&mut self) -> Result<()> {
        ensure(self.text.len() <= u16::MAX.into(), Error::LongSentence)?;
        let mut rest = self.text;
        while let Some([before, word, phones, after]) = annotated(rest) {
            self.unannotated(before, false)?;
            self.begin(word);
            self.add_phones(true, phones)?;
            rest = after;
        }
        self.unannotated(rest, rest.len() == self.text.len())
    }
}

/// Whether the slashes around `part` are punctuation, as in `red / green / blue`. They are if `part`
/// starts and ends with a space, and has a word of the lexicon with two or more letters, not all
/// capitals.
fn is_between_punctuation(part: &[u8], lexicon: Option<Lexicon<'_>>) -> bool {
    let is_listed = |word: &[u8]| lexicon.is_some_and(|lexicon| !lexicon.find(word).is_empty());
    let is_written =
        |word: &[u8]| word.len() > 1 && word.iter().any(u8::is_ascii_lowercase) && is_listed(word);
    matches!(part, [b' ', .., b' ']) && text::words(part, &is_listed).any(is_written)
}

/// Whether the entries of an abbreviation are different words, as *doctor* and *drive* are for `Dr`.
/// They are if they differ in their first two phones.
fn are_different_words(
    entries: Range<usize>,
    pronunciation: &dyn Fn(usize) -> Result<Word>,
) -> bool {
    let onset =
        |entry| pronunciation(entry).map(|word| [word.first().copied(), word.get(1).copied()]);
    entries.clone().any(|entry| onset(entry) != onset(entries.start))
}

/// A sentence that has been read.
pub(super) struct Sentence<'t, 's> {
    pub text: &'t [u8],
    /// An empty slot, and then those of each pronunciation of each word.
    pub slots: &'s mut [Slot],
    /// Each word, and an empty one for what comes after the last.
    pub words: &'s mut [WordSlot],
}

impl Accent<'_> {
    fn parser<'a, 'v>(&'a self, text: &'a [u8], visit: Visit<'v>) -> Parser<'a, 'v> {
        Parser { accent: self, text, visit, words: 0, phones: 0, span: [0; 2] }
    }

    /// Calls `visit` with each pronunciation of each word of `sentence`.
    pub(super) fn each_entry(&self, sentence: &[u8], visit: Visit<'_>) -> Result<()> {
        self.parser(sentence, visit).all()
    }

    /// Calls `visit` with the byte range of each word of `sentence`, and whether the word is judged.
    pub fn each_word(
        &self,
        sentence: &[u8],
        visit: &mut dyn FnMut(Range<usize>, bool),
    ) -> Result<()> {
        self.each_entry(sentence, &mut |entry| {
            if entry.pronunciation == 0 {
                visit(entry.word.range(), !entry.segments.is_empty());
            }
            Ok(())
        })
    }

    /// The byte range of the word that makes `sentence` unreadable, or else of the first word that is
    /// not judged.
    pub fn unknown(&self, sentence: &[u8]) -> Option<Range<usize>> {
        let mut unjudged = None;
        let note = &mut |entry: Entry<'_>| {
            unjudged = unjudged.take().or(entry.segments.is_empty().then(|| entry.word.range()));
            Ok(())
        };
        let mut parser = self.parser(sentence, note);
        let is_refused = matches!(parser.all(), Err(Error::UnknownWord | Error::UnknownSegment));
        is_refused.then_some(parser.span[0]..parser.span[1]).or(unjudged)
    }

    /// Parses `text` into slots at the front of `scratch`, and calls `see` with each pronunciation.
    pub(super) fn sentence<'t, 's>(
        &self,
        text: &'t [u8],
        see: Visit<'_>,
        scratch: &mut &'s mut [u32],
    ) -> Result<Sentence<'t, 's>> {
        let (mut slots, mut words) = (1usize, 1);
        self.each_entry(text, &mut |entry| {
            (slots, words) = (slots + entry.segments.len(), usize::from(entry.index) + 2);
            see(entry)
        })?;
        ensure(words > 1, Error::BadShape)?;
        let (slots, words) = (scratch.carve::<Slot>(slots)?, scratch.carve::<WordSlot>(words)?);
        slots.fill(Slot::default());
        words.fill(WordSlot::default());
        let mut free = slots.iter_mut().skip(1);
        self.each_entry(text, &mut |Entry { index, mut word, pronunciation, segments }| {
            word.is_judged = (!segments.is_empty()).into();
            crate::memory::set(words, index.into(), word);
            for (&segment, slot) in segments.iter().zip(&mut free) {
                *slot = Slot { segment, word: index, pronunciation, ..Slot::default() };
            }
            Ok(())
        })?;
        Ok(Sentence { text, slots, words })
    }
}
