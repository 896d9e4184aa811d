//! The command `convert`.
