//! `rankle report`.

use super::learn::{self, Learnt};
use crate::output::Answer;
use rankle::Grammar;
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

pub fn run(mut args: Args, answer: &mut Answer) -> Result<()> {
    args.learn.leave_model_as_saved();
    let mut learnt = learn::learn(args.learn.clone())?;
    let (Learnt { dataset, trained, fit }, stored) = (&learnt, learnt.grammar());
    let name = args.learn.source.file.file_name().unwrap_or_default().to_string_lossy();
    // After a batch trainer, a snapshot's own learner has had no part in the grammar.
    let is_unused = args.learn.model.is_some() && trained.model.about().progress.data == 0;
    let report = Report {
        title: args.title.as_deref().unwrap_or(&name),
        dataset,
        learner: (!is_unused).then_some(&trained.learner),
        grammar: Grammar::new(stored.theory, &stored.values)?
            .with_noise(stored.noise.unwrap_or(0.0))?,
        is_grammar: trained.model.about().is_grammar,
        prediction: &trained.prediction,
        fit,
        curve: &trained.curve,
    };
    let page = report.html()?;
    answer.set("learner", &trained.learner);
    learn::describe_fit(answer, fit);
    learn::analyse(answer, &args.learn, &mut learnt)?;
    files::replace(&args.output, page)?;
    answer.say(format!("Wrote {}.", args.output.display()));
    Ok(())
}
