//! Cross-validation, to choose the variance of the prior.

use super::mixed::Grouping;
use super::{Likelihood, Settings};
use rankle::Random;
use rankle_data::dataset::Datum;
use rankle_data::{Dataset, Error, Quiet, Result, Watcher};
use serde::Serialize;

/// The prior variances that cross-validation tries by default.
pub const VARIANCES: [f64; 8] = [0.01, 0.1, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5];
/// The limit on the number of cross-validation folds.
pub const MOST_FOLDS: usize = 1000;

/// The outcome of cross-validation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Validation {
    /// The unit that was held out: `speakers` if there are at least as many as folds; else
    /// `tokens`, or `tableaux` if the frequencies are not counts.
    pub held_out: &'static str,
    /// The held-out log likelihood of each prior variance that was tried.
    pub scores: Vec<Trial>,
    /// The prior variance with the highest held-out log likelihood.
    pub sigma2: f64,
}

/// The cross-validation score of one prior variance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Trial {
    /// The variance of the Gaussian prior on each weight.
    pub sigma2: f64,
    /// The held-out log likelihood, summed over the folds.
    pub log_likelihood: f64,
}

/// Splits the data into `folds`, and predicts each fold from the rest under each of `variances`.
/// The priors keep their means. `watcher` is told how many fits are done.
pub fn cross_validate(
    dataset: &Dataset,
    settings: &Settings,
    variances: &[f64],
    folds: usize,
    watcher: Watcher<'_>,
) -> Result<Validation> {
    dataset.require_data()?;
    if !(2..=MOST_FOLDS).contains(&folds) || variances.is_empty() {
        let cause = format!("cross-validation needs a variance and from 2 to {MOST_FOLDS} folds");
        return Err(Error::usage(cause, "try 5 folds"));
    }
    let speakers = Grouping::Speaker.members(dataset);
    let by_speaker = speakers.len() >= folds;
    let by_token = dataset.has_counts() && !by_speaker;
    let mut random = Random::new(settings.seed);
    let homes: Vec<usize> = dataset.tableaux.iter().map(|_| random.below(folds)).collect();
    let home = |datum: &Datum| match speakers.get_index_of(Grouping::Speaker.member(dataset, datum))
    {
        Some(speaker) if by_speaker => speaker % folds,
        _ => homes[datum.parses[0].tableau],
    };
    let size = |datum: &Datum| if by_token { datum.frequency.round() } else { datum.frequency };
    let mut undealt: Vec<f64> = dataset.data.iter().map(size).collect();
    let mut scores: Vec<Trial> =
        variances.iter().map(|&sigma2| Trial { sigma2, log_likelihood: 0.0 }).collect();
    for fold in 0..folds {
        let (mut seen, mut unseen) = (Vec::new(), Vec::new());
        for (datum, undealt) in dataset.data.iter().zip(&mut undealt) {
            let held = if by_token {
                binomial(*undealt, folds - fold, &mut random)
            } else {
                *undealt * f64::from(home(datum) == fold)
            };
            *undealt -= held;
            for (part, frequency) in [(&mut seen, size(datum) - held), (&mut unseen, held)] {
                part.extend((frequency > 0.0).then(|| Datum { frequency, ..datum.clone() }));
            }
        }
        let mut seen = Likelihood::of_data(dataset, &seen)?;
        let mut unseen = Likelihood::of_data(dataset, &unseen)?;
        for (index, Trial { sigma2, log_likelihood }) in scores.iter_mut().enumerate() {
            let done = fold * variances.len() + index;
            watcher.progress(done as u64, Some((folds * variances.len()) as u64))?;
            let fit = seen.maximise(&settings.with_variance(dataset, *sigma2), &Quiet(watcher))?;
            *log_likelihood += unseen.at(&fit.weights)?;
        }
    }
    let best = scores.iter().min_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood));
    let sigma2 = best.expect("there is a variance").sigma2;
    let held_out = match (by_speaker, by_token) {
        (true, _) => "speakers",
        (_, true) => "tokens",
        _ => "tableaux",
    };
    Ok(Validation { held_out, scores, sigma2 })
}

/// A draw from Binomial(`tokens`, 1 / `folds`), by the normal approximation if the mean is ≥ 100.
fn binomial(tokens: f64, folds: usize, random: &mut Random) -> f64 {
    let mean = tokens / folds as f64;
    if mean < 100.0 {
        return (0..tokens as usize).filter(|_| random.below(folds) == 0).count() as f64;
    }
    let deviation = (mean - mean / folds as f64).sqrt();
    (mean + deviation * f64::from(random.normal())).round().clamp(0.0, tokens)
}
