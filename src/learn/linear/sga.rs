//! Stochastic gradient ascent on the log likelihood: online MaxEnt, and on a chain an online CRF.

use super::auto_step::AutoStep;
use super::change::Change;
use super::decoded::{best, decoder_words, scratch_with, weight_of};
use super::weights::{Averaging, Weights, keep_in_weights, read_through_weights};
use crate::Result;
use crate::grammar::Theory;
use crate::learn::{
    AUTO, Evidence, Facts, Kind, Layout, LinearUpdate, Method, Observation, Outcome, Range, Sign,
    StateMut, larger,
};
use crate::memory::{self, Assured, Carve};
use crate::structure::{Example, Shape, same_parts, sum_over, tally};

/// The settings of `sga`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Sga {
    /// The learning rate. With `AUTO` each weight has an adaptive rate and predictions use averaged
    /// weights, so that the learner converges and still tracks data that change.
    pub rate: f32,
    /// Whether weights may fall below zero.
    pub sign: Sign,
}

impl Sga {
    /// The default settings.
    pub const DEFAULT: Self = Self { rate: AUTO, sign: Sign::NonNegative };

    /// The state's layout: the weights and, if `rate` is `AUTO`, the state of the adaptive rates.
    pub const fn layout(&self, constraints: usize) -> Layout {
        let weights = Layout::new(constraints);
        if self.rate == AUTO {
            weights.with(Kind::PerConstraint, AutoStep::words(constraints))
        } else {
            weights
        }
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        let sums = if self.rate == AUTO { AutoStep::scratch_words(shape) } else { 0 };
        let last = larger(decoder_words(shape), larger(shape.parts, sums));
        scratch_with(shape, memory::total([shape.parts, shape.parts, last]))
    }

    pub(crate) const fn weights(&self) -> Weights {
        Weights::plain(self.sign, Averaging::Latest)
    }
}

impl Method for Sga {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];

    read_through_weights!();
    keep_in_weights!();

    crate::settings! { sga:
        "plasticity" => sga.rate, Range::NON_NEGATIVE.or_auto(),
            "The size of a step; auto settles at the best fit, and still follows a change";
        "allow-negative" => sga.sign, Range::Switch, Sign::HELP;
    }

    fn name(&self) -> &'static str {
        "sga"
    }

    fn facts(&self) -> Facts {
        Facts::linear(LinearUpdate::Gradient)
    }

    fn theory(&self) -> Theory {
        Theory::Maxent
    }

    fn observe<E: Example + ?Sized>(
        &self,
        mut state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let (weight, evidence) = (weight_of(observation)?, &observation.evidence);
        if self.rate != AUTO {
            let step = &mut |_| self.rate * weight;
            return self.weights().ascend(state, example, evidence, step, scratch);
        }
        let mut weights = AutoStep::carve(state.words.carve(state.start.len())?, &mut state.words)?;
        let gradient = weights.gradient(example, evidence, &mut scratch)?;
        weights.learn(example, &gradient, weight, self.sign, scratch)?;
        Ok(gradient.outcome)
    }
}

/// The gradient of one example's log likelihood.
pub(crate) struct Gradient<'s> {
    /// For each part, E[amount] − E[amount | what was heard]. The gradient is −Σ surplus ×
    /// features.
    pub surplus: &'s [f32],
    /// ln P(what was heard).
    pub log_likelihood: f32,
    /// Whether the highest-scoring output was right.
    pub outcome: Outcome,
}

impl<'s> Gradient<'s> {
    /// The gradient at `scores`, which it may overwrite.
    #[inline(always)]
    pub fn new<E: Example + ?Sized>(
        example: &E,
        scores: &mut [f32],
        evidence: &Evidence<'_>,
        scratch: &mut &'s mut [u32],
    ) -> Result<Self> {
        Self::showing(example, scores, evidence, scratch, |_| {})
    }

    /// [`Gradient::new`], which also calls `see` with the expected amount of each part.
    #[inline(always)]
    pub fn showing<E: Example + ?Sized>(
        example: &E,
        scores: &mut [f32],
        evidence: &Evidence<'_>,
        scratch: &mut &'s mut [u32],
        see: impl FnOnce(&[f32]),
    ) -> Result<Self> {
        let own = best(example, scores, scratch)?;
        let surplus = scratch.carve(scores.len())?;
        let log_mass = example.expect(scores, surplus, scratch)?;
        see(surplus);
        let (log_heard, right) = if let Some(likelihoods) = evidence.likelihoods() {
            scores.iter_mut().zip(likelihoods).for_each(|(score, likelihood)| *score += likelihood);
            let heard = scratch.carve(scores.len())?;
            let log_heard = example.expect(scores, heard, scratch)?;
            surplus.iter_mut().zip(heard).for_each(|(surplus, heard)| *surplus -= *heard);
            let likeliest = best(example, likelihoods, scratch)?;
            (log_heard, sum_over(own, likelihoods) >= sum_over(likeliest, likelihoods))
        } else {
            let heard = evidence.output().assured();
            tally(heard, -1.0, surplus);
            (sum_over(heard, scores), same_parts(own, heard))
        };
        Ok(Self { surplus, log_likelihood: log_heard - log_mass, outcome: Outcome::of(right) })
    }
}

impl Weights {
    /// Takes a step along the gradient. `step` is given the log likelihood, and returns the size.
    #[inline(always)]
    pub(crate) fn ascend<E: Example + ?Sized>(
        self,
        state: StateMut<'_>,
        example: &E,
        evidence: &Evidence<'_>,
        step: &mut dyn FnMut(f32) -> f32,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let scores = self.latest_scores(&state, example, &mut scratch)?;
        let gradient = Gradient::new(example, scores, evidence, &mut scratch)?;
        let change = Change::new(example, gradient.surplus, &mut scratch)?;
        self.add(state, &change, -step(gradient.log_likelihood))?;
        Ok(gradient.outcome)
    }
}
