//! A recogniser's output, a frame at a time, cut down to the few sounds that matter in each.

use super::Mass;
use super::lanes::{LANES, Lanes};
use super::tokens::pair;
use crate::error::ensure;
use crate::memory::{at, row, set};
use crate::number::Real;
use crate::{Error, Result, bits};
use wide::f32x4;

/// The sound of the frame that follows the last.
pub(super) const END: u16 = u16::MAX;

/// A sound is left out of a frame if its tempered score is further than this below the best.
const REACH: f32 = -3.5;
/// The same for one that the sentence has, in a frame that keeps some sound anyway.
const FAVOURED_REACH: f32 = -6.3;
/// Such a sound also counts this many times as much for one of the lanes.
const FAVOUR: f32 = 10.0;
/// A frame has speech if some sound is at least this likely beside the blank.
const SPEECH: f32 = 0.3;
/// The least chance of a blank.
const LEAST_BLANK: f32 = 3e-4;

/// One frame. Lane 0 is the blank, and a sound keeps its lane while it lasts.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Frame {
    pub sounds: [u16; LANES],
    /// Their chances, on any scale. An idle lane has 0.
    pub chances: Lanes,
    /// 1 where a sound goes on from the frame before, so that CTC merges the two, and else 0.
    pub repeats: Lanes,
    /// The number of the frame after this one.
    pub next: u32,
    /// Its best token, if that has two sounds. Where that token goes on, it stands for the second.
    pub pair: u32,
}

impl Frame {
    fn is_blank(&self) -> bool {
        self.chances.0.iter().skip(1).all(|&chance| chance == 0.0)
    }

    pub fn is_speech(&self) -> bool {
        let mut sounds = self.chances.0.iter().zip(self.sounds).skip(1);
        sounds.any(|(&chance, sound)| chance > SPEECH * self.chances.0[0] && sound != END)
    }

    /// The frame after this one, with one sound that is certain and no repeat.
    fn then_surely(&self, sound: u16) -> Self {
        let mut frame = Self { sounds: self.sounds, next: self.next + 1, ..Self::default() };
        (frame.sounds[1], frame.chances.0[1]) = (sound, 1.0);
        frame
    }

    /// The frame after this one, with these sounds beside the blank.
    #[inline(always)]
    fn then(&self, blank: f32, mut heard: [Mass; LANES - 1]) -> Self {
        let mut frame = Self { sounds: self.sounds, next: self.next + 1, ..Self::default() };
        frame.chances.0[0] = blank;
        for Mass { sound, mass } in heard.iter_mut().filter(|heard| heard.mass > 0.0) {
            if let Some(lane) = self.sounds.iter().position(|&old| u32::from(old) == *sound) {
                set(&mut frame.chances.0, lane, core::mem::take(mass));
                set(&mut frame.repeats.0, lane, 1.0);
            }
        }
        for Mass { sound, mass } in heard.into_iter().filter(|heard| heard.mass > 0.0) {
            if let Some(lane) = frame.chances.0.iter().position(|&chance| chance == 0.0) {
                set(&mut frame.sounds, lane, sound as u16);
                set(&mut frame.chances.0, lane, mass);
            }
        }
        frame
    }
}

/// Where frames come from.
#[derive(Clone, Copy)]
pub(super) enum Frames<'a> {
    /// A row of scores for each frame, the sound of each column, the set of the sentence's sounds, and
    /// what multiplies the scores.
    Scored { scores: &'a [f32], tokens: &'a [u16], wanted: &'a [u32], tempering: f32 },
    /// One frame for each of these sounds.
    Certain(&'a [u16]),
}

impl Frames<'_> {
    /// Checks rows of `width` scores, and gives how many there are.
    pub fn check(scores: &[f32], width: usize, tokens: &[u16]) -> Result<usize> {
        let count = scores.len().checked_div(width).ok_or(Error::BadShape)?;
        ensure(tokens.len() == width && count * width == scores.len(), Error::BadShape)?;
        ensure(tokens.contains(&0), Error::NoBlank)?;
        let (mut are_numbers, mut are_chances) = (true, count > 0);
        for frame in (0..count).map(|index| row(scores, width, index)) {
            let (mut any_finite, mut all_below) = (false, true);
            for &score in frame {
                any_finite |= score > f32::NEG_INFINITY;
                all_below &= score < f32::INFINITY;
            }
            are_numbers &= any_finite & all_below;
            are_chances = are_chances && frame.iter().all(|score| (0.0..=1.001).contains(score));
        }
        ensure(are_numbers, Error::NotFinite)?;
        ensure(!are_chances, Error::NotLogarithms).map(|()| count)
    }

    /// What each column of the scores stands for, if there are scores.
    pub fn tokens(&self) -> &[u16] {
        if let Self::Scored { tokens, .. } = self { tokens } else { &[] }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Scored { scores, tokens, .. } => {
                scores.len().checked_div(tokens.len()).unwrap_or(0)
            }
            Self::Certain(sounds) => sounds.len(),
        }
    }

    /// The next frame that can change an alignment. After the last comes one of [`END`].
    #[inline(always)]
    pub fn after(&self, before: &Frame) -> Option<Frame> {
        let (count, mut before) = (self.count(), *before);
        while (before.next as usize) < count {
            let (scores, tokens, wanted, tempering) = match *self {
                Self::Certain(sounds) => {
                    return Some(before.then_surely(at(sounds, before.next as usize)));
                }
                Self::Scored { scores, tokens, wanted, tempering } => {
                    (scores, tokens, wanted, tempering)
                }
            };
            let scores = row(scores, tokens.len(), before.next as usize);
            match sift(scores, tokens, wanted, tempering, before.pair) {
                None if before.is_blank() => before.next += 1,
                None => return Some(before.then(1.0, Default::default())),
                Some(Sifted { blank, heard, pair }) => {
                    // A frame that begins a pair is heard again for its second sound.
                    let frame = before.then(blank, heard);
                    let next = frame.next - u32::from(pair != 0 && pair != before.pair);
                    return Some(Frame { next, pair, ..frame });
                }
            }
        }
        (before.next as usize == count).then(|| before.then_surely(END))
    }
}

/// The highest of some scores.
#[inline(always)]
fn highest(scores: &[f32]) -> f32 {
    let (blocks, rest) = scores.as_chunks::<4>();
    let lowest = f32x4::splat(f32::NEG_INFINITY);
    let highest = blocks.iter().fold(lowest, |highest, &block| highest.fast_max(block.into()));
    highest
        .to_array()
        .iter()
        .chain(rest)
        .fold(f32::NEG_INFINITY, |highest, &score| highest.larger(score))
}

/// Calls `visit` with the sound and the score of each token whose score is `least` or more.
#[inline(always)]
fn each_reaching(scores: &[f32], tokens: &[u16], least: f32, mut visit: impl FnMut(u16, f32)) {
    for (scores, tokens) in scores.chunks(64).zip(tokens.chunks(64)) {
        let (blocks, rest) = scores.as_chunks::<4>();
        let last = rest.iter().rfold(0, |bits, &score| bits << 1 | u64::from(score >= least));
        let reach = |block: [f32; 4]| f32x4::from(block).simd_ge(f32x4::splat(least)).to_bitmask();
        let mut reaching =
            blocks.iter().rfold(last, |bits, &block| bits << 4 | u64::from(reach(block)));
        while reaching != 0 {
            let index = reaching.trailing_zeros() as usize;
            visit(at(tokens, index), at(scores, index));
            reaching &= reaching - 1;
        }
    }
}

/// What matters of one frame.
struct Sifted {
    blank: f32,
    heard: [Mass; LANES - 1],
    /// Its best token if that has two sounds, and else 0.
    pair: u32,
}

/// Sifts a frame, unless it has no sound. The first sound of the token `begun` has been heard.
#[inline(always)]
fn sift(
    scores: &[f32],
    tokens: &[u16],
    wanted: &[u32],
    tempering: f32,
    begun: u32,
) -> Option<Sifted> {
    let best = highest(scores);
    let [least, least_favoured] = [REACH, FAVOURED_REACH].map(|reach| best + reach / tempering);
    let mut has_sound = false;
    each_reaching(scores, tokens, least, |sound, _| has_sound |= sound != 0);
    if !has_sound {
        return None;
    }
    let (mut blank, mut heard, mut best_pair) = (0.0, [Mass::default(); LANES - 1], 0);
    let favour = |sound: u16| if bits::contains(wanted, sound.into()) { FAVOUR } else { 1.0 };
    each_reaching(
        scores,
        tokens,
        least_favoured,
        #[inline(always)]
        |token, score| {
            let sound = pair(token).map_or(token, |[first, second]| {
                best_pair = if score == best { token.into() } else { best_pair };
                if begun == u32::from(token) { second } else { first }
            });
            let chance = || Real::exp(tempering * (score - best));
            if sound == 0 {
                blank += chance();
            } else if favour(sound) > 1.0 || score >= least {
                Mass::add(&mut heard, sound, chance() * favour(sound));
            }
        },
    );
    let unfavoured = |heard: Mass| Mass { mass: heard.mass / favour(heard.sound as u16), ..heard };
    Some(Sifted { blank: LEAST_BLANK.larger(blank), heard: heard.map(unfavoured), pair: best_pair })
}
