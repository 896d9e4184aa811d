//! The batch trainers of the large-margin lecture, and costs.

use super::{Trained, model_at};
use crate::arguments::positive;
use crate::output::{note, with_progress};
use rankle::learn::{Choice, Sign, Value};
use rankle::structure::Loss;
use rankle_host::batch::{self, CostTable, Stopping, Trainer};
use rankle_host::{Dataset, Error, Result, online, predict};
use std::path::PathBuf;
use std::time::Instant;

#[derive(Clone, clap::Args, serde::Serialize)]
#[group(id = "margin")]
#[command(next_help_heading = "Large margins")]
#[serde(rename_all = "kebab-case")]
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
        let heeds = match loss {
            Some(loss) => loss.has_cost(),
            None => online::takes(learner, "loss") || online::takes(learner, "rivals"),
        };
        if !heeds {
            let who = loss.map_or(learner.to_owned(), |loss| format!("the {} loss", loss.name()));
            let mend = "leave it out, or use a learner with a margin, such as cutting-plane or pa1";
            return Err(Error::usage(format!("{who} would ignore --cost"), mend));
        }
        CostTable::read(&path).map(Some)
    }
}

pub fn train(args: &mut super::Args, learner: &str, dataset: &Dataset) -> Result<Option<Trained>> {
    let asked = args.settings.loss.as_deref().and_then(Loss::named);
    let Some(trainer) = args.margin.take_trainer(learner) else { return Ok(None) };
    let loss = trainer.loss(asked)?;
    if (trainer, loss) == (Trainer::Lbfgs, Loss::Log) {
        // That is MaxEnt, which has a fit of its own, with priors and hidden structure.
        return Ok(None);
    }
    args.settings.loss = None;
    let negative = std::mem::take(&mut args.settings.allow_negative);
    let objective = (
        loss,
        args.settings.c.take().unwrap_or(1.0),
        if negative { Sign::Any } else { Sign::NonNegative },
    );
    let stopping = Stopping { tolerance: args.margin.tolerance.take(), epochs: args.epochs.take() };
    let (heir, theory) =
        if loss.has_cost() { ("pa1", rankle::Theory::Hg) } else { ("sga", rankle::Theory::Maxent) };
    args.take_theory(learner, theory)?;
    let table = args.margin.take_table(learner, Some(loss))?;
    args.finish(learner)?;

    let began = Instant::now();
    let costs = table.map(|table| table.of_data(dataset)).transpose()?.unwrap_or_default();
    let fit = with_progress("epochs", |watcher| {
        batch::on_tableaux(dataset, &costs, objective, |problem| {
            trainer.train(problem, stopping, watcher)
        })
    })?;
    let seconds = began.elapsed().as_secs_f64();
    fit.stopped_short.iter().for_each(note);
    let model =
        model_at(heir, &[("allow-negative", Value::Number(negative.into()))], &fit.weights)?;
    Ok(Some(Trained {
        learner: learner.to_owned(),
        prediction: predict::by_learner(dataset, &*model, None, args.seed(), &|_, _| {})?,
        model,
        values: fit.weights,
        curve: Vec::new(),
        objective: Some(fit.objective),
        gap: Some(fit.gap),
        seconds,
    }))
}
