//! The fast path for counting: many noisy utterances at once, one in each lane of a vector.
//!
//! A small tableau has too few candidates to fill a vector, but it has as many utterances as one
//! likes. A ranking takes part as the weights that choose as it does.

use super::Tableau;
use crate::harmony::{Evaluation, Theory};
use crate::memory::{self, Carve};
use crate::number::vector::{self, LANES};
use crate::number::{Random, Real};
use core::array::from_fn;

type Lanes = [f32; LANES];

/// A grammar and a tableau, laid out for [`LANES`] utterances at a time.
pub(super) struct Batch<'s> {
    noise: f32,
    weighing: Weighing,
    /// The value of each constraint that varies.
    values: &'s [f32],
    /// For each candidate, its marks on those constraints beyond the fewest.
    marks: &'s [f32],
    drawn: &'s mut [Lanes],
    weights: &'s mut [Lanes],
}

#[derive(Clone, Copy)]
enum Weighing {
    Floor(f32),
    /// A constraint weighs this number to the power of how many it dominates.
    Powers(f32),
}

impl<'s> Batch<'s> {
    pub(super) const fn words(constraints: usize, candidates: usize) -> usize {
        constraints.saturating_mul(candidates.saturating_add(1 + 2 * LANES))
    }

    /// A batch, if the grammar is of a kind that it can speak exactly and there is room for it.
    pub(super) fn new(
        tableau: &Tableau<'_>,
        varying: &[u32],
        grammar: &Evaluation<'_>,
        noise: f32,
        scratch: &mut &'s mut [u32],
    ) -> Option<Self> {
        if noise == 0.0 || grammar.theory.is_maxent() || varying.is_empty() {
            return None;
        }
        let (values, marks) = (
            scratch.carve(varying.len()).ok()?,
            scratch.carve(varying.len() * tableau.candidates).ok()?,
        );
        for (column, (value, &constraint)) in values.iter_mut().zip(varying).enumerate() {
            *value = *grammar.values.get(constraint as usize)?;
            let fewest = tableau.fewest(constraint as usize);
            for (candidate, mark) in tableau.column(constraint as usize).enumerate() {
                *marks.get_mut(candidate * varying.len() + column)? = mark - fewest;
            }
        }
        let weighing = match (grammar.theory, tableau.marks) {
            (Theory::Ot, super::Marks::Counts(_)) => {
                let base = marks.iter().copied().fold(0.0, f32::larger) + 1.0;
                let exact = varying.iter().fold(1.0, |power, _| power * base)
                    <= (1 << f32::MANTISSA_DIGITS) as f32;
                exact.then_some(Weighing::Powers(base))?
            }
            (theory, _) => Weighing::Floor(theory.floor()?),
        };
        let (drawn, weights) =
            (scratch.carve(varying.len()).ok()?, scratch.carve(varying.len()).ok()?);
        Some(Self { noise, weighing, values, marks, drawn, weights })
    }

    /// The winners of the next [`LANES`] utterances, just as if they were spoken one by one.
    ///
    /// A tie takes a random draw, which shifts all later noise. So if there is one, this gives
    /// nothing and leaves `random` as it was.
    #[inline(always)]
    pub(super) fn speak(&mut self, random: &mut Random) -> Option<[u32; LANES]> {
        let mut ahead = random.clone();
        for lane in 0..LANES {
            for (drawn, value) in self.drawn.iter_mut().zip(self.values) {
                drawn[lane] = value + self.noise * ahead.normal();
            }
        }
        for (own, (weights, drawn)) in self.weights.iter_mut().zip(&*self.drawn).enumerate() {
            match self.weighing {
                Weighing::Floor(floor) => *weights = from_fn(|lane| drawn[lane].larger(floor)),
                Weighing::Powers(base) => {
                    let (mut powers, drawn) = ([1.0; LANES], *drawn);
                    let (earlier, later) = self.drawn.split_at_checked(own)?;
                    // Of two equal values, the earlier dominates.
                    for theirs in earlier {
                        powers = raised(powers, base, |lane| drawn[lane] > theirs[lane]);
                    }
                    for theirs in later.get(1..)? {
                        powers = raised(powers, base, |lane| drawn[lane] >= theirs[lane]);
                    }
                    *weights = powers;
                }
            }
        }

        // `second` is the best score but for the winner's, and `sum` is finite only if all are.
        let [mut best, mut second] = [[f32::NEG_INFINITY; LANES]; 2];
        let (mut sum, mut winners) = ([0.0f32; LANES], [0; LANES]);
        for candidate in 0..self.marks.len().checked_div(self.values.len())? {
            let mut scores = [0.0f32; LANES];
            for (weights, mark) in
                self.weights.iter().zip(memory::row(self.marks, self.values.len(), candidate))
            {
                scores = from_fn(|lane| scores[lane] - weights[lane] * mark);
                vector::keep_lanes();
            }
            winners =
                from_fn(
                    |lane| if scores[lane] > best[lane] { candidate as u32 } else { winners[lane] },
                );
            second = from_fn(|lane| {
                second[lane].larger(if scores[lane] > best[lane] {
                    best[lane]
                } else {
                    scores[lane]
                })
            });
            best = from_fn(|lane| best[lane].larger(scores[lane]));
            sum = from_fn(|lane| sum[lane] + scores[lane]);
        }
        let clear = (0..LANES)
            .fold(true, |clear, lane| clear & (best[lane] > second[lane]) & sum[lane].is_finite());
        clear.then(|| {
            *random = ahead;
            winners
        })
    }
}

/// The powers, times `base` in each lane in which the constraint `dominates`.
#[inline(always)]
fn raised(powers: Lanes, base: f32, dominates: impl Fn(usize) -> bool) -> Lanes {
    vector::keep_lanes();
    from_fn(|lane| powers[lane] * core::hint::select_unpredictable(dominates(lane), base, 1.0))
}
