//! How speakers, items and runs differ.

use super::learn::MOST_FORMS;
use crate::commands::learn::{Learnt, Runs, Spread};
use crate::screen::{Cell, Screen, Table};
use crate::tableaux::strongest_first;
use rankle::learn::Choice;
use rankle_data::message::{counted, number};
use rankle_learn::likelihood::mixed::Effect;

pub(super) fn effect(
    screen: &mut Screen<'_>,
    learnt: &Learnt,
    Effect { by, variances, members, .. }: &Effect,
) {
    let numbers = ["population", "SD", "lowest", "highest"].map(Cell::right);
    let mut table = Table::new(["constraint".into()].into_iter().chain(numbers));
    let names = learnt.tableaux.dataset.names();
    for constraint in strongest_first(&learnt.values) {
        let own = members.iter().map(|member| member.deviations[constraint]);
        let ends = [0.0, own.clone().fold(f64::INFINITY, f64::min), own.fold(f64::MIN, f64::max)];
        let [population, lowest, highest] = ends.map(|by| learnt.values[constraint] + by);
        let numbers = [population, variances[constraint].sqrt(), lowest, highest];
        let numbers = numbers.map(|number| Cell::right(format!("{number:.3}")));
        table.row([names[constraint].into()].into_iter().chain(numbers));
    }
    screen.section(format!("How the weights of {} {}s vary", members.len(), by.name()), &table);
}

pub(super) fn runs(screen: &mut Screen<'_>, learnt: &Learnt, runs: &Runs) {
    let cells = |Spread { mean, sd }| [mean, sd].map(|number| Cell::right(format!("{number:.3}")));
    let [mean, sd] = ["mean", "SD"].map(Cell::right);
    let mut table = Table::new(["constraint".into(), mean.clone(), sd.clone()]);
    let (names, count) = (learnt.tableaux.dataset.names(), runs.each.len());
    for constraint in strongest_first(&Vec::from_iter(runs.values.iter().map(|value| value.mean))) {
        table.row([names[constraint].into()].into_iter().chain(cells(runs.values[constraint])));
    }
    screen.section(
        format!("That was the first of {}. Over all", counted(count, "run", "runs")),
        &table,
    );

    let mut table =
        Table::new(["input".into(), "output".into(), Cell::right("observed"), mean, sd]);
    let forms = runs.forms.iter().filter(|form| form.observed > 0.0 || form.predicted.mean >= 5e-4);
    for form in forms.clone().take(MOST_FORMS) {
        let labels = [(&form.input).into(), (&form.output).into()];
        let observed = Cell::right(format!("{:.3}", form.observed));
        table.row(labels.into_iter().chain([observed]).chain(cells(form.predicted)));
    }
    screen.gap();
    screen.table(&table);
    let Spread { mean, sd } = runs.mean_absolute_error;
    screen.say(format!(
        "Mean absolute error {}, with an SD of {}.",
        number(mean, 4),
        number(sd, 4)
    ));

    let mut inputs = Vec::from_iter(&runs.inputs);
    inputs.sort_by_key(|input| input.after.unwrap_or(u64::MAX));
    let numbers = ["runs", "median examples"].map(Cell::right);
    let mut table = Table::new(["input".into()].into_iter().chain(numbers));
    for input in inputs.iter().take(MOST_FORMS) {
        let after = input.after.map_or(String::new(), |after| after.to_string());
        table.row([(&input.input).into(), Cell::right(input.runs.to_string()), Cell::right(after)]);
    }
    if !inputs.is_empty() {
        screen.section("When the most frequent form came to win for good, noise aside", &table);
    }
    if forms.count().max(inputs.len()) > MOST_FORMS {
        screen.say(format!("These tables stop at {MOST_FORMS} rows; the JSON has every one."));
    }
}
