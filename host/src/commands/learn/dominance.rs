//! The posterior probability, under a majority learner, that each constraint dominates each other.

use super::{Plan, online};
use rankle::learn::majority::{Majority, SampledMajority, Vote};
use rankle::learn::{Convergence, Value};
use rankle_data::{Dataset, Quiet, Result, Watcher};
use rankle_learn::online::{Online, Setting};

/// For a majority learner, the matrix of P(i ≫ j) over its weighted rankings. Otherwise `None`.
pub(super) fn of(
    model: &dyn Online,
    dataset: &Dataset,
    plan: &Plan,
    watcher: Watcher<'_>,
) -> Result<Option<Vec<Vec<f32>>>> {
    let tempered = tempered(model, dataset, plan, watcher)?;
    let model = tempered.as_deref().unwrap_or(model);
    table::<Majority>(model, dataset)
        .or_else(|| table::<SampledMajority>(model, dataset))
        .transpose()
}

/// For its burn-in, a sampler makes k passes over a small file, which raises the likelihood to the
/// power k. This retrains it with β^(1/k), so that each example counts once in all.
fn tempered(
    model: &dyn Online,
    dataset: &Dataset,
    plan: &Plan,
    watcher: Watcher<'_>,
) -> Result<Option<Box<dyn Online>>> {
    let about = model.about();
    let passes = about.progress.data as f64 / online::total_frequency(dataset);
    let is_default = plan.model().is_none() && !plan.presents_examples() && dataset.has_counts();
    let is_sampled = matches!(about.facts.convergence, Convergence::Posterior { burn_in: 1.. });
    let is_repeated = is_sampled && is_default && passes > 1.0;
    let Some(Value::Number(beta)) = model.setting("beta").filter(|_| is_repeated) else {
        return Ok(None);
    };
    let mut plan = plan.clone();
    plan.settings.set("beta", Setting::Number(libm::pow(beta, passes.recip())));
    Ok(Some(online::train(about.name, dataset, &plan, &Quiet(watcher))?.model))
}

fn table<M: Vote>(model: &dyn Online, dataset: &Dataset) -> Option<Result<Vec<Vec<f32>>>> {
    let (learner, constraints) = (model.typed::<M>()?, dataset.constraints.len());
    let mut shares = vec![0.0; constraints.pow(2)];
    let done = learner.dominance(&mut shares, &mut vec![0; model.scratch_words(dataset.shape())]);
    Some(done.map(|()| shares.chunks(constraints).map(Vec::from).collect()).map_err(Into::into))
}
