//! What a coach asks of one person's learner.

use crate::learn::{Method, Observation, Outcome};
use crate::structure::{Example, Shape};
use crate::{Grammar, Learner, Result};

/// One person's learner, whatever its method.
pub trait Person {
    /// The learner's initial constraint values, which are the population's.
    fn start(&self) -> &[f32];

    /// The learner's current grammar. Its constraint values are written to `values`.
    fn grammar<'v>(&self, values: &'v mut [f32]) -> Result<Grammar<'v>>;

    /// The posterior variance of the value of `constraint`, if the learner tracks variances.
    fn variance(&self, constraint: usize) -> Option<f32>;

    /// How many examples it has learnt from.
    fn examples(&self) -> u64;

    /// See [`Learner::scratch_words`].
    fn scratch_words(&self, shape: Shape) -> usize;

    /// See [`Learner::observe`].
    fn learn(
        &mut self,
        example: &dyn Example,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome>;
}

impl<M: Method, W: AsRef<[u32]> + AsMut<[u32]>> Person for Learner<M, W> {
    fn start(&self) -> &[f32] {
        self.state().start
    }

    fn grammar<'v>(&self, values: &'v mut [f32]) -> Result<Grammar<'v>> {
        self.values(values)?;
        Ok(Grammar::trusted(self.method().theory(), values, self.noise()))
    }

    fn variance(&self, constraint: usize) -> Option<f32> {
        self.method().variance(self.state(), constraint)
    }

    fn examples(&self) -> u64 {
        self.progress().data
    }

    fn scratch_words(&self, shape: Shape) -> usize {
        self.scratch_words(shape)
    }

    fn learn(
        &mut self,
        example: &dyn Example,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome> {
        self.study(example, observation, scratch)
    }
}
