//! One attempt, from its sentence to its verdicts, and what it teaches.

use super::hearing::settle;
use super::verdict::{self, Forecasts};
use super::word::{Overheard, sites};
use super::{Accent, Cues, Ear, Hearing, Match, Person, Slot, Speech, Verdict};
use crate::bytes::word_at;
use crate::error::ensure;
use crate::generate::{Coach, Edits, Generator, SAMPLES, neediest};
use crate::learn::{Evidence, Observation};
use crate::memory::{self, Assured, Carve, at, words_for};
use crate::names::Names;
use crate::structure::Structure;
use crate::structure::lattice::Lattice;
use crate::{Error, Grammar, Random, Result, Theory};

/// How much an attempt that only a recogniser heard counts, beside one that a teacher heard.
const TRUST: f32 = 0.6;

/// An attempt at a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attempt<'a> {
    /// Written words if the pack has a lexicon, and phones between slashes. Among phones, `|` parts
    /// words and `,` parts the right pronunciations of one. Without a lexicon no slashes are needed.
    pub sentence: &'a [u8],
    /// How it was said.
    pub speech: Speech<'a>,
    /// Whether the person learns from it.
    pub teaches: bool,
}

/// How an attempt went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assessment<'s> {
    /// Whether it was this sentence. If not, it taught nothing, and the verdicts mean little.
    pub status: Match,
    /// A verdict on each phone of the likeliest pronunciation of each word.
    pub verdicts: &'s [Verdict],
    /// What each verdict went by.
    pub cues: &'s [Cues],
}

/// What a sentence takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// The words of scratch.
    pub scratch_words: usize,
    /// The most verdicts.
    pub phones: usize,
}

/// What a sentence takes, so far as it has been read.
#[derive(Default)]
struct Tally {
    slots: usize,
    /// The phones in the longest pronunciation of each earlier word, and of this one.
    phones: usize,
    longest: usize,
    /// The most scratch that one word takes.
    word: usize,
}

impl Tally {
    fn add(
        &mut self,
        accent: &Accent<'_>,
        person: &dyn Person,
        slot: Slot,
        segments: &[u16],
    ) -> Result<()> {
        if slot.pronunciation == 0 {
            self.phones += core::mem::take(&mut self.longest);
        }
        (self.slots, self.longest) =
            (self.slots + segments.len(), self.longest.max(segments.len()));
        let size = Edits::new(&accent.rules, segments).relative().size();
        let (shape, parts) = (size.shape, size.shape.parts);
        let forecasting = parts.saturating_mul(4).saturating_add(Grammar::scratch_words(shape));
        let using =
            forecasting.max(person.scratch_words(shape)).saturating_add(parts.saturating_mul(2));
        self.word = self.word.max(size.words).max(size.kept_words.saturating_add(using));
        Ok(())
    }

    /// The words of scratch beside the slots.
    fn working_words(&self, accent: &Accent<'_>, frames: usize) -> usize {
        let phones = self.phones + self.longest;
        let results = [words_for::<Verdict>(phones), words_for::<Cues>(phones)];
        let judging =
            memory::total([results[0], results[1], accent.rules.constraints(), self.word]);
        judging.max(accent.hearing_words(self.slots + 2, frames))
    }
}

/// The grammars of one attempt. The person's is as it was before the attempt.
pub(super) struct Grammars<'a> {
    pub person: Grammar<'a>,
    ear: Option<Ear<'a>>,
}

/// Writes the probability of each arc, and under MaxEnt its score.
pub(super) fn forecast(
    grammar: &Grammar<'_>,
    lattice: &Lattice<'_>,
    [scores, shares]: [&mut [f32]; 2],
    scratch: &mut [u32],
) -> Result<()> {
    if grammar.theory() != Theory::Maxent {
        return grammar.probabilities(lattice, SAMPLES, &mut Random::new(1), shares, scratch);
    }
    lattice.score(grammar.values(), scores);
    lattice.expect(scores, shares, scratch).map(drop)
}

impl Accent<'_> {
    /// What any call takes for `sentence`, with speech of at most this many frames, or of this many
    /// phones in a transcription.
    pub fn needs(&self, person: &dyn Person, sentence: &[u8], frames: usize) -> Result<Needs> {
        ensure(frames <= super::MOST_FRAMES, Error::TooLarge)?;
        let mut tally = Tally::default();
        self.each_pronunciation(sentence, &mut |slot, segments| {
            tally.add(self, person, slot, segments)
        })?;
        let scratch_words =
            tally.working_words(self, frames).saturating_add(words_for::<Slot>(tally.slots + 2));
        Ok(Needs { scratch_words, phones: tally.phones + tally.longest })
    }

    /// Hears an attempt and judges each of its phones. If it `teaches` and is the sentence, the
    /// person then learns from it. The result lies in `scratch`.
    pub fn assess<'s>(
        &self,
        person: &mut dyn Person,
        attempt: &Attempt<'_>,
        scratch: &'s mut [u32],
    ) -> Result<Assessment<'s>> {
        self.assess_within(person, attempt, usize::MAX, scratch)
    }

    /// [`Accent::assess`], unless the sentence may have more than `most` verdicts.
    #[doc(hidden)]
    pub fn assess_within<'s>(
        &self,
        person: &mut dyn Person,
        &Attempt { sentence, ref speech, teaches }: &Attempt<'_>,
        most: usize,
        mut scratch: &'s mut [u32],
    ) -> Result<Assessment<'s>> {
        let (frames, mut tally) = (self.frames(speech)?, Tally::default());
        let see = &mut |slot, segments: &[u16]| tally.add(self, person, slot, segments);
        let slots = self.slots(sentence, see, &mut scratch)?;
        // Nothing may fail once the first word has taught.
        ensure(tally.phones + tally.longest <= most, Error::ShortBuffer)?;
        ensure(tally.working_words(self, frames) <= scratch.len(), Error::ShortScratch)?;
        let hearing = self.listen(slots, speech, frames, scratch)?;
        self.assess_heard(person, &hearing, self.ear(speech)?, teaches, scratch)
    }

    /// What [`Accent::assess`] does after [`Accent::hear`]. Without an `ear`, a teacher heard it.
    #[doc(hidden)]
    pub fn assess_heard<'s>(
        &self,
        person: &mut dyn Person,
        hearing: &Hearing<'_>,
        ear: Option<Ear<'_>>,
        teaches: bool,
        mut scratch: &'s mut [u32],
    ) -> Result<Assessment<'s>> {
        let (verdicts, cues) = blank_verdicts(hearing, &mut scratch)?;
        let values = scratch.carve(self.rules.constraints())?;
        let grammars = Grammars { person: person.grammar(values)?, ear };
        let (mut next_verdicts, mut next_cues) = (&mut *verdicts, &mut *cues);
        for slots in hearing.words() {
            let (mut scratch, len) = (&mut *scratch, slots.len() - 1);
            let results = (
                next_verdicts.split_off_mut(..len).assured(),
                next_cues.split_off_mut(..len).assured(),
            );
            let word =
                self.forecast_word(&grammars, person.start(), slots, results, &mut scratch)?;
            if teaches && hearing.status == Match::Matched && !Slot::is_skipped(slots) {
                let evidence = Evidence::Likelihoods(word.likelihoods);
                match word.overheard {
                    Some(overheard) => {
                        let weight = TRUST / (overheard.gain * overheard.gain);
                        person.learn(
                            &overheard,
                            &Observation { weight, ..evidence.into() },
                            scratch,
                        )?
                    }
                    None => person.learn(&word.lattice, &evidence.into(), scratch)?,
                };
            }
        }
        Cues::complete(cues, hearing);
        verdict::judge(verdicts, cues, hearing, grammars.ear.as_ref());
        Ok(Assessment { status: hearing.status, verdicts, cues })
    }

    /// What is `expected` of each phone of the first pronunciation of each word of `sentence`, and
    /// the likeliest error as `instead`, and any likely insertion. The result lies in `scratch`.
    pub fn forecast<'s>(
        &self,
        person: &dyn Person,
        sentence: &[u8],
        mut scratch: &'s mut [u32],
    ) -> Result<&'s [Verdict]> {
        let slots = settle(self.slots(sentence, &mut |_, _| Ok(()), &mut scratch)?, false);
        let unheard = Hearing { status: Match::Silence, fit: 0.0, frames: 0, slots };
        let (verdicts, cues) = blank_verdicts(&unheard, &mut scratch)?;
        let grammars = Grammars {
            person: person.grammar(scratch.carve(self.rules.constraints())?)?,
            ear: None,
        };
        let mut next = &mut *verdicts;
        for slots in unheard.words() {
            let results = (next.split_off_mut(..slots.len() - 1).assured(), &mut *cues);
            self.forecast_word(&grammars, person.start(), slots, results, &mut &mut *scratch)?;
        }
        Ok(verdicts)
    }

    /// Fills `order` with the indices of the sentences that this person most needs to practise, and
    /// returns how many. Those with the most errors expected for each of their sounds come first.
    /// It needs a further word of scratch for each sentence.
    pub fn practice(
        &self,
        person: &dyn Person,
        sentences: &dyn Names,
        order: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let coach =
            Coach::new(self.rules, person.grammar(scratch.carve(self.rules.constraints())?)?)?;
        neediest(sentences, order, scratch, &|sentence, scratch| {
            let (mut edits, mut phones) = (0.0, 0);
            self.each_pronunciation(sentence, &mut |slot, segments| {
                if slot.pronunciation == 0 {
                    (edits, phones) =
                        (edits + coach.expected_edits(segments, scratch)?, phones + segments.len());
                }
                Ok(())
            })?;
            Ok((edits, phones))
        })
    }

    /// Writes what is expected of each phone of a word and its own cues, and makes an example of it
    /// at the front of `scratch`.
    fn forecast_word<'s>(
        &self,
        Grammars { person, ear }: &Grammars<'_>,
        start: &[f32],
        slots: &[Slot],
        (verdicts, cues): (&mut [Verdict], &mut [Cues]),
        scratch: &mut &'s mut [u32],
    ) -> Result<Lesson<'s>> {
        ensure(start.len() == self.rules.constraints(), Error::BadShape)?;
        let segments = Slot::segments(slots.get(1..).assured());
        let lattice = Edits::new(&self.rules, &segments).relative().lattice(scratch)?;
        let (parts, is_maxent) = (lattice.arcs().len(), person.theory() == Theory::Maxent);
        let (offsets, likelihoods) = (scratch.carve::<f32>(parts)?, scratch.carve::<f32>(parts)?);
        let mut scratch = &mut **scratch;
        let (own_scores, own) = (scratch.carve::<f32>(parts)?, scratch.carve(parts)?);
        let (usual, overheard) = (scratch.carve(parts)?, scratch.carve(parts)?);

        let population = Grammar::trusted(person.theory(), start, person.noise());
        forecast(person, &lattice, [own_scores, own], scratch)?;
        // Until the word has been weighed, `likelihoods` holds the population's scores.
        forecast(&population, &lattice, [likelihoods, usual], scratch)?;
        let ear = ear.as_ref().filter(|_| is_maxent);
        let mut baseline = &*usual;
        if let Some(Ear { bias, .. }) = ear {
            memory::copy(likelihoods, offsets);
            if !bias.is_empty() {
                for (arc, score) in offsets.iter_mut().enumerate() {
                    lattice.each_mark(arc, |constraint, mark| {
                        *score -= mark * f32::from_bits(word_at(bias, constraint))
                    });
                }
                lattice.expect(offsets, overheard, scratch)?;
                baseline = overheard;
            }
        }

        let (forecasts, unnamed) =
            (Forecasts { person: own, population: usual, baseline }, self.unnamed());
        for site in sites(&lattice) {
            let (said, phone) = (at(slots, site.position).said, site.position.saturating_sub(1));
            let Some((verdict, cues)) = verdicts.get_mut(phone).zip(cues.get_mut(phone)) else {
                continue;
            };
            if site.input == 0 {
                let sound = || site.likeliest_error(own).sound as u16;
                verdict.expect_insertion(site.position.min(1), site.error(own), sound);
            } else {
                (verdict.expected, verdict.instead) =
                    (site.forecast(own, unnamed), site.instead(&said, own, unnamed));
                *cues = Cues::of_phone(
                    &site,
                    &said,
                    forecasts,
                    unnamed,
                    self.rules.is_vowel(site.input),
                );
            }
        }

        // A recogniser hears the person as far from its baseline as they are from the population.
        let Some(&Ear { gain, .. }) = ear else {
            self.weigh(&lattice, slots, is_maxent.then_some(own), likelihoods);
            return Ok(Lesson { lattice, overheard: None, likelihoods });
        };
        for ((offset, score), usual) in offsets.iter_mut().zip(&mut *own_scores).zip(&*likelihoods)
        {
            *offset -= gain * usual;
            *score = gain * *score + *offset;
        }
        lattice.expect(own_scores, own, scratch)?;
        self.weigh(&lattice, slots, Some(own), likelihoods);
        Ok(Lesson { lattice, overheard: Some(Overheard { lattice, gain, offsets }), likelihoods })
    }
}

/// One word as an example for a learner.
struct Lesson<'s> {
    lattice: Lattice<'s>,
    /// The lattice to learn from instead, if it was a recogniser that heard the word.
    overheard: Option<Overheard<'s>>,
    likelihoods: &'s [f32],
}

fn blank_verdicts<'s>(
    hearing: &Hearing<'_>,
    scratch: &mut &'s mut [u32],
) -> Result<(&'s mut [Verdict], &'s mut [Cues])> {
    let phones = hearing.slots.get(1..).assured();
    let (verdicts, cues) = (scratch.carve(phones.len())?, scratch.carve(phones.len())?);
    verdicts.iter_mut().zip(phones).for_each(|(verdict, slot)| *verdict = Verdict::on(slot));
    cues.fill(Cues::NONE);
    Ok((verdicts, cues))
}
