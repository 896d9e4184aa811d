//! `rankle tagger`.

mod tag;
mod train;

use crate::output::{Answer, Cell, Table, counted};
use rankle::structure::chain::Tagger;
use rankle_host::Result;
use rankle_host::tagger::Accuracy;

/// Label sequences, from files in CRFsuite's format
#[derive(clap::Args)]
#[command(after_help = FORMAT)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Train(Box<train::Args>),
    Tag(tag::Args),
}

const FORMAT: &str = "\
A file has a line for each token: its label, then its attributes, with tabs between them. An
attribute is NAME or NAME:VALUE. An empty line ends a sequence.";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    match args.command {
        Command::Train(args) => train::run(*args, answer),
        Command::Tag(args) => tag::run(&args, answer),
    }
}

/// Sets the fields that tell how a tagger fared, and returns the same in a sentence.
fn summarise(answer: &mut Answer, accuracy: &Accuracy) -> Option<String> {
    answer.set("tokens_per_second", &accuracy.tokens_per_second().round());
    (accuracy.tokens > 0).then(|| {
        answer.set("token_accuracy", &accuracy.of_tokens());
        answer.set("sequence_accuracy", &accuracy.of_sequences());
        format!(
            "Right: {} of {}, and {} of {}.",
            percent(accuracy.of_tokens()),
            counted(accuracy.tokens, "token", "tokens"),
            percent(accuracy.of_sequences()),
            counted(accuracy.sequences, "sequence", "sequences"),
        )
    })
}

/// Tells how a tagger fared, label by label.
fn describe(answer: &mut Answer, tagger: &Tagger<'_>, accuracy: &Accuracy) {
    let Some(summary) = summarise(answer, accuracy) else { return };
    let numbers = ["tokens", "precision", "recall"].map(Cell::right);
    let mut table = Table::new(["label".into()].into_iter().chain(numbers));
    for (index, label) in accuracy.labels.iter().enumerate() {
        let right_of = |count| percent(label.right as f64 / count as f64);
        let numbers = [label.gold.to_string(), right_of(label.predicted), right_of(label.gold)];
        table.row([label_name(tagger, index).into()].into_iter().chain(numbers.map(Cell::right)));
    }
    answer.gap();
    answer.table(&table);
    answer.gap();
    answer.say(summary);
}

fn label_name<'a>(tagger: &Tagger<'a>, label: usize) -> &'a str {
    tagger.labels().get(label).unwrap_or("?")
}

fn percent(share: f64) -> String {
    if share.is_nan() { "-".to_owned() } else { format!("{:.2}%", 100.0 * share) }
}
