//! Resuming from a snapshot. Of continuing, refitting, restarting and leaving the grammar as it is,
//! the one that fits the data best is kept.

use super::{Plan, Start, Trained, maxent, online, stochastic};
use crate::commands::pack::for_device;
use rankle::learn::Value;
use rankle::learn::linear::{Bayes, Sga};
use rankle::learn::ranking::Gla;
use rankle_data::{Dataset, Note, Result, Watcher};
use rankle_learn::fit::Fit;
use rankle_learn::likelihood::mixed::Grouping;
use rankle_learn::online::{Online, Setting, Settings, steady_plasticity};

/// A floor on predicted probabilities, which keeps [`misfit`] finite.
const LEAST_PROBABILITY: f64 = 1e-12;

/// A restart is kept only if it halves [`misfit`] and lowers it by at least this much.
const CLEAR_GAIN: f64 = 0.05;

const REFITTED: &str = "the likelihood is maximised again, starting from the snapshot's values";

pub(super) fn train(dataset: &Dataset, plan: &Plan, watcher: Watcher<'_>) -> Result<Trained> {
    let resume = || online::make(None, dataset, plan);
    let (saved, changes) = resume()?;
    // With the option `data`, just continue, so that a resumed run is bit-identical to an unbroken one.
    let is_continued = plan.data.is_some_and(|data| data == 0 || saved.about().progress.data > 0);
    if plan.data == Some(0) || is_continued && !has_slowed(&*saved) {
        return Ok(online::run(saved, dataset, plan, watcher)?.with_notes(changes));
    }
    if is_population(&*saved, dataset, plan)? {
        let mut anew = plan.clone();
        anew.start = Start::Values(saved.values().into_iter().map(f64::from).collect());
        if saved.setting("allow-negative") == Some(Value::Number(1.0)) {
            anew.settings.set("allow-negative", Setting::Number(1.0));
        }
        return Ok(maxent::train(dataset, &anew, watcher)?
            .with_notes([Note::remark(REFITTED)])
            .with_notes(changes));
    }
    let misfit = |trained: &Trained| misfit(&Fit::new(dataset, &trained.prediction.probabilities));

    let mut best = if is_refitted(&*saved, dataset, plan) {
        stochastic::refit(&*saved, dataset, plan, watcher)?.with_notes([Note::remark(REFITTED)])
    } else {
        online::run(resume()?.0, dataset, plan, watcher)?
    };
    if saved.about().progress.data > 0 && misfit(&best) > CLEAR_GAIN {
        let name = saved.about().name;
        let (mut fresh, _) = for_device(&*saved, Some(name), &Settings::default())?;
        fresh.reseed(plan.seed());
        let fresh = online::run(fresh, dataset, plan, watcher)?;
        if misfit(&fresh) < (misfit(&best) / 2.0).min(misfit(&best) - CLEAR_GAIN) {
            best = fresh.with_notes([Note::remark(format!(
                "these data go against what {name} had settled on, so it began again from its \
                 values, with no memory of earlier examples"
            ))]);
        }
    }
    if !is_continued {
        let mut idle = plan.clone();
        (idle.data, idle.epochs, idle.in_order) = (Some(0), None, false);
        let unchanged = online::run(saved, dataset, &idle, watcher)?;
        if misfit(&unchanged) < misfit(&best) {
            let note = "going on did not improve the fit, so the grammar stays as it was";
            best = unchanged.with_notes([Note::remark(note)]);
        }
    }
    Ok(best.with_notes(changes))
}

/// Whether to refit by maximum likelihood: the snapshot came from a batch fit, and so has seen no
/// examples, and no option asks for online learning.
fn is_refitted(saved: &dyn Online, dataset: &Dataset, plan: &Plan) -> bool {
    let about = saved.about();
    let can_be_fitted = match saved.typed::<Gla>().map(|gla| gla.given()) {
        Some(Ok((factors, fixed))) if !factors.contains(&0.0) => match about.noise {
            0.0 => about.theory.is_maxent() && fixed.is_empty(),
            _ => dataset.varies() && !dataset.needs_lattices(about.theory),
        },
        _ => saved.typed::<Sga>().is_some(),
    };
    about.progress.data == 0 && !asks_for_online(plan) && can_be_fitted
}

/// Whether the snapshot came from a batch MaxEnt fit, and the data call for random effects.
fn is_population(saved: &dyn Online, dataset: &Dataset, plan: &Plan) -> Result<bool> {
    let is_maxent = saved.typed::<Sga>().is_some() || saved.typed::<Bayes>().is_some();
    let is_fit = is_maxent && saved.about().progress.data == 0;
    // Refit only with several speakers. One speaker's data should adapt the weights, not replace them.
    let is_fit = is_fit && Grouping::Speaker.members(dataset).len() > 1;
    Ok(is_fit && !asks_for_online(plan) && !plan.groupings(dataset, &mut Vec::new())?.is_empty())
}

fn asks_for_online(plan: &Plan) -> bool {
    plan.presents_examples()
        || plan.learner.is_some()
        || plan.settings.names().any(|name| !matches!(name, "theory" | "allow-negative"))
}

/// Whether `saved` is a GLA whose schedule has taken its plasticity below [`steady_plasticity`].
fn has_slowed(saved: &dyn Online) -> bool {
    saved.typed::<Gla>().is_some_and(|gla| {
        let Gla { schedule, theory, .. } = *gla.method();
        let plasticity = f64::from(schedule.at(gla.progress().data).plasticity);
        schedule.count > 1 && plasticity < steady_plasticity(theory)
    })
}

/// The Kullback–Leibler divergence of the predicted from the observed shares, per observation.
fn misfit(fit: &Fit) -> f64 {
    let (mut lost, mut total) = (0.0, 0.0);
    for form in fit.forms.iter().filter(|form| form.frequency > 0.0) {
        lost += form.frequency * libm::log(form.observed / form.predicted.max(LEAST_PROBABILITY));
        total += form.frequency;
    }
    lost / total
}
