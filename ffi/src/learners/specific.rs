//! The calls that only some learners answer. For any other the status is `RANKLE_ERROR_UNSUPPORTED`.

use crate::learner::Learner;
use crate::memory;
use crate::status::{Status, status};
use core::ffi::c_void;
use rankle::learn::majority::{Majority, SampledMajority};
use rankle::learn::ranking::Gla;

/// Sets the rankings that a `gla` must keep. `pairs` holds `count` times the index of a higher
/// constraint and then that of a lower one, and `fixed_rankings` in its settings must leave room
/// for them. A cycle is `RANKLE_ERROR_INCONSISTENT`. They are saved, and carried over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_gla_fix_rankings(
    learner: *mut Learner,
    pairs: *const u32,
    count: usize,
    scratch: *mut c_void,
    scratch_size: usize,
) -> Status {
    status(|| {
        let pairs = memory::slice(pairs.cast(), count)?;
        Learner::typed_mut::<Gla>(learner)?
            .fix_rankings(pairs, memory::words(scratch, scratch_size)?)
    })
}

/// Sets the factor by which a `gla` multiplies the steps of each of its `count` constraints.
/// They are saved, and carried over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_gla_set_plasticity_factors(
    learner: *mut Learner,
    factors: *const f32,
    count: usize,
) -> Status {
    status(|| {
        Learner::typed_mut::<Gla>(learner)?.set_plasticity_factors(memory::slice(factors, count)?)
    })
}

/// Writes how sure `halving`, `weighted-majority` or `sampled-majority` is of each ranking of two
/// constraints. With N constraints `count` is N × N, and `shares[a * N + b]` is the share of the
/// vote that ranks `a` above `b`. The scratch for any example is enough. `rankle_values` gives the
/// best single ranking.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_dominance(
    learner: *const Learner,
    shares: *mut f32,
    count: usize,
    scratch: *mut c_void,
    scratch_size: usize,
) -> Status {
    status(|| {
        let shares = memory::slice_mut(shares, count)?;
        let scratch = memory::words(scratch, scratch_size)?;
        match Learner::typed::<Majority>(learner) {
            Ok(exact) => exact.dominance(shares, scratch),
            Err(_) => Learner::typed::<SampledMajority>(learner)?.dominance(shares, scratch),
        }
    })
}
