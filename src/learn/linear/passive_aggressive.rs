//! The passive-aggressive learners (Crammer, Dekel, Keshet, Shalev-Shwartz and Singer 2006): the
//! least change to the weights that puts the gold ahead of one rival by that rival's cost.

use super::change::{Change, change_words};
use super::decoded::{Costs, Decoded, Twins, loss_words, scratch_with, weight_of};
use super::weights::{Averaging, Weights, keep_in_weights, read_through_weights};
use crate::error::ensure;
use crate::grammar::Theory;
use crate::learn::{
    Choice, Facts, Layout, LinearUpdate, Method, Observation, Outcome, Range, Sign, StateMut,
    larger,
};
use crate::memory::{self, Assured, Carve};
use crate::structure::{Example, Loss, Shape};
use crate::{Error, Result};

/// The penalty on the hinge loss that remains after an update. The update minimises `c/2 ×
/// |change|²` plus this penalty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[repr(u32)]
pub enum Slack {
    /// No loss may remain: `pa`.
    Forbidden = 0,
    /// The penalty is the remaining loss, which caps a step at `1/c`: `pa1`.
    Linear = 1,
    /// The penalty is the square of the remaining loss: `pa2`.
    Squared = 2,
}

/// Which outputs the gold must beat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[repr(u32)]
pub enum Rivals {
    /// The outputs with the highest score + cost (loss-augmented decoding), so a narrow win also teaches.
    Violating = 0,
    /// The outputs with the highest score. A correctly predicted example then needs only one decoding.
    Best = 1,
}

impl Rivals {
    /// The help of `rivals`.
    pub(super) const HELP: &str =
        "Which outputs the right one must beat: the best by score plus cost, or by score";
}

impl Choice for Rivals {
    const NAMES: &[(&str, Self)] = &[("violating", Self::Violating), ("best", Self::Best)];
}

/// The settings of `pa`, `pa1` and `pa2`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct PassiveAggressive {
    /// Selects the learner: `pa`, `pa1` or `pa2`.
    pub slack: Slack,
    /// The regularisation strength: a larger `c` gives smaller steps. PA's usual aggressiveness C is `1/c`.
    pub c: f32,
    /// Which output the gold must beat.
    pub rivals: Rivals,
    /// Whether weights may fall below zero.
    pub sign: Sign,
    /// Whether predictions use the latest weights or their average.
    pub averaging: Averaging,
}

impl PassiveAggressive {
    /// The default settings of `pa`.
    pub const PA: Self = Self {
        slack: Slack::Forbidden,
        c: 1.0,
        rivals: Rivals::Violating,
        sign: Sign::NonNegative,
        averaging: Averaging::Latest,
    };
    /// The default settings of `pa1`.
    pub const PA1: Self = Self { slack: Slack::Linear, ..Self::PA };
    /// The default settings of `pa2`.
    pub const PA2: Self = Self { slack: Slack::Squared, ..Self::PA };

    /// The state's layout: the weights and, with averaging, one more row for their mean.
    pub const fn layout(&self, constraints: usize) -> Layout {
        self.averaging.layout(constraints)
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        // The rival or the costs, the change, and a dense vector in which to find the change's norm.
        let update =
            memory::total([larger(shape.longest, shape.parts), change_words(shape), shape.weights]);
        scratch_with(shape, larger(loss_words(Loss::Margin, shape), update))
    }

    #[inline(always)]
    const fn weights(&self) -> Weights {
        Weights::plain(self.sign, self.averaging)
    }

    /// The step size τ, from the hinge `loss`, the squared `norm` of the update, and the example's `weight`.
    #[inline(always)]
    fn step(&self, loss: f32, norm: f32, weight: f32) -> f32 {
        match self.slack {
            _ if norm == 0.0 || weight == 0.0 => 0.0,
            Slack::Forbidden => loss / norm,
            Slack::Linear => (loss / norm).min(weight / self.c),
            Slack::Squared => loss / (norm + 0.5 * self.c / weight),
        }
    }
}

impl Method for PassiveAggressive {
    const DEFAULTS: &[Self] = &[Self::PA, Self::PA1, Self::PA2];

    read_through_weights!();
    keep_in_weights!();

    crate::settings! { pa:
        "c" if pa.slack != Slack::Forbidden => pa.c, Range::POSITIVE,
            "How much it resists change: a larger one makes steps smaller";
        "rivals" => pa.rivals, Range::any::<Rivals>(), Rivals::HELP;
        "allow-negative" => pa.sign, Range::Switch, Sign::HELP;
        "average" => pa.averaging, Range::Switch, Averaging::HELP;
    }

    fn name(&self) -> &'static str {
        match self.slack {
            Slack::Forbidden => "pa",
            Slack::Linear => "pa1",
            Slack::Squared => "pa2",
        }
    }

    fn facts(&self) -> Facts {
        Facts::linear(LinearUpdate::Margin)
    }

    fn theory(&self) -> Theory {
        Theory::Hg
    }

    #[inline]
    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let (weight, Observation { evidence, cost, .. }) = (weight_of(observation)?, observation);
        let scores = self.weights().latest_scores(&state, example, &mut scratch)?;
        let decoded = Decoded::new(example, scores, evidence, Twins::Drop, &mut scratch)?;
        let Decoded { gold, scores, .. } = decoded;
        let (rival, loss) = match (self.rivals, decoded.error) {
            (Rivals::Best, None) => return Ok(Outcome::Right),
            (Rivals::Best, Some(error)) => {
                let cost = Costs::new(example, gold, *cost, &mut scratch)?.of(error);
                (error, cost + decoded.lead(error))
            }
            (Rivals::Violating, _) => {
                let rival = scratch.carve(example.shape().longest)?;
                let worst =
                    Loss::Margin.most_violating(example, scores, gold, *cost, rival, scratch)?;
                (rival.get(..worst.len).assured(), worst.loss)
            }
        };
        if loss > 0.0 && decoded.is_wrong(rival) {
            let change = Change::between(example, gold, rival, &mut scratch)?;
            let norm = change.squared_norm(scratch.carve(state.start.len())?);
            ensure(norm.is_finite(), Error::NotFinite)?;
            self.weights().add(state, &change, self.step(loss, norm, weight))?;
        }
        Ok(decoded.outcome())
    }
}
