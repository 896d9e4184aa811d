//! The command: analysis.
