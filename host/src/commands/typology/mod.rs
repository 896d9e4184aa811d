//! `typology`: every language that the constraints allow, or what holds in all of them, in the
//! file's own words.

mod t_order;

pub use t_order::{Check, Entailment, TOrder};

use super::rank::Argument;
use crate::analysis::typology::{LIMIT, Settings};
use crate::analysis::{self, ranking};
use crate::message::counted;
use crate::paper::{Output, csv};
use crate::{Dataset, Note, Result, Watcher, files};
use serde::Serialize;
use std::path::PathBuf;

/// Which grammars count, and what to find.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether grammars are positive weights, and not rankings.
    pub weights: bool,
    /// Pairs of a higher and a lower constraint that they keep, beside those of the file.
    pub a_priori: Vec<[u32; 2]>,
    /// The most languages. Raising it raises the budget of work in proportion.
    pub limit: usize,
    /// Whether to find the T-order, in place of the languages.
    pub entailments: bool,
    /// How many languages will be looked at, if not all. Only those are sure to get a grammar.
    pub shown: Option<usize>,
    /// Files to write, by their names: CSV, and for a T-order also SVG or DOT.
    pub outputs: Vec<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        let (a_priori, outputs) = Default::default();
        Self { weights: false, a_priori, limit: LIMIT, entailments: false, shown: None, outputs }
    }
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
    /// The T-order, if it was.
    #[serde(flatten)]
    pub t_order: Option<TOrder<'a>>,
    /// Remarks and doubts.
    pub notes: Vec<Note>,
}

/// One choice of winners, and a grammar that makes it.
#[derive(Clone, Debug, Serialize)]
pub struct Language<'a> {
    /// For each tableau, the outputs that win: several, if their marks are equal.
    pub winners: Vec<Vec<&'a str>>,
    /// For each tableau, a number that is the same in the languages that have the same winners.
    #[serde(skip)]
    pub choices: Vec<usize>,
    /// Strata of which every refinement gives this language, unless it takes weights.
    pub strata: Option<Vec<Vec<&'a str>>>,
    /// The skeletal basis of the rankings that give it, unless it takes weights.
    pub basis: Option<Vec<Argument<&'a str>>>,
    /// Their share of all rankings that keep to the a-priori ones, unless it was not counted.
    pub share: Option<f64>,
    /// In a typology under weights, the smallest that give this language.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<f64>>,
}

/// Finds the languages or the T-order, under the a-priori rankings of `options` and of the file.
pub fn typology<'a>(
    dataset: &'a Dataset,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Typology<'a>> {
    let kinds = [Output::Csv, Output::Svg, Output::Dot];
    let outputs =
        Output::of(&options.outputs, if options.entailments { &kinds } else { &kinds[..1] })?;
    let settings = Settings {
        weights: options.weights,
        a_priori: ranking::with_fixed(dataset, &options.a_priori),
        limit: options.limit,
        detailed: options.shown.filter(|_| outputs.is_empty()).unwrap_or(usize::MAX),
    };
    let mut found = Typology {
        constraints: dataset.names(),
        inputs: dataset.tableaux.iter().map(|tableau| tableau.input.as_str()).collect(),
        languages: None,
        t_order: None,
        notes: Vec::new(),
    };
    if options.entailments {
        let t_order =
            TOrder::new(dataset, analysis::typology::t_order(dataset, &settings, watcher)?);
        outputs.into_iter().try_for_each(|(path, kind)| t_order.write(path, kind))?;
        return Ok(Typology { t_order: Some(t_order), ..found });
    }
    let languages = languages(dataset, &settings, watcher)?;
    let uncounted =
        languages.iter().take(settings.detailed).filter(|it| it.share.is_none()).count();
    if uncounted > 0 {
        found.notes.push(Note::remark(format!(
            "counting the rankings passes its budget, so {} no share; a higher <option:limit> \
             raises the budget",
            counted(uncounted, "language has", "languages have")
        )));
    }
    outputs.iter().try_for_each(|(path, _)| files::replace(path, found.csv(&languages)))?;
    Ok(Typology { languages: Some(languages), ..found })
}

fn languages<'a>(
    dataset: &'a Dataset,
    settings: &Settings,
    watcher: Watcher<'_>,
) -> Result<Vec<Language<'a>>> {
    let (found, all) = (analysis::typology::typology(dataset, settings, watcher)?, dataset.names());
    let names = |constraints: &Vec<usize>| constraints.iter().map(|&index| all[index]).collect();
    let argument =
        |one: &ranking::Argument| Argument { above: names(&one.above), below: names(&one.below) };
    let named = |language: &analysis::typology::Language| {
        let winners = found.winners(language).zip(&dataset.tableaux).map(|(group, tableau)| {
            group.iter().map(|&winner| tableau.candidates[winner].output.as_str()).collect()
        });
        Language {
            winners: winners.collect(),
            choices: language.choices.clone(),
            strata: language.strata.as_ref().map(|strata| strata.iter().map(names).collect()),
            basis: language.basis.as_ref().map(|basis| basis.iter().map(argument).collect()),
            share: language.share,
            values: language.weights.clone(),
        }
    };
    Ok(found.languages.iter().map(named).collect())
}

impl Typology<'_> {
    /// A row for each language, with a column for each input and for any weights.
    fn csv(&self, languages: &[Language<'_>]) -> String {
        let has_weights = languages.iter().any(|language| language.values.is_some());
        let weighted = self.constraints.iter().filter(|_| has_weights);
        let headings = ["language", "share", "strata", "basis"].iter().chain(&self.inputs);
        let rows = (1..).zip(languages).map(|(place, language)| {
            let joined = |parts: Vec<String>, between| match parts.is_empty() {
                true => csv::Field::Blank,
                false => csv::text(parts.join(between)),
            };
            let strata = language.strata.iter().flatten().map(|stratum| stratum.join(", "));
            let basis = language.basis.iter().flatten().map(Argument::to_string);
            let mut fields = vec![csv::number(place), csv::optional(language.share)];
            fields.extend([joined(strata.collect(), " >> "), joined(basis.collect(), "; ")]);
            fields.extend(language.winners.iter().map(|winners| csv::text(winners.join(" = "))));
            fields.extend(language.values.iter().flatten().map(csv::number));
            fields
        });
        csv::table(headings.chain(weighted).copied(), rows)
    }
}
