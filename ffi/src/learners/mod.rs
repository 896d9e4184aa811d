//! Making learners: by a [`typed`] call, which links one method, or by [name](named) at run time,
//! which links them all.

pub mod message;
pub mod named;
pub mod specific;
pub mod typed;

use crate::growable::{self, Growable};
use crate::learner::{Learner, Online, Typed};
use crate::memory;
use crate::pack::Pack;
use crate::status::{Status, status};
use core::ffi::c_void;
use core::mem::{MaybeUninit, offset_of};
use rankle::Result;
use rankle::learn::{Method, Start};
use rankle::store::pack::MODEL;
use rankle::store::{Snapshot, Stored};

/// The value of a real setting that the learner is to choose for itself.
#[allow(clippy::excessive_precision, reason = "C reads it as a double")]
pub const RANKLE_AUTO: f32 = -3.402_823_466_385_288_6e38;
const _: () = assert!(RANKLE_AUTO == rankle::learn::AUTO);

/// How to make a learner. Fill it with the `_defaults` call, then change what you like.
#[repr(C)]
pub struct Config<M> {
    /// The size of this struct.
    pub size: u32,
    /// How many constraints, or weights, there are.
    pub constraints: u32,
    /// The seed of the learner's generator.
    pub seed: u64,
    /// A starting value for each constraint. If null, all start at 100 in a ranking, or at 0 as weights.
    pub start: *const f32,
    /// The method's settings.
    pub settings: M,
}

// A setting added later may lie in the tail padding of an older config, so `_defaults` fills the padding too.
unsafe impl<M> Growable for Config<M> {
    fn may_end_at(size: usize) -> bool {
        size == offset_of!(Self, seed)
            || size == offset_of!(Self, start)
            || size >= offset_of!(Self, settings) && size.is_multiple_of(4)
    }
}

impl<M: Method> Config<M> {
    const fn new(constraints: u32, settings: M) -> Self {
        let size = size_of::<Self>() as u32;
        Self { size, constraints, seed: 1, start: core::ptr::null(), settings }
    }

    /// A copy of the caller's config, with `defaults` for what it lacks and its enums checked.
    #[inline(never)]
    unsafe fn read(config: *const Self, defaults: M) -> Result<Self> {
        let mut copy = MaybeUninit::new(Self::new(0, defaults));
        growable::overlay(config, &mut copy)?;
        let settings = copy.as_ptr().byte_add(offset_of!(Self, settings));
        bytemuck::checked::try_from_bytes::<M>(memory::bytes(settings.cast(), size_of::<M>())?)
            .map_err(|_| rankle::Error::BadSetting)?;
        Ok(copy.assume_init())
    }

    /// The body of a `_from_pack` call.
    pub(crate) unsafe fn from_pack(
        memory: *mut c_void,
        size: usize,
        pack: *const Pack,
        seed: u64,
        learner: *mut *mut Learner,
    ) -> Status {
        status(|| {
            let (learner, model) =
                (memory::result(learner)?, Snapshot::open(Pack::open(pack)?.section(MODEL)?));
            learner.write(resume::<M>(
                memory,
                size,
                model.as_ref().map_err(|&error| error)?,
                Some(seed),
            )?);
            Ok(())
        })
    }
}

unsafe fn start<'a>(constraints: u32, values: *const f32, seed: u64) -> Result<Start<'a>> {
    let values = memory::optional(values, constraints as usize)?;
    rankle::error::ensure_finite(values.unwrap_or_default())?;
    Ok(values.map_or(Start::flat(constraints as usize), Start::at).seeded(seed))
}

#[inline(never)]
unsafe fn begin<M: Method>(
    memory: *mut c_void,
    size: usize,
    method: &M,
    start: Start<'_>,
) -> Result<*mut Learner> {
    let words = Typed::words_needed(method, start.constraints())?;
    let (handle, learner) = Learner::place(memory, size, method, start.constraints(), words)?;
    learner.begin(start).map(|()| handle)
}

#[inline(always)]
unsafe fn resume<M: Method>(
    memory: *mut c_void,
    size: usize,
    snapshot: &Snapshot<'_>,
    seed: Option<u64>,
) -> Result<*mut Learner> {
    let (handle, learner) = install::<M>(memory, size, snapshot, snapshot.check::<M>()?)?;
    seed.inspect(|&seed| learner.reseed(seed));
    Ok(handle)
}

/// Not inlined, so that its stack frame and that of `Snapshot::check` are never live together.
#[inline(never)]
unsafe fn install<'a, M: Method>(
    memory: *mut c_void,
    size: usize,
    snapshot: &Snapshot<'_>,
    words: usize,
) -> Result<(*mut Learner, &'a mut Typed<M>)> {
    let defaults = M::DEFAULTS.first().ok_or(rankle::Error::OtherLearner)?;
    let (handle, learner) = Learner::place(memory, size, defaults, snapshot.constraints(), words)?;
    (&mut *learner as &mut dyn Online as &mut dyn Stored).adopt(snapshot)?;
    Ok((handle, learner))
}
