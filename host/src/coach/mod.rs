//! Making an accent for the core's coach from what a team has. `docs/accents.md` has the method.
//!
//! A [`Table`] of attempts, with a [`Recordings`] and a [`Lexicon`] if there are any, gives an
//! inventory of sounds. Each attempt is heard once, as a device would hear it. From what was heard
//! come the rules, then their weights, and then how far the recogniser can be trusted: the flag from
//! right speech with errors planted in it, and the verdict from listeners' marks.

pub(crate) mod calibration;
pub(crate) mod corpus;
pub(crate) mod errors;
pub(crate) mod flagging;
pub(crate) mod folds;
mod frames;
pub(crate) mod graphemes;
pub(crate) mod induce;
pub(crate) mod inventory;
mod lexicon;
pub(crate) mod listener;
mod phones;
pub(crate) mod planting;
pub(crate) mod spellings;
pub(crate) mod start;
mod table;
mod templates;
mod tokens;
pub(crate) mod weights;

pub use frames::{Frames, Recordings};
pub use lexicon::Lexicon;
pub use table::{Row, Table};
pub use tokens::Tokens;
