//! Any table, as rows of cells that carry their line and column for error messages.

use super::number::{self, Decimal};
use super::{Reading, headings, limits, sheets};
use crate::text::{is_formula, quoted};
use crate::{Error, Input, Note, Result};
use calamine::Dimensions;
use foldhash::HashSet;
use std::sync::OnceLock;

/// Placeholder text for a formula cell that has no cached result in the workbook.
pub(super) const UNCOMPUTED: &str = "#UNCOMPUTED!";

/// What spreadsheets show for a formula that failed.
const FAILURES: &str = "#N/A #NAME? #REF! #VALUE! #DIV/0! #NUM! #NULL! #SPILL! #ERROR!";

/// The cells of a table, without the spaces around them and without empty rows.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    /// The separator of a text file, or `None` for a workbook.
    pub(super) separator: Option<u8>,
    text: String,
    /// The offset in `text` at which each cell ends and the next begins.
    ends: Vec<u32>,
    rows: Vec<Span>,
    /// The (line, column index) of each cell that is a copy of the first cell of its merged range.
    merged: HashSet<(usize, usize)>,
    decimal: OnceLock<Decimal>,
    /// Whether the frequency column has an integer above 1, cached for [`Cell::may_be_thousands`].
    has_counts: OnceLock<bool>,
}

/// A row's line number, and its cells as the range `first..first + width` of [`Grid::ends`].
#[derive(Clone, Copy, Debug)]
struct Span {
    line: usize,
    first: usize,
    width: usize,
}

/// A row with at least one cell that is not blank.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    grid: &'a Grid,
    span: Span,
}

/// A cell, which may be blank.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    grid: &'a Grid,
    raw: &'a str,
    line: usize,
    index: usize,
}

impl Grid {
    /// Reads a file of tabs, commas or semicolons in any common encoding, or a workbook.
    pub fn read(file: &Input) -> Result<Self> {
        file.parse(Self::parse)
    }

    /// Like [`Grid::read`], from bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let is_table = |grid: &Self| grid.rows().any(|row| row.filled().count() > 1);
        Self::parse_as(bytes, &Reading::default(), is_table, &mut Vec::new())
    }

    /// Like [`Grid::parse`], with the options in `reading`. Unless `reading` names a sheet, fails if several
    /// visible sheets satisfy `is_wanted`.
    pub fn parse_as(
        bytes: &[u8],
        reading: &Reading,
        is_wanted: impl Fn(&Self) -> bool,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let only = <[_; 1]>::try_from(sheets::choose(bytes, reading, &is_wanted, notes)?);
        only.map(|[(grid, _)]| grid)
            .map_err(|_| Error::usage("this table cannot span sheets", "give <option:sheet> once"))
    }

    /// The rows below a header, less any that repeat it.
    pub fn below<'a>(&'a self, header: Row<'a>) -> impl Iterator<Item = Row<'a>> + Clone {
        let cells = |row: Row<'a>| row.filled().map(|cell| (cell.index, cell.raw));
        self.rows().filter(move |&row| row.line() > header.line() && !cells(row).eq(cells(header)))
    }

    /// Copies the first cell of each merged range down the range's rows and, if it is a mark, across its
    /// columns.
    pub(super) fn merged(self, ranges: &[Dimensions]) -> Result<Self> {
        if ranges.is_empty() {
            return Ok(self);
        }
        let (mut grid, mut cells) = (Self::default(), Vec::new());
        for &Dimensions { start: (top, left), end: (bottom, right) } in ranges {
            let from = self.rows.partition_point(|span| span.line <= top as usize);
            let rows = self.rows[from..].iter().take_while(|span| span.line <= bottom as usize + 1);
            let first = rows.clone().next().filter(|span| span.line == top as usize + 1);
            let Some(cell) = first.map(|&span| Row { grid: &self, span }.cell(left as usize))
            else {
                continue;
            };
            let right = if cell.is_mark() && !cell.is_blank() { right } else { left };
            for place in rows
                .flat_map(|span| (left..=right).map(|index| (span.line, index as usize)))
                .skip(1)
            {
                limits::check(cells.len(), limits::CANDIDATES, "merged cells")?;
                grid.merged.insert(place);
                cells.push((place, cell.raw));
            }
        }
        let own = self.rows().flat_map(Row::filled).map(|cell| ((cell.line, cell.index), cell.raw));
        cells.extend(own.filter(|(place, _)| !grid.merged.contains(place)));
        cells.sort_unstable();
        cells.dedup_by_key(|(place, _)| *place);
        cells.into_iter().try_for_each(|((line, index), text)| grid.push(line, index, text))?;
        Ok(grid)
    }

    /// The rows. There is at least one.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        self.rows.iter().map(|&span| Row { grid: self, span })
    }

    /// Sets a cell. Cells come in reading order, and those left out are blank.
    #[inline]
    pub(super) fn push(&mut self, line: usize, index: usize, text: &str) -> Result<()> {
        let text =
            text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
        if text.is_empty() {
            return Ok(());
        }
        let last = self.rows.pop_if(|span| span.line == line);
        let first = last.map_or(self.ends.len(), |span| span.first);
        limits::check(self.rows.len(), limits::CANDIDATES, "rows")?;
        limits::check(first + index, limits::MARKS, "cells")?;
        limits::check(self.text.len() + text.len(), limits::BYTES, "bytes of text")?;
        self.ends.resize(self.ends.len().max(first + index), self.text.len() as u32);
        self.text.push_str(text);
        self.ends.push(self.text.len() as u32);
        self.rows.push(Span { line, first, width: self.ends.len() - first });
        Ok(())
    }

    fn decimal(&self) -> Decimal {
        *self.decimal.get_or_init(|| {
            let cells = self.rows().flat_map(Row::filled).map(|cell| cell.raw);
            Decimal::of(cells, self.separator)
        })
    }
}

impl<'a> Row<'a> {
    /// Its line in the file, from 1.
    pub fn line(self) -> usize {
        self.span.line
    }

    /// How many cells it has, up to the last that is not blank.
    pub fn width(self) -> usize {
        self.span.width
    }

    /// The cell at `index`, from 0. Those past the end are blank.
    #[inline]
    pub fn cell(self, index: usize) -> Cell<'a> {
        let Self { grid, span } = self;
        let raw = if index < span.width {
            let at = span.first + index;
            let start = at.checked_sub(1).map_or(0, |before| grid.ends[before]);
            &grid.text[start as usize..grid.ends[at] as usize]
        } else {
            ""
        };
        Cell { grid, raw, line: span.line, index }
    }

    /// The cells that are not blank.
    pub fn filled(self) -> impl Iterator<Item = Cell<'a>> + Clone {
        (0..self.width()).map(move |index| self.cell(index)).filter(|cell| !cell.is_blank())
    }

    /// The index of the first cell that matches one of `headings`, a space-separated list in lower case.
    /// Case, spaces and `._-:` in the cell are ignored, so `Obs. Prob` matches `obsprob`.
    pub fn column(self, headings: &str) -> Option<usize> {
        self.filled().find(|cell| cell.is_heading(headings)).map(Cell::index)
    }

    /// The first cell that is not blank.
    pub fn first(self) -> Cell<'a> {
        self.filled().next().unwrap_or(self.cell(0))
    }
}

impl<'a> Cell<'a> {
    /// Its text, less the apostrophe that keeps a spreadsheet from taking it for a formula.
    #[inline]
    pub fn text(self) -> &'a str {
        self.raw.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(self.raw)
    }

    /// Whether the text is in the space-separated list `headings`, ignoring its case, spaces and `._-:`.
    pub fn is_heading(self, headings: &str) -> bool {
        headings::is_among(headings, &headings::key(self.raw))
    }

    /// The cell's column index, from 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// Its line in the file, from 1.
    pub fn line(self) -> usize {
        self.line
    }

    /// Whether the cell is in a merged range, and is a copy of that range's first cell.
    pub(super) fn is_merged(self) -> bool {
        self.grid.merged.contains(&(self.line, self.index))
    }

    /// Fails if the cell holds an uncomputed formula or a spreadsheet error such as `#REF!`.
    #[inline]
    pub fn check(self) -> Result<()> {
        if self.raw == UNCOMPUTED {
            let mend = "open the workbook in a spreadsheet program, recalculate and save it";
            Err(self.error("this cell's formula was never computed", mend))
        } else if self.raw.starts_with('#') && headings::is_among(FAILURES, self.raw) {
            let mend =
                "mend the formula, or type an apostrophe before text that starts with = or -";
            Err(self.error(format!("the cell shows {}", self.raw), mend))
        } else {
            Ok(())
        }
    }

    /// Whether it is empty.
    #[inline]
    pub fn is_blank(self) -> bool {
        self.raw.is_empty()
    }

    /// Whether it is written like a number.
    pub fn is_number(self) -> bool {
        number::is_number(self.text())
    }

    /// Its finite number, with a decimal point or comma. A blank is an error.
    pub fn number(self) -> Result<f64> {
        self.number_for("a number", "write a number such as 2 or 0.5")
    }

    /// Like [`Cell::number`], but the error calls the number `what` and gives the advice `mend`.
    pub(super) fn number_for(self, what: &str, mend: &str) -> Result<f64> {
        self.check()?;
        let text = self.text();
        number::parse(text, || self.grid.decimal()).ok_or_else(|| {
            if self.is_blank() {
                self.error(format!("{what} is missing"), mend)
            } else if self.is_number() {
                self.ambiguous()
            } else {
                self.error(format!("{} is not {what}", quoted(text)), mend)
            }
        })
    }

    /// Whether this frequency, such as `1.200`, may use `.` for thousands: its column has counts above 1,
    /// and no number in the file shows which decimal separator is used.
    pub(super) fn may_be_thousands(self) -> bool {
        let is_count =
            |row: Row<'_>| row.cell(self.index).raw.parse::<u64>().is_ok_and(|count| count > 1);
        number::reads_two_ways(self.raw)
            && self.grid.decimal() == Decimal::PointPresumed
            && *self.grid.has_counts.get_or_init(|| self.grid.rows().any(is_count))
    }

    pub(super) fn ambiguous(self) -> Error {
        self.error(
            format!("{} may have decimals or thousands", quoted(self.text())),
            "write thousands without a separator, or add a 0 to the decimals",
        )
    }

    /// An error located at this cell.
    #[cold]
    #[inline(never)]
    pub fn error(self, cause: impl Into<String>, mend: impl Into<String>) -> Error {
        Error::input(cause, mend).at(self.line, self.index + 1)
    }
}
