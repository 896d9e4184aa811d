//! The records that alignment fills in: one for each phone of a sentence, and one for each word.

use super::PhonePosterior;
use crate::generate::Word;
use crate::memory::Assured;
use core::ops::Range;

/// One phone of a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Slot {
    /// The segment, or 0 in the slot that stands before the sentence.
    pub segment: u16,
    /// Which word it is in, from 0.
    pub word: u16,
    /// Which pronunciation of that word it is in, from 0.
    pub pronunciation: u16,
    /// Where its letters start and end in the sentence, in bytes. Without a spelling both are 0.
    pub letters: [u16; 2],
    /// The sounds that count as right for it.
    pub right: Accepted,
    /// The posterior of what was said for it.
    pub said: PhonePosterior,
}

/// What counts as saying a phone right.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Accepted {
    /// The target sound, and then its accepted variants, padded with 0.
    pub(super) sounds: [u16; 5],
    /// A sound that may follow the phone without counting as an insertion, as T after N in *prince*, or 0.
    pub(super) follower: u16,
    /// A set of bits such as [`Accepted::OPTIONAL`].
    pub(super) traits: u16,
}

impl Accepted {
    /// The phone may be deleted without counting as an error.
    pub(super) const OPTIONAL: u16 = 1;
    pub(super) const VOWEL: u16 = 2;
    /// The phone is an unstressed vowel.
    pub(super) const UNSTRESSED: u16 = 4;
    /// The recogniser has no token for the phone. The nearest token is accepted, and insertions after it
    /// are ignored.
    pub(super) const INAUDIBLE: u16 = 8;

    /// The phone's own sound.
    pub const fn sound(&self) -> u16 {
        self.sounds[0]
    }

    pub(super) const fn is(&self, traits: u16) -> bool {
        self.traits & traits != 0
    }

    #[inline(always)]
    pub(super) fn has(&self, sound: u16) -> bool {
        // Most phones have only their own sound.
        let [own, second, third, fourth, fifth] = self.sounds;
        let is_other =
            || (second == sound) | (third == sound) | (fourth == sound) | (fifth == sound);
        sound != 0 && (own == sound || second != 0 && is_other())
    }

    /// Adds `sound` to the accepted `sounds`, unless all five places are taken.
    pub(super) fn accept(&mut self, sound: u16) {
        let place = self.sounds.iter_mut().find(|own| **own == sound || **own == 0);
        place.into_iter().for_each(|place| *place = sound);
    }
}

impl Slot {
    pub(super) fn shares_word(&self, other: &Self) -> bool {
        self.word == other.word && self.segment != 0 && other.segment != 0
    }

    pub(super) fn shares_pronunciation(&self, other: &Self) -> bool {
        self.shares_word(other) && self.pronunciation == other.pronunciation
    }

    /// Whether nothing was said for any phone of a word. `slots` is the slot before the word, and then
    /// the word's own.
    pub(super) fn is_left_out(slots: &[Self]) -> bool {
        slots.iter().skip(1).all(|slot| !slot.said.is_said())
    }

    /// Whether a word of several phones was left out. Nothing is learnt from such a word, whereas a
    /// missing word of one phone counts as a deletion. `slots` starts with the slot before the word.
    pub fn is_skipped(slots: &[Self]) -> bool {
        slots.len() > 2 && Self::is_left_out(slots)
    }

    /// The segments of the slots of one pronunciation.
    pub fn segments(slots: &[Self]) -> Word {
        let mut word = Word::new();
        slots.iter().for_each(|slot| word.push(slot.segment).assured());
        word
    }
}

/// Splits off the leading run of `slots` that `belong` with the first one, such as one word or one
/// pronunciation.
pub(super) fn take<'s>(
    slots: &mut &'s mut [Slot],
    belong: fn(&Slot, &Slot) -> bool,
) -> Option<&'s mut [Slot]> {
    let (first, rest) = slots.split_first()?;
    slots.split_off_mut(..1 + rest.iter().take_while(|slot| belong(first, slot)).count())
}

/// One word of a sentence, with the gap before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct WordSlot {
    /// Where it starts and ends in the sentence, in bytes.
    pub span: [u16; 2],
    /// 1 if the prompt gives the word's spelling, and 0 if it gives only phones.
    pub(super) is_written: u16,
    /// 1 if its phones are known.
    pub(super) is_judged: u16,
    /// Extra speech, such as a false start or "um", in the gap before this word.
    pub(super) extra: Extra,
}

/// Speech in one gap between words that is not the sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Extra {
    /// The prior weight of extra speech here. It is 1 if the gap is known to hold some.
    pub prior: f32,
    /// 1 if a pass of alignment has found extra speech here.
    pub is_found: u32,
    /// The posterior of extra speech here, and its expected number of sounds.
    pub chance: f32,
    pub sounds: f32,
    /// [first frame of the extra speech, first frame of its last sound + 1].
    pub frames: [u32; 2],
}

impl WordSlot {
    pub(super) fn new(span: [u16; 2], is_written: bool) -> Self {
        Self { span, is_written: is_written.into(), ..Self::default() }
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.span[0].into()..self.span[1].into()
    }

    /// Its spelling in the sentence `text`, if it has one.
    pub fn spelling<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        text.get(self.range()).filter(|_| self.is_written != 0)
    }
}
