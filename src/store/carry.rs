//! Carrying what a learner had learnt over to other constraints, or onto a better start.

use super::{Names, SavedField, Snapshot, Stored};
use crate::error::ensure;
use crate::learn::Kind;
use crate::words::Carve;
use crate::{Error, Result};

/// The origin of a constraint that the snapshot does not have.
pub const NEW: u32 = u32::MAX;

/// A constraint's name in the snapshot, and its name now.
pub type Rename<'a> = (&'a [u8], &'a [u8]);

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

impl<'a> Snapshot<'a> {
    /// Writes, for each of `names`, the index of that constraint in this snapshot, or [`NEW`].
    ///
    /// A rename applies only if the snapshot lacks the new name, so an app can pass all that it has
    /// ever made at every launch. One that hands a name from one saved constraint to another is
    /// [`Error::ReusedName`]. Without names on either side, constraints match by index, and their
    /// number must be the same.
    pub fn origins<'r>(
        &self,
        names: &dyn Names,
        renames: impl Iterator<Item = Rename<'r>> + Clone,
        origins: &mut [u32],
    ) -> Result<()> {
        let saved = self.names();
        ensure(names.count() == 0 || names.count() == origins.len(), Error::BadShape)?;
        let find = |list: &dyn Names, name: &[u8]| {
            (0..list.count()).find(|&index| list.name(index) == name)
        };
        let by_index = names.count() == 0 || saved.count() == 0;
        ensure(!by_index || origins.len() == self.constraints(), Error::OtherConstraints)?;
        // Whether the snapshot is from before such a rename or after it, nothing can tell.
        let is_unclear = |(from, to): Rename<'_>| {
            let is_vacated =
                || find(names, from).is_none() || renames.clone().any(|next| next.0 == to);
            from != to
                && [find(&saved, from), find(&saved, to), find(names, to)]
                    .iter()
                    .all(Option::is_some)
                && is_vacated()
        };
        ensure(!renames.clone().any(is_unclear), Error::ReusedName)?;
        origins.fill(NEW);
        for old in 0..self.constraints() {
            // Follow its renames, A to B in one update and B to C in the next. It is the constraint
            // with the latest of its names, since an earlier one may have passed to a new constraint.
            let newer = |name: &&[u8]| {
                let open =
                    renames.clone().filter(|(from, to)| from == name && find(&saved, to).is_none());
                open.map(|(_, to)| to).max_by_key(|to| find(names, to).is_some())
            };
            let history = core::iter::successors(Some(saved.name(old)), |name| newer(name));
            let place = |name| {
                if old < names.count() && names.name(old) == name {
                    Some(old)
                } else {
                    find(names, name)
                }
            };
            let new = if by_index {
                Some(old)
            } else {
                history.take(renames.clone().count() + 1).filter_map(place).last()
            };
            if let Some(origin) =
                new.and_then(|new| origins.get_mut(new)).filter(|origin| **origin == NEW)
            {
                *origin = old as u32;
            }
        }
        Ok(())
    }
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
