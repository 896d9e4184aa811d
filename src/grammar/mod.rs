//! Grammars: a value for each constraint, a theory of how the values choose, and noise.

mod explain;
mod owned;
pub mod pairs;
pub mod ranking;

pub use crate::harmony::{Evaluation, Theory, Ties};
pub use owned::GrammarBuf;

use crate::error::{ensure, ensure_finite};
use crate::memory::{self, Carve};
use crate::number::Random;
use crate::structure::{Example, Shape};
use crate::{Error, Result};

/// A view of a grammar. Larger values are stronger.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Grammar<'a> {
    theory: Theory,
    values: &'a [f32],
    noise: f32,
}

impl<'a> Grammar<'a> {
    /// A grammar without noise.
    pub fn new(theory: Theory, values: &'a [f32]) -> Result<Self> {
        ensure_finite(values)?;
        Ok(Self::trusted(theory, values, 0.0))
    }

    /// A grammar from numbers that a learner has checked already.
    #[inline]
    pub(crate) const fn trusted(theory: Theory, values: &'a [f32], noise: f32) -> Self {
        Self { theory, values, noise }
    }

    /// The same grammar, with normal noise of this standard deviation added at each evaluation.
    pub fn with_noise(self, noise: f32) -> Result<Self> {
        ensure_finite(&[noise])?;
        ensure(noise >= 0.0, Error::BadSetting)?;
        Ok(Self { noise, ..self })
    }

    /// The decision strategy, such as OT, Harmonic Grammar or MaxEnt.
    #[inline]
    pub const fn theory(&self) -> Theory {
        self.theory
    }

    /// The ranking value or weight of each constraint.
    #[inline]
    pub const fn values(&self) -> &'a [f32] {
        self.values
    }

    /// The standard deviation of the evaluation noise.
    #[inline]
    pub const fn noise(&self) -> f32 {
        self.noise
    }

    /// The words of scratch that any method of a grammar needs for an example of this shape.
    pub const fn scratch_words(shape: Shape) -> usize {
        memory::total([shape.weights, shape.parts, shape.longest, shape.workspace])
    }

    /// The values as they stand, without noise.
    #[inline]
    pub const fn noiseless(&self) -> Evaluation<'a> {
        Evaluation { theory: self.theory, values: self.values, ties: Ties::Pool }
    }

    /// Draws the evaluation noise for one evaluation of `example`. Noisy values are written to `drawn`.
    #[inline(always)]
    pub fn draw<'d, E: Example + ?Sized>(
        &self,
        example: &E,
        random: &mut Random,
        drawn: &'d mut [f32],
    ) -> Evaluation<'d>
    where
        'a: 'd,
    {
        if self.noise > 0.0 {
            example.perturb(self.values, self.noise, random, drawn);
        }
        self.as_drawn(drawn)
    }

    /// The evaluation that the latest [`Grammar::draw`] into `drawn` gave.
    #[inline(always)]
    pub(crate) fn as_drawn<'d>(&self, drawn: &'d [f32]) -> Evaluation<'d>
    where
        'a: 'd,
    {
        if self.noise > 0.0 {
            Evaluation { theory: self.theory, values: drawn, ties: Ties::ByIndex }
        } else {
            self.noiseless()
        }
    }

    #[inline]
    fn shape_of<E: Example + ?Sized>(&self, example: &E) -> Result<Shape> {
        let shape = example.shape();
        ensure(shape.weights == self.values.len(), Error::BadShape)?;
        Ok(shape)
    }

    /// Finds the best output without noise, the first if several tie, and returns its length.
    pub fn best<E: Example + ?Sized>(
        &self,
        example: &E,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        self.shape_of(example)?;
        example.winner(&self.noiseless(), None, None, output, scratch)
    }

    /// Samples one output: draws the noise, writes the winner, and returns its length.
    #[inline]
    pub fn produce<E: Example + ?Sized>(
        &self,
        example: &E,
        random: &mut Random,
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let drawn = scratch.carve(self.shape_of(example)?.weights)?;
        let evaluation = self.draw(example, random, drawn);
        example.winner(&evaluation, None, Some(random), output, scratch)
    }

    /// Samples `samples` outputs, and writes how often each candidate (or other part) was used.
    #[inline]
    pub fn count<E: Example + ?Sized>(
        &self,
        example: &E,
        samples: u32,
        random: &mut Random,
        counts: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<()> {
        ensure(counts.len() == self.shape_of(example)?.parts, Error::BadShape)?;
        counts.fill(0);
        example.count(&self.noiseless(), self.noise, samples, random, counts, scratch)
    }

    /// Writes the probability of each candidate, or the expected amount of each part.
    ///
    /// Without noise the results are exact, and tied winners get equal probability. With noise they are
    /// estimated from `samples` evaluations.
    pub fn probabilities<E: Example + ?Sized>(
        &self,
        example: &E,
        samples: u32,
        random: &mut Random,
        shares: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let shape = self.shape_of(example)?;
        ensure(shares.len() == shape.parts, Error::BadShape)?;
        if self.noise > 0.0 {
            ensure(samples > 0, Error::BadSetting)?;
            let counts = scratch.carve(shape.parts)?;
            self.count(example, samples, random, counts, scratch)?;
            for (share, &count) in shares.iter_mut().zip(&*counts) {
                *share = count as f32 / samples as f32;
            }
        } else {
            example.shares(&self.noiseless(), shares, scratch)?;
        }
        Ok(())
    }
}
