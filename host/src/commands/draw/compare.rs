//! The models of `compare`, and their tests.

use crate::commands::compare::{Comparison, Model, Test};
use crate::screen::{Screen, Table};
use rankle_data::message::{counted, number};

pub(in crate::commands) fn draw(
    screen: &mut Screen<'_>,
    Comparison { models, tests, untested, .. }: &Comparison,
) {
    let mut table =
        Table::headed(&["model"], &["constraints", "log likelihood", "AIC", "AICc", "BIC"]);
    for Model { name, constraints, log_likelihood, criteria, .. } in models {
        let scores = [Some(*log_likelihood), Some(criteria.aic), criteria.aicc, Some(criteria.bic)];
        let [likelihood, aic, aicc, bic] =
            scores.map(|score| score.map_or(String::new(), super::three_decimals));
        table.add(&[name], &[constraints.len().to_string(), likelihood, aic, aicc, bic]);
    }
    screen.table(&table);
    screen.say("A lower AIC or BIC is better.");
    screen.heading("Likelihood-ratio tests");
    screen.gap();
    for Test { larger, smaller, ratio } in tests {
        let p = ratio.p_value;
        let side = if ratio.one_sided { "one-sided " } else { "" };
        screen.say(format!(
            "{larger} against {smaller}: χ² = {} on {} of freedom, {side}p {}.",
            number(ratio.statistic, 3),
            counted(ratio.degrees_of_freedom, "degree", "degrees"),
            if p < 1e-4 { "< 0.0001".into() } else { format!("= {}", number(p, 4)) }
        ));
    }
    if !tests.is_empty() && !models[0].random_effects.is_empty() {
        screen.say("In each test, the smaller model has the deviations of the larger,");
        screen.say("and p allows for the number of speakers or items.");
    }
    for [larger, smaller] in untested {
        screen.say(format!(
            "{larger} against {smaller}: none, since neither is a special case of the other."
        ));
    }
}
