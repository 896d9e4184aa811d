//! The page of `phonotactics`: each constraint with forms that it marks, and each test form.

use super::render;
use crate::commands::phonotactics::{Phonotactics, Scored};
use minijinja::{Value, context};
use rankle_data::Result;
use rankle_data::message::{Spelling, spell};

/// The most test forms on a page, and the most beside one constraint.
const MOST_FORMS: usize = 2000;
const MOST_EXAMPLES: usize = 4;

impl Phonotactics {
    /// The page. `spelling` writes the options that its notes name.
    pub fn html(&self, title: &str, spelling: Spelling) -> Result<String> {
        let Self { constraints, values, fit, scores, .. } = self;
        let mut order = Vec::from_iter(0..values.len());
        order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
        let mut forms = Vec::from_iter(&scores.test);
        forms.sort_by(|a, b| b.harmony.total_cmp(&a.harmony));
        let constraint = |&at: &usize| {
            let marked = forms.iter().filter(|scored| scored.marks.contains(&at));
            context! {
                name => constraints[at].as_str(),
                weight => values[at],
                marks => fit.as_ref().map(|fit| fit.observed[at]),
                examples => marked.take(MOST_EXAMPLES).map(|scored| scored.form.as_str()).collect::<Value>(),
            }
        };
        let form = |scored: &&Scored| {
            context! {
                form => scored.form.as_str(),
                harmony => scored.harmony,
                rating => scored.rating,
                marks => scored.marks.iter().map(|&at| constraints[at].as_str()).collect::<Value>(),
            }
        };
        let page = context! {
            title => title,
            version => env!("CARGO_PKG_VERSION"),
            words => fit.as_ref().map(|fit| fit.words.round() as u64),
            log_likelihood => fit.as_ref().map(|fit| fit.log_likelihood),
            spearman => scores.spearman,
            auc => scores.auc,
            notes => self.notes.iter().map(|note| spell(&note.text, spelling)).collect::<Value>(),
            constraints => order.iter().map(constraint).collect::<Value>(),
            // The forms that are shown are spread evenly from the best to the worst.
            forms => forms.iter().step_by(forms.len().div_ceil(MOST_FORMS).max(1)).map(form).collect::<Value>(),
            tested => forms.len(),
        };
        render("phonotactics.html", page)
    }
}
