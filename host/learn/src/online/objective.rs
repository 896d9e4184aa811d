//! The objective value that `subgradient` or `eg` has reached, and the duality gap of `eg`.

use super::{Online, Typed};
use crate::batch::{self, Case, Problem};
use rankle::learn::State;
use rankle::learn::linear::{Eg, Subgradient};
use rankle::structure::Loss;
use rankle_data::{Dataset, Result};

/// The objective at `values` and the duality gap, each if the learner defines one. `costs` is as for
/// [`batch::on_tableaux`].
pub fn reached(
    learner: &dyn Online,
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
    // The batch objective regularises toward 0, whereas these learners regularise toward their start.
    let is_plain = dataset.is_listed() && !dataset.has_hidden_structure();
    if c == 0.0 || start.iter().any(|&start| start != 0.0) || !is_plain {
        return Ok((None, None));
    }
    batch::on_tableaux(dataset, costs, (loss, c.into(), sign), |problem| {
        let objective = problem.objective(values)?;
        Ok((Some(objective), gap(learner, problem, objective)?))
    })
}

/// The duality gap, `objective` − dual, if `learner` is an `eg` that was trained on `problem`.
pub(crate) fn gap(
    learner: &dyn Online,
    problem: &Problem<'_>,
    objective: f64,
) -> Result<Option<f64>> {
    learner.typed().map(|eg| Ok((objective - dual(eg, problem)?).max(0.0))).transpose()
}

/// The dual objective at the dual variables of `learner`: a lower bound on the minimum of `problem`.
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
