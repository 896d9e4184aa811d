//! Grammars with noise: the values that fit data best, and exact probabilities for Stochastic OT.
//!
//! For those, lower a level from infinity. Each time that it passes the noisy value of a constraint
//! that tells the surviving candidates apart, fewer survive. `paths` lists the sets of survivors,
//! `levels` tabulates the noise, and `flow` integrates the chance of each set over the level. `exact`
//! maximises the likelihood that follows. Where there is none, `draws` estimates the probabilities
//! and `simulated` fits them.

pub(crate) mod draws;
mod exact;
mod fit;
mod flow;
mod levels;
mod paths;
mod simulated;
mod slopes;

pub use fit::{Optimum, Settings, fit};

use flow::Flow;
use levels::{FINE, Levels, MOST_CELLS};
use paths::Paths;
use rankle::Tableau;
use rankle_data::Dataset;

/// The most ways, in one tableau, in which a constraint may narrow a set of survivors. A large set
/// counts once for every 64 members.
pub const MOST_STEPS: usize = 100_000;

/// The most work for the rare winners of one tableau, in steps times levels.
pub(crate) const MOST_WORK: usize = 200_000_000;
/// What tabulating one constraint's noise, or visiting one set, costs beside a step.
const TABULATING: usize = 50;
const VISITING: usize = 10;
/// A chance below this may be mere error, unless rare winners were worked out.
const LEAST_KNOWN: f64 = 1e-10;

/// The probability of each candidate when normal noise, of standard deviation `noise`, is added to
/// `values`. Candidates with equal marks share.
///
/// There is no answer unless the noise is above 0, or if the tableau passes [`MOST_STEPS`]. If it
/// comes near that and the values lie far apart, a probability below 1e-10 is given as 0.
pub fn probabilities(tableau: &Tableau<'_>, values: &[f32], noise: f32) -> Option<Vec<f64>> {
    Integrator::new(values, noise)?.probabilities(tableau, |_| MOST_WORK)
}

/// A grammar of Stochastic OT, ready for any number of tableaux.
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

    /// [`probabilities`], where `worth` tells how much work a candidate is worth if it is rare.
    pub(crate) fn probabilities(
        &self,
        tableau: &Tableau<'_>,
        worth: impl Fn(usize) -> usize,
    ) -> Option<Vec<f64>> {
        let fits = self.means.len() == tableau.constraints();
        let (paths, groups) = fits.then(|| Paths::new(tableau))??;
        let mut chances = Flow::new(&paths, &self.near).chances();
        let rare = groups.iter().zip(&chances).filter(|&(_, &chance)| chance < FINE.rare);
        if let Some(work) = rare.flat_map(|(group, _)| group).map(|&member| worth(member)).max() {
            let cost = paths.size() + TABULATING * paths.constraints().count();
            let most = (work / cost).min(MOST_CELLS / paths.sets());
            match Levels::whole(&self.means, paths.constraints(), most) {
                Some(whole) => chances = Flow::new(&paths, &whole).chances(),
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

/// The log likelihood of the data, if every tableau that has any has exact [`probabilities`].
pub fn log_likelihood(dataset: &Dataset, values: &[f32], noise: f32) -> Option<f64> {
    let mut shares = vec![Vec::new(); dataset.tableaux.len()];
    let (grammar, mut total) = (Integrator::new(values, noise)?, 0.0);
    for datum in &dataset.data {
        let mut chance = 0.0;
        for parse in &datum.parses {
            let shares = &mut shares[parse.tableau];
            if shares.is_empty() {
                let tableau = dataset.tableaux[parse.tableau].view();
                *shares = grammar.probabilities(&tableau, |_| MOST_WORK)?;
            }
            chance += shares[parse.candidate];
        }
        total += datum.frequency * libm::log(chance);
    }
    Some(total)
}

/// The chance that a constraint dominates one whose value is lower by `lead`.
pub fn dominance(lead: f64, noise: f64) -> f64 {
    // The difference of two noisy values has √2 times the noise of one.
    if lead == 0.0 { 0.5 } else { libm::erfc(-lead / (2.0 * noise)) / 2.0 }
}
