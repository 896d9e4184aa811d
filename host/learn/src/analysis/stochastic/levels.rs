//! The noise of each constraint, tabulated on one grid of levels. The unit is its deviation.

use rankle::number::Real;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// How far a table reaches past a mean, at least.
const MARGIN: f64 = 7.0;
/// Constraints this far apart change places less often than an `f64` can say.
const WIDEST_GAP: f64 = 56.0;
/// A chance below this counts as none, which keeps its reciprocal finite.
pub(super) const NEGLIGIBLE: f64 = 1e-290;
/// The most numbers in one table over the levels.
pub(super) const MOST_CELLS: usize = 10_000_000;

/// So many levels make a block, which fills a vector.
pub(super) const BLOCK: usize = 8;
pub(super) type Block = [f64; BLOCK];

/// One constraint at each level of its table, from the highest level down.
#[derive(Clone, Default)]
pub(super) struct Noise {
    /// The block of the grid at which the table begins. The constraint never lies higher.
    pub(super) first: usize,
    /// The chance that it lies below the level.
    pub(super) below: Vec<Block>,
    /// Its density at the level, given that it lies no higher.
    pub(super) hazard: Vec<Block>,
    /// The slope of that by its mean.
    pub(super) slope: Vec<Block>,
}

/// Tables that each span only the levels near their own mean, however far apart the means lie.
#[derive(Clone, Copy)]
pub(super) struct Windows {
    spacing: f64,
    margin: f64,
    /// As in [`Levels`].
    least: f64,
    /// A chance below this is known to too few digits.
    pub(super) rare: f64,
}

/// These leave out about 1e-11 of the probability.
pub(super) const FINE: Windows =
    Windows { spacing: 1.0 / 8.0, margin: MARGIN, least: 1e-16, rare: 1e-6 };
/// These give about three digits, for a third of the work.
pub(super) const ROUGH: Windows =
    Windows { spacing: 1.0 / 3.0, margin: 4.0, least: 1e-8, rare: 1e-4 };

pub(super) struct Levels {
    /// The blocks of each table.
    pub(super) blocks: usize,
    pub(super) spacing: f64,
    /// A set of survivors with no more chance than this is not followed.
    pub(super) least: f64,
    /// By constraint; empty for one that plays no part.
    pub(super) noises: Vec<Noise>,
}

impl Levels {
    pub(super) fn near(
        means: &[f64],
        constraints: impl Iterator<Item = usize>,
        Windows { spacing, margin, least, .. }: Windows,
    ) -> Self {
        // A table has a block more for rounding, and one that is left empty.
        let block = spacing * BLOCK as f64;
        let blocks = (2.0 * margin / block).ceil() as usize + 2;
        let mut levels =
            Self { blocks, spacing, least, noises: vec![Noise::default(); means.len()] };
        for (constraint, depth) in depths(means, constraints) {
            let first = depth / block;
            levels.tabulate(constraint, first as usize, margin + block * (1.0 + first.fract()));
        }
        levels
    }

    /// Tables that all span every level, so that even the rarest order has its chance. There are
    /// none if they would have more than `most` levels, or pass [`MOST_CELLS`].
    pub(super) fn whole(
        means: &[f64],
        constraints: impl Iterator<Item = usize>,
        most: usize,
    ) -> Option<Self> {
        let depths = depths(means, constraints);
        let spread = depths.last().map_or(0.0, |&(_, depth)| depth);
        // A rare winner needs distant constraints to meet, where their tails are steep.
        let spacing = (1.5 / spread).clamp(1.0 / 24.0, 1.0 / 8.0);
        let blocks = ((spread + 2.0 * MARGIN) / spacing) as usize / BLOCK + 2;
        if blocks * BLOCK > most.min(MOST_CELLS / depths.len().max(1)) {
            return None;
        }
        let noises = vec![Noise::default(); means.len()];
        let mut levels = Self { blocks, spacing, least: 0.0, noises };
        for (constraint, depth) in depths {
            levels.tabulate(constraint, 0, MARGIN + spacing * BLOCK as f64 + depth);
        }
        Some(levels)
    }

    /// `headroom` is how far the table's first level lies above the mean.
    fn tabulate(&mut self, constraint: usize, first: usize, headroom: f64) {
        let [mut below, mut hazard, mut slope] = [(); 3].map(|()| vec![[0.0; BLOCK]; self.blocks]);
        for level in 0..self.blocks * BLOCK {
            let z = headroom - self.spacing * level as f64;
            let (own_below, own_hazard) = normal(z);
            below.as_flattened_mut()[level] = own_below;
            hazard.as_flattened_mut()[level] = own_hazard;
            slope.as_flattened_mut()[level] = own_hazard * (z + own_hazard);
        }
        self.noises[constraint] = Noise { first, below, hazard, slope };
    }
}

/// Each of `constraints` from the highest down, with how far it lies below the highest.
fn depths(means: &[f64], constraints: impl Iterator<Item = usize>) -> Vec<(usize, f64)> {
    let mut order: Vec<usize> = constraints.collect();
    order.sort_by(|&a, &b| means[b].total_cmp(&means[a]));
    let mut depth = 0.0;
    let place = |(place, &constraint): (usize, &usize)| {
        depth += (means[order[place.saturating_sub(1)]] - means[constraint]).min(WIDEST_GAP);
        (constraint, depth)
    };
    order.iter().enumerate().map(place).collect()
}

/// The chance that a standard normal lies below `z`, and its density there over that chance.
fn normal(z: f64) -> (f64, f64) {
    // So high up, the chance rounds to 1.
    let below = if z > 8.5 { 1.0 } else { libm::erfc(-z * FRAC_1_SQRT_2) / 2.0 };
    if below < NEGLIGIBLE {
        return (0.0, 0.0);
    }
    (below, Real::exp(-z * z / 2.0) / TAU.sqrt() / below)
}
