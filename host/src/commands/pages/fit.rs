//! Observed against predicted.

use super::Report;
use super::tableaux::Selection;
use crate::figures::plot::{Axis, rounded};
use indexmap::IndexMap;
use minijinja::{Value, context};
use rankle_learn::fit::Form;

const MOST_LISTED: usize = 12;
/// Forms closer than a step of this grid share a dot, so that no file has too many to draw.
const STEPS: f64 = 100.0;
/// An error that three decimals do not show.
const NEGLIGIBLE: f64 = 0.0005;

pub(super) fn error(form: &Form) -> f64 {
    (form.observed - form.predicted).abs()
}

pub(super) fn section(report: &Report, selection: &Selection) -> Value {
    let forms = &report.learnt.fit.forms;
    let mut tokens = vec![0.0; report.dataset().tableaux.len()];
    forms.iter().for_each(|form| tokens[form.tableau] += form.frequency);
    let described = |form: &Form| {
        context! {
            input => form.input.as_str(),
            name => form.name.as_str(),
            observed => form.observed,
            predicted => form.predicted,
            tokens => tokens[form.tableau],
            tableau => selection.has(form.tableau).then_some(form.tableau + 1),
        }
    };

    let mut worst: Vec<&Form> = forms.iter().collect();
    worst.sort_by(|one, other| error(other).total_cmp(&error(one)));
    let mut dots: IndexMap<[u8; 2], (&Form, usize, f64)> = IndexMap::new();
    for &form in &worst {
        let place = [form.observed, form.predicted].map(|share| (share * STEPS).round() as u8);
        let (_, count, weight) = dots.entry(place).or_insert((form, 0, 0.0));
        (*count, *weight) = (*count + 1, *weight + tokens[form.tableau]);
    }
    dots.sort_by(|_, one, _, other| other.2.total_cmp(&one.2));
    let heaviest = dots.values().map(|dot| dot.2).fold(0.0, f64::max);
    let (x, y) = (Axis::new([0.0, 1.0], 60.0, 400.0), Axis::new([0.0, 1.0], 356.0, 16.0));
    let dot = |&(form, count, weight): &(&Form, usize, f64)| {
        let radius = rounded((10.0 * (weight / heaviest).sqrt()).max(2.5));
        context! { x => x.at(form.observed), y => y.at(form.predicted), radius, others => count - 1, form => described(form) }
    };

    // The second form of a tableau is mostly the first one's mirror image.
    let mut is_listed = vec![false; tokens.len()];
    worst.retain(|form| {
        form.frequency > 0.0
            && error(form) >= NEGLIGIBLE
            && !std::mem::replace(&mut is_listed[form.tableau], true)
    });
    let tableaux = forms.chunk_by(|one, other| one.tableau == other.tableau);
    context! {
        x => x.drawn(),
        y => y.drawn(),
        dots => dots.values().map(dot).collect::<Value>(),
        worst => worst.into_iter().take(MOST_LISTED).map(described).collect::<Value>(),
        never => forms.iter().filter(|form| form.frequency > 0.0 && form.predicted == 0.0).count(),
        tableaux => tableaux.clone().count(),
        right => tableaux.filter(|forms| favours_a_commonest(forms)).count(),
    }
}

/// Whether every likeliest form of a tableau is among its most frequent.
fn favours_a_commonest(forms: &[Form]) -> bool {
    let most = |share: fn(&Form) -> f64| forms.iter().map(share).fold(0.0, f64::max);
    let (observed, predicted) = (most(|form| form.observed), most(|form| form.predicted));
    forms.iter().all(|form| form.predicted < predicted || form.observed == observed)
}
