//! The command `rank`.
