//! The order of a tableau's candidates, and why each loser loses.

use super::{Grammar, Theory};
use crate::memory::Carve;
use crate::number::Real;
use crate::structure::list::pick;
use crate::structure::tableau::Tableau;
use crate::{Error, Result};

impl Grammar<'_> {
    /// Fills `best` with the most harmonic candidates, best first, and returns how many it found.
    /// Noise plays no part, and tied candidates keep their order.
    pub fn n_best(
        &self,
        tableau: &Tableau<'_>,
        best: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let candidates = self.shape_of(tableau)?.parts;
        let evaluation = self.noiseless();
        let scores = scratch.carve(candidates)?;
        if self.theory.floor().is_some() {
            tableau.harmonies(&evaluation, None, scores)?;
            pick::best(scores, None)?;
        }
        let beats = |a: u32, b: u32| {
            let (a, b) = (a as usize, b as usize);
            match self.theory {
                Theory::Ot => {
                    matches!(evaluation.decider(tableau.row(b), tableau.row(a)), Some((_, true)))
                }
                theory if theory.is_exponential() => {
                    evaluation.exponential_gap(tableau.row(b), tableau.row(a)) > 0.0
                }
                _ => scores.get(a) > scores.get(b),
            }
        };
        Ok(pick::top(0..candidates as u32, best, beats))
    }

    /// The constraint on which `loser` loses to `winner`, or `None` if nothing prefers `winner`.
    ///
    /// Under a ranking it is the one that holds the fatal mark, and there is none unless `loser`
    /// does lose. Under weights it is the one that costs `loser` the most beyond `winner`.
    pub fn fatal(
        &self,
        tableau: &Tableau<'_>,
        winner: usize,
        loser: usize,
    ) -> Result<Option<usize>> {
        if winner.max(loser) >= self.shape_of(tableau)?.parts {
            return Err(Error::BadIndex);
        }
        let (winner, loser) = (tableau.row(winner), tableau.row(loser));
        if self.theory == Theory::Ot {
            let decider = self.noiseless().decider(loser, winner);
            return Ok(decider.and_then(|(constraint, loses)| loses.then_some(constraint)));
        }
        let mut costliest = None;
        for (constraint, &value) in self.values.iter().enumerate() {
            let excess = loser.get(constraint) - winner.get(constraint);
            // Compare ln(weight × excess marks), so that exponential weights cannot overflow.
            let cost = match self.theory.floor() {
                Some(floor) => Real::ln(value.larger(floor) * excess),
                None => value + Real::ln(excess),
            };
            if cost > costliest.map_or(f32::NEG_INFINITY, |(_, cost)| cost) {
                costliest = Some((constraint, cost));
            }
        }
        Ok(costliest.map(|(constraint, _)| constraint))
    }
}
