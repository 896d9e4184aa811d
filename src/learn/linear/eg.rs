//! Online exponentiated gradient on the factored dual (Collins, Globerson, Koo, Carreras and
//! Bartlett 2008) of `c/2 × |weights − start|² + Σ loss`.
//!
//! The dual variables of an example are a distribution over its outputs, kept as a score for each
//! part. The example's *pull* is features(gold) − E[features] under that distribution, and weights
//! = start + Σ pulls / c. A visit to an example updates its distribution, by a step that raises the
//! dual objective.

use super::change::{Change, change_words};
use super::decoded::{best, decoder_words, scratch_with, weight_of};
use super::weights::{Averaging, Weights, read_through_weights};
use crate::error::ensure;
use crate::grammar::Theory;
use crate::learn::{
    Facts, Kind, Layout, Learner, LinearUpdate, Method, Observation, Outcome, Range, Saved, Sign,
    StateMut, TrainingSet, larger,
};
use crate::memory::{self, Assured, Carve, Peel};
use crate::number::Real;
use crate::structure::{
    Cost, Example, Loss, Shape, Structure, digest, same_parts, sum_over, tally,
};
use crate::{Error, Result};

/// The settings of `eg`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Eg {
    /// The loss: margin or log.
    pub loss: Loss,
    /// The weight of the regulariser.
    pub c: f32,
    /// The size of the training set. Each observation's `number` must be less than this.
    pub examples: u32,
    /// How many parts the examples have in all: for lists, how many candidates.
    pub capacity: u32,
    /// Whether weights may fall below zero.
    pub sign: Sign,
}

/// Locates one example's dual variables: `duals[start..start + parts]`. All zeros until the example is seen.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Entry {
    start: u32,
    parts: u32,
    /// A hash of the example's gold output and weight, which must be the same at every visit.
    signature: u32,
    /// The step to try first at the next visit.
    rate: f32,
}

/// The limit on backtracking line-search trials. If all fail, the example's duals stay unchanged.
const TRIALS: u8 = 32;

/// About the precision of an `f32`.
const ROUNDING: f32 = 1e-7;

impl Eg {
    /// The default settings.
    pub const DEFAULT: Self =
        Self { loss: Loss::Margin, c: 1.0, examples: 100, capacity: 1000, sign: Sign::NonNegative };

    /// The state's layout: the weights, Σ (gold features − expected features), the number of duals in use,
    /// four words for each example, and the duals.
    pub const fn layout(&self, constraints: usize) -> Layout {
        Layout::new(constraints)
            .with(Kind::PerConstraint, constraints)
            .with(Kind::Integers, 1)
            .with(Kind::Integers, memory::words_for::<Entry>(self.examples as usize))
            .with(Kind::Reals, self.capacity as usize)
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        let update = change_words(shape).saturating_add(shape.weights);
        let last = larger(shape.parts.saturating_add(decoder_words(shape)), update);
        scratch_with(shape, shape.parts.saturating_mul(3).saturating_add(last))
    }

    const fn weights(&self) -> Weights {
        Weights::plain(self.sign, Averaging::Latest)
    }

    /// The state's first two rows: the weights, and Σ (gold features − expected features) over the examples.
    fn rows<'a>(state: StateMut<'a>) -> [&'a mut [f32]; 2] {
        let StateMut { start, mut words, .. } = state;
        [(); 2].map(|()| words.carve(start.len()).assured())
    }

    /// The primal weight, start + pull / c. Clipping it at 0 gives the exact optimum under the
    /// constraint w ≥ 0.
    #[inline(always)]
    fn weight(&self, start: f32, pull: f32) -> f32 {
        (start + pull / self.c).clamp(f32::MIN, f32::MAX).max(self.sign.floor())
    }

    /// One example's term in the dual objective: the expected cost or the entropy of the
    /// distribution that `duals` gives. It writes the example's pull as amounts of parts.
    ///
    /// From a start of zero, the dual objective is the sum of the terms less `c/2 × |w|²`, where
    /// `w` is `1/c` times the sum of the pulls, clipped if the weights are. It never passes the
    /// minimum of the objective, so the difference between the two is a duality gap. `scratch` is
    /// as for [`Loss::Margin`].
    pub fn dual_term<R: Real, S: Structure<R> + ?Sized>(
        &self,
        structure: &S,
        duals: &[R],
        gold: &[u32],
        cost: Cost<'_>,
        pull: &mut [R],
        mut scratch: &mut [u32],
    ) -> Result<R> {
        let log_mass = structure.expect(duals, pull, scratch)?;
        let term = if self.loss == Loss::Log {
            log_mass - dot(pull, duals)
        } else {
            let costs = scratch.carve(duals.len())?;
            structure.costs(gold, cost, costs)?;
            dot(pull, costs) - sum_over(gold, costs)
        };
        pull.iter_mut().for_each(|amount| *amount = -*amount);
        tally(gold, R::ONE, pull);
        Ok(term)
    }
}

/// The dot product. Zero amounts are skipped, so that 0 × ∞ cannot give NaN.
fn dot<R: Real>(amounts: &[R], numbers: &[R]) -> R {
    let terms = amounts.iter().zip(numbers).filter(|&(&amount, _)| amount != R::ZERO);
    terms.fold(R::ZERO, |sum, (&amount, &number)| sum + amount * number)
}

impl<W: AsRef<[u32]>> Learner<Eg, W> {
    /// The dual variables of example `number`, for [`Eg::dual_term`]. `None` for an example not yet seen,
    /// which adds nothing to the dual objective or to the weights.
    pub fn duals(&self, number: u32) -> Option<&[f32]> {
        let (method, words) = (self.method(), self.state().words);
        let mut words = words.get(self.constraints().saturating_mul(2).saturating_add(1)..)?;
        let entry = *words.peel::<Entry>(method.examples as usize).ok()?.get(number as usize)?;
        let duals = words.peel(method.capacity as usize).ok()?.get(entry.start as usize..)?;
        duals.get(..entry.parts as usize).filter(|duals| !duals.is_empty())
    }
}

impl Method for Eg {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];

    read_through_weights!();

    crate::settings! { eg:
        "loss" => eg.loss, Range::Words(&["margin", "log"]), "The loss to minimise";
        "c" => eg.c, Range::POSITIVE, "The weight of the regulariser";
        "examples" => eg.examples, Range::at_least(1), "The size of the training set";
        "capacity" => eg.capacity, Range::at_least(1),
            "How many candidates, or other parts, the examples have in all";
        "allow-negative" => eg.sign, Range::Switch, Sign::HELP;
    }

    fn name(&self) -> &'static str {
        "eg"
    }

    fn facts(&self) -> Facts {
        Facts { training_set: TrainingSet::Numbered, ..Facts::linear(LinearUpdate::Margin) }
    }

    fn theory(&self) -> Theory {
        super::theory_of(self.loss)
    }

    /// Recomputes the weights from the pulls and the start, which may be new.
    fn refresh(&self, state: StateMut<'_>) {
        let (start, [weights, pulls]) = (state.start, Self::rows(state));
        for ((weight, &start), &pull) in weights.iter_mut().zip(start).zip(&*pulls) {
            *weight = self.weight(start, pull);
        }
    }

    fn adopt_values(&self, mut state: StateMut<'_>) {
        let (start, [weights, pulls]) = (state.start, Self::rows(state.reborrow()));
        for ((weight, &start), pull) in weights.iter().zip(start).zip(pulls) {
            *pull = super::finite(self.c * (weight - start));
        }
        self.refresh(state);
    }

    /// Rescales the pulls so that the weights stay the same under a new `c`. The duals are dropped,
    /// since they belong to the old features.
    fn carry_over(&self, state: StateMut<'_>, old: &dyn Saved, _: &[u32]) -> bool {
        let (ratio, [_, pulls]) =
            (old.method().map_or(1.0, |old: Self| self.c / old.c), Self::rows(state));
        pulls.iter_mut().for_each(|pull| *pull = super::finite(*pull * ratio));
        false
    }

    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let (shape, weight) = (example.shape(), weight_of(observation)?);
        let gold = observation.evidence.output().ok_or(Error::Unsupported)?;
        let number = observation.number.ok_or(Error::Unsupported)?;
        let scores = self.weights().latest_scores(&state, example, &mut scratch)?;
        let outcome = Outcome::of(same_parts(best(example, scores, &mut scratch)?, gold));

        let StateMut { start, mut words, .. } = state;
        let (weights, pulls) = (words.carve::<f32>(shape.weights)?, words.carve(shape.weights)?);
        let used = words.carve::<u32>(1)?.first_mut().ok_or(Error::Corrupt)?;
        let entries = words.carve::<Entry>(self.examples as usize)?;
        let stored = entries.get_mut(number as usize).ok_or(Error::BadIndex)?;
        let (parts, signature) = (shape.parts as u32, digest(gold) ^ weight.to_bits());
        let seen = stored.parts > 0;
        let entry =
            if seen { *stored } else { Entry { start: *used, parts, signature, rate: 0.5 } };
        ensure((entry.parts, entry.signature) == (parts, signature), Error::BadIndex)?;
        let duals = words.carve::<f32>(self.capacity as usize)?.get_mut(entry.start as usize..);
        let duals = duals.and_then(|duals| duals.get_mut(..shape.parts)).ok_or(Error::Full)?;

        // The dual's slope along each part's amount is `targets - entropy × duals`.
        let (targets, entropy) = (scores, f32::from(self.loss == Loss::Log));
        let (before, stepped) = (scratch.carve(shape.parts)?, scratch.carve(shape.parts)?);
        if self.loss == Loss::Margin {
            example.costs(gold, observation.cost, stepped)?;
            targets.iter_mut().zip(&*stepped).for_each(|(target, cost)| *target += cost);
        }
        let errors = scratch.carve(shape.parts)?;
        if seen {
            example.expect(duals, before, scratch)?;
        } else {
            example.costs(gold, Cost::Hamming, errors)?;
            before.fill(0.0);
            tally(gold, 1.0, before);
        }

        // Accept any step whose `curvature` is within rounding error, both in the dual and in the
        // weights, whose squared change is `curvature × weight / c`.
        let free = ROUNDING / (weight / self.c).larger(1.0);
        let mut rate = entry.rate;
        for trial in 0..TRIALS {
            // An example begins with all its probability on the gold, which a multiplicative step
            // cannot change. So the first visit jumps to the targets, and each further trial gives
            // wrong parts less probability.
            let sources = targets.iter().zip(&*duals).zip(&*errors);
            for (stepped, ((&target, &dual), &error)) in stepped.iter_mut().zip(sources) {
                let next = match seen {
                    true => dual + rate * (target - entropy * dual),
                    false => target - f32::from(trial) * error,
                };
                *stepped = next.clamp(-1e30, 1e30);
            }
            let mut scratch = &mut *scratch;
            let moved = scratch.carve(shape.parts)?;
            example.expect(stepped, moved, scratch)?;
            moved.iter_mut().zip(&*before).for_each(|(amount, before)| *amount -= before);
            let slope = |amounts: &[f32]| dot(amounts, targets) - entropy * dot(amounts, stepped);
            // In a list Σ moved should be 0. Subtract the effect of its rounding error, which would
            // look like a gain.
            let error: f32 = if shape.longest == 1 { moved.iter().sum() } else { 0.0 };
            let gain = slope(moved) - if error == 0.0 { 0.0 } else { error * slope(before) };
            let change = Change::new(example, moved, &mut scratch)?;
            let curvature = weight * change.squared_norm(scratch.carve(shape.weights)?) / self.c;
            ensure(curvature.is_finite(), Error::NotFinite)?;
            // Under the margin loss the dual rises by `gain - curvature/2`. Under the log loss it is
            // concave, and its slope on arrival is `gain - curvature`.
            let allowed = gain.max(0.0) * if self.loss == Loss::Log { 1.0 } else { 1.8 };
            if curvature > allowed + free {
                rate /= 2.0;
                continue;
            }
            ensure(change.is_safe(weight), Error::NotFinite)?;
            change.each(|index, term| {
                if let (Some(pull), Some(value), Some(&start)) =
                    (pulls.get_mut(index), weights.get_mut(index), start.get(index))
                {
                    *pull -= weight * term;
                    *value = self.weight(start, *pull);
                }
            });
            memory::copy(stepped, duals);
            let most = if self.loss == Loss::Log { 0.75 } else { 100.0 };
            *stored =
                Entry { rate: if seen { (rate * 1.2).min(most) } else { entry.rate }, ..entry };
            *used = (*used).max(entry.start.saturating_add(parts));
            break;
        }
        Ok(outcome)
    }
}
