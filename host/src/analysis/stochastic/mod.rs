//! Grammars with noise: the values that fit data best, and exact probabilities for Stochastic OT.
//!
//! For those, lower a level from infinity. Each time that it passes the noisy value of a constraint that tells
//! the surviving candidates apart, fewer survive. `paths` lists the sets of survivors, `levels`
//! tabulates the noise, and `flow` integrates the chance of each set over the level. `exact`
//! maximises the likelihood that follows, and `simulated` takes over where there is none.

mod exact;
mod fit;
mod flow;
mod levels;
mod paths;
mod simulated;
mod slopes;

pub use fit::{Optimum, Settings, fit};

use crate::Dataset;
use flow::Flow;
use levels::Levels;
use paths::Paths;
use rankle::Tableau;

/// The most ways, in one tableau, in which a constraint may narrow a set of survivors. A large set
/// counts once for every 64 members.
pub const MOST_STEPS: usize = 100_000;

/// The probability of each candidate when normal noise, of standard deviation `noise`, is added to
/// `values`. Candidates with equal marks share.
///
/// There is no answer unless the noise is above 0, or if the tableau passes [`MOST_STEPS`] or the
/// values lie so far apart that sampling is the quicker way.
pub fn probabilities(tableau: &Tableau<'_>, values: &[f32], noise: f32) -> Option<Vec<f64>> {
    let finite = values.iter().chain([&noise]).all(|number| number.is_finite());
    if !finite || noise <= 0.0 || values.len() != tableau.constraints() {
        return None;
    }
    let (paths, groups) = Paths::new(tableau)?;
    let means: Vec<f64> = values.iter().map(|&value| f64::from(value) / f64::from(noise)).collect();
    let levels = Levels::new(&means, paths.constraints())?;
    let chances = Flow::new(&paths, &levels)?.chances();
    let total: f64 = chances.iter().sum();
    let mut shares = vec![0.0; tableau.candidates()];
    for (group, chance) in groups.iter().zip(chances) {
        group.iter().for_each(|&member| shares[member] = chance / total / group.len() as f64);
    }
    Some(shares)
}

/// The log likelihood of the data, if every tableau that has any has exact [`probabilities`].
pub fn log_likelihood(dataset: &Dataset, values: &[f32], noise: f32) -> Option<f64> {
    let mut shares = vec![Vec::new(); dataset.tableaux.len()];
    let mut total = 0.0;
    for datum in &dataset.data {
        let mut chance = 0.0;
        for parse in &datum.parses {
            let shares = &mut shares[parse.tableau];
            if shares.is_empty() {
                *shares = probabilities(&dataset.tableaux[parse.tableau].view(), values, noise)?;
            }
            chance += shares[parse.candidate];
        }
        total += datum.frequency * libm::log(chance);
    }
    Some(total)
}

/// The chance that a constraint dominates one whose value is lower by `lead`.
pub(crate) fn dominance(lead: f64, noise: f64) -> f64 {
    // The difference of two noisy values has √2 times the noise of one.
    if lead == 0.0 { 0.5 } else { libm::erfc(-lead / (2.0 * noise)) / 2.0 }
}
