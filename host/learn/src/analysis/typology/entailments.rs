//! T-orders (Anttila and Andrus 2006). Mapping A entails B if every language with A also has B.
//!
//! That holds exactly if no grammar selects A together with a rival of B. So it is tested on two
//! tableaux at a time, without listing the languages.

use super::Settings;
use super::contests::{Choice, Contests};
use rankle_data::{Dataset, Order, Result, Watcher};

/// The steps charged for storing one entailment, so that the budget also bounds the memory.
const ENTAILMENT_STEPS: u64 = 1000;

/// A tableau, and candidates of it that have equal marks and so win together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    /// The index of the tableau.
    pub tableau: usize,
    /// The indices of the candidates.
    pub candidates: Vec<usize>,
}

/// The entailments among the input-output mappings of a dataset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TOrder {
    /// The mappings that some language has, in file order.
    pub mappings: Vec<Mapping>,
    /// For each of `mappings`, the ascending indices of the other tableaux' mappings that it entails.
    pub entailed: Vec<Vec<usize>>,
}

/// Finds every entailment. `watcher` is told how many tableaux are done.
pub fn t_order(dataset: &Dataset, settings: &Settings, watcher: Watcher<'_>) -> Result<TOrder> {
    let (mut contests, tableaux) =
        (Contests::new(dataset, settings, watcher)?, dataset.tableaux.len());
    (0..tableaux).try_for_each(|_| contests.admit().map(drop))?;
    let (mut mappings, mut firsts) = (Vec::new(), Vec::new());
    for (tableau, groups) in contests.contenders().into_iter().enumerate() {
        firsts.push(mappings.len());
        mappings.extend(groups.into_iter().map(|candidates| Mapping { tableau, candidates }));
    }
    let mut alike = vec![Vec::new(); contests.list.len()];
    contests
        .of_tableau
        .iter()
        .zip(0..)
        .for_each(|(&contest, tableau)| alike[contest].push(tableau));

    let mut entailed = vec![Vec::new(); mappings.len()];
    for (contest, own) in alike.iter().enumerate() {
        watcher.progress(own[0] as u64, Some(tableaux as u64))?;
        for choice in 0..contests.list[contest].contenders.len() {
            let mut all = Vec::new();
            for (other, tableaux) in alike.iter().enumerate() {
                if let Some(forced) = forced(&mut contests, (contest, choice), other)? {
                    all.extend(tableaux.iter().map(|&tableau| firsts[tableau] + forced));
                }
            }
            all.order();
            contests.spend(ENTAILMENT_STEPS * (own.len() * all.len()) as u64)?;
            for mapping in own.iter().map(|&tableau| firsts[tableau] + choice) {
                entailed[mapping].extend(all.iter().filter(|&&other| other != mapping));
            }
        }
    }
    Ok(TOrder { mappings, entailed })
}

/// The winner of the contest `other`, if only one of its contenders is compatible with `made`.
fn forced(contests: &mut Contests<'_>, made: Choice, other: usize) -> Result<Option<usize>> {
    if made.0 == other {
        return Ok(Some(made.1));
    }
    let conditions = contests.conditions(made)?.cloned();
    let mut only = None;
    for choice in 0..contests.list[other].contenders.len() {
        if contests.allows(&[made], conditions.as_ref(), (other, choice))?
            && only.replace(choice).is_some()
        {
            return Ok(None);
        }
    }
    Ok(only)
}
