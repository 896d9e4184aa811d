//! The pronunciations of written words, read in place. `docs/formats.md` gives their bytes.

use crate::bytes::Reader;
use crate::generate::Word;
use crate::names::{Names, Strings};
use crate::{Error, Result};
use core::ops::Range;

/// The section of a pack that holds the lexicon.
pub const LEXICON: [u8; 4] = *b"LEXI";
/// The section with the recogniser's habitual transcriptions of correct words, in the format of [`LEXICON`].
pub const SPELLINGS: [u8; 4] = *b"SPEL";

/// The byte between a word and its pronunciation.
const BETWEEN: u8 = 1;

/// Entries sorted by word. Each is the word, `BETWEEN`, and its segment numbers encoded as UTF-8 code
/// points.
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

    /// Views `bytes`, which must have passed [`Lexicon::check`], as a lexicon. `None` if they are empty.
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        Strings::read(&mut Reader(bytes)).ok().map(Self)
    }

    fn entry(&self, index: usize) -> (&[u8], &[u8]) {
        let mut parts = self.0.name(index).splitn(2, |&byte| byte == BETWEEN);
        (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
    }

    fn find_as(&self, word: &[u8], folding: Folding) -> Range<usize> {
        let compare = |index| self.entry(index).0.iter().copied().cmp(folding.apply(word));
        let first = self.0.partition_point(|index| compare(index).is_lt());
        first..first + (first..self.0.count()).take_while(|&index| compare(index).is_eq()).count()
    }

    /// The indices of the entries of `word`, in any letter case and with any apostrophe.
    pub fn find(&self, word: &[u8]) -> Range<usize> {
        let found = self.find_as(word, Folding::Small);
        if found.is_empty() && !word.is_ascii() {
            self.find_as(word, Folding::SharpS)
        } else {
            found
        }
    }

    /// The entries that `word` has only with a capital, as German *Weg* has beside *weg*.
    pub fn find_capitalised(&self, word: &[u8]) -> Range<usize> {
        match word {
            [b'A'..=b'Z', ..] => self.find_as(word, Folding::Capitalised),
            _ => 0..0,
        }
    }

    /// The pronunciation of entry `index`. Fails unless each segment number is in `1..segments`.
    pub fn pronunciation(&self, index: usize, segments: usize) -> Result<Word> {
        let mut word = Word::new();
        for code in str::from_utf8(self.entry(index).1).map_err(|_| Error::Corrupt)?.chars() {
            crate::error::ensure((1..segments).contains(&(code as usize)), Error::Corrupt)?;
            word.push(code as u16).map_err(|_| Error::Corrupt)?;
        }
        Ok(word)
    }
}

/// How a word becomes the key of an entry. Each puts ASCII in lower case, and makes every apostrophe `'`.
#[derive(Clone, Copy, PartialEq)]
enum Folding {
    Small,
    /// The first letter keeps its case.
    Capitalised,
    /// `ß` becomes `ss`, as it does in a lexicon in capitals.
    SharpS,
}

impl Folding {
    fn apply(self, mut word: &[u8]) -> impl Iterator<Item = u8> {
        let (mut is_first, mut second) = (true, None);
        core::iter::from_fn(move || {
            let keeps_case = core::mem::take(&mut is_first) && self == Self::Capitalised;
            if second.is_some() {
                return second.take();
            }
            let (byte, len) = match (word, super::text::apostrophe(word)) {
                ([], _) => return None,
                (_, len @ 1..) => (b'\'', len),
                ([0xc3, 0x9f, ..], _) if self == Self::SharpS => (*second.insert(b's'), 2),
                ([byte, ..], _) => (if keeps_case { *byte } else { byte.to_ascii_lowercase() }, 1),
            };
            word = word.get(len..)?;
            Some(byte)
        })
    }
}
