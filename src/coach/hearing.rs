//! Hearing an attempt: what was said for each target phone, whoever the speaker is.

use super::alignment::Alignment;
use super::frames::Frames;
use super::sentence::take;
use super::sharpness::guess_tempering;
use super::{Accent, Ear, MOST_FRAMES, Said, Slot};
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, words_for};
use crate::{Error, Result, bits};

/// An attempt in which a smaller share of the phones got any sound is not the sentence.
const LEAST_SAID: f32 = 0.3;

/// A CTC recogniser gives a blank for a sound that it cannot place, and so hears far too many
/// deletions. This multiplies their odds among the errors of a phone.
const DELETION: f32 = 0.1;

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
    /// A recogniser's best phones.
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

/// Whether an attempt was one at its sentence. If not, it teaches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Match {
    /// It was.
    Matched = 0,
    /// Nothing was said.
    Silence = 1,
    /// Something else was said.
    OtherSpeech = 2,
}

/// What was heard of an attempt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hearing<'s> {
    /// Whether it was this sentence.
    pub status: Match,
    /// The log odds that it was this sentence, and not any sounds at all.
    pub fit: f32,
    /// How many frames it had, or phones that were heard.
    pub frames: usize,
    /// An empty slot for what was inserted at the start, and then one for each phone of the
    /// likeliest pronunciation of each word.
    pub slots: &'s [Slot],
}

impl<'s> Hearing<'s> {
    /// The slots of each word, after the one that comes before it.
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
}

impl<'a> Accent<'a> {
    /// How many frames `speech` has, if it is sound.
    pub fn frames(&self, speech: &Speech<'_>) -> Result<usize> {
        let mut count = 0;
        match *speech {
            Speech::Frames { scores, width, tokens } => {
                ensure(scores.len() <= MOST_FRAMES.saturating_mul(width), Error::TooLarge)?;
                count = Frames::check(scores, width, tokens)?;
                ensure(tokens.iter().all(|&token| self.is_token(token)), Error::BadIndex)?;
            }
            Speech::Recognised(text)
            | Speech::Heard(text)
            | Speech::Marked { heard: Some(text), .. } => {
                self.each_sound(text, &mut |_| count += 1);
            }
            Speech::Marked { heard: None, .. } => {}
        }
        ensure(count <= MOST_FRAMES, Error::TooLarge).map(|()| count)
    }

    /// How to take `speech`, if it comes from a recogniser.
    pub(super) fn ear(&self, speech: &Speech<'_>) -> Result<Option<Ear<'a>>> {
        match speech {
            Speech::Frames { .. } => self.listener().for_frames().map(Some),
            Speech::Recognised(_) => self.listener().for_phones().map(Some),
            Speech::Heard(_) | Speech::Marked { .. } => Ok(None),
        }
    }

    /// The words of scratch that hearing needs beside its slots.
    pub(super) fn hearing_words(&self, slots: usize, frames: usize) -> usize {
        let sounds = words_for::<u16>(frames).max(bits::words(self.rules.segments()));
        Alignment::words(slots, frames).saturating_add(sounds)
    }

    /// Hears an attempt at `sentence`, as [`Accent::assess`] does first.
    pub fn hear<'s>(
        &self,
        sentence: &[u8],
        speech: &Speech<'_>,
        mut scratch: &'s mut [u32],
    ) -> Result<Hearing<'s>> {
        let slots = self.slots(sentence, &mut |_, _| Ok(()), &mut scratch)?;
        self.listen(slots, speech, self.frames(speech)?, scratch)
    }

    /// [`Accent::hear`], given the slots and the number of frames.
    pub(super) fn listen<'s>(
        &self,
        mut slots: &'s mut [Slot],
        speech: &Speech<'_>,
        count: usize,
        mut scratch: &mut [u32],
    ) -> Result<Hearing<'s>> {
        let mut wrong: &[u8] = &[];
        if let Speech::Marked { wrong: marks, .. } = *speech {
            (slots, wrong) = (memory::retain(slots, |slot| slot.pronunciation == 0), marks);
            ensure(wrong.len() + 2 == slots.len(), Error::BadShape)?;
            ensure(wrong.iter().all(|&mark| mark <= 1), Error::BadSetting)?;
        }
        let ear = self.ear(speech)?.unwrap_or(Ear::PHONES);
        let frames = match *speech {
            Speech::Frames { scores, tokens, .. } => {
                let wanted = scratch.carve(bits::words(self.rules.segments()))?;
                wanted.fill(0);
                slots.iter().for_each(|slot| {
                    bits::insert(wanted, self.audible(slot.segment, tokens).into())
                });
                let tempering = ear.tempering.unwrap_or_else(|| guess_tempering(scores, tokens));
                Some(Frames::Scored { scores, tokens, wanted, tempering })
            }
            Speech::Recognised(text)
            | Speech::Heard(text)
            | Speech::Marked { heard: Some(text), .. } => {
                let sounds = scratch.carve::<u16>(count)?;
                let mut places = sounds.iter_mut();
                self.each_sound(text, &mut |sound| {
                    places.next().map(|place| *place = sound).assured()
                });
                Some(Frames::Certain(sounds))
            }
            Speech::Marked { heard: None, .. } => None,
        };
        let fit = match frames {
            Some(frames) => Some(Alignment::new(self, slots, wrong, frames, scratch)?.run(slots)),
            None => None,
        };
        let slots = settle(slots, fit.is_some());
        for (slot, &mark) in slots.iter_mut().skip(1).zip(wrong) {
            slot.said = slot.said.with_error(mark.into());
        }

        let said: f32 = slots.iter().skip(1).map(|slot| 1.0 - slot.said.dropped).sum();
        // A teacher who marks each phone has heard the sentence.
        let status = match fit.filter(|_| wrong.is_empty()) {
            Some(fit) if !fit.has_speech => Match::Silence,
            Some(fit) if fit.log_odds < ear.least_fit => Match::OtherSpeech,
            Some(_) if said < LEAST_SAID * slots.len().wrapping_sub(1) as f32 => Match::OtherSpeech,
            _ => Match::Matched,
        };
        if let Speech::Frames { tokens, .. } = speech {
            for Slot { segment, said, .. } in &mut *slots {
                said.weigh_deletion(DELETION);
                // What follows may be the rest of a sound that has no token.
                if self.audible(*segment, tokens) != self.rules.plain(*segment) {
                    said.inserted = -1.0;
                }
            }
        }
        Ok(Hearing { status, fit: fit.map_or(0.0, |fit| fit.log_odds), frames: count, slots })
    }
}

/// Keeps the first slot and the likeliest pronunciation of each word, whose posteriors become those
/// given that it was meant. If nothing `is_heard`, that is the first pronunciation.
pub(super) fn settle(slots: &mut [Slot], is_heard: bool) -> &mut [Slot] {
    let mut rest = &mut *slots;
    while let Some(word) = take(&mut rest, Slot::shares_word) {
        let (mut others, mut best, mut all) = (&mut *word, (0, 0.0), 0.0);
        while let Some([first, ..]) = take(&mut others, Slot::shares_pronunciation) {
            let mass = first.said.kept + first.said.dropped + first.said.replaced;
            best = if mass > best.1 { (first.pronunciation, mass) } else { best };
            all += mass;
        }
        // What no pronunciation accounts for is the chance that the word was skipped.
        let scale = 1.0 / (best.1 + (1.0 - all).max(0.0));
        for slot in word {
            slot.pronunciation = slot.pronunciation.wrapping_sub(best.0);
            match slot.segment {
                _ if !is_heard => slot.said = Said { kept: 1.0, inserted: -1.0, ..Said::default() },
                0 => {}
                _ => slot.said.scale(scale),
            }
        }
    }
    let kept = memory::retain(slots, |slot| slot.pronunciation == 0);
    kept.split_last_mut().map(|(_, kept)| kept).assured()
}
