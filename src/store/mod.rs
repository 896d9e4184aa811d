//! Stored data: packs, which are read in place, and snapshots of learners.
//!
//! `docs/formats.md` gives both layouts byte by byte.

mod blend;
mod carry;
mod frame;
pub mod pack;
mod renames;
mod sections;
pub mod slots;
mod snapshot;
mod stored;

pub use crate::learn::{NEW, SavedField};
pub use crate::names::{Names, Strings, Unnamed};
pub use carry::Carried;
pub use pack::Pack;
pub use renames::Rename;
pub use snapshot::Snapshot;
#[doc(hidden)]
pub use stored::{Filled, Image, Stored};
