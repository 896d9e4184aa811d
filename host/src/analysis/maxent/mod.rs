//! MaxEnt grammars fitted to a whole file (Goldwater and Johnson 2003).

mod likelihood;
mod matrix;
mod rows;
pub mod statistics;
pub mod validation;

use crate::batch::lbfgs::{self, Stop};
use crate::dataset::Datum;
use crate::{Dataset, Error, Result};
use likelihood::Likelihood;
use rankle::Random;
use rankle::structure::CandidateList;
use std::ops::ControlFlow;

/// A normal prior on one weight. An infinite variance is no prior at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    /// The weight that it prefers.
    pub mean: f64,
    /// The square of its standard deviation.
    pub variance: f64,
}

impl Prior {
    /// The prior unless another is given. It hardly moves a weight that the data settle, and keeps
    /// finite one that they would raise for ever.
    pub const WEAK: Self = Self::centred(1e5);

    /// A prior with mean 0.
    pub const fn centred(variance: f64) -> Self {
        Self { mean: 0.0, variance }
    }
}

/// What to fit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// A prior for each constraint, or none for [`Prior::WEAK`] on all.
    pub priors: Vec<Prior>,
    /// Whether a weight may fall below 0.
    pub allow_negative: bool,
    /// The most that a weight may be.
    pub upper_bound: Option<f64>,
    /// The weights to start from, or none to let the fit choose.
    pub start: Vec<f64>,
    /// The seed of the random starts that hidden structure calls for.
    pub seed: u64,
}

/// A fitted grammar.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// A weight for each constraint.
    pub weights: Vec<f64>,
    /// The log likelihood of the data, without the prior.
    pub log_likelihood: f64,
    /// What was minimised: the prior's penalty less the log likelihood.
    pub objective: f64,
    /// The iterations of the search that found the weights.
    pub iterations: usize,
    /// Why that search ended.
    pub stop: Stop,
}

/// The most starts that are tried under hidden structure, where the objective has local minima.
const STARTS: usize = 12;

impl Settings {
    /// The same settings with this variance on every constraint of `dataset`. The means stay.
    pub fn with_variance(&self, dataset: &Dataset, variance: f64) -> Self {
        let prior = |constraint| Prior { variance, ..self.prior(constraint) };
        Self { priors: (0..dataset.constraints.len()).map(prior).collect(), ..self.clone() }
    }

    /// The prior on one constraint.
    pub fn prior(&self, constraint: usize) -> Prior {
        self.priors.get(constraint).copied().unwrap_or(Prior::WEAK)
    }

    /// The least and the greatest weight.
    pub fn bounds(&self) -> [f64; 2] {
        let lower = if self.allow_negative { f64::NEG_INFINITY } else { 0.0 };
        [lower, self.upper_bound.unwrap_or(f64::INFINITY)]
    }

    fn check(&self, constraints: usize) -> Result<()> {
        for (what, len) in [("priors", self.priors.len()), ("starting values", self.start.len())] {
            if len != 0 && len != constraints {
                let cause = format!("there are {len} {what} for {constraints} constraints");
                return Err(Error::usage(cause, "give one for each constraint"));
            }
        }
        let sound = |prior: &Prior| prior.mean.is_finite() && prior.variance >= 1e-100;
        if !self.priors.iter().all(sound) {
            let cause = "a prior needs a finite mean and a variance above 0";
            return Err(Error::usage(cause, "try a mean of 0 and a variance of 100"));
        }
        let [lower, upper] = self.bounds();
        if upper.is_nan() || upper <= lower {
            let cause = format!("no weight lies between {lower} and {upper}");
            return Err(Error::usage(cause, "raise the upper bound"));
        }
        Ok(())
    }
}

/// Finds the weights that make the data most probable, given the priors.
///
/// A form with several parses has the sum of their probabilities. The objective may then have
/// several minima, so unless a start is given the best of several searches is kept.
pub fn fit(dataset: &Dataset, settings: &Settings) -> Result<Fit> {
    dataset.require_data()?;
    fit_data(dataset, &dataset.data, settings)
}

fn fit_data(dataset: &Dataset, data: &[Datum], settings: &Settings) -> Result<Fit> {
    let constraints = dataset.constraints.len();
    settings.check(constraints)?;
    let mut likelihood = Likelihood::new(dataset, data);
    if !settings.start.is_empty() {
        return descend(&mut likelihood, settings, settings.start.clone());
    }
    let means = (0..constraints).map(|constraint| settings.prior(constraint).mean);
    let mut best = descend(&mut likelihood, settings, means.collect())?;
    let mut random = Random::new(settings.seed);
    for _ in 1..if dataset.has_hidden_structure() { STARTS } else { 1 } {
        if best.log_likelihood > super::ceiling(data) - 0.01 {
            break;
        }
        let start = (0..constraints).map(|_| 5.0 * f64::from(random.uniform())).collect();
        let other = descend(&mut likelihood, settings, start)?;
        if other.objective < best.objective - 1e-6 {
            best = other;
        }
    }
    Ok(best)
}

/// One search, from `weights`.
fn descend(likelihood: &mut Likelihood, settings: &Settings, mut weights: Vec<f64>) -> Result<Fit> {
    let widest = (0..weights.len())
        .map(|constraint| settings.prior(constraint).variance)
        .fold(0.0, f64::max);
    let curvature: Vec<f64> = likelihood.rows.scales().iter().map(|scale| scale * scale).collect();
    let search = lbfgs::Settings {
        curvature: Some(&curvature),
        bounds: Some(settings.bounds()),
        memory: 30,
        // A slope times the variance bounds how far a weight is from its optimum.
        gradient_tolerance: (1e-4 / widest).clamp(1e-8, 1e-6),
        ..lbfgs::Settings::default()
    };
    let objective = |weights: &[f64], gradient: &mut [f64]| {
        let mut value = likelihood.loss(weights);
        likelihood.gradient(gradient);
        for (constraint, (weight, slope)) in weights.iter().zip(gradient).enumerate() {
            let Prior { mean, variance } = settings.prior(constraint);
            value += (weight - mean).powi(2) / (2.0 * variance);
            *slope += (weight - mean) / variance;
        }
        value
    };
    let (end, stop) =
        lbfgs::minimise(&mut weights, &search, objective, |_, _| ControlFlow::Continue(()));
    if stop == Stop::NotFinite {
        return Err(Error::input(stop.to_string(), "use smaller values, marks or frequencies"));
    }
    let log_likelihood = -likelihood.loss(&weights);
    Ok(Fit { weights, log_likelihood, objective: end.value, iterations: end.iterations, stop })
}

/// The probability of each candidate of each tableau.
pub fn probabilities(dataset: &Dataset, weights: &[f64]) -> Vec<Vec<f64>> {
    let mut shares = dataset.per_candidate(0.0);
    for (tableau, shares) in dataset.tableaux.iter().zip(&mut shares) {
        tableau.view().score_each(weights, shares);
        likelihood::normalise(shares);
    }
    shares
}

/// The log likelihood of the data. It stays finite where a probability rounds to 0.
pub fn log_likelihood(dataset: &Dataset, weights: &[f64]) -> f64 {
    -Likelihood::new(dataset, &dataset.data).loss(weights)
}
