//! Tableaux from the rows of a table.

use super::columns::{Columns, MISSING, no_candidates};
use super::doubts;
use super::header::Layout;
use super::signs::{Sign, undecorated};
use super::{Cell, Line, Row, canonical, limits, quoted};
use crate::dataset::{Candidate, Datum, Labelled, Parse};
use crate::{Dataset, Error, Note, Result};
use foldhash::{HashMap, HashMapExt};
use std::borrow::Cow;
use std::collections::hash_map::Entry;

/// The maximum number of rows listed in one note.
const MOST_NAMED: usize = 10;

/// The tableaux and the data, without the constraints' names, and the candidate on each line.
pub(super) fn read(
    columns: &Columns<'_>,
    questions: &mut Vec<Error>,
    notes: &mut Vec<Note>,
) -> Result<(Dataset, Vec<Line>)> {
    let mut reader = Reader::new(columns);
    columns.header.body.iter().try_for_each(|&row| reader.add(row))?;
    if reader.drafts.is_empty() {
        return Err(no_candidates(columns.header));
    }
    notes.extend(reader.drop_wrong_winners()?);
    notes.extend(reader.bare_inputs());
    let data = reader.data()?;
    let rows = reader.drafts.iter().map(|draft| draft.rows.as_slice());
    questions.extend(doubts::of_rows(columns.header, columns.output, rows));
    let tableaux = reader.drafts.into_iter().map(|draft| draft.finish(columns));
    let tableaux = tableaux.collect::<Result<_>>()?;
    Ok((Dataset { tableaux, data, ..Dataset::default() }, reader.lines))
}

/// A tableau whose marks have yet to be read.
struct Draft<'a> {
    input: &'a str,
    candidates: Vec<Candidate>,
    rows: Vec<Row<'a>>,
    /// The item (word or stimulus) on the tableau's first row, or "".
    item: &'a str,
    /// The input's frequency, from the tableau-frequency column. It multiplies each candidate's frequency.
    frequency: Option<f64>,
}

impl Draft<'_> {
    fn finish(mut self, columns: &Columns<'_>) -> Result<Labelled> {
        let mut marks = Vec::with_capacity(self.rows.len() * columns.constraints.len());
        self.rows.iter().try_for_each(|&row| columns.marks(row, &mut marks))?;
        self.candidates.shrink_to_fit();
        Labelled::new(self.input.into(), self.candidates, &marks)
    }
}

/// An observed frequency, with its cell and the form that it counts.
struct Count<'a> {
    cell: Cell<'a>,
    frequency: f64,
    tableau: usize,
    form: Form<'a>,
    speaker: &'a str,
    item: &'a str,
}

enum Form<'a> {
    Candidate(usize),
    Overt(&'a str),
}

/// Whether an input that reappears after other inputs continues its earlier tableau.
#[derive(Clone, Copy, PartialEq)]
enum RepeatedInput {
    /// A reappearing input starts a new tableau.
    Never,
    /// It continues its tableau only with a new output, as when rows are sorted by another column.
    WithNewOutput,
    /// It always continues its tableau, since each speaker, item or trial has rows of its own.
    Always,
}

/// Gathers rows into tableaux.
struct Reader<'a> {
    columns: &'a Columns<'a>,
    repeated_input: RepeatedInput,
    drafts: Vec<Draft<'a>>,
    counts: Vec<Count<'a>>,
    lines: Vec<Line>,
    /// Cells of the input column that were alone on their rows, and were skipped as notes.
    skipped_notes: Vec<Cell<'a>>,
    by_input: HashMap<Cow<'a, str>, usize>,
    by_labels: HashMap<(usize, Cow<'a, str>, Cow<'a, str>), usize>,
    above: Inherited<'a>,
}

/// Values from earlier rows, which blank cells inherit.
#[derive(Default)]
struct Inherited<'a> {
    /// A cell of the input column that was alone on its row. The next row decides whether it is an input or
    /// a note.
    lone: Option<Cell<'a>>,
    /// Whether each input has a row to itself, above its candidates. The file's first input decides.
    inputs_stand_alone: bool,
    /// The input cell of the last row, which may be blank.
    written: &'a str,
    input: Option<&'a str>,
    tableau: Option<usize>,
    overt: &'a str,
    speaker: &'a str,
    item: &'a str,
    /// The total length of the overt forms, speakers and items so far, counted per row, for the size limit.
    bytes: usize,
}

impl<'a> Reader<'a> {
    fn new(columns: &'a Columns<'a>) -> Self {
        let (header, rows) = (columns.header, columns.header.body.iter().copied());
        let inputs = rows.clone().map(|row| columns.input_of(row));
        let repeated_input = if columns.speaker != MISSING || columns.item != MISSING {
            RepeatedInput::Always
        } else if header.layout != Layout::Named
            || inputs.clone().any(str::is_empty)
            || !any_input_reappears(inputs)
        {
            RepeatedInput::Never
        } else if columns.overt == MISSING && repeats_agree(columns, rows) {
            RepeatedInput::Always
        } else {
            RepeatedInput::WithNewOutput
        };
        let input = match header.layout {
            Layout::Paper => Some(header.row.first().text()),
            _ => (columns.input == MISSING).then_some("all"),
        };
        let (by_input, by_labels) = (HashMap::new(), HashMap::new());
        let above = Inherited { input, ..Inherited::default() };
        Self {
            columns,
            repeated_input,
            drafts: Vec::new(),
            counts: Vec::new(),
            lines: Vec::new(),
            skipped_notes: Vec::new(),
            by_input,
            by_labels,
            above,
        }
    }

    fn add(&mut self, row: Row<'a>) -> Result<()> {
        let columns = self.columns;
        if columns.header.starts_tableau(row) {
            (self.above.input, self.above.tableau) = (Some(row.first().text()), None);
            return Ok(());
        }
        columns.header.check(row)?;
        if row.width() - 1 == columns.input && row.first().index() == columns.input {
            self.skipped_notes.extend(self.above.lone.replace(row.first()));
            return Ok(());
        }
        self.follow_input(columns.input_of(row))?;
        let [mut output, mut overt, speaker, item] =
            [columns.output, columns.overt, columns.speaker, columns.item]
                .map(|at| row.cell(at).text());
        if overt == "NA" && !output.contains(['N', 'A']) {
            overt = "";
        }
        if !speaker.is_empty() {
            self.above.speaker = speaker;
        }
        if !item.is_empty() {
            self.above.item = item;
        }
        if !overt.is_empty() || !columns.overt_leads {
            self.above.overt = overt;
        }
        self.above.bytes +=
            self.above.overt.len() + self.above.speaker.len() + self.above.item.len();
        limits::check(self.above.bytes, limits::BYTES, "bytes of text")?;

        let mut cell = row.cell(columns.frequency);
        let mut frequency = cell.frequency()?;
        if frequency > 0.0 && columns.overt == MISSING && cell.is_merged() {
            let cause =
                "this frequency is merged over several cells, and may be each one's or their sum";
            return Err(cell.error(cause, "unmerge it, and give each candidate its own"));
        }
        if output.is_empty() && columns.overt_leads && columns.has_marks(row) {
            output = overt;
        }
        if let Some((name, sign)) = columns.pointed(output) {
            output = name;
            if columns.frequency == MISSING {
                (cell, frequency) = (row.cell(columns.output), Sign::frequency(sign));
            }
        }
        if columns.frequency == MISSING && output.contains(['☞', '☹', '💣']) {
            let cause = format!("{} has a sign where it marks nothing", quoted(output));
            let mend = "put ☞, ☹ or 💣 before the candidate, without brackets";
            return Err(row.cell(columns.output).error(cause, mend));
        }
        let is_overt_alone = columns.overt_leads && !overt.is_empty();
        if output.is_empty() && !is_overt_alone {
            if columns.has_marks(row) || frequency > 0.0 {
                let otherwise = "name the candidate (∅ will do for an empty one)";
                return Err(self.columns.header.ask_row(
                    row.cell(columns.output),
                    "this row has no output",
                    otherwise,
                ));
            }
            return Ok(());
        }

        let tableau = self.tableau(row, output)?;
        let factor = row.cell(columns.tableau_frequency);
        if !factor.is_blank()
            && *self.drafts[tableau].frequency.get_or_insert(factor.frequency()?)
                != factor.frequency()?
        {
            return Err(factor.error("the tableau already has another frequency", "give it one"));
        }
        let mut form =
            Form::Overt(if self.above.overt.is_empty() { output } else { self.above.overt });
        if !output.is_empty() {
            let candidate = self.candidate(tableau, row, output)?;
            self.lines.push(Line {
                number: row.line() as u32,
                tableau: tableau as u32,
                candidate: candidate as u32,
            });
            if columns.overt == MISSING {
                form = Form::Candidate(candidate);
            }
        }
        if frequency > 0.0 {
            let Inherited { speaker, item, .. } = self.above;
            self.counts.push(Count { cell, frequency, tableau, form, speaker, item });
        }
        Ok(())
    }

    /// Ends the current tableau if this row, or a lone cell just above it, gives a new input.
    fn follow_input(&mut self, input: &'a str) -> Result<()> {
        let mut new = Some(input)
            .filter(|input| !input.is_empty() && canonical(input) != canonical(self.above.written));
        self.skipped_notes.extend(self.above.lone.take_if(|_| !input.is_empty()));
        if let Some(lone) = self.above.lone.take() {
            self.above.inputs_stand_alone |= self.above.input.is_none();
            if !self.above.inputs_stand_alone {
                let cause = format!(
                    "{} may be a new input, or a note within a tableau",
                    quoted(lone.text())
                );
                return Err(self.columns.header.ask_row(
                    lone,
                    &cause,
                    "move it down beside its first candidate",
                ));
            }
            new = Some(lone.text());
        }
        if new.is_some() {
            (self.above.input, self.above.tableau, self.above.overt) = (new, None, "");
        }
        self.above.written = input;
        Ok(())
    }

    /// The tableau that this row belongs to, which may be a new one.
    fn tableau(&mut self, row: Row<'a>, output: &'a str) -> Result<usize> {
        if let Some(tableau) = self.above.tableau {
            return Ok(tableau);
        }
        let input = self.above.input.ok_or_else(|| {
            row.cell(self.columns.input).error("the first candidate has no input", "write it here")
        })?;
        let earlier = self.by_input.get(&canonical(input)).copied().filter(|&earlier| {
            let labels = (earlier, canonical(output), canonical(self.above.overt));
            self.repeated_input == RepeatedInput::Always || !self.by_labels.contains_key(&labels)
        });
        let tableau = earlier.unwrap_or_else(|| {
            self.drafts.push(Draft {
                input,
                candidates: Vec::new(),
                rows: Vec::new(),
                item: self.above.item,
                frequency: None,
            });
            self.drafts.len() - 1
        });
        if self.repeated_input != RepeatedInput::Never {
            self.by_input.insert(canonical(input), tableau);
        }
        Ok(*self.above.tableau.insert(tableau))
    }

    /// The index of this row's candidate. A repeated output reuses the earlier candidate if its marks are
    /// the same, or are omitted for another speaker or item.
    fn candidate(&mut self, tableau: usize, row: Row<'a>, output: &'a str) -> Result<usize> {
        let draft = &mut self.drafts[tableau];
        let (new, first_item) = (draft.rows.len(), draft.item);
        let is_grouped = self.columns.speaker != MISSING || first_item != self.above.item;
        if !matches!(self.columns.header.layout, Layout::Otsoft(_)) {
            let labels = (tableau, canonical(output), canonical(self.above.overt));
            let known = *self.by_labels.entry(labels).or_insert(new);
            if known != new {
                let (mut first, mut again) = (Vec::new(), Vec::new());
                self.columns.marks(draft.rows[known], &mut first)?;
                self.columns.marks(row, &mut again)?;
                if first == again || is_grouped && !self.columns.has_marks(row) {
                    return Ok(known);
                }
                if is_grouped {
                    let line = draft.rows[known].line();
                    return Err(row.cell(self.columns.output).error(
                        format!("{} has other marks on line {line}", quoted(output)),
                        "give a candidate the same marks for every speaker and item, or only on its first \
                         row; an item with other marks needs an input of its own",
                    ));
                }
            }
        }
        let overt = (!self.above.overt.is_empty()).then(|| self.above.overt.into());
        draft.candidates.push(Candidate { output: output.into(), overt });
        draft.rows.push(row);
        Ok(new)
    }

    /// Drops the count of a ☞ in any tableau that has a ☹: there ☹ is the intended winner and ☞ the wrong
    /// one.
    fn drop_wrong_winners(&mut self) -> Result<Option<Note>> {
        let sign = |count: &Count<'_>| undecorated(count.cell.text()).1;
        if let Some(count) = self.counts.iter().find(|count| sign(count) == Some(Sign::Backhand)) {
            let cause = "a hand that points left may mark the intended winner, or a wrong one";
            return Err(count.cell.error(cause, "write ☹ for the first, or 💣 for the second"));
        }
        let frowns = self.counts.iter().filter(|count| sign(count) == Some(Sign::Frown));
        let tableaux = foldhash::HashSet::from_iter(frowns.map(|count| count.tableau));
        let is_wrong = |count: &Count<'_>| {
            sign(count) == Some(Sign::Hand) && tableaux.contains(&count.tableau)
        };
        let line = self.counts.iter().find(|count| is_wrong(count)).map(|count| count.cell.line());
        self.counts.retain(|count| !is_wrong(count));
        Ok(line.map(|line| {
            Note::doubt(format!(
                "☹ is read as the intended winner, so a ☞ in its tableau, as on line {line}, is read as a wrong one"
            ))
        }))
    }

    /// A remark on the lone one-word cells that were skipped, since they may be inputs without candidates.
    fn bare_inputs(&self) -> Option<Note> {
        let skipped_notes = self.skipped_notes.iter().chain(&self.above.lone);
        let is_input = |cell: &&Cell<'_>| self.drafts.iter().any(|own| own.input == cell.text());
        let words = skipped_notes.filter(|cell| !cell.text().contains(' ')).take(MOST_NAMED);
        let named = |cell: &Cell<'_>| format!("{} on line {}", quoted(cell.text()), cell.line());
        let words = Vec::from_iter(words.filter(|cell| !is_input(cell)).map(named)).join(", ");
        let text = format!("taken for notes, since no candidates follow: {words}");
        (!words.is_empty()).then(|| Note::remark(text))
    }

    /// The data in file order. An overt form's frequency may be repeated on its parses, and counts once.
    fn data(&self) -> Result<Vec<Datum>> {
        let mut parses_of: HashMap<_, Vec<Parse>> = HashMap::new();
        for (tableau, draft) in self.drafts.iter().enumerate() {
            if draft.rows.is_empty() {
                let cause = format!("the input {} has no parses", quoted(draft.input));
                return Err(Error::input(cause, "add a row for each, below its overt form"));
            }
            for (candidate, labels) in draft.candidates.iter().enumerate() {
                if self.columns.overt != MISSING {
                    let parses = parses_of.entry((tableau, canonical(labels.heard()))).or_default();
                    parses.push(Parse { tableau, candidate });
                }
            }
        }
        let has_factors = self.drafts.iter().any(|draft| draft.frequency.is_some());
        let (mut data, mut counted, mut total) = (Vec::new(), HashMap::new(), 0);
        for &Count { cell, frequency, tableau, ref form, speaker, item } in &self.counts {
            let parses = match *form {
                Form::Candidate(candidate) => vec![Parse { tableau, candidate }],
                Form::Overt(overt) => {
                    let parses = parses_of.get(&(tableau, canonical(overt))).ok_or_else(|| {
                        cell.error(format!("{} has no parses", quoted(overt)), "add a row for each")
                    })?;
                    match counted.entry((parses[0], speaker, item)) {
                        Entry::Occupied(_) if parses.len() == 1 => {}
                        Entry::Occupied(first) if *first.get() == frequency => continue,
                        Entry::Occupied(first) => {
                            return Err(two_frequencies(cell, overt, *first.get()));
                        }
                        Entry::Vacant(entry) => _ = entry.insert(frequency),
                    }
                    parses.clone()
                }
            };
            let factor = self.drafts[tableau].frequency;
            if factor.is_none() && has_factors {
                return Err(
                    cell.error("this tableau lacks the frequency that others have", "give it one")
                );
            }
            let frequency = frequency * factor.unwrap_or(1.0);
            if frequency == 0.0 {
                continue;
            }
            total += parses.len();
            limits::check(total, limits::PARSES, "parses of observed forms")?;
            let [speaker, item] =
                [speaker, item].map(|name| (!name.is_empty()).then(|| name.into()));
            data.push(Datum { parses, frequency, speaker, item });
        }
        Ok(data)
    }
}

/// Whether any input reappears after a different one.
fn any_input_reappears<'a>(inputs: impl Iterator<Item = &'a str>) -> bool {
    let (mut seen, mut above) = (foldhash::HashSet::default(), "");
    inputs
        .filter(|&input| std::mem::replace(&mut above, input) != input)
        .any(|input| !seen.insert(canonical(input)))
}

/// Whether all rows with the same input and output have the same marks.
fn repeats_agree<'a>(columns: &Columns<'a>, mut rows: impl Iterator<Item = Row<'a>>) -> bool {
    let marks = |row: Row<'a>| columns.constraints.iter().map(move |&at| row.cell(at).mark().ok());
    let mut first = HashMap::new();
    rows.all(|row| {
        let labels = [columns.input, columns.output];
        let first = *first.entry(labels.map(|at| canonical(row.cell(at).text()))).or_insert(row);
        first.line() == row.line() || marks(first).eq(marks(row))
    })
}

fn two_frequencies(cell: Cell<'_>, overt: &str, first: f64) -> Error {
    cell.error(
        format!("the overt form {} already has the frequency {first}", quoted(overt)),
        "give it one frequency, on one of its parses or the same on each",
    )
}
