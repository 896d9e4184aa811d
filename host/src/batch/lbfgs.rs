//! Limited-memory BFGS, with bounds.
