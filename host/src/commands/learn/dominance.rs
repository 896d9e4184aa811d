//! How sure a majority learner is of each ranking.

use crate::online::Online;
use crate::{Dataset, Result};
use rankle::learn::majority::{Majority, SampledMajority, Vote};

/// The share of the vote that ranks each row above each column, if `model` takes a vote.
pub(super) fn of(model: &dyn Online, dataset: &Dataset) -> Result<Option<Vec<Vec<f32>>>> {
    table::<Majority>(model, dataset)
        .or_else(|| table::<SampledMajority>(model, dataset))
        .transpose()
}

fn table<M: Vote>(model: &dyn Online, dataset: &Dataset) -> Option<Result<Vec<Vec<f32>>>> {
    let (learner, constraints) = (model.typed::<M>()?, dataset.constraints.len());
    let mut shares = vec![0.0; constraints.pow(2)];
    let done = learner.dominance(&mut shares, &mut vec![0; model.scratch_words(dataset.shape())]);
    Some(done.map(|()| shares.chunks(constraints).map(Vec::from).collect()).map_err(Into::into))
}
