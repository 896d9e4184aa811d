//! Carrying what a learner had learnt over to other constraints, or onto a better start.

use super::{NEW, Names, SavedField, Snapshot, Stored};
use crate::error::ensure;
use crate::learn::Kind;
use crate::memory::Carve;
use crate::{Error, Result};

/// What changed between a snapshot and the learner that it was carried over to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Carried {
    /// How many constraints kept what had been learnt about them.
    pub kept: u32,
    /// How many of those have another name now.
    pub renamed: u32,
    /// How many of those are in another place now.
    pub moved: u32,
    /// How many of those start from another value now.
    pub restarted: u32,
    /// How many constraints are new, and so stand at their start.
    pub added: u32,
    /// How many of the snapshot's constraints are gone.
    pub removed: u32,
    /// 1 if the learner had to drop more than the removed constraints, such as pairs that no
    /// ranking satisfies without them; else 0.
    pub reset: u32,
}

impl dyn Stored + '_ {
    /// Checks that `snapshot` holds the same learner under the same theory.
    pub fn can_carry_over(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        self.check(snapshot)?;
        ensure(
            snapshot.holds(self.image().name) && self.admit(snapshot, false)? == self.manner().0,
            Error::OtherLearner,
        )
    }

    /// See [`Learner::carry_over`](crate::Learner::carry_over).
    pub fn carry_over(
        &mut self,
        snapshot: &Snapshot<'_>,
        names: &dyn Names,
        origins: &[u32],
    ) -> Result<Carried> {
        self.can_carry_over(snapshot)?;
        let same_settings = snapshot.settings == self.image().settings;
        let layout = self.layout();
        let (header, mut words) = self.contents();
        ensure(origins.len() == header.constraints, Error::BadShape)?;
        let start = &*words.carve(header.constraints)?;
        let carried = compare(snapshot, names, origins, start)?;
        let changes = carried.moved | carried.restarted | carried.added | carried.removed;
        let (unchanged, mut fields) = (changes == 0 && same_settings, snapshot.fields);
        for field in layout.fields() {
            let words = words.carve(field.len)?;
            let saved = if field.kind == Kind::Cache {
                SavedField::default()
            } else {
                SavedField::next(&mut fields)
            };
            match field.kind {
                Kind::Given => {}
                _ if unchanged => saved.load(words),
                Kind::Values | Kind::PerConstraint => {
                    for (row, words) in words.chunks_mut(start.len().max(1)).enumerate() {
                        for ((word, &origin), &start) in words.iter_mut().zip(origins).zip(start) {
                            let index = row
                                .wrapping_mul(snapshot.constraints())
                                .wrapping_add(origin as usize);
                            let known = origin != NEW && index < saved.len;
                            let value = match (field.kind, known) {
                                (Kind::Values, true) => rebased(
                                    saved.real(index),
                                    snapshot.start().real(origin as usize),
                                    start,
                                ),
                                (Kind::Values, false) => start,
                                (_, true) => saved.real(index),
                                (_, false) => 0.0,
                            };
                            *word = value.to_bits();
                        }
                    }
                }
                _ => words.fill(0),
            }
        }
        let kept = self.resume(snapshot, (!unchanged).then_some(origins));
        Ok(Carried { reset: u32::from(!kept), ..carried })
    }
}

/// `value`, as far from `start` as it was from `old_start`.
fn rebased(value: f32, old_start: f32, start: f32) -> f32 {
    if start == old_start { value } else { (start + (value - old_start)).clamp(f32::MIN, f32::MAX) }
}

fn compare(
    snapshot: &Snapshot<'_>,
    names: &dyn Names,
    origins: &[u32],
    start: &[f32],
) -> Result<Carried> {
    let mut carried = Carried::default();
    let (saved, old_start) = (snapshot.names(), snapshot.start());
    for (index, (&origin, &start)) in origins.iter().zip(start).enumerate() {
        if origin == NEW {
            carried.added += 1;
            continue;
        }
        let origin = origin as usize;
        ensure(origin < snapshot.constraints(), Error::BadIndex)?;
        carried.kept += 1;
        carried.renamed += u32::from(
            names.count().min(saved.count()) > 0 && names.name(index) != saved.name(origin),
        );
        carried.moved += u32::from(origin != index);
        carried.restarted += u32::from(start != old_start.real(origin));
    }
    carried.removed = (snapshot.constraints() as u32).saturating_sub(carried.kept);
    Ok(carried)
}
