//! The parts of rankle that need a heap: file formats, batch trainers, analyses and reports.
//!
//! [`files`] reads a linguist's file into a [`Dataset`]. Everything else takes it from there.

#![forbid(unsafe_code)]

pub mod adaptation;
pub mod analysis;
pub mod batch;
pub mod coach;
pub mod commands;
pub mod dataset;
mod error;
pub mod features;
mod figures;
pub mod files;
pub mod fit;
pub mod ipa;
pub mod likelihood;
pub mod message;
pub mod notation;
pub mod online;
pub mod pack;
mod paper;
mod phonotactics;
pub mod predict;
pub mod report;
pub mod rules;
pub mod source;
pub mod tableaux;
pub mod tagger;

pub use dataset::Dataset;
pub use error::{Error, Place, Result};
pub use message::Note;

/// Is told how long work is going: how much is done, and of how much if that is known.
pub type Watcher<'a> = &'a (dyn Fn(u64, Option<u64>) + Sync);
