//! What a phonologist asks of a whole file: rankings, typologies and likelihoods.

pub mod min_error;
pub mod ranking;
pub mod stochastic;
pub mod survivors;
pub mod typology;
