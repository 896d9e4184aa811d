//! The ranking that makes the fewest errors.
