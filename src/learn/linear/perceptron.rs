//! The structured perceptron (Collins 2002): after a mistake, add the gold's features and take away
//! those of the output that won.

use super::change::{Change, change_words};
use super::decoded::{Decoded, Twins, scratch_with, weight_of};
use super::weights::{Averaging, Weights, keep_in_weights, read_through_weights};
use crate::Result;
use crate::grammar::Theory;
use crate::learn::{
    Facts, Layout, LinearUpdate, Method, Observation, Outcome, Range, Sign, StateMut,
};
use crate::structure::{Example, Shape};

/// The settings of `perceptron`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Perceptron {
    /// The size of a step. From a start of zero it only scales the weights, and changes no
    /// prediction.
    pub rate: f32,
    /// Whether weights may fall below zero.
    pub sign: Sign,
    /// Whether predictions use the latest weights or their average. Updates always use the latest.
    pub averaging: Averaging,
}

impl Perceptron {
    /// The default settings.
    pub const DEFAULT: Self =
        Self { rate: 1.0, sign: Sign::NonNegative, averaging: Averaging::Mean };

    /// The state's layout: the weights and, with averaging, one more row for their mean.
    pub const fn layout(&self, constraints: usize) -> Layout {
        self.averaging.layout(constraints)
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        scratch_with(shape, change_words(shape))
    }

    #[inline(always)]
    const fn weights(&self) -> Weights {
        Weights::plain(self.sign, self.averaging)
    }
}

impl Method for Perceptron {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];

    read_through_weights!();
    keep_in_weights!();

    crate::settings! { perceptron:
        "plasticity" => perceptron.rate, Range::NON_NEGATIVE, "The size of a step";
        "allow-negative" => perceptron.sign, Range::Switch, Sign::HELP;
        "average" => perceptron.averaging, Range::Switch, Averaging::HELP;
    }

    fn name(&self) -> &'static str {
        "perceptron"
    }

    fn facts(&self) -> Facts {
        Facts::linear(LinearUpdate::Perceptron)
    }

    fn theory(&self) -> Theory {
        Theory::Hg
    }

    #[inline]
    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let step = self.rate * weight_of(observation)?;
        let scores = self.weights().latest_scores(&state, example, &mut scratch)?;
        let evidence = &observation.evidence;
        let decoded = Decoded::new(example, scores, evidence, Twins::Drop, &mut scratch)?;
        if let Some(error) = decoded.error {
            let change = Change::between(example, decoded.gold, error, &mut scratch)?;
            self.weights().add(state, &change, step)?;
        }
        Ok(decoded.outcome())
    }
}
