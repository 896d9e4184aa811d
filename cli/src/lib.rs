//! The `rankle` command: arguments in, tables or JSON out.
//!
//! It is a library so that the Python package can install the command too.

mod parser;
mod progress;

use anstyle::{AnsiColor, Style};
use clap::ArgMatches;
use parser::{flag, parser};
use rankle_host::door::{Client, Reader};
use rankle_host::message::spell;
use rankle_host::screen::{Markup, printable};
use rankle_host::{Error, Result, commands, disk, files};
use std::ffi::OsString;
use std::io::{ErrorKind, IsTerminal, Write};

/// Runs the command line, whose first word is the program's name, and gives the exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    // The release build aborts on a panic, so a damaged workbook must be reported from the hook.
    files::hook_workbook_panics(|error| std::process::exit(fail(error).into()));
    let arguments = Vec::from_iter(arguments);
    let matches =
        parser(&|word| arguments.iter().any(|given| given == word)).get_matches_from(&arguments);
    run(&matches).map_or_else(fail, |()| 0)
}

/// Prints an error, and gives its exit status.
fn fail(error: Error) -> u8 {
    tell("error", AnsiColor::Red, &spell(&error.to_string(), flag));
    if error.is_usage { 2 } else { 1 }
}

fn run(mut matches: &ArgMatches) -> Result<()> {
    let mut words = Vec::new();
    while let Some((word, inner)) = matches.subcommand() {
        words.push(word);
        matches = inner;
    }
    let is_json = matches.get_flag("json");
    let Some(command) = commands::find(&words.join(" ")) else {
        return completions(matches, is_json);
    };
    let call = parser::call(command, matches)?;
    #[cfg(unix)]
    if call.has_outputs() {
        stop_between_writes();
    }
    let reader = match is_json {
        true => Reader::Program,
        false if std::io::stdout().is_terminal() => Reader::Terminal,
        false => Reader::Pipe,
    };
    let reply = progress::with_progress(|watcher| {
        call.run_and_write(&Client { watcher, spelling: flag, reader })
    })?;
    reply.notes.iter().for_each(|note| tell("note", AnsiColor::Yellow, &note.text));
    let printed = if is_json {
        print(std::io::stdout(), &[&reply.json(), b"\n"])
    } else {
        let screen = reply.draw(Markup::Ansi);
        screen.asides.iter().for_each(|aside| tell("note", AnsiColor::Yellow, aside));
        print(anstream::stdout(), &[screen.text.as_bytes()])
    };
    // The process is about to end, and freeing a large result piece by piece takes time.
    std::mem::forget(reply);
    printed
}

/// The command `completions`.
fn completions(matches: &ArgMatches, is_json: bool) -> Result<()> {
    let shell: clap_complete::Shell = *matches.get_one("shell").expect("it is required");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut parser(&|_| true), "rankle", &mut script);
    if is_json {
        let json = serde_json::json!({ "script": String::from_utf8_lossy(&script), "notes": [] });
        script = format!("{json}\n").into();
    }
    print(std::io::stdout(), &[&script])
}

fn print(mut stdout: impl Write, parts: &[&[u8]]) -> Result<()> {
    match parts.iter().try_for_each(|part| stdout.write_all(part)).and_then(|()| stdout.flush()) {
        // A reader such as `head` closes the pipe when it has all that it wants.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::input(format!("cannot print the result: {error}"), ""))
        }
        _ => Ok(()),
    }
}

/// Prints a message on standard error.
fn tell(label: &str, colour: AnsiColor, message: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let lines: Vec<_> = message.lines().map(printable).collect();
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", lines.join("\n"));
}

/// Delays SIGINT and SIGTERM until any file being written is complete, so no partial file is left.
#[cfg(unix)]
fn stop_between_writes() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        let stop = signal_hook::low_level::emulate_default_handler;
        signals.forever().try_for_each(|signal| disk::between_writes(|| stop(signal)))
    });
}
