//! A tableau's marks as bit slices, so that one operation compares 64 candidates.
//!
//! Unlike the core's `BitSets`, which serve one evaluation at a time in borrowed memory, these take
//! real-valued marks and sparse sets of survivors.

use super::columns::{Columns, ROWS, Sides, ones};
use rankle::Tableau;
use rankle::tableau::Marks;
use std::hint::select_unpredictable;

/// The bit-sliced marks of some candidates of a tableau, in blocks of 64 rows.
pub struct BitSlices<'a> {
    tableau: Tableau<'a>,
    /// The tableau's index of the candidate in each row.
    pub candidates: Vec<usize>,
    /// The bit positions at which the tableau's [`level`]s differ, from the most significant.
    digits: Vec<u32>,
    /// For each block, digit and constraint, the mask of the rows whose mark has a 0 in that digit.
    zeros: Vec<u64>,
}

/// A bit mask of rows in one block. A set of candidates is a list of such masks, none of them zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlockMask {
    pub block: usize,
    pub rows: u64,
}

impl<'a> BitSlices<'a> {
    pub fn new(tableau: Tableau<'a>, candidates: Vec<usize>) -> Self {
        let (mut first, mut differing) = (None, 0);
        each_level(tableau.cells(), std::iter::repeat(()), |(), level| {
            differing |= level ^ *first.get_or_insert(level);
        });
        let digits = Vec::from_iter((0..u32::BITS).rev().filter(|it| differing >> it & 1 == 1));
        let (constraints, blocks) = (tableau.constraints(), candidates.len().div_ceil(ROWS));
        let mut zeros = vec![0; blocks * digits.len() * constraints];
        for (place, &candidate) in candidates.iter().enumerate() {
            let planes = zeros[place / ROWS * digits.len() * constraints..].chunks_mut(constraints);
            for (plane, digit) in planes.zip(&digits) {
                each_level(tableau.row(candidate), plane.iter_mut(), |rows, level| {
                    *rows |= u64::from(!level >> digit & 1) << (place % ROWS);
                });
            }
        }
        Self { tableau, candidates, digits, zeros }
    }

    /// The set of all the rows.
    pub fn all(&self) -> Vec<BlockMask> {
        (0..self.candidates.len().div_ceil(ROWS)).map(|block| self.whole(block)).collect()
    }

    fn whole(&self, block: usize) -> BlockMask {
        BlockMask { block, rows: !0 >> ROWS.saturating_sub(self.candidates.len() - block * ROWS) }
    }

    /// The bit planes of `block`, from the most significant digit. Each has, for each constraint,
    /// the mask of the rows whose digit is 0.
    #[inline(always)]
    pub fn planes(&self, block: usize) -> impl Iterator<Item = &[u64]> {
        let (constraints, digits) = (self.tableau.constraints(), self.digits.len());
        (block * digits..(block + 1) * digits)
            .map(move |plane| &self.zeros[plane * constraints..][..constraints])
    }

    /// One step of OT evaluation: writes to `best` the members of `alive` with the fewest marks on
    /// `constraint`. Returns whether any was eliminated.
    #[inline(always)]
    pub fn narrow(
        &self,
        alive: &[BlockMask],
        constraint: usize,
        best: &mut Vec<BlockMask>,
    ) -> bool {
        best.clear();
        if let [BlockMask { block, rows }] = *alive {
            let left =
                self.planes(block).fold(rows, |rows, zeros| keep_if_any(rows, zeros[constraint]));
            best.push(BlockMask { block, rows: left });
            return left != rows;
        }
        best.extend_from_slice(alive);
        let (constraints, digits, mut lost) = (self.tableau.constraints(), self.digits.len(), 0);
        for digit in 0..digits {
            let zeros = |part: &BlockMask| {
                self.zeros[(part.block * digits + digit) * constraints + constraint]
            };
            if best.iter().any(|part| part.rows & zeros(part) != 0) {
                for part in best.iter_mut() {
                    lost |= part.rows & !zeros(part);
                    part.rows &= zeros(part);
                }
            }
        }
        // Remove the empty masks without a branch, which would be mispredicted: copy every mask,
        // and advance only past non-empty ones.
        let kept = (0..best.len()).fold(0, |kept, place| {
            best[kept] = best[place];
            kept + usize::from(best[kept].rows != 0)
        });
        best.truncate(kept);
        lost != 0
    }

    /// The ranking conditions under which the candidate `winner` beats every row.
    pub fn against(&self, winner: usize) -> Columns {
        let constraints = self.tableau.constraints();
        let mut cells = vec![Sides::default(); self.candidates.len().div_ceil(ROWS) * constraints];
        for (block, cells) in cells.chunks_mut(constraints).enumerate() {
            self.compare(block, winner, cells);
        }
        Columns { constraints, cells }
    }

    /// The first candidate that harmonically bounds `candidate`: it has no more marks on any
    /// constraint, and fewer on some.
    pub fn first_bound(&self, candidate: usize) -> Option<usize> {
        let (constraints, digits) = (self.tableau.constraints(), self.digits.len());
        let marks = self.tableau.row(candidate);
        (0..self.candidates.len().div_ceil(ROWS)).find_map(|block| {
            let zeros = &self.zeros[block * digits * constraints..];
            let no_worse = |rows: u64, constraint: usize| {
                let level = level_at(marks, constraint);
                let planes = self.digits.iter().enumerate().rev();
                // Compute `row's level ≤ level` from the least significant digit up, so that the
                // highest differing digit decides.
                let no_more = planes.fold(!0, |no_more, (plane, digit)| {
                    let zeros = zeros[plane * constraints + constraint];
                    select_unpredictable(level >> digit & 1 == 1, no_more | zeros, no_more & zeros)
                });
                Some(rows & no_more).filter(|&rows| rows != 0)
            };
            let rows = (0..constraints).try_fold(self.whole(block).rows, no_worse)?;
            let mut rivals = ones(rows).map(|row| self.candidates[block * ROWS + row]);
            rivals.find(|&rival| !self.tableau.row(rival).iter().eq(marks.iter()))
        })
    }

    /// For each constraint, writes the rows of `block` with more marks than `candidate` as Ws, and
    /// those with fewer as Ls.
    #[inline(always)]
    fn compare(&self, block: usize, candidate: usize, cells: &mut [Sides]) {
        cells.fill(Sides::default());
        let rows = self.whole(block).rows;
        for (zeros, digit) in self.planes(block).zip(&self.digits) {
            let columns = cells.iter_mut().zip(zeros);
            each_level(self.tableau.row(candidate), columns, |(cell, zeros), level| {
                let own = u64::from(level >> digit & 1).wrapping_neg();
                let equal = rows & !(cell.winner | cell.loser);
                cell.winner |= equal & !zeros & !own;
                cell.loser |= equal & zeros & own;
            });
        }
    }
}

/// The row indices of the members of `set`.
pub fn places(set: &[BlockMask]) -> impl Iterator<Item = usize> + '_ {
    set.iter().flat_map(|part| ones(part.rows).map(move |row| part.block * ROWS + row))
}

/// Whether a set has just one member.
#[inline(always)]
pub fn is_single(set: &[BlockMask]) -> bool {
    matches!(set, [part] if part.rows & (part.rows - 1) == 0)
}

/// `rows & zeros`, or all of `rows` if that is empty.
#[inline(always)]
pub fn keep_if_any(rows: u64, zeros: u64) -> u64 {
    select_unpredictable(rows & zeros == 0, rows, rows & zeros)
}

/// Calls `visit` with each of `items` and the [`level`] of the corresponding mark.
#[inline(always)]
fn each_level<T>(marks: Marks<'_>, items: impl Iterator<Item = T>, mut visit: impl FnMut(T, u32)) {
    match marks {
        Marks::Counts(counts) => items.zip(counts).for_each(|(it, &count)| visit(it, count.into())),
        Marks::Reals(_) => items.zip(marks.iter()).for_each(|(it, mark)| visit(it, level(mark))),
    }
}

#[inline(always)]
fn level_at(marks: Marks<'_>, constraint: usize) -> u32 {
    match marks {
        Marks::Counts(counts) => counts[constraint].into(),
        Marks::Reals(_) => level(marks.get(constraint)),
    }
}

/// An integer with the same order as the real-valued `mark`. For marks that are stored as counts,
/// the level is the count.
fn level(mark: f32) -> u32 {
    let size = mark.abs().to_bits();
    if mark < 0.0 { (1 << 31) - size } else { (1 << 31) + size }
}
