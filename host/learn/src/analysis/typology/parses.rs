//! The search for a parse of each heard form such that one grammar picks them all (Tesar 2004).

use super::contests::Contests;
use super::{Partial, Settings};
use crate::analysis::ranking::conditions::minimal;
use rankle_data::dataset::Parse;
use rankle_data::{Dataset, Result, Watcher};

/// Whether some grammar produces all that was heard.
pub enum Interpretation<Found, Heard> {
    /// One does.
    Found {
        /// How it does so.
        found: Found,
        /// Whether no grammar does so in another way.
        is_unique: bool,
    },
    /// None produces all of these, though one does if any is left out.
    Impossible(Vec<Heard>),
}

/// A minimal part of `all` that `fails`, given that all of it does. It bisects for the shortest prefix that fails first.
pub(super) fn least_failing<T>(mut all: Vec<T>, mut fails: impl FnMut(&[T]) -> bool) -> Vec<T> {
    all.truncate(1 + Vec::from_iter(1..all.len()).partition_point(|&count| !fails(&all[..count])));
    minimal(all, fails)
}

/// Chooses a winning parse for each of `heard`, which are indices of data that each lie in a tableau of their own.
pub fn interpret(
    dataset: &Dataset,
    heard: Vec<usize>,
    settings: &Settings,
    watcher: Watcher<'_>,
) -> Result<Interpretation<Vec<Parse>, usize>> {
    let contests = &mut Contests::new(dataset, settings, watcher)?;
    dataset.tableaux.iter().try_for_each(|_| contests.admit().map(drop))?;
    let mut solutions = solutions(dataset, contests, &heard, 2)?;
    if solutions.is_empty() {
        // If a search passes its budget, its forms are all kept.
        let conflict = least_failing(heard, |some| {
            self::solutions(dataset, contests, some, 1).is_ok_and(|own| own.is_empty())
        });
        return watcher.check().map(|()| Interpretation::Impossible(conflict));
    }
    Ok(Interpretation::Found { is_unique: solutions.len() == 1, found: solutions.swap_remove(0) })
}

/// Up to `most` choices of a parse for each of `heard`, by depth-first search.
fn solutions(
    dataset: &Dataset,
    contests: &mut Contests<'_>,
    heard: &[usize],
    most: usize,
) -> Result<Vec<Vec<Parse>>> {
    let (mut open, mut solutions) = (vec![(Partial::root(contests)?, Vec::new())], Vec::new());
    while let Some((partial, chosen)) = open.pop().filter(|_| solutions.len() < most) {
        let Some(parses) = heard.get(chosen.len()).map(|&datum| &dataset.data[datum].parses) else {
            solutions.push(chosen);
            continue;
        };
        let contest = contests.of_tableau[parses[0].tableau];
        let possible = partial.possible(contests, contest)?;
        for &choice in possible.iter().rev() {
            let winners = &contests.list[contest].contenders[choice];
            if let Some(&parse) = parses.iter().find(|parse| winners.contains(&parse.candidate)) {
                let mut partial = partial.clone();
                partial.choose(contests, (contest, choice), possible.len() > 1, true)?;
                contests.spend(chosen.len() as u64)?;
                open.push((partial, [chosen.as_slice(), &[parse]].concat()));
            }
        }
    }
    Ok(solutions)
}
