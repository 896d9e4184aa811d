//! Learning curves: the values, and the mistakes.

use super::Report;
use crate::figures::plot::{Axis, rounded, shortened, spread};
use minijinja::{Value, context};
use rankle_learn::online::Checkpoint;

/// As many as the style sheet has colours. The rest are grey, and named under the pointer.
const MOST_LABELLED: usize = 12;
const MOST_DRAWN: usize = 200;
const LABEL_HEIGHT: f64 = 18.0;
const TOP: f64 = 14.0;
const BOTTOM: f64 = 314.0;

pub(super) fn section(report: &Report) -> Option<Value> {
    let [first, .., last] = &report.learnt.curve[..] else { return None };
    let x = Axis::new([first.data as f64, last.data as f64], 88.0, 760.0).whole();
    let line = |y: Axis, height: &dyn Fn(&Checkpoint) -> f64| {
        let point =
            |point: &Checkpoint| format!("{},{}", x.at(point.data as f64), y.at(height(point)));
        report.learnt.curve.iter().map(point).collect::<Vec<_>>().join(" ")
    };

    let moved = |index: usize| (last.values[index] - first.values[index]).abs();
    let mut drawn: Vec<usize> = (0..last.values.len()).collect();
    drawn.sort_by(|&one, &other| moved(other).total_cmp(&moved(one)));
    drawn.truncate(MOST_DRAWN);
    let values = report
        .learnt
        .curve
        .iter()
        .flat_map(|point| drawn.iter().map(|&index| f64::from(point.values[index])));
    let y = Axis::new(values.clone(), BOTTOM, TOP);
    let y = if values.into_iter().all(|value| value.fract() == 0.0) { y.whole() } else { y };
    let path = |index: usize| line(y, &|point| point.values[index].into());

    let (labelled, others) = drawn.split_at_mut(MOST_LABELLED.min(last.values.len()));
    labelled.sort_by(|&one, &other| last.values[other].total_cmp(&last.values[one]));
    let ends: Vec<(f64, f64)> =
        labelled.iter().map(|&index| (y.at(last.values[index].into()), LABEL_HEIGHT)).collect();
    let labels = spread(&ends).into_iter().enumerate().map(|(rank, centre)| {
        let [above, below] = [rank, ends.len() - 1 - rank].map(|labels| labels as f64 * LABEL_HEIGHT);
        let name = report.name(labelled[rank]);
        let label_y = rounded(centre.clamp(TOP + above, BOTTOM - below));
        context! { name, label => shortened(name), points => path(labelled[rank]), end_y => ends[rank].0, label_y }
    });
    let other = |&index: &usize| context! { name => report.name(index), points => path(index) };

    let mistakes = Axis::new([0.0, last.mistakes as f64], 134.0, TOP).whole();
    Some(context! {
        x => x.drawn(),
        y => y.drawn(),
        end_x => x.at(last.data as f64),
        labelled => labels.collect::<Value>(),
        others => others.iter().map(other).collect::<Value>(),
        undrawn => last.values.len().saturating_sub(MOST_DRAWN),
        mistakes_y => mistakes.drawn(),
        mistakes => line(mistakes, &|point| point.mistakes as f64),
    })
}
