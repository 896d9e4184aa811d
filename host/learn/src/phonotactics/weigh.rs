//! The likelihood of words among all strings of their length, and the weights that raise it most.

use super::{Counted, Strings};
use crate::likelihood::{Prior, Settings};
use crate::maths::lbfgs;
use std::ops::ControlFlow;

/// All that the likelihood needs to know of some words.
pub struct Totals<'a> {
    strings: &'a Strings,
    /// How many have each length.
    pub lengths: Vec<f64>,
    /// The marks of each constraint.
    pub observed: Vec<f64>,
}

impl<'a> Totals<'a> {
    pub fn of(strings: &'a Strings, words: &[Counted]) -> Self {
        let longest = words.iter().map(|(word, _)| word.len()).max().unwrap_or(0);
        let (mut lengths, mut observed) = (vec![0.0; longest + 1], vec![0.0; strings.constraints]);
        for (word, count) in words {
            lengths[word.len()] += count;
            strings.marks(word).for_each(|constraint| observed[constraint] += count);
        }
        Self { strings, lengths, observed }
    }

    /// Returns the log likelihood, and writes the marks that are expected of so many words.
    pub fn log_likelihood(&self, weights: &[f64], expected: &mut [f64]) -> f64 {
        let penalty: f64 =
            weights.iter().zip(&self.observed).map(|(weight, marks)| weight * marks).sum();
        -penalty - self.strings.expect(weights, &self.lengths, expected)
    }

    /// Minus the log likelihood.
    pub fn loss(&self, weights: &[f64]) -> f64 {
        -self.log_likelihood(weights, &mut vec![0.0; weights.len()])
    }

    /// Moves `weights` to the most probable ones under a prior of this `variance`, or only near them
    /// unless it `is_final`. `heed` is called at each iteration.
    pub fn weigh(
        &self,
        weights: &mut [f64],
        variance: f64,
        is_final: bool,
        heed: &dyn Fn(),
    ) -> lbfgs::Stop {
        let priors = Settings {
            priors: vec![Prior::centred(variance); weights.len()],
            ..Settings::default()
        };
        let curvature: Vec<f64> =
            self.observed.iter().map(|marks| marks + 5.0 / variance.min(2.0)).collect();
        let search = lbfgs::Settings {
            bounds: Some(priors.bounds()),
            curvature: Some(&curvature),
            memory: 30,
            iterations: if is_final { 2000 } else { 25 },
            gradient_tolerance: 1e-3,
            value_tolerance: if is_final { 1e-9 } else { 1e-4 },
            ..lbfgs::Settings::default()
        };
        let objective = |weights: &[f64], gradient: &mut [f64]| {
            let log_likelihood = self.log_likelihood(weights, gradient);
            gradient
                .iter_mut()
                .zip(&self.observed)
                .for_each(|(slope, observed)| *slope = observed - *slope);
            priors.penalise(weights, gradient).0 - log_likelihood
        };
        let watch = |_: &[f64], _: &lbfgs::Progress| {
            heed();
            ControlFlow::Continue(())
        };
        lbfgs::minimise(weights, &search, objective, watch).1
    }
}
