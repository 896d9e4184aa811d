//! The commands. Each is one function from data and typed options to a result that serialises as
//! its JSON.

pub mod coach;
pub mod compare;
pub mod convert;
pub mod eval;
pub mod features;
pub mod generate;
pub mod learn;
pub mod pack;
pub mod phonotactics;
pub mod rank;
pub mod report;
pub mod show;
pub mod tagger;
pub mod typology;
