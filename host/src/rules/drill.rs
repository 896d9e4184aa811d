//! Presenting data to an online learner when an example is more than one fixed tableau.

use crate::online::{Checkpoint, Online, Order, Training};
use crate::{Error, Result, Watcher};
use rankle::{Outcome, Random};

/// About how many points a learning curve has.
const CHECKPOINTS: u64 = 100;

/// How to present the data.
#[derive(Clone, Copy)]
pub struct Drill<'a> {
    /// In what order, and for how long.
    pub order: Order,
    /// The seed of the draws.
    pub seed: u64,
    /// Is told how far it has come.
    pub watcher: Watcher<'a>,
}

impl Drill<'_> {
    /// Calls `teach` with the index of each datum in its turn.
    pub(super) fn run(
        self,
        learner: &mut dyn Online,
        frequencies: &[f64],
        mut teach: impl FnMut(&mut dyn Online, usize) -> Result<Outcome>,
    ) -> Result<Training> {
        let sums = frequencies.iter().scan(0.0, |sum, frequency| {
            *sum += frequency;
            Some(*sum)
        });
        let (sums, random): (Vec<f64>, _) = (sums.collect(), &mut Random::new(self.seed));
        let (mass, until_right) =
            (sums[sums.len() - 1], matches!(self.order, Order::UntilRight(_)));
        let (pass, passes) = match self.order {
            Order::Drawn(count) => (count, 1),
            Order::UntilRight(passes) => (sums.len() as u64, passes),
            Order::Epochs(passes) if frequencies.iter().all(|f| f.fract() == 0.0) => {
                (mass as u64, passes)
            }
            Order::Epochs(_) => {
                let cause = "a form cannot be presented a fraction of a time";
                return Err(Error::usage(
                    cause,
                    "give counts as frequencies, or draw from them with --data",
                ));
            }
        };
        let total = pass.saturating_mul(passes);
        let stride = if until_right { pass } else { total.div_ceil(CHECKPOINTS) };
        let checkpoint = |learner: &dyn Online| {
            let progress = learner.about().progress;
            Checkpoint {
                data: progress.data,
                mistakes: progress.mistakes,
                values: learner.values(),
            }
        };
        let mut training =
            Training { curve: vec![checkpoint(learner)], contradictions: 0, gave_up: until_right };
        let mut has_changed = false;
        for done in 1..=total {
            let turn = (done - 1) % pass;
            let at = |point: f64| sums.partition_point(|&sum| sum <= point).min(sums.len() - 1);
            let outcome = teach(
                learner,
                match self.order {
                    Order::Drawn(_) => at(f64::from(random.bits()) / 2f64.powi(32) * mass),
                    Order::Epochs(_) => at(turn as f64),
                    Order::UntilRight(_) => turn as usize,
                },
            )?;
            training.contradictions += u64::from(outcome == Outcome::Contradiction);
            has_changed |= outcome == Outcome::Mistake;
            if done % stride == 0 || done == total {
                training.curve.push(checkpoint(learner));
                (self.watcher)(done, (!until_right).then_some(total));
                if until_right && !std::mem::take(&mut has_changed) {
                    training.gave_up = training.contradictions > 0;
                    break;
                }
            }
        }
        Ok(training)
    }
}
