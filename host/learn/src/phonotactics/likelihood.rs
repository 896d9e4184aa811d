//! The likelihood of words, each among all strings of its length, and its most probable weights.

use super::{Automaton, Counted};
use crate::maths::lbfgs;
use crate::maths::penalised::{Optimum, Penalised, Penalty};
use rankle_data::dataset::Prior;
use rankle_data::{Quiet, Result, Watcher};

/// The sufficient statistics of a list of words: all that its likelihood depends on.
pub struct SufficientStatistics<'a> {
    automaton: &'a Automaton,
    /// `lengths[n]` is the number of words that have n segments.
    pub lengths: Vec<f64>,
    /// The total number of violations of each constraint.
    pub observed: Vec<f64>,
}

impl<'a> SufficientStatistics<'a> {
    /// Counts the lengths and the violations of `words`.
    pub fn of(automaton: &'a Automaton, words: &[Counted]) -> Self {
        let longest = words.iter().map(|(word, _)| word.len()).max().unwrap_or(0);
        let (mut lengths, mut observed) =
            (vec![0.0; longest + 1], vec![0.0; automaton.constraints]);
        for (word, count) in words {
            lengths[word.len()] += count;
            automaton.marks(word).for_each(|constraint| observed[constraint] += count);
        }
        Self { automaton, lengths, observed }
    }

    /// Returns the log likelihood, and writes the expected violations, given the words' lengths.
    pub fn log_likelihood(&self, weights: &[f64], expected: &mut [f64]) -> f64 {
        let penalty: f64 =
            weights.iter().zip(&self.observed).map(|(weight, marks)| weight * marks).sum();
        -penalty - self.automaton.expect(weights, &self.lengths, expected)
    }

    /// Minus the log likelihood.
    pub fn loss(&self, weights: &[f64]) -> f64 {
        -self.log_likelihood(weights, &mut vec![0.0; weights.len()])
    }

    /// The most probable weights under a Gaussian prior of this `variance`, searching from `start`.
    /// Unless it `is_final`, the search stops early at a rough answer.
    pub fn fit_weights(
        &self,
        start: Vec<f64>,
        variance: f64,
        is_final: bool,
        watcher: Watcher<'_>,
    ) -> Result<Optimum> {
        let curvature: Vec<f64> =
            self.observed.iter().map(|marks| marks + 5.0 / variance.min(2.0)).collect();
        let search = lbfgs::Settings {
            bounds: Some([0.0, f64::INFINITY]),
            curvature: Some(&curvature),
            memory: 30,
            iterations: if is_final { 2000 } else { 25 },
            gradient_tolerance: 1e-3,
            value_tolerance: if is_final { 1e-9 } else { 1e-4 },
            ..lbfgs::Settings::default()
        };
        let loss = &mut |weights: &[f64], gradient: &mut [f64]| {
            // The gradient of the loss is observed − expected violations.
            let log_likelihood = self.log_likelihood(weights, gradient);
            gradient
                .iter_mut()
                .zip(&self.observed)
                .for_each(|(partial, seen)| *partial = seen - *partial);
            Ok(-log_likelihood)
        };
        let penalty = Penalty::Gaussian(&vec![Prior::centred(variance); start.len()]);
        let penalised = Penalised { penalty, search, tolerance: None, is_convex: true };
        penalised.minimise(start, loss, 0, &Quiet(watcher))
    }
}
