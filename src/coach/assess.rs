//! The whole of assessing an attempt: alignment, forecasts, learning, verdicts and scores.

use super::alignment::keep_likeliest;
use super::fitted::RECOGNISER_WEIGHT;
use super::flag;
use super::forecast::Grammars;
use super::sentence::Entry;
use super::trellis::Trellis;
use super::{
    Accent, Alignment, Calibration, Match, Person, Scores, Slot, Speech, Verdict, VerdictFeatures,
    WordScore, WordSlot, scores, verdict,
};
use crate::error::ensure;
use crate::generate::{Edits, Generator};
use crate::learn::{Evidence, Observation};
use crate::memory::{self, Assured, Carve, at, words_for};
use crate::{Error, Grammar, Result};

/// An attempt at a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attempt<'a> {
    /// The prompt, as written words (if the pack has a lexicon), as `/phones/`, or as
    /// `[word](/phones/)`. Among phones, `|` separates words, and `,` separates alternative
    /// pronunciations of a word. Without a lexicon, the slashes may be left out.
    pub sentence: &'a [u8],
    /// The recogniser's output for the attempt, or a teacher's transcription or marks.
    pub speech: Speech<'a>,
    /// Whether to update the person's grammar from this attempt.
    pub teaches: bool,
}

/// How an attempt went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assessment<'s> {
    /// Whether the speech was this sentence. If not, nothing was learnt, and the verdicts are
    /// unreliable.
    pub status: Match,
    /// A verdict on each phone of the likeliest pronunciation of each word that is judged.
    pub verdicts: &'s [Verdict],
    /// Each word of the sentence, judged or not.
    pub words: &'s [WordScore],
    /// The frame range [start, end) of each stretch of extra speech, such as a false start or "um".
    pub extra: &'s [[u32; 2]],
    /// The scores of the whole sentence.
    pub scores: Scores,
    /// The features from which each verdict was computed.
    pub features: &'s [VerdictFeatures],
}

/// The memory that a sentence needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// The size of the scratch buffer, in `u32` words.
    pub scratch_words: usize,
    /// An upper bound on the number of verdicts: one for each phone of each word's longest pronunciation.
    pub phones: usize,
}

/// Running counts over the pronunciations of a sentence, from which its [`Needs`] follow.
#[derive(Default)]
struct SentenceSize {
    words: usize,
    slots: usize,
    /// The number of phones that a recogniser may write as two tokens, as `a` `ɪ` for `aɪ`.
    halves: usize,
    /// The total bytes of the written words, as an upper bound on their letters.
    letters: usize,
    /// `phones` sums the longest pronunciation of each earlier word. `longest` is that of the current
    /// word.
    phones: usize,
    longest: usize,
    /// The scratch words needed to build and use the largest lattice of any one word.
    lattice: usize,
}

impl SentenceSize {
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

    /// The words of scratch for the sentence's slots.
    const fn sentence_words(&self) -> usize {
        words_for::<Slot>(self.slots + 1).saturating_add(words_for::<WordSlot>(self.words + 1))
    }

    /// The scratch words needed beyond `sentence_words`: the larger of the needs of aligning and of judging.
    fn working_words(&self, accent: &Accent<'_>, frames: usize) -> usize {
        let phones = self.phones + self.longest;
        let judging = memory::total([
            words_for::<Verdict>(phones),
            words_for::<VerdictFeatures>(phones),
            words_for::<WordScore>(self.words),
            words_for::<[u32; 2]>(self.words + 1),
            words_for::<[flag::ErrorEvidence; 2]>(phones + 1)
                .max(accent.rules.constraints().saturating_add(self.lattice)),
        ]);
        // Add a state for each gap between words, one for the start and one for the end.
        let aligning = |states: usize| {
            Trellis::words(states + self.words + 3, frames).saturating_add(words_for::<u16>(frames))
        };
        let sounds = aligning(self.slots + self.halves);
        let letters = aligning(self.letters).saturating_add(words_for::<Slot>(self.letters + 1));
        judging.max(sounds).max(letters)
    }
}

impl Accent<'_> {
    /// The memory that any call needs for `sentence`, if the speech has at most `frames` frames or
    /// transcribed phones.
    pub fn needs(&self, person: &dyn Person, sentence: &[u8], frames: usize) -> Result<Needs> {
        ensure(frames <= super::MOST_FRAMES, Error::LongRecording)?;
        let mut sizes = SentenceSize::default();
        self.each_entry(sentence, &mut |entry| sizes.add(self, person, entry))?;
        let scratch_words =
            sizes.working_words(self, frames).saturating_add(sizes.sentence_words());
        Ok(Needs { scratch_words, phones: sizes.phones + sizes.longest })
    }

    /// Aligns an attempt and judges each of its phones. If `attempt.teaches` and the speech matches the
    /// sentence, `person` then learns from it. The result lies in `scratch`.
    pub fn assess<'s>(
        &self,
        person: &mut dyn Person,
        attempt: &Attempt<'_>,
        scratch: &'s mut [u32],
    ) -> Result<Assessment<'s>> {
        self.assess_within(person, attempt, usize::MAX, scratch)
    }

    /// [`Accent::assess`], but fails with [`Error::ShortBuffer`] if there may be more than `most`
    /// verdicts.
    #[doc(hidden)]
    pub fn assess_within<'s>(
        &self,
        person: &mut dyn Person,
        &Attempt { sentence, ref speech, teaches }: &Attempt<'_>,
        most: usize,
        mut scratch: &'s mut [u32],
    ) -> Result<Assessment<'s>> {
        let (frames, mut sizes) = (self.frames(speech)?, SentenceSize::default());
        let sentence =
            self.sentence(sentence, &mut |entry| sizes.add(self, person, entry), &mut scratch)?;
        // Check all sizes first, so that an error cannot leave the person's grammar half updated.
        ensure(sizes.phones + sizes.longest <= most, Error::ShortBuffer)?;
        ensure(sizes.working_words(self, frames) <= scratch.len(), Error::ShortScratch)?;
        let alignment = self.align_parsed(sentence, speech, frames, scratch)?;
        let calibration = alignment.source.map(|source| self.calibration(source));
        self.assess_aligned(person, &alignment, calibration, teaches, scratch)
    }

    /// The steps of [`Accent::assess`] after [`Accent::align`]. `calibration` is `None` for a teacher's
    /// input.
    #[doc(hidden)]
    pub fn assess_aligned<'s>(
        &self,
        person: &mut dyn Person,
        alignment: &Alignment<'_>,
        calibration: Option<Calibration<'_>>,
        teaches: bool,
        mut scratch: &'s mut [u32],
    ) -> Result<Assessment<'s>> {
        let (verdicts, features) = blank_verdicts(alignment, &mut scratch)?;
        let gaps = alignment.word_slots.len();
        let (words, extra) = (scratch.carve(gaps.saturating_sub(1))?, scratch.carve(gaps)?);
        let teaches = teaches && alignment.status == Match::Matched;
        self.forecast_and_learn(
            person,
            alignment,
            calibration,
            teaches,
            (verdicts, features),
            scratch,
        )?;

        let evidence = scratch.carve(alignment.slots.len())?;
        let Calibration { flagging, least_fit, .. } =
            calibration.unwrap_or(*Calibration::untrained(super::Source::Phones));
        evidence
            .iter_mut()
            .zip(self.evidence(alignment, &flagging))
            .for_each(|(place, own)| *place = own);
        let pace = scores::Pace::of(alignment, self.frame_seconds());
        VerdictFeatures::complete(
            features,
            evidence,
            alignment,
            pace.map_or(0.0, |pace| pace.slowness),
        );
        verdict::judge(verdicts, features, evidence, alignment, calibration.as_ref());
        Ok(Assessment {
            status: alignment.status,
            scores: scores::score(verdicts, alignment, least_fit, pace, words),
            extra: super::extra::spans(alignment, verdicts, extra),
            verdicts,
            words,
            features,
        })
    }

    /// For each word, writes the forecast under the person's grammar as it was before the attempt. If
    /// `teaches`, the person then learns from that word's posteriors.
    fn forecast_and_learn(
        &self,
        person: &mut dyn Person,
        alignment: &Alignment<'_>,
        calibration: Option<Calibration<'_>>,
        teaches: bool,
        (mut verdicts, mut features): (&mut [Verdict], &mut [VerdictFeatures]),
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let values = scratch.carve(self.rules.constraints())?;
        let grammars = Grammars { person: person.grammar(values)?, calibration };
        for slots in alignment.words() {
            let (mut scratch, len) = (&mut *scratch, slots.len() - 1);
            let results =
                (verdicts.split_off_mut(..len).assured(), features.split_off_mut(..len).assured());
            let word =
                self.forecast_word(&grammars, person.start(), slots, results, &mut scratch)?;
            if teaches && !Slot::is_skipped(slots) {
                let evidence = Evidence::Likelihoods(word.likelihoods);
                match word.recognised {
                    Some(recognised) => {
                        let weight = RECOGNISER_WEIGHT / (recognised.gain * recognised.gain);
                        person.learn(
                            &recognised,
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

    /// Forecasts the errors in `sentence` without any speech, for the first pronunciation of each word.
    /// Each verdict has the probability of an error in `expected`, the likeliest error in `instead`, and
    /// any likely insertion. The result lies in `scratch`.
    pub fn forecast<'s>(
        &self,
        person: &dyn Person,
        sentence: &[u8],
        mut scratch: &'s mut [u32],
    ) -> Result<&'s [Verdict]> {
        let mut sentence = self.sentence(sentence, &mut |_| Ok(()), &mut scratch)?;
        sentence.slots = keep_likeliest(sentence.slots, false);
        self.place_letters(&mut sentence);
        let (slots, word_slots) = (&*sentence.slots, &*sentence.words);
        let unheard = Alignment {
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
    alignment: &Alignment<'_>,
    scratch: &mut &'s mut [u32],
) -> Result<(&'s mut [Verdict], &'s mut [VerdictFeatures])> {
    let phones = alignment.slots.get(1..).assured();
    let (verdicts, features) = (scratch.carve(phones.len())?, scratch.carve(phones.len())?);
    for (verdict, slot) in verdicts.iter_mut().zip(phones) {
        *verdict = Verdict::on(slot, at(alignment.word_slots, slot.word.into()).span);
    }
    features.fill(VerdictFeatures::NONE);
    Ok((verdicts, features))
}
