//! A trained tagger, read in place from a pack. `docs/formats.md` gives its bytes.

use super::sparsity::{Label, Row, are_ascending, combine_row, index_of};
use super::trellis::{Grid, rows_mut, unrolled};
use super::{Counts, Sparsity, Trellis};
use crate::bytes::{Reader, Writer, word_at};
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
    /// Checks the sentence, and returns how many positions it has.
    pub(super) fn length(&self) -> Result<usize> {
        let [_, .., last] = *self.starts else { return Err(Error::BadShape) };
        let valued = self.values.is_empty() || self.values.len() == self.names.count();
        let ordered = self.starts.iter().is_sorted() && last as usize <= self.names.count();
        ensure(valued && ordered, Error::BadShape)?;
        ensure_finite(self.values)?;
        Ok(self.starts.len() - 1)
    }
}

/// The weights of one attribute, or of one previous label.
#[derive(Clone, Copy, Debug)]
pub struct Weights<'a> {
    /// The label of each weight, or `None` if there is a weight for every label.
    labels: Option<&'a [Label]>,
    weights: &'a [[u8; 4]],
}

impl Weights<'_> {
    /// The (label, weight) of each entry.
    pub fn iter(self) -> impl Iterator<Item = (usize, f32)> {
        self.weights.iter().enumerate().map(move |(place, &weight)| {
            let label = self.labels.and_then(|labels| labels.get(place));
            (label.copied().map_or(place, index_of), f32::from_le_bytes(weight))
        })
    }

    #[inline(always)]
    fn add_to(self, scores: &mut [f32], value: f32) {
        combine_row(self.labels, self.weights, scores, |score, weight| {
            score + f32::from_le_bytes(weight) * value
        });
    }
}

/// The flag of a short row in an entry's first word, which is then `SHORT | weight count <<
/// NAME_BITS | name length`. For a full row that word is just the length of the name.
const SHORT: u32 = 1 << 31;
const NAME_BITS: u32 = 21;

/// How many names are looked up at once.
const LOOKUP_BATCH: usize = 16;

/// A checked tagger. Its names and weights stay where the pack is, at any alignment.
#[derive(Clone, Copy, Debug)]
pub struct Tagger<'a> {
    labels: Strings<'a>,
    /// The weights of the label pairs.
    pairs: &'a [[u8; 4]],
    /// The stored `starts` and `labels` of the [`Sparsity`] of `pairs`, or empty if every pair has
    /// a weight.
    pair_rows: &'a [u8],
    /// Where in `entries` each bucket ends.
    buckets: &'a [[u8; 4]],
    /// Each attribute's name with its weights beside it, so that one fetch from memory brings both.
    entries: &'a [u8],
    /// The largest absolute weight of any attribute.
    largest: f32,
    /// The section of its [`Counts`], or nothing.
    counts: &'a [u8],
}

impl<'a> Tagger<'a> {
    /// The section of a pack that holds a tagger.
    pub const SECTION: [u8; 4] = *b"TAGS";
    /// The tagger's section in a pack of version 0.1.0, where every pair of labels has a weight.
    pub(crate) const FULL_SECTION: [u8; 4] = *b"TAGR";

    /// Validates a tagger's `section` and its `counts`. `has_sparsity` is false for a `FULL_SECTION`.
    pub(crate) fn read(section: &'a [u8], has_sparsity: bool, counts: &'a [u8]) -> Result<Self> {
        let mut reader = Reader(section);
        let labels = Strings::read(&mut reader)?.checked()?;
        ensure(counts.is_empty() || Counts::read(counts).is_some(), Error::Corrupt)?;
        let (mut sparsity, mut pair_rows) = (Sparsity::full(labels.count()), [].as_slice());
        if has_sparsity {
            let rest = reader.0;
            sparsity = read_sparsity(&mut reader, labels.count())?;
            pair_rows = rest.get(..rest.len().wrapping_sub(reader.0.len())).assured();
            ensure(
                sparsity.is_full() || sparsity.starts.len() - 1 == labels.count(),
                Error::Corrupt,
            )?;
            sparsity.check()?;
        }
        let pairs = reader.words(sparsity.entries(labels.count()))?;
        let buckets = reader.count().and_then(|count| reader.words(count))?;
        let entries = reader.0;
        let finite = |weights: &[[u8; 4]]| {
            weights.iter().all(|&weight| f32::from_le_bytes(weight).is_finite())
        };
        ensure(labels.count() > 0 && finite(pairs), Error::Corrupt)?;
        let (mut start, mut largest) = (0, 0.0);
        for &end in buckets {
            let end = u32::from_le_bytes(end);
            let mut bucket = reader.bytes(end.wrapping_sub(start) as usize)?;
            while !bucket.is_empty() {
                let (_, row) = next_entry(&mut bucket, labels.count()).ok_or(Error::Corrupt)?;
                let is_ordered =
                    row.labels.is_none_or(|listed| are_ascending(listed, labels.count()));
                ensure(is_ordered && finite(row.weights), Error::Corrupt)?;
                let sizes = row.weights.iter().map(|&weight| f32::from_le_bytes(weight).abs());
                largest = sizes.fold(largest, f32::larger);
            }
            start = end;
        }
        reader.end()?;
        Ok(Self { labels, pairs, pair_rows, buckets, entries, largest, counts })
    }

    /// Writes an attribute's entry from its (label, weight) pairs, sorted by label. The row is short if
    /// `is_short` and the lengths fit the first word. Otherwise it is full, with `labels` weights.
    pub fn write_entry(
        name: &[u8],
        weights: &[(u16, f32)],
        (labels, is_short): (usize, bool),
        writer: &mut Writer<'_>,
    ) {
        let (len, count) = (name.len() as u32, weights.len() as u32);
        if is_short && len < 1 << NAME_BITS && count < SHORT >> NAME_BITS {
            writer.word(SHORT | count << NAME_BITS | len);
            writer.bytes(name);
            weights.iter().for_each(|(label, _)| writer.bytes(&label.to_le_bytes()));
            weights.iter().for_each(|(_, weight)| writer.word(weight.to_bits()));
        } else {
            writer.sized(name);
            let mut weights = weights.iter().peekable();
            for label in 0..labels {
                let listed = weights.next_if(|&&(listed, _)| usize::from(listed) == label);
                writer.word(listed.map_or(0, |(_, weight)| weight.to_bits()));
            }
        }
    }

    /// The names of the labels.
    pub const fn labels(&self) -> Strings<'a> {
        self.labels
    }

    /// The score scale and attribute counts from training, or `None` for a pack from before 0.2.0.
    pub fn counts(&self) -> Option<Counts<'a>> {
        Counts::read(self.counts)
    }

    /// The name and the weights of each attribute.
    pub fn attributes(&self) -> impl Iterator<Item = (&'a [u8], Weights<'a>)> + use<'a> {
        let (mut entries, labels) = (self.entries, self.labels.count());
        core::iter::from_fn(move || next_entry(&mut entries, labels))
    }

    /// The weights of the labels that follow the label `previous`.
    pub fn after(&self, previous: usize) -> Weights<'a> {
        let Row { entries, labels } = self.grid(1).pairs.row(previous);
        Weights { labels, weights: self.pairs.get(entries).unwrap_or_default() }
    }

    /// Checks, without scratch, that [`Tagger::log_odds`] would accept `sentence`, and returns its
    /// length.
    pub(super) fn check(&self, sentence: &Sentence<'_>) -> Result<usize> {
        let length = sentence.length()?;
        let values = sentence.values.iter().map(|value| value.abs()).sum::<f32>();
        let total = if sentence.values.is_empty() { sentence.names.count() as f32 } else { values };
        let most = 2.0 * total * self.largest;
        ensure((most / self.unit()).is_finite(), Error::NotFinite).map(|()| length)
    }

    /// The index in `0..buckets` of the hash bucket for the attribute `name`.
    #[inline(always)]
    pub fn bucket(name: &[u8], buckets: usize) -> usize {
        bucket_of(hash(name), buckets)
    }

    /// Adds to the scores of one position the weights of the attributes in `range`.
    #[inline(always)]
    fn score_token(&self, sentence: &Sentence<'_>, mut range: Range<usize>, scores: &mut [f32]) {
        // Cache misses dominate, so look up a batch of names in three passes (hash, bucket, entry),
        // each prefetching for the next.
        let (mut names, mut spans) = ([[].as_slice(); LOOKUP_BATCH], [[0; 2]; LOOKUP_BATCH]);
        while !range.is_empty() {
            let (first, count) = (range.start, range.len());
            for ((name, [bucket, _]), index) in names.iter_mut().zip(&mut spans).zip(&mut range) {
                *name = sentence.names.name(index);
                *bucket = Self::bucket(name, self.buckets.len());
                memory::prefetch(self.buckets, *bucket);
            }
            for span in spans.iter_mut().take(count) {
                *span =
                    [span[0].wrapping_sub(1), span[0]].map(|at| word_at(self.buckets, at) as usize);
                memory::prefetch(self.entries, span[0]);
            }
            for ((name, &[start, end]), index) in names.iter().zip(&spans).take(count).zip(first..)
            {
                let entries = self.entries.get(start..end).assured();
                if let Some(weights) = find(name, entries, scores.len()) {
                    weights.add_to(scores, sentence.values.get(index).copied().unwrap_or(1.0));
                }
            }
        }
    }

    /// The trellis of a sentence of this length.
    pub fn trellis(&self, length: usize) -> Trellis {
        Trellis { length, labels: self.labels.count() }
    }

    #[inline(always)]
    fn grid(&self, length: usize) -> Grid<'a> {
        let width = self.labels.count();
        let pairs = read_sparsity(&mut Reader(self.pair_rows), width);
        Grid { length, pairs: pairs.unwrap_or(Sparsity::full(width)) }
    }

    /// Scores the parts of `sentence`, in words taken from `scratch`. `grid` is either the tagger's
    /// own, or a dense one with a part for every pair of labels.
    fn score<'s>(
        &self,
        sentence: &Sentence<'_>,
        grid: Grid<'_>,
        scratch: &mut &'s mut [u32],
    ) -> Result<&'s mut [f32]> {
        let scores = scratch.carve::<f32>(grid.parts())?;
        scores.fill(0.0);
        let (states, pairs) = grid.split_mut(scores)?;
        if grid.pairs.starts.len() == self.grid(1).pairs.starts.len() {
            pairs
                .iter_mut()
                .zip(self.pairs)
                .for_each(|(pair, &own)| *pair = f32::from_le_bytes(own));
        } else {
            for (previous, pairs) in rows_mut(pairs, grid.labels()).enumerate() {
                self.after(previous).add_to(pairs, 1.0);
            }
        }
        unrolled(
            grid.labels(),
            #[inline(always)]
            |labels| {
                let ranges = sentence.starts.iter().zip(sentence.starts.get(1..).assured());
                for (scores, (&start, &end)) in rows_mut(states, labels).zip(ranges) {
                    self.score_token(sentence, start as usize..end as usize, scores);
                }
            },
        );
        ensure_finite(states)?;
        Ok(scores)
    }

    /// [`Tagger::score`], divided by the tagger's [unit](Counts::unit).
    pub(super) fn log_odds<'s>(
        &self,
        sentence: &Sentence<'_>,
        grid: Grid<'_>,
        scratch: &mut &'s mut [u32],
    ) -> Result<&'s mut [f32]> {
        let (scores, unit) = (self.score(sentence, grid, scratch)?, self.unit());
        scores.iter_mut().for_each(|score| *score /= unit);
        Ok(scores)
    }

    pub(super) fn unit(&self) -> f32 {
        self.counts().unwrap_or(Counts::NONE).unit
    }

    /// The words of scratch that [`Tagger::tag`] needs for a sentence of at most this length.
    pub fn tag_words(&self, length: usize) -> usize {
        let grid = self.grid(length);
        grid.parts().saturating_add(grid.states())
    }

    /// The words of scratch that any method needs for up to `length` positions and `n` best labellings.
    pub fn scratch_words(&self, length: usize, n: usize) -> usize {
        let (grid, n) = (self.grid(length), n.max(1));
        let decoding = grid.k_best_words::<f32>(n).max(grid.parts().saturating_add(8));
        memory::total([grid.parts(), grid.parts(), n.saturating_mul(grid.longest()), decoding])
    }

    /// Writes the best label for each position.
    pub fn tag(
        &self,
        sentence: &Sentence<'_>,
        labels: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let grid = self.grid(sentence.length()?);
        ensure(labels.len() == grid.length, Error::BadShape)?;
        grid.best_labels(self.score(sentence, grid, &mut scratch)?, labels, scratch)
    }

    /// Writes a row for each position, with the probability of each label there.
    pub fn marginals(
        &self,
        sentence: &Sentence<'_>,
        shares: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let grid = self.grid(sentence.length()?);
        ensure(shares.len() == grid.states(), Error::BadShape)?;
        let scores = self.log_odds(sentence, grid, &mut scratch)?;
        let amounts = scratch.carve(scores.len())?;
        grid.expect(scores, amounts, scratch)?;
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
        let (grid, n) = (self.grid(sentence.length()?), probabilities.len());
        let (trellis, scores) = (grid.trellis(), self.log_odds(sentence, grid, &mut scratch)?);
        ensure(labels.len() == n.saturating_mul(trellis.length), Error::BadShape)?;
        let amounts = scratch.carve(scores.len())?;
        let outputs = scratch.carve(n.saturating_mul(trellis.longest()))?;
        let log_total = grid.expect(scores, amounts, scratch)?;
        let found = grid.k_best(scores, n, outputs, scratch)?;
        for (rank, probability) in probabilities.iter_mut().enumerate().take(found) {
            let output = row(outputs, trellis.longest(), rank);
            *probability = Real::exp(sum_over(output, scores) - log_total).min(1.0);
            let slots = row_mut(labels, trellis.length, rank).iter_mut();
            slots.zip(trellis.labels_of(output)).for_each(|(slot, label)| *slot = label);
        }
        Ok(found)
    }
}

/// Takes a block of starts and a block of labels off the front of `reader`.
#[inline]
fn read_sparsity<'a>(reader: &mut Reader<'a>, width: usize) -> Result<Sparsity<'a>> {
    let [starts, labels] = [reader.block()?, reader.block()?];
    Ok(Sparsity { width, starts: starts.as_chunks().0, labels: labels.as_chunks().0 })
}

#[inline(always)]
pub(super) fn hash(name: &[u8]) -> u32 {
    let take_in = |hash, piece| mix(hash ^ piece);
    let hash = first_pieces(name).into_iter().fold(name.len() as u32, take_in);
    (4..name.len().div_ceil(4)).map(|index| piece(name, index)).fold(hash, take_in)
}

#[inline(always)]
pub(super) fn mix(word: u32) -> u32 {
    let product = u64::from(word) * 0x9e37_79b1;
    product as u32 ^ (product >> 32) as u32
}

#[inline(always)]
pub(super) fn bucket_of(hash: u32, buckets: usize) -> usize {
    ((u64::from(hash) * u64::from(buckets as u32)) >> 32) as usize
}

/// Takes a name and its weights off the front of `entries`.
#[inline(always)]
fn next_entry<'a>(entries: &mut &'a [u8], labels: usize) -> Option<(&'a [u8], Weights<'a>)> {
    let (head, entry) = entries.split_first_chunk()?;
    let head = u32::from_le_bytes(*head);
    let listed = (head >= SHORT).then_some(((head - head.min(SHORT)) >> NAME_BITS) as usize);
    let len = if head >= SHORT { head % (1 << NAME_BITS) } else { head };
    let (name, entry) = entry.split_at_checked(len as usize)?;
    let (own, entry) = entry.split_at_checked(2 * listed.unwrap_or(0))?;
    let weights;
    (weights, *entries) = entry.split_at_checked(listed.unwrap_or(labels).saturating_mul(4))?;
    Some((
        name,
        Weights { labels: listed.map(|_| own.as_chunks().0), weights: weights.as_chunks().0 },
    ))
}

/// The weights in the entry that has this name.
#[inline(always)]
fn find<'a>(name: &[u8], mut entries: &'a [u8], labels: usize) -> Option<Weights<'a>> {
    loop {
        let (stored, weights) = next_entry(&mut entries, labels)?;
        let differ = |bits, (a, b)| bits | (a ^ b);
        if stored.len() == name.len()
            && first_pieces(stored).into_iter().zip(first_pieces(name)).fold(0, differ) == 0
            && (4..name.len().div_ceil(4)).all(|index| piece(stored, index) == piece(name, index))
        {
            return Some(weights);
        }
    }
}

/// The first four [`piece`]s of a name. Always taking four lets names of up to 16 bytes be hashed
/// and compared without branching on their length. A name of under four bytes is padded with zeros.
#[inline(always)]
fn first_pieces(name: &[u8]) -> [u32; 4] {
    if name.len() < 4 {
        return [name.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)); 4];
    }
    [piece(name, 0), piece(name, 1), piece(name, 2), piece(name, 3)]
}

/// Bytes `4 × index..4 × index + 4` of a name of at least four bytes, or its last four if those overrun.
#[inline(always)]
fn piece(name: &[u8], index: usize) -> u32 {
    let rest = name.get(name.len().wrapping_sub(4).min(4 * index)..);
    rest.and_then(<[u8]>::first_chunk).map(|&word| u32::from_le_bytes(word)).assured()
}
