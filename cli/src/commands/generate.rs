//! `rankle generate`.

use crate::arguments::choice;
use crate::output::{Answer, counted, flag, tableaux, with_progress};
use rankle_host::commands::convert::{self, convert};
use rankle_host::commands::generate::{self, Generator, Options, generate};
use rankle_host::files::Format;
use rankle_host::message::spell;
use rankle_host::{Result, rules};
use std::io::IsTerminal;
use std::path::PathBuf;

/// Write the tableaux of words, by the syllable theory or by your own rules
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Strings of C and V, or real words
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<String>,
    /// Take the segments, edits and constraints from this TOML file
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// The letters that are vowels [default: those of the IPA]
    #[arg(long, value_name = "A,E,...", value_delimiter = ',', conflicts_with = "rules")]
    vowels: Vec<String>,
    /// Add what is heard of each parse: its syllables, but not what was inserted or left out
    #[arg(long, conflicts_with = "rules")]
    overt: bool,
    /// The most candidates in a tableau
    #[arg(long, value_name = "N", default_value_t = generate::MOST as u32, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    most: u32,
    /// The file to write [default: standard output, drawn on a terminal and otherwise as TSV]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The format to write, if it is not to follow from the extension
    #[arg(long, value_name = "FORMAT", value_parser = choice::<Format>())]
    to: Option<Format>,
}

const EXAMPLES: &str = "\
Examples:
  rankle generate VCVC inum
  rankle generate CV VC CVC VCVC -o syllables.tsv
  rankle generate --rules persian.toml stɑp bɹiz";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let Args { inputs, rules, vowels, overt, most, output, to } = args;
    let generator = match rules {
        Some(path) => Generator::Rules(rules::read(&path)?),
        None => Generator::Syllables { vowels, overt },
    };
    let options = Options { generator, most: most as usize };
    let mut result = with_progress("generating", |_| generate(&inputs, &options))?;
    result.left_out.iter_mut().for_each(|text| *text = spell(text, flag));
    let is_piped = answer.is_for_people() && !std::io::stdout().is_terminal();
    let (target, mut text) = (convert::Options { output, to }, None);
    if is_piped || target.output.is_some() || target.to.is_some() {
        let converted = convert(&result.tableaux.dataset, &target)?;
        result.notes.extend(converted.notes);
        text = converted.text;
    }
    answer.give(
        result,
        |result| &mut result.notes,
        |answer, result| match (text, target.output) {
            (Some(text), _) => answer.verbatim(&text),
            (None, None) => tableaux::draw(answer, &result.tableaux),
            (None, Some(path)) => {
                let all = &result.tableaux.dataset.tableaux;
                let candidates: usize = all.iter().map(|tableau| tableau.candidates.len()).sum();
                let candidates = counted(candidates, "candidate", "candidates");
                let all = counted(all.len(), "tableau", "tableaux");
                answer.say(format!("{}: {all} with {candidates}.", path.display()));
            }
        },
    );
    Ok(())
}
