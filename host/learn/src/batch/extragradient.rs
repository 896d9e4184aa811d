//! The dual extragradient method of Taskar, Lacoste-Julien and Jordan (2006).
//!
//! The margin loss is a game between the weights and each example's distribution over outputs.
//! Both players look one step ahead, then step along the gradient that they saw there: the weights
//! in Euclidean steps, the distributions in entropic ones. Those add part scores, which are linear
//! in the weights, so one running sum of weights stands for all the distributions.

use super::problem::{Mixture, add, blend, minus};
use super::{Problem, Record};
use crate::maths::lbfgs::dot;
use rankle_data::Result;

/// Where both players stand.
struct Play {
    weights: Vec<f64>,
    /// The weights and the price of cost that give the distributions.
    summed: Vec<f64>,
    price: f64,
    mixture: Mixture,
}

impl Play {
    /// The Kullback-Leibler divergence of its distributions from those of `other`.
    fn divergence(&self, other: &Self) -> f64 {
        let Mixture { log_mass, cost, pull } = &self.mixture;
        let lead =
            (self.price - other.price) * cost - dot(&minus(&self.summed, &other.summed), pull);
        lead - log_mass + other.mixture.log_mass
    }
}

struct Game<'a> {
    problem: &'a Problem<'a>,
    /// How much each weight resists a step: those of large or common features move less.
    inertia: Vec<f64>,
}

impl Game<'_> {
    /// A step of this size from `from`, along the gradients at `at`.
    fn step(&self, from: &Play, at: &Play, size: f64) -> Result<Play> {
        let Problem { c, floor, centre, .. } = self.problem;
        let moved = |(index, (pull, inertia)): (usize, (&f64, &f64))| {
            let force = pull + c * centre[index];
            ((inertia * from.weights[index] + size * force) / (inertia + size * c)).max(*floor)
        };
        let forces = at.mixture.pull.iter().zip(&self.inertia).enumerate();
        let (mut summed, price) = (from.summed.clone(), from.price + size);
        add(&mut summed, size, &at.weights);
        let mixture = self.problem.mixture(&summed, price)?;
        Ok(Play { weights: forces.map(moved).collect(), summed, price, mixture })
    }

    fn distance(&self, a: &Play, b: &Play) -> f64 {
        let differences = minus(&a.weights, &b.weights).into_iter().zip(&self.inertia);
        differences.map(|(by, inertia)| inertia * by * by / 2.0).sum::<f64>() + a.divergence(b)
    }

    /// Whether the gradients changed little enough along a step for it to be safe.
    fn allows(&self, [here, ahead, next]: [&Play; 3], size: f64) -> bool {
        let pull = |a: &Play, b: &Play| minus(&a.mixture.pull, &b.mixture.pull);
        let surprise = dot(&pull(here, ahead), &minus(&ahead.weights, &next.weights))
            + dot(&pull(ahead, next), &minus(&ahead.weights, &here.weights));
        let rounding = 1e-12 * (next.mixture.log_mass.abs() + next.price * next.mixture.cost);
        size * surprise <= self.distance(ahead, here) + self.distance(next, ahead) + rounding
    }
}

pub(super) fn train(problem: &Problem<'_>, record: &mut Record<'_>) -> Result<()> {
    let inertia = problem
        .sizes
        .squares
        .iter()
        .map(|square| (problem.c * (problem.c + square)).sqrt())
        .collect();
    let (game, zeros) = (Game { problem, inertia }, problem.zeros());
    let mixture = problem.mixture(&zeros, f64::MIN_POSITIVE)?;
    let mut here =
        Play { weights: problem.centre.clone(), summed: zeros.clone(), price: 0.0, mixture };
    // It is the mean of the plays that is sure to converge. Later ones count for more.
    let (mut weights, mut pull, mut cost, mut total) = (here.weights.clone(), zeros, 0.0, 0.0);
    let (mut size, mut taken) = (0.01, 0u64);
    record.reach(&weights, problem.objective(&weights)?);
    while record.goes_on() {
        let ahead = game.step(&here, &here, size)?;
        let next = game.step(&here, &ahead, size)?;
        if !game.allows([&here, &ahead, &next], size) {
            size /= 2.0;
            continue;
        }
        let importance = size * next.price * next.price;
        total += importance;
        weights = blend(&weights, importance / total, &ahead.weights);
        pull = blend(&pull, importance / total, &ahead.mixture.pull);
        cost += importance / total * (ahead.mixture.cost - cost);
        record.prove(cost - problem.conjugate(&pull));
        (here, size, taken) = (next, (size * 1.05).min(1e6), taken + 1);
        if taken.is_multiple_of(8) {
            record.reach(&weights, problem.objective(&weights)?);
        }
    }
    record.reach(&weights, problem.objective(&weights)?);
    Ok(())
}
