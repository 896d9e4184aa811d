//! The rankings that the data require, and the pairs that prove each.

use super::conditions::{Conditions, Set, minimal};
use super::{Comparisons, Reason};
use rankle::bits;
use rankle::grammar::pairs::Pair;

/// The most steps that finding the requirements may take: some seconds.
const BUDGET: u64 = 2_000_000_000;

/// In every ranking that picks all the winners, at least one of `above` dominates `below`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// The constraints that may do so. If there is just one, this is an edge of the Hasse diagram.
    pub above: Vec<usize>,
    /// The constraint that must be dominated.
    pub below: usize,
    /// Reasons that together prove it, none of which can be spared.
    pub proof: Vec<Reason>,
}

impl Comparisons<'_> {
    /// All that the data require: a ranking picks every winner exactly if it meets these.
    ///
    /// First come the edges of the Hasse diagram, then the requirements that leave a choice, none
    /// of which follows from the rest. There is no answer if the data are inconsistent, or past a
    /// budget of two billion steps.
    pub fn requirements(&self) -> Option<Vec<Requirement>> {
        let all = &self.conditions;
        let mut prover = Prover { work: 0 };
        if !bits::is_empty(&prover.stuck(all, &[])?) {
            return None;
        }
        let basis = all.basis(&mut prover.work, BUDGET)?;
        let mut claims = prover.edges(&basis)?;
        let choices = prover.choices(&basis, &claims)?;
        claims.extend(choices);
        let prove = |(above, below): Claim| {
            let proof = all.proof(&all.set(above.iter().copied()), below, &mut prover.work);
            let proof = proof.iter().map(|&index| self.sources[index]).collect();
            (prover.work <= BUDGET).then_some(Requirement { above, below, proof })
        };
        claims.into_iter().map(prove).collect()
    }
}

/// That one of some constraints dominates another.
type Claim = (Vec<usize>, usize);

/// Draws conclusions until its budget is spent.
struct Prover {
    work: u64,
}

impl Prover {
    fn stuck(&mut self, conditions: &Conditions, held: &[u32]) -> Option<Set> {
        (self.work <= BUDGET).then(|| conditions.stuck(held, &mut self.work))
    }

    fn follows(&mut self, conditions: &Conditions, above: &[usize], below: usize) -> Option<bool> {
        let held = conditions.set(above.iter().copied());
        Some(bits::contains(&self.stuck(conditions, &held)?, below))
    }

    /// Each constraint over each that it must dominate, unless another must lie between.
    fn edges(&mut self, basis: &Conditions) -> Option<Vec<Claim>> {
        let mut dominated = Vec::new();
        for higher in 0..basis.constraints {
            dominated.push(self.stuck(basis, &basis.set([higher]))?);
            bits::remove(&mut dominated[higher], higher);
        }
        let mut edges = Vec::new();
        for (higher, lower) in dominated.iter().enumerate() {
            let mut nearest = lower.clone();
            bits::members(lower)
                .for_each(|between| bits::subtract(&mut nearest, &dominated[between]));
            edges.extend(bits::members(&nearest).map(|below| (vec![higher], below)));
        }
        Some(edges)
    }

    /// What `basis` requires beyond `edges`, each claim with no needless constraint in `above`.
    fn choices(&mut self, basis: &Conditions, edges: &[Claim]) -> Option<Vec<Claim>> {
        let state = |conditions: &mut Conditions, (above, below): &Claim| {
            let (above, below) = (basis.set(above.iter().copied()), basis.set([*below]));
            conditions.push(Pair { for_winner: &above, for_loser: &below });
        };
        let mut known = basis.select(&[]);
        edges.iter().for_each(|edge| state(&mut known, edge));
        let mut choices = Vec::new();
        for pair in (0..basis.len()).map(|index| basis.get(index)) {
            for below in bits::members(pair.for_loser) {
                let above: Vec<usize> = bits::members(pair.for_winner).collect();
                if !self.follows(&known, &above, below)? {
                    let above =
                        minimal(above, |rest| self.follows(basis, rest, below) == Some(true));
                    choices.push((above, below));
                    state(&mut known, choices.last()?);
                }
            }
        }
        // A later claim may have made an earlier one needless.
        let mut kept: Vec<usize> = (0..known.len()).collect();
        for index in (0..choices.len()).rev() {
            let place = kept.remove(edges.len() + index);
            if self.follows(&known.select(&kept), &choices[index].0, choices[index].1)? {
                choices.remove(index);
            } else {
                kept.insert(edges.len() + index, place);
            }
        }
        choices.sort_unstable_by(|a, b| (a.0.len(), a).cmp(&(b.0.len(), b)));
        Some(choices)
    }
}
