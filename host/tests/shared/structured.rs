//! Checks of structured.
