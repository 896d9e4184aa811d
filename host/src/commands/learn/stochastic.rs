//! Learning a grammar with noise by maximum likelihood.

use super::{Algorithm, Options, Statistics, Trained};
use crate::analysis::stochastic;
use crate::fit::Fit;
use crate::likelihood::statistics::{Criteria, note_on_counts};
use crate::message::counted;
use crate::{Dataset, Error, Note, Result, Watcher, online, predict};
use rankle::learn::Value;
use rankle::{Start, Theory};
use std::time::Instant;

const LEARNER: &str = "stochastic-ml";

pub(super) fn train(dataset: &Dataset, options: &Options, watcher: Watcher<'_>) -> Result<Trained> {
    options.require_theory(LEARNER, Theory::Ot)?;
    options.check(Algorithm::StochasticMl, &["values", "grammar"])?;
    if super::has_fixed_rankings(dataset) {
        return Err(Error::usage(
            format!("{LEARNER} cannot keep the file's fixed rankings"),
            "use <option:learner=gla>",
        ));
    }
    dataset.require_contenders()?;
    let noise = options.settings.number("noise").unwrap_or(2.0);
    let start = options.values(dataset)?.unwrap_or_default();
    let settings = stochastic::Settings { noise: noise as f32, start, seed: options.seed() };
    let began = Instant::now();
    let fit = stochastic::fit(dataset, &settings, watcher)?;
    let seconds = began.elapsed().as_secs_f64();
    let mut notes = Vec::new();
    if !fit.stop.converged() {
        notes.push(Note::doubt("the search used up its budget short of the maximum"));
    }
    if let Some(&first) = fit.impossible.first() {
        let parse = dataset.data[first].parses[0];
        notes.push(Note::doubt(format!(
            "no ranking gives {}, which the fit leaves out; the first is {} for {}",
            counted(fit.impossible.len(), "observed form", "observed forms"),
            dataset.candidate(parse).heard(),
            dataset.tableaux[parse.tableau].input
        )));
    }
    let model = online::begin("gla", &[("noise", Value::Number(noise))], Start::at(&fit.values))?;
    let prediction = predict::by_learner(dataset, &*model, None, options.seed(), watcher)?;
    let log_likelihood = Fit::new(dataset, &prediction.probabilities).log_likelihood;
    let statistics = Statistics {
        converged: fit.stop.converged(),
        // Only differences between ranking values matter.
        criteria: Criteria::new(dataset, log_likelihood, dataset.constraints.len() - 1),
        ..Statistics::default()
    };
    notes.extend(note_on_counts(dataset));
    Ok(Trained {
        learner: LEARNER,
        statistics: Some(statistics),
        notes,
        ..Trained::new(model, prediction, seconds)
    })
}
