//! `rankle report`.

use super::learn;
use crate::output::Answer;
use rankle_host::commands::learn::Start;
use rankle_host::report::Report;
use rankle_host::{Result, files};
use std::path::PathBuf;

/// Learn a grammar, and write one self-contained page that shows it, its fit and its tableaux
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The page to write
    #[arg(short, long, value_name = "OUT.html")]
    output: PathBuf,
    /// The page's heading [default: the name of the file]
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    learn: learn::Args,
}

const EXAMPLES: &str = "\
Examples:
  rankle report finnish.tsv -o finnish.html
  rankle report finnish.tsv -o maxent.html --theory maxent --sigma2 100 --title 'Finnish genitives'";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let mut options = args.learn.options()?;
    options.leave_model_as_saved();
    let learnt = args.learn.learn(&options)?;
    let name = args.learn.source.file.file_name().unwrap_or_default().to_string_lossy();
    // After a batch trainer, a snapshot's own learner has had no part in the grammar.
    let is_unused = matches!(options.start, Start::Model(_)) && learnt.data == Some(0);
    let report = Report {
        title: args.title.as_deref().unwrap_or(&name),
        dataset: &learnt.tableaux.dataset,
        learner: (!is_unused).then_some(learnt.learner),
        grammar: learnt.tableaux.grammar().expect("they were evaluated"),
        is_grammar: !learnt.tableaux.is_vote(),
        prediction: learnt.tableaux.prediction().expect("they were evaluated"),
        fit: &learnt.fit,
        curve: &learnt.curve,
    };
    files::replace(&args.output, report.html()?)?;
    answer.give(
        learnt,
        |learnt| &mut learnt.notes,
        |answer, learnt| {
            learn::draw_fit(answer, &learnt.fit);
            learn::draw_findings(answer, learnt);
            answer.say(format!("Wrote {}.", args.output.display()));
        },
    );
    Ok(())
}
