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
//! The modules are layers, and none imports one above it. From the top down:
//!
//! - [`coach`]: hearing a sentence, and judging each sound of it.
//! - [`store`]: packs and snapshots.
//! - [`learn`]: the online learners.
//! - [`generate`]: the candidates of an input.
//! - [`grammar`]: ranking values or weights, and what they say.
//! - [`structure`]: outputs made of parts, in [tableaux](tableau), lists, chains and lattices.

#![no_std]
#![forbid(unsafe_code)]

// From the bottom layer up. `tests/layers.rs` reads this order.

pub mod error;

#[doc(hidden)]
pub mod memory;

#[doc(hidden)]
pub mod bits;

#[doc(hidden)]
pub mod bytes;

mod names;

pub mod number;

mod harmony;

pub mod structure;

pub mod grammar;

pub mod generate;

pub mod learn;

pub mod store;

pub mod coach;

pub use error::{Error, Result};
pub use grammar::{Grammar, GrammarBuf, Theory};
pub use learn::{Evidence, Learner, LearnerBuf, Outcome, Start};
pub use number::Random;
pub use structure::tableau::{self, Prepared, Tableau, TableauBuf};

/// Runs the code in `ARCHITECTURE.md` as doctests.
#[cfg(doctest)]
#[doc = include_str!("../ARCHITECTURE.md")]
struct Architecture;

/// Runs the code in `docs/rust.md` as doctests.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Guide;
