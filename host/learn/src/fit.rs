//! How well predicted probabilities fit what was observed.

use foldhash::HashMap;
use indexmap::IndexMap;
use rankle_data::Dataset;
use rankle_data::dataset::Datum;
use std::collections::BTreeMap;

/// An observable form (a candidate, or all parses of one overt form), with its fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// The index of its tableau, or 0 if the forms of all inputs are pooled.
    pub tableau: usize,
    /// Its input, or `(any)` if the forms of all inputs are pooled.
    pub input: String,
    /// The form's text. All forms that a tableau does not list are merged under the name `(unlisted)`.
    pub name: String,
    /// How often it was observed.
    pub frequency: f64,
    /// The observed relative frequency: `frequency` / the total frequency of its input.
    pub observed: f64,
    /// The probability that the grammar gives this form.
    pub predicted: f64,
}

/// The observed and predicted probabilities of each form, and measures of their agreement.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Fit {
    /// The forms of the tableaux that have data, in file order. If some form may have come from
    /// several inputs, those of all tableaux are pooled, each input being as likely as any other.
    #[serde(skip)]
    pub forms: Vec<Form>,
    /// ln P(data), without any prior. It is −∞ if an observed form has probability 0.
    pub log_likelihood: f64,
    /// The mean of |observed − predicted| over `forms`, from 0 to 1.
    pub mean_absolute_error: f64,
}

impl Fit {
    /// Compares the observed frequencies with `probabilities[tableau][candidate]`.
    pub fn new(dataset: &Dataset, probabilities: &[Vec<f64>]) -> Self {
        let (frequencies, is_hidden) = (dataset.frequencies(), dataset.has_hidden_structure());
        let shares = Probabilities { dataset, frequencies: &frequencies, probabilities };
        let all: Vec<usize> = (0..dataset.tableaux.len()).collect();
        let pooled = dataset.lacks_inputs().then(|| shares.forms(&all, "(any)", true));
        let by_name = pooled.iter().flatten().map(|form| (form.name.as_str(), form.predicted));
        let by_name: HashMap<&str, f64> = by_name.collect();
        let input_probability = dataset.input_probability();
        let probability =
            |datum: &Datum| match dataset.tableaux[datum.parses[0].tableau].is_supposed {
                true => by_name[dataset.candidate(datum.parses[0]).heard()],
                false => {
                    let each = datum.parses.iter().map(|p| probabilities[p.tableau][p.candidate]);
                    each.sum::<f64>() * input_probability
                }
            };
        // Rounding may leave a sum of probabilities above 1.
        let log = |datum: &Datum| datum.frequency * probability(datum).min(1.0).ln();
        let log_likelihood = dataset.data.iter().map(log).fold(0.0, |sum, log| sum + log);

        let forms = pooled.filter(|_| dataset.has_shared_forms()).unwrap_or_else(|| {
            let heard = all.iter().filter(|&&index| frequencies[index].iter().any(|&f| f > 0.0));
            let own =
                |&index: &usize| shares.forms(&[index], &dataset.tableaux[index].input, is_hidden);
            heard.flat_map(own).collect()
        });
        let error: f64 = forms.iter().map(|form| (form.observed - form.predicted).abs()).sum();
        Self { log_likelihood, mean_absolute_error: error / forms.len().max(1) as f64, forms }
    }
}

/// The frequency and the probability of each candidate of a dataset.
struct Probabilities<'a> {
    dataset: &'a Dataset,
    frequencies: &'a [Vec<f64>],
    probabilities: &'a [Vec<f64>],
}

impl Probabilities<'_> {
    /// The forms of `tableaux`, pooled as equally likely inputs. With `is_hidden`, candidates with
    /// the same overt form are merged.
    fn forms(&self, tableaux: &[usize], input: &str, is_hidden: bool) -> Vec<Form> {
        let mut forms = IndexMap::<(&str, usize), [f64; 2]>::new();
        let (mut total, mut unlisted) = (0.0, None);
        for &index in tableaux {
            let (tableau, probabilities) =
                (&self.dataset.tableaux[index], &self.probabilities[index]);
            for (place, candidate) in tableau.candidates.iter().enumerate() {
                let key =
                    if is_hidden { (candidate.heard(), 0) } else { (&*candidate.output, place) };
                let [frequency, predicted] = forms.entry(key).or_default();
                *frequency += self.frequencies[index][place];
                *predicted += probabilities[place];
            }
            total += self.frequencies[index].iter().sum::<f64>();
            if tableau.unlisted() > 0.0 {
                *unlisted.get_or_insert(0.0) += (1.0 - probabilities.iter().sum::<f64>()).max(0.0);
            }
        }
        let rest = unlisted.map(|predicted| (("(unlisted)", 0), [0.0, predicted]));
        let form = |((name, _), [frequency, predicted]): ((&str, usize), [f64; 2])| Form {
            tableau: tableaux[0],
            input: input.to_owned(),
            name: name.to_owned(),
            frequency,
            observed: frequency / total,
            predicted: predicted / tableaux.len() as f64,
        };
        forms.into_iter().chain(rest).map(form).collect()
    }
}

/// The log likelihood of the saturated model, which predicts each observed proportion exactly.
pub fn ceiling(dataset: &Dataset) -> f64 {
    ceiling_of(dataset, &dataset.data)
}

/// [`ceiling`] for some of the data.
pub(crate) fn ceiling_of(dataset: &Dataset, data: &[Datum]) -> f64 {
    let lacks_inputs = dataset.lacks_inputs();
    let input = |tableau: usize| (!lacks_inputs).then_some(tableau);
    let (mut totals, mut forms) = (BTreeMap::<_, f64>::new(), BTreeMap::<_, f64>::new());
    for datum in data {
        *totals.entry(input(datum.parses[0].tableau)).or_default() += datum.frequency;
        *forms.entry(datum.parses[0]).or_default() += datum.frequency;
    }
    forms.iter().map(|(form, count)| count * libm::log(count / totals[&input(form.tableau)])).sum()
}
