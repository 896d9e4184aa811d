//! Speech that is not the sentence: a false start, a repeat, "um", or talk before or after.
//!
//! A repeated word could be extra on either side of itself, and forward-backward would share it between
//! the two gaps. So a first pass over the best sounds only finds the gaps, and the pass over the frames has
//! extra speech in just those, and at the ends.

use super::slots::{Slot, WordSlot};
use super::{Hearing, Said, Verdict};
use crate::memory;
use crate::number::Real;

/// The prior weight of extra speech before or after the sentence, and between two of its words.
const AT_AN_END: f32 = 0.02;
const WITHIN: f32 = 0.002;
/// What multiplies those for a teacher, who seldom writes down anything but the attempt.
const TEACHER: f32 = 1e-4;
/// So many sounds in one gap are extra speech, and no slip.
const SEVERAL: f32 = 1.6;
/// Extra speech may blur the gaps after so many phones on either side of it.
const ECHO: usize = 4;
/// An insertion with this posterior may be flagged.
const AUDIBLE: f32 = 0.05;
/// One sound is extra speech too, if a pause of this many seconds parts it from the words beside it.
const PAUSE: f32 = 0.3;

/// Whether the gap before word `index` holds the speech for a word that is not judged.
fn is_unjudged(words: &[WordSlot], index: usize) -> bool {
    index + 1 < words.len() && words.get(index).is_some_and(|word| word.is_judged == 0)
}

fn usual_prior(index: usize, gaps: usize) -> f32 {
    if index == 0 || index + 1 == gaps { AT_AN_END } else { WITHIN }
}

/// Gives each gap its prior for the first pass. Only the first gap of a run of unjudged words is open.
pub(super) fn open(words: &mut [WordSlot], is_teacher: bool) {
    for index in 0..words.len() {
        let prior = match () {
            () if index > 0 && is_unjudged(words, index - 1) => 0.0,
            () if is_unjudged(words, index) => 1.0,
            () => usual_prior(index, words.len()) * if is_teacher { TEACHER } else { 1.0 },
        };
        words.get_mut(index).into_iter().for_each(|word| word.extra.prior = prior);
    }
}

/// The slots just before and after the gap before word `index`.
fn beside(slots: &[Slot], index: usize) -> (&[Slot], &[Slot]) {
    let is_before = |slot: &Slot| slot.segment == 0 || usize::from(slot.word) < index;
    slots.split_at_checked(slots.partition_point(is_before)).unwrap_or_default()
}

/// Marks the gaps in which a pass has found extra speech. Without `frame_seconds`, pauses are not known.
pub(super) fn find(slots: &[Slot], words: &mut [WordSlot], frame_seconds: Option<f32>) {
    // A later pass might put the same repeat in the other gap.
    let (is_first, mut unplaced) = (words.iter().all(|word| word.extra.is_found == 0), 0.0);
    for index in 0..words.len() {
        let (is_unjudged, (before, after)) = (is_unjudged(words, index), beside(slots, index));
        let Some(WordSlot { extra, .. }) =
            words.get_mut(index).filter(|own| !is_unjudged && own.extra.is_found == 0)
        else {
            continue;
        };
        // The last slot of each pronunciation of the word before has a share of the insertions.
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
            frame_seconds.is_some_and(|own| own * peak.1.abs_diff(other) as f32 > PAUSE)
        };
        let is_filler = inserted > AUDIBLE
            && frame_seconds.is_some()
            && word.filter_map(start).max().is_none_or(is_apart)
            && after.iter().take(8).find_map(start).is_none_or(is_apart);

        // Systematic rounding: a gap is chosen each time that the running sum of the chances of several
        // sounds passes a half.
        unplaced += extra.chance.smaller(extra.sounds - extra.chance);
        let is_drawn = unplaced >= 0.5;
        unplaced -= f32::from(is_drawn);
        let has_several = is_first && (is_drawn || inserted + extra.sounds >= SEVERAL);
        extra.is_found = u32::from(is_filler || has_several);
        if extra.frames[0] >= extra.frames[1] {
            extra.frames = [peak.1, peak.1.wrapping_add(1)];
        }
    }
}

/// Gives the prior 1 to the gaps that were found, and 0 to the others within the sentence.
pub(super) fn narrow(words: &mut [WordSlot]) {
    let last = words.len().wrapping_sub(1);
    for (index, WordSlot { extra, .. }) in words.iter_mut().enumerate() {
        if extra.prior < 1.0 && (extra.is_found != 0 || index != 0 && index != last) {
            extra.prior = extra.is_found as f32;
        }
    }
}

/// What the log odds of the sentence lose if each gap that was found has its usual prior p again:
/// ln(1 − c + c p), where c is the posterior that it was used.
pub(super) fn cost(words: &[WordSlot]) -> f32 {
    let found = words.iter().enumerate().filter(|(_, word)| word.extra.is_found != 0);
    found
        .map(|(index, word)| {
            let chance = word.extra.chance.smaller(1.0);
            -Real::ln(1.0 - chance + chance * usual_prior(index, words.len()))
        })
        .sum()
}

/// Takes the insertions beside each gap that holds speech out of the settled `slots`, and forgets all
/// other gaps.
pub(super) fn settle(slots: &mut [Slot], words: &mut [WordSlot]) {
    let untold = |said: &mut Said| (said.inserted, said.insertions) = (-1.0, Default::default());
    for index in 0..words.len() {
        let (is_unjudged, last) =
            (is_unjudged(words, index), beside(slots, index).0.len().wrapping_sub(1));
        let Some(WordSlot { extra, .. }) = words.get_mut(index) else { break };
        if extra.is_found != 0 || is_unjudged {
            // A doubtful insertion in a word beside it is likely an echo of the same speech.
            let around = slots
                .iter_mut()
                .enumerate()
                .take(last.wrapping_add(ECHO))
                .skip(last.saturating_sub(ECHO));
            around
                .filter(|(at, own)| *at == last || own.said.inserted < 0.8)
                .for_each(|(_, own)| untold(&mut own.said));
        } else if let Some(Slot { said, .. }) = slots.get_mut(last) {
            // The posterior becomes that given no extra speech.
            let scale = 1.0 / (1.0 - extra.chance).larger(0.1);
            said.insertions.iter_mut().for_each(|insertion| insertion.mass *= scale);
            said.inserted *= scale;
        }
        if extra.is_found == 0 {
            (extra.frames, extra.sounds) = ([0; 2], 0.0);
        }
    }
}

/// Writes the frames of each stretch of extra speech to `spans`, and returns them. Its last sound lasts as
/// long as a phone of the sentence does, but not into the next word.
pub(super) fn spans<'s>(
    hearing: &Hearing<'_>,
    verdicts: &[Verdict],
    spans: &'s mut [[u32; 2]],
) -> &'s [[u32; 2]] {
    let frames = verdicts
        .iter()
        .fold(0u32, |sum, own| sum.wrapping_add(own.frames[1].wrapping_sub(own.frames[0])));
    let usual = frames.checked_div(verdicts.len() as u32).unwrap_or(1).max(1);
    let found =
        hearing.word_slots.iter().map(|word| word.extra.frames).filter(|own| own[0] < own[1]);
    let mut count = 0usize;
    for [first, end] in found {
        let next = verdicts.iter().map(|own| own.frames[0]).find(|&start| start >= end);
        let end = end.saturating_add(usual - 1).min(next.unwrap_or(hearing.frames as u32));
        // The gaps around a word that was left out may hold the same speech.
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
