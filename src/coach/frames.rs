//! A recogniser's output, pruned for alignment: each frame keeps only its few likeliest sounds, and runs
//! of nearly blank frames are merged.

use super::SoundMass;
use super::fitted::{
    FAINT_FRAME, LEAST_BLANK, POOLED_FRAMES, SENTENCE_BEAM, SENTENCE_BOOST, SOUND_BEAM, SPEECH_ODDS,
};
use super::inventory::pair;
use super::lanes::{LANES, Lanes};
use crate::error::ensure;
use crate::memory::{at, row, set};
use crate::number::Real;
use crate::{Error, Result, bits};
use core::ops::Range;
use wide::f32x4;

/// A pseudo-sound that marks the end of the attempt, in one frame after the last.
pub(super) const END: u16 = u16::MAX;

/// The margin of a sound that was heard for certain, in nats.
pub(super) const CERTAIN: f32 = 12.0;

/// One pruned frame. Each of its sounds has a SIMD lane, and keeps that lane from frame to frame. Lane 0
/// is the blank.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Frame {
    pub sounds: [u16; LANES],
    /// The unnormalised probability of each sound. An unused lane has 0.
    pub chances: Lanes,
    /// 1 where a sound goes on from the frame before, so that CTC merges the two, and else 0.
    pub repeats: Lanes,
    /// The index of the next input frame to read.
    pub next: u32,
    /// The best token if that stands for two sounds, as `ɑɹ` does, and else 0. This frame then holds the
    /// first sound, and the next frame the second.
    pub pair: u32,
}

/// The number of bits in a [`SentenceSounds`].
const SET_BITS: usize = 512;

/// The set of sounds that a sentence accepts, by their numbers modulo `SET_BITS`. So it may give false
/// positives.
#[derive(Clone, Copy, Default)]
pub(super) struct SentenceSounds([u32; SET_BITS / 32]);

impl SentenceSounds {
    pub fn insert(&mut self, sound: u16) {
        bits::insert(&mut self.0, usize::from(sound) % SET_BITS);
    }

    #[inline(always)]
    fn contains(&self, sound: u16) -> bool {
        bits::contains(&self.0, usize::from(sound) % SET_BITS)
    }
}

impl Frame {
    /// This frame's index in the recogniser's output, from 0.
    #[inline(always)]
    pub fn number(&self) -> u32 {
        self.next.saturating_sub(1)
    }

    /// Whether the blank dominates this frame: every sound is at most exp(`FAINT_FRAME`) times as
    /// probable.
    fn is_blank(&self) -> bool {
        let faint = Real::exp(FAINT_FRAME) * self.chances.0[0];
        self.chances.0.iter().skip(1).all(|&chance| chance <= faint)
    }

    pub fn is_speech(&self) -> bool {
        let mut sounds = self.chances.0.iter().zip(self.sounds).skip(1);
        sounds.any(|(&chance, sound)| chance > SPEECH_ODDS * self.chances.0[0] && sound != END)
    }

    /// The next frame, in which `sound` has probability 1 and is not merged with an equal sound before
    /// it.
    fn then_surely(&self, sound: u16) -> Self {
        let mut frame = Self { sounds: self.sounds, next: self.next + 1, ..Self::default() };
        (frame.sounds[1], frame.chances.0[1]) = (sound, 1.0);
        frame
    }

    /// The next frame, with the sounds in `heard`. A sound that this frame has keeps its lane, and the
    /// others take free lanes.
    #[inline(always)]
    fn then(&self, blank: f32, mut heard: [SoundMass; LANES - 1]) -> Self {
        let mut frame = Self { sounds: self.sounds, next: self.next + 1, ..Self::default() };
        frame.chances.0[0] = blank;
        for SoundMass { sound, mass } in heard.iter_mut().filter(|heard| heard.mass > 0.0) {
            if let Some(lane) = self.sounds.iter().position(|&old| u32::from(old) == *sound) {
                set(&mut frame.chances.0, lane, core::mem::take(mass));
                set(&mut frame.repeats.0, lane, 1.0);
            }
        }
        for SoundMass { sound, mass } in heard.into_iter().filter(|heard| heard.mass > 0.0) {
            if let Some(lane) = frame.chances.0.iter().position(|&chance| chance == 0.0) {
                set(&mut frame.sounds, lane, sound as u16);
                set(&mut frame.chances.0, lane, mass);
            }
        }
        frame
    }
}

/// The input to an alignment.
#[derive(Clone, Copy)]
pub(super) enum Frames<'a> {
    /// CTC output: a row of `scores` for each frame, the sound of each column in `tokens`, the `blank`'s
    /// column, the sounds that the sentence accepts, and the inverse temperature.
    Scored {
        scores: &'a [f32],
        tokens: &'a [u16],
        blank: usize,
        wanted: &'a SentenceSounds,
        tempering: f32,
    },
    /// A transcription, as one certain frame for each sound.
    Certain(&'a [u16]),
}

impl Frames<'_> {
    /// Validates `scores` as frames of `width` log scores each, and returns the number of frames.
    pub fn check(scores: &[f32], width: usize, tokens: &[u16]) -> Result<usize> {
        let count = scores.len().checked_div(width).ok_or(Error::BadShape)?;
        ensure(tokens.len() == width && count * width == scores.len(), Error::BadShape)?;
        ensure(tokens.contains(&0), Error::NoBlank)?;
        let (mut are_numbers, mut are_chances) = (true, count > 0);
        for frame in (0..count).map(|index| row(scores, width, index)) {
            let all_below = frame.iter().fold(true, |all, &score| all & (score < f32::INFINITY));
            are_numbers &= all_below && frame.iter().any(|&score| score > f32::NEG_INFINITY);
            are_chances = are_chances && frame.iter().all(|score| (0.0..=1.001).contains(score));
        }
        ensure(are_numbers, Error::NotFinite)?;
        ensure(!are_chances, Error::NotLogarithms).map(|()| count)
    }

    /// The sound of each of the recogniser's tokens, or the sounds of the transcription.
    pub fn tokens(&self) -> &[u16] {
        let (Self::Scored { tokens, .. } | Self::Certain(tokens)) = self;
        tokens
    }

    /// CTC's greedy decoding: the best token of each frame, without repeats and blanks. The result lies
    /// in `room`.
    pub fn best_sounds<'s>(&self, room: &'s mut [u16]) -> &'s [u16] {
        let Self::Scored { scores, tokens, blank, .. } = *self else { return &[] };
        let mut before = 0;
        let best = (0..self.count()).map(|frame| {
            let scores = row(scores, tokens.len(), frame);
            let best = highest(scores);
            let column = if at(scores, blank) == best {
                Some(blank)
            } else {
                scores.iter().position(|&own| own == best)
            };
            column.map_or(0, |column| at(tokens, column))
        });
        let spikes = best.filter(|&token| core::mem::replace(&mut before, token) != token);
        let sounds =
            spikes.flat_map(|token| pair(token).unwrap_or([token, 0])).filter(|&sound| sound != 0);
        let count = room.iter_mut().zip(sounds).map(|(place, sound)| *place = sound).count();
        room.get(..count).unwrap_or_default()
    }

    /// The minimum over `frames` of (best score − best score of a token that `is_right`), in tempered
    /// nats. It is at most [`CERTAIN`].
    pub fn margin(&self, frames: Range<u32>, is_right: &dyn Fn(u16) -> bool) -> f32 {
        let Self::Scored { scores, tokens, tempering, .. } = *self else { return CERTAIN };
        let frames = frames.start as usize..self.count().min(frames.end as usize);
        let mut least = CERTAIN;
        let is_own = |token: u16| {
            pair(token).map_or_else(|| is_right(token), |own| own.into_iter().any(is_right))
        };
        for (column, _) in tokens.iter().enumerate().filter(|&(_, &token)| is_own(token)) {
            for scores in frames.clone().map(|frame| row(scores, tokens.len(), frame)) {
                least = least.smaller(tempering * (highest(scores) - at(scores, column)));
            }
        }
        least
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Scored { scores, tokens, .. } => {
                scores.len().checked_div(tokens.len()).unwrap_or(0)
            }
            Self::Certain(sounds) => sounds.len(),
        }
    }

    /// The pruned frame that follows `before`. Blank frames are skipped, and up to `POOLED_FRAMES` faint
    /// ones are merged. After the last frame comes one with [`END`], and then `None`.
    #[inline(always)]
    pub fn after(&self, before: &Frame) -> Option<Frame> {
        let (count, mut before) = (self.count(), *before);
        let Self::Scored { scores, tokens, blank, wanted, tempering } = *self else {
            let sound = self.tokens().get(before.next as usize).copied();
            return (before.next as usize <= count)
                .then(|| before.then_surely(sound.unwrap_or(END)));
        };
        let (mut pool, mut pooled, mut needs_blank) = (PrunedFrame::default(), 0, false);
        for index in before.next..count as u32 {
            let scores = row(scores, tokens.len(), index as usize);
            let (mut best, mut loudest) = (at(scores, blank), f32::NEG_INFINITY);
            each_reaching(scores, best + SOUND_BEAM / tempering, |column, score| {
                best = best.larger(score);
                loudest = if at(tokens, column) == 0 { loudest } else { loudest.larger(score) };
            });
            let is_loud = loudest >= best + FAINT_FRAME / tempering;
            if is_loud && (pooled > 0 || needs_blank) || pooled == POOLED_FRAMES {
                break;
            }
            if loudest < best + SOUND_BEAM / tempering {
                needs_blank = needs_blank || pooled == 0 && !before.is_blank();
                continue;
            }
            (before.next, pooled) = (index, pooled + 1);
            pool.add(scores, best, tokens, wanted, tempering, before.pair);
            if is_loud {
                // A token of two sounds needs two frames, so this row of scores is read again for the
                // second.
                let (frame, pair) = (before.then(pool.blank, pool.heard(wanted)), pool.pair);
                return Some(Frame {
                    next: frame.next - u32::from(pair != 0 && pair != before.pair),
                    pair,
                    ..frame
                });
            }
        }
        if pooled > 0 || needs_blank {
            return Some(before.then(1.0, pool.heard(wanted)));
        }
        before.next = before.next.max(count as u32);
        (before.next as usize == count).then(|| before.then_surely(END))
    }
}

/// The column of the CTC blank. Of several silent tokens, it is the one that scores highest in the first
/// and last frames.
pub(super) fn blank_column(scores: &[f32], tokens: &[u16]) -> usize {
    let last = scores.len().saturating_sub(tokens.len());
    let score = |column: usize| {
        [column, last.wrapping_add(column)].into_iter().filter_map(|at| scores.get(at)).sum::<f32>()
    };
    let silent =
        tokens.iter().enumerate().filter(|&(_, &token)| token == 0).map(|(column, _)| column);
    silent.reduce(|best, own| if score(own) > score(best) { own } else { best }).unwrap_or(0)
}

/// The maximum of `scores`, computed four at a time with SIMD.
#[inline(always)]
pub(super) fn highest(scores: &[f32]) -> f32 {
    let (blocks, rest) = scores.as_chunks::<4>();
    let lowest = f32x4::splat(f32::NEG_INFINITY);
    let highest = blocks.iter().fold(lowest, |highest, &block| highest.fast_max(block.into()));
    highest
        .to_array()
        .iter()
        .chain(rest)
        .fold(f32::NEG_INFINITY, |highest, &score| highest.larger(score))
}

/// Calls `visit` with the column and the score of each token whose score is `least` or more.
#[inline(always)]
fn each_reaching(scores: &[f32], least: f32, mut visit: impl FnMut(usize, f32)) {
    for (chunk, scores) in scores.chunks(64).enumerate() {
        let (blocks, rest) = scores.as_chunks::<4>();
        let last = rest.iter().rfold(0, |bits, &score| bits << 1 | u64::from(score >= least));
        let reach = |block: [f32; 4]| f32x4::from(block).simd_ge(f32x4::splat(least)).to_bitmask();
        let mut reaching =
            blocks.iter().rfold(last, |bits, &block| bits << 4 | u64::from(reach(block)));
        while reaching != 0 {
            let index = reaching.trailing_zeros() as usize;
            visit(64 * chunk + index, at(scores, index));
            reaching &= reaching - 1;
        }
    }
}

/// The blank and the likeliest sounds of one frame, or the sum of those over several faint frames.
#[derive(Default)]
struct PrunedFrame {
    blank: f32,
    /// The likeliest sounds, each with its chance times its [`favour`].
    favoured: [SoundMass; LANES - 1],
    /// The best token if that has two sounds, and else 0.
    pair: u32,
}

#[inline(always)]
fn favour(sound: u16, wanted: &SentenceSounds) -> f32 {
    if wanted.contains(sound) { SENTENCE_BOOST } else { 1.0 }
}

impl PrunedFrame {
    /// Adds one row of `scores`, whose maximum is `best`. If `begun` is a token of two sounds, its first
    /// sound was in the previous frame, so here it stands for the second.
    #[inline(always)]
    fn add(
        &mut self,
        scores: &[f32],
        best: f32,
        tokens: &[u16],
        wanted: &SentenceSounds,
        tempering: f32,
        begun: u32,
    ) {
        let least = best + SOUND_BEAM / tempering;
        each_reaching(
            scores,
            best + SENTENCE_BEAM / tempering,
            #[inline(always)]
            |column, score| {
                let token = at(tokens, column);
                let sound = pair(token).map_or(token, |[first, second]| {
                    self.pair = if score == best { token.into() } else { self.pair };
                    if begun == u32::from(token) { second } else { first }
                });
                let (chance, favour) =
                    (|| Real::exp(tempering * (score - best)), favour(sound, wanted));
                if sound == 0 {
                    self.blank += chance();
                } else if favour > 1.0 || score >= least {
                    SoundMass::add(&mut self.favoured, sound, chance() * favour);
                }
            },
        );
        self.blank = self.blank.larger(LEAST_BLANK);
    }

    /// The sounds in `favoured`, with the [`favour`] factor divided out of each probability.
    #[inline(always)]
    fn heard(&self, wanted: &SentenceSounds) -> [SoundMass; LANES - 1] {
        let mut heard = self.favoured;
        heard.iter_mut().for_each(|own| own.mass /= favour(own.sound as u16, wanted));
        heard
    }
}
