//! The command: generate.
