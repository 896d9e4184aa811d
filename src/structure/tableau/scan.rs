//! The plain scan: evaluating a tableau just as it is given.

use super::Tableau;
use crate::error::ensure;
use crate::harmony::{Evaluation, Theory, Ties};
use crate::memory::{self, Assured, Carve};
use crate::number::{Random, Real, vector};
use crate::structure::Example;
use crate::structure::list::pick::{self, Urn};
use crate::structure::list::put;
use crate::{Error, Result};

/// A test for whether a candidate has the highest of `likelihoods`. Without likelihoods, all pass.
#[inline(always)]
fn fitting(likelihoods: Option<&[f32]>) -> impl Fn(usize) -> bool + '_ {
    let best = likelihoods.map(|all| all.iter().copied().fold(f32::NEG_INFINITY, f32::larger));
    move |candidate| likelihoods.and_then(|all| all.get(candidate).copied()) == best
}

/// Gives the score minus infinity to each candidate that lacks the highest of `likelihoods`.
#[inline(always)]
pub(super) fn rule_out(likelihoods: Option<&[f32]>, scores: &mut [f32]) {
    let fits = fitting(likelihoods);
    for (_, score) in scores.iter_mut().enumerate().filter(|&(candidate, _)| !fits(candidate)) {
        *score = f32::NEG_INFINITY;
    }
}

impl Tableau<'_> {
    /// The best candidates under a strict ranking. Each in turn challenges the best so far.
    #[inline(never)]
    fn survivors<'s>(
        &self,
        evaluation: &Evaluation<'_>,
        likelihoods: Option<&[f32]>,
        mut scratch: &'s mut [u32],
    ) -> Result<&'s [u32]> {
        let (fits, best) = (fitting(likelihoods), scratch.carve(self.candidates)?);
        let (mut count, mut champion) = (0, 0);
        for candidate in 0..self.candidates {
            if !fits(candidate) {
                continue;
            }
            let verdict = if count == 0 {
                Some((0, true))
            } else {
                evaluation.decider(self.row(champion), self.row(candidate))
            };
            match verdict {
                Some((_, true)) => (count, champion) = (0, candidate),
                Some((_, false)) => continue,
                None => {}
            }
            *best.get_mut(count).ok_or(Error::ShortScratch)? = candidate as u32;
            count += 1;
        }
        Ok(best.get(..count).assured())
    }

    /// Writes each candidate's harmony, up to a shared constant. Candidates that lack the highest of
    /// `likelihoods` get minus infinity.
    pub(crate) fn harmonies(
        &self,
        evaluation: &Evaluation<'_>,
        likelihoods: Option<&[f32]>,
        scores: &mut [f32],
    ) -> Result<()> {
        if let Some(floor) = evaluation.theory.floor() {
            self.weigh(evaluation.values.iter().map(|value| value.larger(floor)), scores);
        } else {
            let fits = fitting(likelihoods);
            let gap = |a: usize, b: usize| evaluation.exponential_gap(self.row(a), self.row(b));
            let competing = (0..self.candidates).filter(|&candidate| fits(candidate));
            let best =
                competing.reduce(|best, next| if gap(best, next) > 0.0 { next } else { best });
            let best = best.ok_or(Error::NoMatch)?;
            for (candidate, score) in scores.iter_mut().enumerate() {
                *score = -gap(candidate, best).larger(0.0);
            }
        }
        rule_out(likelihoods, scores);
        Ok(())
    }

    /// The indices of all optimal candidates, in ascending order.
    #[inline(always)]
    fn optima<'s>(
        &self,
        evaluation: &Evaluation<'_>,
        likelihoods: Option<&[f32]>,
        scratch: &'s mut [u32],
    ) -> Result<&'s [u32]> {
        ensure(evaluation.values.len() == self.constraints, Error::BadShape)?;
        match evaluation.theory {
            Theory::Ot => self.survivors(evaluation, likelihoods, scratch),
            _ => self.most_harmonic(evaluation, likelihoods, scratch),
        }
    }

    fn most_harmonic<'s>(
        &self,
        evaluation: &Evaluation<'_>,
        likelihoods: Option<&[f32]>,
        mut scratch: &'s mut [u32],
    ) -> Result<&'s [u32]> {
        let scores = scratch.carve(self.candidates)?;
        self.harmonies(evaluation, likelihoods, scores)?;
        let best = pick::highest(scores)?;
        let all = memory::indices(&mut scratch, self.candidates)?;
        Ok(memory::retain(all, |candidate| scores.get(candidate as usize) == Some(&best)))
    }

    fn sample(
        &self,
        evaluation: &Evaluation<'_>,
        likelihoods: Option<&[f32]>,
        random: &mut Random,
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let scores = scratch.carve(self.candidates)?;
        self.harmonies(evaluation, likelihoods, scores)?;
        vector::widest_for(
            scores.len(),
            #[inline(always)]
            || Urn::new(scores).map(|urn| urn.draw(random)),
        )
    }
}

impl Example for Tableau<'_> {
    #[inline]
    fn tableau(&self) -> Option<Tableau<'_>> {
        Some(*self)
    }

    #[inline(always)]
    fn perturb(&self, values: &[f32], noise: f32, random: &mut Random, drawn: &mut [f32]) {
        for (constraint, (drawn, value)) in drawn.iter_mut().zip(values).enumerate() {
            *drawn = if self.varies(constraint) { value + noise * random.normal() } else { *value };
        }
    }

    /// Inlined, so that a caller which knows its theory links only that theory's scan.
    #[inline(always)]
    fn winner(
        &self,
        evaluation: &Evaluation<'_>,
        likelihoods: Option<&[f32]>,
        random: Option<&mut Random>,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        let winner = match random {
            Some(random) if evaluation.theory.is_maxent() => {
                self.sample(evaluation, likelihoods, random, scratch)?
            }
            random => {
                let optima = self.optima(evaluation, likelihoods, scratch)?;
                *optima.get(pick::break_tie(optima.len(), random)).ok_or(Error::NoMatch)? as usize
            }
        };
        put(winner, output)
    }

    fn shares(
        &self,
        evaluation: &Evaluation<'_>,
        shares: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        if evaluation.theory.is_maxent() {
            let scores = scratch.carve(self.candidates)?;
            self.harmonies(evaluation, None, scores)?;
            return pick::softmax(scores, shares).map(drop);
        }
        let optima = self.optima(evaluation, None, scratch)?;
        shares.fill(0.0);
        crate::structure::tally(optima, 1.0 / optima.len() as f32, shares);
        Ok(())
    }

    fn rival(
        &self,
        evaluation: &Evaluation<'_>,
        observed: &[u32],
        marks: &mut [f32],
        scratch: &mut [u32],
    ) -> Result<bool> {
        let observed = self.row(*observed.first().ok_or(Error::BadIndex)? as usize);
        let differs = |&candidate: &u32| !self.row(candidate as usize).iter().eq(observed.iter());
        let mut rival = self.optima(evaluation, None, scratch)?.iter().copied().find(differs);
        if rival.is_none() && evaluation.ties == Ties::Open {
            let threatens = |&candidate: &u32| {
                evaluation.may_lose(
                    observed
                        .iter()
                        .zip(self.row(candidate as usize).iter())
                        .map(|(own, other)| own - other),
                )
            };
            rival = (0..self.candidates as u32).find(threatens);
        }
        Ok(rival.inspect(|&rival| self.marks(&[rival], marks)).is_some())
    }

    #[inline]
    fn marks(&self, output: &[u32], marks: &mut [f32]) {
        let row = self.row(output.first().map_or(usize::MAX, |&candidate| candidate as usize));
        marks.iter_mut().zip(row.iter()).for_each(|(slot, mark)| *slot = mark);
    }
}
