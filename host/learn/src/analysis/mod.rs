//! Analyses of a whole dataset: constraint rankings, factorial typologies and stochastic grammars.
//!
#![doc = include_str!("method.md")]

pub mod derivation;
pub mod min_error;
pub mod ranking;
pub mod stochastic;
pub mod survivors;
pub mod typology;
