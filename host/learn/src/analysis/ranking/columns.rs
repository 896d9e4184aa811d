//! A comparative tableau stored as bit sets by column, so that one operation handles 64 conditions.
//!
//! The basic query is [`Columns::stuck`]: run Recursive Constraint Demotion (RCD) without ever
//! placing some `held` constraints. One that is left unplaced must be dominated by one of them.

use super::conditions::{Conditions, Set};
use rankle::bits;
use rankle::grammar::pairs::Pair;

/// The number of rows in a block: one for each bit of a `u64`.
pub(super) const ROWS: usize = 64;
/// The fixed cost of one run of RCD, in steps.
const SETTING_UP: usize = 50;

/// A callback that takes the steps of work so far, and returns true if the search must give up.
pub type IsSpent<'a> = &'a dyn Fn(u64) -> bool;

/// One constraint's column in a block, as bit masks of the rows with a W and of those with an L.
#[derive(Clone, Copy, Default)]
pub(super) struct Sides {
    pub winner: u64,
    pub loser: u64,
}

/// Ranking conditions, in blocks of rows.
#[derive(Clone)]
pub struct Columns {
    pub(super) constraints: usize,
    /// The cell of block b and constraint c is at `b * constraints + c`.
    pub(super) cells: Vec<Sides>,
}

/// The state in which RCD can place no further constraint.
pub(super) struct Stuck {
    /// The constraints that could not be placed, without those that were held back.
    pub dominated: Vec<usize>,
    /// For each block with unexplained rows: its first cell's index, and the mask of those rows.
    pending: Vec<(usize, u64)>,
}

impl From<&Conditions> for Columns {
    fn from(conditions: &Conditions) -> Self {
        let constraints = conditions.constraints;
        let mut cells = vec![Sides::default(); conditions.len().div_ceil(ROWS) * constraints];
        for (row, pair) in conditions.iter().enumerate() {
            let (block, bit) = (&mut cells[row / ROWS * constraints..], 1 << (row % ROWS));
            bits::members(pair.for_winner).for_each(|constraint| block[constraint].winner |= bit);
            bits::members(pair.for_loser).for_each(|constraint| block[constraint].loser |= bit);
        }
        Self { constraints, cells }
    }
}

impl Columns {
    /// The conjunction of these conditions and `other`.
    pub fn and(&self, other: &Self) -> Self {
        Self { constraints: self.constraints, cells: [&self.cells[..], &other.cells].concat() }
    }

    /// Whether some ranking satisfies all the conditions. The steps taken are added to `work`.
    pub fn is_consistent(&self, work: &mut u64) -> bool {
        self.stuck(&[], work).dominated.is_empty()
    }

    /// Runs RCD as far as it goes without placing any constraint of `held`.
    pub(super) fn stuck(&self, held: &[u32], work: &mut u64) -> Stuck {
        let starts = (0..self.cells.len()).step_by(self.constraints);
        let mut pending: Vec<(usize, u64)> = starts.map(|start| (start, !0)).collect();
        let mut dominated: Vec<usize> =
            (0..self.constraints).filter(|&constraint| !bits::contains(held, constraint)).collect();
        *work += (SETTING_UP + self.constraints) as u64;
        loop {
            let before = dominated.len();
            dominated.retain(|&constraint| {
                let cell = |start: usize| self.cells[start + constraint];
                let against = pending.iter().position(|&(at, rows)| cell(at).loser & rows != 0);
                *work += 1 + against.unwrap_or(2 * pending.len()) as u64;
                if against.is_none() {
                    pending.retain_mut(|(start, rows)| {
                        *rows &= !cell(*start).winner;
                        *rows != 0
                    });
                }
                against.is_some()
            });
            if dominated.len() == before {
                return Stuck { dominated, pending };
            }
        }
    }

    /// The indices of the rows that `stuck` leaves unexplained and that have an L.
    pub(super) fn pending(&self, stuck: &Stuck) -> Vec<usize> {
        let of_block = |&(start, rows): &(usize, u64)| {
            let with_loser = self.with_loser(start);
            ones(rows & with_loser).map(move |row| start / self.constraints * ROWS + row)
        };
        stuck.pending.iter().flat_map(of_block).collect()
    }

    /// The mask of the rows that have an L, in the block whose first cell is `cells[start]`.
    pub(super) fn with_loser(&self, start: usize) -> u64 {
        self.cells[start..][..self.constraints].iter().fold(0, |rows, cell| rows | cell.loser)
    }

    /// The skeletal basis (Brasoveanu and Prince 2011) of consistent conditions: an equivalent set
    /// with the fewest rows, Ws and Ls. `None` once `is_spent(work)`.
    ///
    /// Fusional Reduction may visit exponentially many fusions. But each one that it keeps is that
    /// of the rows that RCD leaves unexplained when one row's Ws are held back, so only those are
    /// tried.
    pub fn skeleton(&self, work: &mut u64, is_spent: IsSpent<'_>) -> Option<Conditions> {
        let mut basis = Conditions::none(self.constraints);
        // For each cell, the mask of the rows whose L is not yet entailed by a fusion.
        let mut open: Vec<u64> = self.cells.iter().map(|cell| cell.loser).collect();
        let mut open_rows: Vec<u64> =
            (0..open.len()).step_by(self.constraints).map(|start| self.with_loser(start)).collect();
        for row in self.by_fewest_winners(&open_rows, work) {
            let (block, bit) = (row / ROWS, 1 << (row % ROWS));
            if open_rows[block] & bit == 0 {
                continue;
            }
            let cells = &self.cells[block * self.constraints..];
            let held = basis.set((0..self.constraints).filter(|&at| cells[at].winner & bit != 0));
            let (above, below, skeletal) = self.fusion(&held, work);
            if !bits::is_empty(&skeletal) {
                basis.push(Pair { for_winner: &basis.set(above.clone()), for_loser: &skeletal });
            }
            let blocks = open.chunks_mut(self.constraints).zip(&mut open_rows).enumerate();
            for (block, (open, open_rows)) in blocks {
                let entailed = self.with_all(&above, block * self.constraints, *open_rows);
                if entailed != 0 {
                    below.iter().for_each(|&constraint| open[constraint] &= !entailed);
                    *open_rows = open.iter().fold(0, |rows, own| rows | own);
                    *work += self.constraints as u64;
                }
            }
            *work += (open_rows.len() * above.len().min(8)) as u64;
            if is_spent(*work) {
                return None;
            }
        }
        Some(basis)
    }

    /// The fusion of the rows that RCD leaves unexplained without `held`. Returns its Ws, its Ls,
    /// and its skeletal Ls: those that occur only in rows that have all the fusion's Ws.
    fn fusion(&self, held: &[u32], work: &mut u64) -> (Vec<usize>, Vec<usize>, Set) {
        let Stuck { dominated: mut below, pending } = self.stuck(held, work);
        let has_loser = |pending: &[(usize, u64)], constraint: usize| {
            pending.iter().any(|&(start, rows)| self.cells[start + constraint].loser & rows != 0)
        };
        let mut above = Vec::new();
        for constraint in bits::members(held) {
            if has_loser(&pending, constraint) { &mut below } else { &mut above }.push(constraint);
        }
        let lacking =
            |&(start, rows): &(usize, u64)| (start, rows & !self.with_all(&above, start, rows));
        let residue: Vec<(usize, u64)> = pending.iter().map(lacking).collect();
        let mut skeletal = vec![0; held.len()];
        for &constraint in below.iter().filter(|&&constraint| !has_loser(&residue, constraint)) {
            bits::insert(&mut skeletal, constraint);
        }
        *work += (pending.len() * (above.len() + 1)) as u64;
        (above, below, skeletal)
    }

    /// Narrows the mask `rows` of the block at `cells[start]` to rows with a W for all `constraints`.
    fn with_all(&self, constraints: &[usize], start: usize, rows: u64) -> u64 {
        let narrow = |rows: u64, &constraint: &usize| {
            Some(rows & self.cells[start + constraint].winner).filter(|&rows| rows != 0)
        };
        constraints.iter().try_fold(rows, narrow).unwrap_or(0)
    }

    /// The rows in the masks `rows`, those with the fewest Ws (the most informative) first.
    fn by_fewest_winners(&self, rows: &[u64], work: &mut u64) -> Vec<usize> {
        let mut by_count: Vec<Vec<usize>> = Vec::new();
        for (block, (cells, &rows)) in self.cells.chunks(self.constraints).zip(rows).enumerate() {
            let mut counts = [0; ROWS];
            cells.iter().flat_map(|cell| ones(cell.winner & rows)).for_each(|row| counts[row] += 1);
            for row in ones(rows) {
                by_count.resize(by_count.len().max(counts[row] + 1), Vec::new());
                by_count[counts[row]].push(block * ROWS + row);
                *work += counts[row] as u64;
            }
        }
        by_count.concat()
    }
}

/// The positions of the set bits of `word`, from the lowest.
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}
