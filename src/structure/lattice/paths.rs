//! Path searches under arc scores. Each visits the arcs from last to first, which is a reverse
//! topological order. `onward[state]` is the score from that state to the end.

use super::{Arc, Lattice};
use crate::error::ensure;
use crate::memory::{Assured, Carve, row, row_mut, set};
use crate::number::{Random, Real};
use crate::structure::sum_over;
use crate::{Error, Result};

/// The score at `index`, or minus infinity if that is out of range.
#[inline(always)]
pub(super) fn score_at<R: Real>(scores: &[R], index: usize) -> R {
    scores.get(index).copied().unwrap_or(-R::INFINITY)
}

/// The score from state 0 to the end. It fails if there is no path, or if the score overflows.
fn start_score<R: Real>(onward: &[R]) -> Result<R> {
    let score = score_at(onward, 0);
    ensure(score != -R::INFINITY, Error::NoMatch)?;
    ensure(score.is_finite(), Error::NotFinite)?;
    Ok(score)
}

impl Lattice<'_> {
    /// Each arc with its index, from the last to the first.
    #[inline]
    pub(super) fn backward(&self) -> impl Iterator<Item = (usize, &Arc)> {
        self.arcs.iter().enumerate().rev()
    }

    /// Takes a row of `width` scores for each state from `scratch`: minus infinity, except for a 0
    /// at the start of the final state's row.
    pub(super) fn onward<'s, R: Real>(
        &self,
        width: usize,
        scratch: &mut &'s mut [u32],
    ) -> Result<&'s mut [R]> {
        let onward = scratch.carve(self.states.saturating_mul(width))?;
        onward.fill(-R::INFINITY);
        set(row_mut(onward, width, self.states - 1), 0, R::ZERO);
        Ok(onward)
    }

    fn check_scores<R: Real>(&self, scores: &[R]) -> Result<()> {
        ensure(scores.len() == self.arcs.len(), Error::BadShape)?;
        ensure(scores.iter().all(|&score| score < R::INFINITY), Error::NotFinite)
    }

    /// Writes the path that leaves each state by the arc that `choose` names.
    pub(super) fn follow(
        &self,
        output: &mut [u32],
        mut choose: impl FnMut(usize) -> Option<u32>,
    ) -> Result<usize> {
        let (mut state, mut len) = (0, 0);
        while state != self.states - 1 {
            let arc = choose(state).ok_or(Error::NoMatch)?;
            *output.get_mut(len).ok_or(Error::ShortBuffer)? = arc;
            (state, len) =
                (self.arcs.get(arc as usize).ok_or(Error::NoMatch)?.to as usize, len + 1);
        }
        Ok(len)
    }

    /// Viterbi's algorithm.
    pub(super) fn best_path<R: Real>(
        &self,
        scores: &[R],
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        self.check_scores(scores)?;
        let (onward, chosen) = (self.onward::<R>(1, &mut scratch)?, scratch.carve(self.states)?);
        for (index, arc) in self.backward() {
            let score = score_at(scores, index) + score_at(onward, arc.to as usize);
            if score >= score_at(onward, arc.from as usize) {
                set(onward, arc.from as usize, score);
                set(chosen, arc.from as usize, index as u32);
            }
        }
        start_score(onward)?;
        self.follow(output, |state| chosen.get(state).copied())
    }

    /// The k best paths. Each state keeps its k best paths to the end, each stored as its first arc
    /// and the rank of its continuation in the state that this arc enters.
    pub(super) fn k_best_paths<R: Real>(
        &self,
        scores: &[R],
        outputs: &mut [u32],
        lengths: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        self.check_scores(scores)?;
        let k = lengths.len();
        ensure(outputs.len() >= k.saturating_mul(self.longest), Error::ShortBuffer)?;
        let onward = self.onward::<R>(k, &mut scratch)?;
        let ways = scratch.carve::<[u32; 2]>(onward.len())?;
        let used = scratch.carve::<u32>(self.arcs.len())?;
        used.fill(0);
        let mut end = self.arcs.len();
        while let Some(last) = self.arcs.get(end.wrapping_sub(1)) {
            let leaving = self.arcs.iter().take(end).rev().take_while(|arc| arc.from == last.from);
            let start = end - leaving.count();
            for place in 0..k {
                let mut best = (-R::INFINITY, [0; 2]);
                for (index, (arc, &next)) in
                    self.arcs.iter().zip(&*used).enumerate().take(end).skip(start)
                {
                    let beyond = score_at(row(onward, k, arc.to as usize), next as usize);
                    if score_at(scores, index) + beyond > best.0 {
                        best = (score_at(scores, index) + beyond, [index as u32, next]);
                    }
                }
                let (score, [arc, next]) = best;
                if score == -R::INFINITY {
                    break;
                }
                set(row_mut(onward, k, last.from as usize), place, score);
                set(row_mut(ways, k, last.from as usize), place, [arc, next]);
                set(used, arc as usize, next + 1);
            }
            end = start;
        }
        if k > 0 {
            start_score(onward)?;
        }
        let found = row(onward, k, 0).iter().take_while(|score| score.is_finite()).count();
        for (rank, length) in lengths.iter_mut().enumerate().take(found) {
            let mut place = rank;
            *length = self.follow(row_mut(outputs, self.longest, rank), |state| {
                let &[arc, next] = row(ways, k, state).get(place)?;
                place = next as usize;
                Some(arc)
            })? as u32;
        }
        Ok(found)
    }

    /// The backward pass: writes P(arc | its source state), where P(path) ∝ exp(score), and returns
    /// the log partition function.
    fn transition_probabilities<R: Real>(
        &self,
        scores: &[R],
        shares: &mut [R],
        mut scratch: &mut [u32],
    ) -> Result<R> {
        self.check_scores(scores)?;
        ensure(shares.len() == scores.len(), Error::BadShape)?;
        let (onward, mut end) = (self.onward::<R>(1, &mut scratch)?, self.arcs.len());
        while let Some(last) = self.arcs.get(end.wrapping_sub(1)) {
            let (mut start, mut top) = (end, -R::INFINITY);
            let arcs = self.arcs.iter().zip(scores).zip(&mut *shares).take(end).rev();
            for ((arc, &score), share) in arcs.take_while(|((arc, _), _)| arc.from == last.from) {
                *share = score + score_at(onward, arc.to as usize);
                (start, top) = (start - 1, top.larger(*share));
            }
            let shares = shares.get_mut(start..end).assured();
            if top > -R::INFINITY {
                shares.iter_mut().for_each(|share| *share = (*share - top).exp());
                let sum = shares.iter().fold(R::ZERO, |sum, &share| sum + share);
                let scale = R::ONE / sum;
                shares.iter_mut().for_each(|share| *share *= scale);
                set(onward, last.from as usize, top + sum.ln());
            } else {
                shares.fill(R::ZERO);
            }
            end = start;
        }
        start_score(onward)
    }

    /// The forward-backward algorithm: writes P(arc) = P(its source state) × P(arc | source state),
    /// and returns the log partition function.
    pub(super) fn marginals<R: Real>(
        &self,
        scores: &[R],
        amounts: &mut [R],
        mut scratch: &mut [u32],
    ) -> Result<R> {
        if self.is_sausage() {
            return self.sausage_marginals(scores, amounts, scratch);
        }
        let log_mass = self.transition_probabilities(scores, amounts, scratch)?;
        let arriving = scratch.carve::<R>(self.states)?;
        arriving.fill(R::ZERO);
        set(arriving, 0, R::ONE);
        for (arc, amount) in self.arcs.iter().zip(amounts) {
            *amount *= score_at(arriving, arc.from as usize);
            set(arriving, arc.to as usize, score_at(arriving, arc.to as usize) + *amount);
        }
        Ok(log_mass)
    }

    /// Whether this is a confusion network ("sausage"): every path visits every state, so the
    /// choices at different states are independent.
    fn is_sausage(&self) -> bool {
        let are_steps =
            self.arcs.iter().fold(true, |all, arc| all & (arc.to.wrapping_sub(arc.from) == 1));
        are_steps && self.states == self.longest.wrapping_add(1)
    }

    /// [`Lattice::marginals`] in a sausage: a softmax for each state, with all exponentials in one loop.
    fn sausage_marginals<R: Real>(
        &self,
        scores: &[R],
        amounts: &mut [R],
        mut scratch: &mut [u32],
    ) -> Result<R> {
        self.check_scores(scores)?;
        ensure(amounts.len() == scores.len(), Error::BadShape)?;
        let counts = scratch.carve::<u32>(self.longest)?;
        let (mut first, mut log_mass) = (0, R::ZERO);
        for (state, count) in (0..).zip(&mut *counts) {
            let (mut top, leaving) = (-R::INFINITY, self.arcs.iter().zip(scores).skip(first));
            let len = leaving
                .take_while(|(arc, _)| arc.from == state)
                .map(|(_, &score)| top = top.larger(score))
                .count();
            let own = amounts.iter_mut().zip(scores).skip(first).take(len);
            own.for_each(|(amount, &score)| *amount = score - top);
            (*count, first, log_mass) = (len as u32, first + len, log_mass + top);
        }
        start_score(&[log_mass])?;
        amounts.iter_mut().for_each(|amount| *amount = amount.exp());
        let mut rest = amounts;
        for &count in &*counts {
            let shares = rest.split_off_mut(..count as usize).assured();
            let sum = shares.iter().fold(R::ZERO, |sum, &share| sum + share);
            let scale = R::ONE / sum;
            shares.iter_mut().for_each(|share| *share *= scale);
            log_mass += sum.ln();
        }
        Ok(log_mass)
    }

    /// Draws a path with a chance proportional to the exponential of its score.
    pub(super) fn sample(
        &self,
        scores: &[f32],
        random: &mut Random,
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let chosen = scratch.carve(self.states)?;
        self.check_scores(scores)?;
        let onward = self.onward::<f32>(1, &mut scratch)?;
        // Weighted reservoir sampling: an arc replaces its state's chosen arc with probability (its
        // mass) / (the mass of that state's arcs so far).
        for (index, arc) in self.backward() {
            let new = score_at(scores, index) + score_at(onward, arc.to as usize);
            if new > f32::NEG_INFINITY {
                let old = score_at(onward, arc.from as usize);
                let top = new.larger(old);
                let mass = Real::exp(new - top);
                let sum = mass + Real::exp(old - top);
                set(onward, arc.from as usize, top + Real::ln(sum));
                if mass / sum >= 1.0 || random.uniform() < mass / sum {
                    set(chosen, arc.from as usize, index as u32);
                }
            }
        }
        start_score(onward)?;
        self.follow(output, |state| chosen.get(state).copied())
    }

    /// The path with the largest slack-rescaled loss: Viterbi's algorithm for each total cost.
    pub(super) fn slack_best_path<R: Real>(
        &self,
        scores: &[R],
        costs: &[R],
        gold: &[u32],
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        self.check_scores(scores)?;
        ensure(costs.iter().all(|&cost| cost == R::ZERO || cost == R::ONE), Error::Unsupported)?;
        let cost_of = |arc: usize| usize::from(score_at(costs, arc) == R::ONE);
        let width = self.longest + 1;
        let onward = self.onward::<R>(width, &mut scratch)?;
        let chosen = scratch.carve::<u32>(onward.len())?;
        for (index, arc) in self.backward() {
            let (from, to) = (arc.from as usize, arc.to as usize);
            for (rest, cost) in (cost_of(index)..width).enumerate() {
                let score = score_at(scores, index) + score_at(row(onward, width, to), rest);
                if score >= score_at(row(onward, width, from), cost) {
                    set(row_mut(onward, width, from), cost, score);
                    set(row_mut(chosen, width, from), cost, index as u32);
                }
            }
        }
        let (gold_score, gold_cost) = (sum_over(gold, scores), sum_over(gold, costs));
        let (mut worst, mut largest) = (None, R::ZERO);
        for (cost, &score) in row(onward, width, 0).iter().enumerate() {
            let loss = (R::from(cost as f32) - gold_cost) * (R::ONE + (score - gold_score));
            if score.is_finite() && loss > largest {
                (worst, largest) = (Some(cost), loss);
            }
        }
        let mut gold = gold.iter().copied();
        self.follow(output, |state| {
            let Some(left) = &mut worst else { return gold.next() };
            let arc = *row(chosen, width, state).get(*left)?;
            *left = left.checked_sub(cost_of(arc as usize))?;
            Some(arc)
        })
    }
}
