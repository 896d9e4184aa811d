//! The fewest deviations that can stand for all those of one speaker or item.
//!
//! A member's data depend on its deviations b only through X b, where the rows of X are the
//! differences in marks between its candidates. Take the columns of X that are linearly independent
//! as pivots, so that X = X[pivots] R. Then z = R b, a deviation on the pivots alone, has the effect
//! of b, and the prior covariance R V Rᵀ, where V is diagonal and holds the variances. An item with
//! two candidates so has one deviation, however many constraints there are.

use crate::maths::matrix::{Matrix, sparse};
use rankle_data::Dataset;
use rankle_data::dataset::Datum;
use std::collections::BTreeSet;
use std::ops::Range;

pub(super) struct Basis {
    /// The place of its first deviation among those of all members.
    pub start: usize,
    /// The constraint that each deviation is added to.
    pub pivots: Vec<usize>,
    /// The columns of R that are not 0: each a constraint, and an entry for each pivot.
    pub columns: Vec<(usize, Vec<f64>)>,
}

impl Basis {
    pub fn of(dataset: &Dataset, data: &[&Datum]) -> Self {
        let (tableaux, constraints) = (tableaux(data), contrasting(dataset, data));
        // The rank of a lattice's marks is not worked out: all its constraints are pivots.
        let mut products = Matrix::zero(constraints.len());
        for tableau in tableaux.into_iter().map(|index| &dataset.tableaux[index]) {
            let view = tableau.view();
            for candidate in 1..view.candidates() {
                let difference =
                    |&at: &usize| f64::from(view.mark(candidate, at)) - f64::from(view.mark(0, at));
                let differences = constraints.iter().map(difference).enumerate();
                products.add_square(1.0, sparse(&mut Vec::new(), differences));
            }
            if tableau.lattice().is_some() {
                products.0.iter_mut().enumerate().for_each(|(at, row)| row[at] += 1.0);
            }
        }
        let factor = products.factor(1e-8);
        let pivots = Vec::from_iter((0..constraints.len()).filter(|&at| factor[[at, at]] > 0.0));
        let column = |(at, &constraint): (usize, &usize)| {
            let mut blend = vec![0.0; constraints.len()];
            match factor[[at, at]] > 0.0 {
                true => blend[at] = 1.0,
                false => blend[..at].copy_from_slice(&factor.over(factor.0[at][..at].to_vec())),
            }
            let entry =
                |&pivot: &usize| if blend[pivot].abs() > 1e-12 { blend[pivot] } else { 0.0 };
            (constraint, pivots.iter().map(entry).collect())
        };
        let columns = constraints.iter().enumerate().map(column).collect();
        Self { start: 0, pivots: pivots.iter().map(|&at| constraints[at]).collect(), columns }
    }

    /// Where its deviations lie among those of all members.
    pub fn places(&self) -> Range<usize> {
        self.start..self.start + self.pivots.len()
    }
}

fn tableaux(data: &[&Datum]) -> BTreeSet<usize> {
    data.iter().flat_map(|datum| datum.first_parses()).map(|parse| parse.tableau).collect()
}

/// The constraints that may tell two candidates apart in the tableaux of `data`.
pub(super) fn contrasting(dataset: &Dataset, data: &[&Datum]) -> Vec<usize> {
    let mut contrasts = vec![false; dataset.constraints.len()];
    for tableau in tableaux(data).into_iter().map(|index| &dataset.tableaux[index]) {
        let view = tableau.view();
        for (at, contrasts) in contrasts.iter_mut().enumerate() {
            *contrasts = *contrasts
                || tableau.lattice().is_some()
                || (1..view.candidates()).any(|other| view.mark(other, at) != view.mark(0, at));
        }
    }
    (0..contrasts.len()).filter(|&at| contrasts[at]).collect()
}
