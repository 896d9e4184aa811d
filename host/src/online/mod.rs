//! The core's online learners, chosen by name and trained on a [`Dataset`](crate::Dataset).

mod drill;
mod lessons;
mod make;
pub mod objective;
mod turns;

pub use drill::{Checkpoint, Drill, Training};
pub use lessons::Lessons;
pub use make::{Resumed, Settings, begin, give, gla_of, names, resume, takes};
pub use turns::Order;

use crate::Result;
use rankle::learn::{Method, Observation, Outcome, Progress};
use rankle::store::Names;
use rankle::structure::{Example, Shape};
use rankle::{Learner, Start, Theory};
use std::any::Any;

/// A learner of one method, on the heap.
pub type Typed<M> = Learner<M, Vec<u32>>;

/// What a learner is, and how far it has come.
#[derive(Clone, Copy, Debug)]
pub struct About {
    /// Its name.
    pub name: &'static str,
    /// How its values choose.
    pub theory: Theory,
    /// The evaluation noise that it uses now.
    pub noise: f32,
    /// Whether its values, theory and noise tell all about what it predicts.
    pub is_grammar: bool,
    /// Its examples and mistakes.
    pub progress: Progress,
    /// The most bytes that it takes in C.
    pub bytes: usize,
}

/// Any online learner. The calls are those of [`Learner`].
pub trait Online: Any + Send + Sync {
    /// What it is.
    fn about(&self) -> About;
    /// The value of each constraint.
    fn values(&self) -> Vec<f32>;
    /// The words of scratch that any call needs for examples of at most this shape.
    fn scratch_words(&self, shape: Shape) -> usize;
    /// Predicts, then learns.
    fn observe(
        &mut self,
        example: &dyn Example,
        observation: Observation<'_>,
        scratch: &mut [u32],
    ) -> rankle::Result<Outcome>;
    /// Finds the output that it most expects.
    fn predict(
        &self,
        example: &dyn Example,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> rankle::Result<usize>;
    /// Writes the probability of each candidate.
    fn probabilities(
        &self,
        example: &dyn Example,
        shares: &mut [f32],
        scratch: &mut [u32],
    ) -> rankle::Result<()>;
    /// Its snapshot.
    fn save(&self, names: &dyn Names) -> Result<Vec<u8>>;
    /// The most bytes that its snapshot can come to take.
    fn snapshot_size(&self, names: &dyn Names) -> usize;
    /// A learner for a new person, with these changes to the settings, that starts where this one
    /// has arrived.
    fn successor(&self, settings: &Settings<'_>) -> Result<Box<dyn Online>>;
    /// One draw from its generator.
    fn random_bits(&mut self) -> u32;
}

impl dyn Online {
    /// The learner as its own type, for the calls that only one method has.
    pub fn typed<M: Method>(&self) -> Option<&Typed<M>> {
        (self as &dyn Any).downcast_ref()
    }

    /// [`Self::typed`], to change it.
    pub fn typed_mut<M: Method>(&mut self) -> Option<&mut Typed<M>> {
        (self as &mut dyn Any).downcast_mut()
    }
}

impl<M: Method> Online for Typed<M> {
    fn about(&self) -> About {
        let method = self.method();
        About {
            name: method.name(),
            theory: method.theory(),
            noise: self.noise(),
            is_grammar: M::IS_GRAMMAR,
            progress: self.progress(),
            bytes: rankle::learn::HEADER_BYTES
                + size_of::<M>()
                + 4 * method.layout(self.constraints()).words(),
        }
    }

    fn values(&self) -> Vec<f32> {
        let mut values = vec![0.0; self.constraints()];
        self.method().values(self.state(), &mut values);
        values
    }

    fn scratch_words(&self, shape: Shape) -> usize {
        self.scratch_words(shape)
    }

    fn observe(
        &mut self,
        example: &dyn Example,
        observation: Observation<'_>,
        scratch: &mut [u32],
    ) -> rankle::Result<Outcome> {
        self.observe(example, observation, scratch)
    }

    fn predict(
        &self,
        example: &dyn Example,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> rankle::Result<usize> {
        self.predict(example, output, scratch)
    }

    fn probabilities(
        &self,
        example: &dyn Example,
        shares: &mut [f32],
        scratch: &mut [u32],
    ) -> rankle::Result<()> {
        self.probabilities(example, shares, scratch)
    }

    fn save(&self, names: &dyn Names) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.snapshot_size(names)];
        let len = self.save(names, &mut bytes)?;
        bytes.truncate(len);
        Ok(bytes)
    }

    fn snapshot_size(&self, names: &dyn Names) -> usize {
        self.snapshot_size(names)
    }

    fn successor(&self, settings: &Settings<'_>) -> Result<Box<dyn Online>> {
        let method = make::configured(*self.method(), settings)?;
        let mut successor: Box<dyn Online> =
            Box::new(make::on_heap(method, Start::at(&Online::values(self)))?);
        if let Some(gla) = (self as &dyn Online).typed::<rankle::learn::ranking::Gla>() {
            let (factors, fixed) = gla.given()?;
            give(&mut *successor, factors, fixed)?;
        }
        Ok(successor)
    }

    fn random_bits(&mut self) -> u32 {
        self.with_random(rankle::Random::bits)
    }
}
