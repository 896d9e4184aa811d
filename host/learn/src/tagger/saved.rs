//! A saved tagger, as the prior for further training.
//!
//! The saved tagger's training data are gone, so a Gaussian prior stands in for them. Its mean is
//! the saved weights, and its [standard deviation](Counts::deviation) is smaller for attributes
//! that were common. Any learner can use this prior through a change of variables: it starts at the
//! saved weights on its own scale, and sees each attribute's value multiplied by that deviation.

use super::corpus::number;
use super::counts::ByRow;
use super::{Corpus, MOST_LABELS, Recipe};
use crate::online;
use rankle::learn::LinearUpdate;
use rankle::store::Names;
use rankle::structure::Loss;
use rankle::structure::chain::{Counts, Tagger};
use rankle_data::{Error, Result};

/// If a pack has no counts, a row's count is estimated as at least this × (Σ abs(weight))², with the weights
/// in log odds.
const COUNT_PER_SQUARE: f64 = 10.0;

/// Stored counts are looked up by hash, so collisions may inflate up to this share of them.
const COLLISIONS: f64 = 0.05;

/// A saved tagger, with its labels and attributes numbered as in the corpus.
#[derive(Clone, Debug)]
pub(super) struct Saved {
    /// The non-zero `(row, label, weight in log odds)`, as `[attribute rows, previous-label rows]`.
    pub weights: [Vec<(u32, u16, f32)>; 2],
    /// How often each attribute and previous label occurred in the saved tagger's training data.
    pub counts: ByRow,
    /// Whether its weights are log odds, and the corpus seems to contain all of its training data.
    is_covered: bool,
}

/// A saved tagger as the prior of one learner.
#[derive(Clone, Copy, Debug)]
pub(super) struct Update<'a> {
    pub saved: &'a Saved,
    /// The score, on the learner's scale, of one unit of log odds.
    pub scale: f64,
    /// The largest fraction of the learnt change that is applied to a row of the saved tagger.
    pub share: f64,
}

impl<'a> Update<'a> {
    /// The prior for `recipe`. There is none without a saved tagger, or for a CRF whose corpus
    /// contains the saved tagger's data.
    ///
    /// The log loss weighs the new examples against the prior. The other losses go on until nearly
    /// every example is right, which overfits a small file. So they keep only a share of the change,
    /// which averages the new tagger with the saved one (as in Wortsman and others 2022).
    pub fn new(corpus: &'a Corpus, recipe: &Recipe<'_>) -> Option<Self> {
        let saved = corpus.saved.as_ref().filter(|saved| !(saved.is_covered && recipe.is_crf()))?;
        let (scale, share) = match (online::facts(recipe.learner.name()).linear, recipe.loss()) {
            (Some(LinearUpdate::Gradient), _) | (_, Some(Loss::Log)) => (1.0, 1.0),
            (Some(LinearUpdate::Bayesian), _) | (_, Some(Loss::Exp)) => (1.0, 0.6),
            // With a scale of 0.6, a perceptron step of 1 is 1 / 0.6 ≈ 1.7 in log odds.
            (Some(LinearUpdate::Perceptron), _) => (0.6, 0.5),
            // With a scale of 0.3, a margin of 1 is odds of exp(1 / 0.3), about 30 to 1.
            _ => (0.3, 0.6),
        };
        Some(Self { saved, scale, share })
    }

    /// The prior's standard deviation for each row.
    pub fn deviations(&self) -> ByRow {
        let deviation = |&count: &f64| f64::from(Counts::deviation(count.min(1e30) as f32));
        self.saved.counts.each_ref().map(|counts| counts.iter().map(deviation).collect())
    }

    /// The fraction of the learnt change that is applied to each row, given the row's `own` count
    /// in the new file.
    ///
    /// A new attribute gets 1. A new label's row affects every text, so it gets `share`. If `share`
    /// is below 1, a row of the saved tagger gets share × own / (own + min(saved count / 10, 2)).
    pub fn shares(&self, own: &ByRow) -> ByRow {
        [0, 1].map(|table| {
            let mut shares = vec![[1.0, self.share][table]; own[table].len()];
            for &(row, ..) in self.saved.weights[table].iter().filter(|_| self.share < 1.0) {
                let (own, saved) =
                    (own[table][row as usize], self.saved.counts[table][row as usize]);
                let doubt = (saved / 10.0).min(2.0);
                shares[row as usize] =
                    self.share * if doubt > 0.0 { own / (own + doubt) } else { 1.0 };
            }
            shares
        })
    }
}

impl Corpus {
    /// Makes `tagger` the starting point of training, and adds its labels and attributes to the
    /// corpus's.
    pub fn go_on_from(&mut self, tagger: &Tagger<'_>) -> Result<()> {
        let known = (self.labels.len(), self.names.len());
        let mut weights = self.take_in(tagger)?;
        let rows = weights[0].iter().map(|&(row, _, weight)| (row as usize, weight));
        let unit = tagger.counts().map_or_else(|| self.unit(rows), |counts| counts.unit);
        weights.iter_mut().flatten().for_each(|(.., weight)| *weight /= unit);

        let own = self.counts();
        let mut counts = own.each_ref().map(|own| vec![0.0; own.len()]);
        if let Some(stored) = tagger.counts() {
            let rows = counts.iter_mut().flatten().zip(self.sources());
            rows.for_each(|(count, source)| *count = stored.of(source).into());
        } else {
            let ratio = tagger.attributes().count() as f64 / known.1.max(1) as f64;
            counts = [0, 1].map(|table| estimated_counts(&weights[table], &own[table], ratio));
        }
        let rows = || counts.iter().flatten().zip(own.iter().flatten());
        let rarer = rows().filter(|&(&saved, &own)| (own as f32) < saved as f32).count();
        let is_covered = unit == 1.0
            && (self.labels.len(), self.names.len()) == known
            && rarer as f64 <= COLLISIONS * rows().filter(|row| *row.0 > 0.0).count() as f64;
        self.saved = Some(Saved { weights, counts, is_covered });
        self.check_size()
    }

    /// Numbers the labels and attributes of `tagger`, and returns its weights that are not zero.
    fn take_in(&mut self, tagger: &Tagger<'_>) -> Result<[Vec<(u32, u16, f32)>; 2]> {
        let text = |name| str::from_utf8(name).map_err(|_| rankle::Error::Corrupt);
        let (saved, mut labels) = (tagger.labels(), Vec::new());
        for label in 0..saved.count() {
            labels.push(number(&mut self.labels, text(saved.name(label))?) as u16);
        }
        if self.labels.len() > MOST_LABELS {
            let cause =
                format!("the file and the tagger have over {MOST_LABELS} labels between them");
            return Err(Error::input(cause, "check that they are for the same task"));
        }
        let mut tables = [Vec::new(), Vec::new()];
        let mut keep = |table: usize, row: u32, (label, weight): (usize, f32)| {
            tables[table].extend((weight != 0.0).then_some((row, labels[label], weight)));
        };
        for (name, weights) in tagger.attributes() {
            let row = number(&mut self.names, text(name)?);
            weights.iter().for_each(|weight| keep(0, row, weight));
        }
        for (previous, &row) in labels.iter().enumerate() {
            tagger.after(previous).iter().for_each(|weight| keep(1, row.into(), weight));
        }
        Ok(tables)
    }

    /// Whether `recipe` keeps a saved tagger as its prior, and does not fit the corpus alone.
    pub fn is_update(&self, recipe: &Recipe<'_>) -> bool {
        Update::new(self, recipe).is_some()
    }
}

/// The counts of a saved tagger that has none, from its `weights` and from the corpus's `own` counts.
///
/// It knows `ratio` times as many attributes as the corpus has. By Heaps' law, vocabulary grows as
/// about the square root of a text's length, so its data were about ratio² times as long.
fn estimated_counts(weights: &[(u32, u16, f32)], own: &[f64], ratio: f64) -> Vec<f64> {
    let mut sizes = vec![0.0; own.len()];
    weights.iter().for_each(|&(row, _, weight)| sizes[row as usize] += f64::from(weight.abs()));
    let count = |(&size, own): (&f64, &f64)| {
        // Subtract 1, since a single occurrence in a short text says little about a row's
        // frequency.
        let by_text = if size > 0.0 { (own - 1.0) * (ratio * ratio).max(1.0) } else { 0.0 };
        by_text.max(COUNT_PER_SQUARE * size * size)
    };
    sizes.iter().zip(own).map(count).collect()
}
