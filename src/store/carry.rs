//! Carrying what a learner had learnt over to other constraints, another start or another learner.

use super::blend::{Blend, Old, Scale};
use super::stored::{Filled, Image};
use super::{NEW, Names, Rename, SavedField, Snapshot, Stored};
use crate::error::ensure;
use crate::learn::ranking::Gla;
use crate::learn::{Kind, Learner, Maker, Method, State};
use crate::memory::{Assured, Carve};
use crate::{Error, Result, Theory};

/// What changed between a snapshot and the learner that it was carried over to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Carried {
    /// How many constraints kept what had been learnt about them.
    pub kept: u32,
    /// How many of the kept constraints have a new name.
    pub renamed: u32,
    /// How many of the kept constraints have a new index.
    pub moved: u32,
    /// How many of the kept constraints have a new starting value.
    pub restarted: u32,
    /// How many constraints are new, and so stand at their start.
    pub added: u32,
    /// How many of the snapshot's constraints are gone.
    pub removed: u32,
    /// 1 if the learner had to drop more than the removed constraints, such as pairs that no
    /// ranking satisfies without them; else 0.
    pub reset: u16,
    /// 1 if the snapshot held another learner or theory; else 0. The grammar that it predicted with
    /// was then translated, and the rest of its state dropped, so `reset` is 1 too.
    pub converted: u16,
}

/// What carrying over needs to know about the learner in a snapshot, with its type erased.
struct Previous {
    scale: Scale,
    /// Whether its settings are those of the new learner.
    same_settings: bool,
    follows_start: bool,
    /// Reads the value that it predicts with for one constraint.
    value: fn(&Snapshot<'_>, usize) -> f32,
}

/// Makes the [`Previous`] of a snapshot, given the bytes of the new learner's settings. It links
/// only each method's `values`, and none of its learning code.
struct Describe<'a>(&'a Snapshot<'a>, &'a [u8]);

impl Maker for Describe<'_> {
    type Made = Previous;

    #[inline(never)]
    fn make<M: Method>(self, _: M) -> Result<Previous> {
        let Self(snapshot, settings) = self;
        snapshot.with_settings(|method: &M| {
            method.check_ranges().map_err(|_| Error::Corrupt)?;
            let (theory, noise) = (method.theory(), method.noise(snapshot.progress().data));
            Ok(Previous {
                scale: Scale { theory, noise },
                same_settings: bytemuck::try_cast_slice(core::slice::from_ref(method))
                    == Ok(settings),
                follows_start: M::FOLLOWS_START,
                value: if theory == Theory::Ot { first_field } else { weight::<M> },
            })
        })
    }
}

#[inline(never)]
fn first_field(snapshot: &Snapshot<'_>, index: usize) -> f32 {
    snapshot.field(0).real(index)
}

/// The weight that the snapshot's learner predicted with for one constraint. Averaging and shrinking act
/// on each weight alone, so its words can be read as the state of a learner with one constraint.
fn weight<M: Method>(snapshot: &Snapshot<'_>, index: usize) -> f32 {
    let (start, words, data) = column(snapshot, index);
    let mut value = [0.0];
    let read = |method: &M| {
        method.values(State { start: &[start], words: &words, data }, &mut value);
        Ok(())
    };
    snapshot.with_settings(read).assured();
    value[0]
}

/// One constraint's start, its word in each of the first two fields, and the number of examples.
#[inline(never)]
fn column(snapshot: &Snapshot<'_>, index: usize) -> (f32, [u32; 2], u64) {
    let words = [0, 1].map(|field| snapshot.field(field).word(index));
    (snapshot.start().real(index), words, snapshot.progress().data)
}

impl dyn Stored + '_ {
    /// See [`Learner::resume`](crate::Learner::resume).
    pub fn resume<'r>(
        &mut self,
        bytes: &[u8],
        names: &dyn Names,
        renames: impl Iterator<Item = Rename<'r>> + Clone,
        origins: &mut [u32],
    ) -> Result<Carried> {
        let snapshot = Snapshot::open(bytes)?;
        let previous = self.previous(&snapshot, origins.len())?;
        snapshot.origins(names, renames, origins)?;
        self.take_over(&snapshot, &previous, names, origins)
    }

    /// See [`Learner::carry_over`](crate::Learner::carry_over).
    pub fn carry_over(
        &mut self,
        snapshot: &Snapshot<'_>,
        names: &dyn Names,
        origins: &[u32],
    ) -> Result<Carried> {
        let previous = self.previous(snapshot, origins.len())?;
        self.take_over(snapshot, &previous, names, origins)
    }

    /// Checks the learner in `snapshot` and describes it. `constraints` must be the number that
    /// `self` has.
    fn previous(&self, snapshot: &Snapshot<'_>, constraints: usize) -> Result<Previous> {
        ensure(constraints == self.image().header.constraints, Error::BadShape)?;
        // The snapshot may hold another learner, or settings that this one does not support: it
        // keeps its own.
        match self.check(snapshot) {
            Ok(_) | Err(Error::OtherLearner | Error::Unsupported) => {}
            Err(error) => return Err(error),
        }
        snapshot.make(Describe(snapshot, self.image().settings))
    }

    /// [`Stored::complete`] with the counters of `snapshot`. A `PlainGla` has no code for carrying over,
    /// to save flash, so for any GLA this runs the code of the full [`Gla`] on the same words.
    fn complete_carried(&mut self, snapshot: &Snapshot<'_>, source: Filled<'_>) -> bool {
        let Image { name, settings, .. } = self.image();
        let gla = bytemuck::checked::try_from_bytes::<Gla>(settings).ok().copied();
        let Some(gla) = gla.filter(|gla| gla.name() == name) else {
            return self.finish(snapshot, source);
        };
        let (header, words) = self.contents();
        let mut full = Learner::unready(gla, header.constraints, words);
        full.header.progress = snapshot.progress();
        let kept = full.complete(source);
        self.finish(snapshot, Filled::Restored) && kept
    }

    fn take_over(
        &mut self,
        snapshot: &Snapshot<'_>,
        previous: &Previous,
        names: &dyn Names,
        origins: &[u32],
    ) -> Result<Carried> {
        let (image, theory) = (self.image(), self.evaluation_settings().0);
        let same_learner = snapshot.holds(image.name);
        let start = bytemuck::try_cast_slice(image.words).assured();
        let carried = compare(snapshot, names, origins, start)?;
        let changes = carried.moved | carried.restarted | carried.added | carried.removed;
        let unchanged = changes == 0 && same_learner && previous.same_settings;
        let converted = !same_learner || previous.scale.theory != theory;
        let mut kept = !converted;
        if same_learner {
            self.move_fields(snapshot, (!unchanged).then_some(origins))?;
            kept &= self.complete_carried(snapshot, Filled::Given(snapshot, origins));
            let source =
                if unchanged { Filled::Restored } else { Filled::Carried(snapshot, origins) };
            kept &= self.complete_carried(snapshot, source);
        }
        // An OT learner that stores pairs or errors has reapplied them to the new start, so needs no blend.
        let replays = theory == Theory::Ot
            && self.layout().fields().any(|field| field.kind == Kind::Integers);
        if converted || carried.restarted > 0 && !replays && !previous.follows_start {
            self.blend(snapshot, previous, origins)?;
            self.complete_carried(snapshot, Filled::Values);
        }
        Ok(Carried { reset: (!kept).into(), converted: converted.into(), ..carried })
    }

    /// Copies the per-constraint fields from `snapshot` in the order of `origins`, and zeroes the
    /// other learnt fields. Without `origins`, nothing has changed and every field is copied.
    fn move_fields(&mut self, snapshot: &Snapshot<'_>, origins: Option<&[u32]>) -> Result<()> {
        let layout = self.layout();
        let (header, mut words) = self.contents();
        let start: &[f32] = words.carve(header.constraints)?;
        let mut fields = snapshot.fields;
        for field in layout.fields() {
            let words = words.carve(field.len)?;
            let saved = SavedField::next_of(field.kind, &mut fields);
            match (field.kind, origins) {
                (Kind::Given, _) => {}
                (_, None) => saved.load(words),
                (Kind::Values | Kind::PerConstraint, Some(origins)) => {
                    for (row, words) in words.chunks_mut(start.len().max(1)).enumerate() {
                        let row = row.wrapping_mul(snapshot.constraints());
                        for ((word, &origin), start) in words.iter_mut().zip(origins).zip(start) {
                            let index = row.wrapping_add(origin as usize);
                            *word = match field.kind {
                                _ if origin != NEW && index < saved.len => saved.word(index),
                                Kind::Values => start.to_bits(),
                                _ => 0,
                            };
                        }
                    }
                }
                _ => words.fill(0),
            }
        }
        Ok(())
    }

    /// Writes the blended values to the first field, and zeroes the other learnt fields.
    fn blend(
        &mut self,
        snapshot: &Snapshot<'_>,
        previous: &Previous,
        origins: &[u32],
    ) -> Result<()> {
        self.contents().0.progress = snapshot.progress();
        let (layout, (theory, noise, _)) = (self.layout(), self.evaluation_settings());
        let (header, mut words) = self.contents();
        let (start, values) = (words.carve(header.constraints)?, words.carve(header.constraints)?);
        let old = |index: usize| {
            let origin = *origins.get(index).filter(|&&origin| origin != NEW)? as usize;
            Some(Old {
                value: (previous.value)(snapshot, origin),
                start: snapshot.start().real(origin),
            })
        };
        let (from, to) = (previous.scale, Scale { theory, noise });
        Blend { from, to, old: &old, progress: header.progress, start }.write(values);
        for field in layout.fields().skip(1) {
            let words = words.carve(field.len)?;
            if field.kind != Kind::Given {
                words.fill(0);
            }
        }
        Ok(())
    }
}

/// Counts the constraints that were kept, renamed, moved, restarted, added and removed.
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
