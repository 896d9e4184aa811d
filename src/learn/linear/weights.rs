//! Weights that are averaged, shrunk and clipped without a pass over the model.
//!
//! The first field, `sums`, is start + Σ updates. The second, `timed`, is Σ update × (examples
//! before it). The mean of the weights after t examples is then `sums − timed / t` (Daumé 2006). A
//! regulariser only changes the scale at which the fields are read.

use super::change::Change;
use crate::error::ensure;
use crate::grammar::Theory;
use crate::learn::{Kind, Layout, Settable, Sign, State, StateMut, Value};
use crate::memory::{self, Assured, Carve, Peel};
use crate::number::Real;
use crate::structure::{Structure, tally};
use crate::{Error, Result};

/// Which weights a learner predicts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[repr(u32)]
pub enum Averaging {
    /// The weights after the latest update.
    Latest = 0,
    /// The mean of the weights over all examples so far. It is steadier, and takes one more word per weight.
    Mean = 1,
}

impl Averaging {
    /// The help of `average`.
    pub(super) const HELP: &str = "Predict with the mean of all weights so far";

    pub(super) const fn layout(self, constraints: usize) -> Layout {
        match self {
            Self::Latest => Layout::new(constraints),
            Self::Mean => Layout::new(constraints).with(Kind::PerConstraint, constraints),
        }
    }
}

impl Settable for Averaging {
    fn new(value: Value<'_>) -> Result<Self> {
        value.switch().map(|on| if on { Self::Mean } else { Self::Latest })
    }

    fn value(&self) -> Value<'_> {
        Value::Number((*self == Self::Mean).into())
    }
}

/// A regulariser's pull toward the start: after `t` examples, the sum of the updates is divided by
/// `first + growth × t`.
#[derive(Clone, Copy)]
pub(crate) struct Shrinking {
    pub first: f32,
    pub growth: f32,
}

impl Shrinking {
    #[inline]
    fn divisor(self, examples: f32) -> f32 {
        self.first + self.growth * examples
    }
}

/// The settings that turn a linear learner's stored sums into weights: clipping, averaging and shrinking.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    pub sign: Sign,
    pub averaging: Averaging,
    pub shrinking: Option<Shrinking>,
}

impl Weights {
    /// Weights that no regulariser shrinks.
    #[inline(always)]
    pub const fn plain(sign: Sign, averaging: Averaging) -> Self {
        Self { sign, averaging, shrinking: None }
    }

    /// Writes a linear function of the weights, such as the scores, to `results`. `apply` computes
    /// that function of one stored field, and the results for the fields are then combined.
    #[inline]
    fn read(
        self,
        mut state: State<'_>,
        averaging: Averaging,
        apply: impl Fn(&[f32], &mut [f32]),
        results: &mut [f32],
        spare: &mut [f32],
    ) {
        let width = state.start.len();
        apply(state.words.peel(width).assured(), results);
        let mut examples = state.data as f32;
        if averaging == Averaging::Mean && state.data > 0 {
            apply(state.words.peel(width).assured(), spare);
            // Keep a score of −∞, whose `timed` may be NaN.
            for (sum, timed) in results.iter_mut().zip(&*spare) {
                *sum -= if sum.is_finite() { timed / examples } else { 0.0 };
            }
            // The mean weights each iterate by its divisor, and the mean divisor is that at (t + 1) / 2.
            examples = (examples + 1.0) / 2.0;
        }
        if let Some(shrinking) = self.shrinking {
            let divisor = shrinking.divisor(examples);
            apply(state.start, spare);
            for (sum, &start) in results.iter_mut().zip(&*spare) {
                *sum = if sum.is_finite() { start + (*sum - start) / divisor } else { *sum };
            }
        }
    }

    /// Scores the parts under the latest (unaveraged) weights, which updates use.
    #[inline(always)]
    pub fn latest_scores<'s, S: Structure + ?Sized>(
        self,
        state: &StateMut<'_>,
        structure: &S,
        scratch: &mut &'s mut [u32],
    ) -> Result<&'s mut [f32]> {
        let state = State { start: state.start, words: state.words, data: state.data };
        Self { averaging: Averaging::Latest, ..self }.scores(state, structure, scratch)
    }

    /// Scores the parts under the weights that it predicts with.
    #[inline]
    fn scores<'s, S: Structure + ?Sized>(
        self,
        state: State<'_>,
        structure: &S,
        scratch: &mut &'s mut [u32],
    ) -> Result<&'s mut [f32]> {
        let scores = scratch.carve(structure.shape().parts)?;
        let spare = (&mut **scratch).carve(scores.len())?;
        self.read(state, self.averaging, |field, out| structure.score(field, out), scores, spare);
        Ok(scores)
    }

    /// Writes the weights that it predicts with.
    #[inline]
    pub fn values(self, state: State<'_>, values: &mut [f32]) {
        const BLOCK: usize = 32;
        // Rounding may leave a mean of weights that were clipped just below zero.
        let least = self.sign.floor().max(f32::MIN);
        for (block, values) in values.chunks_mut(BLOCK).enumerate() {
            let pick = |field: &[f32], out: &mut [f32]| {
                memory::copy(field.get(block * BLOCK..).assured(), out)
            };
            let spare = &mut [0.0; BLOCK];
            self.read(state, self.averaging, pick, values, spare.get_mut(..values.len()).assured());
            values.iter_mut().for_each(|value| *value = least.larger(*value).min(f32::MAX));
        }
    }

    /// Finds the best output, and returns its length.
    pub fn predict<S: Structure + ?Sized>(
        self,
        state: State<'_>,
        structure: &S,
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let scores = self.scores(state, structure, &mut scratch)?;
        structure.best(scores, output, scratch)
    }

    /// Writes the expected amount of each part. Except under MaxEnt, tied winners get equal probability.
    pub fn probabilities<S: Structure + ?Sized>(
        self,
        state: State<'_>,
        theory: Theory,
        structure: &S,
        shares: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let scores = self.scores(state, structure, &mut scratch)?;
        if theory == Theory::Maxent {
            return structure.expect(scores, shares, scratch).map(drop);
        }
        let best = super::decoded::best(structure, scores, &mut scratch)?;
        shares.fill(0.0);
        tally(best, 1.0, shares);
        let mut winners = 1.0;
        for other in super::decoded::ties(structure, best, scores) {
            tally(&[other], 1.0, shares);
            winners += 1.0;
        }
        shares.iter_mut().for_each(|share| *share /= winners);
        Ok(())
    }

    /// Adds `step` × `change` to the weights. Fails, with nothing changed, if a weight might overflow.
    #[inline(always)]
    pub(super) fn add<S: Structure + ?Sized>(
        self,
        state: StateMut<'_>,
        change: &Change<'_, S>,
        step: f32,
    ) -> Result<()> {
        let (start, before) = (state.start, state.data as f32);
        let mut fields = self.fields(state)?;
        ensure(change.is_safe(step * (before + 1.0)), Error::NotFinite)?;
        change.each(|index, term| fields.set(index, |sum| sum + step * term));
        if self.sign == Sign::NonNegative {
            // Clip after the whole change, not after each term. That is a Euclidean projection onto
            // w ≥ 0, which preserves the mistake bounds.
            let scale = self.shrinking.map_or(0.0, |by| 1.0 - by.divisor(before + 1.0));
            change.each(|index, _| {
                let floor = start.get(index).map_or(0.0, |start| 0.0 + start * scale);
                fields.set(index, |sum| if sum < floor && floor.is_finite() { floor } else { sum });
            });
        }
        Ok(())
    }

    #[inline(always)]
    fn fields(self, mut state: StateMut<'_>) -> Result<Fields<'_>> {
        let width = state.start.len();
        let sums = state.words.carve(width)?;
        let timed = state.words.carve(if self.averaging == Averaging::Mean { width } else { 0 })?;
        Ok(Fields { sums, timed, before: state.data as f32 })
    }

    /// Rewrites sums that were kept under the shrinking of `old`, so that they give the same weights.
    pub fn rescale(self, old: Self, state: StateMut<'_>) {
        let (Some(new), Some(old)) = (self.shrinking, old.shrinking) else { return };
        let examples = state.data as f32;
        let [latest, mean] =
            [examples, (examples + 1.0) / 2.0].map(|at| new.divisor(at) / old.divisor(at));
        let start = state.start;
        let Ok(Fields { sums, timed, before }) = self.fields(state) else { return };
        let mut timed = timed.iter_mut().filter(|_| before > 0.0);
        for (sum, start) in sums.iter_mut().zip(start).filter(|_| [latest, mean] != [1.0; 2]) {
            let moved = *sum - start;
            *sum = super::finite(start + moved * latest);
            if let Some(timed) = timed.next() {
                *timed = super::finite(moved * (latest - mean) * examples + *timed * mean);
            }
        }
    }

    /// Converts a first field that holds plain weights into the `sums` that give those weights.
    pub fn adopt(self, mut state: StateMut<'_>) {
        let unshrunk = Self { shrinking: Some(Shrinking { first: 1.0, growth: 0.0 }), ..self };
        self.rescale(unshrunk, state.reborrow());
        self.clip(state);
    }

    /// Clips the latest and the mean weights at 0, unless `sign` is `Any`. Needed after a start is set.
    pub fn clip(self, state: StateMut<'_>) {
        if self.sign == Sign::Any {
            return;
        }
        let examples = state.data as f32;
        let scale = |examples| self.shrinking.map_or(0.0, |by| 1.0 - by.divisor(examples));
        let (latest, mean) = (scale(examples), scale((examples + 1.0) / 2.0));
        let start = state.start;
        let Ok(Fields { sums, timed, before }) = self.fields(state) else { return };
        let mut timed = timed.iter_mut().filter(|_| before > 0.0);
        for (sum, start) in sums.iter_mut().zip(start) {
            let (was, raised) = (*sum, sum.max(0.0 + start * latest).min(f32::MAX));
            if let Some(timed) = timed.next() {
                let (mean, floor) = (was - *timed / examples, start * mean);
                if raised != was || mean < floor {
                    *timed = ((raised - mean.max(floor)) * examples).clamp(f32::MIN, f32::MAX);
                }
            }
            *sum = raised;
        }
    }
}

/// The stored weights: their mean is `sums` − `timed` / examples. Without averaging, `timed` is empty.
struct Fields<'a> {
    /// The start plus all updates.
    sums: &'a mut [f32],
    /// The sum of the updates, each times the number of examples before it.
    timed: &'a mut [f32],
    /// How many examples came before this one.
    before: f32,
}

impl Fields<'_> {
    #[inline(always)]
    fn set(&mut self, index: usize, change: impl FnOnce(f32) -> f32) {
        let Some(sum) = self.sums.get_mut(index) else { return };
        let was = core::mem::replace(sum, change(*sum));
        if let Some(timed) = self.timed.get_mut(index) {
            // Use the change in `sum` after rounding, so that the two fields stay consistent.
            let added = *timed + self.before * (*sum - was);
            *timed = added.clamp(f32::MIN, f32::MAX);
        }
    }
}

/// Implements the queries of [`Method`](crate::learn::Method) for a type that has a `weights()`.
macro_rules! read_through_weights {
    () => {
        $crate::learn::const_sizes!();

        fn values(&self, state: $crate::learn::State<'_>, values: &mut [f32]) {
            self.weights().values(state, values);
        }

        fn predict<E: Example + ?Sized>(
            &self,
            state: $crate::learn::State<'_>,
            example: &E,
            output: &mut [u32],
            scratch: &mut [u32],
        ) -> Result<usize> {
            self.weights().predict(state, example, output, scratch)
        }

        fn probabilities<E: Example + ?Sized>(
            &self,
            state: $crate::learn::State<'_>,
            example: &E,
            _: &mut $crate::Random,
            shares: &mut [f32],
            scratch: &mut [u32],
        ) -> Result<()> {
            self.weights().probabilities(state, self.theory(), example, shares, scratch)
        }

        fn begin(&self, state: StateMut<'_>) {
            self.weights().clip(state);
        }
    };
}

/// Implements carrying over for a method whose whole state is its `weights()`.
macro_rules! keep_in_weights {
    () => {
        fn adopt_values(&self, state: StateMut<'_>) {
            self.weights().adopt(state);
        }

        fn carry_over(
            &self,
            mut state: StateMut<'_>,
            old: &dyn $crate::learn::Saved,
            _: &[u32],
        ) -> bool {
            if let (Some(_), Some(old)) = (self.weights().shrinking, old.method::<Self>()) {
                self.weights().rescale(old.weights(), state.reborrow());
            }
            self.weights().clip(state);
            true
        }
    };
}

pub(super) use {keep_in_weights, read_through_weights};
