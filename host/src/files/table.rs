//! Tableaux from the rows of a table.

use super::columns::{Columns, MISSING, no_candidates};
use super::header::Header;
use super::number::HANDS;
use super::text::quoted;
use super::{Cell, Row, canonical, extras, limits};
use crate::dataset::{Candidate, Constraint, Datum, Labelled, Parse};
use crate::{Dataset, Error, Result};
use foldhash::{HashMap, HashMapExt};
use std::borrow::Cow;
use std::collections::hash_map::Entry;

pub(super) fn read(header: &Header<'_>) -> Result<Dataset> {
    let columns = Columns::of(header)?;
    let mut body = header.body().peekable();
    let abbreviations = body.next_if(|&row| columns.are_abbreviations(row));
    abbreviations.map_or(Ok(()), |row| header.refuse_stray_cells(row))?;
    // A row of numbers there gives the weights of a tableau in a paper.
    let abbreviations = abbreviations.filter(|row| !row.filled().all(Cell::is_number));
    let constraints = constraints(header, abbreviations)?;
    limits::check_shape(constraints.len(), body.clone().count())?;

    let mut reader = Reader::new(&columns, body.clone());
    body.try_for_each(|row| reader.add(row))?;
    if reader.drafts.is_empty() {
        return Err(no_candidates(header));
    }
    let data = reader.data()?;
    extras::refuse_rows(&columns, reader.drafts.iter().map(|draft| draft.rows.as_slice()))?;
    let tableaux: Vec<_> =
        reader.drafts.into_iter().map(|draft| draft.finish(&columns)).collect::<Result<_>>()?;
    extras::refuse_columns(&columns, &tableaux)?;
    Ok(Dataset { constraints, tableaux, data, stored: None })
}

fn constraints(header: &Header<'_>, abbreviations: Option<Row<'_>>) -> Result<Vec<Constraint>> {
    let mut seen = HashMap::new();
    let constraint = |cell: Cell<'_>| {
        let name = cell.text();
        if let Some(first) = seen.insert(canonical(name).into_owned(), cell.index()) {
            let cause = format!("the constraint {} is also in column {}", quoted(name), first + 1);
            return Err(cell.error(cause, "give each constraint its own name"));
        }
        let short = abbreviations.map(|row| row.cell(cell.index()).text());
        let abbreviation = short.filter(|&short| !short.is_empty() && short != name);
        Ok(Constraint { name: name.into(), abbreviation: abbreviation.map(Into::into) })
    };
    header.constraints().map(constraint).collect()
}

/// A tableau whose marks have yet to be read.
struct Draft<'a> {
    input: &'a str,
    candidates: Vec<Candidate>,
    rows: Vec<Row<'a>>,
}

impl Draft<'_> {
    fn finish(mut self, columns: &Columns<'_>) -> Result<Labelled> {
        let mut marks = Vec::with_capacity(self.rows.len() * columns.constraints.len());
        self.rows.iter().try_for_each(|&row| columns.marks(row, &mut marks))?;
        self.candidates.shrink_to_fit();
        Labelled::new(self.input.into(), self.candidates, &marks)
    }
}

/// A frequency, and what it is the frequency of.
struct Count<'a> {
    cell: Cell<'a>,
    frequency: f64,
    tableau: usize,
    form: Form<'a>,
    speaker: &'a str,
}

enum Form<'a> {
    Candidate(usize),
    Overt(&'a str),
}

/// When an input that was seen before goes on with its tableau.
#[derive(Clone, Copy, PartialEq)]
enum Returning {
    /// Never: it starts another.
    Never,
    /// If its output is new, for then the rows were sorted by another column.
    WithNewOutput,
    /// Always, since each speaker or each trial has rows of its own.
    Always,
}

struct Reader<'a> {
    columns: &'a Columns<'a>,
    returning: Returning,
    /// Whether inputs stand on rows of their own, as the first did.
    inputs_stand_alone: bool,
    drafts: Vec<Draft<'a>>,
    counts: Vec<Count<'a>>,
    by_input: HashMap<Cow<'a, str>, usize>,
    by_labels: HashMap<(usize, Cow<'a, str>, Cow<'a, str>), usize>,
    // What the rows above hand down.
    /// An input on a row of its own, or a note: the next row will tell.
    lone: Option<Cell<'a>>,
    input_above: &'a str,
    input: Option<&'a str>,
    tableau: Option<usize>,
    overt: &'a str,
    speaker: &'a str,
    /// The bytes of the overt forms and speakers so far, of which each row gets a copy.
    handed_down: usize,
}

impl<'a> Reader<'a> {
    fn new(columns: &'a Columns<'a>, rows: impl Iterator<Item = Row<'a>> + Clone) -> Self {
        let inputs = rows.clone().map(|row| row.cell(columns.input).text());
        let returning = if columns.speaker != MISSING {
            Returning::Always
        } else if columns.header.is_positional
            || inputs.clone().any(str::is_empty)
            || !any_returns(inputs)
        {
            Returning::Never
        } else if columns.overt == MISSING && repeats_agree(columns, rows) {
            Returning::Always
        } else {
            Returning::WithNewOutput
        };
        Self {
            columns,
            returning,
            inputs_stand_alone: false,
            drafts: Vec::new(),
            counts: Vec::new(),
            by_input: HashMap::new(),
            by_labels: HashMap::new(),
            lone: None,
            input_above: "",
            input: None,
            tableau: None,
            overt: "",
            speaker: "",
            handed_down: 0,
        }
    }

    fn add(&mut self, row: Row<'a>) -> Result<()> {
        let columns = self.columns;
        columns.header.refuse_stray_cells(row)?;
        if row.width() == columns.input + 1 && row.first().index() == columns.input {
            self.lone = Some(row.first());
            return Ok(());
        }
        self.follow_input(row.cell(columns.input).text())?;
        let [output, overt, speaker] =
            [columns.output, columns.overt, columns.speaker].map(|at| row.cell(at).text());
        if !speaker.is_empty() {
            self.speaker = speaker;
        }
        if !overt.is_empty() || !columns.overt_leads {
            self.overt = overt;
        }

        self.handed_down += self.overt.len() + self.speaker.len();
        limits::check(self.handed_down, limits::BYTES, "bytes of text")?;

        let mut cell = row.cell(columns.frequency);
        let mut frequency = cell.frequency()?;
        let mut output = if output.is_empty() && columns.overt_leads && columns.has_marks(row) {
            overt
        } else {
            output
        };
        if let Some(pointed_at) =
            output.strip_prefix(HANDS).filter(|_| columns.frequency == MISSING)
        {
            (output, cell, frequency) = (pointed_at.trim_start(), row.cell(columns.output), 1.0);
        }
        let is_overt_alone = columns.overt_leads && !overt.is_empty();
        if output.is_empty() && !is_overt_alone {
            if columns.has_marks(row) || frequency > 0.0 {
                let mend = "name the candidate (∅ will do for an empty one), or delete the row";
                return Err(row.cell(columns.output).error("this row has no output", mend));
            }

            return Ok(());
        }

        let tableau = self.tableau(row, output)?;
        let mut form = Form::Overt(if self.overt.is_empty() { output } else { self.overt });
        if !output.is_empty() {
            let candidate = self.candidate(tableau, row, output)?;
            if columns.overt == MISSING {
                form = Form::Candidate(candidate);
            }
        }
        if frequency > 0.0 {
            self.counts.push(Count { cell, frequency, tableau, form, speaker: self.speaker });
        }
        Ok(())
    }

    /// Leaves the current tableau if this row, or one of its own above it, has another input.
    fn follow_input(&mut self, input: &'a str) -> Result<()> {
        let mut new = Some(input)
            .filter(|input| !input.is_empty() && canonical(input) != canonical(self.input_above));
        if let Some(lone) = self.lone.take().filter(|_| input.is_empty()) {
            self.inputs_stand_alone |= self.input.is_none();
            if !self.inputs_stand_alone {
                return Err(lone.error(
                    format!(
                        "{} may be a new input, or a note within a tableau",
                        quoted(lone.text())
                    ),
                    "move it down beside its first candidate, or into a column headed `notes`",
                ));
            }
            new = Some(lone.text());
        }
        if new.is_some() {
            (self.input, self.tableau, self.overt) = (new, None, "");
        }
        self.input_above = input;
        Ok(())
    }

    /// The tableau that this row belongs to, which may be a new one.
    fn tableau(&mut self, row: Row<'a>, output: &'a str) -> Result<usize> {
        if let Some(tableau) = self.tableau {
            return Ok(tableau);
        }
        let input = self.input.ok_or_else(|| {
            row.cell(self.columns.input).error("the first candidate has no input", "write it here")
        })?;
        let earlier = self.by_input.get(&canonical(input)).copied().filter(|&earlier| {
            let labels = (earlier, canonical(output), canonical(self.overt));
            self.returning == Returning::Always || !self.by_labels.contains_key(&labels)
        });
        let tableau = earlier.unwrap_or_else(|| {
            self.drafts.push(Draft { input, candidates: Vec::new(), rows: Vec::new() });
            self.drafts.len() - 1
        });
        if self.returning != Returning::Never {
            self.by_input.insert(canonical(input), tableau);
        }
        Ok(*self.tableau.insert(tableau))
    }

    /// The candidate of this row, which is new unless another speaker or another trial had it.
    fn candidate(&mut self, tableau: usize, row: Row<'a>, output: &'a str) -> Result<usize> {
        let draft = &mut self.drafts[tableau];
        let (new, by_speaker) = (draft.rows.len(), self.columns.speaker != MISSING);
        if !self.columns.header.is_positional {
            let labels = (tableau, canonical(output), canonical(self.overt));
            let known = *self.by_labels.entry(labels).or_insert(new);
            if known != new {
                let (mut first, mut again) = (Vec::new(), Vec::new());
                self.columns.marks(draft.rows[known], &mut first)?;
                self.columns.marks(row, &mut again)?;
                if first == again || by_speaker && !self.columns.has_marks(row) {
                    return Ok(known);
                }
                if by_speaker {
                    let line = draft.rows[known].line();
                    return Err(row.cell(self.columns.output).error(
                        format!("{} has other marks on line {line}", quoted(output)),
                        "give a candidate the same marks for every speaker, or only on its first row",
                    ));
                }
            }
        }
        let overt = (!self.overt.is_empty()).then(|| self.overt.into());
        draft.candidates.push(Candidate { output: output.into(), overt });
        draft.rows.push(row);
        Ok(new)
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
        let (mut data, mut counted, mut total) = (Vec::new(), HashMap::new(), 0);
        for &Count { cell, frequency, tableau, ref form, speaker } in &self.counts {
            let parses = match *form {
                Form::Candidate(candidate) => vec![Parse { tableau, candidate }],
                Form::Overt(overt) => {
                    let parses = parses_of.get(&(tableau, canonical(overt))).ok_or_else(|| {
                        cell.error(format!("{} has no parses", quoted(overt)), "add a row for each")
                    })?;
                    match counted.entry((parses[0], speaker)) {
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
            total += parses.len();
            limits::check(total, limits::PARSES, "parses of observed forms")?;
            data.push(Datum {
                parses,
                frequency,
                speaker: (!speaker.is_empty()).then(|| speaker.into()),
            });
        }
        Ok(data)
    }
}

/// Whether any input comes back after another.
fn any_returns<'a>(inputs: impl Iterator<Item = &'a str>) -> bool {
    let (mut seen, mut above) = (foldhash::HashSet::default(), "");
    inputs
        .filter(|&input| std::mem::replace(&mut above, input) != input)
        .any(|input| !seen.insert(canonical(input)))
}

/// Whether a candidate that comes back has the same marks every time.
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
