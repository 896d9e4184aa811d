//! `features`: the built-in features of some segments.

use crate::features::{self, Table, sign};
use crate::files::quoted;
use crate::{Error, Note, Result};
use serde::Serialize;

/// A table of features.
#[derive(Clone, Debug, Serialize)]
pub struct Described {
    /// The features.
    pub features: Vec<String>,
    /// The segments.
    pub segments: Vec<String>,
    /// For each segment, its `+`, `-` or `0` for each feature.
    pub values: Vec<Vec<&'static str>>,
    /// What the user should know.
    pub notes: Vec<Note>,
    /// The same as a file that rules and `phonotactics` read.
    #[serde(skip)]
    pub text: String,
}

/// Describes the segments in `texts`, which may each hold several with spaces between them.
pub fn features(texts: &[String]) -> Result<Described> {
    let segments: indexmap::IndexSet<&str> =
        texts.iter().flat_map(|text| text.split_whitespace()).collect();
    if let Some(text) =
        segments.iter().find(|text| features::is_several(text) || text.contains(','))
    {
        let cause = format!("{} is several segments", quoted(text));
        return Err(Error::input(cause, "put spaces between them"));
    }
    let table = Table::built_in(&Vec::from_iter(segments))?;
    Ok(Described {
        values: table.rows.iter().map(|row| row.iter().copied().map(sign).collect()).collect(),
        notes: features::doubts(&table),
        text: table.text(),
        features: table.features,
        segments: table.segments,
    })
}
