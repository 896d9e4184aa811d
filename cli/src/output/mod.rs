//! What a command says: tables for people or one JSON object, and messages on standard error.

mod notebook;
mod progress;
mod table;
pub mod tableaux;

pub use progress::with_progress;
pub use rankle_host::message::{counted, number};
pub use table::{Cell, Table};

use crate::embedded::{self, Reply};
use anstyle::{AnsiColor, Style};
use rankle_host::message::spell;
use rankle_host::{Error, Note, Result};
use serde::Serialize;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

/// What goes to standard output. Nothing is printed until the command has succeeded.
pub struct Answer {
    json: bool,
    text: Vec<u8>,
    /// An embedded command gives its JSON and draws too.
    reply: Option<Reply>,
}

impl Answer {
    pub fn new(json: bool) -> Self {
        Self { json, text: Vec::new(), reply: None }
    }

    pub fn embedded() -> Self {
        Self { reply: Some(Reply::default()), ..Self::new(false) }
    }

    pub fn into_reply(self) -> Reply {
        let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&self.text)).to_string();
        Reply { text, ..self.reply.unwrap_or_default() }
    }

    /// Takes a command's result. Its `notes` are spelt with flags and go to standard error. The
    /// result then becomes the JSON, or else `draw` shows it to people.
    pub fn give<R: Serialize>(
        &mut self,
        mut result: R,
        notes: fn(&mut R) -> &mut Vec<Note>,
        draw: impl FnOnce(&mut Self, &R),
    ) {
        for Note { text, .. } in notes(&mut result) {
            note(&text);
            *text = spell(text, if self.reply.is_some() { embedded::keyword } else { flag });
        }
        if let Some(reply) = &mut self.reply {
            reply.json = serde_json::to_string(&result).expect("keys are strings");
        }
        match self.json {
            true => serde_json::to_writer(&mut self.text, &result).expect("keys are strings"),
            false => draw(self, &result),
        }
    }

    /// Whether it is text for standard output.
    pub fn is_for_people(&self) -> bool {
        !self.json && self.reply.is_none()
    }

    /// Adds a line for people.
    pub fn say(&mut self, line: impl AsRef<str>) {
        let line = printable(line.as_ref());
        self.add(&format!("{line}\n"), || notebook::element("p", "", &line));
    }

    /// Adds a heading, after a blank line.
    pub fn heading(&mut self, heading: impl AsRef<str>) {
        self.gap();
        let bold = Style::new().bold();
        let heading = printable(heading.as_ref());
        self.add(&format!("{bold}{heading}{bold:#}\n"), || notebook::element("h4", "", &heading));
    }

    /// Adds a table under a heading.
    pub fn section(&mut self, heading: impl AsRef<str>, table: &Table) {
        self.heading(heading);
        self.gap();
        self.table(table);
    }

    /// Says which files were written.
    pub fn wrote(&mut self, files: &[PathBuf]) {
        if !files.is_empty() {
            self.gap();
        }
        files.iter().for_each(|file| self.say(format!("Wrote {}.", file.display())));
    }

    /// Adds a blank line, unless nothing has been said yet.
    pub fn gap(&mut self) {
        if !self.text.is_empty() {
            self.add("\n", String::new);
        }
    }

    pub fn table(&mut self, table: &Table) {
        if !self.json {
            self.add(&table.to_string(), || table.html());
        }
    }

    /// Adds text as it is, such as a file that goes to standard output.
    pub fn verbatim(&mut self, text: &str) {
        self.add(text, || notebook::element("pre", "margin:0", text));
    }

    fn add(&mut self, text: &str, html: impl FnOnce() -> String) {
        if !self.json {
            self.text.extend(text.bytes());
        }
        if let Some(reply) = &mut self.reply {
            notebook::add(&mut reply.html, html);
        }
    }

    pub fn print(&self) -> Result<()> {
        let written = match self.json {
            true => [self.text.as_slice(), b"\n"]
                .iter()
                .try_for_each(|part| std::io::stdout().write_all(part)),
            false => anstream::stdout().write_all(&self.text),
        };
        match written.and_then(|()| std::io::stdout().flush()) {
            // A reader such as `head` has all that it wants.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::input(format!("cannot print the result: {error}"), ""))
            }
            _ => Ok(()),
        }
    }
}

/// `text` with a space for each control character, so that a name cannot steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// An option as it is typed on the command line.
pub fn flag(name: &str, value: Option<&str>) -> String {
    value.map_or_else(|| format!("--{name}"), |value| format!("--{name} {value}"))
}

fn tell(label: &str, colour: AnsiColor, message: &str) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let lines: Vec<String> = spell(message, flag).lines().map(printable).collect();
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", lines.join("\n"));
}

/// Tells the user something beside the result.
pub fn note(message: impl AsRef<str>) {
    if embedded::interrupt().is_none() {
        tell("note", AnsiColor::Yellow, message.as_ref());
    }
}

pub fn complain(error: &Error) {
    tell("error", AnsiColor::Red, &error.to_string());
}
