//! Chains and taggers.

use crate::growable::{self, growable};
use crate::learner::Learner;
use crate::memory::{self, Sealed};
use crate::pack::{Pack, found_index, name_at};
use crate::snapshot::with_list;
use crate::status::{Status, give, status};
use crate::structures::Structure;
use core::ffi::{c_char, c_void};
use rankle::error::ensure;
use rankle::memory::Peel;
use rankle::store::{Image, Names as _};
use rankle::structure::chain::{self, Adapted, Chain, Tokens, Trellis};
use rankle::{Error, Result};

/// An open tagger. It borrows the pack's bytes, may be copied, and may be shared among threads.
#[repr(C)]
pub struct Tagger {
    /// Private.
    pub opaque: [usize; 16],
}

const SEAL: usize = 0x5441_4752;

impl Tagger {
    unsafe fn open<'a>(tagger: *const Self) -> Result<&'a chain::Tagger<'a>> {
        memory::unseal(tagger, SEAL)
    }
}

/// A sequence of at least one token, with its attributes by name.
#[repr(C)]
pub struct Sentence {
    /// `sizeof(rankle_sentence)`.
    pub size: u32,
    /// How many tokens there are.
    pub length: u32,
    /// `length + 1` indices: where in `names` each token starts, and where the last one ends.
    pub starts: *const u32,
    /// The names of the attributes, byte for byte as in the training file, without its escapes.
    pub names: *const *const c_char,
    /// The value of each of `names`, or null if all are 1.
    pub values: *const f32,
}

growable!(Sentence: length, starts, names, values);

/// Returns the `length + 1` token offsets, the total number of attributes, and their values (empty if null).
unsafe fn spans<'a>(
    length: u32,
    starts: *const u32,
    values: *const f32,
) -> Result<(&'a [u32], usize, &'a [f32])> {
    let starts = memory::slice(starts, (length as usize).saturating_add(1))?;
    let count = starts.last().map_or(0, |&end| end as usize);
    Ok((starts, count, memory::optional(values, count)?.unwrap_or_default()))
}

/// Calls `then` with the C `sentence` as a Rust one, and its number of tokens.
pub(crate) unsafe fn with_sentence<T>(
    sentence: *const Sentence,
    then: impl FnOnce(&chain::Sentence<'_>, usize) -> Result<T>,
) -> Result<T> {
    let Sentence { length, starts, names, values, .. } = growable::read(sentence)?;
    let (starts, count, values) = spans(length, starts, values)?;
    with_list(names, count, |names| {
        then(&chain::Sentence { starts, names, values }, length as usize)
    })
}

/// Checks the tagger that `rankle tagger train` put in a pack. Nothing of it is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_open(pack: *const Pack, tagger: *mut Tagger) -> Status {
    give(tagger.cast(), || {
        Ok(Sealed { seal: SEAL, value: chain::Tagger::open(Pack::open(pack)?)? })
    })
}

/// Gives how many labels the tagger has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_labels(tagger: *const Tagger, count: *mut u32) -> Status {
    give(count, || Ok(Tagger::open(tagger)?.labels().count() as u32))
}

/// Gives the name of a label.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_label(
    tagger: *const Tagger,
    label: u32,
    name: *mut *const c_char,
) -> Status {
    give(name, || name_at(Tagger::open(tagger)?.labels(), label))
}

/// Gives the index of the label that has this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_find_label(
    tagger: *const Tagger,
    name: *const c_char,
    label: *mut u32,
) -> Status {
    give(label, || found_index(Tagger::open(tagger)?.labels().find(memory::text(name)?)))
}

/// Gives the bytes of scratch for sentences of at most `length` tokens. With `n` = 0 that is enough for
/// `rankle_tagger_tag`; with `n` > 0, also for `rankle_tagger_marginals` and the `n` best labellings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_scratch_size(
    tagger: *const Tagger,
    length: u32,
    n: u32,
    size: *mut usize,
) -> Status {
    give(size, || {
        let (tagger, length) = (Tagger::open(tagger)?, length as usize);
        Ok(memory::bytes_for(match n {
            0 => tagger.tag_words(length),
            n => tagger.scratch_words(length, n as usize),
        }))
    })
}

/// Writes the best label for each token. Attributes that the tagger does not know are passed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_tag(
    tagger: *const Tagger,
    sentence: *const Sentence,
    scratch: *mut c_void,
    scratch_size: usize,
    labels: *mut u32,
) -> Status {
    status(|| {
        let (tagger, scratch) = (Tagger::open(tagger)?, memory::words(scratch, scratch_size)?);
        with_sentence(sentence, |sentence, length| {
            tagger.tag(sentence, memory::slice_mut(labels, length)?, scratch)
        })
    })
}

/// Writes the probability of each label at each token, token after token: `count` in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_marginals(
    tagger: *const Tagger,
    sentence: *const Sentence,
    scratch: *mut c_void,
    scratch_size: usize,
    shares: *mut f32,
    count: usize,
) -> Status {
    status(|| {
        let (tagger, scratch) = (Tagger::open(tagger)?, memory::words(scratch, scratch_size)?);
        let shares = memory::slice_mut(shares, count)?;
        with_sentence(sentence, |sentence, _| tagger.marginals(sentence, shares, scratch))
    })
}

/// Writes the `n` best labellings, one after another and best first, the probability of each,
/// and how many there were.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_n_best(
    tagger: *const Tagger,
    sentence: *const Sentence,
    n: u32,
    scratch: *mut c_void,
    scratch_size: usize,
    labels: *mut u32,
    probabilities: *mut f32,
    found: *mut u32,
) -> Status {
    give(found, || {
        let (tagger, scratch) = (Tagger::open(tagger)?, memory::words(scratch, scratch_size)?);
        let probabilities = memory::slice_mut(probabilities, n as usize)?;
        with_sentence(sentence, |sentence, length| {
            let labels = memory::slice_mut(labels, length.saturating_mul(n as usize))?;
            Ok(tagger.n_best(sentence, labels, probabilities, scratch)? as u32)
        })
    })
}

/// Writes `count` starting weights for a learner that adapts `tagger`. With them, it tags as `tagger` does.
/// Give them as `start` in the learner's config, and allow negative weights.
///
/// You choose `count`, and keep it through updates. An attribute and a label find their weight by
/// the hash of their names, so what was learnt holds for a retrained tagger. The start records the
/// tagger's own weights, so that `rankle_carry_over` does not count a correction twice if that
/// tagger has learnt it too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_start_from(
    tagger: *const Tagger,
    start: *mut f32,
    count: usize,
) -> Status {
    status(|| {
        Adapted::start_from(Tagger::open(tagger)?, memory::slice_mut(start, count)?);
        Ok(())
    })
}

/// Gives the bytes that `rankle_tagger_structure_for` needs for at most this many tokens and names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_structure_size(
    tagger: *const Tagger,
    length: u32,
    names: u32,
    size: *mut usize,
) -> Status {
    give(size, || {
        let words = Adapted::words(Tagger::open(tagger)?, length as usize, names as usize);
        Ok(Structure::size::<Adapted<'_>>(words))
    })
}

/// Makes the chain of `sentence` on which `learner` adapts the tagger. The learner must have begun
/// at `rankle_tagger_start_from`. The chain borrows nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_tagger_structure_for(
    memory: *mut c_void,
    size: usize,
    tagger: *const Tagger,
    learner: *const Learner,
    sentence: *const Sentence,
    structure: *mut *const Structure,
) -> Status {
    give(structure, || {
        let tagger = Tagger::open(tagger)?;
        with_sentence(sentence, |sentence, length| {
            let Image { header, words: mut state, .. } = Learner::open(learner)?.image();
            let start = state.peel(header.constraints)?;
            let words = Adapted::words(tagger, length, sentence.names.count());
            let build = |words| Adapted::with_start(tagger, start, sentence, words);
            Structure::place(memory, size, words, build)
        })
    })
}

/// A sequence of at least one token, with its attributes by number, for a model of your own.
///
/// The model has `(attributes + labels) * labels` weights: a row for each attribute, and then one
/// for each previous label.
#[repr(C)]
pub struct Sequence {
    /// `sizeof(rankle_sequence)`.
    pub size: u32,
    /// How many labels the model has.
    pub labels: u32,
    /// How many attributes the model has.
    pub attributes: u32,
    /// How many tokens there are.
    pub length: u32,
    /// `length + 1` indices: where in `indices` each token starts, and where the last one ends.
    pub starts: *const u32,
    /// The numbers of the tokens' attributes.
    pub indices: *const u32,
    /// The value of each of `indices`, or null if all are 1.
    pub values: *const f32,
}

growable!(Sequence: labels, attributes, length, starts, indices, values);

/// The bytes that `rankle_chain` needs.
#[unsafe(no_mangle)]
pub extern "C" fn rankle_chain_size() -> usize {
    Structure::size::<Chain<'_>>(0)
}

/// Makes the structure of all labellings of `sequence`, whose arrays must stay in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_chain(
    memory: *mut c_void,
    size: usize,
    sequence: *const Sequence,
    structure: *mut *const Structure,
) -> Status {
    give(structure, || {
        let sequence = growable::read(sequence)?;
        let (starts, count, values) = spans(sequence.length, sequence.starts, sequence.values)?;
        let tokens = Tokens { starts, attributes: memory::slice(sequence.indices, count)?, values };
        let chain = Chain::new(sequence.labels as usize, sequence.attributes as usize, tokens)?;
        Structure::place(memory, size, 0, |_| Ok(chain))
    })
}

/// Writes the `2 * length - 1` parts of the output that gives `length` tokens these labels, in a
/// chain that has `label_count` labels. They go in an example's `output`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_chain_output(
    label_count: u32,
    labels: *const u32,
    length: u32,
    output: *mut u32,
) -> Status {
    status(|| {
        let trellis = Trellis { length: length as usize, labels: label_count as usize };
        let labels = memory::slice(labels, trellis.length)?;
        trellis.output(labels, memory::slice_mut(output, trellis.longest())?).map(drop)
    })
}

/// Writes the label that `output`, from `rankle_predict_output`, gives each of `length` tokens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_chain_labels(
    label_count: u32,
    output: *const u32,
    length: u32,
    labels: *mut u32,
) -> Status {
    status(|| {
        let trellis = Trellis { length: length as usize, labels: label_count as usize };
        let found = trellis.labels_of(memory::slice(output, trellis.length)?);
        ensure(found.clone().all(|label| label < label_count), Error::BadIndex)?;
        let slots = memory::slice_mut(labels, trellis.length)?;
        slots.iter_mut().zip(found).for_each(|(slot, label)| *slot = label);
        Ok(())
    })
}
