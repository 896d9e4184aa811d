//! Lattices that the caller builds.

use crate::memory;
use crate::status::{Status, give};
use crate::structures::Structure;
use core::ffi::c_void;
use rankle::Error;
use rankle::structure::lattice::{Arc, Lattice};
use rankle::tableau::Marks;

/// The bytes that `rankle_lattice_init` needs.
#[unsafe(no_mangle)]
pub extern "C" fn rankle_lattice_size() -> usize {
    Structure::size::<Lattice<'_>>(0)
}

/// Makes a structure whose outputs are the paths from state 0 to the highest state.
///
/// The `count` arcs are in the order of the states they leave. Their marks are either `counts` or
/// `reals`, a row for each arc, and the other is null. Arcs and marks must stay in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_lattice_init(
    memory: *mut c_void,
    size: usize,
    constraints: u32,
    arcs: *const Arc,
    count: usize,
    counts: *const u8,
    reals: *const f32,
    structure: *mut *const Structure,
) -> Status {
    give(structure, || {
        let cells = count.saturating_mul(constraints as usize);
        let marks: Marks<'_> =
            match (memory::optional(counts, cells)?, memory::optional(reals, cells)?) {
                (Some(counts), None) => counts.into(),
                (None, Some(reals)) => reals.into(),
                _ => return Err(Error::BadShape),
            };
        let lattice = Lattice::new(constraints as usize, memory::slice(arcs, count)?, marks)?;
        Structure::place(memory, size, 0, |_| Ok(lattice))
    })
}
