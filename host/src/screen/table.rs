//! Aligned tables.

use super::notebook::{MOST_ROWS, element};
use anstyle::{Effects, Style};
use std::fmt;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Default)]
enum Align {
    #[default]
    Left,
    Centre,
    Right,
}

/// One cell. Text converts into a cell that is aligned left.
#[derive(Clone, Default)]
pub(crate) struct Cell {
    text: String,
    align: Align,
    style: Style,
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: super::printable(text.as_ref()), ..Self::default() }
    }
}

impl Cell {
    pub(crate) fn right(text: impl AsRef<str>) -> Self {
        Self { align: Align::Right, ..text.into() }
    }

    pub(crate) fn centred(text: impl AsRef<str>) -> Self {
        Self { align: Align::Centre, ..text.into() }
    }

    pub(crate) fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }
}

/// Rows of cells under a header.
pub(crate) struct Table {
    rows: Vec<Vec<Cell>>,
    header_rows: usize,
    /// The line before each column. A space is no line.
    lines: Vec<char>,
}

impl Table {
    pub(crate) fn new(header: impl IntoIterator<Item = Cell>) -> Self {
        Self { rows: vec![header.into_iter().collect()], header_rows: 1, lines: Vec::new() }
    }

    /// The same table with these lines before its columns.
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

    /// Its first rows, for a notebook.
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
        let align = match cell.align {
            Align::Left => "text-align:left",
            Align::Centre => "text-align:center",
            Align::Right => "text-align:right",
        };
        let line = match self.lines.get(column).filter(|_| column > 0) {
            None | Some(' ') => "",
            Some('║') => ";border-left:3px double",
            Some('│') => ";border-left:1px solid",
            Some(_) => ";border-left:1px dashed",
        };
        let has = |effect, css| if cell.style.get_effects().contains(effect) { css } else { "" };
        [align, line, has(Effects::BOLD, ";font-weight:bold"), has(Effects::DIMMED, ";opacity:.5")]
            .concat()
    }

    /// What stands before `column`, in a row of cells and in the rule under the header.
    fn separator(&self, column: usize) -> [String; 2] {
        match self.lines.get(column) {
            _ if column == 0 => [String::new(), String::new()],
            None | Some(' ') => ["  ".into(), "──".into()],
            Some(line) => [format!(" {line} "), if *line == '║' { "─╫─" } else { "─┼─" }.into()],
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            widths
                .iter_mut()
                .zip(row)
                .for_each(|(width, cell)| *width = cell.text.width().max(*width));
        }
        let separators: Vec<_> = (0..widths.len()).map(|column| self.separator(column)).collect();
        for (index, row) in self.rows.iter().enumerate() {
            let mut line = String::new();
            for ((Cell { text, align, style }, width), [separator, _]) in
                row.iter().zip(&widths).zip(&separators)
            {
                let room = width - text.width();
                let before = match align {
                    Align::Left => 0,
                    Align::Centre => room / 2,
                    Align::Right => room,
                };
                line += &format!(
                    "{separator}{}{style}{text}{style:#}{}",
                    " ".repeat(before),
                    " ".repeat(room - before)
                );
            }
            writeln!(formatter, "{}", line.trim_end())?;
            if index + 1 == self.header_rows {
                let rule = widths
                    .iter()
                    .zip(&separators)
                    .map(|(&width, [_, crossing])| crossing.clone() + &"─".repeat(width));
                writeln!(formatter, "{}", rule.collect::<String>())?;
            }
        }
        Ok(())
    }
}
