//! A phonotactic grammar, and its scores for the test forms.

use crate::commands::phonotactics::{Gloss, Phonotactics, Scores};
use crate::screen::{Cell, Screen, Table};
use rankle_data::Order;
use rankle_data::message::{counted, number};

pub(in crate::commands) fn draw_grammar(
    screen: &mut Screen<'_>,
    Phonotactics { constraints, values, fit, .. }: &Phonotactics,
) {
    let Some(fit) = fit else { return };
    screen.say(format!(
        "{} from {}, with a log likelihood of {}.",
        counted(constraints.len(), "constraint", "constraints"),
        counted(fit.words.round() as u64, "word", "words"),
        number(fit.log_likelihood, 1)
    ));
    let mut table = Table::new([
        Cell::right("weight"),
        Cell::right("marks"),
        "rules out".into(),
        "constraint, and its segments".into(),
    ]);
    let mut order = Vec::from_iter(0..values.len());
    order.order_descending(|&a| values[a]);
    for at in order {
        let numbers = [format!("{:.2}", values[at]), number(fit.observed[at], 1)].map(Cell::right);
        let Gloss { segments, rules_out } = &fit.glosses[at];
        let example = rules_out.as_deref().unwrap_or_default();
        table.row(numbers.into_iter().chain([example, &constraints[at]].map(Cell::from)));
        table.row(["", "", "", &format!("  {segments}")].map(Cell::from));
    }
    screen.spaced_table(&table);
}

pub(in crate::commands) fn draw_scores(
    screen: &mut Screen<'_>,
    Scores { test, spearman, auc }: &Scores,
) {
    if test.is_empty() {
        return;
    }
    let has_ratings = test.iter().any(|scored| scored.rating.is_some());
    let headings = if has_ratings { &["harmony", "rating"][..] } else { &["harmony"] };
    let mut table = Table::headed(&["form"], headings);
    for scored in test {
        let mut numbers = vec![format!("{:.2}", scored.harmony)];
        numbers.extend(scored.rating.map(|rating| number(rating, 3)));
        table.add(&[&scored.form], &numbers);
    }
    screen.section("The test forms", &table);
    let agreement = auc.map(|auc| ("The area under the ROC curve", auc));
    if let Some((name, value)) =
        agreement.or(spearman.map(|rho| ("Spearman's correlation with the ratings", rho)))
    {
        screen.gap();
        screen.say(format!("{name} is {value:.3}."));
    }
}
