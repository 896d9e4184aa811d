//! The command: majority.
