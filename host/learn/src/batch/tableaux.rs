//! The batch trainers as learners of Harmonic Grammar.

use super::{Case, Problem};
use rankle::learn::Sign;
use rankle::structure::{Cost, Loss};
use rankle_data::{Dataset, Error, Result};

/// Builds the [`Problem`] of `dataset` and calls `then` on it. `costs` has, for each datum, the
/// cost of each candidate. If it is empty, every wrong candidate costs 1.
pub fn on_tableaux<T>(
    dataset: &Dataset,
    costs: &[Vec<f32>],
    (loss, c, sign): (Loss, f64, Sign),
    then: impl FnOnce(&Problem<'_>) -> Result<T>,
) -> Result<T> {
    dataset.require_listed("a batch trainer of this loss")?;
    if dataset.has_hidden_structure() {
        return Err(Error::input(
            "some forms have several parses, and the batch trainers of this loss need one",
            "use <option:learner=pool>, or <option:theory=maxent>",
        ));
    }
    let tableaux: Vec<_> = dataset.tableaux.iter().map(|tableau| tableau.view()).collect();
    let golds: Vec<_> =
        dataset.data.iter().map(|datum| [datum.parses[0].candidate as u32]).collect();
    let cases = dataset.data.iter().zip(&golds).enumerate().map(|(index, (datum, gold))| Case {
        structure: &tableaux[datum.parses[0].tableau],
        gold,
        cost: costs.get(index).map_or(Cost::Hamming, |costs| Cost::Parts(costs)),
        frequency: datum.frequency,
    });
    then(&Problem::new(cases.collect(), loss, c, sign)?)
}
