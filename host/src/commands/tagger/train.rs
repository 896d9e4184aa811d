//! `tagger train`: from labelled sequences to a tagger in a pack.

use crate::batch::{CostTable, Stopping, Trainer};
use crate::tagger::{self, Accuracy, Corpus, Document, Pairs, Recipe, Trained};
use crate::{Error, Note, Result, Watcher, files, online};
use rankle::learn::{Choice, Value};
use rankle::store::Pack;
use rankle::structure::Loss;
use rankle::structure::chain::Tagger;
use serde::Serialize;
use std::path::PathBuf;
use std::time::Instant;

/// The learners that can train a tagger.
pub const LEARNERS: [&str; 14] = [
    "lbfgs",
    "cutting-plane",
    "smo",
    "extragradient",
    "boosting",
    "perceptron",
    "pa",
    "pa1",
    "pa2",
    "mira",
    "sga",
    "subgradient",
    "eg",
    "bayes",
];

/// How to train. An option that the learner would ignore is an error.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// One of [`LEARNERS`]. By default it is `lbfgs`, or `cutting-plane` for a loss with costs.
    pub learner: Option<String>,
    /// Whether `eg` steps on all sequences at once.
    pub batch: bool,
    /// The loss, if it is not the learner's usual one.
    pub loss: Option<Loss>,
    /// The weight of the regulariser, if it is not 1.
    pub c: Option<f64>,
    /// The weight of a CRF's L1 penalty, if it has one.
    pub l1: Option<f64>,
    /// Which pairs have a weight.
    pub pairs: Pairs,
    /// The pack of a tagger from which to go on.
    pub model: Option<PathBuf>,
    /// A table of costs, if not every wrong label costs 1.
    pub cost: Option<PathBuf>,
    /// When to stop.
    pub stopping: Stopping,
    /// The settings of an online learner.
    pub settings: online::Settings,
    /// The seed of the order in which an online learner meets the sequences, if it is not 1.
    pub seed: Option<u64>,
}

/// A tagger, and how its training went.
#[derive(Clone, Debug, Serialize)]
pub struct Training {
    /// The learner.
    pub learner: String,
    /// The loss that it minimised, unless that is an online learner's usual one.
    #[serde(skip)]
    pub loss: Option<Loss>,
    /// The labels.
    pub labels: Vec<String>,
    /// How many sequences it learnt from.
    #[serde(skip)]
    pub sequences: usize,
    /// How many tokens they have.
    #[serde(skip)]
    pub tokens: usize,
    /// How long the training took.
    pub seconds: f64,
    /// The tagger, and how the training ended.
    #[serde(flatten)]
    pub trained: Trained,
    /// The size of its pack.
    pub bytes: usize,
    /// How it fares on the held-out sequences.
    #[serde(flatten)]
    pub test: Option<Accuracy>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// Trains a tagger on `document`, and measures it on `test`. `watcher` is told the epochs.
pub fn train(
    mut document: Document,
    test: Option<&Document>,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Training> {
    let settings = options.settings.list();
    let recipe = options.recipe(&settings)?;
    let table = options.cost.as_deref().map(CostTable::read).transpose()?;
    let saved =
        options.model.as_deref().map(|path| Ok::<_, Error>((path, files::read_bytes(path)?)));
    let saved = saved.transpose()?;
    let mut corpus = Corpus::new(&document)?;
    document.free_text();
    if let Some((path, pack)) = &saved {
        let tagger = super::tag::open(pack);
        tagger
            .and_then(|tagger| corpus.go_on_from(&tagger))
            .map_err(|error| error.in_file(path))?;
    }
    let labels = corpus.labels();
    test.map(|test| test.check(&labels)).transpose()?;
    let costs = table.map(|table| table.matrix(&labels)).transpose()?;

    let began = Instant::now();
    let trained = tagger::train(&corpus, &Recipe { costs: costs.as_deref(), ..recipe }, watcher);
    let trained = trained.map_err(|error| document.blame(error))?;
    let seconds = began.elapsed().as_secs_f64();

    let pack = &trained.pack;
    let measure =
        |test| Accuracy::measure(&Tagger::open(&Pack::open(pack)?)?, test, &mut |_, _| Ok(()));
    let mut notes = document.notes;
    let of_test = test.iter().flat_map(|test| &test.notes);
    notes.extend(of_test.filter(|note| !notes.contains(note)).cloned().collect::<Vec<_>>());
    notes.extend(corpus.doubts());
    notes.extend(trained.stopped_short.iter().map(Note::doubt));
    if saved.is_some() && recipe.is_crf() {
        notes.push(Note::remark(if corpus.is_update(&recipe) {
            "the saved tagger stands for its own data, so the penalty is on the change from its weights"
        } else {
            "the file has all that the saved CRF was trained on, so the fit is to the file alone"
        }));
    }
    Ok(Training {
        learner: recipe.learner.to_owned(),
        loss: recipe.loss,
        labels: labels.into_iter().map(str::to_owned).collect(),
        sequences: corpus.sequences(),
        tokens: corpus.tokens(),
        seconds,
        bytes: pack.len(),
        test: test.map(measure).transpose()?,
        trained,
        notes,
    })
}

impl Options {
    /// The learner, its loss and its settings, as yet without costs.
    fn recipe<'a>(&'a self, settings: &'a [(&'a str, Value<'a>)]) -> Result<Recipe<'a>> {
        let has_costs = self.loss.map_or(self.cost.is_some(), Loss::has_cost);
        let learner =
            self.learner.as_deref().unwrap_or(if has_costs { "cutting-plane" } else { "lbfgs" });
        if !LEARNERS.contains(&learner) {
            let mend = format!("pick one of {}", LEARNERS.join(", "));
            return Err(Error::usage(format!("{learner} cannot train a tagger"), mend));
        }
        let trainer = Trainer::named(learner).filter(|&named| named != Trainer::Eg || self.batch);
        let loss = trainer.map_or(Ok(self.loss), |trainer| trainer.loss(self.loss).map(Some))?;
        let has_objective = trainer.is_some() || online::takes(learner, "loss");
        let Self { c, l1, pairs, stopping, .. } = *self;
        let seed = self.seed.unwrap_or(1);
        let recipe =
            Recipe { learner, trainer, loss, c, l1, pairs, costs: None, stopping, settings, seed };
        let ignored = [
            l1.filter(|_| !recipe.is_crf()).map(|_| "l1"),
            (self.batch && trainer != Some(Trainer::Eg)).then_some("batch"),
            settings.first().filter(|_| trainer.is_some()).map(|&(name, _)| name),
            self.stopping.tolerance.filter(|_| !has_objective).map(|_| "tolerance"),
        ];
        if let Some(option) = ignored.into_iter().flatten().next() {
            return Err(online::ignored(learner, option));
        }
        if self.cost.is_some() {
            online::heeds_costs(learner, loss)?;
        }
        if l1.is_some_and(|l1| !(l1 >= 0.0 && l1.is_finite())) {
            return Err(Error::usage("<option:l1> must be 0 or more", "try 0.1"));
        }
        Ok(recipe)
    }
}
