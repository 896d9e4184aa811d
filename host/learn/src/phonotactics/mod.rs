//! Learning a grammar from a list of words (Hayes and Wilson 2008). `docs/phonotactics.md` has the method.
//!
//! Among all strings of its length, a word has a probability in proportion to the exponential of its
//! harmony. The constraints are short sequences of natural classes, on the tiers that they need.

mod classes;
mod induce;
mod propose;
mod strings;
mod text;
mod weigh;

pub use induce::Stop;
pub use induce::{Induction, induce};
pub use strings::Strings;
pub use text::rules_text;
pub use weigh::Totals;

/// The most segments in a language, since every three in a row are counted.
pub const MOST_SEGMENTS: usize = 150;

/// The segments of a word, and how many words it stands for.
pub type Counted = (Vec<u16>, f64);
