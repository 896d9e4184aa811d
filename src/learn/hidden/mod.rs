//! Learners made for hidden structure: they hear an overt form, and not its parse.

pub(super) fn each(_visitor: &mut impl super::Visitor) {}
