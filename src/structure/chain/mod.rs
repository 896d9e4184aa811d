//! Chains: a label for each position of a sequence.
//!
//! With `L` labels and `A` attributes, the weights are `A + L` rows of `L`: a row for each
//! attribute, and then one for each previous label. A chain of `T` positions has its parts in
//! `T + L` such rows: a row for each position, and then the label pairs, which all positions share.
//! An output lists its `T` labelled positions in order, and then its `T - 1` pairs.
//!
//! ```
//! use rankle::structure::chain::{Chain, Tokens};
//! use rankle::structure::Structure;
//!
//! // Two positions. The first has attribute 0, and the second has attribute 1.
//! let chain = Chain::new(2, 2, Tokens { starts: &[0, 1, 2], attributes: &[0, 1], values: &[] })?;
//! let weights = [1.0, 0.0, 0.5, 0.0, /* pairs */ -1.0, 0.0, 0.0, 0.0f32];
//! let (mut scores, mut output) = ([0.0; 8], [0; 3]);
//! chain.score(&weights, &mut scores);
//! chain.best(&scores, &mut output, &mut [0; 64])?;
//! assert!(chain.trellis().labels_of(&output).eq([0, 1]));
//! # Ok::<(), rankle::Error>(())
//! ```

mod adapted;
mod hypotheses;
mod lists;
mod marginals;
mod tagger;
mod trellis;

pub use adapted::Adapted;
pub use hypotheses::Hypotheses;
pub use tagger::{Sentence, Tagger};
pub use trellis::Trellis;

use super::{Cost, Example, Shape, Structure};
use crate::error::ensure;
use crate::memory::{self, Assured};
use crate::number::Real;
use crate::{Error, Result};
use trellis::{rows, rows_mut, unrolled};

/// The attributes at each position of a sequence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tokens<'a, R = f32> {
    /// Where in `attributes` each position starts, and then where the last one ends.
    pub starts: &'a [u32],
    /// The indices of the attributes. One that is repeated at a position adds up.
    pub attributes: &'a [u32],
    /// The value of each of `attributes`, or nothing if all are 1.
    pub values: &'a [R],
}

impl<R: Real> Tokens<'_, R> {
    /// Calls `visit` with the index and value of each attribute at `position`.
    #[inline(always)]
    fn each(&self, position: usize, mut visit: impl FnMut(usize, R)) {
        let Some(&[start, end, ..]) = self.starts.get(position..) else { return };
        let range = start as usize..end as usize;
        let attributes = self.attributes.get(range.clone()).assured();
        if let Some(values) = self.values.get(range) {
            for (&attribute, &value) in attributes.iter().zip(values) {
                visit(attribute as usize, value);
            }
        } else {
            for &attribute in attributes {
                visit(attribute as usize, R::ONE);
            }
        }
    }
}

/// A sequence to label. It has at least one position and one label, and finite values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chain<'a, R = f32> {
    labels: u32,
    attributes: u32,
    tokens: Tokens<'a, R>,
}

impl<'a, R: Real> Chain<'a, R> {
    /// The chain of `tokens`, for a model that has this many labels and attributes.
    #[inline]
    pub fn new(labels: usize, attributes: usize, tokens: Tokens<'a, R>) -> Result<Self> {
        let &[first, .., last] = tokens.starts else { return Err(Error::BadShape) };
        let valued = tokens.values.is_empty() || tokens.values.len() == tokens.attributes.len();
        ensure(labels > 0 && valued && tokens.starts.iter().is_sorted(), Error::BadShape)?;
        let most_rows = attributes.max(tokens.starts.len()).saturating_add(labels);
        ensure(most_rows.saturating_mul(labels) < 1 << 29, Error::TooLarge)?;
        let range = first as usize..last as usize;
        let used = tokens.attributes.get(range.clone()).ok_or(Error::BadShape)?;
        let known = used.iter().fold(true, |all, &index| all & (index < attributes as u32));
        ensure(known, Error::BadIndex)?;
        let values = tokens.values.get(range).unwrap_or_default();
        ensure(values.iter().all(|value| value.is_finite()), Error::NotFinite)?;
        Ok(Self { labels: labels as u32, attributes: attributes as u32, tokens })
    }

    /// Its positions and labels, which are all that decoding depends on.
    #[inline(always)]
    pub const fn trellis(&self) -> Trellis {
        Trellis { length: self.tokens.starts.len() - 1, labels: self.labels as usize }
    }

    /// Where the weights of the label pairs start.
    #[inline(always)]
    const fn first_pair(&self) -> usize {
        self.attributes as usize * self.labels as usize
    }

    /// The scores at `position` of `N` of the `labels`, from `label` on.
    #[inline(always)]
    fn sum<const N: usize>(
        &self,
        position: usize,
        [label, labels]: [usize; 2],
        weights: &[R],
    ) -> [R; N] {
        let mut sums = [R::ZERO; N];
        self.tokens.each(
            position,
            #[inline(always)]
            |attribute, value| {
                let at = attribute * labels + label;
                if let Some(weights) = weights.get(at..at + N) {
                    for (sum, &weight) in sums.iter_mut().zip(weights) {
                        *sum += weight * value;
                    }
                }
            },
        );
        sums
    }

    /// Adds at `position` the amounts of `N` of the `labels`, from `label` on.
    #[inline(always)]
    fn spread<const N: usize>(
        &self,
        position: usize,
        [label, labels]: [usize; 2],
        amounts: [R; N],
        weights: &mut [R],
    ) {
        if amounts.iter().fold(true, |all, &amount| all & (amount == R::ZERO)) {
            return;
        }
        self.tokens.each(
            position,
            #[inline(always)]
            |attribute, value| {
                let at = attribute * labels + label;
                if let Some(weights) = weights.get_mut(at..at + N) {
                    for (weight, amount) in weights.iter_mut().zip(amounts) {
                        *weight += amount * value;
                    }
                }
            },
        );
    }
}

impl<R: Real> Structure<R> for Chain<'_, R> {
    #[inline]
    fn shape(&self) -> Shape {
        self.trellis().shape::<R>(self.attributes as usize)
    }

    #[inline(always)]
    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, R)) {
        let Trellis { length, labels } = self.trellis();
        match part.checked_sub(length * labels) {
            Some(pair) if pair < labels * labels => visit(self.first_pair() + pair, R::ONE),
            Some(_) => {}
            None => {
                let position = part.checked_div(labels).assured();
                let label = part - position * labels;
                self.tokens.each(position, |index, value| visit(index * labels + label, value));
            }
        }
    }

    #[inline]
    fn score(&self, weights: &[R], scores: &mut [R]) {
        let Ok((states, pairs)) = self.trellis().split_mut(scores) else { return };
        memory::copy(weights.get(self.first_pair()..).assured(), pairs);
        unrolled(
            self.labels as usize,
            #[inline(always)]
            |labels| {
                for (position, scores) in rows_mut(states, labels).enumerate() {
                    // Sums of a fixed number of labels stay in registers.
                    let (blocks, tail) = scores.as_chunks_mut::<4>();
                    for (block, sums) in blocks.iter_mut().enumerate() {
                        *sums = self.sum(position, [4 * block, labels], weights);
                    }
                    for (sum, label) in tail.iter_mut().zip(labels & !3..) {
                        [*sum] = self.sum(position, [label, labels], weights);
                    }
                }
            },
        );
    }

    fn add(&self, amounts: &[R], weights: &mut [R]) {
        let Ok((states, pairs)) = self.trellis().split(amounts) else { return };
        let stored = weights.get_mut(self.first_pair()..).assured();
        stored.iter_mut().zip(pairs).for_each(|(weight, &amount)| *weight += amount);
        unrolled(
            self.labels as usize,
            #[inline(always)]
            |labels| {
                for (position, amounts) in rows(states, labels).enumerate() {
                    let (blocks, tail) = amounts.as_chunks::<4>();
                    for (block, &amounts) in blocks.iter().enumerate() {
                        self.spread(position, [4 * block, labels], amounts, weights);
                    }
                    for (&amount, label) in tail.iter().zip(labels & !3..) {
                        self.spread(position, [label, labels], [amount], weights);
                    }
                }
            },
        );
    }

    #[inline]
    fn check(&self, output: &[u32]) -> Result<()> {
        self.trellis().check(output)
    }

    fn costs(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [R]) -> Result<()> {
        self.trellis().costs(gold, cost, costs)
    }

    #[inline]
    fn best(&self, scores: &[R], output: &mut [u32], scratch: &mut [u32]) -> Result<usize> {
        self.trellis().best(scores, output, scratch)
    }

    fn k_best(
        &self,
        scores: &[R],
        outputs: &mut [u32],
        lengths: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        let trellis = self.trellis();
        let found = trellis.k_best(scores, lengths.len(), outputs, scratch)?;
        lengths.fill(trellis.longest() as u32);
        Ok(found)
    }

    #[inline]
    fn expect(&self, scores: &[R], amounts: &mut [R], scratch: &mut [u32]) -> Result<R> {
        self.trellis().expect(scores, amounts, scratch)
    }

    fn slack_best(
        &self,
        scores: &[R],
        costs: &[R],
        gold: &[u32],
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        self.trellis().slack_best(scores, costs, gold, output, scratch)
    }
}

impl Example for Chain<'_> {}
