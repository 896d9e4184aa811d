//! Tableaux: the candidates of one input, and their marks.
//!
//! A [`Tableau`] is a view, scanned as it is given. A [`TableauBuf`] owns the marks of one, and
//! [`Prepared`] makes one fast that is used often.

mod bit_sets;
mod columns;
mod owned;
mod prepared;
mod scan;

pub use crate::harmony::Marks;
pub use owned::TableauBuf;
pub use prepared::Prepared;

use crate::error::ensure;
use crate::number::Real;
use crate::structure::CandidateList;
use crate::{Error, Result};

/// A view of a tableau. It has at least one candidate and one constraint, and finite marks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tableau<'a> {
    constraints: usize,
    candidates: usize,
    marks: Marks<'a>,
}

impl<'a> Tableau<'a> {
    /// Reads `marks` as a row for each candidate, with a column for each constraint.
    pub fn new(constraints: usize, marks: impl Into<Marks<'a>>) -> Result<Self> {
        let marks = marks.into();
        let candidates = marks.len().checked_div(constraints).unwrap_or(0);
        ensure(candidates > 0 && candidates * constraints == marks.len(), Error::BadShape)?;
        ensure(u32::try_from(marks.len()).is_ok(), Error::TooLarge)?;
        if let Marks::Reals(_) = marks {
            ensure(marks.iter().all(f32::is_finite), Error::NotFinite)?;
        }
        Ok(Self { constraints, candidates, marks })
    }

    /// How many constraints there are.
    #[inline]
    pub const fn constraints(&self) -> usize {
        self.constraints
    }

    /// How many candidates there are.
    #[inline]
    pub const fn candidates(&self) -> usize {
        self.candidates
    }

    /// All the marks, candidate after candidate.
    #[inline]
    pub const fn cells(&self) -> Marks<'a> {
        self.marks
    }

    /// The marks of one of its candidates.
    #[inline]
    pub fn row(&self, candidate: usize) -> Marks<'a> {
        self.marks.row(self.constraints, candidate)
    }

    /// How badly `candidate` violates `constraint`.
    #[inline]
    pub fn mark(&self, candidate: usize, constraint: usize) -> f32 {
        self.marks.get(candidate.wrapping_mul(self.constraints).wrapping_add(constraint))
    }

    /// The marks that one constraint gives, candidate by candidate.
    #[inline]
    pub fn column(&self, constraint: usize) -> impl Iterator<Item = f32> + Clone + '_ {
        (0..self.candidates).map(move |candidate| self.mark(candidate, constraint))
    }

    /// Whether `constraint` tells any two candidates apart.
    #[inline]
    pub fn varies(&self, constraint: usize) -> bool {
        fn differ<T: PartialEq>(cells: &[T], mut index: usize, stride: usize) -> bool {
            let first = cells.get(index);
            loop {
                index = index.wrapping_add(stride);
                match cells.get(index) {
                    None => return false,
                    other if other != first => return true,
                    _ => {}
                }
            }
        }
        match self.marks {
            Marks::Counts(counts) => differ(counts, constraint, self.constraints),
            Marks::Reals(reals) => differ(reals, constraint, self.constraints),
        }
    }

    /// The fewest marks that `constraint` gives.
    #[inline]
    fn fewest(&self, constraint: usize) -> f32 {
        self.column(constraint)
            .fold(f32::INFINITY, |fewest, mark| if mark < fewest { mark } else { fewest })
    }

    /// Writes each candidate's harmony, counting only the marks beyond the fewest in their column.
    /// Marks that all candidates share would only cost precision.
    #[inline]
    fn weigh<R: Real>(&self, weights: impl Iterator<Item = R>, scores: &mut [R]) {
        scores.fill(R::ZERO);
        for (constraint, weight) in
            weights.enumerate().filter(|&(constraint, _)| self.varies(constraint))
        {
            let fewest = R::from(self.fewest(constraint));
            for (score, mark) in scores.iter_mut().zip(self.column(constraint)) {
                *score -= weight * (R::from(mark) - fewest);
            }
        }
    }
}

impl CandidateList for Tableau<'_> {
    #[inline]
    fn dimension(&self) -> usize {
        self.constraints
    }

    #[inline]
    fn candidates(&self) -> usize {
        self.candidates
    }

    #[inline]
    fn each_feature(&self, candidate: usize, mut visit: impl FnMut(usize, f32)) {
        for (constraint, mark) in self.row(candidate).iter().enumerate() {
            if mark != 0.0 {
                visit(constraint, -mark);
            }
        }
    }

    fn score_each<R: Real>(&self, weights: &[R], scores: &mut [R]) {
        self.weigh(weights.iter().copied(), scores);
    }
}
