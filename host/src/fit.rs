//! How well predicted probabilities fit what was observed.

use crate::Dataset;
use indexmap::IndexMap;

/// One form that can be heard: a candidate, or all the parses of an overt form.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// The index of its tableau.
    pub tableau: usize,
    /// What is heard.
    pub name: String,
    /// How often it was observed.
    pub frequency: f64,
    /// Its share of what was observed in its tableau.
    pub observed: f64,
    /// Its probability.
    pub predicted: f64,
}

/// Observed beside predicted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    /// The forms of the tableaux that have data, in file order.
    pub forms: Vec<Form>,
    /// The natural logarithm of the data's probability. It is minus infinity if an observed form
    /// has none, and never includes a prior.
    pub log_likelihood: f64,
    /// The mean over `forms` of the distance between observed and predicted, from 0 to 1.
    pub mean_absolute_error: f64,
}

impl Fit {
    /// The fit of `probabilities`, which has one for each candidate of each tableau.
    pub fn new(dataset: &Dataset, probabilities: &[Vec<f64>]) -> Self {
        let hidden = dataset.has_hidden_structure();
        let mut forms = Vec::new();
        for (index, frequencies) in dataset.frequencies().iter().enumerate() {
            let total: f64 = frequencies.iter().sum();
            if total == 0.0 {
                continue;
            }
            // Parses of one overt form share a key. Without hidden structure, no two candidates do.
            let mut heard = IndexMap::<(&str, usize), [f64; 2]>::new();
            for (place, candidate) in dataset.tableaux[index].candidates.iter().enumerate() {
                let key = if hidden {
                    (candidate.heard(), 0)
                } else {
                    (candidate.output.as_str(), place)
                };
                let [frequency, predicted] = heard.entry(key).or_default();
                *frequency += frequencies[place];
                *predicted += probabilities[index][place];
            }
            forms.extend(heard.into_iter().map(|((name, _), [frequency, predicted])| Form {
                tableau: index,
                name: name.to_owned(),
                frequency,
                observed: frequency / total,
                predicted,
            }));
        }
        let log_likelihood = dataset.data.iter().fold(0.0, |sum, datum| {
            let probability: f64 = datum
                .parses
                .iter()
                .map(|parse| probabilities[parse.tableau][parse.candidate])
                .sum();
            sum + datum.frequency * probability.ln()
        });
        let error: f64 = forms.iter().map(|form| (form.observed - form.predicted).abs()).sum();
        Self { log_likelihood, mean_absolute_error: error / forms.len().max(1) as f64, forms }
    }
}
