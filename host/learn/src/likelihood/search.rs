//! The prior, and the search for the weights that are most probable under it.

use super::Likelihood;
use crate::maths::lbfgs::{self, Stop};
use rankle::Random;
use rankle_data::choice::{NameOf, by_name};
use rankle_data::dataset::Prior;
use rankle_data::files::{self, Spread};
use rankle_data::{Dataset, Error, Input, Result, Watcher};
use schemars::JsonSchema;
use serde::Deserialize;
use std::cell::Cell;
use std::ops::ControlFlow;

/// The most searches under hidden structure, where the objective has local minima.
const MOST_SEARCHES: usize = 12;
/// So many searches are enough if they end at one objective and have visited [`MANY_FEATURES`]
/// outside the fast path.
const AGREEING_SEARCHES: usize = 3;
const MANY_FEATURES: u64 = 10_000_000;

/// The priors as a user gives them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Priors {
    /// MaxEnt: the variance of the normal prior on each weight [default: 100000]
    #[schemars(extend("heading" = "Likelihood", "value" = "V", "exclusiveMinimum" = 0))]
    pub sigma2: Option<f64>,
    /// MaxEnt: a table of constraint, mean and spread, for those that have a prior of their own.
    #[serde(rename = "priors")]
    pub file: Option<Input>,
    /// What the last column of <option:priors> holds, if its header does not say.
    #[serde(rename = "prior-spread", deserialize_with = "by_name")]
    #[schemars(with = "NameOf<Spread>", extend("requires" = "priors"))]
    pub spread: Option<Spread>,
    /// MaxEnt: the most that a weight may be.
    #[schemars(extend("value" = "W", "exclusiveMinimum" = 0))]
    pub upper_bound: Option<f64>,
}

impl Priors {
    /// The settings that put these priors on the constraints of `dataset`.
    pub fn settings(&self, dataset: &Dataset) -> Result<Settings> {
        let usual = self.sigma2.map_or(Prior::WEAK, Prior::centred);
        let own = match &self.file {
            Some(path) => files::read_priors(path, dataset, self.spread)?,
            None => vec![None; dataset.constraints.len()],
        };
        let priors = own.into_iter().map(|prior| prior.unwrap_or(usual)).collect();
        Ok(Settings { priors, upper_bound: self.upper_bound, ..Settings::default() })
    }
}

/// How to fit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// A prior for each weight, or none for [`Prior::WEAK`] on all.
    pub priors: Vec<Prior>,
    /// Whether a weight may fall below 0.
    pub allow_negative: bool,
    /// The most that a weight may be.
    pub upper_bound: Option<f64>,
    /// The weights from which to search once, or none to let the fit choose.
    pub start: Vec<f64>,
    /// The seed of the random starts that hidden structure calls for.
    pub seed: u64,
    /// Stop once the gradient leaves room for the objective to fall by no more than this share of
    /// it. Without one, a search goes on until the gradient vanishes.
    pub tolerance: Option<f64>,
    /// The most iterations of a search, if not 10,000.
    pub iterations: Option<usize>,
}

/// The most probable weights that were found.
#[derive(Clone, Debug, PartialEq)]
pub struct Optimum {
    /// The weights.
    pub weights: Vec<f64>,
    /// The log likelihood of the data, without the prior.
    pub log_likelihood: f64,
    /// What was minimised: the prior's penalty less the log likelihood.
    pub objective: f64,
    /// The objective is proved to be no lower than this anywhere. Hidden structure allows no proof.
    pub lower_bound: Option<f64>,
    /// The iterations of the search that found the weights.
    pub iterations: usize,
    /// Why that search ended.
    pub stop: Stop,
}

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

    /// The indices of those `weights` that are not at a bound.
    pub(super) fn free(&self, weights: &[f64]) -> Vec<usize> {
        (0..weights.len()).filter(|&index| !self.bounds().contains(&weights[index])).collect()
    }

    fn search(&self) -> lbfgs::Settings<'static> {
        let usual = lbfgs::Settings::default();
        let bounds = Some(self.bounds()).filter(|bounds| bounds.iter().any(|end| end.is_finite()));
        let iterations = self.iterations.unwrap_or(usual.iterations);
        if self.tolerance.is_some() {
            return lbfgs::Settings { bounds, iterations, gradient_tolerance: 0.0, ..usual };
        }
        let widest = self.priors.iter().map(|prior| prior.variance).reduce(f64::max);
        // A slope times the variance bounds how far a weight is from its optimum.
        let gradient_tolerance = (1e-4 / widest.unwrap_or(Prior::WEAK.variance)).clamp(1e-8, 1e-6);
        lbfgs::Settings { bounds, iterations, gradient_tolerance, memory: 30, ..usual }
    }

    /// Adds the slopes of the priors to `gradient`. Returns their penalty, and how far the objective
    /// could fall from here if nothing but they bent it.
    pub(crate) fn penalise(&self, weights: &[f64], gradient: &mut [f64]) -> (f64, f64) {
        let ([lower, upper], mut penalty, mut room) = (self.bounds(), 0.0, 0.0);
        for (index, (weight, slope)) in weights.iter().zip(gradient).enumerate() {
            let Prior { mean, variance } = self.prior(index);
            penalty += (weight - mean).powi(2) / (2.0 * variance);
            *slope += (weight - mean) / variance;
            room += fall(*slope, variance.recip(), [lower - weight, upper - weight]);
        }
        (penalty, room)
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

impl Likelihood<'_> {
    /// Finds the weights that make the data most probable, given the priors. `watcher` is told the
    /// iterations.
    ///
    /// Under hidden structure the objective may have several minima, so unless a start is given
    /// the best of several searches is kept.
    pub fn maximise(&mut self, settings: &Settings, watcher: Watcher<'_>) -> Result<Optimum> {
        settings.check(self.weights)?;
        if !settings.start.is_empty() {
            return self
                .search(settings, settings.start.clone(), &|done| watcher.report(done, None));
        }
        let means = (0..self.weights).map(|index| settings.prior(index).mean).collect();
        let mut best = self.search(settings, means, &|done| watcher.report(done, None))?;
        let (mut random, mut iterations) = (Random::new(settings.seed), best.iterations as u64);
        let (features, mut all_agree) =
            (self.cases.as_ref().map_or(0, |all| all.sizes.total), true);
        for searches in 1..if self.is_hidden { MOST_SEARCHES } else { 1 } {
            let is_enough = searches >= AGREEING_SEARCHES && iterations * features > MANY_FEATURES;
            if is_enough && all_agree || best.log_likelihood > self.ceiling - 0.01 {
                break;
            }
            let start = (0..self.weights).map(|_| 5.0 * f64::from(random.uniform())).collect();
            let other =
                self.search(settings, start, &|done| watcher.report(iterations + done, None))?;
            iterations += other.iterations as u64;
            let margin = 0.01 + settings.tolerance.unwrap_or(0.0) * best.objective.abs();
            all_agree &= (other.objective - best.objective).abs() < margin;
            if other.objective < best.objective - 1e-6 {
                best = other;
            }
        }
        Ok(best)
    }

    /// One search, from `weights`.
    fn search(
        &mut self,
        settings: &Settings,
        mut weights: Vec<f64>,
        watcher: &dyn Fn(u64),
    ) -> Result<Optimum> {
        let curvature = match (&self.tableaux, &self.cases) {
            (None, Some(all)) => {
                all.sizes.curvature(|index| settings.prior(index).variance.recip())
            }
            _ => self.scales().iter().map(|scale| scale * scale).collect(),
        };
        let search = lbfgs::Settings { curvature: Some(&curvature), ..settings.search() };
        // The highest objective that the minimum is known to reach, if the loss is convex.
        let (lowest, is_hidden, mut failure) = (Cell::new(f64::NEG_INFINITY), self.is_hidden, None);
        let objective = |weights: &[f64], gradient: &mut [f64]| match self.loss(weights, gradient) {
            Ok(loss) => {
                let (penalty, room) = settings.penalise(weights, gradient);
                let bound = loss + penalty - room;
                lowest.set(if is_hidden { bound } else { bound.max(lowest.get()) });
                loss + penalty
            }
            // The line search backs away from a failure, unless it comes at the start.
            Err(error) => {
                failure = Some(error);
                f64::INFINITY
            }
        };
        let watch = |_: &[f64], progress: &lbfgs::Progress| {
            watcher(progress.iterations as u64);
            let gap = progress.value - lowest.get();
            let is_near = |share: f64| gap.is_finite() && gap < share * lowest.get().abs();
            match settings.tolerance.is_some_and(is_near) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        let (end, stop) = lbfgs::minimise(&mut weights, &search, objective, watch);
        if stop == Stop::NotFinite {
            let mend = "use smaller values, marks or frequencies";
            return Err(failure.unwrap_or_else(|| Error::input(stop.to_string(), mend)));
        }
        let (penalty, _) = settings.penalise(&weights, &mut vec![0.0; weights.len()]);
        Ok(Optimum {
            weights,
            log_likelihood: penalty - end.value,
            objective: end.value,
            lower_bound: Some(lowest.get()).filter(|bound| bound.is_finite() && !is_hidden),
            iterations: end.iterations,
            stop: if stop == Stop::Asked { Stop::Settled } else { stop },
        })
    }
}

/// How far a step of one weight, between the `steps` that its bounds allow, can lower a parabola
/// with this slope and bend.
#[inline]
pub(crate) fn fall(slope: f64, bend: f64, [least, most]: [f64; 2]) -> f64 {
    let step = (-slope / bend).max(least).min(most);
    -step * (slope + bend / 2.0 * step)
}
