//! `rankle generate`.

use crate::arguments::choice;
use crate::output::{Answer, counted, note, tableaux};
use rankle_host::files::{self, Format};
use rankle_host::rules::{self, Compiled, Generated, LeftOut, syllables};
use rankle_host::{Dataset, Error, Result};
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
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=100_000))]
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
    let rules = args.rules.as_deref().map(rules::read).transpose()?;
    let mut dataset = rules.as_ref().map_or_else(syllables::dataset, Compiled::dataset);
    let mut omissions: Vec<String> = rules.iter().flat_map(beyond_the_limits).collect();
    for input in &args.inputs {
        let Generated { mut tableau, left_out } = match &rules {
            Some(rules) => rules.tableau(input, args.most as usize)?,
            None => syllables::tableau(input, &args.vowels, args.most as usize)?,
        };
        if rules.is_none() && !args.overt {
            tableau.candidates.iter_mut().for_each(|candidate| candidate.overt = None);
        }
        omissions.extend(left_out.map(|left_out| too_many(input, args.most, &left_out)));
        dataset.tableaux.push(tableau);
    }
    omissions.iter().for_each(note);
    tableaux::set(answer, &dataset, None);
    answer.set("left_out", &omissions);
    write(&args, &dataset, answer)
}

/// What the rules' own limits leave out of the unbounded set of candidates.
fn beyond_the_limits(rules: &Compiled) -> Option<String> {
    let edits =
        rules.most_edits.map(|most| format!("{} (most-edits)", counted(most, "edit", "edits")));
    let insertions = Some(rules.most_insertions)
        .filter(|&most| most > 0 && rules.most_edits.is_none_or(|edits| edits > most))
        .map(|most| {
            format!("{} in one place (most-insertions)", counted(most, "insertion", "insertions"))
        });
    let limits: Vec<String> = edits.into_iter().chain(insertions).collect();
    (!limits.is_empty()).then(|| {
        format!("candidates with more than {} are left out", limits.join(", or more than "))
    })
}

fn too_many(input: &str, most: u32, LeftOut { candidates, is_bounded }: &LeftOut) -> String {
    let all = match *candidates < 1e15 {
        true => counted(*candidates as u64, "candidate", "candidates"),
        false => format!("{candidates:.1e} candidates"),
    };
    let rest = match is_bounded {
        true => {
            "each of the rest has at least the marks of one that is kept, so it wins no ranking alone, but MaxEnt would give it a share"
        }
        false => "some of the rest may win under some ranking",
    };
    format!("`{input}` has {all}, of which --most keeps {most}; {rest}")
}

fn write(args: &Args, dataset: &Dataset, answer: &mut Answer) -> Result<()> {
    let format = match (args.to, &args.output) {
        (Some(format), _) => format,
        (None, Some(path)) => Format::of_extension(path).ok_or_else(|| {
            Error::usage("its extension names no format", "end it in .tsv, or give --to")
                .in_file(path)
        })?,
        (None, None) if answer.is_for_people() && !std::io::stdout().is_terminal() => {
            Format::Native
        }
        (None, None) => {
            let plain = rankle_host::tableaux::Tableaux::new(dataset.clone());
            tableaux::draw(answer, &plain, tableaux::Rows::All);
            return Ok(());
        }
    };
    let written = files::write(dataset, format)?;
    written.lost.iter().for_each(note);
    let Some(path) = &args.output else {
        answer.verbatim(&String::from_utf8_lossy(&written.bytes));
        return Ok(());
    };
    files::replace(path, &written.bytes)?;
    let candidates: usize = dataset.tableaux.iter().map(|tableau| tableau.candidates.len()).sum();
    answer.say(format!(
        "{}: {} with {}.",
        path.display(),
        counted(dataset.tableaux.len(), "tableau", "tableaux"),
        counted(candidates, "candidate", "candidates")
    ));
    Ok(())
}
