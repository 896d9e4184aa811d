//! The log likelihood and its gradient, over marks laid out for many evaluations.

use crate::Dataset;
use std::ops::Range;

/// The data, and the tableaux that have any.
pub(super) struct Likelihood {
    /// The marks of every candidate beyond those of the first in its tableau.
    marks: Vec<(u32, f32)>,
    rows: Vec<Range<usize>>,
    tableaux: Vec<Range<usize>>,
    /// The frequency of each datum, and the tableau and row of each of its parses.
    data: Vec<(f64, Vec<(usize, usize)>)>,
}

/// Turns scores into probabilities, and returns the log of the sum of their exponentials.
pub(super) fn normalise(scores: &mut [f64]) -> f64 {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|score| *score = libm::exp(*score - top));
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|share| *share /= total);
    top + libm::log(total)
}

impl Likelihood {
    pub(super) fn new(dataset: &Dataset) -> Self {
        let (mut marks, mut rows, mut tableaux) = (Vec::new(), Vec::new(), Vec::new());
        for tableau in &dataset.tableaux {
            let tableau = tableau.view();
            tableaux.push(rows.len()..rows.len() + tableau.candidates());
            for candidate in 0..tableau.candidates() {
                let start = marks.len();
                let excess = tableau.row(candidate).iter().zip(tableau.row(0).iter());
                marks.extend((0..).zip(excess.map(|(a, b)| a - b)).filter(|mark| mark.1 != 0.0));
                rows.push(start..marks.len());
            }
        }
        let data = dataset.data.iter().map(|datum| {
            let parses = datum.parses.iter();
            let rows = parses.map(|p| (p.tableau, tableaux[p.tableau].start + p.candidate));
            (datum.frequency, rows.collect())
        });
        let data = data.collect();
        Self { marks, rows, tableaux, data }
    }

    /// Minus the log likelihood. Its gradient is written too.
    pub(super) fn loss(&mut self, weights: &[f64], gradient: &mut [f64]) -> f64 {
        let score = |row: &Range<usize>| -> f64 {
            self.marks[row.clone()].iter().map(|&(c, m)| -weights[c as usize] * f64::from(m)).sum()
        };
        let scores: Vec<f64> = self.rows.iter().map(score).collect();
        let mut amounts = scores.clone();
        let logs: Vec<f64> =
            self.tableaux.iter().map(|rows| normalise(&mut amounts[rows.clone()])).collect();
        let (mut heard, mut totals) = (vec![0.0; scores.len()], vec![0.0; logs.len()]);
        let mut loss = 0.0;
        for (frequency, parses) in &self.data {
            let mut shares: Vec<f64> = parses.iter().map(|&(t, r)| scores[r] - logs[t]).collect();
            loss -= frequency * normalise(&mut shares);
            for (&(tableau, row), share) in parses.iter().zip(shares) {
                heard[row] += frequency * share;
                totals[tableau] += frequency * share;
            }
        }
        gradient.fill(0.0);
        for (rows, total) in self.tableaux.iter().zip(totals) {
            for row in rows.clone() {
                let amount = heard[row] - total * amounts[row];
                for &(constraint, mark) in &self.marks[self.rows[row].clone()] {
                    gradient[constraint as usize] += amount * f64::from(mark);
                }
            }
        }
        loss
    }
}
