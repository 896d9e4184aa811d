//! One self-contained HTML page about a dataset and the grammar learnt from it.
//!
//! Each section's module works out what to show, and its template in `page/` says it. The templates
//! escape every value, so a name is never markup.

mod coach;
mod curves;
mod fit;
mod grammar;
mod hasse;
mod plot;
mod rankings;
mod tableaux;

use crate::commands::learn::Learnt;
use crate::commands::report::Report;
use crate::message::{Spelling, spell};
use crate::{Dataset, Error, Result};
use minijinja::{Environment, Value, context};
use rankle::{Grammar, Theory};

const TEMPLATES: &[(&str, &str)] = &[
    ("coach.html", include_str!("page/coach.html")),
    ("coach.css", include_str!("page/coach.css")),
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

impl Report {
    /// The page. `spelling` writes the options that its notes name.
    pub fn html(&self, spelling: Spelling) -> Result<String> {
        let tableaux = tableaux::Selection::of(self);
        let notes = |are_doubts: bool| {
            let notes = self.learnt.notes.iter().filter(|note| note.is_doubt == are_doubts);
            notes.map(|note| spell(&note.text, spelling)).collect::<Value>()
        };
        let page = context! {
            title => self.title.as_str(),
            version => env!("CARGO_PKG_VERSION"),
            summary => self.summary(),
            doubts => notes(true),
            remarks => notes(false),
            grammar => grammar::section(self),
            rankings => rankings::section(self),
            fit => fit::section(self, &tableaux),
            curves => curves::section(self),
            tableaux => tableaux.section(self),
        };
        render("page.html", page)
    }

    fn summary(&self) -> Value {
        let Dataset { constraints, tableaux, data, .. } = self.dataset();
        let Learnt { learner, noise, curve, fit, samples, .. } = &self.learnt;
        context! {
            theory => self.theory(),
            // A learner that saw no example had no part in the grammar.
            learner => (self.learnt.data != Some(0)).then_some(*learner),
            noise => *noise,
            examples => curve.last().map(|last| last.data),
            mistakes => curve.last().map(|last| last.mistakes),
            constraints => constraints.len(),
            tableaux => tableaux.len(),
            candidates => tableaux.iter().map(|tableau| tableau.candidates.len()).sum::<usize>(),
            tokens => data.iter().map(|datum| datum.frequency).sum::<f64>(),
            error => fit.mean_absolute_error,
            log_likelihood => fit.log_likelihood,
            samples => *samples,
        }
    }

    fn theory(&self) -> &'static str {
        match (self.grammar().theory(), self.grammar().noise() > 0.0) {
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

    fn dataset(&self) -> &Dataset {
        &self.learnt.tableaux.dataset
    }

    fn grammar(&self) -> Grammar<'_> {
        self.learnt.tableaux.grammar().expect("learning evaluates the tableaux")
    }

    fn is_ranking(&self) -> bool {
        self.grammar().theory() == Theory::Ot
    }

    fn name(&self, constraint: usize) -> &str {
        &self.dataset().constraints[constraint].name
    }
}

fn render(template: &str, page: Value) -> Result<String> {
    let mut environment = Environment::new();
    environment.add_filter("number", number);
    environment.add_filter("fixed", |value: f64, decimals: usize| {
        format!("{value:.decimals$}").replace('-', "−")
    });
    environment.add_filter("counted", |count: f64, one: &str, many: &str| {
        format!("{} {}", number(count, 2), if count == 1.0 { one } else { many })
    });
    (TEMPLATES.iter().try_for_each(|(name, source)| environment.add_template(name, source)))
        .and_then(|()| environment.get_template(template)?.render(page))
        .map_err(|error| Error::input(format!("the page cannot be drawn: {error}"), ""))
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
