//! Turns unequal starting values into a prior over rankings.
//!
//! The starting values group the constraints into tiers. Sorting the constraints by tier gives each
//! place in a ranking a tier too. A ranking's prior errors are Σ |tier of a constraint − tier of
//! its place|.

use crate::number::Real;

/// Writes the tier of each constraint, from 0 for the highest, and the tier of each place.
///
/// A gap between adjacent starting values counts as at most one tier, so that a few examples can close it.
pub(super) fn tiers(start: &[f32], of_constraint: &mut [u32], of_place: &mut [u32]) {
    let below = |ceiling: f32| start.iter().copied().filter(|&v| v < ceiling).reduce(f32::larger);
    let mut places = of_place.iter_mut();
    let (mut level, mut depth) = (below(f32::INFINITY), 0.5);
    while let Some(value) = level {
        for (tier, _) in of_constraint.iter_mut().zip(start).filter(|&(_, &own)| own == value) {
            *tier = depth as u32;
            if let Some(place) = places.next() {
                *place = *tier;
            }
        }
        level = below(value);
        depth += level.map_or(0.0, |next| (value - next).min(1.0));
    }
}
