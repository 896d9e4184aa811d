//! What `learn` finds.

use super::{groups, three_decimals};
use crate::commands::learn::{Adaptation, Learnt, Statistics, Trace, Uncertainties};
use crate::screen::tableaux::strata_table;
use crate::screen::{Cell, Screen, Table};
use crate::tableaux::strongest_first;
use rankle_data::Order;
use rankle_data::message::{counted, number};
use rankle_learn::adaptation::Score;
use rankle_learn::fit::{Fit, Form};
use rankle_learn::likelihood::validation::Validation;

/// The table of forms shows at most this many, keeping those with the largest errors.
pub(super) const MOST_FORMS: usize = 60;

/// With more constraints than this, the table of P(A ≫ B) shows only pairs adjacent in the ranking.
const MOST_COLUMNS: usize = 24;

pub(in crate::commands) fn draw(screen: &mut Screen<'_>, learnt: &Learnt) {
    let mut summary = learnt.theory_in_full().to_owned();
    if learnt.noise > 0.0 {
        summary += &format!(" with noise {}", learnt.noise);
    }
    summary += &format!(", learnt by {}", learnt.learner);
    if let (Some(mistakes), Some(data)) = (learnt.mistakes, learnt.data) {
        let mistakes = counted(mistakes, "mistake", "mistakes");
        summary += &format!(": {mistakes} in {}", counted(data, "example", "examples"));
    }
    learnt.trace.iter().for_each(|steps| trace(screen, learnt, steps));
    screen.section(summary, &grammar(learnt));
    forms(screen, learnt);
    screen.gap();
    if let Some(samples) = learnt.samples {
        let draws = counted(samples, "draw", "draws");
        screen.say(format!("Probabilities are estimated from {draws} for each tableau."));
    }
    draw_fit(screen, &learnt.fit);
    super::objective(screen, learnt.objective, learnt.gap);
    draw_findings(screen, learnt);
}

/// One line on how well a grammar fits.
pub(in crate::commands) fn draw_fit(screen: &mut Screen<'_>, fit: &Fit) {
    let is_lost = |form: &&Form| form.frequency > 0.0 && form.predicted == 0.0;
    let likelihood = match fit.forms.iter().filter(is_lost).count() {
        0 => format!("Log likelihood {}", number(fit.log_likelihood, 3)),
        lost => counted(lost, "observed form is", "observed forms are") + " never predicted",
    };
    let error = number(fit.mean_absolute_error, 4);
    screen.say(format!("Mean absolute error {error}. {likelihood}."));
}

/// Draws the optional sections: statistics, test score, repeated runs, P(A ≫ B), and adaptation.
pub(in crate::commands) fn draw_findings(screen: &mut Screen<'_>, learnt: &Learnt) {
    learnt.statistics.iter().for_each(|found| statistics(screen, learnt, found));
    if let Some(test) = &learnt.test {
        let likelihood = match test.log_likelihood.is_finite() {
            true => format!("log likelihood {}", number(test.log_likelihood, 3)),
            false => "and some observed form is never predicted".into(),
        };
        let error = number(test.mean_absolute_error, 4);
        screen.gap();
        screen.say(format!("On the test file: mean absolute error {error}, {likelihood}."));
    }
    learnt.runs.iter().for_each(|runs| groups::runs(screen, learnt, runs));
    learnt.dominance.iter().for_each(|shares| dominance(screen, learnt, shares));
    learnt.adaptation.iter().for_each(|gains| adaptation(screen, gains));
}

fn trace(screen: &mut Screen<'_>, learnt: &Learnt, Trace { start, steps }: &Trace) {
    let (names, mut before) = (learnt.tableaux.dataset.names(), start);
    let mut table = Table::new([
        Cell::right("example"),
        "input".into(),
        "heard".into(),
        "".into(),
        "moves".into(),
    ]);
    for (place, step) in (1..).zip(steps) {
        let moved = names.iter().zip(before).zip(&step.values).filter(|((_, old), new)| old != new);
        let moves = moved.map(|((name, &old), &new)| {
            format!("{name} {} → {}", number(old.into(), 3), number(new.into(), 3))
        });
        let (verdict, moves) =
            (if step.is_mistake { "mistake" } else { "right" }, Vec::from_iter(moves).join(", "));
        let texts = [&step.input, &step.heard, verdict, &moves].map(Cell::from);
        table.row([Cell::right(format!("{place}"))].into_iter().chain(texts));
        before = &step.values;
    }
    screen.spaced_table(&table);
}

fn grammar(learnt: &Learnt) -> Table {
    if let Some(strata) = learnt.strata.as_ref().filter(|_| learnt.noise == 0.0) {
        return strata_table(strata);
    }
    let kind = if learnt.model.about().theory.floor().is_some() { "weight" } else { "value" };
    let mut table = Table::headed(&["constraint"], &[kind]);
    for constraint in strongest_first(&learnt.values) {
        let name = &learnt.tableaux.dataset.constraints[constraint].name;
        table.add(&[name], &[three_decimals(learnt.values[constraint])]);
    }
    table
}

fn forms(screen: &mut Screen<'_>, Learnt { fit, .. }: &Learnt) {
    let error = |form: &Form| (form.observed - form.predicted).abs();
    let mut shown: Vec<&Form> = fit.forms.iter().collect();
    if !screen.shows_all && shown.len() > MOST_FORMS {
        shown.retain(|form| form.frequency > 0.0 || form.predicted >= 0.0005);
        shown.order_descending(|a| error(a));
        shown.truncate(MOST_FORMS);
        shown.order_by_key(|form| form.tableau);
    }
    let mut table = Table::headed(&["input", "output"], &["frequency", "observed", "predicted"]);
    for forms in shown.chunk_by(|a, b| a.tableau == b.tableau) {
        let mut input = forms[0].input.as_str();
        for form in forms {
            let [observed, predicted] = [form.observed, form.predicted].map(three_decimals);
            let numbers = [number(form.frequency, 4), observed, predicted];
            table.add(&[std::mem::take(&mut input), &form.name], &numbers);
        }
    }
    screen.spaced_table(&table);
    if shown.len() < fit.forms.len() {
        let forms = counted(fit.forms.len(), "form", "forms");
        screen.say(format!(
            "These {} of {forms} fit worst; {} lists every one.",
            shown.len(),
            screen.option("all")
        ));
    }
}

fn statistics(screen: &mut Screen<'_>, learnt: &Learnt, statistics: &Statistics) {
    if let Some(marginal) = statistics.marginal_log_likelihood {
        screen.say(format!(
            "That is under the population's weights. With the deviations, the log likelihood is {}.",
            number(marginal, 3)
        ));
    }
    if let Some(criteria) = statistics.criteria {
        screen.say(format!(
            "AIC {} and BIC {}, for {} and a total frequency of {}.",
            number(criteria.aic, 3),
            number(criteria.bic, 3),
            counted(criteria.parameters, "parameter", "parameters"),
            number(criteria.observations, 3)
        ));
    }
    statistics.uncertainties.iter().for_each(|found| uncertainties(screen, learnt, found));
    statistics.random_effects.iter().for_each(|effect| groups::effect(screen, learnt, effect));
    if let Some(Validation { held_out, scores, sigma2 }) = &statistics.cross_validation {
        let mut table = Table::headed(&[], &["variance", "log likelihood"]);
        for trial in scores {
            table.row([
                Cell::right(trial.sigma2.to_string()),
                Cell::right(format!("{:.3}", trial.log_likelihood)),
                if trial.sigma2 == *sigma2 { "chosen" } else { "" }.into(),
            ]);
        }
        screen.section(format!("Cross-validation, holding out {held_out}"), &table);
    }
}

fn uncertainties(screen: &mut Screen<'_>, learnt: &Learnt, found: &Uncertainties) {
    let errors = found.standard_errors.as_ref();
    if errors.is_none() && found.held_by_prior.is_empty() {
        return;
    }
    let intervals = found.intervals.as_ref();
    let headings =
        [Some("weight"), errors.map(|_| "standard error"), intervals.map(|_| "95% interval")];
    let mut table = Table::headed(&["constraint"], &Vec::from_iter(headings.into_iter().flatten()));
    for constraint in strongest_first(&learnt.values) {
        let name = &learnt.tableaux.dataset.constraints[constraint].name;
        let error = errors.map(|all| all[constraint].map_or(String::new(), three_decimals));
        let span = |[low, high]: [f64; 2]| format!("{low:.3} to {high:.3}");
        let interval = intervals.map(|all| all[constraint].map_or(String::new(), span));
        let numbers = error.into_iter().chain(interval).map(Cell::right);
        let remark = found.remark(constraint, name);
        let weight = Cell::right(format!("{:.3}", learnt.values[constraint]));
        table.row([name.into(), weight].into_iter().chain(numbers).chain([remark.into()]));
    }
    screen.spaced_table(&table);
    if !found.held_by_prior.is_empty() {
        screen.say("The data do not settle a held weight, so do not interpret its size.");
        screen.say("It could rise for ever, trade off against other weights, or have no effect.");
    }
}

fn dominance(screen: &mut Screen<'_>, learnt: &Learnt, shares: &[Vec<f32>]) {
    let (names, order) = (learnt.tableaux.dataset.names(), strongest_first(&learnt.values));
    let percent = |higher: usize, lower: usize| format!("{:.0}", 100.0 * shares[higher][lower]);
    if names.len() > MOST_COLUMNS {
        let mut table = Table::headed(&["constraint", "dominates"], &["percent"]);
        for &[higher, lower] in order.array_windows() {
            table.add(&[names[higher], names[lower]], &[percent(higher, lower)]);
        }
        let heading = "Percent of the vote for each step of the ranking; the JSON has every pair";
        return screen.section(heading, &table);
    }
    let numbers = (2..=names.len()).map(|place| Cell::right(place.to_string()));
    let mut table = Table::new([Cell::default(), "constraint".into()].into_iter().chain(numbers));
    for (place, &higher) in order.iter().enumerate() {
        let labels = [Cell::right((place + 1).to_string()), names[higher].into()];
        let cells = order[place + 1..].iter().map(|&lower| Cell::right(percent(higher, lower)));
        table.row(labels.into_iter().chain(vec![Cell::default(); place]).chain(cells));
    }
    screen.section("Percent of the vote that ranks the row above the column", &table);
}

fn adaptation(screen: &mut Screen<'_>, gains: &Adaptation) {
    let cells =
        |Score { log_loss, error }| [format!("{log_loss:.3}"), format!("{:.1}%", 100.0 * error)];
    let attempts: f64 = gains.speakers.iter().map(|speaker| speaker.attempts).sum();
    let heading = format!(
        "{} adapting to each of {}, over {} in {}",
        gains.learner,
        counted(gains.speakers.len(), "speaker", "speakers"),
        counted(attempts as u64, "attempt", "attempts"),
        counted(gains.shuffles, "order", "orders"),
    );
    let mut table = Table::headed(&["rate"], &["log loss", "error"]);
    table.add(&["unchanged"], &cells(gains.unchanged));
    for trial in &gains.rates {
        let rate = trial.rate.map_or("adapting".into(), |rate| number(rate, 6));
        table.add(&[&rate], &cells(trial.score));
    }
    screen.section(heading, &table);

    let numbers = ["attempts", "log loss", "error", "adapted: log loss", "error"];
    let mut table = Table::headed(&["speaker"], &numbers);
    for one in &gains.speakers {
        let ([loss, error], [new_loss, new_error]) = (cells(one.unchanged), cells(one.adapted));
        table.add(&[&one.speaker], &[number(one.attempts, 0), loss, error, new_loss, new_error]);
    }
    screen.spaced_table(&table);
    screen.gap();
    let output = screen.option("output");
    screen.say(match gains.rate {
        Some(0.0) => {
            format!("Adapting gains nothing at these rates. A snapshot saved with {output} has the rate 0.")
        }
        Some(rate) => format!("The best rate is {rate}. A snapshot saved with {output} adapts at it."),
        None => format!("{} has no rate to pick.", gains.learner),
    });
}
