//! Reading a snapshot: one learner's whole state, field by field.

use super::frame::Format;
use super::{Names, Strings};
use crate::bytes::{Reader, Writer, word_at};
use crate::error::ensure;
use crate::learn::{
    self, Kind, Layout, MOST_SETTINGS, MOST_WORDS, Maker, Method, Progress, Saved, SavedField,
};
use crate::memory::Assured;
use crate::{Error, Result};

pub(super) const SNAPSHOT: Format = Format { magic: *b"RKLS", version: 1 };

/// A checked snapshot, read in place.
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a> {
    bytes: &'a [u8],
    learner: &'a [u8],
    pub(super) settings: &'a [u8],
    /// The counts of examples and of mistakes, and the random generator's state: a `u64` each.
    counters: &'a [[u8; 4]],
    names: Strings<'a>,
    start: SavedField<'a>,
    pub(super) fields: Reader<'a>,
}

impl<'a> SavedField<'a> {
    /// Reads a field. If it is cut short, `reader` stays where it was and the field is empty.
    #[inline(never)]
    pub(super) fn next(reader: &mut Reader<'a>) -> Self {
        let mut rest = *reader;
        let Ok(head) = rest.words(3) else { return Self::default() };
        let Ok(words) = rest.words(word_at(head, 2) as usize) else { return Self::default() };
        *reader = rest;
        Self { kind: word_at(head, 0), len: word_at(head, 1) as usize, words }
    }

    /// Reads the next field. A `Cache` is not saved, so for that `kind` it returns an empty field instead.
    #[inline(always)]
    pub(super) fn next_of(kind: Kind, reader: &mut Reader<'a>) -> Self {
        if kind == Kind::Cache { Self::default() } else { Self::next(reader) }
    }

    fn is_valid(&self) -> bool {
        let finite = |&word: &[u8; 4]| f32::from_le_bytes(word).is_finite();
        self.stored() <= self.len
            && (self.kind > Kind::Reals as u32 || self.words.iter().all(finite))
    }

    #[inline(never)]
    pub(super) fn write(kind: Kind, mut words: &[u32], writer: &mut Writer<'_>) {
        writer.word(kind as u32);
        writer.count(words.len());
        while let [rest @ .., 0] = words {
            words = rest;
        }
        writer.count(words.len());
        writer.bytes(bytemuck::try_cast_slice(words).assured());
    }

    #[inline(never)]
    pub(super) fn load(&self, words: &mut [u32]) {
        words.iter_mut().enumerate().for_each(|(index, word)| *word = self.word(index));
    }
}

impl<'a> Snapshot<'a> {
    /// Checks the snapshot at the start of `bytes`. Trailing bytes, such as erased flash, are ignored.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let (mut body, len) = SNAPSHOT.open(bytes)?;
        let (learner, settings, counters) = (body.block()?, body.block()?, body.words(6)?);
        let (names, start) = (Strings::read(&mut body)?.checked()?, SavedField::next(&mut body));
        let named = names.count() == 0 || names.count() == start.len;
        ensure(named && start.len > 0 && start.kind == Kind::Values as u32, Error::Corrupt)?;
        let (fields, mut field) = (body, start);
        loop {
            ensure(field.is_valid(), Error::Corrupt)?;
            let left = body.0.len();
            field = SavedField::next(&mut body);
            if body.0.len() == left {
                break body.end()?;
            }
        }
        Ok(Self {
            bytes: bytes.get(..len).assured(),
            learner,
            settings,
            counters,
            names,
            start,
            fields,
        })
    }

    /// The snapshot's bytes, without any that trailed it in the buffer.
    pub const fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The name of its learner, as [`Method::name`] gives it.
    pub const fn learner(&self) -> &'a [u8] {
        self.learner
    }

    /// How many constraints it has.
    pub const fn constraints(&self) -> usize {
        self.start.len
    }

    /// The names of its constraints, if it was saved with them.
    pub const fn names(&self) -> Strings<'a> {
        self.names
    }

    #[inline(never)]
    fn counter(&self, index: usize) -> u64 {
        u64::from(word_at(self.counters, 2 * index))
            | u64::from(word_at(self.counters, 2 * index + 1)) << 32
    }

    /// The saved learner's counts of examples and mistakes.
    pub fn progress(&self) -> Progress {
        Progress { data: self.counter(0), mistakes: self.counter(1) }
    }

    pub(super) fn random(&self) -> u64 {
        self.counter(2)
    }

    /// The values that its learner started from.
    pub const fn start(&self) -> SavedField<'a> {
        self.start
    }

    /// The field at `index` of the method's layout, not counting caches.
    pub fn field(&self, index: usize) -> SavedField<'a> {
        let mut reader = self.fields;
        (0..=index).fold(SavedField::default(), |_, _| SavedField::next(&mut reader))
    }

    /// Calls `maker` with the default method of the snapshot's learner. This links every learner.
    pub fn make<T: Maker>(&self, maker: T) -> Result<T::Made> {
        let later = |error| if error == Error::UnknownName { Error::NewerVersion } else { error };
        learn::named(self.learner, maker).map_err(later)
    }

    /// The saved method with its settings. Fails if the snapshot holds another type than `M`.
    pub fn method<M: Method>(&self) -> Result<M> {
        self.check::<M>()?;
        self.with_settings(|method: &M| Ok(*method))
    }

    /// Checks that it holds an `M` whose settings are in range and agree with its fields, and gives
    /// the words that its learner needs.
    #[inline(never)]
    pub fn check<M: Method>(&self) -> Result<usize> {
        self.with_settings(|method: &M| {
            method.check(self.constraints()).map_err(|error| {
                if error == Error::Unsupported { error } else { Error::Corrupt }
            })?;
            let layout = method.layout(self.constraints());
            ensure(
                self.holds(method.name()) && self.has(&layout) && layout.words() < MOST_WORDS,
                Error::Corrupt,
            )?;
            Ok(layout.words())
        })
    }

    #[inline(never)]
    pub(super) fn holds(&self, learner: &str) -> bool {
        self.learner == learner.as_bytes()
    }

    /// Calls `then` with the saved settings, completed with defaults for any that were added since.
    /// They are passed by reference, because a copy can take a third of a microcontroller's stack.
    #[inline(always)]
    pub fn with_settings<M: Method, T>(&self, then: impl FnOnce(&M) -> Result<T>) -> Result<T> {
        const { assert!(size_of::<M>() <= size_of::<[u32; MOST_SETTINGS]>()) };
        let mut aligned = [0u32; MOST_SETTINGS];
        let defaults = M::DEFAULTS.iter().find(|method| self.holds(method.name()));
        let defaults = core::slice::from_ref(defaults.ok_or(Error::OtherLearner)?);
        let bytes = bytemuck::try_cast_slice_mut(&mut aligned).assured();
        let bytes = bytes.get_mut(..size_of::<M>()).assured();
        self.write_settings(bytemuck::try_cast_slice(defaults).assured(), bytes)?;
        // The checksum was right, so an unknown enum value comes from a newer version and not from
        // damage.
        then(bytemuck::checked::try_from_bytes(bytes).map_err(|_| Error::NewerVersion)?)
    }

    #[inline(never)]
    fn write_settings(&self, defaults: &[u8], bytes: &mut [u8]) -> Result<()> {
        ensure(self.settings.len() <= defaults.len(), Error::NewerVersion)?;
        for (index, (byte, default)) in bytes.iter_mut().zip(defaults).enumerate() {
            *byte = *self.settings.get(index).unwrap_or(default);
        }
        ensure(self.settings.len().is_multiple_of(4), Error::Corrupt)
    }

    /// Whether its fields are those of `layout`.
    #[inline(always)]
    pub(super) fn has(&self, layout: &Layout) -> bool {
        let mut reader = self.fields;
        for field in layout.fields().filter(|field| field.kind != Kind::Cache) {
            let saved = SavedField::next(&mut reader);
            if (saved.kind, saved.len) != (field.kind as u32, field.len) {
                return false;
            }
        }
        reader.0.is_empty()
    }
}

impl Saved for Snapshot<'_> {
    fn settings(&self) -> &[u8] {
        self.settings
    }

    fn start(&self) -> SavedField<'_> {
        self.start
    }

    fn field(&self, index: usize) -> SavedField<'_> {
        self.field(index)
    }
}
