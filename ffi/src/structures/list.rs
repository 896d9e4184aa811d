//! Lists of candidates with real features, such as a recogniser's n best.

use super::Structure;
use crate::memory;
use crate::status::{Status, give};
use core::ffi::c_void;
use rankle::Result;
use rankle::structure::{DenseList, Feature, SparseList};

/// The bytes that a dense or a sparse list needs, however long it is.
pub const RANKLE_LIST_SIZE: usize = 72;

const _: () = assert!(Structure::size::<DenseList<'_>>(0) <= RANKLE_LIST_SIZE);
const _: () = assert!(Structure::size::<SparseList<'_>>(0) <= RANKLE_LIST_SIZE);

/// Makes a list for learners of weights, to put in an example's `structure`.
///
/// `values` has a row for each candidate and a column for each weight, and must stay as it is while
/// the list is used. A candidate's score is its values times the weights, and the highest wins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_dense_list(
    memory: *mut c_void,
    size: usize,
    weights: u32,
    candidates: u32,
    values: *const f32,
    structure: *mut *const Structure,
) -> Status {
    give(structure, || {
        let weights = weights as usize;
        let values = memory::slice(values, weights.saturating_mul(candidates as usize))?;
        Structure::place(memory, size, 0, |_| DenseList::new(weights, values))
    })
}

/// Does what `rankle_dense_list` does for candidates that have few features each.
///
/// Candidate `i` has the `features` from `ends[i - 1]`, or from the first, up to `ends[i]`. They
/// come in any order, and repeats add up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sparse_list(
    memory: *mut c_void,
    size: usize,
    weights: u32,
    candidates: u32,
    features: *const Feature,
    ends: *const u32,
    structure: *mut *const Structure,
) -> Status {
    give(structure, || {
        let (features, ends) = rows(features, ends, candidates)?;
        let list = SparseList::new(weights as usize, features, ends)?;
        Structure::place(memory, size, 0, |_| Ok(list))
    })
}

/// The features of `count` rows, and where each row ends.
pub(super) unsafe fn rows<'a>(
    features: *const Feature,
    ends: *const u32,
    count: u32,
) -> Result<(&'a [Feature], &'a [u32])> {
    let ends = memory::slice(ends, count as usize)?;
    Ok((memory::slice(features, ends.last().map_or(0, |&end| end as usize))?, ends))
}
