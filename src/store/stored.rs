//! Saving and restoring, written once for all learners.
//!
//! The work is done on a `dyn Stored`, so a program holds one copy of it however many learners it
//! has, and none of what it does not call.

use super::slots::Slots;
use super::snapshot::SNAPSHOT;
use super::{Carried, Names, Pack, SavedField, Snapshot, Strings};
use crate::bytes::Writer;
use crate::error::ensure;
use crate::learn::{Header, Kind, Layout, Learner, Method, Start};
use crate::memory::{Assured, Carve, Peel};
use crate::{Error, Result, Theory};

/// A type-erased, read-only view of a learner.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a> {
    /// The name of its method.
    pub name: &'static str,
    /// Its settings, as they are stored.
    pub settings: &'a [u8],
    /// Its number of constraints, its counts of examples and mistakes, and its random state.
    pub header: &'a Header,
    /// Its start, and then the fields of its layout.
    pub words: &'a [u32],
}

/// What a learner's fields hold when [`Stored::complete`] is called.
#[derive(Clone, Copy, Debug)]
pub enum Filled<'a> {
    /// A snapshot's fields, unchanged.
    Restored,
    /// The fields of kind `Given`, such as fixed rankings, are still to be copied from this snapshot. The
    /// slice has each constraint's index in the snapshot.
    Given(&'a Snapshot<'a>, &'a [u32]),
    /// The per-constraint fields were copied from this snapshot. The slice has each constraint's index there.
    Carried(&'a Snapshot<'a>, &'a [u32]),
    /// Only the first field, the values, has been learnt. The method must derive its other fields from it.
    Values,
}

/// What saving and restoring need to know of a learner's type. Every [`Learner`] has it.
pub trait Stored {
    /// A read-only view of the learner's name, settings and state.
    fn image(&self) -> Image<'_>;
    /// The layout of the learner's state.
    fn layout(&self) -> Layout;
    /// Its header and its words, to fill.
    fn contents(&mut self) -> (&mut Header, &mut [u32]);
    /// [`Snapshot::check`] for this learner's type of method. Returns the words that the snapshot needs.
    fn check(&self, snapshot: &Snapshot<'_>) -> Result<usize>;
    /// Takes the settings of a snapshot that has been checked.
    fn adopt_settings(&mut self, snapshot: &Snapshot<'_>) -> Result<()>;
    /// Its theory, its current noise, and the number of samples from which it estimates probabilities.
    fn evaluation_settings(&self) -> (Theory, f32, u32);
    /// Lets the method complete its fields and rebuild its caches. Tells whether it kept all that
    /// it had learnt.
    fn complete(&mut self, source: Filled<'_>) -> bool;
}

impl<M: Method, W: AsRef<[u32]> + AsMut<[u32]>> Stored for Learner<M, W> {
    fn image(&self) -> Image<'_> {
        let settings = bytemuck::try_cast_slice(core::slice::from_ref(&self.method)).assured();
        Image {
            name: self.method.name(),
            settings,
            header: &self.header,
            words: self.words.as_ref(),
        }
    }

    fn layout(&self) -> Layout {
        self.method.layout(self.constraints())
    }

    fn contents(&mut self) -> (&mut Header, &mut [u32]) {
        (&mut self.header, self.words.as_mut())
    }

    fn check(&self, snapshot: &Snapshot<'_>) -> Result<usize> {
        snapshot.check::<M>()
    }

    fn adopt_settings(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        snapshot.with_settings(|saved: &M| {
            self.method = *saved;
            Ok(())
        })
    }

    fn evaluation_settings(&self) -> (Theory, f32, u32) {
        (self.method.theory(), self.noise(), self.method.samples())
    }

    fn complete(&mut self, source: Filled<'_>) -> bool {
        let kept = self.change(|method, mut state| {
            let mut kept = true;
            match source {
                Filled::Restored => {}
                Filled::Given(old, origins) => return Ok(method.carry_given(state, old, origins)),
                Filled::Carried(old, origins) => {
                    kept = method.carry_over(state.reborrow(), old, origins);
                }
                Filled::Values => method.adopt_values(state.reborrow()),
            }
            method.refresh(state);
            Ok(kept)
        });
        kept == Ok(true)
    }
}

impl dyn Stored + '_ {
    /// Writes the body of a snapshot. Without `filled`, every field is written as if it were empty.
    #[inline(never)]
    fn write(&self, names: &dyn Names, filled: bool, writer: &mut Writer<'_>) {
        let Image { name, settings, header, mut words } = self.image();
        let mut next = |len| if filled { words.peel(len).assured() } else { &[] };
        writer.sized(name.as_bytes());
        writer.sized(settings);
        for counter in [header.progress.data, header.progress.mistakes, header.random] {
            writer.bytes(&counter.to_le_bytes());
        }
        Strings::write(names, writer);
        SavedField::write(Kind::Values, next(header.constraints), writer);
        for field in self.layout().fields() {
            let words = next(field.len);
            if field.kind != Kind::Cache {
                SavedField::write(field.kind, words, writer);
            }
        }
    }

    /// See [`Learner::snapshot_size`].
    pub fn snapshot_size(&self, names: &dyn Names) -> usize {
        let layout = self.layout();
        let saved =
            layout.fields().filter(|field| field.kind != Kind::Cache).map(|field| field.len);
        let words = saved.fold(self.image().header.constraints, usize::saturating_add);
        SNAPSHOT
            .measure(&|writer| self.write(names, false, writer))
            .saturating_add(words.saturating_mul(4))
    }

    /// See [`Learner::save`].
    pub fn save(&self, names: &dyn Names, buffer: &mut [u8]) -> Result<usize> {
        ensure(
            names.count() == 0 || names.count() == self.image().header.constraints,
            Error::BadShape,
        )?;
        SNAPSHOT.write(buffer, &|writer| self.write(names, true, writer))
    }

    /// See [`Learner::restore`].
    pub fn restore(&mut self, snapshot: &Snapshot<'_>, names: &dyn Names) -> Result<()> {
        let saved = snapshot.names();
        let compared = if saved.count() == 0 { 0 } else { names.count() };
        let same = (0..compared).all(|index| saved.name(index) == names.name(index));
        ensure(
            same && snapshot.constraints() == self.image().header.constraints,
            Error::OtherConstraints,
        )?;
        let (needed, Image { name, words, .. }) = (self.check(snapshot)?, self.image());
        ensure(snapshot.holds(name) && needed <= words.len(), Error::OtherLearner)?;
        self.adopt(snapshot)
    }

    /// See [`Learner::load`].
    pub fn load(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        ensure(
            snapshot.constraints() == self.image().header.constraints
                && snapshot.has(&self.layout()),
            Error::OtherLearner,
        )?;
        self.fill(snapshot)?;
        self.finish(snapshot, Filled::Restored);
        Ok(())
    }

    /// Loads the settings and state of `snapshot`, which must have been checked and must fit the words.
    #[inline(always)]
    pub fn adopt(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        self.adopt_settings(snapshot)?;
        self.fill(snapshot)?;
        self.finish(snapshot, Filled::Restored);
        Ok(())
    }

    #[inline(never)]
    fn fill(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        let layout = self.layout();
        let (header, mut words) = self.contents();
        snapshot.start().load(words.carve(header.constraints)?);
        let mut saved = snapshot.fields;
        for field in layout.fields() {
            let words = words.carve(field.len)?;
            SavedField::next_of(field.kind, &mut saved).load(words);
        }
        Ok(())
    }

    /// Once the fields are filled: copies the counters and random state of `snapshot`, and calls `complete`.
    pub(super) fn finish(&mut self, snapshot: &Snapshot<'_>, source: Filled<'_>) -> bool {
        self.contents().0.progress = snapshot.progress();
        let kept = self.complete(source);
        self.contents().0.random = snapshot.random();
        kept
    }
}

impl<M: Method, W: AsRef<[u32]> + AsMut<[u32]>> Learner<M, W> {
    /// An upper bound on the bytes in a snapshot of this learner, however much it goes on to learn.
    pub fn snapshot_size(&self, names: &dyn Names) -> usize {
        <dyn Stored>::snapshot_size(self, names)
    }

    /// Writes a snapshot and returns its length. `names` are those of the constraints, or
    /// [`Unnamed`](super::Unnamed).
    pub fn save(&self, names: &dyn Names, buffer: &mut [u8]) -> Result<usize> {
        <dyn Stored>::save(self, names, buffer)
    }

    /// A new person's learner, from the model in `pack`. Its state lives in `words`, such as an array.
    pub fn from_pack(pack: &Pack<'_>, seed: u64, words: W) -> Result<Self> {
        let mut learner = Self::from_snapshot(&pack.model()?, words)?;
        learner.reseed(seed);
        Ok(learner)
    }

    /// Rebuilds the learner in `snapshot`, with its state in `words`. Learning resumes bit for bit.
    pub fn from_snapshot(snapshot: &Snapshot<'_>, words: W) -> Result<Self> {
        let mut learner =
            Self::new(snapshot.method()?, Start::flat(snapshot.constraints()), words)?;
        learner.load(snapshot)?;
        Ok(learner)
    }

    /// Becomes the learner in `snapshot`, settings and start included.
    ///
    /// The snapshot must hold the same learner with capacities that fit, and the constraints that
    /// `names` lists. After an app's update, use [`Learner::resume`].
    pub fn restore(&mut self, snapshot: &Snapshot<'_>, names: &dyn Names) -> Result<()> {
        <dyn Stored>::restore(self, snapshot, names)
    }

    /// Loads the state of `snapshot`, but keeps this learner's settings. The two layouts must be the same.
    pub fn load(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        <dyn Stored>::load(self, snapshot)
    }

    /// Goes on from the snapshot in `bytes`, whatever an update has changed since it was saved. If
    /// nothing has, it goes on bit for bit, so this is the call for every launch.
    ///
    /// The learner keeps its own constraints, settings and start. `names` are those of its
    /// constraints, and `renames` may list every old and new name that there has ever been. For each
    /// constraint, `origins` gets its index in the snapshot, or [`NEW`](super::NEW).
    pub fn resume(
        &mut self,
        bytes: &[u8],
        names: &dyn Names,
        renames: &[(&str, &str)],
        origins: &mut [u32],
    ) -> Result<Carried> {
        let renames = renames.iter().map(|(from, to)| (from.as_bytes(), to.as_bytes()));
        <dyn Stored>::resume(self, bytes, names, renames, origins)
    }

    /// [`Learner::resume`] from the latest snapshot in two slots. If they hold none, as on the first
    /// boot, the learner stays as it is.
    pub fn resume_from_slots(
        &mut self,
        slots: Slots<'_>,
        names: &dyn Names,
        renames: &[(&str, &str)],
        origins: &mut [u32],
    ) -> Result<Option<Carried>> {
        slots.latest().ok().map(|bytes| self.resume(bytes, names, renames, origins)).transpose()
    }

    /// [`Learner::resume`] for a caller that has the `origins` already, as from [`Snapshot::origins`].
    /// `names` is used only to count the renamed constraints.
    pub fn carry_over(
        &mut self,
        snapshot: &Snapshot<'_>,
        names: &dyn Names,
        origins: &[u32],
    ) -> Result<Carried> {
        <dyn Stored>::carry_over(self, snapshot, names, origins)
    }
}

impl<M: Method, const WORDS: usize> crate::LearnerBuf<M, WORDS> {
    /// A new person's learner that owns its memory, from the model in `pack`.
    pub fn owning_from_pack(pack: &Pack<'_>, seed: u64) -> Result<Self> {
        Self::from_pack(pack, seed, heapless::Vec::from_array([0; WORDS]))
    }
}
