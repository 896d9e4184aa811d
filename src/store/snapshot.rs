//! Snapshots: one learner's whole state, field by field.

use super::bytes::{Reader, Writer, word_at};
use super::frame::Format;
use super::{Names, Strings};
use crate::error::ensure;
use crate::learn::{Field, Kind, Layout, Learner, Method, Progress, Start, State};
use crate::words::{Carve, Peel};
use crate::{Error, Result};

const SNAPSHOT: Format = Format { magic: *b"RKLS", version: 1 };

/// A checked snapshot, read in place.
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a> {
    bytes: &'a [u8],
    learner: &'a [u8],
    settings: &'a [u8],
    pub(super) progress: Progress,
    pub(super) random: u64,
    names: Strings<'a>,
    /// The start, and then the method's fields.
    fields: Reader<'a>,
}

/// One field of a snapshot. Zeros at its end are not stored.
#[derive(Clone, Copy, Debug, Default)]
pub struct SavedField<'a> {
    kind: u32,
    len: usize,
    words: &'a [[u8; 4]],
}

impl<'a> SavedField<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let (kind, len, stored) = (reader.word()?, reader.count()?, reader.count()?);
        ensure(stored <= len, Error::Corrupt)?;
        Ok(Self { kind, len, words: reader.words(stored)? })
    }

    fn write(kind: Kind, words: &[u32], writer: &mut Writer<'_>) {
        let stored = words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        [kind as usize, words.len(), stored].into_iter().for_each(|count| writer.count(count));
        words.iter().take(stored).for_each(|&word| writer.word(word));
    }

    /// How many words are stored. All later ones are zero.
    pub const fn stored(&self) -> usize {
        self.words.len()
    }

    /// The word at `index`.
    #[inline]
    pub fn word(&self, index: usize) -> u32 {
        word_at(self.words, index)
    }

    /// The real at `index`.
    #[inline]
    pub fn real(&self, index: usize) -> f32 {
        f32::from_bits(self.word(index))
    }

    /// For a winner-loser pair that starts at word `at` and has two sets of `half` words: 1 if
    /// `constraint` prefers the winner, -1 if it prefers the loser, else 0.
    pub fn preference(&self, at: usize, half: usize, constraint: u32) -> f32 {
        let (word, bit) = (constraint as usize / 32, constraint % 32);
        let member = |set: usize| {
            if word < half { (self.word(set.wrapping_add(word)) >> bit & 1) as f32 } else { 0.0 }
        };
        member(at) - member(at.wrapping_add(half))
    }

    pub(super) fn load(&self, words: &mut [u32]) {
        words.iter_mut().enumerate().for_each(|(index, word)| *word = self.word(index));
    }
}

impl<'a> Snapshot<'a> {
    /// Checks the snapshot at the start of `bytes`. What follows it, such as erased flash, is left.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let (mut body, len) = SNAPSHOT.open(bytes)?;
        let snapshot = Self {
            bytes: Reader(bytes).bytes(len)?,
            learner: body.block()?,
            settings: body.block()?,
            progress: Progress { data: body.long()?, mistakes: body.long()? },
            random: body.long()?,
            names: Strings::read(&mut body)?.checked()?,
            fields: body,
        };
        while !body.0.is_empty() {
            let field = SavedField::read(&mut body)?;
            let finite = (0..field.stored()).all(|index| field.real(index).is_finite());
            ensure(finite || field.kind > Kind::Reals as u32, Error::Corrupt)?;
        }
        let (start, named) = (snapshot.start(), snapshot.names.count());
        ensure(
            start.kind == Kind::Values as u32
                && start.len > 0
                && (named == 0 || named == start.len),
            Error::Corrupt,
        )?;
        Ok(snapshot)
    }

    /// Its bytes, and no more.
    pub const fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The name of its learner, as [`Method::name`] gives it.
    pub const fn learner(&self) -> &'a [u8] {
        self.learner
    }

    /// How many constraints it has.
    pub fn constraints(&self) -> usize {
        self.start().len
    }

    /// The names of its constraints, if it was saved with them.
    pub const fn names(&self) -> Strings<'a> {
        self.names
    }

    /// How far its learner had come.
    pub const fn progress(&self) -> Progress {
        self.progress
    }

    /// The values that its learner started from.
    pub fn start(&self) -> SavedField<'a> {
        self.field(usize::MAX)
    }

    /// The field at `index` of the method's layout, not counting caches.
    pub fn field(&self, index: usize) -> SavedField<'a> {
        self.saved().nth(index.wrapping_add(1)).unwrap_or_default()
    }

    fn saved(&self) -> impl Iterator<Item = SavedField<'a>> {
        let mut reader = self.fields;
        core::iter::from_fn(move || SavedField::read(&mut reader).ok())
    }

    /// Its method with its settings, if that is an `M`. Settings newer than it keep their defaults.
    pub fn method<M: Method>(&self) -> Result<M> {
        let known = M::DEFAULTS.iter().find(|method| method.name().as_bytes() == self.learner);
        let method = known.ok_or(Error::OtherLearner)?.overlaid(self.settings).map_err(
            |error| match error {
                Error::NewerVersion => error,
                _ => Error::Corrupt,
            },
        )?;
        let sound = method.name().as_bytes() == self.learner
            && Learner::<M, ()>::words_needed(&method, self.constraints()).is_ok()
            && self.has(&method.layout(self.constraints()));
        ensure(sound, Error::Corrupt)?;
        Ok(method)
    }

    /// Whether its fields are those of `layout`.
    pub(super) fn has(&self, layout: &Layout) -> bool {
        let expected = layout.fields().filter(|field| field.kind != Kind::Cache);
        let saved = self.saved().skip(1).map(|field| (field.kind, field.len));
        saved.eq(expected.map(|field| (field.kind as u32, field.len)))
    }

    /// Calls `visit` with each field of `layout` that is saved, its saved form and its words.
    pub(super) fn zip(
        &self,
        layout: &Layout,
        mut words: &mut [u32],
        visit: &mut dyn FnMut(Field, SavedField<'a>, &mut [u32]),
    ) {
        let mut saved = self.saved().skip(1);
        for field in layout.fields() {
            let words = words.carve(field.len).unwrap_or_default();
            if field.kind != Kind::Cache {
                visit(field, saved.next().unwrap_or_default(), words);
            }
        }
    }
}

/// A learner without its type, so that one copy of the writing code serves them all.
struct Image<'a> {
    name: &'a str,
    settings: &'a [u8],
    layout: Layout,
    state: State<'a>,
    counters: [u64; 3],
    names: &'a dyn Names,
}

impl Image<'_> {
    fn write(&self, writer: &mut Writer<'_>) {
        for block in [self.name.as_bytes(), self.settings] {
            writer.count(block.len());
            writer.bytes(block);
        }
        self.counters.iter().for_each(|&counter| writer.long(counter));
        Strings::write(self.names, writer);
        SavedField::write(
            Kind::Values,
            bytemuck::try_cast_slice(self.state.start).unwrap_or_default(),
            writer,
        );
        let mut words = self.state.words;
        for field in self.layout.fields() {
            let words = words.peel(field.len).unwrap_or_default();
            if field.kind != Kind::Cache {
                SavedField::write(field.kind, words, writer);
            }
        }
    }
}

impl<M: Method, W: AsRef<[u32]>> Learner<M, W> {
    #[inline]
    fn image<'a>(&'a self, names: &'a dyn Names) -> Image<'a> {
        Image {
            name: self.method.name(),
            settings: self.method.as_bytes(),
            layout: self.method.layout(self.constraints()),
            state: self.state(),
            counters: [self.progress.data, self.progress.mistakes, self.random],
            names,
        }
    }

    /// The most bytes that a snapshot of this learner can take, however much it goes on to learn.
    pub fn snapshot_size(&self, names: &dyn Names) -> usize {
        let mut image = self.image(names);
        (image.state.start, image.state.words) = (&[], &[]);
        let saved =
            image.layout.fields().filter(|field| field.kind != Kind::Cache).map(|field| field.len);
        let words = saved.fold(self.constraints(), usize::saturating_add);
        SNAPSHOT.measure(&|writer| image.write(writer)).saturating_add(words.saturating_mul(4))
    }

    /// Writes a snapshot and returns its length. `names` are those of the constraints, or
    /// [`Unnamed`](super::Unnamed).
    pub fn save(&self, names: &dyn Names, buffer: &mut [u8]) -> Result<usize> {
        ensure(names.count() == 0 || names.count() == self.constraints(), Error::BadShape)?;
        let image = self.image(names);
        SNAPSHOT.write(buffer, &|writer| image.write(writer))
    }
}

impl<M: Method, W: AsMut<[u32]>> Learner<M, W> {
    /// The learner in `snapshot`, in lent words. It goes on bit for bit as if it had never stopped.
    pub fn from_snapshot(snapshot: &Snapshot<'_>, words: W) -> Result<Self> {
        let mut learner =
            Self::new(snapshot.method()?, Start::flat(snapshot.constraints()), words)?;
        learner.load(snapshot)?;
        Ok(learner)
    }

    /// Becomes the learner in `snapshot`, settings and start included.
    ///
    /// The snapshot must hold the same learner with the same capacities, and the constraints that
    /// `names` lists. After an app's update, use [`Learner::carry_over`].
    pub fn restore(&mut self, snapshot: &Snapshot<'_>, names: &dyn Names) -> Result<()> {
        let method: M = snapshot.method()?;
        let saved = snapshot.names();
        let compared = if saved.count() == 0 { 0 } else { names.count() };
        let same = (0..compared).all(|index| saved.name(index) == names.name(index));
        ensure(same && snapshot.constraints() == self.constraints(), Error::OtherConstraints)?;
        let room = self.method.layout(self.constraints()).words();
        ensure(
            method.name() == self.method.name()
                && method.layout(self.constraints()).words() <= room,
            Error::OtherLearner,
        )?;
        self.method = method;
        self.load(snapshot)
    }

    /// Fills a learner that has the snapshot's method and size.
    pub fn load(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        let layout = self.method.layout(self.constraints());
        ensure(snapshot.has(&layout), Error::OtherLearner)?;
        snapshot.start().load(bytemuck::try_cast_slice_mut(self.start_mut()).unwrap_or_default());
        self.progress = snapshot.progress;
        self.change(|method, state| {
            snapshot.zip(&layout, state.words, &mut |_, saved, words| saved.load(words));
            method.refresh(state);
            Ok(())
        })?;
        self.random = snapshot.random;
        Ok(())
    }
}
