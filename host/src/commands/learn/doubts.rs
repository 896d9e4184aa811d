//! Why a result may not be the grammar that the user is after, and what to try.

use super::Trained;
use crate::analysis::min_error;
use crate::fit::Fit;
use crate::{Dataset, Note, Result};
use rankle::Theory;

/// A mean absolute error at which a learner has probably failed to find a grammar.
const POOR_FIT: f64 = 0.15;

/// The share of its objective that an online learner may leave unproven.
const WIDE_GAP: f64 = 0.05;

pub(super) fn of(dataset: &Dataset, trained: &Trained, fit: &Fit) -> Result<Vec<Note>> {
    let mut doubts = Vec::from_iter(unfinished(trained).or_else(|| poor(dataset, trained, fit)));
    if trained.learner == "halving"
        && !min_error::losers(dataset, &trained.model.values())?.is_empty()
    {
        doubts.push(
            "halving keeps only its mistakes, and its best ranking gets some other form wrong; \
             `rank` with <option:min-error> heeds them all"
                .to_owned(),
        );
    }
    Ok(doubts.into_iter().map(Note::doubt).collect())
}

fn unfinished(trained: &Trained) -> Option<String> {
    let is_online = !trained.curve.is_empty();
    (is_online && trained.gap? > WIDE_GAP * trained.objective?).then(|| {
        format!(
            "{} stopped far from its minimum; give it more <option:data> or <option:epochs>, or \
             use a batch trainer such as cutting-plane or lbfgs",
            trained.learner
        )
    })
}

fn poor(dataset: &Dataset, trained: &Trained, fit: &Fit) -> Option<String> {
    let about = trained.model.about();
    let is_categorical = about.noise == 0.0 && !about.theory.is_maxent();
    let advice = match about.theory {
        _ if fit.mean_absolute_error <= POOR_FIT => return None,
        _ if is_categorical && dataset.varies() => {
            "outputs vary, and this grammar cannot; try <option:theory=maxent>"
        }
        Theory::Ot if is_categorical => "it may be that no ranking fits",
        _ if trained.learner == "gla" => {
            "try another <option:theory>, less <option:noise>, or another start with <option:values>"
        }
        _ if is_categorical && trained.objective.is_some() => {
            "a lower <option:c> lets the weights grow"
        }
        _ if trained.curve.is_empty() => "the constraints may not be able to describe these data",
        _ => "try more <option:data> or <option:epochs>, or a batch trainer such as lbfgs",
    };
    Some(format!("the fit is poor: {advice}; `rank` shows forms that cannot win"))
}
