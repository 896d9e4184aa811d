//! Elementary ranking conditions (ERCs; Prince 2002): their strata, and proofs from them.

use super::columns::Columns;
use super::{Argument, Ranking, Reason};
use rankle::grammar::pairs::{Pair, Pairs, Round};
use rankle::grammar::ranking::TOP;
use rankle::{Tableau, bits};

/// A set of constraints, as in [`bits`].
pub type Set = Vec<u32>;

/// A list of ERCs. Each is the bit set of its Ws (winner-preferring constraints), then its Ls.
#[derive(Clone)]
pub struct Conditions {
    pub(super) constraints: usize,
    words: Vec<u32>,
}

impl Conditions {
    pub fn of(tableaux: &[Tableau<'_>], reasons: impl Iterator<Item = Reason>) -> Self {
        let constraints = tableaux[0].constraints();
        let mut words = Vec::new();
        for reason in reasons {
            let start = words.len();
            words.resize(start + Pairs::width(constraints), 0);
            reason.write(tableaux, &mut words[start..]);
        }
        Self { constraints, words }
    }

    pub(super) fn none(constraints: usize) -> Self {
        Self { constraints, words: Vec::new() }
    }

    /// The conditions at these indices.
    pub(super) fn select(&self, indices: &[usize]) -> Self {
        let mut selected = Self::none(self.constraints);
        indices.iter().for_each(|&index| selected.push(self.get(index)));
        selected
    }

    pub(super) fn push(&mut self, pair: Pair<'_>) {
        self.words.extend_from_slice(pair.for_winner);
        self.words.extend_from_slice(pair.for_loser);
    }

    pub(super) fn len(&self) -> usize {
        Pairs::new(self.constraints, &self.words).len()
    }

    pub(super) fn get(&self, index: usize) -> Pair<'_> {
        Pairs::new(self.constraints, &self.words).get(index)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Pair<'_>> {
        self.words.chunks(Pairs::width(self.constraints)).map(|pair| {
            let (for_winner, for_loser) = pair.split_at(pair.len() / 2);
            Pair { for_winner, for_loser }
        })
    }

    /// The conditions in display order: by the highest stratum among their Ws, then by fewest Ws.
    pub fn arguments(&self) -> Vec<Argument> {
        let (values, _) = self.stratify(|_, _| ());
        let top = |set: &[usize]| set.iter().map(|&member| (TOP - values[member]) as usize).min();
        let argument = |Pair { for_winner, for_loser }| Argument {
            above: bits::members(for_winner).collect(),
            below: bits::members(for_loser).collect(),
        };
        let mut arguments: Vec<Argument> = self.iter().map(argument).collect();
        arguments.sort_unstable_by(|a, b| a.above.cmp(&b.above));
        arguments.sort_by_cached_key(|one| (top(&one.above), one.above.len()));
        arguments
    }

    pub(super) fn set(&self, members: impl IntoIterator<Item = usize>) -> Set {
        set_of(self.constraints, members)
    }

    /// Recursive Constraint Demotion. Returns each constraint's ranking value, and whether all
    /// could be placed, which means that the conditions are consistent.
    fn stratify(&self, bias: impl FnMut(Round<'_>, &mut [u32])) -> (Vec<f32>, bool) {
        let mut values = vec![0.0; self.constraints];
        let mut scratch = vec![0; Pairs::scratch_words(self.constraints, self.len())];
        let pairs = Pairs::new(self.constraints, &self.words);
        let placed = pairs.stratify(&mut values, &mut scratch, bias).is_ok();
        (values, placed)
    }

    pub fn rank(&self, bias: impl FnMut(Round<'_>, &mut [u32])) -> Ranking {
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

    /// The indices of a minimal inconsistent subset of the rows, or none if they are consistent.
    pub(super) fn conflict(&self) -> Vec<usize> {
        if self.stratify(|_, _| ()).1 {
            return Vec::new();
        }
        let columns = Columns::from(self);
        let stuck = columns.stuck(&[], &mut 0);
        let pending = columns.pending(&stuck);
        // An inconsistent set of rows can be grown from any unplaced constraint. Try the first 32 such
        // constraints, and keep the smallest set.
        let starts = stuck.dominated.into_iter().take(32);
        let enough = starts.map(|start| self.cover(&pending, self.set([start]), self.set([])));
        let enough = enough.min_by_key(Vec::len).unwrap_or_default();
        minimal(enough, |rest| !self.select(rest).stratify(|_, _| ()).1)
    }

    /// Greedily picks a proof from the rows `pending`. For each constraint in `open`, it takes a
    /// row with an L there, and adds that row's Ws to `open`. Constraints in `covered` need no row.
    pub(super) fn cover(&self, pending: &[usize], mut open: Set, mut covered: Set) -> Vec<usize> {
        let (mut picked, none) = (Vec::new(), self.set([]));
        while let Some(constraint) = { bits::members(&open).next() } {
            let cost = |&index: &usize| {
                let for_winner = self.get(index).for_winner;
                (count_outside(for_winner, &covered), count_outside(for_winner, &none))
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

/// A minimal subset of `items` that satisfies `suffice`, by trying to delete each item, last first.
pub fn minimal<T>(mut items: Vec<T>, mut suffice: impl FnMut(&[T]) -> bool) -> Vec<T> {
    for index in (0..items.len()).rev() {
        let item = items.remove(index);
        if !suffice(&items) {
            items.insert(index, item);
        }
    }
    items
}

/// The bit set of `members`, which are below `len`.
pub fn set_of(len: usize, members: impl IntoIterator<Item = usize>) -> Set {
    let mut set = vec![0; bits::words(len)];
    members.into_iter().for_each(|member| bits::insert(&mut set, member));
    set
}

/// How many members of `set` are not in `other`.
pub(super) fn count_outside(set: &[u32], other: &[u32]) -> u32 {
    set.iter().zip(other).map(|(word, other)| (word & !other).count_ones()).sum()
}

pub(super) fn unite(set: &mut [u32], other: &[u32]) {
    set.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
}
