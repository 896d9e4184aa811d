//! The objective that `subgradient` and `eg` have reached, and the gap that `eg` proves.

use super::{Online, Typed};
use crate::batch::{self, Case, Problem};
use rankle::learn::State;
use rankle::learn::linear::{Eg, Subgradient};
use rankle::structure::Loss;
use rankle_data::{Dataset, Result};

/// The objective at `values` and its gap, as far as the learner has them. `costs` is as for
/// [`batch::on_tableaux`].
pub fn reached(
    learner: &(dyn Online + 'static),
    values: &[f64],
    dataset: &Dataset,
    costs: &[Vec<f32>],
) -> Result<(Option<f64>, Option<f64>)> {
    let (loss, c, sign, State { start, .. }) =
        match (learner.typed::<Subgradient>(), learner.typed::<Eg>()) {
            (Some(own), _) => (own.method().loss, own.method().c, own.method().sign, own.state()),
            (_, Some(own)) => (own.method().loss, own.method().c, own.method().sign, own.state()),
            _ => return Ok((None, None)),
        };
    // From any other start they pull toward that start, which is another objective.
    let is_plain = dataset.is_listed() && !dataset.has_hidden_structure();
    if c == 0.0 || start.iter().any(|&start| start != 0.0) || !is_plain {
        return Ok((None, None));
    }
    batch::on_tableaux(dataset, costs, (loss, c.into(), sign), |problem| {
        let objective = problem.objective(values)?;
        Ok((Some(objective), gap(learner, problem, objective)?))
    })
}

/// How far `objective` may lie above its minimum, if `learner` has a dual on the cases of `problem`.
pub(crate) fn gap(
    learner: &(dyn Online + 'static),
    problem: &Problem<'_>,
    objective: f64,
) -> Result<Option<f64>> {
    learner.typed().map(|eg| Ok((objective - dual(eg, problem)?).max(0.0))).transpose()
}

/// The dual objective, which is never above the minimum.
fn dual(learner: &Typed<Eg>, problem: &Problem<'_>) -> Result<f64> {
    let (eg, mut terms, mut pull) = (learner.method(), 0.0, vec![0.0; learner.constraints()]);
    for (number, &Case { structure, gold, cost, frequency }) in problem.numbered() {
        let shape = structure.shape();
        let Some(duals) = learner.duals(number).filter(|duals| duals.len() == shape.parts) else {
            continue;
        };
        let duals: Vec<f64> = duals.iter().copied().map(f64::from).collect();
        let (mut amounts, scratch) =
            (duals.clone(), &mut vec![0; Loss::Margin.scratch_words::<f64>(shape)]);
        terms += frequency * eg.dual_term(structure, &duals, gold, cost, &mut amounts, scratch)?;
        amounts.iter_mut().for_each(|amount| *amount *= frequency);
        structure.add(&amounts, &mut pull);
    }
    Ok(terms - problem.conjugate(&pull))
}
