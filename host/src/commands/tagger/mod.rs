//! `tagger train` and `tagger tag`.

pub mod tag;
pub mod train;
