//! Detecting cycles among fixed rankings.

use super::quoted;
use crate::dataset::Constraint;
use crate::{Error, Result};

/// Fails, naming a cycle, if the (higher, lower) pairs in `fixed` have no topological order (Kahn's
/// algorithm).
pub(super) fn refuse(fixed: &[[u32; 2]], constraints: &[Constraint]) -> Result<()> {
    let count = constraints.len();
    let (mut below, mut dominators) = (vec![Vec::new(); count], vec![0_usize; count]);
    let pairs = || fixed.iter().map(|&[higher, lower]| (higher as usize, lower as usize));
    for (higher, lower) in pairs() {
        below[higher].push(lower);
        dominators[lower] += 1;
    }
    let mut free: Vec<usize> = (0..count).filter(|&index| dominators[index] == 0).collect();
    while let Some(higher) = free.pop() {
        for &lower in &below[higher] {
            dominators[lower] -= 1;
            free.extend((dominators[lower] == 0).then_some(lower));
        }
    }
    // Each remaining constraint has a remaining dominator, so `count` steps upwards end on a cycle.
    let Some(left) = dominators.iter().position(|&dominators| dominators > 0) else {
        return Ok(());
    };
    let mut above = vec![0; count];
    pairs()
        .filter(|&(higher, _)| dominators[higher] > 0)
        .for_each(|(higher, lower)| above[lower] = higher);
    let start = (0..count).fold(left, |index, _| above[index]);
    let mut cycle = vec![start, above[start]];
    while let Some(&last) = cycle.last().filter(|&&last| last != start) {
        cycle.push(above[last]);
    }
    let names: Vec<String> =
        cycle.iter().rev().map(|&index| quoted(&constraints[index].name)).collect();
    Err(Error::input(
        format!("the fixed rankings form a cycle: {}", names.join(" >> ")),
        "remove one of them",
    ))
}
