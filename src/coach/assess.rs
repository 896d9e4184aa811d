//! One attempt, from its sentence to its verdicts, and what it teaches.

use super::alignment::Alignment;
use super::flag;
use super::forecast::Grammars;
use super::hearing::settle;
use super::sentence::Entry;
use super::{
    Accent, Calibration, Hearing, Match, Person, Scores, Slot, Speech, Verdict, VerdictFeatures,
    WordScore, WordSlot, scores, verdict,
};
use crate::error::ensure;
use crate::generate::{Edits, Generator};
use crate::learn::{Evidence, Observation};
use crate::memory::{self, Assured, Carve, at, words_for};
use crate::{Error, Grammar, Result};

/// How much an attempt that only a recogniser heard counts, beside one that a teacher heard.
const TRUST: f32 = 0.6;

/// An attempt at a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attempt<'a> {
    /// Written words if the pack has a lexicon, phones between slashes, and `[word](/phones/)` for both.
    /// Among phones, `|` parts words and `,` parts the right pronunciations of one. Without a lexicon no
    /// slashes are needed.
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
    /// A verdict on each phone of the likeliest pronunciation of each word that is judged.
    pub verdicts: &'s [Verdict],
    /// Each word of the sentence, judged or not.
    pub words: &'s [WordScore],
    /// The frames of each stretch of speech that is not the sentence: the first, and the one after the last.
    pub extra: &'s [[u32; 2]],
    /// The scores of the whole.
    pub scores: Scores,
    /// What each verdict went by.
    pub features: &'s [VerdictFeatures],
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
    words: usize,
    slots: usize,
    /// The phones that may be written in two tokens.
    halves: usize,
    /// The bytes of the written words, which have no more letters than that.
    letters: usize,
    /// The phones in the longest pronunciation of each earlier word, and of this one.
    phones: usize,
    longest: usize,
    /// The most scratch that the lattice of one word takes.
    lattice: usize,
}

impl Tally {
    fn add(&mut self, accent: &Accent<'_>, person: &dyn Person, entry: Entry<'_>) -> Result<()> {
        let Entry { word, pronunciation, segments, .. } = entry;
        if pronunciation == 0 {
            self.phones += core::mem::take(&mut self.longest);
            self.letters += if word.is_written != 0 { word.range().len() } else { 0 };
            self.words += 1;
        }
        (self.slots, self.longest) =
            (self.slots + segments.len(), self.longest.max(segments.len()));
        self.halves += segments.iter().filter(|&&segment| accent.has_halves(segment)).count();
        let size = Edits::new(&accent.rules, segments).relative().size();
        let (shape, parts) = (size.shape, size.shape.parts);
        let forecasting = parts.saturating_mul(4).saturating_add(Grammar::scratch_words(shape));
        let using =
            forecasting.max(person.scratch_words(shape)).saturating_add(parts.saturating_mul(2));
        self.lattice = self.lattice.max(size.words).max(size.kept_words.saturating_add(using));
        Ok(())
    }

    /// The words of scratch that the sentence itself takes.
    const fn sentence_words(&self) -> usize {
        words_for::<Slot>(self.slots + 1).saturating_add(words_for::<WordSlot>(self.words + 1))
    }

    /// The words of scratch beside those.
    fn working_words(&self, accent: &Accent<'_>, frames: usize) -> usize {
        let phones = self.phones + self.longest;
        let judging = memory::total([
            words_for::<Verdict>(phones),
            words_for::<VerdictFeatures>(phones),
            words_for::<WordScore>(self.words),
            words_for::<[u32; 2]>(self.words + 1),
            words_for::<[flag::Evidence; 2]>(phones + 1)
                .max(accent.rules.constraints().saturating_add(self.lattice)),
        ]);
        // Besides these, there is a state for each gap between words, for the start and for the end.
        let aligning = |states: usize| {
            Alignment::words(states + self.words + 3, frames)
                .saturating_add(words_for::<u16>(frames))
        };
        let sounds = aligning(self.slots + self.halves);
        let letters = aligning(self.letters).saturating_add(words_for::<Slot>(self.letters + 1));
        judging.max(sounds).max(letters)
    }
}

impl Accent<'_> {
    /// What any call takes for `sentence`, with speech of at most this many frames, or of this many
    /// phones in a transcription.
    pub fn needs(&self, person: &dyn Person, sentence: &[u8], frames: usize) -> Result<Needs> {
        ensure(frames <= super::MOST_FRAMES, Error::LongRecording)?;
        let mut tally = Tally::default();
        self.each_entry(sentence, &mut |entry| tally.add(self, person, entry))?;
        let scratch_words =
            tally.working_words(self, frames).saturating_add(tally.sentence_words());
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
        let sentence =
            self.sentence(sentence, &mut |entry| tally.add(self, person, entry), &mut scratch)?;
        // Nothing may fail once the first word has taught.
        ensure(tally.phones + tally.longest <= most, Error::ShortBuffer)?;
        ensure(tally.working_words(self, frames) <= scratch.len(), Error::ShortScratch)?;
        let hearing = self.listen(sentence, speech, frames, scratch)?;
        let calibration = hearing.source.map(|source| self.calibration(source));
        self.assess_heard(person, &hearing, calibration, teaches, scratch)
    }

    /// What [`Accent::assess`] does after [`Accent::hear`]. Without a `calibration`, a teacher heard it.
    #[doc(hidden)]
    pub fn assess_heard<'s>(
        &self,
        person: &mut dyn Person,
        hearing: &Hearing<'_>,
        calibration: Option<Calibration<'_>>,
        teaches: bool,
        mut scratch: &'s mut [u32],
    ) -> Result<Assessment<'s>> {
        let (verdicts, features) = blank_verdicts(hearing, &mut scratch)?;
        let gaps = hearing.word_slots.len();
        let (words, extra) = (scratch.carve(gaps.saturating_sub(1))?, scratch.carve(gaps)?);
        let teaches = teaches && hearing.status == Match::Matched;
        self.go_through_words(
            person,
            hearing,
            calibration,
            teaches,
            (verdicts, features),
            scratch,
        )?;

        let evidence = scratch.carve(hearing.slots.len())?;
        let Calibration { flagging, least_fit, .. } =
            calibration.unwrap_or(*Calibration::untrained(super::Source::Phones));
        evidence
            .iter_mut()
            .zip(self.evidence(hearing, &flagging))
            .for_each(|(place, own)| *place = own);
        let pace = scores::Pace::of(hearing, self.frame_seconds());
        VerdictFeatures::complete(
            features,
            evidence,
            hearing,
            pace.map_or(0.0, |pace| pace.slowness),
        );
        verdict::judge(verdicts, features, evidence, hearing, calibration.as_ref());
        Ok(Assessment {
            status: hearing.status,
            scores: scores::score(verdicts, hearing, least_fit, pace, words),
            extra: super::extra::spans(hearing, verdicts, extra),
            verdicts,
            words,
            features,
        })
    }

    /// Writes what is expected of each word as the person was before the attempt, and if it `teaches`
    /// lets them learn from what was heard of it.
    fn go_through_words(
        &self,
        person: &mut dyn Person,
        hearing: &Hearing<'_>,
        calibration: Option<Calibration<'_>>,
        teaches: bool,
        (mut verdicts, mut features): (&mut [Verdict], &mut [VerdictFeatures]),
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let values = scratch.carve(self.rules.constraints())?;
        let grammars = Grammars { person: person.grammar(values)?, calibration };
        for slots in hearing.words() {
            let (mut scratch, len) = (&mut *scratch, slots.len() - 1);
            let results =
                (verdicts.split_off_mut(..len).assured(), features.split_off_mut(..len).assured());
            let word =
                self.forecast_word(&grammars, person.start(), slots, results, &mut scratch)?;
            if teaches && !Slot::is_skipped(slots) {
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
        Ok(())
    }

    /// What is `expected` of each phone of the first pronunciation of each word of `sentence`, and
    /// the likeliest error as `instead`, and any likely insertion. The result lies in `scratch`.
    pub fn forecast<'s>(
        &self,
        person: &dyn Person,
        sentence: &[u8],
        mut scratch: &'s mut [u32],
    ) -> Result<&'s [Verdict]> {
        let mut sentence = self.sentence(sentence, &mut |_| Ok(()), &mut scratch)?;
        sentence.slots = settle(sentence.slots, false);
        self.place_letters(&mut sentence);
        let (slots, word_slots) = (&*sentence.slots, &*sentence.words);
        let unheard = Hearing {
            status: Match::Silence,
            fit: 0.0,
            frames: 0,
            source: None,
            slots,
            word_slots,
        };
        let (verdicts, features) = blank_verdicts(&unheard, &mut scratch)?;
        let values = scratch.carve(self.rules.constraints())?;
        let grammars = Grammars { person: person.grammar(values)?, calibration: None };
        let mut next = &mut *verdicts;
        for slots in unheard.words() {
            let results = (next.split_off_mut(..slots.len() - 1).assured(), &mut *features);
            self.forecast_word(&grammars, person.start(), slots, results, &mut &mut *scratch)?;
        }
        Ok(verdicts)
    }
}

fn blank_verdicts<'s>(
    hearing: &Hearing<'_>,
    scratch: &mut &'s mut [u32],
) -> Result<(&'s mut [Verdict], &'s mut [VerdictFeatures])> {
    let phones = hearing.slots.get(1..).assured();
    let (verdicts, features) = (scratch.carve(phones.len())?, scratch.carve(phones.len())?);
    for (verdict, slot) in verdicts.iter_mut().zip(phones) {
        *verdict = Verdict::on(slot, at(hearing.word_slots, slot.word.into()).span);
    }
    features.fill(VerdictFeatures::NONE);
    Ok((verdicts, features))
}
