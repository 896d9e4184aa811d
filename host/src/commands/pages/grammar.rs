//! The report's section on the grammar: each constraint's value on a common scale.

use super::Report;
use crate::figures::Number;
use crate::figures::plot::Axis;
use crate::tableaux::strongest_first;
use askama::Template;
use rankle::learn::Choice;

/// The values on one axis. The page lays them out as a table, and a file as SVG.
#[derive(Template)]
#[template(path = "figures/values.svg")]
pub(super) struct Scale<'a> {
    pub label: &'static str,
    /// Maps a value to a percentage of the scale's width.
    pub axis: Axis,
    pub rows: Vec<Row<'a>>,
    /// Whether there is a column of standard errors.
    pub has_errors: bool,
    /// The grouping factor of each random effect, such as "speaker".
    pub groupings: Vec<&'static str>,
    /// How many weights are determined only by the prior.
    pub held: usize,
}

/// One constraint. `at`, `bar` and `interval` are positions on [`Scale::axis`].
pub(super) struct Row<'a> {
    pub name: &'a str,
    pub value: f64,
    pub at: f64,
    /// The value ± the noise or, for a weight without noise, from 0 to the weight.
    pub bar: Option<[f64; 2]>,
    /// The 95% confidence interval.
    interval: Option<[f64; 2]>,
    pub standard_error: Option<f64>,
    /// The standard deviation of each random effect.
    pub sds: Vec<f64>,
    pub is_held: bool,
    pub is_at_bound: bool,
}

impl<'a> Scale<'a> {
    /// The scale, unless the grammar is a strict ranking, which the page shows as strata.
    pub fn of(report: &'a Report) -> Option<Self> {
        let (tableaux, values) = (&report.learnt.tableaux, &report.learnt.values);
        if tableaux.is_strict_ranking() && !tableaux.is_vote() {
            return None;
        }
        let statistics = report.learnt.statistics.as_ref();
        let uncertainties = statistics.and_then(|statistics| statistics.uncertainties.as_ref());
        let effects = statistics.map_or(&[][..], |statistics| &statistics.random_effects);
        let held = uncertainties.map_or(&[][..], |known| &known.held_by_prior);
        let is_held = |index: usize| held.iter().any(|name| name == report.name(index));
        let standard_error = |index: usize| uncertainties?.standard_errors.as_ref()?[index];
        // The fit's own interval if it has one, and otherwise the Wald interval.
        let interval = |index: usize| {
            let radius = 1.96 * standard_error(index).filter(|_| !is_held(index))?;
            let own = uncertainties?.intervals.as_ref().and_then(|all| all[index]);
            Some(own.unwrap_or([values[index] - radius, values[index] + radius]))
        };

        let noise = f64::from(report.learnt.noise);
        let ends = values.iter().flat_map(|&value| [value - noise, value + noise]);
        let ends = ends.chain((0..values.len()).filter_map(interval).flatten());
        let axis = Axis::new(ends.chain(report.has_weights().then_some(0.0)), 3.0, 97.0);
        let placed = |ends: [f64; 2]| ends.map(|end| axis.at(end));
        let row = |index: usize| {
            let value = values[index];
            let bar = match noise > 0.0 {
                true => Some([value - noise, value + noise]),
                false => report.has_weights().then_some([value.min(0.0), value.max(0.0)]),
            };
            Row {
                name: report.name(index),
                value,
                at: axis.at(value),
                bar: bar.filter(|_| !is_held(index)).map(placed),
                interval: interval(index).map(placed),
                standard_error: standard_error(index),
                sds: effects.iter().map(|effect| effect.variances[index].sqrt()).collect(),
                is_held: is_held(index),
                is_at_bound: uncertainties.is_some_and(|known| known.at_bound[index]),
            }
        };
        Some(Self {
            label: report.value_label(),
            axis,
            rows: strongest_first(values).into_iter().map(row).collect(),
            has_errors: uncertainties.is_some(),
            groupings: effects.iter().map(|effect| effect.by.name()).collect(),
            held: held.len(),
        })
    }

    fn longest_name(&self) -> usize {
        self.rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0)
    }
}
