//! Linguists' files, read into a [`Dataset`].
//!
//! A file is either a table or Praat's. A table becomes a [`Grid`] of cells, whose header says what
//! each column holds; the dialects differ in little else. Praat's files are streams of values.
//!
#![doc = include_str!("details.md")]

mod columns;
mod companions;
mod comparative;
mod computed;
mod cycle;
mod doubts;
mod feature_table;
mod format;
pub mod grammar;
mod grid;
mod header;
mod headings;
mod misnamed;
mod names;
mod number;
mod observed;
mod praat;
mod reading;
mod rows;
mod separated;
mod sheets;
mod signs;
mod table;
mod textbook;
mod word_list;
mod workbook;

pub use companions::{Kind, Spread, read_a_priori, read_kinds, read_priors};
pub use format::Format;
pub use grid::{Cell, Grid, Row};
pub use header::is_reserved;
pub use number::unambiguous;
pub use observed::{Observation, Observations, load_observations};
pub use praat::{ARROW, STRATEGIES};
pub use reading::{AbsentConstraints, BlankForms, Column, NegativeMarks, Reading, Role};
pub use word_list::{Listed, Numbers, WordList};
pub use workbook::hook_workbook_panics;

use crate::text::{canonical, decode, decode_as, quoted};
use crate::{Dataset, Error, Input, Note, Result, limits};
use std::path::Path;

/// A dataset, and how its files were understood.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loaded {
    /// What was read.
    pub dataset: Dataset,
    /// The role of each column, if the tableaux came from a table.
    pub columns: Vec<Column>,
    /// Remarks and warnings from parsing, to show to the user.
    pub notes: Vec<Note>,
    /// The candidate on each line that has one, if the tableaux came from a single table of marks.
    pub lines: Vec<Line>,
}

/// A line of a table and its candidate. Several lines may have the same one, as when each speaker has a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// The line's number, from 1.
    pub number: u32,
    /// The index of the tableau.
    pub tableau: u32,
    /// The index of the candidate in it.
    pub candidate: u32,
}

impl Loaded {
    /// Replaces the data with those of a Praat file or a table, and returns that table's columns. The
    /// sheets, lines and column numbers in `reading` refer to the main file, and are not applied here.
    pub fn observe(&mut self, file: &Input, reading: &Reading) -> Result<Vec<Column>> {
        let by_heading = reading.columns.iter().filter(|(name, _)| name.parse::<usize>().is_err());
        let reading = Reading {
            columns: by_heading.cloned().collect(),
            sheets: Vec::new(),
            ignored_rows: Vec::new(),
            ..reading.clone()
        };
        file.parse(|bytes| {
            let Observations { rows, columns, notes } =
                observed::observations(bytes, &reading, false)?;
            self.notes.extend(notes);
            observed::observe(&mut self.dataset, &rows).map(|()| columns)
        })
    }

    /// Adds the tableaux of another sheet.
    fn join(&mut self, mut other: Self) -> Result<()> {
        if self.dataset.names() != other.dataset.names() {
            return Err(Error::input(
                "the constraints differ from the first sheet's",
                "give all sheets the same, in one order",
            ));
        }
        for parse in other.dataset.data.iter_mut().flat_map(|datum| &mut datum.parses) {
            parse.tableau += self.dataset.tableaux.len();
        }
        self.dataset.tableaux.extend(other.dataset.tableaux);
        self.dataset.data.extend(other.dataset.data);
        self.notes.extend(other.notes);
        self.lines.clear();
        Ok(())
    }
}

/// Reads a file of tableaux with the options in `reading`. A `format` of `None` is detected from content.
pub fn load(file: &Input, format: Option<Format>, reading: &Reading) -> Result<Loaded> {
    file.parse(|bytes| parse_as(bytes, format, reading))
}

/// Like [`load`], from bytes.
pub fn parse_as(bytes: &[u8], format: Option<Format>, reading: &Reading) -> Result<Loaded> {
    if format.is_some_and(Format::is_for_paper) {
        return Err(Error::usage(
            "LaTeX and Word can be written but not read",
            "give the file that it was made from",
        ));
    }
    if rankle::store::Snapshot::open(bytes).is_ok() {
        return Err(Error::input(
            "this is a snapshot of a learner, and holds no tableaux",
            "give a table here; `eval` scores a snapshot that you give as its <option:model>",
        ));
    }
    if format.map_or(praat::recognises(bytes), |format| {
        matches!(format, Format::Praat | Format::PraatPairs)
    }) {
        return Ok(Loaded { dataset: praat::grammar(bytes, reading)?, ..Loaded::default() });
    }
    let (by_position, mut notes) =
        (matches!(format, Some(Format::Otsoft | Format::MaxentOt)), Vec::new());
    let has_header = |grid: &Grid| {
        header::locate(grid, reading, by_position).is_some()
            || comparative::recognises(grid, reading)
    };
    let mut all: Option<Loaded> = None;
    for (grid, sheet) in sheets::choose(bytes, reading, &has_header, &mut notes)? {
        let placed = |error| sheets::placed(error, sheet.as_ref());
        let grid = textbook::aligned(&grid, reading).map_err(placed)?.unwrap_or(grid);
        let loaded = comparative::read(&grid, reading);
        let loaded = loaded.unwrap_or_else(|| table::read(&grid, reading, by_position));
        match &mut all {
            Some(all) => loaded.and_then(|loaded| all.join(loaded)).map_err(placed)?,
            None => all = Some(loaded.map_err(placed)?),
        }
    }
    let mut all = all.expect("there is a table");
    all.notes.extend(notes);
    Ok(all)
}

/// Reads a file of tableaux with the default [`Reading`].
pub fn read(path: &Path, format: Option<Format>) -> Result<Dataset> {
    Input::from(path).parse(|bytes| parse(bytes, format))
}

/// Like [`read`], from bytes.
pub fn parse(bytes: &[u8], format: Option<Format>) -> Result<Dataset> {
    parse_as(bytes, format, &Reading::default()).map(|loaded| loaded.dataset)
}
