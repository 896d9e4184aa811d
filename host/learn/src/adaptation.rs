//! What adapting to each speaker gains over the grammar of the others.
//!
//! A speaker starts from a grammar that was learnt without them. Their attempts are shuffled, and
//! each is predicted before it is learnt from, so every figure is of attempts not yet seen.

use crate::online::{self, Online};
use indexmap::IndexMap;
use rankle::learn::Value;
use rankle::structure::sum_over;
use rankle::{Random, Theory};
use rankle_data::dataset::Utterance;
use rankle_data::{Dataset, Error, Result, Watcher};

/// Past this many speakers, several are held out at a time.
const MOST_FOLDS: usize = 40;
/// The most attempts, and the most times that they are shuffled.
const MOST_ATTEMPTS: f64 = 1e7;
const MOST_SHUFFLES: f64 = 20.0;
/// A form is given at least this chance, so that a grammar which rules it out has a log loss.
const LEAST_CHANCE: f32 = 1e-6;

/// The times that one speaker said one form.
pub struct Attempts<'a> {
    /// What was said.
    pub utterance: Utterance<'a>,
    /// How many times.
    pub count: f64,
    /// Who.
    pub speaker: Option<&'a str>,
}

/// How well attempts were predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Score {
    /// The mean of minus the natural logarithm of the chance given to what was said.
    pub log_loss: f64,
    /// The share of attempts at which the likeliest candidate was not what was said.
    pub error: f64,
}

/// One speaker, or all together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    /// How many attempts there were.
    pub attempts: f64,
    /// With the others' grammar, unchanged.
    pub unchanged: Score,
    /// When adapting, at each rate.
    pub adapted: Vec<Score>,
}

/// What adapting gains.
#[derive(Clone, Debug, PartialEq)]
pub struct Gains {
    /// The rates that were tried. A learner that has no rate is tried once, with none.
    pub rates: Vec<Option<f64>>,
    /// Over all attempts.
    pub overall: Scores,
    /// For each speaker, in file order.
    pub speakers: Vec<(String, Scores)>,
    /// How many orders of each speaker's attempts were tried.
    pub shuffles: usize,
}

impl Gains {
    /// The index of the rate with the lowest log loss.
    pub fn best(&self) -> usize {
        let loss = |&rate: &usize| self.overall.adapted[rate].log_loss;
        (0..self.rates.len()).min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or(0)
    }
}

/// The data of a dataset, as attempts for a learner under `theory`.
pub fn attempts(dataset: &Dataset, theory: Theory) -> Result<Vec<Attempts<'_>>> {
    if dataset.has_shared_forms() {
        return Err(Error::input("adapting needs the input of each form", "add an `input` column"));
    }
    let attempts = dataset.data.iter().map(|datum| Attempts {
        utterance: dataset.utterance(&datum.parses, theory),
        count: datum.frequency,
        speaker: datum.speaker.as_deref(),
    });
    Ok(attempts.collect())
}

/// A learner for a new person that starts at `model` and adapts at `rate`.
pub fn newcomer(model: &dyn Online, rate: Option<f64>) -> Result<Box<dyn Online>> {
    model.successor(rate.map(|rate| ("plasticity", Value::Number(rate))).as_slice())
}

/// Measures each of `rates` for `learner`. `population` trains it on the speakers that pass a test.
pub fn measure(
    attempts: &[Attempts<'_>],
    learner: &dyn Online,
    mut population: impl FnMut(&dyn Fn(Option<&str>) -> bool) -> Result<Box<dyn Online>>,
    rates: &[f64],
    seed: u64,
    watcher: Watcher<'_>,
) -> Result<Gains> {
    let (speakers, about) = (by_speaker(attempts)?, learner.about());
    let has_rate = online::takes(about.name, "plasticity");
    let rates = if has_rate { rates.iter().copied().map(Some).collect() } else { vec![None] };
    let total: f64 = attempts.iter().map(|attempts| attempts.count).sum();
    // Under noise each prediction takes many draws.
    let affordable = if about.noise > 0.0 { 2e3 } else { 5e4 };
    let shuffles = (affordable / total).clamp(1.0, MOST_SHUFFLES) as usize;

    let (random, folds) = (&mut Random::new(seed), speakers.len().min(MOST_FOLDS));
    let mut scores = vec![Scores::default(); speakers.len()];
    for fold in 0..folds {
        let is_other = |name: Option<&str>| {
            name.and_then(|name| speakers.get_index_of(name)).is_some_and(|at| at % folds != fold)
        };
        let model = population(&is_other)?;
        for (own, scores) in speakers.values().zip(&mut scores).skip(fold).step_by(folds) {
            *scores = one_speaker(own, &*model, &rates, shuffles, random)?;
        }
        watcher.report(fold as u64 + 1, Some(folds as u64));
    }
    let mut overall = Scores {
        attempts: total,
        adapted: vec![Score::default(); rates.len()],
        ..Scores::default()
    };
    for own in &scores {
        overall.unchanged.add(own.unchanged, own.attempts / total);
        overall
            .adapted
            .iter_mut()
            .zip(&own.adapted)
            .for_each(|(all, &score)| all.add(score, own.attempts / total));
    }
    let speakers = speakers.keys().map(|&name| name.to_owned()).zip(scores).collect();
    Ok(Gains { rates, overall, speakers, shuffles })
}

fn by_speaker<'a, 'b>(
    attempts: &'a [Attempts<'b>],
) -> Result<IndexMap<&'b str, Vec<&'a Attempts<'b>>>> {
    let total: f64 = attempts.iter().map(|attempts| attempts.count).sum();
    if total > MOST_ATTEMPTS || attempts.iter().any(|attempts| attempts.count.fract() != 0.0) {
        let mend = format!("give whole counts as frequencies, at most {MOST_ATTEMPTS} in all");
        return Err(Error::input("adapting takes a speaker's attempts one by one", mend));
    }
    let mut speakers = IndexMap::<_, Vec<_>>::new();
    for attempts in attempts {
        let nameless = || {
            Error::input("not every form has a speaker", "add a `speaker` column, and fill it in")
        };
        speakers.entry(attempts.speaker.ok_or_else(nameless)?).or_default().push(attempts);
    }
    if speakers.len() < 2 {
        return Err(Error::input(
            "there is one speaker, and so no others to start from",
            "add another speaker",
        ));
    }
    Ok(speakers)
}

fn one_speaker(
    own: &[&Attempts<'_>],
    model: &dyn Online,
    rates: &[Option<f64>],
    shuffles: usize,
    random: &mut Random,
) -> Result<Scores> {
    let words =
        own.iter().map(|attempts| model.scratch_words(attempts.utterance.example.shape())).max();
    let scratch = &mut vec![0; words.unwrap_or(0)];
    let mut order: Vec<_> =
        own.iter().flat_map(|&one| std::iter::repeat_n(one, one.count as usize)).collect();
    let attempts = order.len() as f64;
    let mut scores =
        Scores { attempts, adapted: vec![Score::default(); rates.len()], ..Scores::default() };
    for one in own {
        scores.unchanged.add(one.score(model, scratch)?, one.count / attempts);
    }
    for _ in 0..shuffles {
        (1..order.len()).for_each(|last| order.swap(last, random.below(last + 1)));
        for (&rate, score) in rates.iter().zip(&mut scores.adapted) {
            let mut learner = newcomer(model, rate)?;
            for one in &order {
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
