//! Sequence labelling on files in CRFsuite's text format, or in columns.
//!
//! A [`Corpus`] is a training [`Document`] with its names turned into numbers. [`train`] finds
//! weights for it and stores them in a pack, from which the core's
//! [`Tagger`](rankle::structure::chain::Tagger) tags.
//!
#![doc = include_str!("method.md")]

mod columns;
mod corpus;
mod counts;
mod crf;
mod document;
mod format;
mod model;
mod online;
mod saved;
mod score;
mod table;
mod train;

pub use corpus::Corpus;
pub use document::{Document, LabelColumn, Reading};
pub use format::{Sequence, Sequences};
pub use model::Pairs;
pub use score::{Accuracy, LabelCounts};
pub use train::{Recipe, Trained, train};

/// The limit on a tagger's distinct labels.
pub const MOST_LABELS: usize = 1_000;
/// The limit on the number of a tagger's weights.
pub const MOST_WEIGHTS: usize = 30_000_000;
/// The limit on the magnitude of an attribute's value or a sequence's weight. In a score with larger terms,
/// the small terms would be lost to rounding.
pub const MOST_VALUE: f64 = 1e10;
/// The limit, for one sequence, on the product tokens × labels × labellings asked for.
pub const MOST_STATES: usize = 20_000_000;

/// Progress is reported after about this many tokens times labels.
pub const STATES_A_REPORT: usize = 500_000;

/// Fails if `length` × `labels` × `n` (for n-best) exceeds [`MOST_STATES`]. The error cites `line`.
fn check_states(line: usize, length: usize, labels: usize, n: usize) -> rankle_data::Result<()> {
    if length.saturating_mul(labels).saturating_mul(n) <= MOST_STATES {
        return Ok(());
    }
    let best = if n > 1 { format!(" times the {n} best") } else { String::new() };
    let cause =
        format!("{length} tokens times {labels} labels{best} is past the limit of {MOST_STATES}");
    Err(rankle_data::Error::input(cause, "end each sequence with an empty line").on_line(line))
}
