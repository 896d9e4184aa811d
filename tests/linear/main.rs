//! The learners of weights, against closed forms, plain dense versions and enumeration.

#[path = "../../examples/cky"]
mod cky {
    pub mod parser;
    pub mod train;
    pub mod treebank;
}
mod bayes;
mod decoders;
mod optima;
mod settling;
mod updates;
mod use_cases;

use rankle::learn::linear::{Mira, PassiveAggressive, Perceptron, Sga, Subgradient};
use rankle::learn::{Method, Observation, Value};
use rankle::structure::{DenseList, Example, Loss};
use rankle::{Evidence, Learner, Outcome, Random, Start};

type Owned<M> = Learner<M, Vec<u32>>;

fn begin<M: Method>(method: M, start: Start<'_>) -> Owned<M> {
    Learner::new(method, start, vec![0; method.layout(start.constraints()).words()]).unwrap()
}

fn with<M: Method>(mut method: M, setting: &str, number: f64) -> M {
    method.set(setting, Value::Number(number)).unwrap();
    method
}

fn signed<M: Method>(method: M) -> M {
    with(method, "allow-negative", 1.0)
}

/// Just as much scratch as the learner asks for, full of NaN.
fn scratch<M: Method>(learner: &Owned<M>, example: &impl Example) -> Vec<u32> {
    vec![u32::MAX; learner.scratch_words(example.shape())]
}

fn teach<'a, M: Method>(
    learner: &mut Owned<M>,
    example: &impl Example,
    heard: impl Into<Observation<'a>>,
) -> Outcome {
    learner.observe(example, heard, &mut scratch(learner, example)).unwrap()
}

fn predict<M: Method>(learner: &Owned<M>, list: &impl Example) -> u32 {
    let mut output = [0];
    learner.predict(list, &mut output, &mut scratch(learner, list)).unwrap();
    output[0]
}

fn values<M: Method>(learner: &Owned<M>) -> Vec<f32> {
    let mut values = vec![0.0; learner.constraints()];
    learner.values(&mut values).unwrap();
    values
}

fn normals(random: &mut Random, count: usize) -> Vec<f32> {
    (0..count).map(|_| random.normal()).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

const WIDTH: usize = 4;
const CANDIDATES: usize = 5;

/// A random dense list, and the candidate that was heard.
struct Case {
    cells: Vec<f32>,
    gold: usize,
}

impl Case {
    fn random(random: &mut Random) -> Self {
        Self { cells: normals(random, WIDTH * CANDIDATES), gold: random.below(CANDIDATES) }
    }

    /// One whose gold is the best under `weights`.
    fn spoken(random: &mut Random, weights: &[f32]) -> Self {
        let case = Self::random(random);
        Self { gold: highest(|candidate| dot(case.row(candidate), weights)), ..case }
    }

    fn list(&self) -> DenseList<'_> {
        DenseList::new(WIDTH, &self.cells).unwrap()
    }

    fn heard(&self) -> Evidence<'static> {
        Evidence::Candidate(self.gold as u32)
    }

    fn row(&self, candidate: usize) -> &[f32] {
        &self.cells[candidate * WIDTH..][..WIDTH]
    }

    /// The gold's features less those of `rival`.
    fn difference(&self, rival: usize) -> Vec<f32> {
        self.row(self.gold).iter().zip(self.row(rival)).map(|(a, b)| a - b).collect()
    }

    /// The cost of `rival` less the gold's margin over it.
    fn violation(&self, weights: &[f32], rival: usize) -> f32 {
        f32::from(rival != self.gold) - dot(weights, &self.difference(rival))
    }
}

fn highest(value: impl Fn(usize) -> f32) -> usize {
    (0..CANDIDATES).max_by(|&a, &b| value(a).total_cmp(&value(b))).unwrap()
}

/// Calls a generic function with each learner that takes a stream of examples.
macro_rules! each_streaming {
    ($test:ident) => {
        $test(Perceptron::DEFAULT);
        $test(Sga::DEFAULT);
        $test(Sga { rate: 0.1, ..Sga::DEFAULT });
        $test(Mira::DEFAULT);
        PassiveAggressive::DEFAULTS.iter().copied().for_each($test);
        for loss in [Loss::Margin, Loss::Slack, Loss::Log] {
            $test(Subgradient { loss, ..Subgradient::DEFAULT });
        }
    };
}
use each_streaming;
