//! Factorial typology: every choice of winners that some grammar makes.
//!
//! Languages grow a tableau at a time, and a choice that no grammar makes is dropped at once. The
//! work therefore follows the number of languages, not that of rankings.

use super::ranking::conditions::Conditions;
use super::ranking::{Reason, given, views, weights};
use super::survivors::contenders;
use crate::{Dataset, Error, Result, Watcher};
use indexmap::IndexMap;
use rankle::{Tableau, bits};

/// The most languages, unless [`Settings::limit`] says otherwise.
pub const LIMIT: usize = 20_000;
/// The steps of work that each language of the limit allows.
const STEPS: u64 = 100_000;
/// The steps charged for keeping one winner of one language, which bounds the memory.
const KEEPING: u64 = 500;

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
    let mut search = Search::new(dataset, settings)?;
    let mut drafts = vec![Draft::default()];
    for tableau in 0..dataset.tableaux.len() {
        search.admit(tableau)?;
        let mut longer = Vec::new();
        for draft in drafts {
            watcher(tableau as u64, Some(dataset.tableaux.len() as u64));
            search.extend(draft, &mut longer)?;
        }
        drafts = longer;
    }
    let languages = drafts.iter().map(|draft| search.finish(draft)).collect::<Result<_>>()?;
    Ok(Typology { contenders: search.contenders, languages })
}

/// A language over the first few tableaux.
#[derive(Clone, Default)]
struct Draft {
    choices: Vec<usize>,
    /// The tableaux whose winners did not follow from the earlier ones, with those choices.
    decisive: Vec<(usize, usize)>,
}

struct Search<'a> {
    settings: &'a Settings,
    tableaux: Vec<Tableau<'a>>,
    given: Vec<Reason>,
    contenders: Vec<Vec<Vec<usize>>>,
    /// For each tableau, one candidate of each group that a winner must beat.
    rivals: Vec<Vec<usize>>,
    /// For each contender of each tableau, what a ranking must meet to let it win.
    conditions: Vec<Vec<Conditions>>,
    work: u64,
}

impl<'a> Search<'a> {
    fn new(dataset: &'a Dataset, settings: &'a Settings) -> Result<Self> {
        let (tableaux, given) = (views(dataset), given(dataset, &settings.a_priori)?);
        let (contenders, rivals, conditions) = Default::default();
        let search = Self { settings, tableaux, given, contenders, rivals, conditions, work: 0 };
        if !search.ranked(&[]).rank(|_, _| ()).is_consistent() {
            return Err(Error::input("the a-priori rankings form a circle", "take one out"));
        }
        Ok(search)
    }

    /// Finds the contenders of the next tableau.
    fn admit(&mut self, tableau: usize) -> Result<()> {
        let view = self.tableaux[tableau];
        let groups = if self.settings.weights { distinct(&view) } else { contenders(&view) };
        self.rivals.push(groups.iter().map(|group| group[0]).collect());
        let (mut kept, mut conditions) = (Vec::new(), Vec::new());
        for group in groups {
            let reasons: Vec<Reason> = self.pairs(tableau, group[0]).collect();
            self.spend((reasons.len() * (view.constraints() + 32)) as u64)?;
            if !self.settings.weights || self.solve(&reasons)?.is_some() {
                conditions.push(Conditions::of(&self.tableaux, reasons.into_iter()));
                kept.push(group);
            }
        }
        self.contenders.push(kept);
        self.conditions.push(conditions);
        Ok(())
    }

    /// Adds to `longer` each way in which `draft` can go on to the next tableau.
    fn extend(&mut self, mut draft: Draft, longer: &mut Vec<Draft>) -> Result<()> {
        let tableau = draft.choices.len();
        let count = self.contenders[tableau].len();
        let mut possible = Vec::new();
        for choice in 0..count {
            draft.decisive.push((tableau, choice));
            // Some candidate must win, so the last needs no test if the others all failed.
            if (choice + 1 == count && possible.is_empty()) || self.allows(&draft.decisive)? {
                possible.push(choice);
            }
            draft.decisive.pop();
            self.spend(0)?;
        }
        let forks = possible.len();
        self.spend(KEEPING * ((forks - 1) * tableau + forks) as u64)?;
        for (mut draft, choice) in std::iter::repeat_n(draft, forks).zip(possible) {
            draft.choices.push(choice);
            draft.decisive.extend((forks > 1).then_some((tableau, choice)));
            longer.push(draft);
        }
        if longer.len() > self.settings.limit {
            return Err(self.too_large(&format!("has more than {} languages", self.settings.limit)));
        }
        Ok(())
    }

    fn allows(&mut self, choices: &[(usize, usize)]) -> Result<bool> {
        if self.settings.weights {
            return Ok(self.weighted(choices)?.is_some());
        }
        Ok(bits::is_empty(&self.ranked(choices).stuck(&[], &mut self.work)))
    }

    fn finish(&mut self, draft: &Draft) -> Result<Language> {
        let all: Vec<_> = draft.choices.iter().copied().enumerate().collect();
        let ranking = self.ranked(if self.settings.weights { &all } else { &draft.decisive });
        let ranking = ranking.rank(|_, _| ());
        let strata = ranking.is_consistent().then_some(ranking.strata);
        let weights = if self.settings.weights { self.weighted(&all)? } else { None };
        Ok(Language { choices: draft.choices.clone(), strata, weights })
    }

    fn pairs(&self, tableau: usize, winner: usize) -> impl Iterator<Item = Reason> + '_ {
        let losers = self.rivals[tableau].iter().filter(move |&&loser| loser != winner);
        losers.map(move |&loser| Reason::Pair { tableau, winner, loser })
    }

    fn ranked(&self, choices: &[(usize, usize)]) -> Conditions {
        let mut all = Conditions::of(&self.tableaux, self.given.iter().copied());
        choices.iter().for_each(|&(tableau, choice)| all.extend(&self.conditions[tableau][choice]));
        all
    }

    fn weighted(&mut self, choices: &[(usize, usize)]) -> Result<Option<Vec<f64>>> {
        let pairs = |&(tableau, choice): &(usize, usize)| {
            self.pairs(tableau, self.contenders[tableau][choice][0])
        };
        let reasons: Vec<Reason> = choices.iter().flat_map(pairs).collect();
        self.solve(&reasons)
    }

    fn solve(&mut self, reasons: &[Reason]) -> Result<Option<Vec<f64>>> {
        self.spend(0)?;
        weights::solve(&self.tableaux, reasons, &mut self.given.clone(), &mut self.work)
    }

    fn spend(&mut self, steps: u64) -> Result<()> {
        self.work += steps;
        let budget = STEPS.saturating_mul(self.settings.limit.max(LIMIT) as u64);
        if self.work > budget {
            return Err(self.too_large(&format!("passes its budget of {budget} steps")));
        }
        Ok(())
    }

    fn too_large(&self, how: &str) -> Error {
        let (done, all) = (self.rivals.len(), self.tableaux.len());
        let cause = format!("the typology {how} by tableau {done} of {all}");
        Error::input(
            cause,
            "use fewer tableaux or constraints, fix some rankings, or raise --limit",
        )
    }
}

/// All the candidates, grouped where their marks are equal.
fn distinct(tableau: &Tableau<'_>) -> Vec<Vec<usize>> {
    let mut groups = IndexMap::<Vec<u32>, Vec<usize>>::new();
    for candidate in 0..tableau.candidates() {
        // Adding 0 makes one number of the two zeros.
        let marks = tableau.row(candidate).iter().map(|mark| (mark + 0.0).to_bits());
        groups.entry(marks.collect()).or_default().push(candidate);
    }
    groups.into_values().collect()
}
