//! The learners that vote among rankings.

use super::Config;
use crate::learner::Learner;
use crate::memory;
use crate::pack::Pack;
use crate::status::{Status, status};
use core::ffi::c_void;
use rankle::learn::majority::{Majority, SampledMajority};

/// How to make `weighted-majority` or `halving`.
pub type MajorityConfig = Config<Majority>;

/// Fills `config`, whose size is `size`, with the defaults of `weighted-majority` or `halving`.
/// They choose `weighted-majority`, and a `beta` of 0 chooses `halving`. Past 24 constraints
/// neither can be made: use `sampled-majority`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_majority_defaults(
    config: *mut MajorityConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Majority::WEIGHTED)
}

/// The bytes that `rankle_majority_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_majority_size(config: *const MajorityConfig) -> usize {
    Config::size(config, Majority::WEIGHTED)
}

/// Makes `weighted-majority` or `halving` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_majority_init(
    memory: *mut c_void,
    size: usize,
    config: *const MajorityConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, Majority::WEIGHTED, learner)
}

/// Does what `rankle_learner_from_pack` does for `weighted-majority` or `halving`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_majority_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    MajorityConfig::from_pack(memory, size, pack, seed, learner)
}

/// How to make `sampled-majority`.
pub type SampledMajorityConfig = Config<SampledMajority>;

/// Fills `config`, whose size is `size`, with the defaults of `sampled-majority`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sampled_majority_defaults(
    config: *mut SampledMajorityConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, SampledMajority::DEFAULT)
}

/// The bytes that `rankle_sampled_majority_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sampled_majority_size(
    config: *const SampledMajorityConfig,
) -> usize {
    Config::size(config, SampledMajority::DEFAULT)
}

/// Makes `sampled-majority` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sampled_majority_init(
    memory: *mut c_void,
    size: usize,
    config: *const SampledMajorityConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, SampledMajority::DEFAULT, learner)
}

/// Does what `rankle_learner_from_pack` does for `sampled-majority`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sampled_majority_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    SampledMajorityConfig::from_pack(memory, size, pack, seed, learner)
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
