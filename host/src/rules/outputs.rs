//! Learning from outputs alone: each form is learnt as the output of the input that is recovered.

use crate::dataset::{Datum, Parse};
use crate::online::{Drill, Online, Training};
use crate::{Dataset, Result};
use rankle::generate::{recover, recover_scratch_words};
use rankle::grammar::{Evaluation, Ties};
use rankle::{Evidence, Tableau, Theory};

/// Markedness above faithfulness. From any other start, a learner that hears only outputs ends up
/// allowing more than it has heard.
pub fn start(faithful: &[bool], theory: Theory) -> Vec<f32> {
    let [markedness, faithfulness] = match theory {
        Theory::Ot => [100.0, 50.0],
        _ if theory.is_exponential() => [2.0, 0.0],
        _ => [10.0, 1.0],
    };
    faithful.iter().map(|&faithful| if faithful { faithfulness } else { markedness }).collect()
}

/// A form as the output of one input.
struct Reading<'a> {
    tableau: Tableau<'a>,
    parses: &'a [Parse],
    likelihoods: Vec<f32>,
}

impl Reading<'_> {
    fn evidence(&self) -> Evidence<'_> {
        match self.parses {
            [only] => Evidence::Candidate(only.candidate as u32),
            _ => Evidence::Likelihoods(&self.likelihoods),
        }
    }
}

fn readings<'a>(dataset: &'a Dataset, datum: &'a Datum) -> Vec<Reading<'a>> {
    let reading = |parses: &'a [Parse]| {
        let tableau = dataset.tableaux[parses[0].tableau].view();
        let mut likelihoods = Vec::new();
        if parses.len() > 1 {
            likelihoods.resize(tableau.candidates(), f32::NEG_INFINITY);
            parses.iter().for_each(|parse| likelihoods[parse.candidate] = 0.0);
        }
        Reading { tableau, parses, likelihoods }
    };
    datum.parses.chunk_by(|a, b| a.tableau == b.tableau).map(reading).collect()
}

/// Trains `learner`, and returns the data again, each with the input that it finally recovers.
pub fn train(
    learner: &mut dyn Online,
    dataset: &Dataset,
    drill: Drill<'_>,
) -> Result<(Training, Vec<Datum>)> {
    dataset.require_data()?;
    let readings: Vec<_> = dataset.data.iter().map(|datum| readings(dataset, datum)).collect();
    let words = learner.scratch_words(dataset.shape()).max(recover_scratch_words(dataset.shape()));
    let scratch = &mut vec![0; words];
    // A form keeps its input for as long as the grammar stays as it is.
    let mut picks = vec![(Vec::new(), 0); readings.len()];
    let mut pick = |learner: &dyn Online,
                    index: usize,
                    scratch: &mut [u32]|
     -> Result<&Reading<'_>> {
        let values = learner.values();
        if picks[index].0 != values {
            let evaluation =
                Evaluation { theory: learner.about().theory, values: &values, ties: Ties::Pool };
            let each = readings[index].iter().map(|reading| (&reading.tableau, reading.evidence()));
            let picked = recover(&evaluation, each, scratch)?;
            picks[index] = (values, picked);
        }
        Ok(&readings[index][picks[index].1])
    };
    let frequencies: Vec<f64> = dataset.data.iter().map(|datum| datum.frequency).collect();
    let training = drill.run(learner, &frequencies, |learner, index| {
        let reading = pick(learner, index, scratch)?;
        Ok(learner.observe(&reading.tableau, reading.evidence().into(), scratch)?)
    })?;
    let recovered = dataset.data.iter().enumerate().map(|(index, datum)| {
        Ok(Datum { parses: pick(learner, index, scratch)?.parses.to_vec(), ..datum.clone() })
    });
    Ok((training, recovered.collect::<Result<_>>()?))
}
