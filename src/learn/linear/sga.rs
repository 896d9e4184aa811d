//! Stochastic gradient ascent on the log likelihood: online MaxEnt, and on a chain an online CRF.

use crate::error::ensure;
use crate::grammar::{Grammar, Theory};
use crate::learn::{Layout, Method, Observation, Outcome, Sign, StateMut, Value};
use crate::number::Real;
use crate::structure::{Example, Shape, sum_over, tally};
use crate::words::{self, Carve};
use crate::{Error, Result};

/// The settings of `sga`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[repr(C)]
pub struct Sga {
    /// The size of a step along the gradient.
    pub rate: f32,
    /// Whether weights may fall below zero.
    pub sign: Sign,
}

impl Sga {
    /// The default settings.
    pub const DEFAULT: Self = Self { rate: 0.1, sign: Sign::NonNegative };

    /// Its words: the weights.
    pub const fn layout(&self, constraints: usize) -> Layout {
        Layout::new(constraints)
    }
}

impl Method for Sga {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];

    fn name(&self) -> &'static str {
        "sga"
    }

    fn set(&mut self, setting: &str, value: Value<'_>) -> Result<()> {
        match setting {
            "plasticity" => self.rate = value.real()?,
            "allow-negative" => self.sign = value.sign()?,
            _ => return Err(Error::UnknownSetting),
        }
        Ok(())
    }

    fn check(&self, _: usize) -> Result<()> {
        ensure(self.rate.is_finite(), Error::NotFinite)?;
        ensure(self.rate >= 0.0, Error::BadSetting)
    }

    fn layout(&self, constraints: usize) -> Layout {
        self.layout(constraints)
    }

    fn scratch_words(&self, shape: Shape) -> usize {
        words::total([shape.parts, shape.parts, Grammar::scratch_words(shape)])
    }

    fn theory(&self) -> Theory {
        Theory::Maxent
    }

    fn observe<E: Example + ?Sized>(
        &self,
        mut state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let shape = example.shape();
        let weights = state.words.carve::<f32>(shape.weights)?;
        let (scores, expected) = (scratch.carve(shape.parts)?, scratch.carve(shape.parts)?);
        let (amounts, own) = (scratch.carve(shape.parts)?, scratch.carve(shape.longest)?);
        example.score(weights, scores);
        example.expect(scores, expected, scratch)?;
        let len = example.best(scores, own, scratch)?;
        let own = own.get(..len).unwrap_or_default();

        // The gradient is the features expected given what was heard, less those expected anyway.
        let right = if let Some(likelihoods) = observation.evidence.likelihoods() {
            let fit = sum_over(own, likelihoods);
            scores.iter_mut().zip(likelihoods).for_each(|(score, likelihood)| *score += likelihood);
            example.expect(scores, amounts, scratch)?;
            let likeliest = scratch.carve(shape.longest)?;
            let len = example.best(likelihoods, likeliest, scratch)?;
            fit >= sum_over(likeliest.get(..len).unwrap_or_default(), likelihoods)
        } else {
            let heard = observation.evidence.output().unwrap_or_default();
            amounts.fill(0.0);
            tally(heard, 1.0, amounts);
            own == heard
        };
        amounts
            .iter_mut()
            .zip(&*expected)
            .for_each(|(amount, expected)| *amount = self.rate * (*amount - expected));

        let touched = || (0..).zip(&*amounts).filter(|&(_, &amount)| amount != 0.0);
        let (mut largest, mut change) = (0.0f32, 0.0f32);
        for (part, amount) in touched() {
            example.features(part, &mut |index, value| {
                largest = largest.larger(weights.get(index).map_or(0.0, |weight| weight.abs()));
                change += (amount * value).abs();
            });
        }
        ensure((largest + 2.0 * change).is_finite(), Error::NotFinite)?;
        example.add(amounts, weights);
        if self.sign == Sign::NonNegative {
            for (part, _) in touched() {
                example.features(part, &mut |index, _| {
                    if let Some(weight) = weights.get_mut(index) {
                        *weight = weight.larger(0.0);
                    }
                });
            }
        }
        Ok(Outcome::of(right))
    }
}
