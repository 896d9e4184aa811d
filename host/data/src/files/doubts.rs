//! Detecting columns and rows of notes, totals or weights that could be misread as constraints or
//! candidates.
//!
//! Each suspicion becomes a *question*: an error that names the options that resolve it.

use super::header::{Header, Layout};
use super::headings::{self, Suspicion, is_among, key};
use super::signs::undecorated;
use super::{Cell, Role, Row, quoted};
use crate::{Error, Note};
use foldhash::HashMap;
use rankle::learn::Choice;

/// Makes each column without a role a constraint, unless its heading or cells suggest something else. Such
/// a column is ignored, usually with a question.
pub(super) fn assign_remaining_roles(
    header: &mut Header<'_>,
    questions: &mut Vec<Error>,
    notes: &mut Vec<Note>,
) {
    for heading in header.unclaimed() {
        let (index, name) = (heading.index(), heading.text());
        let is_free = |role: &Role| header.column(*role).is_none();
        let has_asterisks = || header.cells(index).any(|cell| cell.text().starts_with('*'));
        let mut question = None;
        let is_text = header.is_text(index);
        if is_text && describes_inputs(header, index) {
            let text = format!("{} only describes the inputs, and is ignored", quoted(name));
            notes.push(Note::remark(text));
        } else if is_text && !matches!(headings::role(name), Some((Role::Ignore | Role::Item, _))) {
            question = Some(ask_about_text(header, index));
        } else if has_only_ticks(header, index) {
            question = Some(ask_if_constraint(header, index, "what marks the winners"));
        } else if let Some(role) = headings::misspelt_role(name).filter(is_free) {
            let doubt = format!("may be a constraint, or may mean `{}`", role.name());
            question = Some(header.ask(index, &doubt, &[role, Role::Ignore, Role::Constraint]));
        } else if !is_text && headings::suspicion(name) == Suspicion::Strong && !has_asterisks() {
            question = Some(ask_if_constraint(header, index, "something counted or computed"));
        }
        let is_constraint = !is_text && question.is_none();
        header.roles[index] = Some(if is_constraint { Role::Constraint } else { Role::Ignore });
        questions.extend(question);
    }
}

/// An error asking the user to give a role to column `index`, which holds text rather than marks.
fn ask_about_text(header: &Header<'_>, index: usize) -> Error {
    let mut cells = header.cells(index);
    let cell = cells.clone().find(|cell| !cell.is_mark()).expect("it has text");
    if let Err(error) = cell.check() {
        return header.or_ignore(error, index);
    }
    let doubt =
        format!("holds {} on line {}, which is not a mark", quoted(cell.text()), cell.line());
    let marks_winners = cells.clone().all(|cell| cell.frequency().is_ok());
    let roles = [Role::Frequency, Role::Ignore, Role::Speaker, Role::Item, Role::Overt];
    let is_free = |&role: &Role| role == Role::Ignore || header.column(role).is_none();
    let roles = Vec::from_iter(roles.into_iter().skip((!marks_winners).into()).filter(is_free));
    let mut error = header.ask(index, &doubt, &roles);
    // Marks may be written as text: Prince and Smolensky list the offending segments, as in `su!l`.
    let numbers = "write each mark as a number or as asterisks";
    if !marks_winners && headings::means_winner(header.row.cell(index).text()) {
        error.mend = format!("if it marks the winners, write 1 for each; otherwise {}", error.mend);
    } else if cells.any(|cell| cell.text().contains(['!', '*']) && !cell.text().contains(' ')) {
        error.mend = format!(
            "{numbers}, one for each segment or syllable that the cell shows; or head the column `notes` if it is no constraint"
        );
    } else if !marks_winners {
        error.mend = format!("if it is a constraint, {numbers}; otherwise {}", error.mend);
    }
    error
}

/// Whether a column has ✓ for some candidates and no marks for the rest. Read as a constraint it would be
/// all 0.
fn has_only_ticks(header: &Header<'_>, index: usize) -> bool {
    let cells = header.cells(index);
    cells.clone().all(|cell| cell.mark() == Ok(0.0))
        && (1..header.cells(header.form().unwrap_or(0)).count())
            .contains(&cells.filter(|cell| cell.is_tick()).count())
}

/// Asks whether a column is a constraint or `something_else`.
pub(super) fn ask_if_constraint(header: &Header<'_>, index: usize, something_else: &str) -> Error {
    let roles = [Role::Frequency, Role::Ignore, Role::Constraint];
    let roles = &roles[usize::from(header.column(Role::Frequency).is_some())..];
    header.ask(index, &format!("may be a constraint, or {something_else}"), roles)
}

/// Whether a text column is a property of the input, such as `class` with `noun` or `verb`: it lies left of
/// the outputs or frequencies, and each input's later rows repeat the first row's text or are blank.
fn describes_inputs(header: &Header<'_>, index: usize) -> bool {
    let (Some(inputs), mut input) = (header.column(Role::Input), "") else { return false };
    let mut texts = HashMap::default();
    Some(index) < header.form().max(header.column(Role::Frequency))
        && !header.cells(index).all(|cell| cell.frequency().is_ok())
        && header.body.iter().all(|row| {
            input = Some(row.cell(inputs).text()).filter(|text| !text.is_empty()).unwrap_or(input);
            let text = row.cell(index).text();
            let is_candidate = row.filled().count() > 1;
            let first = if is_candidate { *texts.entry(input).or_insert(text) } else { text };
            text.is_empty() || first == text && text.len() > 1
        })
}

/// An error asking whether an all-numeric row of a two-row header holds weights or constraint names. `None`
/// if there is no such row, or the layout is `Named`.
pub(super) fn of_weights(header: &Header<'_>, second: Row<'_>) -> Option<Error> {
    let is_numbers = |row: &Row<'_>| row.filled().all(Cell::is_number);
    let row = [header.row, second].into_iter().find(is_numbers)?;
    let cause = "the row of numbers may be weights, or the constraints' names";
    let otherwise = "put a letter before each name";
    (header.layout != Layout::Named).then(|| header.ask_row(row.first(), cause, otherwise))
}

/// An error asking about the first row that looks like totals, weights or a note rather than a candidate.
pub(super) fn of_rows<'a>(
    header: &Header<'_>,
    outputs: usize,
    tableaux: impl Iterator<Item = &'a [Row<'a>]> + Clone,
) -> Option<Error> {
    let frequencies = header.column(Role::Frequency).unwrap_or(usize::MAX);
    let frequency = |row: &Row<'_>| row.cell(frequencies).frequency().unwrap_or(0.0);
    let constraints =
        || (0..header.roles.len()).filter(|&at| header.roles[at] == Some(Role::Constraint));
    let mark = |row: &Row<'_>, at| row.cell(at).mark().unwrap_or(0.0).abs();
    let ask = |row: &Row<'_>, what: &str| {
        let output = row.cell(outputs);
        let cause = format!("{} may be a candidate or a row of {what}", quoted(output.text()));
        Some(header.ask_row(output, &cause, "move it among the others if it is a candidate"))
    };
    // Totals: a tableau's last row is named `Total` or sums the file's frequencies, and its marks are all 0
    // or each the largest in their column.
    let (mut in_file, mut observed) = (0.0, 0);
    for (last, others) in tableaux.clone().filter_map(<[_]>::split_last) {
        let (own, in_tableau) = (frequency(last), others.iter().map(frequency).sum::<f64>());
        in_file += in_tableau;
        observed += others.iter().filter(|row| frequency(row) > 0.0).count();
        let is_sum = |sum: f64| (sum - own).abs() <= 1e-3 * own;
        let has_most = |at| others.iter().all(|other| mark(other, at) <= mark(last, at));
        let name = key(last.cell(outputs).text());
        let is_named = is_among("total totals sum grandtotal", &name);
        let ends_file = header.body.last().is_some_and(|end| end.line() == last.line());
        let sums_file = ends_file && own == in_file && in_file > in_tableau && observed > 3;
        if (sums_file || is_named && (is_sum(in_tableau) || is_sum(in_file) || own == 0.0))
            && (constraints().all(has_most)
                || own > 0.0 && constraints().all(|at| mark(last, at) == 0.0))
        {
            return ask(last, "totals");
        }
        if is_among("weight weights", &name)
            && own == 0.0
            && constraints().all(|at| !last.cell(at).is_blank())
        {
            return ask(last, "weights");
        }
        in_file += own;
        observed += usize::from(own > 0.0);
    }

    // Weights or means: the table's first or last row is the only one with fractional marks.
    let rows = tableaux.clone().flatten();
    let fractions = |row: &Row<'_>| constraints().filter(|&at| mark(row, at).fract() > 0.0).count();
    for end in [rows.clone().next()?, rows.clone().last()?] {
        let mut others = rows.clone().filter(|row| row.line() != end.line());
        if fractions(end) > 1 && others.clone().count() > 2 && others.all(|row| fractions(row) == 0)
        {
            return ask(end, "weights or means");
        }
    }

    // A note: a lone cell of several words, such as `see Kager 1999`. It is not suspect if outputs with
    // marks also have several words, as in syntax.
    let words = |row: &Row<'_>| undecorated(row.cell(outputs).text()).0.split(' ').count();
    let is_bare = |row: &Row<'_>| row.filled().count() == 1;
    let has_inputs = header.column(Role::Input).is_some();
    let is_note = |pair: &&[Row<'_>]| {
        let words = words(&pair[1]);
        is_bare(&pair[1])
            && (words > 2 || !has_inputs && (words > 1 || pair[1].line() > pair[0].line() + 1))
    };
    let note = tableaux.clone().flat_map(|rows| rows.windows(2)).find(is_note)?[1].first();
    let cause = format!("{} may be a candidate without marks, or a note", quoted(note.text()));
    let has_sentences = tableaux.flatten().any(|row| words(row) > 1 && !is_bare(row));
    (!has_sentences)
        .then(|| header.ask_row(note, &cause, "give it a mark of 0 if it is a candidate"))
}
