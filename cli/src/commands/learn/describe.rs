//! Telling what was learnt: the grammar, and observed beside predicted.

use super::Learnt;
use crate::output::tableaux::{self, strata, strongest_first};
use crate::output::{Answer, Cell, Table, counted, number};
use rankle::Theory;
use rankle::learn::Choice;
use rankle_host::Dataset;
use rankle_host::fit::{Fit, Form};

/// More forms than this are cut to those that fit worst.
const MOST_FORMS: usize = 60;

/// A mean absolute error at which a learner has probably failed to find a grammar.
const POOR_FIT: f64 = 0.15;

/// The share of its objective that an online learner may leave unproven.
const WIDE_GAP: f64 = 0.05;

/// Why this may not be the grammar that the user is after, and what to try.
pub fn doubt(Learnt { dataset, trained, fit }: &Learnt) -> Option<String> {
    let (name, about) = (&trained.learner, trained.model.about());
    let is_unfinished = trained
        .gap
        .zip(trained.objective)
        .is_some_and(|(gap, objective)| gap > WIDE_GAP * objective);
    if is_unfinished && !trained.curve.is_empty() {
        return Some(format!(
            "{name} stopped far from its minimum; give it more --data or --epochs, or use a batch trainer such as cutting-plane or lbfgs"
        ));
    }
    let is_categorical = about.noise == 0.0 && !about.theory.is_maxent();
    let advice = match about.theory {
        _ if fit.mean_absolute_error <= POOR_FIT => return None,
        _ if is_categorical && dataset.varies() => {
            "outputs vary, and this grammar cannot; try --theory maxent"
        }
        Theory::Ot if is_categorical => "it may be that no ranking fits",
        _ if name == "gla" => "try another --theory, less --noise, or another start with --values",
        _ if is_categorical && trained.objective.is_some() => "a lower --c lets the weights grow",
        _ if trained.curve.is_empty() => "the constraints may not be able to describe these data",
        _ => "try more --data or --epochs, or a batch trainer such as lbfgs",
    };
    Some(format!("the fit is poor: {advice}; `rankle rank` shows forms that cannot win"))
}

pub fn describe(answer: &mut Answer, Learnt { dataset, trained, fit }: &Learnt, all: bool) {
    let about = trained.model.about();
    answer.set("learner", &trained.learner);
    answer.set("theory", about.theory.name());
    answer.set("noise", &about.noise);
    answer.set("values", &trained.values);
    answer.set("seconds", &trained.seconds);
    answer.set("samples", &trained.prediction.samples);
    tableaux::set(answer, dataset, Some(&trained.prediction.probabilities));

    let noise =
        if about.noise > 0.0 { format!(" with noise {}", about.noise) } else { String::new() };
    let mut summary = format!("{} under {}{noise}", trained.learner, about.theory.name());
    if !trained.curve.is_empty() {
        let progress = about.progress;
        answer.set("data", &progress.data);
        answer.set("mistakes", &progress.mistakes);
        summary += &format!(
            ": {} in {}",
            counted(progress.mistakes, "mistake", "mistakes"),
            counted(progress.data, "example", "examples")
        );
    }
    answer.heading(summary);
    answer.gap();
    if about.theory == Theory::Ot {
        answer.set("strata", &strata(dataset, &trained.values));
    }
    answer.table(&grammar(dataset, &trained.values, about.theory, about.noise));
    if answer.is_for_people() {
        forms(answer, dataset, fit, all);
    }

    answer.gap();
    if let Some(samples) = trained.prediction.samples {
        answer.say(format!(
            "Probabilities are estimated from {} for each tableau.",
            counted(samples, "draw", "draws")
        ));
    }
    describe_fit(answer, fit);
    if let Some(objective) = trained.objective {
        answer.set("objective", &objective);
        let gap = trained
            .gap
            .inspect(|gap| answer.set("gap", gap))
            .map(|gap| format!(", at most {gap:.2e} above its minimum"));
        answer.say(format!("Objective {}{}.", number(objective, 4), gap.unwrap_or_default()));
    }
}

pub fn describe_fit(answer: &mut Answer, fit: &Fit) {
    answer.set("log_likelihood", &fit.log_likelihood);
    answer.set("mean_absolute_error", &fit.mean_absolute_error);
    let likelihood =
        match fit.forms.iter().filter(|form| form.frequency > 0.0 && form.predicted == 0.0).count()
        {
            0 => format!("Log likelihood {}.", number(fit.log_likelihood, 3)),
            lost => format!(
                "{} never predicted.",
                counted(lost, "observed form is", "observed forms are")
            ),
        };
    answer.say(format!("Mean absolute error {}. {likelihood}", number(fit.mean_absolute_error, 4)));
}

fn grammar(dataset: &Dataset, values: &[f64], theory: Theory, noise: f32) -> Table {
    if theory == Theory::Ot && noise == 0.0 {
        let mut table = Table::new([Cell::right("stratum"), "constraints".into()]);
        for (stratum, names) in (1..).zip(strata(dataset, values)) {
            table.row([Cell::right(format!("{stratum}")), names.join(", ").into()]);
        }
        return table;
    }
    let mut table = Table::new([
        "constraint".into(),
        Cell::right(if theory.floor().is_some() { "weight" } else { "value" }),
    ]);
    for constraint in strongest_first(values) {
        table.row([
            (&dataset.constraints[constraint].name).into(),
            Cell::right(format!("{:.3}", values[constraint])),
        ]);
    }
    table
}

fn forms(answer: &mut Answer, dataset: &Dataset, fit: &Fit, all: bool) {
    let error = |form: &Form| (form.observed - form.predicted).abs();
    let mut shown: Vec<&Form> = fit.forms.iter().collect();
    if !all && shown.len() > MOST_FORMS {
        shown.retain(|form| form.frequency > 0.0 || form.predicted >= 0.0005);
        shown.sort_by(|a, b| error(b).total_cmp(&error(a)));
        shown.truncate(MOST_FORMS);
        shown.sort_by_key(|form| form.tableau);
    }
    let numbers = ["frequency", "observed", "predicted"].map(Cell::right);
    let mut table = Table::new(["input".into(), "output".into()].into_iter().chain(numbers));
    for forms in shown.chunk_by(|a, b| a.tableau == b.tableau) {
        for (index, form) in forms.iter().enumerate() {
            let input = if index == 0 { dataset.tableaux[form.tableau].input.as_str() } else { "" };
            let numbers = [
                number(form.frequency, 4),
                format!("{:.3}", form.observed),
                format!("{:.3}", form.predicted),
            ];
            table.row(
                [input.into(), (&form.name).into()].into_iter().chain(numbers.map(Cell::right)),
            );
        }
    }
    answer.gap();
    answer.table(&table);
    if shown.len() < fit.forms.len() {
        answer.say(format!(
            "These {} of {} fit worst; --all lists every one.",
            shown.len(),
            counted(fit.forms.len(), "form", "forms")
        ));
    }
}
