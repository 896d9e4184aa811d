//! The features of the logistic model that predicts whether a listener would mark a phone wrong. They
//! describe the phone, its word, its sentence and the forecast for the person.

use super::fitted::{CLEAR_SUBSTITUTE, UNLISTED_ERROR};
use super::flag::ErrorEvidence;
use super::word::Site;
use super::{Alignment, PhonePosterior, Slot, SoundMass};
use crate::memory::{Assured, at};
use crate::number::Real;

/// One phone's features for predicting whether a listener would mark it wrong. Also used for the weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct VerdictFeatures {
    /// 1.
    pub constant: f32,
    /// The posterior log odds of an error, clamped to ±ln 10,000.
    pub odds: f32,
    /// The posterior log odds of an error, clamped to ±ln 100.
    pub near_odds: f32,
    /// The posterior of a deletion.
    pub dropped: f32,
    /// The log odds of an error in the population.
    pub population: f32,
    /// `population` × the posterior of an error.
    pub heard_population: f32,
    /// The log odds that the recogniser hears an error in the population.
    pub baseline: f32,
    /// ln of P(this error | a real error) / P(this error | the recogniser reports one), averaged over
    /// the posterior.
    pub severity: f32,
    /// ln P(this error | the recogniser reports one), averaged over the posterior.
    pub familiarity: f32,
    /// The person's log odds of an error, less the population's.
    pub shift: f32,
    /// The mean of `shift` over the phones of the sentence.
    pub sentence_shift: f32,
    /// The sum of (posterior of an error − logistic(`baseline`)) over the adjacent phones in the word.
    pub neighbours: f32,
    /// Σ (posterior of an error − logistic(`baseline`)) over the word's other phones / the word's length.
    pub word: f32,
    /// Σ (posterior of an error − logistic(`baseline`)) over the sentence / (its number of phones + 2).
    pub sentence: f32,
    /// The expected number of sounds inserted just before and just after the phone, at most 1 on each side.
    pub inserted: f32,
    /// The expected number of sounds inserted within the sentence / (its number of phones + 2).
    pub sentence_inserted: f32,
    /// ln(the number of phones in the word).
    pub length: f32,
    /// From 0 to 1, how clearly one other sound was heard for a consonant.
    pub clear: f32,
    /// The log odds of an error from the phone's acoustic [evidence](super::ErrorEvidence), with a floor of −8.
    pub evidence: f32,
    /// Σ logistic(`evidence` + 2) over the sentence / (its number of phones + 2).
    pub sentence_evidence: f32,
    /// Σ logistic(`evidence` + 2) over the word's other phones / the word's length.
    pub word_evidence: f32,
    /// ln(the sentence's seconds per phone / a native's), or 0 if it is faster.
    pub slowness: f32,
}

fn log_odds(chance: f32, least: f32) -> f32 {
    let chance = least.larger(chance).smaller(1.0 - least);
    Real::ln(chance / (1.0 - chance))
}

pub(super) fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + Real::exp(-log_odds))
}

/// The probability of each arc of a word.
#[derive(Clone, Copy)]
pub(super) struct Forecasts<'a> {
    pub person: &'a [f32],
    pub population: &'a [f32],
    /// The arc probabilities under the grammar fitted to the recogniser's output for the population.
    pub baseline: &'a [f32],
}

impl Site<'_> {
    /// The probability of any error here, given the arc probabilities `shares`. If the rules have no
    /// catch-all sound, `UNLISTED_ERROR` is allowed for errors that they do not list.
    pub fn forecast(&self, shares: &[f32], unnamed: u16) -> f32 {
        let listed = self.error(shares).smaller(1.0);
        if self.allows(unnamed) { listed } else { listed + UNLISTED_ERROR * (1.0 - listed) }
    }

    /// The substitute to report: the likeliest in the posterior, or if that has none, the likeliest in
    /// the `person`'s forecast. An error that a teacher marked but did not transcribe is `unnamed`.
    pub fn instead(&self, said: &PhonePosterior, person: &[f32], unnamed: u16) -> u16 {
        if said.untold > 0.5 {
            return unnamed;
        }
        let heard = SoundMass::heaviest(
            said.instead.into_iter().chain([SoundMass { sound: 0, mass: said.dropped }]),
        );
        if heard.mass > 1e-3 { heard } else { self.likeliest_error(person) }.sound as u16
    }
}

super::linear::feature_vector!(VerdictFeatures);

impl VerdictFeatures {
    /// The logistic function of [`VerdictFeatures::log_odds`].
    pub fn chance(self, weights: Self) -> f32 {
        logistic(self.log_odds(weights))
    }

    /// Computes the features that depend on this phone alone. [`VerdictFeatures::complete`] adds the rest.
    pub(super) fn of_phone(
        site: &Site<'_>,
        said: &PhonePosterior,
        forecasts: Forecasts<'_>,
        unnamed: u16,
        is_vowel: bool,
    ) -> Self {
        let Forecasts { person, population, baseline } = forecasts;
        let [own, usual, recognised] = [person, population, baseline]
            .map(|shares| log_odds(site.forecast(shares, unnamed), 1e-4));
        let share =
            |sound, shares, errors: f32| (site.chance(sound, shares) + 1e-9) / (errors + 1e-6);
        let errors = [population, baseline].map(|shares| site.error(shares));
        // Start each sum with a small pseudo-count, so that a negligible posterior gives neutral
        // features.
        let (mut total, mut severity, mut familiarity) = (1e-4, 1e-4, 2e-5);
        for SoundMass { sound, mass } in site.project(said, unnamed).heard {
            if mass > 0.0 && sound != site.input.into() {
                let real = share(sound as u16, population, errors[0]);
                let heard = share(sound as u16, baseline, errors[1]);
                (total, severity, familiarity) =
                    (total + mass, severity + mass * real / heard, familiarity + mass * heard);
            }
        }
        let other = SoundMass::heaviest(said.instead).mass;
        let clear = (other / CLEAR_SUBSTITUTE).smaller(1.0) * other / said.wrong().larger(1e-4);
        Self {
            clear: if is_vowel { 0.0 } else { clear * clear },
            constant: 1.0,
            odds: log_odds(said.wrong(), 1e-4),
            near_odds: log_odds(said.wrong(), 1e-2),
            dropped: said.dropped,
            population: usual,
            heard_population: said.wrong() * usual,
            baseline: recognised,
            severity: Real::ln(severity / total).larger(-5.0).smaller(5.0),
            familiarity: Real::ln(familiarity / total).larger(-8.0),
            shift: own - usual,
            ..Self::NONE
        }
    }

    /// Adds the features that come from the other phones of the word and of the sentence.
    pub(super) fn complete(
        all: &mut [Self],
        evidence: &[[ErrorEvidence; 2]],
        alignment: &Alignment<'_>,
        slowness: f32,
    ) {
        for (features, [own, _]) in all.iter_mut().zip(evidence.iter().skip(1)) {
            features.evidence = own.log_odds.larger(-8.0);
        }
        let doubt = |features: &Self| logistic(features.evidence + 2.0);
        let excess = |features: &Self, slot: &Slot| slot.said.wrong() - logistic(features.baseline);
        let inserted = |slot: &Slot| slot.said.inserted.larger(0.0).smaller(1.0);
        let (phones, count) = (alignment.slots.iter().skip(1), all.len() as f32);
        let sentence =
            all.iter().zip(phones).map(|(features, slot)| excess(features, slot)).sum::<f32>()
                / (count + 2.0);
        let sentence_shift = all.iter().map(|features| features.shift).sum::<f32>() / count;
        let sentence_evidence = all.iter().map(doubt).sum::<f32>() / (count + 2.0);
        // Count only inner insertions: sounds before the first phone and after the last are mostly
        // noise.
        let inner = alignment.slots.get(1..all.len()).unwrap_or_default();
        let gaps = alignment
            .word_slots
            .get(1..alignment.word_slots.len().wrapping_sub(1))
            .unwrap_or_default();
        let extra: f32 = gaps.iter().map(|gap| gap.extra.sounds.smaller(2.0)).sum();
        let sentence_inserted = (inner.iter().map(inserted).sum::<f32>() + extra) / (count + 2.0);

        let mut rest = all;
        for slots in alignment.words() {
            let (word, phones) =
                (rest.split_off_mut(..slots.len() - 1).assured(), slots.get(1..).assured());
            let (len, total) = (
                word.len() as f32,
                word.iter().zip(phones).map(|(features, slot)| excess(features, slot)).sum::<f32>(),
            );
            let word_doubt: f32 = word.iter().map(doubt).sum();
            for index in 0..word.len() {
                let excess = |index: usize| {
                    word.get(index)
                        .zip(phones.get(index))
                        .map_or(0.0, |(features, slot)| excess(features, slot))
                };
                let features = Self {
                    sentence_shift,
                    neighbours: excess(index.wrapping_sub(1)) + excess(index + 1),
                    word: (total - excess(index)) / len,
                    sentence,
                    inserted: slots.iter().skip(index).take(2).map(inserted).sum(),
                    sentence_inserted,
                    length: Real::ln(len),
                    sentence_evidence,
                    word_evidence: (word_doubt - doubt(&at(word, index))) / len,
                    slowness,
                    ..at(word, index)
                };
                crate::memory::set(word, index, features);
            }
        }
    }
}
