//! The verdict on each phone. The acoustic [evidence](super::flag) decides clear cases. A logistic model
//! of whether a listener would mark the phone wrong decides doubtful ones.

use super::flag::ErrorEvidence;
use super::slots::Slot;
use super::verdict_features::logistic;
use super::{Alignment, Calibration, SoundMass, Source, VerdictFeatures, fitted};
use crate::memory::{Assured, at};
use crate::number::Real;

/// How one target phone went.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Verdict {
    /// The chance of an error that was forecast for this person, before the attempt was heard.
    pub expected: f32,
    /// The probability that a listener would mark the phone wrong, given the attempt.
    pub wrong: f32,
    /// The phone's frame range [start, end). It is empty if the phone was deleted.
    pub frames: [u32; 2],
    /// Where its word starts and ends in the sentence, in bytes.
    pub span: [u16; 2],
    /// The byte range of the phone's letters in the sentence, or [0, 0] if its word is given in phones.
    pub letters: [u16; 2],
    /// Which word it is in, from 0.
    pub word: u16,
    /// The target phone. [`Accent::name`](super::Accent::name) names it, and `instead`, `before` and `after`.
    pub phone: u16,
    /// The likeliest substitute for the phone, or 0 if the likeliest error is a deletion.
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
    /// Whether to tell the person that this phone was wrong.
    pub const fn is_flagged(&self) -> bool {
        self.flags & FLAGGED != 0
    }

    /// Whether the phone is flagged on strong evidence. A flag that is not clear marks an uncertain
    /// error.
    pub const fn is_clear(&self) -> bool {
        self.flags & CLEAR != 0
    }

    /// Whether its whole word was left out.
    pub const fn is_left_out(&self) -> bool {
        self.flags & LEFT_OUT != 0
    }

    /// An empty verdict for `slot`, whose word lies at the bytes `span` of the sentence.
    pub(super) fn on(slot: &Slot, span: [u16; 2]) -> Self {
        Self {
            phone: slot.segment,
            word: slot.word,
            span,
            letters: slot.letters,
            ..Self::default()
        }
    }

    /// Adds the forecast `chance` of an insertion before the phone (`side` 0) or after it (1). If the
    /// insertion is more probable than not, records its `sound`.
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

/// The probability that a listener marks a phone wrong, and whether to flag it. The first rule that
/// applies decides:
///
/// 1. Flag if the recogniser is certain of an error.
/// 2. Flag if the `evidence` reaches log odds of 0. For a person who is good at this sound, the bar
///    rises as far as [`fitted::CLEAR`].
/// 3. Pass if the posterior of an error, `heard_wrong`, is negligible.
/// 4. Flag if the evidence reaches 0 with a bonus for a strong habit of this error.
/// 5. Flag if the probability reaches the threshold, and the person's history or the rest of the
///    sentence also suggests an error.
fn decide(
    features: &VerdictFeatures,
    evidence: ErrorEvidence,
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

/// Fills in each verdict's probability, flags, insertions and frames. Without a `calibration`, the input
/// is a teacher's, and its posteriors are used as they are.
pub(super) fn judge(
    verdicts: &mut [Verdict],
    features: &[VerdictFeatures],
    evidence: &[[ErrorEvidence; 2]],
    alignment: &Alignment<'_>,
    calibration: Option<&Calibration<'_>>,
) {
    let mut phones = verdicts.iter_mut().zip(features).zip(evidence.iter().skip(1));
    for slots in alignment.words() {
        let is_left_out =
            Slot::is_left_out(slots) && slots.iter().skip(1).any(|own| own.said.kept < 0.5);
        let pairs = slots.iter().zip(slots.iter().skip(1));
        for ((before, slot), ((verdict, features), &[evidence, _])) in pairs.zip(&mut phones) {
            let heard_wrong = slot.said.wrong();
            let is_flagged;
            (verdict.wrong, is_flagged) = match calibration.zip(alignment.source) {
                Some((calibration, source)) => {
                    decide(features, evidence, heard_wrong, source, calibration)
                }
                None => (heard_wrong, heard_wrong >= 0.5),
            };
            // Next to a certain insertion, a small posterior of an error only reflects the alignment in
            // which the inserted sound is a substitute for this phone. Do not flag that.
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
    place_insertions(verdicts, evidence, alignment);
    place_frames(verdicts, alignment);
}

/// Writes each flagged insertion to a verdict. One between two words is given to the word that is
/// clearly nearer in time, or else to the word for which an insertion was more strongly forecast.
fn place_insertions(
    verdicts: &mut [Verdict],
    evidence: &[[ErrorEvidence; 2]],
    alignment: &Alignment<'_>,
) {
    for (index, Slot { said, .. }) in alignment.slots.iter().enumerate() {
        let [_, evidence] = at(evidence, index);
        let is_flagged = alignment
            .source
            .map_or(said.inserted > 0.5, |_| evidence.is_plain() || evidence.log_odds >= 0.0);
        if !is_flagged {
            continue;
        }
        let sound = SoundMass::heaviest(said.insertions).sound as u16;
        let next_frame = alignment.slots.get(index + 1).map_or(0, |next| next.said.frame);
        let [since, until] = [said.frame, next_frame].map(|own| own.abs_diff(said.inserted_frame));
        let is_timed = matches!(alignment.source, Some(Source::Frames | Source::Letters));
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

/// Sets each verdict's frames. CTC gives only a phone's start, so the phone lasts until the next one
/// starts. The last phone of a word lasts at most the mean duration, since a pause may follow.
fn place_frames(verdicts: &mut [Verdict], alignment: &Alignment<'_>) {
    let phones = || alignment.slots.iter().skip(1);
    let is_said = |slot: &&Slot| slot.said.is_said();
    let pairs = phones().filter(is_said).zip(phones().filter(is_said).skip(1));
    let within = pairs.filter(|(slot, next)| slot.shares_word(next));
    let (sum, count) = within.fold((0u32, 0u32), |(sum, count), (slot, next)| {
        (sum.saturating_add(next.said.frame.saturating_sub(slot.said.frame)), count + 1)
    });
    let usual = sum.checked_div(count).unwrap_or(1).max(1);
    let (mut next_start, mut next_word) = (alignment.frames as u32, None);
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
