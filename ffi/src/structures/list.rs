//! Lists of candidates with real features.
