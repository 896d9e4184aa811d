//! Fitting MaxEnt, the statistics of a fit, and its score on a second file.

use super::{Algorithm, Options, Trained, model_at};
use crate::analysis::maxent::statistics::{self, Criteria};
use crate::analysis::maxent::{self, Prior, validation};
use crate::files::{self, Spread};
use crate::fit::Fit;
use crate::online::Online;
use crate::predict::{self, Prediction};
use crate::{Dataset, Error, Note, Result, Watcher};
use rankle::Theory;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// What MaxEnt weights are believed to be before the data are seen.
#[derive(Clone, Debug, Default)]
pub struct Priors {
    /// The variance of the normal prior on each weight.
    pub sigma2: Option<f64>,
    /// A table of constraint, mean and spread, for those that have a prior of their own.
    pub file: Option<PathBuf>,
    /// What its last column holds, if its header does not say.
    pub spread: Option<Spread>,
    /// The most that a weight may be.
    pub upper_bound: Option<f64>,
}

/// The statistics of a fit by maximum likelihood.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statistics {
    /// Whether the search ended at a maximum.
    pub converged: bool,
    /// The information criteria.
    #[serde(flatten)]
    pub information: Option<Information>,
    /// How sure the weights are.
    #[serde(flatten)]
    pub uncertainties: Option<Uncertainties>,
    /// How the prior was chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_validation: Option<CrossValidation>,
}

/// The information criteria of a fit.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Information {
    /// Akaike's.
    pub aic: f64,
    /// Akaike's, corrected for a small sample.
    pub aicc: Option<f64>,
    /// The Bayesian one.
    pub bic: f64,
    /// What they are made from.
    #[serde(skip)]
    pub criteria: Criteria,
}

impl Information {
    pub(super) fn new(criteria: Criteria) -> Self {
        Self { aic: criteria.aic(), aicc: criteria.aicc(), bic: criteria.bic(), criteria }
    }
}

/// How sure the weights are.
#[derive(Clone, Debug, Serialize)]
pub struct Uncertainties {
    /// The standard error of each weight that has one.
    pub standard_errors: Vec<Option<f64>>,
    /// The constraints whose weights only the prior holds.
    pub held_by_prior: Vec<String>,
    /// Whether each weight is at a bound.
    #[serde(skip)]
    pub at_bound: Vec<bool>,
}

/// The outcome of cross-validation.
#[derive(Clone, Debug, Serialize)]
pub struct CrossValidation {
    /// `tokens` or `tableaux`.
    pub held_out: &'static str,
    /// How each variance fared.
    pub scores: Vec<Trial>,
    /// The best variance.
    pub sigma2: f64,
}

/// How one variance fared.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trial {
    /// The variance.
    pub sigma2: f64,
    /// The log likelihood of the data, each part while it was held out.
    pub log_likelihood: f64,
}

/// The score on a second file.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Test {
    /// As in [`Fit`].
    pub log_likelihood: f64,
    /// As in [`Fit`].
    pub mean_absolute_error: f64,
}

/// The settings of a batch MaxEnt fit. It fails on an option that neither it nor `more` heeds.
pub(super) fn settings(
    dataset: &Dataset,
    options: &Options,
    more: &[&str],
) -> Result<maxent::Settings> {
    let Options { priors, settings, .. } = options;
    options.require_theory("lbfgs", Theory::Maxent)?;
    let mut heeded = [&["values", "grammar", "sigma2", "priors", "upper-bound"], more].concat();
    heeded.extend((settings.number("noise") == Some(0.0)).then_some("noise"));
    options.check(Algorithm::LBFGS, &heeded)?;
    if settings.has("c") && priors.sigma2.is_some() {
        let cause = "<option:c> and <option:sigma2> both set the prior";
        return Err(Error::usage(cause, "give one: C is 1 / V"));
    }
    let variance = priors.sigma2.or(settings.number("c").map(f64::recip));
    let usual = variance.map_or(Prior::WEAK, Prior::centred);
    let own = match &priors.file {
        Some(path) => files::read_priors(path, dataset, priors.spread)?,
        None => vec![None; dataset.constraints.len()],
    };
    Ok(maxent::Settings {
        priors: own.into_iter().map(|prior| prior.unwrap_or(usual)).collect(),
        upper_bound: priors.upper_bound,
        allow_negative: settings.is_on("allow-negative"),
        start: options.values(dataset)?.into_iter().flatten().map(predict::widen).collect(),
        seed: options.seed(),
        ..maxent::Settings::default()
    })
}

pub(super) fn train(dataset: &Dataset, options: &Options, watcher: Watcher<'_>) -> Result<Trained> {
    let mut settings = settings(dataset, options, &["cross-validate", "folds"])?;
    let began = Instant::now();
    let validation = options.cross_validate.as_ref().map(|variances| {
        let variances = if variances.is_empty() { &validation::VARIANCES } else { &variances[..] };
        let folds = options.folds.unwrap_or(5);
        validation::cross_validate(dataset, &settings, variances, folds, watcher)
    });
    let validation = validation.transpose()?;
    if let Some(validation) = &validation {
        settings = settings.with_variance(dataset, validation.best);
    }
    let fit = maxent::fit(dataset, &settings)?;
    let seconds = began.elapsed().as_secs_f64();
    let mut notes = Vec::new();
    if !fit.stop.converged() {
        let mend = "a narrower prior (<option:sigma2>) makes the search easier";
        notes.push(Note::doubt(format!("{}; {mend}", fit.stop)));
    }
    let uncertainties = statistics::uncertainties(dataset, &settings, &fit).map(|each| {
        let held = dataset.names().into_iter().zip(&each).filter(|(_, one)| one.held_by_prior);
        Uncertainties {
            standard_errors: each.iter().map(|one| one.standard_error).collect(),
            held_by_prior: held.map(|(name, _)| name.to_owned()).collect(),
            at_bound: fit.weights.iter().map(|weight| settings.bounds().contains(weight)).collect(),
        }
    });
    if uncertainties.is_none() {
        let most = statistics::MOST_CONSTRAINTS;
        notes.push(Note::remark(format!("standard errors stop at {most} constraints")));
    }
    let trial = |(sigma2, log_likelihood)| Trial { sigma2, log_likelihood };
    let statistics = Statistics {
        converged: fit.stop.converged(),
        information: Some(Information::new(Criteria::new(dataset, fit.log_likelihood))),
        uncertainties,
        cross_validation: validation.map(|validation| CrossValidation {
            held_out: if validation.by_token { "tokens" } else { "tableaux" },
            scores: validation.scores.into_iter().map(trial).collect(),
            sigma2: validation.best,
        }),
    };
    let probabilities = maxent::probabilities(dataset, &fit.weights);
    let model = model_at("sga", settings.allow_negative, &fit.weights)?;
    Ok(Trained {
        learner: "lbfgs",
        values: fit.weights,
        objective: Some(fit.objective),
        statistics: Some(statistics),
        notes,
        ..Trained::new(model, Prediction { probabilities, samples: None }, seconds)
    })
}

/// Scores `model` on `file`, whose constraints are matched by name to those of `dataset`.
pub(super) fn test(
    file: &Path,
    dataset: &Dataset,
    model: &dyn Online,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Test> {
    let test = files::read(file, None)?;
    let mismatch =
        |cause: String| Error::input(cause, "give both files the same constraints").in_file(file);
    let find = |name: &&str| {
        test.find_constraint(name)
            .ok_or_else(|| mismatch(format!("it lacks the constraint {name}")))
    };
    let columns: Vec<usize> = dataset.names().iter().map(find).collect::<Result<_>>()?;
    if let Some(extra) = (0..test.constraints.len()).find(|column| !columns.contains(column)) {
        let extra = test.names()[extra];
        return Err(mismatch(format!("nothing was learnt about its constraint {extra}")));
    }
    test.require_data().map_err(|error| error.in_file(file))?;
    let test = statistics::restrict(&test, &columns)?;
    let prediction = predict::by_learner(&test, model, options.samples, options.seed(), watcher)?;
    let Fit { log_likelihood, mean_absolute_error, .. } =
        Fit::new(&test, &prediction.probabilities);
    Ok(Test { log_likelihood, mean_absolute_error })
}
