//! Grammars with noise: the values that fit data best, and exact probabilities for Stochastic OT.
//!
//! The exact method sweeps a threshold, the level, down from infinity. Whenever it passes a
//! constraint's noisy value, that constraint filters the surviving candidates. `graph` lists the
//! sets of survivors, `levels` tabulates the noise, and `flow` integrates each set's probability
//! over the level. `exact` maximises the resulting likelihood. Where that is too costly, or the
//! theory is not OT, `draws` estimates probabilities by Monte Carlo, and `scores` and `simulated`
//! fit the values.

pub(crate) mod draws;
mod exact;
mod fit;
mod flow;
mod graph;
mod levels;
mod scores;
mod simulated;

pub use fit::{Optimum, Settings, fit};

use flow::Flow;
use graph::SurvivorGraph;
use levels::{FINE, Levels, MOST_CELLS};
use rankle::Tableau;

/// The limit on the edges (a set of survivors, and a constraint that narrows it) in one tableau's graph. An
/// edge from a large set counts once for every 64 members.
pub const MOST_STEPS: usize = 100_000;

/// The limit on work to recompute one tableau's tiny probabilities, in graph edges × grid levels.
pub(crate) const MOST_WORK: usize = 200_000_000;
/// The cost of tabulating one constraint's noise, and of visiting one set, in units of one step.
const TABULATING: usize = 50;
const VISITING: usize = 10;
/// Without the whole grid, a probability below this may be truncation error, and is reported as 0.
const LEAST_KNOWN: f64 = 1e-10;

/// The probability of each candidate when normal noise, of standard deviation `noise`, is added to
/// `values`. Candidates with equal marks share.
///
/// There is no answer unless the noise is above 0, or if the tableau passes [`MOST_STEPS`]. If it
/// comes near that and the values lie far apart, a probability below 1e-10 is given as 0.
pub fn probabilities(tableau: &Tableau<'_>, values: &[f32], noise: f32) -> Option<Vec<f64>> {
    Integrator::new(values, noise)?.probabilities(tableau, |_| MOST_WORK)
}

/// Exact probabilities under one Stochastic OT grammar, with tables shared by all tableaux.
pub(crate) struct Integrator {
    means: Vec<f64>,
    near: Levels,
}

impl Integrator {
    pub fn new(values: &[f32], noise: f32) -> Option<Self> {
        let is_finite = values.iter().chain([&noise]).all(|number| number.is_finite());
        (is_finite && noise > 0.0).then(|| {
            let means = Vec::from_iter(values.iter().map(|&it| f64::from(it) / f64::from(noise)));
            Self { near: Levels::near(&means, 0..means.len(), FINE), means }
        })
    }

    /// [`probabilities`], where `budget(candidate)` is the most work to spend on that candidate's
    /// probability if it is rare.
    pub(crate) fn probabilities(
        &self,
        tableau: &Tableau<'_>,
        budget: impl Fn(usize) -> usize,
    ) -> Option<Vec<f64>> {
        let fits = self.means.len() == tableau.constraints();
        let (graph, groups) = fits.then(|| SurvivorGraph::new(tableau))??;
        let mut chances = Flow::new(&graph, &self.near).chances();
        let rare = groups.iter().zip(&chances).filter(|&(_, &chance)| chance < FINE.rare);
        if let Some(work) = rare.flat_map(|(group, _)| group).map(|&member| budget(member)).max() {
            let cost = graph.size() + TABULATING * graph.constraints().count();
            let most = (work / cost).min(MOST_CELLS / graph.sets());
            match Levels::whole(&self.means, graph.constraints(), most) {
                Some(whole) => chances = Flow::new(&graph, &whole).chances(),
                None => chances.iter_mut().filter(|it| **it < LEAST_KNOWN).for_each(|it| *it = 0.0),
            }
        }
        let total: f64 = chances.iter().sum();
        let mut shares = vec![0.0; tableau.candidates()];
        for (group, chance) in groups.iter().zip(chances) {
            group.iter().for_each(|&member| shares[member] = chance / total / group.len() as f64);
        }
        Some(shares)
    }
}

/// The probability that a constraint outranks one that is `lead` lower: Φ(lead / (√2 · noise)).
pub fn dominance(lead: f64, noise: f64) -> f64 {
    // The difference of two noisy values has √2 times the noise of one.
    if lead == 0.0 { 0.5 } else { libm::erfc(-lead / (2.0 * noise)) / 2.0 }
}
