//! Converts ranking values to strata, and to Harmonic Grammar weights that pick the same winners.

use crate::error::{ensure, ensure_finite};
use crate::number::Real;
use crate::{Error, Result};

/// The value at which learners of rankings start, and that of the top stratum, as in Praat.
pub const TOP: f32 = 100.0;

/// The distinct values, from the highest down.
fn levels(values: &[f32]) -> impl Iterator<Item = f32> + '_ {
    let below =
        |ceiling: f32| values.iter().copied().filter(|&value| value < ceiling).reduce(f32::larger);
    core::iter::successors(below(f32::INFINITY), move |&level| below(level))
}

/// Writes the stratum of each constraint, from 0 for the highest, and returns how many there are.
pub fn strata(values: &[f32], strata: &mut [u32]) -> Result<usize> {
    ensure(values.len() == strata.len(), Error::BadShape)?;
    ensure_finite(values)?;
    let mut count = 0;
    for level in levels(values) {
        for (stratum, _) in strata.iter_mut().zip(values).filter(|&(_, &value)| value == level) {
            *stratum = count as u32;
        }
        count += 1;
    }
    Ok(count)
}

/// Writes weights under which Harmonic Grammar picks the winners that the ranking picks, in every
/// tableau whose marks are whole numbers from 0 to `most_marks`.
///
/// Each stratum weighs one more than all below it can add up to, which for a total ranking gives
/// the powers of `most_marks + 1`. It fails with [`Error::TooLarge`] rather than let a harmony
/// pass 2²⁴, where an `f32` starts to round.
pub fn to_weights(values: &[f32], most_marks: u32, weights: &mut [f32]) -> Result<()> {
    ensure(values.len() == weights.len(), Error::BadShape)?;
    ensure_finite(values)?;
    let weight_at = |ceiling: f32| {
        levels(values).filter(|&level| level < ceiling).fold(1u64, |weight, level| {
            let members = values.iter().filter(|&&value| value == level).count() as u64;
            weight
                .saturating_mul(members.saturating_mul(most_marks.max(1).into()).saturating_add(1))
        })
    };
    // Each stratum at least doubles the weight, so more than 24 never fit. Testing that first keeps
    // the work linear.
    let fits =
        levels(values).nth(24).is_none() && weight_at(f32::INFINITY) <= 1 << f32::MANTISSA_DIGITS;
    ensure(fits, Error::TooLarge)?;
    for level in levels(values) {
        let weight = weight_at(level) as u32 as f32;
        for (slot, _) in weights.iter_mut().zip(values).filter(|&(_, &value)| value == level) {
            *slot = weight;
        }
    }
    Ok(())
}
