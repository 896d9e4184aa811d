//! From a speech model's numbers to the evidence that learners take.
//!
//! A learner wants log P(audio | candidate). A recogniser's posteriors also hold its own belief
//! about what people say, which a learner would mistake for evidence about this person.

use crate::error::{ensure, ensure_finite};
use crate::number::Real;
use crate::{Error, Result};

/// Writes each candidate's log likelihood: the logarithm of its posterior divided by its prior.
///
/// Both are probabilities, at any scale. A candidate with a posterior of 0 is ruled out, and if
/// all are, the result is [`Error::NoMatch`].
pub fn divide_prior(posteriors: &[f32], priors: &[f32], likelihoods: &mut [f32]) -> Result<()> {
    let count = likelihoods.len();
    ensure(posteriors.len() == count && priors.len() == count, Error::BadShape)?;
    ensure_finite(posteriors)?;
    ensure_finite(priors)?;
    let pairs = posteriors.iter().copied().zip(priors.iter().copied());
    let possible =
        |(posterior, prior)| posterior == 0.0 && prior >= 0.0 || posterior > 0.0 && prior > 0.0;
    ensure(pairs.clone().all(possible), Error::BadSetting)?;
    ensure(posteriors.iter().any(|&posterior| posterior > 0.0), Error::NoMatch)?;
    for (likelihood, (posterior, prior)) in likelihoods.iter_mut().zip(pairs) {
        *likelihood = match posterior > 0.0 {
            true => Real::ln(posterior) - Real::ln(prior),
            false => f32::NEG_INFINITY,
        };
    }
    Ok(())
}

/// Checks that some candidate explains the audio at least as well as `other`, the log likelihood
/// of silence, noise or any other word. If none does, the result is [`Error::NoMatch`].
pub fn ensure_match(likelihoods: &[f32], other: f32) -> Result<()> {
    let mut all = likelihoods.iter().chain([&other]);
    ensure(all.all(|&likelihood| likelihood < f32::INFINITY), Error::NotFinite)?;
    let explains = |&likelihood: &f32| likelihood >= other && likelihood.is_finite();
    ensure(likelihoods.iter().any(explains), Error::NoMatch)
}
