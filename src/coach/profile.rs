//! The section of a pack that describes its sounds and its recogniser: phonetic features, sample words,
//! graphemes and calibrations. `docs/formats.md` gives the bytes.

use super::{Calibration, Source};
use crate::bytes::{Reader, word_at};
use crate::error::ensure;
use crate::generate::Rules;
use crate::names::{Names, Strings};
use crate::{Error, Result};

/// The tag of the pack section that holds phonetic features, sample words, graphemes and calibrations.
pub const PROFILE: [u8; 4] = *b"LSNR";

/// The feature distance between two sounds if the features of either are unknown.
const UNKNOWN_DISTANCE: u32 = 5;

/// The duration of a recogniser's frame in seconds, unless the pack says otherwise.
pub const FRAME_SECONDS: f32 = 0.02;

/// The contents of a pack's [`PROFILE`] section, read in place.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Profile<'a> {
    /// For each segment, a bit for each phonetic feature that it has, or 0 if they are not known.
    features: &'a [[u8; 4]],
    /// For each segment, typical words that contain it, written as a sentence of phones.
    samples: Strings<'a>,
    /// The calibration for each [`Source`].
    calibrations: [&'a [u8]; 3],
    /// The costs −ln P(letters | sound), sorted by [`grapheme_key`](super::grapheme_key).
    pub graphemes: &'a [[u8; 4]],
    /// The duration of a frame in seconds, as one `f32`, or empty for the default.
    frame: &'a [[u8; 4]],
}

impl<'a> Profile<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let reader = &mut Reader(bytes);
        let (features, samples) = (reader.block()?.as_chunks().0, Strings::read(reader)?);
        let (frames, phones) = (reader.block()?, reader.block()?);
        let calibrations = [frames, phones, reader.optional_block()?];
        let graphemes = reader.optional_block()?.as_chunks().0;
        Ok(Self {
            features,
            samples,
            calibrations,
            graphemes,
            frame: reader.optional_block()?.as_chunks().0,
        })
    }

    pub fn check(bytes: &'a [u8], rules: &Rules<'_>) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let profile = Self::read(bytes)?;
        profile.samples.checked()?;
        ensure((1e-3..=1.0).contains(&profile.frame_seconds()), Error::Corrupt)?;
        let check = |bytes| Calibration::read(bytes, Source::Frames)?.check(rules.constraints());
        profile.calibrations.into_iter().try_for_each(check)
    }

    pub fn calibration(&self, source: Source) -> Calibration<'a> {
        let stored = self.calibrations.get(source as usize).copied().unwrap_or_default();
        Calibration::read(stored, source).unwrap_or(*Calibration::untrained(source))
    }

    pub fn frame_seconds(&self) -> f32 {
        self.frame.first().map_or(FRAME_SECONDS, |&real| f32::from_le_bytes(real))
    }

    #[inline]
    pub fn features(&self, sound: u16) -> u32 {
        word_at(self.features, sound.into())
    }

    /// In how many features two sounds differ.
    pub fn distance(&self, one: u16, other: u16) -> u32 {
        Self::distance_between(self.features(one), self.features(other))
    }

    #[inline(always)]
    pub fn distance_between(one: u32, other: u32) -> u32 {
        if (one != 0) & (other != 0) { (one ^ other).count_ones() } else { UNKNOWN_DISTANCE }
    }

    pub fn sample(&self, sound: u16) -> &[u8] {
        self.samples.name(sound.into())
    }
}
