//! The learners made for hidden structure.

use super::Config;
use crate::learner::Learner;
use crate::pack::Pack;
use crate::status::Status;
use core::ffi::c_void;
use rankle::learn::hidden::{Inconsistency, Pool};

/// How to make `inconsistency`.
pub type InconsistencyConfig = Config<Inconsistency>;

/// Fills `config`, whose size is `size`, with the defaults of `inconsistency`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_inconsistency_defaults(
    config: *mut InconsistencyConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Inconsistency::DEFAULT)
}

/// The bytes that `rankle_inconsistency_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_inconsistency_size(config: *const InconsistencyConfig) -> usize {
    Config::size(config, Inconsistency::DEFAULT)
}

/// Makes `inconsistency` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_inconsistency_init(
    memory: *mut c_void,
    size: usize,
    config: *const InconsistencyConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, Inconsistency::DEFAULT, learner)
}

/// Does what `rankle_learner_from_pack` does for `inconsistency`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_inconsistency_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    InconsistencyConfig::from_pack(memory, size, pack, seed, learner)
}

/// How to make `pool`.
pub type PoolConfig = Config<Pool>;

const FIXED_POOL: Pool = Pool { rate: 0.5, mishearing: 0.05, ..Pool::DEFAULT };

/// Fills `config`, whose size is `size`, with the defaults of `pool` at a fixed rate of 0.5 and a
/// mishearing of 0.05. With `RANKLE_AUTO` for both it settles at the best fit, in more memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pool_defaults(
    config: *mut PoolConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, FIXED_POOL)
}

/// The bytes that `rankle_pool_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pool_size(config: *const PoolConfig) -> usize {
    Config::size(config, FIXED_POOL)
}

/// Makes `pool` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pool_init(
    memory: *mut c_void,
    size: usize,
    config: *const PoolConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, FIXED_POOL, learner)
}

/// Does what `rankle_learner_from_pack` does for `pool`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pool_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    PoolConfig::from_pack(memory, size, pack, seed, learner)
}
