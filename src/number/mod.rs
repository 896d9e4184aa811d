//! Arithmetic and randomness that give the same bits on every target and vector width.

mod random;
mod real;
pub mod vector;
mod ziggurat;

pub use random::Random;
pub use real::Real;
