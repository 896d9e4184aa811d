//! Learning with an online learner: its settings, its start, and how long it runs.

use super::{Plan, Trace, Trained};
use rankle::learn::ranking::{MOST_STAGES, Stage};
use rankle::learn::{Convergence, TrainingSet};
use rankle::structure::Loss;
use rankle::{Start, Theory};
use rankle_data::message::counted;
use rankle_data::{Dataset, Error, Note, Result, Watcher};
use rankle_learn::online::{self, Examples, Model, Online, Order, Run, Setting, Training};
use rankle_learn::predict;

/// The default number of training examples, as in Boersma and Hayes's (2001) simulation of Finnish.
pub(super) const DRAWS: u64 = 388_000;

/// The default number of examples when each is slow: it has a lattice, or its input must be recovered.
pub(super) const FEW_DRAWS: u64 = 20_000;

/// An approximate limit on the number of examples in an [`Order::UntilRight`] run.
const PATIENCE: u64 = 2_000_000;

/// Trains a new learner.
pub(super) fn train(
    name: &str,
    dataset: &Dataset,
    plan: &Plan,
    watcher: Watcher<'_>,
) -> Result<Trained> {
    run(begin(name, dataset, plan)?, dataset, plan, watcher)
}

/// Presents the data to `learner`.
pub(super) fn run(
    mut learner: Box<dyn Online>,
    dataset: &Dataset,
    plan: &Plan,
    watcher: Watcher<'_>,
) -> Result<Trained> {
    let about = learner.about();
    if plan.cost_table.is_some() {
        online::check_takes_costs(
            about.name,
            (about.theory == Theory::Maxent).then_some(Loss::Log),
        )?;
    }
    allow(about.name, plan, if about.is_grammar { &["cost", "samples"] } else { &["cost"] })?;
    let costs = plan.costs(dataset)?;

    let (stopwatch, mut memory) = (watcher.stopwatch(), Vec::new());
    let prepared = predict::prepare_for(dataset, &*learner, &mut memory)?;
    let examples = Examples::new(dataset, &prepared, &costs)?;
    let is_numbered = about.facts.training_set == TrainingSet::Numbered;
    let examples = if is_numbered { examples.weighted() } else { examples };
    let draws = if dataset.needs_lattices(about.theory) { FEW_DRAWS } else { DRAWS };
    let order = order(about.facts.convergence, dataset, plan, draws);
    let training =
        examples.train(&mut *learner, Run { order, traced: plan.trace.unwrap_or(0), watcher })?;
    let seconds = stopwatch.seconds();

    let prediction = predict::by_learner(dataset, &*learner, plan.samples, plan.seed(), watcher)?;
    let mut trained = Trained::new(learner, prediction, seconds).with_training(training, dataset);
    (trained.objective, trained.gap) =
        online::objective::reached(&*trained.model, &trained.values, dataset, &costs)?;
    Ok(trained)
}

impl Trained {
    /// Adds the learning curve of `training`, and a warning if it met contradictions or gave up.
    pub(super) fn with_training(mut self, training: Training, dataset: &Dataset) -> Self {
        let (name, Training { curve, trace, contradictions, gave_up }) = (self.learner, training);
        let doubt = match contradictions {
            1.. if dataset.has_hidden_structure() => Some(format!(
                "{name} found no ranking that fits; `rank` tells whether there is one, and \
                 <option:theory=maxent> needs none"
            )),
            1.. => Some(format!(
                "no ranking fits all the data: {name} could not learn from {}; `rank` with \
                 <option:min-error> finds the best one",
                counted(contradictions, "example", "examples")
            )),
            0 => gave_up.then(|| {
                format!(
                    "{name} was still making mistakes when it stopped; `rank` tells whether any \
                     ranking fits"
                )
            }),
        };
        self.notes.extend(doubt.map(Note::doubt));
        Self { trace: Trace::new(&curve[0], trace, dataset), curve, ..self }
    }
}

/// Fails if an option was given that is neither common to all online learners nor in `more`. The learner's
/// settings are allowed, since the learner itself checks them.
pub(super) fn allow(learner: &str, plan: &Plan, more: &[&str]) -> Result<()> {
    let usual = ["values", "grammar", "model", "data", "in-order", "epochs", "trace"];
    let heeded = usual.iter().chain(more).copied().chain(plan.settings.names());
    plan.allow_only(learner, &heeded.collect::<Vec<_>>())
}

/// Makes the learner `name` or, if that is `None`, restores the plan's snapshot with notes on what changed.
pub(super) fn make(
    name: Option<&str>,
    dataset: &Dataset,
    plan: &Plan,
) -> Result<(Box<dyn Online>, Vec<Note>)> {
    match name {
        Some(name) => Ok((begin(name, dataset, plan)?, Vec::new())),
        None => resume(plan.model().expect("there is a name or a model"), dataset, plan),
    }
}

fn begin(name: &str, dataset: &Dataset, plan: &Plan) -> Result<Box<dyn Online>> {
    let (mut settings, stored) = (plan.settings.clone(), dataset.stored.as_ref());
    let (mut own_values, fixed) = (None, plan.fixed(dataset));
    match online::facts(name).training_set {
        TrainingSet::Unneeded => {}
        TrainingSet::Size => settings.fill("examples", Setting::Number(total_frequency(dataset))),
        TrainingSet::Numbered => {
            let tableaux = dataset.data.iter().map(|datum| datum.parses[0].tableau);
            let parts: usize = tableaux.map(|index| dataset.tableaux[index].candidates.len()).sum();
            settings.fill("examples", Setting::Number(dataset.data.len() as f64));
            settings.fill("capacity", Setting::Number(parts as f64));
        }
    }
    // A learner with a choice of theory has all the settings of a Praat grammar.
    if online::takes(name, "theory") {
        let theory = plan.theory(dataset).unwrap_or_default();
        settings.fill("theory", Setting::of(theory));
        if let Some(stored) = stored {
            // A file's values and noise are on the scale of the theory that they were meant for.
            own_values = (stored.theory == theory).then(|| stored.values.clone());
            let noise = stored.noise.filter(|_| own_values.is_some());
            if let (Some(noise), None) = (noise, settings.schedule()) {
                settings.fill("noise", Setting::Number(noise.into()));
            }
            // Praat's weights have no floor.
            if matches!(theory, Theory::Hg | Theory::Maxent) {
                settings.fill("allow-negative", Setting::Number(1.0));
            }
            settings.fill("leak", Setting::Number(stored.leak.into()));
        }
        settings.fill("fixed-rankings", Setting::Number(fixed.len() as f64));
        if !settings.has("plasticity") {
            settings.fill("schedule", Setting::Stages(annealing(theory)));
        }
    }
    let values = plan.values(dataset)?.or(own_values);
    let start = values.as_deref().map_or(Start::flat(dataset.constraints.len()), Start::at);
    let mut learner = online::begin(name, &settings.list(), start.seeded(plan.seed()))?;
    if stored.is_some() || !fixed.is_empty() {
        online::configure_gla(&mut *learner, stored.map_or(&[], |stored| &stored.factors), &fixed)?;
    }
    Ok(learner)
}

fn resume(model: &Model, dataset: &Dataset, plan: &Plan) -> Result<(Box<dyn Online>, Vec<Note>)> {
    let mut resumed = model.resume(&dataset.names(), &plan.settings.list())?;
    let saved = resumed.learner.about().name;
    if let Some(other) = plan.learner.filter(|learner| learner.name() != saved) {
        let cause = format!("the snapshot holds {saved}, not {}", other.name());
        return Err(Error::usage(
            cause,
            "leave out <option:learner>, or start from its <option:values>",
        ));
    }
    if let Some(seed) = plan.seed {
        resumed.learner.reseed(seed);
    }
    let notes = resumed.notes();
    Ok((resumed.learner, notes))
}

/// The GLA's default schedule. Each stage is twice as long as the last, with steps half as large,
/// so it suits a run of any length and a run that is resumed.
pub(super) fn annealing(theory: Theory) -> Vec<Stage> {
    let first = if theory.is_maxent() { 0.5 } else { 2.0 };
    let first = if theory.is_exponential() { first / 10.0 } else { first };
    let stage = |stage: usize| Stage {
        data: 1000 << stage,
        plasticity: first / (1 << stage) as f32,
        noise: theory.usual_noise(),
    };
    (0..MOST_STAGES).map(stage).collect()
}

/// The order that the options ask for, or else one that suits how the learner converges. A gradual
/// learner sees `draws` examples.
pub(super) fn order(convergence: Convergence, dataset: &Dataset, plan: &Plan, draws: u64) -> Order {
    let scheduled = plan.settings.schedule().filter(|_| !plan.in_order);
    let scheduled = scheduled.map(|stages| stages.iter().map(|stage| u64::from(stage.data)).sum());
    let (forms, total) = (dataset.data.len() as u64, total_frequency(dataset));
    let countable = total <= 1e5 && dataset.data.iter().all(|datum| datum.frequency.fract() == 0.0);
    match (plan.data.or(scheduled), plan.epochs) {
        (_, Some(epochs)) => Order::Epochs(epochs),
        (Some(count), None) => Order::Drawn(count),
        (None, None) if plan.in_order => Order::Epochs(1),
        (None, None) => match convergence {
            Convergence::MistakeBound => {
                // N constraints allow at most N²/2 mistakes, and every pass but the last makes one.
                let enough = (dataset.constraints.len() as u64).pow(2) + 1;
                Order::UntilRight(enough.min((PATIENCE / forms).max(10)))
            }
            // One pass, or as many as the burn-in takes.
            Convergence::Posterior { burn_in } if countable => {
                Order::Epochs(((f64::from(burn_in) / total).ceil() as u64).max(1))
            }
            Convergence::Posterior { .. } => Order::Drawn(10_000),
            Convergence::Restarts if !dataset.varies() => {
                Order::Drawn(draws.min(40_000).max(10 * forms))
            }
            // About 500 passes.
            Convergence::Sublinear => {
                Order::Drawn(((500.0 * total) as u64).clamp(draws, 50 * draws).max(10 * forms))
            }
            _ => Order::Drawn(draws.max(10 * forms)),
        },
    }
}

pub(super) fn total_frequency(dataset: &Dataset) -> f64 {
    dataset.data.iter().map(|datum| datum.frequency).sum()
}
