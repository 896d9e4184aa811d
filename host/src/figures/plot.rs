//! The geometry that the figures share.

use super::Number;
use askama::Template;

/// The grid, tick labels and axis labels of a plot.
#[derive(Template)]
#[template(path = "figures/axes.svg")]
pub(crate) struct Axes {
    pub x: Axis,
    pub y: Axis,
    pub x_label: &'static str,
    pub y_label: &'static str,
}

impl askama::filters::HtmlSafe for Axes {}

pub(crate) struct Tick {
    pub at: f64,
    pub label: String,
}

/// A linear map from the values `low..=high` to the coordinates `from..=to`, with a tick at each `step`.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    low: f64,
    high: f64,
    step: f64,
    pub from: f64,
    pub to: f64,
}

impl Axis {
    /// An axis that covers `values` in about six steps of 1, 2 or 5 times a power of ten.
    pub(crate) fn new(values: impl IntoIterator<Item = f64>, from: f64, to: f64) -> Self {
        let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
        let (low, high) = values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        let high = if high > low { high } else { low + low.abs().max(1.0) };
        let rough = (high - low) / 6.0;
        let unit = 10_f64.powf(rough.log10().floor());
        let step =
            unit * [1.0, 2.0, 5.0].into_iter().find(|times| times * unit >= rough).unwrap_or(10.0);
        Self { low: (low / step).floor() * step, high: (high / step).ceil() * step, step, from, to }
    }

    /// Raises the step to at least 1, for an axis of whole numbers.
    pub(crate) fn whole(self) -> Self {
        Self { step: self.step.max(1.0), ..self }
    }

    pub(crate) fn at(self, value: f64) -> f64 {
        rounded(self.from + (value - self.low) / (self.high - self.low) * (self.to - self.from))
    }

    pub(crate) fn ticks(self) -> Vec<Tick> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        let tick = |index| {
            let value = self.low + f64::from(index) * self.step;
            Tick { at: self.at(value), label: value.number(decimals) }
        };
        let steps = ((self.high - self.low) / self.step + 1e-6) as u8;
        (0..=steps).map(tick).collect()
    }
}

/// A coordinate rounded to one decimal.
pub(crate) fn rounded(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}

/// Places items on a line, in order and without overlap, as near as possible (in least squares) to
/// their wanted centres. This is isotonic regression, by pooling adjacent violators.
pub(crate) fn spread(wanted_and_size: &[(f64, f64)]) -> Vec<f64> {
    let (mut packed, mut end) = (Vec::new(), 0.0);
    // `packed` has the centres with no gaps between the items. A block is a run of items that shift
    // together: the sum of their wanted shifts from `packed`, and their count.
    let mut blocks: Vec<(f64, usize)> = Vec::new();
    let mean = |(sum, members): (f64, usize)| sum / members as f64;
    for &(wanted, size) in wanted_and_size {
        packed.push(end + size / 2.0);
        let mut block = (wanted - end - size / 2.0, 1);
        end += size;
        while let Some(before) = blocks.pop_if(|before| mean(*before) > mean(block)) {
            block = (before.0 + block.0, before.1 + block.1);
        }
        blocks.push(block);
    }
    let shifts = blocks.into_iter().flat_map(|block| std::iter::repeat_n(mean(block), block.1));
    packed.into_iter().zip(shifts).map(|(centre, shift)| centre + shift).collect()
}

/// `name` truncated to 24 characters, with an ellipsis if it was longer.
pub(crate) fn shortened(name: &str) -> String {
    const LONGEST: usize = 24;
    match name.chars().nth(LONGEST) {
        Some(_) => name.chars().take(LONGEST - 1).chain(['…']).collect(),
        None => name.into(),
    }
}
