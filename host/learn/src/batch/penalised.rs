//! L-BFGS on any smooth convex loss, under both penalties: `C/2 · |w|² + l1 · Σ|w|`.

use super::{Record, Solution, Stopping, Trainer};
use crate::maths::lbfgs::{self, Settings};
use rankle_data::{Result, Watcher};
use std::cell::Cell;
use std::ops::ControlFlow;

/// A loss and its penalties.
pub(crate) struct Penalised<'a> {
    /// Returns the loss at its first argument, and writes its gradient to the second.
    pub loss: &'a mut dyn FnMut(&[f64], &mut [f64]) -> f64,
    pub c: f64,
    pub l1: f64,
    /// See [`Settings::curvature`].
    pub curvature: &'a [f64],
    /// About how many numbers the loss takes in.
    pub visits: u64,
}

impl Penalised<'_> {
    /// Searches from `weights`. `watcher` is told the epochs.
    pub fn minimise(
        self,
        mut weights: Vec<f64>,
        stop: Stopping,
        watcher: Watcher<'_>,
    ) -> Result<Solution> {
        let Self { loss, c, l1, curvature, visits } = self;
        super::check_c(c)?;
        let tolerance = stop.tolerance_for(Trainer::Lbfgs)?;
        let mut record = Record::new(weights.len(), visits, tolerance, stop.epochs, watcher);
        let settings = Settings {
            l1,
            curvature: Some(curvature),
            iterations: record.most_epochs.try_into().unwrap_or(usize::MAX),
            gradient_tolerance: 0.0,
            ..Settings::default()
        };
        let bound = Cell::new(0.0f64);
        let smooth_part = |weights: &[f64], gradient: &mut [f64]| {
            let loss = loss(weights, gradient);
            // The loss lies above its tangent, and the penalties and the tangent have a known minimum.
            let (mut squares, mut tangent) = (0.0, loss);
            for (weight, slope) in weights.iter().zip(gradient) {
                let excess = (slope.abs() - l1).max(0.0);
                tangent -= *slope * weight + excess * excess * (0.5 / c);
                squares += weight * weight;
                *slope += c * weight;
            }
            bound.set(if tangent.is_finite() { tangent.max(bound.get()) } else { bound.get() });
            loss + c / 2.0 * squares
        };
        let (end, _) = lbfgs::minimise(&mut weights, &settings, smooth_part, |_, progress| {
            watcher.report(progress.iterations as u64, None);
            match progress.value - bound.get() < record.room() * bound.get() {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        record.reach(&weights, end.value);
        record.prove(bound.get());
        record.epochs = end.iterations as u64;
        record.solution()
    }
}
