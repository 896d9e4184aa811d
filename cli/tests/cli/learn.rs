//! The command: learn.
