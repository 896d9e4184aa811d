//! Fitting by maximum likelihood, and the statistics of a fit.

mod statistics;

pub use statistics::describe;

use super::{Trained, model_at};
use crate::arguments::positive;
use crate::commands::compare::Priors;
use crate::output::{counted, note, with_progress};
use rankle::learn::Value;
use rankle::{Grammar, Theory};
use rankle_host::analysis::maxent::validation::{self, Validation};
use rankle_host::analysis::{maxent, stochastic};
use rankle_host::online::Online;
use rankle_host::predict::{self, Prediction};
use rankle_host::{Dataset, Error, Result};
use serde::Serialize;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

#[derive(Clone, clap::Args, Serialize)]
#[group(id = "likelihood")]
#[command(next_help_heading = "Likelihood")]
#[serde(rename_all = "kebab-case")]
pub struct Args {
    #[command(flatten)]
    #[serde(flatten)]
    priors: Priors,
    /// lbfgs: choose the prior's variance by cross-validation, among these [default: the powers of
    /// ten from 0.01 to 100000]
    #[arg(long, value_name = "V,V,...", num_args = 0..=1, require_equals = true, value_delimiter = ',', value_parser = positive, conflicts_with_all = ["sigma2", "c"])]
    #[serde(serialize_with = "as_flag")]
    cross_validate: Option<Vec<f64>>,
    /// The folds of cross-validation [default: 5]
    #[arg(long, value_name = "K", requires = "cross_validate")]
    folds: Option<usize>,
    /// Also score the grammar on the tableaux and data of this file
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    test: Option<PathBuf>,
    /// What `train` leaves for `describe`.
    #[arg(skip)]
    #[serde(skip)]
    findings: Arc<OnceLock<Findings>>,
}

/// An empty list counts as an option that was given.
fn as_flag<S: serde::Serializer>(
    list: &Option<Vec<f64>>,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_bool(list.is_some())
}

enum Findings {
    Maxent(maxent::Settings, maxent::Fit, Option<Validation>),
    Stochastic(stochastic::Fit),
}

pub fn train(args: &mut super::Args, learner: &str, dataset: &Dataset) -> Result<Option<Trained>> {
    let (trained, findings) = match learner {
        "lbfgs" => train_maxent(args, dataset)?,
        "stochastic-ml" => train_stochastic(args, dataset)?,
        _ => return Ok(None),
    };
    args.likelihood.findings.get_or_init(|| findings);
    Ok(Some(trained))
}

/// Takes the options of a batch MaxEnt fit.
pub fn take_settings(args: &mut super::Args, dataset: &Dataset) -> Result<maxent::Settings> {
    args.take_theory("lbfgs", Theory::Maxent)?;
    args.settings.loss.take_if(|loss| loss == "log");
    args.settings.noise.take_if(|noise| *noise == 0.0);
    let mut priors = std::mem::take(&mut args.likelihood.priors);
    if args.settings.c.take().is_some_and(|c| priors.sigma2.replace(c.recip()).is_some()) {
        return Err(Error::usage("--c and --sigma2 both set the prior", "give one: C is 1 / V"));
    }
    let start = args.take_start(dataset)?.unwrap_or_default();
    Ok(maxent::Settings {
        allow_negative: std::mem::take(&mut args.settings.allow_negative),
        start: start.into_iter().map(predict::widen).collect(),
        seed: args.seed(),
        ..priors.settings(dataset)?
    })
}

/// The online learner that goes on from a batch MaxEnt fit.
pub fn model(settings: &maxent::Settings, weights: &[f64]) -> Result<Box<dyn Online>> {
    let sign = settings.allow_negative.then_some(("allow-negative", Value::Number(1.0)));
    model_at("sga", sign.as_slice(), weights)
}

fn train_maxent(args: &mut super::Args, dataset: &Dataset) -> Result<(Trained, Findings)> {
    let mut settings = take_settings(args, dataset)?;
    let (variances, folds) = (args.likelihood.cross_validate.take(), args.likelihood.folds.take());
    args.finish("lbfgs")?;
    let began = Instant::now();
    let validate = |variances: Vec<f64>| {
        let variances = if variances.is_empty() { &validation::VARIANCES } else { &variances[..] };
        with_progress("cross-validating", |watcher| {
            validation::cross_validate(dataset, &settings, variances, folds.unwrap_or(5), watcher)
        })
    };
    let validation = variances.map(validate).transpose()?;
    if let Some(validation) = &validation {
        settings = settings.with_variance(dataset, validation.best);
    }
    let fit = maxent::fit(dataset, &settings)?;
    let seconds = began.elapsed().as_secs_f64();
    if !fit.stop.converged() {
        note(format!("{}; a narrower prior (--sigma2) makes the search easier", fit.stop));
    }
    let probabilities = maxent::probabilities(dataset, &fit.weights);
    let trained = Trained {
        learner: "lbfgs".into(),
        model: model(&settings, &fit.weights)?,
        values: fit.weights.clone(),
        prediction: Prediction { probabilities, samples: None },
        curve: Vec::new(),
        objective: Some(fit.objective),
        gap: None,
        seconds,
    };
    Ok((trained, Findings::Maxent(settings, fit, validation)))
}

fn train_stochastic(args: &mut super::Args, dataset: &Dataset) -> Result<(Trained, Findings)> {
    const LEARNER: &str = "stochastic-ml";
    args.take_theory(LEARNER, Theory::Ot)?;
    let noise = args.settings.noise.take().unwrap_or(2.0);
    let start = args.take_start(dataset)?.unwrap_or_default();
    args.finish(LEARNER)?;
    if dataset.stored.as_ref().is_some_and(|stored| !stored.fixed.is_empty()) {
        return Err(Error::usage(
            format!("{LEARNER} cannot keep the file's fixed rankings"),
            "use --learner gla",
        ));
    }
    let settings = stochastic::Settings { noise: noise as f32, start, seed: args.seed() };
    let began = Instant::now();
    let fit = with_progress("fitting", |watcher| stochastic::fit(dataset, &settings, watcher))?;
    let seconds = began.elapsed().as_secs_f64();
    if !fit.stop.converged() {
        note(
            "the search used up its budget short of the maximum; go on from these values with --values",
        );
    }
    if let Some(&first) = fit.impossible.first() {
        let parse = dataset.data[first].parses[0];
        let tableau = &dataset.tableaux[parse.tableau];
        note(format!(
            "no ranking gives {}, which the fit leaves out; the first is {} for {}",
            counted(fit.impossible.len(), "observed form", "observed forms"),
            tableau.candidates[parse.candidate].heard(),
            tableau.input
        ));
    }
    let values: Vec<f64> = fit.values.iter().copied().map(predict::widen).collect();
    let grammar = Grammar::new(Theory::Ot, &fit.values)?.with_noise(settings.noise)?;
    let trained = Trained {
        learner: LEARNER.into(),
        model: model_at("gla", &[("noise", Value::Number(noise))], &values)?,
        values,
        prediction: predict::by_grammar(dataset, &grammar, None, args.seed(), &|_, _| ())?,
        curve: Vec::new(),
        objective: None,
        gap: None,
        seconds,
    };
    Ok((trained, Findings::Stochastic(fit)))
}
