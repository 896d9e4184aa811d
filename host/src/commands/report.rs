//! `report`: what `learn` finds, on one self-contained page.

use super::draw;
use super::learn::{self, Learnt};
use super::rank::{self, Ranked};
use crate::door::{self, Client, Outcome, Reply};
use crate::screen::Screen;
use rankle_data::Note;
use rankle_data::files::Loaded;
use rankle_data::source::Source;
use rankle_data::{Dataset, Result, Watcher};
use rankle_data::{OutputFile, OutputPath};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;

/// What to learn, and what to call the page.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The page's heading.
    pub title: String,
    /// The options of `learn`. A snapshot is shown without further training, unless they ask for some.
    pub learn: learn::Options,
}

/// All that a page shows. [`Report::html`] draws it, and it serialises as what was learnt.
#[derive(Serialize)]
pub struct Report {
    /// The grammar and its fit. The page shows all its notes.
    #[serde(flatten)]
    pub learnt: Learnt,
    #[serde(skip)]
    pub(crate) title: String,
    /// What the data require of a ranking, if each input has one known winner.
    #[serde(skip)]
    pub(crate) ranked: Option<Ranked>,
}

/// Learns a grammar, and works out what the data require of a ranking.
pub fn report(dataset: &Dataset, options: &Options, watcher: Watcher<'_>) -> Result<Report> {
    let mut learning = options.learn.clone();
    learning.leave_model_as_saved();
    let mut learnt = learn::learn(dataset, &learning, watcher)?;
    // If `rank` cannot handle the data, the report just omits the required rankings.
    let ranked = (!dataset.varies()).then(|| rank::prove(dataset, watcher).ok()).flatten();
    watcher.check()?;
    learnt.notes.extend(ranked.iter().flat_map(|ranked| ranked.notes.clone()));
    Ok(Report { learnt, title: options.title.clone(), ranked })
}

/// All that `report` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    /// The page to write.
    #[schemars(extend("value" = "OUT.html", "product" = "page", "needed" = "figures"))]
    output: Option<OutputPath>,
    /// Write each of its figures into this folder, as SVG, and its diagrams as DOT too.
    #[schemars(extend("value" = "FOLDER", "product" = "folder"))]
    figures: Option<OutputPath>,
    /// The page's heading [default: the name of the file]
    #[schemars(extend("value" = "TITLE"))]
    title: Option<String>,
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    learn: learn::Options,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        let title = self.title.unwrap_or_else(|| self.source.file.title());
        let options = Options { title, learn: self.learn.beside(&self.source) };
        let report =
            self.source.work("learning", client.watcher, |Loaded { dataset, notes, .. }| {
                let mut report = report(&dataset, &options, client.watcher)?;
                report.learnt.notes.splice(..0, notes);
                Ok(report)
            })?;
        let page = self
            .output
            .map(|path| report.html(client.spelling).map(|html| OutputFile::new(&path, html)));
        let mut files = Vec::from_iter(page.transpose()?);
        files.extend(report.figure_files(self.figures.as_deref())?);
        Ok(client.reply(report, Vec::new(), files))
    }
}

impl Outcome for Report {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.learnt.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        draw::learn::draw_fit(screen, &self.learnt.fit);
        draw::learn::draw_findings(screen, &self.learnt);
        screen.list_files();
    }

    fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        self.learnt.as_input(option)
    }
}
