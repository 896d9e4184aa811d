//! The C ABI of rankle.
