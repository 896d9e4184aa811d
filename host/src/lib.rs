//! rankle on the desk: each of its commands as a function, in [`commands`].
//!
//! This crate is the top layer. It exports the modules of those below it (`rankle-data`, `rankle-learn`
//! and `rankle-accent`), so a program needs no other.

#![forbid(unsafe_code)]

// The layers, from the bottom up: a module imports only those before it.

pub mod pack;

pub mod tableaux;

mod figures;

mod paper;

pub mod writers;

pub mod screen;

pub mod door;

pub mod commands;

pub use rankle_accent as coach;
pub use rankle_data::{
    Cells, Dataset, Error, Input, Note, OutputFile, OutputPath, Place, Quiet, Result, Watch,
    Watcher, dataset, disk, features, files, ipa, limits, message, notation, rules, source, text,
};
pub use rankle_learn::{
    adaptation, algorithm, analysis, batch, fit, likelihood, maths, online, phonotactics, predict,
    tagger,
};
