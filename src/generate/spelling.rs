//! From text to segments and back.

use super::Rules;
use crate::bytes::{Writer, word_at};
use crate::names::Names;
use crate::{Error, Result};

/// The most segments in a word.
pub const MOST_SEGMENTS: usize = 128;

/// The segments of a word.
///
/// cbindgen:ignore
pub type Word = heapless::Vec<u16, MOST_SEGMENTS>;

impl Rules<'_> {
    /// The length and the segment of the longest spelling that `text` begins with.
    fn longest(&self, text: impl Iterator<Item = u8> + Clone) -> Option<(usize, u16)> {
        let mut longest = None;
        for index in 0..self.spellings.count() {
            let spelling = self.spellings.name(index);
            let mut text = text.clone();
            if spelling.iter().all(|&byte| text.next() == Some(byte)) {
                longest = longest.max(Some((spelling.len(), word_at(self.spelled, index) as u16)));
            }
        }
        longest
    }

    /// Calls `visit` with each segment of `text`, and returns how many bytes it could read.
    fn scan(&self, text: &[u8], mut visit: impl FnMut(u16)) -> usize {
        let mut read = 0;
        while let Some((len, segment)) = self.longest(text.iter().copied().skip(read)) {
            read += len;
            if segment != 0 {
                visit(segment);
            }
        }
        read
    }

    /// Reads UTF-8 as segments, taking the longest spelling at each point. Spaces part segments.
    pub fn read(&self, text: &[u8]) -> Result<Word> {
        let (mut word, mut fits) = (Word::new(), true);
        let read = self.scan(text, |segment| fits &= word.push(segment).is_ok());
        crate::error::ensure(read == text.len(), Error::UnknownSegment)?;
        if fits { Ok(word) } else { Err(Error::TooLarge) }
    }

    /// The offset in bytes of the first thing in `text` that is no segment, if there is one.
    pub fn unknown(&self, text: &[u8]) -> Option<usize> {
        Some(self.scan(text, drop)).filter(|&read| read < text.len())
    }

    /// Writes segments as text that [`Rules::read`] reads back: a space follows any segment that
    /// would otherwise run into the next.
    pub fn write(&self, mut segments: &[u16], writer: &mut Writer<'_>) {
        let name = |&segment: &u16| self.segments.name(segment.into());
        while let [first, rest @ ..] = segments {
            writer.bytes(name(first));
            let run_on = self.longest(segments.iter().flat_map(name).copied());
            if run_on.is_some_and(|(len, _)| len > name(first).len()) {
                writer.bytes(b" ");
            }
            segments = rest;
        }
    }
}
