//! The pronunciations of written words, read in place. `docs/formats.md` gives their bytes.

use crate::bytes::Reader;
use crate::generate::Word;
use crate::names::{Names, Strings};
use crate::{Error, Result};

/// The section of a pack that holds the lexicon.
pub const LEXICON: [u8; 4] = *b"LEXI";

/// The byte between a word and its pronunciation.
const BETWEEN: u8 = 1;

/// Entries in the order of their words. Each segment is the character with its number.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lexicon<'a>(Strings<'a>);

impl<'a> Lexicon<'a> {
    pub fn check(bytes: &[u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let mut reader = Reader(bytes);
        Strings::read(&mut reader)?.checked()?;
        reader.end()
    }

    /// The lexicon in bytes that have been checked, if there are any.
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        Strings::read(&mut Reader(bytes)).ok().map(Self)
    }

    fn entry(&self, index: usize) -> (&[u8], &[u8]) {
        let mut parts = self.0.name(index).splitn(2, |&byte| byte == BETWEEN);
        (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
    }

    /// The indices of the entries of `word`, in any letter case and with either apostrophe.
    pub fn find(&self, word: &[u8]) -> core::ops::Range<usize> {
        let compare = |index: usize| self.entry(index).0.iter().copied().cmp(folded(word));
        let first = self.0.partition_point(|index| compare(index).is_lt());
        first..first + (first..self.0.count()).take_while(|&index| compare(index).is_eq()).count()
    }

    /// The pronunciation in an entry, whose segments must be among the first `segments`.
    pub fn pronunciation(&self, index: usize, segments: usize) -> Result<Word> {
        let mut word = Word::new();
        for code in str::from_utf8(self.entry(index).1).map_err(|_| Error::Corrupt)?.chars() {
            crate::error::ensure((1..segments).contains(&(code as usize)), Error::Corrupt)?;
            word.push(code as u16).map_err(|_| Error::Corrupt)?;
        }
        Ok(word)
    }
}

/// The bytes of `word` as the lexicon has them: ASCII in lower case, and `’` as `'`.
fn folded(mut word: &[u8]) -> impl Iterator<Item = u8> {
    core::iter::from_fn(move || {
        let (byte, rest) = match word {
            [0xe2, 0x80, 0x99, rest @ ..] => (b'\'', rest),
            [byte, rest @ ..] => (byte.to_ascii_lowercase(), rest),
            [] => return None,
        };
        word = rest;
        Some(byte)
    })
}
