//! Running a learner through its data, and keeping its learning curve.

use super::order::Presenter;
use super::{Online, Order};
use rankle::Outcome;
use rankle_data::{Result, Watcher};

/// About how many points a learning curve has.
const CHECKPOINTS: u64 = 100;

/// The watcher is consulted after each batch of examples. Batches start with one example, and
/// double or halve so as to take about this many seconds.
const BATCH_SECONDS: f64 = 0.02;

/// A learner at one moment of its training.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    /// The number of examples that the learner had observed.
    pub data: u64,
    /// The number of mistakes that the learner had made.
    pub mistakes: u64,
    /// The learner's value for each constraint.
    pub values: Vec<f32>,
}

/// The record of one training run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Training {
    /// The learning curve, from the start to the end.
    pub curve: Vec<Checkpoint>,
    /// For each of the first [`Run::traced`] examples: the index of its datum, and the learner after it.
    pub trace: Vec<(usize, Checkpoint)>,
    /// How many examples ended in [`Outcome::Contradiction`].
    pub contradictions: u64,
    /// Whether an [`Order::UntilRight`] run ended without a pass free of mistakes.
    pub gave_up: bool,
}

/// How to present the data. Draws come from the learner's own generator, so that a run which is
/// saved and resumed meets the same data.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The order in which the data are presented, and the number of draws or passes.
    pub order: Order,
    /// How many examples to record one by one, from the first.
    pub traced: u64,
    /// Receives the number of examples presented so far, and can cancel the run.
    pub watcher: Watcher<'a>,
}

impl Run<'_> {
    /// Trains by calling `observe` with the index of each datum that is presented.
    pub(crate) fn each(
        self,
        learner: &mut dyn Online,
        frequencies: &[f64],
        mut observe: impl FnMut(&mut dyn Online, usize) -> Result<Outcome>,
    ) -> Result<Training> {
        self.in_batches(learner, frequencies, &mut |learner, presenter, count| {
            (0..count).try_fold(0, |contradictions, _| {
                let index = presenter.next(|| learner.random_bits());
                Ok(contradictions + u64::from(observe(learner, index)? == Outcome::Contradiction))
            })
        })
    }

    /// Trains by calling `observe` with the size of each batch. `observe` presents that many examples, and
    /// returns how many were contradictions.
    pub(super) fn in_batches(
        self,
        learner: &mut dyn Online,
        frequencies: &[f64],
        observe: &mut dyn FnMut(&mut dyn Online, &mut Presenter<'_>, u64) -> Result<u64>,
    ) -> Result<Training> {
        let (mut presenter, until_right) =
            (Presenter::new(self.order, frequencies), matches!(self.order, Order::UntilRight(_)));
        let (pass, passes) = presenter.passes()?;
        let (total, mut done, mut batch) = (pass.saturating_mul(passes), 0, 1u64);
        let stride = if until_right { pass } else { total.div_ceil(CHECKPOINTS) };
        let mut training = Training {
            curve: vec![checkpoint(learner)],
            gave_up: until_right,
            ..Training::default()
        };
        while done < total {
            let (count, before) = (stride.min(total - done), learner.about().progress.mistakes);
            let (end, mut contradictions) = (done + count, 0);
            while done < end {
                let (is_traced, stopwatch) = (done < self.traced, self.watcher.stopwatch());
                let size = if is_traced { 1 } else { batch.min(end - done) };
                contradictions += observe(learner, &mut presenter, size)?;
                training.trace.extend(is_traced.then(|| (presenter.last, checkpoint(learner))));
                done += size;
                let is_quick = stopwatch.seconds() < BATCH_SECONDS;
                batch = if is_quick { batch.max(2 * size) } else { size.div_ceil(2) };
                self.watcher.progress(done, (!until_right).then_some(total))?;
            }
            training.contradictions += contradictions;
            // A pass that brings only contradictions changes nothing, so the next would be the same.
            let settled =
                until_right && learner.about().progress.mistakes - before == contradictions;
            // Beyond `CHECKPOINTS` points, the k-th extra point is kept only after k² strides.
            let surplus = (training.curve.len() as u64).saturating_sub(CHECKPOINTS);
            if settled || done == total || done / stride >= surplus * surplus {
                training.curve.push(checkpoint(learner));
            }
            if settled {
                training.gave_up = contradictions > 0;
                break;
            }
        }
        Ok(training)
    }
}

fn checkpoint(learner: &dyn Online) -> Checkpoint {
    let progress = learner.about().progress;
    Checkpoint { data: progress.data, mistakes: progress.mistakes, values: learner.values() }
}
