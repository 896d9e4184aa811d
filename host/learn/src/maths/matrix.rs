//! Dense symmetric matrices and their Cholesky factors, for standard errors and nested models.

use super::shards::add;
use crate::maths::lbfgs::dot;
use std::ops::{Index, IndexMut};

/// The lower triangle of a symmetric matrix, or its Cholesky factor.
#[derive(Clone)]
pub(crate) struct Matrix(pub(crate) Vec<Vec<f64>>);

impl Matrix {
    pub(crate) fn zero(size: usize) -> Self {
        Self((1..=size).map(|len| vec![0.0; len]).collect())
    }

    /// Rank-one update: `M += times · v vᵀ`, where `entries` is the [`sparse`] vector v.
    pub(crate) fn add_outer(&mut self, times: f64, entries: &[(usize, f64)]) {
        for (place, &(row, a)) in entries.iter().enumerate() {
            let (row, a) = (&mut self.0[row], times * a);
            entries[..=place].iter().for_each(|&(column, b)| row[column] += a * b);
        }
    }

    /// vᵀ M v, for a [`sparse`] vector v.
    pub(crate) fn quadratic_form(&self, entries: &[(usize, f64)]) -> f64 {
        let of_row = |(place, &(index, a)): (usize, &(usize, f64))| {
            let row = &self.0[index];
            let left: f64 = entries[..place].iter().map(|&(column, b)| row[column] * b).sum();
            a * (2.0 * left + row[index] * a)
        };
        entries.iter().enumerate().map(of_row).sum()
    }

    /// The Cholesky factor L, with `M = L Lᵀ`. A pivot that is not above `tolerance` times its
    /// diagonal entry becomes 0, which marks that row as linearly dependent on the earlier ones.
    pub(crate) fn factor(mut self, tolerance: f64) -> Self {
        for index in 0..self.0.len() {
            let (earlier, rest) = self.0.split_at_mut(index);
            let (row, diagonal) = rest[0].split_at_mut(index);
            forward_substitute(earlier, row);
            let own = diagonal[0] - dot(row, row);
            diagonal[0] = if own > tolerance * diagonal[0].abs() { own.sqrt() } else { 0.0 };
        }
        self
    }

    pub(crate) fn diagonal(&self) -> impl Iterator<Item = f64> + '_ {
        self.0.iter().enumerate().map(|(index, row)| row[index])
    }

    /// Solves `L x = vector`, where L is the first `vector.len()` rows of this Cholesky factor.
    pub(crate) fn solve_lower(&self, mut vector: Vec<f64>) -> Vec<f64> {
        forward_substitute(&self.0[..vector.len()], &mut vector);
        vector
    }

    /// For the Cholesky factor of Xᵀ X: the least-squares coefficients of column `index` of X on
    /// its first `count` columns.
    pub(crate) fn regression(&self, index: usize, count: usize) -> Vec<f64> {
        let mut vector = self.0[index][..count].to_vec();
        // Back substitution: solve Lᵀ x = vector.
        for (index, row) in self.0[..count].iter().enumerate().rev() {
            let own = if row[index] > 0.0 { vector[index] / row[index] } else { 0.0 };
            add(&mut vector[..index], -own, &row[..index]);
            vector[index] = own;
        }
        vector
    }

    /// This matrix times `vector`.
    pub(crate) fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; vector.len()];
        for (index, row) in self.0.iter().enumerate() {
            product[index] = dot(row, &vector[..=index]);
            add(&mut product[..index], vector[index], &row[..index]);
        }
        product
    }
}

impl Index<[usize; 2]> for Matrix {
    type Output = f64;

    fn index(&self, [one, other]: [usize; 2]) -> &f64 {
        &self.0[one.max(other)][one.min(other)]
    }
}

impl IndexMut<[usize; 2]> for Matrix {
    fn index_mut(&mut self, [one, other]: [usize; 2]) -> &mut f64 {
        &mut self.0[one.max(other)][one.min(other)]
    }
}

/// Collects the non-zero `(index, value)` pairs of `entries` in `buffer`. Indices must ascend.
pub(crate) fn sparse(
    buffer: &mut Vec<(usize, f64)>,
    entries: impl Iterator<Item = (usize, f64)>,
) -> &[(usize, f64)] {
    buffer.clear();
    entries.filter(|entry| entry.1 != 0.0).for_each(|entry| buffer.push(entry));
    buffer
}

/// Solves the lower triangular system `rows · x = vector` in place. A zero pivot gives x = 0 there.
fn forward_substitute(rows: &[Vec<f64>], vector: &mut [f64]) {
    for (index, row) in rows.iter().enumerate() {
        let rest = vector[index] - dot(&row[..index], &vector[..index]);
        vector[index] = if row[index] > 0.0 { rest / row[index] } else { 0.0 };
    }
}
