//! Scores from 0 to 100, for each word and for the sentence: linear in the chances of errors and in the pace.

use super::{Alignment, Match, Source, Verdict, fitted};
use crate::number::Real;

/// The scores of an attempt, each from 0 to 100. They are near 0 if it was not the sentence. Stress and
/// intonation are not judged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scores {
    /// The overall score, which combines errors, pace and completeness.
    pub total: f32,
    /// How well the words that were said were pronounced.
    pub accuracy: f32,
    /// The score for fluency, which falls with slow speech, pauses and errors. `None` without frames.
    pub fluency: Option<f32>,
    /// The percentage of the judged words that were said.
    pub completeness: f32,
}

/// One word of a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct WordScore {
    /// Where it starts in the sentence, in bytes.
    pub start: u32,
    /// The byte offset just past the word's end in the sentence.
    pub end: u32,
    /// 1 if it was judged, and 0 if it is a numeral, a symbol or a word that the lexicon lacks.
    pub judged: u32,
    /// From 0 to 100. It is 0 if it was surely left out, or is not judged.
    pub score: f32,
}

/// The timing of an attempt.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pace {
    /// max(0, ln(the speaker's seconds per phone / a native's)).
    pub slowness: f32,
    /// ln(1 + the seconds of pause), with a long text scaled down to `SENTENCE_PHONES` phones.
    pub pausing: f32,
}

impl Pace {
    pub fn of(alignment: &Alignment<'_>, frame_seconds: f32) -> Option<Self> {
        matches!(alignment.source?, Source::Frames | Source::Letters).then_some(())?;
        let said = alignment.slots.iter().skip(1).filter(|slot| slot.said.is_said());
        // Start from a pseudo-count of phones at a native's pace, so that one slow word does not decide
        // the score.
        let (mut phones, mut seconds, mut pauses) =
            (fitted::PRIOR_PHONES, fitted::PRIOR_PHONES * fitted::NATIVE_SECONDS, 0.0);
        for (slot, next) in said.clone().zip(said.skip(1)) {
            let between =
                alignment.word_slots.get(usize::from(slot.word) + 1..usize::from(next.word));
            if between.is_none_or(|words| words.iter().all(|word| word.is_judged != 0)) {
                let step = frame_seconds * next.said.frame.saturating_sub(slot.said.frame) as f32;
                (phones, seconds) = (phones + 1.0, seconds + step);
                pauses += (step - fitted::PAUSE_SECONDS).larger(0.0);
            }
        }
        Some(Self {
            slowness: Real::ln(seconds / phones / fitted::NATIVE_SECONDS).larger(0.0),
            pausing: Real::ln(1.0 + pauses * (fitted::SENTENCE_PHONES / phones).smaller(1.0)),
        })
    }
}

/// The coefficients of one score: `best` − Σ coefficient × feature, clamped to 0..=100.
#[derive(Clone, Copy, Debug)]
pub(super) struct Penalties {
    /// The intercept.
    pub best: f32,
    /// With p the probability of an error in a phone, the features are: the mean over words of max p;
    /// the mean p over phones; and the square root of that mean.
    pub worst: f32,
    pub mean: f32,
    pub root: f32,
    /// The coefficients of [`Pace::slowness`] and [`Pace::pausing`].
    pub slowness: f32,
    pub pausing: f32,
}

/// Groups the verdicts by word. `chunk_by` is avoided, since it links in a panic.
fn by_word(mut rest: &[Verdict]) -> impl Iterator<Item = &[Verdict]> + Clone {
    core::iter::from_fn(move || {
        let word = rest.first()?.word;
        rest.split_off(..rest.iter().take_while(|own| own.word == word).count())
    })
}

impl Penalties {
    /// The score of some words. An insertion counts as one more phone.
    fn score<'v>(&self, words: impl Iterator<Item = &'v [Verdict]>, pace: Option<Pace>) -> f32 {
        // Without frames, `wrong` of an unflagged phone reflects only the person's history, so it costs
        // nothing.
        let chance =
            |own: &Verdict| if pace.is_some() || own.is_flagged() { own.wrong } else { 0.0 };
        let [mut count, mut sum, mut word_count, mut worsts] = [0.0f32; 4];
        for word in words {
            let insertions =
                word.iter().flat_map(|own| [own.before, own.after]).filter(|&sound| sound != 0);
            let chances =
                word.iter().map(chance).chain(insertions.map(|_| fitted::INSERTION_CHANCE));
            (count, sum) =
                chances.clone().fold((count, sum), |(count, sum), own| (count + 1.0, sum + own));
            (word_count, worsts) = (word_count + 1.0, worsts + chances.fold(0.0, f32::larger));
        }
        let worst = worsts / word_count.larger(1.0);
        let mean = sum / count.larger(1.0);
        let errors = self.worst * worst + self.mean * mean + self.root * libm::sqrtf(mean);
        let timing =
            pace.map_or(0.0, |pace| self.slowness * pace.slowness + self.pausing * pace.pausing);
        if count > 0.0 { (self.best - errors - timing).larger(0.0).smaller(100.0) } else { 0.0 }
    }
}

/// Writes the score of each word to `words`, and returns the scores of the sentence.
pub(super) fn score(
    verdicts: &[Verdict],
    alignment: &Alignment<'_>,
    least_fit: f32,
    pace: Option<Pace>,
    words: &mut [WordScore],
) -> Scores {
    for (word, slot) in words.iter_mut().zip(alignment.word_slots) {
        let [start, end] = slot.span.map(u32::from);
        *word = WordScore { start, end, judged: slot.is_judged.into(), score: 0.0 };
    }
    let resemblance = match alignment.status {
        Match::Matched => 1.0,
        Match::OtherSpeech if words.len() > 1 && alignment.fit < least_fit => {
            (1.0 - (least_fit - alignment.fit) / fitted::HOPELESS_FIT).larger(0.0)
        }
        _ => 0.0,
    };
    let (mut judged, mut said) = (0.0, 0.0);
    for (phones, slots) in by_word(verdicts).zip(alignment.words()) {
        let Some(first) = phones.first() else { continue };
        let margin =
            slots.iter().skip(1).map(|slot| slot.said.margin).sum::<f32>() / phones.len() as f32;
        let is_easily_missed = pace.is_some() && phones.len() <= 2;
        let share = match first.is_left_out() {
            true if is_easily_missed => (1.0 - margin / fitted::SURELY_LEFT_OUT).larger(0.0),
            is_left_out => f32::from(!is_left_out),
        };
        (judged, said) = (judged + 1.0, said + f32::from(!first.is_left_out()));
        if let Some(word) = words.get_mut(usize::from(first.word)) {
            word.score = resemblance * share * fitted::WORD.score([phones].into_iter(), pace);
        }
    }
    let completeness = said / f32::larger(judged, 1.0);
    let said_words = by_word(verdicts).filter(|word| !word.iter().any(Verdict::is_left_out));
    let of = |penalties: Penalties| resemblance * penalties.score(said_words.clone(), pace);
    Scores {
        total: completeness * of(fitted::TOTAL),
        accuracy: of(fitted::ACCURACY),
        fluency: pace.map(|_| of(fitted::FLUENCY)),
        completeness: 100.0 * resemblance * completeness,
    }
}
