//! Error-driven learners: they compare their own winner with what was heard, mark by mark.
//!
#![doc = include_str!("method.md")]

mod contrast;
mod demotion;
mod fixed;
mod gla;
mod mrcd;
mod plain_gla;
mod rule;
mod schedule;

pub use contrast::{Contrast, Parse};
pub use demotion::{Demote, Demotion};
pub use gla::Gla;
pub use mrcd::Mrcd;
pub(crate) use mrcd::{ADOPTED, Support};
pub use plain_gla::PlainGla;
pub use rule::Rule;
pub use schedule::{MOST_STAGES, Schedule, Stage};

pub(super) fn each(visitor: &mut impl super::Visitor) {
    visitor.visit_all::<Demotion>();
    visitor.visit_all::<Mrcd>();
    visitor.visit_all::<Gla>();
}
