//! What a pack knows about hearing: which sounds are alike, and how far to trust its recogniser.
//! `docs/formats.md` gives the bytes.

use super::Cues;
use crate::bytes::{Reader, Writer, word_at};
use crate::error::ensure;
use crate::generate::Rules;
use crate::names::{Names, Strings};
use crate::{Error, Result};

/// The section of a pack that holds the listener.
pub const LISTENER: [u8; 4] = *b"LSNR";

/// How to take one kind of a recogniser's output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ear<'a> {
    /// What multiplies the scores of frames. Without it, that is guessed from each attempt.
    pub tempering: Option<f32>,
    /// By how much a person's distance from the population is multiplied in what the recogniser hears.
    pub gain: f32,
    /// The least [`Hearing::fit`](super::Hearing::fit) of an attempt at the right sentence.
    pub least_fit: f32,
    /// The chance of an error from which a phone is flagged.
    pub threshold: f32,
    /// The least chance of an error where another consonant was [`Cues::clear`]. Until labels show how
    /// often a recogniser mishears, it is given the benefit of the doubt.
    pub credence: f32,
    /// The weight of each cue in the verdict.
    pub weights: Cues,
    /// For each constraint, a real: its weight in what the recogniser makes of the population, less
    /// its weight in the population. Without any, the two are the same.
    pub bias: &'a [[u8; 4]],
}

impl<'a> Ear<'a> {
    /// For frames, until a pack knows better. The weights were fitted to the training speakers of
    /// speechocean762 (Zhang et al. 2021) and the `hama` recogniser, and rounded.
    pub const FRAMES: Self = Self {
        tempering: None,
        gain: 1.0,
        credence: 0.45,
        least_fit: -4.5,
        threshold: 0.27,
        weights: Cues {
            constant: -3.5,
            near_odds: 0.4,
            dropped: 0.5,
            shift: 0.25,
            sentence_shift: 1.6,
            neighbours: 0.8,
            word: 0.6,
            sentence: 2.8,
            inserted: 3.0,
            length: 0.9,
            ..Cues::NONE
        },
        bias: &[],
    };

    /// For best phones, until a pack knows better. It supposes a recogniser that hears about half of
    /// all errors and reports about as many as there are, mostly ones that are common.
    pub const PHONES: Self = Self {
        tempering: None,
        gain: 1.5,
        credence: 0.0,
        least_fit: -4.5,
        threshold: 0.27,
        weights: Cues {
            constant: 0.0,
            near_odds: 0.15,
            population: 0.8,
            heard_population: -0.35,
            shift: 0.8,
            ..Cues::NONE
        },
        bias: &[],
    };

    fn read(bytes: &'a [u8], default: Self) -> Result<Self> {
        if bytes.is_empty() {
            return Ok(default);
        }
        let mut reader = Reader(bytes);
        let mut real = || reader.word().map(f32::from_bits);
        let tempering = Some(real()?).filter(|&tempering| tempering != 0.0);
        let (gain, least_fit, threshold, credence) = (real()?, real()?, real()?, real()?);
        let (stored, bias) = (reader.block()?.as_chunks().0, reader.block()?.as_chunks().0);
        ensure(stored.len() <= Cues::COUNT, Error::NewerVersion)?;
        let weights =
            Cues::from_array(core::array::from_fn(|cue| f32::from_bits(word_at(stored, cue))));
        Ok(Self { tempering, gain, least_fit, threshold, credence, weights, bias })
    }

    fn check(&self, constraints: usize) -> Result<()> {
        let numbers = [self.least_fit, self.threshold].into_iter().chain(self.weights.to_array());
        let mut numbers = numbers.chain(self.bias.iter().map(|&real| f32::from_le_bytes(real)));
        let is_sound = [self.gain, self.tempering.unwrap_or(1.0)]
            .iter()
            .all(|factor| (0.01..=100.0).contains(factor))
            && (0.0..=1.0).contains(&self.credence)
            && numbers.all(|number| number.abs() < 1e6)
            && (self.bias.is_empty() || self.bias.len() == constraints);
        ensure(is_sound, Error::Corrupt)
    }

    /// Writes the body of its block.
    pub fn write(&self, writer: &mut Writer<'_>) {
        let real = |real: f32, writer: &mut Writer<'_>| writer.word(real.to_bits());
        [self.tempering.unwrap_or(0.0), self.gain, self.least_fit, self.threshold, self.credence]
            .into_iter()
            .for_each(|number| real(number, writer));
        writer.block(|writer| {
            self.weights.to_array().into_iter().for_each(|weight| real(weight, writer))
        });
        writer.sized(self.bias.as_flattened());
    }
}

/// The section, divided.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Listener<'a> {
    /// For each segment, a bit for each phonetic feature that it has, or 0 if they are not known.
    features: &'a [[u8; 4]],
    /// For each segment, a sentence of typical words that have it.
    samples: Strings<'a>,
    frames: &'a [u8],
    phones: &'a [u8],
}

impl<'a> Listener<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let reader = &mut Reader(bytes);
        let (features, samples) = (reader.block()?.as_chunks().0, Strings::read(reader)?);
        Ok(Self { features, samples, frames: reader.block()?, phones: reader.block()? })
    }

    pub fn check(bytes: &'a [u8], rules: &Rules<'_>) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let Self { samples, frames, phones, .. } = Self::read(bytes)?;
        samples.checked()?;
        [frames, phones]
            .into_iter()
            .try_for_each(|ear| Ear::read(ear, Ear::FRAMES)?.check(rules.constraints()))
    }

    pub fn for_frames(&self) -> Result<Ear<'a>> {
        Ear::read(self.frames, Ear::FRAMES)
    }

    pub fn for_phones(&self) -> Result<Ear<'a>> {
        Ear::read(self.phones, Ear::PHONES)
    }

    #[inline]
    pub fn features(&self, sound: u16) -> u32 {
        word_at(self.features, sound.into())
    }

    pub fn sample(&self, sound: u16) -> &[u8] {
        self.samples.name(sound.into())
    }
}
