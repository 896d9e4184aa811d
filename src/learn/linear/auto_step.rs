//! Adaptive step sizes with iterate averaging: `sga` with the plasticity `auto`.
//!
//! Each weight takes AdaGrad steps (Duchi, Hazan and Singer 2011), normalised by the scale of its
//! feature. The step size has a floor, so the latest weights keep fluctuating around the optimum.
//! Predictions use their running mean, which converges (Polyak and Juditsky 1992). A weight that is
//! too far from its mean signals that the data have changed: its mean's window is then shortened,
//! and its step size raised.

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

/// A change is detected when (weight − mean)² > this × step, in units of the feature. A weight's
/// variance is about step / 2, so that is 4.5 standard deviations.
const CHANGE_THRESHOLD: f32 = 10.0;

/// The window of a running mean, in examples, just after a change is detected.
const SHORT_COUNT: f32 = 16.0;

/// The longest window. With a longer one, the mean's updates would round to 0.
const LONG_COUNT: f32 = 1e6;

/// Polynomial-decay averaging: in the running mean, the n-th example has a weight of about
/// n^(RECENCY − 1).
const RECENCY: f32 = 6.0;

/// The cap on each entry of [`AutoStep::debts`]: debt × the feature's scale is at most this.
const MOST_DEBT: f32 = 0.5;

/// The state of the adaptive steps, with a number for each weight in each field. All fields but
/// `means` start at 0.
pub(crate) struct AutoStep<'a> {
    means: &'a mut [f32],
    /// Latest weight − its running mean.
    offsets: &'a mut [f32],
    /// How far below zero the latest weight would be without clipping. If this were dropped, a
    /// weight whose optimum is 0 would fluctuate only upward, and bias its mean.
    debts: &'a mut [f32],
    /// The scale of each feature: a slowly decaying maximum of its spread among the outputs.
    units: &'a mut [f32],
    /// AdaGrad's accumulator: Σ (gradient / the feature's scale)².
    squares: &'a mut [f32],
    /// The window of the running mean, in examples.
    counts: &'a mut [f32],
}

/// One feature's sums over the parts of an example. A part's amount is its [`Gradient::surplus`].
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Sums {
    /// The feature's running total in the current part, which may list it more than once.
    in_part: f32,
    /// Σ amount × feature.
    signed: f32,
    /// Σ |amount| × featureᵏ, for k = 0, 1 and 2.
    moments: [f32; 3],
}

/// How many constraints of a tableau are summed at once. A microcontroller has no vectors.
const WIDTH: usize = if cfg!(target_os = "none") { 1 } else { vector::LANES };

/// The [`Sums`] of `WIDTH` adjacent constraints of a tableau, one in each vector lane. `totals` is
/// [Σ amount, Σ |amount|].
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
    /// The words of state in addition to `means`: five for each weight.
    pub const fn words(constraints: usize) -> usize {
        constraints.saturating_mul(5)
    }

    /// The words of scratch that [`AutoStep::learn`] needs.
    pub const fn scratch_words(shape: Shape) -> usize {
        memory::words_for::<Sums>(shape.weights)
    }

    /// Builds the state from `means` and five more rows, which it takes off the front of `words`.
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
                // Keep a score of −∞, whose offset may be NaN.
                *score += if score.is_finite() { *offset } else { 0.0 };
            }
        }
        Gradient::new(example, scores, evidence, scratch)
    }

    /// Takes a step along `weight` × `gradient`. If that fails, nothing changes.
    pub fn learn<E: Example + ?Sized>(
        &mut self,
        example: &E,
        gradient: &Gradient<'_>,
        weight: f32,
        sign: Sign,
        mut scratch: &mut [u32],
    ) -> Result<()> {
        // `all` starts as garbage. Only the entries of this example's features are initialised and read.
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

    /// Updates the weight at `index` from its gradient `slope`. `spread` is the scale of its
    /// feature in this example.
    fn step(&mut self, index: usize, slope: f32, spread: f32, sign: Sign) -> Option<()> {
        let (mean, offset) = (self.means.get_mut(index)?, self.offsets.get_mut(index)?);
        let (debt, unit) = (self.debts.get_mut(index)?, self.units.get_mut(index)?);
        let (squares, count) = (self.squares.get_mut(index)?, self.counts.get_mut(index)?);

        *count = (count.abs() + 1.0).min(LONG_COUNT);
        // The unit starts at 1, decays by (n / (n + 1))² at the n-th example, and is never below
        // `spread`.
        let kept = *count / (*count + 1.0);
        *unit = spread.larger(if *unit > 0.0 { *unit * kept * kept } else { 1.0 });
        let slope = (slope / *unit).clamp(-1e6, 1e6);
        *squares = squares.abs() + slope * slope;
        let step = GAIN / libm::sqrtf(square(GAIN / FIRST_STEP) + *squares);
        *squares = squares.min(square(GAIN / LEAST_STEP));

        let free = finite(*mean + *offset - *debt + step * slope / *unit);
        let latest = free.larger(sign.floor());
        *debt = (latest - free).min(MOST_DEBT / *unit);
        if square((latest - *mean) * *unit) > CHANGE_THRESHOLD * step {
            (*count, *squares) = (count.min(SHORT_COUNT), *squares / 4.0);
        }
        let share = RECENCY / (*count + RECENCY - 1.0);
        *mean = finite(*mean + (latest - *mean) * share).larger(sign.floor());
        *offset = finite(latest - *mean);
        Some(())
    }
}

impl Sums {
    /// Fills `all` from the byte-sized marks of a tableau, except for `moments[0]`, and returns [Σ
    /// amount, Σ |amount|]. A feature is minus a mark.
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

    /// Adds `in_part` to the sums and clears it, so that a second call adds nothing. Returns
    /// |amount| × feature², for the check on overflow.
    fn end_part(&mut self, amount: f32) -> f32 {
        let value = core::mem::take(&mut self.in_part);
        let size = if value == 0.0 { 0.0 } else { amount.abs() };
        self.signed += amount * value;
        let terms = [size, size * value, size * value * value];
        self.moments.iter_mut().zip(terms).for_each(|(moment, term)| *moment += term);
        terms[2]
    }

    /// For a list: Σ amount × feature, and twice the feature's standard deviation among the
    /// candidates. It is `None` if the feature is constant. The argument is [Σ amount, Σ |amount|].
    fn over_candidates(self, [amounts, sizes]: [f32; 2]) -> Option<(f32, f32)> {
        let [mean, mean_square] = [self.moments[1] / sizes, self.moments[2] / sizes];
        let variance = mean_square - square(mean);
        // Allow for rounding: a constant feature may show a tiny variance, and Σ amount may not be
        // exactly 0.
        let varies = variance > (1e-6 * square(mean)).larger(1e-30);
        varies.then(|| (self.signed - mean * amounts, 2.0 * libm::sqrtf(variance)))
    }

    /// Where outputs have several parts: Σ amount × feature, and the feature's root mean square in
    /// the parts that have it.
    fn over_parts(self) -> Option<(f32, f32)> {
        let mean_square = self.moments[2] / self.moments[0];
        (mean_square > 1e-30).then(|| (self.signed, libm::sqrtf(mean_square.min(f32::MAX))))
    }
}

const fn square(number: f32) -> f32 {
    number * number
}
