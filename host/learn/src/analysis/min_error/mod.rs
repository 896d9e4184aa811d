//! The ranking that gets the fewest observed forms wrong.
//!
//! Simulated annealing finds a good ranking, and conflicts among the forms give a lower bound. If
//! the two differ, a best-first search over the prefixes of rankings closes the gap, or as much of
//! it as a fixed amount of work allows.

mod anneal;
mod conflicts;
mod problem;
mod search;

use crate::analysis::survivors::noiseless_winners;
use problem::Problem;
use rankle::grammar::pairs::Pairs;
use rankle::grammar::ranking::{self, TOP};
use rankle::{Grammar, Theory};
use rankle_data::dataset::Parse;
use rankle_data::{Dataset, Result, Watcher};

/// The best ranking that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct MinError {
    /// The constraints of each stratum, highest first. Any order within a stratum makes the same errors.
    pub strata: Vec<Vec<usize>>,
    /// The data that this ranking gets wrong, as indices into [`Dataset::data`].
    pub wrong: Vec<usize>,
    /// The indices of the data that count as right, though another form ties with them.
    pub tied: Vec<usize>,
    /// The sum of the frequencies of the wrong data.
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

/// The default `effort` of [`min_error`], which is a few seconds of search.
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
    dataset.require_contenders()?;
    let problem = Problem::new(dataset, a_priori, watcher)?;
    let first = anneal::improve(&problem, search::greedy(&problem, watcher)?, effort / 8, watcher)?;
    let conflicts = conflicts::pack(&problem, &first, effort / 4, watcher);
    let (order, bound) = search::best(&problem, &conflicts, first, effort, watcher)?;

    let places = problem::places(&order);
    let total: Vec<f32> = places.iter().map(|&place| TOP - place as f32).collect();
    let (wrong, pooled) = (losers(dataset, &total)?, stratify(&problem, &places)?);
    // Tied constraints pool their marks, which can change the winners. Use the strata only if they
    // get the same data wrong.
    let values = if bound.is_none() && losers(dataset, &pooled)? == wrong { pooled } else { total };
    let mut stratum_of = vec![0; values.len()];
    let mut strata = vec![Vec::new(); ranking::strata(&values, &mut stratum_of)?];
    for (constraint, &stratum) in stratum_of.iter().enumerate() {
        strata[stratum as usize].push(constraint);
    }
    let errors = wrong.iter().fold(0.0, |sum, &datum| sum + dataset.data[datum].frequency);
    let lower_bound = bound.map_or(errors, |bound| (bound + problem.bounded).min(errors));
    let winners = winners(dataset, &values)?;
    let is_tied = |&datum: &usize| {
        let parses = &dataset.data[datum].parses;
        let won = parses.iter().filter(|parse| winners[parse.tableau].contains(&parse.candidate));
        let wins_alone = |&Parse { tableau, .. }: &Parse| {
            winners[tableau].iter().all(|&candidate| parses.contains(&Parse { tableau, candidate }))
        };
        won.clone().next().is_some() && !won.clone().any(wins_alone)
    };
    let tied = (0..dataset.data.len()).filter(is_tied);
    Ok(MinError { strata, tied: tied.collect(), wrong, errors, lower_bound })
}

/// Ranking values, in as few strata as possible, that get right every form that `places` gets right.
fn stratify(problem: &Problem, places: &[usize]) -> Result<Vec<f32>> {
    let kept = problem.forms.iter().filter_map(|form| problem.winning_parse(form, places));
    let words: Vec<u32> = kept.flatten().flat_map(|pair| problem.words_of(pair)).copied().collect();
    let (pairs, mut values) = (Pairs::new(places.len(), &words), vec![0.0; places.len()]);
    let scratch = &mut vec![0; Pairs::scratch_words(places.len(), pairs.len())];
    pairs.stratify(&mut values, scratch, |_, _| ())?;
    Ok(values)
}

/// The indices of the data of which no parse wins or ties under the ranking `values`.
pub fn losers(dataset: &Dataset, values: &[f32]) -> Result<Vec<usize>> {
    let winners = winners(dataset, values)?;
    let wins = |parse: &Parse| winners[parse.tableau].contains(&parse.candidate);
    Ok((0..dataset.data.len())
        .filter(|&datum| !dataset.data[datum].parses.iter().any(wins))
        .collect())
}

/// The candidates that win each tableau under the ranking `values`.
fn winners(dataset: &Dataset, values: &[f32]) -> Result<Vec<Vec<usize>>> {
    let grammar = Grammar::new(Theory::Ot, values)?;
    dataset.tableaux.iter().map(|tableau| noiseless_winners(&tableau.view(), grammar)).collect()
}
