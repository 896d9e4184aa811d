//! The grid of positions and labels: how its parts are numbered, and the best path through it.

use crate::error::{ensure, ensure_finite};
use crate::memory::{self, Assured, Carve, row, words_for};
use crate::number::Real;
use crate::structure::{Cost, Shape};
use crate::{Error, Result};

/// The outputs of a chain, whatever its attributes.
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
        let (states, pairs) = (self.states(), self.labels.saturating_mul(self.labels));
        let paths = states.saturating_mul(self.length.saturating_add(2)).saturating_mul(2);
        let fixed = memory::total([states, words_for::<R>(pairs), self.labels, 20]);
        Shape {
            weights: attributes.saturating_mul(self.labels).saturating_add(pairs),
            parts: states.saturating_add(pairs),
            longest: self.longest(),
            workspace: fixed.saturating_add(states.saturating_mul(path_words::<R>())),
            slack_workspace: fixed.saturating_add(paths.saturating_mul(path_words::<R>())),
        }
    }

    /// How many parts are labelled positions.
    #[inline(always)]
    pub(super) const fn states(self) -> usize {
        self.length.saturating_mul(self.labels)
    }

    /// How many parts an output has.
    #[inline(always)]
    pub const fn longest(self) -> usize {
        self.length.saturating_mul(2).saturating_sub(1)
    }

    /// Divides a number for each part into those of the labelled positions and of the pairs.
    #[inline(always)]
    pub(super) fn split<T>(self, parts: &[T]) -> Result<(&[T], &[T])> {
        let split = parts.split_at_checked(self.states());
        split.filter(|(_, pairs)| self.fits(pairs.len())).ok_or(Error::BadShape)
    }

    /// [`Trellis::split`], to write to.
    #[inline(always)]
    pub(super) fn split_mut<T>(self, parts: &mut [T]) -> Result<(&mut [T], &mut [T])> {
        let split = parts.split_at_mut_checked(self.states());
        split.filter(|(_, pairs)| self.fits(pairs.len())).ok_or(Error::BadShape)
    }

    #[inline(always)]
    const fn fits(self, pairs: usize) -> bool {
        self.states() > 0 && pairs == self.labels.saturating_mul(self.labels)
    }

    /// [`Trellis::split`] for scores, none of which may be NaN or plus infinity.
    #[inline(always)]
    pub(super) fn split_scores<R: Real>(self, scores: &[R]) -> Result<(&[R], &[R])> {
        let usable = scores.iter().fold(true, |all, &score| all & (score < R::INFINITY));
        ensure(usable, Error::NotFinite)?;
        self.split(scores)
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
        ensure(labels.len() == self.length, Error::BadShape)?;
        ensure(labels.iter().all(|&label| (label as usize) < self.labels), Error::BadIndex)?;
        memory::copy(labels, output);
        self.complete(output)
    }

    /// Turns the labels at the front of `output` into its parts, and returns how many those are.
    #[inline(always)]
    pub(super) fn complete(self, output: &mut [u32]) -> Result<usize> {
        let split =
            output.get_mut(..self.longest()).and_then(|all| all.split_at_mut_checked(self.length));
        let (states, pairs) = split.ok_or(Error::ShortBuffer)?;
        for (pair, (&previous, &label)) in pairs.iter_mut().zip(neighbours(states)) {
            *pair = self.pair(previous, label);
        }
        for (position, state) in states.iter_mut().enumerate() {
            *state = state.wrapping_add(position.wrapping_mul(self.labels) as u32);
        }
        Ok(self.longest())
    }

    /// The part that stands for `label` after `previous`.
    #[inline(always)]
    const fn pair(self, previous: u32, label: u32) -> u32 {
        let row = (self.length as u32).wrapping_add(previous);
        row.wrapping_mul(self.labels as u32).wrapping_add(label)
    }

    #[inline]
    pub(super) fn check(self, output: &[u32]) -> Result<()> {
        ensure(output.len() == self.longest(), Error::BadShape)?;
        let mut labels = self.labels_of(output);
        let mut previous = labels.next().ok_or(Error::BadShape)?;
        let mut sound = (previous as usize) < self.labels;
        for (label, &pair) in labels.zip(output.get(self.length..).assured()) {
            sound &= ((label as usize) < self.labels) & (pair == self.pair(previous, label));
            previous = label;
        }
        ensure(sound, Error::BadIndex)
    }

    /// Label pairs cost nothing, unless the caller gives each part's cost. The 0/1 cost is no sum
    /// over parts, so only a chain of one position takes it.
    pub(super) fn costs<R: Real>(
        self,
        gold: &[u32],
        cost: Cost<'_>,
        costs: &mut [R],
    ) -> Result<()> {
        let Trellis { length, labels } = self;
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
                ensure(matrix.len() == pairs.len(), Error::BadShape)?;
                for (costs, label) in rows_mut(states, labels).zip(self.labels_of(gold)) {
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

    /// Viterbi's algorithm. It keeps no pointers back, so the way forward is all vector maxima;
    /// the way back finds each previous label again, for the one path that matters.
    pub(super) fn best<R: Real>(
        self,
        scores: &[R],
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let (states, pairs) = self.split_scores(scores)?;
        let reached = scratch.carve::<R>(states.len())?;
        let path = output.get_mut(..self.length).ok_or(Error::ShortBuffer)?;
        unrolled(
            self.labels,
            #[inline(always)]
            |labels| {
                let pairs = pairs.get(..labels * labels).ok_or(Error::BadShape)?;
                let mut steps = rows_mut(reached, labels).zip(rows(states, labels));
                let (mut before, own) = steps.next().ok_or(Error::BadShape)?;
                memory::copy(own, before);
                for (now, own) in steps {
                    let max_plus = |best: R, from: R, pair: R| best.larger(from + pair);
                    advance(before, pairs, -R::INFINITY, max_plus, now);
                    now.iter_mut().zip(own).for_each(|(now, &own)| *now += own);
                    before = now;
                }
                let (mut label, score) = first_best(before.iter().copied());
                ensure(score > -R::INFINITY, Error::NoMatch)?;
                ensure(score.is_finite(), Error::NotFinite)?;
                for (position, slot) in path.iter_mut().enumerate().rev() {
                    *slot = label;
                    let Some(earlier) = position.checked_sub(1) else { break };
                    let before =
                        row(reached, labels, earlier).get(..labels).ok_or(Error::BadShape)?;
                    let into = |(previous, &from): (usize, &R)| {
                        let pair = pairs.get(previous * labels + label as usize);
                        from + pair.copied().assured()
                    };
                    label = first_best(before.iter().enumerate().map(into)).0;
                }
                Ok(())
            },
        )?;
        self.complete(output)
    }
}

/// The words that a partial path takes in a list: its score, its cost and where it came from.
pub(super) const fn path_words<R>() -> usize {
    size_of::<R>() / 2 + 1
}

/// One step along the chain: for each label, folds `step` over what reached each previous label
/// and the number of their pair.
#[inline(always)]
pub(super) fn advance<R: Real>(
    before: &[R],
    pairs: &[R],
    start: R,
    step: impl Fn(R, R, R) -> R,
    now: &mut [R],
) {
    #[inline(always)]
    fn block<const N: usize, R: Real>(
        (before, pairs, start): (&[R], &[R], R),
        step: &impl Fn(R, R, R) -> R,
        label: usize,
    ) -> [R; N] {
        let mut results = [start; N];
        for (previous, &from) in before.iter().enumerate() {
            let at = previous * before.len() + label;
            if let Some(pairs) = pairs.get(at..at + N) {
                for (result, &pair) in results.iter_mut().zip(pairs) {
                    *result = step(*result, from, pair);
                }
            }
        }
        results
    }
    let (blocks, tail) = now.as_chunks_mut::<4>();
    for (index, results) in blocks.iter_mut().enumerate() {
        *results = block((before, pairs, start), &step, 4 * index);
    }
    for (result, label) in tail.iter_mut().zip(before.len() & !3..) {
        [*result] = block((before, pairs, start), &step, label);
    }
}

/// The index of the first of the highest scores, and that score.
#[inline(always)]
fn first_best<R: Real>(scores: impl Iterator<Item = R>) -> (u32, R) {
    let mut best = (0, -R::INFINITY);
    for (index, score) in scores.enumerate() {
        best.0 = core::hint::select_unpredictable(score > best.1, index as u32, best.0);
        best.1 = best.1.larger(score);
    }
    best
}

/// Each item but the last, with the one after it.
#[inline(always)]
fn neighbours<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().zip(items.get(1..).unwrap_or_default())
}

/// Runs `work` on the number of labels. Small numbers get code of their own, whose loops over
/// labels unroll, except where flash is scarce.
#[inline(always)]
pub(super) fn unrolled<T>(labels: usize, work: impl FnOnce(usize) -> T) -> T {
    match labels {
        _ if cfg!(target_os = "none") => work(labels),
        2 => work(2),
        3 => work(3),
        4 => work(4),
        _ => work(labels),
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
