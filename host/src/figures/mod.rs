//! Figures as SVG, for a report's page or each in a file of its own.
//!
//! A template in `svg/` escapes every value, so a name is never markup. It gives its colours as
//! attributes, which every program heeds and which the page's style sheet overrides.

mod dot;
pub(crate) mod hasse;
pub(crate) mod plot;

use hasse::Dominance;
use minijinja::{AutoEscape, Environment, Value, context};
use rankle_data::{Error, Result};

const TEMPLATES: [(&str, &str); 6] = [
    ("parts.svg", include_str!("svg/parts.svg")),
    ("hasse.svg", include_str!("svg/hasse.svg")),
    ("values.svg", include_str!("svg/values.svg")),
    ("fit.svg", include_str!("svg/fit.svg")),
    ("learning.svg", include_str!("svg/learning.svg")),
    ("mistakes.svg", include_str!("svg/mistakes.svg")),
];

/// A Hasse diagram or a T-order, for a file of its own.
pub(crate) struct Graph {
    /// The text of each box. It may have several lines.
    pub names: Vec<String>,
    pub lines: Vec<Dominance>,
    /// Whether the lines are entailments, which are drawn as arrows.
    pub has_arrows: bool,
}

impl Graph {
    /// The diagram, unless it has too many lines, or its choices run in a circle.
    pub fn svg(&self) -> Result<Option<String>> {
        let drawn = |diagram| svg("hasse.svg", context! { diagram, has_arrows => self.has_arrows });
        hasse::draw_whole(&self.names, &self.lines).map(drawn).transpose()
    }

    pub fn too_large() -> Error {
        Error::input("the diagram has too many lines to lay out", "write a .dot file for Graphviz")
    }
}

/// One figure as a file.
pub(crate) fn svg(template: &str, values: Value) -> Result<String> {
    let text = render(&[], template, context! { is_file => true, ..values })?;
    let lines: Vec<String> = text.trim().lines().map(printable).collect();
    Ok(lines.join("\n") + "\n")
}

/// Fills in a template, which is a figure or among `more`.
pub(crate) fn render(more: &[(&str, &str)], template: &str, values: Value) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.add_filter("number", number);
    environment.add_filter("fixed", |value: f64, decimals: usize| {
        format!("{value:.decimals$}").replace('-', "−")
    });
    environment.add_filter("counted", |count: f64, one: &str, many: &str| {
        format!("{} {}", number(count, 2), if count == 1.0 { one } else { many })
    });
    let mut templates = TEMPLATES.iter().chain(more);
    (templates.try_for_each(|&(name, source)| environment.add_template(name, source)))
        .and_then(|()| environment.get_template(template)?.render(values))
        .map_err(|error| Error::input(format!("{template} cannot be drawn: {error}"), ""))
}

/// `text` with a space for each character that XML or a line of text cannot hold.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// A number for people: thousands grouped, at most `decimals` decimals, and a true minus sign.
pub(crate) fn number(value: f64, decimals: usize) -> String {
    if value.abs() >= 1e12 {
        return format!("{value:.2e}").replace('-', "−").replace("inf", "∞");
    }
    let digits = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    let text = format!("{}.{fraction}", groups.join(","));
    let text = text.trim_end_matches('0').trim_end_matches('.');
    if value < 0.0 && text != "0" { format!("−{text}") } else { text.into() }
}
