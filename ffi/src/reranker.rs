//! Reranking hypotheses whose features go by name.

use crate::memory;
use crate::status::{Status, give, status};
use crate::structures::Structure;
use crate::tagger::{Sentence, with_sentence};
use core::ffi::c_void;
use rankle::structure::SparseList;
use rankle::structure::chain::Hypotheses;

/// Writes the `count` weights at which a learner that reranks `rankle_hypotheses` must start, under
/// which it agrees with the recogniser. Let its weights be negative.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_reranker_start(start: *mut f32, count: usize) -> Status {
    status(|| memory::slice_mut(start, count).map(Hypotheses::start))
}

/// The bytes that `rankle_hypotheses` needs for at most this many hypotheses and names.
#[unsafe(no_mangle)]
pub extern "C" fn rankle_hypotheses_size(hypotheses: u32, names: u32) -> usize {
    Structure::size::<SparseList<'_>>(Hypotheses::words(hypotheses as usize, names as usize))
}

/// Makes a recogniser's n best a list for a learner of this many weights. It borrows nothing.
///
/// `features` has a token for each hypothesis, and `scores` the recogniser's score for each, in any
/// unit in which higher is better. A feature finds its weight by the hash of its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_hypotheses(
    memory: *mut c_void,
    size: usize,
    weights: u32,
    features: *const Sentence,
    scores: *const f32,
    structure: *mut *const Structure,
) -> Status {
    give(structure, || {
        with_sentence(features, |&features, count| {
            let hypotheses = Hypotheses { scores: memory::slice(scores, count)?, features };
            let words = Hypotheses::words(count, features.names.count());
            Structure::place(memory, size, words, |words| hypotheses.list(weights as usize, words))
        })
    })
}
