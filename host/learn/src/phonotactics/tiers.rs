//! Finding tiers (Gouskova and Gallagher 2020): if X is seldom followed by Y at a distance, a class that holds both is
//! worth trying as a tier.

use super::classes::{ANY, Class};
use super::propose::{Samples, Trigrams};
use rankle_data::Order;
use std::collections::BTreeSet;

/// Two tables of distant pairs are searched: with one segment between, and with up to this many. The first shows a
/// restriction that other segments can block, and the second one that holds however far apart the two are.
const MOST_BETWEEN: usize = 8;
/// From each table, this many pairs of classes suggest tiers.
const PAIRS: usize = 4;
/// Each pair suggests this many of the smallest classes that hold it, and the one with the fewest features.
const SMALLEST: usize = 2;

/// Classes that are not `known`, and that hold a distant pair of classes whose merit is above `least`.
pub(super) fn suggested(
    classes: &[Class],
    known: &BTreeSet<usize>,
    samples: Samples<'_>,
    least: f32,
) -> BTreeSet<usize> {
    let mut tiers = BTreeSet::new();
    for most_between in [1, MOST_BETWEEN] {
        let mut table = Trigrams::of_distant_pairs(classes, most_between, samples);
        for pair in (0..PAIRS).map_while(|_| table.propose(false, least)) {
            let holds = |&tier: &usize| {
                let mut members = pair.constraint.used().flat_map(|class| &classes[class].members);
                members.all(|member| classes[tier].members.binary_search(member).is_ok())
            };
            let mut holding = Vec::from_iter((ANY + 1..classes.len()).filter(holds));
            holding.order_by_key(|&tier| classes[tier].members.len());
            tiers.extend(holding.iter().take(SMALLEST));
            tiers.extend(holding.iter().min_by_key(|&&tier| classes[tier].size()));
        }
    }
    &tiers - known
}
