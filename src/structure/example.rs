//! What a learner of rankings asks of its example.

use super::{Structure, tally};
use crate::harmony::{Evaluation, Theory, Ties};
use crate::memory::{Assured, Carve};
use crate::number::Random;
use crate::structure::tableau::Tableau;
use crate::{Error, Result};

/// A structure that online learners can be given.
///
/// Learners of weights need only the [`Structure`], so `impl Example for Mine {}` is enough for
/// them. The methods here serve grammars, whose outputs have marks: minus their features.
pub trait Example: Structure {
    /// The candidates one by one, for learners that look at every rival.
    fn tableau(&self) -> Option<Tableau<'_>> {
        None
    }

    /// Returns `end` such that the parts `first..end` are mutually exclusive: an output uses at most one.
    fn alternatives(&self, first: usize) -> usize {
        let shape = self.shape();
        if shape.longest == 1 { shape.parts } else { first.saturating_add(1) }
    }

    /// The features of `part` as (indices, shared value), if they are stored so. It saves a learner
    /// the indirect call for each feature that [`Structure::features`] makes.
    fn listed_features(&self, _part: usize) -> Option<(&[u16], f32)> {
        None
    }

    /// Writes `values` plus normal noise to `drawn`. It draws one normal, in index order,
    /// for each constraint whose marks vary, and copies the other values.
    fn perturb(&self, values: &[f32], noise: f32, random: &mut Random, drawn: &mut [f32]) {
        for (drawn, value) in drawn.iter_mut().zip(values) {
            *drawn = value + noise * random.normal();
        }
    }

    /// Finds the winner of an evaluation.
    ///
    /// With `random`, tied outputs have equal chances and MaxEnt samples; without it, the first of
    /// the best wins. With `likelihoods` (logarithms, one for each part) only the outputs that fit
    /// them best compete, which is interpretive parsing.
    fn winner(
        &self,
        _evaluation: &Evaluation<'_>,
        _likelihoods: Option<&[f32]>,
        _random: Option<&mut Random>,
        _output: &mut [u32],
        _scratch: &mut [u32],
    ) -> Result<usize> {
        Err(Error::Unsupported)
    }

    /// Writes the probability of each candidate, or the expected amount of each part, in one
    /// evaluation. Unless this is overridden, the first of the best outputs takes all.
    fn shares(
        &self,
        evaluation: &Evaluation<'_>,
        shares: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let shape = self.shape();
        if evaluation.theory == Theory::Maxent {
            let scores = scratch.carve(shape.parts)?;
            self.score(evaluation.values, scores);
            return self.expect(scores, shares, scratch).map(drop);
        }
        let output = scratch.carve(shape.longest)?;
        let len = self.winner(evaluation, None, None, output, scratch)?;
        shares.fill(0.0);
        tally(output.get(..len).assured(), 1.0, shares);
        Ok(())
    }

    /// Samples `samples` outputs under `grammar` with this much noise, and counts each part that
    /// they use.
    fn count(
        &self,
        grammar: &Evaluation<'_>,
        noise: f32,
        samples: u32,
        random: &mut Random,
        counts: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<()> {
        count_singly(self, grammar, noise, samples, random, counts, scratch)
    }

    /// Finds a best output whose marks differ from those of `observed`, if any does as well as
    /// `observed` or better, and writes its marks.
    fn rival(
        &self,
        _evaluation: &Evaluation<'_>,
        _observed: &[u32],
        _marks: &mut [f32],
        _scratch: &mut [u32],
    ) -> Result<bool> {
        Err(Error::Unsupported)
    }

    /// Writes the marks of `output`.
    fn marks(&self, output: &[u32], marks: &mut [f32]) {
        marks.fill(0.0);
        for &part in output {
            self.features(part as usize, &mut |constraint, value| {
                if let Some(mark) = marks.get_mut(constraint) {
                    *mark -= value;
                }
            });
        }
    }
}

/// The general [`Example::count`]: a full evaluation for each sample.
#[inline(never)]
pub(crate) fn count_singly<E: Example + ?Sized>(
    example: &E,
    grammar: &Evaluation<'_>,
    noise: f32,
    samples: u32,
    random: &mut Random,
    counts: &mut [u32],
    mut scratch: &mut [u32],
) -> Result<()> {
    let output = scratch.carve(example.shape().longest)?;
    let drawn = scratch.carve(grammar.values.len())?;
    for _ in 0..samples {
        let mut evaluation = *grammar;
        if noise > 0.0 {
            example.perturb(grammar.values, noise, random, drawn);
            evaluation = Evaluation { values: drawn, ties: Ties::ByIndex, ..evaluation };
        }
        let len = example.winner(&evaluation, None, Some(random), output, scratch)?;
        for &part in output.iter().take(len) {
            let count = counts.get_mut(part as usize).ok_or(Error::BadIndex)?;
            *count = count.saturating_add(1);
        }
    }
    Ok(())
}
