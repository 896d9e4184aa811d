//! Two slots in flash, so that a power cut leaves the old snapshot or the new one.

use crate::learner::Learner;
use crate::memory;
use crate::snapshot::{Names, with_names};
use crate::status::{Status, status};
use core::ffi::c_void;
use rankle::Result;
use rankle::store::slots::{self, SlotWrite};

/// The size of a slot's header, in bytes. The snapshot follows it.
pub const RANKLE_SLOT_OVERHEAD: usize = 12;
const _: () = assert!(RANKLE_SLOT_OVERHEAD == slots::OVERHEAD);

/// Two regions of flash that can be erased independently. If the flash is not memory-mapped, give copies. It
/// is enough to read them once, before the learner resumes.
#[repr(C)]
pub struct Slots {
    /// The address of each slot.
    pub slot: [*const c_void; 2],
    /// The size of each slot, in bytes.
    pub slot_size: usize,
}

unsafe fn open<'a>(slots: *const Slots) -> Result<slots::Slots<'a>> {
    let &Slots { slot: [first, second], slot_size } = memory::reference(slots)?;
    Ok(slots::Slots([memory::bytes(first, slot_size)?, memory::bytes(second, slot_size)?]))
}

/// Finds the latest snapshot that was written whole, for `rankle_carry_over` or `rankle_restore`.
/// It lies in the flash. If there is none, the status is `RANKLE_ERROR_ABSENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_slots_latest(
    slots: *const Slots,
    bytes: *mut *const c_void,
    length: *mut usize,
) -> Status {
    status(|| {
        let (bytes, length) = (memory::result(bytes)?, memory::result(length)?);
        let snapshot = open(slots)?.latest()?;
        bytes.write(snapshot.as_ptr().cast());
        length.write(snapshot.len());
        Ok(())
    })
}

/// Saves the learner in `buffer`, and tells you which slot to erase and program with it. A power
/// cut while you do so leaves the old snapshot or the new one.
///
/// The buffer and each slot need `RANKLE_SLOT_OVERHEAD` bytes more than the snapshot. The learner
/// notes which slot it named, so two threads must not stage it at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_slots_stage(
    slots: *const Slots,
    learner: *const Learner,
    names: *const Names,
    buffer: *mut c_void,
    size: usize,
    write: *mut SlotWrite,
) -> Status {
    status(|| {
        let (write, note) = (memory::result(write)?, Learner::last_save(learner)?);
        let (buffer, mut last) = (memory::slice_mut(buffer.cast(), size)?, note.get());
        write.write(open(slots)?.stage(&mut last, buffer, |room| {
            with_names(names, |names| Learner::open(learner)?.save(names, room))
        })?);
        note.set(last);
        Ok(())
    })
}

/// Tells the learner that what `rankle_slots_stage` last gave was not written after all, as when
/// the flash reported a failure. The next save then takes the same slot, and spares the other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_slots_cancel(learner: *const Learner) -> Status {
    status(|| {
        let note = Learner::last_save(learner)?;
        let mut last = note.get();
        last.cancel();
        note.set(last);
        Ok(())
    })
}
