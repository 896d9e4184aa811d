//! Lattices: each output is a path, and each arc is a part.
//!
//! A word has exponentially many candidates, but they share their arcs, so every question here
//! takes time in proportion to the arcs and their marks.

mod optima;
mod paths;

use super::{CandidateList, Cost, Shape, Structure};
use crate::error::{ensure, ensure_finite};
use crate::harmony::Marks;
use crate::memory::{self, at};
use crate::number::Real;
use crate::structure::tableau::Tableau;
use crate::{Error, Result};

/// One step of a path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Arc {
    /// The state that it leaves.
    pub from: u32,
    /// The state that it enters, which has a higher number.
    pub to: u32,
    /// What it stands for, in the encoding of whoever built the lattice. No search reads it.
    pub label: u32,
}

/// A flag on an arc's entry in the `ends` of [`Lattice::sparse`]: each mark of the arc counts as -1.
pub const CREDIT: u32 = 1 << 31;

/// The marks of all arcs.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ArcMarks<'a> {
    /// A row for each arc.
    Rows(Tableau<'a>),
    /// `marked` has each mark's constraint. `ends` has each arc's end offset in it, and its [`CREDIT`] bit.
    Sparse { ends: &'a [u32], marked: &'a [u16] },
}

/// A view of a lattice. Its outputs are the paths from state 0 to the highest state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice<'a> {
    arcs: &'a [Arc],
    marks: ArcMarks<'a>,
    constraints: usize,
    states: usize,
    longest: usize,
}

impl<'a> Lattice<'a> {
    /// Reads `marks` as a row for each arc. The arcs are in the order of the states they leave.
    pub fn new(constraints: usize, arcs: &'a [Arc], marks: impl Into<Marks<'a>>) -> Result<Self> {
        let rows = Tableau::new(constraints, marks)?;
        ensure(rows.candidates() == arcs.len(), Error::BadShape)?;
        Self::with(constraints, arcs, ArcMarks::Rows(rows))
    }

    /// A lattice whose arcs each violate a few of many constraints. `marked` has the constraint of
    /// each mark, arc after arc, and `ends` tells where in it each arc ends.
    pub fn sparse(
        constraints: usize,
        arcs: &'a [Arc],
        ends: &'a [u32],
        marked: &'a [u16],
    ) -> Result<Self> {
        ensure(constraints <= 1 << u16::BITS, Error::TooLarge)?;
        let covers = ends.last().is_some_and(|&end| (end & !CREDIT) as usize == marked.len());
        let is_sorted = ends.iter().map(|end| end & !CREDIT).is_sorted();
        ensure(covers && ends.len() == arcs.len() && is_sorted, Error::BadShape)?;
        let is_known = |&constraint: &u16| usize::from(constraint) < constraints;
        ensure(marked.iter().all(is_known), Error::BadIndex)?;
        Self::with(constraints, arcs, ArcMarks::Sparse { ends, marked })
    }

    fn with(constraints: usize, arcs: &'a [Arc], marks: ArcMarks<'a>) -> Result<Self> {
        let (mut end, mut later, mut longest, mut reached) = (0, u32::MAX, 0, u32::MAX);
        for arc in arcs.iter().rev() {
            ensure(arc.from < arc.to && arc.from <= later, Error::BadIndex)?;
            (end, later) = (end.max(arc.to), arc.from);
            // Bound a path's length by greedy interval scheduling: its arcs are disjoint intervals
            // `from..to`.
            if arc.to <= reached {
                (longest, reached) = (longest + 1, arc.from);
            }
        }
        Ok(Self { arcs, marks, constraints, states: (end as usize).saturating_add(1), longest })
    }

    /// The shape of a lattice with this many states and arcs, and at most `longest` arcs in a path.
    pub const fn shape_for(
        constraints: usize,
        states: usize,
        arcs: usize,
        longest: usize,
    ) -> Shape {
        let by_cost = states.saturating_mul(longest.saturating_add(1));
        Shape {
            weights: constraints,
            parts: arcs,
            longest,
            workspace: memory::total([states.saturating_mul(4), arcs, 2]),
            slack_workspace: by_cost.saturating_mul(3).saturating_add(1),
        }
    }

    /// Calls `visit` with each constraint that marks `arc`, and its marks. A constraint may come
    /// more than once.
    #[inline(always)]
    pub fn each_mark(&self, arc: usize, mut visit: impl FnMut(usize, f32)) {
        if let ArcMarks::Rows(rows) = self.marks {
            rows.each_feature(arc, |index, value| visit(index, -value));
        }
        let (constraints, mark) = self.marked(arc).unwrap_or_default();
        for &constraint in constraints {
            visit(constraint.into(), mark);
        }
    }

    /// If marks are stored sparsely: the constraint of each mark of `arc`, and their shared value, 1 or -1.
    #[inline(always)]
    fn marked(&self, arc: usize) -> Option<(&'a [u16], f32)> {
        let ArcMarks::Sparse { ends, marked } = self.marks else { return None };
        let [start, end] =
            [arc.wrapping_sub(1), arc].map(|arc| ends.get(arc).copied().unwrap_or(0));
        // `CREDIT` is the sign bit of an `f32`, so this is 1 or -1.
        let mark = f32::from_bits(1f32.to_bits() | end & CREDIT);
        Some((marked.get((start & !CREDIT) as usize..(end & !CREDIT) as usize)?, mark))
    }

    /// The arcs. An output lists their indices, from the first of its path to the last.
    pub const fn arcs(&self) -> &'a [Arc] {
        self.arcs
    }

    /// How many states there are.
    pub const fn states(&self) -> usize {
        self.states
    }

    /// Whether `arc` enters the final state.
    pub const fn is_final(&self, arc: &Arc) -> bool {
        arc.to as usize == self.states.wrapping_sub(1)
    }

    /// The labels along `path`.
    pub fn labels(&self, path: &[u32]) -> impl Iterator<Item = u32> + Clone {
        path.iter().filter_map(|&arc| Some(self.arcs.get(arc as usize)?.label))
    }
}

impl<R: Real> Structure<R> for Lattice<'_> {
    fn shape(&self) -> Shape {
        Self::shape_for(self.constraints, self.states, self.arcs.len(), self.longest)
    }

    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, R)) {
        self.each_mark(part, |constraint, mark| visit(constraint, R::from(-mark)));
    }

    fn score(&self, weights: &[R], scores: &mut [R]) {
        for (arc, score) in scores.iter_mut().enumerate() {
            let mut sum = R::ZERO;
            self.each_mark(arc, |constraint, mark| sum -= at(weights, constraint) * mark.into());
            *score = sum;
        }
    }

    fn add(&self, amounts: &[R], weights: &mut [R]) {
        for (arc, &amount) in amounts.iter().enumerate().filter(|&(_, &amount)| amount != R::ZERO) {
            self.each_mark(arc, |constraint, mark| {
                if let Some(weight) = weights.get_mut(constraint) {
                    *weight -= amount * mark.into();
                }
            });
        }
    }

    fn check(&self, output: &[u32]) -> Result<()> {
        let end = output.iter().try_fold(0, |state, &arc| {
            self.arcs.get(arc as usize).filter(|arc| arc.from == state).map(|arc| arc.to)
        });
        ensure(end.is_some_and(|end| end as usize == self.states - 1), Error::BadIndex)
    }

    /// The Hamming cost is one for each arc off the gold path.
    fn costs(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [R]) -> Result<()> {
        match cost {
            Cost::Hamming => {
                costs.fill(R::ONE);
                super::tally(gold, -R::ONE, costs);
            }
            Cost::Parts(given) => {
                ensure(given.len() == self.arcs.len(), Error::BadShape)?;
                ensure_finite(given)?;
                costs.iter_mut().zip(given).for_each(|(cost, &given)| *cost = given.into());
            }
            Cost::ZeroOne | Cost::Matrix(_) => return Err(Error::Unsupported),
        }
        Ok(())
    }

    fn best(&self, scores: &[R], output: &mut [u32], scratch: &mut [u32]) -> Result<usize> {
        self.best_path(scores, output, scratch)
    }

    fn k_best(
        &self,
        scores: &[R],
        outputs: &mut [u32],
        lengths: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        self.k_best_paths(scores, outputs, lengths, scratch)
    }

    fn expect(&self, scores: &[R], amounts: &mut [R], scratch: &mut [u32]) -> Result<R> {
        self.marginals(scores, amounts, scratch)
    }

    /// The costs must be 0 or 1, as Hamming costs are.
    fn slack_best(
        &self,
        scores: &[R],
        costs: &[R],
        gold: &[u32],
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        self.slack_best_path(scores, costs, gold, output, scratch)
    }
}
