//! Learning from outputs alone: each form is learnt as the output of the input that is recovered.

use super::{Online, Run, Training};
use rankle::Theory;
use rankle::generate::{recover, recover_scratch_words};
use rankle::grammar::{Evaluation, Ties};
use rankle_data::dataset::{Parse, Utterance};
use rankle_data::{Dataset, Result};

/// Starting values with markedness above faithfulness. Without this bias, a learner that hears only
/// outputs learns a superset of the language (the subset problem).
pub fn start(faithful: &[bool], theory: Theory) -> Vec<f32> {
    let [markedness, faithfulness] = match theory {
        Theory::Ot => [100.0, 50.0],
        _ if theory.is_exponential() => [2.0, 0.0],
        _ => [10.0, 1.0],
    };
    faithful.iter().map(|&faithful| if faithful { faithfulness } else { markedness }).collect()
}

/// Trains `learner` on outputs alone. Then keeps, for each datum of `dataset`, only the parses from the input
/// that the trained learner recovers.
pub fn train(learner: &mut dyn Online, dataset: &mut Dataset, run: Run<'_>) -> Result<Training> {
    dataset.require_data()?;
    let (training, recovered) = recover_all(learner, dataset, run)?;
    dataset.data.iter_mut().zip(recovered).for_each(|(datum, parses)| datum.parses = parses);
    dataset.tableaux.iter_mut().for_each(|tableau| tableau.is_supposed = true);
    Ok(training)
}

fn recover_all(
    learner: &mut dyn Online,
    dataset: &Dataset,
    run: Run<'_>,
) -> Result<(Training, Vec<Vec<Parse>>)> {
    let theory = learner.about().theory;
    // `readings[datum]` has an entry for each input that can yield the datum: its parses and example.
    let readings: Vec<Vec<(&[Parse], Utterance<'_>)>> =
        Vec::from_iter(dataset.data.iter().map(|datum| {
            let each = datum.parses.chunk_by(|a, b| a.tableau == b.tableau);
            each.map(|parses| (parses, dataset.utterance(parses, theory))).collect()
        }));
    let shapes = readings.iter().flatten().map(|(_, reading)| reading.example.shape());
    let words = shapes.map(|shape| learner.scratch_words(shape).max(recover_scratch_words(shape)));
    let scratch = &mut vec![0; words.max().expect("there are data")];
    // For each form, the values under which its input was last recovered, and that input's index in
    // `readings`. It is recovered again only when the values have changed.
    let mut picks = vec![(Vec::new(), 0); readings.len()];
    let mut pick = |learner: &dyn Online, index: usize, scratch: &mut [u32]| -> Result<_> {
        let values = learner.values();
        if picks[index].0 != values {
            let evaluation = Evaluation { theory, values: &values, ties: Ties::Pool };
            let each = readings[index].iter().map(|(_, one)| (&*one.example, one.evidence()));
            let picked = recover(&evaluation, each, scratch)?;
            picks[index] = (values, picked);
        }
        Ok(&readings[index][picks[index].1])
    };
    let frequencies: Vec<f64> = dataset.data.iter().map(|datum| datum.frequency).collect();
    let training = run.each(learner, &frequencies, |learner, index| {
        let (_, reading) = pick(learner, index, scratch)?;
        let outcome = learner.observe(&*reading.example, reading.evidence().into(), scratch);
        outcome
            .map_err(|error| super::examples::explain(dataset, index, learner.about().name, error))
    })?;
    let recovered = (0..readings.len()).map(|index| {
        run.watcher.check()?;
        Ok(pick(learner, index, scratch)?.0.to_vec())
    });
    Ok((training, recovered.collect::<Result<_>>()?))
}
