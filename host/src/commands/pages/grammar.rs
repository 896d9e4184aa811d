//! The grammar: its strata, or each value on a scale.

use super::Report;
use crate::figures::plot::Axis;
use crate::tableaux::{strata, strongest_first};
use minijinja::{Value, context};
use rankle::learn::Choice;

/// Whether the values say no more than their order.
pub(super) fn has_strata(report: &Report) -> bool {
    report.learnt.tableaux.is_strict_ranking() && !report.learnt.tableaux.is_vote()
}

pub(super) fn section(report: &Report) -> Value {
    let (tableaux, values) = (&report.learnt.tableaux, &report.learnt.values);
    if has_strata(report) {
        return context! { strata => strata(report.dataset(), values) };
    }
    let statistics = report.learnt.statistics.as_ref();
    let uncertainties = statistics.and_then(|statistics| statistics.uncertainties.as_ref());
    let effects = statistics.map_or(&[][..], |statistics| &statistics.random_effects);
    let held = uncertainties.map_or(&[][..], |known| &known.held_by_prior);
    let is_held = |index: usize| held.iter().any(|name| name == report.name(index));
    let standard_error = |index: usize| uncertainties?.standard_errors.as_ref()?[index];

    // Weights are bars from zero. Ranking values have no zero.
    let are_weights = report.grammar().theory().floor().is_some();
    let noise = f64::from(report.learnt.noise);
    let ends = values.iter().flat_map(|&value| [value - noise, value + noise]);
    let interval = |index: usize| {
        let reach = 1.96 * standard_error(index).filter(|_| !is_held(index))?;
        let own = uncertainties?.intervals.as_ref().and_then(|all| all[index]);
        Some(own.unwrap_or([values[index] - reach, values[index] + reach]))
    };
    let ends = ends.chain((0..values.len()).filter_map(interval).flatten());
    let axis = Axis::new(ends.chain(are_weights.then_some(0.0)), 3.0, 97.0);
    let row = |index: usize| {
        let value = values[index];
        let bar = match noise > 0.0 {
            true => Some([value - noise, value + noise]),
            false => are_weights.then_some([value.min(0.0), value.max(0.0)]),
        };
        context! {
            name => report.name(index),
            value,
            at => axis.at(value),
            bar => bar.filter(|_| !is_held(index)).map(|ends| ends.map(|end| axis.at(end)).to_vec()),
            interval => interval(index).map(|ends| ends.map(|end| axis.at(end)).to_vec()),
            standard_error => standard_error(index),
            spreads => effects.iter().map(|effect| effect.variances[index].sqrt()).collect::<Value>(),
            is_held => is_held(index),
            is_at_bound => uncertainties.is_some_and(|known| known.at_bound[index]),
        }
    };
    context! {
        are_weights,
        is_vote => tableaux.is_vote(),
        has_errors => uncertainties.is_some(),
        groupings => effects.iter().map(|effect| effect.by.name()).collect::<Value>(),
        held => held.len(),
        axis => axis.drawn(),
        rows => strongest_first(values).into_iter().map(row).collect::<Value>(),
    }
}
