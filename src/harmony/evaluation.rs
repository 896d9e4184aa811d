//! A grammar's values in one evaluation, and how they compare two candidates.

use super::{Marks, Theory};
use crate::memory::at;
use crate::number::Real;

/// How constraints with equal values are ordered under a strict ranking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ties {
    /// Constraints with equal values form a stratum, and their marks are summed.
    Pool,
    /// Of two constraints with equal values, the lower index ranks higher, so the ranking is total.
    ByIndex,
    /// Constraints with equal values are unordered: a rival counts if it wins under some order of them. This
    /// differs from `Pool` only in the search for a rival.
    Open,
}

/// The values that decide one utterance: any noise is already in them.
#[derive(Clone, Copy, Debug)]
pub struct Evaluation<'a> {
    /// The decision strategy, such as OT, Harmonic Grammar or MaxEnt.
    pub theory: Theory,
    /// A value for each constraint. Larger is stronger.
    pub values: &'a [f32],
    /// What equal values mean under a strict ranking.
    pub ties: Ties,
}

impl<'a> Evaluation<'a> {
    /// A stratified ranking, or a total one if no two values are equal.
    #[inline]
    pub const fn ranking(values: &'a [f32], ties: Ties) -> Self {
        Self { theory: Theory::Ot, values, ties }
    }

    /// The value of `constraint`.
    #[inline(always)]
    pub fn value(&self, constraint: usize) -> f32 {
        at(self.values, constraint)
    }

    /// Each constraint on which `a` and `b` differ: its index, its value, and `a`'s excess marks.
    fn differences(
        &self,
        a: Marks<'a>,
        b: Marks<'a>,
    ) -> impl Iterator<Item = (usize, f32, f32)> + Clone {
        let excess =
            move |(constraint, &value)| (constraint, value, a.get(constraint) - b.get(constraint));
        self.values.iter().enumerate().map(excess).filter(|&(.., excess)| excess != 0.0)
    }

    /// Under a strict ranking, the constraint that decides between `a` and `b`, and whether it prefers `b`.
    /// If a pooled stratum decides, this is its first constraint that prefers the stratum's winner.
    #[inline(always)]
    pub fn decider(&self, a: Marks<'a>, b: Marks<'a>) -> Option<(usize, bool)> {
        let mut ceiling = f32::INFINITY;
        loop {
            // Find the highest stratum below `ceiling` in which `a` and `b` differ (`top`), its sum
            // of excess marks (`pooled`), and its first constraint that prefers each candidate.
            let (mut top, mut pooled, mut for_a, mut for_b) =
                (f32::NEG_INFINITY, 0.0, usize::MAX, usize::MAX);
            for (constraint, &value) in self.values.iter().enumerate() {
                let counts = value > top || value == top && self.ties != Ties::ByIndex;
                let excess = if counts && value < ceiling {
                    a.get(constraint) - b.get(constraint)
                } else {
                    continue;
                };
                if excess == 0.0 {
                    continue;
                }
                if value > top {
                    (top, pooled, for_a, for_b) = (value, 0.0, usize::MAX, usize::MAX);
                }
                pooled += excess;
                let first = if excess > 0.0 { &mut for_b } else { &mut for_a };
                *first = constraint.min(*first);
            }
            if pooled != 0.0 {
                return Some(if pooled > 0.0 { (for_b, true) } else { (for_a, false) });
            }
            if top == f32::NEG_INFINITY {
                return None;
            }
            ceiling = top;
        }
    }

    /// How much less harmonic `a` is than `b`. Under a ranking, any difference is infinite.
    pub(crate) fn gap(&self, a: &'a [f32], b: &'a [f32]) -> f32 {
        if let Some(floor) = self.theory.floor() {
            let terms = self.values.iter().zip(a).zip(b);
            return terms.fold(0.0, |sum, ((value, a), b)| sum + value.larger(floor) * (a - b));
        }
        if self.theory != Theory::Ot {
            return self.exponential_gap(a.into(), b.into());
        }
        let infinite = |(_, loses)| if loses { f32::INFINITY } else { f32::NEG_INFINITY };
        self.decider(a.into(), b.into()).map_or(0.0, infinite)
    }

    /// Whether a candidate with this `excess` of marks over a rival loses under some order of the
    /// constraints within each stratum.
    pub(crate) fn may_lose(&self, excess: impl Iterator<Item = f32>) -> bool {
        let mut highest = [f32::NEG_INFINITY; 2];
        for (&value, excess) in self.values.iter().zip(excess).filter(|&(_, excess)| excess != 0.0)
        {
            let side = &mut highest[usize::from(excess > 0.0)];
            *side = side.larger(value);
        }
        let [for_a, for_b] = highest;
        for_b >= for_a && for_b > f32::NEG_INFINITY
    }

    /// Under an exponential theory, how much less harmonic `a` is than `b`.
    ///
    /// The gap is Σ exp(value) × (marks of `a` − marks of `b`). As in log-sum-exp, terms are scaled
    /// by the largest value at which the marks differ, so that a value of 100 neither overflows nor
    /// hides one of 60. The result keeps its sign when its size is beyond the range of an `f32`.
    pub(crate) fn exponential_gap(&self, a: Marks<'a>, b: Marks<'a>) -> f32 {
        let mut ceiling = f32::INFINITY;
        loop {
            let (mut top, mut sum) = (f32::NEG_INFINITY, 0.0);
            for (_, value, excess) in
                self.differences(a, b).filter(|&(_, value, _)| value < ceiling)
            {
                let smaller = Real::exp(-(value - top).abs());
                (top, sum) = if value > top {
                    (value, sum * smaller + excess)
                } else {
                    (top, sum + excess * smaller)
                };
            }
            if top == f32::NEG_INFINITY {
                return 0.0;
            }
            if sum != 0.0 {
                let size = sum.abs() * Real::exp(top);
                return size.larger(f32::MIN_POSITIVE).copysign(sum);
            }
            let strongest = self.differences(a, b).filter(|&(_, value, _)| value == top);
            if strongest.fold(0.0, |pooled, (.., excess)| pooled + excess) != 0.0 {
                // The weaker constraints together weigh as much as the strongest: a true tie.
                return 0.0;
            }
            // The strongest constraints cancel each other, so the weaker ones decide.
            ceiling = top;
        }
    }
}
