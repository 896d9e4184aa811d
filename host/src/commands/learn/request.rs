//! `learn` as a front end calls it.

use super::{Learnt, Options, learn};
use crate::commands::draw;
use crate::commands::report::Report;
use crate::door::{self, Client, Outcome, Reply};
use crate::paper;
use crate::screen::Screen;
use rankle_data::files::Loaded;
use rankle_data::source::Source;
use rankle_data::{Note, OutputFile, OutputPath, Result, files};
use schemars::JsonSchema;
use serde::Deserialize;

/// All that `learn` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    options: Options,
    /// Save the learner, for <option:model> and `pack`.
    #[schemars(extend("heading" = "Output", "value" = "SNAPSHOT", "product" = "snapshot", "replaces" = "model"))]
    output: Option<OutputPath>,
    /// Write the grammar as text, to edit by hand and use again with <option:grammar>.
    #[schemars(extend("product" = "text"))]
    grammar_out: Option<OutputPath>,
    /// Write each candidate's frequency, probability, harmony and marks: .csv, .tsv, .tex or .docx.
    #[schemars(extend("product" = "estimates"))]
    predictions_out: Option<OutputPath>,
    /// Write each constraint's value, with any standard error: .csv, .tsv, .tex or .docx.
    #[schemars(extend("product" = "estimates"))]
    weights_out: Option<OutputPath>,
    /// Write an online learner's values at a hundred points of each run: .csv or .tsv.
    #[schemars(extend("product" = "curves"))]
    curves_out: Option<OutputPath>,
    /// Write plots of the fit, the values and the learning into this folder, as SVG.
    #[schemars(extend("value" = "FOLDER", "product" = "folder"))]
    figures: Option<OutputPath>,
    /// List every form beside its prediction, however many there are.
    all: bool,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        let options = self.options.beside(&self.source);
        let (learnt, notes) =
            self.source.work("learning", client.watcher, |Loaded { dataset, notes, .. }| {
                Ok((learn(&dataset, &options, client.watcher)?, notes))
            })?;
        let files = [
            self.curves_out.map(|path| Ok(paper::csv_file(&path, &learnt.curves_csv()?))),
            self.weights_out.map(|path| learnt.weights_file(&path)),
            self.predictions_out.map(|path| learnt.predictions_file(&path)),
            self.output.map(|path| Ok(OutputFile::new(&path, learnt.snapshot()?))),
            self.grammar_out.map(|path| Ok(OutputFile::table(&path, &learnt.grammar_text()))),
        ];
        let mut files: Vec<_> = files.into_iter().flatten().collect::<Result<_>>()?;
        let report = Report { learnt, title: String::new(), ranked: None };
        files.extend(report.figure_files(self.figures.as_deref())?);
        Ok(client.reply(report.learnt, notes, files).showing_all(self.all))
    }
}

impl Learnt {
    fn grammar_text(&self) -> String {
        files::grammar::write(&self.grammar(), &self.tableaux.dataset)
    }
}

impl Outcome for Learnt {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        draw::learn::draw(screen, self);
    }

    fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        match option {
            "model" => Some(self.snapshot()),
            "grammar" => Some(Ok(self.grammar_text().into())),
            _ => None,
        }
    }
}
