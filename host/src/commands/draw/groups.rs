//! How speakers, items and runs differ.

use super::learn::MOST_FORMS;
use super::three_decimals;
use crate::commands::learn::{Learnt, Runs, Spread};
use crate::screen::{Screen, Table};
use crate::tableaux::strongest_first;
use rankle::learn::Choice;
use rankle_data::Order;
use rankle_data::message::{counted, number};
use rankle_learn::likelihood::mixed::Effect;

pub(super) fn effect(
    screen: &mut Screen<'_>,
    learnt: &Learnt,
    Effect { by, variances, members, .. }: &Effect,
) {
    let mut table = Table::headed(&["constraint"], &["population", "SD", "lowest", "highest"]);
    let names = learnt.tableaux.dataset.names();
    for constraint in strongest_first(&learnt.values) {
        let own = members.iter().map(|member| member.deviations[constraint]);
        let ends = [0.0, own.clone().fold(f64::INFINITY, f64::min), own.fold(f64::MIN, f64::max)];
        let [population, lowest, highest] = ends.map(|by| learnt.values[constraint] + by);
        let numbers = [population, variances[constraint].sqrt(), lowest, highest];
        table.add(&[names[constraint]], &numbers.map(three_decimals));
    }
    screen.section(format!("How the weights of {} {}s vary", members.len(), by.name()), &table);
}

pub(super) fn runs(screen: &mut Screen<'_>, learnt: &Learnt, runs: &Runs) {
    let mut table = Table::headed(&["constraint"], &["mean", "SD"]);
    let (names, count) = (learnt.tableaux.dataset.names(), runs.each.len());
    for constraint in strongest_first(&Vec::from_iter(runs.values.iter().map(|value| value.mean))) {
        let Spread { mean, sd } = runs.values[constraint];
        table.add(&[names[constraint]], &[mean, sd].map(three_decimals));
    }
    let runs_made = counted(count, "run", "runs");
    screen.section(format!("That was the first of {runs_made}. Over all"), &table);

    let mut table = Table::headed(&["input", "output"], &["observed", "mean", "SD"]);
    let forms = runs.forms.iter().filter(|form| form.observed > 0.0 || form.predicted.mean >= 5e-4);
    let most = screen.most(MOST_FORMS);
    for form in forms.clone().take(most) {
        let numbers = [form.observed, form.predicted.mean, form.predicted.sd];
        table.add(&[&form.input, &form.output], &numbers.map(three_decimals));
    }
    screen.spaced_table(&table);
    let Spread { mean, sd } = runs.mean_absolute_error;
    let (mean, sd) = (number(mean, 4), number(sd, 4));
    screen.say(format!("Mean absolute error {mean}, with an SD of {sd}."));

    let mut inputs = Vec::from_iter(&runs.inputs);
    inputs.order_by_key(|input| input.after.unwrap_or(u64::MAX));
    let mut table = Table::headed(&["input"], &["runs", "median examples"]);
    for input in inputs.iter().take(most) {
        let after = input.after.map_or(String::new(), |after| after.to_string());
        table.add(&[&input.input], &[input.runs.to_string(), after]);
    }
    if !inputs.is_empty() {
        screen.section("When the most frequent form came to win for good, noise aside", &table);
    }
    if forms.count().max(inputs.len()) > most {
        screen.say(format!("These tables stop at {MOST_FORMS} rows; the JSON has every one."));
    }
}
