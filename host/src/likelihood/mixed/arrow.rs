//! Symmetric matrices shaped like an arrow: square blocks down the diagonal, and then full rows.
//!
//! Their factors keep that shape. Below any entry of a column lie the same rows as in the column of
//! that entry's row, so all the work is on slices that line up.

use crate::batch::lbfgs::dot;
use crate::likelihood::shards::add;
use std::ops::{Index, IndexMut};

/// The lower triangle of such a matrix, or its factors L and D, where it is L D Lᵀ.
#[derive(Clone)]
pub(super) struct Arrow {
    /// The size of a block.
    block: usize,
    /// The first of the full rows.
    split: usize,
    /// From the diagonal down, without the zeros between the block and the full rows.
    columns: Vec<Vec<f64>>,
}

impl Arrow {
    pub fn zero(block: usize, split: usize, size: usize) -> Self {
        let mut arrow = Self { block, split, columns: vec![Vec::new(); size] };
        (0..size).for_each(|at| arrow.columns[at] = vec![0.0; arrow.rows(at).count()]);
        arrow
    }

    /// The rows that a column holds.
    fn rows(&self, column: usize) -> impl Iterator<Item = usize> + use<> {
        let end =
            if column < self.split { (column + 1).next_multiple_of(self.block) } else { column };
        (column..end).chain(self.split.max(column)..self.columns.len())
    }

    /// The column that holds an entry, and its place there.
    fn place(&self, [one, other]: [usize; 2]) -> (usize, usize) {
        let (row, column) = (one.max(other), one.min(other));
        let skips = column < self.split && row >= self.split;
        let skipped =
            if skips { self.split - (column + 1).next_multiple_of(self.block) } else { 0 };
        (column, row - column - skipped)
    }

    /// The factors, if it is positive definite.
    pub fn factor(mut self) -> Option<Self> {
        for at in 0..self.columns.len() {
            let mut column = std::mem::take(&mut self.columns[at]);
            let pivot = Some(column[0]).filter(|&pivot| pivot > 0.0)?;
            for (place, row) in self.rows(at).enumerate().skip(1) {
                if column[place] != 0.0 {
                    add(&mut self.columns[row], -column[place] / pivot, &column[place..]);
                }
            }
            column[1..].iter_mut().for_each(|entry| *entry /= pivot);
            self.columns[at] = column;
        }
        Some(self)
    }

    /// The log of the determinant, from the factors.
    pub fn log_determinant(&self) -> f64 {
        self.columns.iter().map(|column| libm::log(column[0])).sum()
    }

    /// The inverse times `vector`, from the factors.
    pub fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for (at, column) in self.columns.iter().enumerate() {
            let own = vector[at];
            self.rows(at).zip(column).skip(1).for_each(|(row, entry)| vector[row] -= entry * own);
            vector[at] /= column[0];
        }
        for (at, column) in self.columns.iter().enumerate().rev() {
            let below = self.rows(at).zip(column).skip(1).map(|(row, entry)| entry * vector[row]);
            vector[at] -= below.sum::<f64>();
        }
        vector
    }

    /// Those entries of the inverse that lie within the arrow, from the factors (Takahashi, Fagan
    /// and Chen 1973).
    pub fn inverse(mut self) -> Self {
        for at in (0..self.columns.len()).rev() {
            let factor = std::mem::take(&mut self.columns[at]);
            let mut column = vec![0.0; factor.len()];
            for (place, row) in self.rows(at).enumerate().skip(1) {
                let known = &self.columns[row];
                column[place] -= dot(known, &factor[place..]);
                add(&mut column[place + 1..], -factor[place], &known[1..]);
            }
            column[0] = factor[0].recip() - dot(&factor[1..], &column[1..]);
            self.columns[at] = column;
        }
        self
    }
}

impl Index<[usize; 2]> for Arrow {
    type Output = f64;

    fn index(&self, entry: [usize; 2]) -> &f64 {
        let (column, place) = self.place(entry);
        &self.columns[column][place]
    }
}

impl IndexMut<[usize; 2]> for Arrow {
    fn index_mut(&mut self, entry: [usize; 2]) -> &mut f64 {
        let (column, place) = self.place(entry);
        &mut self.columns[column][place]
    }
}
