//! The lowest layer of rankle's desk library: text, datasets, features and rules, and reading them
//! from linguists' files.
//!
//! Programs use it through `rankle-host`, which exports each module under the same name.

#![forbid(unsafe_code)]

// The layers, from the bottom up: a module imports only those before it.

mod order;

mod error;

pub mod message;

mod watch;

pub mod text;

pub mod limits;

pub mod sheet;

pub mod disk;

mod input;

mod columns;

pub mod choice;

pub mod ipa;

pub mod dataset;

pub mod pack;

pub mod features;

pub mod files;

pub mod notation;

pub mod rules;

pub mod source;

pub use columns::Cells;
pub use dataset::Dataset;
pub use error::{Error, Place, Result};
pub use input::{Input, OutputFile, OutputPath, Stream};
pub use message::Note;
pub use order::Order;
pub use watch::{Quiet, Stopwatch, Watch, Watcher};
