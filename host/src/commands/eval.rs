//! The command `eval`.
