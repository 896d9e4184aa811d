//! The ranking that gets the fewest observed forms wrong.
//!
//! Annealing finds a good ranking, and conflicts among the forms give a lower bound. If the two
//! differ, a best-first search over the tops of rankings closes the gap, or as much of it as a
//! fixed amount of work allows.

mod anneal;
mod conflicts;
mod problem;
mod search;

use crate::{Dataset, Result, Watcher};
use problem::Problem;
use rankle::grammar::pairs::Pairs;
use rankle::grammar::ranking::{self, TOP};
use rankle::{Grammar, Random, Theory};

/// The best ranking that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct MinError {
    /// Its strata, from the highest down. Any order within them makes the same errors.
    pub strata: Vec<Vec<usize>>,
    /// The data that it gets wrong, as indices into [`Dataset::data`].
    pub wrong: Vec<usize>,
    /// The sum of their frequencies.
    pub errors: f64,
    /// No ranking makes fewer errors than this.
    pub lower_bound: f64,
}

impl MinError {
    /// Whether it is proven that no ranking does better.
    pub fn is_exact(&self) -> bool {
        self.lower_bound == self.errors
    }
}

/// The steps of search that [`min_error`] is usually given: some seconds' worth.
pub const EFFORT: u64 = 2_000_000_000;

/// Finds the ranking with the fewest errors among those that keep `a_priori`, whose items are a
/// higher and a lower constraint. A form is right if one of its parses wins, alone or tied with
/// candidates that have the same marks. The search takes about `effort` steps at most.
pub fn min_error(
    dataset: &Dataset,
    a_priori: &[[u32; 2]],
    effort: u64,
    watcher: Watcher<'_>,
) -> Result<MinError> {
    dataset.require_data()?;
    let problem = Problem::new(dataset, a_priori)?;
    let first = anneal::improve(&problem, search::greedy(&problem), effort / 8);
    let conflicts = conflicts::pack(&problem, &first, effort / 4);
    let (order, bound) = search::best(&problem, &conflicts, first, effort, watcher);

    let places = problem::places(&order);
    let total: Vec<f32> = places.iter().map(|&place| TOP - place as f32).collect();
    let (wrong, pooled) = (losers(dataset, &total)?, stratify(&problem, &places)?);
    // Strata pool their marks, which can save a form that no ranking saves.
    let values = if bound.is_none() && losers(dataset, &pooled)? == wrong { pooled } else { total };
    let mut stratum_of = vec![0; values.len()];
    let mut strata = vec![Vec::new(); ranking::strata(&values, &mut stratum_of)?];
    for (constraint, &stratum) in stratum_of.iter().enumerate() {
        strata[stratum as usize].push(constraint);
    }
    let errors = wrong.iter().fold(0.0, |sum, &datum| sum + dataset.data[datum].frequency);
    let lower_bound = bound.map_or(errors, |bound| (bound + problem.hopeless).min(errors));
    Ok(MinError { strata, wrong, errors, lower_bound })
}

/// The values of as few strata as keep right the forms that are right under `places`.
fn stratify(problem: &Problem, places: &[usize]) -> Result<Vec<f32>> {
    let kept = problem.forms.iter().filter_map(|form| problem.winning_reading(form, places));
    let words: Vec<u32> = kept.flatten().flat_map(|pair| problem.words_of(pair)).copied().collect();
    let (pairs, mut values) = (Pairs::new(places.len(), &words), vec![0.0; places.len()]);
    let scratch = &mut vec![0; Pairs::scratch_words(places.len(), pairs.len())];
    pairs.stratify(&mut values, scratch, |_, _| ())?;
    Ok(values)
}

/// The data none of whose parses has any chance under the ranking `values`.
pub fn losers(dataset: &Dataset, values: &[f32]) -> Result<Vec<usize>> {
    let (grammar, random) = (Grammar::new(Theory::Ot, values)?, &mut Random::new(0));
    let scratch = &mut vec![0; Grammar::scratch_words(dataset.shape())];
    let mut shares = dataset.per_candidate(0.0);
    for (tableau, shares) in dataset.tableaux.iter().zip(&mut shares) {
        grammar.probabilities(&tableau.view(), 0, random, shares, scratch)?;
    }
    let loses = |&datum: &usize| {
        dataset.data[datum].parses.iter().all(|parse| shares[parse.tableau][parse.candidate] == 0.0)
    };
    Ok((0..dataset.data.len()).filter(loses).collect())
}
