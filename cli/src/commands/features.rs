//! `rankle features`.

use crate::output::{Answer, Cell, Table};
use rankle_host::commands::features::{Described, features};
use rankle_host::{Result, files};
use std::path::PathBuf;

/// Show the built-in features of segments, or write them as a table to edit
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Segments in the IPA or in ARPAbet
    #[arg(required = true, value_name = "SEGMENT")]
    segments: Vec<String>,
    /// The table to write, for `features` in a rules file or for `phonotactics --features`
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  rankle features p b m t͡ʃʰ ãː
  rankle features p t k b d ɡ a i u -o features.txt";

pub fn run(args: &Args, answer: &mut Answer) -> Result<()> {
    let described = features(&args.segments)?;
    args.output.iter().try_for_each(|file| files::replace_table(file, &described.text))?;
    let draw = |answer: &mut Answer, Described { features, segments, values, .. }: &Described| {
        if args.output.is_some() {
            return answer.wrote(args.output.as_slice());
        }
        let mut table =
            Table::new([Cell::default()].into_iter().chain(segments.iter().map(Cell::centred)));
        for (column, feature) in features.iter().enumerate() {
            let cells = values.iter().map(|row| Cell::centred(row[column]));
            table.row([feature.into()].into_iter().chain(cells));
        }
        answer.table(&table);
    };
    answer.give(described, |described| &mut described.notes, draw);
    Ok(())
}
