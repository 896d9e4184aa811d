//! The exact likelihood of Stochastic OT, and the search for its maximum.

use super::fit::{Found, Prior};
use super::{Flow, Levels, MOST_STEPS, Paths};
use crate::batch::lbfgs::{self, Stop};
use crate::{Dataset, Watcher};
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use rankle::Random;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

/// The most searches from random starts. The likelihood can have several maxima.
const RANDOM_STARTS: usize = 7;
/// The most steps in all tableaux together. With more, the budget would cut a search short.
const MOST_STEPS_IN_ALL: usize = 2 * MOST_STEPS;
/// The most work in all evaluations together, in steps times levels: some seconds.
const BUDGET: u64 = 20_000_000_000;
/// What tabulating one constraint's noise, or visiting one set, costs beside a step.
const TABULATING: usize = 50;
const VISITING: usize = 10;

/// A winner of one of the distinct tableaux, and how many candidates share its chance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Winner {
    paths: usize,
    index: usize,
    sharers: usize,
}

pub(super) struct Likelihood {
    paths: IndexSet<Paths, FixedState>,
    constraints: BTreeSet<usize>,
    /// The parses of each distinct datum, and its frequency.
    data: IndexMap<Vec<Winner>, f64, FixedState>,
    impossible: Vec<usize>,
    /// The objective counts from this log likelihood, so that its tolerance suits any amount of data.
    ceiling: f64,
    work: Cell<u64>,
}

impl Likelihood {
    /// The likelihood of the data, unless it would be too much work.
    pub(super) fn new(dataset: &Dataset) -> Option<Self> {
        let mut paths = IndexSet::<Paths, FixedState>::default();
        let mut winners = dataset.per_candidate(None);
        let mut steps = 0;
        let parses = dataset.data.iter().flat_map(|datum| &datum.parses);
        for tableau in parses.map(|parse| parse.tableau).collect::<BTreeSet<_>>() {
            let found = Paths::new(&dataset.tableaux[tableau].view());
            let (new, groups) = found.filter(|_| steps <= MOST_STEPS_IN_ALL)?;
            steps += if paths.contains(&new) { 0 } else { new.size() };
            let paths = paths.insert_full(new).0;
            for (index, group) in groups.iter().enumerate() {
                let winner = Some(Winner { paths, index, sharers: group.len() });
                group.iter().for_each(|&member| winners[tableau][member] = winner);
            }
        }
        let (mut data, mut impossible) = (IndexMap::default(), Vec::new());
        for (index, datum) in dataset.data.iter().enumerate() {
            let possible = datum.parses.iter().filter_map(|p| winners[p.tableau][p.candidate]);
            match possible.collect::<Vec<_>>() {
                none if none.is_empty() => impossible.push(index),
                some => *data.entry(some).or_default() += datum.frequency,
            }
        }
        let constraints = paths.iter().flat_map(Paths::constraints).collect();
        let total: f64 = dataset.data.iter().map(|datum| datum.frequency).sum();
        let ceiling = crate::fit::ceiling(dataset) - total * libm::log(dataset.input_probability());
        let ceiling = if impossible.is_empty() { ceiling } else { 0.0 };
        Some(Self { paths, constraints, data, impossible, ceiling, work: Cell::new(0) })
    }

    /// Searches from each of `starts` and then, with `random`, from random ones, while the budget
    /// lasts and there is something to gain.
    pub(super) fn maximise(
        &self,
        starts: Vec<Vec<f64>>,
        random: Option<Random>,
        prior: &Prior<'_>,
        watcher: Watcher<'_>,
    ) -> Vec<Found> {
        let mut found = Vec::<Found>::new();
        let others = random.into_iter().flat_map(|mut random| {
            let mut near = move |mean: &f64| mean + 1.5 * f64::from(random.normal());
            (0..RANDOM_STARTS).map(move |_| prior.means.iter().map(&mut near).collect())
        });
        let given = starts.len();
        for (index, start) in starts.into_iter().chain(others).enumerate() {
            let allowed = if index < given { BUDGET } else { BUDGET / 8 };
            let is_perfect = found.iter().any(|found| found.loss + self.ceiling < 0.01);
            if is_perfect || self.work.get() > allowed {
                break;
            }
            found.extend(self.descend(start, prior, watcher));
        }
        found
    }

    /// One search, unless some datum is too improbable at its start to compute with.
    fn descend(
        &self,
        mut means: Vec<f64>,
        prior: &Prior<'_>,
        watcher: Watcher<'_>,
    ) -> Option<Found> {
        let objective = |means: &[f64], gradient: &mut [f64]| {
            let penalty = prior.penalty(means, gradient);
            self.loss(means, gradient).map_or(f64::INFINITY, |loss| loss + self.ceiling + penalty)
        };
        let watch = |_: &[f64], _: &lbfgs::Progress| {
            watcher(self.work.get().min(BUDGET), Some(BUDGET));
            if self.work.get() < BUDGET {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let search = lbfgs::Settings {
            memory: 30,
            gradient_tolerance: 1e-5,
            value_tolerance: 1e-6,
            ..lbfgs::Settings::default()
        };
        let (end, stop) = lbfgs::minimise(&mut means, &search, objective, watch);
        let loss = end.value - self.ceiling - prior.penalty(&means, &mut means.clone());
        let (impossible, converged) = (self.impossible.clone(), stop.converged());
        (stop != Stop::NotFinite).then_some(Found { means, loss, impossible, converged })
    }

    /// Minus the log likelihood. Its gradient is added to `gradient`.
    fn loss(&self, means: &[f64], gradient: &mut [f64]) -> Option<f64> {
        let levels = Levels::new(means, self.constraints.iter().copied())?;
        let steps = self.paths.iter().map(|paths| paths.size() + VISITING * paths.steps.len());
        let steps = steps.sum::<usize>() + TABULATING * self.constraints.len();
        self.work.update(|work| work + (steps * levels.count) as u64);
        // Each flow is found twice rather than kept, so that memory holds only one.
        let chances = self.paths.iter().map(|paths| Some(Flow::new(paths, &levels)?.chances()));
        let chances = chances.collect::<Option<Vec<_>>>()?;
        let totals: Vec<f64> = chances.iter().map(|chances| chances.iter().sum()).collect();
        let mut worths: Vec<_> = chances.iter().map(|chances| vec![0.0; chances.len()]).collect();
        let mut loss = 0.0;
        for (parses, frequency) in &self.data {
            let part = |winner: &Winner| 1.0 / (totals[winner.paths] * winner.sharers as f64);
            let chance: f64 = parses.iter().map(|w| chances[w.paths][w.index] * part(w)).sum();
            loss -= frequency * libm::log(chance);
            for winner in parses {
                worths[winner.paths][winner.index] -= frequency * part(winner) / chance;
            }
        }
        for (index, (paths, worth)) in self.paths.iter().zip(&mut worths).enumerate() {
            // The chances were divided by their total, which is 1 only up to the grid's error.
            let mean = lbfgs::dot(worth, &chances[index]) / totals[index];
            worth.iter_mut().for_each(|worth| *worth -= mean);
            Flow::new(paths, &levels)?.add_gradient(worth, gradient);
        }
        Some(loss)
    }
}
