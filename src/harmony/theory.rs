//! Decision strategies: how the constraints' values pick a winner among candidates.

use crate::names::Choice;

/// How a grammar's values choose a winner. These are Praat's seven decision strategies.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern,
)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[repr(u32)]
pub enum Theory {
    /// Optimality Theory: the highest constraint that tells two candidates apart decides.
    #[default]
    Ot = 0,
    /// Harmonic Grammar: the lowest sum of weight times marks wins.
    Hg = 1,
    /// Harmonic Grammar in which a negative value weighs 0.
    LinearOt = 2,
    /// Harmonic Grammar in which the weight is the exponential of the value.
    ExponentialHg = 3,
    /// MaxEnt: a candidate's probability is proportional to the exponential of its harmony.
    Maxent = 4,
    /// Harmonic Grammar in which a value below 1 weighs 1.
    PositiveHg = 5,
    /// MaxEnt in which the weight is the exponential of the value.
    ExponentialMaxent = 6,
}

impl Choice for Theory {
    const NAMES: &[(&str, Self)] = &[
        ("ot", Self::Ot),
        ("hg", Self::Hg),
        ("maxent", Self::Maxent),
        ("linear-ot", Self::LinearOt),
        ("positive-hg", Self::PositiveHg),
        ("exponential-hg", Self::ExponentialHg),
        ("exponential-maxent", Self::ExponentialMaxent),
    ];
}

impl Theory {
    /// Whether outputs vary even without noise.
    #[inline]
    pub const fn is_maxent(self) -> bool {
        matches!(self, Self::Maxent | Self::ExponentialMaxent)
    }

    /// Whether weights are the exponentials of the values.
    #[inline]
    pub const fn is_exponential(self) -> bool {
        matches!(self, Self::ExponentialHg | Self::ExponentialMaxent)
    }

    /// The evaluation noise that a learner has unless it is given another. Exponential values are
    /// logarithms, on which a noise of 2 would drown every difference in marks.
    #[inline]
    pub const fn usual_noise(self) -> f32 {
        match self {
            Self::Maxent | Self::ExponentialMaxent => 0.0,
            Self::ExponentialHg => 0.2,
            Self::Ot | Self::Hg | Self::LinearOt | Self::PositiveHg => 2.0,
        }
    }

    /// The floor in weight = max(value, floor). `None` under OT and the exponential theories.
    #[inline]
    pub const fn floor(self) -> Option<f32> {
        match self {
            Self::Hg | Self::Maxent => Some(f32::NEG_INFINITY),
            Self::LinearOt => Some(0.0),
            Self::PositiveHg => Some(1.0),
            Self::Ot | Self::ExponentialHg | Self::ExponentialMaxent => None,
        }
    }
}
