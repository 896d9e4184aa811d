//! Learning from outputs alone, where the input of each form has to be recovered.

use super::{Algorithm, Plan, Start, Trained, online};
use rankle_data::{Dataset, Note, Result, Watcher};
use rankle_learn::analysis::ranking::Faithfulness;
use rankle_learn::online::{Run, outputs};
use rankle_learn::predict;

/// Trains on data that lack their inputs. A batch trainer sums over all the possible inputs of a form.
/// An online learner recovers one, and each datum of `dataset` keeps the input last recovered for it.
pub(super) fn train(dataset: &mut Dataset, plan: &Plan, watcher: Watcher<'_>) -> Result<Trained> {
    let (mut plan, mut notes) = (plan.clone(), Vec::new());
    let is_new = plan.model().is_none();
    if plan.learner.is_none() && is_new && plan.settings.names().count() == 0 {
        notes.push(Note::remark("learning with mrcd, since only outputs are given"));
        plan.learner = Some(Algorithm::Online("mrcd"));
    }
    let name = match (is_new || plan.learner.is_some()).then(|| plan.choose(dataset)) {
        Some((Algorithm::Online(name), reason)) => {
            notes.extend(reason);
            is_new.then_some(name)
        }
        Some(_) => return super::train(dataset, &plan, watcher),
        None => None,
    };
    if let Start::Usual = plan.start {
        let Faithfulness(faithful) = Faithfulness::by_name(dataset);
        let theory = online::make(name, dataset, &plan)?.0.about().theory;
        let start = outputs::start(&faithful, theory);
        plan.start = Start::Values(start.into_iter().map(f64::from).collect());
        let names = dataset.names().into_iter().zip(faithful);
        let low: Vec<&str> = names.filter_map(|(name, low)| low.then_some(name)).collect();
        notes.push(match low.is_empty() {
            true => Note::doubt(
                "no constraint is named like one of faithfulness; start those low with <option:values>",
            ),
            false => Note::remark(format!(
                "the inputs are recovered, starting with faithfulness low: {}",
                low.join(", ")
            )),
        });
    }
    let (mut learner, changes) = online::make(name, dataset, &plan)?;
    let about = learner.about();
    online::allow(about.name, &plan, &[])?;
    let (order, stopwatch) = (
        online::order(about.facts.convergence, dataset, &plan, online::FEW_DRAWS),
        watcher.stopwatch(),
    );
    let training = outputs::train(
        &mut *learner,
        dataset,
        Run { order, traced: plan.trace.unwrap_or(0), watcher },
    )?;
    let seconds = stopwatch.seconds();
    let prediction = predict::by_learner(dataset, &*learner, None, plan.seed(), watcher)?;
    let trained = Trained::new(learner, prediction, seconds).with_training(training, dataset);
    Ok(trained.with_notes(notes.into_iter().chain(changes)))
}
