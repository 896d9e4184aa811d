//! Names: lists of them in a caller's memory and in stored bytes, and enums whose values have them.

use crate::bytes::{Reader, Writer, word_at};
use crate::error::ensure;
use crate::{Error, Result};

/// A list of names, such as those of a learner's constraints. Names are UTF-8 and match exactly.
pub trait Names {
    /// How many there are.
    fn count(&self) -> usize;

    /// The name at `index`, or an empty one past the end.
    fn name(&self, index: usize) -> &[u8];

    /// The index of the first name that equals `name`.
    fn find(&self, name: &[u8]) -> Option<usize>
    where
        Self: Sized,
    {
        (0..self.count()).find(|&index| self.name(index) == name)
    }
}

impl<S: AsRef<str>> Names for &[S] {
    fn count(&self) -> usize {
        self.len()
    }

    fn name(&self, index: usize) -> &[u8] {
        self.get(index).map_or(&[], |name| name.as_ref().as_bytes())
    }
}

/// No names: the weights go by their index alone.
#[derive(Clone, Copy, Debug)]
pub struct Unnamed;

impl Names for Unnamed {
    fn count(&self) -> usize {
        0
    }

    fn name(&self, _: usize) -> &[u8] {
        &[]
    }
}

/// An enum whose values have names.
pub trait Choice: Copy + PartialEq + 'static {
    /// Each value, with its name.
    const NAMES: &'static [(&'static str, Self)];

    /// The value that has this name.
    fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
    }

    /// The name of this value.
    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, value)| *value == self).map_or("", |(name, _)| name)
    }
}

/// Stored names, read in place. Each ends in a zero byte, so it is a C string without copying.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strings<'a> {
    ends: &'a [[u8; 4]],
    text: &'a [u8],
}

impl<'a> Strings<'a> {
    /// Writes `names`, none of which may hold a zero byte.
    pub fn write(names: &dyn Names, writer: &mut Writer<'_>) {
        writer.count(names.count());
        let mut end = 0usize;
        for index in 0..names.count() {
            end = end.wrapping_add(names.name(index).len() + 1);
            writer.count(end);
        }
        for index in 0..names.count() {
            writer.bytes(names.name(index));
            writer.byte(0);
        }
    }

    /// Reads what [`Strings::write`] wrote, in constant time and without checking it.
    #[inline(always)]
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let count = reader.count()?;
        let ends = reader.words(count)?;
        Ok(Self { ends, text: reader.bytes(word_at(ends, count.wrapping_sub(1)) as usize)? })
    }

    /// Checks that each name ends in a zero byte, where it should.
    #[inline(always)]
    pub fn checked(self) -> Result<Self> {
        ensure(self.is_valid(), Error::Corrupt).map(|()| self)
    }

    #[inline(never)]
    pub(crate) fn is_valid(&self) -> bool {
        (0..self.ends.len()).all(|index| self.terminated(index).last() == Some(&0))
    }

    /// The name at `index` with its zero byte, or nothing past the end.
    pub fn terminated(&self, index: usize) -> &'a [u8] {
        let [start, end] =
            [index.wrapping_sub(1), index].map(|index| word_at(self.ends, index) as usize);
        self.text.get(start..end).unwrap_or_default()
    }

    /// Binary search over the indices of the names, like `slice::partition_point`.
    #[inline]
    pub(crate) fn partition_point(&self, is_before: impl Fn(usize) -> bool) -> usize {
        let (mut low, mut high) = (0, self.ends.len());
        while low < high {
            let middle = low + (high - low) / 2;
            (low, high) = if is_before(middle) { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    /// The name at `index`, if there is one and it is UTF-8.
    pub fn get(&self, index: usize) -> Option<&'a str> {
        str::from_utf8(self.terminated(index).split_last()?.1).ok()
    }
}

impl Names for Strings<'_> {
    fn count(&self) -> usize {
        self.ends.len()
    }

    fn name(&self, index: usize) -> &[u8] {
        self.terminated(index).split_last().map_or(&[], |(_, name)| name)
    }
}
