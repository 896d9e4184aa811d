//! Minimises `J(w) = loss(w) + penalty(w)` by L-BFGS, and bounds the minimum from below.
//!
//! A convex loss lies above its tangent plane at any point. So the minimum of that plane plus the
//! penalty, which has a closed form, is a lower bound on `J`, and `J` minus it is a duality gap.

use super::lbfgs::{self, Function, Stop};
use rankle_data::dataset::Prior;
use rankle_data::{Result, Watcher};
use std::cell::Cell;

/// The most probable weights that were found.
#[derive(Clone, Debug, PartialEq)]
pub struct Optimum {
    /// The weights.
    pub weights: Vec<f64>,
    /// The log likelihood of the data, without the prior.
    pub log_likelihood: f64,
    /// What was minimised: the prior's penalty minus the log likelihood.
    pub objective: f64,
    /// A proven lower bound on the objective's minimum. It is `None` if the objective is not convex
    /// (hidden structure), or if no finite bound was found.
    pub lower_bound: Option<f64>,
    /// The iterations of the search that found the weights.
    pub iterations: usize,
    /// Why the search that found `weights` ended.
    pub stop: Stop,
}

/// The regularisation term of an objective.
#[derive(Clone, Copy)]
pub(crate) enum Penalty<'a> {
    /// `Σ (w − mean)² / (2 variance)`. Weights past the end of the slice have [`Prior::WEAK`].
    Gaussian(&'a [Prior]),
    /// `c/2 · Σ w² + l1 · Σ |w|`.
    ElasticNet { c: f64, l1: f64 },
}

impl Penalty<'_> {
    /// Adds the gradient of the quadratic term to `gradient`, which holds that of `loss`. Returns
    /// that term, and a lower bound on `J` within `bounds` that holds if the loss is convex.
    pub fn add(
        self,
        loss: f64,
        weights: &[f64],
        gradient: &mut [f64],
        bounds: Option<[f64; 2]>,
    ) -> (f64, f64) {
        match self {
            Self::Gaussian(priors) => {
                let [lower, upper] = bounds.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
                let (mut penalty, mut gap) = (0.0, 0.0);
                for (index, (weight, partial)) in weights.iter().zip(gradient).enumerate() {
                    let Prior { mean, variance } = *priors.get(index).unwrap_or(&Prior::WEAK);
                    penalty += (weight - mean).powi(2) / (2.0 * variance);
                    *partial += (weight - mean) / variance;
                    gap += decrease(*partial, variance.recip(), [lower - weight, upper - weight]);
                }
                (penalty, loss + penalty - gap)
            }
            Self::ElasticNet { c, l1 } => {
                // bound = loss − Σ (g w + max(|g| − l1, 0)² / 2c), where g is the loss's gradient.
                let (mut squares, mut bound) = (0.0, loss);
                for (weight, partial) in weights.iter().zip(gradient) {
                    let excess = (partial.abs() - l1).max(0.0);
                    bound -= *partial * weight + excess * excess * (0.5 / c);
                    squares += weight * weight;
                    *partial += c * weight;
                }
                (c / 2.0 * squares, bound)
            }
        }
    }
}

/// A penalty, and how to search for the minimum of a loss plus that penalty.
pub(crate) struct Penalised<'a> {
    pub penalty: Penalty<'a>,
    pub search: lbfgs::Settings<'a>,
    /// Also stop once the duality gap is below this fraction of the lower bound.
    pub tolerance: Option<f64>,
    /// Whether the loss is convex. If false, the gap is only a stopping heuristic and gives no bound.
    pub is_convex: bool,
}

impl Penalised<'_> {
    /// Searches from `weights`. `loss` is minus a log likelihood. `watcher` is told the iterations,
    /// counted from `earlier`.
    pub fn minimise(
        &self,
        mut weights: Vec<f64>,
        loss: Function<'_>,
        earlier: u64,
        watcher: Watcher<'_>,
    ) -> Result<Optimum> {
        let l1 = if let Penalty::ElasticNet { l1, .. } = self.penalty { l1 } else { 0.0 };
        let (search, best) = (lbfgs::Settings { l1, ..self.search }, Cell::new(f64::NEG_INFINITY));
        let objective = &mut |weights: &[f64], gradient: &mut [f64]| {
            let loss = loss(weights, gradient)?;
            let (penalty, bound) = self.penalty.add(loss, weights, gradient, search.bounds);
            if !self.is_convex || bound.is_finite() && bound > best.get() {
                best.set(bound);
            }
            Ok(loss + penalty)
        };
        let (end, stop) = lbfgs::minimise(&mut weights, &search, watcher, objective, &mut |now| {
            watcher.report(earlier + now.iterations as u64, None);
            let gap = now.value - best.get();
            self.tolerance.is_some_and(|share| gap.is_finite() && gap < share * best.get().abs())
        })?;
        let (quadratic, _) = self.penalty.add(0.0, &weights, &mut weights.clone(), None);
        Ok(Optimum {
            log_likelihood: quadratic + search.l1_penalty(&weights) - end.value,
            weights,
            objective: end.value,
            lower_bound: Some(best.get()).filter(|bound| bound.is_finite() && self.is_convex),
            iterations: end.iterations,
            stop: if stop == Stop::Asked { Stop::Settled } else { stop },
        })
    }
}

/// The largest decrease of the parabola `derivative · t + curvature/2 · t²`, for `least ≤ t ≤ most`.
#[inline]
pub(crate) fn decrease(derivative: f64, curvature: f64, [least, most]: [f64; 2]) -> f64 {
    let step = (-derivative / curvature).max(least).min(most);
    -step * (derivative + curvature / 2.0 * step)
}
