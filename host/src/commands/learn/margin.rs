//! Learning with a batch trainer of a margin, or of the exponential loss.

use super::{Algorithm, Options, Trained, model_at};
use crate::batch::{self, Stopping, Trainer};
use crate::{Dataset, Note, Result, Watcher, online, predict};
use rankle::Theory;
use rankle::learn::{Choice, Sign};
use std::time::Instant;

pub(super) fn train(
    trainer: Trainer,
    dataset: &Dataset,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Trained> {
    let (learner, settings) = (trainer.name(), &options.settings);
    let loss = trainer.loss(settings.choice("loss"))?;
    let (model, theory) =
        if loss.has_cost() { ("pa1", Theory::Hg) } else { ("sga", Theory::Maxent) };
    options.require_theory(learner, theory)?;
    if options.cost.is_some() {
        online::heeds_costs(learner, Some(loss))?;
    }
    let mut heeded = vec!["cost", "tolerance", "epochs"];
    heeded.extend((trainer == Trainer::Eg).then_some("batch"));
    options.check(Algorithm::Batch(trainer), &heeded)?;

    let (began, allow_negative) = (Instant::now(), settings.is_on("allow-negative"));
    let sign = if allow_negative { Sign::Any } else { Sign::NonNegative };
    let objective = (loss, settings.number("c").unwrap_or(1.0), sign);
    let stopping = Stopping { tolerance: options.tolerance, epochs: options.epochs };
    let costs = options.cost.as_ref().map_or(Ok(Vec::new()), |table| table.of_data(dataset))?;
    let fit = batch::on_tableaux(dataset, &costs, objective, |problem| {
        trainer.train(problem, stopping, watcher)
    })?;
    let seconds = began.elapsed().as_secs_f64();

    let model = model_at(model, allow_negative, &fit.weights)?;
    let prediction = predict::by_learner(dataset, &*model, None, options.seed(), watcher)?;
    Ok(Trained {
        learner,
        values: fit.weights,
        objective: Some(fit.objective),
        gap: Some(fit.gap),
        notes: fit.stopped_short.into_iter().map(Note::doubt).collect(),
        ..Trained::new(model, prediction, seconds)
    })
}
