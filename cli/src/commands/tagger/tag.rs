//! `rankle tagger tag`.

use crate::output::{Answer, note, with_progress};
use rankle_host::commands::tagger::tag::{self, Options, Tagged, Tagging};
use rankle_host::{Result, files};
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
    sequences.iter().for_each(|tagged| draw_sequence(answer, labels, tagged));
    if accuracy.tokens > 0 {
        note(super::summary(accuracy));
    }
}

/// A line for each token, with a column for each of the n best and then for each marginal.
fn draw_sequence(answer: &mut Answer, names: &[&str], tagged: &Tagged<'_>) {
    let mut line = |cells: Vec<String>| {
        let cells: Vec<_> = cells.iter().map(|cell| cell.replace(char::is_control, " ")).collect();
        answer.verbatim(&(cells.join("\t") + "\n"));
    };
    if !tagged.n_best.is_empty() {
        line(tagged.n_best.iter().map(|best| format!("@{:.4}", best.probability)).collect());
    }
    for (token, &label) in tagged.labels.iter().enumerate() {
        let others = tagged.n_best.iter().skip(1).map(|best| best.labels[token]);
        let best = tagged.n_best.first().map_or(label, |best| best.labels[token]);
        let shares = names.iter().zip(tagged.marginals.get(token).into_iter().flatten());
        let shares = shares.map(|(name, share)| format!("{name}:{share:.4}"));
        line([best].into_iter().chain(others).map(str::to_owned).chain(shares).collect());
    }
    line(Vec::new());
}
