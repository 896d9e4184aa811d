//! A saved learner, as [`Method::carry_over`] reads it.

use super::Method;
use crate::bytes::word_at;
use crate::memory;

/// In `origins`, marks a constraint that the saved learner does not have.
pub const NEW: u32 = u32::MAX;

/// The limit on the size of a method's settings, in 32-bit words.
pub(crate) const MOST_SETTINGS: usize = 39;

/// A learner as it was saved, such as a snapshot.
pub trait Saved {
    /// The saved settings: the raw bytes of the [`Method`] struct.
    fn settings(&self) -> &[u8];

    /// The values that it started from.
    fn start(&self) -> SavedField<'_>;

    /// The field at `index` of its method's layout, not counting caches.
    fn field(&self, index: usize) -> SavedField<'_>;
}

impl dyn Saved + '_ {
    /// How many constraints it has.
    pub fn constraints(&self) -> usize {
        self.start().len
    }

    /// The saved settings as an `M`, which must be their type. Any that are missing get their defaults.
    pub fn method<M: Method>(&self) -> Option<M> {
        let mut words = [0u32; MOST_SETTINGS];
        let bytes = bytemuck::try_cast_slice_mut(&mut words).ok()?.get_mut(..size_of::<M>())?;
        memory::copy(bytemuck::try_cast_slice(M::DEFAULTS).ok()?, bytes);
        memory::copy(self.settings(), bytes);
        bytemuck::checked::try_from_bytes(bytes).ok().copied()
    }
}

/// One field of a saved learner. Zeros at its end are not stored.
#[derive(Clone, Copy, Debug, Default)]
pub struct SavedField<'a> {
    pub(crate) kind: u32,
    pub(crate) len: usize,
    pub(crate) words: &'a [[u8; 4]],
}

impl SavedField<'_> {
    /// How many words are stored. All later ones are zero.
    pub const fn stored(&self) -> usize {
        self.words.len()
    }

    /// The word at `index`.
    #[inline]
    pub fn word(&self, index: usize) -> u32 {
        word_at(self.words, index)
    }

    /// The word at `index`, as an `f32`.
    #[inline]
    pub fn real(&self, index: usize) -> f32 {
        f32::from_bits(self.word(index))
    }

    /// Reads the winner-loser pair at word `at`, which is two bit sets of `half` words each.
    /// Returns 1 if `constraint` prefers the winner, -1 if it prefers the loser, and otherwise 0.
    pub fn preference(&self, at: usize, half: usize, constraint: u32) -> f32 {
        let (word, bit) = (constraint as usize / 32, constraint % 32);
        let member = |set: usize| {
            if word < half { (self.word(set.wrapping_add(word)) >> bit & 1) as f32 } else { 0.0 }
        };
        member(at) - member(at.wrapping_add(half))
    }
}
