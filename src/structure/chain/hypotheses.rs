//! A recogniser's n best, with features by name, as a list for any learner of weights.

use super::Sentence;
use super::tagger::{bucket_of, hash};
use crate::error::{ensure, ensure_finite};
use crate::memory::{self, Assured, Carve};
use crate::number::Real;
use crate::structure::{Feature, SparseList};
use crate::{Error, Result};

/// Each list's scores are rescaled so that the best is 0 and the worst is −`SPREAD`.
const SPREAD: f32 = 3.0;

/// Hypotheses to rerank.
///
/// The first weight is that of the recogniser's score. Each list's scores are stretched to one
/// spread, so their unit does not matter. A feature finds its weight among the others by the hash of
/// its name, so there is no vocabulary to keep.
#[derive(Clone, Copy)]
pub struct Hypotheses<'a> {
    /// The recogniser's score for each hypothesis. Higher is better.
    pub scores: &'a [f32],
    /// The named features. Position i of this [`Sentence`] holds those of hypothesis i.
    pub features: Sentence<'a>,
}

impl Hypotheses<'_> {
    /// Writes the weights under which a learner agrees with the recogniser.
    pub fn start(weights: &mut [f32]) {
        weights.fill(0.0);
        weights.first_mut().into_iter().for_each(|weight| *weight = 1.0);
    }

    /// The words that [`Hypotheses::list`] needs for this many hypotheses and names.
    pub fn words(hypotheses: usize, names: usize) -> usize {
        memory::total([hypotheses, hypotheses, hypotheses, names, names])
    }

    /// Builds the candidate list in `words`, hashing the features into a model of `weights` weights.
    pub fn list<'w>(&self, weights: usize, mut words: &'w mut [u32]) -> Result<SparseList<'w>> {
        // Validate before writing: `words` may hold an earlier list, which a failure must not corrupt.
        let Self { scores, features: Sentence { starts, names, values } } = *self;
        ensure(weights > 1, Error::BadSetting)?;
        ensure(self.features.length()? == scores.len(), Error::BadShape)?;
        ensure_finite(scores)?;
        let best = scores.iter().copied().fold(f32::MIN, f32::larger);
        let spread = scores.iter().map(|score| best - score).fold(f32::MIN_POSITIVE, f32::larger);
        ensure(spread.is_finite(), Error::NotFinite)?;
        ensure(Self::words(scores.len(), names.count()) <= words.len(), Error::ShortScratch)?;

        let ends = words.carve::<u32>(scores.len())?;
        let features = words.carve::<Feature>(scores.len().saturating_add(names.count()))?;
        let named = |name: u32| Feature {
            index: 1 + bucket_of(hash(names.name(name as usize)), weights - 1) as u32,
            value: values.get(name as usize).copied().unwrap_or(1.0),
        };
        let (mut slots, mut count) = (features.iter_mut(), 0);
        let ranges = starts.iter().zip(starts.get(1..).assured());
        for ((score, (&first, &last)), end) in scores.iter().zip(ranges).zip(&mut *ends) {
            let gap = Feature { index: 0, value: (score - best) / spread * SPREAD };
            for (feature, slot) in [gap].into_iter().chain((first..last).map(named)).zip(&mut slots)
            {
                (*slot, count) = (feature, count + 1);
            }
            *end = count;
        }
        SparseList::new(weights, features.get(..count as usize).assured(), ends)
    }
}
