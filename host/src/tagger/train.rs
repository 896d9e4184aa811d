//! Training a tagger with any learner of weights.

use super::Corpus;
use crate::batch::{Case, Problem, Stopping, Trainer};
use crate::{Result, Watcher};
use rankle::learn::{Sign, Value};
use rankle::structure::chain::Chain;
use rankle::structure::{Cost, Loss};
use serde::Serialize;

/// How to train. The learner must heed all that is given.
#[derive(Clone, Copy, Debug)]
pub struct Recipe<'a> {
    /// The name of an online learner, or of a batch trainer.
    pub learner: &'a str,
    /// The batch trainer, if it is one.
    pub trainer: Option<Trainer>,
    /// The loss, for a learner that has a choice.
    pub loss: Option<Loss>,
    /// The weight of the regulariser, if it is not 1.
    pub c: Option<f64>,
    /// A row of costs for each gold label, if they are not all 1.
    pub costs: Option<&'a [f32]>,
    /// When to stop.
    pub stopping: Stopping,
    /// Other settings of an online learner.
    pub settings: &'a [(&'a str, Value<'a>)],
    /// The seed of the order in which an online learner meets the sequences.
    pub seed: u64,
}

/// A tagger's weights, and how the training ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Trained {
    /// The weights.
    #[serde(skip)]
    pub weights: Vec<f32>,
    /// The objective, if the learner has one.
    pub objective: Option<f64>,
    /// How far above its minimum the objective may be, if the learner can prove that.
    pub gap: Option<f64>,
    /// The passes over the data.
    pub epochs: u64,
    /// The mistakes of an online learner in its last pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mistakes: Option<u64>,
    /// Why the objective may be far from its minimum, if it may.
    pub stopped_short: Option<String>,
}

impl<'a> Recipe<'a> {
    pub(super) fn cost(&self) -> Cost<'a> {
        self.costs.map_or(Cost::Hamming, Cost::Matrix)
    }

    /// The objective on `corpus`, whose sequences are `chains`.
    pub(super) fn problem(
        &self,
        loss: Loss,
        corpus: &'a Corpus,
        chains: &'a [Chain<'a, f64>],
    ) -> Result<Problem<'a>> {
        let cases = chains.iter().zip(&corpus.spans).map(|(structure, span)| Case {
            structure,
            gold: corpus.gold(span),
            cost: self.cost(),
            frequency: span.weight,
        });
        Problem::new(cases.collect(), loss, self.c.unwrap_or(1.0), Sign::Any)
    }
}

pub(super) fn chains(corpus: &Corpus) -> Result<Vec<Chain<'_, f64>>> {
    corpus.spans.iter().map(|span| corpus.chain(span, &corpus.values)).collect()
}

/// Finds the weights of a tagger for `corpus`. `watcher` is told the epochs.
pub fn train(corpus: &Corpus, recipe: &Recipe<'_>, watcher: Watcher<'_>) -> Result<Trained> {
    let Some(trainer) = recipe.trainer else {
        return super::online::train(corpus, recipe, watcher);
    };
    let chains = chains(corpus)?;
    let problem = recipe.problem(trainer.loss(recipe.loss)?, corpus, &chains)?;
    let fit = trainer.train(&problem, recipe.stopping, watcher)?;
    Ok(Trained {
        weights: fit.weights.iter().map(|&weight| weight as f32).collect(),
        objective: Some(fit.objective),
        gap: Some(fit.gap),
        epochs: fit.epochs,
        mistakes: None,
        stopped_short: fit.stopped_short,
    })
}
