//! What a phonologist asks of a whole file: rankings, typologies and likelihoods.

pub mod min_error;
pub mod ranking;
pub mod stochastic;
pub(crate) mod survivors;
pub mod typology;

use crate::dataset::Datum;
use std::collections::BTreeMap;

/// The log likelihood of a grammar that matches every observed share, which none can pass.
fn ceiling(data: &[Datum]) -> f64 {
    let mut totals = BTreeMap::<_, f64>::new();
    let mut forms = BTreeMap::<_, f64>::new();
    for datum in data {
        *totals.entry(datum.parses[0].tableau).or_default() += datum.frequency;
        *forms.entry(datum.parses[0]).or_default() += datum.frequency;
    }
    forms.iter().map(|(form, count)| count * libm::log(count / totals[&form.tableau])).sum()
}
