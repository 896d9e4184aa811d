//! What every learner shares: its memory, its counters, and the checks around its method.

use super::{Kind, MOST_WORDS, Method, Observation, Outcome, State, StateMut};
use crate::error::{ensure, ensure_finite};
use crate::memory::{self, Assured, Carve, Peel};
use crate::number::Random;
use crate::structure::{Example, Shape};
use crate::{Error, Result};

/// Where a new learner starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start<'a> {
    constraints: usize,
    values: Option<&'a [f32]>,
    seed: u64,
}

impl<'a> Start<'a> {
    /// Starts all constraints at one value: 100 for a ranking, 0 for weights.
    pub const fn flat(constraints: usize) -> Self {
        Self { constraints, values: None, seed: 1 }
    }

    /// Starts at `values`, which has one for each constraint.
    pub const fn at(values: &'a [f32]) -> Self {
        Self { constraints: values.len(), values: Some(values), seed: 1 }
    }

    /// Sets the seed of the random number generator. The default is 1.
    pub const fn seeded(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many constraints there are.
    pub const fn constraints(&self) -> usize {
        self.constraints
    }
}

/// A learner's counts of examples and mistakes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Progress {
    /// How many examples it has observed.
    pub data: u64,
    /// How many of the observed examples it predicted wrongly.
    pub mistakes: u64,
}

/// The state that every learner has, whatever its method: counters, random state and size.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Header {
    /// The counts of examples and mistakes.
    pub progress: Progress,
    /// The state of the random number generator.
    pub random: u64,
    /// How many constraints, or weights, it has.
    pub constraints: usize,
}

/// An online learner: a method, and the words `W` that hold what it has learnt.
#[derive(Clone, Debug, PartialEq)]
pub struct Learner<M, W> {
    pub(crate) method: M,
    pub(crate) header: Header,
    pub(crate) words: W,
}

/// A learner that owns up to `WORDS` words, fit for a `static`. A method's `layout` gives `WORDS`.
pub type LearnerBuf<M, const WORDS: usize> = Learner<M, heapless::Vec<u32, WORDS>>;

impl<M: Method, const WORDS: usize> LearnerBuf<M, WORDS> {
    /// A new learner that owns its memory. Fails if it needs more than `WORDS` words.
    pub fn owning(method: M, start: Start<'_>) -> Result<Self> {
        let mut words = heapless::Vec::new();
        let needed = Self::words_needed(&method, start.constraints)?;
        words.resize(needed, 0).map_err(|_| Error::ShortBuffer)?;
        Self::new(method, start, words)
    }
}

impl<M: Method, W> Learner<M, W> {
    /// Checks the settings, and gives the words that a learner with them needs.
    pub fn words_needed(method: &M, constraints: usize) -> Result<usize> {
        ensure(constraints > 0, Error::BadShape)?;
        method.check(constraints)?;
        let words = method.layout(constraints).words();
        ensure(words < MOST_WORDS, Error::TooLarge)?;
        Ok(words)
    }

    /// The method and its settings.
    pub const fn method(&self) -> &M {
        &self.method
    }

    /// How many constraints, or weights, it has.
    pub const fn constraints(&self) -> usize {
        self.header.constraints
    }

    /// How many examples it has observed, and how many mistakes it made on them.
    pub const fn progress(&self) -> Progress {
        self.header.progress
    }

    /// The evaluation noise that it uses now.
    pub fn noise(&self) -> f32 {
        self.method.noise(self.header.progress.data)
    }

    /// The words of scratch that any call needs for examples of at most this shape.
    pub fn scratch_words(&self, shape: Shape) -> usize {
        self.method.scratch_words(shape)
    }

    /// Calls `draw` with the learner's random number generator. A simulation that draws its data
    /// from it resumes bit for bit from a snapshot.
    #[inline(always)]
    #[doc(hidden)]
    pub fn with_random<T>(&mut self, draw: impl FnOnce(&mut Random) -> T) -> T {
        let random = &mut Random::from_state(self.header.random);
        let drawn = draw(random);
        self.header.random = random.state();
        drawn
    }

    /// Reseeds its random number generator, so that people who start from one pack draw different noise.
    pub fn reseed(&mut self, seed: u64) {
        self.header.random = Random::new(seed).state();
    }
}

impl<M: Method, W: AsRef<[u32]>> Learner<M, W> {
    /// Its raw state, for code that knows the method's layout.
    #[inline]
    pub fn state(&self) -> State<'_> {
        let mut words = self.words.as_ref();
        let start = words.peel(self.header.constraints).assured();
        State { start, words, data: self.header.progress.data }
    }

    /// Writes the ranking value or weight of each constraint.
    pub fn values(&self, values: &mut [f32]) -> Result<()> {
        ensure(values.len() == self.header.constraints, Error::BadShape)?;
        self.method.values(self.state(), values);
        Ok(())
    }

    /// Writes the predicted output, and returns its length. In a tableau the output is one
    /// candidate.
    pub fn predict<E: Example + ?Sized>(
        &self,
        example: &E,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        ensure(example.shape().weights == self.header.constraints, Error::BadShape)?;
        self.method.predict(self.state(), example, output, scratch)
    }

    /// The predicted candidate of a tableau or a list. Where outputs have several parts, use
    /// [`Learner::predict`].
    pub fn predict_candidate<E: Example + ?Sized>(
        &self,
        example: &E,
        scratch: &mut [u32],
    ) -> Result<u32> {
        ensure(example.shape().longest == 1, Error::Unsupported)?;
        let mut candidate = [0];
        let len = self.predict(example, &mut candidate, scratch)?;
        ensure(len == 1, Error::NoMatch).map(|()| candidate[0])
    }

    /// Writes the probability of each candidate, or the expected amount of each part.
    pub fn probabilities<E: Example + ?Sized>(
        &self,
        example: &E,
        shares: &mut [f32],
        scratch: &mut [u32],
    ) -> Result<()> {
        let shape = example.shape();
        ensure(
            shape.weights == self.header.constraints && shape.parts == shares.len(),
            Error::BadShape,
        )?;
        let random = &mut Random::from_state(self.header.random);
        self.method.probabilities(self.state(), example, random, shares, scratch)
    }
}

impl<M: Method, W: AsMut<[u32]>> Learner<M, W> {
    /// A new learner whose state lives in `words`, which must be at least [`Learner::words_needed`] long.
    pub fn new(method: M, start: Start<'_>, mut words: W) -> Result<Self> {
        ensure(
            words.as_mut().len() >= Self::words_needed(&method, start.constraints)?,
            Error::ShortBuffer,
        )?;
        let mut learner = Self::unready(method, start.constraints, words);
        learner.begin(start)?;
        Ok(learner)
    }

    /// An uninitialised learner, to be filled by [`Learner::begin`] or [`Learner::load`]. This lets
    /// a caller build one in place, without a copy on the stack. `method` must have passed
    /// [`Learner::words_needed`].
    #[inline(always)]
    #[doc(hidden)]
    pub const fn unready(method: M, constraints: usize, words: W) -> Self {
        Self {
            method,
            header: Header { progress: Progress { data: 0, mistakes: 0 }, random: 0, constraints },
            words,
        }
    }

    /// Forgets all that it has learnt, and begins at `start`.
    pub fn begin(&mut self, Start { constraints, values, seed }: Start<'_>) -> Result<()> {
        ensure(constraints == self.header.constraints, Error::BadShape)?;
        ensure_finite(values.unwrap_or_default())?;
        let mut words = self.words.as_mut();
        let start = words.carve(constraints)?;
        start.fill(self.method.flat_value());
        memory::copy(values.unwrap_or_default(), start);
        for field in self.method.layout(constraints).fields() {
            let words = words.carve(field.len)?;
            words.fill(0.0);
            if field.kind == Kind::Values {
                words.chunks_mut(constraints.max(1)).for_each(|row| memory::copy(start, row));
            }
        }
        self.header.progress = Progress::default();
        self.reseed(seed);
        self.change(|method, state| {
            method.begin(state);
            Ok(())
        })
    }

    /// Calls `change` with the state. The random number generator advances only if `change`
    /// succeeds.
    #[inline(always)]
    pub(crate) fn change<T>(
        &mut self,
        change: impl FnOnce(&M, StateMut<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut words = self.words.as_mut();
        let start = words.carve(self.header.constraints)?;
        let random = &mut Random::from_state(self.header.random);
        let result = change(
            &self.method,
            StateMut { start, words, data: self.header.progress.data, random },
        )?;
        self.header.random = random.state();
        Ok(result)
    }

    /// Predicts, then learns from what was heard. On an error, the learner is unchanged.
    #[inline(always)]
    pub fn observe<'o, E: Example + ?Sized>(
        &mut self,
        example: &E,
        observation: impl Into<Observation<'o>>,
        scratch: &mut [u32],
    ) -> Result<Outcome> {
        self.study(example, &observation.into(), scratch)
    }

    /// [`Learner::observe`] without a copy of the observation.
    #[inline(always)]
    #[doc(hidden)]
    pub fn study<E: Example + ?Sized>(
        &mut self,
        example: &E,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome> {
        observation.evidence.check(example, self.header.constraints)?;
        let outcome = self.change(
            #[inline(always)]
            |method, state| method.observe(state, example, observation, scratch),
        )?;
        let Progress { data, mistakes } = &mut self.header.progress;
        (*data, *mistakes) =
            (data.wrapping_add(1), mistakes.wrapping_add((outcome != Outcome::Right).into()));
        Ok(outcome)
    }
}
