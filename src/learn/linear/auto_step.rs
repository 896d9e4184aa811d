//! Steps that size themselves: `sga` with the plasticity `auto`.
//!
//! Each weight takes AdaGrad steps (Duchi, Hazan and Singer 2011) in units of its own feature, so
//! the scale of the marks does not matter. The steps never become so small that it stops learning,
//! and so the latest weights wander around the fit. Their mean settles at it, and is what predicts
//! (Polyak and Juditsky 1992). When a weight strays further from its mean than wandering explains,
//! the data have changed: the mean forgets its past, and the steps grow again.

use super::finite;
use super::sga::Gradient;
use crate::error::ensure;
use crate::harmony::Marks;
use crate::learn::{Evidence, Sign};
use crate::memory::{self, Assured, Carve};
use crate::number::{Real, vector};
use crate::structure::{Example, Shape};
use crate::{Error, Result};

/// A step is `GAIN / sqrt((GAIN / FIRST_STEP)² + the sum of the squared slopes)`.
const GAIN: f32 = 3.0;
const FIRST_STEP: f32 = 0.5;
const LEAST_STEP: f32 = 0.02;

/// A weight wanders with a variance of about half a step, so a squared distance of this many steps
/// from its mean is 4.5 standard deviations.
const STRAYED: f32 = 10.0;

/// How many examples a weight's mean counts after the weight has strayed.
const SHORT_COUNT: f32 = 16.0;

/// The most examples that a mean counts. Beyond that, rounding would freeze it.
const LONG_COUNT: f32 = 1e6;

/// In a mean, the n-th example counts in proportion to about n to one less than this power.
const RECENCY: f32 = 6.0;

/// The most that a weight at zero remembers of being pushed below it, in units of its feature.
const MOST_DEBT: f32 = 0.5;

/// Weights that take such steps. Beside the means, all zeros stand for a fresh start.
pub(crate) struct AutoStep<'a> {
    means: &'a mut [f32],
    /// The latest weight less its mean.
    offsets: &'a mut [f32],
    /// How far the latest weight would be below zero, were it allowed. Without this, a weight that
    /// belongs at zero would wander only upward, and its mean would be too high.
    debts: &'a mut [f32],
    /// How much the feature differs between outputs that matter: the most, of late.
    units: &'a mut [f32],
    /// The sum of the squared slopes, in those units.
    squares: &'a mut [f32],
    /// How many examples the mean counts.
    counts: &'a mut [f32],
}

/// One feature's sums over the parts of an example.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Sums {
    /// Its value in the part that is being read.
    in_part: f32,
    /// Of each part's amount times the feature.
    signed: f32,
    /// Of the amount's size times the feature to the powers 0, 1 and 2.
    moments: [f32; 3],
}

/// How many constraints of a tableau are summed at once. A microcontroller has no vectors.
const WIDTH: usize = if cfg!(target_os = "none") { 1 } else { vector::LANES };

/// Those sums of the marks of neighbouring constraints, and the totals of the amounts and their sizes.
#[derive(Default)]
struct Columns {
    signed: [f32; WIDTH],
    first: [f32; WIDTH],
    second: [f32; WIDTH],
    totals: [f32; 2],
}

impl Columns {
    #[inline(always)]
    fn add(&mut self, marks: &[u8; WIDTH], amount: f32) {
        let size = amount.abs();
        self.totals = [self.totals[0] + amount, self.totals[1] + size];
        for (lane, &mark) in marks.iter().enumerate() {
            let mark = f32::from(mark);
            self.signed[lane] += amount * mark;
            self.first[lane] += size * mark;
            self.second[lane] += size * mark * mark;
        }
    }
}

impl<'a> AutoStep<'a> {
    /// The words that it keeps beside the means.
    pub const fn words(constraints: usize) -> usize {
        constraints.saturating_mul(5)
    }

    /// The words of scratch that [`AutoStep::learn`] needs.
    pub const fn scratch_words(shape: Shape) -> usize {
        memory::words_for::<Sums>(shape.weights)
    }

    /// Takes all but the means off the front of `words`.
    pub fn carve(means: &'a mut [f32], words: &mut &'a mut [u32]) -> Result<Self> {
        let len = means.len();
        Ok(Self {
            means,
            offsets: words.carve(len)?,
            debts: words.carve(len)?,
            units: words.carve(len)?,
            squares: words.carve(len)?,
            counts: words.carve(len)?,
        })
    }

    /// Starts afresh at `weights`.
    pub fn restart(&mut self, weights: &[f32]) {
        memory::copy(weights, self.means);
        let Self { offsets, debts, units, squares, counts, .. } = self;
        [offsets, debts, units, squares, counts].into_iter().for_each(|row| row.fill(0.0));
    }

    /// The gradient at the latest weights.
    pub fn gradient<'s, E: Example + ?Sized>(
        &self,
        example: &E,
        evidence: &Evidence<'_>,
        scratch: &mut &'s mut [u32],
    ) -> Result<Gradient<'s>> {
        let scores: &mut [f32] = scratch.carve(example.shape().parts)?;
        if example.tableau().is_some() {
            // A tableau has a mark for every weight, so adding the weights up first is quicker.
            let latest: &mut [f32] = (&mut **scratch).carve(self.means.len())?;
            for (latest, (mean, offset)) in
                latest.iter_mut().zip(self.means.iter().zip(&*self.offsets))
            {
                *latest = mean + offset;
            }
            example.score(latest, scores);
        } else {
            let offsets = (&mut **scratch).carve(scores.len())?;
            example.score(self.means, scores);
            example.score(self.offsets, offsets);
            for (score, offset) in scores.iter_mut().zip(offsets) {
                // A part that is ruled out stays so.
                *score += if score.is_finite() { *offset } else { 0.0 };
            }
        }
        Gradient::new(example, scores, evidence, scratch)
    }

    /// Steps along `gradient`, which counts `weight` times, or changes nothing.
    pub fn learn<E: Example + ?Sized>(
        &mut self,
        example: &E,
        gradient: &Gradient<'_>,
        weight: f32,
        sign: Sign,
        mut scratch: &mut [u32],
    ) -> Result<()> {
        // Only the places of the features that the example touches are written, and then read.
        let all: &mut [Sums] = scratch.carve(self.means.len())?;
        if let Some(Marks::Counts(counts)) = example.tableau().map(|tableau| tableau.cells()) {
            let totals = Sums::of_columns(counts, gradient.surplus, all);
            ensure(totals[1].is_finite(), Error::NotFinite)?;
            for (index, sums) in all.iter().enumerate().filter(|_| weight > 0.0) {
                if let Some((surplus, spread)) = sums.over_candidates(totals) {
                    self.step(index, -surplus * weight, spread, sign);
                }
            }
            return Ok(());
        }
        let parts = || gradient.surplus.iter().copied().enumerate().filter(|part| part.1 != 0.0);
        let mut each_feature = |part: usize, visit: &mut dyn FnMut(usize, &mut Sums, f32)| {
            example.features(part, &mut |index, value| {
                all.get_mut(index).into_iter().for_each(|sums| visit(index, sums, value));
            });
        };
        for (part, _) in parts() {
            each_feature(part, &mut |_, sums, _| *sums = Sums::default());
        }
        let mut size = 0.0;
        for (part, amount) in parts() {
            // A feature may come more than once in a part.
            each_feature(part, &mut |_, sums, value| sums.in_part += value);
            each_feature(part, &mut |_, sums, _| size += sums.end_part(amount));
        }
        ensure(size < 1e30, Error::NotFinite)?;

        let is_list = example.shape().longest == 1;
        let totals = parts().fold([0.0; 2], |[a, b], (_, amount)| [a + amount, b + amount.abs()]);
        for (part, _) in parts().filter(|_| weight > 0.0) {
            each_feature(part, &mut |index, sums, _| {
                let sums = core::mem::take(sums);
                let found = if is_list { sums.over_candidates(totals) } else { sums.over_parts() };
                if let Some((surplus, spread)) = found {
                    self.step(index, -surplus * weight, spread, sign);
                }
            });
        }
        Ok(())
    }

    /// Moves one weight up its `slope`. In this example, outputs differ by `spread` in its feature.
    fn step(&mut self, index: usize, slope: f32, spread: f32, sign: Sign) -> Option<()> {
        let (mean, offset) = (self.means.get_mut(index)?, self.offsets.get_mut(index)?);
        let (debt, unit) = (self.debts.get_mut(index)?, self.units.get_mut(index)?);
        let (squares, count) = (self.squares.get_mut(index)?, self.counts.get_mut(index)?);

        *count = (count.abs() + 1.0).min(LONG_COUNT);
        // The unit begins at 1, and forgets large spreads ever more slowly.
        let kept = *count / (*count + 1.0);
        *unit = spread.larger(if *unit > 0.0 { *unit * kept * kept } else { 1.0 });
        let slope = (slope / *unit).clamp(-1e6, 1e6);
        *squares = squares.abs() + slope * slope;
        let step = GAIN / libm::sqrtf(square(GAIN / FIRST_STEP) + *squares);
        *squares = squares.min(square(GAIN / LEAST_STEP));

        let free = finite(*mean + *offset - *debt + step * slope / *unit);
        let latest = free.larger(sign.floor());
        *debt = (latest - free).min(MOST_DEBT / *unit);
        if square((latest - *mean) * *unit) > STRAYED * step {
            (*count, *squares) = (count.min(SHORT_COUNT), *squares / 4.0);
        }
        let share = RECENCY / (*count + RECENCY - 1.0);
        *mean = finite(*mean + (latest - *mean) * share).larger(sign.floor());
        *offset = finite(latest - *mean);
        Some(())
    }
}

impl Sums {
    /// Writes the same sums for all the constraints of a tableau, but for the moment of power 0,
    /// and returns the totals. One vector holds the marks of neighbouring constraints.
    fn of_columns(counts: &[u8], amounts: &[f32], all: &mut [Self]) -> [f32; 2] {
        let (constraints, mut totals) = (all.len(), [0.0; 2]);
        for (block, all) in all.chunks_mut(WIDTH).enumerate() {
            let columns = vector::widest_for(
                amounts.len(),
                #[inline(always)]
                || {
                    let mut rest = counts.get(block * WIDTH..).assured();
                    let (mut columns, mut amounts) = (Columns::default(), amounts.iter());
                    // Lanes past the end of a row read the next one, and are dropped.
                    while let Some((marks, &amount)) =
                        rest.first_chunk().and_then(|marks| Some((marks, amounts.next()?)))
                    {
                        columns.add(marks, amount);
                        rest = rest.get(constraints..).unwrap_or_default();
                    }
                    for &amount in amounts {
                        let mut marks = [0; WIDTH];
                        marks.iter_mut().zip(rest).for_each(|(slot, mark)| *slot = *mark);
                        columns.add(&marks, amount);
                        rest = rest.get(constraints..).unwrap_or_default();
                    }
                    columns
                },
            );
            let Columns { signed, first, second, .. } = columns;
            for (sums, lane) in all.iter_mut().zip(0..WIDTH) {
                let moments = [0.0, -first[lane], second[lane]];
                *sums = Self { in_part: 0.0, signed: -signed[lane], moments };
            }
            totals = columns.totals;
        }
        totals
    }

    /// Adds the part that has been read, unless it has been added, and returns its largest term.
    fn end_part(&mut self, amount: f32) -> f32 {
        let value = core::mem::take(&mut self.in_part);
        let size = if value == 0.0 { 0.0 } else { amount.abs() };
        self.signed += amount * value;
        let terms = [size, size * value, size * value * value];
        self.moments.iter_mut().zip(terms).for_each(|(moment, term)| *moment += term);
        terms[2]
    }

    /// The feature's surplus and its spread, if it tells candidates apart. The totals are those of
    /// all amounts and of their sizes.
    fn over_candidates(self, [amounts, sizes]: [f32; 2]) -> Option<(f32, f32)> {
        let [mean, mean_square] = [self.moments[1] / sizes, self.moments[2] / sizes];
        let variance = mean_square - square(mean);
        // Rounding leaves the amounts a sum that is not quite 0, and equal values a variance.
        let varies = variance > (1e-6 * square(mean)).larger(1e-30);
        varies.then(|| (self.signed - mean * amounts, 2.0 * libm::sqrtf(variance)))
    }

    /// The same where outputs have many parts: the spread is the feature's usual size in one.
    fn over_parts(self) -> Option<(f32, f32)> {
        let mean_square = self.moments[2] / self.moments[0];
        (mean_square > 1e-30).then(|| (self.signed, libm::sqrtf(mean_square.min(f32::MAX))))
    }
}

const fn square(number: f32) -> f32 {
    number * number
}
