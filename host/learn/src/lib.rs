//! The middle layer of rankle's desk library: likelihoods, batch and online trainers, analyses,
//! taggers and phonotactics.
//!
//! Programs use it through `rankle-host`, which exports each module under the same name.

#![forbid(unsafe_code)]

// The layers, from the bottom up: a module imports only those before it.

pub mod maths;

pub mod fit;

pub mod likelihood;

pub mod batch;

pub mod online;

pub mod algorithm;

pub mod adaptation;

pub mod analysis;

pub mod predict;

pub mod tagger;

pub mod phonotactics;
