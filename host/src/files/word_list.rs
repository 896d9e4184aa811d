//! A list of forms, each perhaps with a number: the learning and testing data of the UCLA Phonotactic Learner.

use super::{Cell, Grid, Reading, Row, disk};
use crate::{Error, Note, Result};
use std::path::{Path, PathBuf};

const FORM: &str =
    "form forms word words onset onsets transcription segments phones heard output item stimulus";
const COUNT: &str = "count counts frequency freq tokens types typefrequency n";
const RATING: &str = "rating ratings score judgement judgment acceptability likert grammatical";
/// The most that a count may be.
const MOST_COUNT: f64 = 1e12;
/// How many rows a header is looked for in.
const TOP: usize = 10;

/// What the number beside a form is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// How many words it stands for.
    Counts,
    /// What people think of it. Anything else may stand beside it too.
    Ratings,
}

/// The forms of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WordList {
    /// In file order. There is at least one.
    pub forms: Vec<Listed>,
    /// What the user should know about the reading.
    pub notes: Vec<Note>,
    /// Where it was read from.
    pub file: Option<PathBuf>,
}

/// One form of a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    /// As it is written.
    pub form: String,
    /// Its count or its rating.
    pub number: Option<f64>,
    /// Its line in the file.
    pub line: usize,
}

impl WordList {
    /// Reads a file with a form on each row, and with or without a header.
    pub fn read(path: &Path, numbers: Numbers) -> Result<Self> {
        let list = disk::read_with(path, |bytes| Self::parse(bytes, numbers))?;
        Ok(Self { file: Some(path.into()), ..list })
    }

    /// The same from the file's bytes.
    pub fn parse(bytes: &[u8], numbers: Numbers) -> Result<Self> {
        let mut notes = Vec::new();
        let grid = Grid::parse_as(bytes, &Reading::default(), |_| true, &mut notes)?;
        let notes = notes.into_iter().map(|_| {
            Note::doubt("a list of forms is not plain Unicode text, so check how it was read")
        });
        let column = |row: Row<'_>, headings: &str| {
            // `f o r m` is a word.
            let is_spelt = |cell: &Cell<'_>| {
                cell.text().split_whitespace().any(|piece| piece.len() > 3)
                    || cell.text().len() < 2 && cell.index() > 0
            };
            row.filled().filter(is_spelt).find(|cell| cell.is_heading(headings)).map(Cell::index)
        };
        let is_header = |&(at, row): &(usize, Row<'_>)| {
            column(row, FORM).is_some()
                && !row.filled().any(Cell::is_number)
                && (at == 0 || row.filled().count() > 1)
        };
        let header = grid.rows().take(TOP).enumerate().find(is_header).map(|(_, row)| row);
        let rows: Vec<Row<'_>> =
            header.map_or_else(|| grid.rows().collect(), |header| grid.below(header).collect());
        let first = rows.iter().map(|row| row.first().index()).min();
        let first =
            first.ok_or_else(|| Error::input("there are no forms", "write one on each line"))?;
        let form_at = header.and_then(|header| column(header, FORM)).unwrap_or(first);

        // Where spaces alone part the cells, they part the segments too.
        let is_spaced = grid.separator == Some(b' ') && header.is_none();
        let beside =
            rows.iter().filter_map(|row| row.filled().map(Cell::index).find(|&at| at > form_at));
        let next =
            if is_spaced { rows[0].width() - 1 } else { beside.min().unwrap_or(form_at + 1) };
        let has_numbers = |index: usize| {
            let mut cells = rows.iter().map(|row| row.cell(index));
            if numbers == Numbers::Counts && !is_spaced {
                cells.any(Cell::is_number)
            } else {
                cells.all(Cell::is_number)
            }
        };
        let named = header.and_then(|header| {
            column(header, if numbers == Numbers::Counts { COUNT } else { RATING })
        });
        let number_at = named.or(has_numbers(next).then_some(next));
        if let Some(heading) = header
            .filter(|_| numbers == Numbers::Counts && named.is_none())
            .zip(number_at)
            .map(|(row, at)| row.cell(at))
        {
            return Err(heading.error(
                "these numbers may or may not be counts",
                "head them `count`, or delete the column",
            ));
        }
        let listed = |row: &Row<'_>| {
            let cell = row.cell(form_at);
            cell.check()?;
            if cell.is_blank() {
                return Err(cell.error(
                    "this row has no form",
                    "write ∅ for one without segments, or delete the row",
                ));
            }
            let pieces = row.filled().filter(|own| Some(own.index()) != number_at).map(Cell::text);
            let form = if is_spaced {
                pieces.collect::<Vec<_>>().join(" ")
            } else {
                cell.text().to_owned()
            };
            let cell = number_at.map(|index| row.cell(index)).filter(|cell| !cell.is_blank());
            let number = match numbers {
                Numbers::Counts => cell.map(count).transpose()?,
                Numbers::Ratings => {
                    cell.filter(|cell| cell.is_number()).map(Cell::number).transpose()?
                }
            };
            Ok(Listed { form, number, line: row.line() })
        };
        Ok(Self {
            forms: rows.iter().map(listed).collect::<Result<_>>()?,
            notes: notes.take(1).collect(),
            file: None,
        })
    }

    /// An error about one of its forms.
    pub(crate) fn placed(&self, listed: &Listed, error: Error) -> Error {
        let mut error = error.on_line(listed.line);
        error.place.file.clone_from(&self.file);
        error
    }
}

fn count(cell: Cell<'_>) -> Result<f64> {
    match cell.number_for("a count", "write a number such as 12, or nothing for 1")? {
        _ if cell.may_be_thousands() => Err(cell.ambiguous()),
        count if (0.0..=MOST_COUNT).contains(&count) => Ok(count),
        _ => {
            Err(cell.error("a count is from 0 to 1e12", "write how many words the form stands for"))
        }
    }
}
