//! Training a tagger with an online learner, in shuffled passes.

use super::model::{Model, Values};
use super::train::chains;
use super::{Recipe, STATES_A_REPORT, Trained};
use crate::batch::{Trainer, shuffle};
use crate::online::{self, Online, Setting};
use rankle::learn::linear::{PassiveAggressive, Perceptron};
use rankle::learn::{Evidence, Observation, Outcome, Range};
use rankle::structure::chain::SparseChain;
use rankle::structure::{Cost, Loss};
use rankle::{Random, Start};
use rankle_data::{Error, Result, Watcher};

/// The default number of epochs for a learner without an objective.
const EPOCHS: u64 = 10;

/// The default tolerance: the distance from the minimum, as a share of the objective, at which
/// training stops.
const TOLERANCE: f64 = Trainer::Eg.tolerance();

/// Sets the default limit on epochs for a learner with an objective: about this many attribute
/// occurrences in all.
const VISITS: u64 = 4_000_000_000;

/// The limit on scratch: a gigabyte, in `u32`s. Under the slack loss, scratch grows with the square
/// of a sequence's length.
const MOST_SCRATCH: usize = 1 << 28;

/// A two-level shuffle: blocks of `RUN` consecutive sequences are shuffled, and then the sequences within
/// each `WINDOW`. That learns like a full shuffle (Xu and others 2022), with far fewer cache misses.
const RUN: usize = 16;
const WINDOW: usize = 32 * RUN;

/// A callback that has the learner learn from one sequence. Its last argument is scratch memory.
type Observe<'a> =
    dyn FnMut(&SparseChain<'_>, &Observation<'_>, &mut [u32]) -> rankle::Result<Outcome> + 'a;

/// Shuffled passes over a corpus.
struct Passes<'a> {
    model: &'a Model<'a>,
    values: &'a Values<f32>,
    cost: Cost<'a>,
    scratch: Vec<u32>,
    random: Random,
}

/// Trains with the online learner of `recipe`. Returns the weights, and how the training ended.
pub(super) fn train(
    model: &Model<'_>,
    recipe: &Recipe<'_>,
    watcher: Watcher<'_>,
) -> Result<(Vec<f32>, Trained)> {
    let corpus = model.corpus;
    let values = model.values(|value| value as f32);
    let (mut passes, mut learner) = Passes::new(model, &values, recipe)?;
    let has_objective = online::takes(recipe.learner.name(), "loss");
    let exact = has_objective.then(|| model.values(|value| value));
    let chains = exact.as_ref().map_or(Ok(Vec::new()), |values| chains(model, values))?;
    let problem = has_objective.then(|| recipe.problem(model, &chains)).transpose()?;
    let affordable =
        (VISITS / (corpus.occurrences() + 20 * corpus.tokens() + 1000) as u64).max(100);
    let most = recipe.stopping.epochs.unwrap_or(if has_objective { affordable } else { EPOCHS });
    let tolerance = recipe.stopping.tolerance.unwrap_or(TOLERANCE);

    let (mut trained, mut settled) = (Trained::default(), false);
    let (mut objectives, mut best) = (Vec::new(), None::<(f64, Option<f64>, Vec<f32>)>);
    while trained.epochs < most && !settled {
        let (epochs, sequences) = (trained.epochs, corpus.sequences() as u64);
        let watch = |done| match has_objective {
            true => watcher.progress(epochs, None),
            false => {
                watcher.progress(epochs * sequences + done, Some(most.saturating_mul(sequences)))
            }
        };
        trained.mistakes = Some(passes.next(&mut *learner, &watch)?);
        trained.epochs += 1;
        // Evaluating the objective costs a pass, so do it when the epochs reach a power of two. A
        // duality gap fluctuates, so check that eight times in each doubling.
        let spacing =
            trained.epochs.next_power_of_two() / if trained.gap.is_some() { 16 } else { 1 };
        let is_due = trained.epochs.is_multiple_of(spacing.max(1)) || trained.epochs == most;
        if let Some(problem) = problem.as_ref().filter(|_| is_due) {
            let weights: Vec<f64> = learner.values().into_iter().map(f64::from).collect();
            let objective = problem.objective(&weights)?;
            trained.objective = Some(objective);
            trained.gap = online::objective::gap(&*learner, problem, objective)?;
            objectives.extend(trained.epochs.is_power_of_two().then_some(objective));
            let left = trained.gap.unwrap_or_else(|| estimated_gap(&objectives));
            settled = left <= tolerance * (objective - left);
            if trained.gap.is_some() && best.as_ref().is_none_or(|best| objective < best.0) {
                best = Some((objective, trained.gap, learner.values()));
            }
        }
    }
    if has_objective && !settled {
        trained.stopped_short = Some(format!(
            "{} stopped short of showing that it had reached the optimum, since its epochs ran \
             out; give it more <option:epochs>, or use a batch trainer",
            recipe.learner.name()
        ));
    }
    // Each step of `eg` raises its dual, but need not lower its objective, so the best is kept.
    match best.filter(|_| !settled) {
        Some((objective, gap, weights)) => {
            Ok((model.finish(weights), Trained { objective: Some(objective), gap, ..trained }))
        }
        None => Ok((model.finish(learner.values()), trained)),
    }
}

/// Estimates the distance to the minimum from the objectives after 1, 2, 4... epochs. If the
/// distance falls as 1 / epochs, it equals the latest decrease. This returns twice that, or the
/// previous decrease if larger, in case the latest was small by chance.
fn estimated_gap(objectives: &[f64]) -> f64 {
    match *objectives {
        [.., a, b, c] => (a - b).abs().max(2.0 * (b - c).abs()),
        _ => f64::INFINITY,
    }
}

impl<'a> Passes<'a> {
    fn new(
        model: &'a Model<'a>,
        values: &'a Values<f32>,
        recipe: &Recipe<'a>,
    ) -> Result<(Self, Box<dyn Online>)> {
        let corpus = model.corpus;
        let shape = |length: u32| model.support.shape::<f32>(length as usize);
        let parts: usize = corpus.spans.iter().map(|span| shape(span.length).parts).sum();
        let (name, mut settings) = (recipe.learner.name(), recipe.settings.clone());
        let is_update = model.update.is_some();
        for declared in online::declared(name) {
            let default = match (declared.name, declared.range) {
                ("allow-negative" | "average", _) => Setting::Number(1.0),
                // A saved tagger seldom errs, so it also learns from rivals that violate the margin.
                ("rivals", _) => Setting::parse(if is_update { "violating" } else { "best" }),
                // An update scales the features so that the prior has variance 1.
                ("variance", _) if is_update => Setting::Number(1.0),
                ("examples", _) => Setting::Number(corpus.sequences() as f64),
                ("capacity", _) => Setting::Number(parts as f64),
                // Use a fixed plasticity, since `auto` would store six numbers for each weight.
                ("plasticity", Range::Reals { auto: true, .. }) => Setting::Number(0.1),
                _ => continue,
            };
            settings.fill(declared.name, default);
        }
        let start = model.start();
        let learner = online::begin(name, &settings.list(), Start::at(&start).seeded(recipe.seed))?;

        let longest = corpus.spans.iter().max_by_key(|span| span.length);
        let words = learner.scratch_words(shape(longest.map_or(1, |span| span.length)));
        if let Some(span) = longest.filter(|_| words > MOST_SCRATCH) {
            let cause = format!(
                "a sequence of {} tokens would take over a gigabyte to decode",
                span.length
            );
            let mend = if recipe.loss() == Some(Loss::Slack) {
                "cut it up, or use <option:loss=margin>"
            } else {
                "cut it up, or lower <option:k>"
            };
            return Err(Error::input(cause, mend).on_line(span.line as usize));
        }
        let (scratch, random) = (vec![0; words], Random::new(recipe.seed));
        Ok((Self { model, values, cost: recipe.cost(), scratch, random }, learner))
    }

    /// Presents every sequence once, and returns the mistakes. `watch` is told how many are done.
    fn next(&mut self, learner: &mut dyn Online, watch: &dyn Fn(u64) -> Result<()>) -> Result<u64> {
        let before = learner.about().progress.mistakes;
        // The perceptron and PA are used most, so they are compiled for `SparseChain`, with no
        // dynamic call for each feature. The others use their code for `dyn Example`.
        if let Some(learner) = learner.typed_mut::<Perceptron>() {
            self.present(watch, &mut |chain, observation, scratch| {
                learner.study(chain, observation, scratch)
            })?;
        } else if let Some(learner) = learner.typed_mut::<PassiveAggressive>() {
            self.present(watch, &mut |chain, observation, scratch| {
                learner.study(chain, observation, scratch)
            })?;
        } else {
            self.present(watch, &mut |chain, observation, scratch| {
                learner.observe(chain, *observation, scratch)
            })?;
        }
        Ok(learner.about().progress.mistakes - before)
    }

    fn present(
        &mut self,
        watch: &dyn Fn(u64) -> Result<()>,
        observe: &mut Observe<'_>,
    ) -> Result<()> {
        let (model @ Model { corpus, .. }, mut unreported) = (self.model, 0);
        let numbers: Vec<u32> = (0..corpus.sequences() as u32).collect();
        let mut runs: Vec<&[u32]> = numbers.chunks(RUN).collect();
        shuffle(&mut runs, &mut self.random);
        let mut order = runs.concat();
        order.chunks_mut(WINDOW).for_each(|window| shuffle(window, &mut self.random));
        for (turn, &number) in order.iter().enumerate() {
            model.prefetch(&order[turn..]);
            let span = &corpus.spans[number as usize];
            let observation = Observation {
                evidence: Evidence::Output(model.gold(span)),
                cost: self.cost,
                number: Some(number),
                weight: span.weight as f32,
            };
            observe(&model.chain(span, self.values)?, &observation, &mut self.scratch)
                .map_err(|error| Error::from(error).on_line(span.line as usize))?;
            unreported += span.length as usize;
            if unreported * corpus.labels.len() > STATES_A_REPORT {
                watch(turn as u64)?;
                unreported = 0;
            }
        }
        watch(order.len() as u64)
    }
}
