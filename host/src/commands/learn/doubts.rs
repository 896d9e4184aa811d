//! Why a result may not be the grammar that the user is after, and what to try.

use super::{Algorithm, Trained};
use rankle::Theory;
use rankle::learn::Convergence;
use rankle_data::{Dataset, Note, Result};
use rankle_learn::analysis::min_error;
use rankle_learn::fit::{Fit, Form};
use std::f64::consts::FRAC_2_PI;

/// The mean absolute error, net of sampling error, above which a learner has probably failed.
const POOR_FIT: f64 = 0.15;

/// The duality gap, as a share of the objective, above which an online learner is unfinished.
const WIDE_GAP: f64 = 0.05;

pub(super) fn of(dataset: &Dataset, trained: &Trained, fit: &Fit) -> Result<Vec<Note>> {
    let mut doubts = Vec::from_iter(unfinished(trained).or_else(|| poor(dataset, trained, fit)));
    let about = trained.model.about();
    // A mistake-driven voting learner stops once its vote is right, though its best ranking may still err.
    let stops_on_vote = !about.is_grammar && about.facts.convergence == Convergence::MistakeBound;
    if stops_on_vote && !min_error::losers(dataset, &trained.model.values())?.is_empty() {
        doubts.push(format!(
            "{} keeps only its mistakes, and its best ranking gets some other form wrong; \
             `rank` with <option:min-error> heeds them all",
            about.name
        ));
    }
    Ok(doubts.into_iter().map(Note::doubt).chain(dataset.unobserved()).collect())
}

/// Whether an online learner may be far from the minimum of its objective.
pub(super) fn is_unfinished(trained: &Trained) -> bool {
    let is_wide = |(gap, objective): (f64, f64)| gap > WIDE_GAP * objective;
    !trained.curve.is_empty() && trained.gap.zip(trained.objective).is_some_and(is_wide)
}

fn unfinished(trained: &Trained) -> Option<String> {
    is_unfinished(trained).then(|| {
        format!(
            "{} stopped far from its minimum; give it more <option:data> or <option:epochs>, or \
             use a batch trainer such as cutting-plane or lbfgs",
            trained.learner
        )
    })
}

fn poor(dataset: &Dataset, trained: &Trained, fit: &Fit) -> Option<String> {
    // With random effects, the fixed effects alone need not match the pooled frequencies.
    if trained.statistics.as_ref().is_some_and(|found| !found.random_effects.is_empty()) {
        return None;
    }
    let about = trained.model.about();
    let is_categorical = about.noise == 0.0 && !about.theory.is_maxent();
    // Discount sampling error only if something was learnt: uniform probabilities have the largest
    // variance, and would excuse almost any error.
    let has_learnt = trained.statistics.is_some() || beats_equal_odds(fit);
    let is_sample = !is_categorical && has_learnt && dataset.has_counts();
    let error = if is_sample { error_beyond_chance(fit) } else { fit.mean_absolute_error };
    let advice = match about.theory {
        _ if error <= POOR_FIT => return None,
        _ if is_categorical && dataset.varies() => {
            "outputs vary, and this grammar cannot; try <option:learner=stochastic-ml> or lbfgs"
        }
        Theory::Ot if is_categorical => {
            "it may be that no ranking fits, while weights do (<option:theory=hg>)"
        }
        _ if trained.learner == Algorithm::GLA.name() => {
            "try <option:learner=stochastic-ml>, which finds the best fit, or another <option:theory>"
        }
        _ if is_categorical && trained.objective.is_some() => {
            "a lower <option:c> lets the weights grow"
        }
        _ if trained.curve.is_empty() => "the constraints may not be able to describe these data",
        _ => "try more <option:data> or <option:epochs>, or a batch trainer such as lbfgs",
    };
    Some(format!("the fit is poor: {advice}; `rank` shows forms that cannot win"))
}

/// The mean of |observed − predicted| less its expected value if the data were drawn from the grammar.
/// Each input is weighted by its tokens, so rare words count for little.
fn error_beyond_chance(fit: &Fit) -> f64 {
    let tokens = |forms: &[Form]| forms.iter().map(|form| form.frequency).sum::<f64>();
    let of_input = |forms: &[Form]| {
        let tokens = tokens(forms);
        let of_form = |form: &Form| {
            let variance = (form.predicted * (1.0 - form.predicted)).max(0.0);
            // E|share − p| is 2p(1 − p) for one token, and tends to √(2p(1 − p) / πn) for n tokens.
            let by_chance = (2.0 * variance).min((variance / tokens * FRAC_2_PI).sqrt());
            (form.observed - form.predicted).abs() - by_chance
        };
        tokens * forms.iter().map(of_form).sum::<f64>() / forms.len() as f64
    };
    by_input(fit).map(of_input).sum::<f64>() / tokens(&fit.forms)
}

/// Whether the log likelihood is over 5% nearer 0 than that of a uniform choice among each input's forms.
fn beats_equal_odds(fit: &Fit) -> bool {
    let of_input = |forms: &[Form]| {
        forms.iter().map(|form| form.frequency).sum::<f64>() * -libm::log(forms.len() as f64)
    };
    fit.log_likelihood > 0.95 * by_input(fit).map(of_input).sum::<f64>()
}

fn by_input(fit: &Fit) -> impl Iterator<Item = &[Form]> {
    fit.forms.chunk_by(|one, other| one.tableau == other.tableau)
}
