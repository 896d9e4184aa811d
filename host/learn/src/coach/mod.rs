//! Making an accent for the core's coach from what a team has. `docs/accents.md` has the method.
//!
//! A [`Table`] of attempts, with a [`Recordings`] and a [`Lexicon`] if there are any, gives an
//! inventory of sounds. Each attempt is heard once, as a device would hear it. From what was heard
//! come the rules, then their weights, and then how far the recogniser can be trusted: the flag from
//! right speech with errors planted in it, and the verdict from listeners' marks.

mod calibration;
mod corpus;
mod errors;
mod flagging;
mod folds;
mod frames;
mod graphemes;
mod induce;
mod inventory;
mod lexicon;
mod listener;
mod phones;
mod planting;
mod spellings;
mod start;
mod table;
mod templates;
mod tokens;
pub mod train;
mod weights;

pub use frames::{Frames, Recordings};
pub use lexicon::Lexicon;
pub use table::{Row, Table};
pub use tokens::Tokens;
