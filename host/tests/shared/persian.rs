//! Checks of persian.
