//! The workbench's engine: a WASI program that answers one request, and ends.
//!
//! The page lends it a folder in memory, with the user's files. It reads a [`Request`] as JSON from standard input,
//! reports its progress on standard error, and writes its answer as JSON to standard output. The files that a command
//! makes go into the folder. `workbench/src/engine/protocol.ts` has the same types for the page.

#![forbid(unsafe_code)]

mod marks;
mod progress;
mod run;

use rankle_host::door::Command;
use rankle_host::files::{self, Grid, Reading, Row};
use rankle_host::message::spell;
use rankle_host::screen::printable;
use rankle_host::{Error, Input, Result, commands, rules, text};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::io::{self, Write};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// Run a command.
    Run(run::Run),
    /// List the options of the command with this name.
    Parameters { command: String },
    /// Cut a file into cells, without asking what they mean.
    Cells { file: String, sheet: Option<String>, most: Option<usize> },
    /// Decode a file of text.
    Text { file: String },
    /// Compile a rules file, and name its constraints.
    Constraints { rules: String },
}

fn main() {
    // A damaged workbook may make its reader panic, which aborts the program.
    files::hook_workbook_panics(|error| {
        fail(&error);
        std::process::exit(0)
    });
    answer().unwrap_or_else(|error| fail(&error));
}

fn answer() -> Result<()> {
    let text = io::read_to_string(io::stdin()).map_err(broken)?;
    match serde_json::from_str(&text).map_err(broken)? {
        Request::Run(run) => run.answer(),
        Request::Parameters { command: name } => {
            let mut parameters = command(&name)?.parameters();
            parameters.iter_mut().for_each(|own| own.help = spell(&own.help, mention));
            print(&json!({ "parameters": parameters }))
        }
        Request::Text { file } => {
            let text = Input::from(file).parse(|bytes| Ok(text::decode(bytes)?.into_owned()))?;
            print(&json!({ "text": text }))
        }
        Request::Constraints { rules } => {
            print(&json!({ "constraints": rules::read(&rules.into())?.dataset().names() }))
        }
        Request::Cells { file, sheet, most } => {
            cells(&file.into(), sheet, most.unwrap_or(usize::MAX))
        }
    }
}

fn command(name: &str) -> Result<&'static Command> {
    let found = commands::OF_GRAMMARS.iter().find(|command| command.name == name);
    found.ok_or_else(|| Error::usage(format!("there is no command {name}"), ""))
}

/// Prints the first `most` rows of `file` that are not empty, with tabs between their cells, and the line of each.
fn cells(file: &Input, sheet: Option<String>, most: usize) -> Result<()> {
    let reading = Reading { sheets: Vec::from_iter(sheet), ..Reading::default() };
    let grid = file.parse(|bytes| Grid::parse_as(bytes, &reading, |_| true, &mut Vec::new()))?;
    let text = |row: Row<'_>| {
        Vec::from_iter((0..row.width()).map(|index| printable(row.cell(index).text()))).join("\t")
    };
    let (lines, rows): (Vec<_>, Vec<_>) =
        grid.rows().take(most).map(|row| (row.line(), text(row))).unzip();
    print(&json!({ "lines": lines, "rows": rows }))
}

/// Spells an option between two of Unicode's noncharacters, so that the page can make a button of it.
fn mention(name: &str, value: Option<&str>) -> String {
    format!("\u{fdd0}{name}{}\u{fdd1}", value.map_or(String::new(), |value| format!("={value}")))
}

fn print(answer: &impl Serialize) -> Result<()> {
    io::stdout().write_all(&serde_json::to_vec(answer).map_err(broken)?).map_err(broken)
}

fn fail(Error { place, cause, mend, .. }: &Error) {
    let [cause, mend] = [cause, mend].map(|text| spell(text, mention));
    let file = place.file.as_ref().map(|file| file.to_string_lossy());
    let fault = json!({ "cause": cause, "mend": mend, "file": file, "line": place.line, "column": place.column });
    _ = print(&json!({ "fault": fault }));
}

/// The error for a request that the page should never make, or for a failure of its folder.
fn broken(error: impl ToString) -> Error {
    Error::usage(error.to_string(), "")
}
