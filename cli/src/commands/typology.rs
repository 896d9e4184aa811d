//! `rankle typology`.

use super::rank::{APriori, MOST_ROWS};
use crate::arguments::Source;
use crate::output::{Answer, Cell, Table, counted, number};
use rankle_host::Result;
use rankle_host::commands::typology::{Language, Languages, Options, typology};
use rankle_host::files::Loaded;

/// List every language that some ranking gives
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    a_priori: APriori,
    /// List those that some Harmonic Grammar weights give
    #[arg(long)]
    weights: bool,
    /// Give up past this many languages. Raising it raises the budget of work too
    #[arg(long, value_name = "N", default_value_t = Options::default().limit)]
    limit: usize,
    /// Show every language and input, however many there are
    #[arg(long)]
    all: bool,
}

const EXAMPLES: &str = "\
Examples:
  rankle typology vcvc.tsv
  rankle typology finnish.tsv --weights --json";

/// The most inputs that people are shown without `--all`.
const MOST_COLUMNS: usize = 8;

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    args.source.refuse_grammar("typology")?;
    let Loaded { dataset, notes, .. } = args.source.read()?;
    let options = Options {
        weights: args.weights,
        a_priori: args.a_priori.read(&dataset)?,
        limit: args.limit,
    };
    let mut found =
        args.source.work("finding languages", |watcher| typology(&dataset, &options, watcher))?;
    found.notes.splice(..0, notes);
    answer.give(found, |found| &mut found.notes, |answer, found| draw(answer, found, &args));
    Ok(())
}

fn draw(answer: &mut Answer, found: &Languages<'_>, args: &Args) {
    let Languages { inputs, languages, .. } = found;
    let mut heading = counted(languages.len(), "language", "languages");
    if args.weights {
        let beyond = languages.iter().filter(|language| language.strata.is_none()).count();
        heading += &format!(" under weights, of which {beyond} (marked +) under no ranking");
    }
    let shown = if args.all { languages } else { &languages[..languages.len().min(MOST_ROWS)] };
    let mut columns = Vec::from_iter(0..inputs.len());
    if !args.all && columns.len() > MOST_COLUMNS {
        // Keep the inputs that tell the languages shown apart.
        columns
            .retain(|&input| shown.iter().any(|one| one.choices[input] != shown[0].choices[input]));
        columns.truncate(MOST_COLUMNS);
    }
    let header = columns.iter().map(|&column| inputs[column].into());
    let mut winners = Table::new([Cell::default()].into_iter().chain(header));
    let mut grammars = Table::new(["", "a grammar that gives it"].map(Cell::from));
    for (place, language) in (1..).zip(shown) {
        let label =
            Cell::right(format!("{}{place}", if language.strata.is_none() { "+" } else { "" }));
        let outputs = columns.iter().map(|&column| language.winners[column].join(" = ").into());
        winners.row([label.clone()].into_iter().chain(outputs));
        grammars.row([label, grammar(language, &found.constraints).into()]);
    }
    answer.section(heading, &winners);
    answer.gap();
    answer.table(&grammars);
    if shown.len() < languages.len() || columns.len() < inputs.len() {
        answer.say(format!(
            "These are {} of the languages and {} of the {}; --all shows every one.",
            shown.len(),
            columns.len(),
            counted(inputs.len(), "input", "inputs")
        ));
    }
}

fn grammar(language: &Language<'_>, constraints: &[&str]) -> String {
    let weighed = |(name, &weight)| format!("{name} {}", number(weight, 3));
    match &language.values {
        Some(weights) => Vec::from_iter(constraints.iter().zip(weights).map(weighed)).join(", "),
        None => {
            Vec::from_iter(language.strata.iter().flatten().map(|all| all.join(", "))).join(" >> ")
        }
    }
}
