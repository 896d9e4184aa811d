//! Structures in the caller's memory, which an example can point to.

pub mod callbacks;
pub mod list;

use crate::example::{self, Example};
use crate::growable;
use crate::memory::{self, Handle, Held};
use crate::status::{Status, give, status};
use core::ffi::c_void;
use rankle::structure::{self, Structure as _};
use rankle::{Prepared, Result};

/// A set of outputs. It lives in memory that the caller gave, and borrows what it was made from.
pub struct Structure {
    _opaque: (),
}

type Object = dyn structure::Example;
const KIND: usize = 0x5354_5255;

impl Structure {
    /// The bytes that a structure of type `S` with `words` words needs.
    pub(crate) const fn size<S>(words: usize) -> usize {
        memory::size_for::<Held<Object, S>>(words)
    }

    /// Calls `build` with `words` words of `memory`, and stores the resulting structure in `memory` too. An
    /// earlier structure may still be there, so `build` must not fail after writing to the words.
    pub(crate) unsafe fn place<S: structure::Example + 'static>(
        memory: *mut c_void,
        size: usize,
        words: usize,
        build: impl FnOnce(&'static mut [u32]) -> Result<S>,
    ) -> Result<*const Self> {
        let (room, words) = memory::place::<Held<Object, S>>(memory, size, words)?;
        Ok(Handle::hold(room, build(words)?, |structure| structure, KIND).0.cast())
    }

    pub(crate) unsafe fn open<'a>(structure: *const Self) -> Result<&'a Object> {
        Ok(Handle::<Object>::open(structure.cast(), KIND)?.as_ref())
    }
}

/// The bytes that `rankle_prepare` needs for a tableau of this size, or 0 for an unknown theory.
#[unsafe(no_mangle)]
pub extern "C" fn rankle_prepared_size(constraints: u32, candidates: u32, theory: u32) -> usize {
    let words = |theory| Prepared::words(constraints as usize, candidates as usize, theory);
    memory::choice(theory).map(words).map_or(0, Structure::size::<Prepared<'_>>)
}

/// Prepares an example's tableau for a `rankle_theory`, to make it fast if it is used often.
///
/// Put the result in another example's `structure`. It gives the same bits as the tableau itself,
/// whose marks must stay in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_prepare(
    memory: *mut c_void,
    size: usize,
    example: *const Example,
    theory: u32,
    structure: *mut *const Structure,
) -> Status {
    give(structure, || {
        let (theory, tableau) = (memory::choice(theory)?, growable::read(example)?.tableau()?);
        let words = Prepared::words(tableau.constraints(), tableau.candidates(), theory);
        Structure::place(memory, size, words, |words| Prepared::new(tableau, theory, words))
    })
}

/// Gives how many parts an example has, and the most that one output uses. A tableau has a part
/// for each candidate, and an output is one of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_example_parts(
    example: *const Example,
    parts: *mut usize,
    longest: *mut usize,
) -> Status {
    status(|| {
        let (parts, longest) = (memory::result(parts)?, memory::result(longest)?);
        let shape = example::candidates(example)?.shape();
        parts.write(shape.parts);
        longest.write(shape.longest);
        Ok(())
    })
}
