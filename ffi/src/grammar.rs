//! Evaluating a grammar that does not learn.

use crate::example::{self, Example};
use crate::growable::{self, growable};
use crate::memory;
use crate::status::{RANKLE_NONE, Status, give, status};
use core::ffi::c_void;
use rankle::grammar::ranking;
use rankle::structure::Structure;
use rankle::{Random, Result};

/// A value for each constraint, and how the values choose. Larger values are stronger.
#[repr(C)]
pub struct Grammar {
    /// `sizeof(rankle_grammar)`.
    pub size: u32,
    /// A `rankle_theory`.
    pub theory: u32,
    /// How many values there are.
    pub constraints: u32,
    /// The standard deviation of the evaluation noise, or 0.
    pub noise: f32,
    /// The ranking value or weight of each constraint.
    pub values: *const f32,
}

growable!(Grammar: theory, constraints, noise, values);

unsafe fn open<'a>(grammar: *const Grammar) -> Result<rankle::Grammar<'a>> {
    let Grammar { theory, constraints, noise, values, .. } = growable::read(grammar)?;
    rankle::Grammar::new(memory::choice(theory)?, memory::slice(values, constraints as usize)?)?
        .with_noise(noise)
}

/// Gives the bytes of scratch that the `rankle_grammar_` calls need for this example.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_grammar_scratch_size(
    example: *const Example,
    size: *mut usize,
) -> Status {
    give(size, || {
        let shape = example::candidates(example)?.shape();
        Ok(memory::bytes_for(rankle::Grammar::scratch_words(shape)))
    })
}

/// Samples one output, with the noise that `seed` gives, and writes its parts: in a tableau, one
/// candidate. Tied candidates have equal chances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_grammar_produce(
    grammar: *const Grammar,
    example: *const Example,
    seed: u64,
    scratch: *mut c_void,
    scratch_size: usize,
    output: *mut u32,
    capacity: usize,
    length: *mut usize,
) -> Status {
    give(length, || {
        let (output, random) = (memory::slice_mut(output, capacity)?, &mut Random::new(seed));
        let scratch = memory::words(scratch, scratch_size)?;
        open(grammar)?.produce(&example::candidates(example)?, random, output, scratch)
    })
}

/// Writes the probability of each of the `count` candidates. Without noise they are exact and tied
/// candidates share; with noise they are estimated from `samples` utterances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_grammar_probabilities(
    grammar: *const Grammar,
    example: *const Example,
    samples: u32,
    seed: u64,
    scratch: *mut c_void,
    scratch_size: usize,
    shares: *mut f32,
    count: usize,
) -> Status {
    status(|| {
        let (shares, random) = (memory::slice_mut(shares, count)?, &mut Random::new(seed));
        let (scratch, grammar) = (memory::words(scratch, scratch_size)?, open(grammar)?);
        grammar.probabilities(&example::candidates(example)?, samples, random, shares, scratch)
    })
}

/// Writes up to `capacity` candidates of a tableau, the most harmonic first, and how many it found.
/// Noise plays no part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_grammar_n_best(
    grammar: *const Grammar,
    example: *const Example,
    scratch: *mut c_void,
    scratch_size: usize,
    best: *mut u32,
    capacity: usize,
    found: *mut usize,
) -> Status {
    give(found, || {
        let best = memory::slice_mut(best, capacity)?;
        let tableau = growable::read(example)?.tableau()?;
        open(grammar)?.n_best(&tableau, best, memory::words(scratch, scratch_size)?)
    })
}

/// Gives the constraint on which `loser` loses to `winner`, or `RANKLE_NONE`. Under a ranking it
/// holds the fatal mark; under weights it costs `loser` the most.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_grammar_fatal(
    grammar: *const Grammar,
    example: *const Example,
    winner: u32,
    loser: u32,
    constraint: *mut u32,
) -> Status {
    give(constraint, || {
        let (grammar, tableau) = (open(grammar)?, growable::read(example)?.tableau()?);
        let fatal = grammar.fatal(&tableau, winner as usize, loser as usize)?;
        Ok(fatal.map_or(RANKLE_NONE, |fatal| fatal as u32))
    })
}

/// Writes the stratum of each of the `count` constraints, from 0 for the highest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_grammar_strata(
    grammar: *const Grammar,
    strata: *mut u32,
    count: usize,
) -> Status {
    status(|| ranking::strata(open(grammar)?.values(), memory::slice_mut(strata, count)?).map(drop))
}

/// Reads the grammar as a ranking, and writes weights under which Harmonic Grammar picks the same
/// winners wherever marks are whole numbers up to `most_marks`. If a `float` cannot hold them
/// exactly, the status is `RANKLE_ERROR_TOO_LARGE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_grammar_to_weights(
    grammar: *const Grammar,
    most_marks: u32,
    weights: *mut f32,
    count: usize,
) -> Status {
    status(|| {
        ranking::to_weights(open(grammar)?.values(), most_marks, memory::slice_mut(weights, count)?)
    })
}
