//! Which weights a tagger of a corpus has, and the corpus as examples for them.

use super::corpus::Span;
use super::counts::{self, ByRow};
use super::saved::Update;
use super::table::{Table, is_worth_filling};
use super::{Corpus, MOST_WEIGHTS};
use rankle::learn::Choice;
use rankle::memory::prefetch;
use rankle::number::Real;
use rankle::store::Strings;
use rankle::structure::chain::{Counts, SparseChain, Sparsity, Support, Tagger};
use rankle_data::pack::{of_sections, written};
use rankle_data::{Error, Result};

/// Which pairs of attribute and label, and of two labels, have a weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pairs {
    /// Only the pairs that occur in the training data have a weight.
    #[default]
    Seen,
    /// Every possible pair has a weight.
    All,
}

impl Choice for Pairs {
    const NAMES: &[(&str, Self)] = &[("seen", Self::Seen), ("all", Self::All)];
}

impl Pairs {
    /// Which weights exist, as two tables: attribute × label, and previous label × label.
    pub(super) fn tables(self, corpus: &Corpus) -> [Table; 2] {
        let width = corpus.labels.len();
        if self == Self::All {
            return [Table::full(width), Table::full(width)];
        }
        let [mut attributes, mut pairs] = [0, 1].map(|table| {
            let saved = corpus.saved.iter().flat_map(|saved| &saved.weights[table]);
            saved.map(|&(row, label, _)| (row, label)).collect::<Vec<_>>()
        });
        // Visit the tokens label by label. A pair of attribute and label is then new exactly when
        // `last_seen` for that attribute is another label.
        let mut tokens_of = vec![Vec::new(); width];
        for (token, &label) in corpus.tags.iter().enumerate() {
            tokens_of[label as usize].push(token as u32);
        }
        let mut last_seen = vec![u16::MAX; corpus.names.len()];
        for (label, tokens) in (0..).zip(tokens_of) {
            for &attribute in tokens.iter().flat_map(|&token| corpus.attributes_at(token as usize))
            {
                if std::mem::replace(&mut last_seen[attribute as usize], label) != label {
                    attributes.push((attribute, label));
                }
            }
        }
        let mut is_seen = vec![false; width * width];
        for &[previous, label] in
            corpus.spans.iter().flat_map(|span| corpus.tags(span).array_windows())
        {
            if !std::mem::replace(&mut is_seen[previous as usize * width + label as usize], true) {
                pairs.push((previous, label as u16));
            }
        }
        [Table::of(corpus.names.len(), width, attributes), Table::of(width, width, pairs)]
    }
}

/// A corpus, and the layout of its tagger's weight vector. A *place* is an index in that vector.
pub(super) struct Model<'a> {
    pub corpus: &'a Corpus,
    pub support: Support<'a>,
    /// The saved tagger as a prior, if training continues from one.
    pub update: Option<Update<'a>>,
    /// The gold output of each sequence, one after another.
    golds: Vec<u32>,
}

/// The values of the features, as a learner sees them. Each list is empty if all are 1.
pub(super) struct Values<R> {
    /// The feature value of each occurrence of an attribute in the corpus.
    attributes: Vec<R>,
    /// The feature value of each entry in the table of label transitions.
    pairs: Vec<R>,
}

impl<'a> Model<'a> {
    pub fn new(
        corpus: &'a Corpus,
        [attributes, pairs]: &'a [Table; 2],
        update: Option<Update<'a>>,
    ) -> Result<Self> {
        let (count, labels) = (corpus.names.len(), corpus.labels.len());
        let support = Support { count, attributes: attributes.view(), pairs: pairs.view() };
        if support.weights() > MOST_WEIGHTS {
            let cause = format!(
                "{labels} labels and {count} attributes are past the limit of {MOST_WEIGHTS} weights"
            );
            let mend = "leave out the rarest attributes, or keep <option:pairs=seen>";
            return Err(Error::input(cause, mend));
        }
        let mut golds = vec![0; 2 * corpus.tokens() - corpus.sequences()];
        for span in &corpus.spans {
            let chain = SparseChain::new(&support, corpus.tokens_of(span, &corpus.values))?;
            chain.output(corpus.tags(span), &mut golds[span.first_gold as usize..])?;
        }
        Ok(Self { corpus, support, update, golds })
    }

    /// The feature values that the learner sees. In an [`Update`], each is multiplied by the prior
    /// standard deviation of its row. `narrow` converts them to the learner's precision.
    pub fn values<R>(&self, narrow: fn(f64) -> R) -> Values<R> {
        let Some(deviations) = self.update.map(|update| update.deviations()) else {
            let attributes = self.corpus.values.iter().copied().map(narrow).collect();
            return Values { attributes, pairs: Vec::new() };
        };
        let valued = (0..self.corpus.tokens()).flat_map(|token| self.corpus.valued_at(token));
        let pairs = self.by_place(&deviations).split_off(self.support.first_pair());
        Values {
            attributes: valued.map(|(row, value)| narrow(value * deviations[0][row])).collect(),
            pairs: pairs.into_iter().map(narrow).collect(),
        }
    }

    /// The chain of a sequence.
    #[inline]
    pub fn chain<'m, R: Real>(
        &'m self,
        span: &Span,
        values: &'m Values<R>,
    ) -> Result<SparseChain<'m, R>> {
        let tokens = self.corpus.tokens_of(span, &values.attributes);
        Ok(SparseChain::new(&self.support, tokens)?.with_pair_values(&values.pairs))
    }

    #[inline]
    pub fn gold(&self, span: &Span) -> &[u32] {
        &self.golds[span.first_gold as usize..][..2 * span.length as usize - 1]
    }

    /// The indices in the weight vector that hold a real weight, and not the padding of a dense row.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        let (Support { attributes, pairs, .. }, first) = (self.support, self.support.first_pair());
        let is_hole = move |place: usize| match place.checked_sub(first) {
            Some(entry) => pairs.is_hole(entry),
            None => attributes.is_hole(place),
        };
        (0..self.support.weights()).filter(move |&place| !is_hole(place))
    }

    /// The attribute table and the transition table, each with its offset in the weight vector.
    fn tables(&self) -> [(Sparsity<'a>, usize); 2] {
        [(self.support.attributes, 0), (self.support.pairs, self.support.first_pair())]
    }

    /// Expands `numbers`, which has an entry for each row, to an entry for each place. Padding gets 1.
    fn by_place(&self, numbers: &ByRow) -> Vec<f64> {
        let mut spread = vec![1.0; self.support.weights()];
        for ((table, first), numbers) in self.tables().into_iter().zip(numbers) {
            for (row, &number) in numbers.iter().enumerate() {
                table.each_in(row).for_each(|(_, entry)| spread[first + entry] = number);
            }
        }
        spread
    }

    /// The weights of the saved tagger in log odds, or zeros.
    pub fn saved(&self) -> Vec<f64> {
        let mut weights = vec![0.0; self.support.weights()];
        let saved = self.corpus.saved.iter().flat_map(|saved| &saved.weights);
        for ((table, first), saved) in self.tables().into_iter().zip(saved) {
            for &(row, label, weight) in saved {
                let entry = table.find(row as usize, label.into());
                weights[first + entry.expect("a table has the saved entries")] = weight.into();
            }
        }
        weights
    }

    /// For each place, how far the tagger's weight moves when the learner's moves by 1.
    pub fn deviations(&self) -> Vec<f64> {
        let Some(update) = self.update else { return vec![1.0; self.support.weights()] };
        self.by_place(&update.deviations()).iter().map(|own| own / update.scale).collect()
    }

    /// The learner's starting weights: those of the saved tagger on the learner's scale, or zeros.
    pub fn start(&self) -> Vec<f32> {
        if self.update.is_none() {
            return vec![0.0; self.support.weights()];
        }
        let weights = self.saved().into_iter().zip(self.deviations());
        weights.map(|(weight, deviation)| (weight / deviation) as f32).collect()
    }

    /// Converts weights that were learnt from [`Model::start`] into the tagger's. In an [`Update`]
    /// that is saved + share × deviation × (learnt − start).
    pub fn finish(&self, mut learnt: Vec<f32>) -> Vec<f32> {
        let Some(update) = self.update else { return learnt };
        let (saved, start, deviations) = (self.saved(), self.start(), self.deviations());
        let shares = self.by_place(&update.shares(&self.corpus.counts()));
        for (place, weight) in learnt.iter_mut().enumerate() {
            let change = f64::from(*weight - start[place]) * deviations[place];
            *weight = (saved[place] + shares[place] * change) as f32;
        }
        learnt
    }

    /// Prefetches for the `coming` sequences in a pipeline, since each address depends on the
    /// previous load: the span 12 turns ahead, the offsets and gold output 8 ahead, and the
    /// attributes 4 ahead.
    #[inline(always)]
    pub fn prefetch(&self, coming: &[u32]) {
        let (Some(&[near, .., middle]), Some(&far)) = (coming.get(4..=8), coming.get(12)) else {
            return;
        };
        let spans = &self.corpus.spans;
        self.corpus.prefetch(&spans[near as usize]);
        let Span { first_token, first_gold, length, .. } = spans[middle as usize];
        for end in [0, length as usize] {
            prefetch(&self.corpus.starts, first_token as usize + end);
            prefetch(&self.golds, first_gold as usize + 2 * end);
        }
        prefetch(spans, far as usize);
    }

    /// A pack that holds the tagger with these weights. Those that are zero take no room.
    pub fn pack(&self, weights: &[f32], are_log_odds: bool) -> Result<Vec<u8>> {
        rankle::error::ensure_finite(weights)?;
        let (Corpus { names, .. }, labels) = (self.corpus, self.corpus.labels());
        let (own, pairs) = weights.split_at(self.support.first_pair());
        let (pair_table, pairs) = self.stored_pairs(pairs);
        let Sparsity { starts, labels: listed, .. } = pair_table.view();

        let row = |attribute| not_zero(self.support.attributes, attribute, own);
        let mut kept: Vec<usize> =
            (0..names.len()).filter(|&at| row(at).next().is_some()).collect();
        let count = kept.len();
        let bucket = |&attribute: &usize| Tagger::bucket(names[attribute].as_bytes(), count);
        // The sort is stable, so common attributes, which tend to be numbered early, lead their buckets.
        kept.sort_by_cached_key(bucket);
        let (mut entries, mut ends, mut weights) = (Vec::new(), vec![0; count], Vec::new());
        for attribute in kept {
            weights.clear();
            weights.extend(row(attribute));
            let form = (labels.len(), !is_worth_filling(weights.len(), labels.len()));
            let name = names[attribute].as_bytes();
            entries.extend(written(|writer| Tagger::write_entry(name, &weights, form, writer)));
            ends[bucket(&attribute)] = entries.len();
        }
        let section = written(|writer| {
            Strings::write(&labels.as_slice(), writer);
            writer.sized(starts.as_flattened());
            writer.sized(if starts.is_empty() { &[] } else { listed.as_flattened() });
            pairs.iter().for_each(|weight| writer.word(weight.to_bits()));
            writer.count(count);
            // An empty bucket ends where the one before it does.
            ends.iter().fold(0, |before, &end| {
                writer.count(end.max(before));
                end.max(before)
            });
            writer.bytes(&entries);
        });
        let weights = (0..names.len()).flat_map(|at| row(at).map(move |(_, weight)| (at, weight)));
        let unit = if are_log_odds { 1.0 } else { self.corpus.unit(weights) };
        let counts = counts::section(self.corpus, &self.counts(), unit, count + labels.len());
        of_sections(&[(Tagger::SECTION, section), (Counts::SECTION, counts)])
    }

    /// How often each row has occurred, in the corpus and in the data of its prior.
    fn counts(&self) -> ByRow {
        let mut counts = self.corpus.counts();
        let saved = self.update.iter().flat_map(|update| update.saved.counts.iter().flatten());
        counts.iter_mut().flatten().zip(saved).for_each(|(count, saved)| *count += saved);
        counts
    }

    /// The table of the pairs of labels whose weight is not zero, and the weight of each entry.
    fn stored_pairs(&self, weights: &[f32]) -> (Table, Vec<f32>) {
        let width = self.support.pairs.width;
        let row = |row| not_zero(self.support.pairs, row, weights).map(move |kept| (row, kept));
        let kept = || (0..width).flat_map(row);
        let table =
            Table::of(width, width, kept().map(|(row, kept)| (row as u32, kept.0)).collect());
        let mut stored = vec![0.0; table.view().entries(width)];
        for (row, (label, weight)) in kept() {
            stored[table.view().find(row, label.into()).expect("it was just put in")] = weight;
        }
        (table, stored)
    }
}

/// The label and weight of each non-zero entry of a row.
fn not_zero(table: Sparsity<'_>, row: usize, weights: &[f32]) -> impl Iterator<Item = (u16, f32)> {
    let weights = table.each_in(row).map(|(label, entry)| (label as u16, weights[entry]));
    weights.filter(|&(_, weight)| weight != 0.0)
}
