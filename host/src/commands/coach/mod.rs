//! The commands `coach train` and `coach assess`.

pub mod assess;
pub mod train;
