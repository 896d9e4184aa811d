//! A result as people read it: sentences and tables, for a terminal, a notebook or a page.

mod blocks;
mod notebook;
mod table;
pub(crate) mod tableaux;

pub use blocks::Block;
pub(crate) use table::{Cell, Table};

use anstyle::Style;
use rankle_data::OutputFile;
use rankle_data::message::Spelling;
use std::borrow::Cow;
use std::fmt::Write;

/// How a [`Screen`] is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// Text with ANSI colours.
    Ansi,
    /// HTML, which is cut short if it is long.
    Html,
    /// No text, but [`Block`]s for a page to lay out.
    Blocks,
}

/// A buffer into which a result is drawn.
pub struct Screen<'a> {
    /// The text or the HTML.
    pub text: String,
    /// What was drawn, under [`Markup::Blocks`].
    pub blocks: Vec<Block>,
    /// Remarks for standard error, used when `text` is data that may be piped to a file.
    pub asides: Vec<String>,
    /// Whether long lists are shown whole.
    pub(crate) shows_all: bool,
    /// The files that the command made.
    pub(crate) files: &'a [OutputFile],
    markup: Markup,
    spelling: Spelling,
}

impl<'a> Screen<'a> {
    pub(crate) fn new(
        markup: Markup,
        spelling: Spelling,
        shows_all: bool,
        files: &'a [OutputFile],
    ) -> Self {
        Self {
            text: String::new(),
            blocks: Vec::new(),
            asides: Vec::new(),
            shows_all,
            files,
            markup,
            spelling,
        }
    }

    /// The option `name`, as the front end's user would give it.
    pub(crate) fn option(&self, name: &str) -> String {
        (self.spelling)(name, None)
    }

    /// The row limit for a list: `usual`, or no limit if the user gave the option `all`.
    pub(crate) fn most(&self, usual: usize) -> usize {
        if self.shows_all { usize::MAX } else { usual }
    }

    /// Adds a line.
    pub(crate) fn say(&mut self, line: impl AsRef<str>) {
        let line = printable(line.as_ref());
        self.add(
            &|text| _ = writeln!(text, "{line}"),
            &|| notebook::element("p", "", &line),
            &|| Block::Text(line.to_string()),
        );
    }

    /// Adds a heading, after a blank line.
    pub(crate) fn heading(&mut self, heading: impl AsRef<str>) {
        self.gap();
        let (bold, heading) = (Style::new().bold(), printable(heading.as_ref()));
        self.add(
            &|text| _ = writeln!(text, "{bold}{heading}{bold:#}"),
            &|| notebook::element("h4", "", &heading),
            &|| Block::Heading(heading.to_string()),
        );
    }

    /// Adds a table under a heading.
    pub(crate) fn section(&mut self, heading: impl AsRef<str>, table: &Table) {
        self.heading(heading);
        self.spaced_table(table);
    }

    /// Adds a table after a blank line.
    pub(crate) fn spaced_table(&mut self, table: &Table) {
        self.gap();
        self.table(table);
    }

    /// Says which files were written.
    pub(crate) fn list_files(&mut self) {
        if !self.files.is_empty() {
            self.gap();
        }
        self.files.iter().for_each(|file| self.say(format!("Wrote {}.", file.path.display())));
    }

    /// Adds a blank line, unless nothing has been drawn yet.
    pub(crate) fn gap(&mut self) {
        if !self.text.is_empty() || !self.blocks.is_empty() {
            self.add(&|text| text.push('\n'), &String::new, &|| Block::Gap);
        }
    }

    pub(crate) fn table(&mut self, table: &Table) {
        self.add(&|text| table.write(text), &|| table.html(), &|| table.block());
    }

    /// Adds text as it is, such as a file that goes to standard output.
    pub(crate) fn verbatim(&mut self, content: &str) {
        self.add(
            &|text| text.push_str(content),
            &|| notebook::element("pre", "margin:0", content),
            &|| Block::Verbatim(content.into()),
        );
    }

    /// Appends what `ansi` writes, or what `html` or `block` returns, according to the markup.
    fn add(
        &mut self,
        ansi: &dyn Fn(&mut String),
        html: &dyn Fn() -> String,
        block: &dyn Fn() -> Block,
    ) {
        match self.markup {
            Markup::Ansi => ansi(&mut self.text),
            Markup::Html => notebook::add(&mut self.text, html),
            Markup::Blocks => blocks::add(&mut self.blocks, block()),
        }
    }
}

/// `text` with a space for each control character, so that a name cannot inject terminal escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    match text.contains(char::is_control) {
        true => text.replace(char::is_control, " ").into(),
        false => text.into(),
    }
}
