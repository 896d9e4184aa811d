//! `report`: what `learn` finds, on one self-contained page.

use super::learn::{self, Learnt};
use super::rank::{self, Ranked};
use crate::{Dataset, Result, Watcher};
use serde::Serialize;

/// What to learn, and what to call the page.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The page's heading.
    pub title: String,
    /// How to learn. A snapshot is shown as it was saved, unless these ask for examples.
    pub learn: learn::Options,
}

/// All that a page shows. [`Report::html`] draws it, and it serialises as what was learnt.
#[derive(Serialize)]
pub struct Report {
    /// The grammar and its fit. The page shows all its notes.
    #[serde(flatten)]
    pub learnt: Learnt,
    #[serde(skip)]
    pub(crate) title: String,
    /// Whether the learner had a part in the grammar. That of a batch trainer's snapshot has none.
    #[serde(skip)]
    pub(crate) credits_learner: bool,
    /// What the data require of a ranking, if each input has one known winner.
    #[serde(skip)]
    pub(crate) ranked: Option<Ranked>,
}

/// Learns a grammar, and works out what the data require of a ranking.
pub fn report(dataset: &Dataset, options: &Options, watcher: Watcher<'_>) -> Result<Report> {
    let mut learning = options.learn.clone();
    learning.leave_model_as_saved();
    Ok(Report::new(learn::learn(dataset, &learning, watcher)?, options))
}

impl Report {
    /// The report on what was learnt under `options`.
    pub fn new(mut learnt: Learnt, options: &Options) -> Self {
        let is_resumed = matches!(options.learn.start, learn::Start::Model(_));
        let credits_learner = !is_resumed || learnt.data != Some(0);
        let dataset = &learnt.tableaux.dataset;
        // Where `rank` refuses the data, there is nothing to prove.
        let ranked = (!dataset.varies()).then(|| rank::prove(dataset).ok()).flatten();
        learnt.notes.extend(ranked.iter().flat_map(|ranked| ranked.notes.clone()));
        Self { learnt, title: options.title.clone(), credits_learner, ranked }
    }
}
