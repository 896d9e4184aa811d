//! Online learners.
//!
//! A [`Learner`] is a [`Method`] (an update rule with its settings), a few counters, and a slice of
//! words. The methods come in four families, and [`each`] lists them all.

pub mod hidden;
pub mod linear;
pub mod majority;
pub mod ranking;

mod facts;
mod layout;
mod learner;
mod method;
mod observation;
mod saved;
mod settings;

pub use crate::names::Choice;
pub use crate::structure::Evidence;
pub use facts::{Convergence, Facts, LinearUpdate, TrainingSet};
pub use layout::{Field, Kind, Layout};
pub use learner::{Header, Learner, LearnerBuf, Progress, Start};
pub(crate) use method::const_sizes;
pub use method::{Method, State, StateMut};
pub use observation::{Observation, Outcome};
pub(crate) use saved::MOST_SETTINGS;
pub use saved::{NEW, Saved, SavedField};
pub use settings::{AUTO, Range, Settable, Setting, Sign, Value};

use crate::structure::Shape;

/// A learner must have fewer words than this (2 GB), so that its size in bytes fits 32 bits.
pub(crate) const MOST_WORDS: usize = 1 << 29;

/// An upper bound, for all targets, on the bytes that a C learner takes beyond its settings and its words.
#[doc(hidden)]
pub const HEADER_BYTES: usize = 96;

/// Whether `shape` is that of a tableau or a list. Decoding those needs no workspace, except under
/// a ranking.
const fn is_list(shape: Shape) -> bool {
    let list = Shape::list(shape.weights, shape.parts);
    let has_no_other_needs = shape.workspace == 0 || shape.workspace == list.workspace;
    shape.longest == 1 && shape.slack_workspace == 0 && has_no_other_needs
}

/// `max`, for a `const fn`.
const fn larger(one: usize, other: usize) -> usize {
    if one > other { one } else { other }
}

/// A callback that is generic over the method, for [`each`].
pub trait Visitor {
    /// Called once for each learner, with its default settings.
    fn visit<M: Method>(&mut self, method: M);

    /// Visits every learner that `M` implements.
    fn visit_all<M: Method>(&mut self) {
        M::DEFAULTS.iter().for_each(|&method| self.visit(method));
    }
}

/// A constructor that is generic over the method, for [`named`].
pub trait Maker {
    /// What it makes.
    type Made;

    /// Builds the result from `method`, which has its default settings.
    fn make<M: Method>(self, method: M) -> crate::Result<Self::Made>;
}

/// Calls `maker` with the default method of the learner called `name`. Calling this links every learner.
pub fn named<T: Maker>(name: &[u8], maker: T) -> crate::Result<T::Made> {
    struct Search<'a, T: Maker> {
        name: &'a [u8],
        maker: Option<T>,
        made: crate::Result<T::Made>,
    }

    impl<T: Maker> Visitor for Search<'_, T> {
        fn visit<M: Method>(&mut self, method: M) {
            if let Some(maker) = self.maker.take_if(|_| method.name().as_bytes() == self.name) {
                self.made = maker.make(method);
            }
        }
    }

    let mut search = Search { name, maker: Some(maker), made: Err(crate::Error::UnknownName) };
    each(&mut search);
    search.made
}

/// Calls `visitor` with every online learner. Calling this links every learner into the program.
pub fn each(visitor: &mut impl Visitor) {
    ranking::each(visitor);
    majority::each(visitor);
    linear::each(visitor);
    hidden::each(visitor);
}
