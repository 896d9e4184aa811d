//! The forward-backward algorithm.

use super::sparsity::{Label, Row, combine_row, index_of};
use super::trellis::{Grid, rows_mut};
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, at, row_mut};
use crate::number::{Real, vector};
use crate::{Error, Result};

/// A representation of the mass of a set of paths, Σ exp(score), with its sum and product.
trait Semiring<R: Real> {
    const ZERO: R;
    const ONE: R;
    fn from_log(log: R) -> R;
    fn log(mass: R) -> R;
    fn to_linear(mass: R) -> R;
    fn plus(a: R, b: R) -> R;
    fn times(a: R, b: R) -> R;
    fn inverse(mass: R) -> R;
    /// Whether `total` is near enough to 1 that the forward pass need not rescale.
    fn is_well_scaled(total: R) -> bool;
    /// Whether the sum over the labels that a short row omits may be computed as (all labels) − (listed
    /// labels). The subtraction would cancel away a listed mass that is far below `unlisted`.
    fn may_subtract(listed: &[R], unlisted: R) -> bool;
}

/// Masses as plain numbers: one exponential for each part, and none in the inner loops.
struct Linear;

impl<R: Real> Semiring<R> for Linear {
    const ZERO: R = R::ZERO;
    const ONE: R = R::ONE;

    #[inline(always)]
    fn from_log(log: R) -> R {
        log.exp()
    }

    #[inline(always)]
    fn log(mass: R) -> R {
        mass.ln()
    }

    #[inline(always)]
    fn to_linear(mass: R) -> R {
        mass
    }

    #[inline(always)]
    fn plus(a: R, b: R) -> R {
        a + b
    }

    #[inline(always)]
    fn times(a: R, b: R) -> R {
        a * b
    }

    #[inline(always)]
    fn inverse(mass: R) -> R {
        R::ONE / mass
    }

    #[inline(always)]
    fn is_well_scaled(total: R) -> bool {
        let range = R::from(if size_of::<R>() == 4 { 1e3 } else { 1e30 });
        total > R::ONE / range && total < range
    }

    #[inline(always)]
    fn may_subtract(listed: &[R], unlisted: R) -> bool {
        let least = unlisted * R::from(1.0 / 64.0);
        listed.iter().fold(true, |all, &mass| all & (mass > least))
    }
}

/// Masses as logarithms: slower, but they never underflow.
struct LogSpace;

impl<R: Real> Semiring<R> for LogSpace {
    const ZERO: R = R::NEG_INFINITY;
    const ONE: R = R::ZERO;

    fn from_log(log: R) -> R {
        log
    }

    fn log(mass: R) -> R {
        mass
    }

    fn to_linear(mass: R) -> R {
        mass.exp()
    }

    fn plus(a: R, b: R) -> R {
        let (high, low) = if a > b { (a, b) } else { (b, a) };
        if low - high > R::from(-40.0) { high + (R::ONE + (low - high).exp()).ln() } else { high }
    }

    fn times(a: R, b: R) -> R {
        a + b
    }

    fn inverse(mass: R) -> R {
        -mass
    }

    fn is_well_scaled(_: R) -> bool {
        false
    }

    fn may_subtract(_: &[R], _: R) -> bool {
        false
    }
}

impl Grid<'_> {
    /// Writes the marginal (expected count) of each part, and returns the log partition function.
    pub(super) fn expect<R: Real>(
        &self,
        scores: &[R],
        amounts: &mut [R],
        scratch: &mut [u32],
    ) -> Result<R> {
        let (_, pairs) = self.split_scores(scores)?;
        // Linear masses are safe while the transition scores span less than `spread`: a path that
        // underflows at one position can regain at most that much at each adjacent transition, and
        // so stays negligible.
        let top = vector::max(pairs);
        let spread = R::from(if size_of::<R>() == 4 { 25.0 } else { 250.0 });
        if !pairs.iter().fold(true, |all, &pair| all & (top - pair < spread)) {
            return self.forward_backward::<R, LogSpace>(scores, R::ZERO, amounts, scratch);
        }
        self.unrolled(
            #[inline(always)]
            |grid| grid.forward_backward::<R, Linear>(scores, top, amounts, scratch),
        )
    }

    /// Forward-backward. The forward masses are rescaled to sum to 1 whenever they drift far from
    /// it, and at the last position.
    #[inline(always)]
    fn forward_backward<R: Real, M: Semiring<R>>(
        &self,
        scores: &[R],
        top_pair: R,
        amounts: &mut [R],
        mut scratch: &mut [u32],
    ) -> Result<R> {
        let labels = self.labels();
        // Pad to whole blocks of 8, so that the vectorised loop of exponentials has no scalar tail.
        let blocks = scratch.carve::<[R; 8]>(scores.len().div_ceil(8))?;
        blocks.last_mut().into_iter().for_each(|padded| *padded = [R::ZERO; 8]);
        let masses = blocks.as_flattened_mut().get_mut(..scores.len()).ok_or(Error::BadShape)?;
        let mut log_total = self.subtract_maxima(scores, top_pair, masses)?;
        for mass in blocks.as_flattened_mut() {
            *mass = M::from_log(*mass);
        }
        let masses = blocks.as_flattened_mut().get_mut(..scores.len()).ok_or(Error::BadShape)?;
        let (own, pairs) = self.split_mut(masses)?;
        let (forward, pair_amounts) = self.split_mut(amounts)?;

        let mut before: &[R] = &[];
        let steps = rows_mut(forward, labels).zip(rows_mut(own, labels));
        for ((now, own), after) in steps.zip((0..self.length).rev()) {
            match before.get(..labels) {
                Some(before) => self.forward_step::<R, M>(before, pairs, now),
                None => now.fill(M::ONE),
            }
            now.iter_mut().zip(&*own).for_each(|(now, &own)| *now = M::times(*now, own));
            let total = now.iter().fold(M::ZERO, |sum, &mass| M::plus(sum, mass));
            if after == 0 || !M::is_well_scaled(total) {
                ensure(total > M::ZERO, Error::NoMatch)?;
                let scale = M::inverse(total);
                now.iter_mut().for_each(|mass| *mass = M::times(*mass, scale));
                own.iter_mut().for_each(|mass| *mass = M::times(*mass, scale));
                log_total += M::log(total);
            }
            before = now;
        }
        ensure(log_total.is_finite(), Error::NotFinite)?;

        // Backward pass: row t of `own` becomes exp(state score) × β(t), and `forward` becomes the
        // marginals.
        pair_amounts.fill(R::ZERO);
        for position in (1..self.length).rev() {
            let (own, later) =
                own.split_at_mut_checked(position * labels).ok_or(Error::BadShape)?;
            let (Some(later), Some(own), Some(forward)) = (
                later.get(..labels),
                row_mut(own, labels, position - 1).get_mut(..labels),
                row_mut(forward, labels, position - 1).get_mut(..labels),
            ) else {
                return Err(Error::BadShape);
            };
            let total = if self.pairs.is_full() { M::ZERO } else { vector::sum(later) };
            for (previous, (own, forward)) in own.iter_mut().zip(forward).enumerate() {
                let backward = self.backward_step::<R, M>(
                    (previous, *forward),
                    pairs,
                    (later, total),
                    pair_amounts,
                );
                *own = M::times(*own, backward);
                *forward = M::times(*forward, backward);
            }
        }
        forward.iter_mut().for_each(|mass| *mass = M::to_linear(*mass));
        Ok(log_total)
    }

    /// One forward step: `now[label] = Σ before[previous] × pairs[previous, label]`.
    #[inline(always)]
    fn forward_step<R: Real, M: Semiring<R>>(&self, before: &[R], pairs: &[R], now: &mut [R]) {
        let (unlisted, mut to_all) = (pairs.last().copied().assured(), M::ZERO);
        now.fill(M::ZERO);
        for (previous, &from) in before.iter().enumerate() {
            let Row { entries, labels } = self.pairs.row(previous);
            let listed = pairs.get(entries.clone()).assured();
            let add = |now, pair| M::plus(now, M::times(from, pair));
            match labels {
                None => combine_row(None, listed, now, add),
                Some(_) if M::may_subtract(listed, unlisted) => {
                    to_all += from * unlisted;
                    combine_row(labels, listed, now, |now, pair| add(now, pair - unlisted));
                }
                Some(labels) => {
                    for (pair, now) in self.every_pair(entries.start, labels).zip(&mut *now) {
                        *now = add(*now, at(pairs, pair));
                    }
                }
            }
        }
        if !self.pairs.is_full() {
            now.iter_mut().for_each(|now| *now = M::plus(*now, to_all));
        }
    }

    /// One backward step: returns `β = Σ pairs[previous, label] × later[label]`, and adds the marginal of
    /// each of those transitions to `amounts`. `forward` is the forward mass α of `previous`.
    #[inline(always)]
    fn backward_step<R: Real, M: Semiring<R>>(
        &self,
        (previous, forward): (usize, R),
        pairs: &[R],
        (later, later_total): (&[R], R),
        amounts: &mut [R],
    ) -> R {
        let Row { entries, labels } = self.pairs.row(previous);
        let (listed, unlisted) = (pairs.get(entries.clone()).assured(), pairs.len() - 1);
        let mut backward = M::ZERO;
        let mut take = |pair: R, later: R, amount: Option<&mut R>| {
            let onward = M::times(pair, later);
            amount
                .into_iter()
                .for_each(|amount| *amount += M::to_linear(M::times(forward, onward)));
            backward = M::plus(backward, onward);
        };
        match labels {
            None => {
                let row = listed.iter().zip(later).zip(amounts.get_mut(entries).assured());
                row.for_each(|((&pair, &later), amount)| take(pair, later, Some(amount)));
            }
            Some(labels) if M::may_subtract(listed, at(pairs, unlisted)) => {
                let mut left = later_total;
                for ((&pair, &label), entry) in listed.iter().zip(labels).zip(entries) {
                    left -= at(later, index_of(label));
                    take(pair, at(later, index_of(label)), amounts.get_mut(entry));
                }
                take(at(pairs, unlisted), left.larger(R::ZERO), amounts.get_mut(unlisted));
            }
            Some(labels) => {
                for (pair, &later) in self.every_pair(entries.start, labels).zip(later) {
                    take(at(pairs, pair), later, amounts.get_mut(pair));
                }
            }
        }
        backward
    }

    /// For each label in turn, the index of its transition from a short row that starts at entry
    /// `first`. Labels that the row omits get the index of the shared last part.
    #[inline(always)]
    fn every_pair(&self, first: usize, labels: &[Label]) -> impl Iterator<Item = usize> {
        let mut passed = 0;
        (0..self.labels()).map(move |label| {
            let is_listed = labels.get(passed).copied().map(index_of) == Some(label);
            passed += usize::from(is_listed);
            if is_listed { first + passed - 1 } else { self.pairs.labels.len() }
        })
    }

    /// Writes each part's score minus the maximum of its position, or of all transitions, so that
    /// no exponential overflows. Returns the total that this subtracts from every path's score.
    #[inline(always)]
    fn subtract_maxima<R: Real>(&self, scores: &[R], top_pair: R, masses: &mut [R]) -> Result<R> {
        memory::copy(scores, masses);
        let (states, pairs) = self.split_mut(masses)?;
        pairs.iter_mut().for_each(|pair| *pair -= top_pair);
        let mut taken = top_pair * R::from((self.length - 1) as f32);
        for scores in rows_mut(states, self.labels()) {
            let top = vector::max(scores);
            ensure(top > -R::INFINITY, Error::NoMatch)?;
            scores.iter_mut().for_each(|score| *score -= top);
            taken += top;
        }
        Ok(taken)
    }
}
