//! The learners of weights.

use super::Config;
use crate::learner::Learner;
use crate::pack::Pack;
use crate::status::Status;
use core::ffi::c_void;
use rankle::learn::linear::Sga;

/// How to make `sga`.
pub type SgaConfig = Config<Sga>;

/// Fills `config`, whose size is `size`, with the defaults of `sga`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sga_defaults(
    config: *mut SgaConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Sga::DEFAULT)
}

/// The bytes that `rankle_sga_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sga_size(config: *const SgaConfig) -> usize {
    Config::size(config)
}

/// Makes `sga` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sga_init(
    memory: *mut c_void,
    size: usize,
    config: *const SgaConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, learner)
}

/// Does what `rankle_learner_from_pack` does for `sga`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sga_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    SgaConfig::from_pack(memory, size, pack, seed, learner)
}
