//! The best weights and the best lower bound so far, and whether they are close enough.

use rankle_data::{Error, Result, Watcher};

/// The share of the objective by which rounding may have moved it or its bound.
const ROUNDING: f64 = 1e-10;

/// By default a trainer may visit features this often, and always has [`FEWEST_EPOCHS`].
const VISITS: u64 = 20_000_000_000;
const FEWEST_EPOCHS: u64 = 2_000;
/// What an epoch costs however small the data, in visits.
const OVERHEAD: u64 = 10_000;

/// What a batch trainer found.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The weights.
    pub weights: Vec<f64>,
    /// The objective at those weights.
    pub objective: f64,
    /// The objective is no further above its minimum than this.
    pub gap: f64,
    /// The passes over the data.
    pub epochs: u64,
    /// Why the gap is still above the tolerance, if it is.
    pub stopped_short: Option<String>,
}

pub(super) struct Record<'a> {
    weights: Vec<f64>,
    objective: f64,
    bound: f64,
    pub epochs: u64,
    pub most_epochs: u64,
    tolerance: f64,
    pub watcher: Watcher<'a>,
}

impl<'a> Record<'a> {
    /// A record for this many weights, whose epochs each visit this many features.
    pub fn new(
        weights: usize,
        visits: u64,
        tolerance: f64,
        epochs: Option<u64>,
        watcher: Watcher<'a>,
    ) -> Self {
        let affordable = VISITS / (visits + OVERHEAD);
        Self {
            weights: vec![0.0; weights],
            objective: f64::INFINITY,
            bound: 0.0,
            epochs: 0,
            most_epochs: epochs.unwrap_or(affordable.max(FEWEST_EPOCHS)),
            tolerance,
            watcher,
        }
    }

    /// Notes the objective at some weights.
    pub fn reach(&mut self, weights: &[f64], objective: f64) {
        if objective < self.objective {
            self.objective = objective;
            self.weights.copy_from_slice(weights);
        }
    }

    /// Notes that the minimum is no lower than `bound`.
    pub fn prove(&mut self, bound: f64) {
        self.bound = self.bound.max(bound);
    }

    pub fn gap(&self) -> f64 {
        (self.objective - self.bound).max(0.0) + ROUNDING * self.objective.abs()
    }

    /// The share of the objective that the tolerance leaves once rounding has had its part.
    pub fn room(&self) -> f64 {
        self.tolerance - 2.0 * ROUNDING
    }

    /// Whether a gap is small enough beside its objective.
    pub fn tolerates(&self, objective: f64, gap: f64) -> bool {
        gap <= self.tolerance * (objective - gap) + f64::EPSILON
    }

    /// Whether to start another epoch, which it then counts.
    pub fn goes_on(&mut self) -> bool {
        let more = self.epochs < self.most_epochs && !self.tolerates(self.objective, self.gap());
        self.epochs += u64::from(more);
        self.watcher.report(self.epochs, None);
        more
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
