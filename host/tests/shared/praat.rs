//! Checks of praat.
