//! The command: linear.
