//! The input and the result of one learning step.

use crate::structure::{Cost, Evidence};

/// What was heard, with the cost, index and weight that some linear learners also need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation<'a> {
    /// What was heard.
    pub evidence: Evidence<'a>,
    /// How bad each wrong output is, for learners with a margin.
    pub cost: Cost<'a>,
    /// The example's index in the training set, for a learner that keeps dual variables for each
    /// example.
    pub number: Option<u32>,
    /// How many times the example counts, for learners of weights.
    pub weight: f32,
}

impl<'a> From<Evidence<'a>> for Observation<'a> {
    #[inline]
    fn from(evidence: Evidence<'a>) -> Self {
        Self { evidence, cost: Cost::Hamming, number: None, weight: 1.0 }
    }
}

/// How the learner fared on an example, before it learnt from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Outcome {
    /// The learner predicted what was heard.
    Right = 0,
    /// The learner predicted something other than what was heard.
    Mistake = 1,
    /// A mistake that cannot be corrected: no ranking fits this example, alone or together with the
    /// examples that the learner has stored. It is counted, and changes nothing else.
    Contradiction = 2,
}

impl Outcome {
    /// `Right` or `Mistake`.
    #[inline]
    pub const fn of(right: bool) -> Self {
        if right { Self::Right } else { Self::Mistake }
    }
}
