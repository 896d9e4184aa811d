//! Praat's text files.

use super::praat_names::Naming;
use super::{Losses, distinct_inputs, tableau_of};
use rankle_data::dataset::StoredGrammar;
use rankle_data::files::STRATEGIES;
use rankle_data::text::quoted;
use rankle_data::{Dataset, Error, Result};
use std::fmt::Write;

pub(super) fn grammar(dataset: &Dataset, lost: &mut Losses) -> Result<String> {
    super::note_abbreviations(lost, dataset);
    let loss = "the frequencies are left out, since Praat keeps them in a PairDistribution: write that too";
    lost.note(!dataset.data.is_empty(), loss);
    let count = dataset.constraints.len();
    let unranked = StoredGrammar { values: vec![100.0; count], ..StoredGrammar::default() };
    let stored = dataset.stored.as_ref().unwrap_or(&unranked);
    lost.note(
        stored.noise.is_some(),
        "the noise is left out, since Praat asks for it at each evaluation",
    );

    let mut text = header("OTGrammar 2");
    _ = writeln!(
        text,
        "<{}>\n{} ! leak\n{count} constraints",
        STRATEGIES[stored.theory as usize].0,
        real(stored.leak)
    );
    for (index, (name, value)) in dataset.names().into_iter().zip(&stored.values).enumerate() {
        let (value, factor) = (real(value), real(stored.factors.get(index).unwrap_or(&1.0)));
        _ = writeln!(text, "constraint [{}]: {} {value} {value} {factor}", index + 1, string(name));
    }
    _ = writeln!(text, "\n{} fixed rankings", stored.fixed.len());
    for [higher, lower] in &stored.fixed {
        _ = writeln!(text, "   {} {}", higher + 1, lower + 1);
    }
    _ = writeln!(text, "\n{} tableaus", dataset.tableaux.len());
    let inputs = distinct_inputs(&dataset.tableaux, lost);
    let names = Naming::new(dataset, &inputs, lost)?.candidates;
    for (place, (tableau, outputs)) in dataset.tableaux.iter().zip(names).enumerate() {
        let (view, input) = (tableau.view(), string(&inputs[place]));
        _ = writeln!(text, "input [{}]: {input} {}", place + 1, view.candidates());
        for (index, output) in outputs.iter().enumerate() {
            _ = write!(text, "   candidate [{}]: {}", index + 1, string(output));
            for mark in view.row(index).iter() {
                if f32::from(mark as i16) != mark {
                    return Err(Error::input(
                        format!(
                            "{} has the mark {mark}, which Praat would cut off",
                            quoted(output)
                        ),
                        "scale that constraint's marks to whole numbers from -32768 to 32767",
                    ));
                }
                _ = write!(text, " {}", mark as i16);
            }
            text.push('\n');
        }
    }
    Ok(text)
}

/// The data as a Praat PairDistribution, or as a Distributions if they have hidden structure.
pub(super) fn pairs(dataset: &Dataset, lost: &mut Losses) -> Result<String> {
    if dataset.data.is_empty() {
        return Err(Error::input(
            "there are no data to write",
            "add frequencies, or use <option:observed>",
        ));
    }
    super::note_speakers(lost, dataset);
    let inputs = distinct_inputs(&dataset.tableaux, lost);
    let naming = Naming::new(dataset, &inputs, lost)?;
    if dataset.has_hidden_structure() {
        lost.note(true, "the data are overt forms, so they are written as a Distributions");
        return overt_forms(dataset, &naming);
    }
    let mut text = header("PairDistribution");
    _ = writeln!(text, "{} pairs", dataset.data.len());
    for datum in &dataset.data {
        let tableau = tableau_of(datum)?;
        let (input, output) =
            (&inputs[tableau], &naming.candidates[tableau][datum.parses[0].candidate]);
        _ = writeln!(text, "{} {} {}", string(input), string(output), real(datum.frequency));
    }
    Ok(text)
}

fn overt_forms(dataset: &Dataset, naming: &Naming) -> Result<String> {
    if !naming.fits_the_data {
        return Err(Error::input(
            "some data are known more exactly than others, which Praat's overt forms cannot say",
            "give all the data as overt forms, and either all with their inputs or none",
        ));
    }
    let mut text = header("Distributions");
    _ = writeln!(text, "1 column\n\"frequency\"\n{} rows", dataset.data.len());
    for datum in &dataset.data {
        let form = &naming.forms[datum.parses[0].tableau][datum.parses[0].candidate];
        _ = writeln!(text, "{} {}", string(form), real(datum.frequency));
    }
    Ok(text)
}

fn header(class: &str) -> String {
    format!("File type = \"ooTextFile\"\nObject class = \"{class}\"\n\n")
}

fn string(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// Praat refuses a long run of digits, so a very small or large number gets an exponent.
fn real(number: impl std::fmt::Debug) -> String {
    let text = format!("{number:?}");
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}
