//! The error-driven learners.

use super::Config;
use crate::learner::Learner;
use crate::memory;
use crate::pack::Pack;
use crate::status::{Status, status};
use core::ffi::c_void;
use rankle::learn::ranking::{Demotion, Gla, Mrcd, PlainGla};

/// The most stages in a schedule.
pub const MOST_STAGES: usize = 10;
const _: () = assert!(MOST_STAGES == rankle::learn::ranking::MOST_STAGES);

/// How to make `cd`, `edcd` or `minimal-gla`.
pub type DemotionConfig = Config<Demotion>;

/// Fills `config`, whose size is `size`, with the defaults of `cd`, `edcd` or `minimal-gla`. They choose `edcd`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_demotion_defaults(
    config: *mut DemotionConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Demotion::EDCD)
}

/// The bytes that `rankle_demotion_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_demotion_size(config: *const DemotionConfig) -> usize {
    Config::size(config, Demotion::EDCD)
}

/// Makes `cd`, `edcd` or `minimal-gla` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_demotion_init(
    memory: *mut c_void,
    size: usize,
    config: *const DemotionConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, Demotion::EDCD, learner)
}

/// Does what `rankle_learner_from_pack` does for `cd`, `edcd` or `minimal-gla`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_demotion_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    DemotionConfig::from_pack(memory, size, pack, seed, learner)
}

/// How to make `mrcd`.
pub type MrcdConfig = Config<Mrcd>;

/// Fills `config`, whose size is `size`, with the defaults of `mrcd`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_mrcd_defaults(
    config: *mut MrcdConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Mrcd::DEFAULT)
}

/// The bytes that `rankle_mrcd_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_mrcd_size(config: *const MrcdConfig) -> usize {
    Config::size(config, Mrcd::DEFAULT)
}

/// Makes `mrcd` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_mrcd_init(
    memory: *mut c_void,
    size: usize,
    config: *const MrcdConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, Mrcd::DEFAULT, learner)
}

/// Does what `rankle_learner_from_pack` does for `mrcd`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_mrcd_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    MrcdConfig::from_pack(memory, size, pack, seed, learner)
}

/// How to make `gla`.
pub type GlaConfig = Config<Gla>;

/// Fills `config`, whose size is `size`, with the defaults of `gla`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_gla_defaults(
    config: *mut GlaConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Gla::DEFAULT)
}

/// The bytes that `rankle_gla_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_gla_size(config: *const GlaConfig) -> usize {
    Config::size(config, Gla::DEFAULT)
}

/// Makes `gla` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_gla_init(
    memory: *mut c_void,
    size: usize,
    config: *const GlaConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, Gla::DEFAULT, learner)
}

/// Does what `rankle_learner_from_pack` does for `gla`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_gla_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    GlaConfig::from_pack(memory, size, pack, seed, learner)
}

/// Does what `rankle_gla_from_pack` does in about half the flash, for Boersma's own GLA alone:
/// Stochastic OT with noise, the rule `symmetric-all`, and no `likelihoods`. Anything else is
/// `RANKLE_ERROR_UNSUPPORTED`. The snapshots and the bits are the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_plain_gla_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    Config::<PlainGla>::from_pack(memory, size, pack, seed, learner)
}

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
