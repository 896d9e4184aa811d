//! Learners made for hidden structure: they hear an overt form, and not its parse.
//!
#![doc = include_str!("method.md")]

mod inconsistency;
mod pool;

pub use inconsistency::Inconsistency;
pub use pool::Pool;

pub(super) fn each(visitor: &mut impl super::Visitor) {
    visitor.visit_all::<Inconsistency>();
    visitor.visit_all::<Pool>();
}
