//! Learners that take a vote among rankings, and so stand up to noisy data.

pub(super) fn each(_visitor: &mut impl super::Visitor) {}
