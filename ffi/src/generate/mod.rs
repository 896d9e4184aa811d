//! Words and rules: opening them, and generating candidates.

pub mod lattice;
pub mod speech;

use crate::memory;
use crate::pack::Pack;
use crate::status::{Status, status};
use core::ffi::c_char;
use rankle::coach::Accent;
use rankle::error::ensure;
use rankle::{Error, Result, generate};

/// The rules of a pack, with its lexicon and what it knows of a recogniser. They borrow its bytes,
/// may be copied, and may be shared among threads.
#[repr(C)]
pub struct Rules {
    /// Private.
    pub opaque: [usize; 64],
}

#[repr(C)]
struct OpenRules<'a> {
    seal: usize,
    accent: Accent<'a>,
}

const SEAL: usize = 0x5255_4c45;
const _: () = assert!(
    size_of::<OpenRules<'_>>() <= size_of::<Rules>()
        && align_of::<OpenRules<'_>>() <= align_of::<Rules>()
);

impl Rules {
    unsafe fn open<'a>(rules: *const Self) -> Result<&'a generate::Rules<'a>> {
        Self::accent(rules).map(Accent::rules)
    }

    pub(crate) unsafe fn accent<'a>(rules: *const Self) -> Result<&'a Accent<'a>> {
        ensure(*memory::reference(rules.cast::<usize>())? == SEAL, Error::BadPointer)?;
        Ok(&(*rules.cast::<OpenRules<'a>>()).accent)
    }
}

/// Checks the rules that `rankle coach train` or `rankle pack --rules` put in a pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_rules_open(pack: *const Pack, rules: *mut Rules) -> Status {
    status(|| {
        let opened = OpenRules { seal: SEAL, accent: Accent::of(Pack::open(pack)?)? };
        memory::result(rules.cast())?.write(opened);
        Ok(())
    })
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
    status(|| {
        let (rules, harmony) = (Rules::open(rules)?, memory::result(harmony)?);
        let word = rules.read(memory::text(word)?)?;
        harmony.write(generate::Edits::new(rules, &word).harmony(memory::slice(weights, count)?)?);
        Ok(())
    })
}
