//! A reduced basis for the deviations (random effects) of one member: a speaker or an item.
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
    /// The index of this member's first deviation in the vector of all members' deviations.
    pub start: usize,
    /// The constraint that each deviation is added to.
    pub pivots: Vec<usize>,
    /// The non-zero columns of R: each is a constraint's index, and an entry for each pivot.
    pub columns: Vec<(usize, Vec<f64>)>,
}

impl Basis {
    pub fn of(dataset: &Dataset, data: &[&Datum]) -> Self {
        let (tableaux, constraints) = (tableaux(data), contrasting(dataset, data));
        // The Gram matrix Xᵀ X. A lattice adds the identity, which makes every constraint a pivot.
        let mut products = Matrix::zero(constraints.len());
        for tableau in tableaux.into_iter().map(|index| &dataset.tableaux[index]) {
            let view = tableau.view();
            for candidate in 1..view.candidates() {
                let difference =
                    |&at: &usize| f64::from(view.mark(candidate, at)) - f64::from(view.mark(0, at));
                let differences = constraints.iter().map(difference).enumerate();
                products.add_outer(1.0, sparse(&mut Vec::new(), differences));
            }
            if tableau.lattice().is_some() {
                products.0.iter_mut().enumerate().for_each(|(at, row)| row[at] += 1.0);
            }
        }
        let factor = products.factor(1e-8);
        let pivots = Vec::from_iter((0..constraints.len()).filter(|&at| factor[[at, at]] > 0.0));
        let column = |(at, &constraint): (usize, &usize)| {
            let mut combination = vec![0.0; constraints.len()];
            match factor[[at, at]] > 0.0 {
                true => combination[at] = 1.0,
                false => combination[..at].copy_from_slice(&factor.regression(at, at)),
            }
            let entry = |&pivot: &usize| combination[pivot];
            let denoised = |entry: f64| if entry.abs() > 1e-12 { entry } else { 0.0 };
            (constraint, pivots.iter().map(entry).map(denoised).collect())
        };
        let columns = constraints.iter().enumerate().map(column).collect();
        Self { start: 0, pivots: pivots.iter().map(|&at| constraints[at]).collect(), columns }
    }

    /// The indices of this member's deviations in the vector of all members' deviations.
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
            *contrasts = *contrasts || tableau.lattice().is_some() || view.varies(at);
        }
    }
    (0..contrasts.len()).filter(|&at| contrasts[at]).collect()
}
