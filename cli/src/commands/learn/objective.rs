//! The objective that `subgradient` and `eg` have reached, and the gap that `eg` proves.

use rankle::Learner;
use rankle::learn::State;
use rankle::learn::linear::{Eg, Subgradient};
use rankle::structure::{Cost, Loss, Structure};
use rankle_host::online::Online;
use rankle_host::{Dataset, Result, batch};

/// The objective at `values` and its gap, as far as the learner has them. `costs` is as for
/// [`batch::on_tableaux`].
pub fn reached(
    learner: &(dyn Online + 'static),
    values: &[f64],
    dataset: &Dataset,
    costs: &[Vec<f32>],
) -> Result<(Option<f64>, Option<f64>)> {
    // From any other start they pull toward that start, which is another objective.
    let at = |loss, c: f32, sign, state: State<'_>| {
        let plain = c > 0.0
            && state.start.iter().all(|&start| start == 0.0)
            && !dataset.has_hidden_structure();
        let objective = || {
            batch::on_tableaux(dataset, costs, (loss, c.into(), sign), |problem| {
                problem.objective(values)
            })
        };
        plain.then(objective).transpose()
    };
    if let Some(learner) = learner.typed::<Subgradient>() {
        let Subgradient { loss, c, sign, .. } = *learner.method();
        return Ok((at(loss, c, sign, learner.state())?, None));
    }
    let Some(learner) = learner.typed::<Eg>() else { return Ok((None, None)) };
    let Eg { loss, c, sign, .. } = *learner.method();
    let (objective, dual) = (at(loss, c, sign, learner.state())?, dual(learner, dataset, costs)?);
    Ok((objective, objective.map(|objective| objective - dual)))
}

/// The dual objective, which is never above the minimum.
fn dual<W: AsRef<[u32]>>(
    learner: &Learner<Eg, W>,
    dataset: &Dataset,
    costs: &[Vec<f32>],
) -> Result<f64> {
    let (eg, mut terms, mut pulls) = (learner.method(), 0.0, vec![0.0; learner.constraints()]);
    let scratch = &mut vec![0; Loss::Margin.scratch_words::<f64>(dataset.shape())];
    for (number, datum) in dataset.data.iter().enumerate() {
        let (tableau, gold) =
            (dataset.tableaux[datum.parses[0].tableau].view(), datum.parses[0].candidate);
        let seen = learner.duals(number as u32).filter(|duals| duals.len() == tableau.candidates());
        let Some(duals) = seen else { continue };
        let duals: Vec<f64> = duals.iter().copied().map(f64::from).collect();
        let cost = costs.get(number).map_or(Cost::Hamming, |costs| Cost::Parts(costs));
        let mut pull = vec![0.0; duals.len()];
        terms += datum.frequency
            * eg.dual_term(&tableau, &duals, &[gold as u32], cost, &mut pull, scratch)?;
        pull.iter_mut().for_each(|amount| *amount *= datum.frequency);
        tableau.add(&pull, &mut pulls);
    }
    let squares: f64 = pulls.iter().map(|pull| pull.max(eg.sign.floor().into()).powi(2)).sum();
    Ok(terms - squares / (2.0 * f64::from(eg.c)))
}
