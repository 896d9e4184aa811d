//! The learners of weights.

use super::Config;
use crate::learner::Learner;
use crate::pack::Pack;
use crate::status::Status;
use core::ffi::c_void;
use rankle::learn::linear::{Bayes, Eg, Mira, PassiveAggressive, Perceptron, Sga, Subgradient};

/// How to make `perceptron`.
pub type PerceptronConfig = Config<Perceptron>;

/// Fills `config`, whose size is `size`, with the defaults of `perceptron`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_perceptron_defaults(
    config: *mut PerceptronConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Perceptron::DEFAULT)
}

/// The bytes that `rankle_perceptron_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_perceptron_size(config: *const PerceptronConfig) -> usize {
    Config::size(config, Perceptron::DEFAULT)
}

/// Makes `perceptron` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_perceptron_init(
    memory: *mut c_void,
    size: usize,
    config: *const PerceptronConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, Perceptron::DEFAULT, learner)
}

/// Does what `rankle_learner_from_pack` does for `perceptron`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_perceptron_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    PerceptronConfig::from_pack(memory, size, pack, seed, learner)
}

/// How to make `sga`.
pub type SgaConfig = Config<Sga>;

const FIXED_SGA: Sga = Sga { rate: 0.1, ..Sga::DEFAULT };

/// Fills `config`, whose size is `size`, with the defaults of `sga` at a fixed rate of 0.1. A rate of
/// `RANKLE_AUTO` settles at the best fit, but takes seven words for each weight in place of two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sga_defaults(
    config: *mut SgaConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, FIXED_SGA)
}

/// The bytes that `rankle_sga_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sga_size(config: *const SgaConfig) -> usize {
    Config::size(config, FIXED_SGA)
}

/// Makes `sga` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_sga_init(
    memory: *mut c_void,
    size: usize,
    config: *const SgaConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, FIXED_SGA, learner)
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

/// How to make `pa`, `pa1` or `pa2`: `settings.slack` says which.
pub type PaConfig = Config<PassiveAggressive>;

/// Fills `config`, whose size is `size`, with the defaults of `pa`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pa_defaults(
    config: *mut PaConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, PassiveAggressive::PA)
}

/// The bytes that `rankle_pa_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pa_size(config: *const PaConfig) -> usize {
    Config::size(config, PassiveAggressive::PA)
}

/// Makes `pa`, `pa1` or `pa2` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pa_init(
    memory: *mut c_void,
    size: usize,
    config: *const PaConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, PassiveAggressive::PA, learner)
}

/// Does what `rankle_learner_from_pack` does for these three, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_pa_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    PaConfig::from_pack(memory, size, pack, seed, learner)
}

/// How to make `mira`.
pub type MiraConfig = Config<Mira>;

/// Fills `config`, whose size is `size`, with the defaults of `mira`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_mira_defaults(
    config: *mut MiraConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Mira::DEFAULT)
}

/// The bytes that `rankle_mira_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_mira_size(config: *const MiraConfig) -> usize {
    Config::size(config, Mira::DEFAULT)
}

/// Makes `mira` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_mira_init(
    memory: *mut c_void,
    size: usize,
    config: *const MiraConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, Mira::DEFAULT, learner)
}

/// Does what `rankle_learner_from_pack` does for `mira`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_mira_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    MiraConfig::from_pack(memory, size, pack, seed, learner)
}

/// How to make `subgradient`.
pub type SubgradientConfig = Config<Subgradient>;

/// Fills `config`, whose size is `size`, with the defaults of `subgradient`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_subgradient_defaults(
    config: *mut SubgradientConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Subgradient::DEFAULT)
}

/// The bytes that `rankle_subgradient_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_subgradient_size(config: *const SubgradientConfig) -> usize {
    Config::size(config, Subgradient::DEFAULT)
}

/// Makes `subgradient` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_subgradient_init(
    memory: *mut c_void,
    size: usize,
    config: *const SubgradientConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, Subgradient::DEFAULT, learner)
}

/// Does what `rankle_learner_from_pack` does for `subgradient`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_subgradient_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    SubgradientConfig::from_pack(memory, size, pack, seed, learner)
}

/// How to make `eg`.
pub type EgConfig = Config<Eg>;

/// Fills `config`, whose size is `size`, with the defaults of `eg`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_eg_defaults(
    config: *mut EgConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Eg::DEFAULT)
}

/// The bytes that `rankle_eg_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_eg_size(config: *const EgConfig) -> usize {
    Config::size(config, Eg::DEFAULT)
}

/// Makes `eg` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_eg_init(
    memory: *mut c_void,
    size: usize,
    config: *const EgConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, Eg::DEFAULT, learner)
}

/// Does what `rankle_learner_from_pack` does for `eg`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_eg_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    EgConfig::from_pack(memory, size, pack, seed, learner)
}

/// How to make `bayes`.
pub type BayesConfig = Config<Bayes>;

/// Fills `config`, whose size is `size`, with the defaults of `bayes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_bayes_defaults(
    config: *mut BayesConfig,
    size: usize,
    constraints: u32,
) -> Status {
    Config::defaults(config, size, constraints, Bayes::DEFAULT)
}

/// The bytes that `rankle_bayes_init` needs, or 0 if it would refuse `config`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_bayes_size(config: *const BayesConfig) -> usize {
    Config::size(config, Bayes::DEFAULT)
}

/// Makes `bayes` in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_bayes_init(
    memory: *mut c_void,
    size: usize,
    config: *const BayesConfig,
    learner: *mut *mut Learner,
) -> Status {
    Config::init(memory, size, config, Bayes::DEFAULT, learner)
}

/// Does what `rankle_learner_from_pack` does for `bayes`, and links no other learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_bayes_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    BayesConfig::from_pack(memory, size, pack, seed, learner)
}
