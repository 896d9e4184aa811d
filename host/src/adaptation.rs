//! What adapting to each speaker gains.
