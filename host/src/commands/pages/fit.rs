//! The report's section on fit: observed shares against predicted probabilities.

use super::Report;
use super::tableaux::Excerpt;
use crate::figures::Number;
use crate::figures::plot::{Axes, Axis};
use askama::Template;
use indexmap::IndexMap;
use rankle_data::Order;
use rankle_learn::fit::Form;

const MOST_LISTED: usize = 12;
/// Forms in one cell of a `STEPS` × `STEPS` grid share a dot, which bounds the number of dots.
const STEPS: f64 = 100.0;
/// An error below this rounds to 0.000.
const NEGLIGIBLE: f64 = 0.0005;

/// The scatter plot, and the numbers that the page gives beside it.
#[derive(Template)]
#[template(path = "figures/fit.svg")]
pub(super) struct Scatter<'a> {
    is_file: bool,
    excerpt: &'a Excerpt,
    axes: Axes,
    /// By descending weight, so that small dots are drawn over large ones.
    dots: Vec<Dot<'a>>,
    /// The total frequency of each tableau.
    pub totals: Vec<f64>,
    /// The observed forms with the largest errors, at most one from each tableau.
    pub worst: Vec<&'a Form>,
    /// How many observed forms have probability 0.
    pub never: usize,
    /// How many tableaux have data, and how many of those are [`is_right`].
    pub tableaux: usize,
    pub right: usize,
}

impl askama::filters::HtmlSafe for Scatter<'_> {}

struct Dot<'a> {
    x: f64,
    y: f64,
    /// The form with the largest error, among the `forms` that share the dot.
    form: &'a Form,
    forms: usize,
    /// Sets the dot's area: the sum of the tableau's total frequency for each form that shares the dot.
    weight: f64,
}

impl<'a> Scatter<'a> {
    pub fn of(report: &'a Report, excerpt: &'a Excerpt, is_file: bool) -> Self {
        let forms = &report.learnt.fit.forms;
        let mut totals = vec![0.0; report.dataset().tableaux.len()];
        forms.iter().for_each(|form| totals[form.tableau] += form.frequency);
        let mut worst: Vec<&Form> = forms.iter().collect();
        worst.order_descending(|one| error(one));

        let (x, y) = (Axis::new([0.0, 1.0], 60.0, 400.0), Axis::new([0.0, 1.0], 356.0, 16.0));
        let mut dots = IndexMap::new();
        for &form in &worst {
            let cell = [form.observed, form.predicted].map(|share| (share * STEPS).round() as u8);
            let (x, y) = (x.at(form.observed), y.at(form.predicted));
            let dot = dots.entry(cell).or_insert(Dot { x, y, form, forms: 0, weight: 0.0 });
            dot.forms += 1;
            dot.weight += totals[form.tableau];
        }
        dots.sort_by(|_, one, _, other| other.weight.total_cmp(&one.weight));

        // One form for each tableau is enough: a second mostly has the same error, negated.
        let mut is_listed = vec![false; totals.len()];
        worst.retain(|form| {
            form.frequency > 0.0
                && error(form) >= NEGLIGIBLE
                && !std::mem::replace(&mut is_listed[form.tableau], true)
        });
        worst.truncate(MOST_LISTED);
        let tableaux = forms.chunk_by(|one, other| one.tableau == other.tableau);
        Self {
            is_file,
            excerpt,
            axes: Axes { x, y, x_label: "observed share", y_label: "predicted probability" },
            dots: dots.into_values().collect(),
            totals,
            worst,
            never: forms.iter().filter(|it| it.frequency > 0.0 && it.predicted == 0.0).count(),
            tableaux: tableaux.clone().count(),
            right: tableaux.filter(|forms| is_right(forms)).count(),
        }
    }

    /// A dot's area is proportional to its weight, down to a radius of 2.5 pixels.
    fn radius(&self, dot: &Dot<'_>) -> f64 {
        (10.0 * (dot.weight / self.dots[0].weight).sqrt()).max(2.5)
    }
}

pub(super) fn error(form: &Form) -> f64 {
    (form.observed - form.predicted).abs()
}

/// Whether each of a tableau's most probable `forms` is also among its most frequent.
fn is_right(forms: &[Form]) -> bool {
    let most = |share: fn(&Form) -> f64| forms.iter().map(share).fold(0.0, f64::max);
    let (observed, predicted) = (most(|form| form.observed), most(|form| form.predicted));
    forms.iter().all(|form| form.predicted < predicted || form.observed == observed)
}
