//! Boosting: each round changes the one weight that lowers the exp loss most.
//!
//! This is greedy coordinate descent: a quadratic model of each weight picks the one to change. A
//! round visits only the examples that have that weight's feature, and an epoch has as many rounds
//! as there are weights.

use super::problem::{add, minus};
use super::{Loss, Monitor, Problem};
use crate::maths::shards;
use rankle_data::Result;

/// One example's loss, and its gradient in the scores of the parts.
type Term = (f64, Vec<f64>);

struct Booster<'a> {
    problem: &'a Problem<'a>,
    /// For each weight, the indices of the examples that have its feature.
    users: Vec<Vec<u32>>,
    weights: Vec<f64>,
    terms: Vec<Term>,
    objective: f64,
    gradient: Vec<f64>,
    /// For each weight, a guess at the objective's second derivative.
    curvatures: Vec<f64>,
}

pub(super) fn train(problem: &Problem<'_>, monitor: &mut Monitor<'_>) -> Result<()> {
    let mut booster = Booster::new(problem);
    let (mut refreshed, mut moved) = (booster.refresh(monitor)?, true);
    while moved && refreshed.is_finite() && monitor.next_epoch()? {
        moved = false;
        for _ in 0..booster.weights.len() {
            monitor.watcher.check()?;
            moved |= booster.round()?;
            // The running sums lose precision as a huge objective shrinks, so recompute them when it halves.
            if booster.objective < 0.5 * refreshed {
                refreshed = booster.refresh(monitor)?;
            }
        }
        refreshed = booster.refresh(monitor)?;
    }
    Ok(())
}

impl<'a> Booster<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let zeros = problem.zeros();
        let users = shards::users(zeros.len(), problem.cases.iter().map(|case| case.structure));
        let (weights, gradient, curvatures) = (problem.centre.clone(), zeros.clone(), zeros);
        Self { problem, users, weights, terms: Vec::new(), objective: 0.0, gradient, curvatures }
    }

    fn terms(&self, chosen: &[u32]) -> Result<Vec<Term>> {
        self.problem.map(chosen, |index, buffers| {
            let loss = buffers.smooth(&self.problem.cases[index], Loss::Exp, &self.weights)?;
            Ok((loss, buffers.amounts.clone()))
        })
    }

    /// Recomputes the losses, gradient and curvatures from the weights. Returns the objective.
    fn refresh(&mut self, monitor: &mut Monitor<'_>) -> Result<f64> {
        let problem = self.problem;
        self.terms = self.terms(&(0..problem.cases.len() as u32).collect::<Vec<_>>())?;
        self.objective = problem.penalty(&self.weights);
        let changes = minus(&self.weights, &problem.centre);
        self.gradient = changes.iter().map(|change| problem.c * change).collect();
        self.curvatures.fill(problem.c);
        for (case, (loss, amounts)) in problem.cases.iter().zip(&self.terms) {
            self.objective += loss;
            for (part, amount) in amounts.iter().enumerate() {
                case.structure.features(part, &mut |index, value| {
                    self.gradient[index] += amount * value;
                    self.curvatures[index] += amount.abs() * value * value;
                });
            }
        }
        let gap = problem.duality_gap(&self.weights, &self.gradient);
        monitor.record_with_gap(&self.weights, self.objective, gap);
        Ok(self.objective)
    }

    /// Changes one weight, and tells whether that lowered the objective.
    fn round(&mut self) -> Result<bool> {
        let problem = self.problem;
        let (mut chosen, mut largest) = (0, 0.0);
        let parabolas = self.weights.iter().zip(&self.gradient).zip(&self.curvatures);
        for (index, ((&weight, &partial), &curvature)) in parabolas.enumerate() {
            // The decrease is at most partial² / (2 · curvature). Testing that first avoids most
            // divisions.
            if partial * partial > 2.0 * largest * curvature
                && problem.decrease(weight, partial, curvature) > largest
            {
                (chosen, largest) = (index, problem.decrease(weight, partial, curvature));
            }
        }
        let (old, partial) = (self.weights[chosen], self.gradient[chosen]);
        // Take a Newton step on the chosen weight. If the objective rises, retry with the curvature
        // that the step measured.
        for _ in 0..if largest > 1e-14 * self.objective { 20 } else { 0 } {
            let curvature = self.curvatures[chosen];
            let new = (old - partial / curvature).max(problem.floor);
            self.weights[chosen] = new;
            let terms = self.terms(&self.users[chosen])?;
            let users = self.users[chosen].iter().map(|&user| user as usize);
            let rises = users.clone().zip(&terms).map(|(user, term)| term.0 - self.terms[user].0);
            let changes = new + old - 2.0 * problem.centre[chosen];
            let rise = rises.sum::<f64>() + problem.c / 2.0 * (new - old) * changes;
            let measured = 2.0 * (rise / (new - old) - partial) / (new - old);
            self.curvatures[chosen] = measured.min(10.0 * curvature).max(problem.c);
            if rise < 0.0 {
                self.objective += rise;
                self.gradient[chosen] += problem.c * (new - old);
                for (user, term) in users.zip(terms) {
                    let (_, mut change) = std::mem::replace(&mut self.terms[user], term);
                    change.iter_mut().for_each(|amount| *amount = -*amount);
                    add(&mut change, 1.0, &self.terms[user].1);
                    problem.cases[user].structure.add(&change, &mut self.gradient);
                }
                return Ok(true);
            }
        }
        self.weights[chosen] = old;
        Ok(false)
    }
}
