//! The core's online learners, chosen by name and trained on a [`Dataset`](rankle_data::Dataset).

mod examples;
mod make;
mod methods;
pub mod objective;
mod order;
pub mod outputs;
mod resume;
mod run;
mod settings;

pub use examples::Examples;
pub use make::{
    begin, check_takes_costs, configure_gla, gla_of, ignored, steady_plasticity, values,
    wrong_theory,
};
pub use methods::{Declared, declared, facts, names, takes};
pub use order::Order;
pub use resume::{Model, Resumed, open, resume};
pub use run::{Checkpoint, Run, Training};
pub use settings::{Setting, Settings};

use rankle::coach::Person;
use rankle::learn::ranking::Gla;
use rankle::learn::{Facts, Method, Observation, Outcome, Progress, Value};
use rankle::store::{Names, Stored};
use rankle::structure::Example;
use rankle::{Learner, Start, Theory};
use rankle_data::Result;
use std::any::Any;

/// A learner of one method, on the heap.
pub type Typed<M> = Learner<M, Vec<u32>>;

/// A description of a learner.
#[derive(Clone, Copy, Debug)]
pub struct About {
    /// The learner's name, such as `gla`.
    pub name: &'static str,
    /// The theory under which its values pick a winner.
    pub theory: Theory,
    /// The standard deviation of its evaluation noise at this point of its schedule.
    pub noise: f32,
    /// Whether its values, theory and noise fully determine its predictions.
    pub is_grammar: bool,
    /// The method's fixed properties, such as what kind of training set it needs.
    pub facts: Facts,
    /// How many examples it has seen, and how many mistakes it has made.
    pub progress: Progress,
    /// An upper bound on the learner's memory in the C API, in bytes: header + method + state.
    pub bytes: usize,
    /// The size of its state, in 32-bit words.
    pub words: usize,
    /// The full path of its method's type, including private modules.
    pub type_name: &'static str,
}

/// A [`Learner`] of any method. The calls are those of [`Learner`].
pub trait Online: Any + Send + Sync + Stored + Person {
    /// Describes the learner.
    fn about(&self) -> About;
    /// The value of the setting `name`, if the learner has it.
    fn setting(&self, name: &str) -> Option<Value<'_>>;
    /// The value of each constraint.
    fn values(&self) -> Vec<f32>;
    /// Writes the predicted output, and returns its length.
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
    /// A new learner of the same method, with these changes to the settings.
    fn anew(&self, settings: &[(&str, Value<'_>)], start: Start<'_>) -> Result<Box<dyn Online>>;
    /// Draws 32 bits from its random number generator.
    fn random_bits(&mut self) -> u32;
    /// Reseeds its random number generator.
    fn reseed(&mut self, seed: u64);
}

impl dyn Online {
    /// One online step: predicts the output of `example`, then learns from `observation`.
    #[inline]
    pub fn observe(
        &mut self,
        example: &dyn Example,
        observation: Observation<'_>,
        scratch: &mut [u32],
    ) -> rankle::Result<Outcome> {
        self.learn(example, &observation, scratch)
    }

    /// Serialises the learner as a snapshot, with `names` as its constraints' names.
    pub fn save(&self, names: &dyn Names) -> Result<Vec<u8>> {
        let stored: &dyn Stored = self;
        let mut bytes = vec![0; stored.snapshot_size(names)];
        let len = stored.save(names, &mut bytes)?;
        bytes.truncate(len);
        Ok(bytes)
    }

    /// The learner as a [`Stored`], for loading and carrying over snapshots.
    pub fn stored(&mut self) -> &mut dyn Stored {
        self
    }

    /// The learner as a [`Person`], the interface that the pronunciation coach uses.
    pub fn person(&mut self) -> &mut dyn Person {
        self
    }

    /// A new learner of the same method, with these changes to the settings, whose start is this
    /// learner's present values. A GLA keeps its plasticity factors and fixed rankings.
    pub fn successor(&self, settings: &[(&str, Value<'_>)]) -> Result<Box<dyn Online>> {
        self.successor_at(settings, &self.values())
    }

    /// `successor`, starting from other values.
    pub fn successor_at(
        &self,
        settings: &[(&str, Value<'_>)],
        values: &[f32],
    ) -> Result<Box<dyn Online>> {
        let mut successor = self.anew(settings, Start::at(values))?;
        if let Some(gla) = self.typed::<Gla>() {
            let (factors, fixed) = gla.given()?;
            configure_gla(&mut *successor, factors, fixed)?;
        }
        Ok(successor)
    }

    /// Downcasts the learner, if its method is an `M`.
    pub fn typed<M: Method>(&self) -> Option<&Typed<M>> {
        (self as &dyn Any).downcast_ref()
    }

    /// The mutable form of `typed`.
    pub fn typed_mut<M: Method>(&mut self) -> Option<&mut Typed<M>> {
        (self as &mut dyn Any).downcast_mut()
    }
}

impl<M: Method> Online for Typed<M> {
    fn about(&self) -> About {
        let method = self.method();
        let words = method.layout(self.constraints()).words();
        About {
            name: method.name(),
            theory: method.theory(),
            noise: self.noise(),
            is_grammar: M::IS_GRAMMAR,
            facts: method.facts(),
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

    fn anew(&self, settings: &[(&str, Value<'_>)], start: Start<'_>) -> Result<Box<dyn Online>> {
        make::on_heap(&*make::configured(self.method(), settings)?, start)
    }

    fn random_bits(&mut self) -> u32 {
        self.with_random(rankle::Random::bits)
    }

    fn reseed(&mut self, seed: u64) {
        self.reseed(seed);
    }
}
