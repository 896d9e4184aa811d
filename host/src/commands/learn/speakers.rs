//! The option `by`: measures adaptation to each speaker, and gives the saved learner the best rate.

use super::{Algorithm, Learnt, Plan, maxent};
use rankle::Theory;
use rankle_data::{Dataset, Quiet, Result, Watcher};
use rankle_learn::adaptation;
use rankle_learn::online::Setting;

/// The default learning rates to try when adapting to each speaker.
const RATES: [f64; 8] = [0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 1.0, 2.0];

/// Defaults the theory to MaxEnt under the options `by` and `random`, unless a learner or another learner's
/// setting was given. MaxEnt gives exact probabilities for scoring.
pub(super) fn prefer_maxent(mut plan: Plan) -> Plan {
    let suits_maxent = |name| matches!(name, "allow-negative" | "c");
    if (plan.by.is_some() || plan.asks_for_deviations())
        && plan.learner.is_none()
        && plan.settings.names().all(suits_maxent)
    {
        plan.settings.set("theory", Setting::of(Theory::Maxent));
    }
    plan
}

/// Fills in [`Learnt::adaptation`], if the option `by` asks for it.
pub(super) fn adapt(learnt: &mut Learnt, mut plan: Plan, watcher: Watcher<'_>) -> Result<()> {
    if plan.by.is_none() {
        return Ok(());
    }
    plan.learner = Algorithm::named(learnt.learner);
    let rates = if plan.rates.is_empty() { &RATES } else { plan.rates.as_slice() };
    let (dataset, model) = (&learnt.tableaux.dataset, &*learnt.model);
    let is_maxent_fit = learnt.statistics.is_some() && plan.learner == Some(Algorithm::LBFGS);
    let population = |others: &Dataset| match is_maxent_fit {
        true => maxent::model(others, &plan, &Quiet(watcher)),
        false => Ok(super::train(others, &plan, &Quiet(watcher))?.model),
    };
    let found = adaptation::measure(dataset, model, &population, rates, plan.seed(), watcher)?;
    if found.rate.is_some() {
        learnt.model = adaptation::newcomer(model, found.rate)?;
    }
    learnt.adaptation = Some(found);
    Ok(())
}
