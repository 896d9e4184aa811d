//! Each command's result as people read it, in a terminal or a notebook.

pub(super) mod coach;
pub(super) mod compare;
mod groups;
pub(super) mod learn;
pub(super) mod phonotactics;
pub(super) mod rank;
pub(super) mod tagger;
pub(super) mod typology;
