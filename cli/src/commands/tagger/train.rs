//! `rankle tagger train`.

use crate::arguments::{self, choice, positive};
use crate::commands::learn::margin;
use crate::commands::pack;
use crate::output::{Answer, counted, note, number, with_progress};
use rankle::learn::{Choice, Value};
use rankle::store::Pack;
use rankle::structure::Loss;
use rankle::structure::chain::Tagger;
use rankle_host::batch::Stopping;
use rankle_host::tagger::{self, Accuracy, Corpus, Recipe, Sequences, Trained};
use rankle_host::{Error, Result, files, online};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// Train a tagger, and put it in a pack
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The labelled sequences
    file: PathBuf,
    /// The pack. A name that ends in .h gets a C array
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Measure the accuracy on these held-out sequences
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// The learner [default: lbfgs, which trains a CRF; cutting-plane for a loss with costs]
    #[arg(long, value_name = "NAME", value_parser = LEARNERS)]
    learner: Option<String>,
    /// The loss to minimise [default: log for lbfgs, exp for boosting, else margin]
    #[arg(long, value_parser = choice::<Loss>())]
    loss: Option<Loss>,
    /// The weight of the regulariser: twice CRFsuite's c2 [default: 1]
    #[arg(long, value_name = "C", value_parser = positive, allow_negative_numbers = true)]
    c: Option<f64>,
    /// The most passes over the data [default: 10 for a learner without an objective]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    epochs: Option<u64>,
    /// mira: how many of the best outputs an update heeds
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    k: Option<u32>,
    /// perceptron, sga, subgradient: the size of a step
    #[arg(long, value_name = "P", value_parser = positive, allow_negative_numbers = true)]
    plasticity: Option<f64>,
    /// Any other setting of an online learner, such as average=0
    #[arg(long, value_name = "NAME=VALUE", value_parser = arguments::rename)]
    set: Vec<(String, String)>,
    /// The seed of the order in which an online learner meets the sequences
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    margin: margin::Args,
}

const LEARNERS: [&str; 13] = [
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
];

const EXAMPLES: &str = "\
Examples:
  rankle tagger train train.txt --test test.txt -o stress.pack
  rankle tagger train train.txt --learner perceptron --epochs 5 -o stress.h";

pub fn run(mut args: Args, answer: &mut Answer) -> Result<()> {
    let has_costs = args.loss.map_or(args.margin.cost.is_some(), Loss::has_cost);
    let learner =
        args.learner.as_deref().unwrap_or(if has_costs { "cutting-plane" } else { "lbfgs" });
    let trainer = args.margin.take_trainer(learner);
    let loss = trainer.map_or(Ok(args.loss), |trainer| trainer.loss(args.loss).map(Some))?;
    let numbers = [("k", args.k.map(f64::from)), ("plasticity", args.plasticity)];
    let numbers =
        numbers.into_iter().filter_map(|(name, number)| Some((name, Value::Number(number?))));
    let others = args.set.iter().map(|(name, value)| {
        (name.as_str(), value.parse().map_or(Value::Word(value), Value::Number))
    });
    let settings: Vec<_> = numbers.chain(others).collect();
    let ignored = match trainer {
        _ if args.margin.batch => Some("batch"),
        Some(_) => settings.first().map(|&(name, _)| name),
        None => {
            args.margin.tolerance.filter(|_| !online::takes(learner, "loss")).map(|_| "tolerance")
        }
    };
    if let Some(option) = ignored {
        let cause = format!("{learner} would ignore --{option}");
        return Err(Error::usage(cause, "leave it out, or pick another --learner"));
    }
    let table = args.margin.take_table(learner, loss)?;

    let corpus = Corpus::read(&args.file)?;
    let test =
        args.test.as_deref().map(|path| held_out(path).map(|text| (path, text))).transpose()?;
    let costs = table.map(|table| table.matrix(&corpus.labels())).transpose()?;
    let stopping = Stopping { tolerance: args.margin.tolerance, epochs: args.epochs };
    let recipe = Recipe {
        learner,
        trainer,
        loss,
        c: args.c,
        costs: costs.as_deref(),
        stopping,
        settings: &settings,
        seed: args.seed,
    };
    let began = Instant::now();
    let trained = with_progress("epochs", |watcher| tagger::train(&corpus, &recipe, watcher));
    let trained =
        trained.map_err(|error| if error.is_usage { error } else { error.in_file(&args.file) })?;
    describe(answer, &corpus, &recipe, &trained, began.elapsed().as_secs_f64());

    let bytes = corpus.pack(&trained.weights)?;
    answer.set("bytes", &bytes.len());
    if let Some(output) = &args.output {
        pack::write(output, &bytes, &[("LABELS", corpus.labels().len())])?;
        answer.say(format!("{}: {}.", output.display(), counted(bytes.len(), "byte", "bytes")));
    } else if test.is_none() {
        note("the tagger is not kept; -o MODEL saves it");
    }
    if let Some((path, text)) = test {
        let tagger = Tagger::open(&Pack::open(&bytes)?)?;
        let accuracy = Accuracy::measure(&tagger, &text, |_, _| Ok(()));
        super::describe(answer, &tagger, &accuracy.map_err(|error| error.in_file(path))?);
    }
    Ok(())
}

/// The text of a test file, checked now so that a fault in it wastes no training.
fn held_out(path: &Path) -> Result<String> {
    let text = files::read_text(path)?;
    Sequences::check(&text).map_err(|error| error.in_file(path))?;
    Ok(text)
}

fn describe(
    answer: &mut Answer,
    corpus: &Corpus,
    recipe: &Recipe<'_>,
    trained: &Trained,
    seconds: f64,
) {
    answer.set("learner", recipe.learner);
    answer.set("labels", &corpus.labels());
    answer.set("weights", &corpus.weights());
    answer.set("epochs", &trained.epochs);
    answer.set("seconds", &seconds);
    answer.set("objective", &trained.objective);
    answer.set("gap", &trained.gap);
    answer.set("stopped_short", &trained.stopped_short);
    trained.stopped_short.iter().for_each(note);

    let loss = recipe.loss.map_or(String::new(), |loss| format!(" on the {} loss", loss.name()));
    answer.heading(format!(
        "{}{loss}: {} in {seconds:.2} s",
        recipe.learner,
        counted(trained.epochs, "epoch", "epochs")
    ));
    answer.say(format!(
        "{}, {}, {} and {}.",
        counted(corpus.sequences(), "sequence", "sequences"),
        counted(corpus.tokens(), "token", "tokens"),
        counted(corpus.labels().len(), "label", "labels"),
        counted(corpus.weights(), "weight", "weights"),
    ));
    if let Some(mistakes) = trained.mistakes {
        answer.set("mistakes", &mistakes);
        answer.say(format!("{} in the last epoch.", counted(mistakes, "mistake", "mistakes")));
    }
    if let Some(objective) = trained.objective {
        let gap = trained.gap.map(|gap| format!(", at most {gap:.2e} above its minimum"));
        answer.say(format!("Objective {}{}.", number(objective, 4), gap.unwrap_or_default()));
    }
}
