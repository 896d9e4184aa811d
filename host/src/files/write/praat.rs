//! Praat's text files.

use super::{Losses, distinct, distinct_inputs, tableau_of};
use crate::dataset::{Labelled, StoredGrammar};
use crate::files::praat::{ARROW, STRATEGIES};
use crate::files::text::quoted;
use crate::{Dataset, Error, Result};
use std::borrow::Cow;
use std::fmt::Write;

pub(super) fn grammar(dataset: &Dataset, lost: &mut Losses) -> Result<String> {
    lost.abbreviations(dataset);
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
    for (number, (tableau, input)) in (1..).zip(dataset.tableaux.iter().zip(inputs)) {
        let view = tableau.view();
        _ = writeln!(text, "input [{number}]: {} {}", string(&input), view.candidates());
        for (index, output) in outputs(tableau, lost).iter().enumerate() {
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

/// A PairDistribution or, since Praat learns from overt forms only through one, a Distributions.
pub(super) fn pairs(dataset: &Dataset, lost: &mut Losses) -> Result<String> {
    if dataset.data.is_empty() {
        return Err(Error::input(
            "there are no data to write",
            "add frequencies, or use --observed",
        ));
    }
    lost.speakers(dataset);
    if dataset.has_hidden_structure() {
        lost.note(true, "the data are overt forms, so they are written as a Distributions, without their inputs");
        return Ok(overt_forms(dataset));
    }
    let inputs = distinct_inputs(&dataset.tableaux, lost);
    let outputs: Vec<_> = dataset.tableaux.iter().map(|tableau| outputs(tableau, lost)).collect();
    let mut text = header("PairDistribution");
    _ = writeln!(text, "{} pairs", dataset.data.len());
    for datum in &dataset.data {
        let tableau = tableau_of(datum)?;
        let (input, output) = (&inputs[tableau], &outputs[tableau][datum.parses[0].candidate]);
        _ = writeln!(text, "{} {} {}", string(input), string(output), real(datum.frequency));
    }
    Ok(text)
}

fn overt_forms(dataset: &Dataset) -> String {
    let mut text = header("Distributions");
    _ = writeln!(text, "1 column\n\"frequency\"\n{} rows", dataset.data.len());
    for datum in &dataset.data {
        let parse = datum.parses[0];
        let heard = dataset.tableaux[parse.tableau].candidates[parse.candidate].heard();
        _ = writeln!(text, "{} {}", string(heard), real(datum.frequency));
    }
    text
}

/// Praat knows a candidate by its name, and finds an overt form within that name.
fn outputs(tableau: &Labelled, lost: &mut Losses) -> Vec<String> {
    let names = distinct(tableau.candidates.iter().map(|labels| labels.output.as_str()));
    let named = |(labels, name): (&crate::dataset::Candidate, Cow<'_, str>)| {
        let is_numbered = name != labels.output;
        lost.note(is_numbered, "outputs that repeat in a tableau are numbered");
        if name.contains(ARROW) || (labels.overt.is_none() && !is_numbered) {
            return name.into_owned();
        }
        format!("{} {ARROW} {name}", labels.heard())
    };
    tableau.candidates.iter().zip(names).map(named).collect()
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
