//! `typology`: the factorial typology or the T-order of a file, with names in place of indices.

mod export;
mod serial;
mod t_order;

pub use serial::typology_serial;
pub use t_order::{Check, Entailment, TOrder};

use super::rank::Argument;
use super::{draw, options};
use crate::door::{self, Client, Outcome, Reader, Reply};
use crate::paper::Output;
use crate::screen::Screen;
use rankle_data::files::Loaded;
use rankle_data::message::counted;
use rankle_data::rules::serial::Serial;
use rankle_data::source::Source;
use rankle_data::{Dataset, Input, Note, OutputFile, OutputPath, Result, Watcher};
use rankle_learn::analysis::typology::{LIMIT, Settings};
use rankle_learn::analysis::{self, ranking};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Which grammars count, and what to find.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// Rankings that are fixed in advance: lines such as `A >> B`, or OTSoft's table.
    #[schemars(extend("heading" = "Options"))]
    pub a_priori: Option<Input>,
    /// List those that some Harmonic Grammar weights give.
    pub weights: bool,
    /// List the T-order instead: the mappings that entail others, and the frequencies that go against them.
    pub entailments: bool,
    /// Write the languages (.csv, .tex, .docx), or the T-order (.csv, .svg, .dot); repeat it for more.
    #[serde(rename = "output")]
    #[schemars(extend("value" = "OUT"))]
    pub outputs: Vec<OutputPath>,
    /// Give up past this many languages. Raising it raises the budget of work too [default: 20000]
    pub limit: Option<usize>,
    /// How many languages will be looked at, if not all. Only those are sure to get a grammar.
    #[serde(skip)]
    pub shown: Option<usize>,
}

/// What a file's constraints allow.
#[derive(Clone, Debug, Serialize)]
pub struct Typology<'a> {
    /// The names of the constraints.
    pub constraints: Vec<&'a str>,
    /// The input of each tableau.
    pub inputs: Vec<&'a str>,
    /// The languages in the order of their winners, unless the T-order was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub languages: Option<Vec<Language<'a>>>,
    /// The T-order, if it was asked for.
    #[serde(flatten)]
    pub t_order: Option<TOrder<'a>>,
    /// Remarks and doubts.
    pub notes: Vec<Note>,
    /// The files that the options asked for.
    #[serde(skip)]
    pub files: Vec<OutputFile>,
}

/// One choice of winners, and a grammar that makes it.
#[derive(Clone, Debug, Serialize)]
pub struct Language<'a> {
    /// For each tableau, the outputs that win: several, if their marks are equal.
    pub winners: Vec<Vec<&'a str>>,
    /// Under serial rules: for each input and each of its outputs, one sequence of forms from the one to the other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derivations: Option<Vec<Vec<Vec<&'a str>>>>,
    /// For each tableau, an identifier of its winners, for comparing languages.
    #[serde(skip)]
    pub choices: Vec<usize>,
    /// A stratified ranking: any total order that refines it gives this language. `None` if no ranking does.
    pub strata: Option<Vec<Vec<&'a str>>>,
    /// The skeletal basis of the rankings that give it. `None` if only weights give it.
    pub basis: Option<Vec<Argument<&'a str>>>,
    /// The fraction of total rankings that give this language, among those that obey the a-priori rankings.
    pub share: Option<f64>,
    /// The smallest weights that give this language, in a Harmonic Grammar typology.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<f64>>,
}

impl Options {
    fn outputs(&self) -> Result<Vec<(&Path, Output)>> {
        Output::of(
            &self.outputs,
            if self.entailments {
                &[Output::Csv, Output::Svg, Output::Dot]
            } else {
                Output::OF_TABLES
            },
        )
    }

    /// The settings, with the a-priori rankings of the options and of the file.
    fn settings(&self, dataset: &Dataset) -> Result<Settings> {
        Ok(Settings {
            weights: self.weights,
            a_priori: ranking::with_fixed(
                dataset,
                &options::a_priori(self.a_priori.as_ref(), dataset)?,
            ),
            limit: self.limit.unwrap_or(LIMIT),
            detailed: self.shown.filter(|_| self.outputs.is_empty()).unwrap_or(usize::MAX),
        })
    }
}

/// Finds the languages or the T-order, under the a-priori rankings of `options` and of the file.
pub fn typology<'a>(
    dataset: &'a Dataset,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Typology<'a>> {
    let (outputs, settings, mut found) =
        (options.outputs()?, options.settings(dataset)?, Typology::of(dataset));
    if options.entailments {
        let t_order =
            TOrder::new(dataset, analysis::typology::t_order(dataset, &settings, watcher)?);
        found.files = outputs
            .into_iter()
            .map(|(path, kind)| t_order.file(path, kind))
            .collect::<Result<_>>()?;
        return Ok(Typology { t_order: Some(t_order), ..found });
    }
    let unnamed = analysis::typology::typology(dataset, &settings, watcher)?;
    let named = |language: &analysis::typology::Language| {
        let winners = unnamed.winners(language).zip(&dataset.tableaux).map(|(group, tableau)| {
            group.iter().map(|&winner| tableau.candidates[winner].output.as_str()).collect()
        });
        Language::new(language, winners.collect(), &found.constraints)
    };
    let languages = unnamed.languages.iter().map(named).collect();
    found.with_languages(languages, settings.detailed, &outputs)
}

impl<'a> Language<'a> {
    fn new(
        language: &analysis::typology::Language,
        winners: Vec<Vec<&'a str>>,
        constraints: &[&'a str],
    ) -> Self {
        let names =
            |indices: &Vec<usize>| indices.iter().map(|&index| constraints[index]).collect();
        let argument = |one: &ranking::Argument| Argument {
            above: names(&one.above),
            below: names(&one.below),
        };
        Self {
            winners,
            derivations: None,
            choices: language.choices.clone(),
            strata: language.strata.as_ref().map(|strata| strata.iter().map(names).collect()),
            basis: language.basis.as_ref().map(|basis| basis.iter().map(argument).collect()),
            share: language.share,
            values: language.weights.clone(),
        }
    }
}

impl<'a> Typology<'a> {
    /// The constraints and the inputs of `dataset`, with nothing found yet.
    fn of(dataset: &'a Dataset) -> Self {
        Self {
            constraints: dataset.names(),
            inputs: dataset.tableaux.iter().map(|tableau| tableau.input.as_str()).collect(),
            languages: None,
            t_order: None,
            notes: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Adds the `languages`, of which the first `detailed` should have a share, and writes them to `outputs`.
    fn with_languages(
        mut self,
        languages: Vec<Language<'a>>,
        detailed: usize,
        outputs: &[(&Path, Output)],
    ) -> Result<Self> {
        let uncounted = languages.iter().take(detailed).filter(|it| it.share.is_none()).count();
        if uncounted > 0 {
            self.notes.push(Note::remark(format!(
                "counting the rankings passes its budget, so {} no share; a higher <option:limit> \
                 raises the budget",
                counted(uncounted, "language has", "languages have")
            )));
        }
        let files = outputs
            .iter()
            .map(|&(path, kind)| self.file(&languages, path, kind))
            .collect::<Result<_>>()?;
        Ok(Self { languages: Some(languages), files, ..self })
    }
}

/// All that `typology` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    options: Options,
    /// Show every language, input and entailment, however many there are.
    all: bool,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        self.source.refuse_grammar("typology")?;
        let shown =
            (client.reader != Reader::Program && !self.all).then_some(draw::rank::MOST_ROWS);
        let options = Options { shown, ..self.options };
        self.source.work_on_any(
            "finding languages",
            client.watcher,
            |Loaded { dataset, notes, .. }, serial| {
                let mut cell =
                    WithDataset::try_new((dataset, serial), |(dataset, serial)| match serial {
                        Some(serial) => typology_serial(serial, dataset, &options, client.watcher),
                        None => typology(dataset, &options, client.watcher),
                    })?;
                let files = cell.with_dependent_mut(|_, found| std::mem::take(&mut found.files));
                Ok(client
                    .reply(Owned { cell, weights: options.weights }, notes, files)
                    .showing_all(self.all))
            },
        )
    }
}

self_cell::self_cell!(
    struct WithDataset {
        owner: (Dataset, Option<Serial>),
        #[covariant]
        dependent: Typology,
    }
);

/// A typology, with the dataset whose names it borrows.
struct Owned {
    cell: WithDataset,
    /// Whether the typology is of Harmonic Grammar weights, and not of rankings.
    weights: bool,
}

impl Serialize for Owned {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        self.cell.borrow_dependent().serialize(serializer)
    }
}

impl Outcome for Owned {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        self.cell.with_dependent_mut(|_, found| change(&mut found.notes));
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        let found = self.cell.borrow_dependent();
        found
            .languages
            .iter()
            .for_each(|languages| draw::typology::draw(screen, found, languages, self.weights));
        found.t_order.iter().for_each(|t_order| draw::typology::draw_t_order(screen, t_order));
        screen.list_files();
    }
}
