//! `rankle compare`.

use crate::arguments::{Priors, Source, grouping};
use crate::output::{Answer, Cell, Table, counted, number, with_progress};
use rankle_host::Result;
use rankle_host::commands::compare::{Comparison, Model, Options, Test, compare};
use rankle_host::likelihood::mixed::Grouping;
use std::path::PathBuf;

/// Compare sets of constraints as MaxEnt models of the same data
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Files with the same candidates and frequencies under other constraints or, with --rules,
    /// other rules for the same words
    #[arg(value_name = "OTHER", required_unless_present = "without")]
    others: Vec<PathBuf>,
    /// Also fit the first file without these constraints. Each use adds a model
    #[arg(long, value_name = "NAME,...", allow_hyphen_values = true, help_heading = "Models")]
    without: Vec<String>,
    #[command(flatten, next_help_heading = "Models")]
    priors: Priors,
    /// Let weights fall below zero
    #[arg(long)]
    allow_negative: bool,
    /// Give each speaker, each item or both a deviation from the weights [default: those that the
    /// data name]
    #[arg(long, value_name = "BY,...", value_delimiter = ',', value_parser = grouping(), ignore_case = true)]
    random: Vec<Option<Grouping>>,
}

const EXAMPLES: &str = "\
Examples:
  rankle compare finnish.tsv --without '*Lapse' --without '*HH,*LL'
  rankle compare plain.tsv split.tsv --sigma2 100";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let Args { source, others, without, priors, allow_negative, random } = args;
    let source = source.to_host();
    source.refuse_grammar("compare")?;
    let (mut datasets, mut notes) = (Vec::new(), Vec::new());
    for file in [source.constraints_file()].into_iter().chain(others.iter().map(AsRef::as_ref)) {
        let loaded = with_progress("reading", |_| source.with_constraints(file).read())?;
        datasets.push((file.display().to_string(), loaded.dataset));
        notes.extend(loaded.notes);
    }
    notes.dedup();
    let random = (!random.is_empty()).then(|| random.into_iter().flatten().collect());
    let options = Options { without, priors: priors.to_host(), allow_negative, random };
    let mut comparison = with_progress("fitting", |watcher| compare(&datasets, &options, watcher))?;
    comparison.notes.splice(..0, notes);
    answer.give(comparison, |comparison| &mut comparison.notes, draw);
    Ok(())
}

fn draw(answer: &mut Answer, Comparison { models, tests, untested, .. }: &Comparison) {
    let numbers = ["constraints", "log likelihood", "AIC", "AICc", "BIC"].map(Cell::right);
    let mut table = Table::new(["model".into()].into_iter().chain(numbers));
    for Model { name, constraints, log_likelihood, criteria, .. } in models {
        let scores = [Some(*log_likelihood), Some(criteria.aic), criteria.aicc, Some(criteria.bic)];
        let scores = scores.map(|score| score.map_or(String::new(), |score| format!("{score:.3}")));
        let numbers = [constraints.len().to_string()].into_iter().chain(scores);
        table.row([name.into()].into_iter().chain(numbers.map(Cell::right)));
    }
    answer.table(&table);
    answer.say("A lower AIC or BIC is better.");
    answer.heading("Likelihood-ratio tests");
    answer.gap();
    for Test { larger, smaller, ratio } in tests {
        let p = ratio.p_value;
        let side = if ratio.one_sided { "one-sided " } else { "" };
        answer.say(format!(
            "{larger} against {smaller}: χ² = {} on {} of freedom, {side}p {}.",
            number(ratio.statistic, 3),
            counted(ratio.degrees_of_freedom, "degree", "degrees"),
            if p < 1e-4 { "< 0.0001".into() } else { format!("= {}", number(p, 4)) }
        ));
    }
    if !tests.is_empty() && !models[0].random_effects.is_empty() {
        answer.say("In each test, the smaller model has the deviations of the larger,");
        answer.say("and p allows for the number of speakers or items.");
    }
    for [larger, smaller] in untested {
        answer.say(format!(
            "{larger} against {smaller}: none, since neither is a special case of the other."
        ));
    }
}
