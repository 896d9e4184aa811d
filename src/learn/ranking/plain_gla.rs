//! Boersma's GLA and nothing more, for the smallest firmware.

use super::{Gla, Rule};
use crate::error::ensure;
use crate::grammar::Theory;
use crate::learn::{Evidence, Layout, Method, Observation, Outcome, StateMut, Value, const_sizes};
use crate::structure::{Example, Shape};
use crate::{Error, Result};

/// A [`Gla`] that takes only Stochastic OT with noise, the rule `symmetric-all`, and tableaux without
/// hidden structure. Anything else is [`Error::Unsupported`].
///
/// Its snapshots and results are bit for bit those of a [`Gla`], in about half the code. Carrying over uses
/// the code of [`Gla`].
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct PlainGla(pub Gla);

impl PlainGla {
    /// The state's layout, which is the same as a [`Gla`]'s.
    pub const fn layout(&self, constraints: usize) -> Layout {
        self.0.layout(constraints)
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        self.0.scratch_words(shape)
    }
}

impl Method for PlainGla {
    const DEFAULTS: &[Self] = &[Self(Gla::DEFAULT)];
    const PLAIN_QUERIES: bool = true;

    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn set(&mut self, setting: &str, value: Value<'_>) -> Result<()> {
        self.0.set(setting, value)
    }

    fn check(&self, constraints: usize) -> Result<()> {
        let Self(gla) = self;
        gla.check(constraints)?;
        let noisy = gla.schedule.stages().iter().all(|stage| stage.noise > 0.0);
        ensure(
            noisy && gla.theory == Theory::Ot && gla.rule == Rule::SymmetricAll,
            Error::Unsupported,
        )
    }

    const_sizes!();

    fn theory(&self) -> Theory {
        Theory::Ot
    }

    fn noise(&self, data: u64) -> f32 {
        self.0.noise(data)
    }

    fn samples(&self) -> u32 {
        self.0.samples
    }

    fn begin(&self, state: StateMut<'_>) {
        self.0.begin(state);
    }

    #[inline(always)]
    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome> {
        let (Some(tableau), Some(&[heard])) = (example.tableau(), observation.evidence.output())
        else {
            return Err(Error::Unsupported);
        };
        self.0.learn::<_, true>(state, &tableau, &Evidence::Candidate(heard), scratch)
    }
}
