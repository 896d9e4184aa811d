//! What is expected of each phone of a word, from its lattice under the person's grammar.

use super::verdict_features::Forecasts;
use super::word::{Overheard, sites};
use super::{Accent, Calibration, Slot, Verdict, VerdictFeatures};
use crate::bytes::word_at;
use crate::error::ensure;
use crate::generate::{Edits, Generator};
use crate::memory::{self, Assured, Carve, at};
use crate::number::Real;
use crate::structure::Structure;
use crate::structure::lattice::Lattice;
use crate::{Error, Grammar, Random, Result, Theory};

/// How many utterances estimate the chances under a grammar with noise.
const SAMPLES: u32 = 1000;
/// A sound's log odds of an error rise at most this many times as far as its own constraints have fallen.
const SHARED_RISE: f32 = 30.0;

/// The grammars of one attempt. The person's is as it was before the attempt.
pub(super) struct Grammars<'a> {
    pub person: Grammar<'a>,
    pub calibration: Option<Calibration<'a>>,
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

/// The `person`'s chance of an error in a sound, but above the `population`'s only as far as their
/// [errors in that very sound](Accent::own_errors) bear out. Constraints on classes would let errors in TH raise F.
pub(super) fn within_evidence(
    [person, population]: [f32; 2],
    own_errors: impl FnOnce() -> Option<f32>,
) -> f32 {
    let Some(fallen) = (person > population).then(own_errors).flatten() else { return person };
    let odds = population * Real::exp((SHARED_RISE * fallen).smaller(20.0));
    if fallen > 0.0 { person.smaller(odds / (odds + (1.0 - population))) } else { population }
}

impl Accent<'_> {
    /// How far the constraints on just the sound at `position` in `word` have fallen from their start, if it
    /// has any. It is above 0 if the person has got that sound wrong in such places more often than was
    /// expected of them.
    pub(super) fn own_errors(
        &self,
        word: &[u16],
        position: usize,
        weights: &[f32],
        start: &[f32],
    ) -> Option<f32> {
        let mut fallen = None;
        self.rules.each_own_constraint(word, position, &mut |own| {
            *fallen.get_or_insert(0.0) += at(start, own) - at(weights, own);
        });
        fallen
    }

    /// Writes what is expected of each phone of a word and its own features, and makes an example of it
    /// at the front of `scratch`.
    pub(super) fn forecast_word<'s>(
        &self,
        Grammars { person, calibration }: &Grammars<'_>,
        start: &[f32],
        slots: &[Slot],
        (verdicts, features): (&mut [Verdict], &mut [VerdictFeatures]),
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
        let calibration = calibration.as_ref().filter(|_| is_maxent);
        let mut baseline = &*usual;
        if let Some(Calibration { bias, .. }) = calibration {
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
            let Some((verdict, features)) = verdicts.get_mut(phone).zip(features.get_mut(phone))
            else {
                continue;
            };
            if site.input == 0 {
                let sound = || site.likeliest_error(own).sound as u16;
                verdict.expect_insertion(site.position.min(1), site.error(own), sound);
            } else {
                let chances = [&*own, &*usual].map(|shares| site.forecast(shares, unnamed));
                verdict.expected = within_evidence(chances, || {
                    self.own_errors(&segments, phone, person.values(), start)
                });
                verdict.instead = site.instead(&said, own, unnamed);
                *features = VerdictFeatures::of_phone(
                    &site,
                    &said,
                    forecasts,
                    unnamed,
                    self.rules.is_vowel(site.input),
                );
            }
        }

        // The score of what the recogniser reports = baseline + gain × (person − population).
        let Some(&Calibration { gain, .. }) = calibration else {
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
pub(super) struct Lesson<'s> {
    pub lattice: Lattice<'s>,
    /// The lattice to learn from instead, if it was a recogniser that heard the word.
    pub overheard: Option<Overheard<'s>>,
    pub likelihoods: &'s [f32],
}
