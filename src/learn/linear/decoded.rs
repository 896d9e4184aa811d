//! An example once it is decoded: its gold output, and whether the weights already prefer it.

use crate::error::ensure;
use crate::learn::{Evidence, Observation, Outcome, is_list, larger};
use crate::memory::{self, Assured, Carve};
use crate::structure::{Cost, Loss, Shape, Structure, add_up, digest, same_parts, sum_over};
use crate::{Error, Result};

/// The words of scratch that a decoder of weights needs.
pub(super) const fn decoder_words(shape: Shape) -> usize {
    if is_list(shape) { 0 } else { shape.workspace }
}

/// The words of scratch that loss-augmented decoding needs, with its output.
pub(super) const fn loss_words(loss: Loss, shape: Shape) -> usize {
    let shape = Shape { workspace: decoder_words(shape), ..shape };
    loss.scratch_words::<f32>(shape).saturating_add(shape.longest)
}

/// The words of scratch for a query, or for the scores, a [`Decoded`] and `more` after them.
pub(super) const fn scratch_with(shape: Shape, more: usize) -> usize {
    let Shape { parts, longest, .. } = shape;
    let decoding = parts.saturating_add(decoder_words(shape));
    memory::total([parts, longest, longest, longest, larger(decoding, more)])
}

/// An example decoded under the latest weights, for the perceptron and the margin learners.
pub(super) struct Decoded<'a> {
    /// The output that was heard or, if the evidence is likelihoods, the result of [`interpret`].
    pub gold: &'a [u32],
    /// The output that beats the gold or ties with it, if the learner made a mistake.
    pub error: Option<&'a [u32]>,
    /// The score of each part. A candidate that is not the gold but counts as correct is masked with −∞.
    pub scores: &'a [f32],
    likelihoods: Option<&'a [f32]>,
}

/// How to treat a twin: a candidate with the same features as the gold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Twins {
    /// Exclude twins from the rivals, since no weights could separate them from the gold.
    Drop,
    /// Keep twins as rivals, since they add to the loss in the objective.
    Keep,
}

impl<'a> Decoded<'a> {
    /// Finds the gold output and the learner's best output, and records the latter in `error` if it is wrong.
    #[inline(always)]
    pub fn new<'s: 'a, S: Structure + ?Sized>(
        structure: &S,
        scores: &'a mut [f32],
        evidence: &'a Evidence<'_>,
        twins: Twins,
        scratch: &mut &'s mut [u32],
    ) -> Result<Self> {
        let likelihoods = evidence.likelihoods();
        let gold = match likelihoods {
            Some(likelihoods) => interpret(structure, scores, likelihoods, scratch)?,
            None => evidence.output().assured(),
        };
        let own = scratch.carve(structure.shape().longest)?;
        let len = structure.best(scores, own, scratch)?;
        let own = own.get_mut(..len).assured();
        if let (1, [own]) = (structure.shape().longest, &mut *own) {
            *own = break_ties(structure, scores, gold, *own, twins);
        }
        let mut decoded = Self { gold, error: None, scores, likelihoods };
        decoded.error = Some(&*own).filter(|own| decoded.is_wrong(own));
        Ok(decoded)
    }

    /// Whether `output` fits the evidence worse than the gold does.
    #[inline(always)]
    pub fn is_wrong(&self, output: &[u32]) -> bool {
        match self.likelihoods {
            Some(fit) => sum_over(output, fit) < sum_over(self.gold, fit),
            None => !same_parts(output, self.gold),
        }
    }

    /// Whether the latest weights predicted the gold.
    #[inline(always)]
    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.error.is_none())
    }

    /// By how much `rival` outscores the gold.
    #[inline(always)]
    pub fn lead(&self, rival: &[u32]) -> f32 {
        sum_over(rival, self.scores) - sum_over(self.gold, self.scores)
    }
}

/// Computes the cost of a wrong output, relative to the gold.
pub(super) struct Costs<'a> {
    /// The cost of each part, or `None` for the 0/1 cost.
    pub parts: Option<&'a [f32]>,
    of_gold: f32,
}

impl<'a> Costs<'a> {
    #[inline(always)]
    pub fn new<'s: 'a, S: Structure + ?Sized>(
        structure: &S,
        gold: &[u32],
        cost: Cost<'_>,
        scratch: &mut &'s mut [u32],
    ) -> Result<Self> {
        if matches!(cost, Cost::ZeroOne) {
            return Ok(Self { parts: None, of_gold: 0.0 });
        }
        let costs = scratch.carve(structure.shape().parts)?;
        structure.costs(gold, cost, costs)?;
        Ok(Self { of_gold: sum_over(gold, costs), parts: Some(costs) })
    }

    #[inline(always)]
    pub fn of(&self, wrong: &[u32]) -> f32 {
        self.parts.map_or(1.0, |costs| sum_over(wrong, costs) - self.of_gold)
    }
}

/// The example's weight, after checking that it is finite and not negative.
#[inline(always)]
pub(crate) fn weight_of(observation: &Observation<'_>) -> Result<f32> {
    let weight = observation.weight;
    ensure(weight.is_finite(), Error::NotFinite)?;
    ensure(weight >= 0.0, Error::BadSetting)?;
    Ok(weight)
}

/// The best output, in words taken from `scratch`.
#[inline(always)]
pub(super) fn best<'a, S: Structure + ?Sized>(
    structure: &S,
    scores: &[f32],
    scratch: &mut &'a mut [u32],
) -> Result<&'a [u32]> {
    let output = scratch.carve(structure.shape().longest)?;
    let len = structure.best(scores, output, scratch)?;
    output.get(..len).ok_or(Error::BadShape)
}

/// In a list, the other candidates whose entry in `numbers` equals that of `output`. Other
/// structures yield none.
pub(super) fn ties<S: Structure + ?Sized>(
    structure: &S,
    output: &[u32],
    numbers: &[f32],
) -> impl Iterator<Item = u32> {
    let own = sum_over(output, numbers);
    let listed = if structure.shape().longest == 1 { numbers } else { &[] };
    let tied = (0..).zip(listed).filter(move |&(other, &number)| {
        number == own && output != [other] && structure.check(&[other]).is_ok()
    });
    tied.map(|(other, _)| other)
}

/// The candidate of a list that counts as predicted: `winner` if it outscores the gold, else the
/// first that ties with the gold and is no twin, else the gold. Features are compared by hash.
fn break_ties<S: Structure + ?Sized>(
    structure: &S,
    scores: &mut [f32],
    gold: &[u32],
    winner: u32,
    twins: Twins,
) -> u32 {
    let features = |candidate: u32| {
        let mut hash = 0u64;
        structure.features(candidate as usize, &mut |index, value| {
            let seed = u64::from(digest(&[index as u32])) << 32 | u64::from(value.to_bits());
            let mixed = crate::Random::new(seed).state();
            hash =
                hash.wrapping_add(if value == 0.0 { 0 } else { mixed.wrapping_mul(mixed >> 29) });
        });
        hash
    };
    let (&[heard], own) = (gold, sum_over(gold, scores)) else { return winner };
    let mut rival = Some(winner).filter(|&winner| sum_over(&[winner], scores) > own);
    for (other, score) in (0..).zip(scores) {
        if *score == own && other != heard && structure.check(&[other]).is_ok() {
            if features(other) != features(heard) {
                rival = rival.or(Some(other));
            } else if twins == Twins::Drop {
                *score = f32::NEG_INFINITY;
            }
        }
    }
    rival.unwrap_or(heard)
}

/// Interpretive parsing: the highest-scoring output among those with the highest likelihood. In a
/// list, the others with that likelihood get the score −∞, since they are not errors.
fn interpret<'a, S: Structure + ?Sized>(
    structure: &S,
    scores: &mut [f32],
    likelihoods: &[f32],
    scratch: &mut &'a mut [u32],
) -> Result<&'a [u32]> {
    let likeliest = best(structure, likelihoods, scratch)?;
    let parse = scratch.carve::<u32>(structure.shape().longest)?;
    if parse.len() == 1 {
        memory::copy(likeliest, parse);
        for other in ties(structure, likeliest, likelihoods) {
            let better = sum_over(&[other], scores) > sum_over(parse, scores);
            let loser = if better { core::mem::replace(&mut parse[0], other) } else { other };
            if let Some(score) = scores.get_mut(loser as usize) {
                *score = f32::NEG_INFINITY;
            }
        }
        return Ok(parse);
    }
    // Decode scores + λ × likelihoods with a growing λ, until the best output has the highest
    // likelihood.
    let mut scratch = &mut **scratch;
    let tilted = scratch.carve(scores.len())?;
    add_up(scores, likelihoods, tilted);
    let mut emphasis = 1.0;
    while emphasis < 1e6 {
        let len = structure.best(tilted, parse, scratch)?;
        let fit = sum_over(parse.get(..len).assured(), likelihoods);
        if fit >= sum_over(likeliest, likelihoods) {
            return parse.get(..len).ok_or(Error::BadShape);
        }
        emphasis *= 8.0;
        tilted.iter_mut().zip(likelihoods).for_each(|(score, fit)| *score += emphasis * fit);
    }
    Ok(likeliest)
}
