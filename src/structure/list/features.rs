//! Lists whose candidates have real features, such as a recogniser's n best.
//!
//! A feature is the opposite of a mark: with a positive weight, more of it is better.

use super::CandidateList;
use crate::error::{ensure, ensure_finite};
use crate::memory::{Assured, row};
use crate::structure::Example;
use crate::{Error, Result};

/// A list in which every candidate has a value for every feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DenseList<'a> {
    dimension: usize,
    candidates: usize,
    values: &'a [f32],
}

impl<'a> DenseList<'a> {
    /// Reads `values` as a row for each candidate, with a column for each feature.
    pub fn new(dimension: usize, values: &'a [f32]) -> Result<Self> {
        let candidates = values.len().checked_div(dimension).unwrap_or(0);
        ensure(candidates > 0 && candidates * dimension == values.len(), Error::BadShape)?;
        ensure(u32::try_from(candidates).is_ok(), Error::TooLarge)?;
        ensure_finite(values)?;
        Ok(Self { dimension, candidates, values })
    }
}

impl CandidateList for DenseList<'_> {
    const HAS_MARKS: bool = false;

    #[inline]
    fn dimension(&self) -> usize {
        self.dimension
    }

    #[inline]
    fn candidates(&self) -> usize {
        self.candidates
    }

    #[inline]
    fn each_feature(&self, candidate: usize, mut visit: impl FnMut(usize, f32)) {
        for (index, &value) in row(self.values, self.dimension, candidate).iter().enumerate() {
            visit(index, value);
        }
    }
}

impl Example for DenseList<'_> {}

/// One feature of a candidate, or of another part.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Feature {
    /// The index of the feature's weight.
    pub index: u32,
    /// The feature's value, which multiplies its weight.
    pub value: f32,
}

/// Rows of features, one after another. A row's features come in any order, and repeats add up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SparseRows<'a> {
    features: &'a [Feature],
    ends: &'a [u32],
}

impl<'a> SparseRows<'a> {
    /// Row `i` has the features from `ends[i - 1]`, or from the first, up to `ends[i]`. Every index
    /// must be below `dimension`.
    pub fn new(dimension: usize, features: &'a [Feature], ends: &'a [u32]) -> Result<Self> {
        let covered = ends.last().is_some_and(|&end| end as usize == features.len());
        ensure(covered && ends.iter().is_sorted(), Error::BadShape)?;
        ensure(u32::try_from(ends.len()).is_ok(), Error::TooLarge)?;
        features.iter().try_for_each(|feature| {
            ensure((feature.index as usize) < dimension, Error::BadIndex)?;
            ensure(feature.value.is_finite(), Error::NotFinite)
        })?;
        Ok(Self { features, ends })
    }

    /// The features of one row, or none if there is no such row.
    #[inline]
    pub fn row(&self, row: usize) -> &'a [Feature] {
        let end = |row: usize| self.ends.get(row).map_or(0, |&end| end as usize);
        self.features.get(end(row.wrapping_sub(1))..end(row)).assured()
    }
}

/// A list in which each candidate names the few features that it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SparseList<'a> {
    dimension: usize,
    rows: SparseRows<'a>,
}

impl<'a> SparseList<'a> {
    /// A candidate for each row, as [`SparseRows::new`] reads them.
    pub fn new(dimension: usize, features: &'a [Feature], ends: &'a [u32]) -> Result<Self> {
        Ok(Self { dimension, rows: SparseRows::new(dimension, features, ends)? })
    }
}

impl CandidateList for SparseList<'_> {
    const HAS_MARKS: bool = false;

    #[inline]
    fn dimension(&self) -> usize {
        self.dimension
    }

    #[inline]
    fn candidates(&self) -> usize {
        self.rows.ends.len()
    }

    #[inline]
    fn each_feature(&self, candidate: usize, mut visit: impl FnMut(usize, f32)) {
        for feature in self.rows.row(candidate) {
            visit(feature.index as usize, feature.value);
        }
    }
}

impl Example for SparseList<'_> {}
