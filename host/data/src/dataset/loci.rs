//! Where the candidates of a tableau violate a directional constraint.

use crate::Order;

/// The marks of one directional constraint in one tableau, as positions of the input.
///
/// Of two candidates, the better has fewer marks at the first position where they differ. The tableau holds each
/// candidate's *rank* in that order, from 0 for no marks, so every analysis of rankings works on it unchanged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loci {
    /// The index of the constraint.
    pub constraint: usize,
    /// For each rank, the positions of the marks in the direction of evaluation.
    pub positions: Vec<Vec<u16>>,
    /// The rank of each candidate.
    pub(super) ranks: Vec<usize>,
}

impl Loci {
    /// Ranks the candidates by `positions`, which has each one's marks in any order.
    pub(crate) fn new(
        constraint: usize,
        is_from_right: bool,
        mut positions: Vec<Vec<u16>>,
    ) -> Self {
        // A mark is the worse the earlier it is met. With the worst first, lists of marks compare lexicographically.
        let gravity = |&position: &u16| if is_from_right { position } else { !position };
        positions
            .iter_mut()
            .for_each(|own| own.sort_unstable_by_key(|position| !gravity(position)));
        let compare = |one: &Vec<u16>, other: &Vec<u16>| {
            one.iter().map(gravity).cmp(other.iter().map(gravity))
        };
        let mut distinct = [positions.as_slice(), &[Vec::new()]].concat();
        distinct.order_by(compare);
        distinct.dedup();
        let rank = |own| distinct.partition_point(|other| compare(other, own).is_lt());
        Self { constraint, ranks: positions.iter().map(rank).collect(), positions: distinct }
    }
}
