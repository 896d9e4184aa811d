//! The verdict on each phone: its [evidence](super::flag) decides what is plain, and a logistic model of
//! what a listener minds decides what is unclear.

use super::flag::Evidence;
use super::slots::Slot;
use super::verdict_features::logistic;
use super::{Calibration, Hearing, Mass, Source, VerdictFeatures, fitted};
use crate::memory::{Assured, at};
use crate::number::Real;

/// How one target phone went.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Verdict {
    /// The chance of an error that was forecast for this person, before the attempt was heard.
    pub expected: f32,
    /// The chance that a listener would find it wrong, having heard it.
    pub wrong: f32,
    /// The frames that it spans, from the first to the one after the last. If it was dropped, none.
    pub frames: [u32; 2],
    /// Where its word starts and ends in the sentence, in bytes.
    pub span: [u16; 2],
    /// Where its letters start and end there. If its word is given in phones, both are 0.
    pub letters: [u16; 2],
    /// Which word it is in, from 0.
    pub word: u16,
    /// The target. [`Accent::name`](super::Accent::name) names this and the next three.
    pub phone: u16,
    /// The likeliest other sound, or 0 if that is none at all.
    pub instead: u16,
    /// A sound that was inserted before it, or 0. Only the first phone of a word has one.
    pub before: u16,
    /// A sound that was inserted after it, or 0.
    pub after: u16,
    flags: u16,
    /// The chances of an insertion that were forecast before and after it.
    insertion: [f32; 2],
}

const FLAGGED: u16 = 1;
const LEFT_OUT: u16 = 2;
const CLEAR: u16 = 4;

impl Verdict {
    /// Whether to tell the person that it was wrong.
    pub const fn is_flagged(&self) -> bool {
        self.flags & FLAGGED != 0
    }

    /// Whether it is flagged on strong evidence. Any other flag is a doubt.
    pub const fn is_clear(&self) -> bool {
        self.flags & CLEAR != 0
    }

    /// Whether its whole word was left out.
    pub const fn is_left_out(&self) -> bool {
        self.flags & LEFT_OUT != 0
    }

    /// The verdict on a slot of which nothing has been heard or forecast, in a word at `span`.
    pub(super) fn on(slot: &Slot, span: [u16; 2]) -> Self {
        Self {
            phone: slot.segment,
            word: slot.word,
            span,
            letters: slot.letters,
            ..Self::default()
        }
    }

    /// Takes the forecast for a gap before it (0) or after it (1): the chance of an insertion, and its
    /// likeliest sound.
    pub(super) fn expect_insertion(
        &mut self,
        side: usize,
        chance: f32,
        sound: impl FnOnce() -> u16,
    ) {
        self.insertion.get_mut(side).map(|own| *own += chance).assured();
        if chance > 0.5 {
            *if side == 0 { &mut self.before } else { &mut self.after } = sound();
        }
    }
}

/// The chance that a listener minds a phone, and whether to flag it.
///
/// The phone's own `evidence` flags it from log odds of 0, or of [`fitted::CLEAR`] for a person who is good at it,
/// and it passes if the posterior `heard_wrong` leaves no doubt of the target. Between those, a strong habit adds
/// to the evidence, and the chance decides if they or the sentence give grounds for doubt.
fn decide(
    features: &VerdictFeatures,
    evidence: Evidence,
    heard_wrong: f32,
    source: Source,
    calibration: &Calibration<'_>,
) -> (f32, bool) {
    let (minds, threshold) = (features.chance(calibration.weights), calibration.threshold);
    let (least_doubt, most_if_right, least_if_flagged) = match source {
        Source::Phones => (0.5, fitted::RIGHT_PHONE_CHANCE, fitted::FLAGGED_PHONE_CHANCE),
        _ => (
            fitted::LEAST_DOUBT,
            fitted::RIGHT_CHANCE + fitted::RIGHT_SLOPE * heard_wrong,
            fitted::FLAGGED_CHANCE,
        ),
    };
    let has_grounds =
        features.shift > fitted::HABIT || features.sentence_evidence > fitted::DOUBTFUL_SENTENCE;
    let habit = fitted::HABIT_WEIGHT * (features.shift - fitted::STRONG_HABIT).larger(0.0);
    let record = (fitted::HABIT_WEIGHT * features.shift).larger(-fitted::CLEAR).smaller(0.0);
    match evidence.log_odds + record {
        _ if evidence.is_plain() => (minds.larger(fitted::PLAIN_CHANCE), true),
        0.0.. => (minds.larger(least_if_flagged * logistic(evidence.log_odds)), true),
        _ if heard_wrong < least_doubt => (minds.smaller(most_if_right), false),
        log_odds if log_odds + habit >= 0.0 => (minds, true),
        _ => (minds, has_grounds && minds >= threshold),
    }
}

/// Completes the verdicts from what was heard. A teacher, who has no `calibration`, is believed.
pub(super) fn judge(
    verdicts: &mut [Verdict],
    features: &[VerdictFeatures],
    evidence: &[[Evidence; 2]],
    hearing: &Hearing<'_>,
    calibration: Option<&Calibration<'_>>,
) {
    let mut phones = verdicts.iter_mut().zip(features).zip(evidence.iter().skip(1));
    for slots in hearing.words() {
        let is_left_out =
            Slot::is_left_out(slots) && slots.iter().skip(1).any(|own| own.said.kept < 0.5);
        let pairs = slots.iter().zip(slots.iter().skip(1));
        for ((before, slot), ((verdict, features), &[evidence, _])) in pairs.zip(&mut phones) {
            let heard_wrong = slot.said.wrong();
            let is_flagged;
            (verdict.wrong, is_flagged) = match calibration.zip(hearing.source) {
                Some((calibration, source)) => {
                    decide(features, evidence, heard_wrong, source, calibration)
                }
                None => (heard_wrong, heard_wrong >= 0.5),
            };
            // An inserted sound could also be this phone, said wrongly. That is no doubt of its own.
            let is_beside_insertion = before.said.inserted.larger(slot.said.inserted) > 0.9;
            let is_flagged = is_flagged && !(is_beside_insertion && heard_wrong < 0.1);
            let is_clear = calibration
                .map_or(is_flagged, |_| evidence.is_plain() || evidence.log_odds >= fitted::CLEAR);
            (verdict.before, verdict.after) = (0, 0);
            verdict.flags = (FLAGGED * u16::from(is_flagged))
                | (CLEAR * u16::from(is_flagged && is_clear))
                | (LEFT_OUT * u16::from(is_left_out));
        }
    }
    place_insertions(verdicts, evidence, hearing);
    place_frames(verdicts, hearing);
}

/// A sound between two words goes with the one that it is nearer to in time, or else with the one in which
/// it was more expected.
fn place_insertions(verdicts: &mut [Verdict], evidence: &[[Evidence; 2]], hearing: &Hearing<'_>) {
    for (index, Slot { said, .. }) in hearing.slots.iter().enumerate() {
        let [_, evidence] = at(evidence, index);
        let is_flagged = hearing
            .source
            .map_or(said.inserted > 0.5, |_| evidence.is_plain() || evidence.log_odds >= 0.0);
        if !is_flagged {
            continue;
        }
        let sound = Mass::heaviest(said.insertions).sound as u16;
        let next_frame = hearing.slots.get(index + 1).map_or(0, |next| next.said.frame);
        let [since, until] = [said.frame, next_frame].map(|own| own.abs_diff(said.inserted_frame));
        let is_timed = matches!(hearing.source, Some(Source::Frames | Source::Letters));
        let (earlier, later) = verdicts.split_at_mut_checked(index).assured();
        match (earlier.last_mut(), later.first_mut()) {
            (Some(own), Some(next)) if own.word != next.word => {
                let is_later =
                    match is_timed && since.max(until) > since.min(until).saturating_mul(2) {
                        true => until < since,
                        false => next.insertion[0] > own.insertion[1],
                    };
                *if is_later { &mut next.before } else { &mut own.after } = sound;
            }
            (Some(own), _) => own.after = sound,
            (None, Some(next)) => next.before = sound,
            (None, None) => {}
        }
    }
}

/// CTC tells when a sound begins. It lasts until the next, unless a pause may come between them.
fn place_frames(verdicts: &mut [Verdict], hearing: &Hearing<'_>) {
    let phones = || hearing.slots.iter().skip(1);
    let is_said = |slot: &&Slot| slot.said.is_said();
    let pairs = phones().filter(is_said).zip(phones().filter(is_said).skip(1));
    let within = pairs.filter(|(slot, next)| slot.shares_word(next));
    let (sum, count) = within.fold((0u32, 0u32), |(sum, count), (slot, next)| {
        (sum.saturating_add(next.said.frame.saturating_sub(slot.said.frame)), count + 1)
    });
    let usual = sum.checked_div(count).unwrap_or(1).max(1);
    let (mut next_start, mut next_word) = (hearing.frames as u32, None);
    for (verdict, slot) in verdicts.iter_mut().zip(phones()).rev() {
        verdict.frames = [next_start; 2];
        if is_said(&slot) {
            let start = slot.said.frame.min(next_start.saturating_sub(1));
            let end = if next_word == Some(slot.word) {
                next_start
            } else {
                next_start.min(start.saturating_add(usual))
            };
            (verdict.frames, next_start, next_word) = ([start, end], start, Some(slot.word));
        }
    }
}
