//! `rankle typology`.

use super::rank::{Given, MOST_ROWS, names};
use crate::arguments::Source;
use crate::output::{Answer, Cell, Table, counted, number, with_progress};
use rankle_host::analysis::typology::{LIMIT, Language, Settings, Typology, typology};
use rankle_host::{Dataset, Result};
use serde::Serialize;

/// List every language that some ranking gives
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    given: Given,
    /// List those that some Harmonic Grammar weights give
    #[arg(long)]
    weights: bool,
    /// Give up past this many languages. Raising it raises the budget of work too
    #[arg(long, value_name = "N", default_value_t = LIMIT)]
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

#[derive(Serialize)]
struct Listed<'a> {
    winners: Vec<Vec<&'a str>>,
    strata: Option<Vec<Vec<&'a str>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<&'a [f64]>,
}

impl<'a> Listed<'a> {
    fn new(dataset: &'a Dataset, typology: &'a Typology, language: &'a Language) -> Self {
        let winners = typology.winners(language).zip(&dataset.tableaux).map(|(group, tableau)| {
            group.iter().map(|&winner| tableau.candidates[winner].output.as_str()).collect()
        });
        let named = |strata: &Vec<Vec<usize>>| {
            strata.iter().map(|stratum| names(dataset, stratum)).collect()
        };
        Self {
            winners: winners.collect(),
            strata: language.strata.as_ref().map(named),
            values: language.weights.as_deref(),
        }
    }

    fn grammar(&self, dataset: &Dataset) -> String {
        if let Some(weights) = self.values {
            let weighed = dataset.names().into_iter().zip(weights);
            return weighed
                .map(|(name, &weight)| format!("{name} {}", number(weight, 3)))
                .collect::<Vec<_>>()
                .join(", ");
        }
        self.strata
            .iter()
            .flatten()
            .map(|stratum| stratum.join(", "))
            .collect::<Vec<_>>()
            .join(" >> ")
    }
}

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    args.source.refuse_grammar("typology")?;
    let dataset = &args.source.read()?;
    let settings =
        Settings { weights: args.weights, a_priori: args.given.read(dataset)?, limit: args.limit };
    let found =
        &with_progress("finding languages", |watcher| typology(dataset, &settings, watcher))
            .map_err(|error| error.in_file(&args.source.file))?;
    let listed = found.languages.iter().map(|language| Listed::new(dataset, found, language));
    if answer.is_for_people() {
        draw(answer, &args, dataset, found, listed);
    } else {
        answer.set("constraints", &dataset.names());
        answer.set(
            "inputs",
            &dataset.tableaux.iter().map(|tableau| &tableau.input).collect::<Vec<_>>(),
        );
        answer.set("languages", &listed.collect::<Vec<_>>());
    }
    Ok(())
}

fn draw<'a>(
    answer: &mut Answer,
    args: &Args,
    dataset: &Dataset,
    found: &Typology,
    listed: impl Iterator<Item = Listed<'a>>,
) {
    let languages = &found.languages;
    let mut heading = counted(languages.len(), "language", "languages");
    if args.weights {
        let beyond = languages.iter().filter(|language| language.strata.is_none()).count();
        heading += &format!(" under weights, of which {beyond} (marked +) under no ranking");
    }
    answer.heading(heading);

    let (rows, mut columns) =
        (if args.all { usize::MAX } else { MOST_ROWS }, Vec::from_iter(0..dataset.tableaux.len()));
    if !args.all && columns.len() > MOST_COLUMNS {
        // Keep the inputs that tell the languages shown apart.
        let shown = &languages[..languages.len().min(rows)];
        columns.retain(|&input| {
            shown.iter().any(|language| language.choices[input] != shown[0].choices[input])
        });
        columns.truncate(MOST_COLUMNS);
    }
    let inputs = columns.iter().map(|&column| Cell::from(&dataset.tableaux[column].input));
    let mut winners = Table::new([Cell::default()].into_iter().chain(inputs));
    let mut grammars = Table::new(["", "a grammar that gives it"].map(Cell::from));
    for (place, language) in (1..).zip(listed.take(rows)) {
        let label =
            Cell::right(format!("{}{place}", if language.strata.is_none() { "+" } else { "" }));
        let outputs = columns.iter().map(|&column| language.winners[column].join(" = ").into());
        winners.row([label.clone()].into_iter().chain(outputs));
        grammars.row([label, language.grammar(dataset).into()]);
    }
    for table in [winners, grammars] {
        answer.gap();
        answer.table(&table);
    }
    if rows < languages.len() || columns.len() < dataset.tableaux.len() {
        answer.say(format!(
            "These are {} of the languages and {} of the {}; --all shows every one.",
            rows.min(languages.len()),
            columns.len(),
            counted(dataset.tableaux.len(), "input", "inputs")
        ));
    }
}
