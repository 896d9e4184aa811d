//! A learner behind its handle, as the coach sees it.

use crate::example::Candidates;
use crate::learner::{About, Learner, Online, Typed};
use core::any::Any;
use core::ptr::NonNull;
use rankle::coach;
use rankle::learn::linear::Bayes;
use rankle::learn::{Observation, Outcome};
use rankle::memory::{Assured, Peel};
use rankle::store::Image;
use rankle::structure::{Example, Shape};
use rankle::{Grammar, Result};

/// A C caller's learner, valid for one call. Borrow it as `&mut` only if it came from [`Person::open_mut`].
pub(super) struct Person(NonNull<dyn Online>);

impl Person {
    pub unsafe fn open(learner: *const Learner) -> Result<Self> {
        Ok(Self(Learner::open(learner)?.into()))
    }

    pub unsafe fn open_mut(learner: *mut Learner) -> Result<Self> {
        Ok(Self(Learner::open_mut(learner)?.into()))
    }

    fn learner(&self) -> &(dyn Online + 'static) {
        // SAFETY: the pointer was checked by `open` or `open_mut` during the current C call.
        unsafe { self.0.as_ref() }
    }
}

impl coach::Person for Person {
    fn start(&self) -> &[f32] {
        let Image { header, mut words, .. } = self.learner().image();
        words.peel(header.constraints).assured()
    }

    fn grammar<'v>(&self, values: &'v mut [f32]) -> Result<Grammar<'v>> {
        let About { theory, noise, .. } = self.learner().about();
        self.learner().values(values)?;
        Grammar::new(theory, values)?.with_noise(noise)
    }

    fn variance(&self, constraint: usize) -> Option<f32> {
        let bayes = (self.learner() as &dyn Any).downcast_ref::<Typed<Bayes>>()?;
        rankle::learn::Method::variance(bayes.method(), bayes.state(), constraint)
    }

    fn examples(&self) -> u64 {
        self.learner().image().header.progress.data
    }

    fn scratch_words(&self, shape: Shape) -> usize {
        self.learner().scratch_words(shape)
    }

    fn learn(
        &mut self,
        example: &dyn Example,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome> {
        // SAFETY: a `Person` that is borrowed mutably came from `open_mut`, during the current C call.
        unsafe { self.0.as_mut() }.observe(&Candidates::Structure(example), observation, scratch)
    }
}
