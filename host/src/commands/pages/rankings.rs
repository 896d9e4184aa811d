//! Which constraints dominate which: as the data require, or as a noisy ranking nearly always has it.

use super::Report;
use crate::commands::rank::{Finding, Origin, Pair, Ranked, Requirement};
use crate::figures::hasse::{self, Dominance};
use crate::tableaux::strongest_first;
use minijinja::{Value, context};
use rankle_learn::analysis::stochastic::dominance;

/// How often a noisy ranking must put one constraint above another for a line to join them.
const RELIABLE: f64 = 0.95;
/// With more choices than this, the diagram shows only what leaves none.
const MOST_CHOICES: usize = 6;
/// More lines than this are not worth gathering into boxes.
const MOST_LINES: usize = 50_000;
const MOST_LISTED: usize = 300;
const MOST_REASONS: usize = 12;

pub(super) fn section(report: &Report) -> Value {
    context! {
        required => report.ranked.as_ref().map(|ranked| required(report, ranked)),
        reliable => report.is_stochastic().then(|| reliable(report)),
    }
}

fn required(report: &Report, Ranked { conflict, finding, .. }: &Ranked) -> Value {
    if !conflict.is_empty() {
        return context! { conflict => pairs(conflict, MOST_LISTED), size => conflict.len() };
    }
    let Finding::Ranking { required: Some(requirements), .. } = finding else {
        return context! { is_too_hard => true };
    };
    let all: Vec<Dominance> = requirements.iter().map(Requirement::line).collect();
    let certain: Vec<&Dominance> =
        all.iter().filter(|dominance| dominance.above.len() == 1).collect();
    let (names, choices) = (report.dataset().names(), all.len() - certain.len());
    let whole =
        (choices <= MOST_CHOICES).then(|| hasse::draw(&names, &Vec::from_iter(&all))).flatten();
    let listed = |requirement: &Requirement| {
        context! {
            above => requirement.above.clone(),
            below => requirement.below.as_str(),
            proof => pairs(&requirement.proof, MOST_REASONS),
            size => requirement.proof.len(),
        }
    };
    context! {
        count => all.len(),
        choices,
        draws_choices => whole.is_some(),
        diagram => whole.or_else(|| hasse::draw(&names, &certain)),
        listed => requirements.iter().take(MOST_LISTED).map(listed).collect::<Value>(),
    }
}

/// Winners beside losers, with the constraints that prefer each.
fn pairs(pairs: &[Pair], most: usize) -> Value {
    let drawn = |Pair { origin, for_winner, for_loser, .. }: &Pair| {
        let forms = match origin {
            Origin::Candidates { input, winner, loser, .. } => {
                Some([input, winner, loser].map(String::clone).to_vec())
            }
            Origin::Given { .. } => None,
        };
        context! { forms, for_winner => for_winner.clone(), for_loser => for_loser.clone() }
    };
    pairs.iter().take(most).map(drawn).collect()
}

fn reliable(report: &Report) -> Value {
    let (names, lines) = (report.dataset().names(), reliable_lines(report));
    context! {
        percent => RELIABLE * 100.0,
        is_empty => lines.as_ref().is_some_and(Vec::is_empty),
        diagram => lines.and_then(|lines| hasse::draw(&names, &Vec::from_iter(&lines))),
    }
}

/// What a noisy ranking nearly always does, unless that takes too many lines.
pub(super) fn reliable_lines(report: &Report) -> Option<Vec<Dominance>> {
    let (values, order) = (report.grammar().values(), strongest_first(report.grammar().values()));
    let noise = f64::from(report.grammar().noise());
    let chance = |higher: usize, lower: usize| {
        dominance(f64::from(values[higher]) - f64::from(values[lower]), noise)
    };
    // A constraint dominates the rest of the order from some place on. It needs a line only to those
    // that the first of them does not dominate.
    let first_below =
        |higher: usize| order.partition_point(|&lower| chance(higher, lower) < RELIABLE);
    let lines = order.iter().flat_map(|&higher| {
        let start = first_below(higher);
        let end = order.get(start).map_or(start, |&first| first_below(first));
        order[start..end].iter().map(move |&below| Dominance {
            chance: chance(higher, below),
            ..Dominance::certain(vec![higher], below)
        })
    });
    let lines: Vec<Dominance> = lines.take(MOST_LINES).collect();
    (lines.len() < MOST_LINES).then_some(lines)
}
