//! The settings of a fit, and the search for the maximum a posteriori weights.

use super::Likelihood;
use crate::maths::lbfgs::{self, Stop};
use crate::maths::penalised::{Optimum, Penalised, Penalty};
use rankle::Random;
use rankle_data::choice::{NameOf, by_name};
use rankle_data::dataset::Prior;
use rankle_data::files::{self, Spread};
use rankle_data::{Dataset, Error, Input, Result, Watcher};
use schemars::JsonSchema;
use serde::Deserialize;

/// The limit on searches (one, plus random restarts) when hidden structure creates local minima.
const MOST_SEARCHES: usize = 12;
/// Restarts end early after this many searches, if all reached the same objective and together they
/// visited over [`MANY_FEATURES`] features of structures other than listed tableaux.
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
    #[schemars(with = "NameOf<Spread>", extend("requires" = "priors", "value" = "KIND"))]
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
    /// A prior for each weight. If empty, every weight has [`Prior::WEAK`].
    pub priors: Vec<Prior>,
    /// Whether a weight may fall below 0.
    pub allow_negative: bool,
    /// The most that a weight may be.
    pub upper_bound: Option<f64>,
    /// The starting weights of a single search. If empty, the fit chooses starts and may restart.
    pub start: Vec<f64>,
    /// The seed of the random starts that hidden structure calls for.
    pub seed: u64,
    /// Stop once the duality gap is below this fraction of the objective. Without it, a search goes
    /// on until the gradient vanishes.
    pub tolerance: Option<f64>,
    /// The limit on the iterations of one search. `None` means 10,000.
    pub iterations: Option<usize>,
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

    /// The `[lower, upper]` bounds on every weight.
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
        // By strong convexity, variance × |gradient| bounds the weights' distance from the optimum.
        let gradient_tolerance = (1e-4 / widest.unwrap_or(Prior::WEAK.variance)).clamp(1e-8, 1e-6);
        lbfgs::Settings { bounds, iterations, gradient_tolerance, memory: 30, ..usual }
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
    /// Finds the maximum a posteriori weights. `watcher` is told the iterations.
    ///
    /// Under hidden structure the objective may have several minima, so unless a start is given
    /// the best of several searches is kept.
    pub fn maximise(&mut self, settings: &Settings, watcher: Watcher<'_>) -> Result<Optimum> {
        settings.check(self.weights)?;
        if !settings.start.is_empty() {
            return self.search(settings, settings.start.clone(), 0, watcher);
        }
        let means = (0..self.weights).map(|index| settings.prior(index).mean).collect();
        let mut best = self.search(settings, means, 0, watcher)?;
        let (mut random, mut iterations) = (Random::new(settings.seed), best.iterations as u64);
        let (features, mut all_agree) =
            (self.cases.as_ref().map_or(0, |all| all.sizes.total), true);
        for searches in 1..if self.is_hidden { MOST_SEARCHES } else { 1 } {
            let is_enough = searches >= AGREEING_SEARCHES && iterations * features > MANY_FEATURES;
            if is_enough && all_agree || best.log_likelihood > self.ceiling - 0.01 {
                break;
            }
            let start = (0..self.weights).map(|_| 5.0 * f64::from(random.uniform())).collect();
            let other = self.search(settings, start, iterations, watcher)?;
            iterations += other.iterations as u64;
            let margin = 0.01 + settings.tolerance.unwrap_or(0.0) * best.objective.abs();
            all_agree &= (other.objective - best.objective).abs() < margin;
            if other.objective < best.objective - 1e-6 {
                best = other;
            }
        }
        Ok(best)
    }

    /// One L-BFGS search from `weights`. `watcher` is told the iterations, counted from `earlier`.
    fn search(
        &mut self,
        settings: &Settings,
        weights: Vec<f64>,
        earlier: u64,
        watcher: Watcher<'_>,
    ) -> Result<Optimum> {
        let curvature = match (&self.tableaux, &self.cases) {
            (None, Some(all)) => {
                all.sizes.curvature(|index| settings.prior(index).variance.recip())
            }
            _ => self.scales().iter().map(|scale| scale * scale).collect(),
        };
        let penalised = Penalised {
            penalty: Penalty::Gaussian(&settings.priors),
            search: lbfgs::Settings { curvature: Some(&curvature), ..settings.search() },
            tolerance: settings.tolerance,
            is_convex: !self.is_hidden,
        };
        let loss = &mut |weights: &[f64], gradient: &mut [f64]| self.loss(weights, gradient);
        let optimum = penalised.minimise(weights, loss, earlier, watcher)?;
        if optimum.stop == Stop::NotFinite {
            let mend = "use smaller values, marks or frequencies";
            return Err(Error::input(optimum.stop.to_string(), mend));
        }
        Ok(optimum)
    }
}
