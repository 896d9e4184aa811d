//! `rankle rank --min-error`.

use crate::output::{Answer, Cell, Table, counted, number, with_progress};
use rankle_host::analysis::min_error::{EFFORT, MinError, min_error};
use rankle_host::{Dataset, Result};
use serde::Serialize;

/// More wrong forms than this are cut to the most frequent, except in JSON.
const MOST_FORMS: usize = 60;

#[derive(Serialize)]
struct Wrong<'a> {
    input: &'a str,
    output: &'a str,
    frequency: f64,
}

/// Tells the ranking with the fewest errors among those that keep `a_priori`.
pub fn run(dataset: &Dataset, a_priori: &[[u32; 2]], answer: &mut Answer) -> Result<()> {
    let best = with_progress("searching", |watcher| min_error(dataset, a_priori, EFFORT, watcher))?;
    let names = dataset.names();
    let named = |stratum: &Vec<usize>| stratum.iter().map(|&index| names[index]).collect();
    let strata: Vec<Vec<&str>> = best.strata.iter().map(named).collect();
    let mut wrong: Vec<Wrong<'_>> = (best.wrong.iter().map(|&datum| &dataset.data[datum]))
        .map(|datum| Wrong {
            input: &dataset.tableaux[datum.parses[0].tableau].input,
            output: dataset.candidate(datum.parses[0]).heard(),
            frequency: datum.frequency,
        })
        .collect();

    let known = best.errors == 0.0 || best.lower_bound > 0.0;
    answer.set("consistent", &known.then_some(best.errors == 0.0));
    answer.set("strata", &strata);
    for (name, amount) in [("errors", best.errors), ("lower_bound", best.lower_bound)] {
        match amount as u64 {
            whole if whole as f64 == amount => answer.set(name, &whole),
            _ => answer.set(name, &amount),
        }
    }
    answer.set("exact", &best.is_exact());
    answer.set("wrong", &wrong);

    answer.heading(verdict(dataset, &best));
    answer.gap();
    let mut table = Table::new([Cell::right("stratum"), "constraints".into()]);
    for (stratum, names) in (1..).zip(&strata) {
        table.row([Cell::right(format!("{stratum}")), names.join(", ").into()]);
    }
    answer.table(&table);
    if wrong.is_empty() {
        return Ok(());
    }

    answer.heading(format!("It gets {} wrong", counted(wrong.len(), "form", "forms")));
    answer.gap();
    if wrong.len() > MOST_FORMS {
        wrong.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    }
    let mut table = Table::new(["input".into(), "observed".into(), Cell::right("frequency")]);
    for form in wrong.iter().take(MOST_FORMS) {
        table.row([form.input.into(), form.output.into(), Cell::right(number(form.frequency, 4))]);
    }
    answer.table(&table);
    if wrong.len() > MOST_FORMS {
        answer.say(format!("These are the {MOST_FORMS} most frequent; --json lists every one."));
    }
    Ok(())
}

fn verdict(dataset: &Dataset, best: &MinError) -> String {
    let total: f64 = dataset.data.iter().map(|datum| datum.frequency).sum();
    let errors = format!("errs on {} of {}", number(best.errors, 4), number(total, 4));
    if best.is_exact() {
        format!("This ranking {errors} observations, and none does better")
    } else {
        format!(
            "The best ranking found {errors} observations. That is not proven to be the minimum, which is at least {}",
            number(best.lower_bound, 4)
        )
    }
}
