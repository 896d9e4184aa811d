//! Learning a grammar with noise by maximum likelihood.

use super::{Algorithm, Information, Options, Statistics, Trained};
use crate::analysis::maxent::statistics::Criteria;
use crate::analysis::stochastic;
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
    // Only differences between ranking values matter.
    let parameters = dataset.constraints.len() - 1;
    let criteria = Criteria { parameters, ..Criteria::new(dataset, fit.log_likelihood) };
    let statistics = Statistics {
        converged: fit.stop.converged(),
        information: fit.impossible.is_empty().then(|| Information::new(criteria)),
        ..Statistics::default()
    };
    let model = online::begin("gla", &[("noise", Value::Number(noise))], Start::at(&fit.values))?;
    let prediction = predict::by_learner(dataset, &*model, None, options.seed(), watcher)?;
    Ok(Trained {
        learner: LEARNER,
        statistics: Some(statistics),
        notes,
        ..Trained::new(model, prediction, seconds)
    })
}
