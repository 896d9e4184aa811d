//! Tables of each constraint's normal distribution, on a shared grid of ranking values (levels).
//! The unit is the standard deviation of the noise.

use rankle::number::Real;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// How many standard deviations a table extends on each side of its mean, at least.
const MARGIN: f64 = 7.0;
/// Gaps between means are capped at this: the probability of reversing a wider one underflows.
const WIDEST_GAP: f64 = 56.0;
/// A probability below this counts as 0, which keeps its reciprocal finite.
pub(super) const NEGLIGIBLE: f64 = 1e-290;
/// The limit on a table's cells: grid levels × sets of survivors, or grid levels × constraints.
pub(super) const MOST_CELLS: usize = 10_000_000;

/// The number of levels in a block, which is one SIMD vector.
pub(super) const BLOCK: usize = 8;
pub(super) type Block = [f64; BLOCK];

/// One constraint's distribution at each level of its table, from the highest level down.
#[derive(Clone, Default)]
pub(super) struct Noise {
    /// The block of the grid at which the table begins. Higher values count as impossible.
    pub(super) first: usize,
    /// The cumulative distribution Φ(z), where z = level − mean.
    pub(super) below: Vec<Block>,
    /// The reversed hazard rate φ(z) / Φ(z): the density at the level, given a value no higher.
    pub(super) hazard: Vec<Block>,
    /// The derivative of `hazard` by the mean: hazard · (z + hazard).
    pub(super) hazard_derivative: Vec<Block>,
}

/// The resolution of tables that each cover only the levels within `margin` of their own mean, so
/// that their size does not depend on how far apart the means lie.
#[derive(Clone, Copy)]
pub(super) struct Windows {
    spacing: f64,
    margin: f64,
    /// A set of survivors whose probability is at most this is skipped.
    least: f64,
    /// A probability below this is too inaccurate at this resolution.
    pub(super) rare: f64,
}

/// The default resolution. It truncates about 1e-11 of the probability.
pub(super) const FINE: Windows =
    Windows { spacing: 1.0 / 8.0, margin: MARGIN, least: 1e-16, rare: 1e-6 };
/// A coarser resolution, with about three correct digits for a third of the work.
pub(super) const ROUGH: Windows =
    Windows { spacing: 1.0 / 3.0, margin: 4.0, least: 1e-8, rare: 1e-4 };

pub(super) struct Levels {
    /// The length of each constraint's table, in blocks of [`BLOCK`] levels.
    pub(super) blocks: usize,
    pub(super) spacing: f64,
    /// A set of survivors whose probability is at most this is skipped.
    pub(super) least: f64,
    /// The table of each constraint. It is empty for one that distinguishes no candidates.
    pub(super) noises: Vec<Noise>,
}

impl Levels {
    pub(super) fn near(
        means: &[f64],
        constraints: impl Iterator<Item = usize>,
        Windows { spacing, margin, least, .. }: Windows,
    ) -> Self {
        // Two extra blocks: one to align the table with the grid, and one that stays empty.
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

    /// Tables that all cover the whole grid, so that even very improbable rankings are counted.
    /// `None` if they would have more than `most` levels, or pass [`MOST_CELLS`].
    pub(super) fn whole(
        means: &[f64],
        constraints: impl Iterator<Item = usize>,
        most: usize,
    ) -> Option<Self> {
        let depths = depths(means, constraints);
        let spread = depths.last().map_or(0.0, |&(_, depth)| depth);
        // Rare winners come from distant constraints' steep tails, which need a finer grid.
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

    /// Fills the table of `constraint`. It starts at block `first`, which is `headroom` above the mean.
    fn tabulate(&mut self, constraint: usize, first: usize, headroom: f64) {
        let [mut below, mut hazard, mut hazard_derivative] =
            [(); 3].map(|()| vec![[0.0; BLOCK]; self.blocks]);
        for level in 0..self.blocks * BLOCK {
            let z = headroom - self.spacing * level as f64;
            let (own_below, own_hazard) = normal(z);
            below.as_flattened_mut()[level] = own_below;
            hazard.as_flattened_mut()[level] = own_hazard;
            hazard_derivative.as_flattened_mut()[level] = own_hazard * (z + own_hazard);
        }
        self.noises[constraint] = Noise { first, below, hazard, hazard_derivative };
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

/// The standard normal's Φ(z), and φ(z) / Φ(z).
fn normal(z: f64) -> (f64, f64) {
    // Above 8.5, Φ(z) rounds to 1.
    let below = if z > 8.5 { 1.0 } else { libm::erfc(-z * FRAC_1_SQRT_2) / 2.0 };
    if below < NEGLIGIBLE {
        return (0.0, 0.0);
    }
    (below, Real::exp(-z * z / 2.0) / TAU.sqrt() / below)
}
