//! The likelihood of MaxEnt, on any structure.
