//! Self-contained HTML pages: the report on a learnt grammar, and the pages of `coach assess` and
//! `phonotactics`.
//!
//! The modules here compute what to show, and the askama templates in `host/templates/` lay it out.
//! The templates escape every value, so a user's name is never markup.

pub(super) mod class;
mod curves;
mod figures;
mod fit;
mod grammar;
mod phonotactics;
mod rankings;
mod tableaux;

use crate::commands::learn::Learnt;
use crate::commands::rank::Origin;
use crate::commands::report::Report;
use crate::figures::{Number, render};
use crate::tableaux::{Role, Standing};
use askama::Template;
use rankings::Required;
use rankle::{Grammar, Theory};
use rankle_data::message::{Spelling, spell};
use rankle_data::{Dataset, Result};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    title: &'a str,
    report: &'a Report,
    learnt: &'a Learnt,
    dataset: &'a Dataset,
    candidates: usize,
    total_frequency: f64,
    doubts: Vec<String>,
    remarks: Vec<String>,
    /// How many weights are determined only by the prior.
    held: usize,
    scale: Option<grammar::Scale<'a>>,
    required: Option<Required<'a>>,
    reliable: Option<rankings::Reliable<'a>>,
    fit: fit::Scatter<'a>,
    curves: Option<curves::Curves<'a>>,
    excerpt: &'a tableaux::Excerpt,
}

impl Report {
    /// The report as an HTML page. `spelling` writes the options that the notes mention.
    pub fn html(&self, spelling: Spelling) -> Result<String> {
        let (learnt, dataset, excerpt) =
            (&self.learnt, self.dataset(), &tableaux::Excerpt::of(self));
        let notes = |are_doubts: bool| {
            let notes = learnt.notes.iter().filter(|note| note.is_doubt == are_doubts);
            notes.map(|note| spell(&note.text, spelling)).collect()
        };
        let scale = grammar::Scale::of(self);
        render(&Page {
            title: &self.title,
            report: self,
            learnt,
            dataset,
            candidates: dataset.tableaux.iter().map(|tableau| tableau.candidates.len()).sum(),
            total_frequency: dataset.data.iter().map(|datum| datum.frequency).sum(),
            doubts: notes(true),
            remarks: notes(false),
            held: scale.as_ref().map_or(0, |scale| scale.held),
            scale,
            required: self.ranked.as_ref().map(|ranked| Required::of(self, ranked)),
            reliable: self.is_stochastic().then(|| rankings::Reliable::of(self)),
            fit: fit::Scatter::of(self, excerpt, false),
            curves: curves::Curves::of(self, false),
            excerpt,
        })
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

    /// Whether the values are weights, and not ranking values or logarithms of weights.
    fn has_weights(&self) -> bool {
        self.grammar().theory().floor().is_some()
    }

    fn value_label(&self) -> &'static str {
        if self.has_weights() { "weight" } else { "value" }
    }
}
