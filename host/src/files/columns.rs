//! The columns of a table of tableaux, and the marks in them.

use super::header::{Header, Role, is_mark};
use super::{Cell, Row, quoted};
use crate::{Error, Result};

/// Where each thing stands in a row. A column that is missing lies past the end of every row.
pub(super) struct Columns<'a> {
    pub(super) header: &'a Header<'a>,
    pub(super) input: usize,
    pub(super) output: usize,
    pub(super) overt: usize,
    pub(super) frequency: usize,
    pub(super) speaker: usize,
    pub(super) constraints: Vec<usize>,
    /// Whether an overt form stands above or before its parses, as in HGR and Prickett's files.
    pub(super) overt_leads: bool,
}

pub(super) const MISSING: usize = usize::MAX;

impl<'a> Columns<'a> {
    pub(super) fn of(header: &'a Header<'a>) -> Result<Self> {
        let fault = |cause: &str, mend| Error::input(cause, mend).on_line(header.row.line());
        let lacking = |heading| match header.is_positional {
            true => no_candidates(header),
            false => fault(&format!("no column is headed `{heading}`"), "add one"),
        };
        let hidden = header.column(Role::Hidden);
        let optional = |role| header.column(role).unwrap_or(MISSING);
        let constraints: Vec<usize> = header.constraints().map(Cell::index).collect();
        if constraints.is_empty() {
            let mend =
                "add a column for each; or, if these are data for other tableaux, use --observed";
            return Err(fault("the header names no constraints", mend));
        }
        Ok(Self {
            header,
            input: header.column(Role::Input).ok_or_else(|| lacking("input"))?,
            output: hidden.or(header.column(Role::Output)).ok_or_else(|| lacking("output"))?,
            overt: optional(Role::Overt),
            frequency: (header.column(Role::Frequency))
                .filter(|&index| header.body().any(|row| !row.cell(index).is_blank()))
                .unwrap_or(MISSING),
            speaker: optional(Role::Speaker),
            constraints,
            overt_leads: hidden.is_some(),
        })
    }

    /// One mistyped mark must not make abbreviations of the first candidate.
    pub(super) fn are_abbreviations(&self, row: Row<'_>) -> bool {
        let is_unlabelled =
            [self.input, self.output, self.overt].iter().all(|&at| row.cell(at).is_blank());
        let has_only_words = self.constraints.len() > 1
            && !self.constraints.iter().any(|&index| is_mark(row.cell(index)))
            && !row.cell(self.frequency).is_number();
        is_unlabelled || (self.header.is_positional && has_only_words)
    }

    pub(super) fn has_marks(&self, row: Row<'_>) -> bool {
        self.constraints.iter().any(|&index| !row.cell(index).is_blank())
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
                    error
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
