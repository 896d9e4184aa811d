//! Fitting MaxEnt, the statistics of a fit, and its score on a second file.

use super::{Algorithm, Plan, Trained, model_at};
use rankle::Theory;
use rankle::learn::Value;
use rankle_data::source::Source;
use rankle_data::{Dataset, Error, Note, Result, Watcher};
use rankle_learn::fit::Fit;
use rankle_learn::likelihood::mixed::{self, Effect, Grouping, Mixed, speaker_gradients};
use rankle_learn::likelihood::statistics::{self, Criteria, MOST_CONSTRAINTS};
use rankle_learn::likelihood::validation::{self, Validation};
use rankle_learn::likelihood::{Likelihood, Optimum, Priors, Settings};
use rankle_learn::online::Online;
use rankle_learn::{maths, predict};
use serde::Serialize;

/// A floor on the saved learner's prior variance, so that it adapts even if the speakers did not differ.
const LEAST_VARIANCE: f64 = 0.01;

/// The statistics of a fit by maximum likelihood.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statistics {
    /// Whether the search ended at a maximum.
    pub converged: bool,
    /// The information criteria, if the frequencies are counts.
    #[serde(flatten)]
    pub criteria: Option<Criteria>,
    /// The uncertainty of the weights.
    #[serde(flatten)]
    pub uncertainties: Option<Uncertainties>,
    /// How the prior was chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_validation: Option<Validation>,
    /// How speakers or items deviate from the weights.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub random_effects: Vec<Effect>,
    /// The log likelihood with the random effects integrated out, if there are any. AIC and BIC use it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marginal_log_likelihood: Option<f64>,
}

/// The uncertainty of the weights.
#[derive(Clone, Debug, Serialize)]
pub struct Uncertainties {
    /// The standard error of each weight that has one, if the frequencies are counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standard_errors: Option<Vec<Option<f64>>>,
    /// With deviations by speaker or item, the 95% confidence interval of each weight that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<Vec<Option<[f64; 2]>>>,
    /// The constraints whose weights the data do not determine, so that the prior does.
    pub held_by_prior: Vec<String>,
    /// Whether each weight is at a bound.
    #[serde(skip)]
    pub at_bound: Vec<bool>,
}

impl Uncertainties {
    /// What a table says beside the weight of `constraint`, which is called `name`. Usually nothing.
    pub fn remark(&self, constraint: usize, name: &str) -> &'static str {
        match self.at_bound[constraint] {
            true => "at its bound",
            false if self.held_by_prior.iter().any(|held| held == name) => "held by the prior",
            false => "",
        }
    }
}

/// The settings of a batch MaxEnt fit. It fails on an option that the fit does not heed.
fn settings(dataset: &Dataset, plan: &Plan) -> Result<Settings> {
    let (priors, settings) = (&plan.priors, &plan.settings);
    plan.require_theory("lbfgs", Theory::Maxent)?;
    let mut heeded =
        vec!["values", "grammar", "sigma2", "priors", "upper-bound", "cross-validate", "folds"];
    heeded.push("random");
    heeded.extend((settings.number("noise") == Some(0.0)).then_some("noise"));
    plan.check(Algorithm::LBFGS, &heeded)?;
    if settings.has("c") && priors.sigma2.is_some() {
        let cause = "<option:c> and <option:sigma2> both set the prior";
        return Err(Error::usage(cause, "give one: C is 1 / V"));
    }
    let sigma2 = priors.sigma2.or(settings.number("c").map(f64::recip));
    Ok(Settings {
        allow_negative: settings.is_on("allow-negative"),
        start: plan.values(dataset)?.into_iter().flatten().map(maths::widen).collect(),
        seed: plan.seed(),
        ..Priors { sigma2, ..priors.clone() }.settings(dataset)?
    })
}

/// A fit, and the settings that it was made under.
struct Fitted {
    optimum: Optimum,
    effects: Vec<Effect>,
    settings: Settings,
    validation: Option<Validation>,
    notes: Vec<Note>,
}

/// Finds the maximum a posteriori weights, under the options' prior or the one that cross-validation picks.
fn maximise(dataset: &Dataset, plan: &Plan, watcher: Watcher<'_>) -> Result<Fitted> {
    let mut settings = settings(dataset, plan)?;
    let validation = plan.cross_validate.as_ref().map(|variances| {
        let variances = if variances.is_empty() { &validation::VARIANCES } else { &variances[..] };
        let folds = plan.folds.unwrap_or(5);
        validation::cross_validate(dataset, &settings, variances, folds, watcher)
    });
    let validation = validation.transpose()?;
    if let Some(validation) = &validation {
        settings = settings.with_variance(dataset, validation.sigma2);
    }
    let mut notes = Vec::from_iter(statistics::note_on_counts(dataset));
    let groupings = plan.groupings(dataset, &mut notes)?;
    let (optimum, effects) = mixed::fit(dataset, &groupings, &settings, watcher)?;
    Ok(Fitted { optimum, effects, settings, validation, notes })
}

/// Fits MaxEnt, and returns an online learner that starts at the fitted weights.
pub(super) fn model(
    dataset: &Dataset,
    plan: &Plan,
    watcher: Watcher<'_>,
) -> Result<Box<dyn Online>> {
    let Fitted { optimum, settings, effects, .. } = maximise(dataset, plan, watcher)?;
    successor(&optimum.weights, &settings, &effects)
}

/// The online learner that starts at `weights`. With a random effect by speaker it is `bayes`, whose
/// prior variance is that effect's variance, averaged over the constraints. Otherwise it is `sga`.
fn successor(weights: &[f64], settings: &Settings, effects: &[Effect]) -> Result<Box<dyn Online>> {
    match effects.iter().find(|effect| effect.by == Grouping::Speaker) {
        Some(speakers) => model_at("bayes", settings.allow_negative, weights)?
            .successor(&[("variance", Value::Number(speakers.variance.max(LEAST_VARIANCE)))]),
        None => model_at("sga", settings.allow_negative, weights),
    }
}

pub(super) fn train(dataset: &Dataset, plan: &Plan, watcher: Watcher<'_>) -> Result<Trained> {
    let stopwatch = watcher.stopwatch();
    let Fitted { optimum, effects, settings, validation, mut notes } =
        maximise(dataset, plan, watcher)?;
    let (seconds, weights) = (stopwatch.seconds(), optimum.weights);
    if !optimum.stop.converged() {
        let mend = "a narrower prior (<option:sigma2>) makes the search easier";
        notes.push(Note::doubt(format!("{}; {mend}", optimum.stop)));
    }
    let is_small = weights.len() <= MOST_CONSTRAINTS;
    if !is_small {
        notes.push(Note::remark(format!("standard errors stop at {MOST_CONSTRAINTS} constraints")));
    }
    let uncertainties = is_small
        .then(|| uncertainties(dataset, &settings, &weights, &effects, &mut notes, watcher));
    let model = successor(&weights, &settings, &effects)?;
    let statistics = Statistics {
        converged: optimum.stop.converged(),
        criteria: Criteria::new(
            dataset,
            optimum.log_likelihood,
            weights.len() * (1 + effects.len()),
        ),
        uncertainties: uncertainties.transpose()?,
        cross_validation: validation,
        marginal_log_likelihood: effects.first().map(|_| optimum.log_likelihood),
        random_effects: effects,
    };
    let prediction = predict::by_weights(dataset, &weights)?;
    Ok(Trained {
        learner: "lbfgs",
        values: weights,
        objective: Some(optimum.objective),
        statistics: Some(statistics),
        notes,
        ..Trained::new(model, prediction, seconds)
    })
}

fn uncertainties(
    dataset: &Dataset,
    settings: &Settings,
    weights: &[f64],
    effects: &[Effect],
    notes: &mut Vec<Note>,
    watcher: Watcher<'_>,
) -> Result<Uncertainties> {
    let groupings = Vec::from_iter(effects.iter().map(|effect| effect.by));
    let each = if groupings.is_empty() {
        let gradients = speaker_gradients(dataset, weights)?;
        notes.extend((!gradients.is_empty() && dataset.has_counts()).then(|| Note::remark(format!(
            "the {} speakers are pooled, so the weights are not a typical speaker's; the standard errors \
             allow for their differences, but AIC and BIC do not; <option:random=speaker> gives each \
             speaker weights of their own",
            gradients.len()
        ))));
        Likelihood::of(dataset)?.uncertainties_among(settings, weights, &gradients, watcher)?
    } else {
        Mixed::of(dataset, &groupings, watcher)?.uncertainties(settings, weights, effects)?
    };
    let held = dataset.names().into_iter().zip(&each).filter(|(_, one)| one.held_by_prior);
    let errors = each.iter().map(|one| one.standard_error);
    Ok(Uncertainties {
        standard_errors: dataset.has_counts().then(|| errors.collect()),
        intervals: effects.first().map(|_| each.iter().map(|one| one.interval).collect()),
        held_by_prior: held.map(|(name, _)| name.to_owned()).collect(),
        at_bound: weights.iter().map(|weight| settings.bounds().contains(weight)).collect(),
    })
}

/// Scores `model` on the data of `source`, whose constraints are matched by name to those of
/// `dataset`. Notes from reading the file are added to `notes`.
pub(super) fn test(
    source: &Source,
    dataset: &Dataset,
    model: &dyn Online,
    plan: &Plan,
    notes: &mut Vec<Note>,
    watcher: Watcher<'_>,
) -> Result<Fit> {
    let (loaded, file) = (source.read()?, source.file.name());
    let about_file =
        |note: Note| Note { text: format!("{}: {}", file.display(), note.text), ..note };
    notes.extend(loaded.notes.into_iter().map(about_file));
    let test = loaded.dataset;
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
    let test = test.restricted(&columns)?;
    let prediction = predict::by_learner(&test, model, plan.samples, plan.seed(), watcher)?;
    Ok(Fit::new(&test, &prediction.probabilities))
}
