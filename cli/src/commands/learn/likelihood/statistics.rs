//! The statistics of a fit, and its score on a second file.

use super::Findings;
use crate::commands::learn::{Args, Learnt, settings};
use crate::output::tableaux::strongest_first;
use crate::output::{Answer, Cell, Table, counted, note, number, with_progress};
use rankle_host::analysis::maxent::statistics::{self, Criteria};
use rankle_host::analysis::maxent::{self, validation::Validation};
use rankle_host::batch::lbfgs::Stop;
use rankle_host::fit::Fit;
use rankle_host::{Dataset, Error, Result, files, predict};
use serde_json::json;
use std::path::Path;

pub fn describe(answer: &mut Answer, args: &Args, learnt: &Learnt) -> Result<()> {
    let dataset = &learnt.dataset;
    match args.likelihood.findings.get() {
        Some(Findings::Maxent(settings, fit, validation)) => {
            describe_search(answer, fit.stop, Some(Criteria::new(dataset, fit.log_likelihood)));
            describe_weights(answer, dataset, settings, fit);
            validation.iter().for_each(|validation| describe_validation(answer, validation));
        }
        Some(Findings::Stochastic(fit)) => {
            // Only differences between ranking values matter.
            let parameters = dataset.constraints.len() - 1;
            let criteria = Criteria { parameters, ..Criteria::new(dataset, fit.log_likelihood) };
            describe_search(answer, fit.stop, fit.impossible.is_empty().then_some(criteria));
        }
        None => (),
    }
    let Some(path) = &args.likelihood.test else { return Ok(()) };
    if !settings::given(&args.words).is_empty() {
        let mend = "write both sets of tableaux with `rankle generate`";
        return Err(Error::usage("--test reads tableaux, and cannot go with --rules", mend));
    }
    describe_test(answer, args, learnt, path).map_err(|error| error.in_file(path))
}

fn describe_search(answer: &mut Answer, stop: Stop, criteria: Option<Criteria>) {
    answer.set("converged", &stop.converged());
    let Some(criteria) = criteria else { return };
    answer.set("aic", &criteria.aic());
    answer.set("aicc", &criteria.aicc());
    answer.set("bic", &criteria.bic());
    answer.say(format!(
        "AIC {} and BIC {}, for {} and a total frequency of {}.",
        number(criteria.aic(), 3),
        number(criteria.bic(), 3),
        counted(criteria.parameters, "parameter", "parameters"),
        number(criteria.observations, 3)
    ));
}

fn describe_weights(
    answer: &mut Answer,
    dataset: &Dataset,
    settings: &maxent::Settings,
    fit: &maxent::Fit,
) {
    let Some(uncertainties) = statistics::uncertainties(dataset, settings, fit) else {
        return note(format!(
            "standard errors stop at {} constraints",
            statistics::MOST_CONSTRAINTS
        ));
    };
    let names = dataset.names();
    let held = (0..names.len()).filter(|&constraint| uncertainties[constraint].held_by_prior);
    let held: Vec<&str> = held.map(|constraint| names[constraint]).collect();
    answer.set(
        "standard_errors",
        &uncertainties.iter().map(|each| each.standard_error).collect::<Vec<_>>(),
    );
    answer.set("held_by_prior", &held);
    let mut table =
        Table::new(["constraint".into(), Cell::right("weight"), Cell::right("standard error")]);
    for constraint in strongest_first(&fit.weights) {
        let (weight, uncertainty) = (fit.weights[constraint], uncertainties[constraint]);
        let remark = match uncertainty.standard_error {
            None if settings.bounds().contains(&weight) => "at its bound",
            _ if uncertainty.held_by_prior => "held by the prior",
            _ => "",
        };
        let error =
            uncertainty.standard_error.map(|error| format!("{error:.3}")).unwrap_or_default();
        table.row([
            names[constraint].into(),
            Cell::right(format!("{weight:.3}")),
            Cell::right(error),
            remark.into(),
        ]);
    }
    answer.gap();
    answer.table(&table);
    if !held.is_empty() {
        answer.say(
            "The data do not settle a held weight: alone, they would move it further (for ever,",
        );
        answer.say("if no form goes against it) or trade it against other weights.");
    }
}

fn describe_validation(answer: &mut Answer, Validation { by_token, scores, best }: &Validation) {
    let unit = if *by_token { "tokens" } else { "tableaux" };
    let listed =
        scores.iter().map(|(variance, score)| json!({"sigma2": variance, "log_likelihood": score}));
    let listed: Vec<_> = listed.collect();
    answer.set("cross_validation", &json!({"held_out": unit, "scores": listed, "sigma2": best}));
    answer.heading(format!("Cross-validation, holding out {unit}"));
    answer.gap();
    let mut table = Table::new(["variance", "log likelihood"].map(Cell::right));
    for (variance, score) in scores {
        let remark = if variance == best { "chosen" } else { "" };
        table.row([
            Cell::right(variance.to_string()),
            Cell::right(format!("{score:.3}")),
            remark.into(),
        ]);
    }
    answer.table(&table);
}

/// Scores what was learnt on the file at `path`, whose constraints are matched by name.
fn describe_test(answer: &mut Answer, args: &Args, learnt: &Learnt, path: &Path) -> Result<()> {
    let test = files::read(path, None)?;
    let mismatch = |cause: String| Error::input(cause, "give both files the same constraints");
    let find = |name: &&str| {
        test.find_constraint(name)
            .ok_or_else(|| mismatch(format!("it lacks the constraint {name}")))
    };
    let columns: Vec<usize> = learnt.dataset.names().iter().map(find).collect::<Result<_>>()?;
    if let Some(extra) = (0..test.constraints.len()).find(|column| !columns.contains(column)) {
        return Err(mismatch(format!(
            "nothing was learnt about its constraint {}",
            test.names()[extra]
        )));
    }
    test.require_data()?;
    let test = statistics::restrict(&test, &columns)?;
    let prediction = with_progress("testing", |watcher| {
        predict::by_learner(&test, &*learnt.trained.model, args.samples, args.seed(), watcher)
    })?;
    let Fit { log_likelihood, mean_absolute_error, .. } =
        Fit::new(&test, &prediction.probabilities);
    answer.set(
        "test",
        &json!({"log_likelihood": log_likelihood, "mean_absolute_error": mean_absolute_error}),
    );
    answer.gap();
    answer.say(format!(
        "On {}: mean absolute error {}, {}.",
        path.display(),
        number(mean_absolute_error, 4),
        match log_likelihood.is_finite() {
            true => format!("log likelihood {}", number(log_likelihood, 3)),
            false => "and some observed form is never predicted".into(),
        }
    ));
    Ok(())
}
