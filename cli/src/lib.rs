//! The `rankle` command: arguments in, tables or JSON out.
//!
//! It is a library so that the Python package can hold it too: see [`embedded`].

mod arguments;
mod commands;
pub mod embedded;
mod guard;
mod output;
mod reading;

use clap::{CommandFactory, FromArgMatches, Parser};
use commands::Command;
use output::Answer;
use std::ffi::OsString;

/// Optimality Theory, and learning of ranked and weighted constraints: from a linguist's file to a
/// fitted grammar, and from there to a device.
#[derive(Parser)]
#[command(name = "rankle", version, max_term_width = 100, after_help = EXAMPLES)]
struct Rankle {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object instead of tables
    #[arg(long, global = true)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  rankle show tableaux.tsv
  rankle learn tableaux.tsv -o fitted.snapshot
  rankle pack tableaux.tsv --model fitted.snapshot -o grammar.h

Exit status: 0 done (inconsistent data is a result), 1 bad input, 2 bad usage.";

/// The workbook library panics on some damaged files, which the host turns into an ordinary error.
fn hush_workbook_panics() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !panic.location().is_some_and(|place| place.file().contains("calamine")) {
                report(panic);
            }
        }));
    });
}

/// Runs the command line, whose first word is the program's name, and gives the exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    hush_workbook_panics();
    let matches = Rankle::command().get_matches_from(arguments);
    let Rankle { command, json } =
        Rankle::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let mut answer = Answer::new(json);
    let done = guard::run(&matches, || command.run(&mut answer));
    match done.and_then(|()| answer.print()) {
        Ok(()) => 0,
        Err(error) => {
            output::complain(&error);
            if error.is_usage { 2 } else { 1 }
        }
    }
}
