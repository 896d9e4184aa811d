//! The graph of OT evaluation: a node for each set of candidates that can survive some constraints,
//! and an edge for each constraint that narrows a set.

use super::MOST_STEPS;
use crate::analysis::ranking::bit_slices::{BitSlices, BlockMask, places};
use crate::analysis::survivors::{contenders, firsts};
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use rankle::Tableau;
use rankle::tableau::Marks;
use std::cmp::Reverse;

/// An edge: a constraint that eliminates some survivors, and the index of the set that remains.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub(super) constraint: usize,
    pub(super) to: usize,
}

/// The sets of survivors in topological order, largest first. The last `winners` sets each hold one
/// contender, and have no steps.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct SurvivorGraph {
    steps: Vec<Step>,
    /// The steps out of set i are `steps[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    winners: usize,
}

impl SurvivorGraph {
    /// The graph of `tableau`, and for each winner the candidates that have its marks. `None` if it
    /// would pass [`MOST_STEPS`].
    pub(super) fn new(tableau: &Tableau<'_>) -> Option<(Self, Vec<Vec<usize>>)> {
        let groups = contenders(tableau);
        let rivals = BitSlices::new(*tableau, firsts(&groups));
        let mut sets = IndexSet::with_hasher(FixedState::default());
        sets.insert(rivals.all());
        // Give the first set a dummy parent with one step for each constraint, so that all
        // constraints are tried on it.
        let first = |constraint| Step { constraint, to: 0 };
        let mut steps: Vec<Step> = (0..tableau.constraints()).map(first).collect();
        let (mut starts, mut parents) = (vec![0, steps.len()], vec![0]);
        let (mut alive, mut best) = (Vec::new(), Vec::new());
        let [mut budget, mut foreseen] = [MOST_STEPS; 2];
        while let Some(set) = sets.get_index(starts.len() - 2) {
            alive.clone_from(set);
            // Only a constraint that narrowed the parent set can narrow this subset of it.
            let parent = parents[starts.len() - 2];
            for suspect in starts[parent]..starts[parent + 1] {
                let constraint = steps[suspect].constraint;
                if rivals.narrow(&alive, constraint, &mut best) {
                    budget = budget.checked_sub(size(&alive).div_ceil(64))?;
                    let to = sets.get_index_of(&best).unwrap_or(sets.len());
                    if to == sets.len() {
                        // Charge a lower bound on the new set's edges in advance, to give up early.
                        foreseen = foreseen.checked_sub(fewest_steps(tableau, &rivals, &best))?;
                        parents.push(starts.len() - 1);
                        sets.insert(best.clone());
                    }
                    steps.push(Step { constraint, to });
                }
            }
            starts.push(steps.len());
        }

        let mut order: Vec<usize> = (0..sets.len()).collect();
        order.sort_by_cached_key(|&set| (Reverse(size(&sets[set])), places(&sets[set]).next()));
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &set)| places[set] = place);
        let mut graph = Self { steps: Vec::new(), starts: vec![0], winners: groups.len() };
        for set in order {
            let own = &steps[starts[set + 1]..starts[set + 2]];
            graph.steps.extend(own.iter().map(|&step| Step { to: places[step.to], ..step }));
            graph.starts.push(graph.steps.len());
        }
        Some((graph, groups))
    }

    /// The edges that leave the set of survivors with index `set`.
    #[inline(always)]
    pub(super) fn from(&self, set: usize) -> &[Step] {
        &self.steps[self.starts[set]..self.starts[set + 1]]
    }

    pub(super) fn sets(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of sets that are not yet a single winner.
    pub(super) fn inner(&self) -> usize {
        self.sets() - self.winners
    }

    /// The constraints that distinguish any contenders.
    pub(super) fn constraints(&self) -> impl Iterator<Item = usize> + '_ {
        self.from(0).iter().map(|step| step.constraint)
    }

    /// The number of edges ([`Step`]s) in the graph.
    pub(super) fn size(&self) -> usize {
        self.steps.len()
    }
}

/// A lower bound on the steps out of `set`: the number of constraints on which its first two
/// members differ. It is 0 for real-valued marks.
fn fewest_steps(tableau: &Tableau<'_>, rivals: &BitSlices<'_>, set: &[BlockMask]) -> usize {
    let mut rows = places(set).map(|place| tableau.row(rivals.candidates[place]));
    match (rows.next(), rows.next()) {
        (Some(Marks::Counts(one)), Some(Marks::Counts(other))) => {
            one.iter().zip(other).filter(|(a, b)| a != b).count()
        }
        _ => 0,
    }
}

fn size(set: &[BlockMask]) -> usize {
    set.iter().map(|part| part.rows.count_ones() as usize).sum()
}
