//! Learners of weights. They work on any [`Structure`](crate::structure::Structure).

mod sga;

pub use sga::Sga;

pub(super) fn each(visitor: &mut impl super::Visitor) {
    visitor.visit_all::<Sga>();
}
