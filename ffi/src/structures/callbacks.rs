//! A structure of the caller's own: features as data, and decoders as callbacks.
//!
//! An update only reads the features, so no callback can fail halfway through one.

use super::{Structure, list};
use crate::growable::{self, growable};
use crate::status::{Status, give};
use core::ffi::{c_int, c_void};
use rankle::error::{ensure, ensure_finite};
use rankle::structure::{self, Cost, Feature, Shape, SparseRows};
use rankle::{Error, Result};

/// A set of outputs, each a bag of parts, such as the spans of a parse. Leave unused fields zero.
///
/// Each callback returns 0, or anything else to fail the call with `RANKLE_ERROR_CALLBACK`. It must
/// not use the learner that called it. `scores` and `costs` have a number for each part, and a score
/// of `-INFINITY` rules its part out. A learner that needs a missing callback is unsupported.
///
/// The Hamming cost counts the parts that the gold lacks. Give any other as `RANKLE_COST_PARTS`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Callbacks {
    /// `sizeof(rankle_callbacks)`.
    pub size: u32,
    /// How many weights the model has.
    pub weights: u32,
    /// How many parts there are.
    pub parts: u32,
    /// The most parts that one output uses.
    pub longest: u32,
    /// The features of the parts, one part after another.
    pub features: *const Feature,
    /// For each part, where its features end.
    pub ends: *const u32,
    /// An opaque pointer that is passed to each callback.
    pub context: *mut c_void,
    /// Writes the output with the highest score, and how many parts it has. It is required.
    pub best: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            scores: *const f32,
            output: *mut u32,
            length: *mut u32,
        ) -> c_int,
    >,
    /// Writes up to `k` outputs, best first, each in a row that is `longest` wide, their lengths,
    /// and how many it found. It serves `mira` and the 0/1 cost.
    pub k_best: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            scores: *const f32,
            k: u32,
            outputs: *mut u32,
            lengths: *mut u32,
            found: *mut u32,
        ) -> c_int,
    >,
    /// With P(output) ∝ exp(score), writes the expected count of each part to `amounts`, and the log
    /// partition function ln Σ exp(score) to `log_mass`. `sga`, `eg` and the log loss need it.
    pub expect: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            scores: *const f32,
            amounts: *mut f32,
            log_mass: *mut f32,
        ) -> c_int,
    >,
    /// Writes the output with the largest `(cost - gold_cost) * (1 + score - gold_score)`, and how
    /// many parts it has. It serves the slack loss.
    pub slack_best: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            scores: *const f32,
            costs: *const f32,
            gold_score: f32,
            gold_cost: f32,
            output: *mut u32,
            length: *mut u32,
        ) -> c_int,
    >,
    /// Returns 0 if `output` is a valid output. If this is null, any parts in range are accepted.
    pub check: Option<
        unsafe extern "C" fn(context: *mut c_void, output: *const u32, length: u32) -> c_int,
    >,
}

growable!(Callbacks: weights, parts, longest, features, ends, context, best, k_best, expect,
    slack_best, check);

struct Custom {
    callbacks: Callbacks,
    rows: SparseRows<'static>,
}

impl Custom {
    /// The pointer to `numbers`, after checking that there is one for each part.
    fn each_part(&self, numbers: &[f32]) -> Result<*const f32> {
        ensure(numbers.len() == self.callbacks.parts as usize, Error::BadShape)?;
        Ok(numbers.as_ptr())
    }

    fn in_range(&self, output: &[u32]) -> bool {
        let Callbacks { parts, longest, .. } = self.callbacks;
        output.len() <= longest as usize && output.iter().all(|&part| part < parts)
    }

    /// Lets `decode` write one output, and checks what it wrote.
    fn decode(
        &self,
        output: &mut [u32],
        decode: impl FnOnce(*mut u32, *mut u32) -> c_int,
    ) -> Result<usize> {
        ensure(output.len() >= self.callbacks.longest as usize, Error::ShortBuffer)?;
        let mut length = u32::MAX;
        ensure(decode(output.as_mut_ptr(), &raw mut length) == 0, Error::Callback)?;
        let written = output.get(..length as usize).filter(|output| self.in_range(output));
        written.map(<[u32]>::len).ok_or(Error::Callback)
    }
}

// SAFETY, for each callback: it is given as much as its documentation says, and the rest is the C
// caller's promise.
impl structure::Structure for Custom {
    fn shape(&self) -> Shape {
        let Callbacks { weights, parts, longest, .. } = self.callbacks;
        Shape { longest: longest as usize, ..Shape::features(weights as usize, parts as usize) }
    }

    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, f32)) {
        self.rows.row(part).iter().for_each(|feature| visit(feature.index as usize, feature.value));
    }

    fn check(&self, output: &[u32]) -> Result<()> {
        let Callbacks { check, context, .. } = self.callbacks;
        let (parts, length) = (output.as_ptr(), output.len() as u32);
        ensure(self.in_range(output), Error::BadIndex)?;
        ensure(
            check.is_none_or(|check| unsafe { check(context, parts, length) } == 0),
            Error::BadIndex,
        )
    }

    fn costs(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [f32]) -> Result<()> {
        match cost {
            Cost::Hamming => {
                costs.fill(1.0);
                for &part in gold {
                    *costs.get_mut(part as usize).ok_or(Error::BadIndex)? = 0.0;
                }
            }
            Cost::Parts(given) => {
                self.each_part(given)?;
                ensure_finite(given)?;
                rankle::memory::copy(given, costs);
            }
            Cost::ZeroOne | Cost::Matrix(_) => return Err(Error::Unsupported),
        }
        Ok(())
    }

    fn best(&self, scores: &[f32], output: &mut [u32], _: &mut [u32]) -> Result<usize> {
        let best = self.callbacks.best.ok_or(Error::Unsupported)?;
        let (context, scores) = (self.callbacks.context, self.each_part(scores)?);
        self.decode(output, |output, length| unsafe { best(context, scores, output, length) })
    }

    fn k_best(
        &self,
        scores: &[f32],
        outputs: &mut [u32],
        lengths: &mut [u32],
        _: &mut [u32],
    ) -> Result<usize> {
        let k_best = self.callbacks.k_best.ok_or(Error::Unsupported)?;
        let (context, longest) = (self.callbacks.context, self.callbacks.longest as usize);
        ensure(outputs.len() >= longest.saturating_mul(lengths.len()), Error::ShortBuffer)?;
        let (scores, k, mut found) = (self.each_part(scores)?, lengths.len() as u32, u32::MAX);
        let failure = unsafe {
            k_best(context, scores, k, outputs.as_mut_ptr(), lengths.as_mut_ptr(), &raw mut found)
        };
        ensure(failure == 0 && found <= k, Error::Callback)?;
        let are_valid = lengths.iter().take(found as usize).enumerate().all(|(rank, &length)| {
            let output = rankle::memory::row(outputs, longest, rank).get(..length as usize);
            output.is_some_and(|output| self.in_range(output))
        });
        ensure(are_valid, Error::Callback)?;
        Ok(found as usize)
    }

    fn expect(&self, scores: &[f32], amounts: &mut [f32], _: &mut [u32]) -> Result<f32> {
        let expect = self.callbacks.expect.ok_or(Error::Unsupported)?;
        self.each_part(amounts)?;
        let (context, scores) = (self.callbacks.context, self.each_part(scores)?);
        let mut log_mass = f32::NAN;
        let failure = unsafe { expect(context, scores, amounts.as_mut_ptr(), &raw mut log_mass) };
        ensure(failure == 0, Error::Callback)?;
        ensure(log_mass.is_finite(), Error::NotFinite)?;
        ensure_finite(amounts)?;
        Ok(log_mass)
    }

    fn slack_best(
        &self,
        scores: &[f32],
        costs: &[f32],
        gold: &[u32],
        output: &mut [u32],
        _: &mut [u32],
    ) -> Result<usize> {
        let slack_best = self.callbacks.slack_best.ok_or(Error::Unsupported)?;
        let [score, cost] = [scores, costs].map(|numbers| structure::sum_over(gold, numbers));
        let (scores, costs) = (self.each_part(scores)?, self.each_part(costs)?);
        self.decode(output, |output, length| unsafe {
            slack_best(self.callbacks.context, scores, costs, score, cost, output, length)
        })
    }
}

impl structure::Example for Custom {}

/// The bytes that `rankle_custom_structure` needs.
pub const RANKLE_CUSTOM_SIZE: usize = 144;

const _: () = assert!(Structure::size::<Custom>(0) <= RANKLE_CUSTOM_SIZE);

/// Makes a structure of your own for learners of weights, to put in an example's `structure`.
///
/// `callbacks` is copied. The features and their ends must stay as they are while it is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_custom_structure(
    memory: *mut c_void,
    size: usize,
    callbacks: *const Callbacks,
    structure: *mut *const Structure,
) -> Status {
    give(structure, || {
        let callbacks = growable::read(callbacks)?;
        ensure(callbacks.best.is_some(), Error::BadPointer)?;
        ensure(callbacks.longest > 0, Error::BadShape)?;
        let (features, ends) = list::rows(callbacks.features, callbacks.ends, callbacks.parts)?;
        let rows = SparseRows::new(callbacks.weights as usize, features, ends)?;
        Structure::place(memory, size, 0, |_| Ok(Custom { callbacks, rows }))
    })
}
