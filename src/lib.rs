//! Choosing among candidates by ranked or weighted constraints, and learning the ranking or the
//! weights one example at a time, without a heap and without a panic.
//!
//! Most programs need three things: a [`Tableau`], a [`Grammar`] that evaluates it, and a
//! [`Learner`] that learns the grammar.
//!
//! ```
//! use rankle::learn::ranking::Demotion;
//! use rankle::{Evidence, LearnerBuf, Outcome, Start, Tableau};
//!
//! // /pat/ as [pat] or [pa], under NoCoda and Max.
//! let tableau = Tableau::new(2, [1u8, 0, 0, 1].as_slice())?;
//! let mut learner = LearnerBuf::<_, 4>::owning(Demotion::EDCD, Start::flat(2))?;
//! let mut scratch = [0; 64];
//!
//! assert_eq!(learner.observe(&tableau, Evidence::Candidate(1), &mut scratch)?, Outcome::Mistake);
//! assert_eq!(learner.observe(&tableau, Evidence::Candidate(1), &mut scratch)?, Outcome::Right);
//! # Ok::<(), rankle::Error>(())
//! ```
//!
//! The modules, from the bottom up:
//!
//! - [`words`], [`bits`] and [`number`]: lent memory, sets, and arithmetic that repeats exactly.
//! - [`structure`]: outputs made of parts, in lists, chains and lattices.
//! - [`tableau`] and [`grammar`]: marks, and the values that choose by them.
//! - [`generate`]: the candidates of an input.
//! - [`learn`]: the online learners.
//! - [`store`]: packs and snapshots.

#![no_std]
#![forbid(unsafe_code)]

pub mod bits;
pub mod error;
pub mod generate;
pub mod grammar;
pub mod learn;
pub mod number;
pub mod store;
pub mod structure;
pub mod tableau;
pub mod words;

pub use error::{Error, Result};
pub use grammar::{Grammar, Theory};
pub use learn::{Evidence, Learner, LearnerBuf, Outcome, Start};
pub use number::Random;
pub use tableau::{Prepared, Tableau};

/// The learner in the walk-through.
#[cfg(doctest)]
#[doc = include_str!("../ARCHITECTURE.md")]
struct Architecture;
