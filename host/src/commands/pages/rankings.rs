//! The report's section on rankings: those that the data require, and those that a Stochastic OT
//! grammar nearly always has.

use super::Report;
use crate::commands::rank::{Finding, Pair, Ranked, Requirement};
use crate::figures::hasse::{Diagram, Dominance};
use crate::tableaux::strongest_first;
use rankle_learn::analysis::stochastic::dominance;

/// A line joins constraints A and B if P(A ≫ B) is at least this.
pub(super) const RELIABLE: f64 = 0.95;
/// With more disjunctions ("A or B ≫ C") than this, the diagram leaves them all out.
const MOST_DISJUNCTIONS: usize = 6;
/// No diagram of reliable rankings is drawn if it would have this many edges or more.
const MOST_LINES: usize = 50_000;
/// The row limit for the table of required rankings, and for that of conflicting pairs.
pub(super) const MOST_LISTED: usize = 300;
/// The proof of a required ranking shows at most this many winner-loser pairs.
pub(super) const MOST_PAIRS: usize = 12;

/// What the data require of a ranking.
pub(super) enum Required<'a> {
    /// No ranking satisfies all these pairs.
    Conflict(&'a [Pair]),
    /// The search for the requirements ran out of its budget.
    TooHard,
    Nothing,
    Rankings {
        all: &'a [Requirement],
        disjunctions: usize,
        draws_disjunctions: bool,
        diagram: Option<Diagram<'a>>,
    },
}

impl<'a> Required<'a> {
    pub fn of(report: &'a Report, Ranked { conflict, finding, .. }: &'a Ranked) -> Self {
        let all = match finding {
            _ if !conflict.is_empty() => return Self::Conflict(conflict),
            Finding::Ranking { required: Some(all), .. } if all.is_empty() => return Self::Nothing,
            Finding::Ranking { required: Some(all), .. } => all,
            _ => return Self::TooHard,
        };
        let mut lines: Vec<Dominance> = all.iter().map(Requirement::line).collect();
        let disjunctions = lines.iter().filter(|line| line.above.len() != 1).count();
        let draw = |lines: &[Dominance]| Diagram::for_page(&report.dataset().names(), lines);
        let whole = (disjunctions <= MOST_DISJUNCTIONS).then(|| draw(&lines)).flatten();
        lines.retain(|line| line.above.len() == 1);
        let (draws_disjunctions, diagram) = (whole.is_some(), whole.or_else(|| draw(&lines)));
        Self::Rankings { all, disjunctions, draws_disjunctions, diagram }
    }
}

/// The rankings that hold with a probability of at least [`RELIABLE`].
pub(super) struct Reliable<'a> {
    pub is_empty: bool,
    pub diagram: Option<Diagram<'a>>,
}

impl<'a> Reliable<'a> {
    pub fn of(report: &'a Report) -> Self {
        let lines = reliable_lines(report);
        Self {
            is_empty: lines.as_ref().is_some_and(Vec::is_empty),
            diagram: lines.and_then(|lines| Diagram::for_page(&report.dataset().names(), &lines)),
        }
    }
}

/// The transitive reduction of "P(A ≫ B) ≥ [`RELIABLE`]", unless it has too many lines.
pub(super) fn reliable_lines(report: &Report) -> Option<Vec<Dominance>> {
    let (values, order) = (report.grammar().values(), strongest_first(report.grammar().values()));
    let noise = f64::from(report.grammar().noise());
    let probability = |higher: usize, lower: usize| {
        dominance(f64::from(values[higher]) - f64::from(values[lower]), noise)
    };
    // `higher` reliably dominates a suffix of `order`. Within that suffix, what the first member
    // reliably dominates follows by transitivity, and needs no line.
    let first_below =
        |higher: usize| order.partition_point(|&lower| probability(higher, lower) < RELIABLE);
    let lines = order.iter().flat_map(|&higher| {
        let start = first_below(higher);
        let end = order.get(start).map_or(start, |&first| first_below(first));
        order[start..end].iter().map(move |&below| Dominance {
            probability: probability(higher, below),
            ..Dominance::certain(vec![higher], below)
        })
    });
    let lines: Vec<Dominance> = lines.take(MOST_LINES).collect();
    (lines.len() < MOST_LINES).then_some(lines)
}
