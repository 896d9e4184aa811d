//! `rankle learn`.

mod draw;
mod groups;
pub mod settings;

pub use draw::{draw_findings, draw_fit};

use crate::arguments::{self, APriori, Kinds, Priors, Source, finite, grouping, positive};
use crate::output::Answer;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rankle_host::batch::CostTable;
use rankle_host::commands::learn::{self, Algorithm, Learnt, Options, Start};
use rankle_host::likelihood::mixed::Grouping;
use rankle_host::online::Model;
use rankle_host::{Dataset, Error, Result, files};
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
    /// Write each candidate's frequency, probability, harmony and marks: .csv, .tsv, .tex or .docx
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    predictions_out: Option<PathBuf>,
    /// Write each constraint's value, with any standard error: .csv, .tsv, .tex or .docx
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    weights_out: Option<PathBuf>,
    /// Write an online learner's values at a hundred points of each run: .csv or .tsv
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    curves_out: Option<PathBuf>,
    /// List every form beside its prediction, however many there are
    #[arg(long, help_heading = "Output")]
    all: bool,
}

const EXAMPLES: &str = "\
The settings' defaults are those of a device. Here gla follows a falling schedule unless it is given
a plasticity, and the file gives subgradient and eg their sizes.

Examples:
  rankle learn finnish.tsv
  rankle learn finnish.tsv --theory maxent --sigma2 100
  rankle learn speakers.tsv --theory maxent --weights-out weights.csv
  rankle learn vcvc.tsv --markedness-first --plasticity 0.1 --data 2000 --runs 100
  rankle learn npa.OTGrammar --observed npa.PairDistribution --learner gla --schedule 1000:1:2,9000:0.1:2
  rankle learn more.tsv --model fitted.snapshot -o fitted.snapshot";

/// What to learn from, and how.
#[derive(clap::Args)]
#[group(id = "learning")]
pub struct Args {
    #[command(flatten)]
    pub source: Source,
    /// The learner [default: mrcd if each input has one output, stochastic-ml if outputs vary, lbfgs
    /// under MaxEnt]
    #[arg(long, value_name = "NAME", value_parser = algorithm(), help_heading = "Learning")]
    learner: Option<Algorithm>,
    /// The starting value of each constraint, in file order
    #[arg(long, value_name = "V,V,...", value_delimiter = ',', value_parser = finite, allow_hyphen_values = true, help_heading = "Learning")]
    values: Option<Vec<f64>>,
    /// Go on with the learner in this snapshot
    #[arg(long, value_name = "SNAPSHOT", conflicts_with_all = ["values", "grammar"], help_heading = "Learning")]
    model: Option<PathBuf>,
    /// A constraint that has another name in the snapshot
    #[arg(long, value_name = "OLD=NEW", value_parser = arguments::rename, requires = "model", conflicts_with_all = ["values", "grammar"], help_heading = "Learning")]
    rename: Vec<(String, String)>,
    /// How many examples to draw from the frequencies
    #[arg(long, value_name = "N", conflicts_with_all = ["in_order", "epochs"], help_heading = "Learning")]
    data: Option<u64>,
    /// Present the examples in file order, each as often as its frequency says
    #[arg(long, help_heading = "Learning")]
    in_order: bool,
    /// How many times to go through the file in order
    #[arg(long, value_name = "N", help_heading = "Learning")]
    epochs: Option<u64>,
    /// Estimate the fitted probabilities from this many draws for each tableau
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Learning")]
    samples: Option<u32>,
    /// The seed of all draws [default: 1; a snapshot goes on with its own generator]
    #[arg(long, help_heading = "Learning")]
    seed: Option<u64>,
    #[command(flatten)]
    acquisition: Acquisition,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    likelihood: Likelihood,
    #[command(flatten)]
    margin: Margin,
    /// Adapt to each speaker in turn from the others' grammar, measure the gain, and pick the rate
    #[arg(long, value_name = "COLUMN", value_parser = ["speaker"], ignore_case = true, conflicts_with = "model", help_heading = "Speakers")]
    by: Option<String>,
    /// The rates to try [default: eight from 0.01 to 2]
    #[arg(long, value_name = "P,P,...", value_delimiter = ',', value_parser = positive, requires = "by", help_heading = "Speakers")]
    rates: Vec<f64>,
    /// Fit MaxEnt with a deviation for each speaker, each item or both, and learn their variances
    /// [default under MaxEnt: those that the data name]
    #[arg(long, value_name = "BY,...", value_delimiter = ',', value_parser = grouping(), ignore_case = true, help_heading = "Speakers")]
    random: Vec<Option<Grouping>>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Acquisition")]
#[command(group = clap::ArgGroup::new("biased").args(["markedness_first", "faithfulness", "kinds"]).multiple(true).conflicts_with_all(["values", "model", "grammar"]))]
struct Acquisition {
    /// Start markedness at M and faithfulness at F; --faithfulness and --kinds imply it [default:
    /// 100,50 for a ranking and 10,1 for weights]
    #[arg(long, value_name = "M,F", num_args = 0..=1, require_equals = true, value_delimiter = ',', value_parser = finite)]
    markedness_first: Option<Vec<f64>>,
    #[command(flatten)]
    kinds: Kinds,
    #[command(flatten)]
    a_priori: APriori,
    /// Learn N times, each with the next seed, and sum the runs up
    #[arg(long, value_name = "N")]
    runs: Option<u32>,
}

impl Acquisition {
    /// The start with markedness above faithfulness, if it was asked for.
    fn start(&self, dataset: &Dataset) -> Result<Option<Start>> {
        let levels = match self.markedness_first.as_deref() {
            None | Some([]) => None,
            Some(&[markedness, faithfulness]) => Some([markedness, faithfulness]),
            Some(_) => {
                let cause = "<option:markedness-first> takes two values";
                return Err(Error::usage(cause, "write them as in --markedness-first=100,0"));
            }
        };
        let faithful = self.kinds.read(dataset)?;
        let is_asked = self.markedness_first.is_some() || faithful.is_some();
        Ok(is_asked.then(|| Start::MarkednessFirst(faithful.unwrap_or_default(), levels)))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Likelihood")]
struct Likelihood {
    #[command(flatten)]
    priors: Priors,
    /// lbfgs: choose the prior's variance by cross-validation, among these [default: the powers of
    /// ten from 0.01 to 100000]
    #[arg(long, value_name = "V,V,...", num_args = 0..=1, require_equals = true, value_delimiter = ',', value_parser = positive, conflicts_with_all = ["sigma2", "c"])]
    cross_validate: Option<Vec<f64>>,
    /// The folds of cross-validation [default: 5]
    #[arg(long, value_name = "K", requires = "cross_validate")]
    folds: Option<usize>,
    /// Also score the grammar on the data of this file: tableaux or, with --rules, words
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Large margins")]
struct Margin {
    /// A table of costs: a header of predicted outputs, then a row for each right one [default: 1
    /// for each error]
    #[arg(long, value_name = "FILE")]
    cost: Option<PathBuf>,
    /// eg: step on all examples at once
    #[arg(long)]
    batch: bool,
    /// Stop when the objective is within this share of its minimum [default: 0.00009 for lbfgs,
    /// cutting-plane and smo, else 0.009]
    #[arg(long, value_name = "SHARE", value_parser = positive, allow_negative_numbers = true)]
    tolerance: Option<f64>,
}

fn algorithm() -> impl TypedValueParser<Value = Algorithm> {
    PossibleValuesParser::new(Algorithm::all().map(Algorithm::name))
        .try_map(|name| Algorithm::named(&name).ok_or("unknown"))
}

impl Args {
    pub fn options(&self, dataset: &Dataset) -> Result<Options> {
        let Self { likelihood, margin, acquisition, .. } = self;
        let start = match (&self.model, &self.values, &self.source.grammar) {
            (Some(file), ..) => Start::Model(Model::read(file, self.rename.clone())?),
            (_, Some(values), _) => Start::Values(values.clone()),
            (.., Some(_)) => Start::Stored,
            _ => acquisition.start(dataset)?.unwrap_or_default(),
        };
        Ok(Options {
            learner: self.learner,
            settings: self.settings.0.clone(),
            start,
            data: self.data,
            in_order: self.in_order,
            epochs: self.epochs,
            samples: self.samples,
            seed: self.seed,
            priors: likelihood.priors.to_host(),
            cross_validate: likelihood.cross_validate.clone(),
            folds: likelihood.folds,
            test: likelihood.test.as_ref().map(|file| self.source.to_host().with_data(file)),
            cost: margin.cost.as_deref().map(CostTable::read).transpose()?,
            batch: margin.batch,
            tolerance: margin.tolerance,
            by_speaker: self.by.as_ref().map(|_| self.rates.clone()),
            random: (!self.random.is_empty())
                .then(|| self.random.iter().flatten().copied().collect()),
            a_priori: acquisition.a_priori.read(dataset)?,
            runs: acquisition.runs,
        })
    }
}

pub fn run(command: Command, answer: &mut Answer) -> Result<()> {
    let source = &command.learn.source;
    let files::Loaded { dataset, notes, .. } = source.read()?;
    let options = command.learn.options(&dataset)?;
    let mut learnt =
        source.work("learning", |watcher| learn::learn(&dataset, &options, watcher))?;
    learnt.notes.splice(..0, notes);
    command.curves_out.iter().try_for_each(|out| learnt.write_curves(out))?;
    command.weights_out.iter().try_for_each(|out| learnt.write_weights(out))?;
    command.predictions_out.iter().try_for_each(|out| learnt.write_predictions(out))?;
    if let Some(output) = &command.output {
        files::replace(output, learnt.snapshot()?)?;
    }
    if let Some(output) = &command.grammar_out {
        let text = files::grammar::write(&learnt.grammar(), &learnt.tableaux.dataset);
        files::replace_table(output, &text)?;
    }
    let draw = |answer: &mut Answer, learnt: &Learnt| draw::draw(answer, learnt, command.all);
    answer.give(learnt, |learnt| &mut learnt.notes, draw);
    Ok(())
}
