//! The one trait that an online learner implements.

use super::{Facts, Kind, Layout, Observation, Outcome, Saved, Setting, Value, settings};
use crate::Result;
use crate::grammar::{Grammar, Theory};
use crate::memory::{self, Assured, Peel};
use crate::number::Random;
use crate::structure::{Example, Shape};

/// A learner's state, as its method reads it.
#[derive(Clone, Copy, Debug)]
pub struct State<'a> {
    /// The values that the learner started from, one for each constraint.
    pub start: &'a [f32],
    /// The fields of the method's [`Layout`], one after another.
    pub words: &'a [u32],
    /// How many examples it has observed.
    pub data: u64,
}

impl<'a> State<'a> {
    /// The first field, which has a value for each constraint.
    #[inline]
    pub fn values(mut self) -> &'a [f32] {
        self.words.peel(self.start.len()).assured()
    }
}

/// A learner's state, as its method changes it.
#[derive(Debug)]
pub struct StateMut<'a> {
    /// The values that the learner started from, one for each constraint.
    pub start: &'a [f32],
    /// The fields of the method's [`Layout`], one after another.
    pub words: &'a mut [u32],
    /// How many examples it observed before this call.
    pub data: u64,
    /// The learner's random number generator. If the call fails, its state is rolled back.
    pub random: &'a mut Random,
}

impl StateMut<'_> {
    /// Reborrows the state, so that it can be passed to a call and still be used afterwards.
    #[inline]
    pub fn reborrow(&mut self) -> StateMut<'_> {
        StateMut { start: self.start, words: self.words, data: self.data, random: self.random }
    }
}

/// An online learning algorithm, with its settings.
///
/// The type is a `repr(C)` struct of 32-bit fields, and serves unchanged as the settings in a C
/// program and in a snapshot. It may grow at the end: older programs and snapshots get the default of
/// a new field.
///
/// All that changes while learning lies in the words that [`Method::layout`] describes. A method
/// must neither panic nor hang, whatever those words hold, since they may come from a file.
pub trait Method:
    bytemuck::NoUninit + bytemuck::CheckedBitPattern + PartialEq + Send + Sync + 'static
{
    /// The default settings of each learner that this type implements.
    const DEFAULTS: &'static [Self];

    /// The table of its settings, which [`settings!`](crate::settings) writes.
    const SETTINGS: &'static [Setting<Self>] = &[];

    /// Whether [`Method::values`], the theory and the noise fully determine its predictions.
    const IS_GRAMMAR: bool = true;

    /// Whether it uses the default [`Method::predict`] and [`Method::probabilities`]. The C ABI
    /// then links those only into a program that calls them.
    #[doc(hidden)]
    const PLAIN_QUERIES: bool = false;

    /// Whether [`Method::carry_over`] itself moves the values when the start changes. Otherwise the
    /// store blends them with the new start, and resets the other fields.
    const FOLLOWS_START: bool = false;

    /// The learner's name, on the command line and in snapshots.
    fn name(&self) -> &'static str;

    /// What a program needs to know in order to train this learner well.
    fn facts(&self) -> Facts {
        Facts::DEFAULT
    }

    /// The settings that apply to this learner.
    fn settings(&self) -> impl Iterator<Item = &'static Setting<Self>> {
        Self::SETTINGS.iter().filter(|setting| (setting.applies)(self))
    }

    /// The setting of this name, if it applies to this learner.
    fn setting(&self, name: &str) -> Option<&'static Setting<Self>> {
        self.settings().find(|setting| setting.name == name)
    }

    /// The first setting that is out of its range.
    fn bad_setting(&self) -> Option<&'static Setting<Self>> {
        self.settings().find(|setting| (setting.check)(self).is_err())
    }

    /// Changes one setting, or nothing if the value is out of its range. A setting that this
    /// learner would ignore is `UnknownSetting`.
    fn set(&mut self, setting: &str, value: Value<'_>) -> Result<()> {
        settings::changed(*self, setting, value).map(|new| *self = new)
    }

    /// [`Method::set`], except that setting `theory` to the learner's own theory always succeeds.
    fn configure(&mut self, setting: &str, value: Value<'_>) -> Result<()> {
        let has_it = setting == "theory" && value.choice() == Ok(self.theory());
        if has_it { Ok(()) } else { self.set(setting, value) }
    }

    /// Checks that each setting is in its range. [`settings!`](crate::settings) writes this.
    fn check_ranges(&self) -> Result<()> {
        Ok(())
    }

    /// Checks the ranges, and that the settings suit each other and this many constraints.
    fn check(&self, _constraints: usize) -> Result<()> {
        self.check_ranges()
    }

    /// The fields of its state. The built-in methods also have this and [`Method::scratch_words`]
    /// as `const fn`s.
    fn layout(&self, constraints: usize) -> Layout;

    /// The words of scratch that any call needs for an example of this shape.
    fn scratch_words(&self, shape: Shape) -> usize;

    /// The theory under which its values pick a winner.
    fn theory(&self) -> Theory;

    /// Its evaluation noise after this many examples.
    fn noise(&self, _data: u64) -> f32 {
        0.0
    }

    /// How many noisy evaluations it draws to estimate probabilities.
    fn samples(&self) -> u32 {
        0
    }

    /// The default starting value of every constraint: 100 under OT, and else 0.
    fn flat_value(&self) -> f32 {
        if self.theory() == Theory::Ot { crate::grammar::ranking::TOP } else { 0.0 }
    }

    /// Sets up a new learner, whose values are the start and whose other words are zero.
    fn begin(&self, state: StateMut<'_>) {
        self.refresh(state);
    }

    /// Rebuilds the derived fields: those of kind [`Kind::Cache`], and any that an edited snapshot
    /// could make inconsistent with the rest.
    fn refresh(&self, _state: StateMut<'_>) {}

    /// Predicts, then learns. The caller has checked the example's dimension and the evidence. On an error
    /// the state must be unchanged, so check that an update is finite before applying it.
    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome>;

    /// Writes the values of the single grammar that comes closest to what it has learnt.
    fn values(&self, state: State<'_>, values: &mut [f32]) {
        memory::copy(state.values(), values);
    }

    /// The posterior variance of one constraint's value, if it keeps one.
    fn variance(&self, _state: State<'_>, _constraint: usize) -> Option<f32> {
        None
    }

    /// Writes the predicted output, and returns its length.
    fn predict<E: Example + ?Sized>(
        &self,
        state: State<'_>,
        example: &E,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        Grammar::trusted(self.theory(), state.values(), 0.0).best(example, output, scratch)
    }

    /// Writes the probability of each candidate, or the expected amount of each part.
    fn probabilities<E: Example + ?Sized>(
        &self,
        state: State<'_>,
        example: &E,
        random: &mut Random,
        shares: &mut [f32],
        scratch: &mut [u32],
    ) -> Result<()> {
        let grammar = Grammar::trusted(self.theory(), state.values(), self.noise(state.data));
        grammar.probabilities(example, self.samples(), random, shares, scratch)
    }

    /// Initialises the other fields from values that another learner found, so that it predicts
    /// with those values and goes on learning from them.
    ///
    /// The first field holds the values. Fields of kind [`Kind::Given`] are filled, and all others
    /// are zero.
    fn adopt_values(&self, state: StateMut<'_>) {
        self.refresh(state);
    }

    /// Copies the fields of kind [`Kind::Given`] that the program set at run time from `old`, and
    /// returns whether they fitted. Carrying over calls this first.
    fn carry_given(&self, _state: StateMut<'_>, _old: &dyn Saved, _origins: &[u32]) -> bool {
        true
    }

    /// Finishes carrying `old` over to other constraints, another start or other capacities.
    /// Returns whether all that was learnt about the remaining constraints was kept.
    ///
    /// Fields of kind [`Kind::Values`] and [`Kind::PerConstraint`] have been copied already;
    /// [`Kind::Reals`] and [`Kind::Integers`] are as in a new learner. `origins` gives each
    /// constraint's index in `old`, or [`NEW`](super::NEW).
    fn carry_over(&self, state: StateMut<'_>, _old: &dyn Saved, _origins: &[u32]) -> bool {
        let layout = self.layout(state.start.len());
        layout.fields().all(|field| !matches!(field.kind, Kind::Reals | Kind::Integers))
    }
}

/// [`Method::layout`] and [`Method::scratch_words`], from the `const fn`s of the same names.
macro_rules! const_sizes {
    () => {
        fn layout(&self, constraints: usize) -> $crate::learn::Layout {
            self.layout(constraints)
        }

        fn scratch_words(&self, shape: $crate::structure::Shape) -> usize {
            self.scratch_words(shape)
        }
    };
}

pub(crate) use const_sizes;
