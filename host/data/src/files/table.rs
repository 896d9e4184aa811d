//! A table of tableaux, from its cells to a dataset.

use super::columns::Columns;
use super::computed::{ColumnStatistics, MarkRange};
use super::header::{Header, Layout};
use super::headings::{Suspicion, is_styled, suspicion};
use super::{
    Cell, Grid, Loaded, NegativeMarks, Reading, Role, Row, canonical, limits, quoted, rows,
};
use super::{doubts, misnamed};
use crate::dataset::{Constraint, Labelled};
use crate::{Dataset, Error, Note, Result};
use foldhash::HashMap;

/// The maximum number of questions (errors about ambiguous columns or rows) in one message.
const MOST_QUESTIONS: usize = 8;

pub(super) fn read(grid: &Grid, reading: &Reading, by_position: bool) -> Result<Loaded> {
    let mut questions = Vec::new();
    let loaded = read_and_ask(Header::find(grid, reading, by_position)?, reading, &mut questions);
    // Errors about ambiguous columns or rows take priority, since a wrong guess may cause other errors.
    joined(questions).map_or(loaded, Err)
}

/// Several questions as one error.
fn joined(questions: impl IntoIterator<Item = Error>) -> Option<Error> {
    questions.into_iter().take(MOST_QUESTIONS).reduce(|mut all, next| {
        all.cause += &format!("\n  and {}", next.cause);
        all.mend += &format!("\n  and {}", next.mend);
        all
    })
}

fn read_and_ask(
    mut header: Header<'_>,
    reading: &Reading,
    questions: &mut Vec<Error>,
) -> Result<Loaded> {
    let (top, mut notes) = (header.row, Vec::new());
    // Only question a column whose role the user has not set.
    let is_open = |heading: &Cell<'_>| reading.role(top, heading.index()).is_none();
    let second = header.body.first().copied().filter(|&row| is_second_header(&header, row));
    header.body.drain(..usize::from(second.is_some()));
    limits::check_shape(header.unclaimed().len(), header.body.len())?;
    questions.extend(second.and_then(|row| doubts::of_weights(&header, row)));
    let doubted = top.filled().filter(is_open).filter_map(|cell| misnamed::marks(&header, cell));
    // Report columns that contradict their headings first, since the other columns' roles depend on them.
    if let Some(question) = joined(doubted) {
        return Err(question);
    }
    doubts::assign_remaining_roles(&mut header, questions, &mut notes);
    second.map_or(Ok(()), |row| header.check(row))?;
    let weights = second.filter(|row| row.filled().all(Cell::is_number));
    notes.extend(weights.map(|row| {
        Note::remark(format!(
            "the numbers on line {} are taken for weights, and ignored",
            row.line()
        ))
    }));

    let columns = Columns::of(&header)?;
    let constraints = constraints(top, &columns.constraints, second.filter(|_| weights.is_none()))?;
    let (dataset, lines) = rows::read(&columns, questions, &mut notes)?;
    let mut dataset = Dataset { constraints, ..dataset };
    let (numbers, heading) =
        (ColumnStatistics::of(&dataset), |at: usize| top.cell(columns.constraints[at]));
    let styled = dataset.names().into_iter().filter(|name| is_styled(name)).count();
    let is_odd = |at: usize| {
        let (name, range) = (heading(at).text(), numbers.ranges[at]);
        let stands_out = !is_styled(name) && 2 * styled > columns.constraints.len();
        suspicion(name) == Suspicion::Slight || stands_out && range.is_whole && range.least == 0.0
    };
    let found = numbers.doubts(|at| is_open(&heading(at)) && is_odd(at));
    for (at, doubt) in found.into_iter().enumerate().filter(|&(at, _)| is_open(&heading(at))) {
        let marks_winners = misnamed::winners(&header, heading(at), &dataset, at);
        let doubt = if marks_winners { Some("what marks the winners") } else { doubt };
        questions.extend(
            doubt.map(|doubt| doubts::ask_if_constraint(&header, heading(at).index(), doubt)),
        );
    }
    let ranges = numbers.ranges;
    if questions.is_empty() {
        notes.extend(negate_violations(&mut dataset, &ranges, &columns, reading.negative_marks)?);
    }
    if header.column(Role::Input).is_none() && header.layout != Layout::Paper {
        notes.push(Note::remark("no column holds inputs, so all candidates form one tableau"));
    }
    Ok(Loaded { dataset, columns: header.columns(), notes, lines })
}

/// Whether a row gives abbreviations or weights, and is not a candidate with a mistyped mark.
fn is_second_header(header: &Header<'_>, row: Row<'_>) -> bool {
    let is_label = |cell: Cell<'_>| {
        !cell.is_merged()
            && matches!(
                header.roles[cell.index()],
                Some(Role::Input | Role::Output | Role::Overt | Role::Hidden)
            )
    };
    let has_only_words = |first| {
        header.row.width() > first + 1
            && !(first - 1..header.row.width())
                .any(|at| row.cell(at).is_number() || at >= first && row.cell(at).is_mark())
    };
    !row.filled().any(is_label)
        || matches!(header.layout, Layout::Otsoft(first) if has_only_words(first))
}

/// The constraints that these `columns` of the `header` name.
pub(super) fn constraints(
    header: Row<'_>,
    columns: &[usize],
    abbreviations: Option<Row<'_>>,
) -> Result<Vec<Constraint>> {
    let mut seen = HashMap::default();
    let constraint = |&index: &usize| {
        let cell = header.cell(index);
        let short = abbreviations.map_or("", |row| row.cell(index).text());
        let name =
            if cell.is_blank() { format!("column {}", index + 1) } else { cell.text().into() };
        cell.check()?;
        if let Some(first) = seen.insert(canonical(&name).into_owned(), index) {
            let cause = format!("the constraint {} is also in column {}", quoted(&name), first + 1);
            return Err(cell.error(cause, "give each constraint its own name"));
        }
        let abbreviation = (!short.is_empty() && short != name).then(|| short.into());
        Ok(Constraint { name, abbreviation, is_faithful: None })
    };
    columns.iter().map(constraint).collect()
}

/// Negates the columns that write violations as negative numbers, as is usual in Harmonic Grammar.
fn negate_violations(
    dataset: &mut Dataset,
    ranges: &[MarkRange],
    columns: &Columns<'_>,
    said: Option<NegativeMarks>,
) -> Result<Option<Note>> {
    let has_positive = ranges.iter().any(|range| range.most > 0.0);
    let is_negated = |range: &MarkRange| {
        range.least < 0.0
            && range.most == 0.0
            && (range.is_whole || !has_positive || said.is_some())
    };
    let Some(first) =
        ranges.iter().position(is_negated).filter(|_| said != Some(NegativeMarks::Rewards))
    else {
        return Ok(None);
    };
    if has_positive && said.is_none() {
        let heading = columns.header.row.cell(columns.constraints[first]);
        return Err(heading.error(
            format!("{} has only negative marks, though others have positive ones", quoted(heading.text())),
            "give <option:negative-marks=violations> if -1 is a violation, or <option:negative-marks=rewards>",
        ));
    }
    for tableau in &mut dataset.tableaux {
        let marks = tableau.view().cells().iter().zip(ranges.iter().cycle());
        let marks: Vec<f32> =
            marks.map(|(mark, range)| if is_negated(range) { mark.abs() } else { mark }).collect();
        *tableau =
            Labelled::new(tableau.input.clone(), std::mem::take(&mut tableau.candidates), &marks)?;
    }
    let text = "no mark is above 0, so -1 is read as a violation; <option:negative-marks=rewards> keeps the signs";
    Ok(said.is_none().then(|| Note::remark(text)))
}
