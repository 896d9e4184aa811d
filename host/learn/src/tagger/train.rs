//! Training a tagger with any learner of weights.

use super::model::{Model, Values};
use super::saved::Update;
use super::{Corpus, Pairs, crf, online};
use crate::algorithm::Algorithm;
use crate::batch::{Case, Problem, Solution, Stopping, Trainer};
use crate::online::{Settings, check_takes_costs, ignored, takes};
use rankle::learn::Sign;
use rankle::structure::chain::SparseChain;
use rankle::structure::{Cost, Loss};
use rankle_data::{Error, Result, Watcher};
use serde::Serialize;

/// How to train a tagger.
#[derive(Clone, Debug)]
pub struct Recipe<'a> {
    /// The learner, which must be [linear](Algorithm::is_linear).
    pub learner: Algorithm,
    /// Its settings. A batch trainer takes only `loss` and `c`.
    pub settings: Settings,
    /// The weight of a CRF's L1 penalty, if it has one.
    pub l1: Option<f64>,
    /// Which (attribute, label) and (label, label) pairs have a weight.
    pub pairs: Pairs,
    /// The row-major matrix of costs, gold label × predicted label. `None` means each error costs 1.
    pub costs: Option<&'a [f32]>,
    /// When to stop.
    pub stopping: Stopping,
    /// The seed of the order in which an online learner meets the sequences.
    pub seed: u64,
}

/// A tagger, and how the training ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Trained {
    /// The bytes of the pack that holds the trained tagger.
    #[serde(skip)]
    pub pack: Vec<u8>,
    /// How many weights were trained.
    pub weights: usize,
    /// The number of non-zero weights. Only these are stored in the pack.
    pub kept: usize,
    /// The objective, if the learner has one.
    pub objective: Option<f64>,
    /// The duality gap, which bounds the objective's distance from its minimum, if the learner has one.
    pub gap: Option<f64>,
    /// The number of passes made over the data.
    pub epochs: u64,
    /// The mistakes of an online learner in its last pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mistakes: Option<u64>,
    /// A message saying why training stopped before the optimum, if it did.
    pub stopped_short: Option<String>,
}

impl<'a> Recipe<'a> {
    /// The defaults for `learner`.
    pub fn new(learner: Algorithm) -> Self {
        let (settings, pairs, stopping) = Default::default();
        Self { learner, settings, l1: None, pairs, costs: None, stopping, seed: 0 }
    }

    /// Fails if the learner cannot train a tagger, or would ignore an option. `costs` says whether a cost
    /// table will be given. An online learner checks its own settings when training starts.
    pub fn check(&self, costs: bool) -> Result<()> {
        let (Self { learner, settings, .. }, name) = (self, self.learner.name());
        Algorithm::LBFGS.declared().iter().try_for_each(|one| settings.check("a tagger", one))?;
        if !learner.is_linear() {
            let able =
                Vec::from_iter(Algorithm::all().filter(|it| it.is_linear()).map(Algorithm::name));
            let mend = format!("pick one of {}", able.join(", "));
            return Err(Error::usage(format!("{name} cannot train a tagger"), mend));
        }
        let is_batch = matches!(learner, Algorithm::Batch(_));
        if let Algorithm::Batch(trainer) = learner {
            trainer.loss(settings.choice("loss"))?;
        }
        let unused = [
            self.l1.filter(|_| !self.is_crf()).map(|_| "l1"),
            settings.names().find(|name| is_batch && !matches!(*name, "loss" | "c")),
            self.stopping
                .tolerance
                .filter(|_| !is_batch && !takes(name, "loss"))
                .map(|_| "tolerance"),
        ];
        match unused.into_iter().flatten().next() {
            Some(option) => Err(ignored(name, option)),
            None if costs => check_takes_costs(name, self.loss()),
            None => Ok(()),
        }
    }

    /// Whether it trains a CRF by L-BFGS.
    pub fn is_crf(&self) -> bool {
        self.learner == Algorithm::LBFGS && self.loss() == Some(Loss::Log)
    }

    /// The setting `loss`, or else a batch trainer's default loss.
    pub fn loss(&self) -> Option<Loss> {
        let given = self.settings.choice("loss");
        let Algorithm::Batch(trainer) = self.learner else { return given };
        given.or(Some(trainer.losses()[0]))
    }

    /// The weight of the L2 regulariser.
    pub(super) fn c(&self) -> f64 {
        self.settings.number("c").unwrap_or(1.0)
    }

    pub(super) fn cost(&self) -> Cost<'a> {
        self.costs.map_or(Cost::Hamming, Cost::Matrix)
    }

    /// The objective of `model`, whose sequences are `chains`.
    pub(super) fn problem(
        &self,
        model: &'a Model<'a>,
        chains: &'a [SparseChain<'a, f64>],
    ) -> Result<Problem<'a>> {
        let cases = chains.iter().zip(&model.corpus.spans).map(|(structure, span)| Case {
            structure,
            gold: model.gold(span),
            cost: self.cost(),
            frequency: span.weight,
        });
        let problem =
            Problem::new(cases.collect(), self.loss().unwrap_or_default(), self.c(), Sign::Any)?;
        Ok(problem.centred_on(model.start().into_iter().map(f64::from).collect()))
    }
}

pub(super) fn chains<'a>(
    model: &'a Model<'_>,
    values: &'a Values<f64>,
) -> Result<Vec<SparseChain<'a, f64>>> {
    model.corpus.spans.iter().map(|span| model.chain(span, values)).collect()
}

/// Trains a tagger on `corpus`. `watcher` is told the epochs so far or, if their number is known in
/// advance, the sequences.
pub fn train(corpus: &Corpus, recipe: &Recipe<'_>, watcher: Watcher<'_>) -> Result<Trained> {
    recipe.check(recipe.costs.is_some())?;
    let tables = recipe.pairs.tables(corpus);
    watcher.check()?;
    let model = Model::new(corpus, &tables, Update::new(corpus, recipe))?;
    let (weights, trained) = match recipe.learner {
        Algorithm::Batch(trainer) => in_batch(&model, trainer, recipe, watcher)?,
        _ => online::train(&model, recipe, watcher)?,
    };
    Ok(Trained {
        pack: model.pack(&weights, recipe.loss() == Some(Loss::Log) || model.update.is_some())?,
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
        let problem = recipe.problem(model, &chains)?;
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
