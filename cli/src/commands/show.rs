//! `rankle show`.

use crate::arguments::{self, Source};
use crate::output::{Answer, Table, tableaux, with_progress};
use rankle::learn::Choice;
use rankle_host::Result;
use rankle_host::commands::show::{Options, Shown, show};
use rankle_host::files::{Column, Role};

/// Draw the tableaux of a file, as they were read, and say which role each column got
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rankle show tableaux.xlsx\n  rankle show tableaux.xlsx --comparative -o pairs.docx\n  rankle show npa.OTGrammar --observed npa.PairDistribution --json"
)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    shown: arguments::Shown,
}

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let options = Options { selection: args.shown.selection(), outputs: args.shown.output };
    let shown = with_progress("reading", |_| show(&args.source.to_host(), &options))?;
    answer.give(shown, |shown| &mut shown.notes, draw);
    answer.wrote(&options.outputs);
    Ok(())
}

fn draw(answer: &mut Answer, shown: &Shown) {
    tableaux::draw(answer, &shown.tableaux);
    let label = |column: &Column| match column.heading.as_str() {
        "" => format!("column {}", column.number),
        heading => heading.to_owned(),
    };
    let mut table = Table::new(vec!["role".into(), "columns".into()]);
    for &(name, role) in Role::NAMES {
        let labels: Vec<_> =
            shown.columns.iter().filter(|column| column.role == role).map(label).collect();
        if !labels.is_empty() {
            table.row(vec![name.into(), labels.join(", ").into()]);
        }
    }
    if !shown.columns.is_empty() {
        answer.gap();
        answer.table(&table);
    }
}
