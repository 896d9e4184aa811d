//! Data in a file of their own, matched to the candidates of a dataset.

use super::header::{Header, Role};
use super::text::quoted;
use super::{Grid, Row, canonical, disk, limits, praat};
use crate::dataset::{Datum, Parse};
use crate::{Dataset, Error, Result};
use foldhash::HashMap;
use std::borrow::Cow;
use std::path::Path;

/// A form that a file of data lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    /// Its input, if the file gives it.
    pub input: Option<String>,
    /// The output or the overt form.
    pub form: String,
    /// Whether the file calls it overt.
    pub is_overt: bool,
    /// A count or a proportion, which may be 0.
    pub frequency: f64,
    /// Who said it.
    pub speaker: Option<String>,
    /// Where it stands, unless the file is binary.
    pub line: Option<usize>,
}

/// Replaces the data of `dataset` with those of a Praat file or of a table. On an error they stay.
pub fn read_observed(path: &Path, dataset: &mut Dataset) -> Result<()> {
    disk::read_with(path, |bytes| parse_observed(bytes, dataset))
}

/// The same from the file's bytes.
pub fn parse_observed(bytes: &[u8], dataset: &mut Dataset) -> Result<()> {
    let index = Index::of(dataset);
    let (mut data, mut total) = (Vec::new(), 0);
    for observation in observations(bytes)?.into_iter().filter(|seen| seen.frequency > 0.0) {
        let parses = index.parses(&observation).ok_or_else(|| unmatched(&observation, dataset))?;
        total += parses.len();
        limits::check(total, limits::PARSES, "parses of observed forms")?;
        let (frequency, speaker) = (observation.frequency, observation.speaker.clone());
        data.push(Datum { parses: parses.to_vec(), frequency, speaker });
    }
    if data.is_empty() {
        return Err(Error::input("no form has a frequency above 0", "list what was observed"));
    }
    dataset.data = data;
    Ok(())
}

/// The forms of such a file, in order, for callers that make their own candidates.
pub fn read_observations(path: &Path) -> Result<Vec<Observation>> {
    disk::read_with(path, observations)
}

fn observations(bytes: &[u8]) -> Result<Vec<Observation>> {
    if praat::recognises(bytes) {
        praat::observations(bytes)
    } else {
        from_table(&Grid::parse(bytes)?)
    }
}

fn from_table(grid: &Grid) -> Result<Vec<Observation>> {
    let header = Header::find(grid)?;
    let [input, output, overt, frequency, speaker] =
        [Role::Input, Role::Output, Role::Overt, Role::Frequency, Role::Speaker]
            .map(|role| header.column(role));
    if let (None, Some(unknown)) = (frequency, header.constraints().next()) {
        return Err(unknown.error(
            format!(
                "the column {} is unknown, and none is headed `frequency`",
                quoted(unknown.text())
            ),
            "head it `frequency`, `speaker`, `input` or `notes`",
        ));
    }
    let text = |row: Row<'_>, column: Option<usize>| {
        Some(row.cell(column?).text()).filter(|text| !text.is_empty()).map(str::to_owned)
    };
    let (mut observations, mut last_input, mut last_speaker) = (Vec::new(), None, None);
    let mut bytes = 0;
    for row in header.body() {
        header.refuse_stray_cells(row)?;
        last_input = text(row, input).or(last_input);
        last_speaker = text(row, speaker).or(last_speaker);
        let counted = frequency.map(|column| row.cell(column).frequency()).transpose()?;
        let whole = text(row, output);
        let is_overt = whole.is_none();
        let Some(form) = whole.or_else(|| text(row, overt)) else {
            if counted.is_some_and(|frequency| frequency > 0.0) {
                let error = Error::input("this row has no form", "write it, or delete the row");
                return Err(error.on_line(row.line()));
            }
            continue;
        };
        bytes += last_input.iter().chain(&last_speaker).map(String::len).sum::<usize>();
        limits::check(bytes, limits::BYTES, "bytes of text")?;
        observations.push(Observation {
            input: last_input.clone(),
            form,
            is_overt,
            frequency: counted.unwrap_or(1.0),
            speaker: last_speaker.clone(),
            line: Some(row.line()),
        });
    }
    Ok(observations)
}

/// The candidates by input (or none), form, and whether the form is overt.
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
                    // Of two tableaux with one input, the first that has the form gets it.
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
