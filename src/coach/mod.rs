//! A pronunciation coach: it hears an attempt at a sentence, judges each sound, and learns the
//! person's accent. `docs/coach.md` is the guide, and `docs/accents.md` has the method.
//!
//! An [`Accent`] is what a pack knows about a group of learners, and a [`Person`] is one of them:
//! any [`Learner`](crate::Learner) of the pack's constraints. An attempt goes through four steps.
//!
//! 1. **Reading** turns the sentence into slots for its phones, and the recogniser's tokens into sounds.
//! 2. **Hearing** aligns the [`Speech`] with the slots under a fixed prior, and gives a posterior for
//!    each. It knows nothing of the person, so their grammar cannot teach itself.
//! 3. The **forecast** comes from the lattice of each word, under the person's grammar and under the
//!    population's. The person then learns from what was heard of that word.
//! 4. The **verdict** flags what was plainly heard, and weighs the forecast only where that is unclear.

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

// Hearing
mod alignment;
mod extra;
mod frames;
mod hearing;
mod lanes;
mod said;
mod sharpness;
mod states;

// Forecasts, and the person
mod forecast;
mod person;
mod practice;
mod sounds;
mod word;

// Verdicts
mod assess;
mod flag;
mod scores;
mod verdict;
mod verdict_features;

// What a pack knows, and what serves until it does
mod calibration;
mod fitted;
mod listener;

pub use assess::{Assessment, Attempt, Needs};
pub use calibration::{Calibration, Source};
pub use english::Phoneme;
pub use flag::{Evidence, Flagging, Place, Rival, RivalFeatures, UNUSUAL};
pub use hearing::{Hearing, Match, Speech};
pub use inventory::is_english;
pub use letters::{grapheme_cost, grapheme_key, letters_of};
pub use lexicon::{LEXICON, SPELLINGS};
pub use listener::{FRAME_SECONDS, LISTENER};
pub use person::Person;
pub use said::{Mass, Said};
pub use scores::{Scores, WordScore};
pub use sharpness::{sharpness, tempering};
pub use slots::{Right, Slot, WordSlot};
pub use sounds::{Position, Sound};
pub use symbols::Symbol;
pub use tokens::{Units, is_silent, is_unnamed, without_position};
pub use verdict::Verdict;
pub use verdict_features::VerdictFeatures;

use crate::generate::Rules;
use crate::store::Pack;
use crate::{Error, Result};
use inventory::English;
use lexicon::Lexicon;
use listener::Listener;

/// The most phones in a sentence, counting each pronunciation of each word.
pub const MOST_PHONES: usize = 4000;
/// The most frames in an attempt, or phones that a recogniser or a teacher heard.
pub const MOST_FRAMES: usize = 16_000;

/// Hearing is quicker in more scratch than it needs. This is enough for most attempts.
pub const AMPLE_SCRATCH_WORDS: usize = 1 << 16;

/// The name of a sound that is none of the others.
const UNNAMED: &core::ffi::CStr = c"?";

/// What a pack knows about a group of learners: their errors, their recogniser and their words.
#[derive(Clone, Copy, Debug)]
pub struct Accent<'a> {
    rules: Rules<'a>,
    /// The sections that a pack may lack, already checked.
    listener: &'a [u8],
    lexicon: &'a [u8],
    spellings: &'a [u8],
    /// Its segment for each phoneme, if its sounds are English's.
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
        let accent = Self::new(Rules::of(pack)?, optional(LISTENER)?, optional(LEXICON)?)?;
        accent.with_spellings(optional(SPELLINGS)?)
    }

    /// Rules with the sections [`LISTENER`] and [`LEXICON`], either of which may be empty.
    pub fn new(rules: Rules<'a>, listener: &'a [u8], lexicon: &'a [u8]) -> Result<Self> {
        Listener::check(listener, &rules)?;
        Lexicon::check(lexicon)?;
        let listed = rules.segment(UNNAMED.to_bytes()).filter(|&segment| segment != 0);
        let unnamed = listed.unwrap_or(rules.segments() as u16);
        Ok(Self { rules, listener, lexicon, spellings: &[], english: English::of(&rules), unnamed })
    }

    /// The same with the section [`SPELLINGS`].
    pub fn with_spellings(self, spellings: &'a [u8]) -> Result<Self> {
        Lexicon::check(spellings).map(|()| Self { spellings, ..self })
    }

    /// Whether its sounds are those of English, so that it knows what natives do with them.
    pub const fn is_english(&self) -> bool {
        self.english.is_some()
    }

    /// How long a frame of its recogniser is.
    pub fn frame_seconds(&self) -> f32 {
        self.listener().frame_seconds()
    }

    /// The sounds, the errors that may be made in them, and the constraints on those.
    pub const fn rules(&self) -> &Rules<'a> {
        &self.rules
    }

    /// Whether it reads written words.
    pub const fn has_lexicon(&self) -> bool {
        !self.lexicon.is_empty()
    }

    /// The name of a sound. That of 0, which is no sound, is empty.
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

    /// The sound `?`, which stands for any that the rules do not list. If they do not list that
    /// either, it is the number after their last.
    pub const fn unnamed(&self) -> u16 {
        self.unnamed
    }

    /// The segment that is spelt so, or else so in capitals, as ARPAbet is.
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

    fn listener(&self) -> Listener<'a> {
        Listener::read(self.listener).unwrap_or_default()
    }
}
