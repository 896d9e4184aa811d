//! Words and rules: opening them, and generating candidates.

pub mod lattice;
pub mod speech;

use crate::memory::{self, Sealed};
use crate::pack::Pack;
use crate::status::{Status, give};
use core::ffi::c_char;
use rankle::coach::Accent;
use rankle::{Result, generate};

/// A pack's rules, lexicon and recogniser calibration. This struct borrows the pack's bytes, may be copied,
/// and may be shared among threads.
#[repr(C)]
pub struct Rules {
    /// Private.
    pub opaque: [usize; 64],
}

const SEAL: usize = 0x5255_4c45;

impl Rules {
    pub(crate) unsafe fn accent<'a>(rules: *const Self) -> Result<&'a Accent<'a>> {
        memory::unseal(rules, SEAL)
    }
}

/// Checks the rules that `rankle coach train` or `rankle pack --rules` put in a pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_rules_open(pack: *const Pack, rules: *mut Rules) -> Status {
    give(rules.cast(), || Ok(Sealed { seal: SEAL, value: Accent::of(Pack::open(pack)?)? }))
}

/// Gives the harmony of `word` as it stands: minus the sum of the weights of its marks, so that
/// higher is better. `weights` has one for each of the `count` constraints, as from
/// `rankle_pack_values` or `rankle_values`. It needs no scratch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_rules_harmony(
    rules: *const Rules,
    weights: *const f32,
    count: usize,
    word: *const c_char,
    harmony: *mut f32,
) -> Status {
    give(harmony, || {
        let rules = Rules::accent(rules)?.rules();
        let word = rules.read(memory::text(word)?)?;
        generate::Edits::new(rules, &word).harmony(memory::slice(weights, count)?)
    })
}
