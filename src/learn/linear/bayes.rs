//! Bayesian online MaxEnt, with a diagonal Gaussian (Laplace) approximation of the posterior over
//! the weights.
//!
//! An example adds the variance of each feature (its Fisher information) to that weight's
//! precision, and moves the mean by gradient / precision. So a weight with much evidence moves
//! little. A change detector for each weight discounts the evidence when the gradients keep the
//! same sign.

use super::decoded::{decoder_words, scratch_with, weight_of};
use super::sga::Gradient;
use super::weights::{Averaging, Weights, read_through_weights};
use crate::error::ensure_finite;
use crate::grammar::Theory;
use crate::learn::{
    Facts, Kind, Layout, LinearUpdate, Method, NEW, Observation, Outcome, Range, Saved, Sign,
    State, StateMut, larger,
};
use crate::memory::{self, Assured, Carve, Peel, at, set};
use crate::number::Real;
use crate::structure::{Example, Shape};
use crate::{Result, bits};

/// The decay of [`Belief::run`] at each example that has the weight's feature.
const MEMORY: f32 = 0.9;
/// A change is detected when `run`² exceeds this many times its variance under chance, 1 / (1 −
/// MEMORY²).
const CHANGE: f32 = 6.0;
/// Bounds one example's standardised gradient at 1 / √SLIP, so that a single outlier does not set off the
/// change detector.
const SLIP: f32 = 0.15;
/// Caps a step, so that its first-order gain in log likelihood is at most this times the misplaced
/// probability, Σ |surplus| / 2.
const LONGEST_STEP: f32 = 4.0;
/// A constraint that is added after n examples starts at the share 1 − (1 − LEAST_NEW_SHARE) × n /
/// (n + TRUSTED) of its starting weight.
const LEAST_NEW_SHARE: f32 = 0.25;
const TRUSTED: f32 = 20.0;
/// About how many weights share the evidence of one example.
const OVERLAP: f32 = 10.0;

/// The settings of `bayes`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Bayes {
    /// The prior variance of each weight. The prior mean is the weight's starting value.
    pub variance: f32,
    /// The fraction of its gained precision that a weight loses at each example that has its feature.
    pub forgetting: f32,
    /// Whether weights may fall below zero.
    pub sign: Sign,
}

impl Bayes {
    /// The default settings.
    pub const DEFAULT: Self = Self { variance: 4.0, forgetting: 0.001, sign: Sign::NonNegative };

    /// The state's layout: each weight's posterior mean, precision gained, and change detector.
    pub const fn layout(&self, constraints: usize) -> Layout {
        Layout::new(constraints).with(Kind::PerConstraint, constraints.saturating_mul(2))
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        let Shape { weights, parts, .. } = shape;
        let sums = memory::total([weights, weights, bits::words(weights)]);
        let last = larger(decoder_words(shape), sums);
        scratch_with(shape, memory::total([parts, parts, parts, last]))
    }

    const fn weights(&self) -> Weights {
        Weights::plain(self.sign, Averaging::Latest)
    }

    #[inline]
    fn precision(&self, gained: f32) -> f32 {
        1.0 / self.variance + gained.larger(0.0)
    }

    /// Updates one weight's precision and change detector after an example that counts `weight`
    /// times. The caller adds the gradient step.
    #[inline(always)]
    fn revise(&self, old: Belief, gradient: f32, information: f32, weight: f32) -> Belief {
        let spread = information + SLIP * gradient * gradient + f32::MIN_POSITIVE;
        let run = MEMORY * old.run + gradient / libm::sqrtf(spread);
        let excess = (run * run * (1.0 - MEMORY * MEMORY) - CHANGE).larger(0.0);
        let kept = (1.0 - self.forgetting) / (1.0 + excess);
        // Discounting evidence shrinks the mean toward the start. Skip the detector's part of that
        // if the recent gradients point away from the start.
        let doubted = if run * old.moved < 0.0 { kept } else { 1.0 - self.forgetting };
        let nearer = doubted * self.precision(old.gained) / self.precision(doubted * old.gained);
        Belief { moved: old.moved * nearer, gained: kept * old.gained + weight * information, run }
    }
}

/// The posterior of one weight.
#[derive(Clone, Copy)]
struct Belief {
    /// Posterior mean − starting value.
    moved: f32,
    /// Posterior precision − prior precision.
    gained: f32,
    /// The change detector: an exponentially weighted sum of the standardised gradients.
    run: f32,
}

#[inline(always)]
fn each_feature<E: Example + ?Sized>(example: &E, part: usize, mut visit: impl FnMut(usize, f32)) {
    match example.listed_features(part) {
        Some((indices, value)) => indices.iter().for_each(|&index| visit(index.into(), value)),
        None => example.features(part, &mut visit),
    }
}

/// Calls `visit` with each range of mutually exclusive parts, and the number n of independent draws from
/// it. A feature's variance there is Σ p·f² − (Σ p·f)² / n, where p is a part's expected amount.
#[inline(always)]
fn each_choice<E: Example + ?Sized>(
    example: &E,
    expected: &[f32],
    mut visit: impl FnMut(core::ops::Range<usize>, f32),
) {
    let (mut first, longest) = (0, example.shape().longest as f32);
    while first < expected.len() {
        let end = example.alternatives(first).max(first + 1).min(expected.len());
        let total: f32 = expected.get(first..end).into_iter().flatten().sum();
        // Expected amounts that sum to over 1 come from parts that an output can use repeatedly.
        visit(first..end, if total > 1.001 { longest.larger(total) } else { 1.0 });
        first = end;
    }
}

/// The derivatives of one example's log likelihood with respect to one weight.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Derivatives {
    /// The gradient of the log likelihood.
    gradient: f32,
    /// The variance of the weight's feature: minus the second derivative of the log likelihood.
    information: f32,
}

#[inline(always)]
fn each_derivative<E: Example + ?Sized>(
    example: &E,
    part: usize,
    derivatives: &mut [Derivatives],
    mut visit: impl FnMut(&mut Derivatives, f32),
) {
    each_feature(example, part, |index, value| {
        derivatives.get_mut(index).map(|own| visit(own, value)).assured()
    });
}

/// The bit set of the weights whose features occur in `example`, and their [`Derivatives`], indexed
/// by weight. The other entries are left as garbage, so that the time does not grow with the model.
#[inline(always)]
fn derivatives<'s, E: Example + ?Sized>(
    example: &E,
    expected: &[f32],
    surplus: &[f32],
    scratch: &mut &'s mut [u32],
) -> Result<(&'s [u32], &'s mut [Derivatives])> {
    let weights = example.shape().weights;
    let (active, derivatives) =
        (scratch.carve(bits::words(weights))?, scratch.carve::<Derivatives>(weights)?);
    active.fill(0);
    for part in 0..expected.len() {
        each_feature(example, part, |index, _| {
            bits::insert(active, index);
            set(derivatives, index, Derivatives::default());
        });
    }
    // In this pass, `gradient` is a temporary: the feature's mean over one range of parts.
    each_choice(example, expected, |parts, draws| {
        for part in parts.clone() {
            let amount = at(expected, part);
            each_derivative(example, part, derivatives, |own, value| {
                own.gradient += amount * value;
                own.information += amount * value * value;
            });
        }
        let share = 1.0 / draws;
        for part in parts {
            each_derivative(example, part, derivatives, |own, _| {
                own.information -= share * own.gradient * own.gradient;
                own.gradient = 0.0;
            });
        }
    });
    for (part, &amount) in surplus.iter().enumerate() {
        each_derivative(example, part, derivatives, |own, value| own.gradient -= amount * value);
    }
    Ok((active, derivatives))
}

impl Method for Bayes {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];
    const FOLLOWS_START: bool = true;

    read_through_weights!();

    crate::settings! { bayes:
        "variance" => bayes.variance, Range::POSITIVE,
            "How far a weight is likely to lie from its start, squared";
        "forgetting" => bayes.forgetting, Range::FRACTION,
            "The share of its evidence that a weight forgets at each example that tests it";
        "allow-negative" => bayes.sign, Range::Switch, Sign::HELP;
    }

    fn name(&self) -> &'static str {
        "bayes"
    }

    fn facts(&self) -> Facts {
        Facts::linear(LinearUpdate::Bayesian)
    }

    fn theory(&self) -> Theory {
        Theory::Maxent
    }

    fn variance(&self, mut state: State<'_>, constraint: usize) -> Option<f32> {
        let count = state.start.len();
        let gained = state.words.peel::<f32>(count.saturating_mul(2)).ok()?.get(count..)?;
        Some(1.0 / self.precision(*gained.get(constraint)?))
    }

    fn observe<E: Example + ?Sized>(
        &self,
        mut state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let (weight, start, parts) = (weight_of(observation)?, state.start, example.shape().parts);
        let means = state.words.carve::<f32>(start.len())?;
        let gained = state.words.carve::<f32>(start.len())?;
        let runs = state.words.carve::<f32>(start.len())?;

        let (scores, expected) = (scratch.carve(parts)?, scratch.carve::<f32>(parts)?);
        example.score(means, scores);
        let Gradient { surplus, outcome, .. } =
            Gradient::showing(example, scores, &observation.evidence, &mut scratch, |amounts| {
                memory::copy(amounts, expected)
            })?;
        let (active, derivatives) = derivatives(example, expected, surplus, &mut scratch)?;
        if weight == 0.0 {
            return Ok(outcome);
        }

        // Replace each `gradient` by the direction of the step, gradient / precision.
        let (mut slope, mut size) = (0.0, 0.0);
        bits::each(active, |index| {
            let (Derivatives { gradient, information }, gained) =
                (at(derivatives, index), at(gained, index));
            let direction = gradient / self.precision(gained);
            set(derivatives, index, Derivatives { gradient: direction, information });
            slope += gradient * direction;
            size += (gained + weight * information).abs();
        });

        // Correlated features would overshoot together, so take a Newton step along that direction.
        // `curvature` is the variance of the change in score.
        let mut curvature = 0.0;
        each_choice(example, expected, |parts, draws| {
            let (mut mean, mut square) = (0.0, 0.0);
            for part in parts {
                let mut change = 0.0;
                each_derivative(example, part, derivatives, |own, value| {
                    change += own.gradient * value
                });
                mean += at(expected, part) * change;
                square += at(expected, part) * change * change;
            }
            curvature += (square - mean * mean / draws).larger(0.0);
        });
        ensure_finite(&[slope, curvature, size])?;
        let misplaced = surplus.iter().map(|amount| amount.abs()).sum::<f32>() / 2.0;
        let newton = weight * slope / (slope + weight * curvature);
        let step = if slope > 0.0 { newton.min(LONGEST_STEP * misplaced / slope) } else { 0.0 };

        bits::each(active, |index| {
            let (Derivatives { gradient: direction, information }, start) =
                (at(derivatives, index), at(start, index));
            let old = Belief {
                moved: at(means, index) - start,
                gained: at(gained, index),
                run: at(runs, index),
            };
            let gradient = direction * self.precision(old.gained);
            let new = self.revise(old, gradient, information.larger(0.0), weight);
            let mean = super::finite(start + new.moved + step * direction);
            set(means, index, self.sign.floor().larger(mean));
            set(gained, index, super::finite(new.gained));
            set(runs, index, super::finite(new.run));
        });
        Ok(outcome)
    }

    /// Each mean moves by (new start − old start) × prior precision / posterior precision. That is
    /// the posterior mean under the new prior, so repeated changes of the start lose nothing.
    ///
    /// The diagonal approximation understates how well correlated weights are known together, so
    /// the gained precision is multiplied by `OVERLAP`.
    fn carry_over(&self, mut state: StateMut<'_>, old: &dyn Saved, origins: &[u32]) -> bool {
        let (start, examples) = (state.start, state.data as f32);
        let (Ok(means), Ok(gained)) =
            (state.words.carve::<f32>(start.len()), state.words.carve::<f32>(start.len()))
        else {
            return false;
        };
        let new_share = 1.0 - (1.0 - LEAST_NEW_SHARE) * examples / (examples + TRUSTED);
        for (((mean, &gained), &start), &origin) in
            means.iter_mut().zip(&*gained).zip(start).zip(origins)
        {
            let carried = match origin {
                // The other weights were learnt with this one at 0, and may already account for its effect.
                NEW => new_share * start,
                _ if gained == 0.0 && *mean == old.start().real(origin as usize) => start,
                _ => {
                    let prior_share = self.precision(0.0) / self.precision(OVERLAP * gained);
                    *mean + prior_share * (start - old.start().real(origin as usize))
                }
            };
            *mean = self.sign.floor().larger(super::finite(carried));
        }
        true
    }
}
