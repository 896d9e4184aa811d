//! Exponentiated gradient in batch mode, with Nesterov's acceleration.
//!
//! Each step multiplies an example's dual distribution by the exponential of its gradient, which is
//! linear in the weights. So the dual is always the Gibbs distribution of the averaged weights, at
//! a falling temperature, and no dual variables need be stored.

use super::problem::lerp;
use super::{Loss, Monitor, Problem};
use crate::maths::lbfgs::dot;
use rankle_data::Result;

/// The running average of the dual points, weighted by step size.
struct Mean {
    /// The sum of the step sizes.
    steps: f64,
    /// The mean of the weights at which gradients were taken.
    weights: Vec<f64>,
    /// The feature residual of the averaged dual point: see
    /// [`super::problem::DualPoint::residual`].
    residual: Vec<f64>,
    /// The dual objective's first term at the averaged point: the expected cost (margin loss), or a lower
    /// bound on the entropy (log loss).
    gain: f64,
    /// The feature residual of the latest dual point.
    latest: Vec<f64>,
}

pub(super) fn train(problem: &Problem<'_>, monitor: &mut Monitor<'_>) -> Result<()> {
    let (zeros, is_log) = (problem.zeros(), problem.loss == Loss::Log);
    monitor.record(&problem.centre, problem.objective(&problem.centre)?);
    let uniform = problem.dual_point(&zeros, 0.0)?;
    let (weights, residual, latest) = (zeros.clone(), zeros, uniform.residual);
    let mut mean = Mean { steps: 0.0, weights, residual, gain: 0.0, latest };
    let mut rate = problem.c / (problem.c + problem.sizes.squares.iter().sum::<f64>());
    let mut taken = 0u64;
    while monitor.next_epoch()? {
        let step = (rate + (rate * rate + 4.0 * rate * mean.steps).sqrt()) / 2.0;
        let (steps, share) = (mean.steps + step, step / (mean.steps + step));
        let ahead = problem.weights(&lerp(&mean.residual, share, &mean.latest));
        let weights = lerp(&mean.weights, share, &ahead);
        let inverse_temperature = if is_log { steps / (1.0 + steps) } else { steps };
        let scaled: Vec<f64> = weights.iter().map(|weight| inverse_temperature * weight).collect();
        let next = problem.dual_point(&scaled, if is_log { 0.0 } else { inverse_temperature })?;
        let gain = if is_log { next.log_mass + dot(&scaled, &next.residual) } else { next.cost };
        let (gain, residual) =
            (mean.gain + share * (gain - mean.gain), lerp(&mean.residual, share, &next.residual));

        // Nesterov's excessive gap condition: accept the step only if smoothed primal ≤ dual.
        // Otherwise halve the rate.
        let dual = gain - problem.conjugate(&residual);
        let smoothed = problem.penalty(&weights) + next.log_mass / inverse_temperature
            - uniform.log_mass / steps;
        if smoothed > dual + 1e-12 * dual.abs() {
            rate /= 2.0;
            continue;
        }
        rate *= 1.05;
        monitor.raise_bound(dual);
        mean = Mean { steps, weights, residual, gain, latest: next.residual };
        taken += 1;
        if taken.is_multiple_of(8) {
            monitor.record(&mean.weights, problem.objective(&mean.weights)?);
        }
    }
    monitor.record(&mean.weights, problem.objective(&mean.weights)?);
    Ok(())
}
