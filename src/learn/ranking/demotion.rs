//! Constraint Demotion, Error-Driven Constraint Demotion and the minimal GLA. If some ranking of the N
//! constraints fits the data, each makes at most N(N-1)/2 mistakes.

use super::Contrast;
use crate::Result;
use crate::grammar::{Evaluation, Theory, Ties};
use crate::learn::{
    Convergence, Facts, Layout, Method, Observation, Outcome, StateMut, const_sizes,
};
use crate::memory::Carve;
use crate::structure::{Example, Shape};

/// Which offenders a mistake demotes, and how far. An offender prefers the learner's own output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[repr(u32)]
pub enum Demote {
    /// `cd`: demote the top offender to just below the top constraint that prefers what was heard.
    Top = 0,
    /// `edcd`: demote offenders until all are below the top constraint that prefers what was heard.
    All = 1,
    /// `minimal-gla`: demote the top offender by one stratum.
    OneStep = 2,
}

/// The settings of `cd`, `edcd` and `minimal-gla`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Demotion {
    /// Selects the learner: `cd`, `edcd` or `minimal-gla`.
    pub demote: Demote,
}

impl Demotion {
    /// Constraint Demotion, one constraint at a time.
    pub const CD: Self = Self { demote: Demote::Top };
    /// Error-Driven Constraint Demotion, as in Tesar and Smolensky (2000).
    pub const EDCD: Self = Self { demote: Demote::All };
    /// The minimal Gradual Learning Algorithm.
    pub const MINIMAL_GLA: Self = Self { demote: Demote::OneStep };

    /// The state's layout: one ranking value for each constraint.
    pub const fn layout(&self, constraints: usize) -> Layout {
        Layout::new(constraints)
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        Contrast::scratch_words(shape)
    }
}

impl Method for Demotion {
    const DEFAULTS: &[Self] = &[Self::CD, Self::EDCD, Self::MINIMAL_GLA];
    const PLAIN_QUERIES: bool = true;

    fn name(&self) -> &'static str {
        match self.demote {
            Demote::Top => "cd",
            Demote::All => "edcd",
            Demote::OneStep => "minimal-gla",
        }
    }

    fn facts(&self) -> Facts {
        Facts { convergence: Convergence::MistakeBound, ..Facts::DEFAULT }
    }

    const_sizes!();

    fn theory(&self) -> Theory {
        Theory::Ot
    }

    fn observe<E: Example + ?Sized>(
        &self,
        mut state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let values = state.words.carve(state.start.len())?;
        let mut contrast = Contrast::carve(values.len(), &mut scratch)?;
        if !contrast.find(
            example,
            &Evaluation::ranking(values, Ties::Pool),
            &observation.evidence,
            scratch,
        )? {
            return Ok(Outcome::Right);
        }
        let (offender, pivot) = (contrast.highest(values, -1.0), contrast.highest(values, 1.0));
        let (Some((offender, height)), Some((_, pivot))) = (offender, pivot) else {
            return Ok(Outcome::Contradiction);
        };
        for (constraint, (value, excess)) in values.iter_mut().zip(contrast.excess()).enumerate() {
            match self.demote {
                Demote::Top if constraint == offender => *value = below(pivot),
                Demote::All if excess < 0.0 && *value >= pivot => *value = below(pivot),
                Demote::OneStep if constraint == offender => *value = below(height),
                _ => {}
            }
        }
        Ok(Outcome::Mistake)
    }
}

/// The value one stratum down: `value` − 1, or the next lower `f32` if subtracting 1 would round away.
fn below(value: f32) -> f32 {
    (value - 1.0).min(value.next_down()).max(f32::MIN)
}
