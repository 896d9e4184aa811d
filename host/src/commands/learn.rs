//! The command `learn`.
