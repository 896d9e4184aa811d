//! Two slots in flash, so that a power cut leaves the old snapshot or the new one.
//!
//! A slot holds three little-endian words and then a snapshot: a checksum of all that follows, a
//! sequence number, and the snapshot's length. A save never touches the slot with the latest
//! snapshot, and the other one counts only once every bit of it is right. So it does not matter
//! in which order the flash erases and programs, or what it leaves behind when it is cut short.
//!
//! The caller may pass copies of the slots, which do not show later saves. So [`LastSave`] records each save,
//! with the checksum that the slots had before it. If they still have that checksum at the next save, they
//! are stale copies, and the recorded save is the latest.

use super::frame::checksum;
use crate::bytes::{Reader, Writer};
use crate::{Error, Result};

/// The size of a slot's header, in bytes. The snapshot follows it.
pub const OVERHEAD: usize = 12;

/// The contents of two regions of flash that can be erased independently.
#[derive(Clone, Copy, Debug)]
pub struct Slots<'a>(pub [&'a [u8]; 2]);

/// What to do to the flash: erase a slot, and program it with the start of the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct SlotWrite {
    /// Which slot: 0 or 1.
    pub slot: usize,
    /// How many bytes to program. Round it up if the flash needs that: the padding is never read.
    pub length: usize,
}

/// What [`Slots::stage`] remembers from one save to the next. Begin each boot with the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct LastSave(Option<Save>);

#[derive(Clone, Copy, Debug)]
struct Save {
    /// A checksum of both slots as they were before this save.
    before: u16,
    sequence: u32,
    in_second: bool,
    cancelled: bool,
}

impl LastSave {
    /// Records that the last staged save was not written, so that the next save takes the same slot.
    pub const fn cancel(&mut self) {
        if let Some(save) = &mut self.0 {
            save.cancelled = true;
        }
    }
}

#[derive(Clone, Copy)]
struct Record<'a> {
    sequence: u32,
    snapshot: &'a [u8],
}

impl<'a> Record<'a> {
    fn read(slot: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(slot);
        let stored = reader.word().ok()?;
        let record = Self { sequence: reader.word().ok()?, snapshot: reader.block().ok()? };
        let checked = slot.get(4..OVERHEAD + record.snapshot.len())?;
        (stored == checksum(checked)).then_some(record)
    }

    /// Whether this record is the newer one, by serial number arithmetic: sequence numbers may wrap
    /// around.
    fn follows(&self, other: &Self) -> bool {
        self.sequence.wrapping_sub(other.sequence).cast_signed() > 0
    }
}

impl<'a> Slots<'a> {
    fn newest(&self) -> Option<(usize, Record<'a>)> {
        match self.0.map(Record::read) {
            [Some(first), Some(second)] if second.follows(&first) => Some((1, second)),
            [Some(first), _] => Some((0, first)),
            [None, second] => Some((1, second?)),
        }
    }

    /// The latest snapshot that was written whole, or [`Error::Absent`].
    pub fn latest(&self) -> Result<&'a [u8]> {
        self.newest().map(|(_, record)| record.snapshot).ok_or(Error::Absent)
    }

    /// The slot and the sequence number of the next save.
    fn next_save(&self, last: LastSave) -> Save {
        let before = (checksum(self.0[0]) ^ checksum(self.0[1]).rotate_left(1)) as u16;
        let (sequence, in_second) = match (last.0, self.newest()) {
            (Some(last), _) if last.before == before && last.cancelled => {
                return Save { cancelled: false, ..last };
            }
            (Some(last), _) if last.before == before => (last.sequence, last.in_second),
            (_, Some((slot, record))) => (record.sequence, slot == 1),
            (_, None) => (u32::MAX, true),
        };
        Save { before, sequence: sequence.wrapping_add(1), in_second: !in_second, cancelled: false }
    }

    /// Fills `buffer` with a record for the slot that does not hold the latest snapshot. `save` writes the
    /// snapshot and returns its length, as [`Learner::save`](crate::Learner::save) does.
    pub fn stage(
        &self,
        last: &mut LastSave,
        buffer: &mut [u8],
        save: impl FnOnce(&mut [u8]) -> Result<usize>,
    ) -> Result<SlotWrite> {
        let next = self.next_save(*last);
        let room = self.0.iter().fold(buffer.len(), |room, slot| room.min(slot.len()));
        let saved = save(buffer.get_mut(OVERHEAD..room).ok_or(Error::ShortBuffer)?)?;
        let length = saved.saturating_add(OVERHEAD);
        let checked = buffer.get_mut(4..length).ok_or(Error::ShortBuffer)?;
        let mut writer = Writer::new(checked);
        writer.word(next.sequence);
        writer.count(saved);
        let sum = checksum(checked);
        Writer::new(buffer).word(sum);
        *last = LastSave(Some(next));
        Ok(SlotWrite { slot: next.in_second.into(), length })
    }
}
