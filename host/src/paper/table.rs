//! Tableaux as they are printed: every cell, line and shade, and a size that fits the page.

use crate::figures::names::{self, Face};
use crate::tableaux::{Comparative, Description, Role, Row, Standing, Tableaux};
use rankle_data::message::{align_decimals, counted, number, with_minus_sign};
use std::borrow::Cow;

/// The width of the text on A4 between margins of 2 cm, in points. Letter paper is a little wider.
const PAGE_WIDTH: f64 = 480.0;
/// The normal and the smallest font size, in points.
const FULL_SIZE: f64 = 10.0;
const LEAST_SIZE: f64 = 4.0;
/// An upper estimate of a letter's width, and a cell's total horizontal padding, in ems.
const LETTER: f64 = 0.62;
pub(super) const PADDING: f64 = 1.0;
/// A table with more rows than this may break across pages.
const MOST_ON_A_PAGE: usize = 30;

/// Tables, one below another.
pub(crate) struct Document {
    /// A sentence to print above the tables.
    pub(super) preface: Option<String>,
    pub(super) tables: Vec<Table>,
    /// Whether the tables have a column of observed frequencies.
    pub has_counts: bool,
}

#[derive(Default)]
pub(super) struct Table {
    /// A line to print above it.
    pub caption: Option<String>,
    pub columns: Vec<Column>,
    /// The header rows, which are repeated on every page.
    pub head: Vec<Vec<Cell>>,
    pub body: Vec<Vec<Cell>>,
    pub footnotes: Vec<String>,
}

/// A plain table, whose first column numbers its rows.
#[derive(Default)]
pub(crate) struct Listing {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The first column that may hold numbers, and the first that holds names of constraints, in its heading or below.
    pub numbers_from: Option<usize>,
    pub names_from: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Column {
    /// The line on its left.
    pub line: Line,
    pub align: Align,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Line {
    None,
    Solid,
    Dashed,
    Double,
}

#[derive(Clone, Copy)]
pub(super) enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Default)]
pub(super) struct Cell {
    pub text: Cow<'static, str>,
    pub style: Style,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Style {
    #[default]
    Plain,
    Shaded,
    Italic,
    /// Preceded by the pointing hand ☞, which marks a winner.
    Pointed,
    /// Preceded by ☹, which marks an intended winner that loses.
    Frowned,
    Constraint,
    /// A constraint's name, rotated by 90°.
    Upright,
}

fn cell(text: impl Into<String>, style: Style) -> Cell {
    Cell { text: Cow::Owned(text.into()), style }
}

fn plain(text: impl Into<String>) -> Cell {
    cell(text, Style::Plain)
}

/// Which optional rows and columns the tableaux of a document have.
struct Layout {
    has_grammar: bool,
    has_values: bool,
    has_counts: bool,
    has_probabilities: bool,
    has_shares: bool,
}

impl Document {
    /// The tableaux that are shown. Without a grammar, ☞ points at what was observed.
    pub fn of(tableaux: &Tableaux) -> Self {
        let (grammar, described) = (tableaux.grammar(), Vec::from_iter(tableaux.described()));
        let mut rows = described.iter().flat_map(|tableau| &tableau.rows);
        let is_unmarked = |row: &Row<'_>| {
            row.frequency > 0.0 && row.standing != Standing::Wins && row.sign() != Some('☹')
        };
        let varies = tableaux.dataset.varies();
        let has_probabilities = tableaux.is_vote()
            || grammar.is_some_and(|by| by.noise() > 0.0 || by.theory().is_maxent());
        let layout = Layout {
            has_grammar: grammar.is_some(),
            has_values: grammar.is_some() && !tableaux.is_strict_ranking(),
            has_counts: varies || grammar.is_some() && rows.any(is_unmarked),
            has_probabilities,
            has_shares: has_probabilities && varies && !tableaux.dataset.has_hidden_structure(),
        };
        let preface = tableaux.prediction().and_then(|by| by.samples).map(|samples| {
            let draws = counted(samples, "draw", "draws");
            format!("Probabilities are estimated from {draws} for each tableau.")
        });
        let tables = described.iter().map(|tableau| layout.table(tableau)).collect();
        Self { preface, tables, has_counts: layout.has_counts }
    }

    /// A row for each of the constraints `names`, with its number in each of `columns`.
    pub fn by_constraint(names: &[&str], columns: &[(String, Vec<Option<f64>>)]) -> Self {
        let mut table = Table::default();
        table.columns.push(Column { line: Line::Solid, align: Align::Left });
        table.columns.resize(1 + columns.len(), Column { line: Line::Solid, align: Align::Right });
        let headings = columns.iter().map(|(heading, _)| {
            plain(heading.replace("_95", " 95%").replace('_', " ").replace("sd", "SD"))
        });
        table.head.push([plain("constraint")].into_iter().chain(headings).collect());
        for (index, &name) in names.iter().enumerate() {
            let text = |value: f64| with_minus_sign(&number(value, 3));
            let numbers =
                columns.iter().map(|(_, own)| plain(own[index].map_or(String::new(), text)));
            table.body.push([cell(name, Style::Constraint)].into_iter().chain(numbers).collect());
        }
        table.align_decimals(1);
        Self { preface: None, tables: vec![table], has_counts: false }
    }

    /// Adds a last column without a heading, with a remark for each row, unless all are empty.
    pub fn with_remarks(mut self, remarks: &[&str]) -> Self {
        for table in self.tables.iter_mut().filter(|_| remarks.iter().any(|own| !own.is_empty())) {
            table.columns.push(Column { line: Line::Solid, align: Align::Left });
            table.head[0].push(plain(""));
            for (row, &remark) in table.body.iter_mut().zip(remarks) {
                row.push(plain(remark.to_owned()));
            }
        }
        self
    }

    pub fn listings(listings: Vec<Listing>) -> Self {
        let table = |Listing { headings, rows, numbers_from, names_from }| {
            let style = |column| {
                if names_from.is_some_and(|first| column >= first) {
                    Style::Constraint
                } else {
                    Style::Plain
                }
            };
            let cells = |row: Vec<String>| {
                Vec::from_iter((0..).zip(row).map(|(column, text)| cell(text, style(column))))
            };
            let mut table = Table::default();
            table.columns.push(Column { line: Line::Solid, align: Align::Right });
            table.columns.resize(headings.len(), Column { line: Line::Solid, align: Align::Left });
            (table.head, table.body) =
                (vec![cells(headings)], rows.into_iter().map(cells).collect());
            numbers_from.into_iter().for_each(|first| table.align_decimals(first));
            if table.columns.len() > 3 { table.fitted() } else { table }
        };
        Self { preface: None, tables: listings.into_iter().map(table).collect(), has_counts: false }
    }

    pub fn comparative(comparative: &Comparative) -> Self {
        let (mut table, labels) = (Table::default(), comparative.label_headings());
        let mut names = Vec::from_iter(labels.iter().map(|&label| plain(label)));
        table.columns = vec![Column { line: Line::Solid, align: Align::Left }; labels.len()];
        table.add_constraints(comparative.are_tied.iter().copied());
        names.extend(comparative.constraints.iter().map(|name| cell(name, Style::Constraint)));
        table.head.push(names);
        for (index, row) in comparative.rows.iter().enumerate() {
            let style = |preference| if preference == 'e' { Style::Italic } else { Style::Plain };
            let preferences = row.preferences.iter().map(|&it| cell(it, style(it)));
            let labels = comparative.labels(index).into_iter().map(plain);
            table.body.push(labels.chain(preferences).collect());
        }
        Self { preface: None, tables: vec![table.fitted()], has_counts: false }
    }
}

impl Layout {
    fn table(&self, tableau: &Description<'_>) -> Table {
        let Description { caption, input, headings, rows, footnotes, .. } = tableau;
        let mut table = Table {
            caption: caption.map(String::from),
            footnotes: footnotes.clone(),
            ..Table::default()
        };
        let mut names = vec![plain(""), plain(*input)];
        table.columns.push(Column { line: Line::Solid, align: Align::Right });
        table.columns.push(Column { line: Line::None, align: Align::Left });
        if self.has_counts {
            table.columns.push(Column { line: Line::Solid, align: Align::Right });
            names.push(cell("n", Style::Italic));
        }
        let mut values = vec![plain(""); names.len()];
        table.add_constraints(headings.iter().map(|heading| heading.is_tied));
        names.extend(headings.iter().map(|heading| cell(heading.name, Style::Constraint)));
        let value = |value: f32| plain(with_minus_sign(&number(value.into(), 2)));
        values.extend(headings.iter().filter_map(|heading| heading.value).map(value));
        align_decimals(&mut Vec::from_iter(values.iter_mut().map(|own| own.text.to_mut())));
        for (place, (name, _)) in self.totals(&rows[0], tableau.frequency).enumerate() {
            let line = if place == 0 { Line::Double } else { Line::Solid };
            table.columns.push(Column { line, align: Align::Right });
            names.push(name);
            values.push(plain(""));
        }
        table.head.push(names);
        table.head.extend(self.has_values.then_some(values));
        let letters = ('a'..='z').filter(|_| rows.len() <= 26).map(|letter| format!("{letter}."));
        for (row, letter) in rows.iter().zip(letters.chain(std::iter::repeat(String::new()))) {
            table.body.push(self.row(row, letter, tableau.frequency));
        }
        table.align_decimals(2);
        table.fitted()
    }

    /// The cells of one candidate's row. `total` is the summed frequency of its tableau.
    fn row(&self, row: &Row<'_>, letter: String, total: f64) -> Vec<Cell> {
        let sign = match row.standing {
            Standing::Wins => cell(letter, Style::Pointed),
            Standing::CouldWin => plain(format!("? {letter}")),
            Standing::Loses if row.is_missed => cell(letter, Style::Frowned),
            Standing::Loses if !self.has_grammar && row.frequency > 0.0 => {
                cell(letter, Style::Pointed)
            }
            Standing::Loses => plain(letter),
        };
        let form = match row.distinct_overt() {
            Some(overt) => plain(format!("{}\u{2003}{overt}", row.output)),
            None => plain(row.output),
        };
        let mut cells = Vec::with_capacity(row.cells.len() + 6);
        cells.extend([sign, form]);
        cells.extend(self.has_counts.then(|| plain(number(row.frequency, 4))));
        for own in &row.cells {
            let style = if own.role == Role::Shaded { Style::Shaded } else { Style::Plain };
            cells.push(Cell { text: own.typeset(), style });
        }
        cells.extend(self.totals(row, total).map(|(_, text)| plain(text)));
        cells
    }

    /// The heading and the text of each column after the marks.
    fn totals(&self, row: &Row<'_>, total: f64) -> impl Iterator<Item = (Cell, String)> {
        let probability = row.probability.filter(|_| self.has_probabilities);
        let observed = (self.has_shares && total > 0.0).then(|| row.frequency / total);
        // Adding 0.0 turns −0.0 into 0.0, so that no harmony prints as −0.00.
        let harmony = row.harmony.map(|it| {
            with_minus_sign(&format!("{:.2}", (it * 100.0).round_ties_even() / 100.0 + 0.0))
        });
        [
            harmony.map(|harmony| (cell("H", Style::Italic), harmony)),
            probability.map(|probability| (cell("p", Style::Italic), format!("{probability:.3}"))),
            observed.map(|observed| (plain("obs."), format!("{observed:.3}"))),
        ]
        .into_iter()
        .flatten()
    }
}

impl Table {
    fn add_constraints(&mut self, are_tied: impl Iterator<Item = bool>) {
        self.columns.extend(are_tied.enumerate().map(|(place, is_tied)| {
            let line = if is_tied { Line::Dashed } else { Line::Solid };
            Column { line: if place == 0 { Line::Double } else { line }, align: Align::Centre }
        }));
    }

    /// From the column `first` on, gives the numbers of each column as many decimals, and aligns them right.
    fn align_decimals(&mut self, first: usize) {
        for (index, column) in self.columns.iter_mut().enumerate().skip(first) {
            // Centred counts are left alone, so most columns of a large tableau are never copied.
            if matches!(column.align, Align::Centre)
                && !self.body.iter().any(|row| row[index].text.contains('.'))
            {
                continue;
            }
            if align_decimals(&mut Vec::from_iter(
                self.body.iter_mut().map(|row| row[index].text.to_mut()),
            )) {
                column.align = Align::Right;
            }
        }
    }

    /// Rotates the constraints' names by 90° if the table would otherwise need a font below 8.5 pt.
    fn fitted(mut self) -> Self {
        if self.size() < 0.85 * FULL_SIZE {
            let names = self.head[0].iter_mut().filter(|cell| cell.style == Style::Constraint);
            names.for_each(|cell| cell.style = Style::Upright);
        }
        self
    }

    /// About how wide each column is, in ems.
    pub fn widths(&self) -> Vec<f64> {
        let mut widths = vec![LETTER + PADDING; self.columns.len()];
        for row in self.head.iter().chain(&self.body) {
            for (width, cell) in widths.iter_mut().zip(row) {
                let length = if cell.style == Style::Upright { 1.0 } else { cell.length() };
                *width = width.max(length + PADDING);
            }
        }
        widths
    }

    /// The font size at which the table fits the page, rounded down to half a point.
    pub fn size(&self) -> f64 {
        let size = PAGE_WIDTH / self.widths().iter().sum::<f64>();
        ((2.0 * size).floor() / 2.0).clamp(LEAST_SIZE, FULL_SIZE)
    }

    /// The line above `row`, counting the rows of the head. The row after the last gives the line below the table.
    pub fn line_above(&self, row: usize) -> Line {
        match row {
            _ if row == self.head.len() => Line::Double,
            _ if (1..self.head.len()).contains(&row) => Line::None,
            _ => Line::Solid,
        }
    }

    /// The lines above, left of, below and right of a cell.
    pub fn lines_around(&self, row: usize, column: usize) -> [Line; 4] {
        let right = self.columns.get(column + 1).map_or(Line::Solid, |next| next.line);
        [self.line_above(row), self.columns[column].line, self.line_above(row + 1), right]
    }

    /// Whether the table has enough rows that it may break across pages.
    pub fn is_long(&self) -> bool {
        self.body.len() > MOST_ON_A_PAGE
    }
}

/// The height of a row of `cells`, in ems.
pub(super) fn height(cells: &[Cell]) -> f64 {
    let upright = cells.iter().filter(|cell| cell.style == Style::Upright);
    upright.map(|cell| cell.length() + PADDING).fold(1.45, f64::max)
}

impl Cell {
    /// What stands before its text: ☞ or ☹ and a space, or nothing.
    pub fn sign(&self) -> &'static str {
        match self.style {
            Style::Pointed => "☞ ",
            Style::Frowned => "☹ ",
            _ => "",
        }
    }

    /// About how long its text is, in ems.
    pub fn length(&self) -> f64 {
        let width = |c: char| match c {
            _ if !c.is_ascii() && unicode_normalization::char::is_combining_mark(c) => 0.0,
            'M' | 'W' | 'm' | 'w' | '−' | '\u{2003}' | '\u{2e80}'.. => 1.0,
            '.' | ',' | ' ' | '(' | ')' | '[' | ']' | '-' | '/' | '!' => 0.4,
            _ if c.is_uppercase() => 0.75,
            _ => LETTER,
        };
        let hand = if matches!(self.style, Style::Pointed | Style::Frowned) { 1.4 } else { 0.0 };
        self.text.chars().map(width).sum::<f64>() + hand
    }

    /// The pieces of its text, each with its face.
    pub fn pieces(&self) -> impl Iterator<Item = (Cow<'_, str>, Face)> {
        names::pieces(&self.text, matches!(self.style, Style::Constraint | Style::Upright))
    }
}
