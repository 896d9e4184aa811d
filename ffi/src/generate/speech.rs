//! From a speech model's numbers to likelihoods.

use crate::memory;
use crate::status::{Status, status};
use rankle::generate::speech;

/// Turns a recogniser's `count` posteriors into log likelihoods, by dividing out its priors. Both
/// are probabilities, at any scale. If every posterior is 0 the status is `RANKLE_ERROR_NO_MATCH`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_divide_prior(
    posteriors: *const f32,
    priors: *const f32,
    likelihoods: *mut f32,
    count: usize,
) -> Status {
    status(|| {
        let (posteriors, priors) =
            (memory::slice(posteriors, count)?, memory::slice(priors, count)?);
        speech::divide_prior(posteriors, priors, memory::slice_mut(likelihoods, count)?)
    })
}

/// Returns `RANKLE_ERROR_NO_MATCH` if `other`, the log likelihood of noise or of any other word, is
/// above those of all `count` candidates. Such speech should not be learnt from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_ensure_match(
    likelihoods: *const f32,
    count: usize,
    other: f32,
) -> Status {
    status(|| speech::ensure_match(memory::slice(likelihoods, count)?, other))
}
