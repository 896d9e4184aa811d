//! Stochastic gradient ascent on the log likelihood: online MaxEnt, and on a chain an online CRF.

use super::change::{Change, change_words};
use super::lesson::{best, lesson_words, weight_of};
use super::weights::{Averaging, Weights, read_through_weights};
use crate::Result;
use crate::grammar::Theory;
use crate::learn::{Evidence, Layout, Method, Observation, Outcome, Range, Sign, StateMut};
use crate::memory::{self, Carve};
use crate::structure::{Example, Shape, same_parts, sum_over, tally};

/// The settings of `sga`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[repr(C)]
pub struct Sga {
    /// The size of a step along the gradient.
    pub rate: f32,
    /// Whether weights may fall below zero.
    pub sign: Sign,
}

impl Sga {
    /// The default settings.
    pub const DEFAULT: Self = Self { rate: 0.1, sign: Sign::NonNegative };

    /// Its words: the weights.
    pub const fn layout(&self, constraints: usize) -> Layout {
        Layout::new(constraints)
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        memory::total([lesson_words(shape), change_words(shape)])
    }

    #[inline(always)]
    const fn weights(&self) -> Weights {
        Weights::plain(self.sign, Averaging::Latest)
    }

    /// Learns from one example. `trust` is given the logarithm of the chance of what was heard,
    /// and returns a factor on the rate.
    #[inline(always)]
    pub(crate) fn step<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        evidence: &Evidence<'_>,
        scratch: &mut [u32],
        trust: impl FnOnce(f32) -> f32,
    ) -> Result<Outcome> {
        ascend(self.weights(), |fit| self.rate * trust(fit), state, example, evidence, scratch)
    }
}

impl Method for Sga {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];

    read_through_weights!();

    crate::settings! { sga:
        "plasticity" => sga.rate, Range::NON_NEGATIVE, "The size of a step";
        "allow-negative" => sga.sign, Range::Switch, Sign::HELP;
    }

    fn name(&self) -> &'static str {
        "sga"
    }

    fn theory(&self) -> Theory {
        Theory::Maxent
    }

    #[inline]
    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome> {
        let weight = weight_of(observation)?;
        self.step(state, example, &observation.evidence, scratch, |_| weight)
    }
}

/// Takes a step along the gradient of the log likelihood: the features that are expected given
/// what was heard, less those that are expected anyway. `step` gives its size, from that
/// log likelihood.
#[inline(always)]
pub(super) fn ascend<E: Example + ?Sized>(
    weights: Weights,
    step: impl FnOnce(f32) -> f32,
    state: StateMut<'_>,
    example: &E,
    evidence: &Evidence<'_>,
    mut scratch: &mut [u32],
) -> Result<Outcome> {
    let scores = weights.latest_scores(&state, example, &mut scratch)?;
    let own = best(example, scores, &mut scratch)?;
    let surplus = scratch.carve(scores.len())?;
    let log_mass = example.expect(scores, surplus, scratch)?;
    let (log_heard, right) = if let Some(likelihoods) = evidence.likelihoods() {
        scores.iter_mut().zip(likelihoods).for_each(|(score, likelihood)| *score += likelihood);
        let heard = scratch.carve(scores.len())?;
        let log_heard = example.expect(scores, heard, scratch)?;
        surplus.iter_mut().zip(heard).for_each(|(surplus, heard)| *surplus -= *heard);
        let likeliest = best(example, likelihoods, &mut scratch)?;
        (log_heard, sum_over(own, likelihoods) >= sum_over(likeliest, likelihoods))
    } else {
        let heard = evidence.output().unwrap_or_default();
        tally(heard, -1.0, surplus);
        (sum_over(heard, scores), same_parts(own, heard))
    };
    weights.add(
        state,
        &Change::new(example, surplus, &mut scratch)?,
        -step(log_heard - log_mass),
    )?;
    Ok(Outcome::of(right))
}
