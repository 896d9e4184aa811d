//! The distinct tableaux of a typology, and tests of which of their winners are compatible.

use super::{LIMIT, Settings};
use crate::analysis::ranking::bit_slices::BitSlices;
use crate::analysis::ranking::columns::Columns;
use crate::analysis::ranking::conditions::Conditions;
use crate::analysis::ranking::{Reason, given, views, weights};
use crate::analysis::survivors::{contenders, differences, distinct, firsts};
use indexmap::IndexSet;
use rankle::{Tableau, Theory};
use rankle_data::{Dataset, Error, Result, Watcher};
use std::cell::OnceCell;

/// The budget of work is this many steps times the limit on languages.
const STEPS: u64 = 100_000;

/// `(index of a contest, index of its winner among that contest's contenders)`.
pub(super) type Choice = (usize, usize);

/// A skeletal basis (a minimal set of ranking conditions), stored both by rows and by columns.
#[derive(Clone)]
pub(super) struct Basis {
    pub rows: Conditions,
    pub columns: Columns,
}

/// A class of tableaux with the same differences in marks between rows, and so the same winning row.
pub(super) struct Contest<'a> {
    /// The index of the first tableau with this contest.
    pub tableau: usize,
    /// The candidates that can win, grouped where their marks are equal.
    pub contenders: Vec<Vec<usize>>,
    /// The candidates that a winner must beat, in groups of equal marks. `firsts` has one of each.
    rivals: Vec<Vec<usize>>,
    firsts: BitSlices<'a>,
    /// For each contender, its [`Contests::conditions`] once they have been asked for.
    conditions: Vec<OnceCell<Option<Basis>>>,
}

/// The contests of the tableaux that have been admitted so far, and the budget of work.
pub(super) struct Contests<'a> {
    pub settings: &'a Settings,
    pub tableaux: Vec<Tableau<'a>>,
    /// The a-priori rankings, as reasons and as conditions.
    given: Vec<Reason>,
    pub a_priori: Conditions,
    pub list: Vec<Contest<'a>>,
    /// For each tableau added by `admit`, the index of its contest in `list`.
    pub of_tableau: Vec<usize>,
    shapes: IndexSet<Vec<u64>>,
    work: u64,
    pub watcher: Watcher<'a>,
}

impl<'a> Contests<'a> {
    pub fn new(dataset: &'a Dataset, settings: &'a Settings, watcher: Watcher<'a>) -> Result<Self> {
        if dataset.tableaux.is_empty() {
            return Err(Error::input("there is no tableau", "add one"));
        }
        dataset.require_contenders()?;
        dataset.require_countable(if settings.weights { Theory::Hg } else { Theory::Ot })?;
        let (tableaux, given) = (views(dataset), given(dataset, &settings.a_priori)?);
        let a_priori = Conditions::of(&tableaux, given.iter().copied());
        if !a_priori.rank(|_, _| ()).is_consistent() {
            return Err(Error::input("the a-priori rankings form a cycle", "take one out"));
        }
        let (list, of_tableau, shapes) = Default::default();
        Ok(Self { settings, tableaux, given, a_priori, list, of_tableau, shapes, work: 0, watcher })
    }

    /// Adds the dataset's next tableau, and returns whether its contest is new.
    pub fn admit(&mut self) -> Result<bool> {
        let tableau = self.of_tableau.len();
        let view = self.tableaux[tableau];
        let (contest, is_new) = self.shapes.insert_full(differences(&view, 0..view.candidates()));
        self.of_tableau.push(contest);
        if !is_new {
            return Ok(false);
        }
        let rivals = if self.settings.weights { distinct(&view) } else { contenders(&view) };
        let firsts = BitSlices::new(view, firsts(&rivals));
        let (a_priori, mut contenders) = (Columns::from(&self.a_priori), Vec::new());
        for group in &rivals {
            let is_ranked = !self.settings.weights && self.given.is_empty()
                || firsts.against(group[0]).and(&a_priori).is_consistent(&mut self.work);
            self.spend(0)?;
            let reasons = || pairs(tableau, group[0], &rivals).collect::<Vec<_>>();
            if is_ranked || self.settings.weights && self.solve(&reasons())?.is_some() {
                contenders.push(group.clone());
            }
        }
        let conditions = vec![OnceCell::new(); contenders.len()];
        self.list.push(Contest { tableau, contenders, rivals, firsts, conditions });
        Ok(true)
    }

    /// The skeletal basis of the rankings that select this winner, or `None` if no ranking does.
    pub fn conditions(&mut self, (contest, choice): Choice) -> Result<Option<&Basis>> {
        let Contest { contenders, firsts, conditions, .. } = &self.list[contest];
        if conditions[choice].get().is_none() {
            let all = firsts.against(contenders[choice][0]).and(&Columns::from(&self.a_priori));
            self.list[contest].conditions[choice] = self.basis(&all)?.into();
        }
        Ok(self.list[contest].conditions[choice].get().and_then(Option::as_ref))
    }

    /// The skeletal basis of `conditions`, if some ranking meets them.
    pub fn basis(&mut self, conditions: &Columns) -> Result<Option<Basis>> {
        let (budget, watcher) = (self.budget(), self.watcher);
        let is_spent = &|work| work > budget || watcher.is_cancelled();
        let is_consistent = conditions.is_consistent(&mut self.work);
        let basis = is_consistent.then(|| conditions.skeleton(&mut self.work, is_spent));
        self.spend(0)?;
        Ok(basis.flatten().map(|rows| Basis { columns: Columns::from(&rows), rows }))
    }

    /// The conjunction of `conditions` and those of `next`. `None` if either is unsatisfiable.
    pub fn join(&mut self, conditions: Option<&Basis>, next: Choice) -> Result<Option<Columns>> {
        Ok(conditions.zip(self.conditions(next)?).map(|(own, next)| own.columns.and(&next.columns)))
    }

    /// Whether one grammar selects both the winners `made`, whose basis is `conditions`, and
    /// `next`.
    pub fn allows(
        &mut self,
        made: &[Choice],
        conditions: Option<&Basis>,
        next: Choice,
    ) -> Result<bool> {
        // Try a ranking first: it is cheaper, and on finite tableaux some weights mimic any ranking.
        let joined = self.join(conditions, next)?;
        let is_ranked = joined.is_some_and(|joined| joined.is_consistent(&mut self.work));
        self.spend(0)?;
        if is_ranked || !self.settings.weights {
            return Ok(is_ranked);
        }
        let reasons = made.iter().chain([&next]).flat_map(|&(contest, choice)| {
            let Contest { tableau, contenders, .. } = &self.list[contest];
            pairs(*tableau, contenders[choice][0], contenders)
        });
        Ok(self.solve(&reasons.collect::<Vec<_>>())?.is_some())
    }

    /// The smallest weights that put the winner `choices[i]` of each contest `contests[i]` ahead of all its rivals.
    pub fn weights(&mut self, contests: &[usize], choices: &[usize]) -> Result<Option<Vec<f64>>> {
        let reasons = contests.iter().map(|&at| &self.list[at]).zip(choices).flat_map(
            |(contest, &choice)| {
                pairs(contest.tableau, contest.contenders[choice][0], &contest.rivals)
            },
        );
        self.solve(&reasons.collect::<Vec<_>>())
    }

    fn solve(&mut self, reasons: &[Reason]) -> Result<Option<Vec<f64>>> {
        self.spend(0)?;
        weights::solve(
            &self.tableaux,
            reasons,
            &mut self.given.clone(),
            &mut self.work,
            self.watcher,
        )
    }

    /// The contenders of each tableau.
    pub fn contenders(&self) -> Vec<Vec<Vec<usize>>> {
        self.of_tableau.iter().map(|&contest| self.list[contest].contenders.clone()).collect()
    }

    pub fn budget(&self) -> u64 {
        STEPS.saturating_mul(self.settings.limit.max(LIMIT) as u64)
    }

    /// Adds `steps` to the work done. It fails if the budget is spent or the watcher has cancelled.
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.work += steps;
        if self.work > self.budget() {
            let how = format!("passes its budget of {} million steps", self.budget() / 1_000_000);
            return Err(self.too_large(&how));
        }
        self.watcher.check()
    }

    pub fn too_large(&self, how: &str) -> Error {
        let (reached, all) = (self.of_tableau.len(), self.tableaux.len());
        Error::input(
            format!("the typology {how} by tableau {reached} of {all}"),
            "use fewer tableaux or constraints, fix some rankings, or raise <option:limit>",
        )
    }
}

/// The pairs of `winner` with each of `rivals`.
fn pairs(tableau: usize, winner: usize, rivals: &[Vec<usize>]) -> impl Iterator<Item = Reason> {
    let losers = rivals.iter().map(|group| group[0]).filter(move |&loser| loser != winner);
    losers.map(move |loser| Reason::Pair { tableau, winner, loser })
}
