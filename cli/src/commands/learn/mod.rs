//! `rankle learn`.
//!
//! A trainer takes the options that it heeds out of [`Args`], and then calls [`Args::finish`], so
//! that an option which nothing heeds is an error before any work is done.

mod describe;
mod dominance;
mod likelihood;
pub mod margin;
mod online;
pub mod settings;
mod speakers;
mod words;

pub use describe::describe_fit;

use crate::arguments::{self, Source, finite};
use crate::output::{Answer, note};
use clap::builder::PossibleValuesParser;
use rankle::learn::Value;
use rankle::learn::ranking::Gla;
use rankle::{Start, Theory};
use rankle_host::dataset::StoredGrammar;
use rankle_host::fit::Fit;
use rankle_host::online::{Checkpoint, Online};
use rankle_host::predict::Prediction;
use rankle_host::{Dataset, Error, Result, files};
use serde::Serialize;
use settings::Settings;
use std::path::PathBuf;

/// Learn a grammar from the data, and show how well it fits
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Command {
    #[command(flatten)]
    learn: Args,
    /// Save the learner, for `--model` and `pack`
    #[arg(short, long, value_name = "SNAPSHOT", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Write the grammar as text, to edit by hand and use again with `--grammar`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    grammar_out: Option<PathBuf>,
    /// List every form beside its prediction, however many there are
    #[arg(long, help_heading = "Output")]
    all: bool,
}

const EXAMPLES: &str = "\
Examples:
  rankle learn finnish.tsv
  rankle learn finnish.tsv --theory maxent --sigma2 100
  rankle learn npa.OTGrammar --observed npa.PairDistribution --learner gla --schedule 1000:1:2,9000:0.1:2
  rankle learn more.tsv --model fitted.snapshot -o fitted.snapshot";

/// The learners that see all the data at once.
const BATCH: [&str; 6] =
    ["lbfgs", "stochastic-ml", "boosting", "cutting-plane", "smo", "extragradient"];

/// What to learn from, and how.
#[derive(Clone, clap::Args, Serialize)]
#[group(id = "learning")]
#[serde(rename_all = "kebab-case")]
pub struct Args {
    #[command(flatten)]
    #[serde(skip)]
    pub source: Source,
    /// The learner [default: mrcd if each input has one output, gla if outputs vary, lbfgs under
    /// MaxEnt]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(rankle_host::online::names().into_iter().chain(BATCH)))]
    #[serde(skip)]
    pub learner: Option<String>,
    /// The starting value of each constraint, in file order
    #[arg(long, value_name = "V,V,...", value_delimiter = ',', value_parser = finite, allow_hyphen_values = true)]
    pub values: Option<Vec<f64>>,
    /// Go on with the learner in this snapshot
    #[arg(long, value_name = "SNAPSHOT", conflicts_with_all = ["values", "grammar"])]
    pub model: Option<PathBuf>,
    /// A constraint that has another name in the snapshot
    #[arg(long, value_name = "OLD=NEW", value_parser = arguments::rename, requires = "model", conflicts_with_all = ["values", "grammar"])]
    pub rename: Vec<(String, String)>,
    /// How many examples to draw from the frequencies
    #[arg(long, value_name = "N", conflicts_with_all = ["in_order", "epochs"])]
    pub data: Option<u64>,
    /// Present the examples in file order, each as often as its frequency says
    #[arg(long)]
    pub in_order: bool,
    /// How many times to go through the file in order
    #[arg(long, value_name = "N")]
    pub epochs: Option<u64>,
    /// Estimate the fitted probabilities from this many draws for each tableau
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub samples: Option<u32>,
    /// The seed of all draws [default: 1; a snapshot has its own generator]
    #[arg(long)]
    #[serde(skip)]
    pub seed: Option<u64>,
    #[command(flatten)]
    #[serde(skip)]
    pub settings: Settings,
    #[command(flatten)]
    #[serde(flatten)]
    pub likelihood: likelihood::Args,
    #[command(flatten)]
    #[serde(flatten)]
    pub margin: margin::Args,
    #[command(flatten)]
    #[serde(flatten)]
    pub words: words::Args,
    #[command(flatten)]
    #[serde(skip)]
    pub speakers: speakers::Args,
    #[command(flatten)]
    #[serde(skip)]
    pub dominance: dominance::Args,
}

/// What a trainer arrived at.
pub struct Trained {
    pub learner: String,
    /// The learner itself or, after a batch trainer, an online one that starts from its result.
    pub model: Box<dyn Online>,
    pub values: Vec<f64>,
    pub prediction: Prediction,
    /// The learning curve of an online learner. It is empty after a batch trainer.
    pub curve: Vec<Checkpoint>,
    pub objective: Option<f64>,
    pub gap: Option<f64>,
    /// The time that preparing and learning took.
    pub seconds: f64,
}

/// A dataset, what was learnt from it, and how well that fits.
pub struct Learnt {
    pub dataset: Dataset,
    pub trained: Trained,
    pub fit: Fit,
}

impl Learnt {
    /// The grammar, as a file holds it.
    pub fn grammar(&self) -> StoredGrammar {
        let (about, values) = (self.trained.model.about(), self.trained.model.values());
        let mut grammar = StoredGrammar {
            theory: about.theory,
            noise: Some(about.noise),
            values,
            ..StoredGrammar::default()
        };
        if let Some((gla, Ok((factors, fixed)))) =
            self.trained.model.typed::<Gla>().map(|gla| (gla, gla.given()))
        {
            (grammar.leak, grammar.fixed) = (gla.method().leak, fixed.to_vec());
            if factors.iter().any(|&factor| factor != 1.0) {
                grammar.factors = factors.to_vec();
            }
        }
        grammar
    }
}

impl Args {
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }

    /// Lets the learner in `--model` see no examples, unless the options ask for some.
    pub fn leave_model_as_saved(&mut self) {
        let goes_on = self.in_order || self.epochs.is_some() || self.settings.schedule.is_some();
        if self.model.is_some() && !goes_on {
            self.data.get_or_insert(0);
        }
    }

    /// Takes `--values`.
    pub fn take_start(&mut self, dataset: &Dataset) -> Result<Option<Vec<f32>>> {
        self.values.take().map(|values| arguments::values(&values, dataset)).transpose()
    }

    /// Takes `--theory`, which must be `theory` if it was given.
    pub fn take_theory(&mut self, learner: &str, theory: Theory) -> Result<()> {
        match self
            .settings
            .theory
            .take()
            .filter(|given| given != rankle::learn::Choice::name(theory))
        {
            Some(other) => Err(Error::usage(
                format!("{learner} cannot learn under --theory {other}"),
                "leave out --theory or --learner",
            )),
            None => Ok(()),
        }
    }

    /// Fails if an option is left that `learner` has not taken.
    pub fn finish(&self, learner: &str) -> Result<()> {
        match settings::given(self).keys().next().cloned().or_else(|| self.settings.first_name()) {
            Some(option) => Err(Error::usage(
                format!("{learner} would ignore --{option}"),
                "leave it out, or pick another --learner",
            )),
            None => Ok(()),
        }
    }

    /// The learner that was named, or else one that suits the data and the options.
    fn choose(&self, dataset: &Dataset) -> String {
        if let Some(learner) = &self.learner {
            return learner.clone();
        }
        let Settings { plasticity, schedule, noise, rule, parse, spreading, leak, loss, .. } =
            &self.settings;
        let gradual = [plasticity, noise, spreading, leak].iter().any(|option| option.is_some())
            || schedule.is_some()
            || rule.is_some()
            || parse.is_some();
        let stored = dataset.stored.as_ref();
        let theory = self.settings.theory().or(stored.map(|stored| stored.theory));
        let online = self.data.is_some() || self.in_order || self.epochs.is_some();
        let (hidden, varies) = (dataset.has_hidden_structure(), dataset.varies());
        let (learner, reason) = match theory {
            _ if gradual => ("gla", "the options are its own"),
            _ if has_fixed_rankings(dataset) => ("gla", "it keeps the file's fixed rankings"),
            _ if matches!(loss.as_deref(), Some("margin" | "slack")) => {
                ("cutting-plane", "it minimises that loss")
            }
            _ if loss.is_some() => ("lbfgs", "it minimises that loss"),
            Some(Theory::Maxent) if online && hidden => {
                ("pool", "it learns MaxEnt online from overt forms")
            }
            Some(Theory::Maxent) if online => ("sga", "it learns MaxEnt online"),
            Some(Theory::Maxent) => ("lbfgs", "the theory is MaxEnt"),
            Some(theory) if theory != Theory::Ot => ("gla", "it learns under that theory"),
            None if hidden && varies => (
                if online { "pool" } else { "lbfgs" },
                "some forms have several parses, and some inputs several outputs",
            ),
            _ if varies => ("gla", "some inputs have several outputs"),
            _ if hidden => ("inconsistency", "some forms have several parses"),
            _ => ("mrcd", "each input has one output"),
        };
        note(format!("learning with {learner}, since {reason}"));
        learner.to_owned()
    }
}

fn has_fixed_rankings(dataset: &Dataset) -> bool {
    dataset.stored.as_ref().is_some_and(|stored| !stored.fixed.is_empty())
}

/// The online learner `name`, starting from the values that a batch trainer found.
pub fn model_at(
    name: &str,
    settings: &[(&str, Value<'_>)],
    values: &[f64],
) -> Result<Box<dyn Online>> {
    let values: Vec<f32> = values.iter().map(|&value| value as f32).collect();
    rankle_host::online::begin(name, settings, Start::at(&values))
}

/// Trains on the tableaux of `dataset`.
fn train(args: &mut Args, dataset: &Dataset) -> Result<Trained> {
    dataset.require_data().map_err(|error| error.in_file(&args.source.file))?;
    if let (Some(_), None, Some(stored)) = (&args.source.grammar, &args.values, &dataset.stored) {
        args.values = Some(stored.values.iter().map(|&value| value.into()).collect());
    }
    if args.model.is_some()
        && !args.learner.as_deref().is_some_and(|learner| BATCH.contains(&learner))
    {
        return online::train(args, None, dataset);
    }
    let learner = args.choose(dataset);
    if learner != "gla" && has_fixed_rankings(dataset) {
        note(format!("{learner} does not keep the file's fixed rankings; gla does"));
    }
    if let Some(trained) = margin::train(args, &learner, dataset)? {
        return Ok(trained);
    }
    likelihood::train(args, &learner, dataset)?
        .map_or_else(|| online::train(args, Some(&learner), dataset), Ok)
}

/// Reads and learns.
pub fn learn(mut args: Args) -> Result<Learnt> {
    if let Some(learnt) = words::learn(&mut args)? {
        return Ok(learnt);
    }
    let dataset = args.source.read()?;
    let trained = train(&mut args, &dataset)?;
    Ok(Learnt { fit: Fit::new(&dataset, &trained.prediction.probabilities), dataset, trained })
}

/// Tells how far the fit can be trusted, and runs the analyses that the options ask for.
pub fn analyse(answer: &mut Answer, args: &Args, learnt: &mut Learnt) -> Result<()> {
    describe::doubt(learnt).into_iter().for_each(note);
    likelihood::describe(answer, args, learnt)?;
    dominance::describe(answer, args, learnt)?;
    speakers::describe(answer, args, learnt)
}

pub fn run(command: Command, answer: &mut Answer) -> Result<()> {
    let args = command.learn;
    let mut learnt = learn(args.clone())?;
    describe::describe(answer, &learnt, command.all);
    analyse(answer, &args, &mut learnt)?;
    if let Some(output) = &command.output {
        let snapshot = learnt.trained.model.save(&learnt.dataset.names().as_slice())?;
        files::replace(output, &snapshot)?;
    }
    if let Some(output) = &command.grammar_out {
        let text = files::grammar::write(&learnt.grammar(), &learnt.dataset);
        files::replace(output, text)?;
    }
    Ok(())
}
