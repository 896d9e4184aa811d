//! Probabilities under a grammar that a person typed.

use rankle::{Grammar, Tableau};
use rankle_data::{Dataset, Result, Watcher};
use rankle_learn::maths::widen;
use rankle_learn::predict::{self, Prediction};

/// The relative rounding error allowed in each term weight × mark of a harmony.
const ROUNDING: f64 = 1e-13;

/// Lists the likeliest candidates in `dataset`, and calls [`predict::by_grammar`]. Harmonies that are
/// equal in decimal arithmetic tie, although in `f32` 1.1 + 2.2 ≠ 3.3.
pub(crate) fn by_typed_grammar(
    dataset: &mut Dataset,
    grammar: &Grammar<'_>,
    samples: Option<u32>,
    seed: u64,
    watcher: Watcher<'_>,
) -> Result<Prediction> {
    dataset.list_likeliest(grammar)?;
    let mut prediction = predict::by_grammar(dataset, grammar, samples, seed, watcher)?;
    let is_categorical = prediction.samples.is_none() && !grammar.theory().is_maxent();
    if let Some(floor) = grammar.theory().floor().filter(|_| is_categorical) {
        let weights = Vec::from_iter(grammar.values().iter().map(|value| widen(value.max(floor))));
        for (tableau, shares) in dataset.tableaux.iter().zip(&mut prediction.probabilities) {
            if tableau.lattice().is_none() {
                *shares = most_harmonic(&tableau.view(), &weights);
            }
        }
    }
    Ok(prediction)
}

/// Probability 1/n for each of the n candidates that tie for the highest harmony, and 0 for the rest.
fn most_harmonic(tableau: &Tableau<'_>, weights: &[f64]) -> Vec<f64> {
    let cost_and_slack = |candidate: usize| {
        let marks = tableau.row(candidate).iter().zip(weights);
        let terms = marks.map(|(mark, weight)| widen(mark) * weight);
        terms.fold((0.0, 0.0), |(sum, slack), term| (sum + term, slack + term.abs() * ROUNDING))
    };
    let costs: Vec<(f64, f64)> = (0..tableau.candidates()).map(cost_and_slack).collect();
    let least = costs.iter().map(|(cost, slack)| cost + slack).fold(f64::INFINITY, f64::min);
    let wins = costs.iter().map(|(cost, slack)| f64::from(cost - slack <= least));
    let winners: f64 = wins.clone().sum();
    wins.map(|wins| wins / winners).collect()
}
