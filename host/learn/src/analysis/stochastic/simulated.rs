//! Maximum likelihood where probabilities can only be estimated: the method of simulated scores
//! (Hajivassiliou and McFadden 1998), with Gauss-Newton steps.
//!
//! Each step is damped in proportion to the sampling error of the gradient. The result is the mean
//! of the last iterates (Polyak averaging), which cancels most of that error.

use super::fit::{Found, Prior, Settings};
use super::scores::{Sampler, samplers};
use crate::maths::lbfgs;
use rankle::Grammar;
use rankle_data::{Dataset, Order, Result, Watcher};
use rayon::prelude::*;

/// The steps of the three phases: a trial from each start, a climb from the best, and averaging.
const TRIAL_STEPS: usize = 25;
const CLIMBING_STEPS: usize = 50;
const AVERAGED_STEPS: usize = 30;
/// The damping is set so that sampling error alone moves a mean about this far in one step.
const CLIMBING_JITTER: f64 = 0.4;
const AVERAGED_JITTER: f64 = 0.15;
/// The draws for one step: `DRAWS_EACH` per observation, clamped to the range `DRAWS`.
const DRAWS_EACH: f64 = 10.0;
const DRAWS: [f64; 2] = [5_000.0, 50_000.0];
/// The approximate limit on the sampling time of one step, in nanoseconds.
const MOST_WORK: f64 = 2.5e7;
/// The minimum number of draws that a tableau gets in one step.
const FEWEST_DRAWS: f64 = 20.0;
/// The surprisal that stands in for infinity, for a form that wins no draw.
const HOPELESS: f64 = 50.0;

/// Takes a few steps from each of `starts`, and continues from the best until convergence.
pub(super) fn maximise(
    dataset: &Dataset,
    settings: &Settings,
    starts: Vec<Vec<f64>>,
    prior: &Prior<'_>,
    watcher: Watcher<'_>,
) -> Result<Found> {
    if dataset.lacks_inputs() {
        let cause = "stochastic-ml cannot simulate forms whose input is unknown";
        return Err(rankle_data::Error::usage(cause, "use <option:learner=gla> or lbfgs"));
    }
    let mut memory = Vec::new();
    let prepared = dataset.prepare(settings.theory, &mut memory)?;
    let (samplers, mut impossible) = samplers(dataset, &prepared, settings.theory, settings.seed);
    let total = (starts.len() * TRIAL_STEPS + CLIMBING_STEPS + AVERAGED_STEPS) as u64;
    let mut search = Search { samplers, settings, prior, steps: 0, total, watcher };

    let mut best: Option<(Vec<f64>, Loss)> = None;
    for mut means in starts {
        means.iter_mut().for_each(|mean| *mean = mean.max(prior.floor));
        let means = search.climb(means, TRIAL_STEPS, CLIMBING_JITTER, 0.4)?;
        let loss = search.estimate(&means, 2.0)?;
        if best.as_ref().is_none_or(|(_, best)| loss.value < best.value - best.error) {
            best = Some((means, loss));
        }
    }
    let (means, _) = best.expect("there is a start");
    let means = search.climb(means, CLIMBING_STEPS, CLIMBING_JITTER, 1.0)?;
    let before = search.estimate(&means, 2.0)?;
    let means = search.climb(means, AVERAGED_STEPS, AVERAGED_JITTER, 2.0)?;
    let after = search.estimate(&means, 2.0)?;

    let mut loss = after.value;
    let forms = search.samplers.iter().flat_map(|sampler| &sampler.forms);
    for form in forms.filter(|form| form.estimate.is_none()) {
        impossible.extend(&form.data);
        loss -= HOPELESS * form.frequency;
    }
    impossible.order();
    let converged = before.value - after.value < (0.01 * loss).max(2.0) + 3.0 * after.error;
    Ok(Found { means, loss, impossible, converged })
}

/// An estimate of minus the log likelihood.
#[derive(Clone, Copy)]
struct Loss {
    value: f64,
    /// An upper estimate of the standard error of `value`.
    error: f64,
}

struct Search<'a> {
    samplers: Vec<Sampler<'a>>,
    settings: &'a Settings,
    prior: &'a Prior<'a>,
    steps: u64,
    total: u64,
    watcher: Watcher<'a>,
}

impl Search<'_> {
    /// Takes `steps` steps, and returns the mean of the later iterates. A step that raises the loss
    /// by over three standard errors is rejected, and the damping rises (Levenberg-Marquardt).
    fn climb(
        &mut self,
        start: Vec<f64>,
        steps: usize,
        jitter: f64,
        effort: f64,
    ) -> Result<Vec<f64>> {
        let (mut loss, mut damping_factor) = (self.estimate(&start, effort)?, 1.0);
        let mut path = vec![start];
        for _ in 0..steps {
            let here = &path[path.len() - 1];
            let next = self.step(here, jitter, damping_factor)?;
            let new = self.estimate(&next, effort)?;
            if new.value > loss.value + 3.0 * loss.error {
                (loss, damping_factor) = (self.estimate(here, effort)?, damping_factor * 4.0);
            } else {
                (loss, damping_factor) = (new, (damping_factor / 1.5).max(1.0));
                path.push(next);
            }
            self.steps += 1;
            self.watcher.report(self.steps, Some(self.total));
        }
        let kept = if jitter == AVERAGED_JITTER { path.len() * 4 / 5 } else { path.len() / 5 };
        let later = &path[path.len() - kept.max(1)..];
        let mean = |at| later.iter().map(|means| means[at]).sum::<f64>() / later.len() as f64;
        Ok((0..later[0].len()).map(mean).collect())
    }

    /// Renews every form's estimate at `means`, and returns the loss. A tableau's draws are
    /// proportional to `effort` × its frequency^0.75.
    fn estimate(&mut self, means: &[f64], effort: f64) -> Result<Loss> {
        let Settings { theory, noise, .. } = *self.settings;
        let values: Vec<f32> = means.iter().map(|&mean| mean as f32 * noise).collect();
        let grammar = Grammar::new(theory, &values)?.with_noise(noise)?;
        let sum = |of: &dyn Fn(&Sampler<'_>) -> f64| self.samplers.iter().map(of).sum::<f64>();
        let share = |sampler: &Sampler<'_>| sampler.frequency().powf(0.75);
        let affordable = MOST_WORK / sum(&|sampler| share(sampler) * sampler.cost());
        let wanted = (DRAWS_EACH * sum(&|sampler| sampler.frequency())).clamp(DRAWS[0], DRAWS[1]);
        let rate = effort * affordable.min(wanted / sum(&share));
        self.samplers.par_iter_mut().try_for_each(|sampler| {
            sampler.estimate(&grammar, (rate * share(sampler)).max(FEWEST_DRAWS) as usize)
        })?;
        let (mut value, mut variance) = (self.prior.penalty(means, &mut means.to_vec()), 0.0);
        for form in self.samplers.iter().flat_map(|sampler| &sampler.forms) {
            let estimate = form.estimate.as_ref();
            value += form.frequency * estimate.map_or(HOPELESS, |one| one.surprisal.min(HOPELESS));
            variance += form.frequency.powi(2) * estimate.map_or(0.0, |one| one.variance);
        }
        Ok(Loss { value, error: variance.sqrt() })
    }

    /// Minimises a damped quadratic model of the loss, from the latest estimates, made at `here`.
    ///
    /// Surprisal s is modelled as s · exp(−gain / s) to second order, where gain = score · step.
    fn step(&self, here: &[f64], jitter: f64, damping_factor: f64) -> Result<Vec<f64>> {
        let terms = || {
            self.samplers.iter().flat_map(|sampler| {
                sampler.forms.iter().filter_map(|form| {
                    Some((sampler.varying.as_slice(), form.frequency, form.estimate.as_ref()?))
                })
            })
        };
        let (mut damping, mut curvature) = (vec![0.0; here.len()], vec![0.0; here.len()]);
        for (varying, frequency, estimate) in terms() {
            for (&constraint, partial) in varying.iter().zip(&estimate.score) {
                damping[constraint] += frequency.powi(2) * estimate.variance;
                curvature[constraint] += frequency * partial.powi(2) / estimate.surprisal;
            }
        }
        for (damping, curvature) in damping.iter_mut().zip(&mut curvature) {
            *damping = damping_factor * (damping.sqrt() / jitter + 1e-4);
            *curvature += *damping;
        }
        let model = &mut |means: &[f64], gradient: &mut [f64]| {
            let mut value = self.prior.penalty(means, gradient);
            let moved: Vec<f64> = means.iter().zip(here).map(|(new, old)| new - old).collect();
            for ((partial, moved), damping) in gradient.iter_mut().zip(&moved).zip(&damping) {
                *partial += damping * moved;
                value += damping * moved * moved / 2.0;
            }
            for (varying, frequency, estimate) in terms() {
                let scores = || varying.iter().zip(&estimate.score);
                let gain: f64 = scores().map(|(&at, partial)| partial * moved[at]).sum();
                value += frequency * gain * (gain / (2.0 * estimate.surprisal) - 1.0);
                let derivative = frequency * (gain / estimate.surprisal - 1.0);
                scores().for_each(|(&at, partial)| gradient[at] += derivative * partial);
            }
            Ok(value)
        };
        let search = lbfgs::Settings {
            bounds: Some([self.prior.floor, f64::INFINITY]),
            curvature: Some(&curvature),
            iterations: 40,
            value_tolerance: 1e-4,
            ..lbfgs::Settings::default()
        };
        let mut next = here.to_vec();
        lbfgs::minimise(&mut next, &search, self.watcher, model, &mut |_| false)?;
        Ok(next)
    }
}
