//! The verdict on each phone: a logistic model over what was heard and what was expected.

use super::word::Site;
use super::{Ear, Hearing, Mass, Said, Slot};
use crate::memory::{Assured, at};
use crate::number::Real;

/// How one target phone went.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Verdict {
    /// The chance of an error that was forecast for this person, before the attempt was heard.
    pub expected: f32,
    /// The chance that it was wrong, having heard it.
    pub wrong: f32,
    /// The frames that it spans, from the first to the one after the last. If it was dropped, none.
    pub frames: [u32; 2],
    /// Where its word starts and ends in the sentence, in bytes.
    pub span: [u16; 2],
    /// Which word it is in, from 0.
    pub word: u16,
    /// The target. [`Accent::name`](super::Accent::name) names this and the next three.
    pub phone: u16,
    /// The likeliest other sound, or 0 if that is none at all.
    pub instead: u16,
    /// A sound that was inserted before it, or 0. Only the first phone of a word has one.
    pub before: u16,
    /// A sound that was inserted after it, or 0.
    pub after: u16,
    flags: u16,
    /// The chances of an insertion that were forecast before and after it.
    insertion: [f32; 2],
}

const FLAGGED: u16 = 1;
const LEFT_OUT: u16 = 2;

impl Verdict {
    /// Whether to tell the person that it was wrong.
    pub const fn is_flagged(&self) -> bool {
        self.flags & FLAGGED != 0
    }

    /// Whether its whole word was left out.
    pub const fn is_left_out(&self) -> bool {
        self.flags & LEFT_OUT != 0
    }

    /// The verdict on a slot of which nothing has been heard or forecast.
    pub(super) fn on(slot: &Slot) -> Self {
        Self { phone: slot.segment, word: slot.word, span: slot.span, ..Self::default() }
    }

    /// Takes the forecast for a gap before it (0) or after it (1): the chance of an insertion, and its
    /// likeliest sound.
    pub(super) fn expect_insertion(
        &mut self,
        side: usize,
        chance: f32,
        sound: impl FnOnce() -> u16,
    ) {
        self.insertion.get_mut(side).map(|own| *own += chance).assured();
        if chance > 0.5 {
            *if side == 0 { &mut self.before } else { &mut self.after } = sound();
        }
    }
}

/// What a verdict goes by, or the weight of each. An *excess* is the posterior of an error less the
/// chance that the recogniser hears one there in the population.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Cues {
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
}

fn log_odds(chance: f32, least: f32) -> f32 {
    let chance = least.larger(chance).min(1.0 - least);
    Real::ln(chance / (1.0 - chance))
}

fn logistic(log_odds: f32) -> f32 {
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
        let listed = self.error(shares).min(1.0);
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

impl Cues {
    /// How many there are.
    pub const COUNT: usize = size_of::<Self>() / 4;

    /// All zero.
    pub const NONE: Self = Self {
        constant: 0.0,
        odds: 0.0,
        near_odds: 0.0,
        dropped: 0.0,
        population: 0.0,
        heard_population: 0.0,
        baseline: 0.0,
        severity: 0.0,
        familiarity: 0.0,
        shift: 0.0,
        sentence_shift: 0.0,
        neighbours: 0.0,
        word: 0.0,
        sentence: 0.0,
        inserted: 0.0,
        sentence_inserted: 0.0,
        length: 0.0,
        clear: 0.0,
    };

    /// The cues in the order of their fields.
    pub fn to_array(self) -> [f32; Self::COUNT] {
        bytemuck::cast(self)
    }

    /// The reverse of [`Cues::to_array`].
    pub fn from_array(array: [f32; Self::COUNT]) -> Self {
        bytemuck::cast(array)
    }

    /// The chance of an error under these weights.
    pub fn chance(self, weights: Self) -> f32 {
        logistic(
            self.to_array()
                .into_iter()
                .zip(weights.to_array())
                .map(|(cue, weight)| cue * weight)
                .sum(),
        )
    }

    /// The cues that one phone has by itself.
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
        let clear = (other / CLEAR).min(1.0) * other / said.wrong().larger(1e-4);
        Self {
            clear: if is_vowel { 0.0 } else { clear * clear },
            constant: 1.0,
            odds: log_odds(said.wrong(), 1e-4),
            near_odds: log_odds(said.wrong(), 1e-2),
            dropped: said.dropped,
            population: usual,
            heard_population: said.wrong() * usual,
            baseline: overheard,
            severity: Real::ln(severity / total).larger(-5.0).min(5.0),
            familiarity: Real::ln(familiarity / total).larger(-8.0),
            shift: own - usual,
            ..Self::NONE
        }
    }

    /// Adds the cues that come from the other phones of the word and of the sentence.
    pub(super) fn complete(all: &mut [Self], hearing: &Hearing<'_>) {
        let excess = |cues: &Self, slot: &Slot| slot.said.wrong() - logistic(cues.baseline);
        let inserted = |slot: &Slot| slot.said.inserted.larger(0.0).min(1.0);
        let (phones, count) = (hearing.slots.iter().skip(1), all.len() as f32);
        let sentence = all.iter().zip(phones).map(|(cues, slot)| excess(cues, slot)).sum::<f32>()
            / (count + 2.0);
        let sentence_shift = all.iter().map(|cues| cues.shift).sum::<f32>() / count;
        // What comes before and after the sentence is seldom part of it.
        let inner = hearing.slots.get(1..all.len()).unwrap_or_default();
        let sentence_inserted = inner.iter().map(inserted).sum::<f32>() / (count + 2.0);

        let mut rest = all;
        for slots in hearing.words() {
            let (word, phones) =
                (rest.split_off_mut(..slots.len() - 1).assured(), slots.get(1..).assured());
            let (len, total) = (
                word.len() as f32,
                word.iter().zip(phones).map(|(cues, slot)| excess(cues, slot)).sum::<f32>(),
            );
            for index in 0..word.len() {
                let excess = |index: usize| {
                    word.get(index)
                        .zip(phones.get(index))
                        .map_or(0.0, |(cues, slot)| excess(cues, slot))
                };
                let cues = Self {
                    sentence_shift,
                    neighbours: excess(index.wrapping_sub(1)) + excess(index + 1),
                    word: (total - excess(index)) / len,
                    sentence,
                    inserted: slots.iter().skip(index).take(2).map(inserted).sum(),
                    sentence_inserted,
                    length: Real::ln(len),
                    ..at(word, index)
                };
                crate::memory::set(word, index, cues);
            }
        }
    }
}

/// Completes the verdicts from what was heard. A teacher, who has no `ear`, is believed.
pub(super) fn judge(
    verdicts: &mut [Verdict],
    cues: &[Cues],
    hearing: &Hearing<'_>,
    ear: Option<&Ear<'_>>,
) {
    let mut phones = verdicts.iter_mut().zip(cues);
    for slots in hearing.words() {
        let is_left_out = Slot::is_left_out(slots);
        for (slot, (verdict, cues)) in slots.iter().skip(1).zip(&mut phones) {
            verdict.wrong = ear.map_or(slot.said.wrong(), |ear| {
                cues.chance(ear.weights).larger(ear.credence * cues.clear)
            });
            let is_flagged = verdict.wrong >= ear.map_or(0.5, |ear| ear.threshold);
            (verdict.before, verdict.after) = (0, 0);
            verdict.flags = (FLAGGED * u16::from(is_flagged)) | (LEFT_OUT * u16::from(is_left_out));
        }
    }
    place_insertions(verdicts, hearing.slots);
    place_frames(verdicts, hearing);
}

/// A sound between two words goes with the one in which it was more expected.
fn place_insertions(verdicts: &mut [Verdict], slots: &[Slot]) {
    for (index, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.said.inserted > 0.5) {
        let sound = Mass::heaviest(slot.said.insertions).sound as u16;
        let (earlier, later) = verdicts.split_at_mut_checked(index).assured();
        match (earlier.last_mut(), later.first_mut()) {
            (Some(own), Some(next)) if next.insertion[0] > own.insertion[1] => next.before = sound,
            (Some(own), _) => own.after = sound,
            (None, Some(next)) => next.before = sound,
            (None, None) => {}
        }
    }
}

/// CTC tells when a sound begins. It lasts until the next, unless a pause may come between them.
fn place_frames(verdicts: &mut [Verdict], hearing: &Hearing<'_>) {
    let phones = || hearing.slots.iter().skip(1);
    let is_said = |slot: &&Slot| slot.said.dropped <= 0.5;
    let pairs = phones().filter(is_said).zip(phones().filter(is_said).skip(1));
    let within = pairs.filter(|(slot, next)| slot.shares_word(next));
    let (sum, count) = within.fold((0u32, 0u32), |(sum, count), (slot, next)| {
        (sum.saturating_add(next.said.frame.saturating_sub(slot.said.frame)), count + 1)
    });
    let usual = sum.checked_div(count).unwrap_or(1).max(1);
    let (mut next_start, mut next_word) = (hearing.frames as u32, None);
    for (verdict, slot) in verdicts.iter_mut().zip(phones()).rev() {
        verdict.frames = [next_start; 2];
        if is_said(&slot) {
            let start = slot.said.frame.min(next_start.saturating_sub(1));
            let end = if next_word == Some(slot.word) {
                next_start
            } else {
                next_start.min(start.saturating_add(usual))
            };
            (verdict.frames, next_start, next_word) = ([start, end], start, Some(slot.word));
        }
    }
}
