//! The JSON of tableaux for commands that still assemble theirs field by field.

use super::Answer;
use rankle_host::Dataset;
use rankle_host::predict::widen;
use serde::{Serialize, Serializer};

/// A number that JSON shows without a fraction if it has none.
struct Plain(f64);

impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        if self.0 == self.0 as i64 as f64 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

/// A JSON array that is written as it is made.
struct Streamed<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

#[derive(Serialize)]
struct JsonTableau<'a> {
    input: &'a str,
    candidates: Vec<JsonCandidate<'a>>,
}

#[derive(Serialize)]
struct JsonCandidate<'a> {
    output: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    overt: Option<&'a str>,
    frequency: Plain,
    marks: Vec<Plain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probability: Option<f64>,
}

/// Sets the JSON fields `constraints` and `tableaux`.
pub fn set(answer: &mut Answer, dataset: &Dataset, probabilities: Option<&[Vec<f64>]>) {
    let frequencies = dataset.frequencies();
    let tableaux = dataset.tableaux.iter().enumerate().map(|(index, tableau)| {
        let view = tableau.view();
        let candidates =
            tableau.candidates.iter().enumerate().map(|(place, candidate)| JsonCandidate {
                output: &candidate.output,
                overt: candidate.overt.as_deref(),
                frequency: Plain(frequencies[index][place]),
                marks: view.row(place).iter().map(|mark| Plain(widen(mark))).collect(),
                probability: probabilities.map(|probabilities| probabilities[index][place]),
            });
        JsonTableau { input: &tableau.input, candidates: candidates.collect() }
    });
    answer.set("constraints", &dataset.names());
    answer.set("tableaux", &Streamed(tableaux));
}
