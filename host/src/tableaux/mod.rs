//! Tableaux for display, with their winners and fatal marks under a grammar.
//!
//! The terminal, the JSON, the report, LaTeX and Word all draw from [`Tableaux`], so they agree on
//! the winners, the fatal marks and the doubts.

mod comparative;
mod competition;
mod description;
mod json;
mod reason;
mod selection;
mod typed;

pub use comparative::{Comparative, Comparison, Forms};
pub use description::{Cell, Description, Heading, Role, Row, Rows, Standing};
pub use json::Plain;
pub use selection::Selection;
pub(crate) use typed::by_typed_grammar;

use competition::Competition;
use rankle::{Grammar, Tableau, Theory};
use rankle_data::message::counted;
use rankle_data::{Dataset, Note, Order, Result};
use rankle_learn::predict::Prediction;
use selection::Picked;
use std::cmp::Ordering;

/// A dataset's tableaux, perhaps evaluated. It serialises as `constraints` and `tableaux`.
#[derive(Clone, Debug)]
pub struct Tableaux {
    /// The tableaux and their data.
    pub dataset: Dataset,
    /// The frequency of each candidate. An overt form's frequency is repeated on each of its parses.
    frequencies: Vec<Vec<f64>>,
    /// The indices of the constraints that are shown, from left to right.
    columns: Vec<usize>,
    evaluation: Option<Evaluation>,
    picked: Picked,
    comparative: Option<Comparative>,
    /// A line to print above each tableau, or none at all.
    captions: Vec<String>,
}

#[derive(Clone, Debug)]
struct Evaluation {
    theory: Theory,
    values: Vec<f32>,
    noise: f32,
    is_grammar: bool,
    prediction: Prediction,
    competitions: Vec<Competition>,
}

impl Tableaux {
    /// The tableaux as they were read.
    pub fn new(dataset: Dataset) -> Self {
        let mut frequencies = dataset.per_candidate(0.0);
        for datum in &dataset.data {
            for parse in &datum.parses {
                frequencies[parse.tableau][parse.candidate] += datum.frequency;
            }
        }
        let columns = (0..dataset.constraints.len()).collect();
        Self {
            dataset,
            frequencies,
            columns,
            evaluation: None,
            picked: Picked::default(),
            comparative: None,
            captions: Vec::new(),
        }
    }

    /// These tableaux, with a line to print above each.
    pub(crate) fn captioned(self, captions: Vec<String>) -> Self {
        Self { captions, ..self }
    }

    /// The tableaux under `grammar`. `is_grammar` is true if `prediction` came from `grammar`, and
    /// false if it came from a vote among many grammars, which `grammar` only summarises.
    pub fn evaluated(
        dataset: Dataset,
        grammar: Grammar<'_>,
        is_grammar: bool,
        prediction: Prediction,
    ) -> Result<Self> {
        dataset.require_countable(grammar.theory())?;
        let competitions = dataset.tableaux.iter().zip(&prediction.probabilities).map(
            |(tableau, probabilities)| match is_grammar {
                true => {
                    let is_estimate = prediction.samples.is_some();
                    Competition::of_grammar(&tableau.view(), grammar, probabilities, is_estimate)
                }
                false => Ok(Competition::of_vote(probabilities)),
            },
        );
        let evaluation = Evaluation {
            theory: grammar.theory(),
            values: grammar.values().to_vec(),
            noise: grammar.noise(),
            is_grammar,
            competitions: competitions.collect::<Result<_>>()?,
            prediction,
        };
        let columns = strongest_first(grammar.values());
        Ok(Self { columns, evaluation: Some(evaluation), ..Self::new(dataset) })
    }

    /// The grammar under which the tableaux were evaluated, if any.
    pub fn grammar(&self) -> Option<Grammar<'_>> {
        self.evaluation.as_ref().map(Evaluation::grammar)
    }

    /// The probability of each candidate, if the tableaux were evaluated.
    pub fn prediction(&self) -> Option<&Prediction> {
        self.evaluation.as_ref().map(|evaluation| &evaluation.prediction)
    }

    /// Whether the probabilities come from a vote among many grammars, which the values summarise.
    pub fn is_vote(&self) -> bool {
        self.evaluation.as_ref().is_some_and(|evaluation| !evaluation.is_grammar)
    }

    /// Whether the values matter only for their order: a ranking without noise.
    pub fn is_strict_ranking(&self) -> bool {
        self.grammar()
            .is_some_and(|grammar| grammar.theory() == Theory::Ot && grammar.noise() == 0.0)
    }

    /// A warning if the order within some stratum would change a winner.
    pub fn doubts(&self) -> Vec<Note> {
        let competitions = self.evaluation.iter().flat_map(|evaluation| &evaluation.competitions);
        let mut undecided = (competitions.zip(&self.dataset.tableaux))
            .filter_map(|(competition, tableau)| Some((competition.undecided.as_ref()?, tableau)));
        let Some((first, tableau)) = undecided.next() else { return Vec::new() };
        vec![Note::doubt(format!(
            "the order within a stratum would change the winner in {}; the first is {}, where {}",
            counted(1 + undecided.count(), "tableau", "tableaux"),
            tableau.input,
            first.worded(&self.dataset, tableau)
        ))]
    }
}

impl Evaluation {
    fn grammar(&self) -> Grammar<'_> {
        let grammar = Grammar::new(self.theory, &self.values);
        grammar.and_then(|grammar| grammar.with_noise(self.noise)).expect("it came from a grammar")
    }

    /// H = −Σ weight × marks, or `None` under a ranking.
    fn harmony(&self, tableau: &Tableau<'_>, candidate: usize) -> Option<f64> {
        let weight = |value: f32| match self.theory.floor() {
            Some(floor) => f64::from(value.max(floor)),
            None => f64::from(value).exp(),
        };
        let marks = self.values.iter().zip(tableau.row(candidate).iter());
        let violated = marks.filter(|&(_, mark)| mark != 0.0);
        (self.theory != Theory::Ot).then(|| {
            violated.fold(0.0, |sum, (&value, mark)| sum - weight(value) * f64::from(mark))
        })
    }
}

/// The indices of `values` by descending value. Ties keep their order.
pub fn strongest_first<T: PartialOrd>(values: &[T]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.order_by(|&a, &b| values[b].partial_cmp(&values[a]).unwrap_or(Ordering::Equal));
    order
}

/// The names in each stratum of a ranking, from the top.
pub fn strata<T: PartialOrd>(dataset: &Dataset, values: &[T]) -> Vec<Vec<String>> {
    let order = strongest_first(values);
    order
        .chunk_by(|&a, &b| values[a] == values[b])
        .map(|stratum| dataset.names_of(stratum))
        .collect()
}
