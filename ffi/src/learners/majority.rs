//! The learners that vote among rankings.
