//! Training a tagger with any learner of weights.

use super::model::{Model, Values};
use super::saved::Update;
use super::{Corpus, Pairs, crf, online};
use crate::batch::{Case, Problem, Solution, Stopping, Trainer};
use rankle::learn::{Sign, Value};
use rankle::structure::chain::SparseChain;
use rankle::structure::{Cost, Loss};
use rankle_data::{Result, Watcher};
use serde::Serialize;

/// How to train. The learner must heed all that is given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recipe<'a> {
    /// The name of an online learner, or of a batch trainer.
    pub learner: &'a str,
    /// The batch trainer, if it is one.
    pub trainer: Option<Trainer>,
    /// The loss, for a learner that has a choice.
    pub loss: Option<Loss>,
    /// The weight of the regulariser, if it is not 1.
    pub c: Option<f64>,
    /// The weight of a CRF's L1 penalty, if it has one.
    pub l1: Option<f64>,
    /// Which pairs have a weight.
    pub pairs: Pairs,
    /// A row of costs for each gold label, if they are not all 1.
    pub costs: Option<&'a [f32]>,
    /// When to stop.
    pub stopping: Stopping,
    /// Other settings of an online learner.
    pub settings: &'a [(&'a str, Value<'a>)],
    /// The seed of the order in which an online learner meets the sequences.
    pub seed: u64,
}

/// A tagger, and how the training ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Trained {
    /// The pack that holds it.
    #[serde(skip)]
    pub pack: Vec<u8>,
    /// How many weights were trained.
    pub weights: usize,
    /// How many of them are not zero, and so are in the pack.
    pub kept: usize,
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

    /// Whether it trains a CRF by L-BFGS.
    pub fn is_crf(&self) -> bool {
        self.trainer == Some(Trainer::Lbfgs) && self.loss.is_none_or(|loss| loss == Loss::Log)
    }

    /// The loss that the learner minimises, unless that is an online learner's usual one.
    pub(super) fn chosen_loss(&self) -> Option<Loss> {
        self.trainer.map_or(self.loss, |trainer| trainer.loss(self.loss).ok())
    }

    /// The objective of `model`, whose sequences are `chains`.
    pub(super) fn problem(
        &self,
        loss: Loss,
        model: &'a Model<'a>,
        chains: &'a [SparseChain<'a, f64>],
    ) -> Result<Problem<'a>> {
        let cases = chains.iter().zip(&model.corpus.spans).map(|(structure, span)| Case {
            structure,
            gold: model.gold(span),
            cost: self.cost(),
            frequency: span.weight,
        });
        let problem = Problem::new(cases.collect(), loss, self.c.unwrap_or(1.0), Sign::Any)?;
        Ok(problem.centred_on(model.start().into_iter().map(f64::from).collect()))
    }
}

pub(super) fn chains<'a>(
    model: &'a Model<'_>,
    values: &'a Values<f64>,
) -> Result<Vec<SparseChain<'a, f64>>> {
    model.corpus.spans.iter().map(|span| model.chain(span, values)).collect()
}

/// Trains a tagger on `corpus`. `watcher` is told the epochs, or the share of them that is done.
pub fn train(corpus: &Corpus, recipe: &Recipe<'_>, watcher: Watcher<'_>) -> Result<Trained> {
    let tables = recipe.pairs.tables(corpus);
    let model = Model::new(corpus, &tables, Update::new(corpus, recipe))?;
    let (weights, trained) = match recipe.trainer {
        Some(trainer) => in_batch(&model, trainer, recipe, watcher)?,
        None => online::train(&model, recipe, watcher)?,
    };
    Ok(Trained {
        pack: model
            .pack(&weights, recipe.chosen_loss() == Some(Loss::Log) || model.update.is_some())?,
        weights: model.places().count(),
        kept: weights.iter().filter(|&&weight| weight != 0.0).count(),
        ..trained
    })
}

fn in_batch(
    model: &Model<'_>,
    trainer: Trainer,
    recipe: &Recipe<'_>,
    watcher: Watcher<'_>,
) -> Result<(Vec<f32>, Trained)> {
    let narrow = |fit: &Solution| fit.weights.iter().map(|&weight| weight as f32).collect();
    let (weights, fit) = if recipe.is_crf() {
        let fit = crf::train(model, recipe, watcher)?;
        (narrow(&fit), fit)
    } else {
        let values = model.values(|value| value);
        let chains = chains(model, &values)?;
        let problem = recipe.problem(trainer.loss(recipe.loss)?, model, &chains)?;
        let fit = trainer.train(&problem, recipe.stopping, watcher)?;
        (model.finish(narrow(&fit)), fit)
    };
    let trained = Trained {
        objective: Some(fit.objective),
        gap: Some(fit.gap),
        epochs: fit.epochs,
        stopped_short: fit.stopped_short,
        ..Trained::default()
    };
    Ok((weights, trained))
}
