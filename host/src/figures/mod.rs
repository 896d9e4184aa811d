//! Figures as SVG, for a report's page or each in a file of its own.
//!
//! The templates in `host/templates/figures/` escape every value, so a user's name is never markup.
//! They set colours by presentation attributes, which every SVG viewer supports and which a page's
//! style sheet overrides. Their variable `is_file` is true for a standalone file.

mod dot;
pub(crate) mod hasse;
pub(crate) mod names;
pub(crate) mod plot;

use askama::Template;
use hasse::{Diagram, Dominance};
use rankle_data::message::{self, grouped, with_minus_sign};
use rankle_data::{Error, Result};
use std::borrow::Cow;

/// A Hasse diagram or a T-order, for a file of its own.
pub(crate) struct Graph {
    /// The text of each box. It may have several lines.
    pub names: Vec<String>,
    pub lines: Vec<Dominance>,
    /// Whether the lines are entailments, which are drawn as arrows.
    pub has_arrows: bool,
}

impl Graph {
    /// The diagram as SVG, or `None` if it has too many edges or they form a cycle.
    pub fn svg(&self) -> Result<Option<String>> {
        Diagram::for_file(self).as_ref().map(svg_file).transpose()
    }

    pub fn too_large() -> Error {
        Error::input("the diagram has too many lines to lay out", "write a .dot file for Graphviz")
    }
}

/// The text of a standalone SVG file.
pub(crate) fn svg_file(figure: &impl Template) -> Result<String> {
    Ok(Vec::from_iter(render(figure)?.trim().lines().map(xml_safe)).join("\n") + "\n")
}

pub(crate) fn render(template: &impl Template) -> Result<String> {
    template.render().map_err(|error| Error::input(format!("it cannot be drawn: {error}"), ""))
}

/// `text` with a space for each control character, and for the noncharacters that XML forbids.
pub(crate) fn xml_safe(text: &str) -> Cow<'_, str> {
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    if text.contains(is_forbidden) { text.replace(is_forbidden, " ").into() } else { text.into() }
}

/// [`message::number`] as it is typeset: with grouped thousands, "−" and "∞".
fn typeset(value: f64, decimals: usize) -> String {
    with_minus_sign(&match value.abs() >= 1e12 {
        true => format!("{value:.2e}").replace("inf", "∞"),
        false => grouped(message::number(value, decimals)),
    })
}

/// The ways in which templates write a number.
pub(crate) trait Number: Copy {
    fn to_f64(self) -> f64;

    /// Formats the number for display, with at most `decimals` decimals.
    fn number(self, decimals: usize) -> String {
        typeset(self.to_f64(), decimals)
    }

    /// Formats the number for display, with exactly `decimals` decimals.
    fn fixed(self, decimals: usize) -> String {
        with_minus_sign(&format!("{:.decimals$}", self.to_f64()))
    }

    fn counted(self, one: &str, many: &str) -> String {
        message::counted(self.to_f64() as u64, one, many)
    }

    /// A probability as a whole percentage.
    fn percent(self) -> i32 {
        (100.0 * self.to_f64() as f32).round() as i32
    }

    /// Formats the number for an SVG or HTML attribute, with at least one decimal.
    fn float(self) -> String {
        let value = self.to_f64();
        if value.fract() == 0.0 { format!("{value}.0") } else { value.to_string() }
    }

    /// Formats the number for an SVG or HTML attribute, rounded to `decimals` decimals.
    fn rounded(self, decimals: i32) -> String {
        let scale = 10_f64.powi(decimals);
        ((self.to_f64() * scale).round() / scale).float()
    }
}

macro_rules! impl_number {
    ($($type:ty),*) => {$(
        impl Number for $type {
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

impl_number!(f32, f64, u32, u64, usize);
