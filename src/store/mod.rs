//! Stored data: packs, which are read in place, and snapshots of learners.
//!
//! `docs/formats.md` gives both layouts byte by byte.

pub mod bytes;
mod carry;
mod frame;
pub mod pack;
mod renames;
pub mod slots;
mod snapshot;
mod stored;
mod strings;

pub use carry::{Carried, NEW};
pub use pack::Pack;
pub use renames::Rename;
pub use snapshot::{SavedField, Snapshot};
pub use stored::{Image, Stored};
pub use strings::{Names, Strings, Unnamed};
