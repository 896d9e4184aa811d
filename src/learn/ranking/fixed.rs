//! Fixed rankings: pairs of a higher and a lower constraint that learning must keep in order.

use crate::error::ensure;
use crate::{Error, Result};

/// Checks that the indices in `fixed` are in range, and that the pairs form no cycle. `depths` is scratch.
pub(super) fn check(fixed: &[[u32; 2]], depths: &mut [u32]) -> Result<()> {
    depths.fill(0);
    // Longest paths by Bellman–Ford: without a cycle, each pass fixes at least one more depth.
    for _ in 0..=fixed.len().min(depths.len()) {
        let mut settled = true;
        for &[higher, lower] in fixed {
            let above = *depths.get(higher as usize).ok_or(Error::BadIndex)?;
            let depth = depths.get_mut(lower as usize).ok_or(Error::BadIndex)?;
            if *depth <= above {
                (*depth, settled) = (above.saturating_add(1), false);
            }
        }
        if settled {
            return Ok(());
        }
    }
    ensure(fixed.is_empty(), Error::Inconsistent)
}

/// Restores each pair `[higher, lower]` by moving `lower` down in multiples of `step`, as Praat does.
#[inline(never)]
pub(super) fn repair(fixed: &[[u32; 2]], values: &mut [f32], step: &mut dyn FnMut() -> f32) {
    for _ in 0..fixed.len().min(values.len()) {
        let mut settled = true;
        for &[higher, lower] in fixed {
            let ceiling = values.get(higher as usize).copied().unwrap_or(f32::INFINITY);
            if let Some(value) = values.get_mut(lower as usize).filter(|value| **value >= ceiling) {
                // Take all the steps at once: one by one there might be millions, or each might
                // round to 0.
                let step = step();
                let lowered = *value - step * (((*value - ceiling) / step) as u32 as f32 + 1.0);
                *value = if lowered < ceiling { lowered } else { ceiling.next_down() };
                settled = false;
            }
        }
        if settled {
            return;
        }
    }
}
