//! Chains whose model has weights for only some pairs of attribute and label, and of labels.

use super::sparsity::{Row, combine_row, index_of};
use super::trellis::{Grid, decode_on_grid, rows, rows_mut};
use super::{Sparsity, Tokens, Trellis};
use crate::error::ensure;
use crate::memory::{self, Assured};
use crate::number::{Real, vector};
use crate::structure::{Cost, Example, Shape, Structure};
use crate::{Error, Result};

/// With at most this many labels, dense rows are summed by code that keeps the sums in registers.
const FEW_LABELS: usize = 12;

/// Which weights a model of chains has: the entries of `attributes`, and then those of `pairs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Support<'a> {
    /// How many attributes there are.
    pub count: usize,
    /// Which (attribute, label) pairs have a weight, with a row for each attribute.
    pub attributes: Sparsity<'a>,
    /// Which transitions have a weight, with a row for each previous label.
    pub pairs: Sparsity<'a>,
}

impl Support<'_> {
    /// The index of the first transition (label pair) weight.
    #[inline(always)]
    pub const fn first_pair(&self) -> usize {
        self.attributes.entries(self.count)
    }

    /// How many weights there are, holes included.
    #[inline(always)]
    pub const fn weights(&self) -> usize {
        self.first_pair().saturating_add(self.pairs.entries(self.pairs.width))
    }

    /// The shape of a chain of this many positions.
    #[inline(always)]
    pub const fn shape<R: Real>(&self, length: usize) -> Shape {
        Grid { length, pairs: self.pairs }.shape::<R>(self.weights())
    }

    /// Writes a row of scores for each position of `tokens`.
    #[inline(always)]
    pub fn score<R: Real>(&self, tokens: &Tokens<'_, R>, weights: &[R], scores: &mut [R]) {
        let width = self.attributes.width;
        if self.attributes.is_full() && width <= FEW_LABELS {
            return tokens.score(width, weights, scores);
        }
        scores.fill(R::ZERO);
        self.each_row(
            tokens,
            rows_mut(scores, width),
            #[inline(always)]
            |scores, Row { entries, labels }, value| {
                let weights = weights.get(entries).assured();
                combine_row(labels, weights, scores, |score, weight| score + weight * value);
            },
        );
    }

    /// The gradient of [`Support::score`]: adds `amounts[position][label] × value` to each
    /// attribute's weights. Holes are updated too.
    #[inline(always)]
    pub fn add<R: Real>(&self, tokens: &Tokens<'_, R>, amounts: &[R], weights: &mut [R]) {
        let width = self.attributes.width;
        if self.attributes.is_full() && width <= FEW_LABELS {
            return tokens.add(width, amounts, weights);
        }
        self.each_row(
            tokens,
            rows(amounts, width),
            #[inline(always)]
            |amounts, Row { entries, labels }, value| {
                let weights = weights.get_mut(entries).assured();
                let Some(labels) = labels else {
                    return combine_row(None, amounts, weights, |sum, amount| sum + amount * value);
                };
                for (weight, &label) in weights.iter_mut().zip(labels) {
                    *weight += memory::at(amounts, index_of(label)) * value;
                }
            },
        );
    }

    /// Calls `visit` for each attribute of each token, with that position's item from `items`, the
    /// attribute's row of weights, and its value.
    #[inline(always)]
    fn each_row<R: Real, T>(
        &self,
        tokens: &Tokens<'_, R>,
        items: impl Iterator<Item = T>,
        mut visit: impl FnMut(&mut T, Row<'_>, R),
    ) {
        vector::widest(
            #[inline(always)]
            || {
                for (position, mut item) in items.enumerate() {
                    tokens.each(
                        position,
                        #[inline(always)]
                        |attribute, value| visit(&mut item, self.attributes.row(attribute), value),
                    );
                }
            },
        );
    }
}

/// A sequence to label, in a model with this [`Support`].
///
/// Its parts are numbered as a [`Chain`](super::Chain)'s if all rows of pairs are full. Otherwise
/// each entry of those rows is a part, and one last part, without features, stands for all other pairs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SparseChain<'a, R = f32> {
    support: &'a Support<'a>,
    tokens: Tokens<'a, R>,
    /// The feature value of each transition in `support.pairs`, or empty if all are 1.
    pair_values: &'a [R],
}

impl<'a, R: Real> SparseChain<'a, R> {
    /// The chain of `tokens`.
    #[inline]
    pub fn new(support: &'a Support<'a>, tokens: Tokens<'a, R>) -> Result<Self> {
        let (chain, labels) = (Self { support, tokens, pair_values: &[] }, support.pairs.width);
        ensure(labels > 0 && labels == support.attributes.width, Error::BadShape)?;
        tokens.check(support.count)?;
        ensure(chain.grid().parts().max(support.weights()) < 1 << 29, Error::TooLarge)?;
        Ok(chain)
    }

    /// Sets the feature value of each transition in `support.pairs`, which multiplies its weight. Transitions
    /// past the end of `pair_values` keep the value 1.
    #[inline]
    pub const fn with_pair_values(self, pair_values: &'a [R]) -> Self {
        Self { pair_values, ..self }
    }

    #[inline(always)]
    fn pair_value(&self, entry: usize) -> R {
        self.pair_values.get(entry).copied().unwrap_or(R::ONE)
    }

    /// Writes the output that gives each position its label, and returns its length.
    pub fn output(&self, labels: &[u32], output: &mut [u32]) -> Result<usize> {
        self.grid().output(labels, output)
    }

    /// The label that `output` gives each position.
    pub fn labels_of(&self, output: &[u32]) -> impl Iterator<Item = u32> + Clone {
        self.grid().trellis().labels_of(output)
    }

    #[inline(always)]
    const fn grid(&self) -> Grid<'a> {
        Grid { length: self.tokens.starts.len() - 1, pairs: self.support.pairs }
    }
}

impl<R: Real> Structure<R> for SparseChain<'_, R> {
    decode_on_grid!(R);

    #[inline(always)]
    fn shape(&self) -> Shape {
        self.support.shape::<R>(self.grid().length)
    }

    #[inline(always)]
    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, R)) {
        let Support { attributes, pairs, .. } = *self.support;
        let Trellis { length, labels } = self.grid().trellis();
        match part.checked_sub(length * labels) {
            Some(pair) if pair < pairs.entries(labels) && !pairs.is_hole(pair) => {
                visit(self.support.first_pair() + pair, self.pair_value(pair));
            }
            Some(_) => {}
            None => {
                let position = (part as u32).checked_div(labels as u32).assured() as usize;
                let label = part - position * labels;
                if attributes.labels.is_empty() && attributes.is_full() {
                    return self
                        .tokens
                        .each(position, |row, value| visit(row * labels + label, value));
                }
                self.tokens.each(
                    position,
                    #[inline(always)]
                    |attribute, value| {
                        let entry = attributes.find(attribute, label);
                        if let Some(entry) = entry.filter(|&entry| !attributes.is_hole(entry)) {
                            visit(entry, value);
                        }
                    },
                );
            }
        }
    }

    #[inline]
    fn score(&self, weights: &[R], scores: &mut [R]) {
        let Ok((states, pairs)) = self.grid().split_mut(scores) else { return };
        pairs.last_mut().into_iter().for_each(|unlisted| *unlisted = R::ZERO);
        memory::copy(weights.get(self.support.first_pair()..).assured(), pairs);
        pairs.iter_mut().zip(self.pair_values).for_each(|(score, &value)| *score *= value);
        self.support.score(&self.tokens, weights, states);
    }

    fn add(&self, amounts: &[R], weights: &mut [R]) {
        let Ok((states, pairs)) = self.grid().split(amounts) else { return };
        let Support { attributes, .. } = *self.support;
        let stored = weights.get_mut(self.support.first_pair()..).assured();
        for (entry, (weight, &amount)) in stored.iter_mut().zip(pairs).enumerate() {
            *weight += if self.support.pairs.is_hole(entry) {
                R::ZERO
            } else {
                amount * self.pair_value(entry)
            };
        }
        if attributes.labels.is_empty() {
            return self.support.add(&self.tokens, states, weights);
        }
        for (position, amounts) in rows(states, attributes.width).enumerate() {
            self.tokens.each(position, |attribute, value| {
                let entries = attributes.row(attribute).entries;
                let labels = attributes.labels.get(entries.clone()).assured();
                for (weight, &label) in weights.get_mut(entries).assured().iter_mut().zip(labels) {
                    // Padding entries have an out-of-range label, so `get` gives `None` and they add 0.
                    *weight +=
                        amounts.get(index_of(label)).map_or(R::ZERO, |&amount| amount * value);
                }
            });
        }
    }
}

impl Example for SparseChain<'_> {}
