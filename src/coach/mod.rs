//! A pronunciation coach: it hears an attempt at a sentence, judges each sound, and learns the
//! person's accent. `docs/coach.md` is the guide, and `docs/accents.md` has the method.
//!
//! An [`Accent`] is what a pack knows about a group of learners, and a [`Person`] is one of them:
//! any [`Learner`](crate::Learner) of the pack's constraints. An attempt goes through three steps.
//!
//! 1. **Hearing** aligns the [`Speech`] with the sentence under a bland prior, and gives a posterior
//!    for each target phone. It knows nothing of the person, so their grammar cannot teach itself.
//! 2. The **forecast** comes from the lattice of each word, under the person's grammar and under
//!    the population's. The person then learns from what was heard of that word.
//! 3. The **verdict** weighs the two, in a small logistic model.

mod alignment;
mod assess;
mod frames;
mod hearing;
mod lanes;
mod lexicon;
mod listener;
mod person;
mod said;
mod sentence;
mod sharpness;
mod sounds;
mod tokens;
mod verdict;
mod word;

pub use assess::{Assessment, Attempt, Needs};
pub use hearing::{Hearing, Match, Speech};
pub use lexicon::LEXICON;
pub use listener::{Ear, LISTENER};
pub use person::Person;
pub use said::{Mass, Said};
pub use sentence::Slot;
pub use sharpness::{sharpness, tempering};
pub use sounds::{Position, Sound};
pub use verdict::{Cues, Verdict};

use crate::generate::Rules;
use crate::store::Pack;
use crate::{Error, Result};
use lexicon::Lexicon;
use listener::Listener;

/// The most phones in a sentence, counting each pronunciation of each word.
pub const MOST_PHONES: usize = 300;
/// The most frames in an attempt, or phones that a recogniser or a teacher heard.
pub const MOST_FRAMES: usize = 4000;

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
}

impl<'a> Accent<'a> {
    /// Checks the sections of a pack that a coach reads. It must have rules.
    pub fn of(pack: &Pack<'a>) -> Result<Self> {
        let optional = |tag| match pack.section(tag) {
            Err(Error::Absent) => Ok(&[][..]),
            found => found,
        };
        Self::new(Rules::of(pack)?, optional(LISTENER)?, optional(LEXICON)?)
    }

    /// Rules with the sections [`LISTENER`] and [`LEXICON`], either of which may be empty.
    pub fn new(rules: Rules<'a>, listener: &'a [u8], lexicon: &'a [u8]) -> Result<Self> {
        Listener::check(listener, &rules)?;
        Lexicon::check(lexicon)?;
        Ok(Self { rules, listener, lexicon })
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
        self.rules.names().get(sound.into()).unwrap_or("?")
    }

    /// [`Accent::name`], with a zero byte after it.
    pub fn terminated_name(&self, sound: u16) -> &'a [u8] {
        match self.rules.names().terminated(sound.into()) {
            [] => UNNAMED.to_bytes_with_nul(),
            name => name,
        }
    }

    /// The sound `?`, which stands for any that the rules do not list. If they do not list that
    /// either, it is the number after their last.
    pub fn unnamed(&self) -> u16 {
        let listed = self.rules.segment(UNNAMED.to_bytes()).filter(|&segment| segment != 0);
        listed.unwrap_or(self.rules.segments() as u16)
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
