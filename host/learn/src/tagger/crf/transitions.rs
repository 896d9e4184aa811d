//! The transition potentials of a chain, stored so that a step of forward-backward costs time in
//! the number of weighted label pairs, and not in labels².

use rankle::number::Real;
use rankle::structure::chain::Sparsity;

/// The widest range of transition weights. Beyond it, a probable path's potential could underflow.
const WIDEST_SPREAD: f64 = 250.0;
/// A row with a weight below this is stored in full, since `potential − share` would lose that
/// potential to cancellation.
const LEAST_WEIGHT: f64 = -10.0;

/// The potential (`mass`) of each pair of labels: exp(weight − [`Transitions::top`]).
///
/// Each row is a constant `share`, the potential of a pair without a weight, plus a sparse
/// correction for each pair that has a weight. A row with a share of 0 lists all its pairs.
pub(super) struct Transitions {
    /// max(0, the highest transition weight). It is subtracted before `exp`, to prevent overflow.
    pub top: f64,
    /// For each previous label, its share and its number of entries in `transitions`.
    rows: Vec<(f64, usize)>,
    transitions: Vec<Transition>,
    /// For each of `transitions` that has a weight: the weight's index, and the full potential.
    entries: Vec<Option<(usize, f64)>>,
}

#[derive(Clone, Copy)]
pub(super) struct Transition {
    pub label: usize,
    /// The potential of this pair of labels, minus the row's `share` (its default potential).
    pub mass: f64,
}

impl Transitions {
    /// The potentials of `weights`, or `None` if their range exceeds [`WIDEST_SPREAD`].
    pub fn new(pairs: Sparsity<'_>, weights: &[f64]) -> Option<Self> {
        let top = weights.iter().copied().fold(0.0, f64::max);
        weights.iter().all(|weight| top - weight.min(0.0) < WIDEST_SPREAD).then_some(())?;
        let mut transitions =
            Self { top, rows: Vec::new(), transitions: Vec::new(), entries: Vec::new() };
        let unlisted = Real::exp(-top);
        for previous in 0..pairs.width {
            let listed = || pairs.each_in(previous);
            let has_share = listed().count() < pairs.width
                && listed().all(|(_, entry)| weights[entry] > LEAST_WEIGHT);
            let (share, before) = (if has_share { unlisted } else { 0.0 }, transitions.len());
            let mut next = 0;
            for (label, entry) in
                listed().map(|(label, at)| (label, Some(at))).chain([(pairs.width, None)])
            {
                for label in (next..label).filter(|_| !has_share) {
                    transitions.transitions.push(Transition { label, mass: unlisted });
                    transitions.entries.push(None);
                }
                let Some(entry) = entry else { break };
                let mass = Real::exp(weights[entry] - top);
                transitions.transitions.push(Transition { label, mass: mass - share });
                transitions.entries.push(Some((entry, mass)));
                next = label + 1;
            }
            transitions.rows.push((share, transitions.len() - before));
        }
        Some(transitions)
    }

    pub fn len(&self) -> usize {
        self.transitions.len()
    }

    /// The share and the listed transitions of each previous label.
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = (f64, &[Transition])> {
        let mut rest = self.transitions.as_slice();
        self.rows.iter().map(move |&(share, count)| (share, rest.split_off(..count).unwrap_or(&[])))
    }

    /// Adds each pair's expected count to `expected`: its potential times its entry of `products`,
    /// which is Σ α(previous) · β(next).
    pub fn add_expected(&self, products: impl Iterator<Item = f64>, expected: &mut [f64]) {
        for (entry, product) in self.entries.iter().zip(products) {
            entry.inspect(|&(entry, mass)| expected[entry] += mass * product);
        }
    }
}
