//! A phonotactic grammar, and its scores for the test forms.

use crate::commands::phonotactics::{Phonotactics, Scores};
use crate::screen::{Cell, Screen, Table};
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
    let mut table = Table::new([Cell::right("weight"), Cell::right("marks"), "constraint".into()]);
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    for at in order {
        let numbers = [format!("{:.2}", values[at]), number(fit.observed[at], 1)].map(Cell::right);
        table.row(numbers.into_iter().chain([Cell::from(&constraints[at])]));
    }
    screen.gap();
    screen.table(&table);
}

pub(in crate::commands) fn draw_scores(
    screen: &mut Screen<'_>,
    Scores { test, spearman, auc }: &Scores,
) {
    if test.is_empty() {
        return;
    }
    let has_ratings = test.iter().any(|scored| scored.rating.is_some());
    let header = ["form".into(), Cell::right("harmony")].into_iter();
    let mut table = Table::new(header.chain(has_ratings.then(|| Cell::right("rating"))));
    for scored in test {
        let cells = [Cell::from(&scored.form), Cell::right(format!("{:.2}", scored.harmony))];
        table.row(
            cells.into_iter().chain(scored.rating.map(|rating| Cell::right(number(rating, 3)))),
        );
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
