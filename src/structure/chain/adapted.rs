//! Adapting a tagger that stays in flash: a learner in RAM holds only corrections to its scores.

use super::{Chain, Sentence, Tagger, Tokens, Trellis};
use crate::Result;
use crate::error::ensure;
use crate::structure::{Cost, Example, Shape, Structure};
use crate::words::{self, Carve};

/// The starting weight of the tagger's own scores, whose features are smaller by as much. Steps of
/// ordinary size leave so large a weight all but fixed, and the model is linear like any other.
const TRUST: f32 = 65_536.0;

/// A sentence as an example for any learner of weights.
///
/// Attributes share a chosen number of rows of corrections by the hash of their names, so the RAM
/// does not grow with the tagger, and attributes that it has never seen are learnt too. The last
/// weight is that of the tagger's own scores, so the learner must begin at [`Adapted::start`].
#[derive(Clone, Copy, Debug)]
pub struct Adapted<'a> {
    chain: Chain<'a>,
    /// The tagger's score for each part.
    trained: &'a [f32],
}

impl<'a> Adapted<'a> {
    /// How many weights a learner has that adapts `tagger` in this many rows.
    pub fn weights(tagger: &Tagger<'_>, rows: usize) -> usize {
        tagger.trellis(1).shape::<f32>(rows).weights.saturating_add(1)
    }

    /// Writes the weights under which a learner agrees with the tagger.
    pub fn start(weights: &mut [f32]) {
        weights.fill(0.0);
        weights.last_mut().into_iter().for_each(|weight| *weight = TRUST);
    }

    /// The words that [`Adapted::new`] needs for a sentence of this length and this many names.
    pub fn words(tagger: &Tagger<'_>, length: usize, names: usize) -> usize {
        words::total([tagger.trellis(length).shape::<f32>(0).parts, length, 1, names, names])
    }

    /// Scores `sentence` and keeps all that it needs of it in `words`.
    pub fn new(
        tagger: &Tagger<'_>,
        rows: usize,
        sentence: &Sentence<'_>,
        mut words: &'a mut [u32],
    ) -> Result<Self> {
        ensure(rows > 0, crate::Error::BadSetting)?;
        let (trellis, trained) = tagger.score(sentence, &mut words)?;
        let starts = words.carve(sentence.starts.len())?;
        let attributes = words.carve::<u32>(sentence.names.count())?;
        let values = words.carve(sentence.values.len())?;
        words::copy(sentence.starts, starts);
        words::copy(sentence.values, values);
        for (index, row) in attributes.iter_mut().enumerate() {
            *row = Tagger::bucket(sentence.names.name(index), rows) as u32;
        }
        let chain = Chain::new(trellis.labels, rows, Tokens { starts, attributes, values })?;
        Ok(Self { chain, trained })
    }

    /// Its positions and labels.
    pub const fn trellis(&self) -> Trellis {
        self.chain.trellis()
    }
}

impl Structure for Adapted<'_> {
    fn shape(&self) -> Shape {
        let shape = self.chain.shape();
        Shape { weights: shape.weights.saturating_add(1), ..shape }
    }

    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, f32)) {
        self.chain.features(part, visit);
        if let Some(score) = self.trained.get(part) {
            visit(self.chain.shape().weights, score / TRUST);
        }
    }

    fn score(&self, weights: &[f32], scores: &mut [f32]) {
        self.chain.score(weights, scores);
        let trust = weights.last().map_or(0.0, |weight| weight / TRUST);
        scores.iter_mut().zip(self.trained).for_each(|(score, trained)| *score += trust * trained);
    }

    fn check(&self, output: &[u32]) -> Result<()> {
        self.chain.check(output)
    }

    fn costs(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [f32]) -> Result<()> {
        self.chain.costs(gold, cost, costs)
    }

    fn best(&self, scores: &[f32], output: &mut [u32], scratch: &mut [u32]) -> Result<usize> {
        self.chain.best(scores, output, scratch)
    }

    fn k_best(
        &self,
        scores: &[f32],
        outputs: &mut [u32],
        lengths: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        self.chain.k_best(scores, outputs, lengths, scratch)
    }

    fn expect(&self, scores: &[f32], amounts: &mut [f32], scratch: &mut [u32]) -> Result<f32> {
        self.chain.expect(scores, amounts, scratch)
    }

    fn slack_best(
        &self,
        scores: &[f32],
        costs: &[f32],
        gold: &[u32],
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        self.chain.slack_best(scores, costs, gold, output, scratch)
    }
}

impl Example for Adapted<'_> {}
