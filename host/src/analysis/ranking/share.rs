//! The share of all total rankings that meet some conditions, without listing the rankings.
//!
//! Of the constraints that take sides in the unexplained rows, each is as likely as any other to be
//! the highest. It must have no L there, and explains the rows in which it has a W.

use super::columns::Columns;
use foldhash::HashMap;

/// The steps charged for remembering one set of rows, which bounds the memory.
const MEMORY_STEPS: u64 = 100;

/// A set of rows: a word for each block.
type Rows = Vec<u64>;

impl Columns {
    /// The share of all rankings that meet them, unless `work` passes `budget` first.
    pub(in crate::analysis) fn share(&self, work: &mut u64, budget: u64) -> Option<f64> {
        let starts = (0..self.cells.len()).step_by(self.constraints);
        let rows: Rows = starts.map(|start| self.demanding(start)).collect();
        let constraints: Vec<usize> = (0..self.constraints).collect();
        Counter { columns: self, known: HashMap::default(), work, budget }
            .share(&rows, &constraints)
    }
}

struct Counter<'a> {
    columns: &'a Columns,
    known: HashMap<Rows, f64>,
    work: &'a mut u64,
    budget: u64,
}

impl Counter<'_> {
    /// The share of rankings that meet `rows`, in which only `constraints` may take sides.
    fn share(&mut self, rows: &[u64], constraints: &[usize]) -> Option<f64> {
        if rows.iter().all(|&word| word == 0) {
            return Some(1.0);
        }
        if let Some(&share) = self.known.get(rows) {
            return Some(share);
        }
        *self.work += MEMORY_STEPS + 4 * (constraints.len() * rows.len()) as u64;
        if *self.work > self.budget {
            return None;
        }
        // Rows that have no constraint in common are met independently.
        let (linked, active) = self.linked(rows, constraints);
        let mut rest: Rows = rows.iter().zip(&linked).map(|(all, own)| all & !own).collect();
        let others = self.share(&rest, constraints)?;
        let mut sum = 0.0;
        for &highest in &active {
            let cells = self.columns.cells[highest..].iter().step_by(self.columns.constraints);
            if cells.clone().zip(&linked).all(|(cell, rows)| cell.loser & rows == 0) {
                rest.clear();
                rest.extend(cells.zip(&linked).map(|(cell, rows)| rows & !cell.winner));
                sum += self.share(&rest, &active)?;
            }
        }
        let share = others * sum / active.len() as f64;
        self.known.insert(rows.to_vec(), share);
        Some(share)
    }

    /// The rows that constraints link to the first of `rows`, and those constraints.
    fn linked(&self, rows: &[u64], constraints: &[usize]) -> (Rows, Vec<usize>) {
        let (mut linked, mut active) = (vec![0; rows.len()], Vec::with_capacity(constraints.len()));
        let first = rows.iter().position(|&word| word != 0).expect("there is a row");
        linked[first] = 1 << rows[first].trailing_zeros();
        let mut apart = constraints.to_vec();
        loop {
            let before = active.len();
            apart.retain(|&constraint| {
                let cells = self.columns.cells[constraint..].iter();
                let own = cells.step_by(self.columns.constraints).map(|it| it.winner | it.loser);
                let links = own.clone().zip(&linked).any(|(own, linked)| own & linked != 0);
                if links {
                    let blocks = linked.iter_mut().zip(own.zip(rows));
                    blocks.for_each(|(linked, (own, rows))| *linked |= own & rows);
                    active.push(constraint);
                }
                !links
            });
            if active.len() == before {
                return (linked, active);
            }
        }
    }
}
