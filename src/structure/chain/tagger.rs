//! A trained tagger, read in place from a pack. `docs/tagger.md` gives its bytes.

use super::Trellis;
use super::trellis::rows_mut;
use crate::error::{ensure, ensure_finite};
use crate::number::Real;
use crate::store::bytes::{Reader, word_at};
use crate::store::pack::Tag;
use crate::store::{Names, Pack, Strings};
use crate::structure::sum_over;
use crate::words::{self, Carve, row, row_mut};
use crate::{Error, Result};

/// A sequence to tag, with its attributes by name.
#[derive(Clone, Copy)]
pub struct Sentence<'a> {
    /// Where in `names` each position starts, and then where the last one ends.
    pub starts: &'a [u32],
    /// The names of the attributes. Those that the tagger does not know count for nothing.
    pub names: &'a dyn Names,
    /// The value of each of `names`, or nothing if all are 1.
    pub values: &'a [f32],
}

impl Sentence<'_> {
    /// How many positions it has, if it is sound.
    pub(super) fn length(&self) -> Result<usize> {
        let [_, .., last] = *self.starts else { return Err(Error::BadShape) };
        let valued = self.values.is_empty() || self.values.len() == self.names.count();
        let ordered = self.starts.is_sorted() && last as usize <= self.names.count();
        ensure(valued && ordered, Error::BadShape)?;
        ensure_finite(self.values)?;
        Ok(self.starts.len() - 1)
    }
}

/// A checked tagger. Its names and weights stay where the pack is, at any alignment.
#[derive(Clone, Copy, Debug)]
pub struct Tagger<'a> {
    labels: Strings<'a>,
    /// In the order of their buckets.
    attributes: Strings<'a>,
    /// Where in `attributes` each bucket ends.
    buckets: &'a [[u8; 4]],
    weights: &'a [[u8; 4]],
}

impl<'a> Tagger<'a> {
    /// The section of a pack that holds a tagger.
    pub const SECTION: Tag = *b"TAGR";

    /// Checks the tagger in `pack`.
    pub fn open(pack: &Pack<'a>) -> Result<Self> {
        let mut reader = Reader(pack.section(Self::SECTION)?);
        let labels = Strings::read(&mut reader)?.checked()?;
        let attributes = Strings::read(&mut reader)?.checked()?;
        let buckets = reader.count().and_then(|count| reader.words(count))?;
        let rows = attributes.count().saturating_add(labels.count());
        let weights = reader.words(rows.saturating_mul(labels.count()))?;
        reader.end()?;
        let ordered = buckets.is_sorted_by_key(|&end| u32::from_le_bytes(end));
        let whole = word_at(buckets, buckets.len().wrapping_sub(1)) as usize == attributes.count();
        let finite = weights.iter().all(|&weight| f32::from_le_bytes(weight).is_finite());
        ensure(labels.count() > 0 && ordered && whole && finite, Error::Corrupt)?;
        Ok(Self { labels, attributes, buckets, weights })
    }

    /// The names of the labels.
    pub const fn labels(&self) -> Strings<'a> {
        self.labels
    }

    /// The names of the attributes.
    pub const fn attributes(&self) -> Strings<'a> {
        self.attributes
    }

    /// Which of this many buckets a name falls in. It takes four bytes to a multiplication.
    #[inline]
    pub fn bucket(name: &[u8], buckets: usize) -> usize {
        let mix = |hash: u32, word: [u8; 4]| {
            let product = u64::from(hash ^ u32::from_le_bytes(word)) * 0x9e37_79b1;
            product as u32 ^ (product >> 32) as u32
        };
        let last = match *name {
            [.., a, b, c, d] => [a, b, c, d],
            [a, b, c] => [a, b, c, 0],
            [a, b] => [a, b, 0, 0],
            [a] => [a, 0, 0, 0],
            [] => [0; 4],
        };
        let hash = name.as_chunks().0.iter().fold(name.len() as u32, |hash, &word| mix(hash, word));
        ((u64::from(mix(hash, last)) * u64::from(buckets as u32)) >> 32) as usize
    }

    /// The weights of the attribute that has this name, or none.
    #[inline]
    fn weights_of(&self, name: &[u8]) -> &'a [[u8; 4]] {
        let bucket = Self::bucket(name, self.buckets.len());
        let [start, end] = [bucket.wrapping_sub(1), bucket].map(|at| word_at(self.buckets, at));
        let found = (start..end).find(|&index| self.attributes.name(index as usize) == name);
        found.map_or(&[], |index| row(self.weights, self.labels.count(), index as usize))
    }

    /// The trellis of a sentence of this length.
    pub fn trellis(&self, length: usize) -> Trellis {
        Trellis { length, labels: self.labels.count() }
    }

    /// Scores the parts of `sentence`, in words taken from `scratch`.
    pub(super) fn score<'s>(
        &self,
        sentence: &Sentence<'_>,
        scratch: &mut &'s mut [u32],
    ) -> Result<(Trellis, &'s [f32])> {
        let trellis = self.trellis(sentence.length()?);
        let scores = scratch.carve::<f32>(trellis.shape::<f32>(0).parts)?;
        let add = |scores: &mut [f32], weights: &[[u8; 4]], value: f32| {
            for (score, &weight) in scores.iter_mut().zip(weights) {
                *score += f32::from_le_bytes(weight) * value;
            }
        };
        scores.fill(0.0);
        let (states, pairs) = trellis.split_mut(scores)?;
        let first_pair = self.weights.len().saturating_sub(pairs.len());
        add(pairs, self.weights.get(first_pair..).unwrap_or_default(), 1.0);
        let ranges = sentence.starts.iter().zip(sentence.starts.get(1..).unwrap_or_default());
        for (scores, (&start, &end)) in rows_mut(states, trellis.labels).zip(ranges) {
            for index in start as usize..end as usize {
                let value = sentence.values.get(index).copied().unwrap_or(1.0);
                add(scores, self.weights_of(sentence.names.name(index)), value);
            }
        }
        ensure_finite(scores)?;
        Ok((trellis, scores))
    }

    /// The words of scratch that [`Tagger::tag`] needs for a sentence of at most this length.
    pub fn tag_words(&self, length: usize) -> usize {
        let trellis = self.trellis(length);
        words::total([trellis.shape::<f32>(0).parts, trellis.states(), trellis.longest()])
    }

    /// The words of scratch that any call needs for such a sentence and at most `n` best.
    pub fn scratch_words(&self, length: usize, n: usize) -> usize {
        let shape = self.trellis(length).shape::<f32>(0);
        let each = shape.workspace.saturating_add(shape.longest);
        words::total([shape.parts, shape.parts, each.saturating_mul(n.max(1))])
    }

    /// Writes the best label for each position.
    pub fn tag(
        &self,
        sentence: &Sentence<'_>,
        labels: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let (trellis, scores) = self.score(sentence, &mut scratch)?;
        ensure(labels.len() == trellis.length, Error::BadShape)?;
        let output = scratch.carve(trellis.longest())?;
        trellis.best(scores, output, scratch)?;
        labels.iter_mut().zip(trellis.labels_of(output)).for_each(|(slot, label)| *slot = label);
        Ok(())
    }

    /// Writes a row for each position, with the probability of each label there.
    pub fn marginals(
        &self,
        sentence: &Sentence<'_>,
        shares: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let (trellis, scores) = self.score(sentence, &mut scratch)?;
        ensure(shares.len() == trellis.states(), Error::BadShape)?;
        let amounts = scratch.carve(scores.len())?;
        trellis.expect(scores, amounts, scratch)?;
        words::copy(amounts, shares);
        Ok(())
    }

    /// Writes a row of labels for each of the `probabilities.len()` best labellings, best first,
    /// and the probability of each. Returns how many there were.
    pub fn n_best(
        &self,
        sentence: &Sentence<'_>,
        labels: &mut [u32],
        probabilities: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let ((trellis, scores), n) = (self.score(sentence, &mut scratch)?, probabilities.len());
        ensure(labels.len() == n.saturating_mul(trellis.length), Error::BadShape)?;
        let amounts = scratch.carve(scores.len())?;
        let outputs = scratch.carve(n.saturating_mul(trellis.longest()))?;
        let log_total = trellis.expect(scores, amounts, scratch)?;
        let found = trellis.k_best(scores, n, outputs, scratch)?;
        for (rank, probability) in probabilities.iter_mut().enumerate().take(found) {
            let output = row(outputs, trellis.longest(), rank);
            *probability = Real::exp(sum_over(output, scores) - log_total).min(1.0);
            let slots = row_mut(labels, trellis.length, rank).iter_mut();
            slots.zip(trellis.labels_of(output)).for_each(|(slot, label)| *slot = label);
        }
        Ok(found)
    }
}
