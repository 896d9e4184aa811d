//! The grammar: its strata, or each value on a scale.

use super::Report;
use super::plot::Axis;
use minijinja::{Value, context};

pub(super) fn section(report: &Report<'_>) -> Value {
    let (values, order) = (report.grammar.values(), report.strongest_first());
    let noise = f64::from(report.grammar.noise());
    if report.is_ranking() && noise == 0.0 && report.is_grammar {
        let names =
            |stratum: &[usize]| stratum.iter().map(|&index| report.name(index)).collect::<Value>();
        let strata = order.chunk_by(|&one, &other| values[one] == values[other]).map(names);
        return context! { strata => strata.collect::<Value>() };
    }
    // Weights are bars from zero. Ranking values have no zero.
    let are_weights = report.grammar.theory().floor().is_some();
    let ends =
        values.iter().flat_map(|&value| [f64::from(value) - noise, f64::from(value) + noise]);
    let axis = Axis::new(ends.chain(are_weights.then_some(0.0)), 3.0, 97.0);
    let row = |index: usize| {
        let value = f64::from(values[index]);
        let [low, high] = if noise > 0.0 {
            [value - noise, value + noise]
        } else if are_weights {
            [value.min(0.0), value.max(0.0)]
        } else {
            [value; 2]
        };
        context! { name => report.name(index), value, at => axis.at(value), low => axis.at(low), high => axis.at(high) }
    };
    context! {
        are_weights,
        is_summary => !report.is_grammar,
        axis => axis.drawn(),
        rows => order.into_iter().map(row).collect::<Value>(),
    }
}
