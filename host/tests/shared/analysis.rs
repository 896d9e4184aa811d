//! Checks of analysis.
