//! What the winners of a file say about the grammar: strata, required rankings, conflicts, weights.

mod bias;
pub(super) mod bit_slices;
pub(super) mod columns;
pub(super) mod conditions;
mod kinds;
mod required;
mod share;
pub(super) mod weights;

pub use bias::Bias;
pub use kinds::{Faithful, Faithfulness};
pub use required::{Argument, Requirement};
pub use weights::Weighting;

use super::survivors::{contenders, firsts};
use bit_slices::BitSlices;
use conditions::Conditions;
use foldhash::HashSet;
use rankle::grammar::pairs::Pairs;
use rankle::tableau::Marks;
use rankle::{Tableau, bits};
use rankle_data::dataset::Parse;
use rankle_data::{Dataset, Error, Result, Watcher};
use std::cell::OnceCell;

/// The source of a ranking condition: a winner-loser pair, or an a-priori ranking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// A winner must beat a loser.
    Pair {
        /// The index of the tableau that has both candidates.
        tableau: usize,
        /// The winner's index among the tableau's candidates.
        winner: usize,
        /// The loser's index among the tableau's candidates.
        loser: usize,
    },
    /// One constraint is given in advance to dominate another.
    Given {
        /// The index of the dominating constraint.
        higher: usize,
        /// The index of the dominated constraint.
        lower: usize,
    },
}

impl Reason {
    /// For each constraint, the loser's marks minus the winner's. An a-priori ranking gives +1 for `higher`,
    /// −1 for `lower` and 0 for the rest.
    pub fn preferences<'a>(self, tableaux: &'a [Tableau<'a>]) -> impl Iterator<Item = f64> + 'a {
        (0..tableaux[0].constraints()).map(move |constraint| match self {
            Self::Pair { tableau, winner, loser } => {
                let mark = |candidate| f64::from(tableaux[tableau].mark(candidate, constraint));
                mark(loser) - mark(winner)
            }
            Self::Given { lower, .. } if constraint == lower => -1.0,
            Self::Given { higher, .. } => f64::from(constraint == higher),
        })
    }

    /// Writes the bit sets of its Ws and its Ls, in the layout of [`Pairs::write`].
    pub(super) fn write(self, tableaux: &[Tableau<'_>], pair: &mut [u32]) {
        // Fast path for counts: compare without branches, which would often be mispredicted.
        if let Self::Pair { tableau, winner, loser } = self
            && let [Marks::Counts(winner), Marks::Counts(loser)] =
                [winner, loser].map(|candidate| tableaux[tableau].row(candidate))
        {
            let fewer = |one: &[u8], other: &[u8]| {
                one.iter().zip(other).rfold(0, |set, (a, b)| set << 1 | u32::from(a < b))
            };
            for (word, (winner, loser)) in winner.chunks(32).zip(loser.chunks(32)).enumerate() {
                pair[word] = fewer(winner, loser);
                pair[pair.len() / 2 + word] = fewer(loser, winner);
            }
        } else {
            Pairs::write(self.preferences(tableaux).map(|by| by as f32), pair);
        }
    }
}

/// A stratified ranking of the constraints.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ranking {
    /// The indices of the constraints in each stratum, from the highest stratum down.
    pub strata: Vec<Vec<usize>>,
    /// The constraints that could not be placed, if the data are inconsistent.
    pub unplaced: Vec<usize>,
    /// Whether the bias ran out of budget, and so may have placed more faithfulness than needed.
    pub is_approximate: bool,
}

impl Ranking {
    /// Whether all constraints were placed, so that any refinement of the strata picks every winner.
    pub fn is_consistent(&self) -> bool {
        self.unplaced.is_empty()
    }
}

/// The winner-loser pairs of a dataset, and the analyses that follow from them.
pub struct Comparisons<'a> {
    /// The view of each tableau.
    pub tableaux: Vec<Tableau<'a>>,
    /// The winner of each tableau that has data: its most frequent candidate, the first if tied.
    pub winners: Vec<Parse>,
    /// The observed candidates that are not their tableau's winner. They count as losers.
    pub outnumbered: Vec<Parse>,
    /// Those of `outnumbered` that are exactly as frequent as their winner.
    pub as_frequent: Vec<Parse>,
    /// The candidates with exactly their winner's marks, except other parses of its overt form. No
    /// grammar can exclude them.
    pub ties: Vec<Parse>,
    reasons: Vec<Reason>,
    /// The distinct conditions that have an L. `sources` has the first reason for each.
    conditions: Conditions,
    sources: Vec<Reason>,
    /// The skeletal basis of `conditions`, computed on first use.
    skeleton: OnceCell<Option<Conditions>>,
    watcher: Watcher<'a>,
}

impl<'a> Comparisons<'a> {
    /// Pairs each winner of `dataset` with its rivals. `a_priori` has `[higher, lower]` pairs.
    ///
    /// If `watcher` cancels, long searches end as if their budget were spent: check it afterwards.
    pub fn new(dataset: &'a Dataset, a_priori: &[[u32; 2]], watcher: Watcher<'a>) -> Result<Self> {
        dataset.require_data()?;
        dataset.require_contenders()?;
        if dataset.has_hidden_structure() {
            let cause = "an observed form has several parses, so its winner is not known";
            let mend = "give <option:min-error>, or learn with <option:learner=inconsistency>";
            return Err(Error::input(cause, mend));
        }
        let tableaux = views(dataset);
        let mut reasons = given(dataset, a_priori)?;
        let [mut winners, mut outnumbered, mut as_frequent, mut ties] = [const { Vec::new() }; 4];
        for (tableau, counts) in dataset.frequencies().iter().enumerate() {
            let observed = (0..counts.len()).filter(|&candidate| counts[candidate] > 0.0);
            let Some(winner) = observed.min_by(|&a, &b| counts[b].total_cmp(&counts[a])) else {
                continue;
            };
            winners.push(Parse { tableau, candidate: winner });
            for loser in (0..counts.len()).filter(|&loser| loser != winner) {
                let (view, parse) = (&tableaux[tableau], Parse { tableau, candidate: loser });
                if view.row(loser).iter().eq(view.row(winner).iter()) {
                    let heard = |row: usize| &dataset.tableaux[tableau].candidates[row].overt;
                    let sounds_alike = heard(loser).is_some() && heard(loser) == heard(winner);
                    ties.extend((!sounds_alike).then_some(parse));
                } else {
                    outnumbered.extend((counts[loser] > 0.0).then_some(parse));
                    as_frequent.extend((counts[loser] == counts[winner]).then_some(parse));
                    reasons.push(Reason::Pair { tableau, winner, loser });
                }
            }
        }
        let all = Conditions::of(&tableaux, reasons.iter().copied());
        let mut seen = HashSet::default();
        let informative: Vec<usize> = (0..all.len())
            .filter(|&index| {
                let pair = all.get(index);
                !bits::is_empty(pair.for_loser) && seen.insert((pair.for_winner, pair.for_loser))
            })
            .collect();
        let sources = informative.iter().map(|&index| reasons[index]).collect();
        let conditions = all.select(&informative);
        Ok(Self {
            tableaux,
            winners,
            outnumbered,
            as_frequent,
            ties,
            reasons,
            conditions,
            sources,
            skeleton: OnceCell::new(),
            watcher,
        })
    }

    /// Recursive Constraint Demotion, with a bias toward low faithfulness if one is given.
    pub fn rank(&self, bias: Option<(Bias, &Faithfulness)>) -> Ranking {
        let plain = self.conditions.rank(|_, _| ());
        let Some((bias, faithfulness)) = bias.filter(|_| plain.is_consistent()) else {
            return plain;
        };
        let chooser = bias::Chooser::new(bias, faithfulness, self);
        let ranking = self.conditions.rank(|round, stratum| chooser.choose(round, stratum));
        Ranking { is_approximate: chooser.passed_budget.get(), ..ranking }
    }

    /// A minimal set of reasons that no ranking satisfies, or none if the data are consistent.
    pub fn conflict(&self) -> Vec<Reason> {
        self.conditions.conflict().iter().map(|&index| self.sources[index]).collect()
    }

    /// The smallest weights under which Harmonic Grammar picks every winner, or why there are none.
    pub fn weights(&self) -> Result<Weighting> {
        weights::weigh(&self.tableaux, &self.reasons, self.watcher)
    }
}

/// A candidate that loses under every ranking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounded {
    /// The harmonically bounded candidate and its tableau.
    pub loser: Parse,
    /// A rival that harmonically bounds it alone, or `None` if it is only collectively bounded.
    pub by: Option<usize>,
}

/// The harmonically bounded candidates of every tableau.
pub fn bounded(dataset: &Dataset) -> Vec<Bounded> {
    let mut bounded = Vec::new();
    for (tableau, view) in views(dataset).iter().enumerate() {
        let (groups, mut can_win) = (contenders(view), vec![false; view.candidates()]);
        groups.iter().flatten().for_each(|&candidate| can_win[candidate] = true);
        if can_win.contains(&false) {
            let rivals = BitSlices::new(*view, firsts(&groups));
            for candidate in (0..view.candidates()).filter(|&candidate| !can_win[candidate]) {
                let by = rivals.first_bound(candidate);
                bounded.push(Bounded { loser: Parse { tableau, candidate }, by });
            }
        }
    }
    bounded
}

/// The `[higher, lower]` pairs that the dataset's stored grammar fixes, followed by `a_priori`.
pub fn with_fixed(dataset: &Dataset, a_priori: &[[u32; 2]]) -> Vec<[u32; 2]> {
    dataset.stored.iter().flat_map(|stored| &stored.fixed).chain(a_priori).copied().collect()
}

pub(super) fn views(dataset: &Dataset) -> Vec<Tableau<'_>> {
    dataset.tableaux.iter().map(|tableau| tableau.view()).collect()
}

/// A-priori rankings as reasons. It fails unless each names two different constraints.
pub(super) fn given(dataset: &Dataset, a_priori: &[[u32; 2]]) -> Result<Vec<Reason>> {
    let reason = |&[higher, lower]: &[u32; 2]| {
        let (higher, lower) = (higher as usize, lower as usize);
        if higher == lower || higher.max(lower) >= dataset.constraints.len() {
            let cause = "an a-priori ranking does not name two different constraints";
            return Err(Error::input(cause, "take it out"));
        }
        Ok(Reason::Given { higher, lower })
    };
    a_priori.iter().map(reason).collect()
}
