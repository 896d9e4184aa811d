//! Writing a dataset for another program, and saying what that program's format cannot hold.

mod paper;
mod praat;
mod praat_names;
mod table;

use crate::paper::Output;
use foldhash::{HashMap, HashSet};
use rankle_data::dataset::{Datum, Labelled};
use rankle_data::files::Format;
use rankle_data::sheet::{Losses, Sheet};
use rankle_data::text::canonical;
use rankle_data::{Dataset, Error, Result};
use std::borrow::Cow;

/// A file's content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written {
    /// Its bytes. Text is in UTF-8.
    pub bytes: Vec<u8>,
    /// One message for each thing that the format dropped or changed, without a full stop.
    pub lost: Vec<String>,
}

/// Writes a dataset in a format. It fails if the other program would read different data.
pub fn write(dataset: &Dataset, format: Format) -> Result<Written> {
    let mut lost = Losses::default();
    if !format.is_for_paper() {
        dataset.require_contenders()?;
        lost.note(
            dataset.tableaux.iter().any(|tableau| tableau.unlisted() > 0.0),
            "some words have too many candidates to list, so harmonically bounded ones are left \
             out: rankings choose the same, but MaxEnt would give them a share",
        );
        lost.note(
            dataset.tableaux.iter().any(|tableau| !tableau.loci().is_empty()),
            "the marks of a directional constraint are written as each candidate's rank on it: rankings choose \
             the same, but weights would mean nothing",
        );
    }
    let bytes = match format {
        Format::Native => table::native(dataset, b'\t', &mut lost)?.into(),
        Format::Csv => table::native(dataset, b',', &mut lost)?.into(),
        Format::Otsoft => table::otsoft(dataset, &mut lost)?.into(),
        Format::MaxentOt => table::maxent_ot(dataset, &mut lost)?.into(),
        Format::Praat => praat::grammar(dataset, &mut lost)?.into(),
        Format::PraatPairs => praat::pairs(dataset, &mut lost)?.into(),
        Format::Latex => paper::document(dataset, Output::Latex, &mut lost)?,
        Format::Word => paper::document(dataset, Output::Word, &mut lost)?,
    };
    Ok(Written { bytes, lost: lost.0 })
}

fn note_grammar(lost: &mut Losses, dataset: &Dataset) {
    lost.note(
        dataset.stored.is_some(),
        "the grammar's theory, values and fixed rankings are left out",
    );
}

fn note_speakers(lost: &mut Losses, dataset: &Dataset) {
    lost.note(has_speakers(dataset), "the speakers are left out, and their frequencies summed");
    lost.note(has_items(dataset), "the items are left out, and their frequencies summed");
}

fn note_abbreviations(lost: &mut Losses, dataset: &Dataset) {
    lost.note(has_abbreviations(dataset), "the constraints' abbreviations are left out");
}

fn has_speakers(dataset: &Dataset) -> bool {
    dataset.data.iter().any(|datum| datum.speaker.is_some())
}

fn has_items(dataset: &Dataset) -> bool {
    dataset.data.iter().any(|datum| datum.item.is_some())
}

fn has_abbreviations(dataset: &Dataset) -> bool {
    dataset.constraints.iter().any(|constraint| constraint.abbreviation.is_some())
}

fn has_overt_forms(dataset: &Dataset) -> bool {
    dataset.tableaux.iter().flat_map(|it| &it.candidates).any(|labels| labels.overt.is_some())
}

/// The tableau of a datum, for formats that must name its input.
fn tableau_of(datum: &Datum) -> Result<usize> {
    datum.tableau().ok_or_else(|| {
        Error::input(
            "an observed form fits several inputs, which this format cannot say",
            "convert without <option:observed>, and keep the data in their own file",
        )
    })
}

/// The inputs, numbered where they repeat, for programs that know a tableau only by its input.
fn distinct_inputs<'a>(tableaux: &'a [Labelled], lost: &mut Losses) -> Vec<Cow<'a, str>> {
    let inputs = distinct(tableaux.iter().map(|tableau| tableau.input.as_str()));
    let is_numbered = inputs.iter().any(|input| matches!(input, Cow::Owned(_)));
    lost.note(is_numbered, "inputs that repeat are numbered, to keep their tableaux apart");
    inputs
}

/// Makes labels unique: `a, a` becomes `a, a (2)`. They are compared trimmed and normalised.
fn distinct<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> Vec<Cow<'a, str>> {
    let key = |label: &'a str| match label.trim() {
        "" => Cow::from("∅"),
        label => canonical(label),
    };
    let taken: HashSet<Cow<'a, str>> = labels.clone().map(key).collect();
    let mut times: HashMap<Cow<'a, str>, usize> = HashMap::default();
    let numbered = |label: &'a str| {
        let time = times.entry(key(label)).or_default();
        let with = |time: usize| format!("{} ({time})", key(label));
        *time += 1;
        while *time > 1 && taken.contains(with(*time).as_str()) {
            *time += 1;
        }
        if *time == 1 { label.into() } else { with(*time).into() }
    };
    labels.map(numbered).collect()
}
