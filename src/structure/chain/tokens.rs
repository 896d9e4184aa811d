//! A sequence's attributes by number, and the sums over their full rows of weights.

use super::trellis::{rows, rows_mut, unrolled};
use crate::error::ensure;
use crate::memory::Assured;
use crate::number::Real;
use crate::{Error, Result};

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
    pub(super) fn each(&self, position: usize, mut visit: impl FnMut(usize, R)) {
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

    /// Checks that there is a position, that values are finite, and that the model has the attributes.
    #[inline(always)]
    pub(super) fn check(&self, attributes: usize) -> Result<()> {
        let &[first, .., last] = self.starts else { return Err(Error::BadShape) };
        let valued = self.values.is_empty() || self.values.len() == self.attributes.len();
        ensure(valued && self.starts.iter().is_sorted(), Error::BadShape)?;
        let range = first as usize..last as usize;
        let used = self.attributes.get(range.clone()).ok_or(Error::BadShape)?;
        let known = used.iter().fold(true, |all, &index| all & (index < attributes as u32));
        ensure(known, Error::BadIndex)?;
        let values = self.values.get(range).unwrap_or_default();
        ensure(values.iter().all(|value| value.is_finite()), Error::NotFinite)
    }

    /// Writes a row of scores for each position.
    #[inline(always)]
    pub(super) fn score(&self, labels: usize, weights: &[R], scores: &mut [R]) {
        unrolled(
            labels,
            #[inline(always)]
            |labels| {
                for (position, scores) in rows_mut(scores, labels).enumerate() {
                    // Sum four labels at a time, so that the sums stay in registers.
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

    /// The gradient of [`Tokens::score`]: adds `amounts[position][label] × value` to each
    /// attribute's weights.
    #[inline(always)]
    pub(super) fn add(&self, labels: usize, amounts: &[R], weights: &mut [R]) {
        unrolled(
            labels,
            #[inline(always)]
            |labels| {
                for (position, amounts) in rows(amounts, labels).enumerate() {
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

    /// The scores of the labels `label..label + N` at `position`. `labels` is the number of labels.
    #[inline(always)]
    fn sum<const N: usize>(
        &self,
        position: usize,
        [label, labels]: [usize; 2],
        weights: &[R],
    ) -> [R; N] {
        let mut sums = [R::ZERO; N];
        self.each(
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

    /// Adds `amounts` × value to the weights of labels `label..label + N`, for each attribute at `position`.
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
        self.each(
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
