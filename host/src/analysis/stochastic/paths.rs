//! Every set of candidates that can survive some of the constraints, and the steps between them.

use super::MOST_STEPS;
use crate::analysis::survivors::{contenders, narrow};
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use rankle::Tableau;
use std::cmp::Reverse;

/// A constraint that tells some survivors apart, and the set that it leaves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub(super) constraint: usize,
    pub(super) to: usize,
}

/// The sets of survivors, largest first, so that every step leads to a later one. The last are the
/// winners, one to a set, and have no steps.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Paths {
    pub(super) steps: Vec<Vec<Step>>,
    pub(super) winners: usize,
}

impl Paths {
    /// The paths of a tableau and, for each winner, the candidates that have its marks.
    pub(super) fn new(tableau: &Tableau<'_>) -> Option<(Self, Vec<Vec<usize>>)> {
        let groups = contenders(tableau);
        let mut sets = IndexSet::with_hasher(FixedState::default());
        sets.insert(groups.iter().map(|group| group[0]).collect::<Vec<_>>());
        let (mut steps, mut best) = (Vec::<Vec<Step>>::new(), Vec::new());
        let mut parents = vec![None];
        let mut budget = MOST_STEPS;
        while let Some(alive) = sets.get_index(steps.len()).cloned() {
            // Only what told the larger set apart can tell this one apart.
            let suspects: Vec<usize> = match parents[steps.len()] {
                Some::<usize>(parent) => steps[parent].iter().map(|step| step.constraint).collect(),
                None => (0..tableau.constraints()).collect(),
            };
            let mut onward = Vec::new();
            for constraint in suspects {
                if narrow(tableau, &alive, constraint, &mut best) {
                    budget = budget.checked_sub(alive.len().div_ceil(64))?;
                    let to = sets.get_index_of(&best).unwrap_or_else(|| {
                        parents.push(Some(steps.len()));
                        sets.insert_full(best.clone()).0
                    });
                    onward.push(Step { constraint, to });
                }
            }
            steps.push(onward);
        }

        let mut order: Vec<usize> = (0..sets.len()).collect();
        order.sort_by_key(|&set| (Reverse(sets[set].len()), sets[set][0]));
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &set)| places[set] = place);
        steps.iter_mut().flatten().for_each(|step| step.to = places[step.to]);
        let steps = order.iter().map(|&set| std::mem::take(&mut steps[set])).collect();
        Some((Self { steps, winners: groups.len() }, groups))
    }

    /// The constraints that play a part.
    pub(super) fn constraints(&self) -> impl Iterator<Item = usize> + '_ {
        self.steps[0].iter().map(|step| step.constraint)
    }

    /// How many steps there are.
    pub(super) fn size(&self) -> usize {
        self.steps.iter().map(Vec::len).sum()
    }
}
