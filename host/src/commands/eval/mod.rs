//! `eval`: the winners and probabilities under a given grammar.

mod serial;

pub use serial::eval_serial;

use super::{Derived, Values, derivations};
use crate::door::{self, Client, Outcome, Reply};
use crate::paper::{self, Output};
use crate::screen::Screen;
use crate::tableaux::{Selection, Tableaux, by_typed_grammar};
use rankle::grammar::ranking;
use rankle::learn::Choice;
use rankle::{Grammar, Theory};
use rankle_data::choice::{NameOf, by_name};
use rankle_data::dataset::StoredGrammar;
use rankle_data::files::{Line, Loaded};
use rankle_data::message::counted;
use rankle_data::source::Source;
use rankle_data::{Dataset, Error, Input, Note, OutputFile, OutputPath, Result, Watcher, notation};
use rankle_learn::fit::Fit;
use rankle_learn::online::{self, Model, Online};
use rankle_learn::predict;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The difference in ranking value between adjacent strata.
const STRATUM_GAP: f32 = 10.0;

/// Which grammar to evaluate, and how.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// Strata from the top, as in "A >> B, C >> D". Constraints that it leaves out come last.
    #[schemars(extend("heading" = "Options", "format" = "ranking", "conflicts" = "values model grammar"))]
    pub ranking: Option<String>,
    /// A ranking value or weight for each constraint, in file order.
    #[schemars(extend("conflicts" = "model grammar"))]
    pub values: Option<Values>,
    /// A snapshot that `learn` or a device saved.
    #[schemars(extend("value" = "SNAPSHOT", "conflicts" = "grammar"))]
    pub model: Option<Input>,
    /// Match the constraint OLD in the snapshot to NEW in the file.
    #[schemars(extend("value" = "OLD=NEW", "requires" = "model"))]
    pub rename: Vec<(String, String)>,
    /// How the values pick a winner [default: the theory of the model or the file, else ot]
    #[serde(deserialize_with = "by_name")]
    #[schemars(with = "NameOf<Theory>", extend("value" = "THEORY"))]
    pub theory: Option<Theory>,
    /// The standard deviation of the evaluation noise [default: that of the model, else none]
    #[schemars(range(min = 0), extend("value" = "SD"))]
    pub noise: Option<f64>,
    /// Estimate the probabilities from this many draws for each tableau.
    #[schemars(range(min = 1))]
    pub samples: Option<u32>,
    /// Draw only N candidates of each tableau: the winners, and then the most harmonic.
    #[schemars(range(min = 1))]
    pub best: Option<usize>,
    /// Say under each tableau why each loser loses.
    pub why: bool,
    /// The seed of the draws [default: 1]
    pub seed: Option<u64>,
    /// Write the tableaux to a file that ends in .tex (LaTeX), .docx (Word), .html, .svg or .csv; repeat it for more.
    #[serde(rename = "output")]
    #[schemars(extend("heading" = "Output", "value" = "OUT"))]
    pub outputs: Vec<OutputPath>,
    /// What to show.
    #[serde(flatten)]
    pub selection: Selection,
}

/// What a grammar makes of a dataset.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluated {
    /// The time that preparing and evaluating took.
    pub seconds: f64,
    /// The name of the theory.
    pub theory: &'static str,
    /// The evaluation noise.
    pub noise: f32,
    /// The value of each constraint.
    pub values: Vec<f32>,
    /// The Monte Carlo sample size for each tableau, or `None` if all probabilities are exact.
    pub samples: Option<u32>,
    /// The tableaux, with their winners and probabilities.
    #[serde(flatten)]
    pub tableaux: Tableaux,
    /// How the predicted probabilities fit the observed frequencies, if there are data.
    #[serde(flatten)]
    pub fit: Option<Fit>,
    /// Under serial rules, the derivation of each word. `tableaux` then has their steps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub derivations: Vec<Derived>,
    /// Remarks and doubts.
    pub notes: Vec<Note>,
    /// The files that the options asked for.
    #[serde(skip)]
    pub files: Vec<OutputFile>,
    /// The candidate on each line of the file, for an editor. Only the command fills it in.
    #[serde(skip)]
    pub lines: Vec<Line>,
}

/// Evaluates every tableau.
pub fn eval(dataset: &Dataset, options: &Options, watcher: Watcher<'_>) -> Result<Evaluated> {
    evaluate(dataset, Vec::new(), options, watcher)
}

/// [`eval`], with a caption above each tableau unless `captions` is empty.
fn evaluate(
    dataset: &Dataset,
    captions: Vec<String>,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Evaluated> {
    let Options { theory, samples, best, why, .. } = *options;
    let (noise, seed) = (options.noise.map(|noise| noise as f32), options.seed.unwrap_or(1));
    let outputs = Output::of(&options.outputs, Output::OF_TABLEAUX)?;
    let mut notes = Vec::new();
    let (given, learner) = resolve(dataset, options, &mut notes)?;
    // If the options override the theory or the noise, use only the snapshot's values, not its learner.
    let learner = learner.filter(|_| theory.is_none() && noise.is_none());
    let (theory, noise) = (theory.unwrap_or(given.theory), noise.or(given.noise).unwrap_or(0.0));
    let grammar = Grammar::new(theory, &given.values)?.with_noise(noise)?;

    let (mut dataset, stopwatch) = (dataset.clone(), watcher.stopwatch());
    let prediction = match &learner {
        Some(learner) => {
            dataset.list_likeliest(&grammar)?;
            predict::by_learner(&dataset, &**learner, samples, seed, watcher)?
        }
        None => by_typed_grammar(&mut dataset, &grammar, samples, seed, watcher)?,
    };
    let (seconds, samples) = (stopwatch.seconds(), prediction.samples);
    let fit = (!dataset.data.is_empty()).then(|| Fit::new(&dataset, &prediction.probabilities));
    let is_grammar = learner.is_none_or(|learner| learner.about().is_grammar);
    let tableaux =
        Tableaux::evaluated(dataset, grammar, is_grammar, prediction)?.captioned(captions);
    let tableaux = tableaux.showing(&Selection { best, why, ..options.selection.clone() })?;
    let files = paper::tableaux_files(&tableaux, &outputs)?;
    notes.extend(tableaux.doubts());
    let (theory, values) = (theory.name(), given.values);
    Ok(Evaluated {
        seconds,
        theory,
        noise,
        values,
        samples,
        tableaux,
        fit,
        derivations: Vec::new(),
        notes,
        files,
        lines: Vec::new(),
    })
}

/// The grammar that was given and, if it came from a snapshot, its learner.
fn resolve(
    dataset: &Dataset,
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<(StoredGrammar, Option<Box<dyn Online>>)> {
    let grammar = match (&options.ranking, &options.values, &options.model) {
        (None, None, None) => dataset.stored.clone().ok_or_else(|| {
            Error::usage(
                "the file holds no grammar to evaluate",
                "give <option:ranking>, <option:values>, <option:grammar> or <option:model>",
            )
        })?,
        (None, Some(values), _) => StoredGrammar {
            values: online::values(&values.in_order(dataset)?, dataset)?,
            ..dataset.stored.clone().unwrap_or_default()
        },
        (Some(ranking), ..) => {
            let theory = options.theory.unwrap_or(Theory::Ot);
            let values = ranking_values(ranking, dataset, notes)?;
            let values =
                if theory == Theory::Ot { values } else { weights(&values, theory, dataset)? };
            StoredGrammar { theory, values, ..StoredGrammar::default() }
        }
        (None, None, Some(file)) => {
            let model = Model::read(file, options.rename.clone())?;
            let (learner, changes) = model.resume_complete(&dataset.names())?;
            notes.extend(changes);
            let (about, values) = (learner.about(), learner.values());
            let (theory, noise) = (about.theory, Some(about.noise));
            let grammar = StoredGrammar { theory, noise, values, ..StoredGrammar::default() };
            return Ok((grammar, Some(learner)));
        }
    };
    Ok((grammar, None))
}

/// Parses `ranking` into ranking values: 100 for the top stratum, 90 for the next, and so on.
fn ranking_values(ranking: &str, dataset: &Dataset, notes: &mut Vec<Note>) -> Result<Vec<f32>> {
    let strata = notation::strata(ranking, dataset)?;
    let named = dataset.names().into_iter().zip(&strata);
    let missing: Vec<&str> =
        named.filter_map(|(name, own)| own.is_none().then_some(name)).collect();
    if !missing.is_empty() {
        let missing = missing.join(", ");
        notes.push(Note::remark(format!("<option:ranking> leaves out {missing}: ranked last")));
    }
    let bottom = strata.iter().flatten().max().map_or(0, |last| last + 1);
    let value =
        |stratum: &Option<usize>| ranking::TOP - STRATUM_GAP * stratum.unwrap_or(bottom) as f32;
    Ok(strata.iter().map(value).collect())
}

/// Weights under which every tableau has the same winners as under the ranking `values`.
fn weights(values: &[f32], theory: Theory, dataset: &Dataset) -> Result<Vec<f32>> {
    let marks = || dataset.tableaux.iter().flat_map(|tableau| tableau.view().cells().iter());
    let are_counts = marks().all(|mark| mark >= 0.0 && mark.fract() == 0.0);
    let (most, mut weights) = (marks().fold(0.0, f32::max) as u32, vec![0.0; values.len()]);
    if are_counts
        && !theory.is_exponential()
        && ranking::to_weights(values, most, &mut weights).is_ok()
    {
        return Ok(weights);
    }
    Err(Error::usage(
        format!("no exact weights stand for this ranking under <option:theory={}>", theory.name()),
        "leave out <option:theory>, or give <option:values>; `rank` with <option:weights> finds small weights that fit the data",
    ))
}

/// All that `eval` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    options: Options,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        self.source.work_on_any(
            "evaluating",
            client.watcher,
            |Loaded { dataset, notes, lines, .. }, serial| {
                let mut evaluated = match &serial {
                    Some(serial) => eval_serial(serial, &dataset, &self.options, client.watcher),
                    None => eval(&dataset, &self.options, client.watcher),
                }?;
                let files = std::mem::take(&mut evaluated.files);
                Ok(client.reply(Evaluated { lines, ..evaluated }, notes, files))
            },
        )
    }
}

impl Outcome for Evaluated {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        crate::screen::tableaux::draw(screen, &self.tableaux);
        derivations::draw(screen, &self.derivations);
        if self.samples.is_some() || self.fit.is_some() {
            screen.gap();
        }
        if let Some(samples) = self.samples {
            let draws = counted(samples, "draw", "draws");
            screen.say(format!("Probabilities are estimated from {draws} for each tableau."));
        }
        if let Some(fit) = &self.fit {
            if self.tableaux.shown().len() < self.tableaux.dataset.tableaux.len() {
                screen.say("Over all the tableaux of the file:");
            }
            super::draw::learn::draw_fit(screen, fit);
        }
        screen.list_files();
    }
}
