//! Checks of files.
