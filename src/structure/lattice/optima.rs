//! Paths under a grammar.
//!
//! Each state keeps the marks of its best way onward, and not a score. One search then serves
//! every theory, and paths with the same marks tie exactly, in whatever order they earn them.

use super::Lattice;
use super::paths::{score_at, set};
use crate::error::ensure;
use crate::harmony::Marks;
use crate::harmony::{Evaluation, Theory, Ties};
use crate::memory::{self, Carve, row, row_mut};
use crate::number::{Random, Real};
use crate::structure::Example;
use crate::{Error, Result};

/// How much less harmonic `a` is than `b`. Under a ranking, any difference is infinite.
pub(crate) fn gap(evaluation: &Evaluation<'_>, a: &[f32], b: &[f32]) -> f32 {
    if let Some(floor) = evaluation.theory.floor() {
        let terms = evaluation.values.iter().zip(a).zip(b);
        return terms.fold(0.0, |sum, ((value, a), b)| sum + value.larger(floor) * (a - b));
    }
    let (a, b) = (Marks::from(a), Marks::from(b));
    if evaluation.theory != Theory::Ot {
        return evaluation.exponential_gap(a, b);
    }
    let infinite = |(_, loses)| if loses { f32::INFINITY } else { f32::NEG_INFINITY };
    evaluation.decider(a, b).map_or(0.0, infinite)
}

/// What one search of a lattice has found.
struct Optima<'s> {
    /// For each state, the marks of a best way onward.
    onward: &'s [f32],
    /// For each arc, the harmony that is lost by taking it. A best path loses none.
    scores: &'s mut [f32],
}

impl Lattice<'_> {
    /// Writes the marks of going by an arc, and then by a best way onward.
    fn marks_by(&self, index: usize, to: u32, onward: &[f32], marks: &mut [f32]) {
        let beyond = row(onward, marks.len(), to as usize);
        for ((sum, beyond), own) in marks.iter_mut().zip(beyond).zip(self.marks.row(index).iter()) {
            *sum = own + beyond;
        }
    }

    /// Compares ways onward by their fit to the likelihoods first, and then by the grammar. Only
    /// if `graded` does an arc off the best paths keep a score.
    fn optima<'s>(
        &self,
        evaluation: &Evaluation<'_>,
        likelihoods: Option<&[f32]>,
        graded: bool,
        scratch: &mut &'s mut [u32],
    ) -> Result<Optima<'s>> {
        let width = self.marks.constraints();
        ensure(evaluation.values.len() == width, Error::BadShape)?;
        let onward = scratch.carve::<f32>(self.states.saturating_mul(width))?;
        let (scores, marks) = (scratch.carve::<f32>(self.arcs.len())?, scratch.carve(width)?);
        let fits = self.onward::<f32>(1, scratch)?;
        let fit_by = |index: usize, to: u32, fits: &[f32]| {
            likelihoods.map_or(0.0, |all| score_at(all, index)) + score_at(fits, to as usize)
        };
        onward.fill(0.0);
        for (index, arc) in self.backward() {
            let from = arc.from as usize;
            let (fit, best_fit) = (fit_by(index, arc.to, fits), score_at(fits, from));
            self.marks_by(index, arc.to, onward, marks);
            let best = row_mut(onward, width, from);
            if fit > best_fit || fit == best_fit && gap(evaluation, marks, best) <= 0.0 {
                memory::copy(marks, best);
                set(fits, from, fit);
            }
        }
        ensure(score_at(fits, 0) > f32::NEG_INFINITY, Error::NoMatch)?;
        for (index, (arc, score)) in self.arcs.iter().zip(&mut *scores).enumerate() {
            let fit = fit_by(index, arc.to, fits);
            *score = f32::NEG_INFINITY;
            if fit > f32::NEG_INFINITY && fit == score_at(fits, arc.from as usize) {
                self.marks_by(index, arc.to, onward, marks);
                let lost = gap(evaluation, marks, row(onward, width, arc.from as usize));
                ensure(!lost.is_nan(), Error::NotFinite)?;
                if graded || lost <= 0.0 {
                    *score = -lost.larger(0.0);
                }
            }
        }
        Ok(Optima { onward, scores })
    }

    /// Writes the marks of a best path that has other marks than `observed`, if there is one.
    fn other_optimum(
        &self,
        evaluation: &Evaluation<'_>,
        observed: &[f32],
        marks: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<bool> {
        let Optima { onward, scores } = self.optima(evaluation, None, false, &mut scratch)?;
        let best = |state: u32| row(onward, observed.len(), state as usize);
        memory::copy(best(0), marks);
        // Real marks that were added in another order may differ in their last bits.
        let differ = |(a, b): (&f32, &f32)| (a - b).abs() > 1e-6 * a.abs().larger(b.abs());
        if marks.iter().zip(observed).any(differ) {
            return Ok(true);
        }
        let reached = scratch.carve::<u8>(self.states)?;
        reached.fill(0);
        set(reached, 0, 1);
        for (index, (arc, &score)) in self.arcs.iter().zip(&*scores).enumerate() {
            if score == 0.0 && reached.get(arc.from as usize) == Some(&1) {
                set(reached, arc.to as usize, 1);
                self.marks_by(index, arc.to, onward, marks);
                if marks.iter().zip(best(arc.from)).any(differ) {
                    for ((mark, whole), rest) in marks.iter_mut().zip(best(0)).zip(best(arc.from)) {
                        *mark += whole - rest;
                    }
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl Example for Lattice<'_> {
    fn winner(
        &self,
        evaluation: &Evaluation<'_>,
        likelihoods: Option<&[f32]>,
        random: Option<&mut Random>,
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let graded = random.is_some() && evaluation.theory.is_maxent();
        let Optima { scores, .. } = self.optima(evaluation, likelihoods, graded, &mut scratch)?;
        match random {
            Some(random) => self.sample(scores, random, output, scratch),
            None => self.best_path(scores, output, scratch),
        }
    }

    fn shares(
        &self,
        evaluation: &Evaluation<'_>,
        shares: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let graded = evaluation.theory.is_maxent();
        let Optima { scores, .. } = self.optima(evaluation, None, graded, &mut scratch)?;
        self.flow(scores, shares, scratch).map(drop)
    }

    fn rival(
        &self,
        evaluation: &Evaluation<'_>,
        observed: &[u32],
        marks: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<bool> {
        let width = self.marks.constraints();
        let (own, refined) = (scratch.carve(width)?, scratch.carve::<f32>(width)?);
        self.marks(observed, own);
        if self.other_optimum(evaluation, own, marks, scratch)? {
            return Ok(true);
        }
        // A rival that wins under some order of a stratum wins with one of its members on top.
        let values = evaluation.values;
        let peers = |value: f32| values.iter().filter(|&&other| other == value).count();
        for (top, &level) in values.iter().enumerate() {
            if evaluation.ties != Ties::Open || peers(level) == 1 {
                continue;
            }
            for (constraint, (refined, &value)) in refined.iter_mut().zip(values).enumerate() {
                let below = values.iter().filter(|&&other| other < value).count();
                *refined = below as f32 + if constraint == top { 0.5 } else { 0.0 };
            }
            let refined = Evaluation::ranking(refined, Ties::Pool);
            if self.other_optimum(&refined, own, marks, scratch)?
                && evaluation.may_lose((&*own).into(), (&*marks).into())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
