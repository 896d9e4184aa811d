//! Stochastic subgradient descent (Ratliff, Bagnell and Zinkevich 2007) on
//! `c/2 × |weights − start|² + Σ loss`.
//!
//! The step after `t` examples is `1 / (1/rate + t × c/examples)`. With that step, weights − start
//! is the sum of all negated subgradients times the latest step, so regularising needs no pass over
//! the weights. Predictions use a weighted mean of the iterates, in which later ones count for more
//! (Lacoste-Julien, Schmidt and Bach 2012).

use super::Sga;
use super::change::{Change, change_words};
use super::decoded::{Decoded, Twins, loss_words, scratch_with, weight_of};
use super::weights::{Averaging, Shrinking, Weights, keep_in_weights, read_through_weights};
use crate::Result;
use crate::error::ensure_finite;
use crate::grammar::Theory;
use crate::learn::{
    Convergence, Facts, Layout, LinearUpdate, Method, Observation, Outcome, Range, Sign, StateMut,
    TrainingSet, larger,
};
use crate::memory::{Assured, Carve};
use crate::structure::{Example, Loss, Shape};

/// The settings of `subgradient`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Subgradient {
    /// The loss: margin, slack or log.
    pub loss: Loss,
    /// The weight of the regulariser.
    pub c: f32,
    /// How many examples the objective sums over: the size of the training set.
    pub examples: f32,
    /// The size of the first step.
    pub rate: f32,
    /// Whether weights may fall below zero.
    pub sign: Sign,
    /// Whether predictions use the latest weights or their average.
    pub averaging: Averaging,
}

impl Subgradient {
    /// The default settings.
    pub const DEFAULT: Self = Self {
        loss: Loss::Margin,
        c: 1.0,
        examples: 1000.0,
        rate: 0.1,
        sign: Sign::NonNegative,
        averaging: Averaging::Mean,
    };

    /// The state's layout: the start minus the sum of the subgradients and, with averaging, one more row.
    pub const fn layout(&self, constraints: usize) -> Layout {
        self.averaging.layout(constraints)
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        if matches!(self.loss, Loss::Log) {
            return Sga { rate: self.rate, sign: self.sign }.scratch_words(shape);
        }
        let update = change_words(shape).saturating_add(shape.longest);
        scratch_with(shape, larger(loss_words(self.loss, shape), update))
    }

    #[inline(always)]
    const fn weights(&self) -> Weights {
        let shrinking = Shrinking { first: 1.0 / self.rate, growth: self.c / self.examples };
        Weights { sign: self.sign, averaging: self.averaging, shrinking: Some(shrinking) }
    }
}

impl Method for Subgradient {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];

    read_through_weights!();
    keep_in_weights!();

    crate::settings! { method:
        "loss" => method.loss, Range::Words(&["margin", "slack", "log"]), "The loss to minimise";
        "c" => method.c, Range::NON_NEGATIVE, "The weight of the regulariser";
        "examples" => method.examples, Range::POSITIVE, "The size of the training set";
        "plasticity" => method.rate, Range::POSITIVE, "The size of the first step";
        "allow-negative" => method.sign, Range::Switch, Sign::HELP;
        "average" => method.averaging, Range::Switch, Averaging::HELP;
    }

    fn name(&self) -> &'static str {
        "subgradient"
    }

    fn facts(&self) -> Facts {
        let margin = Facts::linear(LinearUpdate::Margin);
        Facts { convergence: Convergence::Sublinear, training_set: TrainingSet::Size, ..margin }
    }

    fn check(&self, _: usize) -> Result<()> {
        self.check_ranges()?;
        ensure_finite(&[self.c / self.examples])
    }

    fn theory(&self) -> Theory {
        super::theory_of(self.loss)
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
        if self.loss == Loss::Log {
            return self.weights().ascend(state, example, evidence, &mut |_| weight, scratch);
        }
        let scores = self.weights().latest_scores(&state, example, &mut scratch)?;
        let decoded = Decoded::new(example, scores, evidence, Twins::Keep, &mut scratch)?;
        let Decoded { gold, scores, .. } = decoded;
        let rival = scratch.carve(example.shape().longest)?;
        let worst = self.loss.most_violating(example, scores, gold, *cost, rival, scratch)?;
        let rival = rival.get(..worst.len).assured();
        if decoded.is_wrong(rival) {
            let change = Change::between(example, gold, rival, &mut scratch)?;
            self.weights().add(state, &change, weight * worst.slope)?;
        }
        Ok(decoded.outcome())
    }
}
