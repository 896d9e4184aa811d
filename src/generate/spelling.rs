//! From text to segments and back.

use super::Rules;
use crate::bytes::{Writer, word_at};
use crate::names::Names;
use crate::{Error, Result};

/// The most segments in a word.
pub const MOST_SEGMENTS: usize = 128;

/// The letters that begin a vowel in the IPA or in ARPAbet, but for `y`, which is often a consonant.
const VOWELS: &str = "aeiouAEIOUæøœɐɑɒɔəɚɛɜɝɤɨɪɯʉʊʌʏ";

/// The segments of a word.
///
/// cbindgen:ignore
pub type Word = heapless::Vec<u16, MOST_SEGMENTS>;

/// Evidence on whether a text puts spaces between its segments, as `K AE T` does: how many pairs of
/// neighbouring segments have a space between them, and how many touch.
///
/// A pair with only an ignored mark between counts as neither. Nor does a space that keeps two
/// segments from being read as one, which is the only kind that [`Rules::write`] inserts.
#[derive(Default)]
struct Spacing {
    spaced: usize,
    touching: usize,
    /// The offset of the first segment that touches the next.
    first_touching: usize,
    /// Whether a segment begins with two ASCII letters, as in ARPAbet.
    has_digraphs: bool,
    /// Whether the latest piece between spaces has a vowel so far.
    has_vowel: bool,
    /// Whether an earlier space-separated piece had no vowel, so that the pieces cannot be words.
    is_no_phrase: bool,
}

impl Spacing {
    /// If the word is written with spaces between its segments, the offset of a piece that is not
    /// one segment.
    fn unknown(&self) -> Option<usize> {
        let is_spaced = self.spaced + usize::from(self.has_digraphs) > self.touching;
        let is_phrase = self.has_vowel && !self.is_no_phrase;
        (is_spaced && !is_phrase && self.touching > 0).then_some(self.first_touching)
    }
}

/// The morphological context of the next segment, while a word is read.
struct Morphemes {
    /// The offset between a segment's variants: see `Extras::listed`. 0 if the rules ignore morphemes.
    listed: u16,
    is_after_boundary: bool,
    is_in_affix: bool,
}

impl Morphemes {
    /// The root is the first morpheme, unless `√` marks another.
    fn of(text: &[u8], listed: u16) -> Self {
        let is_marked = |at| matches!(text.get(at..), Some([0xe2, 0x88, 0x9a, ..]));
        Self {
            listed,
            is_after_boundary: false,
            is_in_affix: listed > 0 && (0..text.len()).any(is_marked),
        }
    }

    /// Updates the context if `text` begins with a boundary (`+`, `-`, `=`) or the root mark `√`.
    fn pass(&mut self, text: &[u8], has_begun: bool) {
        self.is_in_affix = match text {
            [b'+' | b'-' | b'=', ..] => true,
            [0xe2, 0x88, 0x9a, ..] => false,
            _ => return,
        };
        self.is_after_boundary = has_begun;
    }

    fn variant(&mut self, segment: u16) -> u16 {
        let is_first = core::mem::take(&mut self.is_after_boundary);
        // Only corrupt rules have a spelling for a variant. Leave that unchanged, so that it stays
        // in range.
        let listed = if segment <= self.listed { self.listed } else { 0 };
        segment + listed * (u16::from(is_first) + 2 * u16::from(self.is_in_affix))
    }
}

impl Rules<'_> {
    /// The length and the segment of each spelling that `text` begins with.
    fn spellings_at(
        &self,
        text: impl Iterator<Item = u8> + Clone,
    ) -> impl Iterator<Item = (usize, u16)> {
        // The spellings are sorted, so those with one first byte lie together.
        let first = text.clone().next();
        let initial = |index: usize| self.spellings.name(index).first().copied();
        let low = self.spellings.partition_point(|index| initial(index) < first);
        let alike = (low..self.spellings.count()).take_while(move |&index| initial(index) == first);
        alike.filter_map(move |index| {
            let (spelling, mut text) = (self.spellings.name(index), text.clone());
            let matches = spelling.iter().all(|&byte| text.next() == Some(byte));
            matches.then(|| (spelling.len(), word_at(self.spelled, index) as u16))
        })
    }

    /// Whether `text` begins with a spelling of more than `len` bytes.
    fn runs_on(&self, text: impl Iterator<Item = u8> + Clone, len: usize) -> bool {
        self.spellings_at(text).any(|(longer, _)| longer > len)
    }

    /// The (byte length, segment) of the longest spelling at offset `at`, preferring one that is followed by
    /// another spelling or by the end of `text`. No spelling begins with a combining mark, so a mark stays
    /// with its letter.
    pub(crate) fn next(&self, text: &[u8], at: usize) -> Option<(usize, u16)> {
        let from = |at| text.iter().copied().skip(at);
        let goes_on = |end| end == text.len() || self.runs_on(from(end), 0);
        self.spellings_at(from(at)).max_by_key(|&(len, _)| (goes_on(at + len), len))
    }

    /// Whether the name of `segment` begins with a vowel.
    pub fn is_vowel(&self, segment: u16) -> bool {
        let name = self.segments.name(segment.into());
        // In UTF-8, each vowel beyond ASCII is two bytes.
        let mut pairs = VOWELS.bytes().zip(VOWELS.bytes().skip(1));
        pairs.any(|(first, second)| match *name {
            [one, ..] if one.is_ascii() => one == first,
            [one, two, ..] => (one, two) == (first, second),
            _ => false,
        })
    }

    /// Calls `visit` with each segment of `text`. Returns the byte offset of the first unknown
    /// piece, if any.
    fn scan(&self, text: &[u8], visit: &mut dyn FnMut(u16)) -> Option<usize> {
        let (mut at, mut spacing) = (0, Spacing::default());
        // The start and the length of the segment before, and whether a space has come since.
        let (mut before, mut has_space): (Option<(usize, usize)>, bool) = (None, false);
        let mut morphemes = Morphemes::of(text, self.extras().listed);
        while let Some(rest @ [_, ..]) = text.get(at..) {
            let Some((len, segment)) = self.next(text, at) else {
                // Report an unknown diacritic (U+0300 to U+036F) at the letter that carries it.
                let is_diacritic = matches!(rest, [0xcc, ..] | [0xcd, ..0xb0, ..]);
                let letter = before.filter(|&(start, len)| is_diacritic && start + len == at);
                return Some(letter.map_or(at, |(start, _)| start));
            };
            if segment == 0 {
                morphemes.pass(rest, before.is_some());
            } else {
                visit(morphemes.variant(segment));
                match before {
                    Some((start, len)) if start + len == at => {
                        if spacing.touching == 0 {
                            spacing.first_touching = start;
                        }
                        spacing.touching += 1;
                    }
                    Some((start, len)) if has_space => {
                        let joined = text.iter().copied().skip(start).filter(|&byte| byte != b' ');
                        spacing.spaced += usize::from(!self.runs_on(joined, len));
                        spacing.is_no_phrase |= !core::mem::take(&mut spacing.has_vowel);
                    }
                    _ => {}
                }
                spacing.has_vowel |= self.is_vowel(segment);
                spacing.has_digraphs |= len > 1 && rest.iter().take(2).all(u8::is_ascii_alphabetic);
                (before, has_space) = (Some((at, len)), false);
            }
            has_space |= matches!(rest, [b' ' | b'\t', ..] | [0xc2, 0xa0, ..]);
            at += len;
        }
        spacing.unknown()
    }

    /// Reads UTF-8 as segments, by longest match. If each piece between spaces has a vowel, the pieces
    /// are words of a phrase. Otherwise, if most segments are spaced, each piece must be one segment.
    pub fn read(&self, text: &[u8]) -> Result<Word> {
        let (mut word, mut fits) = (Word::new(), true);
        let unknown = self.scan(text, &mut |segment| fits &= word.push(segment).is_ok());
        crate::error::ensure(unknown.is_none(), Error::UnknownSegment)?;
        if fits { Ok(word) } else { Err(Error::TooLarge) }
    }

    /// The segment with exactly this `spelling`, or `Some(0)` if it is a symbol that the rules ignore.
    pub fn segment(&self, spelling: &[u8]) -> Option<u16> {
        let mut spellings = self.spellings_at(spelling.iter().copied());
        spellings.find(|&(len, _)| len == spelling.len()).map(|(_, segment)| segment)
    }

    /// The offset in bytes of the first thing in `text` that is no segment, if there is one.
    pub fn unknown(&self, text: &[u8]) -> Option<usize> {
        self.scan(text, &mut drop)
    }

    /// Writes segments as text that [`Rules::read`] reads back: a space follows any segment that
    /// would otherwise run into the next.
    pub fn write(&self, mut segments: &[u16], writer: &mut Writer<'_>) {
        let name = |&segment: &u16| self.segments.name(segment.into());
        while let [first, rest @ ..] = segments {
            writer.bytes(name(first));
            if self.runs_on(segments.iter().flat_map(name).copied(), name(first).len()) {
                writer.bytes(b" ");
            }
            segments = rest;
        }
    }
}
