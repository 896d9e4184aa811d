//! Lists of candidates: each candidate is one part, and an output is one candidate.

mod features;
pub mod pick;

pub use features::{DenseList, Feature, SparseList, SparseRows};

use super::{Cost, Shape, Structure, sum_over};
use crate::error::ensure;
use crate::memory::{at, row};
use crate::number::{Real, vector};
use crate::{Error, Result};

/// Candidates that are listed one by one. Every such list is a [`Structure`].
pub trait CandidateList {
    /// Whether the list is a tableau of violation marks, whose evaluation by a grammar needs scratch.
    const HAS_MARKS: bool = true;

    /// How many weights, or constraints, the model has.
    fn dimension(&self) -> usize;

    /// How many candidates there are.
    fn candidates(&self) -> usize;

    /// Calls `visit` with the index and value of each feature of `candidate`.
    fn each_feature(&self, candidate: usize, visit: impl FnMut(usize, f32));

    /// Writes the score of each candidate, as [`Structure::score`] does.
    fn score_each<R: Real>(&self, weights: &[R], scores: &mut [R]) {
        for (candidate, score) in scores.iter_mut().enumerate() {
            *score = R::ZERO;
            self.each_feature(candidate, |index, value| {
                *score += at(weights, index) * value.into();
            });
        }
    }
}

impl<R: Real, L: CandidateList> Structure<R> for L {
    #[inline]
    fn shape(&self) -> Shape {
        let shape = if L::HAS_MARKS { Shape::list } else { Shape::features };
        shape(self.dimension(), self.candidates())
    }

    #[inline]
    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, R)) {
        self.each_feature(part, |index, value| visit(index, value.into()));
    }

    #[inline]
    fn score(&self, weights: &[R], scores: &mut [R]) {
        self.score_each(weights, scores);
    }

    #[inline]
    fn check(&self, output: &[u32]) -> Result<()> {
        let listed = matches!(*output, [candidate] if (candidate as usize) < self.candidates());
        ensure(listed, Error::BadIndex)
    }

    fn costs(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [R]) -> Result<()> {
        let &[gold] = gold else { return Err(Error::BadIndex) };
        let count = self.candidates();
        let given = match cost {
            Cost::Hamming | Cost::ZeroOne => {
                for (cost, candidate) in costs.iter_mut().zip(0..) {
                    *cost = if candidate == gold { R::ZERO } else { R::ONE };
                }
                return Ok(());
            }
            Cost::Matrix(matrix) => {
                ensure(matrix.len() == count.saturating_mul(count), Error::BadShape)?;
                row(matrix, count, gold as usize)
            }
            Cost::Parts(given) => given,
        };
        ensure(given.len() == count, Error::BadShape)?;
        crate::error::ensure_finite(given)?;
        costs.iter_mut().zip(given).for_each(|(cost, &given)| *cost = given.into());
        Ok(())
    }

    #[inline]
    fn best(&self, scores: &[R], output: &mut [u32], _: &mut [u32]) -> Result<usize> {
        let best = vector::widest_for(
            scores.len(),
            #[inline(always)]
            || pick::best(scores, None),
        );
        put(best?, output)
    }

    fn k_best(
        &self,
        scores: &[R],
        outputs: &mut [u32],
        lengths: &mut [u32],
        _: &mut [u32],
    ) -> Result<usize> {
        let outputs = outputs.get_mut(..lengths.len()).ok_or(Error::ShortBuffer)?;
        pick::best(scores, None)?;
        lengths.fill(1);
        let score = |candidate: u32| sum_over(&[candidate], scores);
        let possible =
            (0..scores.len() as u32).filter(|&candidate| score(candidate) > -R::INFINITY);
        Ok(pick::top(possible, outputs, |a, b| score(a) > score(b)))
    }

    #[inline]
    fn expect(&self, scores: &[R], amounts: &mut [R], _: &mut [u32]) -> Result<R> {
        pick::softmax(scores, amounts)
    }

    fn slack_best(
        &self,
        scores: &[R],
        costs: &[R],
        gold: &[u32],
        output: &mut [u32],
        _: &mut [u32],
    ) -> Result<usize> {
        let (gold_score, gold_cost) = (sum_over(gold, scores), sum_over(gold, costs));
        let mut worst = (*gold.first().ok_or(Error::BadIndex)? as usize, R::ZERO);
        for (candidate, (&score, &cost)) in scores.iter().zip(costs).enumerate() {
            let loss = (cost - gold_cost) * (R::ONE + (score - gold_score));
            if loss > worst.1 {
                worst = (candidate, loss);
            }
        }
        put(worst.0, output)
    }
}

/// Writes the output that is just `candidate`.
#[inline(always)]
pub(crate) fn put(candidate: usize, output: &mut [u32]) -> Result<usize> {
    *output.first_mut().ok_or(Error::ShortBuffer)? = candidate as u32;
    Ok(1)
}
