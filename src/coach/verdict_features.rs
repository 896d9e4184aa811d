//! The features from which a logistic model tells whether a listener would mind a phone: what was heard of
//! it, of its word and of its sentence, and what was expected of the person.

use super::flag::Evidence;
use super::word::Site;
use super::{Hearing, Mass, Said, Slot};
use crate::memory::{Assured, at};
use crate::number::Real;

/// What a verdict goes by, or the weight of each. An *excess* is the posterior of an error less the
/// chance that the recogniser hears one there in the population.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct VerdictFeatures {
    /// 1.
    pub constant: f32,
    /// The log odds of an error in the posterior, within 1 to 10,000.
    pub odds: f32,
    /// The same, within 1 to 100.
    pub near_odds: f32,
    /// The posterior of a deletion.
    pub dropped: f32,
    /// The log odds of an error in the population.
    pub population: f32,
    /// That, times the posterior of an error.
    pub heard_population: f32,
    /// The log odds that the recogniser hears an error in the population.
    pub baseline: f32,
    /// How much likelier the error that was heard is among real errors than among the recogniser's.
    pub severity: f32,
    /// The logarithm of that error's share of the recogniser's.
    pub familiarity: f32,
    /// The person's log odds of an error, less the population's.
    pub shift: f32,
    /// The mean shift in the sentence.
    pub sentence_shift: f32,
    /// The excess of the phones beside it in the word.
    pub neighbours: f32,
    /// The mean excess in the rest of the word.
    pub word: f32,
    /// The mean excess in the sentence.
    pub sentence: f32,
    /// How many sounds were inserted beside it.
    pub inserted: f32,
    /// How many were inserted for each phone of the sentence.
    pub sentence_inserted: f32,
    /// The logarithm of the word's length.
    pub length: f32,
    /// From 0 to 1, how clearly one other sound was heard for a consonant.
    pub clear: f32,
    /// The log odds of the phone's own [evidence](super::flag), from −8 up.
    pub evidence: f32,
    /// The mean over the sentence of the chance that each phone's evidence gives.
    pub sentence_evidence: f32,
    /// The same over the rest of the word.
    pub word_evidence: f32,
    /// The logarithm of the seconds for each phone of the sentence, over a native's.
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
    /// In what the recogniser makes of the population.
    pub baseline: &'a [f32],
}

/// The chance of an error that rules do not list, if they have no sound that stands for all others.
const UNLISTED: f32 = 0.03;

/// Hearing's prior is so strong that another sound was plainly heard once it has this posterior.
const CLEAR: f32 = 0.2;

impl Site<'_> {
    /// The chance of any error, listed or not.
    pub fn forecast(&self, shares: &[f32], unnamed: u16) -> f32 {
        let listed = self.error(shares).smaller(1.0);
        if self.allows(unnamed) { listed } else { listed + UNLISTED * (1.0 - listed) }
    }

    /// The likeliest other sound: the one that was heard, or else the one that was expected. An
    /// error that was marked and not transcribed is `unnamed`.
    pub fn instead(&self, said: &Said, person: &[f32], unnamed: u16) -> u16 {
        if said.untold > 0.5 {
            return unnamed;
        }
        let heard =
            Mass::heaviest(said.instead.into_iter().chain([Mass { sound: 0, mass: said.dropped }]));
        if heard.mass > 1e-3 { heard } else { self.likeliest_error(person) }.sound as u16
    }
}

impl VerdictFeatures {
    /// How many there are.
    pub const COUNT: usize = size_of::<Self>() / 4;

    /// All zero.
    pub const NONE: Self = bytemuck::must_cast([0.0f32; Self::COUNT]);

    /// The features in the order of their fields.
    pub fn to_array(self) -> [f32; Self::COUNT] {
        bytemuck::cast(self)
    }

    /// The reverse of [`VerdictFeatures::to_array`].
    pub fn from_array(array: [f32; Self::COUNT]) -> Self {
        bytemuck::cast(array)
    }

    /// The log odds that a listener minds, under these weights.
    pub fn log_odds(self, weights: Self) -> f32 {
        self.to_array().into_iter().zip(weights.to_array()).map(|(own, weight)| own * weight).sum()
    }

    /// The same as a chance.
    pub fn chance(self, weights: Self) -> f32 {
        logistic(self.log_odds(weights))
    }

    /// The features that one phone has by itself.
    pub(super) fn of_phone(
        site: &Site<'_>,
        said: &Said,
        forecasts: Forecasts<'_>,
        unnamed: u16,
        is_vowel: bool,
    ) -> Self {
        let Forecasts { person, population, baseline } = forecasts;
        let [own, usual, overheard] = [person, population, baseline]
            .map(|shares| log_odds(site.forecast(shares, unnamed), 1e-4));
        let share =
            |sound, shares, errors: f32| (site.chance(sound, shares) + 1e-9) / (errors + 1e-6);
        let errors = [population, baseline].map(|shares| site.error(shares));
        // A little of each sum is neutral, so that an error that was hardly heard tells nothing.
        let (mut total, mut severity, mut familiarity) = (1e-4, 1e-4, 2e-5);
        for Mass { sound, mass } in site.divide(said, unnamed).heard {
            if mass > 0.0 && sound != site.input.into() {
                let real = share(sound as u16, population, errors[0]);
                let heard = share(sound as u16, baseline, errors[1]);
                (total, severity, familiarity) =
                    (total + mass, severity + mass * real / heard, familiarity + mass * heard);
            }
        }
        let other = Mass::heaviest(said.instead).mass;
        let clear = (other / CLEAR).smaller(1.0) * other / said.wrong().larger(1e-4);
        Self {
            clear: if is_vowel { 0.0 } else { clear * clear },
            constant: 1.0,
            odds: log_odds(said.wrong(), 1e-4),
            near_odds: log_odds(said.wrong(), 1e-2),
            dropped: said.dropped,
            population: usual,
            heard_population: said.wrong() * usual,
            baseline: overheard,
            severity: Real::ln(severity / total).larger(-5.0).smaller(5.0),
            familiarity: Real::ln(familiarity / total).larger(-8.0),
            shift: own - usual,
            ..Self::NONE
        }
    }

    /// Adds the features that come from the other phones of the word and of the sentence.
    pub(super) fn complete(
        all: &mut [Self],
        evidence: &[[Evidence; 2]],
        hearing: &Hearing<'_>,
        slowness: f32,
    ) {
        for (features, [own, _]) in all.iter_mut().zip(evidence.iter().skip(1)) {
            features.evidence = own.log_odds.larger(-8.0);
        }
        let doubt = |features: &Self| logistic(features.evidence + 2.0);
        let excess = |features: &Self, slot: &Slot| slot.said.wrong() - logistic(features.baseline);
        let inserted = |slot: &Slot| slot.said.inserted.larger(0.0).smaller(1.0);
        let (phones, count) = (hearing.slots.iter().skip(1), all.len() as f32);
        let sentence =
            all.iter().zip(phones).map(|(features, slot)| excess(features, slot)).sum::<f32>()
                / (count + 2.0);
        let sentence_shift = all.iter().map(|features| features.shift).sum::<f32>() / count;
        let sentence_evidence = all.iter().map(doubt).sum::<f32>() / (count + 2.0);
        // What comes before and after the sentence is seldom part of it.
        let inner = hearing.slots.get(1..all.len()).unwrap_or_default();
        let gaps =
            hearing.word_slots.get(1..hearing.word_slots.len().wrapping_sub(1)).unwrap_or_default();
        let extra: f32 = gaps.iter().map(|gap| gap.extra.sounds.smaller(2.0)).sum();
        let sentence_inserted = (inner.iter().map(inserted).sum::<f32>() + extra) / (count + 2.0);

        let mut rest = all;
        for slots in hearing.words() {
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
