//! What adapting to each speaker gains, and the rate that a snapshot is saved with.

use super::{Algorithm, Learnt, Plan, maxent};
use rankle::Theory;
use rankle_data::{Dataset, Result, Watcher};
use rankle_learn::adaptation::{self, Gains, Score};
use rankle_learn::online::Setting;
use serde::Serialize;

/// The rates that are tried unless the user names some.
const RATES: [f64; 8] = [0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 1.0, 2.0];

/// What adapting to each speaker gains over the grammar of the others.
#[derive(Clone, Debug, Serialize)]
pub struct Adaptation {
    /// The learner that adapts.
    pub learner: &'static str,
    /// The best rate, which is 0 if none gains anything. A learner may have no rate.
    pub rate: Option<f64>,
    /// The score of the others' grammar, unchanged.
    pub unchanged: Score,
    /// The score at the best of the rates that were tried.
    pub adapted: Score,
    /// The score at each rate.
    pub rates: Vec<Rate>,
    /// Each speaker, in file order.
    pub speakers: Vec<Speaker>,
    /// How many orders of each speaker's attempts were tried.
    #[serde(skip)]
    pub shuffles: usize,
}

/// How one rate fared.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    /// The rate, if the learner has one.
    pub rate: Option<f64>,
    /// Its score over all attempts.
    #[serde(flatten)]
    pub score: Score,
}

/// How one speaker's attempts were predicted.
#[derive(Clone, Debug, Serialize)]
pub struct Speaker {
    /// Who.
    pub speaker: String,
    /// How many attempts there were.
    pub attempts: f64,
    /// With the others' grammar, unchanged.
    pub unchanged: Score,
    /// When adapting at the best rate.
    pub adapted: Score,
}

/// Speakers vary, and MaxEnt gives each attempt an exact probability to be scored by. So it is the
/// theory, unless the options call for another learner.
pub(super) fn prefer_maxent(plan: &Plan) -> Plan {
    let suits_maxent = |name| matches!(name, "allow-negative" | "c");
    let mut plan = plan.clone();
    if (plan.by_speaker.is_some() || plan.asks_for_deviations())
        && plan.learner.is_none()
        && plan.settings.names().all(suits_maxent)
    {
        plan.settings.set("theory", Setting::of(Theory::Maxent));
    }
    plan
}

/// Measures the gains, if the options ask for them.
pub(super) fn adapt(learnt: &mut Learnt, plan: &Plan, watcher: Watcher<'_>) -> Result<()> {
    let Some(rates) = &plan.by_speaker else { return Ok(()) };
    let rates = if rates.is_empty() { &RATES } else { rates.as_slice() };
    let plan = &Plan { learner: Algorithm::named(learnt.learner), ..plan.clone() };
    let (dataset, model) = (&learnt.tableaux.dataset, &*learnt.model);
    let is_maxent_fit = learnt.statistics.is_some() && model.about().theory == Theory::Maxent;
    let mut others = Dataset::clone(dataset);
    let population = |is_other: &dyn Fn(Option<&str>) -> bool| {
        let data = dataset.data.iter().filter(|datum| is_other(datum.speaker.as_deref()));
        others.data = data.cloned().collect();
        match is_maxent_fit && plan.learner == Some(Algorithm::LBFGS) {
            true => maxent::model(&others, plan),
            false => Ok(super::train(&others, plan, &|_, _| ())?.model),
        }
    };
    let attempts = adaptation::attempts(dataset, model.about().theory)?;
    let gains = adaptation::measure(&attempts, model, population, rates, plan.seed(), watcher)?;
    drop(attempts);
    learnt.adapt(gains)
}

impl Learnt {
    /// Records `gains`, and gives the learner that is saved the best rate.
    fn adapt(&mut self, gains: Gains) -> Result<()> {
        let best = gains.best();
        let Gains { rates, overall, speakers, shuffles } = gains;
        let (unchanged, adapted) = (overall.unchanged, overall.adapted[best]);
        let rate =
            rates[best].map(|rate| if adapted.log_loss < unchanged.log_loss { rate } else { 0.0 });
        if rate.is_some() {
            self.model = adaptation::newcomer(&*self.model, rate)?;
        }
        let rates =
            rates.into_iter().zip(overall.adapted).map(|(rate, score)| Rate { rate, score });
        let speakers = speakers.into_iter().map(|(speaker, scores)| Speaker {
            speaker,
            attempts: scores.attempts,
            unchanged: scores.unchanged,
            adapted: scores.adapted[best],
        });
        self.adaptation = Some(Adaptation {
            learner: self.model.about().name,
            rate,
            unchanged,
            adapted,
            rates: rates.collect(),
            speakers: speakers.collect(),
            shuffles,
        });
        Ok(())
    }
}
