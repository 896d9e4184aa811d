//! How much adapting to each speaker improves prediction, by prequential evaluation.
//!
//! Each speaker starts from a grammar that was learnt from the other speakers. Their attempts are
//! shuffled, and each is predicted before it is learnt from, so every score is on unseen data.

use crate::online::{self, Online};
use indexmap::IndexMap;
use rankle::learn::Value;
use rankle::structure::sum_over;
use rankle::{Random, Theory};
use rankle_data::dataset::Utterance;
use rankle_data::{Dataset, Error, Result, Watcher};
use serde::Serialize;

/// The limit on cross-validation folds. With more speakers than this, a fold holds out several.
const MOST_FOLDS: usize = 40;
/// The limit on a file's attempts, that is, on the sum of its frequencies.
const MOST_ATTEMPTS: f64 = 1e7;
/// The limit on how many shuffles of a speaker's attempts the scores are averaged over.
const MOST_SHUFFLES: f64 = 20.0;
/// A floor on the probability of a form, which keeps the log loss finite.
const LEAST_CHANCE: f32 = 1e-6;

/// One form, and how many times one speaker said it.
struct Attempts<'a> {
    utterance: Utterance<'a>,
    count: f64,
}

/// How well attempts were predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Score {
    /// The mean of −ln P(what was said).
    pub log_loss: f64,
    /// The share of attempts at which the likeliest candidate was not what was said.
    pub error: f64,
}

/// What adapting to each speaker gains over the grammar of the others.
#[derive(Clone, Debug, Serialize)]
pub struct Adaptation {
    /// The name of the learner that adapts.
    pub learner: &'static str,
    /// The best plasticity, which is 0 if adapting gains nothing. A learner may have no plasticity.
    pub rate: Option<f64>,
    /// The score without adapting, of the grammar that was learnt from the other speakers.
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

/// The result of adapting at one rate.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    /// The plasticity, if the learner has that setting.
    pub rate: Option<f64>,
    /// The score over all attempts.
    #[serde(flatten)]
    pub score: Score,
}

/// How well one speaker's attempts were predicted.
#[derive(Clone, Debug, Serialize)]
pub struct Speaker {
    /// The speaker's name.
    pub speaker: String,
    /// How many attempts there were.
    pub attempts: f64,
    /// The score without adapting, of the grammar that was learnt from the other speakers.
    pub unchanged: Score,
    /// The score when adapting at the rate that is best over all speakers.
    pub adapted: Score,
}

/// One speaker's scores: without adapting, and when adapting at each rate.
#[derive(Clone, Default)]
struct Scores {
    attempts: f64,
    unchanged: Score,
    adapted: Vec<Score>,
}

/// A learner for a new person that starts at the values of `model`, with the plasticity `rate`.
pub fn newcomer(model: &dyn Online, rate: Option<f64>) -> Result<Box<dyn Online>> {
    model.successor(rate.map(|rate| ("plasticity", Value::Number(rate))).as_slice())
}

/// Scores `learner` at each of `rates`, by cross-validation over the speakers of `dataset`.
/// `population` is given the data without the held-out speakers, and trains their starting model.
pub fn measure(
    dataset: &Dataset,
    learner: &dyn Online,
    population: &dyn Fn(&Dataset) -> Result<Box<dyn Online>>,
    rates: &[f64],
    seed: u64,
    watcher: Watcher<'_>,
) -> Result<Adaptation> {
    let about = learner.about();
    let total: f64 = dataset.data.iter().map(|datum| datum.frequency).sum();
    let speakers = by_speaker(dataset, total, about.theory)?;
    let has_rate = online::takes(about.name, "plasticity");
    let rates = if has_rate { rates.iter().copied().map(Some).collect() } else { vec![None] };
    // A noisy grammar needs many Monte Carlo draws per prediction, so it gets fewer shuffles.
    let affordable = if about.noise > 0.0 { 2e3 } else { 5e4 };
    let shuffles = (affordable / total).clamp(1.0, MOST_SHUFFLES) as usize;

    let (random, folds) = (&mut Random::new(seed), speakers.len().min(MOST_FOLDS));
    let (mut scores, mut others) = (vec![Scores::default(); speakers.len()], dataset.clone());
    for fold in 0..folds {
        let is_other =
            |name: &str| speakers.get_index_of(name).is_some_and(|at| at % folds != fold);
        let data =
            dataset.data.iter().filter(|datum| datum.speaker.as_deref().is_some_and(is_other));
        others.data = data.cloned().collect();
        let model = population(&others)?;
        for (own, scores) in speakers.values().zip(&mut scores).skip(fold).step_by(folds) {
            *scores = one_speaker(own, &*model, &rates, shuffles, random, watcher)?;
        }
        watcher.progress(fold as u64 + 1, Some(folds as u64))?;
    }

    let mut unchanged = Score::default();
    let mut rates = Vec::from_iter(rates.iter().map(|&rate| Rate { rate, score: unchanged }));
    for own in &scores {
        unchanged.add(own.unchanged, own.attempts / total);
        for (rate, &score) in rates.iter_mut().zip(&own.adapted) {
            rate.score.add(score, own.attempts / total);
        }
    }
    let loss = |&index: &usize| rates[index].score.log_loss;
    let best = (0..rates.len()).min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or(0);
    let Rate { rate, score: adapted } = rates[best];
    let rate = rate.map(|rate| if adapted.log_loss < unchanged.log_loss { rate } else { 0.0 });
    let speakers = speakers.keys().zip(scores).map(|(&name, own)| Speaker {
        speaker: name.to_owned(),
        attempts: own.attempts,
        unchanged: own.unchanged,
        adapted: own.adapted[best],
    });
    let (learner, speakers) = (about.name, speakers.collect());
    Ok(Adaptation { learner, rate, unchanged, adapted, rates, speakers, shuffles })
}

/// The attempts of each speaker, in file order. `total` is the sum of the frequencies.
fn by_speaker(
    dataset: &Dataset,
    total: f64,
    theory: Theory,
) -> Result<IndexMap<&str, Vec<Attempts<'_>>>> {
    if dataset.has_shared_forms() {
        return Err(Error::input("adapting needs the input of each form", "add an `input` column"));
    }
    if total > MOST_ATTEMPTS || dataset.data.iter().any(|datum| datum.frequency.fract() != 0.0) {
        let mend = format!("give whole counts as frequencies, at most {MOST_ATTEMPTS} in all");
        return Err(Error::input("adapting takes a speaker's attempts one by one", mend));
    }
    let mut speakers = IndexMap::<_, Vec<_>>::new();
    for datum in &dataset.data {
        let speaker = datum.speaker.as_deref().ok_or_else(|| {
            Error::input("not every form has a speaker", "add a `speaker` column, and fill it in")
        })?;
        let utterance = dataset.utterance(&datum.parses, theory);
        speakers.entry(speaker).or_default().push(Attempts { utterance, count: datum.frequency });
    }
    if speakers.len() < 2 {
        let cause = "there is one speaker, and so no others to start from";
        return Err(Error::input(cause, "add another speaker"));
    }
    Ok(speakers)
}

fn one_speaker(
    own: &[Attempts<'_>],
    model: &dyn Online,
    rates: &[Option<f64>],
    shuffles: usize,
    random: &mut Random,
    watcher: Watcher<'_>,
) -> Result<Scores> {
    let words =
        own.iter().map(|attempts| model.scratch_words(attempts.utterance.example.shape())).max();
    let scratch = &mut vec![0; words.unwrap_or(0)];
    let mut order: Vec<_> =
        own.iter().flat_map(|one| std::iter::repeat_n(one, one.count as usize)).collect();
    let attempts = order.len() as f64;
    let mut scores =
        Scores { attempts, adapted: vec![Score::default(); rates.len()], ..Scores::default() };
    for one in own {
        watcher.check()?;
        scores.unchanged.add(one.score(model, scratch)?, one.count / attempts);
    }
    for _ in 0..shuffles {
        (1..order.len()).for_each(|last| order.swap(last, random.below(last + 1)));
        for (&rate, score) in rates.iter().zip(&mut scores.adapted) {
            let mut learner = newcomer(model, rate)?;
            for one in &order {
                watcher.check()?;
                score.add(one.score(&*learner, scratch)?, 1.0 / attempts / shuffles as f64);
                learner.observe(
                    &*one.utterance.example,
                    one.utterance.evidence().into(),
                    scratch,
                )?;
            }
        }
    }
    Ok(scores)
}

impl Score {
    fn add(&mut self, other: Self, weight: f64) {
        self.log_loss += other.log_loss * weight;
        self.error += other.error * weight;
    }
}

impl Attempts<'_> {
    fn score(&self, learner: &dyn Online, scratch: &mut [u32]) -> Result<Score> {
        let Utterance { example, endings, .. } = &self.utterance;
        let shape = example.shape();
        let (mut shares, mut output) = (vec![0.0; shape.parts], vec![0; shape.longest]);
        learner.probabilities(&**example, &mut shares, scratch)?;
        let len = learner.predict(&**example, &mut output, scratch)?;
        let chance = sum_over(endings, &shares).clamp(LEAST_CHANCE, 1.0);
        let is_wrong = !endings.contains(&output[len - 1]);
        Ok(Score { log_loss: -libm::log(chance.into()), error: f64::from(u8::from(is_wrong)) })
    }
}
