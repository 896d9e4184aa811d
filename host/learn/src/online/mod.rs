//! The core's online learners, chosen by name and trained on a [`Dataset`](rankle_data::Dataset).

mod examples;
mod make;
mod methods;
pub mod objective;
pub mod outputs;
mod resume;
mod run;
mod settings;
mod turns;

pub use examples::Examples;
pub use make::ignored;
pub use make::{begin, give, gla_of, heeds_costs, steady_plasticity, values};
pub use methods::{Declared, declared, names, takes};
pub use resume::{Model, Resumed, open, resume};
pub use run::{Checkpoint, Run, Training};
pub use settings::{Setting, Settings};
pub use turns::Order;

use rankle::coach::Person;
use rankle::learn::ranking::Gla;
use rankle::learn::{Method, Observation, Outcome, Progress, Value};
use rankle::store::{Carried, Names, Snapshot};
use rankle::structure::{Example, Shape};
use rankle::{Learner, Start, Theory};
use rankle_data::Result;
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
    /// The words that hold what it has learnt.
    pub words: usize,
    /// The path of its method's type, private modules and all.
    pub type_name: &'static str,
}

/// Any online learner. The calls are those of [`Learner`].
pub trait Online: Any + Send + Sync {
    /// What it is.
    fn about(&self) -> About;
    /// The value of one of its settings, if it has that one.
    fn setting(&self, name: &str) -> Option<Value<'_>>;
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
    /// The learner as a device restores it and carries it over.
    fn stored(&mut self) -> &mut dyn rankle::store::Stored;
    /// The most bytes that its snapshot can come to take.
    fn snapshot_size(&self, names: &dyn Names) -> usize;
    /// A new learner of the same method, with these changes to the settings.
    fn anew(&self, settings: &[(&str, Value<'_>)], start: Start<'_>) -> Result<Box<dyn Online>>;
    /// Becomes the learner in `snapshot`, which has the same settings and constraints.
    fn load(&mut self, snapshot: &Snapshot<'_>) -> rankle::Result<()>;
    /// Takes over what the learner in `snapshot` has learnt, under other settings or constraints.
    fn carry_over(
        &mut self,
        snapshot: &Snapshot<'_>,
        names: &[&str],
        origins: &[u32],
    ) -> rankle::Result<Carried>;
    /// One draw from its generator.
    fn random_bits(&mut self) -> u32;
    /// Gives it a new generator.
    fn reseed(&mut self, seed: u64);
    /// The learner as a coach sees it.
    fn person(&mut self) -> &mut dyn Person;
}

impl dyn Online {
    /// A learner for a new person, with these changes to the settings, that starts where this one
    /// has arrived.
    pub fn successor(&self, settings: &[(&str, Value<'_>)]) -> Result<Box<dyn Online>> {
        self.successor_at(settings, &self.values())
    }

    /// [`Self::successor`], starting from other values.
    pub fn successor_at(
        &self,
        settings: &[(&str, Value<'_>)],
        values: &[f32],
    ) -> Result<Box<dyn Online>> {
        let mut successor = self.anew(settings, Start::at(values))?;
        if let Some(gla) = self.typed::<Gla>() {
            let (factors, fixed) = gla.given()?;
            give(&mut *successor, factors, fixed)?;
        }
        Ok(successor)
    }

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
    fn person(&mut self) -> &mut dyn Person {
        self
    }

    fn about(&self) -> About {
        let method = self.method();
        let words = method.layout(self.constraints()).words();
        About {
            name: method.name(),
            theory: method.theory(),
            noise: self.noise(),
            is_grammar: M::IS_GRAMMAR,
            progress: self.progress(),
            bytes: rankle::learn::HEADER_BYTES + size_of::<M>() + 4 * words,
            words,
            type_name: std::any::type_name::<M>(),
        }
    }

    fn setting(&self, name: &str) -> Option<Value<'_>> {
        Some((self.method().setting(name)?.value)(self.method()))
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

    fn stored(&mut self) -> &mut dyn rankle::store::Stored {
        self
    }

    fn snapshot_size(&self, names: &dyn Names) -> usize {
        self.snapshot_size(names)
    }

    fn anew(&self, settings: &[(&str, Value<'_>)], start: Start<'_>) -> Result<Box<dyn Online>> {
        make::on_heap(&*make::configured(self.method(), settings)?, start)
    }

    fn load(&mut self, snapshot: &Snapshot<'_>) -> rankle::Result<()> {
        self.load(snapshot)
    }

    fn carry_over(
        &mut self,
        snapshot: &Snapshot<'_>,
        names: &[&str],
        origins: &[u32],
    ) -> rankle::Result<Carried> {
        self.carry_over(snapshot, &names, origins)
    }

    fn random_bits(&mut self) -> u32 {
        self.with_random(rankle::Random::bits)
    }

    fn reseed(&mut self, seed: u64) {
        self.reseed(seed);
    }
}
