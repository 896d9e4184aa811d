//! The fast path: a tableau rearranged for one theory.

use super::bit_sets::BitSets;
use super::columns::Columns;
use super::{Marks, Tableau, scan};
use crate::error::ensure;
use crate::harmony::{Evaluation, Theory, Ties};
use crate::memory::{self, Assured, Carve, at};
use crate::number::{Random, Real, vector};
use crate::structure::list::pick::{self, Urn};
use crate::structure::list::put;
use crate::structure::{CandidateList, Example, count_singly};
use crate::{Error, Result};

/// A tableau with a cache that makes evaluation fast. Its results are bit-identical to those of the plain
/// [`Tableau`], to which it falls back where the cache does not apply.
#[derive(Clone, Copy, Debug)]
pub struct Prepared<'a> {
    tableau: Tableau<'a>,
    varying: &'a [u32],
    cache: Cache<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Cache<'a> {
    Ranking(BitSets<'a>),
    Weights(Columns<'a>),
    None,
}

impl<'a> Prepared<'a> {
    /// The words of memory that a tableau of this size needs.
    pub const fn words(constraints: usize, candidates: usize, theory: Theory) -> usize {
        constraints.saturating_add(match theory {
            Theory::Ot => BitSets::words(constraints, candidates),
            _ => Columns::words(constraints, candidates),
        })
    }

    /// Prepares `tableau` for `theory`, in memory that the caller lends.
    pub fn new(tableau: Tableau<'a>, theory: Theory, mut memory: &'a mut [u32]) -> Result<Self> {
        let needed = Self::words(tableau.constraints, tableau.candidates, theory);
        ensure(memory.len() >= needed, Error::ShortBuffer)?;
        let Self { varying, .. } = Self::uncached(tableau, memory.carve(tableau.constraints)?)?;
        let cache = match (theory, tableau.marks) {
            (Theory::Ot, Marks::Counts(_)) => {
                Cache::Ranking(BitSets::new(&tableau, varying, &mut memory)?)
            }
            _ if theory.floor().is_some() => {
                Cache::Weights(Columns::new(&tableau, varying, &mut memory)?)
            }
            _ => Cache::None,
        };
        Ok(Self { tableau, varying, cache })
    }

    /// Caches only the list of constraints whose marks vary, in one word of `memory` for each constraint. No
    /// other cache helps a ranking that pools the marks of a stratum.
    pub fn uncached(tableau: Tableau<'a>, mut memory: &'a mut [u32]) -> Result<Self> {
        let all = memory::indices(&mut memory, tableau.constraints)?;
        let varying = &*memory::retain(all, |constraint| tableau.varies(constraint as usize));
        Ok(Self { tableau, varying, cache: Cache::None })
    }

    #[inline(always)]
    fn gather<R: Real>(&self, values: &[R], floor: R) -> impl ExactSizeIterator<Item = R> + Clone {
        let weight = move |&constraint: &u32| at(values, constraint as usize).larger(floor);
        self.varying.iter().map(weight)
    }
}

impl CandidateList for Prepared<'_> {
    #[inline]
    fn dimension(&self) -> usize {
        self.tableau.constraints
    }

    #[inline]
    fn candidates(&self) -> usize {
        self.tableau.candidates
    }

    #[inline]
    fn each_feature(&self, candidate: usize, visit: impl FnMut(usize, f32)) {
        self.tableau.each_feature(candidate, visit);
    }

    #[inline]
    fn score_each<R: Real>(&self, weights: &[R], scores: &mut [R]) {
        match (&self.cache, self.tableau.marks) {
            // `Columns` rounds differences of real marks to `f32`, which would change the bits of
            // `f64` scores.
            (Cache::Weights(columns), marks)
                if matches!(marks, Marks::Counts(_)) || size_of::<R>() == 4 =>
            {
                vector::widest_for(
                    scores.len(),
                    #[inline(always)]
                    || columns.weigh(self.gather(weights, -R::INFINITY), scores),
                );
            }
            _ => self.tableau.score_each(weights, scores),
        }
    }
}

impl Example for Prepared<'_> {
    #[inline]
    fn tableau(&self) -> Option<Tableau<'_>> {
        Some(self.tableau)
    }

    #[inline(always)]
    fn perturb(&self, values: &[f32], noise: f32, random: &mut Random, drawn: &mut [f32]) {
        if self.varying.len() < values.len() {
            memory::copy(values, drawn);
        }
        for &constraint in self.varying {
            let constraint = constraint as usize;
            if let (Some(drawn), Some(value)) = (drawn.get_mut(constraint), values.get(constraint))
            {
                *drawn = value + noise * random.normal();
            }
        }
    }

    #[inline(always)]
    fn winner(
        &self,
        evaluation: &Evaluation<'_>,
        likelihoods: Option<&[f32]>,
        random: Option<&mut Random>,
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let total_ranking = evaluation.theory == Theory::Ot && evaluation.ties == Ties::ByIndex;
        let winner = match (&self.cache, evaluation.theory.floor(), likelihoods) {
            (Cache::Ranking(sets), _, None) if total_ranking => {
                sets.winner(self.varying, evaluation, random, scratch)?
            }
            (Cache::Weights(columns), Some(floor), _) => {
                let scores = scratch.carve(self.tableau.candidates)?;
                vector::widest_for(
                    scores.len(),
                    #[inline(always)]
                    || {
                        columns.weigh(self.gather(evaluation.values, floor), scores);
                        scan::rule_out(likelihoods, scores);
                        match random {
                            Some(random) if evaluation.theory.is_maxent() => {
                                Urn::new(scores).map(|urn| urn.draw(random))
                            }
                            random => pick::best(scores, random),
                        }
                    },
                )?
            }
            _ => return self.tableau.winner(evaluation, likelihoods, random, output, scratch),
        };
        put(winner, output)
    }

    fn count(
        &self,
        grammar: &Evaluation<'_>,
        noise: f32,
        samples: u32,
        random: &mut Random,
        counts: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        if !grammar.theory.is_maxent() || noise != 0.0 {
            return count_singly(self, grammar, noise, samples, random, counts, scratch);
        }
        // Every sample comes from the same distribution, so it is computed once.
        let scores = scratch.carve(self.tableau.candidates)?;
        self.tableau.harmonies(grammar, None, scores)?;
        let urn = Urn::new(scores)?;
        for _ in 0..samples {
            counts.get_mut(urn.draw(random)).map(|count| *count += 1).assured();
        }
        Ok(())
    }

    fn shares(
        &self,
        evaluation: &Evaluation<'_>,
        shares: &mut [f32],
        scratch: &mut [u32],
    ) -> Result<()> {
        self.tableau.shares(evaluation, shares, scratch)
    }

    #[inline]
    fn rival(
        &self,
        evaluation: &Evaluation<'_>,
        observed: &[u32],
        marks: &mut [f32],
        scratch: &mut [u32],
    ) -> Result<bool> {
        self.tableau.rival(evaluation, observed, marks, scratch)
    }

    #[inline]
    fn marks(&self, output: &[u32], marks: &mut [f32]) {
        self.tableau.marks(output, marks);
    }
}
