//! A table's header: where it is, and the role of each column.

use super::headings::{self, Suspicion, key};
use super::signs::undecorated;
use super::textbook::has_input;
use super::{Cell, Column, Grid, Reading, Role, Row, limits, quoted};
use crate::{Error, Result};
use foldhash::HashSet;
use rankle::learn::Choice;

/// The header must be among this many rows at the top of a table. Those above it are titles.
pub(super) const MOST_TITLES: usize = 100;

/// How a table says which columns hold its inputs, outputs and frequencies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// By their headings.
    Named,
    /// By position, as in OTSoft. The value is the first constraint's column; the labels lie left of it.
    Otsoft(usize),
    /// As in a paper: each tableau has a header, with its input in the corner.
    Paper,
}

/// The row that names a table's columns, and the rows below it.
pub(super) struct Header<'a> {
    pub(super) row: Row<'a>,
    pub(super) body: Vec<Row<'a>>,
    pub(super) layout: Layout,
    /// Each column's role, if it is known yet. A column with a heading and no role may be a constraint.
    pub(super) roles: Vec<Option<Role>>,
    /// Whether this is the command's main file. Line and column numbers in options apply only to that file.
    pub(super) is_main: bool,
}

impl<'a> Header<'a> {
    /// Finds the header below any titles. With `by_position`, the first three columns are input,
    /// output and frequency, whatever they are called.
    pub(super) fn find(grid: &'a Grid, reading: &Reading, by_position: bool) -> Result<Self> {
        let (row, layout) = locate(grid, reading, by_position).ok_or_else(|| missing(grid))?;
        let body = grid.below(row).filter(|&row| is_wanted(row, reading));
        let body =
            body.take_while(|row| !row.first().text().eq_ignore_ascii_case("[end of tableaux]"));
        let body: Vec<_> = body.collect();
        limits::check(row.width().saturating_mul(body.len()), 2 * limits::MARKS, "cells")?;
        let width = body.iter().map(|row| row.width()).fold(row.width(), usize::max);
        let roles = (0..width).map(|index| reading.role(row, index)).collect();
        let mut header = Self { row, body, layout, roles, is_main: true };
        match layout {
            Layout::Named => header.follow_headings()?,
            Layout::Otsoft(first) => {
                header.follow_order(first, &[Role::Input, Role::Output, Role::Frequency])
            }
            Layout::Paper => header.follow_order(
                row.filled().nth(1).map_or(0, Cell::index),
                &[Role::Output, Role::Frequency],
            ),
        }
        header.claim_unheaded();
        // The input in the corner names no constraint, even with nothing below it.
        if layout == Layout::Paper && header.cells(row.first().index()).next().is_none() {
            header.claim(row.first().index(), Role::Ignore);
        }

        // Rows above the header are skipped as titles, so refuse any that look like candidates.
        let form = header.form().unwrap_or(0);
        let is_candidate = |&above: &Row<'_>| {
            let has_marks = above.filled().any(|cell| cell.index() > form && cell.is_mark());
            is_wanted(above, reading) && has_marks && !above.cell(form).is_mark()
        };
        let mut above =
            grid.rows().take_while(|above| above.line() < row.line()).filter(is_candidate);
        above.nth(usize::from(layout != Layout::Paper)).map_or(Ok(header), |candidate| {
            let cause = "this may be a candidate, but stands above the header";
            Err(candidate.first().error(cause, "move the header up, or delete the row"))
        })
    }

    /// The header of a table that lists only inputs, under a heading such as `word`.
    pub(super) fn of_inputs(grid: &'a Grid, reading: &Reading) -> Option<Self> {
        let mut rows = grid.rows().filter(|&row| is_wanted(row, reading));
        let (row, column) = rows.by_ref().take(MOST_TITLES).find_map(|row| {
            let role = |cell: &Cell<'_>| {
                reading
                    .role(row, cell.index())
                    .or(headings::role(cell.text()).map(|(role, _)| role))
            };
            let is_input =
                |cell: &Cell<'_>| role(cell) == Some(Role::Input) || cell.is_heading("words");
            Some((row, row.filled().find(is_input)?.index()))
        })?;
        let mut roles = vec![None; grid.rows().map(|row| row.width()).max()?];
        roles[column] = Some(Role::Input);
        Some(Self { row, body: rows.collect(), layout: Layout::Named, roles, is_main: true })
    }

    pub(super) fn column(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|&known| known == Some(role))
    }

    /// The headings of the columns that have no role yet.
    pub(super) fn unclaimed(&self) -> Vec<Cell<'a>> {
        self.row.filled().filter(|cell| self.roles[cell.index()].is_none()).collect()
    }

    pub(super) fn columns(&self) -> Vec<Column> {
        let column = |(index, role): (usize, &Option<Role>)| {
            let heading = self.row.cell(index).text().into();
            Some(Column { number: index + 1, heading, role: (*role)? })
        };
        self.roles.iter().enumerate().filter_map(column).collect()
    }

    /// The cells of a column that are not blank.
    pub(super) fn cells(&self, index: usize) -> impl Iterator<Item = Cell<'a>> + Clone {
        let rows = self.body.iter().filter(|&&row| !self.starts_tableau(row));
        rows.map(move |row| row.cell(index)).filter(|cell| !cell.is_blank())
    }

    /// Whether most of a column's first 20 filled cells cannot be marks.
    pub(super) fn is_text(&self, index: usize) -> bool {
        self.cells(index).take(20).map(|cell| if cell.is_mark() { -1 } else { 1 }).sum::<i32>() > 0
    }

    /// Whether `row` is the header of a further tableau in [`Layout::Paper`].
    pub(super) fn starts_tableau(&self, row: Row<'_>) -> bool {
        self.layout == Layout::Paper && has_same_tail(self.row, row)
    }

    /// Fails if `row` has a cell under no heading (a missing name, or a shifted row) or a failed formula.
    pub(super) fn check(&self, row: Row<'_>) -> Result<()> {
        row.filled().try_for_each(|cell| match self.roles[cell.index()] {
            Some(Role::Ignore) => Ok(()),
            Some(_) => cell.check().map_err(|error| self.or_ignore(error, cell.index())),
            None => Err(self.or_ignore(
                cell.error(
                    format!("{} is in a column without a heading", quoted(cell.text())),
                    "head the column, or look for a separator too many in this row",
                ),
                cell.index(),
            )),
        })
    }

    /// Appends to `error` the advice to ignore column `index`.
    pub(super) fn or_ignore(&self, mut error: Error, index: usize) -> Error {
        error.mend += &format!("; or give {}", self.option(index, Role::Ignore));
        error
    }

    /// An error that states `doubt` about a column, and offers an option for each of `roles`.
    pub(super) fn ask(&self, index: usize, doubt: &str, roles: &[Role]) -> Error {
        let heading = self.row.cell(index);
        let name = if heading.is_blank() { "this column".into() } else { quoted(heading.text()) };
        let options: Vec<_> = roles.iter().map(|&role| self.option(index, role)).collect();
        heading.error(format!("{name} {doubt}"), format!("give {}", options.join(" or ")))
    }

    /// An error that offers to leave out the row of `cell`, or to follow the advice `otherwise`.
    pub(super) fn ask_row(&self, cell: Cell<'_>, cause: &str, otherwise: &str) -> Error {
        let option = format!("give <option:ignore-row={}>", cell.line());
        let leave_out = if self.is_main { &option } else { "delete the row" };
        cell.error(cause, format!("{otherwise}, or {leave_out}"))
    }

    /// The option that gives a column a role. It names the column by its heading if that is unique and safe
    /// to paste into a shell, and otherwise by its number.
    fn option(&self, index: usize, role: Role) -> String {
        let name = self.row.cell(index).text().replace(' ', "_");
        let is_plain = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '_' | '-'))
            && self.row.width() < 1000
            && self.row.filled().filter(|cell| key(cell.text()) == key(&name)).count() == 1;
        if !is_plain && !self.is_main {
            return format!("it the heading `{}`", role.name().replace("ignore", "notes"));
        }
        let name = if is_plain { name } else { (index + 1).to_string() };
        format!("<option:column={name}={}>", role.name())
    }

    /// Gives `role` to column `index`, unless the column has one or `role` is taken. `Ignore` may repeat.
    fn claim(&mut self, index: usize, role: Role) {
        if role == Role::Ignore || self.column(role).is_none() {
            self.roles[index].get_or_insert(role);
        }
    }

    /// Assigns the roles that headings name.
    fn follow_headings(&mut self) -> Result<()> {
        for cell in self.unclaimed() {
            let (index, Some((role, true))) = (cell.index(), headings::role(cell.text())) else {
                continue;
            };
            if let Some(other) = self.column(role).filter(|_| role != Role::Ignore) {
                let doubt = format!("and {} mean the same", quoted(self.row.cell(other).text()));
                let roles = [Role::Ignore, Role::Constraint];
                let mut error = self.ask(index, &doubt, &roles);
                error.mend += &format!("; or {}", self.ask(other, "", &roles).mend);
                return Err(error);
            }
            self.claim(index, role);
        }
        // An ambiguous heading could also name a constraint. One for frequencies (`N`) counts only left of
        // the constraints. Any other (`Word`, `Id`) counts only left of the outputs or above text.
        let mut is_left_of_constraints = true;
        for cell in self.unclaimed() {
            let index = cell.index();
            let is_left_of_forms =
                is_left_of_constraints && self.form().is_none_or(|form| index < form);
            match headings::role(cell.text()) {
                Some((Role::Frequency, _)) if is_left_of_constraints => {
                    self.claim(index, Role::Frequency)
                }
                Some((Role::Frequency, _)) | None => {}
                Some((role, _)) if is_left_of_forms || self.is_text(index) => {
                    self.claim(index, role)
                }
                Some(_) => {}
            }
            is_left_of_constraints =
                is_left_of_constraints && (self.roles[index].is_some() || self.is_text(index));
        }
        // Beside a `hidden` column, the `output` column holds the overt forms.
        if let (Some(output), Some(_)) = (self.column(Role::Output), self.column(Role::Hidden)) {
            self.roles[output] =
                Some(self.column(Role::Overt).map_or(Role::Overt, |_| Role::Ignore));
        }
        // If no heading names the outputs, they are the nearest text column left of the frequencies.
        if let (None, Some(frequency)) = (self.form(), self.column(Role::Frequency))
            && let Some(index) =
                (0..frequency).rfind(|&at| self.roles[at].is_none() && self.is_text(at))
        {
            self.claim(index, Role::Output);
        }
        self.find_input()
    }

    /// The first column of outputs or overt forms.
    pub(super) fn form(&self) -> Option<usize> {
        self.roles
            .iter()
            .position(|role| matches!(role, Some(Role::Output | Role::Overt | Role::Hidden)))
    }

    /// If no heading names the inputs, takes the only column left of the outputs that holds more than row
    /// numbers or letters such as `a.`. Fails if that is ambiguous.
    fn find_input(&mut self) -> Result<()> {
        let Some(form) = self.form().filter(|_| self.column(Role::Input).is_none()) else {
            return Ok(());
        };
        let is_label = |index: usize| {
            let role = headings::role(self.row.cell(index).text());
            matches!(role, Some((Role::Ignore, false) | (Role::Item, _)))
        };
        let could_be = |&index: &usize| {
            let mut cells = self.cells(index).map(Cell::text);
            let numbers: HashSet<u64> = cells.clone().map_while(|text| text.parse().ok()).collect();
            (self.roles[index].is_none() || is_label(index))
                && numbers.len() < self.body.len()
                && cells.any(|text| !undecorated(text).0.is_empty())
        };
        match (0..form).filter(could_be).collect::<Vec<_>>()[..] {
            [] => {}
            [index] if self.is_text(index) || is_label(index) => {
                self.roles[index] = Some(Role::Input)
            }
            [.., index] => {
                let roles = [Role::Input, Role::Constraint, Role::Ignore];
                return Err(self.ask(
                    index,
                    "may hold the inputs, since no column is headed `input`",
                    &roles,
                ));
            }
        }
        Ok(())
    }

    /// Assigns `roles` in order to the non-empty columns left of column `first`, the first constraint.
    fn follow_order(&mut self, first: usize, roles: &[Role]) {
        let is_paper = self.layout == Layout::Paper;
        let is_used = |&index: &usize| {
            self.roles[index].is_none()
                && self.cells(index).any(|cell| !is_paper || !undecorated(cell.text()).0.is_empty())
        };
        let used: Vec<usize> = (0..first).filter(is_used).collect();
        // Two columns, of distinct forms and of numbers, are outputs and frequencies without inputs.
        let lacks_inputs = matches!(used[..], [forms, counts] if !is_paper
            && !self.is_text(counts)
            && self.cells(forms).map(Cell::text).collect::<HashSet<_>>().len()
                >= self.cells(counts).count());
        let roles = roles.iter().copied().skip(lacks_inputs.into());
        let free = roles.filter(|&role| self.column(role).is_none());
        for (index, role) in used.into_iter().zip(free).collect::<Vec<_>>() {
            self.claim(index, role);
        }
        if headings::role(self.row.cell(first).text())
            .is_some_and(|(role, always)| role == Role::Frequency && (always || is_paper))
        {
            self.claim(first, Role::Frequency);
        }
        // Ignore any leftover column left of the constraints whose header cell is filled, as by a title.
        for index in (0..first).filter(|_| !is_paper) {
            if !self.row.cell(index).is_blank() {
                self.claim(index, Role::Ignore);
            }
        }
    }

    /// Assigns roles by content. A column of signs such as ☞ holds the frequencies, and so does an unheaded
    /// column just right of the outputs. An unheaded column of row labels on the left is ignored.
    fn claim_unheaded(&mut self) {
        let (Some(form), corner) = (self.form(), self.row.first().index()) else { return };
        for index in 0..self.roles.len() {
            let is_unheaded =
                self.row.cell(index).is_blank() || self.layout == Layout::Paper && index == corner;
            let signs = || self.cells(index).map(|cell| undecorated(cell.text()));
            let is_signs = signs().next().is_some() && signs().all(|(rest, _)| rest.is_empty());
            if is_signs && signs().any(|(_, sign)| sign.is_some()) {
                self.claim(index, Role::Frequency);
            }
            if !is_unheaded || index > form + 1 || self.cells(index).next().is_none() {
                continue;
            }
            if index > form {
                self.claim(index, Role::Frequency);
            }
            if is_signs || index < corner && self.layout == Layout::Named {
                self.claim(index, Role::Ignore);
            }
        }
    }
}

/// Finds the header row and its layout among the first [`MOST_TITLES`] rows that are not ignored.
pub(super) fn locate<'a>(
    grid: &'a Grid,
    reading: &Reading,
    by_position: bool,
) -> Option<(Row<'a>, Layout)> {
    let margin = grid.rows().map(|row| row.first().index()).min()?;
    let rows: Vec<_> =
        grid.rows().filter(|&row| is_wanted(row, reading)).take(10 * MOST_TITLES).collect();
    let mut titles = rows.iter().copied().take(MOST_TITLES);
    if by_position {
        let row = titles.find(|row| row.width() > margin + 3)?;
        return (!row.cell(row.width() - 1).is_mark()).then_some((row, Layout::Otsoft(margin + 3)));
    }
    // OTSoft's header is blank above the inputs and outputs.
    let has_gap = |row: Row<'_>| row.first().index() >= margin + 2;
    let roles =
        |row: Row<'a>| row.filled().map(|cell| headings::role(cell.text()).map(|(role, _)| role));
    let is_named = |row: Row<'a>| {
        let is_third_frequency = roles(row).nth(2) == Some(Some(Role::Frequency))
            && !row.filled().take(2).any(Cell::is_mark);
        let has = |role| roles(row).any(|found| found == Some(role));
        (has(Role::Output) || has(Role::Overt) || is_third_frequency)
            && (!has_gap(row) || has(Role::Input))
    };
    // Prefer a row with two or more known headings to any row above it, such as one that groups columns.
    let is_sure = |&row: &Row<'a>| {
        is_named(row)
            && roles(row).flatten().count() > 1
            && row.filled().nth(2).is_some_and(|cell| !cell.is_mark())
    };
    if let Some(row) = titles.clone().find(is_sure) {
        return Some((row, Layout::Named));
    }
    titles.enumerate().find_map(|(index, row)| {
        let (corner, below) = (row.first(), &rows[index + 1..]);
        let is_title = row.filled().count() == 1
            && below.first().is_some_and(|next| next.width() > row.width());
        // Skip titles, and rows with marks: those are data even if one of their forms is called `out`.
        if is_title || !has_gap(row) && row.filled().skip(1).any(Cell::is_mark) {
            return None;
        }
        let is_assigned = row.filled().any(|cell| {
            matches!(reading.role(row, cell.index()), Some(Role::Output | Role::Overt))
        });
        if is_named(row) || is_assigned && !has_gap(row) {
            return Some((row, Layout::Named));
        }
        let first = row.filled().find(|cell| cell.index() > margin)?.index();
        let is_input = corner.text().ends_with('/')
            || has_input(corner.text())
            || below
                .iter()
                .any(|&other| has_same_tail(row, other) && other.first().text() != corner.text());
        let is_candidate = |next: &Row<'_>| {
            let mut labels = next
                .filled()
                .filter(|cell| !cell.is_mark() && !undecorated(cell.text()).0.is_empty());
            // Under an input, further text is a mistyped mark, which is better reported in its own cell.
            labels.next().is_some() && (has_input(corner.text()) || labels.next().is_none())
        };
        if !has_gap(row) && is_input && below.first().is_some_and(is_candidate) {
            return Some((row, Layout::Paper));
        }
        (has_gap(row) || first >= margin + 3).then_some((row, Layout::Otsoft(first)))
    })
}

/// Whether two rows are the same but for their first cells.
fn has_same_tail<'a>(one: Row<'a>, other: Row<'a>) -> bool {
    let tail = |row: Row<'a>| row.filled().skip(1).map(|cell| (cell.index(), cell.text()));
    one.width() == other.width() && tail(one).eq(tail(other))
}

/// Whether to read `row`: false for OT-Help comments, Markdown rules and fences, and `ignored_rows`.
pub(super) fn is_wanted(row: Row<'_>, reading: &Reading) -> bool {
    let is_rule = |text: &str| text.len() > 2 && text.chars().all(|c| matches!(c, '-' | ':'));
    !(["/**", "```"].iter().any(|start| row.first().text().starts_with(start))
        || row.filled().all(|cell| is_rule(cell.text()))
        || reading.ignored_rows.contains(&row.line()))
}

/// Whether a constraint column headed `name`, such as `Speaker`, would be misread as a non-constraint.
pub fn is_reserved(name: &str) -> bool {
    headings::role(name).is_some_and(|(_, always)| always)
        || headings::suspicion(name) == Suspicion::Strong
        || headings::misspelt_role(name) == Some(Role::Speaker)
}

/// The error for a table without a recognisable header.
fn missing(grid: &Grid) -> Error {
    let line = grid.rows().find(|row| row.width() > 2).or(grid.rows().next()).map_or(1, Row::line);
    let error = if grid.rows().all(|row| row.width() == 1) {
        Error::input(
            "this is no table, since no tabs, commas or semicolons divide its lines",
            "separate the cells with tabs, under a header such as `input`, `output`, `frequency`",
        )
    } else {
        Error::input(
            "no header says what the columns hold",
            "head them `input`, `output`, `frequency` and then with the names of the constraints; \
             if those three come first under other headings, give <option:format=maxent-ot>",
        )
    };
    error.on_line(line)
}
