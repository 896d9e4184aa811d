//! Tableaux as JSON. Each tableau is built only when it is written, to save memory.

use super::Tableaux;
use rankle_learn::maths::widen;
use serde::ser::{Serialize, SerializeSeq, SerializeStruct, Serializer};
use std::collections::BTreeMap;

/// A number that JSON shows without a fraction if it has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plain(pub f64);

impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 as i64 {
            whole if whole as f64 == self.0 => serializer.serialize_i64(whole),
            _ => serializer.serialize_f64(self.0),
        }
    }
}

/// A candidate's marks, serialised straight from its tableau.
struct Marks<'a>(rankle::tableau::Marks<'a>);

impl Serialize for Marks<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut marks = serializer.serialize_seq(None)?;
        for mark in self.0.iter() {
            match mark as u8 {
                count if f32::from(count) == mark => marks.serialize_element(&count)?,
                _ => marks.serialize_element(&Plain(widen(mark)))?,
            }
        }
        marks.end()
    }
}

/// Serialises an iterator as an array, without collecting it.
struct Streamed<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

#[derive(serde::Serialize)]
struct Tableau<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    caption: Option<&'a String>,
    input: &'a str,
    candidates: Vec<Candidate<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undecided: Option<Undecided<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unlisted: Option<Plain>,
}

#[derive(serde::Serialize)]
struct Candidate<'a> {
    output: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    overt: Option<&'a str>,
    frequency: Plain,
    marks: Marks<'a>,
    /// The positions of its marks on each directional constraint.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    positions: BTreeMap<&'a str, &'a [u16]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probability: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wins: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fatal: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    harmony: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
}

#[derive(serde::Serialize)]
struct Undecided<'a> {
    outputs: Vec<&'a str>,
    constraints: Vec<&'a str>,
}

impl Serialize for Tableaux {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Credit an overt form's frequency to its first parse only, so that it is counted once.
        let frequencies = self.dataset.frequencies();
        let tableaux = frequencies.iter().enumerate().map(|(index, own)| self.json(index, own));
        let mut fields = serializer.serialize_struct("Tableaux", 2)?;
        fields.serialize_field("constraints", &self.dataset.names())?;
        fields.serialize_field("tableaux", &Streamed(tableaux))?;
        if let Some(comparative) = &self.comparative {
            fields.serialize_field("comparative", comparative)?;
        }
        fields.end()
    }
}

impl Tableaux {
    fn json(&self, index: usize, frequencies: &[f64]) -> Tableau<'_> {
        let (tableau, evaluation) = (&self.dataset.tableaux[index], self.evaluation.as_ref());
        let (view, competition) = (tableau.view(), evaluation.map(|by| &by.competitions[index]));
        let name = |constraint: usize| self.dataset.constraints[constraint].name.as_str();
        let candidates = tableau.candidates.iter().enumerate().map(|(place, labels)| Candidate {
            output: &labels.output,
            overt: labels.overt.as_deref(),
            frequency: Plain(frequencies[place]),
            marks: Marks(view.row(place)),
            positions: (tableau.loci().iter())
                .map(|own| {
                    (
                        name(own.constraint),
                        own.positions[view.mark(place, own.constraint) as usize].as_slice(),
                    )
                })
                .collect(),
            probability: evaluation.map(|by| by.prediction.probabilities[index][place]),
            wins: competition.map(|competition| competition.wins(place)),
            fatal: self.fatal(index, &view, place).map(|(constraint, _)| name(constraint)),
            harmony: evaluation.and_then(|by| by.harmony(&view, place)),
            why: self.asked_reason(index, place),
        });
        let undecided = competition.and_then(|competition| competition.undecided.as_ref());
        let undecided = undecided.map(|open| Undecided {
            outputs: open.candidates.iter().map(|&row| &*tableau.candidates[row].output).collect(),
            constraints: open.constraints.iter().copied().map(name).collect(),
        });
        let unlisted = (tableau.unlisted() > 0.0).then(|| Plain(tableau.unlisted()));
        Tableau {
            caption: self.captions.get(index),
            input: &tableau.input,
            candidates: candidates.collect(),
            undecided,
            unlisted,
        }
    }
}
