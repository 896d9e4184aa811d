//! The rankings that the data require, and the pairs that prove each.

use super::columns::{Columns, IsSpent};
use super::conditions::{Conditions, Set, minimal};
use super::{Comparisons, Reason};
use rankle::bits;
use rankle_data::Order;

/// The limit on the steps spent finding the basis or the requirements: a few seconds of work.
const BUDGET: u64 = 2_000_000_000;
/// The limit on the total size of the requirements: Σ Ws × Ls over the rows of the basis.
const MOST_NAMED: usize = 1_000_000;

/// A row of a skeletal basis: one of `above` dominates all of `below`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// The constraints with a W.
    pub above: Vec<usize>,
    /// The constraints with an L.
    pub below: Vec<usize>,
}

/// In every ranking that picks all the winners, at least one of `above` dominates `below`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// The constraints of which one must dominate `below`. A single one makes a Hasse diagram edge.
    pub above: Vec<usize>,
    /// The constraint that must be dominated.
    pub below: usize,
    /// A minimal set of winner-loser pairs and a-priori rankings that entails this requirement.
    pub proof: Vec<Reason>,
}

impl Comparisons<'_> {
    /// The skeletal basis: a minimal set of conditions that is equivalent to all the pairs. `None`
    /// if the data are inconsistent, past a budget of two billion steps, or after a cancellation.
    pub fn basis(&self) -> Option<Vec<Argument>> {
        self.skeleton().map(Conditions::arguments)
    }

    fn is_spent(&self, work: u64) -> bool {
        work > BUDGET || self.watcher.is_cancelled()
    }

    fn skeleton(&self) -> Option<&Conditions> {
        let find = || {
            let (all, work) = (Columns::from(&self.conditions), &mut 0);
            all.is_consistent(work).then(|| all.skeleton(work, &|work| self.is_spent(work)))?
        };
        self.skeleton.get_or_init(find).as_ref()
    }

    /// All that the data require: a ranking picks every winner exactly if it meets these.
    ///
    /// First come the edges of the Hasse diagram, then the requirements that leave a choice, none
    /// of which follows from the rest. There is no answer if there is no [basis](Self::basis), past
    /// the same budget, or if they would name a million constraints.
    pub fn requirements(&self) -> Option<Vec<Requirement>> {
        let (basis, work) = (self.skeleton()?, &mut 0);
        let size = |set: &[u32]| set.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        let named = basis.iter().map(|pair| size(pair.for_winner) * size(pair.for_loser));
        if named.sum::<usize>() > MOST_NAMED {
            return None;
        }
        let mut choices = Vec::new();
        for Argument { above, below } in basis.arguments() {
            let below = below.into_iter().filter(|_| above.len() > 1);
            choices.extend(below.map(|below| (above.clone(), below)));
        }
        choices.order_by(|a, b| (a.0.len(), a).cmp(&(b.0.len(), b)));
        let claims = [edges(basis, work, &|work| self.is_spent(work))?, choices].concat();

        let (all, columns) = (&self.conditions, Columns::from(&self.conditions));
        let mut requirements = Vec::new();
        for claims in claims.chunk_by(|a, b| a.0 == b.0) {
            let held = all.set(claims[0].0.iter().copied());
            let pending = columns.pending(&columns.stuck(&held, work));
            for (above, below) in claims.iter().cloned() {
                let enough = all.cover(&pending, all.set([below]), held.clone());
                *work += (pending.len() * enough.len()) as u64;
                let proof = minimal(enough, |rest| {
                    Columns::from(&all.select(rest)).stuck(&held, work).dominated.contains(&below)
                });
                let proof = proof.iter().map(|&index| self.sources[index]).collect();
                if self.is_spent(*work) {
                    return None;
                }
                requirements.push(Requirement { above, below, proof });
            }
        }
        Some(requirements)
    }
}

/// The Hasse diagram (the transitive reduction of "must dominate"), as edges `([higher], lower)`.
fn edges(
    basis: &Conditions,
    work: &mut u64,
    is_spent: IsSpent<'_>,
) -> Option<Vec<(Vec<usize>, usize)>> {
    let columns = Columns::from(basis);
    let below = |higher: usize| {
        (!is_spent(*work)).then(|| basis.set(columns.stuck(&basis.set([higher]), work).dominated))
    };
    let dominated: Vec<Set> = (0..basis.constraints).map(below).collect::<Option<_>>()?;
    let mut edges = Vec::new();
    for (higher, lower) in dominated.iter().enumerate() {
        let mut nearest = lower.clone();
        bits::members(lower).for_each(|between| bits::subtract(&mut nearest, &dominated[between]));
        edges.extend(bits::members(&nearest).map(|below| (vec![higher], below)));
    }
    Some(edges)
}
