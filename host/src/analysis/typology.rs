//! Factorial typology: every choice of winners that some grammar makes.
//!
//! Languages grow a tableau at a time, and a choice that no grammar makes is dropped at once. The
//! work therefore follows the number of languages, not that of rankings.

use super::ranking::conditions::Conditions;
use super::ranking::{Reason, given, views, weights};
use super::survivors::contenders;
use crate::{Dataset, Error, Result, Watcher};
use indexmap::{IndexMap, IndexSet};
use rankle::{Tableau, bits};
use std::ops::Range;

/// The most languages, unless [`Settings::limit`] says otherwise.
pub const LIMIT: usize = 20_000;
/// The steps of work that each language of the limit allows.
const STEPS: u64 = 100_000;
/// The steps charged for keeping one winner of one language, which bounds the memory.
const WINNER_STEPS: u64 = 500;

/// Which grammars count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Whether grammars are positive weights, and not rankings.
    pub weights: bool,
    /// Pairs of a higher and a lower constraint that every grammar keeps in order.
    pub a_priori: Vec<[u32; 2]>,
    /// The most languages. Raising it above [`LIMIT`] raises the budget of work in proportion.
    pub limit: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { weights: false, a_priori: Vec::new(), limit: LIMIT }
    }
}

/// The languages of a file's tableaux.
#[derive(Clone, Debug, PartialEq)]
pub struct Typology {
    /// For each tableau, the candidates that can win, grouped where their marks are equal.
    pub contenders: Vec<Vec<Vec<usize>>>,
    /// The languages, in the order of their winners.
    pub languages: Vec<Language>,
}

/// One choice of winners, and a grammar that makes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Language {
    /// For each tableau, the index of the winning group of its contenders.
    pub choices: Vec<usize>,
    /// Strata of which every refinement gives this language, unless it takes weights.
    pub strata: Option<Vec<Vec<usize>>>,
    /// In a typology under weights, the smallest that give this language.
    pub weights: Option<Vec<f64>>,
}

impl Typology {
    /// The winners of each tableau in `language`.
    pub fn winners<'a>(&'a self, language: &'a Language) -> impl Iterator<Item = &'a [usize]> {
        self.contenders.iter().zip(&language.choices).map(|(groups, &choice)| &groups[choice][..])
    }
}

/// Finds every language. `watcher` hears how many tableaux are done.
pub fn typology(dataset: &Dataset, settings: &Settings, watcher: Watcher<'_>) -> Result<Typology> {
    if dataset.tableaux.is_empty() {
        return Err(Error::input("there is no tableau", "add one"));
    }
    dataset.require_contenders()?;
    let (tableaux, given) = (views(dataset), given(dataset, &settings.a_priori)?);
    let conditions = Conditions::of(&tableaux, given.iter().copied());
    if !conditions.rank(|_, _| ()).is_consistent() {
        return Err(Error::input("the a-priori rankings form a cycle", "take one out"));
    }
    let mut partials = vec![Partial { choices: Vec::new(), decisive: Vec::new(), conditions }];
    let mut search = Search { settings, tableaux: &tableaux, given, contests: Vec::new(), work: 0 };
    let (mut shapes, mut contests) = (IndexSet::new(), Vec::new());
    for (tableau, view) in tableaux.iter().enumerate() {
        let (contest, is_new) = shapes.insert_full(differences(view, 0..view.candidates()));
        contests.push(contest);
        if is_new {
            search.admit(tableau)?;
            for partial in std::mem::take(&mut partials) {
                watcher(tableau as u64, Some(tableaux.len() as u64));
                search.extend(partial, &mut partials)?;
            }
        }
    }
    let finish = |(done, partial): (usize, &Partial)| {
        watcher(done as u64, Some(partials.len() as u64));
        let ranking = partial.conditions.rank(|_, _| ());
        Ok(Language {
            choices: contests.iter().map(|&contest| partial.choices[contest]).collect(),
            weights: search.weights(partial)?,
            strata: ranking.is_consistent().then_some(ranking.strata),
        })
    };
    let languages = partials.iter().enumerate().map(finish).collect::<Result<_>>()?;
    let contenders = contests.iter().map(|&contest| search.contests[contest].contenders.clone());
    Ok(Typology { contenders: contenders.collect(), languages })
}

/// A language over the first few contests.
#[derive(Clone)]
struct Partial {
    choices: Vec<usize>,
    /// The contests whose winners did not follow from the earlier ones.
    decisive: Vec<usize>,
    /// What a ranking must meet to give it.
    conditions: Conditions,
}

/// The choice that a tableau poses. Tableaux whose candidates differ in the same ways share one.
struct Contest {
    tableau: usize,
    contenders: Vec<Vec<usize>>,
    /// For each contender, what a ranking must meet to let it win.
    conditions: Vec<Conditions>,
    /// The candidates that a winner must beat, grouped like the contenders.
    rivals: Vec<Vec<usize>>,
}

impl Contest {
    /// The pairs of one contender with each of `rivals`.
    fn pairs<'a>(
        &self,
        choice: usize,
        rivals: &'a [Vec<usize>],
    ) -> impl Iterator<Item = Reason> + use<'a> {
        pairs(self.tableau, self.contenders[choice][0], rivals)
    }
}

fn pairs(
    tableau: usize,
    winner: usize,
    rivals: &[Vec<usize>],
) -> impl Iterator<Item = Reason> + '_ {
    let losers = rivals.iter().map(|group| group[0]).filter(move |&loser| loser != winner);
    losers.map(move |loser| Reason::Pair { tableau, winner, loser })
}

struct Search<'a> {
    settings: &'a Settings,
    tableaux: &'a [Tableau<'a>],
    given: Vec<Reason>,
    contests: Vec<Contest>,
    work: u64,
}

impl Search<'_> {
    /// Makes `tableau` the next contest.
    fn admit(&mut self, tableau: usize) -> Result<()> {
        let view = &self.tableaux[tableau];
        let rivals = if self.settings.weights { distinct(view) } else { contenders(view) };
        let (mut contenders, mut conditions, budget) = (Vec::new(), Vec::new(), self.budget());
        for group in &rivals {
            let reasons: Vec<Reason> = pairs(tableau, group[0], &rivals).collect();
            self.spend(reasons.len() as u64 * view.constraints() as u64, tableau)?;
            if !self.settings.weights || self.solve(&reasons)?.is_some() {
                let all = Conditions::of(self.tableaux, reasons.into_iter());
                conditions.push(all.basis(&mut self.work, budget).unwrap_or(all));
                contenders.push(group.clone());
            }
        }
        self.contests.push(Contest { tableau, contenders, conditions, rivals });
        Ok(())
    }

    /// Adds to `longer` each way in which `partial` can go on through the next contest.
    fn extend(&mut self, partial: Partial, longer: &mut Vec<Partial>) -> Result<()> {
        let contest = partial.choices.len();
        let (tableau, count) =
            (self.contests[contest].tableau, self.contests[contest].contenders.len());
        let mut possible = Vec::new();
        for choice in 0..count {
            // Some candidate must win, so the last needs no test if the others all failed.
            if (choice + 1 == count && possible.is_empty()) || self.allows(&partial, choice)? {
                possible.push(choice);
            }
            self.spend(0, tableau)?;
        }
        let (forks, budget) = (possible.len(), self.budget());
        if longer.len() + forks > self.settings.limit {
            let how = format!("has more than {} languages", self.settings.limit);
            return Err(self.too_large(&how, tableau));
        }
        self.spend(WINNER_STEPS * (forks.saturating_sub(1) * self.tableaux.len()) as u64, tableau)?;
        for (mut partial, choice) in std::iter::repeat_n(partial, forks).zip(possible) {
            partial.choices.push(choice);
            if forks > 1 {
                let all = partial.conditions.and(&self.contests[contest].conditions[choice]);
                partial.conditions = all.basis(&mut self.work, budget).unwrap_or(all);
                partial.decisive.push(contest);
            }
            longer.push(partial);
        }
        Ok(())
    }

    /// Whether some grammar gives `partial`, and makes `choice` in the next contest.
    fn allows(&mut self, partial: &Partial, choice: usize) -> Result<bool> {
        let next = partial.choices.len();
        let conditions = partial.conditions.and(&self.contests[next].conditions[choice]);
        // Weights can do whatever a ranking can.
        let is_ranked = bits::is_empty(&conditions.stuck(&[], &mut self.work));
        if is_ranked || !self.settings.weights {
            return Ok(is_ranked);
        }
        let choices = partial.decisive.iter().map(|&contest| (contest, partial.choices[contest]));
        let reasons = choices.chain([(next, choice)]).flat_map(|(contest, choice)| {
            self.contests[contest].pairs(choice, &self.contests[contest].contenders)
        });
        Ok(self.solve(&reasons.collect::<Vec<_>>())?.is_some())
    }

    /// Under weights, those that put the winners of a complete language ahead of all their rivals.
    fn weights(&mut self, partial: &Partial) -> Result<Option<Vec<f64>>> {
        if !self.settings.weights {
            return Ok(None);
        }
        self.spend(0, self.tableaux.len() - 1)?;
        let choices = self.contests.iter().zip(&partial.choices);
        let reasons = choices.flat_map(|(contest, &choice)| contest.pairs(choice, &contest.rivals));
        self.solve(&reasons.collect::<Vec<_>>())
    }

    fn solve(&mut self, reasons: &[Reason]) -> Result<Option<Vec<f64>>> {
        weights::solve(self.tableaux, reasons, &mut self.given.clone(), &mut self.work)
    }

    fn budget(&self) -> u64 {
        STEPS.saturating_mul(self.settings.limit.max(LIMIT) as u64)
    }

    fn spend(&mut self, steps: u64, tableau: usize) -> Result<()> {
        self.work += steps;
        if self.work > self.budget() {
            let how = format!("passes its budget of {} million steps", self.budget() / 1_000_000);
            return Err(self.too_large(&how, tableau));
        }
        Ok(())
    }

    fn too_large(&self, how: &str, tableau: usize) -> Error {
        let cause =
            format!("the typology {how} by tableau {} of {}", tableau + 1, self.tableaux.len());
        Error::input(
            cause,
            "use fewer tableaux or constraints, fix some rankings, or raise <option:limit>",
        )
    }
}

/// The marks of `candidates` beyond those of the tableau's first, as something to hash.
fn differences(tableau: &Tableau<'_>, candidates: Range<usize>) -> Vec<u64> {
    let marks =
        candidates.flat_map(|candidate| tableau.row(candidate).iter().zip(tableau.row(0).iter()));
    // Adding 0 makes one number of the two zeros.
    marks.map(|(mark, first)| (f64::from(mark) - f64::from(first) + 0.0).to_bits()).collect()
}

/// All the candidates, grouped where their marks are equal.
fn distinct(tableau: &Tableau<'_>) -> Vec<Vec<usize>> {
    let mut groups = IndexMap::<_, Vec<usize>>::new();
    for candidate in 0..tableau.candidates() {
        groups.entry(differences(tableau, candidate..candidate + 1)).or_default().push(candidate);
    }
    groups.into_values().collect()
}
