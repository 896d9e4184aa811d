//! Data in a file of their own, matched to the candidates of a dataset.

use super::header::{self, Header};
use super::word_list::SOUNDS;
use super::{BlankForms, Column, Grid, Reading, Role, Row, canonical, limits, praat, quoted};
use crate::dataset::{Datum, Parse};
use crate::{Dataset, Error, Input, Note, Result};
use foldhash::HashMap;
use std::borrow::Cow;

/// A form that a file of data lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    /// Its input, if the file gives it.
    pub input: Option<String>,
    /// The output or the overt form. It is empty if the file lists only inputs.
    pub form: String,
    /// Whether `form` came from a column of overt forms rather than of outputs.
    pub is_overt: bool,
    /// How often the form was observed, as a count or a proportion. It may be 0.
    pub frequency: f64,
    /// Who said it.
    pub speaker: Option<String>,
    /// The word or stimulus, if the file has a column for it.
    pub item: Option<String>,
    /// Its line, unless the file is binary.
    pub line: Option<usize>,
}

impl Observation {
    /// This observation as a datum whose possible candidates are `parses`.
    pub(crate) fn datum(&self, parses: Vec<Parse>) -> Datum {
        let (speaker, item) = (self.speaker.clone(), self.item.clone());
        Datum { parses, frequency: self.frequency, speaker, item }
    }
}

/// The rows of a file of observed data, with the column roles and notes from parsing it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observations {
    /// The forms, in file order.
    pub rows: Vec<Observation>,
    /// The role of each column, if the file is a table.
    pub columns: Vec<Column>,
    /// Remarks and warnings from parsing, to show to the user.
    pub notes: Vec<Note>,
}

/// Replaces the data of `dataset`.
pub(super) fn observe(dataset: &mut Dataset, observations: &[Observation]) -> Result<()> {
    let index = Index::of(dataset);
    let (mut data, mut total) = (Vec::new(), 0);
    for observation in observations.iter().filter(|seen| seen.frequency > 0.0) {
        let parses = index.parses(observation).ok_or_else(|| unmatched(observation, dataset))?;
        total += parses.len();
        limits::check(total, limits::PARSES, "parses of observed forms")?;
        data.push(observation.datum(parses.to_vec()));
    }
    if data.is_empty() {
        return Err(Error::input("no form has a frequency above 0", "list what was observed"));
    }
    dataset.data = data;
    Ok(())
}

/// Reads the forms of a Praat file or a table, for callers that generate their own candidates.
pub fn load_observations(file: &Input, reading: &Reading) -> Result<Observations> {
    file.parse(|bytes| observations(bytes, reading, true))
}

/// Parses a file of data. A blank count is an error if the file `is_main`, and otherwise means 0.
pub(super) fn observations(bytes: &[u8], reading: &Reading, is_main: bool) -> Result<Observations> {
    let mut notes = Vec::new();
    if praat::recognises(bytes) {
        return praat::observations(bytes, reading)
            .map(|rows| Observations { rows, ..Default::default() });
    }
    let has_forms = |grid: &Grid| header::locate(grid, reading, false).is_some();
    let has_header =
        |grid: &Grid| has_forms(grid) || is_main && Header::of_inputs(grid, reading).is_some();
    let grid = Grid::parse_as(bytes, reading, has_header, &mut notes)?;
    let mut header =
        match Header::of_inputs(&grid, reading).filter(|_| is_main && !has_forms(&grid)) {
            Some(header) => header,
            None if is_main && !has_forms(&grid) && grid.rows().all(|row| row.width() == 1) => {
                let mend = "put `word` above a list of inputs, or `heard` above a list of outputs";
                return Err(Error::input("no heading says what these forms are", mend).on_line(1));
            }
            None => Header::find(&grid, reading, false)?,
        };
    header.is_main = is_main;
    let unknown = header.unclaimed();
    let is_spelt = header.column(Role::Input).is_some_and(|index| {
        header.row.cell(index).is_heading("word") && reading.role(header.row, index).is_none()
    });
    for heading in &unknown {
        let has_sounds = heading.is_heading(SOUNDS) || heading.is_heading("ur uf underlying");
        if is_main && is_spelt && has_sounds && header.is_text(heading.index()) {
            let doubt = "may hold the sounds of the inputs, and `word` only their spelling";
            return Err(header.ask(heading.index(), doubt, &[Role::Input, Role::Ignore]));
        }
        if header.column(Role::Frequency).is_none() && !header.is_text(heading.index()) {
            let doubt = "is an unknown heading, and none says `frequency`";
            return Err(header.ask(
                heading.index(),
                doubt,
                &[Role::Frequency, Role::Speaker, Role::Ignore],
            ));
        }
        header.roles[heading.index()] = Some(Role::Ignore);
    }
    let names: Vec<String> =
        unknown.iter().take(10).map(|heading| quoted(heading.text())).collect();
    let text = format!(
        "of the data, these columns are ignored: {}; <option:column> gives one a role",
        names.join(", ")
    );
    notes.extend((!names.is_empty()).then(|| Note::remark(text)));
    Ok(Observations {
        rows: from_table(&header, reading.blank_forms)?,
        columns: header.columns(),
        notes,
    })
}

fn from_table(header: &Header<'_>, blank_forms: Option<BlankForms>) -> Result<Vec<Observation>> {
    let [input, output, overt, frequency, speaker, item] =
        [Role::Input, Role::Output, Role::Overt, Role::Frequency, Role::Speaker, Role::Item]
            .map(|role| header.column(role));
    let text = |row: Row<'_>, column: Option<usize>| {
        Some(row.cell(column?).text()).filter(|text| !text.is_empty()).map(str::to_owned)
    };
    let (mut observations, mut last_input, mut last_speaker) = (Vec::new(), None, None);
    let (mut last_item, mut bytes) = (None, 0);
    for (index, &row) in header.body.iter().enumerate() {
        header.check(row)?;
        last_input = text(row, input).or(last_input);
        last_speaker = text(row, speaker).or(last_speaker);
        last_item = text(row, item).or(last_item);
        if header.form().is_none() {
            let listed = |input| Observation {
                input: Some(input),
                line: Some(row.line()),
                ..Observation::default()
            };
            observations.extend(text(row, input).map(listed));
            continue;
        }
        let count = frequency
            .map(|column| row.cell(column))
            .filter(|cell| !header.is_main || !matches!(cell.text(), "" | "NA"));
        let counted = count.map(|cell| cell.frequency()).transpose()?;
        let whole = text(row, output);
        let is_overt = whole.is_none();
        let heads_next =
            header.body.get(index + 1).is_some_and(|&next| text(next, input).is_none());
        let counts = counted.map_or(text(row, input).is_some() && !heads_next, |count| count > 0.0);
        let form = match (whole.or_else(|| text(row, overt)), blank_forms) {
            (Some(form), _) => form,
            (None, Some(BlankForms::Silent)) if counts => "∅".into(),
            (None, None) if counts => {
                return Err(row.cell(header.form().unwrap_or(0)).error(
                    "this row has no form",
                    "write what was heard, or ∅ if nothing was said; or give \
                     <option:blank-forms=silent> if every blank is ∅, or \
                     <option:blank-forms=missing> to leave such rows out",
                ));
            }
            (None, _) => continue,
        };
        if let (Some(column), None) = (frequency, count) {
            return Err(header.ask_row(
                row.cell(column),
                "this row has no count",
                "write one, or 0",
            ));
        }
        bytes += last_input
            .iter()
            .chain(&last_speaker)
            .chain(&last_item)
            .map(String::len)
            .sum::<usize>();
        limits::check(bytes, limits::BYTES, "bytes of text")?;
        let (input, speaker, line) = (last_input.clone(), last_speaker.clone(), Some(row.line()));
        observations.push(Observation {
            input,
            form,
            is_overt,
            frequency: counted.unwrap_or(1.0),
            speaker,
            item: last_item.clone(),
            line,
        });
    }
    if observations.is_empty() {
        let error = Error::input("there are no forms below the header", "list what was observed");
        return Err(error.on_line(header.row.line()));
    }
    Ok(observations)
}

/// Maps (input if known, form, whether the form is overt) to the matching candidates.
struct Index<'a>(HashMap<Key<'a>, Vec<Parse>>);

type Key<'a> = (Option<Cow<'a, str>>, Cow<'a, str>, bool);

impl<'a> Index<'a> {
    fn of(dataset: &'a Dataset) -> Self {
        let mut index: HashMap<Key<'a>, Vec<Parse>> = HashMap::default();
        for (tableau, labelled) in dataset.tableaux.iter().enumerate() {
            let input = canonical(labelled.input.trim());
            for (candidate, labels) in labelled.candidates.iter().enumerate() {
                let parse = Parse { tableau, candidate };
                for (form, is_overt) in [(labels.output.as_str(), false), (labels.heard(), true)] {
                    let form = canonical(form.trim());
                    index.entry((None, form.clone(), is_overt)).or_default().push(parse);
                    // If two tableaux have the same input, the form belongs to the first that has it as a
                    // candidate.
                    let parses = index.entry((Some(input.clone()), form, is_overt)).or_default();
                    if parses.first().is_none_or(|first| first.tableau == tableau) {
                        parses.push(parse);
                    }
                }
            }
        }
        Self(index)
    }

    fn parses<'b>(&'b self, observation: &'b Observation) -> Option<&'b [Parse]> {
        let index: &HashMap<Key<'b>, Vec<Parse>> = &self.0;
        let find = |input: Option<&'b str>, form: &'b str| {
            let key = |is_overt| {
                (input.map(|input| canonical(input.trim())), canonical(form.trim()), is_overt)
            };
            index.get(&key(observation.is_overt)).or_else(|| index.get(&key(!observation.is_overt)))
        };
        let parses = find(observation.input.as_deref(), &observation.form).or_else(|| {
            // Praat labels an output distribution with the input, an arrow and the output.
            let (input, output) = observation.form.split_once(praat::ARROW)?;
            find(Some(input), output).filter(|_| observation.input.is_none())
        });
        parses.map(Vec::as_slice)
    }
}

fn unmatched(observation: &Observation, dataset: &Dataset) -> Error {
    let form = quoted(&observation.form);
    let is_known = |input: &str| {
        dataset.tableaux.iter().any(|tableau| canonical(tableau.input.trim()) == canonical(input))
    };
    let cause = match observation.input.as_deref() {
        Some(input) if is_known(input) => {
            format!("{form} is not a candidate for {}", quoted(input))
        }
        Some(input) => format!("no tableau has the input {}", quoted(input)),
        None => format!("no tableau has the form {form}"),
    };
    let mut error = Error::input(cause, "spell it as the tableaux do, or add it to them");
    error.place.line = observation.line;
    error
}
