//! Exponentiated gradient in batch mode, with Nesterov's acceleration.
//!
//! Each step multiplies an example's dual by the exponential of its gradient, which is linear in
//! the weights. After any number of steps the dual is thus the distribution that the mean of the
//! weights so far gives, at a falling temperature, and nothing need be kept for each example.

use super::problem::blend;
use super::{Loss, Problem, Record};
use crate::maths::lbfgs::dot;
use rankle_data::Result;

/// The mean of the dual points so far.
struct Mean {
    /// The sum of the step sizes.
    steps: f64,
    /// The mean of the weights at which gradients were taken.
    weights: Vec<f64>,
    /// The pull of the mean dual point.
    pull: Vec<f64>,
    /// The linear term of the dual there: the expected cost, or a lower bound on the entropy.
    gain: f64,
    /// The pull of the latest dual point.
    latest: Vec<f64>,
}

pub(super) fn train(problem: &Problem<'_>, record: &mut Record<'_>) -> Result<()> {
    let (zeros, is_log) = (problem.zeros(), problem.loss == Loss::Log);
    record.reach(&problem.centre, problem.objective(&problem.centre)?);
    let uniform = problem.mixture(&zeros, 0.0)?;
    let mut mean =
        Mean { steps: 0.0, weights: zeros.clone(), pull: zeros, gain: 0.0, latest: uniform.pull };
    let mut rate = problem.c / (problem.c + problem.sizes.squares.iter().sum::<f64>());
    let mut taken = 0u64;
    while record.goes_on() {
        let step = (rate + (rate * rate + 4.0 * rate * mean.steps).sqrt()) / 2.0;
        let (steps, share) = (mean.steps + step, step / (mean.steps + step));
        let ahead = problem.weights(&blend(&mean.pull, share, &mean.latest));
        let weights = blend(&mean.weights, share, &ahead);
        let cold = if is_log { steps / (1.0 + steps) } else { steps };
        let cooled: Vec<f64> = weights.iter().map(|weight| cold * weight).collect();
        let next = problem.mixture(&cooled, if is_log { 0.0 } else { cold })?;
        let gain = if is_log { next.log_mass + dot(&cooled, &next.pull) } else { next.cost };
        let (gain, pull) =
            (mean.gain + share * (gain - mean.gain), blend(&mean.pull, share, &next.pull));

        // The step was short enough if the dual keeps up with the smoothed objective.
        let dual = gain - problem.conjugate(&pull);
        let smoothed = problem.penalty(&weights) + next.log_mass / cold - uniform.log_mass / steps;
        if smoothed > dual + 1e-12 * dual.abs() {
            rate /= 2.0;
            continue;
        }
        rate *= 1.05;
        record.prove(dual);
        mean = Mean { steps, weights, pull, gain, latest: next.pull };
        taken += 1;
        if taken.is_multiple_of(8) {
            record.reach(&mean.weights, problem.objective(&mean.weights)?);
        }
    }
    record.reach(&mean.weights, problem.objective(&mean.weights)?);
    Ok(())
}
