//! Harmonic Grammar weights by linear programming (Potts, Pater, Jesney, Bhatt and Becker 2010).
//!
//! The program minimises the sum of the weights, subject to each weight being at least 1 and each
//! winner leading each rival by at least 1. Few pairs are binding, so it uses constraint
//! generation: a pair is added only once it is violated.

use super::Reason;
use super::conditions::minimal;
use crate::maths::widen;
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use rankle::Tableau;
use rankle_data::{Error, Order, Result, Watcher};

/// A round may always add this many pairs to the linear program: they cost little more than one.
const FEW: usize = 24;

/// Weights, or why there are none.
#[derive(Clone, Debug, PartialEq)]
pub enum Weighting {
    /// A weight for each constraint.
    Found(Vec<f64>),
    /// A minimal set of conflicting reasons, each with a positive multiplier. In their weighted sum
    /// no constraint prefers the winners, which proves that no weights exist (Farkas's lemma).
    Impossible(Vec<(Reason, f64)>),
}

pub(super) fn weigh(
    tableaux: &[Tableau<'_>],
    reasons: &[Reason],
    watcher: Watcher<'_>,
) -> Result<Weighting> {
    let mut binding = Vec::new();
    if let Some(weights) = solve(tableaux, reasons, &mut binding, &mut 0, watcher)? {
        return Ok(Weighting::Found(weights));
    }
    binding.order();
    let suspects =
        farkas_multipliers(tableaux, &binding)?.into_iter().map(|(reason, _)| reason).collect();
    let conflict = minimal(suspects, |rest| {
        !watcher.is_cancelled() && smallest_weights(tableaux, rest) == Ok(None)
    });
    watcher.check()?;
    farkas_multipliers(tableaux, &conflict).map(Weighting::Impossible)
}

/// The smallest weights that satisfy `reasons` and `binding`, if any do. The reasons that entered
/// the linear program are added to `binding`, and the cost in steps to `work`.
pub fn solve(
    tableaux: &[Tableau<'_>],
    reasons: &[Reason],
    binding: &mut Vec<Reason>,
    work: &mut u64,
    watcher: Watcher<'_>,
) -> Result<Option<Vec<f64>>> {
    let constraints = tableaux[0].constraints();
    let mut waiting: Vec<(f64, Reason)> = reasons.iter().map(|&reason| (0.0, reason)).collect();
    if waiting.len() <= FEW {
        binding.extend(waiting.drain(..).map(|(_, reason)| reason));
    }
    loop {
        watcher.check()?;
        *work += ((waiting.len() + 100 * (binding.len() + 5)) * constraints) as u64;
        let Some(weights) = smallest_weights(tableaux, binding)? else { return Ok(None) };
        for (lead, reason) in &mut waiting {
            *lead =
                reason.preferences(tableaux).zip(&weights).map(|(by, weight)| by * weight).sum();
        }
        let mut violated: Vec<_> = waiting.extract_if(.., |(lead, _)| *lead < 1.0 - 1e-7).collect();
        if violated.is_empty() {
            return Ok(Some(weights));
        }
        violated.order_by(|a, b| a.0.total_cmp(&b.0));
        // Add every `stride`-th violated pair, worst first, as neighbours are often duplicates.
        let stride = violated.len().div_ceil(constraints.max(binding.len()).max(FEW));
        for (index, entry) in violated.into_iter().enumerate() {
            if index % stride == 0 { binding.push(entry.1) } else { waiting.push(entry) }
        }
    }
}

/// Solves one linear program with all of `reasons` as constraints.
fn smallest_weights(tableaux: &[Tableau<'_>], reasons: &[Reason]) -> Result<Option<Vec<f64>>> {
    let rows = reasons.iter().map(|reason| (differences(tableaux, *reason), 1.0));
    linear_program(tableaux[0].constraints(), 1.0, rows)
}

/// The multipliers of Farkas's lemma for reasons that conflict, scaled so that the smallest is 1.
fn farkas_multipliers(tableaux: &[Tableau<'_>], reasons: &[Reason]) -> Result<Vec<(Reason, f64)>> {
    let pairs: Vec<Vec<f64>> =
        reasons.iter().map(|&reason| differences(tableaux, reason)).collect();
    let against = |constraint: usize| (pairs.iter().map(|pair| -pair[constraint]).collect(), 0.0);
    let rows = (0..tableaux[0].constraints()).map(against).chain([(vec![1.0; pairs.len()], 1.0)]);
    let multipliers = linear_program(pairs.len(), 0.0, rows)?.ok_or_else(ill_conditioned)?;
    let used = reasons.iter().copied().zip(multipliers).filter(|&(_, times)| times > 0.0);
    let unit = used.clone().map(|(_, times)| times).fold(f64::INFINITY, f64::min);
    Ok(used.map(|(reason, times)| (reason, times / unit)).collect())
}

/// [`Reason::preferences`] from the marks' decimal values. In `f32`, 0.3 − 0.1 differs from 0.2,
/// and huge weights could turn that rounding error into a margin.
fn differences(tableaux: &[Tableau<'_>], reason: Reason) -> Vec<f64> {
    let Reason::Pair { tableau, winner, loser } = reason else {
        return reason.preferences(tableaux).collect();
    };
    let marks = tableaux[tableau].row(loser).iter().zip(tableaux[tableau].row(winner).iter());
    marks.map(|(loser, winner)| widen(loser) - widen(winner)).collect()
}

/// Minimises Σ x subject to x ≥ `floor` and `row · x ≥ bound` for all `rows`, if that is feasible.
fn linear_program(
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
        _ => Err(ill_conditioned()),
    }
}

fn ill_conditioned() -> Error {
    let cause = "the weights differ too much in size for linear programming to settle them";
    Error::input(cause, "bring the marks to similar sizes, or use a ranking")
}
