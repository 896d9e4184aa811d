//! Learners of weights. They work on any [`Structure`](crate::structure::Structure).
//!
//! Each scores the parts of an example, finds a change as amounts of those parts, and adds it to
//! the weights. None loops over all the weights, so a call's time depends only on the example's
//! features.
//!
#![doc = include_str!("method.md")]

mod auto_step;
mod bayes;
mod change;
mod decoded;
mod eg;
mod mira;
mod passive_aggressive;
mod perceptron;
mod sga;
mod subgradient;
mod weights;

pub(crate) use auto_step::AutoStep;
pub use bayes::Bayes;
pub(crate) use decoded::weight_of;
pub use eg::Eg;
pub use mira::Mira;
pub use passive_aggressive::{PassiveAggressive, Rivals, Slack};
pub use perceptron::Perceptron;
pub use sga::Sga;
pub use subgradient::Subgradient;
pub use weights::Averaging;

use crate::grammar::Theory;
use crate::structure::Loss;

pub(super) fn each(visitor: &mut impl super::Visitor) {
    visitor.visit_all::<Perceptron>();
    visitor.visit_all::<Sga>();
    visitor.visit_all::<PassiveAggressive>();
    visitor.visit_all::<Mira>();
    visitor.visit_all::<Subgradient>();
    visitor.visit_all::<Eg>();
    visitor.visit_all::<Bayes>();
}

/// The theory under which weights that were trained on `loss` predict.
const fn theory_of(loss: Loss) -> Theory {
    if loss.has_cost() { Theory::Hg } else { Theory::Maxent }
}

/// Clamps to a finite number, as a snapshot requires. NaN becomes `f32::MIN`.
#[inline]
fn finite(number: f32) -> f32 {
    crate::number::Real::larger(f32::MIN, number).min(f32::MAX)
}
