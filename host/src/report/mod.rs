//! One self-contained HTML page about a dataset and the grammar learnt from it.
//!
//! Each section's module works out what to show, and its template in `page/` says it. The templates
//! escape every value, so a name is never markup.

mod curves;
mod fit;
mod grammar;
mod hasse;
mod plot;
mod rankings;
mod tableaux;

use crate::fit::Fit;
use crate::online::Checkpoint;
use crate::predict::Prediction;
use crate::{Dataset, Error, Result};
use minijinja::{Environment, Value, context};
use rankle::{Grammar, Theory};

const TEMPLATES: [(&str, &str); 9] = [
    ("page.html", include_str!("page/page.html")),
    ("plot.html", include_str!("page/plot.html")),
    ("grammar.html", include_str!("page/grammar.html")),
    ("rankings.html", include_str!("page/rankings.html")),
    ("fit.html", include_str!("page/fit.html")),
    ("curves.html", include_str!("page/curves.html")),
    ("tableaux.html", include_str!("page/tableaux.html")),
    ("style.css", include_str!("page/style.css")),
    ("tableaux.js", include_str!("page/tableaux.js")),
];

/// What a page shows.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    /// Its heading.
    pub title: &'a str,
    /// The tableaux and data.
    pub dataset: &'a Dataset,
    /// The name of the learner, if it is known.
    pub learner: Option<&'a str>,
    /// What it learnt.
    pub grammar: Grammar<'a>,
    /// Whether `grammar` alone gives `prediction`, and is no mere summary of a vote among many.
    pub is_grammar: bool,
    /// The probability of each candidate.
    pub prediction: &'a Prediction,
    /// How well that fits the data.
    pub fit: &'a Fit,
    /// The learning curve, which is empty after a batch trainer.
    pub curve: &'a [Checkpoint],
}

impl Report<'_> {
    /// The page.
    pub fn html(&self) -> Result<String> {
        let tableaux = tableaux::Selection::of(self);
        let page = context! {
            title => self.title,
            version => env!("CARGO_PKG_VERSION"),
            summary => self.summary(),
            grammar => grammar::section(self),
            rankings => rankings::section(self),
            fit => fit::section(self, &tableaux),
            curves => curves::section(self),
            tableaux => tableaux.section(self)?,
        };
        render(page).map_err(|error| Error::input(format!("the page cannot be drawn: {error}"), ""))
    }

    fn summary(&self) -> Value {
        let Dataset { constraints, tableaux, data, .. } = self.dataset;
        context! {
            theory => self.theory(),
            learner => self.learner,
            noise => self.grammar.noise(),
            examples => self.curve.last().map(|last| last.data),
            mistakes => self.curve.last().map(|last| last.mistakes),
            constraints => constraints.len(),
            tableaux => tableaux.len(),
            candidates => tableaux.iter().map(|tableau| tableau.candidates.len()).sum::<usize>(),
            tokens => data.iter().map(|datum| datum.frequency).sum::<f64>(),
            error => self.fit.mean_absolute_error,
            log_likelihood => self.fit.log_likelihood,
            samples => self.prediction.samples,
        }
    }

    fn theory(&self) -> &'static str {
        match (self.grammar.theory(), self.grammar.noise() > 0.0) {
            (Theory::Ot, false) => "Optimality Theory",
            (Theory::Ot, true) => "Stochastic Optimality Theory",
            (Theory::Hg, false) => "Harmonic Grammar",
            (Theory::Hg, true) => "Noisy Harmonic Grammar",
            (Theory::LinearOt, _) => "Linear Optimality Theory",
            (Theory::PositiveHg, _) => "Positive Harmonic Grammar",
            (Theory::ExponentialHg, _) => "Exponential Harmonic Grammar",
            (Theory::Maxent, _) => "MaxEnt",
            (Theory::ExponentialMaxent, _) => "Exponential MaxEnt",
        }
    }

    fn is_ranking(&self) -> bool {
        self.grammar.theory() == Theory::Ot
    }

    fn name(&self, constraint: usize) -> &str {
        &self.dataset.constraints[constraint].name
    }

    fn strongest_first(&self) -> Vec<usize> {
        let values = self.grammar.values();
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by(|&one, &other| values[other].total_cmp(&values[one]));
        order
    }
}

fn render(page: Value) -> std::result::Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.add_filter("number", number);
    environment.add_filter("fixed", |value: f64, decimals: usize| {
        format!("{value:.decimals$}").replace('-', "−")
    });
    environment.add_filter("counted", |count: f64, one: &str, many: &str| {
        format!("{} {}", number(count, 2), if count == 1.0 { one } else { many })
    });
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }
    environment.get_template("page.html")?.render(page)
}

/// A number for people: thousands grouped, at most `decimals` decimals, and a true minus sign.
fn number(value: f64, decimals: usize) -> String {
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
