//! Training an accent for the core's coach. `docs/accents.md` has the method, and [`train`] the steps.
//!
//! A [`Table`] of attempts, with any [`Recordings`] and [`Lexicon`], gives an inventory of sounds. Each
//! attempt is aligned as a device would align it. The alignments give the rules, their weights, and the
//! recogniser's calibration: the flag model from correct speech with planted errors, and the verdict
//! model from listeners' marks.

mod calibration;
mod corpus;
mod errors;
mod flagging;
mod folds;
mod frames;
mod graphemes;
mod hyperparameters;
mod induce;
mod inventory;
mod lexicon;
mod phones;
mod planting;
mod prior;
mod profile;
mod regression;
mod spellings;
mod table;
mod templates;
mod tokens;
pub mod train;
mod weights;

pub use frames::{Frames, Recordings};
pub use lexicon::Lexicon;
pub use table::{Row, Table};
pub use tokens::Tokens;
