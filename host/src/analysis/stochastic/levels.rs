//! The noise of each constraint, tabulated on one grid of levels. The unit is its deviation.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// How far the grid reaches past the lowest and the highest mean.
const MARGIN: f64 = 7.0;
/// Constraints this far apart change places less often than an `f64` can say.
const WIDEST_GAP: f64 = 56.0;
/// A chance below this counts as none, which keeps its reciprocal finite.
pub(super) const NEGLIGIBLE: f64 = 1e-290;
/// The most numbers in one table over the levels.
pub(super) const MOST_CELLS: usize = 10_000_000;

/// One constraint at each level, from the highest level down.
#[derive(Clone, Default)]
pub(super) struct Noise {
    /// How far the first level lies above its mean.
    pub(super) headroom: f64,
    /// The chance that it lies below the level.
    pub(super) below: Vec<f64>,
    /// Its density at the level, given that it lies no higher.
    pub(super) hazard: Vec<f64>,
}

pub(super) struct Levels {
    pub(super) count: usize,
    pub(super) spacing: f64,
    /// By constraint; empty for one that plays no part.
    pub(super) noises: Vec<Noise>,
}

impl Levels {
    /// The grid for `constraints`, unless it would pass [`MOST_CELLS`].
    pub(super) fn new(means: &[f64], constraints: impl Iterator<Item = usize>) -> Option<Self> {
        let mut order: Vec<usize> = constraints.collect();
        order.sort_by(|&a, &b| means[b].total_cmp(&means[a]));
        let mut noises = vec![Noise::default(); means.len()];
        let mut spread = 0.0;
        for (place, &constraint) in order.iter().enumerate() {
            spread += (means[order[place.saturating_sub(1)]] - means[constraint]).min(WIDEST_GAP);
            noises[constraint].headroom = MARGIN + spread;
        }
        // A rare winner needs distant constraints to meet, where their tails are steep.
        let spacing = (1.5 / spread).clamp(1.0 / 24.0, 1.0 / 8.0);
        let count = ((spread + 2.0 * MARGIN) / spacing) as usize + 1;
        if count.saturating_mul(order.len()) > MOST_CELLS {
            return None;
        }
        for &constraint in &order {
            let noise = &mut noises[constraint];
            let at = |level: usize| normal(noise.headroom - spacing * level as f64);
            (noise.below, noise.hazard) = (0..count).map(at).unzip();
        }
        Some(Self { count, spacing, noises })
    }
}

/// The chance that a standard normal lies below `z`, and its density there over that chance.
fn normal(z: f64) -> (f64, f64) {
    let below = libm::erfc(-z * FRAC_1_SQRT_2) / 2.0;
    if below < NEGLIGIBLE {
        return (0.0, 0.0);
    }
    (below, libm::exp(-z * z / 2.0) / TAU.sqrt() / below)
}
