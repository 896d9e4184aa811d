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
    /// What the data require of a ranking, if each input has one known winner.
    #[serde(skip)]
    pub(crate) ranked: Option<Ranked>,
}

/// Learns a grammar, and works out what the data require of a ranking.
pub fn report(dataset: &Dataset, options: &Options, watcher: Watcher<'_>) -> Result<Report> {
    let mut learning = options.learn.clone();
    learning.leave_model_as_saved();
    let mut learnt = learn::learn(dataset, &learning, watcher)?;
    // Where `rank` refuses the data, there is nothing to prove.
    let ranked = (!dataset.varies()).then(|| rank::prove(dataset).ok()).flatten();
    learnt.notes.extend(ranked.iter().flat_map(|ranked| ranked.notes.clone()));
    Ok(Report { learnt, title: options.title.clone(), ranked })
}
