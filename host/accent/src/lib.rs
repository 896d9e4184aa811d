//! Training an accent for the core's coach. [`train`] has the steps.
//!
//! A [`Table`] of attempts, with any [`Recordings`] and [`Lexicon`], gives an inventory of sounds. Each
//! attempt is aligned as a device would align it. The alignments give the rules, their weights, and the
//! recogniser's calibration: the flag model from correct speech with planted errors, and the verdict
//! model from listeners' marks.
//!
//! Programs use this crate as `rankle_host::coach`.
//!
#![doc = include_str!("method.md")]
#![forbid(unsafe_code)]

// The layers, from the bottom up: a module imports only those before it.

mod hyperparameters;

mod phones;

mod table;

mod tokens;

mod frames;

mod lexicon;

mod inventory;

mod corpus;

mod prior;

mod profile;

mod graphemes;

mod spellings;

mod errors;

mod templates;

mod induce;

mod weights;

mod regression;

mod planting;

mod flagging;

mod calibration;

mod folds;

pub mod train;

pub use frames::{Frames, Heard, Recordings};
pub use lexicon::Lexicon;
pub use table::{Row, Table};
pub use tokens::Tokens;
