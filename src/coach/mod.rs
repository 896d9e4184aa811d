//! A pronunciation coach: it aligns an attempt with its sentence, judges each phone, and learns the
//! speaker's accent. `docs/coach.md` is the guide, and the crate `rankle-accent` describes the method.
//!
//! An [`Accent`] is what a pack knows about a population of learners. A [`Person`] is one of them: any
//! [`Learner`](crate::Learner) of the pack's constraints. An attempt goes through four steps.
//!
//! 1. **Reading** turns the sentence into one [`Slot`] per phone, and the recogniser's tokens into
//!    sounds.
//! 2. **Alignment** gives each slot a posterior over what was said there. Its prior is the same for
//!    everyone, so that a person's grammar cannot reinforce itself.
//! 3. The **forecast** is the probability of each error under the person's grammar and under the
//!    population's, from each word's lattice. The person's grammar then learns from the posteriors.
//! 4. The **verdict** flags a phone on acoustic evidence, and uses the forecast only in doubtful cases.

// Reading
mod cut;
mod english;
mod inventory;
mod letters;
mod lexicon;
mod sentence;
mod slots;
mod symbols;
mod text;
mod tokens;
mod variants;

// Alignment
mod alignment;
mod extra;
mod frames;
mod lanes;
mod posterior;
mod states;
mod temperature;
mod trellis;

// Forecasts, and the person
mod forecast;
mod person;
mod practice;
mod sounds;
mod word;

// Verdicts
mod assess;
mod flag;
mod linear;
mod scores;
mod verdict;
mod verdict_features;

// What a pack stores about its recogniser, and the defaults for that
mod calibration;
mod fitted;
mod profile;

pub use alignment::{Alignment, Match, Speech};
pub use assess::{Assessment, Attempt, Needs};
pub use calibration::{Calibration, Source};
pub use english::Phoneme;
pub use fitted::UNUSUAL;
pub use flag::{ErrorEvidence, FlagModel, PhoneContext, Rival, RivalFeatures};
pub use inventory::is_english;
pub use letters::{grapheme_cost, grapheme_key, letters_of};
pub use lexicon::{LEXICON, SPELLINGS};
pub use person::Person;
pub use posterior::{PhonePosterior, SoundMass};
pub use profile::{FRAME_SECONDS, PROFILE};
pub use scores::{Scores, WordScore};
pub use slots::{Accepted, Slot, WordSlot};
pub use sounds::{Position, Sound};
pub use symbols::Symbol;
pub use temperature::{sharpness, tempering};
pub use tokens::{Units, is_silent, is_unnamed, without_position};
pub use verdict::Verdict;
pub use verdict_features::VerdictFeatures;

use crate::generate::Rules;
use crate::store::Pack;
use crate::{Error, Result};
use inventory::English;
use lexicon::Lexicon;
use profile::Profile;

/// The maximum number of phones in a sentence, counting every pronunciation of every word.
pub const MOST_PHONES: usize = 4000;
/// The maximum number of frames in an attempt, or of phones in its transcription.
pub const MOST_FRAMES: usize = 16_000;

/// A scratch size, in `u32` words, at which most attempts align without recomputing trellis columns.
pub const AMPLE_SCRATCH_WORDS: usize = 1 << 16;

/// The name of the catch-all sound, which stands for any sound outside the inventory.
const UNNAMED: &core::ffi::CStr = c"?";

/// What a pack knows about a group of learners: their errors, their recogniser and their words.
#[derive(Clone, Copy, Debug)]
pub struct Accent<'a> {
    rules: Rules<'a>,
    /// The validated bytes of the pack's optional sections. Each is empty if the pack lacks it.
    profile: &'a [u8],
    lexicon: &'a [u8],
    spellings: &'a [u8],
    /// The segment of each English phoneme, if the inventory is English.
    english: Option<English>,
    unnamed: u16,
}

impl<'a> Accent<'a> {
    /// Checks the sections of a pack that a coach reads. It must have rules.
    pub fn of(pack: &Pack<'a>) -> Result<Self> {
        let optional = |tag| match pack.section(tag) {
            Err(Error::Absent) => Ok(&[][..]),
            found => found,
        };
        let accent = Self::new(Rules::of(pack)?, optional(PROFILE)?, optional(LEXICON)?)?;
        accent.with_spellings(optional(SPELLINGS)?)
    }

    /// Rules with the sections [`PROFILE`] and [`LEXICON`], either of which may be empty.
    pub fn new(rules: Rules<'a>, profile: &'a [u8], lexicon: &'a [u8]) -> Result<Self> {
        crate::error::ensure(!rules.has_prosody(), Error::Unsupported)?;
        Profile::check(profile, &rules)?;
        Lexicon::check(lexicon)?;
        let listed = rules.segment(UNNAMED.to_bytes()).filter(|&segment| segment != 0);
        let unnamed = listed.unwrap_or(rules.segments() as u16);
        Ok(Self { rules, profile, lexicon, spellings: &[], english: English::of(&rules), unnamed })
    }

    /// Adds the section [`SPELLINGS`].
    pub fn with_spellings(self, spellings: &'a [u8]) -> Result<Self> {
        Lexicon::check(spellings).map(|()| Self { spellings, ..self })
    }

    /// Whether the inventory is English, so that native variants such as weak forms are accepted.
    pub const fn is_english(&self) -> bool {
        self.english.is_some()
    }

    /// The duration of one frame of the recogniser.
    pub fn frame_seconds(&self) -> f32 {
        self.profile().frame_seconds()
    }

    /// The sounds, the errors that may be made in them, and the constraints on those.
    pub const fn rules(&self) -> &Rules<'a> {
        &self.rules
    }

    /// Whether the pack has a lexicon, so that a prompt may be ordinary text.
    pub const fn has_lexicon(&self) -> bool {
        !self.lexicon.is_empty()
    }

    /// The name of a sound. Sound 0 means no sound, and its name is empty.
    pub fn name(&self, sound: u16) -> &'a str {
        let name = self.terminated_name(sound).split_last();
        name.and_then(|(_, name)| str::from_utf8(name).ok()).unwrap_or("?")
    }

    /// [`Accent::name`], with a zero byte after it.
    pub fn terminated_name(&self, sound: u16) -> &'a [u8] {
        match self.rules.names().terminated(sound.into()) {
            [] => inventory::foreign_name(sound).unwrap_or(UNNAMED.to_bytes_with_nul()),
            name => name,
        }
    }

    /// The number of the catch-all sound `?`. If the rules do not list `?`, it is their last number plus
    /// 1.
    pub const fn unnamed(&self) -> u16 {
        self.unnamed
    }

    /// The segment named `spelling`, or else `spelling` in capitals, since ARPAbet names are capitals.
    fn segment(&self, spelling: &[u8]) -> Option<u16> {
        self.rules.segment(spelling).or_else(|| {
            let mut capitals = [0; 4];
            capitals
                .iter_mut()
                .zip(spelling)
                .for_each(|(big, byte)| *big = byte.to_ascii_uppercase());
            self.rules.segment(capitals.get(..spelling.len())?)
        })
    }

    fn profile(&self) -> Profile<'a> {
        Profile::read(self.profile).unwrap_or_default()
    }
}
