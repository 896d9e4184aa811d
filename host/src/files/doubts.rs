//! What people keep beside their tableaux, and would pass for a constraint or a candidate. Each doubt
//! is a question, which names the options that settle it.

use super::header::{Header, Layout};
use super::headings::{self, Suspicion, is_among, key};
use super::{Cell, Role, Row, quoted};
use crate::{Dataset, Error, Note};
use foldhash::{HashMap, HashSet};

const EITHER: [Role; 2] = [Role::Ignore, Role::Constraint];

/// Makes a constraint of each column that is left, unless its heading or its text says otherwise.
pub(super) fn settle(header: &mut Header<'_>, questions: &mut Vec<Error>, notes: &mut Vec<Note>) {
    for heading in header.unclaimed() {
        let (index, name) = (heading.index(), heading.text());
        let free = |role: &Role| header.column(*role).is_none();
        header.roles[index] = Some(if header.is_text(index) {
            let is_notes = headings::role(name).is_some_and(|(role, _)| role == Role::Ignore);
            let cell = header.cells(index).find(|cell| !cell.is_mark()).expect("it has text");
            if describes_inputs(header, index) {
                notes.push(Note::remark(format!(
                    "{} only describes the inputs, and is ignored",
                    quoted(name)
                )));
            } else if !is_notes {
                let doubt = format!(
                    "holds {} on line {}, which is not a mark",
                    quoted(cell.text()),
                    cell.line()
                );
                let roles =
                    [Role::Speaker, Role::Overt].into_iter().filter(free).chain([Role::Ignore]);
                let mut question = header.ask(index, &doubt, &roles.collect::<Vec<_>>());
                question.mend += ", or write its marks as numbers or asterisks";
                questions.push(question);
            }
            Role::Ignore
        } else if let Some(role) = headings::near_miss(name).filter(free) {
            let doubt =
                format!("may be a constraint, or may mean `{}`", rankle::learn::Choice::name(role));
            questions.push(header.ask(index, &doubt, &[role, Role::Ignore, Role::Constraint]));
            Role::Ignore
        } else if headings::suspicion(name) == Suspicion::Strong {
            let roles: Vec<_> = [Role::Frequency].into_iter().filter(free).chain(EITHER).collect();
            questions.push(header.ask(
                index,
                "may be a constraint, or something counted or computed",
                &roles,
            ));
            Role::Ignore
        } else {
            Role::Constraint
        });
    }
}

/// Whether a column stands among the labels, and has one text for each input.
fn describes_inputs(header: &Header<'_>, index: usize) -> bool {
    let (Some(inputs), mut input) = (header.column(Role::Input), "") else { return false };
    let mut texts = HashMap::default();
    Some(index) < header.form().max(header.column(Role::Frequency))
        && header.body.iter().all(|row| {
            input = Some(row.cell(inputs).text()).filter(|text| !text.is_empty()).unwrap_or(input);
            let text = row.cell(index).text();
            text.is_empty() || *texts.entry(input).or_insert(text) == text && text.len() > 1
        })
}

/// Doubts a role that a heading gave to what look like a constraint's marks, as under `Overt`.
pub(super) fn of_role(header: &Header<'_>, heading: Cell<'_>) -> Option<Error> {
    let (index, role) = (heading.index(), header.roles[heading.index()]?);
    let texts = header.cells(index).map(Cell::text);
    // A speaker is often written once, and then left blank.
    let has_blanks =
        role != Role::Speaker && (1..header.body.len()).contains(&texts.clone().count());
    let looks_like_marks = texts.clone().all(|text| matches!(text, "0" | "1" | "*" | "**" | "*!"))
        && (has_blanks || texts.clone().any(|text| text != "1"));
    let is_doubtful = match (role, key(heading.text()).as_str()) {
        (Role::Frequency, "p") => header.column(Role::Hidden).is_none(),
        (Role::Overt | Role::Hidden, _) | (_, "comment" | "subject" | "id" | "no") => true,
        (Role::Speaker, _) => Some(index) > header.form(),
        _ => false,
    };
    (is_doubtful && looks_like_marks)
        .then(|| header.ask(index, "may be a constraint", &[role, Role::Constraint]))
}

/// Doubts a row of numbers in OTSoft's header.
pub(super) fn of_weights(header: &Header<'_>, second: Row<'_>) -> Option<Error> {
    let is_numbers = |row: &Row<'_>| row.filled().all(Cell::is_number);
    let row = [header.row, second].into_iter().find(is_numbers)?;
    (header.layout != Layout::Named).then(|| {
        ask_row(
            row.first(),
            "the row of numbers may be weights or the constraints' names",
            "put a letter before each name",
        )
    })
}

/// Doubts a row of totals or of weights, and a note among the outputs.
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
    let mut in_file = 0.0;
    for (last, others) in tableaux.clone().filter_map(<[_]>::split_last) {
        let (own, in_tableau) = (frequency(last), others.iter().map(frequency).sum::<f64>());
        in_file += in_tableau;
        let adds_up = [in_tableau, in_file].iter().any(|sum| (sum - own).abs() <= 1e-3 * own);
        let has_most = |at| others.iter().all(|other| mark(other, at) <= mark(last, at));
        let (output, name) = (last.cell(outputs), key(last.cell(outputs).text()));
        let is_total = is_among("total totals sum grandtotal", &name)
            && (adds_up || own == 0.0)
            && (constraints().all(has_most)
                || own > 0.0 && constraints().all(|at| mark(last, at) == 0.0));
        if is_total
            || is_among("weight weights", &name)
                && own == 0.0
                && constraints().all(|at| !last.cell(at).is_blank())
        {
            let cause = format!(
                "{} may be a candidate or a row of {}",
                quoted(output.text()),
                if is_total { "totals" } else { "weights" }
            );
            return Some(ask_row(output, &cause, "move it up if it is a candidate"));
        }
        in_file += own;
    }

    // In syntax the candidates are sentences, and one of them may well have no marks.
    let words = |row: &Row<'_>| row.cell(outputs).text().split(' ').count();
    let is_bare = |row: &Row<'_>| row.filled().count() == 1;
    let most = if header.column(Role::Input).is_some() { 2 } else { 1 };
    let is_note = |row: &&Row<'_>| {
        is_bare(row) && super::number::undecorated(row.first().text()).0.split(' ').count() > most
    };
    let note = tableaux.clone().flatten().find(is_note)?.first();
    let cause = format!("{} may be a candidate without marks, or a note", quoted(note.text()));
    let has_sentences = tableaux
        .flatten()
        .any(|row| words(row) > 1 && !is_bare(row) && !row.cell(outputs).text().contains('☞'));
    (!has_sentences).then(|| ask_row(note, &cause, "give it a mark of 0 if it is a candidate"))
}

pub(super) fn ask_row(cell: Cell<'_>, cause: &str, otherwise: &str) -> Error {
    cell.error(cause, format!("give <option:ignore-row={}>, or {otherwise}", cell.line()))
}

/// The least and the greatest mark of a constraint, with 0 among them, and whether all are whole.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub(super) least: f32,
    pub(super) most: f32,
    pub(super) is_whole: bool,
}

impl Range {
    pub(super) fn of_each(dataset: &Dataset) -> Vec<Self> {
        let mut ranges =
            vec![Self { least: 0.0, most: 0.0, is_whole: true }; dataset.constraints.len()];
        for view in dataset.tableaux.iter().map(|tableau| tableau.view()) {
            for row in 0..view.candidates() {
                for (range, mark) in
                    ranges.iter_mut().zip(view.row(row).iter()).filter(|(_, mark)| *mark != 0.0)
                {
                    let is_whole = range.is_whole && mark == mark as i64 as f32;
                    *range =
                        Self { least: range.least.min(mark), most: range.most.max(mark), is_whole };
                }
            }
        }
        ranges
    }

    fn size(self) -> f32 {
        self.most.max(-self.least)
    }

    /// Whether these could be counts of violations in a word.
    fn is_small(self) -> bool {
        self.is_whole && self.size() < 10.0
    }
}

/// Doubts the constraints whose numbers look counted or computed, under any heading. `open` has the
/// heading of each constraint that the user has not vouched for.
pub(super) fn of_numbers(
    header: &Header<'_>,
    open: &[Option<Cell<'_>>],
    dataset: &Dataset,
    ranges: &[Range],
) -> Vec<Error> {
    let views: Vec<_> = dataset.tableaux.iter().map(|tableau| tableau.view()).collect();
    let rows = || {
        views.iter().enumerate().flat_map(|(tableau, view)| {
            (0..view.candidates()).map(move |row| (tableau, view.row(row)))
        })
    };
    let totals: Vec<f64> = dataset.frequencies().iter().map(|counts| counts.iter().sum()).collect();
    let (mut questions, mut unsuspected) = (Vec::new(), Vec::new());
    for (column, (heading, range)) in open.iter().zip(ranges).enumerate() {
        let tableaux = || {
            views.iter().map(|view| {
                (0..view.candidates()).map(move |row| f64::from(view.mark(row, column)))
            })
        };
        let marks = || tableaux().flatten();
        let is_near = |sum: f64, total: f64| (sum - total).abs() <= 0.02 * total;
        let are_shares = || {
            let mut sums = tableaux().map(Iterator::sum::<f64>).zip(&totals);
            sums.all(|(sum, &total)| {
                [0.0, 1.0, 100.0, total].iter().any(|&total| is_near(sum, total))
            }) && (range.size() > 1.0 || marks().filter(|&mark| mark != 0.0).count() > 2)
        };
        let is_constant = || {
            views.len() > 1
                && marks().count() > views.len()
                && tableaux()
                    .all(|marks| marks.clone().zip(marks.skip(1)).all(|(one, next)| one == next))
        };
        let counts_up = |least: usize| {
            (0..2).any(|from| marks().zip(from..).all(|(mark, n)| mark == f64::from(n)))
                && marks().count() >= least
        };
        let is_slight =
            heading.is_some_and(|heading| headings::suspicion(heading.text()) == Suspicion::Slight);
        let is_never_spared =
            || rows().all(|(_, row)| row.get(column) != 0.0 || row.iter().all(|mark| mark == 0.0));
        let dwarfs = |(other, size): (usize, &Range)| {
            other == column || range.most >= 20.0_f32.max(5.0 * size.size())
        };
        let doubt = if counts_up(if is_slight { 3 } else { 6 }) && (views.len() > 1 || is_slight)
            || views.len() > 3
                && rows().all(|(tableau, row)| row.get(column) == tableau as f32 + 1.0)
        {
            "the number of the row or tableau"
        } else if !range.is_small() && range.least == 0.0 && are_shares() {
            "shares or counts, since it adds up in each tableau"
        } else if !range.is_small() && is_constant() {
            "about the input, since it is the same throughout each tableau"
        } else if dataset.data.is_empty()
            && range.is_whole
            && ranges.len() > 1
            && ranges.iter().enumerate().all(dwarfs)
        {
            "the frequencies"
        } else if is_slight && (!range.is_small() || is_never_spared()) {
            "something counted or computed"
        } else {
            ""
        };
        match heading.filter(|_| !doubt.is_empty()) {
            Some(heading) => questions.push((heading, doubt)),
            None => unsuspected.push(column),
        }
    }

    // A harmony is a weighted sum of the marks. A sample of the rows and columns shows that.
    unsuspected.truncate(100);
    let mut seen = HashSet::default();
    let sample: Vec<Vec<f64>> = (rows()
        .take(5000)
        .map(|(_, row)| unsuspected.iter().map(|&at| f64::from(row.get(at))).collect::<Vec<_>>()))
    .filter(|row| seen.insert(row.iter().map(|mark| mark.to_bits()).collect::<Vec<_>>()))
    .take(300)
    .collect();
    for (place, &column) in unsuspected.iter().enumerate() {
        let Some(heading) = open[column] else { continue };
        let others: Vec<usize> = (0..unsuspected.len())
            .filter(|&at| at != place && ranges[unsuspected[at]].is_whole)
            .collect();
        // Whole marks often depend on each other, as `Max` on `Max-C` and `Max-V`, but none exceed all.
        let exceeds_all =
            |row: &Vec<f64>| row[place].abs() >= others.iter().map(|&at| row[at].abs()).sum();
        let is_suspect =
            others.len() > 1 && (!ranges[column].is_whole || sample.iter().all(exceeds_all));
        let is_sum = |shape| is_weighted_sum(&sample, place, &others, shape);
        if is_suspect
            && (is_sum(|y| (y, 1.0))
                || !ranges[column].is_whole && is_sum(|y| (y.max(1e-300).ln(), y.min(1.0))))
        {
            questions.push((heading, "computed from the other columns"));
        }
    }
    let lacks_frequency = header.column(Role::Frequency).is_none();
    let roles: Vec<_> =
        lacks_frequency.then_some(Role::Frequency).into_iter().chain(EITHER).collect();
    let ask = |(heading, doubt): (Cell<'_>, &str)| {
        header.ask(heading.index(), &format!("may be a constraint, or {doubt}"), &roles)
    };
    questions.into_iter().map(ask).collect()
}

/// Whether a column is a weighted sum of `others`, to two decimals and on more rows than it takes to
/// find the weights. `shape` gives for each of its numbers the sum, and how precise that is.
fn is_weighted_sum(
    rows: &[Vec<f64>],
    column: usize,
    others: &[usize],
    shape: fn(f64) -> (f64, f64),
) -> bool {
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    let mut basis: Vec<Vec<f64>> = Vec::new();
    let residual = |value: &dyn Fn(&[f64]) -> f64, basis: &[Vec<f64>]| {
        let mut left: Vec<f64> = rows.iter().map(|row| value(row) * shape(row[column]).1).collect();
        for axis in basis {
            let along = dot(&left, axis) / dot(axis, axis);
            left.iter_mut().zip(axis).for_each(|(left, axis)| *left -= along * axis);
        }
        left
    };
    for &other in others {
        basis.extend(
            Some(residual(&|row| row[other], &basis)).filter(|axis| dot(axis, axis) > 1e-12),
        );
    }
    let is_telling =
        |row: &&Vec<f64>| shape(row[column]).1 > 0.0 && shape(row[column]).0.abs() > 0.02;
    let size = rows.iter().map(|row| row[column].abs()).fold(0.0, f64::max).min(1.0);
    rows.iter().filter(is_telling).count() >= basis.len() + 2
        && residual(&|row| shape(row[column]).0, &basis)
            .iter()
            .all(|left| left.abs() < 0.011 * size)
}
