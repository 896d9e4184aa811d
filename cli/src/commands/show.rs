//! `rankle show`.

use crate::arguments::Source;
use crate::output::{Answer, tableaux};
use rankle_host::Result;

/// Draw the tableaux of a file, as they were read
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rankle show tableaux.xlsx\n  rankle show npa.OTGrammar --observed npa.PairDistribution --json"
)]
pub struct Args {
    #[command(flatten)]
    source: Source,
}

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    args.source.refuse_grammar("show")?;
    let dataset = args.source.read()?;
    tableaux::set(answer, &dataset, None);
    tableaux::draw(answer, &rankle_host::tableaux::Tableaux::new(dataset), tableaux::Rows::All);
    Ok(())
}
