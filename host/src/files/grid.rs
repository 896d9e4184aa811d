//! Any table, as rows of cells that know their place.

use super::number::{self, Decimal};
use super::text::{is_formula, quoted};
use super::{decode, disk, limits, separated, workbook};
use crate::{Error, Result};
use std::path::Path;
use std::sync::OnceLock;

/// The cells of a table, without the spaces around them and without empty rows.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    /// What stood between the cells, unless they come from a workbook.
    pub(super) separator: Option<u8>,
    text: String,
    /// Where in `text` each cell ends. The next begins there.
    ends: Vec<u32>,
    rows: Vec<Span>,
    decimal: OnceLock<Decimal>,
    /// Whether the column of frequencies holds a whole number above 1.
    has_counts: OnceLock<bool>,
}

/// A row's line, and its cells in [`Grid::ends`].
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
    /// Reads a file of tabs, commas or semicolons in any common encoding, or an xlsx workbook.
    pub fn read(path: &Path) -> Result<Self> {
        disk::read_with(path, Self::parse)
    }

    /// Reads the bytes of such a file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        limits::check(bytes.len(), limits::BYTES, "bytes")?;
        let is_workbook = workbook::recognises(bytes);
        let grid =
            if is_workbook { workbook::read(bytes) } else { separated::read(&decode(bytes)?) }?;
        if grid.rows.is_empty() {
            return Err(Error::input("the file is empty", "check that it was saved"));
        }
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

    /// Its place in its row, from 0.
    pub fn index(self) -> usize {
        self.index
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

    /// The same, with an error that says what the number is for.
    pub(super) fn number_for(self, what: &str, mend: &str) -> Result<f64> {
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

    /// Whether this frequency is like `1.200` among counts, in a file with no other decimals.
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

    /// A fault at this cell.
    pub fn error(self, cause: impl Into<String>, mend: impl Into<String>) -> Error {
        Error::input(cause, mend).at(self.line, self.index + 1)
    }
}
