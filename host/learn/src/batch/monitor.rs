//! Tracks a trainer's best weights and best lower bound, and decides from their duality gap when to
//! stop.

use super::{Stopping, Trainer};
use crate::maths::penalised::Optimum;
use rankle_data::{Error, Result, Watcher};

/// The relative rounding error that is allowed for in the objective and in its bound.
const ROUNDING: f64 = 1e-10;

/// The default limit on epochs is max(`VISITS` / feature visits per epoch, `FEWEST_EPOCHS`).
const VISITS: u64 = 20_000_000_000;
const FEWEST_EPOCHS: u64 = 2_000;
/// The fixed cost of an epoch, in feature visits.
const OVERHEAD: u64 = 10_000;

/// What a batch trainer found.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The weights.
    pub weights: Vec<f64>,
    /// The value of the objective at `weights`.
    pub objective: f64,
    /// The duality gap: an upper bound on the objective minus its minimum.
    pub gap: f64,
    /// The number of passes made over the data.
    pub epochs: u64,
    /// A message saying why training stopped with `gap` above the tolerance. `None` if it converged.
    pub stopped_short: Option<String>,
}

pub(crate) struct Monitor<'a> {
    weights: Vec<f64>,
    objective: f64,
    bound: f64,
    epochs: u64,
    most_epochs: u64,
    tolerance: f64,
    pub watcher: Watcher<'a>,
}

impl<'a> Monitor<'a> {
    /// A monitor for a model with `weights` weights, where one epoch visits `visits` features.
    pub fn new(
        trainer: Trainer,
        stop: Stopping,
        weights: usize,
        visits: u64,
        watcher: Watcher<'a>,
    ) -> Result<Self> {
        let tolerance = stop.tolerance.unwrap_or(trainer.tolerance());
        if !(tolerance > 0.0 && tolerance < 1.0) {
            return Err(Error::usage("the tolerance must lie between 0 and 1", "try 0.0001"));
        }
        Ok(Self {
            weights: vec![0.0; weights],
            objective: f64::INFINITY,
            bound: 0.0,
            epochs: 0,
            most_epochs: stop.epochs.unwrap_or((VISITS / (visits + OVERHEAD)).max(FEWEST_EPOCHS)),
            tolerance,
            watcher,
        })
    }

    /// Records the result of an L-BFGS search, counting each iteration as an epoch.
    pub fn adopt(&mut self, optimum: &Optimum) {
        self.record(&optimum.weights, optimum.objective);
        self.raise_bound(optimum.lower_bound.unwrap_or(0.0));
        self.epochs = optimum.iterations as u64;
    }

    pub fn most_iterations(&self) -> usize {
        self.most_epochs.try_into().unwrap_or(usize::MAX)
    }

    /// Keeps `weights` if their `objective` is the lowest so far.
    pub fn record(&mut self, weights: &[f64], objective: f64) {
        if objective < self.objective {
            self.objective = objective;
            self.weights.copy_from_slice(weights);
        }
    }

    /// [`Monitor::record`], given also the duality `gap` at `weights`.
    pub fn record_with_gap(&mut self, weights: &[f64], objective: f64, gap: f64) {
        self.record(weights, objective);
        self.raise_bound(if gap < objective { objective - gap } else { 0.0 });
    }

    /// Notes that the minimum is no lower than `bound`.
    pub fn raise_bound(&mut self, bound: f64) {
        self.bound = self.bound.max(bound);
    }

    pub fn gap(&self) -> f64 {
        (self.objective - self.bound).max(0.0) + ROUNDING * self.objective.abs()
    }

    /// The relative gap for an L-BFGS search to aim at: the tolerance, less a margin for rounding.
    pub fn search_tolerance(&self) -> f64 {
        self.tolerance - 2.0 * ROUNDING
    }

    /// Whether `gap` is within the tolerance, relative to the lower bound `objective − gap`.
    fn tolerates(&self, objective: f64, gap: f64) -> bool {
        gap <= self.tolerance * (objective - gap) + f64::EPSILON
    }

    /// Whether the trainer should run another epoch, and if so counts it. It fails if cancelled.
    pub fn next_epoch(&mut self) -> Result<bool> {
        let more = self.epochs < self.most_epochs && !self.tolerates(self.objective, self.gap());
        self.epochs += u64::from(more);
        self.watcher.progress(self.epochs, None)?;
        Ok(more)
    }

    pub fn solution(&mut self) -> Result<Solution> {
        let (objective, gap, epochs) = (self.objective, self.gap(), self.epochs);
        if !objective.is_finite() {
            return Err(Error::input(
                "the objective is too large to compute",
                "scale the values down; on long sequences use <option:loss=log> in place of exp",
            ));
        }
        let (cause, mend) = if epochs >= self.most_epochs {
            ("its epochs ran out", "give it more <option:epochs>, or a larger <option:c>")
        } else {
            (
                "rounding hides further progress",
                "bring the values to one scale, or raise <option:c>",
            )
        };
        let stopped_short = (!self.tolerates(objective, gap)).then(|| {
            format!(
                "the trainer stopped short of the optimum, since {cause}: the objective is \
                 {objective:.4}, and its minimum may be as low as {:.4}; {mend}",
                (objective - gap).max(0.0)
            )
        });
        Ok(Solution {
            weights: std::mem::take(&mut self.weights),
            objective,
            gap,
            epochs,
            stopped_short,
        })
    }
}
