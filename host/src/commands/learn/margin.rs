//! Batch training for the max-margin losses and the exponential loss.

use super::{Algorithm, Plan, Trained, doubts, model_at};
use rankle::Theory;
use rankle::learn::{Choice, Sign};
use rankle_data::{Dataset, Note, Result, Watcher};
use rankle_learn::batch::{self, Stopping, Trainer};
use rankle_learn::online::{self, Setting};
use rankle_learn::predict;

pub(super) fn train(
    trainer: Trainer,
    dataset: &Dataset,
    plan: &Plan,
    watcher: Watcher<'_>,
) -> Result<Trained> {
    let (learner, settings) = (trainer.name(), &plan.settings);
    let loss = trainer.loss(settings.choice("loss"))?;
    let (model, theory) =
        if loss.has_cost() { ("pa1", Theory::Hg) } else { ("sga", Theory::Maxent) };
    plan.require_theory(learner, theory)?;
    if plan.cost_table.is_some() {
        online::check_takes_costs(learner, Some(loss))?;
    }
    let mut heeded = vec!["cost", "tolerance", "epochs"];
    heeded.extend((trainer == Trainer::Eg).then_some("batch"));
    plan.check(Algorithm::Batch(trainer), &heeded)?;

    let (stopwatch, allow_negative) = (watcher.stopwatch(), settings.is_on("allow-negative"));
    let sign = if allow_negative { Sign::Any } else { Sign::NonNegative };
    let objective = (loss, settings.number("c").unwrap_or(1.0), sign);
    let stopping = Stopping { tolerance: plan.tolerance, epochs: plan.epochs };
    let costs = plan.costs(dataset)?;
    let fit = batch::on_tableaux(dataset, &costs, objective, |problem| {
        trainer.train(problem, stopping, watcher)
    })?;
    let seconds = stopwatch.seconds();

    let model = model_at(model, allow_negative, &fit.weights)?;
    let prediction = predict::by_learner(dataset, &*model, None, plan.seed(), watcher)?;
    Ok(Trained {
        learner,
        values: fit.weights,
        objective: Some(fit.objective),
        gap: Some(fit.gap),
        notes: fit.stopped_short.into_iter().map(Note::doubt).collect(),
        ..Trained::new(model, prediction, seconds)
    })
}

/// Retrains with a batch trainer if an online learner, after its default number of examples, still has
/// a wide duality gap. That happens to `eg` on very large frequencies.
pub(super) fn finish(
    trained: Trained,
    dataset: &Dataset,
    plan: &Plan,
    watcher: Watcher<'_>,
) -> Result<Trained> {
    if plan.presents_examples() || !doubts::is_unfinished(&trained) {
        return Ok(trained);
    }
    let mut batch = Plan::default();
    batch.cost_table = plan.cost_table.clone();
    batch.seed = plan.seed;
    for name in ["loss", "c", "allow-negative"] {
        let own = trained.model.setting(name).expect("a learner with a gap has these");
        batch.settings.set(name, Setting::parse(&own.to_string()));
    }
    let finished = super::train(dataset, &batch, watcher)?;
    let note =
        format!("{} stopped far from its minimum, so a batch trainer takes over", trained.learner);
    Ok(finished.with_notes([Note::remark(note)]))
}
