//! Adapting a tagger that stays in flash: a learner in RAM holds only corrections to its scores.

use super::tagger::{bucket_of, hash, stir};
use super::trellis::{Grid, decode_on_grid, rows_mut};
use super::{Sentence, Tagger, Tokens, Trellis};
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, at};
use crate::names::Names;
use crate::structure::{Cost, Example, Shape, Structure};
use crate::{Error, Result};

/// The starting weight of the tagger's own scores, whose features are smaller by as much. Steps of
/// ordinary size leave so large a weight all but fixed, and the model is linear like any other.
const TRUST: f32 = 65_536.0;

/// A sentence as an example for any learner of weights.
///
/// An attribute and a label find their correction by the hash of their two names. So the RAM does
/// not grow with the tagger, attributes that it has never seen are learnt too, and the corrections
/// still hold for a tagger that was trained again, however that numbers its labels. The last weight
/// is that of the tagger's own scores, so the learner must begin at [`Adapted::start`].
#[derive(Clone, Copy, Debug)]
pub struct Adapted<'a> {
    trellis: Trellis,
    /// How many weights come before the last.
    corrections: usize,
    /// Each attribute as the hash of its name.
    tokens: Tokens<'a>,
    /// The hash of each label's name.
    labels: &'a [u32],
    /// The tagger's score for each part.
    trained: &'a [f32],
}

impl<'a> Adapted<'a> {
    /// Writes the weights under which a learner agrees with the tagger.
    pub fn start(weights: &mut [f32]) {
        weights.fill(0.0);
        weights.last_mut().into_iter().for_each(|weight| *weight = TRUST);
    }

    /// Writes a start that also records the tagger: each weight is the mean of those of the tagger
    /// that share its place. When an update trains the tagger again, carrying over then sees what
    /// it has learnt meanwhile, and does not add a person's correction to that.
    ///
    /// A learner with this start needs its sentences from [`Adapted::with_start`].
    pub fn start_from(tagger: &Tagger<'_>, weights: &mut [f32]) {
        Self::start(weights);
        let Some((_, places)) = weights.split_last_mut() else { return };
        let (mut count, corrections) = (0usize, places.len());
        each_weight(tagger, &mut |_, _, weight| count += usize::from(weight != 0.0));
        let share = (corrections as f32 / count as f32).min(1.0);
        each_weight(tagger, &mut |attribute, label, weight| {
            let place = place_of(attribute, hash(tagger.labels().name(label)), corrections);
            places.get_mut(place).into_iter().for_each(|sum| *sum += share * weight);
        });
    }

    /// The words that [`Adapted::new`] needs for a sentence of this length and this many names.
    pub fn words(tagger: &Tagger<'_>, length: usize, names: usize) -> usize {
        let trellis = tagger.trellis(length);
        memory::total([trellis.shape::<f32>(0).parts, trellis.labels, length, 1, names, names])
    }

    /// Scores `sentence` for a learner of this many weights, and keeps all that it needs in `words`.
    pub fn new(
        tagger: &Tagger<'_>,
        weights: usize,
        sentence: &Sentence<'_>,
        words: &'a mut [u32],
    ) -> Result<Self> {
        Self::build(tagger, weights, &[], sentence, words)
    }

    /// [`Adapted::new`] for a learner that began at `start`, whichever call wrote it.
    pub fn with_start(
        tagger: &Tagger<'_>,
        start: &[f32],
        sentence: &Sentence<'_>,
        words: &'a mut [u32],
    ) -> Result<Self> {
        Self::build(tagger, start.len(), start, sentence, words)
    }

    fn build(
        tagger: &Tagger<'_>,
        weights: usize,
        start: &[f32],
        sentence: &Sentence<'_>,
        mut words: &'a mut [u32],
    ) -> Result<Self> {
        // The words may hold an earlier sentence, which a failure must leave whole.
        ensure(weights > 1, Error::BadSetting)?;
        let needed = Self::words(tagger, tagger.check(sentence)?, sentence.names.count());
        ensure(needed <= words.len(), Error::ShortScratch)?;
        let trellis = tagger.trellis(sentence.length()?);
        let trained = tagger.score(sentence, trellis.grid(), &mut words)?;
        let (starts, values) =
            (words.carve(sentence.starts.len())?, words.carve(sentence.values.len())?);
        memory::copy(sentence.starts, starts);
        memory::copy(sentence.values, values);
        let tokens = Tokens { starts, attributes: hashes(sentence.names, &mut words)?, values };
        let labels = hashes(&tagger.labels(), &mut words)?;
        let chain = Self { trellis, corrections: weights - 1, tokens, labels, trained: &[] };
        // The learner's weights add its start back.
        for (row, scores) in
            rows_mut(trained, labels.len()).enumerate().filter(|_| !start.is_empty())
        {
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
        match row.checked_sub(self.trellis.length).and_then(|row| self.labels.get(row)) {
            // Flipped, to differ from an attribute that has the label's name.
            Some(&previous) => visit(!previous, 1.0),
            None => self.tokens.each(row, |attribute, value| visit(attribute as u32, value)),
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

/// Which of the corrections belongs to the attribute and the label that have these hashes.
#[inline(always)]
fn place_of(attribute: u32, label: u32, corrections: usize) -> usize {
    bucket_of(stir(stir(attribute) ^ label), corrections)
}

/// Visits each weight, with the hash of its attribute's name and the index of its label. For a pair
/// of labels, the hash is that of the first one's name, flipped.
fn each_weight(tagger: &Tagger<'_>, visit: &mut dyn FnMut(u32, usize, f32)) {
    let labels = tagger.labels();
    let pairs = (0..labels.count()).map(|first| (!hash(labels.name(first)), tagger.after(first)));
    for (source, weights) in pairs.chain(tagger.attributes().map(|(name, row)| (hash(name), row))) {
        weights.iter().for_each(|(label, weight)| visit(source, label, weight));
    }
}

fn hashes<'a>(names: &dyn Names, words: &mut &'a mut [u32]) -> Result<&'a [u32]> {
    let hashes = words.carve(names.count())?;
    hashes.iter_mut().enumerate().for_each(|(index, slot)| *slot = hash(names.name(index)));
    Ok(hashes)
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
        visit(self.corrections, score / TRUST);
    }

    /// The sums of [`Structure::features`] in their order, with each attribute stirred only once.
    fn score(&self, weights: &[f32], scores: &mut [f32]) {
        scores.fill(0.0);
        for (row, scores) in rows_mut(scores, self.labels.len()).enumerate() {
            self.each_source(row, |source, value| {
                for (score, &label) in scores.iter_mut().zip(self.labels) {
                    *score += at(weights, place_of(source, label, self.corrections)) * value;
                }
            });
        }
        let trust = at(weights, self.corrections);
        scores
            .iter_mut()
            .zip(self.trained)
            .for_each(|(sum, score)| *sum += trust * (score / TRUST));
    }
}

impl Example for Adapted<'_> {}
