//! Branch and bound over prefixes: the highest few constraints of a ranking.
//!
//! A prefix's future depends only on which pairs it leaves undecided (open). So prefixes with the
//! same open pairs are one node, and only the one with the fewest errors is expanded. If each form
//! has one rival, there is at most one node for each subset of the constraints.

use super::conflicts::Conflicts;
use super::problem::Problem;
use crate::analysis::ranking::conditions::set_of;
use foldhash::HashMap;
use foldhash::quality::FixedState;
use rankle::bits;
use rankle_data::{Result, Watcher};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;
use std::ops::Range;

/// The steps charged for storing a node. With the default effort, the nodes then fit in 400 MB.
const NODE_STEPS: u64 = 500;

/// The highest constraints of a ranking, and what they decide.
#[derive(Clone)]
struct Prefix {
    order: Vec<usize>,
    /// The bit set of the undecided pairs, without those of lost parses and of forms already right.
    open: Vec<u32>,
    /// The bit set of the [`Conflicts`] that have no wrong form yet.
    intact: Vec<u32>,
    errors: f64,
    /// The sum of the amounts of the `intact` conflicts: a lower bound on the further errors.
    errors_ahead: f64,
}

struct Ranker<'a> {
    problem: &'a Problem,
    conflicts: &'a Conflicts,
    /// For each constraint, two bit sets of pairs: `[where it prefers the winner, where the loser]`.
    sides: Vec<[Vec<u32>; 2]>,
    /// The bit set of the pairs that belong to forms with several parses.
    ambiguous: Vec<u32>,
    steps: u64,
}

impl<'a> Ranker<'a> {
    fn new(problem: &'a Problem, conflicts: &'a Conflicts) -> Self {
        let pairs = problem.owners.len();
        let sides = problem
            .index(|pair| pair.for_winner)
            .into_iter()
            .zip(problem.index(|pair| pair.for_loser));
        let sides = sides.map(|(winner, loser)| [set_of(pairs, winner), set_of(pairs, loser)]);
        let ambiguous = problem.forms.iter().filter(|form| form.parses.len() > 1);
        let ambiguous = set_of(pairs, ambiguous.flat_map(|form| form.pairs()));
        Self { problem, conflicts, sides: sides.collect(), ambiguous, steps: 0 }
    }

    fn root(&self) -> Prefix {
        let all = |len: usize| set_of(len, 0..len);
        let (pairs, amounts) = (self.problem.owners.len(), &self.conflicts.amounts);
        let errors_ahead = amounts.iter().sum();
        Prefix {
            order: Vec::new(),
            open: all(pairs),
            intact: all(amounts.len()),
            errors: 0.0,
            errors_ahead,
        }
    }

    /// Whether `constraint` prefers the winner (`side` 0) or the loser (`side` 1) of an open pair.
    fn prefers(&mut self, prefix: &Prefix, constraint: usize, side: usize) -> bool {
        self.steps += prefix.open.len() as u64 / 4 + 1;
        bits::intersect(&self.sides[constraint][side], &prefix.open)
    }

    /// Appends `constraint` to `prefix`. Returns false, leaving `prefix` unusable, as soon as its
    /// lower bound on the errors reaches `limit`.
    fn place(&mut self, prefix: &mut Prefix, constraint: usize, limit: f64) -> bool {
        let ([for_winner, for_loser], forms) = (&self.sides[constraint], &self.problem.forms);
        let close =
            |open: &mut [u32], pairs: Range<usize>| pairs.for_each(|pair| bits::remove(open, pair));
        let is_closed =
            |open: &[u32], mut pairs: Range<usize>| !pairs.any(|pair| bits::contains(open, pair));
        self.steps += prefix.open.len() as u64;
        for (word, lost) in for_loser.iter().enumerate() {
            while let Some(bit) = (prefix.open[word] & lost).checked_ilog2() {
                let (form, parse) = self.problem.owners[word * 32 + bit as usize];
                self.steps += 4 + forms[form].pairs().len() as u64;
                close(&mut prefix.open, forms[form].parses[parse].clone());
                if is_closed(&prefix.open, forms[form].pairs()) {
                    prefix.errors += forms[form].weight;
                    for &conflict in &self.conflicts.of_form[form] {
                        if bits::contains(&prefix.intact, conflict) {
                            bits::remove(&mut prefix.intact, conflict);
                            prefix.errors_ahead -= self.conflicts.amounts[conflict];
                        }
                    }
                    if prefix.errors + prefix.errors_ahead >= limit {
                        return false;
                    }
                }
            }
        }
        // A form is right once one parse wins all its pairs, so close its other parses too.
        for (word, (won, ambiguous)) in for_winner.iter().zip(&self.ambiguous).enumerate() {
            while let Some(bit) = (prefix.open[word] & won & ambiguous).checked_ilog2() {
                let (form, parse) = self.problem.owners[word * 32 + bit as usize];
                self.steps += 4;
                prefix.open[word] ^= 1 << bit;
                if is_closed(&prefix.open, forms[form].parses[parse].clone()) {
                    close(&mut prefix.open, forms[form].pairs());
                }
            }
        }
        bits::subtract(&mut prefix.open, for_winner);
        prefix.order.push(constraint);
        true
    }

    /// Appends every constraint that prefers only winners of open pairs, as in Constraint Demotion.
    /// Returns the constraints to branch on: those that prefer both a winner and a loser.
    fn settle(&mut self, prefix: &mut Prefix) -> Vec<usize> {
        let mut choices: Vec<usize> = (0..self.problem.constraints).collect();
        loop {
            let placed = prefix.order.len();
            choices.retain(|&constraint| {
                self.prefers(prefix, constraint, 0)
                    && (self.prefers(prefix, constraint, 1)
                        || !self.place(prefix, constraint, f64::INFINITY))
            });
            if prefix.order.len() == placed {
                return choices;
            }
        }
    }

    /// The order of `prefix`, followed by the constraints that it lacks.
    fn complete(&self, prefix: Prefix) -> Vec<usize> {
        let (mut order, constraints) = (prefix.order, self.problem.constraints);
        let placed = set_of(constraints, order.iter().copied());
        order.extend((0..constraints).filter(|&constraint| !bits::contains(&placed, constraint)));
        order
    }
}

/// A greedy ranking: it always places the constraint with the lowest ratio of weight lost to weight
/// won among the open pairs.
pub(super) fn greedy(problem: &Problem, watcher: Watcher<'_>) -> Result<Vec<usize>> {
    let none = Conflicts { amounts: Vec::new(), of_form: vec![Vec::new(); problem.forms.len()] };
    let mut ranker = Ranker::new(problem, &none);
    let mut prefix = ranker.root();
    loop {
        watcher.check()?;
        let risks = ranker.settle(&mut prefix).into_iter().map(|constraint| {
            let [good, harm] = ranker.sides[constraint].each_ref().map(|side| {
                let open: Vec<u32> = side.iter().zip(&prefix.open).map(|(a, b)| a & b).collect();
                let weight = |pair: usize| problem.forms[problem.owners[pair].0].weight;
                bits::members(&open).map(weight).sum::<f64>()
            });
            let given = bits::members(&ranker.sides[constraint][1])
                .any(|pair| problem.given.contains(&pair) && bits::contains(&prefix.open, pair));
            (if given { f64::INFINITY } else { harm / good }, constraint)
        });
        let Some((_, next)) = risks.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Ok(ranker.complete(prefix));
        };
        ranker.place(&mut prefix, next, f64::INFINITY);
    }
}

/// Best-first search for a ranking with fewer errors than `first`, in about `effort` steps. Returns
/// the best ranking and, unless it is proven optimal, a lower bound on the errors.
pub(super) fn best(
    problem: &Problem,
    conflicts: &Conflicts,
    first: Vec<usize>,
    effort: u64,
    watcher: Watcher<'_>,
) -> Result<(Vec<usize>, Option<f64>)> {
    let mut ranker = Ranker::new(problem, conflicts);
    let least_gain = if problem.whole { 0.5 } else { problem.tolerance };
    let (root, limit) = (ranker.root(), problem.errors(&first) - least_gain);
    // A node is its parent and the constraints that it adds; its prefix is rebuilt when it is needed.
    let mut nodes: Vec<(usize, Box<[usize]>)> = vec![(0, Box::default())];
    let mut fewest = HashMap::<[u64; 2], f64>::default();
    let fingerprint =
        |prefix: &Prefix| [1, 2].map(|seed| FixedState::with_seed(seed).hash_one(&prefix.open));
    // The bits of a non-negative float sort as its value does. Ties go to the newest node.
    let entry = |prefix: &Prefix, node: usize| {
        (Reverse((prefix.errors + prefix.errors_ahead).max(0.0).to_bits()), node)
    };
    let (mut queue, mut proven) = (BinaryHeap::from([entry(&root, 0)]), 0.0f64);

    while let Some((Reverse(bound), node)) = queue.pop() {
        proven = proven.max(f64::from_bits(bound));
        if proven >= limit {
            break;
        }
        if ranker.steps >= effort {
            return Ok((first, Some(proven)));
        }
        watcher.progress(ranker.steps, Some(effort))?;
        let parents = std::iter::successors(Some(node), |&node| (node > 0).then(|| nodes[node].0));
        let mut prefix = root.clone();
        for &ancestor in parents.collect::<Vec<_>>().iter().rev() {
            for &constraint in &nodes[ancestor].1 {
                ranker.place(&mut prefix, constraint, f64::INFINITY);
            }
        }
        if fewest.get(&fingerprint(&prefix)).is_some_and(|&fewest| fewest < prefix.errors) {
            continue;
        }
        let (depth, choices) = (prefix.order.len(), ranker.settle(&mut prefix));
        if choices.is_empty() {
            // No pair is open, and no queued node can have fewer errors, so this ranking is optimal.
            return Ok((ranker.complete(prefix), None));
        }
        let mut child = prefix.clone();
        for constraint in choices {
            child.clone_from(&prefix);
            if !ranker.place(&mut child, constraint, limit) {
                continue;
            }
            let known = fewest.entry(fingerprint(&child)).or_insert(f64::INFINITY);
            if child.errors < *known {
                *known = child.errors;
                ranker.steps += NODE_STEPS;
                queue.push(entry(&child, nodes.len()));
                nodes.push((node, child.order[depth..].into()));
            }
        }
    }
    Ok((first, None))
}
