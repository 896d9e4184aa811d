//! The dual extragradient method of Taskar, Lacoste-Julien and Jordan (2006).
//!
//! The margin loss is a saddle-point problem: minimise over the weights, and maximise over each
//! example's distribution on its outputs. Each iteration takes a trial step, and then the real step
//! with the gradients at the trial point. The weights take Euclidean steps, and the distributions
//! take entropic (mirror ascent) steps. Those add scores that are linear in the weights, so one
//! running sum of weights represents all the distributions.

use super::problem::{DualPoint, add, lerp, minus};
use super::{Monitor, Problem};
use crate::maths::lbfgs::dot;
use rankle_data::Result;

/// A primal-dual point.
struct Iterate {
    weights: Vec<f64>,
    /// Σ step size × weights over past steps. With `cost_scale`, it defines the distributions of `dual`.
    summed: Vec<f64>,
    cost_scale: f64,
    dual: DualPoint,
}

impl Iterate {
    /// The Kullback-Leibler divergence KL(self ‖ other) between the two points' distributions.
    fn divergence(&self, other: &Self) -> f64 {
        let DualPoint { log_mass, cost, residual } = &self.dual;
        let lead = (self.cost_scale - other.cost_scale) * cost
            - dot(&minus(&self.summed, &other.summed), residual);
        lead - log_mass + other.dual.log_mass
    }
}

struct SaddleProblem<'a> {
    problem: &'a Problem<'a>,
    /// A diagonal metric for the weights' steps: a weight with large or frequent features moves
    /// less.
    metric: Vec<f64>,
}

impl SaddleProblem<'_> {
    /// A proximal step of `size` from `from`, with the gradients taken at `at`.
    fn step(&self, from: &Iterate, at: &Iterate, size: f64) -> Result<Iterate> {
        let Problem { c, floor, centre, .. } = self.problem;
        let moved = |(index, (residual, metric)): (usize, (&f64, &f64))| {
            let force = residual + c * centre[index];
            ((metric * from.weights[index] + size * force) / (metric + size * c)).max(*floor)
        };
        let forces = at.dual.residual.iter().zip(&self.metric).enumerate();
        let (mut summed, cost_scale) = (from.summed.clone(), from.cost_scale + size);
        add(&mut summed, size, &at.weights);
        let dual = self.problem.dual_point(&summed, cost_scale)?;
        Ok(Iterate { weights: forces.map(moved).collect(), summed, cost_scale, dual })
    }

    /// The Bregman divergence: half the squared distance of the weights in the metric, plus the KL
    /// divergence.
    fn distance(&self, a: &Iterate, b: &Iterate) -> f64 {
        let differences = minus(&a.weights, &b.weights).into_iter().zip(&self.metric);
        differences.map(|(by, metric)| metric * by * by / 2.0).sum::<f64>() + a.divergence(b)
    }

    /// The step-size condition of mirror prox: `size` times the change in the gradients along the
    /// step must not exceed the Bregman divergences.
    fn allows(&self, [here, ahead, next]: [&Iterate; 3], size: f64) -> bool {
        let residual = |a: &Iterate, b: &Iterate| minus(&a.dual.residual, &b.dual.residual);
        let coupling = dot(&residual(here, ahead), &minus(&ahead.weights, &next.weights))
            + dot(&residual(ahead, next), &minus(&ahead.weights, &here.weights));
        let rounding = 1e-12 * (next.dual.log_mass.abs() + next.cost_scale * next.dual.cost);
        size * coupling <= self.distance(ahead, here) + self.distance(next, ahead) + rounding
    }
}

pub(super) fn train(problem: &Problem<'_>, monitor: &mut Monitor<'_>) -> Result<()> {
    let metric = problem
        .sizes
        .squares
        .iter()
        .map(|square| (problem.c * (problem.c + square)).sqrt())
        .collect();
    let (saddle, zeros) = (SaddleProblem { problem, metric }, problem.zeros());
    let dual = problem.dual_point(&zeros, f64::MIN_POSITIVE)?;
    let mut here =
        Iterate { weights: problem.centre.clone(), summed: zeros.clone(), cost_scale: 0.0, dual };
    // Only the average of the iterates is sure to converge. The average favours later iterates.
    let (mut weights, mut residual, mut cost, mut total) = (here.weights.clone(), zeros, 0.0, 0.0);
    let (mut size, mut taken) = (0.01, 0u64);
    monitor.record(&weights, problem.objective(&weights)?);
    while monitor.next_epoch()? {
        let ahead = saddle.step(&here, &here, size)?;
        let next = saddle.step(&here, &ahead, size)?;
        if !saddle.allows([&here, &ahead, &next], size) {
            size /= 2.0;
            continue;
        }
        let importance = size * next.cost_scale * next.cost_scale;
        total += importance;
        weights = lerp(&weights, importance / total, &ahead.weights);
        residual = lerp(&residual, importance / total, &ahead.dual.residual);
        cost += importance / total * (ahead.dual.cost - cost);
        monitor.raise_bound(cost - problem.conjugate(&residual));
        (here, size, taken) = (next, (size * 1.05).min(1e6), taken + 1);
        if taken.is_multiple_of(8) {
            monitor.record(&weights, problem.objective(&weights)?);
        }
    }
    monitor.record(&weights, problem.objective(&weights)?);
    Ok(())
}
