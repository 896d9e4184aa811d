//! Adapting a tagger that stays in flash: a learner in RAM holds only corrections to its scores.

use super::tagger::{bucket_of, hash, mix};
use super::trellis::{Grid, decode_on_grid, rows_mut};
use super::{Counts, Sentence, Source, Tagger, Tokens, Trellis};
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, at};
use crate::names::Names;
use crate::structure::{Cost, Example, Shape, Structure};
use crate::{Error, Result};

/// The starting weight of the feature that carries the tagger's own score, whose value is score /
/// `TAGGER_WEIGHT`. Ordinary steps barely change so large a weight, so it is all but fixed without
/// any special case in the learners.
const TAGGER_WEIGHT: f32 = 65_536.0;

/// A token whose features have a smaller squared norm than this gets a [`Context`] feature.
const LEAST_SQUARED_NORM: f32 = 3.0;

/// A sentence as an example for any learner of weights.
///
/// The correction for an (attribute, label) pair is found by hashing the two names (the hashing
/// trick). So RAM does not grow with the tagger, unseen attributes are learnt too, and corrections
/// survive a retraining that renumbers the labels. The last weight multiplies the tagger's own
/// scores, so the learner must begin at [`Adapted::start_from`].
///
/// The tagger's scores are brought to log odds, so that a learner's steps suit it however it was
/// trained. Each attribute's value is multiplied by its [deviation](Counts::deviation).
#[derive(Clone, Copy, Debug)]
pub struct Adapted<'a> {
    trellis: Trellis,
    /// The number of hashed correction weights. One more weight follows, for the tagger's own score.
    corrections: usize,
    /// The sentence's attributes, each identified by the hash of its name.
    tokens: Tokens<'a>,
    /// For each token, the conjunction of all its attributes.
    contexts: &'a [Context],
    /// The hash of each label's name.
    labels: &'a [u32],
    /// For each label, the [`Counts::deviation`] of the transitions from it.
    deviations: &'a [f32],
    /// The tagger's score for each part in log odds, minus the score from the learner's starting weights.
    trained: &'a [f32],
}

/// An extra attribute of a token: the conjunction of all its attributes.
///
/// If they are all common, a learner has no rare attribute to blame for a mistake, and one odd
/// label would overturn a common word. With squared norm q, the context has the value √min(q, 3 −
/// q), or 0 if q ≥ 3, and so takes up to half of each correction.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Context {
    hash: u32,
    value: f32,
}

impl Context {
    fn of(tokens: &Tokens<'_>, position: usize) -> Self {
        let (mut hash, mut squares) = (0u32, 0.0);
        tokens.each(position, |attribute, value| {
            (hash, squares) = (hash.wrapping_add(mix(attribute as u32)), squares + value * value);
        });
        Self { hash, value: libm::sqrtf((LEAST_SQUARED_NORM - squares).min(squares).max(0.0)) }
    }
}

impl<'a> Adapted<'a> {
    /// Writes the starting weights, under which a learner agrees with `tagger`.
    ///
    /// Each is the mean of the tagger's weights that hash to it. When an update retrains the tagger,
    /// carrying over thus sees the change, and does not add a person's correction on top of it.
    pub fn start_from(tagger: &Tagger<'_>, weights: &mut [f32]) {
        weights.fill(0.0);
        let Some((tagger_weight, places)) = weights.split_last_mut() else { return };
        *tagger_weight = TAGGER_WEIGHT;
        let (mut count, corrections) = (0usize, places.len());
        each_weight(tagger, &mut |_, _, weight| count += usize::from(weight != 0.0));
        let share = (corrections as f32 / count as f32).min(1.0) / tagger.unit();
        each_weight(tagger, &mut |attribute, label, weight| {
            let place = place_of(attribute, hash(tagger.labels().name(label)), corrections);
            places.get_mut(place).into_iter().for_each(|sum| *sum += share * weight);
        });
    }

    /// The words that [`Adapted::with_start`] needs for a sentence of this length and this many names.
    pub fn words(tagger: &Tagger<'_>, length: usize, names: usize) -> usize {
        let trellis @ Trellis { labels, .. } = tagger.trellis(length);
        let contexts = memory::words_for::<Context>(length);
        memory::total([
            trellis.shape::<f32>(0).parts,
            labels,
            labels,
            contexts,
            length,
            1,
            names,
            names,
        ])
    }

    /// Scores `sentence` for a learner whose starting weights were `start`, and keeps all that it
    /// needs in `words`. The start may be that of an earlier tagger, as in a restored snapshot.
    pub fn with_start(
        tagger: &Tagger<'_>,
        start: &[f32],
        sentence: &Sentence<'_>,
        mut words: &'a mut [u32],
    ) -> Result<Self> {
        // Validate before writing: `words` may hold an earlier sentence, which a failure must not corrupt.
        ensure(start.len() > 1, Error::BadSetting)?;
        let needed = Self::words(tagger, tagger.check(sentence)?, sentence.names.count());
        ensure(needed <= words.len(), Error::ShortScratch)?;
        let trellis = tagger.trellis(sentence.length()?);
        let trained = tagger.log_odds(sentence, trellis.grid(), &mut words)?;
        let counts = tagger.counts().unwrap_or(Counts::NONE);
        let starts = words.carve(sentence.starts.len())?;
        memory::copy(sentence.starts, starts);
        let (attributes, values) =
            sources(sentence.names, |name| Source::Attribute(name), &counts, &mut words)?;
        values.iter_mut().zip(sentence.values).for_each(|(deviation, value)| *deviation *= value);
        let (labels, deviations) =
            sources(&tagger.labels(), |name| Source::PreviousLabel(name), &counts, &mut words)?;
        let tokens = Tokens { starts, attributes, values };
        // Without counts, no attribute is known to be common.
        let contexts = words.carve(tagger.counts().map_or(0, |_| trellis.length))?;
        for (position, context) in contexts.iter_mut().enumerate() {
            *context = Context::of(&tokens, position);
        }
        let corrections = start.len() - 1;
        let chain =
            Self { trellis, corrections, tokens, contexts, labels, deviations, trained: &[] };
        // The learner's weights include its start, so take the start's score out of the tagger's.
        for (row, scores) in rows_mut(trained, labels.len()).enumerate() {
            chain.each_source(row, |source, value| {
                for (score, &label) in scores.iter_mut().zip(labels) {
                    *score -= value * at(start, place_of(source, label, chain.corrections));
                }
            });
        }
        Ok(Self { trained, ..chain })
    }

    /// Visits the hash and the value of each attribute of a row of parts.
    #[inline(always)]
    fn each_source(&self, row: usize, mut visit: impl FnMut(u32, f32)) {
        match row.checked_sub(self.trellis.length) {
            // A previous label's hash is complemented, as in `Source::hash`.
            Some(previous) => visit(!at(self.labels, previous), at(self.deviations, previous)),
            None => {
                self.tokens.each(row, |attribute, value| visit(attribute as u32, value));
                if let Some(context) = self.contexts.get(row).filter(|context| context.value > 0.0)
                {
                    visit(context.hash, context.value);
                }
            }
        }
    }

    /// Its positions and labels.
    pub const fn trellis(&self) -> Trellis {
        self.trellis
    }

    const fn grid(&self) -> Grid<'static> {
        self.trellis.grid()
    }
}

/// The index in `0..corrections` of the weight for an (attribute, label) pair, given their hashes.
#[inline(always)]
fn place_of(attribute: u32, label: u32, corrections: usize) -> usize {
    bucket_of(mix(mix(attribute) ^ label), corrections)
}

/// Visits each of the tagger's weights, with the hash of its row as in [`Source::hash`] and its label.
fn each_weight(tagger: &Tagger<'_>, visit: &mut dyn FnMut(u32, usize, f32)) {
    let labels = tagger.labels();
    let pairs = (0..labels.count()).map(|first| (!hash(labels.name(first)), tagger.after(first)));
    for (source, weights) in pairs.chain(tagger.attributes().map(|(name, row)| (hash(name), row))) {
        weights.iter().for_each(|(label, weight)| visit(source, label, weight));
    }
}

/// The hash of each of `names`, and the deviation of its row.
fn sources<'a>(
    names: &dyn Names,
    source: fn(&[u8]) -> Source<'_>,
    counts: &Counts<'_>,
    words: &mut &'a mut [u32],
) -> Result<(&'a [u32], &'a mut [f32])> {
    let (hashes, deviations) = (words.carve(names.count())?, words.carve(names.count())?);
    for (index, (slot, deviation)) in hashes.iter_mut().zip(&mut *deviations).enumerate() {
        let name = names.name(index);
        (*slot, *deviation) = (hash(name), Counts::deviation(counts.of(source(name))));
    }
    Ok((hashes, deviations))
}

impl Structure for Adapted<'_> {
    decode_on_grid!(f32);

    fn shape(&self) -> Shape {
        Shape { weights: self.corrections.saturating_add(1), ..self.trellis.shape::<f32>(0) }
    }

    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, f32)) {
        let Some(score) = self.trained.get(part) else { return };
        let row = part.checked_div(self.labels.len()).assured();
        let label = at(self.labels, part - row * self.labels.len());
        self.each_source(row, |source, value| {
            visit(place_of(source, label, self.corrections), value);
        });
        visit(self.corrections, score / TAGGER_WEIGHT);
    }

    /// Computes the scores a row at a time, so that each attribute is hashed once. The sums and their order
    /// are those of [`Structure::features`].
    fn score(&self, weights: &[f32], scores: &mut [f32]) {
        scores.fill(0.0);
        for (row, scores) in rows_mut(scores, self.labels.len()).enumerate() {
            self.each_source(row, |source, value| {
                for (score, &label) in scores.iter_mut().zip(self.labels) {
                    *score += at(weights, place_of(source, label, self.corrections)) * value;
                }
            });
        }
        let tagger_weight = at(weights, self.corrections);
        scores
            .iter_mut()
            .zip(self.trained)
            .for_each(|(sum, score)| *sum += tagger_weight * (score / TAGGER_WEIGHT));
    }
}

impl Example for Adapted<'_> {}
