//! The command `generate`.
