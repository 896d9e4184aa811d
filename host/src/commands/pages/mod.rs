//! One self-contained HTML page about a dataset and the grammar learnt from it.
//!
//! Each section's module works out what to show, and its template in `page/` says it. The templates
//! escape every value, so a name is never markup.

mod coach;
mod curves;
mod figures;
mod fit;
mod grammar;
mod phonotactics;
mod rankings;
mod tableaux;

use crate::commands::learn::Learnt;
use crate::commands::report::Report;
use minijinja::{Value, context};
use rankle::{Grammar, Theory};
use rankle_data::message::{Spelling, spell};
use rankle_data::{Dataset, Result};

const TEMPLATES: &[(&str, &str)] = &[
    ("coach.html", include_str!("page/coach.html")),
    ("coach.css", include_str!("page/coach.css")),
    ("phonotactics.html", include_str!("page/phonotactics.html")),
    ("page.html", include_str!("page/page.html")),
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

    fn is_stochastic(&self) -> bool {
        self.is_ranking() && self.grammar().noise() > 0.0
    }

    fn name(&self, constraint: usize) -> &str {
        &self.dataset().constraints[constraint].name
    }
}

fn render(template: &str, page: Value) -> Result<String> {
    crate::figures::render(TEMPLATES, template, page)
}
