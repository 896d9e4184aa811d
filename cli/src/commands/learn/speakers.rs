//! What adapting to each speaker gains.

use super::{Learnt, words};
use crate::arguments::positive;
use crate::output::{Answer, Cell, Table, counted, number, with_progress};
use rankle_host::adaptation::{self, Gains, Score, Scores};
use rankle_host::{Dataset, Result};
use serde_json::json;

/// The rates that are tried unless the user names some.
const RATES: [f64; 8] = [0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 1.0, 2.0];

#[derive(Clone, clap::Args)]
#[group(id = "speakers")]
#[command(next_help_heading = "Speakers")]
pub struct Args {
    /// Adapt to each speaker in turn from the others' grammar, measure the gain, and pick the rate
    #[arg(long, value_name = "COLUMN", value_parser = ["speaker"], ignore_case = true, conflicts_with = "model")]
    by: Option<String>,
    /// The rates to try [default: eight from 0.01 to 2]
    #[arg(long, value_name = "P,P,...", value_delimiter = ',', value_parser = positive, requires = "by")]
    rates: Vec<f64>,
}

/// Speakers vary, and MaxEnt gives each attempt an exact probability to be scored by.
pub fn prefer_maxent(args: &mut super::Args) {
    if args.speakers.by.is_some() && args.learner.is_none() && args.settings.first_name().is_none()
    {
        args.settings.theory = Some("maxent".into());
    }
}

/// Measures the gains, and gives the learner that is saved the best rate.
pub fn describe(answer: &mut Answer, args: &super::Args, learnt: &mut Learnt) -> Result<()> {
    if args.speakers.by.is_none() {
        return Ok(());
    }
    let gains = measure(args, learnt)?;
    let (best, name) = (gains.best(), learnt.trained.model.about().name);
    let (rate, adapted) = (gains.rates[best], gains.overall.adapted[best]);
    let helps = adapted.log_loss < gains.overall.unchanged.log_loss;
    let picked = rate.map(|rate| if helps { rate } else { 0.0 });
    if picked.is_some() {
        learnt.trained.model = adaptation::newcomer(&*learnt.trained.model, picked)?;
    }

    let trials = gains.rates.iter().zip(&gains.overall.adapted);
    let speakers = gains.speakers.iter().map(|(speaker, Scores { attempts, unchanged, adapted })| {
        json!({ "speaker": speaker, "attempts": attempts, "unchanged": unchanged, "adapted": adapted[best] })
    });
    let rates = trials.clone().map(
        |(rate, score)| json!({ "rate": rate, "log_loss": score.log_loss, "error": score.error }),
    );
    answer.set(
        "adaptation",
        &json!({
            "learner": name,
            "rate": picked,
            "unchanged": gains.overall.unchanged,
            "adapted": adapted,
            "rates": rates.collect::<Vec<_>>(),
            "speakers": speakers.collect::<Vec<_>>(),
        }),
    );

    answer.heading(format!(
        "{name} adapting to each of {}, over {} in {}",
        counted(gains.speakers.len(), "speaker", "speakers"),
        counted(gains.overall.attempts as u64, "attempt", "attempts"),
        counted(gains.shuffles, "order", "orders"),
    ));
    let mut table = Table::new(["rate".into(), Cell::right("log loss"), Cell::right("error")]);
    table.row(["unchanged".into()].into_iter().chain(cells(gains.overall.unchanged)));
    for (rate, &score) in trials {
        let rate = rate.map_or("adapting".into(), |rate| number(rate, 6));
        table.row([rate.into()].into_iter().chain(cells(score)));
    }
    answer.gap();
    answer.table(&table);
    answer.gap();
    answer.table(&by_speaker(&gains));
    answer.gap();
    answer.say(match (rate, helps) {
        (Some(rate), true) => {
            format!("The best rate is {rate}. A snapshot saved with -o adapts at it.")
        }
        (Some(_), false) => {
            "Adapting gains nothing at these rates. A snapshot saved with -o has the rate 0.".into()
        }
        (None, _) => format!("{name} has no rate to pick."),
    });
    Ok(())
}

fn measure(args: &super::Args, Learnt { dataset, trained, .. }: &Learnt) -> Result<Gains> {
    let mut args = args.clone();
    args.learner = Some(trained.learner.clone());
    let rates =
        if args.speakers.rates.is_empty() { &RATES } else { args.speakers.rates.as_slice() };
    let rules = words::read_rules(&args)?;
    let corpus = rules.as_ref().map(|rules| words::read_corpus(&args, rules)).transpose()?;
    let corpus = corpus.filter(|corpus| !words::is_listed(corpus));
    let attempts = corpus
        .as_ref()
        .map_or_else(|| adaptation::attempts(dataset), |corpus| Ok(corpus.attempts()))?;

    let mut others = Dataset { data: Vec::new(), ..dataset.clone() };
    let population = |is_other: &dyn Fn(Option<&str>) -> bool| match &corpus {
        Some(corpus) => {
            let tokens = corpus.tokens.iter().filter(|token| is_other(token.speaker.as_deref()));
            Ok(words::on_lattices(&mut args.clone(), corpus, &tokens.cloned().collect::<Vec<_>>())?
                .1
                .model)
        }
        None => {
            others.data = dataset
                .data
                .iter()
                .filter(|datum| is_other(datum.speaker.as_deref()))
                .cloned()
                .collect();
            Ok(super::train(&mut args.clone(), &others)?.model)
        }
    };
    with_progress("adapting", |watcher| {
        adaptation::measure(&attempts, &*trained.model, population, rates, args.seed(), watcher)
    })
    .map_err(|error| error.in_file(&args.source.file))
}

fn cells(Score { log_loss, error }: Score) -> [Cell; 2] {
    [format!("{log_loss:.3}"), format!("{:.1}%", 100.0 * error)].map(Cell::right)
}

fn by_speaker(gains: &Gains) -> Table {
    let numbers = ["attempts", "log loss", "error", "adapted: log loss", "error"].map(Cell::right);
    let mut table = Table::new(["speaker".into()].into_iter().chain(numbers));
    for (speaker, Scores { attempts, unchanged, adapted }) in &gains.speakers {
        let row = [speaker.into(), Cell::right(number(*attempts, 0))].into_iter();
        table.row(row.chain(cells(*unchanged)).chain(cells(adapted[gains.best()])));
    }
    table
}
