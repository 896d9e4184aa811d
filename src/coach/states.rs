//! The sentence as a weighted finite-state automaton, whose weights are the priors of the alignment.
//!
//! A path says or deletes each phone of one pronunciation of each word, or skips the word. It may insert
//! sounds after any phone, and pass through any amount of extra speech between two words.

use super::fitted::{ANY_SOUND, DISPUTED, DROP, HARMLESS, INSERT, REPLACE, SKIP};
use super::frames::END;
use super::lanes::Lanes;
use super::profile::Profile;
use super::slots::{Accepted, Slot, WordSlot};
use super::{Accent, inventory};
use crate::memory::{Carve, words_for};
use crate::{Error, Result};

/// The prior weight of saying a sound at this `distance` from the target.
#[inline(always)]
pub(super) fn replacing(distance: u32) -> f32 {
    let [.., farthest] = REPLACE;
    REPLACE.get(distance as usize).copied().unwrap_or(farthest)
}

/// The prior weight of inserting each of `sounds`. Lane 0, the blank, gets 0.
#[inline(always)]
pub(super) fn inserting(sounds: [u16; super::lanes::LANES]) -> Lanes {
    Lanes::of(sounds, |sound| if inventory::is_free(sound) { HARMLESS } else { INSERT })
        .with_blank(Lanes::default())
}

/// One state. A path enters it when the sound for its phone begins.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct State {
    /// The emission weights: the prior weight of entering this state with each lane's sound.
    pub say: Lanes,
    /// The prior weight of deleting its phone.
    pub drop: f32,
    /// The factors on the weight of an accepted sound (`keep`) and of any error (`edit`). The one that
    /// contradicts a teacher's mark is lowered to `DISPUTED`.
    pub keep: f32,
    pub edit: f32,
    pub features: u32,
    pub right: Accepted,
    /// In a [`FIRST_HALF`], the sounds that complete the phone.
    pub second_halves: [u16; 3],
    /// The index of the state's slot, or for an [`EXTRA`] state the index of the following word.
    pub index: u16,
    /// A bit set of [`STARTS`], [`ENDS`], [`ENDS_WORD`], [`FIRST_HALF`] and [`EXTRA`].
    pub role: u16,
}

/// Bits of [`State::role`]: the first state of a pronunciation (`STARTS`), its last state (`ENDS`), and the
/// last state of a word's last pronunciation (`ENDS_WORD`).
pub(super) const STARTS: u16 = 1;
pub(super) const ENDS: u16 = 2;
pub(super) const ENDS_WORD: u16 = 4;
/// The state reads the first of two tokens that together write the phone of the next state, as `a` `ɪ`.
pub(super) const FIRST_HALF: u16 = 8;
/// The state reads extra speech between two words.
pub(super) const EXTRA: u16 = 16;

impl State {
    #[inline(always)]
    pub const fn is(&self, role: u16) -> bool {
        self.role & role != 0
    }

    /// The weight of skipping its word.
    #[inline(always)]
    pub fn skip(&self) -> f32 {
        SKIP * self.edit
    }

    /// The weight of entering it with `sound`, which has these `features`.
    #[inline(always)]
    pub fn weight_of(&self, sound: u16, features: u32) -> f32 {
        match () {
            () if self.right.has(sound) => self.keep,
            () if sound == END => 0.0,
            () if self.is(EXTRA) => self.edit * ANY_SOUND,
            () => self.edit * replacing(Profile::distance_between(features, self.features)),
        }
    }

    /// 1 for each of `sounds` that completes the phone whose first half this is.
    #[inline(always)]
    pub fn completing(&self, sounds: [u16; super::lanes::LANES]) -> Lanes {
        let [a, b, c] = self.second_halves;
        Lanes::of(sounds, |own| f32::from((own != 0) & ((own == a) | (own == b) | (own == c))))
    }

    /// The words of scratch for `count` states.
    pub const fn words(count: usize) -> usize {
        words_for::<Self>(count)
    }
}

impl Accent<'_> {
    /// Builds the states of a sentence at the front of `scratch`. `wrong` is empty, or has a teacher's
    /// mark for each phone. `tokens` are the sounds that the input can contain.
    pub(super) fn states<'s>(
        &self,
        slots: &[Slot],
        words: &[WordSlot],
        wrong: &[u8],
        tokens: &[u16],
        scratch: &mut &'s mut [u32],
    ) -> Result<&'s mut [State]> {
        let (room, mut count) = (scratch.len() / State::words(1), 0usize);
        let room = (&mut **scratch).carve::<State>(room)?;
        let mut add = |state: State| {
            *room.get_mut(count).ok_or(Error::ShortScratch)? = state;
            count += 1;
            Ok(())
        };
        let alone = State { keep: 1.0, role: STARTS | ENDS | ENDS_WORD, ..State::default() };
        let (profile, mut extras) = (
            self.profile(),
            (0u16..).zip(words).filter(|(_, word)| word.extra.prior > 0.0).peekable(),
        );
        let extra = |(index, word): (u16, &WordSlot)| State {
            edit: word.extra.prior,
            index,
            role: EXTRA,
            ..State::default()
        };
        add(alone)?;
        for (index, slot) in slots.iter().enumerate().skip(1) {
            while let Some(gap) = extras.next_if(|&(word, _)| word <= slot.word) {
                add(extra(gap))?;
            }
            let (before, after) = (slots.get(index - 1), slots.get(index + 1));
            let edge = |edge: u16, other: Option<&Slot>, shares: fn(&Slot, &Slot) -> bool| {
                if other.is_some_and(|other| shares(slot, other)) { 0 } else { edge }
            };
            let (keep, edit) = match wrong.get(index - 1) {
                Some(0) => (1.0, DISPUTED),
                Some(_) => (DISPUTED, 1.0),
                None => (1.0, 1.0),
            };
            let mut starts = edge(STARTS, before, Slot::shares_pronunciation);
            let is_audible =
                |own: &[u16; 3]| own.iter().any(|own| *own != 0 && tokens.contains(own));
            if let Some([first, second_halves]) =
                self.halves(slot).filter(|halves| halves.iter().all(is_audible))
            {
                let (mut right, role) =
                    (Accepted::default(), FIRST_HALF | core::mem::take(&mut starts));
                first.into_iter().for_each(|sound| right.accept(sound));
                add(State { keep, right, second_halves, role, ..State::default() })?;
            }
            add(State {
                drop: if slot.right.is(Accepted::OPTIONAL) { HARMLESS * keep } else { DROP * edit },
                keep,
                edit,
                features: profile.features(slot.right.sounds[0]),
                right: slot.right,
                index: index as u16,
                role: starts
                    | edge(ENDS, after, Slot::shares_pronunciation)
                    | edge(ENDS_WORD, after, Slot::shares_word),
                ..State::default()
            })?;
        }
        extras.try_for_each(|gap| add(extra(gap)))?;
        let mut right = Accepted::default();
        right.accept(END);
        add(State { right, index: u16::MAX, ..alone })?;
        scratch.carve(count)
    }
}
