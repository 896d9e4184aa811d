//! `rankle rank`.

use crate::arguments::{APriori, Kinds, Source, choice};
use crate::output::tableaux::{comparative_table, strata_table, strongest_first};
use crate::output::{Answer, Cell, Table, counted, number};
use rankle_host::commands::rank::{
    self, Bias, Bounded, FewestErrors, Finding, Goal, Options, Ranked, Requirement,
};
use rankle_host::{Result, files};
use std::path::PathBuf;

/// Rank the constraints so that every winner wins, or show the pairs that conflict
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("said").args(["faithfulness", "kinds"]).requires("bias"))]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    a_priori: APriori,
    /// Keep faithfulness low
    #[arg(long, value_parser = choice::<Bias>(), ignore_case = true)]
    bias: Option<Bias>,
    #[command(flatten)]
    kinds: Kinds,
    /// Find Harmonic Grammar weights instead, or show that there are none
    #[arg(long, conflicts_with = "bias")]
    weights: bool,
    /// Find the ranking that gets the fewest observations wrong
    #[arg(long, conflicts_with_all = ["bias", "weights"])]
    min_error: bool,
    /// Show the skeletal basis: the fewest rows of W and L that say all that the data require
    #[arg(long, conflicts_with_all = ["weights", "min_error"])]
    basis: bool,
    /// Write the Hasse diagram (.svg, .dot), the basis (.tex, .docx, .csv) or the weights (.csv);
    /// repeat it for more
    #[arg(short, long, value_name = "OUT", conflicts_with = "min_error")]
    output: Vec<PathBuf>,
    /// List every requirement, bounded candidate and wrong form, however many there are
    #[arg(long)]
    all: bool,
}

const EXAMPLES: &str = "\
Examples:
  rankle rank vcvc.tsv
  rankle rank vcvc.tsv --basis -o hasse.svg
  rankle rank vcvc.tsv --bias lfcd --faithfulness Parse,Fill-Nuc,Fill-Ons
  rankle rank vcvc.tsv --weights";

/// The most rows of a list that people are shown without `--all`.
pub const MOST_ROWS: usize = 30;
/// More wrong forms than this are cut to the most frequent.
const MOST_WRONG: usize = 60;

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let files::Loaded { ref dataset, notes, .. } = args.source.read()?;
    let faithful = args.kinds.read(dataset)?.unwrap_or_default();
    let goal = match args.bias {
        Some(bias) => Goal::Biased(bias, faithful),
        None if args.weights => Goal::Weights,
        None if args.min_error => Goal::FewestErrors,
        None => Goal::Ranking,
    };
    let a_priori = args.a_priori.read(dataset)?;
    let options = Options { goal, a_priori, basis: args.basis, outputs: args.output };
    let mut ranked =
        args.source.work("searching", |watcher| rank::rank(dataset, &options, watcher))?;
    ranked.notes.splice(..0, notes);
    answer.give(
        ranked,
        |ranked| &mut ranked.notes,
        |answer, ranked| draw(answer, ranked, args.all),
    );
    answer.wrote(&options.outputs);
    Ok(())
}

fn draw(answer: &mut Answer, ranked: &Ranked, all: bool) {
    let goal = ranked.to_pick;
    match &ranked.finding {
        Finding::Ranking { required, bounded, .. } => {
            if ranked.conflict.is_empty() {
                answer.section(format!("These strata pick {goal}"), &strata_table(&ranked.strata));
            } else {
                answer.section(format!("No ranking picks {goal}"), &conflict(ranked, None));
                answer.say("W prefers the winner and L the loser. Each row needs a W above all its Ls, and no ranking");
                answer.say(
                    "gives them all that. Try --min-error for the best ranking, or --weights.",
                );
            }
            let most = if all { usize::MAX } else { MOST_ROWS };
            if let Some(mut basis) = ranked.basis() {
                let count = basis.rows.len();
                basis.rows.truncate(most);
                list(answer, "The skeletal basis", &comparative_table(&basis), count, most);
            }
            draw_requirements(answer, required.as_deref().unwrap_or_default(), most);
            draw_bounded(answer, bounded, most);
        }
        Finding::Weights { values: Some(weights), .. } => {
            let mut table = Table::new(["constraint".into(), Cell::right("weight")]);
            for index in strongest_first(weights) {
                table.row([
                    (&ranked.constraints[index]).into(),
                    Cell::right(number(weights[index], 6)),
                ]);
            }
            answer.section(format!("These weights pick {goal}"), &table);
        }
        Finding::Weights { multipliers, .. } => {
            answer.section(
                format!("No weights pick {goal}"),
                &conflict(ranked, multipliers.as_deref()),
            );
            answer.say("A cell is the loser's marks less the winner's. Add each row so many times, and no column");
            answer.say(
                "is above 0: unless a weight is negative, the winners do not all come out ahead.",
            );
        }
        Finding::FewestErrors(found) => draw_errors(answer, &ranked.strata, found, all),
    }
}

fn draw_requirements(answer: &mut Answer, required: &[Requirement], most: usize) {
    let mut table = Table::new(["ranking", "because"].map(Cell::from));
    for Requirement { above, below, proof, .. } in required.iter().take(most) {
        let mut claim = format!("{} >> {below}", above.join(" or "));
        for pair in proof {
            table.row([std::mem::take(&mut claim), pair.to_string()].map(Cell::from));
        }
    }
    list(answer, "What the data require", &table, required.len(), most);
}

fn draw_bounded(answer: &mut Answer, bounded: &[Bounded], most: usize) {
    let mut table = Table::new(["input", "candidate", "bounded by"].map(Cell::from));
    for Bounded { form, by } in bounded.iter().take(most) {
        let by = by.as_deref().unwrap_or("several rivals together");
        table.row([&form.input, &form.output, by].map(Cell::from));
    }
    list(answer, "Candidates that no ranking lets win", &table, bounded.len(), most);
}

/// A table that has the first `most` of `count` rows, if there are any.
pub fn list(answer: &mut Answer, heading: &str, table: &Table, count: usize, most: usize) {
    if count > 0 {
        answer.section(heading, table);
    }
    if count > most {
        answer.say(format!("These are {most} of {count}; --all lists every one."));
    }
}

/// A comparative tableau of the constraints that take sides: with numbers if there are
/// multipliers, else with W and L.
fn conflict(ranked: &Ranked, multipliers: Option<&[f64]>) -> Table {
    let sides = ranked.conflict.iter().flat_map(|pair| &pair.differences);
    let columns: std::collections::BTreeSet<usize> = sides.map(|&(column, _)| column).collect();
    let names = columns.iter().map(|&column| Cell::centred(&ranked.constraints[column]));
    let times = multipliers.map(|_| Cell::right("times"));
    let mut table = Table::new(["pair".into()].into_iter().chain(names).chain(times));
    for (row, pair) in ranked.conflict.iter().enumerate() {
        let cell = |&column: &usize| match pair.differences.iter().find(|own| own.0 == column) {
            None => Cell::default(),
            Some(&(_, by)) if multipliers.is_some() => Cell::centred(number(by, 4)),
            Some(&(_, by)) => Cell::centred(if by > 0.0 { "W" } else { "L" }),
        };
        let times = multipliers.map(|multipliers| Cell::right(number(multipliers[row], 4)));
        table.row(
            [pair.to_string().into()].into_iter().chain(columns.iter().map(cell)).chain(times),
        );
    }
    table
}

fn draw_errors(answer: &mut Answer, strata: &[Vec<String>], found: &FewestErrors, all: bool) {
    let [errors, total, bound] =
        [found.errors, found.total, found.lower_bound].map(|n| number(n.0, 4));
    let verdict = match found.exact {
        true => {
            format!("This ranking errs on {errors} of {total} observations, and none does better")
        }
        false => format!(
            "The best ranking found errs on {errors} of {total} observations. That is not proven to be the minimum, which is at least {bound}"
        ),
    };
    answer.section(verdict, &strata_table(strata));
    let mut wrong = Vec::from_iter(&found.wrong);
    if !all && wrong.len() > MOST_WRONG {
        wrong.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
        wrong.truncate(MOST_WRONG);
    }
    let mut table = Table::new(["input".into(), "observed".into(), Cell::right("frequency")]);
    for rank::Wrong { form, frequency } in &wrong {
        table.row([
            (&form.input).into(),
            (&form.output).into(),
            Cell::right(number(*frequency, 4)),
        ]);
    }
    if !wrong.is_empty() {
        answer.section(
            format!("It gets {} wrong", counted(found.wrong.len(), "form", "forms")),
            &table,
        );
    }
    if wrong.len() < found.wrong.len() {
        answer.say(format!("These are the {MOST_WRONG} most frequent; --all lists every one."));
    }
}
