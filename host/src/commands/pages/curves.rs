//! Learning curves: the constraints' values and the cumulative mistakes, against examples seen.

use super::Report;
use crate::figures::Number;
use crate::figures::plot::{Axes, Axis, rounded, shortened, spread};
use askama::Template;
use askama::filters::HtmlSafe;
use rankle_data::Order;
use rankle_learn::online::Checkpoint;

/// The colours of the labelled lines. `style.css` has the same twelve, as variables.
const COLOURS: [&str; 12] = [
    "#1763a6", "#c2510a", "#1b7f4b", "#b0267a", "#6a46b8", "#8a6d00", "#007f8c", "#c62828",
    "#55781a", "#37474f", "#8d5033", "#3f51d8",
];
const MOST_DRAWN: usize = 200;
const LABEL_HEIGHT: f64 = 18.0;
const TOP: f64 = 14.0;
const BOTTOM: f64 = 314.0;

/// The plot of the values.
#[derive(Template)]
#[template(path = "figures/learning.svg")]
pub(super) struct Curves<'a> {
    is_file: bool,
    axes: Axes,
    end_x: f64,
    /// The constraints that moved most, each with the y of its label.
    labelled: Vec<(Line<'a>, f64)>,
    /// The grey lines, which are named only in a tooltip.
    pub unlabelled: Vec<Line<'a>>,
    pub undrawn: usize,
    pub last: &'a Checkpoint,
    pub mistakes: Mistakes,
}

pub(super) struct Line<'a> {
    name: &'a str,
    points: String,
    end_y: f64,
}

/// The plot of the cumulative mistakes.
#[derive(Template)]
#[template(path = "figures/mistakes.svg")]
pub(super) struct Mistakes {
    is_file: bool,
    /// On the page the plot is as wide as [`Curves`], so that their x axes line up.
    width: usize,
    axes: Axes,
    points: String,
}

impl HtmlSafe for Curves<'_> {}
impl HtmlSafe for Mistakes {}

impl<'a> Curves<'a> {
    /// The curves, if learning has at least two checkpoints.
    pub fn of(report: &'a Report, is_file: bool) -> Option<Self> {
        let curve = &report.learnt.curve;
        let [first, .., last] = &curve[..] else { return None };
        let x = Axis::new([first.data as f64, last.data as f64], 88.0, 760.0).whole();
        let axes = |y, y_label| Axes { x, y, x_label: "examples", y_label };
        let points = |y: Axis, height: &dyn Fn(&Checkpoint) -> f64| {
            let point = |at: &Checkpoint| format!("{},{}", x.at(at.data as f64), y.at(height(at)));
            Vec::from_iter(curve.iter().map(point)).join(" ")
        };

        let moved = |index: usize| (last.values[index] - first.values[index]).abs();
        let mut drawn: Vec<usize> = (0..last.values.len()).collect();
        drawn.order_descending(|&one| moved(one));
        drawn.truncate(MOST_DRAWN);
        let values = curve.iter().flat_map(|at| drawn.iter().map(|&it| f64::from(at.values[it])));
        let y = Axis::new(values.clone(), BOTTOM, TOP);
        let y = if values.into_iter().all(|value| value.fract() == 0.0) { y.whole() } else { y };
        let line = |&index: &usize| Line {
            name: report.name(index),
            points: points(y, &|point| point.values[index].into()),
            end_y: y.at(last.values[index].into()),
        };

        let (labelled, unlabelled) = drawn.split_at_mut(COLOURS.len().min(last.values.len()));
        labelled.order_descending(|&one| last.values[one]);
        let labelled = Vec::from_iter(labelled.iter().map(line));
        let mut labels =
            spread(&Vec::from_iter(labelled.iter().map(|it| (it.end_y, LABEL_HEIGHT))));
        for (rank, centre) in labels.iter_mut().enumerate() {
            // Leave room inside the plot for the labels above and below this one.
            let [above, below] = [rank, labelled.len() - 1 - rank].map(|n| n as f64 * LABEL_HEIGHT);
            *centre = rounded(centre.clamp(TOP + above, BOTTOM - below));
        }

        let mistakes = Axis::new([0.0, last.mistakes as f64], 134.0, TOP).whole();
        Some(Self {
            is_file,
            axes: axes(y, report.value_label()),
            end_x: x.at(last.data as f64),
            labelled: labelled.into_iter().zip(labels).collect(),
            unlabelled: unlabelled.iter().map(line).collect(),
            undrawn: last.values.len().saturating_sub(MOST_DRAWN),
            last,
            mistakes: Mistakes {
                is_file,
                width: if is_file { 800 } else { 960 },
                axes: axes(mistakes, "mistakes so far"),
                points: points(mistakes, &|point| point.mistakes as f64),
            },
        })
    }
}
