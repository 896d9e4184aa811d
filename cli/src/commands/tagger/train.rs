//! `rankle tagger train`.

use crate::arguments::{self, choice, positive};
use crate::output::{Answer, counted, flag, number, with_progress};
use rankle::learn::Choice;
use rankle::structure::Loss;
use rankle_host::batch::Stopping;
use rankle_host::commands::tagger::train::{LEARNERS, Options, Training, train};
use rankle_host::message::spell;
use rankle_host::online::{Setting, Settings};
use rankle_host::tagger::Pairs;
use rankle_host::{Note, Result, pack};
use std::path::PathBuf;

/// Train a tagger, and put it in a pack
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The labelled sequences
    file: PathBuf,
    /// The pack. A name that ends in .h gets a C array, and one in .rs a Rust one
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Measure the accuracy on these held-out sequences
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Go on from this tagger
    #[arg(short, long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Which pairs of attribute and label, and of two labels, get a weight: those that occur in the
    /// file, or all [default: seen]
    #[arg(long, value_parser = choice::<Pairs>())]
    pairs: Option<Pairs>,
    /// The learner [default: lbfgs, which trains a CRF; cutting-plane for a loss with costs]
    #[arg(long, value_name = "NAME", value_parser = LEARNERS)]
    learner: Option<String>,
    /// The loss to minimise [default: log for lbfgs, exp for boosting, else margin]
    #[arg(long, value_parser = choice::<Loss>())]
    loss: Option<Loss>,
    /// The weight of the regulariser: twice CRFsuite's c2 [default: 1]
    #[arg(long, value_name = "C", value_parser = positive, allow_negative_numbers = true)]
    c: Option<f64>,
    /// The weight of an L1 penalty, which leaves a CRF fewer weights: CRFsuite's c1 [default: 0]
    #[arg(long, value_name = "L1", allow_negative_numbers = true)]
    l1: Option<f64>,
    /// A table of costs: a header of predicted labels, then a row for each right one [default: 1
    /// for each error]
    #[arg(long, value_name = "FILE")]
    cost: Option<PathBuf>,
    /// eg: step on all sequences at once
    #[arg(long)]
    batch: bool,
    /// Stop when the objective is within this share of its minimum [default: 0.00009 for lbfgs,
    /// cutting-plane and smo, else 0.009]
    #[arg(long, value_name = "SHARE", value_parser = positive, allow_negative_numbers = true)]
    tolerance: Option<f64>,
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
    layout: super::Layout,
}

const EXAMPLES: &str = "\
Examples:
  rankle tagger train train.txt --test test.txt -o stress.pack
  rankle tagger train train.txt --learner perceptron --epochs 5 -o stress.h
  rankle tagger train more.txt --model stress.pack -o stress.pack
  rankle tagger train train.conllu --label-column 4";

pub fn run(args: &Args, answer: &mut Answer) -> Result<()> {
    let mut settings = Settings::default();
    args.k.inspect(|&k| settings.set("k", Setting::Number(k.into())));
    args.plasticity.inspect(|&step| settings.set("plasticity", Setting::Number(step)));
    args.set.iter().for_each(|(name, value)| settings.set(name, Setting::parse(value)));
    let options = Options {
        learner: args.learner.clone(),
        batch: args.batch,
        loss: args.loss,
        c: args.c,
        l1: args.l1,
        pairs: args.pairs.unwrap_or_default(),
        model: args.model.clone(),
        cost: args.cost.clone(),
        stopping: Stopping { tolerance: args.tolerance, epochs: args.epochs },
        settings,
        seed: Some(args.seed),
    };
    let document = args.layout.read(&args.file)?;
    let test = args.test.as_deref().map(|path| args.layout.read(path)).transpose()?;
    let mut result =
        with_progress("epochs", |watcher| train(document, test.as_ref(), &options, watcher))?;
    result.trained.stopped_short.iter_mut().for_each(|text| *text = spell(text, flag));
    if let Some(output) = &args.output {
        pack::write(output, &result.trained.pack, &[("LABELS", result.labels.len())])?;
    } else if test.is_none() {
        result.notes.push(Note::remark("the tagger is not kept; -o MODEL saves it"));
    }
    answer.give(result, |result| &mut result.notes, |answer, result| draw(answer, result, args));
    Ok(())
}

fn draw(answer: &mut Answer, result: &Training, args: &Args) {
    let Training { learner, trained, seconds, .. } = result;
    let loss = result.loss.map_or(String::new(), |loss| format!(" on the {} loss", loss.name()));
    let epochs = counted(trained.epochs, "epoch", "epochs");
    answer.heading(format!("{learner}{loss}: {epochs} in {seconds:.2} s"));
    answer.say(format!(
        "{}, {}, {} and {}.",
        counted(result.sequences, "sequence", "sequences"),
        counted(result.tokens, "token", "tokens"),
        counted(result.labels.len(), "label", "labels"),
        counted(trained.weights, "weight", "weights"),
    ));
    if let Some(mistakes) = trained.mistakes {
        answer.say(format!("{} in the last epoch.", counted(mistakes, "mistake", "mistakes")));
    }
    if let Some(objective) = trained.objective {
        let gap = trained.gap.map(|gap| format!(", at most {gap:.2e} above its minimum"));
        answer.say(format!("Objective {}{}.", number(objective, 4), gap.unwrap_or_default()));
    }
    if let Some(output) = &args.output {
        let (kept, bytes) =
            (counted(trained.kept, "weight", "weights"), counted(result.bytes, "byte", "bytes"));
        answer.say(format!("{}: {kept} in {bytes}.", output.display()));
    }
    result.test.iter().for_each(|test| super::draw_accuracy(answer, &result.labels, test));
}
