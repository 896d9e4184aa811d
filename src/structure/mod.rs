//! Outputs made of parts.
//!
//! An output is the list of the parts that it uses, and its score and its cost are sums over them.
//! A part's *amount* is how often an output uses it, or the expectation of that. A [`Structure`]
//! maps weights to part scores, and part scores to outputs, so no learner needs to know whether it
//! trains a list of candidates, a chain or a lattice.

pub mod chain;
mod evidence;
mod example;
pub mod lattice;
pub mod list;
mod loss;
pub mod tableau;

pub use evidence::Evidence;
pub use example::Example;
pub(crate) use example::count_singly;
pub use list::{CandidateList, DenseList, Feature, SparseList, SparseRows};
pub use loss::{Loss, Violation};
pub(crate) use loss::{add_up, nth_output};

use crate::memory::at;
use crate::number::Real;
use crate::{Error, Result};

/// The sizes of a structure, from which learners size their scratch space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// How many weights, or constraints, the model has.
    pub weights: usize,
    /// How many parts there are.
    pub parts: usize,
    /// The maximum number of parts in one output.
    pub longest: usize,
    /// The words of scratch that a decoder needs. The k best need k times as many.
    pub workspace: usize,
    /// The words of scratch that [`Structure::slack_best`] needs.
    pub slack_workspace: usize,
}

impl Shape {
    /// The shape of a tableau. It is large enough for any other list of candidates.
    #[inline]
    pub const fn list(constraints: usize, candidates: usize) -> Self {
        Self {
            weights: constraints,
            parts: candidates,
            longest: 1,
            workspace: constraints.saturating_add(candidates).saturating_mul(2).saturating_add(32),
            slack_workspace: 0,
        }
    }

    /// The shape of a [`DenseList`] or a [`SparseList`], whose decoders need no scratch.
    pub const fn features(weights: usize, candidates: usize) -> Self {
        Self { workspace: 0, ..Self::list(weights, candidates) }
    }
}

/// How bad each wrong output is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cost<'a> {
    /// One for each wrong label, or for any wrong candidate.
    #[default]
    Hamming,
    /// One for any wrong output, however wrong.
    ZeroOne,
    /// A square table with a row for each gold label and a column for each predicted one.
    Matrix(&'a [f32]),
    /// The caller's own cost for each part: in a list, for each candidate.
    Parts(&'a [f32]),
}

/// A set of outputs, each a bag of parts.
///
/// Slices of weights, part scores and amounts have the lengths that [`Structure::shape`] gives.
/// A score of minus infinity rules its part out. Decoders write an output's parts to the front of
/// `output` and return how many there are.
pub trait Structure<R: Real = f32> {
    /// The sizes of this structure.
    fn shape(&self) -> Shape;

    /// Calls `visit` with the index and value of each feature of `part`.
    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, R));

    /// Writes the score of each part: its features times the weights, give or take a constant that
    /// is the same for all outputs.
    fn score(&self, weights: &[R], scores: &mut [R]) {
        for (part, score) in scores.iter_mut().enumerate() {
            *score = R::ZERO;
            self.features(part, &mut |index, value| {
                *score += at(weights, index) * value;
            });
        }
    }

    /// Adds to the weights each part's features, times the amount of that part.
    fn add(&self, amounts: &[R], weights: &mut [R]) {
        for (part, &amount) in amounts.iter().enumerate() {
            if amount != R::ZERO {
                self.features(part, &mut |index, value| {
                    if let Some(weight) = weights.get_mut(index) {
                        *weight += amount * value;
                    }
                });
            }
        }
    }

    /// Checks that `output` is one of this structure's outputs.
    fn check(&self, output: &[u32]) -> Result<()>;

    /// Writes the cost of each part. An output costs the sum over its parts, less the gold's sum.
    fn costs(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [R]) -> Result<()>;

    /// Finds the output with the highest score.
    fn best(&self, scores: &[R], output: &mut [u32], scratch: &mut [u32]) -> Result<usize>;

    /// Finds the `lengths.len()` best outputs, best first, and returns how many there were. Each
    /// goes in a row of `outputs` that is [`Shape::longest`] wide.
    fn k_best(
        &self,
        _scores: &[R],
        _outputs: &mut [u32],
        _lengths: &mut [u32],
        _scratch: &mut [u32],
    ) -> Result<usize> {
        Err(Error::Unsupported)
    }

    /// Writes the marginal (expected count) of each part under P(output) ∝ exp(score), and returns the log
    /// partition function ln Σ exp(score).
    fn expect(&self, _scores: &[R], _amounts: &mut [R], _scratch: &mut [u32]) -> Result<R> {
        Err(Error::Unsupported)
    }

    /// Finds the output with the largest slack-rescaled loss, `cost × (1 + score − gold's score)`.
    fn slack_best(
        &self,
        _scores: &[R],
        _costs: &[R],
        _gold: &[u32],
        _output: &mut [u32],
        _scratch: &mut [u32],
    ) -> Result<usize> {
        Err(Error::Unsupported)
    }
}

/// The sum of `numbers` over the parts of `output`: its score, its cost or its log likelihood.
#[inline]
pub fn sum_over<R: Real>(output: &[u32], numbers: &[R]) -> R {
    let of = |&part: &u32| at(numbers, part as usize);
    output.iter().map(of).fold(R::ZERO, |sum, number| sum + number)
}

/// Adds `amount` to each part that `output` uses.
#[inline]
pub fn tally<R: Real>(output: &[u32], amount: R, amounts: &mut [R]) {
    for &part in output {
        if let Some(total) = amounts.get_mut(part as usize) {
            *total += amount;
        }
    }
}

/// Whether two outputs are the same bag of parts, in whatever order.
#[inline]
pub fn same_parts(one: &[u32], other: &[u32]) -> bool {
    let uses = |output: &[u32], part: &u32| output.iter().filter(|&used| used == part).count();
    one.len() == other.len()
        && (one.iter().eq(other)
            || digest(one) == digest(other)
                && one.iter().all(|part| uses(one, part) == uses(other, part)))
}

/// A hash of a bag of parts.
#[inline]
pub(crate) fn digest(output: &[u32]) -> u32 {
    let scatter = |part: u32| {
        let product = part.wrapping_add(1).wrapping_mul(0x9e37_79b1);
        product ^ product >> 15
    };
    output.iter().fold(0, |sum, &part| sum.wrapping_add(scatter(part)))
}
