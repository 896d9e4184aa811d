//! Factorial typology: every choice of winners that some grammar makes.
//!
//! Languages are extended one tableau at a time, and a combination of winners that no grammar
//! selects is dropped at once. The work thus grows with the number of languages, not of rankings.

mod contests;
mod entailments;
mod parses;
mod serial;

pub use entailments::{Mapping, TOrder, t_order};
pub use parses::{Interpretation, interpret};
pub use serial::{SerialLanguage, derive_heard, serial_typology};

use super::ranking::Argument;
use super::ranking::columns::Columns;
use contests::{Basis, Choice, Contests};
use rankle_data::{Dataset, Result, Watcher};

/// The default for [`Settings::limit`], the maximum number of languages.
pub const LIMIT: usize = 20_000;
/// The steps charged for storing one winner of one language, so that the budget also bounds the
/// memory.
const WINNER_STEPS: u64 = 500;
/// Counting one language's rankings may take at most `budget / LARGEST_COUNTS` steps.
const LARGEST_COUNTS: u64 = 32;

/// The grammars that a typology ranges over, and limits on its size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Whether grammars are positive weights, and not rankings.
    pub weights: bool,
    /// Pairs of a higher and a lower constraint that every grammar keeps in order.
    pub a_priori: Vec<[u32; 2]>,
    /// The maximum number of languages. Above [`LIMIT`], it raises the budget of work in proportion.
    pub limit: usize,
    /// Only the first `detailed` languages get a [`Language::basis`] and a [`Language::share`]. Under
    /// rankings, the others may lack [`Language::strata`] too.
    pub detailed: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { weights: false, a_priori: Vec::new(), limit: LIMIT, detailed: usize::MAX }
    }
}

/// The languages of a file's tableaux.
#[derive(Clone, Debug, PartialEq)]
pub struct Typology {
    /// For each tableau, the candidates that can win, grouped where their marks are equal.
    pub contenders: Vec<Vec<Vec<usize>>>,
    /// The languages, sorted lexicographically by [`Language::choices`].
    pub languages: Vec<Language>,
}

/// One choice of winners, and a grammar that makes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Language {
    /// For each tableau, the index of the winning group of its contenders.
    pub choices: Vec<usize>,
    /// A stratified ranking whose every refinement gives this language. `None` if only weights give it, and
    /// possibly past [`Settings::detailed`].
    pub strata: Option<Vec<Vec<usize>>>,
    /// The skeletal basis of this language's rankings. `None` if it has none, or is not detailed.
    pub basis: Option<Vec<Argument>>,
    /// This language's fraction of the rankings that respect the a-priori ones (its r-volume). `None` past
    /// [`Settings::detailed`] languages, or if counting ran out of budget.
    pub share: Option<f64>,
    /// The smallest weights that give this language, if [`Settings::weights`] is set.
    pub weights: Option<Vec<f64>>,
}

impl Typology {
    /// The winners of each tableau in `language`.
    pub fn winners<'a>(&'a self, language: &'a Language) -> impl Iterator<Item = &'a [usize]> {
        self.contenders.iter().zip(&language.choices).map(|(groups, &choice)| &groups[choice][..])
    }
}

/// Finds every language. `watcher` is told how many tableaux are done.
pub fn typology(dataset: &Dataset, settings: &Settings, watcher: Watcher<'_>) -> Result<Typology> {
    let (mut contests, tableaux) =
        (Contests::new(dataset, settings, watcher)?, dataset.tableaux.len());
    let mut partials = vec![Partial::root(&mut contests)?];
    for tableau in 0..tableaux {
        if contests.admit()? {
            for partial in std::mem::take(&mut partials) {
                watcher.progress(tableau as u64, Some(tableaux as u64))?;
                partial.extend(&mut contests, &mut partials)?;
            }
        }
    }
    let in_order = Vec::from_iter(0..contests.list.len());
    let finished = Vec::from_iter(partials.iter().map(|partial| (partial, in_order.as_slice())));
    let mut languages = describe(&mut contests, &finished, settings.detailed)?;
    for (language, Partial { choices, .. }) in languages.iter_mut().zip(&partials) {
        language.choices = contests.of_tableau.iter().map(|&contest| choices[contest]).collect();
    }
    Ok(Typology { contenders: contests.contenders(), languages })
}

/// The grammars of each finished language, which comes with the contest of each of its choices. Only the first
/// `detailed` get a basis and a share.
fn describe(
    contests: &mut Contests<'_>,
    partials: &[(&Partial, &[usize])],
    detailed: usize,
) -> Result<Vec<Language>> {
    let (a_priori, watcher) = (Columns::from(&contests.a_priori), contests.watcher);
    let (counting, budget) = (&mut 0, contests.budget());
    let past = |most: u64| move |work: u64| work > most || watcher.is_cancelled();
    let allowed = a_priori.share(counting, &past(budget)).filter(|&share| share > 0.0);
    // Each time that a count runs out of its allowance, later counts get a quarter as much.
    let mut allowance = budget / LARGEST_COUNTS;
    let finish =
        |(done, &(Partial { choices, basis, .. }, own)): (usize, &(&Partial, &[usize]))| {
            watcher.progress(done as u64, Some(partials.len() as u64))?;
            let is_detailed = done < detailed;
            let share = allowed.filter(|_| is_detailed).and_then(|allowed| match basis {
                Some(basis) => {
                    let share =
                        basis.columns.share(counting, &past(budget.min(*counting + allowance)));
                    allowance /= if share.is_some() { 1 } else { 4 };
                    Some(share? / allowed)
                }
                None => Some(0.0),
            });
            Ok(Language {
                choices: Vec::new(),
                weights: if contests.settings.weights {
                    contests.weights(own, choices)?
                } else {
                    None
                },
                strata: basis.as_ref().map(|basis| basis.rows.rank(|_, _| ()).strata),
                basis: basis.as_ref().filter(|_| is_detailed).map(|basis| basis.rows.arguments()),
                share,
            })
        };
    let languages = partials.iter().enumerate().map(finish).collect::<Result<_>>()?;
    watcher.check().map(|()| languages)
}

/// A language restricted to the contests that have been admitted so far.
#[derive(Clone)]
struct Partial {
    choices: Vec<usize>,
    /// The choices that did not follow from the earlier ones.
    decisive: Vec<Choice>,
    /// The skeletal basis of the rankings that select `choices`. `None` if no ranking does, or if the basis
    /// will not be needed.
    basis: Option<Basis>,
}

impl Partial {
    /// The language of no contests.
    fn root(contests: &mut Contests<'_>) -> Result<Self> {
        let basis = contests.basis(&Columns::from(&contests.a_priori))?;
        Ok(Self { choices: Vec::new(), decisive: Vec::new(), basis })
    }

    /// The contenders of `contest` that can win in this language.
    fn possible(&self, contests: &mut Contests<'_>, contest: usize) -> Result<Vec<usize>> {
        let (count, mut possible) = (contests.list[contest].contenders.len(), Vec::new());
        for choice in 0..count {
            // Some candidate must win, so the last needs no test if the others all failed.
            let is_sure = self.decisive.is_empty() || choice + 1 == count && possible.is_empty();
            if is_sure || contests.allows(&self.decisive, self.basis.as_ref(), (contest, choice))? {
                possible.push(choice);
            }
        }
        Ok(possible)
    }

    /// Adds the winner `next`, which `is_decisive` if another was possible too.
    fn choose(
        &mut self,
        contests: &mut Contests<'_>,
        next: Choice,
        is_decisive: bool,
        needs_basis: bool,
    ) -> Result<()> {
        self.choices.push(next.1);
        if is_decisive {
            self.basis = if !needs_basis {
                None
            } else if self.decisive.is_empty() {
                contests.conditions(next)?.cloned()
            } else {
                let joined = contests.join(self.basis.as_ref(), next)?;
                joined.map_or(Ok(None), |joined| contests.basis(&joined))?
            };
            self.decisive.push(next);
        }
        Ok(())
    }

    /// Adds to `longer` one extension of this language for each possible winner of the next
    /// contest.
    fn extend(self, contests: &mut Contests<'_>, longer: &mut Vec<Self>) -> Result<()> {
        let contest = self.choices.len();
        let possible = self.possible(contests, contest)?;
        let (forks, &Settings { limit, detailed, weights, .. }) =
            (possible.len(), contests.settings);
        let is_last = contests.of_tableau.len() == contests.tableaux.len();
        if longer.len() + forks > limit {
            return Err(contests.too_large(&format!("has more than {limit} languages")));
        }
        contests
            .spend(WINNER_STEPS * (forks.saturating_sub(1) * contests.tableaux.len()) as u64)?;
        for (mut partial, choice) in std::iter::repeat_n(self, forks).zip(possible) {
            let needs_basis = !is_last || longer.len() < detailed || weights;
            partial.choose(contests, (contest, choice), forks > 1, needs_basis)?;
            longer.push(partial);
        }
        Ok(())
    }
}
