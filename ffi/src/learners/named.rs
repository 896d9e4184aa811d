//! Making any learner from its name, a snapshot or a pack. These calls link every learner.

use crate::growable::{self, growable};
use crate::learner::Learner;
use crate::memory;
use crate::pack::Pack;
use crate::status::{Status, give};
use core::ffi::{c_char, c_void};
use rankle::learn::{self, Maker, Method, Value};
use rankle::store::Snapshot;
use rankle::{Error, Result};

/// One setting, under the name of its command-line option.
#[repr(C)]
pub struct Setting {
    /// The setting's name, such as `"plasticity"` or `"theory"`.
    pub name: *const c_char,
    /// Its value if that is a word, such as `"hg"`; else null.
    pub word: *const c_char,
    /// The setting's value if `word` is null. A switch is 0 or 1.
    pub number: f64,
}

/// How to make a learner whose kind is chosen at run time. Leave unused fields zero.
#[repr(C)]
pub struct Recipe {
    /// `sizeof(rankle_recipe)`.
    pub size: u32,
    /// How many constraints, or weights, there are.
    pub constraints: u32,
    /// The seed of the learner's generator.
    pub seed: u64,
    /// The learner's name, as on the command line.
    pub name: *const c_char,
    /// A starting value for each constraint, or null.
    pub start: *const f32,
    /// The settings that differ from the defaults, in any order.
    pub settings: *const Setting,
    /// How many settings there are.
    pub setting_count: usize,
}

growable!(Recipe: constraints, seed, name, start, settings, setting_count);

/// Where a learner's settings and state come from.
#[derive(Clone, Copy)]
enum Source<'a> {
    Recipe(&'a Recipe),
    Snapshot(&'a Snapshot<'a>, Option<u64>),
}

pub(super) unsafe fn word<'a>(text: *const c_char) -> Result<&'a str> {
    str::from_utf8(memory::text(text)?).map_err(|_| Error::UnknownName)
}

impl Recipe {
    /// Calls `take(index, name, value)` for each setting, `theory` first. Stops at the first error.
    pub(super) unsafe fn each_setting<'a>(
        &self,
        take: &mut dyn FnMut(usize, &'a str, Value<'a>) -> Result<()>,
    ) -> Result<()> {
        // Apply `theory` first: it resets other settings to its own defaults.
        for theory_first in [true, false] {
            let settings = memory::slice(self.settings, self.setting_count)?;
            for (index, setting) in settings.iter().enumerate() {
                let name = word(setting.name)?;
                let value = if setting.word.is_null() {
                    Value::Number(setting.number)
                } else {
                    Value::Word(word(setting.word)?)
                };
                if (name == "theory") == theory_first {
                    take(index, name, value)?;
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    unsafe fn apply<M: Method>(&self, mut method: M) -> Result<M> {
        self.each_setting(&mut |_, name, value| method.configure(name, value)).map(|()| method)
    }
}

struct Measure<'a>(Source<'a>);

impl Maker for Measure<'_> {
    type Made = usize;

    fn make<M: Method>(self, method: M) -> Result<usize> {
        match self.0 {
            // SAFETY: the recipe's pointers are the C caller's promise.
            Source::Recipe(recipe) => {
                Learner::size(&unsafe { recipe.apply(method) }?, recipe.constraints as usize)
            }
            Source::Snapshot(snapshot, _) => snapshot.check::<M>().map(Learner::size_with::<M>),
        }
    }
}

struct Build<'a>(Source<'a>, *mut c_void, usize);

impl Maker for Build<'_> {
    type Made = *mut Learner;

    fn make<M: Method>(self, method: M) -> Result<*mut Learner> {
        let Self(source, memory, size) = self;
        // SAFETY: the C caller promises that `memory` is writable for `size` bytes, and that the
        // recipe's pointers are valid.
        unsafe {
            match source {
                Source::Recipe(recipe) => {
                    let start = super::start(recipe.constraints, recipe.start, recipe.seed)?;
                    super::begin(memory, size, &recipe.apply(method)?, start)
                }
                Source::Snapshot(snapshot, seed) => {
                    super::resume::<M>(memory, size, snapshot, seed)
                }
            }
        }
    }
}

impl Source<'_> {
    unsafe fn make<T: Maker>(self, maker: T) -> Result<T::Made> {
        match self {
            Self::Recipe(recipe) => learn::named(memory::text(recipe.name)?, maker),
            Self::Snapshot(snapshot, _) => snapshot.make(maker),
        }
    }

    unsafe fn measure(self) -> Result<usize> {
        self.make(Measure(self))
    }

    unsafe fn build(self, memory: *mut c_void, size: usize) -> Result<*mut Learner> {
        self.make(Build(self, memory, size))
    }
}

/// Gives the bytes that `rankle_learner_init` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_learner_size(recipe: *const Recipe, size: *mut usize) -> Status {
    give(size, || Source::Recipe(&growable::read(recipe)?).measure())
}

/// Makes the learner that `recipe` names, in `memory`. This links every learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_learner_init(
    memory: *mut c_void,
    size: usize,
    recipe: *const Recipe,
    learner: *mut *mut Learner,
) -> Status {
    give(learner, || Source::Recipe(&growable::read(recipe)?).build(memory, size))
}

/// Gives the bytes that `rankle_learner_from_pack` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_learner_size_from_pack(
    pack: *const Pack,
    size: *mut usize,
) -> Status {
    give(size, || Source::Snapshot(&Pack::open(pack)?.model()?, None).measure())
}

/// Starts a new person's learner from the model in a pack. This links every learner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_learner_from_pack(
    memory: *mut c_void,
    size: usize,
    pack: *const Pack,
    seed: u64,
    learner: *mut *mut Learner,
) -> Status {
    give(learner, || Source::Snapshot(&Pack::open(pack)?.model()?, Some(seed)).build(memory, size))
}

/// Gives the bytes that `rankle_learner_from_snapshot` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_learner_size_from_snapshot(
    bytes: *const c_void,
    length: usize,
    size: *mut usize,
) -> Status {
    give(size, || Source::Snapshot(&Snapshot::open(memory::bytes(bytes, length)?)?, None).measure())
}

/// Makes the learner that a snapshot holds, in `memory`. This links every learner. Its constraints
/// are the snapshot's, so to use it with a pack that may have changed, call `rankle_carry_over`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_learner_from_snapshot(
    memory: *mut c_void,
    size: usize,
    bytes: *const c_void,
    length: usize,
    learner: *mut *mut Learner,
) -> Status {
    give(learner, || {
        Source::Snapshot(&Snapshot::open(memory::bytes(bytes, length)?)?, None).build(memory, size)
    })
}
