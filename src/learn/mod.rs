//! Online learners.
//!
//! A [`Learner`] is a [`Method`] (an update rule with its settings), a few counters, and a slice of
//! words. The methods come in four families, and [`each`] lists them all.

pub mod hidden;
pub mod linear;
pub mod majority;
pub mod ranking;

mod layout;
mod learner;
mod method;
mod observation;
mod settings;

pub use layout::{Field, Kind, Layout};
pub(crate) use learner::clear;
pub use learner::{Learner, LearnerBuf, Progress, Start};
pub use method::{Method, State, StateMut};
pub use observation::{Evidence, Observation, Outcome};
pub use settings::{Choice, Sign, Value};

/// Something to do with a method whose type is known only at run time.
pub trait Visitor {
    /// Is given one learner's method, with its default settings.
    fn visit<M: Method>(&mut self, method: M);

    /// Visits every learner that `M` implements.
    fn visit_all<M: Method>(&mut self) {
        M::DEFAULTS.iter().for_each(|&method| self.visit(method));
    }
}

/// Visits every online learner. A program that calls this links them all.
pub fn each(visitor: &mut impl Visitor) {
    ranking::each(visitor);
    majority::each(visitor);
    linear::each(visitor);
    hidden::each(visitor);
}
