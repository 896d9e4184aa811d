//! `rankle convert`.

use crate::arguments::{Source, choice};
use crate::output::{Answer, counted, note};
use rankle::learn::Choice;
use rankle_host::files::{self, Format};
use rankle_host::{Error, Result};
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
    /// .OTGrammar, .PairDistribution or .tex]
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
    let by_name = args.output.as_deref().map_or(Some(Format::Native), Format::of_extension);
    let format = args.to.or(by_name).ok_or_else(|| {
        Error::usage(
            "the name of the output does not say which format to write",
            "add --to, or end it in .tsv, .csv, .txt, .OTGrammar, .PairDistribution or .tex",
        )
    })?;
    let dataset = args.source.read()?;
    let written =
        files::write(&dataset, format).map_err(|error| error.in_file(&args.source.file))?;
    match &args.output {
        Some(output) => {
            files::replace(output, &written.bytes)?;
            let tableaux = counted(dataset.tableaux.len(), "tableau", "tableaux");
            answer.say(format!("Wrote {tableaux} to {} as {format}.", output.display()));
        }
        None => {
            let text = String::from_utf8_lossy(&written.bytes);
            answer.verbatim(&text);
            answer.set("text", &text);
        }
    }
    written.lost.iter().for_each(note);
    answer.set("format", format.name());
    answer.set("lost", &written.lost);
    Ok(())
}
