//! `tagger train`: from labelled sequences to a tagger in a pack.

use crate::commands::draw;
use crate::commands::learn::{Algorithm, Settings};
use crate::door::{self, Client, Outcome, Reply};
use crate::pack;
use crate::screen::Screen;
use rankle::store::Pack;
use rankle::structure::Loss;
use rankle::structure::chain::Tagger;
use rankle_data::choice::{NameOf, by_name};
use rankle_data::message::spell;
use rankle_data::{Input, Note, OutputPath, Result, Watcher};
use rankle_learn::batch::{CostTable, Stopping, Trainer};
use rankle_learn::online;
use rankle_learn::tagger::{self, Accuracy, Corpus, Document, Pairs, Reading, Recipe, Trained};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How to train. An option that the learner would ignore is an error.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// Go on from this tagger.
    #[schemars(extend("value" = "MODEL"))]
    pub model: Option<Input>,
    /// Which pairs of attribute and label, and of two labels, get a weight: those that occur in the
    /// file, or all [default: seen]
    #[serde(deserialize_with = "by_name")]
    #[schemars(with = "NameOf<Pairs>", extend("value" = "PAIRS"))]
    pub pairs: Option<Pairs>,
    /// The learner [default: lbfgs, which trains a CRF; cutting-plane for a loss with costs]
    #[schemars(schema_with = "Algorithm::linear_schema")]
    pub learner: Option<Algorithm>,
    /// The weight of an L1 penalty, which leaves a CRF fewer weights: CRFsuite's c1 [default: 0]
    #[schemars(range(min = 0), extend("value" = "L1"))]
    pub l1: Option<f64>,
    /// A table of costs: a header of predicted labels, then a row for each right one [default: 1 for
    /// each error]
    pub cost: Option<Input>,
    /// eg: step on all sequences at once.
    pub batch: bool,
    /// Stop when the objective is within this share of its minimum [default: 0.00009 for lbfgs,
    /// cutting-plane and smo, else 0.009]
    #[schemars(extend("value" = "SHARE", "exclusiveMinimum" = 0))]
    pub tolerance: Option<f64>,
    /// The most passes over the data [default: 10 for a learner without an objective]
    #[schemars(range(min = 1))]
    pub epochs: Option<u64>,
    /// The seed of the order in which an online learner meets the sequences [default: 1]
    pub seed: Option<u64>,
    /// The learner's settings, as in `learn`. `c` is 1 by default, and is twice CRFsuite's c2.
    #[serde(flatten)]
    #[schemars(schema_with = "rankle_learn::algorithm::linear_settings")]
    pub settings: Settings,
}

/// A tagger, and how its training went.
#[derive(Clone, Debug, Serialize)]
pub struct Training {
    /// The learner.
    pub learner: String,
    /// The loss that was minimised, if the options named one or the learner is a batch trainer.
    #[serde(skip)]
    pub loss: Option<Loss>,
    /// The labels.
    pub labels: Vec<String>,
    /// How many sequences it learnt from.
    #[serde(skip)]
    pub sequences: usize,
    /// The number of training tokens.
    #[serde(skip)]
    pub tokens: usize,
    /// How long the training took.
    pub seconds: f64,
    /// The tagger, and how the training ended.
    #[serde(flatten)]
    pub trained: Trained,
    /// The size of the tagger's pack, in bytes.
    pub bytes: usize,
    /// The accuracy on the held-out sequences.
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
    let recipe = options.recipe()?;
    let table = options.cost.as_ref().map(CostTable::read).transpose()?;
    let saved = options.model.as_ref().map(Input::bytes).transpose()?;
    let mut corpus = Corpus::new(&document, watcher)?;
    document.free_text();
    if let (Some(file), Some(pack)) = (&options.model, &saved) {
        let resumed = super::tag::open(pack).and_then(|tagger| corpus.go_on_from(&tagger));
        resumed.map_err(|error| error.in_file(file.name()))?;
    }
    let labels = corpus.labels();
    test.map(|test| test.check(&labels, watcher)).transpose()?;
    let costs = table.map(|table| table.matrix(&labels)).transpose()?;
    let recipe = Recipe { costs: costs.as_deref(), ..recipe };

    let stopwatch = watcher.stopwatch();
    let trained = tagger::train(&corpus, &recipe, watcher);
    let trained = trained.map_err(|error| document.blame(error))?;
    let seconds = stopwatch.seconds();

    let pack = &trained.pack;
    let measure = |test| {
        Accuracy::measure(&Tagger::open(&Pack::open(pack)?)?, test, watcher, &mut |_, _| Ok(()))
    };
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
        learner: recipe.learner.name().to_owned(),
        loss: recipe.loss(),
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
    /// The checked recipe, without its costs, which need the labels of the corpus.
    fn recipe(&self) -> Result<Recipe<'static>> {
        let has_costs = self.settings.choice("loss").map_or(self.cost.is_some(), Loss::has_cost);
        let usual =
            Algorithm::Batch(if has_costs { Trainer::CuttingPlane } else { Trainer::Lbfgs });
        let recipe = Recipe {
            learner: self.learner.unwrap_or(usual).in_batch(self.batch),
            settings: self.settings.clone(),
            l1: self.l1,
            pairs: self.pairs.unwrap_or_default(),
            costs: None,
            stopping: Stopping { tolerance: self.tolerance, epochs: self.epochs },
            seed: self.seed.unwrap_or(1),
        };
        recipe.check(self.cost.is_some())?;
        if self.batch && recipe.learner != Algorithm::Batch(Trainer::Eg) {
            return Err(online::ignored(recipe.learner.name(), "batch"));
        }
        Ok(recipe)
    }
}

/// All that `tagger train` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    /// The labelled sequences.
    #[schemars(extend("positional" = true, "needed" = true))]
    file: Input,
    /// The pack. A name that ends in .h gets a C array, and one in .rs a Rust one.
    #[schemars(extend("value" = "MODEL", "product" = "pack", "replaces" = "model"))]
    output: Option<OutputPath>,
    /// Measure the accuracy on these held-out sequences.
    test: Option<Input>,
    #[serde(flatten)]
    options: Options,
    #[serde(flatten)]
    reading: Reading,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        client.watcher.begin("reading");
        let document = Document::read(&self.file, &self.reading)?;
        let test = self.test.map(|file| Document::read(&file, &self.reading)).transpose()?;
        client.watcher.begin("epochs");
        let mut result = train(document, test.as_ref(), &self.options, client.watcher)?;
        if let Some(text) = &mut result.trained.stopped_short {
            *text = spell(text, client.spelling);
        }
        let file = self.output.map(|path| {
            pack::file(&path, &result.trained.pack, &[("LABELS", result.labels.len())])
        });
        if file.is_none() && test.is_none() {
            result.notes.push(Note::remark("the tagger is not kept; <option:output> saves it"));
        }
        Ok(client.reply(result, Vec::new(), Vec::from_iter(file)))
    }
}

impl Outcome for Training {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        draw::tagger::training(screen, self);
    }

    fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        matches!(option, "model" | "pack").then(|| Ok(self.trained.pack.clone()))
    }
}
