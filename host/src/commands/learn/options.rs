//! The options of `learn`, as a user gives them.

use super::{Algorithm, Settings};
use crate::commands::{Values, options};
use rankle_data::Input;
use rankle_data::source::Source;
use rankle_learn::likelihood::Priors;
use rankle_learn::likelihood::mixed::Grouping;
use schemars::JsonSchema;
use serde::Deserialize;

/// How to learn. An option that the learner would ignore is an error.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// The learner [default: mrcd if each input has one output, stochastic-ml if outputs vary, lbfgs
    /// under MaxEnt]
    #[schemars(extend("heading" = "Learning"))]
    pub learner: Option<Algorithm>,
    /// The starting value of each constraint, in file order.
    pub values: Option<Values>,
    /// Go on with the learner in this snapshot.
    #[schemars(extend("value" = "SNAPSHOT", "conflicts" = "values grammar"))]
    pub model: Option<Input>,
    /// Match the constraint OLD in the snapshot to NEW in the file.
    #[schemars(extend("value" = "OLD=NEW", "requires" = "model"))]
    pub rename: Vec<(String, String)>,
    /// How many examples an online learner draws from the file.
    #[schemars(extend("conflicts" = "in-order epochs"))]
    pub data: Option<u64>,
    /// Present the examples in file order, each as often as its frequency says.
    pub in_order: bool,
    /// How many times to go through the file in order.
    pub epochs: Option<u64>,
    /// Follow an online learner through its first N examples, one by one.
    #[schemars(range(min = 1, max = 10_000))]
    pub trace: Option<u64>,
    /// Estimate the fitted probabilities from this many draws for each tableau.
    #[schemars(range(min = 1))]
    pub samples: Option<u32>,
    /// The seed of all draws [default: 1; a snapshot goes on with its own generator]
    pub seed: Option<u64>,
    /// Start markedness at M and faithfulness at F; <option:faithfulness> and <option:kinds> imply it
    /// [default: 100,50 for a ranking and 10,1 for weights]
    #[schemars(extend("heading" = "Acquisition", "value" = "M,F", "bare" = true))]
    #[schemars(extend("conflicts" = "values model grammar"))]
    pub markedness_first: Option<Vec<f64>>,
    /// The faithfulness constraints [default: those whose names start with Ident, Max, Dep and the like]
    #[schemars(extend("format" = "names", "conflicts" = "kinds values model grammar"))]
    pub faithfulness: Option<String>,
    /// A table that gives constraints the kind M or F.
    #[schemars(extend("conflicts" = "values model grammar"))]
    pub kinds: Option<Input>,
    /// Rankings that are fixed in advance: lines such as `A >> B`, or OTSoft's table.
    pub a_priori: Option<Input>,
    /// Learn N times with successive seeds, and give means and standard deviations.
    pub runs: Option<u32>,
    /// The learner's settings, the theory among them.
    #[serde(flatten)]
    pub settings: Settings,
    /// What MaxEnt weights are believed to be before the data are seen.
    #[serde(flatten)]
    pub priors: Priors,
    /// lbfgs: choose the prior's variance by cross-validation, among these [default: the powers of ten
    /// from 0.01 to 100000]
    #[schemars(extend("value" = "V,V,...", "bare" = true, "exclusiveMinimum" = 0, "conflicts" = "sigma2 c"))]
    pub cross_validate: Option<Vec<f64>>,
    /// The folds of cross-validation [default: 5]
    #[schemars(extend("value" = "K", "requires" = "cross-validate"))]
    pub folds: Option<usize>,
    /// Also score the grammar on the data of this file: tableaux or, with <option:rules>, words.
    #[serde(deserialize_with = "test_file")]
    #[schemars(with = "Input")]
    pub test: Option<Source>,
    /// A table of costs: a header of predicted outputs, then a row for each right one [default: 1 for
    /// each error]
    #[schemars(extend("heading" = "Large margins"))]
    pub cost: Option<Input>,
    /// eg: step on all examples at once.
    pub batch: bool,
    /// Stop when the objective is within this share of its minimum [default: 0.00009 for lbfgs,
    /// cutting-plane and smo, else 0.009]
    #[schemars(extend("value" = "SHARE", "exclusiveMinimum" = 0))]
    pub tolerance: Option<f64>,
    /// Adapt to each speaker in turn from the others' grammar, measure the gain, and pick the rate.
    #[schemars(extend("heading" = "Speakers", "value" = "COLUMN", "enum" = ["speaker"], "conflicts" = "model"))]
    pub by: Option<String>,
    /// The rates to try [default: eight from 0.01 to 2]
    #[schemars(extend("value" = "P,P,...", "exclusiveMinimum" = 0, "requires" = "by"))]
    pub rates: Vec<f64>,
    /// Fit MaxEnt with a deviation for each speaker, each item or both, and learn their variances
    /// [default under MaxEnt: those that the data name]
    #[serde(deserialize_with = "options::groupings")]
    #[schemars(schema_with = "options::groupings_schema", extend("value" = "BY,..."))]
    pub random: Option<Vec<Grouping>>,
    /// Whether to start from the dataset's stored grammar, even if that is under another theory.
    #[serde(skip)]
    pub starts_from_stored: bool,
}

fn test_file<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Option<Source>, D::Error> {
    Ok(Some(Source::new(Input::deserialize(deserializer)?)))
}

impl Options {
    /// Adapts the options to `source`: the test file is read with its settings, and if it names a
    /// grammar file, learning starts from that grammar.
    pub(crate) fn beside(self, source: &Source) -> Self {
        let test = self.test.as_ref().map(|test| source.with_data(&test.file));
        Self { test, starts_from_stored: source.grammar.is_some(), ..self }
    }

    /// Sets `data` to 0 if there is a `model`, unless the options ask for examples to be presented.
    pub fn leave_model_as_saved(&mut self) {
        if self.model.is_some() && !self.presents_examples() {
            self.data = Some(0);
        }
    }

    /// Whether the options say how many examples an online learner is to see.
    pub(super) fn presents_examples(&self) -> bool {
        self.data.or(self.epochs).or(self.trace).is_some()
            || self.in_order
            || self.settings.has("schedule")
    }
}
