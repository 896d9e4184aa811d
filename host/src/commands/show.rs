//! The tableaux of a file, as they were read.

use crate::files::{Column, Loaded};
use crate::paper::{self, Output};
use crate::source::Source;
use crate::tableaux::{Selection, Tableaux};
use crate::{Note, Result};
use serde::Serialize;
use std::path::PathBuf;

/// What to show, and where.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What to show.
    pub selection: Selection,
    /// Files to write it to, as LaTeX, Word or CSV by their names.
    pub outputs: Vec<PathBuf>,
}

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
pub fn show(source: &Source, options: &Options) -> Result<Shown> {
    source.refuse_grammar("show")?;
    let outputs = Output::of(&options.outputs, Output::OF_TABLEAUX)?;
    let Loaded { dataset, columns, notes } = source.read()?;
    let tableaux = Tableaux::new(dataset).showing(&options.selection)?;
    paper::write_tableaux(&tableaux, &outputs)?;
    Ok(Shown { tableaux, columns, notes })
}
