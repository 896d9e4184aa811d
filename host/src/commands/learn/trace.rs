//! An online learner's first examples, one by one, for teaching.

use rankle_data::Dataset;
use rankle_learn::online::Checkpoint;
use serde::Serialize;

/// The first examples of a run.
#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    /// Each constraint's value before the first example.
    pub start: Vec<f32>,
    /// A step for each example.
    pub steps: Vec<Step>,
}

/// What a learner made of one example.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// The input.
    pub input: String,
    /// The form that the learner heard.
    pub heard: String,
    /// Whether it would have said something else.
    pub is_mistake: bool,
    /// Each constraint's value afterwards.
    pub values: Vec<f32>,
}

impl Trace {
    /// Names the datum of each of `examples`. `None` if there are none.
    pub(super) fn new(
        start: &Checkpoint,
        examples: Vec<(usize, Checkpoint)>,
        dataset: &Dataset,
    ) -> Option<Self> {
        let mut mistakes = start.mistakes;
        let step = |(datum, after): (usize, Checkpoint)| {
            let parse = dataset.data[datum].parses[0];
            Step {
                input: dataset.tableaux[parse.tableau].input.clone(),
                heard: dataset.candidate(parse).heard().into(),
                is_mistake: std::mem::replace(&mut mistakes, after.mistakes) < after.mistakes,
                values: after.values,
            }
        };
        let steps = Vec::from_iter(examples.into_iter().map(step));
        (!steps.is_empty()).then(|| Self { start: start.values.clone(), steps })
    }
}
