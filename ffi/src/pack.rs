//! Packs, read in place.

use crate::example::Example;
use crate::growable;
use crate::memory::{self, Sealed};
use crate::status::{Status, give, status};
use core::ffi::{c_char, c_void};
use rankle::error::ensure;
use rankle::store::{self, Names, Strings};
use rankle::{Error, Result};

/// An open pack. It borrows the pack's bytes, may be copied, and may be shared among threads.
#[repr(C)]
pub struct Pack {
    /// Private.
    pub opaque: [usize; 24],
}

const SEAL: usize = 0x5041_434b;

impl Pack {
    pub(crate) unsafe fn open<'a>(pack: *const Self) -> Result<&'a store::Pack<'a>> {
        memory::unseal(pack, SEAL)
    }
}

/// Checks the pack in `bytes`, which may lie in flash at any alignment and must stay there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_open(
    bytes: *const c_void,
    length: usize,
    pack: *mut Pack,
) -> Status {
    status(|| {
        let (place, opened) =
            (memory::result(pack.cast())?, store::Pack::open(memory::bytes(bytes, length)?));
        place.write(Sealed { seal: SEAL, value: *opened.as_ref().map_err(|&error| error)? });
        Ok(())
    })
}

/// Gives how many constraints and how many tableaux the pack has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_counts(
    pack: *const Pack,
    constraints: *mut u32,
    tableaux: *mut u32,
) -> Status {
    status(|| {
        let (pack, constraints, tableaux) =
            (Pack::open(pack)?, memory::result(constraints)?, memory::result(tableaux)?);
        constraints.write(pack.constraints().count() as u32);
        tableaux.write(pack.tableaux() as u32);
        Ok(())
    })
}

/// Writes the value that each of the `count` constraints starts from in the pack's grammar. It
/// links no learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_values(
    pack: *const Pack,
    values: *mut f32,
    count: usize,
) -> Status {
    status(|| {
        let (model, values) = (Pack::open(pack)?.model()?, memory::slice_mut(values, count)?);
        ensure(count == model.constraints(), Error::BadShape)?;
        values.iter_mut().enumerate().for_each(|(index, value)| *value = model.start().real(index));
        Ok(())
    })
}

/// Fills `example`, whose size is `size`, with one of the pack's tableaux. Before you learn from
/// it, set `heard` or `likelihoods`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_example(
    pack: *const Pack,
    tableau: u32,
    example: *mut Example,
    size: usize,
) -> Status {
    status(|| {
        let entry = Pack::open(pack)?.entry(tableau as usize)?;
        growable::place(example, size)?.make(|| Example::of(&entry.tableau));
        Ok(())
    })
}

/// Writes the log likelihoods of a tableau's `count` candidates: 0 if heard as `form`, else `-INFINITY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_hear(
    pack: *const Pack,
    tableau: u32,
    form: *const c_char,
    likelihoods: *mut f32,
    count: usize,
) -> Status {
    status(|| {
        Pack::open(pack)?
            .entry(tableau as usize)?
            .hear(memory::text(form)?, memory::slice_mut(likelihoods, count)?)
    })
}

/// The name at `index`, as a C string in the stored bytes.
pub(crate) fn name_at(names: Strings<'_>, index: u32) -> Result<*const c_char> {
    ensure((index as usize) < names.count(), Error::BadIndex)?;
    Ok(names.terminated(index as usize).as_ptr().cast())
}

/// The index that a search by name found, or [`Error::UnknownName`].
pub(crate) fn found_index(found: Option<usize>) -> Result<u32> {
    Ok(found.ok_or(Error::UnknownName)? as u32)
}

/// Gives the name of a constraint. Like all names from a pack, it is UTF-8 and lies in the pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_constraint(
    pack: *const Pack,
    constraint: u32,
    name: *mut *const c_char,
) -> Status {
    give(name, || name_at(Pack::open(pack)?.constraints(), constraint))
}

/// Gives the input of a tableau.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_input(
    pack: *const Pack,
    tableau: u32,
    name: *mut *const c_char,
) -> Status {
    give(name, || name_at(Pack::open(pack)?.inputs(), tableau))
}

/// Gives the output of a candidate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_output(
    pack: *const Pack,
    tableau: u32,
    candidate: u32,
    name: *mut *const c_char,
) -> Status {
    give(name, || name_at(Pack::open(pack)?.entry(tableau as usize)?.outputs, candidate))
}

/// Gives the index of the constraint that has this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_find_constraint(
    pack: *const Pack,
    name: *const c_char,
    constraint: *mut u32,
) -> Status {
    give(constraint, || found_index(Pack::open(pack)?.constraints().find(memory::text(name)?)))
}

/// Gives the index of the first tableau that has this input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_find_input(
    pack: *const Pack,
    name: *const c_char,
    tableau: *mut u32,
) -> Status {
    give(tableau, || found_index(Pack::open(pack)?.find_input(memory::text(name)?)))
}

/// Gives the index of the first candidate of a tableau that has this output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pack_find_output(
    pack: *const Pack,
    tableau: u32,
    name: *const c_char,
    candidate: *mut u32,
) -> Status {
    give(candidate, || {
        found_index(Pack::open(pack)?.entry(tableau as usize)?.outputs.find(memory::text(name)?))
    })
}
