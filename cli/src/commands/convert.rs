//! `rankle convert`.

use crate::arguments::{Source, choice};
use crate::output::{Answer, counted, with_progress};
use rankle_host::Result;
use rankle_host::commands::convert::{Options, convert};
use rankle_host::files::{Format, Loaded};
use std::path::PathBuf;

/// Write the tableaux in another format, and say what that cannot hold
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The format to write [default: by the name of OUT, which ends in .tsv, .csv, .txt (OTSoft),
    /// .OTGrammar, .PairDistribution, .tex or .docx]
    #[arg(long, value_name = "FORMAT", value_parser = choice::<Format>(), ignore_case = true)]
    to: Option<Format>,
}

const EXAMPLES: &str = "\
Examples:
  rankle convert tableaux.xlsx -o tableaux.tsv
  rankle convert finnish.tsv -o finnish.csv --to maxent-ot
  rankle convert finnish.tsv -o finnish.OTGrammar
  rankle convert finnish.tsv -o finnish.PairDistribution
  rankle convert vcvc.tsv --to latex";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let options = Options { output: args.output, to: args.to };
    options.format()?;
    let Loaded { dataset, notes, .. } = args.source.read()?;
    let mut result = with_progress("writing", |_| convert(&dataset, &options))
        .map_err(|error| error.in_file(&args.source.file))?;
    result.notes.splice(..0, notes);
    answer.give(
        result,
        |result| &mut result.notes,
        |answer, result| {
            result.text.iter().for_each(|text| answer.verbatim(text));
            if let Some(output) = options.output {
                let tableaux = counted(dataset.tableaux.len(), "tableau", "tableaux");
                answer.say(format!(
                    "Wrote {tableaux} to {} as {}.",
                    output.display(),
                    result.format
                ));
            }
        },
    );
    Ok(())
}
