//! The section of a tagger's pack that further training needs: how often each attribute occurred,
//! and the scale of the weights.

use super::Corpus;
use rankle::structure::chain::{Counts, Source};
use rankle_data::Order;
use rankle_data::pack::written;

/// The typical spread of a calibrated tagger's scores, in log odds. See [`Corpus::unit`].
const SPREAD: f64 = 4.0;

/// A number for each row of weights: first for the attributes, then for the previous labels.
pub(super) type ByRow = [Vec<f64>; 2];

impl Corpus {
    /// How often each row occurs: Σ sequence weight × value².
    pub(super) fn counts(&self) -> ByRow {
        let (mut attributes, mut labels) =
            (vec![0.0; self.names.len()], vec![0.0; self.labels.len()]);
        for span in &self.spans {
            for token in (span.first_token as usize..).take(span.length as usize) {
                for (attribute, value) in self.valued_at(token) {
                    attributes[attribute] += span.weight * value * value;
                }
            }
            for &[previous, _] in self.tags(span).array_windows() {
                labels[previous as usize] += span.weight;
            }
        }
        [attributes, labels]
    }

    /// The [`Source`] of each row of weights: all the attributes, and then all the previous labels.
    pub(super) fn sources(&self) -> impl Iterator<Item = Source<'_>> {
        let attributes = self.names.iter().map(|name| Source::Attribute(name.as_bytes()));
        attributes.chain(self.labels.iter().map(|name| Source::PreviousLabel(name.as_bytes())))
    }

    /// Estimates the score that equals one unit of log odds. `weights` yields the tagger's weights,
    /// each with its attribute.
    ///
    /// A score sums about A terms t = weight × value, so it spreads by about √A times their size,
    /// which is taken as Σ|t|³ / Σt² so that the large terms count most. Learners' scales differ by a
    /// factor of 40, but once any is calibrated on held-out text, that spread is near [`SPREAD`].
    pub(super) fn unit(&self, weights: impl Iterator<Item = (usize, f32)>) -> f32 {
        let magnitudes = self.magnitudes();
        let terms = weights.map(|(row, weight)| magnitudes[row] * f64::from(weight.abs()));
        let add = |(cubes, squares), term: f64| (cubes + term * term * term, squares + term * term);
        let (cubes, squares) = terms.fold((0.0, 0.0), add);
        let per_token = self.occurrences() as f64 / self.tokens() as f64;
        let unit = per_token.sqrt() * cubes / squares / SPREAD;
        Some(unit as f32).filter(|unit| unit.is_normal()).unwrap_or(1.0)
    }

    /// The root mean square of each attribute's values, or 1 where it has none.
    fn magnitudes(&self) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.names.len()];
        for token in (0..self.tokens()).filter(|_| !self.values.is_empty()) {
            for (attribute, value) in self.valued_at(token) {
                sums[attribute] = (sums[attribute].0 + value * value, sums[attribute].1 + 1.0);
            }
        }
        let root = |(squares, uses): (f64, f64)| (squares / uses).sqrt();
        sums.into_iter().map(|sum| if sum.0 > 0.0 { root(sum) } else { 1.0 }).collect()
    }
}

/// The bytes of the [`Counts`] section, which keeps only the `most` largest of `counts`.
pub(super) fn section(corpus: &Corpus, counts: &ByRow, unit: f32, most: usize) -> Vec<u8> {
    let counts = counts.iter().flatten().map(|&count| count as f32);
    let mut rows: Vec<_> =
        corpus.sources().zip(counts).filter(|&(_, count)| count >= Counts::LEAST).collect();
    rows.order_descending(|one| one.1);
    let mut entries: Vec<u32> =
        rows.into_iter().take(most).map(|(source, count)| Counts::entry(source, count)).collect();
    entries.order();
    written(|writer| {
        writer.word(unit.to_bits());
        entries.iter().for_each(|&entry| writer.word(entry));
    })
}
