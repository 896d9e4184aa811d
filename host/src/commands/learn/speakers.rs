//! What adapting to each speaker gains, and the rate that a snapshot is saved with.

use super::{Algorithm, Learnt, Options};
use crate::adaptation::{self, Attempts, Gains, Score};
use crate::online::{Online, Setting};
use crate::{Dataset, Result, Watcher};
use rankle::Theory;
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
pub(super) fn prefer_maxent(options: &Options) -> Options {
    let suits_maxent = |name| matches!(name, "allow-negative" | "c");
    let mut options = options.clone();
    if options.by_speaker.is_some()
        && options.learner.is_none()
        && options.settings.names().all(suits_maxent)
    {
        options.settings.set("theory", Setting::of(Theory::Maxent));
    }
    options
}

/// Learns under some options from the speakers that pass a test.
type Population<'a> =
    dyn Fn(&Options, &dyn Fn(Option<&str>) -> bool) -> Result<Box<dyn Online>> + 'a;

/// Measures the gains, if the options ask for them.
pub(super) fn adapt_on_tableaux(
    learnt: &mut Learnt,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<()> {
    if options.by_speaker.is_none() {
        return Ok(());
    }
    let dataset = &learnt.tableaux.dataset;
    let population = |options: &Options, is_other: &dyn Fn(Option<&str>) -> bool| {
        let mut others = Dataset::clone(dataset);
        others.data.retain(|datum| is_other(datum.speaker.as_deref()));
        Ok(super::train(&others, options, &|_, _| ())?.model)
    };
    let gains = measure(learnt, &adaptation::attempts(dataset)?, &population, options, watcher)?;
    learnt.adapt(gains)
}

pub(super) fn measure(
    learnt: &Learnt,
    attempts: &[Attempts<'_>],
    population: &Population<'_>,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Gains> {
    let options = &Options { learner: Algorithm::named(learnt.learner), ..options.clone() };
    let rates = options.by_speaker.as_deref().filter(|rates| !rates.is_empty()).unwrap_or(&RATES);
    let population = |is_other: &dyn Fn(Option<&str>) -> bool| population(options, is_other);
    adaptation::measure(attempts, &*learnt.model, population, rates, options.seed(), watcher)
}

impl Learnt {
    /// Records `gains`, and gives the learner that is saved the best rate.
    pub(super) fn adapt(&mut self, gains: Gains) -> Result<()> {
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
