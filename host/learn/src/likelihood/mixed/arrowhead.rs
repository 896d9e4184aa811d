//! Symmetric block-arrowhead matrices: square blocks down the diagonal, followed by dense rows.
//!
//! An L D Lᵀ factorisation of such a matrix has no fill-in. Eliminating the blocks leaves their
//! Schur complement in the dense rows. If column j stores row i, then from there down it stores the
//! same rows as column i, so every update is between contiguous slices.

use crate::maths::lbfgs::dot;
use crate::maths::shards::add;
use std::ops::{Index, IndexMut, Range};

/// The lower triangle of a block-arrowhead matrix, or its factors L and D, where it is L D Lᵀ.
#[derive(Clone)]
pub(super) struct Arrowhead {
    /// For each column, the row at which its block ends.
    ends: Vec<usize>,
    /// The index of the first dense row.
    split: usize,
    /// Each column from the diagonal down, without the zeros between its block and the dense rows.
    columns: Vec<Vec<f64>>,
}

/// A dense symmetric matrix, with both triangles stored.
pub(super) struct Square(Vec<Vec<f64>>);

impl Square {
    /// This matrix times `vector`. Zero entries of `vector` are skipped.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; vector.len()];
        let terms = self.0.iter().zip(vector).filter(|(_, entry)| **entry != 0.0);
        terms.for_each(|(row, &entry)| add(&mut product, entry, row));
        product
    }
}

/// About how many multiplications it takes to factor a matrix of `size` rows with these `blocks`.
pub(super) fn work(blocks: &[usize], size: usize) -> f64 {
    let full = (size - blocks.iter().sum::<usize>()) as f64;
    let of_block = |&block: &usize| ((block as f64 + full).powi(3) - full.powi(3)) / 3.0;
    blocks.iter().map(of_block).sum::<f64>() + full.powi(3) / 3.0
}

impl Arrowhead {
    /// A matrix of `size` rows that begins with blocks of these sizes.
    pub fn zero(blocks: &[usize], size: usize) -> Self {
        let mut ends = Vec::new();
        blocks.iter().for_each(|block| ends.resize(ends.len() + block, ends.len() + block));
        let split = ends.len();
        let len = |at: usize| ends.get(at).map_or(size - at, |end| end - at + size - split);
        Self { columns: (0..size).map(|at| vec![0.0; len(at)]).collect(), ends, split }
    }

    /// The row indices of the entries that are stored for `column`, from the diagonal down.
    fn rows(&self, column: usize) -> impl Iterator<Item = usize> + use<> {
        let end = self.ends.get(column).copied().unwrap_or(column);
        (column..end).chain(self.split.max(column)..self.columns.len())
    }

    /// Where an entry is stored: its column, and its index in that column.
    fn place(&self, [one, other]: [usize; 2]) -> (usize, usize) {
        let (row, column) = (one.max(other), one.min(other));
        let skips = column < self.split && row >= self.split;
        (column, row - column - if skips { self.split - self.ends[column] } else { 0 })
    }

    /// Adds `times · blocks`. `blocks` must be block diagonal, with each block inside one of this
    /// matrix's blocks or inside its dense corner.
    pub fn add(&mut self, times: f64, blocks: &Self) {
        self.columns
            .iter_mut()
            .zip(&blocks.columns)
            .for_each(|(own, other)| add(own, times, other));
    }

    /// Adds `times · v vᵀ`, where v is `vector` placed at row `start`. It must fit in one block.
    pub fn add_outer(&mut self, start: usize, times: f64, vector: &[f64]) {
        for (at, &entry) in vector.iter().enumerate().filter(|(_, entry)| **entry != 0.0) {
            add(&mut self.columns[start + at], times * entry, &vector[at..]);
        }
    }

    /// The principal submatrix at `places`, which must lie in one block or in the dense corner.
    pub fn square(&self, places: Range<usize>) -> Square {
        let row = |row: usize| {
            let left = (places.start..row).map(|column| self.columns[column][row - column]);
            left.chain(self.columns[row][..places.end - row].iter().copied()).collect()
        };
        Square(places.clone().map(row).collect())
    }

    /// This matrix times `vector`. The matrix must be block diagonal, with no dense rows.
    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; vector.len()];
        for (at, (column, &end)) in self.columns.iter().zip(&self.ends).enumerate() {
            product[at] += dot(column, &vector[at..end]);
            add(&mut product[at + 1..end], vector[at], &column[1..]);
        }
        product
    }

    /// The L D Lᵀ factors, with D on the diagonal, or `None` unless the matrix is positive
    /// definite.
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

    /// log det A = Σ log Dᵢᵢ, where `self` holds the L D Lᵀ factors of A.
    pub fn log_determinant(&self) -> f64 {
        self.columns.iter().map(|column| libm::log(column[0])).sum()
    }

    /// Solves A x = `vector`, where `self` holds the L D Lᵀ factors of A.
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

    /// The selected inverse, from the factors: the entries of the inverse at the stored positions
    /// (Takahashi, Fagan and Chen 1973).
    pub fn inverse(mut self) -> Self {
        for at in (0..self.columns.len()).rev() {
            let factor = std::mem::take(&mut self.columns[at]);
            let mut column = vec![0.0; factor.len()];
            // If this column of L is 0 below the diagonal, so is that of the inverse: skip it.
            let is_coupled = factor[1..].iter().any(|&entry| entry != 0.0);
            for (place, row) in self.rows(at).enumerate().skip(1).take_while(|_| is_coupled) {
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

impl Index<[usize; 2]> for Arrowhead {
    type Output = f64;

    fn index(&self, entry: [usize; 2]) -> &f64 {
        let (column, place) = self.place(entry);
        &self.columns[column][place]
    }
}

impl IndexMut<[usize; 2]> for Arrowhead {
    fn index_mut(&mut self, entry: [usize; 2]) -> &mut f64 {
        let (column, place) = self.place(entry);
        &mut self.columns[column][place]
    }
}
