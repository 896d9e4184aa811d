//! The exact likelihood of Stochastic OT, and the search for its maximum.

use super::fit::{Found, Prior};
use super::levels::{BLOCK, FINE, ROUGH, Windows};
use super::{Flow, Levels, MOST_CELLS, MOST_STEPS, MOST_WORK, Paths, TABULATING, VISITING};
use crate::maths::lbfgs::{self, Stop};
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use rankle::Random;
use rankle_data::{Dataset, Watcher};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

/// The most searches from random starts. The likelihood can have several maxima.
const RANDOM_STARTS: usize = 7;
/// A later search must lower the loss by so much to be preferred.
const CLEAR_GAIN: f64 = 0.01;
/// A search gives up if it would take this many times its last ten steps to catch up with the best.
const PATIENCE: f64 = 100.0;
/// The most steps in all tableaux together. With more, the budget would cut a search short.
const MOST_STEPS_IN_ALL: usize = 2 * MOST_STEPS;
/// The most work in all evaluations together, in steps times levels: some seconds.
const BUDGET: u64 = 20_000_000_000;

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

    /// Searches roughly from each of `starts` and then, with `random`, from random ones, while the
    /// budget lasts and there is something to gain. The best search is then taken to its end.
    pub(super) fn maximise(
        &self,
        starts: Vec<Vec<f64>>,
        random: Option<Random>,
        prior: &Prior<'_>,
        watcher: Watcher<'_>,
    ) -> Option<Found> {
        let mut best: Option<Found> = None;
        let others = random.into_iter().flat_map(|mut random| {
            let mut near = move |mean: &f64| mean + 1.5 * f64::from(random.normal());
            (0..RANDOM_STARTS).map(move |_| prior.means.iter().map(&mut near).collect())
        });
        let given = starts.len();
        for (index, start) in starts.into_iter().chain(others).enumerate() {
            let allowed = if index < given { BUDGET } else { BUDGET / 8 };
            let record = best.as_ref().map_or(f64::INFINITY, |best| best.loss);
            if record + self.ceiling < CLEAR_GAIN || self.work.get() > allowed {
                break;
            }
            let found = self.descend(start, &[ROUGH, FINE], Some(record), prior, watcher);
            best = found.filter(|found| found.loss < record - CLEAR_GAIN).or(best);
        }
        let finish = |found: Found, windows: &[Windows]| {
            self.descend(found.means, windows, None, prior, watcher)
        };
        finish(finish(best?, &[ROUGH, FINE])?, &[FINE])
    }

    /// One search, unless some datum is too improbable at its start to compute with. If it vies for
    /// a `record`, it stops sooner, and gives up if it falls too slowly to reach that loss.
    fn descend(
        &self,
        mut means: Vec<f64>,
        windows: &[Windows],
        record: Option<f64>,
        prior: &Prior<'_>,
        watcher: Watcher<'_>,
    ) -> Option<Found> {
        let objective = |means: &[f64], gradient: &mut [f64]| {
            let penalty = prior.penalty(means, gradient);
            let loss = self.loss(means, windows, gradient);
            loss.map_or(f64::INFINITY, |loss| loss + self.ceiling + penalty)
        };
        let mut losses = Vec::new();
        let watch = |_: &[f64], progress: &lbfgs::Progress| {
            watcher.report(self.work.get().min(BUDGET), Some(BUDGET));
            let loss = progress.value - self.ceiling;
            let is_hopeless = |earlier: &f64| {
                record.is_some_and(|record| PATIENCE * (earlier - loss) < loss - record)
            };
            losses.push(loss);
            match self.work.get() < BUDGET && !losses.iter().nth_back(10).is_some_and(is_hopeless) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        };
        let search = lbfgs::Settings {
            memory: 30,
            gradient_tolerance: 1e-5,
            value_tolerance: if record.is_some() { 3e-5 } else { 1e-6 },
            ..lbfgs::Settings::default()
        };
        let (_, stop) = lbfgs::minimise(&mut means, &search, objective, watch);
        // Searches are compared on the fine levels.
        let loss = self.loss(&means, &[FINE], &mut means.clone())?;
        let (impossible, converged) = (self.impossible.clone(), stop.converged());
        (stop != Stop::NotFinite).then_some(Found { means, loss, impossible, converged })
    }

    /// Minus the log likelihood, on the first of `windows` for which no datum is too rare, or else
    /// on all the levels. Its gradient is added to `gradient`.
    fn loss(&self, means: &[f64], windows: &[Windows], gradient: &mut [f64]) -> Option<f64> {
        let constraints = || self.constraints.iter().copied();
        let near = |&windows: &Windows| {
            self.loss_on(&Levels::near(means, constraints(), windows), windows.rare, gradient)
        };
        windows.iter().find_map(near).or_else(|| {
            let most =
                |paths: &Paths| (MOST_WORK / paths.size().max(1)).min(MOST_CELLS / paths.sets());
            let whole = Levels::whole(means, constraints(), self.paths.iter().map(most).min()?)?;
            self.loss_on(&whole, 0.0, gradient)
        })
    }

    /// The same on these levels, unless some datum has no more chance than `least`.
    fn loss_on(&self, levels: &Levels, least: f64, gradient: &mut [f64]) -> Option<f64> {
        let steps = self.paths.iter().map(|paths| paths.size() + VISITING * paths.sets());
        let steps = steps.sum::<usize>() + TABULATING * self.constraints.len();
        self.work.update(|work| work + (steps * levels.blocks * BLOCK) as u64);
        // The flows that do not fit in memory are found twice.
        let (mut flows, mut chances, mut cells) = (Vec::new(), Vec::new(), 0);
        for paths in &self.paths {
            let flow = Flow::new(paths, levels);
            chances.push(flow.chances());
            cells += paths.inner() * levels.blocks * BLOCK;
            flows.extend((cells <= MOST_CELLS).then_some(flow));
        }
        let totals: Vec<f64> = chances.iter().map(|chances| chances.iter().sum()).collect();
        let mut worths: Vec<_> = chances.iter().map(|chances| vec![0.0; chances.len()]).collect();
        let mut loss = 0.0;
        for (parses, frequency) in &self.data {
            let part = |winner: &Winner| 1.0 / (totals[winner.paths] * winner.sharers as f64);
            let chance: f64 = parses.iter().map(|w| chances[w.paths][w.index] * part(w)).sum();
            loss -= frequency * libm::log(Some(chance).filter(|&chance| chance > least)?);
            for winner in parses {
                worths[winner.paths][winner.index] -= frequency * part(winner) / chance;
            }
        }
        let (mut flows, mut slopes) = (flows.into_iter(), vec![[0.0; BLOCK]; gradient.len()]);
        for (index, (paths, worth)) in self.paths.iter().zip(&mut worths).enumerate() {
            // The chances were divided by their total, which is 1 only up to the grid's error.
            let mean = lbfgs::dot(worth, &chances[index]) / totals[index];
            worth.iter_mut().for_each(|worth| *worth -= mean);
            flows
                .next()
                .unwrap_or_else(|| Flow::new(paths, levels))
                .add_gradient(worth, &mut slopes);
        }
        gradient.iter_mut().zip(slopes).for_each(|(slope, own)| *slope += own.iter().sum::<f64>());
        Some(loss)
    }
}
