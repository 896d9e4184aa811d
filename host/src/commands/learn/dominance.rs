//! How sure a majority learner is of each ranking.

use super::{Plan, online};
use rankle::learn::Value;
use rankle::learn::majority::{Majority, SampledMajority, Vote};
use rankle_data::{Dataset, Result};
use rankle_learn::online::{Online, Setting};

/// The share of the vote that ranks each row above each column, if `model` takes a vote.
pub(super) fn of(
    model: &dyn Online,
    dataset: &Dataset,
    plan: &Plan,
) -> Result<Option<Vec<Vec<f32>>>> {
    let tempered = tempered(model, dataset, plan)?;
    let model = tempered.as_deref().unwrap_or(model);
    table::<Majority>(model, dataset)
        .or_else(|| table::<SampledMajority>(model, dataset))
        .transpose()
}

/// By default a sample of rankings goes through a small file k times, which would make it too sure.
/// This is the same run with the k-th root of β, in which each example counts once in all.
fn tempered(model: &dyn Online, dataset: &Dataset, plan: &Plan) -> Result<Option<Box<dyn Online>>> {
    let about = model.about();
    let passes = about.progress.data as f64 / online::total_frequency(dataset);
    let is_default = plan.model().is_none() && !plan.presents_examples() && dataset.has_counts();
    let is_repeated = about.name == "sampled-majority" && is_default && passes > 1.0;
    let Some(Value::Number(beta)) = model.setting("beta").filter(|_| is_repeated) else {
        return Ok(None);
    };
    let mut plan = plan.clone();
    plan.settings.set("beta", Setting::Number(libm::pow(beta, passes.recip())));
    Ok(Some(online::train(about.name, dataset, &plan, &|_, _| ())?.model))
}

fn table<M: Vote>(model: &dyn Online, dataset: &Dataset) -> Option<Result<Vec<Vec<f32>>>> {
    let (learner, constraints) = (model.typed::<M>()?, dataset.constraints.len());
    let mut shares = vec![0.0; constraints.pow(2)];
    let done = learner.dominance(&mut shares, &mut vec![0; model.scratch_words(dataset.shape())]);
    Some(done.map(|()| shares.chunks(constraints).map(Vec::from).collect()).map_err(Into::into))
}
