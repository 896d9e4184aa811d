//! Elementary ranking conditions (Prince 2002), and what follows from a list of them.
//!
//! Every question here is one run of Recursive Constraint Demotion. Hold some constraints back from
//! every stratum: whatever then cannot be placed must be dominated by one of them.

use super::{Ranking, Reason};
use rankle::grammar::pairs::{Pair, Pairs, Round};
use rankle::grammar::ranking::TOP;
use rankle::{Tableau, bits};

/// The steps that even the smallest question costs.
const SETTING_UP: usize = 50;

/// A set of constraints, as in [`bits`].
pub(super) type Set = Vec<u32>;

#[derive(Clone)]
pub(in crate::analysis) struct Conditions {
    pub(super) constraints: usize,
    words: Vec<u32>,
}

impl Conditions {
    pub(in crate::analysis) fn of(
        tableaux: &[Tableau<'_>],
        reasons: impl Iterator<Item = Reason>,
    ) -> Self {
        let constraints = tableaux[0].constraints();
        let mut words = Vec::new();
        for reason in reasons {
            let start = words.len();
            words.resize(start + Pairs::width(constraints), 0);
            Pairs::write(reason.preferences(tableaux).map(|by| by as f32), &mut words[start..]);
        }
        Self { constraints, words }
    }

    /// The conditions at these indices.
    pub(super) fn select(&self, indices: &[usize]) -> Self {
        let mut selected = Self { constraints: self.constraints, words: Vec::new() };
        indices.iter().for_each(|&index| selected.push(self.get(index)));
        selected
    }

    pub(super) fn push(&mut self, pair: Pair<'_>) {
        self.words.extend_from_slice(pair.for_winner);
        self.words.extend_from_slice(pair.for_loser);
    }

    /// These conditions and the others.
    pub(in crate::analysis) fn and(&self, other: &Self) -> Self {
        Self { constraints: self.constraints, words: [&self.words[..], &other.words].concat() }
    }

    pub(super) fn len(&self) -> usize {
        Pairs::new(self.constraints, &self.words).len()
    }

    pub(super) fn get(&self, index: usize) -> Pair<'_> {
        Pairs::new(self.constraints, &self.words).get(index)
    }

    pub(super) fn set(&self, members: impl IntoIterator<Item = usize>) -> Set {
        let mut set = vec![0; bits::words(self.constraints)];
        members.into_iter().for_each(|member| bits::insert(&mut set, member));
        set
    }

    /// The value of each constraint, and whether the lowest were placed too.
    fn stratify(&self, bias: impl FnMut(Round<'_>, &mut [u32])) -> (Vec<f32>, bool) {
        let mut values = vec![0.0; self.constraints];
        let mut scratch = vec![0; Pairs::scratch_words(self.constraints, self.len())];
        let pairs = Pairs::new(self.constraints, &self.words);
        let placed = pairs.stratify(&mut values, &mut scratch, bias).is_ok();
        (values, placed)
    }

    pub(in crate::analysis) fn rank(&self, bias: impl FnMut(Round<'_>, &mut [u32])) -> Ranking {
        let (values, placed) = self.stratify(bias);
        let mut strata: Vec<Vec<usize>> = Vec::new();
        for (constraint, value) in values.iter().enumerate() {
            let stratum = (TOP - value) as usize;
            strata.resize(strata.len().max(stratum + 1), Vec::new());
            strata[stratum].push(constraint);
        }
        let unplaced = strata.pop_if(|_| !placed).unwrap_or_default();
        Ranking { strata, unplaced, is_approximate: false }
    }

    /// The constraints that cannot be placed while `held` are held back, and those themselves. The
    /// steps that this takes are added to `work`.
    pub(in crate::analysis) fn stuck(&self, held: &[u32], work: &mut u64) -> Set {
        let words = bits::words(self.constraints);
        *work += (self.len() * words + self.constraints + SETTING_UP) as u64;
        let (values, placed) = self.stratify(|round, stratum| {
            *work += (round.pending.len() * words + self.constraints) as u64;
            bits::subtract(stratum, held);
        });
        let lowest = values.iter().copied().fold(TOP, f32::min);
        self.set(
            (0..self.constraints).filter(|&constraint| !placed && values[constraint] == lowest),
        )
    }

    /// Fewer conditions that say the same, unless `work` passes `budget` first. Those that the
    /// fewest constraints can satisfy are the first to be kept.
    pub(in crate::analysis) fn basis(&self, work: &mut u64, budget: u64) -> Option<Self> {
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by_cached_key(|&index| bits::members(self.get(index).for_winner).count());
        let mut basis = self.select(&[]);
        for pair in order.into_iter().map(|index| self.get(index)) {
            if *work > budget {
                return None;
            }
            if count_outside(pair.for_loser, &basis.stuck(pair.for_winner, work)) > 0 {
                basis.push(pair);
            }
        }
        Some(basis)
    }

    /// Conditions that put one of `above` over `below`, none of which can be spared.
    pub(super) fn proof(&self, above: &[u32], below: usize, work: &mut u64) -> Vec<usize> {
        let pending = self.pending(&self.stuck(above, work));
        let enough = self.cover(&pending, self.set([below]), above.to_vec());
        minimal(enough, |rest| bits::contains(&self.select(rest).stuck(above, work), below))
    }

    /// Conditions that are inconsistent, none of which can be spared.
    pub(super) fn conflict(&self) -> Vec<usize> {
        let stuck = self.stuck(&[], &mut 0);
        let pending = self.pending(&stuck);
        // Each start leads to some conflict. A few tries usually find a short one.
        let starts = bits::members(&stuck).take(32);
        let enough = starts.map(|start| self.cover(&pending, self.set([start]), self.set([])));
        let enough = enough.min_by_key(Vec::len).unwrap_or_default();
        minimal(enough, |rest| !self.select(rest).stratify(|_, _| ()).1)
    }

    /// The conditions that only a constraint in `stuck` can satisfy.
    fn pending(&self, stuck: &[u32]) -> Vec<usize> {
        (0..self.len())
            .filter(|&index| count_outside(self.get(index).for_winner, stuck) == 0)
            .collect()
    }

    /// Picks a condition that requires each of `open` to be dominated, then one for each constraint
    /// that could satisfy those, and so on: at most one for each that is not `covered` already.
    fn cover(&self, pending: &[usize], mut open: Set, mut covered: Set) -> Vec<usize> {
        let mut picked = Vec::new();
        while let Some(constraint) = { bits::members(&open).next() } {
            let cost = |&index: &usize| {
                let for_winner = self.get(index).for_winner;
                (count_outside(for_winner, &covered), count_outside(for_winner, &self.set([])))
            };
            let against = |&index: &usize| bits::contains(self.get(index).for_loser, constraint);
            let Some(index) = pending.iter().copied().filter(against).min_by_key(cost) else {
                break;
            };
            unite(&mut covered, self.get(index).for_loser);
            unite(&mut open, self.get(index).for_winner);
            bits::subtract(&mut open, &covered);
            picked.push(index);
        }
        picked.sort_unstable();
        picked
    }
}

/// Drops each item, from the last to the first, without which the rest still `suffice`.
pub(super) fn minimal<T>(mut items: Vec<T>, mut suffice: impl FnMut(&[T]) -> bool) -> Vec<T> {
    for index in (0..items.len()).rev() {
        let item = items.remove(index);
        if !suffice(&items) {
            items.insert(index, item);
        }
    }
    items
}

/// How many members of `set` are not in `other`.
pub(super) fn count_outside(set: &[u32], other: &[u32]) -> u32 {
    set.iter().zip(other).map(|(word, other)| (word & !other).count_ones()).sum()
}

pub(super) fn unite(set: &mut [u32], other: &[u32]) {
    set.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
}
