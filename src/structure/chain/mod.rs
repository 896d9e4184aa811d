//! Chains: a label for each position of a sequence.
//!
//! With `L` labels and `A` attributes, the weights are `A + L` rows of `L`: a row for each
//! attribute, and then one for each previous label. A chain of `T` positions has its parts in
//! `T + L` such rows: a row for each position, and then the label pairs, which all positions share.
//! An output lists its `T` labelled positions in order, and then its `T - 1` pairs.
//! A [`SparseChain`] keeps only some entries of those rows, so that many labels cost little.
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
mod counts;
mod hypotheses;
mod marginals;
mod slack;
mod sparse;
mod sparsity;
mod tagger;
mod tokens;
mod trellis;
mod viterbi;

pub use adapted::Adapted;
pub use counts::{Counts, Source};
pub use hypotheses::Hypotheses;
pub use sparse::{SparseChain, Support};
pub use sparsity::{Label, Sparsity};
pub use tagger::{Sentence, Tagger, Weights};
pub use tokens::Tokens;
pub use trellis::Trellis;

use super::{Cost, Example, Shape, Structure};
use crate::error::ensure;
use crate::memory::{self, Assured};
use crate::number::Real;
use crate::{Error, Result};
use trellis::{Grid, decode_on_grid};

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
        ensure(labels > 0, Error::BadShape)?;
        let most_rows = attributes.max(tokens.starts.len()).saturating_add(labels);
        ensure(most_rows.saturating_mul(labels) < 1 << 29, Error::TooLarge)?;
        tokens.check(attributes)?;
        Ok(Self { labels: labels as u32, attributes: attributes as u32, tokens })
    }

    /// Its positions and labels, which are all that decoding depends on.
    #[inline(always)]
    pub const fn trellis(&self) -> Trellis {
        Trellis { length: self.tokens.starts.len() - 1, labels: self.labels as usize }
    }

    /// The index of the first transition (label pair) weight.
    #[inline(always)]
    const fn first_pair(&self) -> usize {
        self.attributes as usize * self.labels as usize
    }

    #[inline(always)]
    const fn grid(&self) -> Grid<'static> {
        self.trellis().grid()
    }
}

impl<R: Real> Structure<R> for Chain<'_, R> {
    decode_on_grid!(R);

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
        let Ok((states, pairs)) = self.grid().split_mut(scores) else { return };
        memory::copy(weights.get(self.first_pair()..).assured(), pairs);
        self.tokens.score(self.labels as usize, weights, states);
    }

    fn add(&self, amounts: &[R], weights: &mut [R]) {
        let Ok((states, pairs)) = self.grid().split(amounts) else { return };
        let stored = weights.get_mut(self.first_pair()..).assured();
        stored.iter_mut().zip(pairs).for_each(|(weight, &amount)| *weight += amount);
        self.tokens.add(self.labels as usize, states, weights);
    }
}

impl Example for Chain<'_> {}
