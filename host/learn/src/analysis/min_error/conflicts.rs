//! A lower bound on the errors, by a fractional packing of conflicts: sets of forms that no ranking
//! gets all right.

use super::problem::{Problem, places};
use rankle::bits;
use rankle_data::Order;
use rankle_data::Watcher;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Conflicts (sets of forms that no ranking gets all right), each with an amount. The amounts of a form's
/// conflicts sum to at most its weight, so Σ amounts is a lower bound on any ranking's errors.
pub(super) struct Conflicts {
    /// For each conflict, the weight that it takes from each of its forms and adds to the lower bound.
    pub amounts: Vec<f64>,
    /// For each form, the indices in `amounts` of the conflicts that contain it.
    pub of_form: Vec<Vec<usize>>,
}

/// Greedily packs conflicts around each form that `order` gets wrong, for about `effort` steps or
/// until `watcher` cancels.
pub(super) fn pack(
    problem: &Problem,
    order: &[usize],
    effort: u64,
    watcher: Watcher<'_>,
) -> Conflicts {
    let (places, forms) = (places(order), &problem.forms);
    // A form with several parses can be right without any given pair, so it joins no conflict.
    let mut left: Vec<f64> =
        forms.iter().map(|form| if form.parses.len() == 1 { form.weight } else { 0.0 }).collect();
    let mut conflicts = Conflicts { amounts: Vec::new(), of_form: vec![Vec::new(); forms.len()] };
    let broken: Vec<usize> =
        (0..problem.owners.len()).filter(|&pair| !problem.holds(pair, &places)).collect();
    let mut is_wrong = vec![false; forms.len()];
    broken.iter().for_each(|&pair| is_wrong[problem.owners[pair].0] = true);
    let mut finder = Finder::new(problem);

    // First pack conflicts with only one form that `order` gets wrong: they tighten the bound most.
    for alone in [true, false] {
        for &pair in &broken {
            let own = problem.owners[pair].0;
            while left[own] > 0.0 && finder.steps < effort && !watcher.is_cancelled() {
                let usable =
                    |form: usize| left[form] > 0.0 && (form == own || !(alone && is_wrong[form]));
                let Some(members) = finder.conflict_around(pair, usable) else { break };
                let amount = members.iter().map(|&form| left[form]).fold(f64::INFINITY, f64::min);
                for form in members {
                    left[form] -= amount;
                    conflicts.of_form[form].push(conflicts.amounts.len());
                }
                conflicts.amounts.push(amount);
            }
        }
    }
    conflicts
}

struct Finder<'a> {
    problem: &'a Problem,
    /// For each constraint, the pairs in which it prefers the winner.
    supported: Vec<Vec<usize>>,
    /// For each pair, how many constraints prefer the winner.
    support: Vec<u32>,
    steps: u64,
}

impl<'a> Finder<'a> {
    fn new(problem: &'a Problem) -> Self {
        let count = |pair: usize| bits::members(problem.pair(pair).for_winner).count() as u32;
        let support = (0..problem.owners.len()).map(count).collect();
        Self { problem, supported: problem.index(|pair| pair.for_winner), support, steps: 0 }
    }

    /// A small set of `usable` forms that cannot all be right, including that of the pair `goal`.
    ///
    /// Suppose that `goal` holds, and let T be its highest W. Then its Ls lie below T, and so do
    /// the Ls of any pair whose Ws all lie below T. If this reaches all the Ws of `goal`, then T
    /// lies below itself, a contradiction. A short derivation is found by Knuth's (1977)
    /// generalisation of Dijkstra's algorithm.
    fn conflict_around(
        &mut self,
        goal: usize,
        usable: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        let problem = self.problem;
        let (mut missing, mut costs) = (self.support.clone(), vec![0u64; self.support.len()]);
        let mut reasons: Vec<Option<usize>> = vec![None; problem.constraints];
        let mut ready = BinaryHeap::from([Reverse((0, goal))]);
        self.steps += missing.len() as u64 / 4;
        while missing[goal] > 0 {
            let Reverse((cost, pair)) = ready.pop()?;
            self.steps += 32;
            for constraint in bits::members(problem.pair(pair).for_loser) {
                if reasons[constraint].is_some() {
                    continue;
                }
                reasons[constraint] = Some(pair);
                self.steps += self.supported[constraint].len() as u64;
                for &next in &self.supported[constraint] {
                    missing[next] -= 1;
                    costs[next] = costs[next].saturating_add(cost);
                    if missing[next] == 0 && usable(problem.owners[next].0) {
                        ready.push(Reverse((costs[next].saturating_add(1), next)));
                    }
                }
            }
        }
        let (mut forms, mut open) = (Vec::new(), vec![goal]);
        while let Some(pair) = open.pop() {
            forms.push(problem.owners[pair].0);
            let support = bits::members(problem.pair(pair).for_winner);
            open.extend(support.filter_map(|constraint| reasons[constraint].take()));
        }
        forms.order();
        forms.dedup();
        Some(forms)
    }
}
