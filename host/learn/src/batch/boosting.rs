//! Boosting: each round changes the one weight that lowers the exp loss most.
//!
//! A parabola for each weight tells which that is. A round visits only the examples that have the
//! weight's feature, and an epoch has as many rounds as there are weights.

use super::problem::{add, minus};
use super::{Loss, Problem, Record};
use rankle_data::Result;

/// One example's loss, and its gradient in the scores of the parts.
type Term = (f64, Vec<f64>);

struct Booster<'a> {
    problem: &'a Problem<'a>,
    /// For each weight, the examples that it bears on.
    users: Vec<Vec<u32>>,
    weights: Vec<f64>,
    terms: Vec<Term>,
    objective: f64,
    gradient: Vec<f64>,
    /// For each weight, a guess at the objective's second derivative.
    bends: Vec<f64>,
}

pub(super) fn train(problem: &Problem<'_>, record: &mut Record<'_>) -> Result<()> {
    let mut booster = Booster::new(problem);
    let (mut refreshed, mut moved) = (booster.refresh(record)?, true);
    while moved && refreshed.is_finite() && record.goes_on() {
        moved = false;
        for _ in 0..booster.weights.len() {
            moved |= booster.round()?;
            // Running sums lose their digits as the loss falls from astronomical heights.
            if booster.objective < 0.5 * refreshed {
                refreshed = booster.refresh(record)?;
            }
        }
        refreshed = booster.refresh(record)?;
    }
    Ok(())
}

impl<'a> Booster<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let zeros = problem.zeros();
        let mut users = vec![Vec::new(); zeros.len()];
        for (case, number) in problem.cases.iter().zip(0..) {
            for part in 0..case.structure.shape().parts {
                case.structure.features(part, &mut |index, _| {
                    if users[index].last() != Some(&number) {
                        users[index].push(number);
                    }
                });
            }
        }
        let (weights, gradient, bends) = (problem.centre.clone(), zeros.clone(), zeros);
        Self { problem, users, weights, terms: Vec::new(), objective: 0.0, gradient, bends }
    }

    fn terms(&self, chosen: &[u32]) -> Result<Vec<Term>> {
        self.problem.map(chosen, |index, bench| {
            let loss = bench.smooth(&self.problem.cases[index], Loss::Exp, &self.weights)?;
            Ok((loss, bench.amounts.clone()))
        })
    }

    /// Computes everything afresh from the weights, and returns the objective.
    fn refresh(&mut self, record: &mut Record<'_>) -> Result<f64> {
        let problem = self.problem;
        self.terms = self.terms(&(0..problem.cases.len() as u32).collect::<Vec<_>>())?;
        self.objective = problem.penalty(&self.weights);
        let changes = minus(&self.weights, &problem.centre);
        self.gradient = changes.iter().map(|change| problem.c * change).collect();
        self.bends.fill(problem.c);
        for (case, (loss, amounts)) in problem.cases.iter().zip(&self.terms) {
            self.objective += loss;
            for (part, amount) in amounts.iter().enumerate() {
                case.structure.features(part, &mut |index, value| {
                    self.gradient[index] += amount * value;
                    self.bends[index] += amount.abs() * value * value;
                });
            }
        }
        record.reach(&self.weights, self.objective);
        let room = problem.room(&self.weights, &self.gradient);
        if room < self.objective {
            record.prove(self.objective - room);
        }
        Ok(self.objective)
    }

    /// Changes one weight, and tells whether that lowered the objective.
    fn round(&mut self) -> Result<bool> {
        let problem = self.problem;
        let (mut chosen, mut largest) = (0, 0.0);
        let parabolas = self.weights.iter().zip(&self.gradient).zip(&self.bends);
        for (index, ((&weight, &slope), &bend)) in parabolas.enumerate() {
            // The first test needs no division, and nearly every weight fails it.
            if slope * slope > 2.0 * largest * bend && problem.fall(weight, slope, bend) > largest {
                (chosen, largest) = (index, problem.fall(weight, slope, bend));
            }
        }
        let (old, slope) = (self.weights[chosen], self.gradient[chosen]);
        for _ in 0..if largest > 1e-14 * self.objective { 20 } else { 0 } {
            let bend = self.bends[chosen];
            let new = (old - slope / bend).max(problem.floor);
            self.weights[chosen] = new;
            let terms = self.terms(&self.users[chosen])?;
            let users = self.users[chosen].iter().map(|&user| user as usize);
            let rises = users.clone().zip(&terms).map(|(user, term)| term.0 - self.terms[user].0);
            let changes = new + old - 2.0 * problem.centre[chosen];
            let rise = rises.sum::<f64>() + problem.c / 2.0 * (new - old) * changes;
            let measured = 2.0 * (rise / (new - old) - slope) / (new - old);
            self.bends[chosen] = measured.min(10.0 * bend).max(problem.c);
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
