//! Each learner's `_defaults`, `_size`, `_init` and `_from_pack` calls, which link no other learner.

use super::Config;
use crate::learner::Learner;
use crate::pack::Pack;
use crate::status::{Status, give, status};
use core::ffi::c_void;
use rankle::learn::hidden::{Inconsistency, Pool};
use rankle::learn::linear::{Bayes, Eg, Mira, PassiveAggressive, Perceptron, Sga, Subgradient};
use rankle::learn::majority::{Majority, SampledMajority};
use rankle::learn::ranking::{Demotion, Gla, Mrcd, PlainGla};

/// The most stages in a schedule.
pub const MOST_STAGES: usize = 10;
const _: () = assert!(MOST_STAGES == rankle::learn::ranking::MOST_STAGES);

// cbindgen does not expand macros, so `examples/header` expands this one as text, comments included.
macro_rules! typed_calls {
    ($config:ident $settings:expr; $defaults:ident $size:ident $init:ident $from_pack:ident) => {
        /// Fills `config`, whose size is `size`, with the defaults for `$init`.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $defaults(
            config: *mut $config,
            size: usize,
            constraints: u32,
        ) -> Status {
            status(|| {
                crate::growable::place(config, size)?.write(Config::new(constraints, $settings));
                Ok(())
            })
        }

        /// The bytes that `$init` needs, or 0 if it would refuse `config`.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $size(config: *const $config) -> usize {
            Config::read(config, $settings)
                .and_then(|config| Learner::size(&config.settings, config.constraints as usize))
                .unwrap_or(0)
        }

        /// Makes the learner that `config` describes, in `memory`.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $init(
            memory: *mut c_void,
            size: usize,
            config: *const $config,
            learner: *mut *mut Learner,
        ) -> Status {
            give(learner, || {
                let config = Config::read(config, $settings)?;
                let start = super::start(config.constraints, config.start, config.seed)?;
                super::begin(memory, size, &config.settings, start)
            })
        }

        /// `rankle_learner_from_pack` for what `$init` can make. It links no other learner.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $from_pack(
            memory: *mut c_void,
            size: usize,
            pack: *const Pack,
            seed: u64,
            learner: *mut *mut Learner,
        ) -> Status {
            $config::from_pack(memory, size, pack, seed, learner)
        }
    };
}

/// How to make `cd`, `edcd` or `minimal-gla`. The defaults choose `edcd`.
pub type DemotionConfig = Config<Demotion>;
typed_calls! {
    DemotionConfig Demotion::EDCD;
    rankle_demotion_defaults rankle_demotion_size rankle_demotion_init rankle_demotion_from_pack
}

/// How to make `mrcd`.
pub type MrcdConfig = Config<Mrcd>;
typed_calls! {
    MrcdConfig Mrcd::DEFAULT;
    rankle_mrcd_defaults rankle_mrcd_size rankle_mrcd_init rankle_mrcd_from_pack
}

/// How to make `gla`.
pub type GlaConfig = Config<Gla>;
typed_calls! {
    GlaConfig Gla::DEFAULT;
    rankle_gla_defaults rankle_gla_size rankle_gla_init rankle_gla_from_pack
}

/// How to make `weighted-majority`, which the defaults choose, or `halving`, which is a `beta` of 0.
/// Past 24 constraints neither can be made: use `sampled-majority`.
pub type MajorityConfig = Config<Majority>;
typed_calls! {
    MajorityConfig Majority::WEIGHTED;
    rankle_majority_defaults rankle_majority_size rankle_majority_init rankle_majority_from_pack
}

/// How to make `sampled-majority`.
pub type SampledMajorityConfig = Config<SampledMajority>;
typed_calls! {
    SampledMajorityConfig SampledMajority::DEFAULT;
    rankle_sampled_majority_defaults rankle_sampled_majority_size
    rankle_sampled_majority_init rankle_sampled_majority_from_pack
}

/// How to make `inconsistency`.
pub type InconsistencyConfig = Config<Inconsistency>;
typed_calls! {
    InconsistencyConfig Inconsistency::DEFAULT;
    rankle_inconsistency_defaults rankle_inconsistency_size
    rankle_inconsistency_init rankle_inconsistency_from_pack
}

/// How to make `pool`.
pub type PoolConfig = Config<Pool>;
typed_calls! {
    PoolConfig Pool::DEFAULT;
    rankle_pool_defaults rankle_pool_size rankle_pool_init rankle_pool_from_pack
}

/// How to make `perceptron`.
pub type PerceptronConfig = Config<Perceptron>;
typed_calls! {
    PerceptronConfig Perceptron::DEFAULT;
    rankle_perceptron_defaults rankle_perceptron_size
    rankle_perceptron_init rankle_perceptron_from_pack
}

/// How to make `sga`. It takes seven words for each weight, or two with a fixed `settings.rate`.
pub type SgaConfig = Config<Sga>;
typed_calls! {
    SgaConfig Sga::DEFAULT;
    rankle_sga_defaults rankle_sga_size rankle_sga_init rankle_sga_from_pack
}

/// How to make `pa`, `pa1` or `pa2`: `settings.slack` says which. The defaults choose `pa`.
pub type PaConfig = Config<PassiveAggressive>;
typed_calls! {
    PaConfig PassiveAggressive::PA;
    rankle_pa_defaults rankle_pa_size rankle_pa_init rankle_pa_from_pack
}

/// How to make `mira`.
pub type MiraConfig = Config<Mira>;
typed_calls! {
    MiraConfig Mira::DEFAULT;
    rankle_mira_defaults rankle_mira_size rankle_mira_init rankle_mira_from_pack
}

/// How to make `subgradient`.
pub type SubgradientConfig = Config<Subgradient>;
typed_calls! {
    SubgradientConfig Subgradient::DEFAULT;
    rankle_subgradient_defaults rankle_subgradient_size
    rankle_subgradient_init rankle_subgradient_from_pack
}

/// How to make `eg`.
pub type EgConfig = Config<Eg>;
typed_calls! {
    EgConfig Eg::DEFAULT;
    rankle_eg_defaults rankle_eg_size rankle_eg_init rankle_eg_from_pack
}

/// How to make `bayes`.
pub type BayesConfig = Config<Bayes>;
typed_calls! {
    BayesConfig Bayes::DEFAULT;
    rankle_bayes_defaults rankle_bayes_size rankle_bayes_init rankle_bayes_from_pack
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
