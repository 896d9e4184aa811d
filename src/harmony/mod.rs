//! Harmony: which of two rows of marks is the better, under each theory.

mod evaluation;
mod marks;
mod theory;

pub use evaluation::{Evaluation, Ties};
pub use marks::Marks;
pub use theory::Theory;
