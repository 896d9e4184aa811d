//! `typology`: every language that the constraints allow, in the file's own words.

pub use crate::analysis::typology::Settings as Options;

use crate::analysis::{self, ranking};
use crate::tableaux::names;
use crate::{Dataset, Note, Result, Watcher};
use serde::Serialize;

/// The languages of a file's tableaux.
#[derive(Clone, Debug, Serialize)]
pub struct Languages<'a> {
    /// The names of the constraints.
    pub constraints: Vec<&'a str>,
    /// The input of each tableau.
    pub inputs: Vec<&'a str>,
    /// The languages, in the order of their winners.
    pub languages: Vec<Language<'a>>,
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
    pub strata: Option<Vec<Vec<String>>>,
    /// In a typology under weights, the smallest that give this language.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<f64>>,
}

/// Finds every language that keeps the a-priori rankings of `options` and those of the file.
pub fn typology<'a>(
    dataset: &'a Dataset,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Languages<'a>> {
    let options = Options { a_priori: ranking::with_fixed(dataset, &options.a_priori), ..*options };
    let found = analysis::typology::typology(dataset, &options, watcher)?;
    let named = |language: &analysis::typology::Language| {
        let winners = found.winners(language).zip(&dataset.tableaux).map(|(group, tableau)| {
            group.iter().map(|&winner| tableau.candidates[winner].output.as_str()).collect()
        });
        let strata = language.strata.as_ref();
        Language {
            winners: winners.collect(),
            choices: language.choices.clone(),
            strata: strata.map(|all| all.iter().map(|stratum| names(dataset, stratum)).collect()),
            values: language.weights.clone(),
        }
    };
    Ok(Languages {
        constraints: dataset.names(),
        inputs: dataset.tableaux.iter().map(|tableau| tableau.input.as_str()).collect(),
        languages: found.languages.iter().map(named).collect(),
        notes: Vec::new(),
    })
}
