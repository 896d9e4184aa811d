//! A table's header: where it is, and what each column holds.

use super::number::drawn_marks;
use super::text::quoted;
use super::{Cell, Grid, Row};
use crate::{Error, Result};

/// How many rows of titles and notes may stand above the header.
const MOST_TITLES: usize = 100;

/// How many columns may stand before the first constraint.
const MOST_LEADING: usize = 20;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Output,
    Overt,
    /// A parse. The column called `output` then holds its overt form.
    Hidden,
    Frequency,
    Speaker,
    /// Nothing that rankle needs.
    Ignored,
    Constraint,
    /// It has no heading, so it must be empty.
    Unnamed,
}

/// For each role, the headings that always mean it, and those that could also name a constraint.
/// The latter count only before the first constraint, and if no other column has the role.
const HEADINGS: [(Role, &str, &str); 7] = [
    (Role::Input, "input inputs underlyingform", "in ur uf underlying word"),
    (
        Role::Output,
        "output outputs candidate candidates surfaceform",
        "out cand sr sf surface form",
    ),
    (Role::Overt, "overt overtform", "heard heardform"),
    (Role::Hidden, "hidden hiddenstructure", "hr"),
    (
        Role::Frequency,
        "frequency frequencies freq count counts tokens probability obsprob observed",
        "n p obs prob proportion percent percentage number total winner optimal",
    ),
    (Role::Speaker, "speaker speakers speakerid participant", "subject"),
    (Role::Ignored, "tabprob notes comment comments gloss", "note id no nr row index item"),
];

/// The row that names a table's columns.
pub(super) struct Header<'a> {
    grid: &'a Grid,
    pub(super) row: Row<'a>,
    pub(super) roles: Vec<Role>,
    /// Whether the input, output and frequency are known by their position, as in OTSoft.
    pub(super) is_positional: bool,
}

impl<'a> Header<'a> {
    /// Finds the header below any titles.
    pub(super) fn find(grid: &'a Grid) -> Result<Self> {
        match locate(grid) {
            Some((row, None)) => Self::named(grid, row),
            Some((row, Some(first_constraint))) => Self::positional(grid, row, first_constraint),
            None => Err(missing(grid)),
        }
    }

    /// Takes the first three columns for input, output and frequency, whatever they are called.
    pub(super) fn by_position(grid: &'a Grid) -> Result<Self> {
        let first_constraint = margin(grid) + 3;
        let row = grid.rows().find(|row| row.width() > first_constraint);
        let row = row.filter(|row| !is_mark(row.cell(row.width() - 1)));
        Self::positional(grid, row.ok_or_else(|| missing(grid))?, first_constraint)
    }

    pub(super) fn is_in(grid: &Grid) -> bool {
        locate(grid).is_some()
    }

    /// The rows below the header, less any that repeat it.
    pub(super) fn body(&self) -> impl Iterator<Item = Row<'a>> + Clone + use<'a> {
        let header = self.row;
        let cells = |row: Row<'a>| row.filled().map(|cell| (cell.index(), cell.text()));
        self.grid
            .rows()
            .skip_while(move |row| row.line() <= header.line())
            .take_while(|row| !row.first().text().eq_ignore_ascii_case("[end of tableaux]"))
            .filter(move |&row| !is_comment(row) && !cells(row).eq(cells(header)))
    }

    pub(super) fn column(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|&known| known == role)
    }

    pub(super) fn constraints(&self) -> impl Iterator<Item = Cell<'a>> + Clone {
        self.row.filled().filter(|cell| self.roles[cell.index()] == Role::Constraint)
    }

    /// A cell under no heading shows a missing name, or a row that has slipped.
    pub(super) fn refuse_stray_cells(&self, row: Row<'_>) -> Result<()> {
        let is_unnamed =
            |&index: &usize| self.roles.get(index).is_none_or(|&role| role == Role::Unnamed);
        let mut strays = (0..row.width()).filter(is_unnamed).map(|index| row.cell(index));
        strays.find(|cell| !cell.is_blank()).map_or(Ok(()), |cell| {
            Err(cell.error(
                format!("{} is in a column without a heading", quoted(cell.text())),
                "name the column (`notes` is ignored), or look for a separator too many in this row",
            ))
        })
    }

    fn positional(grid: &'a Grid, row: Row<'a>, first_constraint: usize) -> Result<Self> {
        let mut header = Self { grid, row, roles: unclaimed(row), is_positional: true };
        header.roles[..first_constraint].fill(Role::Unnamed);
        let mut used = vec![false; first_constraint];
        for row in header.body() {
            (0..row.width().min(first_constraint))
                .for_each(|at| used[at] |= !row.cell(at).is_blank());
        }
        let used = (0..first_constraint).filter(|&index| used[index]);
        for (index, role) in used.zip([Role::Input, Role::Output, Role::Frequency]) {
            header.roles[index] = role;
        }
        Ok(header)
    }

    fn named(grid: &'a Grid, row: Row<'a>) -> Result<Self> {
        let mut header = Self { grid, row, roles: unclaimed(row), is_positional: false };
        // R and pandas number their rows in a first column without a heading.
        header.roles[..row.first().index()].fill(Role::Ignored);
        for cell in row.filled() {
            let Some((role, true)) = heading(cell.text()) else { continue };
            if let Some(other) = header.column(role).filter(|_| role != Role::Ignored) {
                let (this, other) = (quoted(cell.text()), quoted(row.cell(other).text()));
                let cause = format!("the headings {other} and {this} mean the same");
                return Err(
                    cell.error(cause, "delete one column, or rename it if it is a constraint")
                );
            }
            header.roles[cell.index()] = role;
        }
        header.claim_leading_columns();
        if let (Some(output), Some(hidden)) =
            (header.column(Role::Output), header.column(Role::Hidden))
        {
            header.roles[output] =
                if header.column(Role::Overt).is_some() { Role::Ignored } else { Role::Overt };
            header.roles[hidden] = Role::Hidden;
        }
        header.refuse_near_misses()?;
        Ok(header)
    }

    /// Gives roles to the columns before the constraints: by a short heading, or else by position.
    fn claim_leading_columns(&mut self) {
        let is_third_frequency = has_frequency_third(self.row);
        for (position, cell) in self.row.filled().enumerate().take(MOST_LEADING) {
            if self.roles[cell.index()] != Role::Constraint {
                continue;
            }
            let is_before_output = self.row.filled().nth(1).and_then(role_of) == Some(Role::Output);
            let by_position = match position {
                _ if role_of(cell).is_some_and(|role| role != Role::Ignored) => None,
                0 if is_third_frequency || is_before_output => Some(Role::Input),
                1 if is_third_frequency && self.column(Role::Overt).is_none() => Some(Role::Output),
                _ => None,
            };
            let by_heading = role_of(cell).filter(|&role| self.suits(role, cell.index()));
            let mut roles = by_position.into_iter().chain(by_heading);
            let is_free = |&role: &Role| role == Role::Ignored || self.column(role).is_none();
            let Some(role) = roles.find(is_free) else { break };
            self.roles[cell.index()] = role;
        }
        // OTSoft's frequency column has no heading, even where the two before it have.
        if let (Some(output), None) = (self.column(Role::Output), self.column(Role::Frequency))
            && self.roles.get(output + 1) == Some(&Role::Unnamed)
            && self.body().any(|row| !row.cell(output + 1).is_blank())
        {
            self.roles[output + 1] = Role::Frequency;
        }
    }

    /// Whether a column suits the role that its heading suggests. `Id`, `Subject` and `HR` are also
    /// the names of constraints.
    fn suits(&self, role: Role, index: usize) -> bool {
        let has_output = |role| matches!(role, Role::Output | Role::Overt);
        let output = self.row.filled().find(|&cell| role_of(cell).is_some_and(has_output));
        match role {
            Role::Frequency => true,
            _ if output.is_some_and(|output| index <= output.index()) => true,
            Role::Speaker | Role::Ignored => false,
            _ => !self.body().all(|row| is_mark(row.cell(index))),
        }
    }

    /// A mistyped heading would otherwise make a constraint of the frequencies or the speakers.
    fn refuse_near_misses(&self) -> Result<()> {
        let meant = [
            (Role::Frequency, "frequency", Some("freq")),
            (Role::Frequency, "probability", Some("probab")),
            (Role::Frequency, "count", Some("token")),
            (Role::Speaker, "speaker", None),
        ];
        for (_, word, part) in meant.into_iter().filter(|&(role, ..)| self.column(role).is_none()) {
            let is_near = |cell: &Cell<'_>| {
                let key = key(cell.text());
                !cell.text().starts_with('*')
                    && (part.is_some_and(|part| key.contains(part)) || is_misspelling(&key, word))
            };
            if let Some(cell) = self.constraints().find(is_near) {
                return Err(cell.error(
                    format!("{} may be a constraint or may mean `{word}`", quoted(cell.text())),
                    format!(
                        "write `{word}`, or add an empty column of that name if it is a constraint"
                    ),
                ));
            }
        }
        Ok(())
    }
}

/// The header row and, if it does not name its first columns, where its constraints begin.
fn locate(grid: &Grid) -> Option<(Row<'_>, Option<usize>)> {
    let margin = margin(grid);
    let rows: Vec<Row<'_>> = grid.rows().take(MOST_TITLES).collect();
    let is_named = |row: Row<'_>| {
        let mut roles = row.filled().filter_map(role_of);
        roles.any(|role| matches!(role, Role::Output | Role::Overt)) || has_frequency_third(row)
    };
    // A row that is surely a header wins over titles above it, such as those of groups of columns.
    let is_sure = |row: Row<'_>| {
        is_named(row) && count_headings(row) > 1 && !row.filled().skip(2).take(1).any(is_mark)
    };
    if let Some(&row) = rows.iter().find(|&&row| is_sure(row) && row.filled().count() > 2) {
        return Some((row, None));
    }
    rows.iter().enumerate().find_map(|(index, &row)| {
        let is_narrower = rows.get(index + 1).is_some_and(|next| next.width() > row.width());
        let is_title = row.filled().count() == 1 && is_narrower;
        let has_gap = row.first().index() >= margin + 2;
        // A row of data may well have a form called `out`.
        let is_data = !has_gap && row.filled().skip(1).any(is_mark);
        if is_title || is_data || is_comment(row) {
            return None;
        }
        if is_sure(row) || (is_named(row) && !has_gap) {
            return Some((row, None));
        }
        // OTSoft's header has a gap on the left, though a title may stand in its corner.
        let first = row.filled().find(|cell| cell.index() > margin)?.index();
        (has_gap || first >= margin + 3).then_some((row, Some(first)))
    })
}

/// OT-Help's comments, and the rule under a Markdown table's header.
fn is_comment(row: Row<'_>) -> bool {
    let is_rule = |text: &str| text.len() > 2 && text.chars().all(|c| matches!(c, '-' | ':'));
    row.first().text().starts_with("/**") || row.filled().all(|cell| is_rule(cell.text()))
}

fn missing(grid: &Grid) -> Error {
    let line = grid.rows().find(|row| row.width() > 2).or(grid.rows().next()).map_or(1, Row::line);
    let error = if grid.rows().all(|row| row.width() == 1) {
        Error::input(
            "this is no table, for no tabs, commas or semicolons divide it, and no Praat file",
            "separate the cells with tabs, under a header such as `input`, `output`, `frequency`",
        )
    } else {
        Error::input(
            "no header says what the columns hold",
            "head them `input`, `output`, `frequency` and then with the names of the constraints; \
             if those three come first under other headings, add --format maxent-ot",
        )
    };
    error.on_line(line)
}

/// How many columns on the left are empty.
fn margin(grid: &Grid) -> usize {
    grid.rows().map(|row| row.first().index()).min().unwrap_or(0)
}

fn unclaimed(row: Row<'_>) -> Vec<Role> {
    let role = |index| if row.cell(index).is_blank() { Role::Unnamed } else { Role::Constraint };
    (0..row.width()).map(role).collect()
}

fn has_frequency_third(row: Row<'_>) -> bool {
    row.filled().nth(2).and_then(role_of) == Some(Role::Frequency)
        && row.first().index() + 2 < row.width()
        && row.filled().take(2).all(|cell| !is_mark(cell))
}

pub(super) fn is_mark(cell: Cell<'_>) -> bool {
    cell.is_number() || drawn_marks(cell.text()).is_some()
}

pub(super) fn count_headings(row: Row<'_>) -> usize {
    row.filled().filter_map(role_of).count()
}

/// Whether a constraint of this name could be taken for another kind of column, even after
/// `input`, `output` and `frequency`.
pub(super) fn is_reserved(text: &str) -> bool {
    heading(text).is_some_and(|(_, always)| always) || is_misspelling(&key(text), "speaker")
}

pub(super) fn is_heading(text: &str) -> bool {
    heading(text).is_some()
}

fn role_of(cell: Cell<'_>) -> Option<Role> {
    heading(cell.text()).map(|(role, _)| role)
}

/// The role that a heading means, and whether it always does.
fn heading(text: &str) -> Option<(Role, bool)> {
    match text {
        "#" => return Some((Role::Ignored, false)),
        "%" => return Some((Role::Frequency, false)),
        _ => {}
    }
    if text.len() > 24 || !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let key = key(text);
    let is_among = |words: &str| words.split(' ').any(|word| word == key);
    HEADINGS.iter().find_map(|&(role, always, sometimes)| {
        (is_among(always) || is_among(sometimes)).then(|| (role, is_among(always)))
    })
}

/// A heading without its capitals, spaces and stops.
pub(super) fn key(text: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !matches!(c, '.' | '_' | '-' | ':');
    text.chars().filter(is_kept).flat_map(char::to_lowercase).collect()
}

/// Whether the two have the same letters, or differ only in a stretch of a third of the word.
fn is_misspelling(key: &str, word: &str) -> bool {
    let is_same = |(one, other): &(u8, u8)| one == other;
    let start = key.bytes().zip(word.bytes()).take_while(is_same).count();
    let end = key.bytes().rev().zip(word.bytes().rev()).take_while(is_same).count();
    let is_shuffled = key.len() == word.len() && word.chars().all(|letter| key.contains(letter));
    is_shuffled || start + end + word.len() / 3 >= key.len().max(word.len())
}
