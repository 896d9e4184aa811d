//! Violation marks: counts of a byte each, or reals.

use crate::memory::Assured;

#[cfg(target_endian = "big")]
compile_error!("real marks are read in place, as little-endian numbers");

/// A run of marks: one candidate's, or a whole tableau's, candidate after candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marks<'a> {
    /// Whole numbers from 0 to 255.
    Counts(&'a [u8]),
    /// Little-endian `f32`s at any alignment, so that they can stay in flash.
    Reals(&'a [[u8; 4]]),
}

impl<'a> From<&'a [u8]> for Marks<'a> {
    fn from(counts: &'a [u8]) -> Self {
        Self::Counts(counts)
    }
}

impl<'a> From<&'a [f32]> for Marks<'a> {
    fn from(reals: &'a [f32]) -> Self {
        Self::Reals(bytemuck::try_cast_slice(reals).assured())
    }
}

impl<'a> Marks<'a> {
    /// How many marks there are.
    #[inline]
    pub const fn len(&self) -> usize {
        match self {
            Self::Counts(counts) => counts.len(),
            Self::Reals(reals) => reals.len(),
        }
    }

    /// Whether there are none.
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The mark at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> f32 {
        match self {
            Self::Counts(counts) => counts.get(index).map(|&count| count.into()).assured(),
            Self::Reals(reals) => {
                reals.get(index).map(|&bytes| f32::from_le_bytes(bytes)).assured()
            }
        }
    }

    /// The marks as they lie in memory.
    #[inline]
    pub const fn as_bytes(self) -> &'a [u8] {
        match self {
            Self::Counts(counts) => counts,
            Self::Reals(reals) => reals.as_flattened(),
        }
    }

    /// The marks in order.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = f32> + Clone + 'a {
        (0..self.len()).map(move |index| self.get(index))
    }

    #[inline]
    pub(crate) fn row(&self, width: usize, index: usize) -> Self {
        match self {
            Self::Counts(counts) => Self::Counts(crate::memory::row(counts, width, index)),
            Self::Reals(reals) => Self::Reals(crate::memory::row(reals, width, index)),
        }
    }
}
