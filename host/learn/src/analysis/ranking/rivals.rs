//! Marks in binary, a bit for each candidate, so that one step deals with 64 candidates.

use super::columns::{Columns, ROWS, Sides, ones};
use rankle::Tableau;
use rankle::tableau::Marks;
use std::hint::select_unpredictable;

/// Some candidates of a tableau, in blocks.
pub(in crate::analysis) struct Rivals<'a> {
    tableau: Tableau<'a>,
    /// The candidates, in the order of their places.
    pub candidates: Vec<usize>,
    /// The binary digits in which any two [`level`]s of the tableau differ, from the highest down.
    digits: Vec<u32>,
    /// For each block, digit and constraint, the rows in which that digit is 0.
    zeros: Vec<u64>,
}

/// Some rows of one block. A set of rivals is a list of these, none of them empty.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::analysis) struct Part {
    pub block: usize,
    pub rows: u64,
}

impl<'a> Rivals<'a> {
    pub(in crate::analysis) fn new(tableau: Tableau<'a>, candidates: Vec<usize>) -> Self {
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

    /// The set of them all.
    pub(in crate::analysis) fn all(&self) -> Vec<Part> {
        (0..self.candidates.len().div_ceil(ROWS)).map(|block| self.whole(block)).collect()
    }

    fn whole(&self, block: usize) -> Part {
        Part { block, rows: !0 >> ROWS.saturating_sub(self.candidates.len() - block * ROWS) }
    }

    /// For each digit, the rows of a block in which it is 0, constraint by constraint.
    #[inline(always)]
    pub(in crate::analysis) fn planes(&self, block: usize) -> impl Iterator<Item = &[u64]> {
        let (constraints, digits) = (self.tableau.constraints(), self.digits.len());
        (block * digits..(block + 1) * digits)
            .map(move |plane| &self.zeros[plane * constraints..][..constraints])
    }

    /// Writes those of `alive` that `constraint` marks least, and says whether it left any out.
    #[inline(always)]
    pub(in crate::analysis) fn narrow(
        &self,
        alive: &[Part],
        constraint: usize,
        best: &mut Vec<Part>,
    ) -> bool {
        best.clear();
        if let [Part { block, rows }] = *alive {
            let left = self.planes(block).fold(rows, |rows, zeros| prefer(rows, zeros[constraint]));
            best.push(Part { block, rows: left });
            return left != rows;
        }
        best.extend_from_slice(alive);
        let (constraints, digits, mut lost) = (self.tableau.constraints(), self.digits.len(), 0);
        for digit in 0..digits {
            let zeros =
                |part: &Part| self.zeros[(part.block * digits + digit) * constraints + constraint];
            if best.iter().any(|part| part.rows & zeros(part) != 0) {
                for part in best.iter_mut() {
                    lost |= part.rows & !zeros(part);
                    part.rows &= zeros(part);
                }
            }
        }
        // Each is written, and only some are kept, since a branch on random marks is slow.
        let kept = (0..best.len()).fold(0, |kept, place| {
            best[kept] = best[place];
            kept + usize::from(best[kept].rows != 0)
        });
        best.truncate(kept);
        lost != 0
    }

    /// What a ranking must meet for `winner` to beat them all.
    pub(in crate::analysis) fn against(&self, winner: usize) -> Columns {
        let constraints = self.tableau.constraints();
        let mut cells = vec![Sides::default(); self.candidates.len().div_ceil(ROWS) * constraints];
        for (block, cells) in cells.chunks_mut(constraints).enumerate() {
            self.compare(block, winner, cells);
        }
        Columns { constraints, cells }
    }

    /// The first rival that is nowhere worse than `candidate`, and somewhere better.
    pub(in crate::analysis) fn first_bound(&self, candidate: usize) -> Option<usize> {
        let (constraints, digits) = (self.tableau.constraints(), self.digits.len());
        let marks = self.tableau.row(candidate);
        (0..self.candidates.len().div_ceil(ROWS)).find_map(|block| {
            let zeros = &self.zeros[block * digits * constraints..];
            let no_worse = |rows: u64, constraint: usize| {
                let level = level_at(marks, constraint);
                let planes = self.digits.iter().enumerate().rev();
                // From the lowest digit up, each overrules those below it where the two differ.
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

    /// Writes, for each constraint, the rows of a block with more marks than `candidate` and fewer.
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

/// The places of the members of a set.
pub(in crate::analysis) fn places(set: &[Part]) -> impl Iterator<Item = usize> + '_ {
    set.iter().flat_map(|part| ones(part.rows).map(move |row| part.block * ROWS + row))
}

/// Whether a set has just one member.
#[inline(always)]
pub(in crate::analysis) fn is_single(set: &[Part]) -> bool {
    matches!(set, [part] if part.rows & (part.rows - 1) == 0)
}

/// Those of `rows` that are among `zeros`, unless none is.
#[inline(always)]
pub(in crate::analysis) fn prefer(rows: u64, zeros: u64) -> u64 {
    select_unpredictable(rows & zeros == 0, rows, rows & zeros)
}

/// Calls `visit` with each of `items`, and the [`level`] of the mark beside it.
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

/// A whole number that rises with the mark. A count is its own level.
fn level(mark: f32) -> u32 {
    let size = mark.abs().to_bits();
    if mark < 0.0 { (1 << 31) - size } else { (1 << 31) + size }
}
