//! The forecast: the probability of an error at each phone of a word, from the word's lattice.

use super::fitted::SHARED_RISE;
use super::verdict_features::Forecasts;
use super::word::{RecogniserLattice, sites};
use super::{Accent, Calibration, Slot, Verdict, VerdictFeatures};
use crate::bytes::word_at;
use crate::error::ensure;
use crate::generate::{Edits, Generator};
use crate::memory::{self, Assured, Carve, at};
use crate::number::Real;
use crate::structure::Structure;
use crate::structure::lattice::Lattice;
use crate::{Error, Grammar, Random, Result, Theory};

/// The number of samples that estimate the probabilities under a grammar with noise.
const SAMPLES: u32 = 1000;

/// What forecasts are made with: the person's grammar from before the attempt, and the recogniser's
/// calibration.
pub(super) struct Grammars<'a> {
    pub person: Grammar<'a>,
    pub calibration: Option<Calibration<'a>>,
}

/// Writes the marginal probability of each arc to `shares`. Under MaxEnt, it also writes their `scores`.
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

/// Caps the `person`'s probability of an error in a sound: its log odds may exceed the `population`'s by
/// at most `SHARED_RISE` × [`own_errors`](Accent::own_errors). Without the cap, errors in TH would raise
/// the forecast for F, through constraints on all fricatives.
pub(super) fn within_evidence(
    [person, population]: [f32; 2],
    own_errors: impl FnOnce() -> Option<f32>,
) -> f32 {
    let Some(fallen) = (person > population).then(own_errors).flatten() else { return person };
    let odds = population * Real::exp((SHARED_RISE * fallen).smaller(20.0));
    if fallen > 0.0 { person.smaller(odds / (odds + (1.0 - population))) } else { population }
}

impl Accent<'_> {
    /// Σ (starting weight − current weight) over the constraints that name just the sound at `position`
    /// in `word`, or `None` if there are none. It is positive if the person has erred in that sound more
    /// often than forecast.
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

    /// Writes the forecast and the per-phone features of one word, and builds its training example at
    /// the front of `scratch`.
    pub(super) fn forecast_word<'s>(
        &self,
        Grammars { person, calibration }: &Grammars<'_>,
        start: &[f32],
        slots: &[Slot],
        (verdicts, features): (&mut [Verdict], &mut [VerdictFeatures]),
        scratch: &mut &'s mut [u32],
    ) -> Result<WordExample<'s>> {
        ensure(start.len() == self.rules.constraints(), Error::BadShape)?;
        let segments = Slot::segments(slots.get(1..).assured());
        let lattice = Edits::new(&self.rules, &segments).relative().lattice(scratch)?;
        let (parts, is_maxent) = (lattice.arcs().len(), person.theory() == Theory::Maxent);
        let (offsets, likelihoods) = (scratch.carve::<f32>(parts)?, scratch.carve::<f32>(parts)?);
        let mut scratch = &mut **scratch;
        let (own_scores, own) = (scratch.carve::<f32>(parts)?, scratch.carve(parts)?);
        let (usual, recognised) = (scratch.carve(parts)?, scratch.carve(parts)?);

        let population = Grammar::trusted(person.theory(), start, person.noise());
        forecast(person, &lattice, [own_scores, own], scratch)?;
        // Borrow `likelihoods` as a temporary buffer for the population's arc scores.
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
                lattice.expect(offsets, recognised, scratch)?;
                baseline = recognised;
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
            self.arc_likelihoods(&lattice, slots, is_maxent.then_some(own), likelihoods);
            return Ok(WordExample { lattice, recognised: None, likelihoods });
        };
        for ((offset, score), usual) in offsets.iter_mut().zip(&mut *own_scores).zip(&*likelihoods)
        {
            *offset -= gain * usual;
            *score = gain * *score + *offset;
        }
        lattice.expect(own_scores, own, scratch)?;
        self.arc_likelihoods(&lattice, slots, Some(own), likelihoods);
        Ok(WordExample {
            lattice,
            recognised: Some(RecogniserLattice { lattice, gain, offsets }),
            likelihoods,
        })
    }
}

/// One word as an example for a learner.
pub(super) struct WordExample<'s> {
    pub lattice: Lattice<'s>,
    /// The lattice to learn from instead of `lattice`, if the posteriors came from a recogniser.
    pub recognised: Option<RecogniserLattice<'s>>,
    pub likelihoods: &'s [f32],
}
