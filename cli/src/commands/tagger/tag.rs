//! `rankle tagger tag`.

use crate::output::{Answer, note, with_progress};
use rankle_host::commands::tagger::tag::{self, Options, Tagged, Tagging};
use rankle_host::{Result, files};
use std::borrow::Cow;
use std::path::PathBuf;

/// Label the sequences of a file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The sequences. A token without a label starts with a tab
    file: PathBuf,
    /// The pack that `rankle tagger train` wrote
    #[arg(short, long, value_name = "MODEL")]
    model: PathBuf,
    /// Give the probability of each label at each token
    #[arg(long)]
    marginals: bool,
    /// Give the N best labellings of each sequence, with their probabilities
    #[arg(long, visible_alias = "k", value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    n_best: Option<u16>,
    /// Give only the accuracy, label by label
    #[arg(short, long, conflicts_with_all = ["marginals", "n_best"])]
    quiet: bool,
    #[command(flatten)]
    layout: super::Layout,
}

const EXAMPLES: &str = "\
Examples:
  rankle tagger tag -m stress.pack test.txt
  rankle tagger tag -m stress.pack test.txt --marginals --n-best 3 --json";

pub fn run(args: &Args, answer: &mut Answer) -> Result<()> {
    let pack = files::read_bytes(&args.model)?;
    let tagger = tag::open(&pack).map_err(|error| error.in_file(&args.model))?;
    let n_best = args.n_best.map(usize::from);
    let options = Options { marginals: args.marginals, n_best, quiet: args.quiet };
    let document = args.layout.read(&args.file)?;
    let result =
        with_progress("tokens", |watcher| tag::tag(&tagger, &document, &options, watcher))?;
    answer.give(result, |result| &mut result.notes, draw);
    Ok(())
}

fn draw(answer: &mut Answer, Tagging { labels, sequences, accuracy, .. }: &Tagging<'_>) {
    let Some(sequences) = sequences else { return super::draw_accuracy(answer, labels, accuracy) };
    let prefixes: Vec<String> =
        labels.iter().map(|name| format!("\t{}:", printable(name))).collect();
    sequences.iter().for_each(|tagged| answer.verbatim(&lines(&prefixes, tagged)));
    if accuracy.tokens > 0 {
        note(super::summary(accuracy));
    }
}

/// A line for each token, with a column for each of the n best, and then each marginal after its prefix.
fn lines(prefixes: &[String], tagged: &Tagged<'_>) -> String {
    let mut text = String::new();
    if !tagged.n_best.is_empty() {
        let chances = tagged.n_best.iter().map(|best| format!("@{:.4}", best.probability));
        text = chances.collect::<Vec<_>>().join("\t") + "\n";
    }
    for (token, &label) in tagged.labels.iter().enumerate() {
        text += &printable(tagged.n_best.first().map_or(label, |best| best.labels[token]));
        for other in tagged.n_best.iter().skip(1) {
            text.extend(["\t", &printable(other.labels[token])]);
        }
        for (prefix, &share) in
            prefixes.iter().zip(tagged.marginals.get(token).into_iter().flatten())
        {
            text += prefix;
            // This is `{:.4}`, which among many labels would take most of the run.
            let parts = (f64::from(share) * 1e4).round_ties_even() as u32;
            let digit = |unit: u32| char::from(b'0' + (parts / unit % 10) as u8);
            text.extend([digit(10_000), '.', digit(1000), digit(100), digit(10), digit(1)]);
        }
        text.push('\n');
    }
    text + "\n"
}

fn printable(name: &str) -> Cow<'_, str> {
    if name.contains(char::is_control) {
        name.replace(char::is_control, " ").into()
    } else {
        name.into()
    }
}
