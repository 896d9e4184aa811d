//! The share of all total rankings that meet some conditions, without listing the rankings.
//!
//! Of the constraints that take sides in the unexplained rows, each is as likely as any other to be
//! the highest. It must have no L there, and explains the rows in which it has a W.

use super::columns::{Columns, Sides};
use foldhash::HashMap;
use std::hash::Hash;
use std::ops::Range;

/// The steps charged for remembering one set of rows, which bounds the memory.
const MEMORY_STEPS: u64 = 100;

/// A set of rows: a word for each block.
trait Rows: Clone + Eq + Hash + AsRef<[u64]> + AsMut<[u64]> {}
impl<T: Clone + Eq + Hash + AsRef<[u64]> + AsMut<[u64]>> Rows for T {}

impl Columns {
    /// The share of all rankings that meet them, unless `work` passes `budget` first.
    pub(in crate::analysis) fn share(&self, work: &mut u64, budget: u64) -> Option<f64> {
        // Short sets stay off the heap.
        match self.cells.len() / self.constraints {
            ..=1 => self.share_in([0; 1], work, budget),
            2 => self.share_in([0; 2], work, budget),
            3..=4 => self.share_in([0; 4], work, budget),
            5..=8 => self.share_in([0; 8], work, budget),
            blocks => self.share_in(vec![0; blocks], work, budget),
        }
    }

    fn share_in<R: Rows>(&self, none: R, work: &mut u64, budget: u64) -> Option<f64> {
        let column = |constraint: usize| {
            let cell = |block: usize| self.cells.get(block * self.constraints + constraint);
            let side = |of: fn(&Sides) -> u64| map(&none, |block, _| cell(block).map_or(0, of));
            [side(|cell| cell.winner), side(|cell| cell.loser)]
        };
        let columns: Vec<[R; 2]> = (0..self.constraints).map(column).collect();
        let demanding =
            |block, _| columns.iter().fold(0, |all, [_, own]| all | own.as_ref()[block]);
        let (rows, constraints) = (map(&none, demanding), (0..self.constraints).collect());
        Counter { columns: &columns, known: HashMap::default(), constraints, work, budget }
            .share(&rows, 0..self.constraints)
    }
}

struct Counter<'a, R> {
    /// For each constraint, the rows in which it has a W and those in which it has an L.
    columns: &'a [[R; 2]],
    known: HashMap<R, f64>,
    /// A list of constraints for each count that is under way.
    constraints: Vec<usize>,
    work: &'a mut u64,
    budget: u64,
}

impl<R: Rows> Counter<'_, R> {
    /// The share of rankings that meet `rows`, in which only the constraints at `places` take sides.
    fn share(&mut self, rows: &R, places: Range<usize>) -> Option<f64> {
        let Some(first) = rows.as_ref().iter().position(|&word| word != 0) else {
            return Some(1.0);
        };
        if let Some(&share) = self.known.get(rows) {
            return Some(share);
        }
        *self.work += MEMORY_STEPS + 4 * (places.len() * rows.as_ref().len()) as u64;
        if *self.work > self.budget {
            return None;
        }
        // Rows that have no constraint in common are met independently.
        let start = self.constraints.len();
        self.constraints.extend_from_within(places);
        let (linked, split) = self.link(rows, first, start);
        let rest = map(rows, |block, all| all & !linked.as_ref()[block]);
        let others = self.share(&rest, split..self.constraints.len())?;
        let mut sum = 0.0;
        for place in start..split {
            let [winner, loser] = &self.columns[self.constraints[place]];
            if !meet(loser, &linked) {
                let rest = map(&linked, |block, rows| rows & !winner.as_ref()[block]);
                sum += self.share(&rest, start..split)?;
            }
        }
        self.constraints.truncate(start);
        let share = others * sum / (split - start) as f64;
        self.known.insert(rows.clone(), share);
        Some(share)
    }

    /// The rows that constraints link to the first of `rows`, which is in the block `first`. Those
    /// constraints move to the front of the list at `start`, and this also returns where they end.
    fn link(&mut self, rows: &R, first: usize, start: usize) -> (R, usize) {
        let lowest = |block, all: u64| if block == first { all & all.wrapping_neg() } else { 0 };
        let (mut linked, mut split) = (map(rows, lowest), start);
        loop {
            let before = split;
            for place in before..self.constraints.len() {
                let [winner, loser] = self.columns[self.constraints[place]].each_ref();
                if meet(winner, &linked) || meet(loser, &linked) {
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
fn meet<R: Rows>(one: &R, other: &R) -> bool {
    one.as_ref().iter().zip(other.as_ref()).fold(0, |common, (a, b)| common | a & b) != 0
}

/// `rows` with the word of each block changed.
fn map<R: Rows>(rows: &R, change: impl Fn(usize, u64) -> u64) -> R {
    let mut changed = rows.clone();
    changed.as_mut().iter_mut().enumerate().for_each(|(block, word)| *word = change(block, *word));
    changed
}
