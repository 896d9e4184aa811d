//! The page of `phonotactics`: each constraint with forms that violate it, and each test form.

use crate::commands::phonotactics::{Phonotactics, Scored};
use crate::figures::{Number, render};
use askama::Template;
use rankle_data::Order;
use rankle_data::Result;
use rankle_data::message::{Spelling, spell};

/// The page shows at most this many test forms.
const MOST_FORMS: usize = 2000;
/// At most this many violating forms are listed beside a constraint.
const MOST_EXAMPLES: usize = 4;

#[derive(Template)]
#[template(path = "phonotactics.html")]
struct Page<'a> {
    title: &'a str,
    remarks: Vec<String>,
    grammar: &'a Phonotactics,
    /// The number of training words, or 0 if the weights were given.
    words: u64,
    /// The constraints by descending weight.
    order: Vec<usize>,
    /// The test forms by descending harmony.
    forms: Vec<&'a Scored>,
}

impl Phonotactics {
    /// The grammar as an HTML page. `spelling` writes the options that the notes mention.
    pub fn html(&self, title: &str, spelling: Spelling) -> Result<String> {
        let mut forms = Vec::from_iter(&self.scores.test);
        forms.order_descending(|a| a.harmony);
        let mut order = Vec::from_iter(0..self.values.len());
        order.order_descending(|&a| self.values[a]);
        let remarks = self.notes.iter().map(|note| spell(&note.text, spelling)).collect();
        let words = self.fit.as_ref().map_or(0, |fit| fit.words.round() as u64);
        render(&Page { title, remarks, grammar: self, words, order, forms })
    }
}

impl Page<'_> {
    /// At most [`MOST_FORMS`] test forms, evenly spaced from the best to the worst.
    fn sample(&self) -> impl Iterator<Item = &Scored> {
        self.forms.iter().copied().step_by(self.forms.len().div_ceil(MOST_FORMS).max(1))
    }

    /// The most harmonic test forms that violate `constraint`.
    fn best_violators(&self, constraint: &usize) -> Vec<&str> {
        let violators = self.forms.iter().filter(|scored| scored.marks.contains(constraint));
        violators.take(MOST_EXAMPLES).map(|scored| scored.form.as_str()).collect()
    }
}
