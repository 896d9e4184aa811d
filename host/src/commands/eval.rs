//! `eval`: the winners and probabilities under a given grammar.

use crate::dataset::StoredGrammar;
use crate::fit::Fit;
use crate::online::{self, Model, Online};
use crate::paper::{self, Output};
use crate::tableaux::{Selection, Tableaux, by_typed_grammar};
use crate::{Dataset, Error, Note, Result, Watcher, notation, predict};
use rankle::grammar::ranking;
use rankle::learn::Choice;
use rankle::{Grammar, Theory};
use serde::Serialize;
use std::path::PathBuf;
use std::time::Instant;

/// How far apart the values of two strata are.
const STRATUM_GAP: f32 = 10.0;

/// Which grammar to evaluate, and how.
#[derive(Clone, Debug)]
pub struct Options {
    /// The grammar.
    pub given: Given,
    /// How its values choose, if not as it says itself.
    pub theory: Option<Theory>,
    /// The evaluation noise, if not its own.
    pub noise: Option<f32>,
    /// Estimate the probabilities from this many draws for each tableau.
    pub samples: Option<u32>,
    /// The seed of the draws.
    pub seed: u64,
    /// What to show.
    pub selection: Selection,
    /// Files to write it to, as LaTeX, Word or CSV by their names.
    pub outputs: Vec<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            given: Given::Stored,
            theory: None,
            noise: None,
            samples: None,
            seed: 1,
            selection: Selection::default(),
            outputs: Vec::new(),
        }
    }
}

/// Where a grammar comes from.
#[derive(Clone, Debug)]
pub enum Given {
    /// The dataset holds it.
    Stored,
    /// Strata from the top, as in `A >> B, C >> D`. Constraints that it leaves out come last.
    Ranking(String),
    /// A value for each constraint, in file order.
    Values(Vec<f64>),
    /// A snapshot of a learner.
    Model(Model),
}

/// What a grammar makes of a dataset.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluated {
    /// The time that preparing and evaluating took.
    pub seconds: f64,
    /// The name of the theory.
    pub theory: &'static str,
    /// The evaluation noise.
    pub noise: f32,
    /// The value of each constraint.
    pub values: Vec<f32>,
    /// The draws for each tableau, if any probability is an estimate.
    pub samples: Option<u32>,
    /// The tableaux, with their winners and probabilities.
    #[serde(flatten)]
    pub tableaux: Tableaux,
    /// Observed beside predicted, if there are data.
    #[serde(flatten)]
    pub fit: Option<Fit>,
    /// Remarks and doubts.
    pub notes: Vec<Note>,
}

/// Evaluates every tableau.
pub fn eval(dataset: &Dataset, options: &Options, watcher: Watcher<'_>) -> Result<Evaluated> {
    let Options { theory, noise, samples, seed, .. } = *options;
    let outputs = Output::of(&options.outputs, Output::OF_TABLEAUX)?;
    let mut notes = Vec::new();
    let (given, learner) = resolve(dataset, options, &mut notes)?;
    // Under another theory or noise, only a learner's values count.
    let learner = learner.filter(|_| theory.is_none() && noise.is_none());
    let (theory, noise) = (theory.unwrap_or(given.theory), noise.or(given.noise).unwrap_or(0.0));
    let grammar = Grammar::new(theory, &given.values)?.with_noise(noise)?;

    let (mut dataset, began) = (dataset.clone(), Instant::now());
    let prediction = match &learner {
        Some(learner) => {
            dataset.list_likeliest(&grammar)?;
            predict::by_learner(&dataset, &**learner, samples, seed, watcher)?
        }
        None => by_typed_grammar(&mut dataset, &grammar, samples, seed, watcher)?,
    };
    let (seconds, samples) = (began.elapsed().as_secs_f64(), prediction.samples);
    let fit = (!dataset.data.is_empty()).then(|| Fit::new(&dataset, &prediction.probabilities));
    let is_grammar = learner.is_none_or(|learner| learner.about().is_grammar);
    let tableaux = Tableaux::evaluated(dataset, grammar, is_grammar, prediction)?;
    let tableaux = tableaux.showing(&options.selection)?;
    paper::write_tableaux(&tableaux, &outputs)?;
    notes.extend(tableaux.doubts());
    let (theory, values) = (theory.name(), given.values);
    Ok(Evaluated { seconds, theory, noise, values, samples, tableaux, fit, notes })
}

/// The grammar that was given and, if it came from a snapshot, its learner.
fn resolve(
    dataset: &Dataset,
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<(StoredGrammar, Option<Box<dyn Online>>)> {
    let grammar = match &options.given {
        Given::Stored => dataset.stored.clone().ok_or_else(|| {
            Error::usage(
                "the file holds no grammar to evaluate",
                "give <option:ranking>, <option:values>, <option:grammar> or <option:model>",
            )
        })?,
        Given::Values(values) => StoredGrammar {
            values: online::values(values, dataset)?,
            ..dataset.stored.clone().unwrap_or_default()
        },
        Given::Ranking(ranking) => {
            let theory = options.theory.unwrap_or(Theory::Ot);
            let values = ranking_values(ranking, dataset, notes)?;
            let values =
                if theory == Theory::Ot { values } else { weights(&values, theory, dataset)? };
            StoredGrammar { theory, values, ..StoredGrammar::default() }
        }
        Given::Model(model) => {
            let (learner, changes) = model.whole(&dataset.names())?;
            notes.extend(changes);
            let (about, values) = (learner.about(), learner.values());
            let (theory, noise) = (about.theory, Some(about.noise));
            let grammar = StoredGrammar { theory, noise, values, ..StoredGrammar::default() };
            return Ok((grammar, Some(learner)));
        }
    };
    Ok((grammar, None))
}

/// The values that stand for a ranking: 100, 90, and so on.
fn ranking_values(ranking: &str, dataset: &Dataset, notes: &mut Vec<Note>) -> Result<Vec<f32>> {
    let strata = notation::strata(ranking, dataset)?;
    let named = dataset.names().into_iter().zip(&strata);
    let missing: Vec<&str> =
        named.filter_map(|(name, own)| own.is_none().then_some(name)).collect();
    if !missing.is_empty() {
        let missing = missing.join(", ");
        notes.push(Note::remark(format!("<option:ranking> leaves out {missing}: ranked last")));
    }
    let bottom = strata.iter().flatten().max().map_or(0, |last| last + 1);
    let value =
        |stratum: &Option<usize>| ranking::TOP - STRATUM_GAP * stratum.unwrap_or(bottom) as f32;
    Ok(strata.iter().map(value).collect())
}

/// Weights that choose as the ranking `values` does.
fn weights(values: &[f32], theory: Theory, dataset: &Dataset) -> Result<Vec<f32>> {
    let marks = || dataset.tableaux.iter().flat_map(|tableau| tableau.view().cells().iter());
    let are_counts = marks().all(|mark| mark >= 0.0 && mark.fract() == 0.0);
    let (most, mut weights) = (marks().fold(0.0, f32::max) as u32, vec![0.0; values.len()]);
    if are_counts
        && !theory.is_exponential()
        && ranking::to_weights(values, most, &mut weights).is_ok()
    {
        return Ok(weights);
    }
    Err(Error::usage(
        format!("no exact weights stand for this ranking under <option:theory={}>", theory.name()),
        "leave out <option:theory>, or give <option:values>; `rank` with <option:weights> finds small weights that fit the data",
    ))
}
