//! Every set of candidates that can survive some of the constraints, and the steps between them.

use super::MOST_STEPS;
use crate::analysis::ranking::rivals::{Part, Rivals, places};
use crate::analysis::survivors::{contenders, firsts};
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use rankle::Tableau;
use rankle::tableau::Marks;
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
    steps: Vec<Step>,
    /// Where the steps of each set begin, and where the last end.
    starts: Vec<usize>,
    winners: usize,
}

impl Paths {
    /// The paths of a tableau and, for each winner, the candidates that have its marks.
    pub(super) fn new(tableau: &Tableau<'_>) -> Option<(Self, Vec<Vec<usize>>)> {
        let groups = contenders(tableau);
        let rivals = Rivals::new(*tableau, firsts(&groups));
        let mut sets = IndexSet::with_hasher(FixedState::default());
        sets.insert(rivals.all());
        // The steps before the first set's are one for each constraint, as if they led to it.
        let first = |constraint| Step { constraint, to: 0 };
        let mut steps: Vec<Step> = (0..tableau.constraints()).map(first).collect();
        let (mut starts, mut parents) = (vec![0, steps.len()], vec![0]);
        let (mut alive, mut best) = (Vec::new(), Vec::new());
        let [mut budget, mut foreseen] = [MOST_STEPS; 2];
        while let Some(set) = sets.get_index(starts.len() - 2) {
            alive.clone_from(set);
            // Only what told the larger set apart can tell this one apart.
            let parent = parents[starts.len() - 2];
            for suspect in starts[parent]..starts[parent + 1] {
                let constraint = steps[suspect].constraint;
                if rivals.narrow(&alive, constraint, &mut best) {
                    budget = budget.checked_sub(size(&alive).div_ceil(64))?;
                    let to = sets.get_index_of(&best).unwrap_or(sets.len());
                    if to == sets.len() {
                        // Most tableaux that pass the budget are found out long before.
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
        let mut paths = Self { steps: Vec::new(), starts: vec![0], winners: groups.len() };
        for set in order {
            let own = &steps[starts[set + 1]..starts[set + 2]];
            paths.steps.extend(own.iter().map(|&step| Step { to: places[step.to], ..step }));
            paths.starts.push(paths.steps.len());
        }
        Some((paths, groups))
    }

    /// The steps out of a set.
    #[inline(always)]
    pub(super) fn from(&self, set: usize) -> &[Step] {
        &self.steps[self.starts[set]..self.starts[set + 1]]
    }

    pub(super) fn sets(&self) -> usize {
        self.starts.len() - 1
    }

    /// How many sets are no winners.
    pub(super) fn inner(&self) -> usize {
        self.sets() - self.winners
    }

    /// The constraints that play a part.
    pub(super) fn constraints(&self) -> impl Iterator<Item = usize> + '_ {
        self.from(0).iter().map(|step| step.constraint)
    }

    /// How many steps there are.
    pub(super) fn size(&self) -> usize {
        self.steps.len()
    }
}

/// On how many constraints the first two members of a set differ. Each leads out of it.
fn fewest_steps(tableau: &Tableau<'_>, rivals: &Rivals<'_>, set: &[Part]) -> usize {
    let mut rows = places(set).map(|place| tableau.row(rivals.candidates[place]));
    match (rows.next(), rows.next()) {
        (Some(Marks::Counts(one)), Some(Marks::Counts(other))) => {
            one.iter().zip(other).filter(|(a, b)| a != b).count()
        }
        _ => 0,
    }
}

fn size(set: &[Part]) -> usize {
    set.iter().map(|part| part.rows.count_ones() as usize).sum()
}
