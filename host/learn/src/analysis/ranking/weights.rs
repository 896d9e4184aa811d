//! Harmonic Grammar weights by linear programming (Potts, Pater, Jesney, Bhatt and Becker 2010).
//!
//! The weights are at least 1, each winner leads each rival by at least 1, and their sum is as
//! small as it can be. Few pairs bind, so a pair joins the program only once it is violated.

use super::Reason;
use super::conditions::minimal;
use crate::maths::widen;
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use rankle::Tableau;
use rankle_data::{Error, Result};

/// So many pairs cost a linear program little more than one does.
const FEW: usize = 24;

/// Weights, or why there are none.
#[derive(Clone, Debug, PartialEq)]
pub enum Weighting {
    /// A weight for each constraint.
    Found(Vec<f64>),
    /// Reasons that conflict, none of which can be spared, each with a multiplier. In the sum of
    /// these multiples no constraint prefers the winners, so no weights do.
    Impossible(Vec<(Reason, f64)>),
}

pub(super) fn weigh(tableaux: &[Tableau<'_>], reasons: &[Reason]) -> Result<Weighting> {
    let mut binding = Vec::new();
    if let Some(weights) = solve(tableaux, reasons, &mut binding, &mut 0)? {
        return Ok(Weighting::Found(weights));
    }
    binding.sort_unstable();
    let suspects = refute(tableaux, &binding)?.into_iter().map(|(reason, _)| reason).collect();
    let conflict = minimal(suspects, |rest| lightest(tableaux, rest) == Ok(None));
    refute(tableaux, &conflict).map(Weighting::Impossible)
}

/// The weights for `reasons`, if there are any. Those that had to be considered are added to
/// `binding`, and the steps taken to `work`.
pub(in crate::analysis) fn solve(
    tableaux: &[Tableau<'_>],
    reasons: &[Reason],
    binding: &mut Vec<Reason>,
    work: &mut u64,
) -> Result<Option<Vec<f64>>> {
    let constraints = tableaux[0].constraints();
    let mut waiting: Vec<(f64, Reason)> = reasons.iter().map(|&reason| (0.0, reason)).collect();
    if waiting.len() <= FEW {
        binding.extend(waiting.drain(..).map(|(_, reason)| reason));
    }
    loop {
        *work += ((waiting.len() + 100 * (binding.len() + 5)) * constraints) as u64;
        let Some(weights) = lightest(tableaux, binding)? else { return Ok(None) };
        for (lead, reason) in &mut waiting {
            *lead =
                reason.preferences(tableaux).zip(&weights).map(|(by, weight)| by * weight).sum();
        }
        let mut violated: Vec<_> = waiting.extract_if(.., |(lead, _)| *lead < 1.0 - 1e-7).collect();
        if violated.is_empty() {
            return Ok(Some(weights));
        }
        violated.sort_by(|a, b| a.0.total_cmp(&b.0));
        // An even spread, from the worst on: neighbours in this order are often the same pair.
        let stride = violated.len().div_ceil(constraints.max(binding.len()).max(FEW));
        for (index, entry) in violated.into_iter().enumerate() {
            if index % stride == 0 { binding.push(entry.1) } else { waiting.push(entry) }
        }
    }
}

/// One linear program, over all of `reasons`.
fn lightest(tableaux: &[Tableau<'_>], reasons: &[Reason]) -> Result<Option<Vec<f64>>> {
    let rows = reasons.iter().map(|reason| (differences(tableaux, *reason), 1.0));
    least(tableaux[0].constraints(), 1.0, rows)
}

/// The multipliers of Farkas's lemma for reasons that conflict, scaled so that the least is 1.
fn refute(tableaux: &[Tableau<'_>], reasons: &[Reason]) -> Result<Vec<(Reason, f64)>> {
    let pairs: Vec<Vec<f64>> =
        reasons.iter().map(|&reason| differences(tableaux, reason)).collect();
    let against = |constraint: usize| (pairs.iter().map(|pair| -pair[constraint]).collect(), 0.0);
    let rows = (0..tableaux[0].constraints()).map(against).chain([(vec![1.0; pairs.len()], 1.0)]);
    let multipliers = least(pairs.len(), 0.0, rows)?.ok_or_else(too_fine)?;
    let used = reasons.iter().copied().zip(multipliers).filter(|&(_, times)| times > 0.0);
    let unit = used.clone().map(|(_, times)| times).fold(f64::INFINITY, f64::min);
    Ok(used.map(|(reason, times)| (reason, times / unit)).collect())
}

/// [`Reason::preferences`] from the marks as they were typed. Otherwise huge weights could find a
/// lead in the rounding that makes 0.3 − 0.1 differ from 0.2.
fn differences(tableaux: &[Tableau<'_>], reason: Reason) -> Vec<f64> {
    let Reason::Pair { tableau, winner, loser } = reason else {
        return reason.preferences(tableaux).collect();
    };
    let marks = tableaux[tableau].row(loser).iter().zip(tableaux[tableau].row(winner).iter());
    marks.map(|(loser, winner)| widen(loser) - widen(winner)).collect()
}

/// The numbers of least sum, none below `floor`, whose product with each row reaches its bound.
fn least(
    unknowns: usize,
    floor: f64,
    rows: impl Iterator<Item = (Vec<f64>, f64)>,
) -> Result<Option<Vec<f64>>> {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let unknowns: Vec<_> =
        (0..unknowns).map(|_| problem.add_var(1.0, (floor, f64::INFINITY))).collect();
    for (row, bound) in rows {
        let terms = unknowns.iter().copied().zip(row).filter(|&(_, factor)| factor != 0.0);
        problem.add_constraint(terms, ComparisonOp::Ge, bound);
    }
    match problem.solve().map(|outcome| outcome.into_solution()) {
        Ok(Ok(solution)) => {
            Ok(Some(unknowns.iter().map(|&unknown| solution.var_value(unknown)).collect()))
        }
        Err(microlp::Error::Infeasible) => Ok(None),
        _ => Err(too_fine()),
    }
}

fn too_fine() -> Error {
    let cause = "the weights differ too much in size for linear programming to settle them";
    Error::input(cause, "bring the marks to similar sizes, or use a ranking")
}
