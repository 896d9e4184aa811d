//! Saving a learner, and going on from what was saved.

use crate::learner::Learner;
use crate::memory;
use crate::pack::{Pack, name_at};
use crate::status::{Status, give, status};
use core::ffi::{c_char, c_void};
use rankle::error::ensure;
use rankle::memory::Assured;
use rankle::store::{self, Carried, Snapshot, Stored};
use rankle::{Error, Result};

/// The names of a learner's constraints: those of `pack` if it is set, else `list`. With neither,
/// the constraints go by their index alone.
#[repr(C)]
pub struct Names {
    /// A pack, or null.
    pub pack: *const Pack,
    /// A UTF-8 name for each constraint, or null.
    pub list: *const *const c_char,
    /// How many names `list` has.
    pub count: usize,
}

/// A constraint that an update renamed.
#[repr(C)]
pub struct Rename {
    /// Its name before.
    pub from: *const c_char,
    /// Its name after.
    pub to: *const c_char,
}

struct List<'a>(&'a [*const c_char]);

impl store::Names for List<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn name(&self, index: usize) -> &[u8] {
        // SAFETY: the C caller promises that each pointer leads to a NUL-terminated string.
        self.0.get(index).map_or(&[], |&name| unsafe { memory::text(name) }.assured())
    }
}

/// Calls `then` with the constraint names in `names`: those of its pack if it has one, else its list.
#[inline(always)]
pub(crate) unsafe fn with_names<T>(
    names: *const Names,
    then: impl FnOnce(&dyn store::Names) -> Result<T>,
) -> Result<T> {
    let names = memory::reference(names)?;
    let (listed, packed);
    then(if names.pack.is_null() {
        listed = List(memory::slice(names.list, names.count)?);
        ensure(listed.0.iter().all(|name| !name.is_null()), Error::BadPointer)?;
        &listed
    } else {
        packed = Pack::open(names.pack)?.constraints();
        &packed
    })
}

/// Calls `then` with the `count` C strings at `list`, as a list of names.
#[inline(always)]
pub(crate) unsafe fn with_list<T>(
    list: *const *const c_char,
    count: usize,
    then: impl FnOnce(&dyn store::Names) -> Result<T>,
) -> Result<T> {
    with_names(&Names { pack: core::ptr::null(), list, count }, then)
}

/// Gives the most bytes that a snapshot of this learner can take, however much it goes on to learn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_snapshot_size(
    learner: *const Learner,
    names: *const Names,
    size: *mut usize,
) -> Status {
    give(size, || {
        with_names(names, |names| Ok((Learner::open(learner)? as &dyn Stored).snapshot_size(names)))
    })
}

/// Writes a snapshot of the learner's whole state, and gives its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_save(
    learner: *const Learner,
    names: *const Names,
    buffer: *mut c_void,
    size: usize,
    written: *mut usize,
) -> Status {
    status(|| {
        let (written, buffer) = (memory::result(written)?, memory::slice_mut(buffer.cast(), size)?);
        written.write(with_names(names, |names| Learner::open(learner)?.save(names, buffer))?);
        Ok(())
    })
}

/// Overwrites an initialised learner with the one in a snapshot, settings and start included. It goes on bit
/// for bit as if it had never stopped. The snapshot must hold the same learner and constraints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_restore(
    learner: *mut Learner,
    names: *const Names,
    bytes: *const c_void,
    length: usize,
) -> Status {
    status(|| {
        let snapshot = Snapshot::open(memory::bytes(bytes, length)?)?;
        with_names(names, |names| {
            (Learner::open_mut(learner)? as &mut dyn Stored).restore(&snapshot, names)
        })
    })
}

/// Carries what a snapshot's learner had learnt over to this one, which keeps its own constraints,
/// settings and start. If none of those changed it goes on bit for bit, so an app can always
/// resume with this call. The snapshot may hold any learner, under any theory.
///
/// For each of the `count` constraints, `origins` gets its index in the snapshot, or `RANKLE_NONE`
/// if it is new. `renames` may list every rename that the app has ever made, so long as no name has
/// passed to a second constraint. Without names, the number of constraints must be the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_carry_over(
    learner: *mut Learner,
    names: *const Names,
    bytes: *const c_void,
    length: usize,
    renames: *const Rename,
    rename_count: usize,
    origins: *mut u32,
    count: usize,
    carried: *mut Carried,
) -> Status {
    status(|| {
        let (learner, carried) = (Learner::open_mut(learner)?, memory::result(carried)?);
        let (origins, renames) =
            (memory::slice_mut(origins, count)?, memory::slice(renames, rename_count)?);
        ensure(
            renames.iter().all(|rename| !rename.from.is_null() && !rename.to.is_null()),
            Error::BadPointer,
        )?;
        let text = |name| memory::text(name).assured();
        let renames = renames.iter().map(|rename| (text(rename.from), text(rename.to)));
        let (learner, bytes): (&mut dyn Stored, _) = (learner, memory::bytes(bytes, length)?);
        carried.write(with_names(names, |names| learner.resume(bytes, names, renames, origins))?);
        Ok(())
    })
}

/// Gives the name that a constraint has in a snapshot, such as one that an update removed. It lies
/// in the snapshot's bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_snapshot_constraint(
    bytes: *const c_void,
    length: usize,
    constraint: u32,
    name: *mut *const c_char,
) -> Status {
    give(name, || name_at(Snapshot::open(memory::bytes(bytes, length)?)?.names(), constraint))
}
