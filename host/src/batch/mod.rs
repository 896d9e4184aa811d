//! Batch trainers: they see all the data at once, and minimise one objective.

pub mod lbfgs;
