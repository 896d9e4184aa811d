//! A structure of the caller's own.
