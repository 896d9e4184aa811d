//! Where a dataset comes from.
