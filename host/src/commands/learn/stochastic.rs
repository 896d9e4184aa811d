//! Learning by maximum likelihood under any theory whose outputs vary.

use super::{Algorithm, Plan, Statistics, Trained, online};
use rankle::Theory;
use rankle::learn::Value;
use rankle::learn::ranking::Gla;
use rankle_data::message::counted;
use rankle_data::{Dataset, Note, Quiet, Result, Watcher};
use rankle_learn::analysis::stochastic::{self, Optimum, Settings};
use rankle_learn::fit::Fit;
use rankle_learn::likelihood::mixed::Grouping;
use rankle_learn::likelihood::statistics::{Criteria, note_on_counts};
use rankle_learn::online::{Examples, Online, Order, Run, ignored, steady_plasticity};
use rankle_learn::predict;

/// The examples that [`gla_start`] presents: the first six stages of the default schedule.
const WARM_UP_DRAWS: u64 = 63_000;

pub(super) fn train(dataset: &Dataset, plan: &Plan, watcher: Watcher<'_>) -> Result<Trained> {
    plan.check(Algorithm::StochasticMl, &["values", "grammar", "samples"])?;
    let theory = plan.theory(dataset).unwrap_or_default();
    if plan.settings.has("allow-negative") && !matches!(theory, Theory::Hg | Theory::Maxent) {
        return Err(ignored(Algorithm::StochasticMl.name(), "allow-negative"));
    }
    let steady = [("plasticity", Value::Number(steady_plasticity(theory)))];
    let model = online::make(Some(Algorithm::GLA.name()), dataset, plan)?.0.successor(&steady)?;
    match plan.values(dataset)? {
        Some(start) => maximise(&*model, start, false, dataset, plan, watcher),
        None => maximise(&*model, Vec::new(), true, dataset, plan, watcher),
    }
}

/// Maximises the likelihood again, starting from the values of `model`.
pub(super) fn refit(
    model: &dyn Online,
    dataset: &Dataset,
    plan: &Plan,
    watcher: Watcher<'_>,
) -> Result<Trained> {
    online::allow(model.about().name, plan, &["samples"])?;
    maximise(model, model.values(), true, dataset, plan, watcher)
}

/// Maximises the likelihood under the theory, noise, sign and fixed rankings of `model`. The search
/// begins at `start` unless that is empty and, if `warms_up`, also at [`gla_start`].
fn maximise(
    model: &dyn Online,
    start: Vec<f32>,
    warms_up: bool,
    dataset: &Dataset,
    plan: &Plan,
    watcher: Watcher<'_>,
) -> Result<Trained> {
    let (about, stopwatch) = (model.about(), watcher.stopwatch());
    let is_maxent = about.theory == Theory::Maxent && about.noise == 0.0;
    let learner = if is_maxent { Algorithm::LBFGS } else { Algorithm::StochasticMl }.name();
    if about.noise > 0.0 && dataset.needs_lattices(about.theory) {
        dataset.require_listed(learner)?;
    }
    let given = model.typed::<Gla>().map(|gla| gla.given()).transpose()?;
    let mut settings = Settings {
        theory: about.theory,
        noise: about.noise,
        allow_negative: model.setting("allow-negative") == Some(Value::Number(1.0)),
        fixed: given.map_or(Vec::new(), |(_, fixed)| fixed.to_vec()),
        start,
        hints: Vec::new(),
        seed: plan.seed(),
    };
    if warms_up && about.noise > 0.0 && !dataset.lacks_inputs() {
        settings.hints.push(gla_start(model, dataset, plan.seed(), watcher)?);
    }
    let optimum = stochastic::fit(dataset, &settings, watcher)?;
    let seconds = stopwatch.seconds();

    let model = model.successor_at(&[], &optimum.values)?;
    let prediction = predict::by_learner(dataset, &*model, plan.samples, plan.seed(), watcher)?;
    let log_likelihood = Fit::new(dataset, &prediction.probabilities).log_likelihood;
    // Under a ranking, only the differences between values matter.
    let parameters = dataset.constraints.len() - usize::from(about.theory == Theory::Ot);
    let statistics = Statistics {
        converged: optimum.converged,
        criteria: Criteria::new(dataset, log_likelihood, parameters),
        ..Statistics::default()
    };
    let mut notes = notes(&optimum, about.theory, dataset);
    notes.extend(note_on_counts(dataset));
    let speakers = Grouping::Speaker.members(dataset).len();
    notes.extend((speakers > 1 && dataset.has_counts()).then(|| {
        Note::remark(format!(
            "the {speakers} speakers are pooled, and AIC and BIC take their tokens as independent; \
             <option:random=speaker> fits MaxEnt by speaker"
        ))
    }));
    Ok(Trained {
        learner,
        statistics: Some(statistics),
        notes,
        ..Trained::new(model, prediction, seconds)
    })
}

/// A start for the search: the values of the GLA `model` after a short run with a falling plasticity.
fn gla_start(
    model: &dyn Online,
    dataset: &Dataset,
    seed: u64,
    watcher: Watcher<'_>,
) -> Result<Vec<f32>> {
    let about = model.about();
    let schedule = online::annealing(about.theory);
    let noise = Value::Number(about.noise.into());
    let mut gla = model.successor(&[("schedule", Value::Stages(&schedule)), ("noise", noise)])?;
    gla.reseed(seed);
    let mut memory = Vec::new();
    let prepared = dataset.prepare(about.theory, &mut memory)?;
    let run = Run { order: Order::Drawn(WARM_UP_DRAWS), traced: 0, watcher: &Quiet(watcher) };
    Examples::new(dataset, &prepared, &[])?.train(&mut *gla, run)?;
    Ok(gla.values())
}

fn notes(optimum: &Optimum, theory: Theory, dataset: &Dataset) -> Vec<Note> {
    let mut notes = Vec::new();
    if !optimum.is_exact {
        let reason = match theory {
            Theory::Ot => "the tableaux are too intricate for exact probabilities",
            _ => "weights with noise have no exact probabilities",
        };
        notes.push(Note::remark(format!("{reason}, so the likelihood is maximised by simulation")));
    }
    if !optimum.converged {
        notes.push(Note::doubt(
            "the search used up its budget short of the maximum; save the result, and go on from it \
             with <option:model>",
        ));
    }
    if let Some(&first) = optimum.impossible.first() {
        let parse = dataset.data[first].parses[0];
        // Several speakers may each have said one form.
        let forms = optimum.impossible.iter().map(|&datum| &dataset.data[datum].parses);
        notes.push(Note::doubt(format!(
            "{} {}, which the fit leaves out; the first is {} for {}; <option:theory=maxent> gives \
             every form a share",
            if theory == Theory::Ot { "no ranking gives" } else { "no weights were found for" },
            counted(foldhash::HashSet::from_iter(forms).len(), "observed form", "observed forms"),
            dataset.candidate(parse).heard(),
            dataset.tableaux[parse.tableau].input
        )));
    }
    notes
}
