//! Maximum likelihood estimation of a grammar's values, for any theory whose outputs vary.
//!
//! The searches work on `means`: the values divided by the standard deviation of the noise.

use super::{exact, simulated};
use crate::likelihood::{self, Likelihood};
use rankle::grammar::ranking::TOP;
use rankle::{Random, Theory};
use rankle_data::{Dataset, Error, Quiet, Result, Watcher};

/// The variance of a prior on each mean, which keeps categorical rankings finitely apart.
const VARIANCE: f64 = 1e5;
/// The coefficient of the quadratic penalty on violating a fixed ranking, per observation.
const STIFFNESS: f64 = 100.0;
/// The minimum of higher value − lower value for each fixed ranking, in the fitted grammar.
const LEAST_GAP: f32 = 0.001;
/// Where a theory clips weights the likelihood is flat, and a search gets stuck. So one start lies
/// `ABOVE_CLIPPING` above the clipping point, and means are bounded `BELOW_CLIPPING` below it.
const ABOVE_CLIPPING: f64 = 2.0;
const BELOW_CLIPPING: f64 = 4.0;
/// Under exponential MaxEnt, the weight that stands for 0, which has no logarithm.
const LEAST_WEIGHT: f64 = 1e-5;

/// The kind of grammar to fit by maximum likelihood, and where the search starts.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The theory by which the values select outputs.
    pub theory: Theory,
    /// The standard deviation of the noise. Only MaxEnt may have none.
    pub noise: f32,
    /// Whether weights may fall below 0, under `hg` and `maxent`.
    pub allow_negative: bool,
    /// The rankings to keep: the indices of a higher and of a lower constraint.
    pub fixed: Vec<[u32; 2]>,
    /// The starting value of each constraint, or empty to let the fit choose. A value that does not affect
    /// the likelihood stays at its start.
    pub start: Vec<f32>,
    /// Further starting points. The result from one is kept only if it fits better.
    pub hints: Vec<Vec<f32>>,
    /// The seed of random starts and of simulation.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            theory: Theory::Ot,
            noise: 2.0,
            allow_negative: false,
            fixed: Vec::new(),
            start: Vec::new(),
            hints: Vec::new(),
            seed: 0,
        }
    }
}

/// The most probable values that were found.
#[derive(Clone, Debug, PartialEq)]
pub struct Optimum {
    /// A value for each constraint. Ranking values lie around 100, or around the start.
    pub values: Vec<f32>,
    /// Whether the likelihood was computed, and not estimated from draws.
    pub is_exact: bool,
    /// The indices of the data that were left out of the fit: under OT, those that no ranking
    /// generates; under weights, those that won no draw.
    pub impossible: Vec<usize>,
    /// Whether the search reached a maximum before its budget ran out.
    pub converged: bool,
}

/// Where one search ended.
pub(super) struct Found {
    pub(super) means: Vec<f64>,
    /// Minus the log likelihood.
    pub(super) loss: f64,
    pub(super) impossible: Vec<usize>,
    pub(super) converged: bool,
}

/// The means' penalty: a weak Gaussian prior, and a quadratic term for violated fixed rankings.
pub(super) struct Prior<'a> {
    pub(super) means: Vec<f64>,
    /// The lower bound on every mean.
    pub(super) floor: f64,
    fixed: &'a [[u32; 2]],
    stiffness: f64,
}

impl Prior<'_> {
    /// Returns the penalty on `means`, and writes its gradient.
    pub(super) fn penalty(&self, means: &[f64], gradient: &mut [f64]) -> f64 {
        let mut penalty = 0.0;
        for ((mean, own), partial) in means.iter().zip(&self.means).zip(&mut *gradient) {
            *partial = (mean - own) / VARIANCE;
            penalty += (mean - own) * *partial / 2.0;
        }
        for [higher, lower] in self.fixed.iter().map(|pair| pair.map(|index| index as usize)) {
            let breach = (means[lower] - means[higher]).max(0.0);
            gradient[lower] += self.stiffness * breach;
            gradient[higher] -= self.stiffness * breach;
            penalty += self.stiffness * breach * breach / 2.0;
        }
        penalty
    }
}

/// Fits a grammar by maximum likelihood. `watcher` is told the work done, out of a budget.
pub fn fit(dataset: &Dataset, settings: &Settings, watcher: Watcher<'_>) -> Result<Optimum> {
    let Settings { theory, start, hints, fixed, .. } = settings;
    let (constraints, noise) = (dataset.constraints.len(), f64::from(settings.noise));
    let lacks_values = |values: &Vec<f32>| values.len() != constraints;
    if hints.iter().any(lacks_values) || !start.is_empty() && lacks_values(start) {
        return Err(Error::usage("the start lacks values", "give one for each constraint"));
    }
    let is_in_range = fixed.as_flattened().iter().all(|&index| (index as usize) < constraints);
    rankle::error::ensure(is_in_range, rankle::Error::BadIndex)?;
    dataset.require_data()?;
    if theory.is_maxent() && noise == 0.0 && fixed.is_empty() {
        return without_noise(dataset, settings, watcher);
    }
    if !(noise > 0.0 && noise.is_finite()) {
        let mend = "give a <option:noise> above 0, or use <option:learner=gla>";
        return Err(Error::usage("stochastic-ml needs noise for this grammar", mend));
    }

    let means = |values: &[f32]| values.iter().map(|&value| f64::from(value) / noise).collect();
    let flat = vec![if *theory == Theory::Ot { TOP } else { 0.0 }; constraints];
    // The mean below which the theory gives every value the same weight.
    let clipping = match theory {
        Theory::LinearOt => Some(0.0),
        Theory::PositiveHg => Some(1.0 / noise),
        _ => None,
    };
    let floor = match theory {
        Theory::Hg | Theory::Maxent if !settings.allow_negative => 0.0,
        _ => clipping.map_or(f64::NEG_INFINITY, |mean| mean - BELOW_CLIPPING),
    };
    let prior = Prior {
        means: means(if start.is_empty() { &flat } else { start }),
        floor,
        fixed,
        stiffness: STIFFNESS * dataset.data.iter().map(|datum| datum.frequency).sum::<f64>(),
    };
    let unclipped = clipping.filter(|_| start.is_empty()).map(|mean| mean + ABOVE_CLIPPING);
    let mut starts = Vec::from_iter(unclipped.map(|mean| vec![mean; constraints]));
    starts.push(prior.means.clone());
    starts.extend(hints.iter().map(|hint| means(hint)));
    let exact = (*theory == Theory::Ot).then(|| exact::Likelihood::new(dataset, watcher)).flatten();
    watcher.check()?;
    let found = match &exact {
        Some(likelihood) => {
            let random = start.is_empty().then(|| Random::new(settings.seed));
            likelihood.maximise(starts, random, &prior, watcher)?
        }
        None => Some(simulated::maximise(dataset, settings, starts, &prior, watcher)?),
    };
    let Found { means, impossible, converged, .. } = found.ok_or_else(|| {
        let cause = "the starting values make some datum too improbable to compute with";
        Error::usage(cause, "start with values that lie closer together")
    })?;
    let mut values: Vec<f32> = means.iter().map(|mean| (mean * noise) as f32).collect();
    restore(fixed, &mut values);
    Ok(Optimum { values, is_exact: exact.is_some(), impossible, converged })
}

/// Fits MaxEnt without noise. Exponential MaxEnt is the same model, with value = log(weight).
fn without_noise(dataset: &Dataset, settings: &Settings, watcher: Watcher<'_>) -> Result<Optimum> {
    let is_exponential = settings.theory.is_exponential();
    let weight = |&value: &f32| match is_exponential {
        true => libm::exp(value.min(20.0).into()),
        false => value.into(),
    };
    let start: Vec<f64> = settings.start.iter().map(weight).collect();
    let prior = |&mean: &f64| likelihood::Prior { mean, ..likelihood::Prior::WEAK };
    let search = likelihood::Settings {
        priors: start.iter().map(prior).collect(),
        allow_negative: settings.allow_negative && !is_exponential,
        start,
        seed: settings.seed,
        ..likelihood::Settings::default()
    };
    let optimum = Likelihood::of(dataset)?.maximise(&search, &Quiet(watcher))?;
    let value = |&weight: &f64| match is_exponential {
        true => libm::log(weight.max(LEAST_WEIGHT)) as f32,
        false => weight as f32,
    };
    Ok(Optimum {
        values: optimum.weights.iter().map(value).collect(),
        is_exact: true,
        impossible: Vec::new(),
        converged: optimum.stop.converged(),
    })
}

/// Raises values until each fixed ranking holds by [`LEAST_GAP`]. The penalty leaves small
/// violations.
fn restore(fixed: &[[u32; 2]], values: &mut [f32]) {
    for _ in 0..values.len().min(fixed.len()) {
        for &[higher, lower] in fixed {
            let least = values[lower as usize] + LEAST_GAP;
            values[higher as usize] = values[higher as usize].max(least);
        }
    }
}
