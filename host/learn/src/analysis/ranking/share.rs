//! The fraction of all total rankings that satisfy some conditions (their r-volume), by dynamic
//! programming over sets of rows.
//!
//! Among the constraints with a W or an L in the unexplained rows, each is equally likely to be the
//! highest. It must have no L in those rows, and it explains the rows in which it has a W. So
//! share(rows) is the mean over those constraints of share(the rows left), or of 0 for one with an
//! L.

use super::columns::{Columns, IsSpent, Sides};
use foldhash::HashMap;
use std::hash::Hash;
use std::ops::Range;

/// The steps charged for memoising one set of rows, so that the budget also bounds the memory.
const MEMORY_STEPS: u64 = 100;

/// A bit set of rows, with one word for each block of 64.
trait Rows: Clone + Eq + Hash + AsRef<[u64]> + AsMut<[u64]> {}
impl<T: Clone + Eq + Hash + AsRef<[u64]> + AsMut<[u64]>> Rows for T {}

impl Columns {
    /// The fraction of all rankings that satisfy these conditions, or `None` once `is_spent(work)`.
    pub fn share(&self, work: &mut u64, is_spent: IsSpent<'_>) -> Option<f64> {
        // Use a fixed-size array for a set of up to 8 blocks of rows, to avoid allocating.
        match self.cells.len() / self.constraints {
            ..=1 => self.share_in([0; 1], work, is_spent),
            2 => self.share_in([0; 2], work, is_spent),
            3..=4 => self.share_in([0; 4], work, is_spent),
            5..=8 => self.share_in([0; 8], work, is_spent),
            blocks => self.share_in(vec![0; blocks], work, is_spent),
        }
    }

    fn share_in<R: Rows>(&self, none: R, work: &mut u64, is_spent: IsSpent<'_>) -> Option<f64> {
        let column = |constraint: usize| {
            let cell = |block: usize| self.cells.get(block * self.constraints + constraint);
            let side = |of: fn(&Sides) -> u64| map(&none, |block, _| cell(block).map_or(0, of));
            [side(|cell| cell.winner), side(|cell| cell.loser)]
        };
        let columns: Vec<[R; 2]> = (0..self.constraints).map(column).collect();
        let with_loser =
            |block, _| columns.iter().fold(0, |all, [_, own]| all | own.as_ref()[block]);
        let (rows, constraints) = (map(&none, with_loser), (0..self.constraints).collect());
        Counter { columns: &columns, known: HashMap::default(), constraints, work, is_spent }
            .share(&rows, 0..self.constraints)
    }
}

struct Counter<'a, R> {
    /// For each constraint, the rows in which it has a W and those in which it has an L.
    columns: &'a [[R; 2]],
    known: HashMap<R, f64>,
    /// A stack of lists of constraints, one for each active call of [`Counter::share`].
    constraints: Vec<usize>,
    work: &'a mut u64,
    is_spent: IsSpent<'a>,
}

impl<R: Rows> Counter<'_, R> {
    /// The fraction of rankings that satisfy `rows`. Only `self.constraints[places]` occur in them.
    fn share(&mut self, rows: &R, places: Range<usize>) -> Option<f64> {
        let Some(first) = rows.as_ref().iter().position(|&word| word != 0) else {
            return Some(1.0);
        };
        if let Some(&share) = self.known.get(rows) {
            return Some(share);
        }
        *self.work += MEMORY_STEPS + 4 * (places.len() * rows.as_ref().len()) as u64;
        if (self.is_spent)(*self.work) {
            return None;
        }
        // Rows that share no constraint are independent, so multiply over connected components.
        let start = self.constraints.len();
        self.constraints.extend_from_within(places);
        let (linked, split) = self.component(rows, first, start);
        let rest = map(rows, |block, all| all & !linked.as_ref()[block]);
        let others = self.share(&rest, split..self.constraints.len())?;
        let mut sum = 0.0;
        for place in start..split {
            let [winner, loser] = &self.columns[self.constraints[place]];
            if !intersect(loser, &linked) {
                let rest = map(&linked, |block, rows| rows & !winner.as_ref()[block]);
                sum += self.share(&rest, start..split)?;
            }
        }
        self.constraints.truncate(start);
        let share = others * sum / (split - start) as f64;
        self.known.insert(rows.clone(), share);
        Some(share)
    }

    /// The connected component of the first of `rows`, which lies in block `first`. Two rows are
    /// connected if a constraint has a W or an L in both. Moves the component's constraints to
    /// `self.constraints[start..end]`, and returns its rows and `end`.
    fn component(&mut self, rows: &R, first: usize, start: usize) -> (R, usize) {
        let lowest = |block, all: u64| if block == first { all & all.wrapping_neg() } else { 0 };
        let (mut linked, mut split) = (map(rows, lowest), start);
        loop {
            let before = split;
            for place in before..self.constraints.len() {
                let [winner, loser] = self.columns[self.constraints[place]].each_ref();
                if intersect(winner, &linked) || intersect(loser, &linked) {
                    for (block, linked) in linked.as_mut().iter_mut().enumerate() {
                        *linked |=
                            rows.as_ref()[block] & (winner.as_ref()[block] | loser.as_ref()[block]);
                    }
                    self.constraints.swap(place, split);
                    split += 1;
                }
            }
            if split == before || split == self.constraints.len() {
                return (linked, split);
            }
        }
    }
}

/// Whether two sets have a row in common.
fn intersect<R: Rows>(one: &R, other: &R) -> bool {
    one.as_ref().iter().zip(other.as_ref()).fold(0, |common, (a, b)| common | a & b) != 0
}

/// A copy of `rows` with each word replaced by `change(block, word)`.
fn map<R: Rows>(rows: &R, change: impl Fn(usize, u64) -> u64) -> R {
    let mut changed = rows.clone();
    changed.as_mut().iter_mut().enumerate().for_each(|(block, word)| *word = change(block, *word));
    changed
}
