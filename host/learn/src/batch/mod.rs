//! Batch trainers: they see all the data at once, and minimise one objective,
//! `J(w) = C/2 · |w|² + Σ frequency × loss`, over examples of any [`Structure`].
//!
//! Each trainer also computes a lower bound on the minimum, and stops when the duality gap is
//! small. They use all cores, and give bit-identical results on any number of them.
//!
//! [`Structure`]: rankle::structure::Structure
//!
#![doc = include_str!("method.md")]

mod boosting;
mod costs;
mod eg;
mod extragradient;
mod monitor;
mod planes;
mod problem;
mod smooth;
mod tableaux;
mod working_set;

pub use costs::CostTable;
pub use monitor::Solution;
pub use problem::{Case, Problem};
pub use tableaux::on_tableaux;

pub(crate) use monitor::Monitor;
use rankle::learn::Choice;
use rankle::structure::Loss;
use rankle_data::{Error, Result, Watcher};

/// A way to minimise the objective.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trainer {
    /// Quasi-Newton steps on a smooth loss.
    Lbfgs,
    /// Greedy coordinate descent on the exp loss: one weight at a time.
    Boosting,
    /// Adds each example's most violated constraint to a working set, and solves the dual over that
    /// set.
    CuttingPlane,
    /// Sequential minimal optimisation: moves dual mass between two outputs of one example at a
    /// time.
    Smo,
    /// A saddle-point method: takes a trial step in the weights and the dual, then steps with the
    /// gradients found there.
    Extragradient,
    /// Exponentiated gradient on the dual of all examples at once.
    Eg,
}

impl Choice for Trainer {
    const NAMES: &[(&str, Self)] = &[
        ("lbfgs", Self::Lbfgs),
        ("boosting", Self::Boosting),
        ("cutting-plane", Self::CuttingPlane),
        ("smo", Self::Smo),
        ("extragradient", Self::Extragradient),
        ("eg", Self::Eg),
    ];
}

/// When a trainer stops.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stopping {
    /// The duality gap at which to stop, as a fraction of the objective. The default is
    /// [`Trainer::tolerance`].
    pub tolerance: Option<f64>,
    /// The limit on passes over the data. The default is higher for smaller data.
    pub epochs: Option<u64>,
}

impl Trainer {
    /// The losses that this trainer can minimise, with its default first.
    pub const fn losses(self) -> &'static [Loss] {
        match self {
            Self::Lbfgs => &[Loss::Log, Loss::Exp],
            Self::Boosting => &[Loss::Exp],
            Self::CuttingPlane | Self::Smo => &[Loss::Margin, Loss::Slack],
            Self::Extragradient => &[Loss::Margin],
            Self::Eg => &[Loss::Margin, Loss::Log],
        }
    }

    /// The default for [`Stopping::tolerance`]. It is looser for trainers that converge slowly.
    pub const fn tolerance(self) -> f64 {
        match self {
            Self::Lbfgs | Self::CuttingPlane | Self::Smo => 9e-5,
            Self::Boosting | Self::Extragradient | Self::Eg => 9e-3,
        }
    }

    /// The loss `asked`, or this trainer's default if `None`. Fails if the trainer cannot minimise it.
    pub fn loss(self, asked: Option<Loss>) -> Result<Loss> {
        let loss = asked.unwrap_or(self.losses()[0]);
        if self.losses().contains(&loss) {
            return Ok(loss);
        }
        let able = Self::NAMES.iter().filter(|(_, trainer)| trainer.losses().contains(&loss));
        let able: Vec<&str> = able.map(|&(name, _)| name).collect();
        Err(Error::usage(
            format!("{} cannot minimise the {} loss", self.name(), loss.name()),
            format!("leave out <option:loss>, or make <option:learner> {}", able.join(" or ")),
        ))
    }

    /// Minimises the objective of `problem`, from the centre of its penalty. `watcher` is told the epochs.
    pub fn train(
        self,
        problem: &Problem<'_>,
        stop: Stopping,
        watcher: Watcher<'_>,
    ) -> Result<Solution> {
        self.loss(Some(problem.loss))?;
        let sizes = &problem.sizes;
        let monitor = &mut Monitor::new(self, stop, sizes.squares.len(), sizes.total, watcher)?;
        match self {
            Self::Lbfgs => smooth::train(problem, monitor),
            Self::Boosting => boosting::train(problem, monitor),
            Self::CuttingPlane => working_set::cutting_plane(problem, monitor),
            Self::Smo => working_set::smo(problem, monitor),
            Self::Extragradient => extragradient::train(problem, monitor),
            Self::Eg => eg::train(problem, monitor),
        }?;
        monitor.solution()
    }
}

pub(crate) fn check_c(c: f64) -> Result<()> {
    if !(c > 0.0 && c.is_finite()) {
        let mend = "use a small <option:c> for little shrinking";
        return Err(Error::usage("C must be above 0", mend));
    }
    Ok(())
}

/// Puts `items` in a random order.
pub(crate) fn shuffle<T>(items: &mut [T], random: &mut rankle::Random) {
    for last in (1..items.len()).rev() {
        items.swap(last, random.below(last + 1));
    }
}
