//! `show`: the tableaux of a file, as they were read.

use crate::door::{self, Client, Outcome, Reply};
use crate::paper::{self, Output};
use crate::screen::Screen;
use crate::screen::{Table, tableaux};
use crate::tableaux::{Selection, Tableaux};
use rankle::learn::Choice;
use rankle_data::files::Role;
use rankle_data::files::{Column, Loaded};
use rankle_data::source::Source;
use rankle_data::{Note, Result};
use rankle_data::{OutputFile, OutputPath};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;

/// What to show, and where.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// Write the tableaux to a file that ends in .tex (LaTeX), .docx (Word), .html, .svg or .csv; repeat it for more.
    #[serde(rename = "output")]
    #[schemars(extend("heading" = "Output", "value" = "OUT"))]
    pub outputs: Vec<OutputPath>,
    /// What to show.
    #[serde(flatten)]
    pub selection: Selection,
}

/// What a file holds, and how it was understood.
#[derive(Serialize)]
pub struct Shown {
    /// The constraints and the tableaux.
    #[serde(flatten)]
    pub tableaux: Tableaux,
    /// The role of each column, if the file is a table.
    pub columns: Vec<Column>,
    /// What the user should know about the reading.
    pub notes: Vec<Note>,
    /// The files that the options asked for.
    #[serde(skip)]
    pub files: Vec<OutputFile>,
}

/// Reads `source`, which may not name a grammar.
pub fn show(source: &Source, options: &Options) -> Result<Shown> {
    source.refuse_grammar("show")?;
    let outputs = Output::of(&options.outputs, Output::OF_TABLEAUX)?;
    let Loaded { dataset, columns, notes, .. } = source.read()?;
    let tableaux = Tableaux::new(dataset).showing(&options.selection)?;
    let files = paper::tableaux_files(&tableaux, &outputs)?;
    Ok(Shown { tableaux, columns, notes, files })
}

/// All that `show` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    options: Options,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        client.watcher.begin("reading");
        let mut shown = show(&self.source, &self.options)?;
        let files = std::mem::take(&mut shown.files);
        Ok(client.reply(shown, Vec::new(), files))
    }
}

impl Outcome for Shown {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        tableaux::draw(screen, &self.tableaux);
        let label = |column: &Column| match column.heading.as_str() {
            "" => format!("column {}", column.number),
            heading => heading.to_owned(),
        };
        let mut table = Table::new(vec!["role".into(), "columns".into()]);
        for &(name, role) in Role::NAMES {
            let labels: Vec<_> =
                self.columns.iter().filter(|column| column.role == role).map(label).collect();
            if !labels.is_empty() {
                table.row(vec![name.into(), labels.join(", ").into()]);
            }
        }
        if !self.columns.is_empty() {
            screen.gap();
            screen.table(&table);
        }
        screen.list_files();
    }
}
