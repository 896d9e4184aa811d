//! The options of the learners with a margin, which `tagger train` shares.

use crate::arguments::positive;
use rankle::learn::Choice;
use rankle::structure::Loss;
use rankle_host::batch::{CostTable, Trainer};
use rankle_host::{Result, online};
use std::path::PathBuf;

#[derive(Clone, clap::Args)]
#[group(id = "margin")]
#[command(next_help_heading = "Large margins")]
pub struct Args {
    /// A table of costs: a header of predicted outputs, then a row for each right one [default: 1
    /// for each error]
    #[arg(long, value_name = "FILE")]
    pub cost: Option<PathBuf>,
    /// eg: step on all examples at once
    #[arg(long)]
    pub batch: bool,
    /// Stop when the objective is within this share of its minimum [default: 0.00009 for lbfgs,
    /// cutting-plane and smo, else 0.009]
    #[arg(long, value_name = "SHARE", value_parser = positive, allow_negative_numbers = true)]
    pub tolerance: Option<f64>,
}

impl Args {
    /// The batch trainer that `learner` names, if any. It takes `--batch`.
    pub fn take_trainer(&mut self, learner: &str) -> Option<Trainer> {
        Trainer::named(learner)
            .filter(|&trainer| trainer != Trainer::Eg || std::mem::take(&mut self.batch))
    }

    /// Takes `--cost`, if the learner would heed it under `loss`.
    pub fn take_table(&mut self, learner: &str, loss: Option<Loss>) -> Result<Option<CostTable>> {
        let Some(path) = self.cost.take() else { return Ok(None) };
        online::heeds_costs(learner, loss)?;
        CostTable::read(&path).map(Some)
    }
}
