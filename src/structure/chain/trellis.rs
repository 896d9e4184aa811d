//! The grid of positions and labels, and how its parts are numbered.

use super::Sparsity;
use crate::error::{ensure, ensure_finite};
use crate::memory::{self, Assured, row, words_for};
use crate::number::{Real, vector};
use crate::structure::{Cost, Shape};
use crate::{Error, Result};

/// The outputs of a chain that has a part for every pair of labels, whatever its attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trellis {
    /// How many positions there are.
    pub length: usize,
    /// How many labels there are.
    pub labels: usize,
}

impl Trellis {
    /// The shape of a chain with this trellis, in a model of this many attributes.
    ///
    /// The slack workspace always suffices for whole costs of up to 4 a position. Finer costs
    /// rarely need more, and then the decoder says so with [`Error::ShortScratch`].
    #[inline]
    pub const fn shape<R: Real>(self, attributes: usize) -> Shape {
        self.grid().shape::<R>(attributes.saturating_add(self.labels).saturating_mul(self.labels))
    }

    #[inline(always)]
    pub(super) const fn grid(self) -> Grid<'static> {
        Grid { length: self.length, pairs: Sparsity::full(self.labels) }
    }

    /// How many parts an output has.
    #[inline(always)]
    pub const fn longest(self) -> usize {
        self.length.saturating_mul(2).saturating_sub(1)
    }

    /// The label that `output` gives each position.
    #[inline(always)]
    pub fn labels_of(self, output: &[u32]) -> impl Iterator<Item = u32> + Clone {
        let label = move |(position, &part): (usize, &u32)| {
            part.wrapping_sub(position.wrapping_mul(self.labels) as u32)
        };
        output.get(..self.length).assured().iter().enumerate().map(label)
    }

    /// Writes the output that gives each position its label, and returns its length.
    #[inline]
    pub fn output(self, labels: &[u32], output: &mut [u32]) -> Result<usize> {
        self.grid().output(labels, output)
    }
}

/// A trellis in which the pairs of labels may be sparse. Each entry of `pairs` is then a part, and
/// one last part stands for all the other pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Grid<'a> {
    pub length: usize,
    /// A row for each previous label.
    pub pairs: Sparsity<'a>,
}

impl Grid<'_> {
    #[inline(always)]
    pub const fn labels(&self) -> usize {
        self.pairs.width
    }

    #[inline(always)]
    pub const fn trellis(&self) -> Trellis {
        Trellis { length: self.length, labels: self.labels() }
    }

    /// The number of state parts: one for each (position, label).
    #[inline(always)]
    pub const fn states(&self) -> usize {
        self.length.saturating_mul(self.labels())
    }

    /// The number of transition parts. If sparse, it includes one shared by all unlisted transitions.
    #[inline(always)]
    pub const fn pair_parts(&self) -> usize {
        self.pairs.entries(self.labels()).saturating_add(!self.pairs.is_full() as usize)
    }

    #[inline(always)]
    pub const fn parts(&self) -> usize {
        self.states().saturating_add(self.pair_parts())
    }

    #[inline(always)]
    pub const fn longest(&self) -> usize {
        self.trellis().longest()
    }

    #[inline(always)]
    pub const fn shape<R: Real>(&self, weights: usize) -> Shape {
        let states = self.states();
        let paths = states.saturating_mul(self.length.saturating_add(2)).saturating_mul(2);
        let fixed = memory::total([states, words_for::<R>(self.pair_parts()), self.labels(), 20]);
        Shape {
            weights,
            parts: self.parts(),
            longest: self.longest(),
            workspace: fixed.saturating_add(states.saturating_mul(path_words::<R>())),
            slack_workspace: fixed.saturating_add(paths.saturating_mul(path_words::<R>())),
        }
    }

    /// Runs `work` on this grid, in code that suits its size. See [`unrolled`].
    #[inline(always)]
    pub fn unrolled<T>(&self, work: impl FnOnce(Self) -> T) -> T {
        // Sparse pairs pass 0 labels, which selects the general code.
        unrolled(
            if self.pairs.is_full() { self.labels() } else { 0 },
            #[inline(always)]
            |labels| {
                let is_small = matches!(labels, 2..=4);
                work(Self {
                    pairs: if is_small { Sparsity::full(labels) } else { self.pairs },
                    ..*self
                })
            },
        )
    }

    /// Splits an array with an item for each part into the labelled positions and the label pairs.
    #[inline(always)]
    pub fn split<'p, T>(&self, parts: &'p [T]) -> Result<(&'p [T], &'p [T])> {
        self.check_parts(parts.len())?;
        parts.split_at_checked(self.states()).ok_or(Error::BadShape)
    }

    /// [`Grid::split`], to write to.
    #[inline(always)]
    pub fn split_mut<'p, T>(&self, parts: &'p mut [T]) -> Result<(&'p mut [T], &'p mut [T])> {
        self.check_parts(parts.len())?;
        parts.split_at_mut_checked(self.states()).ok_or(Error::BadShape)
    }

    #[inline(always)]
    fn check_parts(&self, parts: usize) -> Result<()> {
        ensure(self.states() > 0 && parts == self.parts(), Error::BadShape)
    }

    /// [`Grid::split`] for scores, none of which may be NaN or plus infinity.
    #[inline(always)]
    pub fn split_scores<'p, R: Real>(&self, scores: &'p [R]) -> Result<(&'p [R], &'p [R])> {
        let usable = scores.iter().fold(true, |all, &score| all & (score < R::INFINITY));
        ensure(usable, Error::NotFinite)?;
        self.split(scores)
    }

    /// Writes the output that gives each position its label, and returns its length.
    #[inline]
    pub fn output(&self, labels: &[u32], output: &mut [u32]) -> Result<usize> {
        ensure(labels.len() == self.length, Error::BadShape)?;
        ensure(labels.iter().all(|&label| (label as usize) < self.labels()), Error::BadIndex)?;
        memory::copy(labels, output);
        self.complete(output)
    }

    /// Turns the labels at the front of `output` into its parts, and returns how many those are.
    #[inline(always)]
    pub fn complete(&self, output: &mut [u32]) -> Result<usize> {
        let split =
            output.get_mut(..self.longest()).and_then(|all| all.split_at_mut_checked(self.length));
        let (states, pairs) = split.ok_or(Error::ShortBuffer)?;
        for (pair, (&previous, &label)) in pairs.iter_mut().zip(neighbours(states)) {
            *pair = self.part_of(previous, label);
        }
        for (position, state) in states.iter_mut().enumerate() {
            *state = state.wrapping_add(position.wrapping_mul(self.labels()) as u32);
        }
        Ok(self.longest())
    }

    /// The index, among the transition parts, of the transition `previous` → `label`.
    #[inline(always)]
    pub fn pair(&self, previous: usize, label: usize) -> usize {
        if self.pairs.is_full() {
            return previous.wrapping_mul(self.labels()).wrapping_add(label);
        }
        self.sparse_pair(previous, label)
    }

    #[inline(never)]
    fn sparse_pair(&self, previous: usize, label: usize) -> usize {
        self.pairs.find(previous, label).unwrap_or(self.pairs.labels.len())
    }

    #[inline(always)]
    fn part_of(&self, previous: u32, label: u32) -> u32 {
        self.states().wrapping_add(self.pair(previous as usize, label as usize)) as u32
    }

    #[inline(always)]
    pub fn check(&self, output: &[u32]) -> Result<()> {
        ensure(output.len() == self.longest(), Error::BadShape)?;
        let mut labels = self.trellis().labels_of(output);
        let mut previous = labels.next().ok_or(Error::BadShape)?;
        let mut is_valid = (previous as usize) < self.labels();
        for (label, &pair) in labels.zip(output.get(self.length..).assured()) {
            is_valid &=
                ((label as usize) < self.labels()) & (pair == self.part_of(previous, label));
            previous = label;
        }
        ensure(is_valid, Error::BadIndex)
    }

    /// Writes each part's cost against `gold`. Transitions cost 0, except under `Cost::Parts`. The 0/1 cost
    /// does not decompose over parts, so it is supported only for a chain of one position.
    pub fn costs<R: Real>(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [R]) -> Result<()> {
        let trellis @ Trellis { length, labels } = self.trellis();
        let (states, pairs) = self.split_mut(costs)?;
        let widen = |given: &[f32], costs: &mut [R]| {
            costs.iter_mut().zip(given).for_each(|(cost, &given)| *cost = given.into());
            ensure_finite(given)
        };
        pairs.fill(R::ZERO);
        match cost {
            Cost::ZeroOne if length > 1 => return Err(Error::Unsupported),
            Cost::Hamming | Cost::ZeroOne => {
                states.fill(R::ONE);
                for &part in gold.iter().take(length) {
                    *states.get_mut(part as usize).ok_or(Error::BadIndex)? = R::ZERO;
                }
            }
            Cost::Matrix(matrix) => {
                ensure(matrix.len() == labels.saturating_mul(labels), Error::BadShape)?;
                for (costs, label) in rows_mut(states, labels).zip(trellis.labels_of(gold)) {
                    widen(row(matrix, labels, label as usize), costs)?;
                }
            }
            Cost::Parts(given) => {
                ensure(given.len() == costs.len(), Error::BadShape)?;
                widen(given, costs)?;
            }
        }
        Ok(())
    }
}

/// The methods of a `Structure` that follow from its `grid()`.
macro_rules! decode_on_grid {
    ($real:ty) => {
        #[inline]
        fn check(&self, output: &[u32]) -> Result<()> {
            self.grid().check(output)
        }

        fn costs(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [$real]) -> Result<()> {
            self.grid().costs(gold, cost, costs)
        }

        #[inline]
        fn best(&self, scores: &[$real], output: &mut [u32], scratch: &mut [u32]) -> Result<usize> {
            self.grid().best(scores, output, scratch)
        }

        fn k_best(
            &self,
            scores: &[$real],
            outputs: &mut [u32],
            lengths: &mut [u32],
            scratch: &mut [u32],
        ) -> Result<usize> {
            let found = self.grid().k_best(scores, lengths.len(), outputs, scratch)?;
            lengths.fill(self.grid().longest() as u32);
            Ok(found)
        }

        #[inline]
        fn expect(
            &self,
            scores: &[$real],
            amounts: &mut [$real],
            scratch: &mut [u32],
        ) -> Result<$real> {
            self.grid().expect(scores, amounts, scratch)
        }

        fn slack_best(
            &self,
            scores: &[$real],
            costs: &[$real],
            gold: &[u32],
            output: &mut [u32],
            scratch: &mut [u32],
        ) -> Result<usize> {
            self.grid().slack_best(scores, costs, gold, output, scratch)
        }
    };
}

pub(super) use decode_on_grid;

/// The words of one partial path in slack decoding: its score, its cost and its back-pointer.
pub(super) const fn path_words<R>() -> usize {
    size_of::<R>() / 2 + 1
}

/// Each item but the last, with the one after it.
#[inline(always)]
fn neighbours<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().zip(items.get(1..).unwrap_or_default())
}

/// Calls `work(labels)`. For 2 to 4 labels the argument is a constant, so that loops over labels unroll.
/// Other numbers run under [`vector::widest`]. A microcontroller gets a single copy, to save flash.
#[inline(always)]
pub(super) fn unrolled<T>(labels: usize, work: impl FnOnce(usize) -> T) -> T {
    match labels {
        _ if cfg!(target_os = "none") => work(labels),
        2 => work(2),
        3 => work(3),
        4 => work(4),
        _ => vector::widest(
            #[inline(always)]
            || work(labels),
        ),
    }
}

/// The rows of a table. Unlike `chunks_exact`, it neither divides nor panics.
#[inline(always)]
pub(super) fn rows<T>(mut table: &[T], width: usize) -> impl Iterator<Item = &[T]> {
    core::iter::from_fn(
        #[inline(always)]
        move || table.split_off(..width.max(1)),
    )
}

/// [`rows`], to write to.
#[inline(always)]
pub(super) fn rows_mut<T>(mut table: &mut [T], width: usize) -> impl Iterator<Item = &mut [T]> {
    core::iter::from_fn(
        #[inline(always)]
        move || table.split_off_mut(..width.max(1)),
    )
}
