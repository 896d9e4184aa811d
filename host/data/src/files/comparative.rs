//! Comparative tableaux: a row for each winner and loser, with W, L or e under each constraint.
//!
//! Each row becomes a tableau of two candidates. A W gives the loser one violation, and an L gives the
//! winner one.

use super::header::{MOST_TITLES, is_wanted};
use super::headings::{self, is_among, key};
use super::signs::undecorated;
use super::{Cell, Column, Grid, Loaded, Reading, Role, Row, limits, quoted, table};
use crate::dataset::{Candidate, Datum, Labelled};
use crate::{Dataset, Note, Result};

const WINNER: &str = "winner winners optimum optimal";
const LOSER: &str = "loser losers rival competitor";
const PAIR: &str = "pair pairs erc ercs comparison";
/// The separators in a cell such as `winner ~ loser`.
const TILDES: [char; 3] = ['~', '∼', '≻'];

/// The sign of (loser's marks − winner's marks): 1 for W, −1 for L, and 0 for e or a blank. Marks beside
/// the letter, as in `W**` or `2 L`, are ignored.
fn preference(cell: Cell<'_>) -> Option<f32> {
    let is_mark = |c: char| c.is_ascii_digit() || matches!(c, '*' | '!' | ' ');
    match cell.text().trim_matches(is_mark) {
        "W" | "w" => Some(1.0),
        "L" | "l" => Some(-1.0),
        "e" | "E" | "=" | "-" | "–" => Some(0.0),
        _ => cell.is_blank().then_some(0.0),
    }
}

/// Whether a cell is W or L.
fn is_w_or_l(cell: Cell<'_>) -> bool {
    preference(cell).is_some_and(|by| by != 0.0)
}

/// The header of a comparative tableau, and the columns of its constraints.
struct Header<'a> {
    row: Row<'a>,
    abbreviations: Option<Row<'a>>,
    constraints: Vec<usize>,
}

pub(super) fn recognises(grid: &Grid, reading: &Reading) -> bool {
    Header::find(grid, reading).is_some()
}

/// The dataset, if the table is a comparative tableau.
pub(super) fn read(grid: &Grid, reading: &Reading) -> Option<Result<Loaded>> {
    let header = Header::find(grid, reading)?;
    let body = grid.below(header.abbreviations.unwrap_or(header.row));
    Some(header.read(&Vec::from_iter(body.filter(|&row| is_wanted(row, reading))), reading))
}

impl<'a> Header<'a> {
    /// Finds the first row of names above two or more columns that hold mostly W, L and e.
    fn find(grid: &'a Grid, reading: &Reading) -> Option<Self> {
        let rows = grid.rows().filter(|&row| is_wanted(row, reading)).take(MOST_TITLES);
        let rows: Vec<Row<'a>> = rows.collect();
        let first = rows.iter().position(|row| row.filled().any(is_w_or_l))?;
        let is_name = |cell: Cell<'_>| preference(cell).is_none() && !cell.is_mark();
        let are_names = |row: &Row<'_>| row.filled().count() > 1 && row.filled().all(is_name);
        // The header must reach the last cell of the first W/L row, not counting `winner ~ loser` cells,
        // which need no heading.
        let width =
            rows[first].filled().filter(|it| !it.text().contains(TILDES)).last()?.index() + 1;
        let top = rows[..first].iter().position(|row| are_names(row) && row.width() >= width)?;
        let (row, abbreviations) = (rows[top], Some(rows[top + 1]).filter(are_names));
        let body = &rows[top + 1 + usize::from(abbreviations.is_some())..];

        let cells = |index: usize| body.iter().map(move |row| row.cell(index));
        let is_label = |heading: &Cell<'_>| {
            let others = cells(heading.index()).filter(|&cell| preference(cell).is_none()).count();
            let filled = cells(heading.index()).filter(|cell| !cell.is_blank()).count();
            role(row, *heading, reading).is_some() || 2 * others > filled
        };
        let kept = row.filled().filter(|&cell| role(row, cell, reading) != Some(Role::Ignore));
        // Only leading columns are recognised as labels by their cells. A later column of other text stays
        // a constraint, so that its cells are reported as errors.
        let constraints = kept.skip_while(is_label).filter(|&it| role(row, it, reading).is_none());
        let constraints: Vec<usize> = constraints.map(Cell::index).collect();
        let all = || constraints.iter().flat_map(|&index| cells(index));
        let others = all().filter(|&cell| preference(cell).is_none()).count();
        let has_frequency = row.filled().any(|it| role(row, it, reading) == Some(Role::Frequency));
        let sides = all().filter(|&cell| is_w_or_l(cell)).count();
        (constraints.len() > 1 && sides > others && !has_frequency).then_some(Self {
            row,
            abbreviations,
            constraints,
        })
    }

    fn read(&self, body: &[Row<'_>], reading: &Reading) -> Result<Loaded> {
        limits::check_shape(self.constraints.len(), 2 * body.len())?;
        self.check_labels(body, reading)?;
        let constraints = table::constraints(self.row, &self.constraints, self.abbreviations)?;
        let mut dataset = Dataset { constraints, ..Dataset::default() };
        let labels = Labels::of(self, body, reading);
        let is_pointed = |cell: &Cell<'_>| undecorated(cell.text()).1.is_some();
        let mut forms = body.iter().flat_map(|row| row.filled());
        if let Some(winner) = forms.find(is_pointed).filter(|_| labels.forms == [None; 2]) {
            let cause = "the winner has a row of its own, but W and L stand without the marks";
            return Err(winner.error(
                cause,
                "write the marks too, as in `*! W`; or give each row a pair, as in `pat ~ pa`",
            ));
        }
        let mut input = "";
        for &row in body {
            // An input may stand on a row of its own.
            input = labels.input(row).unwrap_or(input);
            let [winner, loser] = labels.forms(row);
            if winner.is_none() && self.constraints.iter().all(|&at| row.cell(at).is_blank()) {
                continue;
            }
            let preferences = self.preferences(row, &labels)?;
            let marks = [-1.0, 1.0]
                .iter()
                .flat_map(|sign| preferences.iter().map(move |by| f32::from(by * sign > 0.0)));
            let candidates = [winner.unwrap_or("winner"), loser.unwrap_or("loser")];
            let candidates = candidates.map(|it| Candidate { output: it.into(), overt: None });
            let index = dataset.tableaux.len();
            let name = if input.is_empty() { (index + 1).to_string() } else { input.into() };
            dataset.tableaux.push(Labelled::new(name, candidates.into(), &Vec::from_iter(marks))?);
            dataset.data.push(Datum::of(index, 0, 1.0));
        }
        let note = Note::remark(
            "each row of this comparative tableau is read as a tableau of two, with one mark for \
             each W or L; that is all that rankings need, but weights need the true marks",
        );
        let column = |heading: Cell<'_>| {
            let role = match heading.index() {
                index if self.constraints.contains(&index) => Role::Constraint,
                index if Some(index) == labels.input => Role::Input,
                index if labels.forms.contains(&Some(index)) => Role::Output,
                _ => Role::Ignore,
            };
            Column { number: heading.index() + 1, heading: heading.text().into(), role }
        };
        let columns = (0..self.row.width()).map(|index| column(self.row.cell(index))).collect();
        Ok(Loaded { dataset, columns, notes: vec![note], lines: Vec::new() })
    }

    /// Fails if a column holds only W, L and e but its heading, such as `Gloss`, gave it another role.
    fn check_labels(&self, body: &[Row<'_>], reading: &Reading) -> Result<()> {
        let is_misnamed = |heading: &Cell<'_>| {
            let mut cells = body.iter().map(|row| row.cell(heading.index()));
            reading.role(self.row, heading.index()).is_none()
                && !matches!(
                    role(self.row, *heading, reading),
                    None | Some(Role::Input | Role::Output)
                )
                && cells.clone().any(is_w_or_l)
                && cells.all(|cell| preference(cell).is_some())
        };
        self.row.filled().find(is_misnamed).map_or(Ok(()), |heading| {
            let cause =
                format!("{} may be a constraint, since it holds W or L", quoted(heading.text()));
            let option = format!("<option:column={}", heading.index() + 1);
            Err(heading.error(cause, format!("give {option}=constraint> or {option}=ignore>")))
        })
    }

    fn preferences(&self, row: Row<'_>, labels: &Labels) -> Result<Vec<f32>> {
        let is_stray = |cell: &Cell<'_>| {
            let is_unheaded = self.row.cell(cell.index()).is_blank();
            is_unheaded
                && cell.index() > self.constraints[0]
                && !labels.forms.contains(&Some(cell.index()))
        };
        if let Some(stray) = row.filled().find(is_stray) {
            let cause = format!("{} is in a column without a heading", quoted(stray.text()));
            return Err(stray.error(cause, "head the column, or look for a separator too many"));
        }
        let of_column = |&index: &usize| {
            let cell = row.cell(index);
            // Asterisks without W or L mean that the loser ties with the winner, so read them as e.
            let stars = cell.text().chars().all(|c| c == '*').then_some(0.0);
            preference(cell).or(stars).ok_or_else(|| {
                let cause = format!("{} is not W, L or e", quoted(cell.text()));
                let ignore = format!("<option:column={}=ignore>", index + 1);
                cell.error(cause, format!("write one of those or nothing; or give {ignore}"))
            })
        };
        self.constraints.iter().map(of_column).collect()
    }
}

/// The role given by the user or by an unambiguous heading. `None` if the column may be a constraint.
fn role(header: Row<'_>, heading: Cell<'_>, reading: &Reading) -> Option<Role> {
    let (text, key) = (heading.text(), key(heading.text()));
    let is_form = [WINNER, LOSER, PAIR].iter().any(|all| is_among(all, &key)) || text.contains('~');
    let own = headings::role(text).filter(|&(role, always)| always && role != Role::Item);
    let own = if is_form { Some(Role::Output) } else { own.map(|(role, _)| role) };
    reading.role(header, heading.index()).or(own).filter(|&role| role != Role::Constraint)
}

/// The indices of the label columns.
struct Labels {
    input: Option<usize>,
    /// The columns of the winner and the loser. Both are the same if one column holds `winner ~ loser`.
    forms: [Option<usize>; 2],
}

impl Labels {
    fn of(header: &Header<'_>, body: &[Row<'_>], reading: &Reading) -> Self {
        let (top, first) = (header.row, header.constraints[0]);
        let role = |index: usize| {
            let likely = || headings::role(top.cell(index).text()).map(|(role, _)| role);
            role(top, top.cell(index), reading).or_else(likely)
        };
        let has = |index: usize, test: fn(&str) -> bool| {
            body.iter().any(|row| test(row.cell(index).text()))
        };
        // Search leftwards from the first constraint, and then the other columns to its right.
        let right = first..body.iter().map(|row| row.width()).max().unwrap_or(0);
        let all = (0..first).rev().chain(right.filter(|index| !header.constraints.contains(index)));
        let is_needed = |&index: &usize| !matches!(role(index), Some(Role::Ignore | Role::Item));
        let all: Vec<usize> = all.filter(is_needed).collect();
        let headed = |headings| top.column(headings).filter(|index| all.contains(index));
        let forms = match [headed(WINNER), headed(LOSER)] {
            [Some(winner), Some(loser)] => [Some(winner), Some(loser)],
            _ => [all.iter().copied().find(|&index| has(index, |text| text.contains(TILDES))); 2],
        };
        let others = all.into_iter().filter(|&index| !forms.contains(&Some(index)));
        let mut used = others.filter(|&index| has(index, |text| !text.is_empty()));
        let input = used.clone().find(|&index| role(index) == Some(Role::Input));
        Self { input: input.or_else(|| used.find(|&index| index < first)), forms }
    }

    fn input<'a>(&self, row: Row<'a>) -> Option<&'a str> {
        Some(row.cell(self.input?).text()).filter(|text| !text.is_empty())
    }

    fn forms<'a>(&self, row: Row<'a>) -> [Option<&'a str>; 2] {
        let [winner, loser] = self.forms.map(|index| index.map_or("", |at| row.cell(at).text()));
        let pair = || winner.split_once(" ~ ").or_else(|| winner.split_once(TILDES));
        let is_one_column = self.forms[0] == self.forms[1];
        let forms = if is_one_column { pair().unwrap_or((winner, "")) } else { (winner, loser) };
        <[&str; 2]>::from(forms).map(|form| Some(form.trim()).filter(|form| !form.is_empty()))
    }
}
