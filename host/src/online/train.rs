//! Running a learner through its lessons.

use super::lessons::Cursor;
use super::{Lessons, Online, Order};
use crate::{Result, Watcher};
use rankle::learn::ranking::Gla;
use rankle::{Outcome, Random};

/// About how many points a learning curve has.
const CHECKPOINTS: u64 = 100;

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

/// Presents `lessons` to `learner` in `order`.
pub fn train(
    learner: &mut dyn Online,
    lessons: &Lessons<'_>,
    order: Order,
    watcher: Watcher<'_>,
) -> Result<Training> {
    let pass = lessons.pass(order)?;
    let (total, stride) = match order {
        Order::Drawn(count) => (count, count.div_ceil(CHECKPOINTS)),
        Order::Epochs(epochs) => {
            (pass.saturating_mul(epochs), pass.saturating_mul(epochs).div_ceil(CHECKPOINTS))
        }
        Order::UntilRight(epochs) => (pass.saturating_mul(epochs), pass),
    };
    let until_right = matches!(order, Order::UntilRight(_));
    let mut scratch = vec![0; learner.scratch_words(lessons.shape())];
    let mut training =
        Training { curve: vec![checkpoint(learner)], contradictions: 0, gave_up: until_right };
    let (mut cursor, mut done) = (Cursor::new(order), 0);
    while done < total {
        let (count, before) = (stride.min(total - done), learner.about().progress.mistakes);
        let contradictions = study(learner, lessons, &mut cursor, count, &mut scratch)?;
        training.contradictions += contradictions;
        done += count;
        watcher(done, (!until_right).then_some(total));
        // A pass that brings only contradictions changes nothing, so the next would be the same.
        let settled = until_right && learner.about().progress.mistakes - before == contradictions;
        if settled
            || done == total
            || done >= stride * (training.curve.len() as u64).saturating_sub(CHECKPOINTS).pow(2)
        {
            training.curve.push(checkpoint(learner));
        }
        if settled {
            training.gave_up = contradictions > 0;
            break;
        }
    }
    Ok(training)
}

/// Observes the next `count` lessons, and returns how many were contradictions.
fn study(
    learner: &mut dyn Online,
    lessons: &Lessons<'_>,
    cursor: &mut Cursor,
    count: u64,
    scratch: &mut [u32],
) -> Result<u64> {
    let (name, mut contradictions) = (learner.about().name, 0);
    let mut tally = |index, outcome: rankle::Result<Outcome>| {
        contradictions += u64::from(
            outcome.map_err(|error| lessons.blame(index, name, error))? == Outcome::Contradiction,
        );
        Result::Ok(())
    };
    if let Some(gla) = learner.typed_mut::<Gla>() {
        // It takes nanoseconds an example and runs for millions, so it has a loop of its own.
        for _ in 0..count {
            let index = lessons.next(cursor, || gla.with_random(Random::bits));
            let (tableau, observation) = lessons.get(index);
            tally(index, gla.observe(tableau, observation, scratch))?;
        }
    } else {
        for _ in 0..count {
            let index = lessons.next(cursor, || learner.random_bits());
            let (tableau, observation) = lessons.get(index);
            tally(index, learner.observe(tableau, observation, scratch))?;
        }
    }
    Ok(contradictions)
}

fn checkpoint(learner: &dyn Online) -> Checkpoint {
    let progress = learner.about().progress;
    Checkpoint { data: progress.data, mistakes: progress.mistakes, values: learner.values() }
}
