//! Linguists' files: reading them into a [`Dataset`], and writing one for another program.
//!
//! A file is either a table or Praat's. A table becomes a [`Grid`] of cells, whose header says what
//! each column holds; the dialects differ in little else. Praat's files are streams of values.

mod columns;
mod companions;
mod cycle;
mod disk;
mod extras;
mod format;
pub mod grammar;
mod grid;
mod header;
pub mod limits;
mod names;
mod number;
mod observed;
mod praat;
mod reading;
mod separated;
mod table;
mod text;
mod workbook;
mod write;

pub use companions::{
    Kind, Spread, parse_a_priori, parse_kinds, parse_priors, read_a_priori, read_kinds, read_priors,
};
pub use disk::{is_same_file, read_bytes, read_text, replace};
pub use format::Format;
pub use grid::{Cell, Grid, Row};
pub use observed::{Observation, parse_observed, read_observations, read_observed};
pub use reading::{Column, NegativeMarks, Reading, Role};
pub(crate) use text::quoted;
pub use text::{canonical, decode};
pub use write::{Written, write};

use crate::{Dataset, Note, Result};
use std::path::Path;

/// A dataset, and how its files were understood.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loaded {
    /// What was read.
    pub dataset: Dataset,
    /// The role of each column, if the tableaux came from a table.
    pub columns: Vec<Column>,
    /// What the user should know about the reading.
    pub notes: Vec<Note>,
}

impl Loaded {
    /// Replaces the data with those of a Praat file or of a table.
    pub fn observe(&mut self, path: &Path, _: &Reading) -> Result<()> {
        read_observed(path, &mut self.dataset)
    }
}

/// Reads a file of tableaux as `reading` says. Without a `format`, its content tells which it is.
pub fn load(path: &Path, format: Option<Format>, _: &Reading) -> Result<Loaded> {
    Ok(Loaded { dataset: read(path, format)?, ..Loaded::default() })
}

/// Reads a file of tableaux. Without a `format`, its content tells which it is.
pub fn read(path: &Path, format: Option<Format>) -> Result<Dataset> {
    disk::read_with(path, |bytes| parse(bytes, format))
}

/// Reads the bytes of a file of tableaux.
pub fn parse(bytes: &[u8], format: Option<Format>) -> Result<Dataset> {
    match format {
        Some(Format::Latex) => Err(crate::Error::usage(
            "LaTeX can be written but not read",
            "give the file that it was made from",
        )),
        Some(Format::Praat | Format::PraatPairs) => praat::grammar(bytes),
        None if praat::recognises(bytes) => praat::grammar(bytes),
        Some(Format::Otsoft | Format::MaxentOt) => {
            let grid = Grid::parse(bytes)?;
            table::read(&header::Header::by_position(&grid)?)
        }
        Some(Format::Native | Format::Csv) | None => {
            let grid = Grid::parse(bytes)?;
            table::read(&header::Header::find(&grid)?)
        }
    }
}
