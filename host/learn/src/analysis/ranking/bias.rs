//! Biases that rank faithfulness low, so that the grammar is as restrictive as the data allow.
//!
//! Each bias places markedness constraints whenever any is available. They differ in which
//! faithfulness constraints they place when none is.

use super::conditions::{Set, count_outside, minimal, unite};
use super::{Comparisons, Faithfulness};
use rankle::bits;
use rankle::grammar::pairs::{Pair, Round};
use rankle::learn::Choice;
use std::cell::Cell;

/// A way to choose among faithfulness constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bias {
    /// Biased Constraint Demotion (Prince and Tesar 2004): place the fewest faithfulness
    /// constraints that free a markedness constraint.
    Bcd,
    /// BCD that places a specific faithfulness constraint before a more general one.
    BcdSpecific,
    /// Low Faithfulness Constraint Demotion (Hayes 2004): favour specific, autonomous
    /// faithfulness constraints.
    Lfcd,
}

impl Choice for Bias {
    const NAMES: &[(&str, Self)] =
        &[("bcd", Self::Bcd), ("bcd-specific", Self::BcdSpecific), ("lfcd", Self::Lfcd)];
}

/// The limit on the pairs that BCD's exhaustive search visits for one stratum. Past the limit, BCD places a
/// set of faithfulness constraints that is minimal, but perhaps not the smallest.
const BUDGET: usize = 50_000_000;

pub(super) struct Chooser<'a> {
    bias: Bias,
    faithfulness: Set,
    comparisons: &'a Comparisons<'a>,
    pub(super) passed_budget: Cell<bool>,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(bias: Bias, kinds: &Faithfulness, comparisons: &'a Comparisons<'a>) -> Self {
        let members = (0..kinds.0.len()).filter(|&constraint| kinds.0[constraint]);
        Self {
            bias,
            faithfulness: comparisons.conditions.set(members),
            comparisons,
            passed_budget: false.into(),
        }
    }

    /// Removes the constraints that the bias postpones from `stratum`, which RCD has proposed.
    pub(super) fn choose(&self, round: Round<'_>, stratum: &mut [u32]) {
        if count_outside(stratum, &self.faithfulness) > 0 {
            return bits::subtract(stratum, &self.faithfulness);
        }
        let conditions = &self.comparisons.conditions;
        let pending: Vec<Pair<'_>> =
            round.pending.iter().map(|&pair| conditions.get(pair as usize)).collect();
        let is_active = |&constraint: &usize| {
            pending.iter().any(|pair| bits::contains(pair.for_winner, constraint))
        };
        let active: Vec<usize> = bits::members(stratum).filter(is_active).collect();
        if active.is_empty() {
            return;
        }
        let specific = || {
            let waits = |general| active.iter().any(|&other| self.is_more_specific(other, general));
            active.iter().copied().filter(|&constraint| !waits(constraint)).collect()
        };
        let chosen = match self.bias {
            Bias::Bcd => self.fewest(active, round.unplaced, &pending),
            Bias::BcdSpecific => self.fewest(specific(), round.unplaced, &pending),
            Bias::Lfcd => self.most_autonomous(specific(), &pending),
        };
        stratum.copy_from_slice(&conditions.set(chosen));
    }

    /// Whether `specific` gives no candidate more marks than `general` does, and some fewer.
    fn is_more_specific(&self, specific: usize, general: usize) -> bool {
        let Comparisons { tableaux, winners, .. } = self.comparisons;
        let tableaux = winners.iter().map(|winner| &tableaux[winner.tableau]);
        let mut marks =
            tableaux.flat_map(|tableau| tableau.column(specific).zip(tableau.column(general)));
        specific != general && marks.clone().all(|(a, b)| a <= b) && marks.any(|(a, b)| a < b)
    }

    /// Those of `choices` that prefer the winner of some `pending` pair with the fewest helpers:
    /// other constraints that prefer it too. A more general faithfulness constraint does not count.
    fn most_autonomous(&self, choices: Vec<usize>, pending: &[Pair<'_>]) -> Vec<usize> {
        let helpers = |&constraint: &usize| {
            let general = bits::members(&self.faithfulness)
                .filter(|&other| self.is_more_specific(constraint, other));
            let general = self.comparisons.conditions.set(general);
            let explained =
                pending.iter().filter(|pair| bits::contains(pair.for_winner, constraint));
            explained.map(|pair| count_outside(pair.for_winner, &general)).min()
        };
        let counts: Vec<_> = choices.iter().map(helpers).collect();
        let fewest = counts.iter().min();
        choices
            .into_iter()
            .zip(&counts)
            .filter(|choice| Some(choice.1) == fewest)
            .map(|choice| choice.0)
            .collect()
    }

    /// The smallest subset of `choices` whose placement lets a markedness constraint be ranked next. Ties go
    /// to the subset that frees most of them. If none frees any, returns all of `choices`.
    fn fewest(&self, choices: Vec<usize>, unplaced: &[u32], pending: &[Pair<'_>]) -> Vec<usize> {
        let freed = |set: &[usize]| self.freed(set, unplaced, pending);
        if freed(&choices) == 0 {
            return choices;
        }
        let mut sets = vec![Vec::new()];
        while sets.len() * choices.len() <= BUDGET / (pending.len() + 50)
            && !self.comparisons.watcher.is_cancelled()
        {
            let larger = sets.iter().flat_map(|set: &Vec<usize>| {
                let later = choices.iter().filter(|&choice| Some(choice) > set.last());
                later.map(|&choice| [set.as_slice(), &[choice]].concat())
            });
            sets = larger.collect();
            let best = sets.iter().rev().max_by_key(|set| freed(set));
            if let Some(best) = best.filter(|best| freed(best) > 0) {
                return best.clone();
            }
        }
        self.passed_budget.set(true);
        minimal(choices, |rest| freed(rest) > 0)
    }

    /// How many markedness constraints can follow `chosen` before more faithfulness is needed.
    fn freed(&self, chosen: &[usize], unplaced: &[u32], pending: &[Pair<'_>]) -> u32 {
        let mut placed = self.comparisons.conditions.set(chosen.iter().copied());
        loop {
            let mut free = unplaced.to_vec();
            bits::subtract(&mut free, &self.faithfulness);
            for pair in pending.iter().filter(|pair| !bits::intersect(pair.for_winner, &placed)) {
                bits::subtract(&mut free, pair.for_loser);
            }
            if count_outside(&free, &placed) == 0 {
                return count_outside(&placed, &self.faithfulness);
            }
            unite(&mut placed, &free);
        }
    }
}
