//! Training the parser. No learner knows that its outputs are trees.

use super::parser::{Sentence, WEIGHTS};
use super::treebank;
use rankle::learn::linear::{Eg, Mira, PassiveAggressive, Perceptron, Sga, Subgradient};
use rankle::learn::{Method, Observation, Value};
use rankle::structure::{Loss, Structure};
use rankle::{Evidence, Learner, Random, Result, Start};

const EPOCHS: usize = 3;

type Treebank = [(Sentence, Vec<u32>)];

/// Trains on `known`, and returns the share of the spans of `new` that it then finds.
fn accuracy<M: Method>(mut method: M, known: &Treebank, new: &Treebank) -> Result<f32> {
    method.set("allow-negative", Value::Number(1.0))?;
    let words = vec![0; method.layout(WEIGHTS).words()];
    let mut learner = Learner::new(method, Start::flat(WEIGHTS), words)?;
    let needs =
        known.iter().chain(new).map(|(sentence, _)| learner.scratch_words(sentence.shape()));
    let mut scratch = vec![0; needs.max().unwrap_or(0)];
    for _ in 0..EPOCHS {
        for ((sentence, tree), number) in known.iter().zip(0..) {
            let observation = Observation { number: Some(number), ..Evidence::Output(tree).into() };
            learner.observe(sentence, observation, &mut scratch)?;
        }
    }
    let (mut found, mut spans) = (0, 0);
    for (sentence, tree) in new {
        let mut parse = vec![0; tree.len()];
        learner.predict(sentence, &mut parse, &mut scratch)?;
        found += parse.iter().filter(|span| tree.contains(span)).count();
        spans += tree.len();
    }
    Ok(found as f32 / spans as f32)
}

/// Each learner, and its accuracy after training on this many sentences.
pub fn with_each_learner(examples: u32) -> Result<Vec<(&'static str, f32)>> {
    let random = &mut Random::new(1);
    let all: Vec<_> = (0..2 * examples).map(|_| treebank::sentence(random)).collect();
    let (known, new) = all.split_at(examples as usize);
    let capacity = known.iter().map(|(sentence, _)| sentence.shape().parts as u32).sum();
    let descent = |loss| Subgradient { loss, examples: examples as f32, ..Subgradient::DEFAULT };
    let dual = |loss| Eg { loss, examples, capacity, ..Eg::DEFAULT };
    Ok(vec![
        ("perceptron", accuracy(Perceptron::DEFAULT, known, new)?),
        ("pa", accuracy(PassiveAggressive::PA, known, new)?),
        ("pa1", accuracy(PassiveAggressive::PA1, known, new)?),
        ("pa2", accuracy(PassiveAggressive::PA2, known, new)?),
        ("mira", accuracy(Mira::DEFAULT, known, new)?),
        ("sga", accuracy(Sga::DEFAULT, known, new)?),
        ("subgradient, margin", accuracy(descent(Loss::Margin), known, new)?),
        ("subgradient, slack", accuracy(descent(Loss::Slack), known, new)?),
        ("subgradient, log", accuracy(descent(Loss::Log), known, new)?),
        ("eg, margin", accuracy(dual(Loss::Margin), known, new)?),
        ("eg, log", accuracy(dual(Loss::Log), known, new)?),
    ])
}
