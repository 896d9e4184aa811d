//! `rankle tagger`.

mod tag;
mod train;

use crate::output::{Answer, Cell, Table, counted};
use rankle_host::Result;
use rankle_host::tagger::{Accuracy, Document, LabelColumn, Reading};
use std::path::Path;

/// Label sequences, from files in CRFsuite's format or in columns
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

/// How the files are laid out.
#[derive(Clone, clap::Args)]
struct Layout {
    /// The files are columns, as CoNLL's are, with the label in this one: a number from 1, last or none
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<LabelColumn>,
    /// Only these columns are attributes [default: the word in a treebank such as CoNLL-U, else all]
    #[arg(long, value_name = "N,N,...", value_delimiter = ',', requires = "label_column")]
    attribute_columns: Vec<usize>,
    /// The encoding of text that is not Unicode, such as windows-1250, if it is not to be guessed
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl Layout {
    fn read(&self, path: &Path) -> Result<Document> {
        let Self { label_column, attribute_columns, encoding } = self.clone();
        Document::read(path, &Reading { label_column, attribute_columns, encoding })
    }
}

const FORMAT: &str = "\
A file has a line for each token: its label, then its attributes, with tabs between them. An
attribute is NAME or NAME:VALUE. An empty line ends a sequence.";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    match args.command {
        Command::Train(args) => train::run(&args, answer),
        Command::Tag(args) => tag::run(&args, answer),
    }
}

/// How a tagger fared, in a sentence.
fn summary(accuracy: &Accuracy) -> String {
    format!(
        "Right: {} of {}, and {} of {}.",
        percent(accuracy.of_tokens()),
        counted(accuracy.tokens, "token", "tokens"),
        percent(accuracy.of_sequences()),
        counted(accuracy.sequences, "sequence", "sequences"),
    )
}

/// Tells how a tagger fared, label by label, if any token had one.
fn draw_accuracy(answer: &mut Answer, labels: &[impl AsRef<str>], accuracy: &Accuracy) {
    if accuracy.tokens == 0 {
        return;
    }
    let numbers = ["tokens", "precision", "recall"].map(Cell::right);
    let mut table = Table::new(["label".into()].into_iter().chain(numbers));
    for (name, label) in labels.iter().zip(&accuracy.labels) {
        let right_of = |count| percent(label.right as f64 / count as f64);
        let numbers = [label.gold.to_string(), right_of(label.predicted), right_of(label.gold)];
        table.row([name.as_ref().into()].into_iter().chain(numbers.map(Cell::right)));
    }
    answer.gap();
    answer.table(&table);
    answer.gap();
    answer.say(summary(accuracy));
}

fn percent(share: f64) -> String {
    if share.is_nan() { "-".to_owned() } else { format!("{:.2}%", 100.0 * share) }
}
