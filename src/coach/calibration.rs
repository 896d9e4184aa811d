//! The calibration of one kind of recogniser output, and how a pack stores it.

use super::{FlagModel, RivalFeatures, VerdictFeatures, fitted};
use crate::bytes::{Reader, Writer, word_at};
use crate::error::ensure;
use crate::{Error, Result};

/// A kind of a recogniser's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The posteriors of a CTC model of phones.
    Frames,
    /// A recogniser's 1-best transcription, as a string of phones without scores.
    Phones,
    /// The posteriors of a CTC model of letters.
    Letters,
}

/// The parameters that turn one [`Source`] into verdicts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration<'a> {
    /// The inverse temperature, which multiplies the frames' log posteriors. If `None`, it is estimated
    /// from each attempt.
    pub tempering: Option<f32>,
    /// The score of what the recogniser reports = baseline + `gain` × (person − population).
    pub gain: f32,
    /// An attempt whose [`Alignment::fit`](super::Alignment::fit) is lower is taken for another
    /// sentence.
    pub least_fit: f32,
    /// A doubtful phone is flagged if the probability of an error is at least this.
    pub threshold: f32,
    /// The weight of each feature in the verdict.
    pub weights: VerdictFeatures,
    /// For each constraint, an `f32`: its weight when fitted to the recogniser's output, minus its
    /// weight when fitted to the true errors. Empty means all 0.
    pub bias: &'a [[u8; 4]],
    /// The model of the acoustic evidence for an error.
    pub flagging: FlagModel<'a>,
}

/// Reads a block of at most `N` `f32`s, and pads it with 0.
fn reals<const N: usize>(block: &[u8]) -> Result<[f32; N]> {
    let stored = block.as_chunks().0;
    ensure(stored.len() <= N, Error::NewerVersion)?;
    Ok(core::array::from_fn(|index| f32::from_bits(word_at(stored, index))))
}

impl<'a> Calibration<'a> {
    /// The default calibration, for a pack that was not trained on this `source`.
    pub const fn untrained(source: Source) -> &'static Calibration<'static> {
        match source {
            Source::Frames => &fitted::FRAMES,
            Source::Phones => &fitted::PHONES,
            Source::Letters => &fitted::LETTERS,
        }
    }

    pub(super) fn read(bytes: &'a [u8], source: Source) -> Result<Self> {
        let untrained = *Self::untrained(source);
        if bytes.is_empty() {
            return Ok(untrained);
        }
        let mut reader = Reader(bytes);
        let [tempering, gain, least_fit, threshold, _] = reals(reader.bytes(20)?)?;
        let weights = VerdictFeatures::from_array(reals(reader.block()?)?);
        let bias = reader.block()?.as_chunks().0;
        let flagging = match reader.optional_block()? {
            [] => untrained.flagging,
            phone => FlagModel {
                phone: RivalFeatures::from_array(reals(phone)?),
                gap: RivalFeatures::from_array(reals(reader.block()?)?),
                usual: reader.block()?.as_chunks().0,
            },
        };
        let tempering = Some(tempering).filter(|&tempering| tempering != 0.0);
        Ok(Self { tempering, gain, least_fit, threshold, weights, bias, flagging })
    }

    pub(super) fn check(&self, constraints: usize) -> Result<()> {
        let FlagModel { phone, gap, usual } = self.flagging;
        let stored = self.bias.iter().chain(usual.iter().skip(1).step_by(2));
        let mut numbers = stored
            .map(|&real| f32::from_le_bytes(real))
            .chain([self.least_fit, self.threshold])
            .chain(self.weights.to_array())
            .chain([phone, gap].into_iter().flat_map(RivalFeatures::to_array));
        let factors = [self.gain, self.tempering.unwrap_or(1.0)];
        let is_sound = factors.iter().all(|factor| (0.01..=100.0).contains(factor))
            && numbers.all(|number| number.abs() < 1e6)
            && (self.bias.is_empty() || self.bias.len() == constraints);
        ensure(is_sound, Error::Corrupt)
    }

    /// Writes the calibration in the form that `read` reads.
    pub fn write(&self, writer: &mut Writer<'_>) {
        let write = |reals: &[f32], writer: &mut Writer<'_>| {
            reals.iter().for_each(|real| writer.word(real.to_bits()))
        };
        write(
            &[self.tempering.unwrap_or(0.0), self.gain, self.least_fit, self.threshold, 0.0],
            writer,
        );
        writer.block(|writer| write(&self.weights.to_array(), writer));
        writer.sized(self.bias.as_flattened());
        for weights in [self.flagging.phone, self.flagging.gap] {
            writer.block(|writer| write(&weights.to_array(), writer));
        }
        writer.sized(self.flagging.usual.as_flattened());
    }
}
