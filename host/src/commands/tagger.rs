//! The command `tagger`.
