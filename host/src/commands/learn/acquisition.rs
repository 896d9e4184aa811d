//! What studies of acquisition ask of a learner: a biased start, fixed rankings and many runs.

use super::{Algorithm, Learnt, Plan, Start, online};
use rankle_data::{Dataset, Note, Result};
use rankle_learn::analysis::ranking::Faithfulness;
use rankle_learn::analysis::stochastic::dominance;
use rankle_learn::online::{ignored, outputs};

/// Resolves the options `runs`, `markedness-first` and `a-priori`: picks the GLA if they need it, fails if
/// the named learner would ignore them, and turns [`Start::MarkednessFirst`] into values.
pub(super) fn settle(mut plan: Plan, dataset: &Dataset, notes: &mut Vec<Note>) -> Result<Plan> {
    let is_biased = matches!(plan.start, Start::MarkednessFirst(..));
    let online_only = plan.runs.map(|_| "runs").or(is_biased.then_some("markedness-first"));
    let is_fixed = !plan.a_priori_pairs.is_empty();
    let needs_gla = online_only.is_some() || is_fixed && dataset.lacks_inputs();
    if needs_gla && plan.learner.is_none() && plan.model().is_none() {
        notes.push(Note::remark("learning with gla, since the options are its own"));
        plan.learner = Some(Algorithm::GLA);
    }
    match (plan.learner, online_only) {
        _ if is_fixed && plan.model().is_some() => {
            return Err(ignored("a snapshot", "a-priori"));
        }
        (Some(learner @ (Algorithm::Batch(_) | Algorithm::StochasticMl)), Some(option)) => {
            return Err(ignored(learner.name(), option));
        }
        (Some(Algorithm::GLA | Algorithm::StochasticMl) | None, _) => {}
        (Some(learner), _) if is_fixed => return Err(ignored(learner.name(), "a-priori")),
        _ => {}
    }
    if let Start::MarkednessFirst(faithful, levels) = &plan.start {
        let Faithfulness(faithful) = faithful.resolve(dataset, notes)?;
        let theory =
            online::make(plan.learner.map(Algorithm::name), dataset, &plan)?.0.about().theory;
        plan.start = Start::Values(match *levels {
            Some(levels) => faithful.iter().map(|&is_low| levels[usize::from(is_low)]).collect(),
            None => outputs::start(&faithful, theory).into_iter().map(f64::from).collect(),
        });
    }
    Ok(plan)
}

/// A warning if noise reverses one of the `a_priori` rankings in over 5% of evaluations. Learning
/// keeps the ranking values in order, but not far apart.
pub(super) fn reversal(learnt: &Learnt, a_priori: &[[u32; 2]]) -> Option<Note> {
    let names = learnt.tableaux.dataset.names();
    let failures = a_priori.iter().map(|pair| {
        let [higher, lower] = pair.map(|constraint| constraint as usize);
        let lead = learnt.values[higher] - learnt.values[lower];
        (1.0 - dominance(lead, learnt.noise.into()), names[higher], names[lower])
    });
    let (share, higher, lower) = failures.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (share > 0.05).then(|| {
        Note::doubt(format!(
            "the a-priori ranking {higher} >> {lower} is reversed in {:.0}% of evaluations, since \
             their values are so near; <option:values> can start them further apart",
            100.0 * share
        ))
    })
}
