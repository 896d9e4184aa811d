//! Aligned tables.

use super::Block;
use super::notebook::{MOST_ROWS, element};
use anstyle::{Effects, Style};
use std::borrow::Cow;
use std::fmt::Write;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Default)]
enum Align {
    #[default]
    Left,
    Centre,
    Right,
}

impl Align {
    fn css(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Centre => "center",
            Self::Right => "right",
        }
    }
}

/// One cell. Text converts into a cell that is aligned left.
#[derive(Clone, Default)]
pub(crate) struct Cell {
    text: Cow<'static, str>,
    align: Align,
    style: Style,
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: super::printable(text.as_ref()).into_owned().into(), ..Self::default() }
    }
}

impl Cell {
    pub(crate) fn right(text: impl AsRef<str>) -> Self {
        Self { align: Align::Right, ..text.into() }
    }

    pub(crate) fn centred(text: impl AsRef<str>) -> Self {
        Self { align: Align::Centre, ..text.into() }
    }

    /// A cell of violation marks. `text` has only stars, digits and signs, so it needs no sanitising.
    pub(super) fn marks(text: Cow<'static, str>, style: Style) -> Self {
        Self { text, align: Align::Centre, style }
    }

    pub(crate) fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// The number of terminal columns that the text takes.
    fn width(&self) -> usize {
        if self.text.is_ascii() { self.text.len() } else { self.text.width() }
    }
}

/// Rows of cells under a header.
pub(crate) struct Table {
    rows: Vec<Vec<Cell>>,
    header_rows: usize,
    /// The box-drawing character before each column, or a space for none.
    lines: Vec<char>,
}

impl Table {
    pub(crate) fn new(header: impl IntoIterator<Item = Cell>) -> Self {
        Self { rows: vec![header.into_iter().collect()], header_rows: 1, lines: Vec::new() }
    }

    /// A table with the columns `labels`, aligned left, and then `numbers`, aligned right.
    pub(crate) fn headed(labels: &[&str], numbers: &[&str]) -> Self {
        Self::new(labels.iter().map(Cell::from).chain(numbers.iter().map(Cell::right)))
    }

    /// Adds a row of `labels`, aligned left, and then `numbers`, aligned right.
    pub(crate) fn add(&mut self, labels: &[&str], numbers: &[String]) {
        self.row(labels.iter().map(Cell::from).chain(numbers.iter().map(Cell::right)));
    }

    /// Sets the box-drawing character to the left of each column.
    pub(crate) fn ruled(self, lines: Vec<char>) -> Self {
        Self { lines, ..self }
    }

    /// Adds a second row to the header.
    pub(crate) fn subheader(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.insert(self.header_rows, cells.into_iter().collect());
        self.header_rows += 1;
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Gives all the numbers of `column` as many decimals.
    pub(super) fn align_decimals(&mut self, column: usize) {
        let cells = self.rows[self.header_rows..].iter_mut().map(|row| row[column].text.to_mut());
        rankle_data::message::align_decimals(&mut Vec::from_iter(cells));
    }

    /// The table as data. Each column is aligned as its cell in the last row is.
    pub(super) fn block(&self) -> Block {
        let texts = |rows: &[Vec<Cell>]| {
            Vec::from_iter(
                rows.iter().map(|row| row.iter().map(|cell| cell.text.to_string()).collect()),
            )
        };
        let (head, body) = self.rows.split_at(self.header_rows);
        let aligns = self.rows.last().into_iter().flatten().map(|cell| cell.align.css()).collect();
        Block::Table { head: texts(head), body: texts(body), aligns }
    }

    /// The first [`MOST_ROWS`] rows as HTML, for a notebook.
    pub(super) fn html(&self) -> String {
        let mut html = "<table>".to_owned();
        for (index, row) in self.rows.iter().enumerate().take(MOST_ROWS) {
            let tag = if index < self.header_rows { "th" } else { "td" };
            let cell =
                |(column, cell): (usize, &Cell)| element(tag, &self.css(column, cell), &cell.text);
            html += &format!("<tr>{}</tr>", row.iter().enumerate().map(cell).collect::<String>());
        }
        html += "</table>";
        if self.rows.len() > MOST_ROWS {
            html += &element("p", "", &format!("…and {} more.", self.rows.len() - MOST_ROWS));
        }
        html
    }

    fn css(&self, column: usize, cell: &Cell) -> String {
        let line = match self.lines.get(column).filter(|_| column > 0) {
            None | Some(' ') => "",
            Some('║') => ";border-left:3px double",
            Some('│') => ";border-left:1px solid",
            Some(_) => ";border-left:1px dashed",
        };
        let has = |effect, css| if cell.style.get_effects().contains(effect) { css } else { "" };
        [
            "text-align:",
            cell.align.css(),
            line,
            has(Effects::BOLD, ";font-weight:bold"),
            has(Effects::DIMMED, ";opacity:.5"),
        ]
        .concat()
    }

    /// The separator before `column`: in a row of cells, and in the rule under the header.
    fn separator(&self, column: usize) -> [String; 2] {
        match self.lines.get(column) {
            _ if column == 0 => [String::new(), String::new()],
            None | Some(' ') => ["  ".into(), "──".into()],
            Some(line) => [format!(" {line} "), if *line == '║' { "─╫─" } else { "─┼─" }.into()],
        }
    }

    /// Appends the table to `text`, with ANSI colours.
    pub(super) fn write(&self, text: &mut String) {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (column, cell) in row.iter().enumerate() {
                widths[column] = cell.width().max(widths[column]);
            }
        }
        let separators: Vec<_> = (0..widths.len()).map(|column| self.separator(column)).collect();
        let spaces = " ".repeat(widths.iter().copied().max().unwrap_or(0));
        for (index, row) in self.rows.iter().enumerate() {
            let start = text.len();
            for (column, cell) in row.iter().enumerate() {
                let padding = widths[column] - cell.width();
                let before = match cell.align {
                    Align::Left => 0,
                    Align::Centre => padding / 2,
                    Align::Right => padding,
                };
                text.push_str(&separators[column][0]);
                text.push_str(&spaces[..before]);
                match cell.style {
                    style if style.is_plain() => text.push_str(&cell.text),
                    style => _ = write!(text, "{style}{}{style:#}", cell.text),
                }
                text.push_str(&spaces[before..padding]);
            }
            text.truncate(start + text[start..].trim_end().len());
            text.push('\n');
            if index + 1 == self.header_rows {
                for (&width, [_, crossing]) in widths.iter().zip(&separators) {
                    text.push_str(crossing);
                    text.extend(std::iter::repeat_n('─', width));
                }
                text.push('\n');
            }
        }
    }
}
