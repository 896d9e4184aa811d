//! Aligning an attempt with its sentence, which gives the posterior of each phone. The speaker plays no
//! part.

use super::fitted::{DELETION_ODDS, LEAST_SAID, LEAST_WORD_FIT, MARGIN_FRAMES, SURE_FIT};
use super::frames::{Frames, SentenceSounds, blank_column};
use super::sentence::Sentence;
use super::slots::{Accepted, Slot, WordSlot, take};
use super::temperature::tempering_of;
use super::trellis::{SentenceFit, Trellis};
use super::{
    Accent, Calibration, MOST_FRAMES, PhoneContext, PhonePosterior, Position, Source, Units, extra,
};
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, at};
use crate::number::Real;
use crate::{Error, Result};

/// What is known of how a sentence was said.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speech<'a> {
    /// The output of a CTC recogniser.
    Frames {
        /// Frame after frame, the natural logarithm of each token's posterior, or its logit.
        scores: &'a [f32],
        /// How many scores a frame has.
        width: usize,
        /// The sound of each token, from [`Accent::tokens`].
        tokens: &'a [u16],
    },
    /// A recogniser's 1-best transcription, as a string of phones.
    Recognised(&'a [u8]),
    /// A teacher's transcription.
    Heard(&'a [u8]),
    /// A teacher's marks.
    Marked {
        /// For each phone, 0 if it was right and 1 if it was wrong. Of a word with several
        /// pronunciations, the first is meant.
        wrong: &'a [u8],
        /// The transcription too, if there is one.
        heard: Option<&'a [u8]>,
    },
}

impl Speech<'_> {
    /// The kind of recogniser output that this is, or `None` for a teacher's transcription or marks.
    pub fn source(&self) -> Option<Source> {
        match self {
            Self::Frames { tokens, .. } if Units::of_sounds(tokens) == Units::Letters => {
                Some(Source::Letters)
            }
            Self::Frames { .. } => Some(Source::Frames),
            Self::Recognised(_) => Some(Source::Phones),
            Self::Heard(_) | Self::Marked { .. } => None,
        }
    }

    fn transcription(&self) -> Option<&[u8]> {
        match *self {
            Self::Recognised(text) | Self::Heard(text) => Some(text),
            Self::Marked { heard, .. } => heard,
            Self::Frames { .. } => None,
        }
    }
}

/// Whether the speech matches the prompted sentence. If not, nothing is learnt from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Match {
    /// The speech is the prompted sentence.
    Matched = 0,
    /// Nothing was said.
    Silence = 1,
    /// Something else was said.
    OtherSpeech = 2,
}

/// An attempt, aligned with its sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment<'s> {
    /// Whether the speech matches the sentence.
    pub status: Match,
    /// ln P(speech | this sentence) − ln P(speech | any sequence of sounds).
    pub fit: f32,
    /// The number of frames, or for a transcription the number of its phones.
    pub frames: usize,
    /// The kind of recogniser output, or `None` for a teacher's transcription or marks.
    pub source: Option<Source>,
    /// An empty slot for what was inserted at the start, and then one for each phone of the
    /// likeliest pronunciation of each word.
    pub slots: &'s [Slot],
    /// Each word of the sentence, judged or not, and an empty one after the last.
    pub word_slots: &'s [WordSlot],
}

impl<'s> Alignment<'s> {
    /// For each judged word, a slice of the slot before it and then its own slots. The slot before holds
    /// any insertion at the start of the word.
    pub fn words(&self) -> impl Iterator<Item = &'s [Slot]> + use<'s> {
        let mut rest = self.slots;
        core::iter::from_fn(move || {
            let (first, later) = rest.get(1..)?.split_first()?;
            let len = 1 + later.iter().take_while(|slot| first.shares_word(slot)).count();
            let word = rest.get(..=len)?;
            rest = rest.get(len..)?;
            Some(word)
        })
    }

    /// Each slot with its context.
    pub fn in_context(&self) -> impl Iterator<Item = PhoneContext<'s>> + use<'s> {
        let (slots, mut word_length) = (self.slots, 0);
        slots.iter().enumerate().map(move |(index, slot)| {
            let shares = |other: usize| slots.get(other).is_some_and(|own| own.shares_word(slot));
            let [position, gap] = match (shares(index.wrapping_sub(1)), shares(index + 1)) {
                (_, false) => [Position::Final; 2],
                (false, true) => [Position::Initial, Position::Medial],
                (true, true) => [Position::Medial; 2],
            };
            let is_before_vowel =
                slots.get(index + 1).is_some_and(|next| next.right.is(Accepted::VOWEL));
            if !shares(index.wrapping_sub(1)) {
                word_length = (index..slots.len()).take_while(|&other| shares(other)).count();
            }
            let start = |other: usize| {
                slots
                    .get(other)
                    .filter(|own| own.segment != 0 && own.said.is_said())
                    .map(|own| own.said.frame)
            };
            let span = start(index + 1)
                .zip(start(index.wrapping_sub(1)))
                .map(|(next, before)| next.saturating_sub(before));
            PhoneContext {
                slot,
                position,
                gap,
                is_before_vowel,
                span,
                word_length,
                is_isolated: word_length + 1 == slots.len(),
            }
        })
    }

    /// The status that the attempt has if the threshold on `fit` is `least_fit`.
    pub fn status_under(&self, least_fit: f32) -> Match {
        let phones = self.slots.get(1..).assured();
        let count = phones.len() as f32;
        let said: f32 = phones.iter().map(|slot| 1.0 - slot.said.omitted).sum();
        let is_little = said < LEAST_SAID * count;
        let is_other = match self.source {
            _ if self.status == Match::Silence || phones.is_empty() => return self.status,
            // A teacher's transcription is rejected only if it has few of the phones and much extra
            // speech.
            None => {
                is_little
                    && self.word_slots.iter().map(|own| own.extra.sounds).sum::<f32>() > count / 2.0
            }
            Some(_) if self.word_slots.len() == 2 => is_little || self.fit < LEAST_WORD_FIT,
            Some(_) => self.fit < if is_little { SURE_FIT } else { least_fit },
        };
        if is_other { Match::OtherSpeech } else { Match::Matched }
    }
}

impl<'a> Accent<'a> {
    /// Validates `speech`, and counts its frames or transcribed phones.
    pub fn frames(&self, speech: &Speech<'_>) -> Result<usize> {
        let mut count = 0;
        if let Speech::Frames { scores, width, tokens } = *speech {
            ensure(scores.len() <= MOST_FRAMES.saturating_mul(width), Error::LongRecording)?;
            count = Frames::check(scores, width, tokens)?;
            ensure(tokens.iter().all(|&token| self.is_token(token)), Error::BadIndex)?;
        }
        speech
            .transcription()
            .into_iter()
            .for_each(|text| self.each_sound(text, &mut |_| count += 1));
        ensure(count <= MOST_FRAMES, Error::LongRecording).map(|()| count)
    }

    /// The pack's calibration for `source`, or the default.
    pub fn calibration(&self, source: Source) -> Calibration<'a> {
        self.profile().calibration(source)
    }

    /// Aligns `speech` with `sentence`. This is the first step of [`Accent::assess`].
    pub fn align<'s>(
        &self,
        sentence: &[u8],
        speech: &Speech<'_>,
        mut scratch: &'s mut [u32],
    ) -> Result<Alignment<'s>> {
        let sentence = self.sentence(sentence, &mut |_| Ok(()), &mut scratch)?;
        self.align_parsed(sentence, speech, self.frames(speech)?, scratch)
    }

    /// [`Accent::align`] for a sentence that has been parsed. `count` is the number of frames.
    pub(super) fn align_parsed<'s>(
        &self,
        mut sentence: Sentence<'_, 's>,
        speech: &Speech<'_>,
        count: usize,
        mut scratch: &mut [u32],
    ) -> Result<Alignment<'s>> {
        let (source, mut wrong): (_, &[u8]) = (speech.source(), &[]);
        if matches!(speech, Speech::Marked { .. }) || source == Some(Source::Letters) {
            sentence.slots = memory::retain(sentence.slots, |slot| slot.pronunciation == 0);
        }
        if let Speech::Marked { wrong: marks, .. } = *speech {
            ensure(marks.len() + 1 == sentence.slots.len(), Error::BadShape)?;
            ensure(marks.iter().all(|&mark| mark <= 1), Error::BadSetting)?;
            wrong = marks;
        }
        self.accept_natives(&mut sentence);
        if matches!(source, Some(Source::Frames | Source::Phones)) {
            self.accept_spellings(&mut sentence);
        }
        extra::open(sentence.words, source.is_none());

        let calibration = self.calibration(source.unwrap_or(Source::Phones));
        let fit = match (*speech, speech.transcription()) {
            (Speech::Frames { scores, tokens, .. }, _) => {
                let tempering = tempering_of(scores, tokens, calibration.tempering);
                Some(self.align_frames(&mut sentence, scores, tokens, tempering, scratch)?)
            }
            (_, Some(text)) => {
                let sounds = scratch.carve::<u16>(count)?;
                let mut places = sounds.iter_mut();
                self.each_sound(text, &mut |sound| {
                    places.next().map(|place| *place = sound).assured()
                });
                let frames = Frames::Certain(sounds);
                Some(self.run_trellis(
                    &mut sentence.slots,
                    sentence.words,
                    wrong,
                    frames,
                    scratch,
                )?)
            }
            (_, None) => None,
        };
        if fit.is_none() {
            sentence.slots = keep_likeliest(sentence.slots, false);
        }
        if source != Some(Source::Letters) {
            self.place_letters(&mut sentence);
        }
        let Sentence { slots, words, .. } = sentence;
        for (slot, &mark) in slots.iter_mut().skip(1).zip(wrong) {
            slot.said = slot.said.with_error(mark.into());
        }
        if let Speech::Frames { .. } = speech {
            slots.iter_mut().for_each(|slot| slot.said.weigh_deletion(DELETION_ODDS));
        }
        // An attempt with a mark on each phone is always taken to be the sentence.
        let heard = fit.filter(|_| wrong.is_empty());
        let is_silent = heard.is_some_and(|fit| !fit.has_speech);
        let alignment = Alignment {
            status: if is_silent { Match::Silence } else { Match::Matched },
            fit: fit.map_or(0.0, |fit| fit.log_odds),
            frames: count,
            source,
            slots,
            word_slots: words,
        };
        let status =
            heard.map_or(Match::Matched, |_| alignment.status_under(calibration.least_fit));
        Ok(Alignment { status, ..alignment })
    }

    /// Aligns a recogniser's frames with the phones of a sentence, or with its letters.
    fn align_frames(
        &self,
        sentence: &mut Sentence<'_, '_>,
        scores: &[f32],
        tokens: &[u16],
        tempering: f32,
        mut scratch: &mut [u32],
    ) -> Result<SentenceFit> {
        let align = |slots: &mut &mut [Slot], words: &mut [WordSlot], scratch: &mut [u32]| {
            let wanted = &mut SentenceSounds::default();
            slots.iter().flat_map(|slot| slot.right.sounds).for_each(|sound| wanted.insert(sound));
            self.run_trellis(
                slots,
                words,
                &[],
                Frames::Scored {
                    scores,
                    tokens,
                    blank: blank_column(scores, tokens),
                    wanted,
                    tempering,
                },
                scratch,
            )
        };
        if Units::of_sounds(tokens) == Units::Phones {
            self.accept_nearest(sentence.slots, tokens);
            return align(&mut sentence.slots, sentence.words, scratch);
        }
        let mut letters = self.letter_slots(sentence, tokens, &mut scratch)?;
        let fit = align(&mut letters, sentence.words, scratch)?;
        for Slot { said, .. } in letters.iter_mut().filter(|own| own.right.is(Accepted::INAUDIBLE))
        {
            *said = said.with_error(0.0);
        }
        self.place_letters(sentence);
        self.phones_from_letters(sentence.slots, letters);
        Ok(fit)
    }

    /// Runs forward-backward, writes the posteriors to `slots`, and keeps only the likeliest
    /// pronunciation of each word.
    fn run_trellis(
        &self,
        slots: &mut &mut [Slot],
        words: &mut [WordSlot],
        wrong: &[u8],
        frames: Frames<'_>,
        mut scratch: &mut [u32],
    ) -> Result<SentenceFit> {
        let is_scored = matches!(frames, Frames::Scored { .. });
        let best = frames.best_sounds(scratch.carve(if is_scored { frames.count() } else { 0 })?);
        let mut pass = |slots: &mut [Slot], words: &mut [WordSlot], frames: Frames<'_>| {
            let mut scratch = &mut *scratch;
            let states = self.states(slots, words, wrong, frames.tokens(), &mut scratch)?;
            Ok(Trellis::new(self.profile(), states, frames, scratch)?.run(slots, words))
        };
        // The first pass, which looks for extra speech, uses the greedy CTC output. In tempered frames
        // an extra sound is too easily explained as a blank.
        let sounds = if is_scored { best } else { frames.tokens() };
        if sounds.len() > slots.iter().filter(|slot| slot.pronunciation == 0).count() {
            pass(slots, words, Frames::Certain(sounds))?;
            extra::find(slots, words, None);
        }
        extra::narrow(words);
        let mut fit = pass(slots, words, frames)?;
        fit.log_odds -= extra::cost(words);
        extra::find(slots, words, is_scored.then(|| self.frame_seconds()));
        *slots = keep_likeliest(core::mem::take(slots), true);
        extra::discount_insertions(slots, words);
        measure_margins(slots, &frames);
        Ok(fit)
    }
}

/// Sets the margin of each probable error from the unpruned scores, in the frames between the
/// neighbouring phones. The posterior overstates an error whenever pruning has removed the target.
fn measure_margins(slots: &mut [Slot], frames: &Frames<'_>) {
    let (mut after_previous, mut next) = (0, 0);
    for index in 0..slots.len() {
        let is_anchor = |slot: &Slot| slot.said.is_said() && slot.segment != 0;
        while next <= index || slots.get(next).is_some_and(|slot| !is_anchor(slot)) {
            next += 1;
        }
        let end = slots.get(next).map_or(u32::MAX, |slot| slot.said.frame);
        let mut slot = at(slots, index);
        let Slot { said, right, .. } = &mut slot;
        if index > 0 && said.kept < 0.5 {
            // Limit the search to nearby frames: the stretch around a skipped word may be long, and
            // unrelated to it.
            let start = after_previous.min(end);
            let window = match said.is_said() {
                true => {
                    start.max(said.frame.saturating_sub(MARGIN_FRAMES))
                        ..end.min(said.frame.saturating_add(MARGIN_FRAMES))
                }
                false => start..end.min(start.saturating_add(4 * MARGIN_FRAMES)),
            };
            said.margin = frames.margin(window, &|sound| right.has(sound));
        }
        if right.is(Accepted::INAUDIBLE) {
            said.inserted = -1.0;
        }
        if said.inserted > 0.5 {
            let frame = said.inserted_frame;
            said.inserted_margin =
                frames.margin(frame..frame.saturating_add(1), &|sound| sound == 0);
        }
        after_previous =
            if is_anchor(&slot) { slot.said.frame.saturating_add(1) } else { after_previous };
        memory::set(slots, index, slot);
    }
}

/// Keeps the initial slot and the likeliest pronunciation of each word, and conditions the posteriors on
/// that pronunciation. If `is_heard` is false, it keeps the first pronunciation, with every phone right.
pub(super) fn keep_likeliest(slots: &mut [Slot], is_heard: bool) -> &mut [Slot] {
    let mut rest = &mut *slots;
    while let Some(word) = take(&mut rest, Slot::shares_word) {
        let (mut others, mut best, mut all) = (&mut *word, (0, 0.0), 0.0);
        while let Some([first, ..]) = take(&mut others, Slot::shares_pronunciation) {
            let mass = first.said.kept + first.said.dropped + first.said.replaced;
            best = if mass > best.1 { (first.pronunciation, mass) } else { best };
            all += mass;
        }
        // 1 − `all` is the probability that the word was skipped.
        let scale = 1.0 / (best.1 + (1.0 - all).larger(0.0));
        for slot in word {
            slot.pronunciation = slot.pronunciation.wrapping_sub(best.0);
            match slot.segment {
                _ if !is_heard => {
                    slot.said =
                        PhonePosterior { kept: 1.0, inserted: -1.0, ..PhonePosterior::default() }
                }
                0 => {}
                _ => slot.said.scale(scale),
            }
        }
    }
    memory::retain(slots, |slot| slot.pronunciation == 0)
}
