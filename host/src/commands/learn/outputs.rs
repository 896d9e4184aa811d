//! Learning from outputs alone, where the input of each form has to be recovered.

use super::{Algorithm, Options, Start, Trained, online};
use crate::analysis::ranking::Faithfulness;
use crate::online::Run;
use crate::online::outputs;
use crate::{Dataset, Note, Result, Watcher, predict};
use std::time::Instant;

/// Trains on data that lack their inputs. A batch trainer weighs all the inputs of a form. An online
/// learner picks one, and the data of `dataset` are left with its last picks.
pub(super) fn train(
    dataset: &mut Dataset,
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Trained> {
    let (mut options, mut notes) = (options.clone(), Vec::new());
    let is_new = options.model().is_none();
    if options.learner.is_none() && is_new && options.settings.names().count() == 0 {
        notes.push(Note::remark("learning with mrcd, since only outputs are given"));
        options.learner = Some(Algorithm::Online("mrcd"));
    }
    let name = match (is_new || options.learner.is_some()).then(|| options.choose(dataset)) {
        Some((Algorithm::Online(name), reason)) => {
            notes.extend(reason);
            is_new.then_some(name)
        }
        Some(_) => return super::train(dataset, &options, watcher),
        None => None,
    };
    if let Start::Usual = options.start {
        let Faithfulness(faithful) = Faithfulness::by_name(dataset);
        let theory = online::make(name, dataset, &options)?.0.about().theory;
        let start = outputs::start(&faithful, theory);
        options.start = Start::Values(start.into_iter().map(f64::from).collect());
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
    let (mut learner, changes) = online::make(name, dataset, &options)?;
    let name = learner.about().name;
    online::allow(name, &options, &[])?;
    let (order, began) =
        (online::order(name, dataset, &options, online::FEW_DRAWS), Instant::now());
    let training = outputs::train(&mut *learner, dataset, Run { order, watcher })?;
    let seconds = began.elapsed().as_secs_f64();
    let prediction = predict::by_learner(dataset, &*learner, None, options.seed(), watcher)?;
    let trained = Trained::new(learner, prediction, seconds).by(training, dataset);
    Ok(trained.after(notes.into_iter().chain(changes)))
}
