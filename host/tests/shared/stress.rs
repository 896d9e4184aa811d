//! Checks of stress.
