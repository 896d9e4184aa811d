//! A trained tagger, read in place from a pack. `docs/tagger.md` gives its bytes.

use super::Trellis;
use super::trellis::{rows_mut, unrolled};
use crate::bytes::{Reader, word_at};
use crate::error::{ensure, ensure_finite};
use crate::memory::{self, Assured, Carve, row, row_mut};
use crate::names::{Names, Strings};
use crate::number::Real;
use crate::structure::sum_over;
use crate::{Error, Result};
use core::ops::Range;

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
        let ordered = self.starts.iter().is_sorted() && last as usize <= self.names.count();
        ensure(valued && ordered, Error::BadShape)?;
        ensure_finite(self.values)?;
        Ok(self.starts.len() - 1)
    }
}

/// A checked tagger. Its names and weights stay where the pack is, at any alignment.
#[derive(Clone, Copy, Debug)]
pub struct Tagger<'a> {
    labels: Strings<'a>,
    /// The weights of the label pairs.
    pairs: &'a [[u8; 4]],
    /// Where in `entries` each bucket ends.
    buckets: &'a [[u8; 4]],
    /// Each attribute's name with its weights beside it, so that one fetch from memory brings both.
    entries: &'a [u8],
    /// No attribute's weight is further from zero.
    largest: f32,
}

impl<'a> Tagger<'a> {
    /// The section of a pack that holds a tagger.
    pub const SECTION: [u8; 4] = *b"TAGR";

    /// Checks the bytes of that section.
    pub(crate) fn read(section: &'a [u8]) -> Result<Self> {
        let mut reader = Reader(section);
        let labels = Strings::read(&mut reader)?.checked()?;
        let pairs = reader.words(labels.count().saturating_mul(labels.count()))?;
        let buckets = reader.count().and_then(|count| reader.words(count))?;
        let entries = reader.0;
        let finite = |weights: &[[u8; 4]]| {
            weights.iter().all(|&weight| f32::from_le_bytes(weight).is_finite())
        };
        ensure(labels.count() > 0 && finite(pairs), Error::Corrupt)?;
        let (mut start, mut largest) = (0, 0.0);
        for &end in buckets {
            let end = u32::from_le_bytes(end);
            let mut bucket = Reader(reader.bytes(end.wrapping_sub(start) as usize)?);
            while !bucket.0.is_empty() {
                bucket.block()?;
                let weights = bucket.words(labels.count())?;
                ensure(finite(weights), Error::Corrupt)?;
                let sizes = weights.iter().map(|&weight| f32::from_le_bytes(weight).abs());
                largest = sizes.fold(largest, f32::larger);
            }
            start = end;
        }
        reader.end()?;
        Ok(Self { labels, pairs, buckets, entries, largest })
    }

    /// The names of the labels.
    pub const fn labels(&self) -> Strings<'a> {
        self.labels
    }

    /// Visits each weight, with the hash of its attribute's name and the index of its label. For a
    /// pair of labels, the hash is that of the first one's name, flipped.
    pub(super) fn each_weight(&self, visit: &mut dyn FnMut(u32, usize, f32)) {
        let mut visit_row = |attribute, weights: &[[u8; 4]]| {
            for (label, &weight) in weights.iter().enumerate() {
                visit(attribute, label, f32::from_le_bytes(weight));
            }
        };
        let (labels, mut entries) = (self.labels.count(), Reader(self.entries));
        for previous in 0..labels {
            visit_row(!hash(self.labels.name(previous)), row(self.pairs, labels, previous));
        }
        while let (Ok(name), Ok(weights)) = (entries.block(), entries.words(labels)) {
            visit_row(hash(name), weights);
        }
    }

    /// Checks, without any memory, that [`Tagger::score`] would accept `sentence`.
    pub(super) fn check(&self, sentence: &Sentence<'_>) -> Result<usize> {
        let length = sentence.length()?;
        let values = sentence.values.iter().map(|value| value.abs()).sum::<f32>();
        let total = if sentence.values.is_empty() { sentence.names.count() as f32 } else { values };
        ensure((2.0 * total * self.largest).is_finite(), Error::NotFinite).map(|()| length)
    }

    /// Which of this many buckets a name falls in.
    #[inline(always)]
    pub fn bucket(name: &[u8], buckets: usize) -> usize {
        bucket_of(hash(name), buckets)
    }

    /// The entries of the bucket that a name falls in.
    #[inline(always)]
    fn entries_for(&self, name: &[u8]) -> &'a [u8] {
        let bucket = Self::bucket(name, self.buckets.len());
        let (start, end) =
            (word_at(self.buckets, bucket.wrapping_sub(1)), word_at(self.buckets, bucket));
        self.entries.get(start as usize..end as usize).assured()
    }

    /// Adds to the scores of one position the weights of the attributes in `range`.
    #[inline(always)]
    fn score_token(&self, sentence: &Sentence<'_>, mut range: Range<usize>, scores: &mut [f32]) {
        // Waiting for memory is most of the work, so a few look-ups go in step and wait together.
        let mut group: [(&[u8], &[u8]); 16] = [(&[], &[]); 16];
        while !range.is_empty() {
            let (first, count) = (range.start, range.len());
            for (slot, index) in group.iter_mut().zip(&mut range) {
                let name = sentence.names.name(index);
                *slot = (name, self.entries_for(name));
            }
            let group = group.iter().take(count);
            core::hint::black_box(
                group.clone().fold(0, |read, (_, entries)| read ^ entries.first().unwrap_or(&0)),
            );
            for (offset, &(name, entries)) in group.enumerate() {
                if let Some(weights) = find(name, entries, scores.len()) {
                    add(
                        scores,
                        weights,
                        sentence.values.get(first + offset).copied().unwrap_or(1.0),
                    );
                }
            }
        }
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
    ) -> Result<(Trellis, &'s mut [f32])> {
        let trellis = self.trellis(sentence.length()?);
        let scores = scratch.carve::<f32>(trellis.shape::<f32>(0).parts)?;
        scores.fill(0.0);
        let (states, pairs) = trellis.split_mut(scores)?;
        add(pairs, self.pairs, 1.0);
        let ranges = sentence.starts.iter().zip(sentence.starts.get(1..).assured());
        unrolled(
            trellis.labels,
            #[inline(always)]
            |labels| {
                for (scores, (&start, &end)) in rows_mut(states, labels).zip(ranges) {
                    self.score_token(sentence, start as usize..end as usize, scores);
                }
            },
        );
        ensure_finite(scores)?;
        Ok((trellis, scores))
    }

    /// The words of scratch that [`Tagger::tag`] needs for a sentence of at most this length.
    pub fn tag_words(&self, length: usize) -> usize {
        let trellis = self.trellis(length);
        memory::total([trellis.shape::<f32>(0).parts, trellis.states(), trellis.longest()])
    }

    /// The words of scratch that any call needs for such a sentence and at most `n` best.
    pub fn scratch_words(&self, length: usize, n: usize) -> usize {
        let shape = self.trellis(length).shape::<f32>(0);
        let each = shape.workspace.saturating_add(shape.longest);
        memory::total([shape.parts, shape.parts, each.saturating_mul(n.max(1))])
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
        memory::copy(amounts, shares);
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

#[inline(always)]
pub(super) fn hash(name: &[u8]) -> u32 {
    pieces(name).fold(name.len() as u32, |hash, piece| stir(hash ^ piece))
}

#[inline(always)]
pub(super) fn stir(word: u32) -> u32 {
    let product = u64::from(word) * 0x9e37_79b1;
    product as u32 ^ (product >> 32) as u32
}

#[inline(always)]
pub(super) fn bucket_of(hash: u32, buckets: usize) -> usize {
    ((u64::from(hash) * u64::from(buckets as u32)) >> 32) as usize
}

#[inline(always)]
fn add(scores: &mut [f32], weights: &[[u8; 4]], value: f32) {
    for (score, &weight) in scores.iter_mut().zip(weights) {
        *score += f32::from_le_bytes(weight) * value;
    }
}

/// The weights, one for each of the `labels`, in the entry that has this name.
#[inline(always)]
fn find<'a>(name: &[u8], mut entries: &'a [u8], labels: usize) -> Option<&'a [[u8; 4]]> {
    loop {
        let (len, entry) = entries.split_first_chunk()?;
        let (stored, entry) = entry.split_at_checked(u32::from_le_bytes(*len) as usize)?;
        let weights;
        (weights, entries) = entry.split_at_checked(labels.saturating_mul(4))?;
        if stored.len() == name.len()
            && pieces(stored).zip(pieces(name)).fold(0, |any, (a, b)| any | (a ^ b)) == 0
        {
            return Some(weights.as_chunks().0);
        }
    }
}

/// Words that cover a name, overlapping at its end. There are at least four, so that names of the
/// usual lengths all take the same branches.
#[inline(always)]
fn pieces(name: &[u8]) -> impl Iterator<Item = u32> {
    let last = name.len().saturating_sub(4);
    (0..name.len().div_ceil(4).max(4)).map(
        #[inline(always)]
        move |piece| match name.get(last.min(4 * piece)..).and_then(<[u8]>::first_chunk) {
            Some(&word) => u32::from_le_bytes(word),
            None => name.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)),
        },
    )
}
