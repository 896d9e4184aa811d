//! Running a learner through its data, and keeping its learning curve.

use super::turns::Turns;
use super::{Online, Order};
use rankle::Outcome;
use rankle_data::{Result, Watcher};

/// About how many points a learning curve has.
const CHECKPOINTS: u64 = 100;

/// The most turns between two words to the watcher, which may want to stop the run.
const MOST_UNWATCHED: u64 = 1 << 18;

/// A learner at one moment of its training.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    /// How many examples it had observed.
    pub data: u64,
    /// How many mistakes it had made.
    pub mistakes: u64,
    /// Its values.
    pub values: Vec<f32>,
}

/// How a training went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Training {
    /// The learning curve, from the start to the end.
    pub curve: Vec<Checkpoint>,
    /// How many mistakes the learner could not mend.
    pub contradictions: u64,
    /// Whether it was to go on until it was right, and never was.
    pub gave_up: bool,
}

/// How to present the data. Draws come from the learner's own generator, so that a run which is
/// saved and resumed meets the same data.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// In what order, and for how long.
    pub order: Order,
    /// Is told how far it has come.
    pub watcher: Watcher<'a>,
}

impl Run<'_> {
    /// Calls `observe` with the index of each datum in its turn.
    pub(crate) fn each(
        self,
        learner: &mut dyn Online,
        frequencies: &[f64],
        mut observe: impl FnMut(&mut dyn Online, usize) -> Result<Outcome>,
    ) -> Result<Training> {
        self.in_strides(learner, frequencies, |learner, turns, count| {
            (0..count).try_fold(0, |contradictions, _| {
                let index = turns.next(|| learner.random_bits());
                Ok(contradictions + u64::from(observe(learner, index)? == Outcome::Contradiction))
            })
        })
    }

    /// Calls `observe` with a number of turns to take. It returns how many were contradictions.
    pub(super) fn in_strides(
        self,
        learner: &mut dyn Online,
        frequencies: &[f64],
        mut observe: impl FnMut(&mut dyn Online, &mut Turns<'_>, u64) -> Result<u64>,
    ) -> Result<Training> {
        let (mut turns, until_right) =
            (Turns::new(self.order, frequencies), matches!(self.order, Order::UntilRight(_)));
        let (pass, passes) = turns.passes()?;
        let (total, mut done) = (pass.saturating_mul(passes), 0);
        let stride = if until_right { pass } else { total.div_ceil(CHECKPOINTS) };
        let mut training =
            Training { curve: vec![checkpoint(learner)], contradictions: 0, gave_up: until_right };
        while done < total {
            let (count, before) = (stride.min(total - done), learner.about().progress.mistakes);
            let (end, mut contradictions) = (done + count, 0);
            while done < end {
                let piece = MOST_UNWATCHED.min(end - done);
                contradictions += observe(learner, &mut turns, piece)?;
                done += piece;
                self.watcher.report(done, (!until_right).then_some(total));
            }
            training.contradictions += contradictions;
            // A pass that brings only contradictions changes nothing, so the next would be the same.
            let settled =
                until_right && learner.about().progress.mistakes - before == contradictions;
            // Past its usual length, the curve thins out.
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
