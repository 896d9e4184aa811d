//! Carrying what a learner had learnt over to other constraints, or onto a better start.

use super::{Names, Snapshot};
use crate::error::ensure;
use crate::learn::{Kind, Learner, Method, StateMut, clear};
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
    /// ever made at every launch.
    /// Without names on either side, constraints match by index.
    pub fn origins<'r>(
        &self,
        names: &dyn Names,
        renames: impl Iterator<Item = Rename<'r>> + Clone,
        origins: &mut [u32],
    ) -> Result<()> {
        let saved = self.names();
        ensure(names.count() == 0 || names.count() == origins.len(), Error::BadShape)?;
        for (index, origin) in origins.iter_mut().enumerate() {
            let found = if names.count() == 0 || saved.count() == 0 {
                (index < self.constraints()).then_some(index)
            } else if saved.name(index) == names.name(index) && index < saved.count() {
                Some(index)
            } else {
                // Follow renames back, as far as there are any: A to B in one update, B to C in the next.
                let older =
                    |name: &&[u8]| renames.clone().find(|(_, new)| new == name).map(|(old, _)| old);
                let history = core::iter::successors(Some(names.name(index)), |name| older(name));
                history.take(renames.clone().count() + 1).find_map(|name| saved.find(name))
            };
            *origin = found.map_or(NEW, |found| found as u32);
        }
        Ok(())
    }
}

impl<M: Method, W: AsMut<[u32]>> Learner<M, W> {
    /// Takes over what the learner in `snapshot` had learnt, keeping this one's settings and start:
    /// each value becomes its start plus the distance that it had moved from its old start.
    ///
    /// `origins` comes from [`Snapshot::origins`], and `names` serves only to count the renamed.
    /// If nothing has changed, the learner goes on bit for bit, so an app can always resume this way.
    pub fn carry_over(
        &mut self,
        snapshot: &Snapshot<'_>,
        names: &dyn Names,
        origins: &[u32],
    ) -> Result<Carried> {
        let old: M = snapshot.method()?;
        ensure(
            old.name() == self.method.name() && old.theory() == self.method.theory(),
            Error::OtherLearner,
        )?;
        ensure(origins.len() == self.constraints(), Error::BadShape)?;
        let layout = self.method.layout(self.constraints());
        let mut carried = compare(snapshot, names, origins, self.start_mut())?;
        let unchanged = [carried.moved, carried.restarted, carried.added, carried.removed]
            == [0; 4]
            && snapshot.has(&layout);
        self.progress = snapshot.progress;
        self.change(|method, mut state| {
            clear(method, &mut state, |kind| kind != Kind::Given);
            let StateMut { start, words, data, random } = state;
            snapshot.zip(&layout, words, &mut |field, saved, words| match field.kind {
                Kind::Given => {}
                _ if unchanged => saved.load(words),
                Kind::Values | Kind::PerConstraint => {
                    let (width, old_start) = (snapshot.constraints(), snapshot.start());
                    for (row, words) in words.chunks_mut(start.len().max(1)).enumerate() {
                        for ((word, &origin), &start) in words
                            .iter_mut()
                            .zip(origins)
                            .zip(start)
                            .filter(|((_, origin), _)| **origin != NEW)
                        {
                            let value =
                                saved.real(row.wrapping_mul(width).wrapping_add(origin as usize));
                            let moves = field.kind == Kind::Values;
                            *word = if moves {
                                rebased(value, old_start.real(origin as usize), start)
                            } else {
                                value
                            }
                            .to_bits();
                        }
                    }
                }
                _ => {}
            });
            if !unchanged {
                let state = StateMut { start, words, data, random };
                carried.reset = u32::from(!method.carry_over(state, snapshot, origins));
            }
            method.refresh(StateMut { start, words, data, random });
            Ok(())
        })?;
        self.random = snapshot.random;
        Ok(carried)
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
