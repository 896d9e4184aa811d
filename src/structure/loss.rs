//! The losses of one example, and loss-augmented decoding.

use super::{Cost, Shape, Structure, same_parts, sum_over, tally};
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, words_for};
use crate::names::Choice;
use crate::number::Real;
use crate::{Error, Result};

/// The loss on one example. Below, `lead` is score(output) − score(gold).
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern,
)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[repr(u32)]
pub enum Loss {
    /// The largest `cost + lead`: the structural SVM with margin rescaling.
    #[default]
    Margin = 0,
    /// The largest `cost × (1 + lead)`: the structural SVM with slack rescaling.
    Slack = 1,
    /// Minus the logarithm of the gold's probability: MaxEnt, or a CRF.
    Log = 2,
    /// The sum of `exp(lead)` over the wrong outputs: boosting's bound on the ranking loss.
    Exp = 3,
}

impl Choice for Loss {
    const NAMES: &[(&str, Self)] =
        &[("margin", Self::Margin), ("slack", Self::Slack), ("log", Self::Log), ("exp", Self::Exp)];
}

/// The output that most violates its margin. If none does, it is the gold, with no cost or loss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Violation<R> {
    /// The number of parts in the violating output.
    pub len: usize,
    /// The cost of the violating output, relative to the gold output.
    pub cost: R,
    /// The loss of the example, which is never below zero.
    pub loss: R,
    /// The derivative of the loss by the lead: 1 under margin rescaling, and the cost under slack
    /// rescaling.
    pub slope: R,
}

impl Loss {
    /// Whether it takes the costs of outputs into account.
    pub const fn has_cost(self) -> bool {
        matches!(self, Self::Margin | Self::Slack)
    }

    /// The words of scratch that any of its methods needs for an example of this shape.
    pub const fn scratch_words<R>(self, shape: Shape) -> usize {
        let Shape { parts, longest, workspace, slack_workspace, .. } = shape;
        let numbers = words_for::<R>(parts);
        let two_best = memory::total([2, longest, longest, workspace, workspace]);
        match self {
            Self::Margin => memory::total([longest, numbers, numbers, two_best]),
            Self::Slack => memory::total([longest, numbers, two_best, slack_workspace]),
            Self::Log | Self::Exp => workspace,
        }
    }

    /// Loss-augmented decoding: writes the output that gives the margin or slack loss its value.
    #[inline]
    pub fn most_violating<R: Real, S: Structure<R> + ?Sized>(
        self,
        structure: &S,
        scores: &[R],
        gold: &[u32],
        cost: Cost<'_>,
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<Violation<R>> {
        ensure(self.has_cost(), Error::Unsupported)?;
        let (len, cost) = if matches!(cost, Cost::ZeroOne) {
            best_wrong(structure, scores, gold, output, scratch)?
        } else {
            let costs = scratch.carve(scores.len())?;
            structure.costs(gold, cost, costs)?;
            let len = if self == Self::Slack {
                structure.slack_best(scores, costs, gold, output, scratch)?
            } else {
                let augmented = scratch.carve(scores.len())?;
                add_up(scores, costs, augmented);
                structure.best(augmented, output, scratch)?
            };
            (len, sum_over(output.get(..len).assured(), costs) - sum_over(gold, costs))
        };
        let lead = sum_over(output.get(..len).assured(), scores) - sum_over(gold, scores);
        let (loss, slope) = match self {
            Self::Slack => (cost * (R::ONE + lead), cost),
            _ => (cost + lead, R::ONE),
        };
        ensure(loss.is_finite(), Error::NotFinite)?;
        if loss > R::ZERO {
            return Ok(Violation { len, cost, loss, slope });
        }
        ensure(gold.len() <= output.len(), Error::ShortBuffer)?;
        memory::copy(gold, output);
        Ok(Violation { len: gold.len(), cost: R::ZERO, loss: R::ZERO, slope: R::ZERO })
    }

    /// Returns the loss, and writes its derivative by the score of each part. [`Structure::add`]
    /// turns those into the gradient by the weights.
    #[inline]
    pub fn gradient<R: Real, S: Structure<R> + ?Sized>(
        self,
        structure: &S,
        scores: &[R],
        gold: &[u32],
        cost: Cost<'_>,
        slopes: &mut [R],
        mut scratch: &mut [u32],
    ) -> Result<R> {
        if self.has_cost() {
            let output = scratch.carve(structure.shape().longest)?;
            let worst = self.most_violating(structure, scores, gold, cost, output, scratch)?;
            slopes.fill(R::ZERO);
            tally(output.get(..worst.len).assured(), worst.slope, slopes);
            tally(gold, -worst.slope, slopes);
            return Ok(worst.loss);
        }
        let log_loss = structure.expect(scores, slopes, scratch)? - sum_over(gold, scores);
        tally(gold, -R::ONE, slopes);
        if self == Self::Log {
            return Ok(log_loss);
        }
        let odds = log_loss.exp();
        ensure(odds.is_finite(), Error::NotFinite)?;
        slopes.iter_mut().for_each(|slope| *slope *= odds);
        Ok(odds - R::ONE)
    }
}

/// Writes each part's score plus its cost, or plus its log likelihood.
#[inline(always)]
pub(crate) fn add_up<R: Real>(scores: &[R], extras: &[R], sums: &mut [R]) {
    for ((sum, &score), &extra) in sums.iter_mut().zip(scores).zip(extras) {
        *sum = score + extra;
    }
}

/// Finds the highest-scoring output other than `gold`, which is the most violating under the 0/1 cost.
/// Returns its length and cost: 1, or 0 if `gold` is the only output.
fn best_wrong<R: Real, S: Structure<R> + ?Sized>(
    structure: &S,
    scores: &[R],
    gold: &[u32],
    output: &mut [u32],
    mut scratch: &mut [u32],
) -> Result<(usize, R)> {
    let len = structure.best(scores, output, scratch)?;
    if !same_parts(output.get(..len).assured(), gold) {
        return Ok((len, R::ONE));
    }
    let longest = structure.shape().longest;
    let (outputs, lengths) = (scratch.carve(longest.saturating_mul(2))?, scratch.carve(2)?);
    let found = structure.k_best(scores, outputs, lengths, scratch)?;
    let mut best = (0..found).map(|rank| nth_output(outputs, lengths, longest, rank));
    let Some(wrong) = best.find(|other| !same_parts(other, gold)) else {
        return Ok((len, R::ZERO));
    };
    ensure(wrong.len() <= output.len(), Error::ShortBuffer)?;
    memory::copy(wrong, output);
    Ok((wrong.len(), R::ONE))
}

/// The output at `rank` among those that [`Structure::k_best`] wrote.
#[inline]
pub(crate) fn nth_output<'a>(
    outputs: &'a [u32],
    lengths: &[u32],
    longest: usize,
    rank: usize,
) -> &'a [u32] {
    let len = lengths.get(rank).map_or(0, |&len| len as usize);
    memory::row(outputs, longest, rank).get(..len).assured()
}
