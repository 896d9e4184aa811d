//! The ranking values under which the data are most probable.

use super::{Flow, Levels, MOST_STEPS, Paths};
use crate::analysis::ceiling;
use crate::batch::lbfgs::{self, Stop};
use crate::{Dataset, Error, Result, Watcher};
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use rankle::Random;
use rankle::grammar::ranking::TOP;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

/// The variance, in units of the noise, of a prior that keeps categorical rankings finitely apart.
const VARIANCE: f64 = 1e5;
/// The most searches. The likelihood can have several maxima.
const STARTS: usize = 8;
/// The most steps in all tableaux together.
const MOST_STEPS_IN_ALL: usize = 10 * MOST_STEPS;
/// The most work in all evaluations together, in steps times levels: some seconds.
const BUDGET: u64 = 20_000_000_000;
/// What tabulating one constraint's noise, or visiting one set, costs beside a step.
const TABULATING: usize = 50;
const VISITING: usize = 10;

/// What to fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The standard deviation of the noise. It only sets the scale of the values.
    pub noise: f32,
    /// The values to start from, or none to keep the best of several starts.
    pub start: Vec<f32>,
    /// The seed of those starts.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { noise: 2.0, start: Vec::new(), seed: 0 }
    }
}

/// A fitted grammar.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// A ranking value for each constraint, around 100.
    pub values: Vec<f32>,
    /// The log likelihood of the data that some ranking can give.
    pub log_likelihood: f64,
    /// The indices of the data that no ranking gives, which were left out.
    pub impossible: Vec<usize>,
    /// Why the best search ended. It is [`Stop::Asked`] if the budget of work ran out.
    pub stop: Stop,
}

/// Fits the ranking values of Stochastic OT by maximum likelihood. `watcher` hears of the work
/// done, out of the budget.
pub fn fit(dataset: &Dataset, settings: &Settings, watcher: Watcher<'_>) -> Result<Fit> {
    let constraints = dataset.constraints.len();
    let noise = f64::from(settings.noise);
    if !(noise > 0.0 && noise.is_finite()) {
        return Err(Error::usage("Stochastic OT needs noise above 0", "leave it at 2"));
    }
    if ![0, constraints].contains(&settings.start.len()) {
        return Err(Error::usage("the start lacks values", "give one for each constraint"));
    }
    dataset.require_data()?;
    let likelihood = Likelihood::new(dataset)?;
    let mut random = Random::new(settings.seed);
    let middle =
        settings.start.iter().map(|&value| f64::from(value)).sum::<f64>() / constraints as f64;
    let mut means: Vec<f64> =
        settings.start.iter().map(|&value| (f64::from(value) - middle) / noise).collect();
    means.resize(constraints, 0.0);
    let mut best = likelihood.descend(means, watcher);
    for _ in 1..if settings.start.is_empty() { STARTS } else { 1 } {
        if likelihood.work.get() > BUDGET / 8 || best.0 < 0.01 {
            break;
        }
        let start = (0..constraints).map(|_| 1.5 * f64::from(random.normal())).collect();
        let other = likelihood.descend(start, watcher);
        if other.0 < best.0 - 1e-6 {
            best = other;
        }
    }
    let (_, means, stop) = best;
    if stop == Stop::NotFinite {
        let cause = "the starting values make some datum too improbable to compute with";
        return Err(Error::usage(cause, "start with values that lie closer together"));
    }
    let loss = likelihood.loss(&means, &mut vec![0.0; constraints]).unwrap_or(f64::INFINITY);
    let values = means.iter().map(|mean| TOP + (mean * noise) as f32).collect();
    Ok(Fit { values, log_likelihood: -loss, impossible: likelihood.impossible, stop })
}

/// A winner of one of the distinct tableaux, and how many candidates share its chance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Winner {
    paths: usize,
    index: usize,
    sharers: usize,
}

struct Likelihood {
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
    fn new(dataset: &Dataset) -> Result<Self> {
        let mut paths = IndexSet::<Paths, FixedState>::default();
        let mut winners = dataset.per_candidate(None);
        let mut steps = 0;
        let parses = dataset.data.iter().flat_map(|datum| &datum.parses);
        for tableau in parses.map(|parse| parse.tableau).collect::<BTreeSet<_>>() {
            let labelled = &dataset.tableaux[tableau];
            let found = Paths::new(&labelled.view()).filter(|_| steps <= MOST_STEPS_IN_ALL);
            let (new, groups) = found.ok_or_else(|| too_large(&labelled.input))?;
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
        let ceiling = if impossible.is_empty() { ceiling(&dataset.data) } else { 0.0 };
        Ok(Self { paths, constraints, data, impossible, ceiling, work: Cell::new(0) })
    }

    /// One search: the objective at its end, the means there, and why it ended.
    fn descend(&self, mut means: Vec<f64>, watcher: Watcher<'_>) -> (f64, Vec<f64>, Stop) {
        let objective = |means: &[f64], gradient: &mut [f64]| {
            gradient.iter_mut().zip(means).for_each(|(slope, mean)| *slope = mean / VARIANCE);
            let penalty = lbfgs::dot(means, means) / (2.0 * VARIANCE);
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
        (end.value, means, stop)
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

fn too_large(input: &str) -> Error {
    let cause = format!(
        "at the tableau of {input}, exact probabilities pass their budget of {MOST_STEPS} steps \
         in one tableau or {MOST_STEPS_IN_ALL} in all"
    );
    Error::input(cause, "use the learner gla, which samples")
}
