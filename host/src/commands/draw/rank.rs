//! What `rank` finds.

use crate::commands::derivations;
use crate::commands::rank::{self, Bounded, FewestErrors, Finding, Ranked, Requirement};
use crate::screen::tableaux::{comparative_table, strata_table};
use crate::screen::{Cell, Screen, Table};
use crate::tableaux::strongest_first;
use rankle_data::Order;
use rankle_data::message::{counted, number};

/// Lists are cut to this many rows, unless the option `all` is given.
pub(in crate::commands) const MOST_ROWS: usize = 30;
/// At most this many mispredicted forms are listed, keeping the most frequent.
const MOST_WRONG: usize = 60;

pub(in crate::commands) fn draw(screen: &mut Screen<'_>, ranked: &Ranked) {
    let goal = ranked.to_pick;
    match &ranked.finding {
        Finding::Ranking { required, bounded, .. } => {
            if ranked.conflict.is_empty() {
                screen.section(format!("These strata pick {goal}"), &strata_table(&ranked.strata));
            } else {
                screen.section(format!("No ranking picks {goal}"), &conflict(ranked, None));
                screen.say("W prefers the winner and L the loser. Each row needs a W above all its Ls, and no ranking");
                let [min_error, weights] = ["min-error", "weights"].map(|name| screen.option(name));
                screen.say(format!(
                    "gives them all that. Try {min_error} for the best ranking, or {weights}."
                ));
            }
            let most = screen.most(MOST_ROWS);
            if let Some(mut basis) = ranked.basis() {
                let count = basis.rows.len();
                basis.rows.truncate(most);
                list(screen, "The skeletal basis", &comparative_table(&basis), count, most);
            }
            draw_requirements(screen, required.as_deref().unwrap_or_default(), most);
            draw_bounded(screen, bounded, most);
        }
        Finding::Weights { values: Some(weights), .. } => {
            let mut table = Table::headed(&["constraint"], &["weight"]);
            for index in strongest_first(weights) {
                table.add(&[&ranked.constraints[index]], &[number(weights[index], 6)]);
            }
            screen.section(format!("These weights pick {goal}"), &table);
        }
        Finding::Weights { multipliers, .. } => {
            screen.section(
                format!("No weights pick {goal}"),
                &conflict(ranked, multipliers.as_deref()),
            );
            screen.say("A cell is the loser's marks minus the winner's. Multiply each row by `times`, and add them up.");
            screen.say("No column is above 0, so no positive weights make all these winners win.");
        }
        Finding::FewestErrors(found) => draw_errors(screen, &ranked.strata, found),
        Finding::Underivable { underivable } => {
            let mut table = Table::headed(&["input", "heard"], &[]);
            underivable.iter().for_each(|form| table.add(&[&form.input, &form.output], &[]));
            let what = if underivable.len() == 1 { "this form" } else { "these forms together" };
            screen.section(format!("No grammar derives {what}"), &table);
        }
    }
    let (all, most) = (&ranked.derivations, screen.most(MOST_ROWS));
    let mut parses = Table::headed(&["input", "parse"], &[]);
    ranked.parses.iter().take(most).for_each(|form| parses.add(&[&form.input, &form.output], &[]));
    list(screen, "The parses that win", &parses, ranked.parses.len(), most);
    derivations::draw(screen, &all[..all.len().min(most)]);
    if all.len() > most {
        screen.say(format!(
            "These are {most} of {}; {} lists every one.",
            all.len(),
            screen.option("all")
        ));
    }
}

fn draw_requirements(screen: &mut Screen<'_>, required: &[Requirement], most: usize) {
    let mut table = Table::headed(&["ranking", "because"], &[]);
    for Requirement { above, below, proof, .. } in required.iter().take(most) {
        let mut claim = format!("{} >> {below}", above.join(" or "));
        for pair in proof {
            table.add(&[&std::mem::take(&mut claim), &pair.to_string()], &[]);
        }
    }
    list(screen, "What the data require", &table, required.len(), most);
}

fn draw_bounded(screen: &mut Screen<'_>, bounded: &[Bounded], most: usize) {
    let mut table = Table::headed(&["input", "candidate", "bounded by"], &[]);
    for Bounded { form, by } in bounded.iter().take(most) {
        let by = by.as_deref().unwrap_or("several rivals together");
        table.add(&[&form.input, &form.output, by], &[]);
    }
    list(screen, "Candidates that no ranking lets win", &table, bounded.len(), most);
}

/// Draws `table`, which holds the first `most` of `count` rows, and says if rows were left out.
pub(super) fn list(
    screen: &mut Screen<'_>,
    heading: &str,
    table: &Table,
    count: usize,
    most: usize,
) {
    if count > 0 {
        screen.section(heading, table);
    }
    if count > most {
        screen
            .say(format!("These are {most} of {count}; {} lists every one.", screen.option("all")));
    }
}

/// The conflicting pairs as a comparative tableau, without the constraints that prefer neither side.
/// With `multipliers` its cells are differences in marks, and otherwise W and L.
fn conflict(ranked: &Ranked, multipliers: Option<&[f64]>) -> Table {
    let sides = ranked.conflict.iter().flat_map(|pair| &pair.differences);
    let mut columns = std::collections::BTreeSet::new();
    columns.extend(sides.map(|&(column, _)| column));
    let names = columns.iter().map(|&column| Cell::centred(&ranked.constraints[column]));
    let times = multipliers.map(|_| Cell::right("times"));
    let mut table = Table::new(["pair".into()].into_iter().chain(names).chain(times));
    for (row, pair) in ranked.conflict.iter().enumerate() {
        let cell = |&column: &usize| match pair.differences.iter().find(|own| own.0 == column) {
            None => Cell::default(),
            Some(&(_, by)) if multipliers.is_some() => Cell::centred(number(by, 4)),
            Some(&(_, by)) => Cell::centred(if by > 0.0 { "W" } else { "L" }),
        };
        let times = multipliers.map(|multipliers| Cell::right(number(multipliers[row], 4)));
        table.row(
            [pair.to_string().into()].into_iter().chain(columns.iter().map(cell)).chain(times),
        );
    }
    table
}

fn draw_errors(screen: &mut Screen<'_>, strata: &[Vec<String>], found: &FewestErrors) {
    let [errors, total, bound] =
        [found.errors, found.total, found.lower_bound].map(|n| number(n.0, 4));
    let verdict = match found.exact {
        true => {
            format!("This ranking errs on {errors} of {total} observations, and none does better")
        }
        false => format!(
            "The best ranking found errs on {errors} of {total} observations. That is not proven to be the minimum, which is at least {bound}"
        ),
    };
    screen.section(verdict, &strata_table(strata));
    let mut wrong = Vec::from_iter(&found.wrong);
    if !screen.shows_all && wrong.len() > MOST_WRONG {
        wrong.order_descending(|a| a.frequency);
        wrong.truncate(MOST_WRONG);
    }
    let mut table = Table::headed(&["input", "observed"], &["frequency"]);
    for rank::Wrong { form, frequency } in &wrong {
        table.add(&[&form.input, &form.output], &[number(*frequency, 4)]);
    }
    if !wrong.is_empty() {
        let forms = counted(found.wrong.len(), "form", "forms");
        screen.section(format!("It gets {forms} wrong"), &table);
    }
    if wrong.len() < found.wrong.len() {
        screen.say(format!(
            "These are the {MOST_WRONG} most frequent; {} lists every one.",
            screen.option("all")
        ));
    }
}
