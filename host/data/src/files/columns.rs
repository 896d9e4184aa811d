//! The columns of a table of tableaux, and the marks in them.

use super::header::Header;
use super::signs::{Sign, undecorated};
use super::{Cell, Role, Row, quoted};
use crate::{Error, Result};

/// The column index for each role. An absent column has the index [`MISSING`], so its cells read as blank.
pub(super) struct Columns<'a> {
    pub(super) header: &'a Header<'a>,
    pub(super) input: usize,
    pub(super) output: usize,
    pub(super) overt: usize,
    pub(super) frequency: usize,
    pub(super) tableau_frequency: usize,
    pub(super) speaker: usize,
    pub(super) item: usize,
    pub(super) constraints: Vec<usize>,
    /// Whether an overt form stands above or before its parses, as in HGR and Prickett's files.
    pub(super) overt_leads: bool,
    /// Whether the input column uses one of [`FILLERS`], rather than a blank, to mean "same input as above".
    has_fillers: bool,
    /// Whether every output has a prefix to strip: a label as in `a. pat`, or a sign such as ☞.
    is_lettered: bool,
    /// Whether any output has a sign such as ☞.
    has_signs: bool,
}

/// Ditto marks and missing-value markers that can mean "same input as the row above".
const FILLERS: [&str; 9] = ["NA", "NaN", "nan", "\"", "”", "″", "〃", "-", "–"];

pub(super) const MISSING: usize = usize::MAX;

impl<'a> Columns<'a> {
    pub(super) fn of(header: &'a Header<'a>) -> Result<Self> {
        let fault = |cause: &str, mend| Error::input(cause, mend).on_line(header.row.line());
        let at = |role| header.column(role).unwrap_or(MISSING);
        let is_constraint = |&index: &usize| header.roles[index] == Some(Role::Constraint);
        let constraints: Vec<usize> = (0..header.roles.len()).filter(is_constraint).collect();
        if constraints.is_empty() {
            let mend = "add a column for each; data for other tableaux go with <option:observed>";
            return Err(fault("the header names no constraints", mend));
        }
        if header.body.is_empty() {
            return Err(no_candidates(header));
        }
        let no_output = || {
            fault("no column is headed `output`", "add one, or give <option:column=HEADING=output>")
        };
        let inputs = || header.body.iter().map(|row| row.cell(at(Role::Input)).text());
        let is_continued = |(above, input): (&str, &str)| {
            input.is_empty() || input == above && !FILLERS.contains(&input)
        };
        // An item column whose values are all distinct is just a row id, and is ignored below.
        let items: foldhash::HashSet<_> = header.cells(at(Role::Item)).map(Cell::text).collect();
        let has_signs = header.cells(at(Role::Output)).any(|it| undecorated(it.text()).1.is_some());
        // With signs such as ☞, ignore a frequency column of all 0s, such as `generate` writes.
        let is_given = |cell: &Cell<'_>| !has_signs || cell.text() != "0";
        Ok(Self {
            header,
            input: at(Role::Input),
            output: header
                .column(Role::Hidden)
                .or(header.column(Role::Output))
                .ok_or_else(no_output)?,
            overt: at(Role::Overt),
            frequency: header
                .cells(at(Role::Frequency))
                .find(is_given)
                .map_or(MISSING, Cell::index),
            tableau_frequency: at(Role::TableauFrequency),
            speaker: at(Role::Speaker),
            item: if items.len() == header.body.len() { MISSING } else { at(Role::Item) },
            constraints,
            is_lettered: header
                .cells(at(Role::Output))
                .all(|cell| undecorated(cell.text()).0 != cell.text()),
            has_signs,
            overt_leads: at(Role::Hidden) != MISSING,
            has_fillers: inputs().next().is_some_and(|first| !FILLERS.contains(&first))
                && !inputs().zip(inputs().skip(1)).any(is_continued),
        })
    }

    /// The input written in `row`, or "" if the row continues the tableau above.
    pub(super) fn input_of(&self, row: Row<'a>) -> &'a str {
        let cell = row.cell(self.input);
        let is_blank = cell.is_merged() || self.has_fillers && FILLERS.contains(&cell.text());
        if is_blank { "" } else { cell.text() }
    }

    /// Splits `a. ☞ pat` into `pat` and its sign. `None` means keep `output` whole, as when a table has
    /// frequencies and no signs, so that `a.` may be a syllable.
    pub(super) fn pointed<'b>(&self, output: &'b str) -> Option<(&'b str, Option<Sign>)> {
        let is_lettered = self.is_lettered && (self.frequency == MISSING || self.has_signs);
        Some(undecorated(output))
            .filter(|&(name, sign)| !name.is_empty() && (sign.is_some() || is_lettered))
    }

    pub(super) fn has_marks(&self, row: Row<'_>) -> bool {
        self.constraints.iter().any(|&index| !matches!(row.cell(index).text(), "" | "NA"))
    }

    pub(super) fn marks(&self, row: Row<'_>, marks: &mut Vec<f32>) -> Result<()> {
        let start = marks.len();
        marks.resize(start + self.constraints.len(), 0.0);
        for (mark, &index) in marks[start..].iter_mut().zip(&self.constraints) {
            let cell = row.cell(index);
            if !cell.is_blank() {
                *mark = cell.mark().map_err(|mut error| {
                    error.cause +=
                        &format!(" (under {})", quoted(self.header.row.cell(index).text()));
                    self.header.or_ignore(error, index)
                })?;
            }
        }
        Ok(())
    }
}

pub(super) fn no_candidates(header: &Header<'_>) -> Error {
    let mend = "add a row for each candidate, with its input and its output";
    Error::input("there are no candidates below the header", mend).on_line(header.row.line())
}
