//! MaxEnt with a normal belief about each weight: a mean, and a precision.
//!
//! An example adds the variance of a constraint's marks to its precision, and moves the means by
//! the gradient over the precisions. So a weight that has often been tested moves little, until a
//! run of surprises shows that the person has changed.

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

/// How much of a weight's run of surprises is left after each example that tests it.
const MEMORY: f32 = 0.9;
/// A run whose square is this many times what chance gives is taken for a change.
const CHANGE: f32 = 6.0;
/// One surprise counts as at most 1 / √this standard deviations.
const SLIP: f32 = 0.15;
/// The most that a step may add to the score of each part that was expected too little.
const LONGEST_STEP: f32 = 4.0;
/// A new constraint starts at this share of its start once a person has been heard very often, and halfway
/// to that after so many examples.
const LEAST_NEW_SHARE: f32 = 0.25;
const TRUSTED: f32 = 20.0;
/// About how many weights share the evidence of one example.
const OVERLAP: f32 = 10.0;

/// The settings of `bayes`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Bayes {
    /// The variance of each weight about its start, before any example.
    pub variance: f32,
    /// The share of its evidence that a weight forgets at each example that tests it.
    pub forgetting: f32,
    /// Whether weights may fall below zero.
    pub sign: Sign,
}

impl Bayes {
    /// The default settings.
    pub const DEFAULT: Self = Self { variance: 4.0, forgetting: 0.001, sign: Sign::NonNegative };

    /// Its words: the means, the precision that each has gained, and each one's run of surprises.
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

    /// One weight's belief after an example that counts `weight` times, but for the step.
    #[inline(always)]
    fn revise(&self, old: Belief, gradient: f32, information: f32, weight: f32) -> Belief {
        let spread = information + SLIP * gradient * gradient + f32::MIN_POSITIVE;
        let run = MEMORY * old.run + gradient / libm::sqrtf(spread);
        let excess = (run * run * (1.0 - MEMORY * MEMORY) - CHANGE).larger(0.0);
        let kept = (1.0 - self.forgetting) / (1.0 + excess);
        // With less evidence the mean lies nearer the start, unless the surprises lead away from it.
        let doubted = if run * old.moved < 0.0 { kept } else { 1.0 - self.forgetting };
        let nearer = doubted * self.precision(old.gained) / self.precision(doubted * old.gained);
        Belief { moved: old.moved * nearer, gained: kept * old.gained + weight * information, run }
    }
}

/// What is believed about one weight.
#[derive(Clone, Copy)]
struct Belief {
    /// The mean less the start.
    moved: f32,
    /// The precision less that of the prior.
    gained: f32,
    run: f32,
}

#[inline(always)]
fn each_feature<E: Example + ?Sized>(example: &E, part: usize, mut visit: impl FnMut(usize, f32)) {
    match example.listed_features(part) {
        Some((indices, value)) => indices.iter().for_each(|&index| visit(index.into(), value)),
        None => example.features(part, &mut visit),
    }
}

/// Calls `visit` with each run of parts that exclude each other, and by how much the square of a
/// sum over them is divided in a variance.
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
        // A part that an output uses many times counts as so many independent draws.
        visit(first..end, if total > 1.001 { longest.larger(total) } else { 1.0 });
        first = end;
    }
}

/// What one example says about a weight that it tests.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Test {
    /// The gradient of the log likelihood.
    gradient: f32,
    /// The variance of its feature, which is the curvature of the log likelihood.
    information: f32,
}

#[inline(always)]
fn each_test<E: Example + ?Sized>(
    example: &E,
    part: usize,
    tests: &mut [Test],
    mut visit: impl FnMut(&mut Test, f32),
) {
    each_feature(example, part, |index, value| {
        tests.get_mut(index).map(|test| visit(test, value)).assured()
    });
}

/// The set of the weights that `example` tests, and a [`Test`] for each. The other places hold
/// anything, so that the time follows the features and not the model.
#[inline(always)]
fn tests<'s, E: Example + ?Sized>(
    example: &E,
    expected: &[f32],
    surplus: &[f32],
    scratch: &mut &'s mut [u32],
) -> Result<(&'s [u32], &'s mut [Test])> {
    let weights = example.shape().weights;
    let (tested, tests) = (scratch.carve(bits::words(weights))?, scratch.carve::<Test>(weights)?);
    tested.fill(0);
    for part in 0..expected.len() {
        each_feature(example, part, |index, _| {
            bits::insert(tested, index);
            set(tests, index, Test::default());
        });
    }
    // For the moment, `gradient` holds the mean of the feature in one choice.
    each_choice(example, expected, |parts, draws| {
        for part in parts.clone() {
            let amount = at(expected, part);
            each_test(example, part, tests, |test, value| {
                test.gradient += amount * value;
                test.information += amount * value * value;
            });
        }
        let share = 1.0 / draws;
        for part in parts {
            each_test(example, part, tests, |test, _| {
                test.information -= share * test.gradient * test.gradient;
                test.gradient = 0.0;
            });
        }
    });
    for (part, &amount) in surplus.iter().enumerate() {
        each_test(example, part, tests, |test, value| test.gradient -= amount * value);
    }
    Ok((tested, tests))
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
        let (tested, tests) = tests(example, expected, surplus, &mut scratch)?;
        if weight == 0.0 {
            return Ok(outcome);
        }

        // Each weight would move by its gradient over its precision, if it were alone. From here
        // on, `gradient` holds that.
        let (mut slope, mut size) = (0.0, 0.0);
        bits::each(tested, |index| {
            let (Test { gradient, information }, gained) = (at(tests, index), at(gained, index));
            let direction = gradient / self.precision(gained);
            set(tests, index, Test { gradient: direction, information });
            slope += gradient * direction;
            size += (gained + weight * information).abs();
        });

        // Features that overlap push the same way, so the step is shortened as in Newton's method.
        let mut curvature = 0.0;
        each_choice(example, expected, |parts, draws| {
            let (mut mean, mut square) = (0.0, 0.0);
            for part in parts {
                let mut change = 0.0;
                each_test(example, part, tests, |test, value| change += test.gradient * value);
                mean += at(expected, part) * change;
                square += at(expected, part) * change * change;
            }
            curvature += (square - mean * mean / draws).larger(0.0);
        });
        ensure_finite(&[slope, curvature, size])?;
        let misplaced = surplus.iter().map(|amount| amount.abs()).sum::<f32>() / 2.0;
        let newton = weight * slope / (slope + weight * curvature);
        let step = if slope > 0.0 { newton.min(LONGEST_STEP * misplaced / slope) } else { 0.0 };

        bits::each(tested, |index| {
            let (Test { gradient: direction, information }, start) =
                (at(tests, index), at(start, index));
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

    /// Each mean moves by the change in its start, times the share of its precision that is the prior's. That
    /// is the posterior under the new prior, so however often the start changes, what was learnt does not fade.
    ///
    /// The weights that one example tests overlap, so together they are known far better than each alone. So a
    /// weight's evidence counts `OVERLAP` times.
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
                // It may overlap with what has been learnt, in which it counted as 0.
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
