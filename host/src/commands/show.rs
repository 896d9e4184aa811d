//! The tableaux of a file, as they were read.

use crate::files::{Column, Loaded};
use crate::source::Source;
use crate::tableaux::Tableaux;
use crate::{Note, Result};
use serde::Serialize;

/// What a file holds, and how it was understood.
#[derive(Serialize)]
pub struct Shown {
    /// The constraints and the tableaux.
    #[serde(flatten)]
    pub tableaux: Tableaux,
    /// The role of each column, if the file is a table.
    pub columns: Vec<Column>,
    /// What the user should know about the reading.
    pub notes: Vec<Note>,
}

/// Reads `source`, which may not name a grammar.
pub fn show(source: &Source) -> Result<Shown> {
    source.refuse_grammar("show")?;
    let Loaded { dataset, columns, notes } = source.read()?;
    Ok(Shown { tableaux: Tableaux::new(dataset), columns, notes })
}
