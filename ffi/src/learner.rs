//! The calls that all learners share.

use crate::example::{self, Candidates, Example};
use crate::grammar::Grammar;
use crate::growable::{self, growable};
use crate::memory::{self, Handle, Held};
use crate::status::{Status, give, status};
use core::any::Any;
use core::cell::Cell;
use core::ffi::{c_char, c_void};
use rankle::learn::{Method, Observation, Outcome, Progress};
use rankle::memory::Peel;
use rankle::store::slots::LastSave;
use rankle::store::{Image, Names, Stored};
use rankle::structure::{Shape, Structure};
use rankle::{Error, Random, Result, Theory};

/// An online learner. It lives in memory that the caller gave, and must not be moved or copied.
pub struct Learner {
    _opaque: (),
}

/// A learner of one method, in the caller's memory.
pub(crate) type Typed<M> = rankle::Learner<M, &'static mut [u32]>;

/// What a `rankle_learner` points to. Its `LastSave` is in a `Cell`, because `rankle_slots_stage`
/// takes a const learner.
type Head = Handle<dyn Online, Cell<LastSave>>;
type Whole<M> = Held<dyn Online, Typed<M>, Cell<LastSave>>;

/// A learner of any method, as a trait object. Its whole vtable is linked with each method, so it
/// has only what differs between methods.
pub(crate) trait Online: Stored + Any {
    fn scratch_words(&self, shape: Shape) -> usize;
    fn values(&self, values: &mut [f32]) -> Result<()>;
    fn observe(
        &mut self,
        candidates: &Candidates<'_>,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome>;
    /// The method's own `predict` and `probabilities`, or `None` if it uses those of a plain `Grammar`.
    fn own_queries(&self) -> Option<&dyn OwnQueries>;
}

pub(crate) trait OwnQueries {
    fn predict(
        &self,
        candidates: &Candidates<'_>,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize>;
    fn probabilities(
        &self,
        candidates: &Candidates<'_>,
        shares: &mut [f32],
        scratch: &mut [u32],
    ) -> Result<()>;
}

pub(crate) struct About {
    pub name: &'static str,
    pub constraints: usize,
    pub theory: Theory,
    pub noise: f32,
    pub progress: Progress,
}

impl<M: Method> Online for Typed<M> {
    fn scratch_words(&self, shape: Shape) -> usize {
        self.scratch_words(shape)
    }

    fn values(&self, values: &mut [f32]) -> Result<()> {
        self.values(values)
    }

    fn observe(
        &mut self,
        candidates: &Candidates<'_>,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome> {
        self.study(candidates, observation, scratch)
    }

    fn own_queries(&self) -> Option<&dyn OwnQueries> {
        if M::PLAIN_QUERIES { None } else { Some(self) }
    }
}

impl<M: Method> OwnQueries for Typed<M> {
    fn predict(
        &self,
        candidates: &Candidates<'_>,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        self.predict(candidates, output, scratch)
    }

    fn probabilities(
        &self,
        candidates: &Candidates<'_>,
        shares: &mut [f32],
        scratch: &mut [u32],
    ) -> Result<()> {
        self.probabilities(candidates, shares, scratch)
    }
}

impl dyn Online {
    pub(crate) fn about(&self) -> About {
        let (Image { name, header, .. }, (theory, noise, _)) =
            (self.image(), self.evaluation_settings());
        About { name, constraints: header.constraints, theory, noise, progress: header.progress }
    }

    pub(crate) fn save(&self, names: &dyn Names, buffer: &mut [u8]) -> Result<usize> {
        (self as &dyn Stored).save(names, buffer)
    }

    fn plain_grammar(&self) -> Result<rankle::Grammar<'_>> {
        let (Image { header, mut words, .. }, (theory, noise, _)) =
            (self.image(), self.evaluation_settings());
        let _start = words.peel::<f32>(header.constraints)?;
        rankle::Grammar::new(theory, words.peel(header.constraints)?)?.with_noise(noise)
    }

    pub(crate) fn predict(
        &self,
        candidates: &Candidates<'_>,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        match self.own_queries() {
            Some(learner) => learner.predict(candidates, output, scratch),
            None => self.plain_grammar()?.best(candidates, output, scratch),
        }
    }

    pub(crate) fn probabilities(
        &self,
        candidates: &Candidates<'_>,
        shares: &mut [f32],
        scratch: &mut [u32],
    ) -> Result<()> {
        let (random, (.., samples)) =
            (&mut Random::from_state(self.image().header.random), self.evaluation_settings());
        match self.own_queries() {
            Some(learner) => learner.probabilities(candidates, shares, scratch),
            None => {
                self.plain_grammar()?.probabilities(candidates, samples, random, shares, scratch)
            }
        }
    }
}

const KIND: usize = 0x4c45_4152;

impl Learner {
    /// The bytes that a learner with these settings needs.
    #[inline(never)]
    pub(crate) fn size<M: Method>(method: &M, constraints: usize) -> Result<usize> {
        Typed::words_needed(method, constraints).map(Self::size_with::<M>)
    }

    /// The bytes that a learner with this many words needs.
    pub(crate) const fn size_with<M: Method>(words: usize) -> usize {
        const {
            assert!(memory::size_for::<Whole<M>>(0) <= size_of::<M>() + rankle::learn::HEADER_BYTES)
        };
        memory::size_for::<Whole<M>>(words)
    }

    /// Puts a learner in `memory`. The caller must then initialise its words.
    #[inline(never)]
    pub(crate) unsafe fn place<'a, M: Method>(
        memory: *mut c_void,
        size: usize,
        method: &M,
        constraints: usize,
        words: usize,
    ) -> Result<(*mut Self, &'a mut Typed<M>)> {
        let (room, words) = memory::place::<Whole<M>>(memory, size, words)?;
        let (handle, learner) =
            Head::hold(room, Typed::unready(*method, constraints, words), |learner| learner, KIND);
        Ok((handle.cast(), &mut *learner))
    }

    pub(crate) unsafe fn open<'a>(learner: *const Self) -> Result<&'a (dyn Online + 'static)> {
        Ok(Head::open(learner.cast(), KIND)?.as_ref())
    }

    pub(crate) unsafe fn open_mut<'a>(
        learner: *mut Self,
    ) -> Result<&'a mut (dyn Online + 'static)> {
        Ok(Head::open(learner.cast(), KIND)?.as_mut())
    }

    /// The learner's record of its last `rankle_slots_stage`, which decides the next slot.
    pub(crate) unsafe fn last_save<'a>(learner: *const Self) -> Result<&'a Cell<LastSave>> {
        Self::open(learner).map(|_| &(*learner.cast::<Head>()).note)
    }

    /// The learner as its own type, for a call that only one method has.
    pub(crate) unsafe fn typed<'a, M: Method>(learner: *const Self) -> Result<&'a Typed<M>> {
        (Self::open(learner)? as &dyn Any).downcast_ref().ok_or(Error::Unsupported)
    }

    pub(crate) unsafe fn typed_mut<'a, M: Method>(learner: *mut Self) -> Result<&'a mut Typed<M>> {
        (Self::open_mut(learner)? as &mut dyn Any).downcast_mut().ok_or(Error::Unsupported)
    }
}

/// A learner's name, size, and counts of examples and mistakes.
#[repr(C)]
pub struct Info {
    /// `sizeof(rankle_info)`.
    pub size: u32,
    /// How many constraints, or weights, it has.
    pub constraints: u32,
    /// How many examples it has observed.
    pub data: u64,
    /// How many of the observed examples it predicted wrongly.
    pub mistakes: u64,
    /// Its name, as on the command line.
    pub name: [c_char; 24],
}

growable!(Info: constraints, data, mistakes, name);

/// Fills `info`, whose size is `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_learner_info(
    learner: *const Learner,
    info: *mut Info,
    size: usize,
) -> Status {
    status(|| {
        let About { name, constraints, progress: Progress { data, mistakes }, .. } =
            Learner::open(learner)?.about();
        let name = core::array::from_fn(|index| {
            name.as_bytes().get(index).map_or(0, |&byte| byte as c_char)
        });
        let (info, size) = (growable::place(info, size)?, size as u32);
        info.write(Info { size, constraints: constraints as u32, data, mistakes, name });
        Ok(())
    })
}

/// Gives the bytes of scratch that any call on this learner needs for this example, or for one
/// that is no larger.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_scratch_size(
    learner: *const Learner,
    example: *const Example,
    size: *mut usize,
) -> Status {
    status(|| {
        let words = Learner::open(learner)?.scratch_words(example::candidates(example)?.shape());
        memory::result(size)?.write(memory::bytes_for(words));
        Ok(())
    })
}

/// Predicts, then learns from what was heard, and tells how the prediction fared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_observe(
    learner: *mut Learner,
    example: *const Example,
    scratch: *mut c_void,
    scratch_size: usize,
    outcome: *mut Outcome,
) -> Status {
    let Some(example) = growable::whole(example) else {
        return observe_shorter(learner, example, scratch, scratch_size, outcome);
    };
    status(|| {
        let outcome = memory::result(outcome)?;
        let candidates = example.candidates();
        let candidates = candidates.as_ref().map_err(|&error| error)?;
        let observation = example.observation(candidates)?;
        outcome.write(Learner::open_mut(learner)?.observe(
            candidates,
            &observation,
            memory::words(scratch, scratch_size)?,
        )?);
        Ok(())
    })
}

/// `rankle_observe` for an older, shorter `rankle_example`. Not inlined, so that only such programs
/// have the copy on their stack.
#[cold]
#[inline(never)]
unsafe fn observe_shorter(
    learner: *mut Learner,
    example: *const Example,
    scratch: *mut c_void,
    scratch_size: usize,
    outcome: *mut Outcome,
) -> Status {
    let mut whole = core::mem::MaybeUninit::zeroed();
    match growable::overlay(example, &mut whole) {
        Ok(()) => rankle_observe(learner, whole.as_ptr(), scratch, scratch_size, outcome),
        Err(error) => error as Status,
    }
}

/// Gives the index of the candidate that the learner predicts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_predict(
    learner: *const Learner,
    example: *const Example,
    scratch: *mut c_void,
    scratch_size: usize,
    candidate: *mut u32,
) -> Status {
    rankle_predict_output(learner, example, scratch, scratch_size, candidate, 1, &mut 0)
}

/// Writes the parts of the predicted output to `output`, and their number to `length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_predict_output(
    learner: *const Learner,
    example: *const Example,
    scratch: *mut c_void,
    scratch_size: usize,
    output: *mut u32,
    capacity: usize,
    length: *mut usize,
) -> Status {
    give(length, || {
        let output = memory::slice_mut(output, capacity)?;
        let scratch = memory::words(scratch, scratch_size)?;
        Learner::open(learner)?.predict(&example::candidates(example)?, output, scratch)
    })
}

/// Writes the probability of each of the `count` candidates, or the expected amount of each part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_probabilities(
    learner: *const Learner,
    example: *const Example,
    scratch: *mut c_void,
    scratch_size: usize,
    shares: *mut f32,
    count: usize,
) -> Status {
    status(|| {
        let (shares, scratch) =
            (memory::slice_mut(shares, count)?, memory::words(scratch, scratch_size)?);
        Learner::open(learner)?.probabilities(&example::candidates(example)?, shares, scratch)
    })
}

/// Writes the ranking value or weight of each of the `count` constraints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_values(
    learner: *const Learner,
    values: *mut f32,
    count: usize,
) -> Status {
    status(|| Learner::open(learner)?.values(memory::slice_mut(values, count)?))
}

/// Does what `rankle_values` does, and fills `grammar`, whose size is `size`, with those values and
/// the learner's theory and noise. The `rankle_grammar_` calls then explain what it has learnt.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_learner_grammar(
    learner: *const Learner,
    values: *mut f32,
    count: usize,
    grammar: *mut Grammar,
    size: usize,
) -> Status {
    status(|| {
        let (grammar, learner) = (growable::place(grammar, size)?, Learner::open(learner)?);
        learner.values(memory::slice_mut(values, count)?)?;
        let About { theory, noise, .. } = learner.about();
        grammar.write(Grammar {
            size: size as u32,
            theory: theory as u32,
            constraints: count as u32,
            noise,
            values,
        });
        Ok(())
    })
}
