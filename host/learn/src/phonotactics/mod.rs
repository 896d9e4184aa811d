//! Learning a grammar from a list of words (Hayes and Wilson 2008).
//!
//! Among all strings of its length, a word has a probability in proportion to the exponential of its
//! harmony. The constraints are short sequences of natural classes, on the tiers that they need.
//!
#![doc = include_str!("method.md")]

mod automaton;
mod batch;
mod classes;
mod induce;
mod likelihood;
mod propose;
mod text;
mod tiers;

pub use automaton::Automaton;
pub use induce::{Induction, Stop, induce};
pub use likelihood::SufficientStatistics;
pub use text::rules_text;

/// The limit on a language's distinct segments. The table of trigram counts has segments³ cells.
pub const MOST_SEGMENTS: usize = 150;

/// A word as segment numbers (from 1), and its count.
pub type Counted = (Vec<u16>, f64);
