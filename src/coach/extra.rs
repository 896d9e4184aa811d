//! Extra speech: a false start, a repeat, "um", or talk before or after the sentence.
//!
//! If a word is repeated, either copy could be the extra one, and forward-backward would split the
//! posterior between the gaps on both sides. So a first pass over the greedy CTC output only chooses the
//! gaps. The main pass, over the frames, allows extra speech in those gaps and at the two ends.

use super::fitted::{
    EXTRA_AT_AN_END, EXTRA_FROM_TEACHER, EXTRA_SOUNDS, EXTRA_SPILL, EXTRA_WITHIN, FILLER_POSTERIOR,
    PAUSE_SECONDS,
};
use super::slots::{Slot, WordSlot};
use super::{Alignment, PhonePosterior, Verdict};
use crate::memory;
use crate::number::Real;

/// Whether word `index` has no pronunciation, so that its speech falls in the gap before it.
fn is_unjudged(words: &[WordSlot], index: usize) -> bool {
    index + 1 < words.len() && words.get(index).is_some_and(|word| word.is_judged == 0)
}

fn usual_prior(index: usize, gaps: usize) -> f32 {
    if index == 0 || index + 1 == gaps { EXTRA_AT_AN_END } else { EXTRA_WITHIN }
}

/// Sets each gap's prior weight of extra speech for the first pass. The speech for a run of unjudged
/// words all goes in the first gap of the run.
pub(super) fn open(words: &mut [WordSlot], is_teacher: bool) {
    for index in 0..words.len() {
        let prior = match () {
            () if index > 0 && is_unjudged(words, index - 1) => 0.0,
            () if is_unjudged(words, index) => 1.0,
            () => {
                usual_prior(index, words.len()) * if is_teacher { EXTRA_FROM_TEACHER } else { 1.0 }
            }
        };
        words.get_mut(index).into_iter().for_each(|word| word.extra.prior = prior);
    }
}

/// Splits `slots` at the gap before word `index`.
fn beside(slots: &[Slot], index: usize) -> (&[Slot], &[Slot]) {
    let is_before = |slot: &Slot| slot.segment == 0 || usize::from(slot.word) < index;
    slots.split_at_checked(slots.partition_point(is_before)).unwrap_or_default()
}

/// Sets `is_found` for each gap whose posteriors show extra speech: several sounds, or one sound between
/// pauses. Pauses are looked for only if `frame_seconds` is given.
pub(super) fn find(slots: &[Slot], words: &mut [WordSlot], frame_seconds: Option<f32>) {
    // Only the first pass to find any extra speech may choose gaps by their number of sounds. A later
    // pass might put the same repeated word in the neighbouring gap.
    let (is_first, mut unplaced) = (words.iter().all(|word| word.extra.is_found == 0), 0.0);
    for index in 0..words.len() {
        let (is_unjudged, (before, after)) = (is_unjudged(words, index), beside(slots, index));
        let Some(WordSlot { extra, .. }) =
            words.get_mut(index).filter(|own| !is_unjudged && own.extra.is_found == 0)
        else {
            continue;
        };
        // Insertions after the previous word are recorded in the last slot of each of its
        // pronunciations. Sum them.
        let word = before
            .iter()
            .rev()
            .take_while(|slot| Some(slot.word) == before.last().map(|own| own.word));
        let (mut later, mut inserted, mut peak) = (None, 0.0, (0.0, 0));
        for slot in word.clone().filter(|slot| slot.segment != 0 || before.len() == 1) {
            if later.replace(slot.pronunciation) != Some(slot.pronunciation) {
                let own = (slot.said.inserted_peak, slot.said.inserted_frame);
                (inserted, peak) =
                    (inserted + slot.said.inserted, if own > peak { own } else { peak });
            }
        }
        let start = |slot: &Slot| (slot.said.peak > 0.2).then_some(slot.said.frame);
        let is_apart = |other: u32| {
            frame_seconds.is_some_and(|own| own * peak.1.abs_diff(other) as f32 > PAUSE_SECONDS)
        };
        let is_filler = inserted > FILLER_POSTERIOR
            && frame_seconds.is_some()
            && word.filter_map(start).max().is_none_or(is_apart)
            && after.iter().take(8).find_map(start).is_none_or(is_apart);

        // Systematic sampling: accumulate P(several extra sounds) over the gaps, and choose a gap each
        // time the sum reaches 0.5. So a repeat that is split between two gaps goes to just one.
        unplaced += extra.chance.smaller(extra.sounds - extra.chance);
        let is_drawn = unplaced >= 0.5;
        unplaced -= f32::from(is_drawn);
        let has_several = is_first && (is_drawn || inserted + extra.sounds >= EXTRA_SOUNDS);
        extra.is_found = u32::from(is_filler || has_several);
        if extra.frames[0] >= extra.frames[1] {
            extra.frames = [peak.1, peak.1.wrapping_add(1)];
        }
    }
}

/// Sets the priors for the main pass: 1 where extra speech was found, and 0 in the other inner gaps.
pub(super) fn narrow(words: &mut [WordSlot]) {
    let last = words.len().wrapping_sub(1);
    for (index, WordSlot { extra, .. }) in words.iter_mut().enumerate() {
        if extra.prior < 1.0 && (extra.is_found != 0 || index != 0 && index != last) {
            extra.prior = extra.is_found as f32;
        }
    }
}

/// The amount to subtract from the sentence's log odds because [`narrow`] raised some priors from p to
/// 1: −Σ ln(1 − c + c p) over those gaps, where c is the posterior of extra speech in the gap.
pub(super) fn cost(words: &[WordSlot]) -> f32 {
    let found = words.iter().enumerate().filter(|(_, word)| word.extra.is_found != 0);
    found
        .map(|(index, word)| {
            let chance = word.extra.chance.smaller(1.0);
            -Real::ln(1.0 - chance + chance * usual_prior(index, words.len()))
        })
        .sum()
}

/// Marks the insertions next to extra speech as unknown, so that they are neither flagged nor learnt. In
/// the other gaps, it conditions the insertions on there being no extra speech.
pub(super) fn discount_insertions(slots: &mut [Slot], words: &mut [WordSlot]) {
    let untold =
        |said: &mut PhonePosterior| (said.inserted, said.insertions) = (-1.0, Default::default());
    for index in 0..words.len() {
        let (is_unjudged, last) =
            (is_unjudged(words, index), beside(slots, index).0.len().wrapping_sub(1));
        let Some(WordSlot { extra, .. }) = words.get_mut(index) else { break };
        if extra.is_found != 0 || is_unjudged {
            // An uncertain insertion within `EXTRA_SPILL` phones probably belongs to the extra speech.
            let around = slots
                .iter_mut()
                .enumerate()
                .take(last.wrapping_add(EXTRA_SPILL))
                .skip(last.saturating_sub(EXTRA_SPILL));
            around
                .filter(|(at, own)| *at == last || own.said.inserted < 0.8)
                .for_each(|(_, own)| untold(&mut own.said));
        } else if let Some(Slot { said, .. }) = slots.get_mut(last) {
            // P(insertion | no extra speech) = P(insertion) / (1 − P(extra speech)).
            let scale = 1.0 / (1.0 - extra.chance).larger(0.1);
            said.insertions.iter_mut().for_each(|insertion| insertion.mass *= scale);
            said.inserted *= scale;
        }
        if extra.is_found == 0 {
            (extra.frames, extra.sounds) = ([0; 2], 0.0);
        }
    }
}

/// Writes the frame range of each stretch of extra speech to `spans`, and returns those. CTC gives only
/// the start of the last sound, so that is given the mean duration of a phone, up to the next word.
pub(super) fn spans<'s>(
    alignment: &Alignment<'_>,
    verdicts: &[Verdict],
    spans: &'s mut [[u32; 2]],
) -> &'s [[u32; 2]] {
    let frames = verdicts
        .iter()
        .fold(0u32, |sum, own| sum.wrapping_add(own.frames[1].wrapping_sub(own.frames[0])));
    let usual = frames.checked_div(verdicts.len() as u32).unwrap_or(1).max(1);
    let found =
        alignment.word_slots.iter().map(|word| word.extra.frames).filter(|own| own[0] < own[1]);
    let mut count = 0usize;
    for [first, end] in found {
        let next = verdicts.iter().map(|own| own.frames[0]).find(|&start| start >= end);
        let end = end.saturating_add(usual - 1).min(next.unwrap_or(alignment.frames as u32));
        // Merge overlapping spans: both gaps around a skipped word may cover the same speech.
        match spans.get_mut(count.wrapping_sub(1)).filter(|last| first <= last[1]) {
            Some(last) => *last = [last[0].min(first), last[1].max(end)],
            None => {
                memory::set(spans, count, [first, end]);
                count += 1;
            }
        }
    }
    spans.get(..count).unwrap_or_default()
}
