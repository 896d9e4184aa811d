//! The exponentials of the weights of the pairs of labels, in a form whose cost follows their number.

use rankle::number::Real;
use rankle::structure::chain::Sparsity;

/// Weights that are further apart would let the mass of a path that matters underflow.
const WIDEST_SPREAD: f64 = 250.0;
/// Below this weight, rounding would swamp what is left of a pair's mass once a share is taken out.
const LEAST_WEIGHT: f64 = -10.0;

/// The mass of each pair of labels: the exponential of its weight less [`Links::top`].
///
/// A previous label gives all labels one share of its mass, which is that of a pair without a weight.
/// Its links correct that for the pairs that have one.
pub(super) struct Links {
    /// The highest weight, or zero.
    pub top: f64,
    /// For each previous label, its share and how many links it has.
    rows: Vec<(f64, usize)>,
    links: Vec<Link>,
    /// For each link whose pair has a weight, the entry of that weight and the pair's whole mass.
    entries: Vec<Option<(usize, f64)>>,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub label: usize,
    /// The mass of the pair, less the share.
    pub mass: f64,
}

impl Links {
    /// The links of these weights, unless they are too far apart.
    pub fn new(pairs: Sparsity<'_>, weights: &[f64]) -> Option<Self> {
        let top = weights.iter().copied().fold(0.0, f64::max);
        weights.iter().all(|weight| top - weight.min(0.0) < WIDEST_SPREAD).then_some(())?;
        let mut links = Self { top, rows: Vec::new(), links: Vec::new(), entries: Vec::new() };
        let unlisted = Real::exp(-top);
        for previous in 0..pairs.width {
            let listed = || pairs.each_in(previous);
            let has_share = listed().count() < pairs.width
                && listed().all(|(_, entry)| weights[entry] > LEAST_WEIGHT);
            let (share, before) = (if has_share { unlisted } else { 0.0 }, links.len());
            let mut next = 0;
            for (label, entry) in
                listed().map(|(label, at)| (label, Some(at))).chain([(pairs.width, None)])
            {
                for label in (next..label).filter(|_| !has_share) {
                    links.links.push(Link { label, mass: unlisted });
                    links.entries.push(None);
                }
                let Some(entry) = entry else { break };
                let mass = Real::exp(weights[entry] - top);
                links.links.push(Link { label, mass: mass - share });
                links.entries.push(Some((entry, mass)));
                next = label + 1;
            }
            links.rows.push((share, links.len() - before));
        }
        Some(links)
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// The share and the links of each previous label.
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = (f64, &[Link])> {
        let mut rest = self.links.as_slice();
        self.rows.iter().map(move |&(share, count)| (share, rest.split_off(..count).unwrap_or(&[])))
    }

    /// Adds how often each pair is expected, given for each link the products of the mass before it
    /// and the mass after it.
    pub fn add_expected(&self, products: impl Iterator<Item = f64>, expected: &mut [f64]) {
        for (entry, product) in self.entries.iter().zip(products) {
            entry.inspect(|&(entry, mass)| expected[entry] += mass * product);
        }
    }
}
