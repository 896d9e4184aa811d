//! Learning with an online learner.

use super::settings::{Settings, Stages};
use super::{Args, Trained};
use crate::arguments;
use crate::output::{counted, note, with_progress};
use rankle::learn::ranking::{MOST_STAGES, Stage};
use rankle::learn::{Choice, Value};
use rankle::structure::Loss;
use rankle::{Start, Theory};
use rankle_host::online::{self, Drill, Lessons, Online, Order};
use rankle_host::{Dataset, Error, Result, predict};
use std::time::Instant;

/// How many examples are drawn unless the user says: as many as in the lecture's Finnish run.
const DRAWS: u64 = 388_000;

/// How many examples a learner that stops when it is right may see before it gives up.
const PATIENCE: u64 = 2_000_000;

/// Trains the learner `name`, or without one the learner in `--model`.
pub fn train(args: &mut Args, name: Option<&str>, dataset: &Dataset) -> Result<Trained> {
    let scheduled = args
        .settings
        .schedule
        .as_ref()
        .map(|Stages(stages)| stages.iter().map(|stage| u64::from(stage.data)).sum());
    let mut learner = make(args, name, dataset)?;
    let about = learner.about();
    let order = take_order(args, about.name, scheduled, dataset);
    let loss = (about.theory == Theory::Maxent).then_some(Loss::Log);
    let table = args.margin.take_table(about.name, loss)?;
    let costs = table.map(|table| table.of_data(dataset)).transpose()?.unwrap_or_default();
    let samples = args.samples.take_if(|_| about.is_grammar);
    args.finish(about.name)?;

    let (began, mut memory) = (Instant::now(), Vec::new());
    let prepared = predict::prepare(dataset, about.theory, &mut memory)?;
    let lessons = Lessons::new(dataset, &prepared, &costs)?;
    let lessons = if about.name == "eg" { lessons.weighted() } else { lessons };
    let training = with_progress("learning", |watcher| {
        lessons.teach(&mut *learner, Drill { order, watcher })
    })?;
    let seconds = began.elapsed().as_secs_f64();

    if training.contradictions > 0 && dataset.has_hidden_structure() {
        note(format!(
            "{} found no ranking that fits; try --learner inconsistency or pool, or `rankle rank --min-error`",
            about.name
        ));
    } else if training.contradictions > 0 {
        let count = counted(training.contradictions, "example", "examples");
        note(format!(
            "no ranking fits all the data: {} could not learn from {count}; `rankle rank --min-error` finds the best one",
            about.name
        ));
    } else if training.gave_up {
        note(format!(
            "{} was still making mistakes when it stopped; `rankle rank` tells whether any ranking fits",
            about.name
        ));
    }
    let prediction = with_progress("evaluating", |watcher| {
        predict::by_learner(dataset, &*learner, samples, args.seed(), watcher)
    })?;
    let values: Vec<_> = learner.values().into_iter().map(predict::widen).collect();
    let (objective, gap) = online::objective::reached(&*learner, &values, dataset, &costs)?;
    Ok(Trained {
        learner: about.name.to_owned(),
        model: learner,
        values,
        prediction,
        curve: training.curve,
        objective,
        gap,
        seconds,
    })
}

/// Takes the settings and the start, and makes the learner `name` or the one in `--model`.
pub fn make(args: &mut Args, name: Option<&str>, dataset: &Dataset) -> Result<Box<dyn Online>> {
    let mut settings = std::mem::take(&mut args.settings);
    let (Some(name), None) = (name, &args.model) else { return resume(args, &settings, dataset) };
    let stored = dataset.stored.as_ref();
    let mut more = Vec::new();
    if name == "subgradient" {
        more.push((
            "examples",
            Value::Number(dataset.data.iter().map(|datum| datum.frequency).sum()),
        ));
    } else if name == "eg" {
        let parts = dataset
            .data
            .iter()
            .map(|datum| dataset.tableaux[datum.parses[0].tableau].candidates.len());
        more.push(("examples", Value::Number(dataset.data.len() as f64)));
        more.push(("capacity", Value::Number(parts.sum::<usize>() as f64)));
    } else if name == "gla" {
        let theory = settings.theory().or(stored.map(|stored| stored.theory)).unwrap_or_default();
        settings.theory = Some(theory.name().to_owned());
        let is_scheduled = settings.schedule.is_some();
        if settings.plasticity.is_none() && !is_scheduled {
            settings.schedule = Some(annealing(theory));
        }
        if let Some(stored) = stored {
            if !is_scheduled && stored.theory == theory {
                settings.noise = settings.noise.or(stored.noise.map(f64::from));
            }
            settings.leak.get_or_insert(stored.leak.into());
            // Praat's weights have no floor.
            settings.allow_negative |= matches!(theory, Theory::Hg | Theory::Maxent);
            more.push(("fixed-rankings", Value::Number(stored.fixed.len() as f64)));
        }
    }
    let make = |start: Start<'_>| {
        settings.lend(|settings| {
            online::begin(name, &[&more, settings].concat(), start.seeded(args.seed()))
        })
    };
    let flat = make(Start::flat(dataset.constraints.len()))?;
    // A file's values are a start only on the scale of the theory that they were meant for.
    let own = stored
        .filter(|stored| name == "gla" && stored.theory == flat.about().theory)
        .map(|stored| stored.values.clone());
    let given =
        args.values.as_ref().map(|values| arguments::values(values, dataset)).transpose()?;
    let mut learner = given.or(own).map_or(Ok(flat), |values| make(Start::at(&values)))?;
    args.values = None;
    if let Some(stored) = stored {
        online::give(&mut *learner, &stored.factors, &stored.fixed)?;
    }
    Ok(learner)
}

fn resume(args: &mut Args, settings: &Settings, dataset: &Dataset) -> Result<Box<dyn Online>> {
    let (path, renames) = (args.model.take().unwrap_or_default(), std::mem::take(&mut args.rename));
    let resumed =
        settings.lend(|settings| arguments::model(&path, &dataset.names(), &renames, settings))?;
    let saved = resumed.learner.about().name;
    if let Some(other) = args.learner.as_ref().filter(|&name| name != saved) {
        return Err(Error::usage(
            format!("the snapshot holds {saved}, not {other}"),
            "leave out --learner",
        ));
    }
    if args.seed.is_some() {
        note(
            "the snapshot goes on with its own generator, so --seed does not change what it learns",
        );
    }
    if !resumed.added.is_empty() {
        note(format!(
            "the snapshot lacks these constraints, which start afresh: {}",
            resumed.added.join(", ")
        ));
    }
    Ok(resumed.learner)
}

/// The GLA's default schedule. Each stage is twice as long as the last, with steps half as large,
/// so it suits a run of any length and a run that is resumed.
fn annealing(theory: Theory) -> Stages {
    let first = if theory.is_maxent() { 0.5 } else { 2.0 };
    let first = if theory.is_exponential() { first / 10.0 } else { first };
    Stages(
        (0..MOST_STAGES)
            .map(|stage| Stage {
                data: 1000 << stage,
                plasticity: first / (1 << stage) as f32,
                noise: theory.usual_noise(),
            })
            .collect(),
    )
}

/// Takes `--data`, `--in-order` and `--epochs`.
pub fn take_order(
    args: &mut Args,
    learner: &str,
    scheduled: Option<u64>,
    dataset: &Dataset,
) -> Order {
    let (forms, in_order) = (dataset.data.len() as u64, std::mem::take(&mut args.in_order));
    let total: f64 = dataset.data.iter().map(|datum| datum.frequency).sum();
    let countable = total <= 1e5 && dataset.data.iter().all(|datum| datum.frequency.fract() == 0.0);
    match (args.data.take().or(scheduled.filter(|_| !in_order)), args.epochs.take()) {
        (_, Some(epochs)) => Order::Epochs(epochs),
        (Some(count), None) => Order::Drawn(count),
        (None, None) if in_order => Order::Epochs(1),
        (None, None) => match learner {
            "cd" | "edcd" | "mrcd" | "minimal-gla" | "halving" | "inconsistency" => {
                // On consistent data every pass but the last brings one of at most N²/2 mistakes.
                let enough = (dataset.constraints.len() as u64).pow(2) + 1;
                Order::UntilRight(enough.min((PATIENCE / forms).max(10)))
            }
            // A vote should weigh the data once. A sample of rankings needs some moves, though.
            "weighted-majority" if countable => Order::Epochs(1),
            "sampled-majority" if countable => Order::Epochs((1000.0 / total).ceil() as u64),
            "weighted-majority" | "sampled-majority" => Order::Drawn(10_000),
            "pool" => Order::Drawn(40_000.max(10 * forms)),
            // Its error goes by how many times it has been through the data.
            "subgradient" => {
                Order::Drawn(((500.0 * total) as u64).clamp(DRAWS, 20_000_000).max(10 * forms))
            }
            _ => Order::Drawn(DRAWS.max(10 * forms)),
        },
    }
}
