//! The exact likelihood of Stochastic OT, and the search for its maximum.

use super::fit::{Found, Prior};
use super::levels::{BLOCK, FINE, ROUGH, Windows};
use super::{Flow, Levels, MOST_CELLS, MOST_STEPS, MOST_WORK, SurvivorGraph, TABULATING, VISITING};
use crate::maths::lbfgs::{self, Stop};
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use rankle::Random;
use rankle_data::{Dataset, Result, Watcher};
use std::cell::Cell;
use std::collections::BTreeSet;

/// The limit on random restarts, which are needed because the likelihood can have several maxima.
const RANDOM_STARTS: usize = 7;
/// A search replaces the best result so far only if it lowers the loss by more than this.
const CLEAR_GAIN: f64 = 0.01;
/// A search gives up when loss − best loss > `PATIENCE` × the decrease in its last ten iterations.
const PATIENCE: f64 = 100.0;
/// The limit on the edges of all survivor graphs. With more, [`BUDGET`] would cut a search short.
const MOST_STEPS_IN_ALL: usize = 2 * MOST_STEPS;
/// The limit on a fit's total work, in graph edges × grid levels: a few seconds.
const BUDGET: u64 = 20_000_000_000;

/// A winner: the index of its tableau's graph, its index among that graph's winners, and how many
/// candidates have its marks and so share its probability.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Winner {
    graph: usize,
    index: usize,
    sharers: usize,
}

pub(super) struct Likelihood {
    graphs: IndexSet<SurvivorGraph, FixedState>,
    constraints: BTreeSet<usize>,
    /// Maps each distinct datum, as the list of its parses that can win, to its total frequency.
    data: IndexMap<Vec<Winner>, f64, FixedState>,
    impossible: Vec<usize>,
    /// The saturated log likelihood. The objective is measured from it, so that a relative
    /// tolerance suits any amount of data.
    ceiling: f64,
    work: Cell<u64>,
}

impl Likelihood {
    /// The likelihood of the data, or `None` if the graphs are too large or `watcher` cancels.
    pub(super) fn new(dataset: &Dataset, watcher: Watcher<'_>) -> Option<Self> {
        let mut graphs = IndexSet::<SurvivorGraph, FixedState>::default();
        let mut winners = dataset.per_candidate(None);
        let mut steps = 0;
        let parses = dataset.data.iter().flat_map(|datum| &datum.parses);
        for tableau in parses.map(|parse| parse.tableau).collect::<BTreeSet<_>>() {
            let found = SurvivorGraph::new(&dataset.tableaux[tableau].view());
            let (new, groups) =
                found.filter(|_| steps <= MOST_STEPS_IN_ALL && !watcher.is_cancelled())?;
            steps += if graphs.contains(&new) { 0 } else { new.size() };
            let graph = graphs.insert_full(new).0;
            for (index, group) in groups.iter().enumerate() {
                let winner = Some(Winner { graph, index, sharers: group.len() });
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
        let constraints = graphs.iter().flat_map(SurvivorGraph::constraints).collect();
        let total: f64 = dataset.data.iter().map(|datum| datum.frequency).sum();
        let ceiling = crate::fit::ceiling(dataset) - total * libm::log(dataset.input_probability());
        let ceiling = if impossible.is_empty() { ceiling } else { 0.0 };
        Some(Self { graphs, constraints, data, impossible, ceiling, work: Cell::new(0) })
    }

    /// Runs a rough search from each of `starts` and then, with `random`, from random starts, until
    /// the budget is spent or the fit is perfect. Then refines the best result.
    pub(super) fn maximise(
        &self,
        starts: Vec<Vec<f64>>,
        random: Option<Random>,
        prior: &Prior<'_>,
        watcher: Watcher<'_>,
    ) -> Result<Option<Found>> {
        let mut best: Option<Found> = None;
        let others = random.into_iter().flat_map(|mut random| {
            let mut near = move |mean: &f64| mean + 1.5 * f64::from(random.normal());
            (0..RANDOM_STARTS).map(move |_| prior.means.iter().map(&mut near).collect())
        });
        let given = starts.len();
        for (index, start) in starts.into_iter().chain(others).enumerate() {
            let allowed = if index < given { BUDGET } else { BUDGET / 8 };
            let best_loss = best.as_ref().map_or(f64::INFINITY, |best| best.loss);
            if best_loss + self.ceiling < CLEAR_GAIN || self.work.get() > allowed {
                break;
            }
            let found = self.descend(start, &[ROUGH, FINE], Some(best_loss), prior, watcher)?;
            best = found.filter(|found| found.loss < best_loss - CLEAR_GAIN).or(best);
        }
        for windows in [&[ROUGH, FINE][..], &[FINE]] {
            let Some(found) = best else { break };
            best = self.descend(found.means, windows, None, prior, watcher)?;
        }
        Ok(best)
    }

    /// One L-BFGS search, or `None` if some datum's probability underflows at the start. Given the
    /// `best_loss` of earlier searches, it stops sooner, and gives up if too slow to reach it.
    fn descend(
        &self,
        mut means: Vec<f64>,
        windows: &[Windows],
        best_loss: Option<f64>,
        prior: &Prior<'_>,
        watcher: Watcher<'_>,
    ) -> Result<Option<Found>> {
        let objective = &mut |means: &[f64], gradient: &mut [f64]| {
            let penalty = prior.penalty(means, gradient);
            let loss = self.loss(means, windows, gradient);
            Ok(loss.map_or(f64::INFINITY, |loss| loss + self.ceiling + penalty))
        };
        let mut losses = Vec::new();
        let is_done = &mut |progress: &lbfgs::Progress| {
            watcher.report(self.work.get().min(BUDGET), Some(BUDGET));
            let loss = progress.value - self.ceiling;
            let is_hopeless = |earlier: &f64| {
                best_loss.is_some_and(|best_loss| PATIENCE * (earlier - loss) < loss - best_loss)
            };
            losses.push(loss);
            self.work.get() >= BUDGET || losses.iter().nth_back(10).is_some_and(is_hopeless)
        };
        let search = lbfgs::Settings {
            memory: 30,
            gradient_tolerance: 1e-5,
            value_tolerance: if best_loss.is_some() { 3e-5 } else { 1e-6 },
            ..lbfgs::Settings::default()
        };
        let (_, stop) = lbfgs::minimise(&mut means, &search, watcher, objective, is_done)?;
        // Evaluate the result at the fine resolution, so that all searches are comparable.
        let loss =
            self.loss(&means, &[FINE], &mut means.clone()).filter(|_| stop != Stop::NotFinite);
        let (impossible, converged) = (self.impossible.clone(), stop.converged());
        Ok(loss.map(|loss| Found { means, loss, impossible, converged }))
    }

    /// Returns minus the log likelihood, and adds its gradient. It uses the first resolution in
    /// `windows` at which no datum is too rare, or else the whole grid.
    fn loss(&self, means: &[f64], windows: &[Windows], gradient: &mut [f64]) -> Option<f64> {
        let constraints = || self.constraints.iter().copied();
        let near = |&windows: &Windows| {
            self.loss_on(&Levels::near(means, constraints(), windows), windows.rare, gradient)
        };
        windows.iter().find_map(near).or_else(|| {
            let most = |graph: &SurvivorGraph| {
                (MOST_WORK / graph.size().max(1)).min(MOST_CELLS / graph.sets())
            };
            let whole = Levels::whole(means, constraints(), self.graphs.iter().map(most).min()?)?;
            self.loss_on(&whole, 0.0, gradient)
        })
    }

    /// [`Likelihood::loss`] on `levels`, or `None` if some datum's probability is at most `least`.
    fn loss_on(&self, levels: &Levels, least: f64, gradient: &mut [f64]) -> Option<f64> {
        let steps = self.graphs.iter().map(|graph| graph.size() + VISITING * graph.sets());
        let steps = steps.sum::<usize>() + TABULATING * self.constraints.len();
        self.work.update(|work| work + (steps * levels.blocks * BLOCK) as u64);
        // Keep the forward passes for the gradient while they fit in memory. Recompute the rest.
        let (mut flows, mut chances, mut cells) = (Vec::new(), Vec::new(), 0);
        for graph in &self.graphs {
            let flow = Flow::new(graph, levels);
            chances.push(flow.chances());
            cells += graph.inner() * levels.blocks * BLOCK;
            flows.extend((cells <= MOST_CELLS).then_some(flow));
        }
        let totals: Vec<f64> = chances.iter().map(|chances| chances.iter().sum()).collect();
        let mut derivatives: Vec<_> =
            chances.iter().map(|chances| vec![0.0; chances.len()]).collect();
        let mut loss = 0.0;
        for (parses, frequency) in &self.data {
            let part = |winner: &Winner| 1.0 / (totals[winner.graph] * winner.sharers as f64);
            let chance: f64 = parses.iter().map(|w| chances[w.graph][w.index] * part(w)).sum();
            loss -= frequency * libm::log(Some(chance).filter(|&chance| chance > least)?);
            for winner in parses {
                derivatives[winner.graph][winner.index] -= frequency * part(winner) / chance;
            }
        }
        let (mut flows, mut partials) = (flows.into_iter(), vec![[0.0; BLOCK]; gradient.len()]);
        for (index, (graph, derivative)) in self.graphs.iter().zip(&mut derivatives).enumerate() {
            // Differentiate through the normalisation by `totals`, which are only nearly 1.
            let mean = lbfgs::dot(derivative, &chances[index]) / totals[index];
            derivative.iter_mut().for_each(|derivative| *derivative -= mean);
            flows
                .next()
                .unwrap_or_else(|| Flow::new(graph, levels))
                .add_gradient(derivative, &mut partials);
        }
        gradient
            .iter_mut()
            .zip(partials)
            .for_each(|(partial, own)| *partial += own.iter().sum::<f64>());
        Some(loss)
    }
}
