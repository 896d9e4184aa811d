//! The Gradual Learning Algorithm (Boersma 1997): evaluate with noise, and on a mistake move the
//! values by a small step.

use super::rule::Step;
use super::{Contrast, Parse, Rule, Schedule, fixed};
use crate::error::{ensure, ensure_finite};
use crate::grammar::{Evaluation, Grammar, Theory, Ties};
use crate::learn::{
    Evidence, Kind, Layout, Learner, Method, NEW, Observation, Outcome, Range, Saved, Sign,
    StateMut, Value, const_sizes, larger, settings,
};
use crate::memory::{self, Carve, Peel};
use crate::number::{Random, Real};
use crate::structure::{Example, Shape};
use crate::{Error, Result};

/// The settings of `gla`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Gla {
    /// The decision strategy, such as OT. MaxEnt is stochastic already, so use it with a noise of 0.
    pub theory: Theory,
    /// The update rule: which constraints move after a mistake, and how far.
    pub rule: Rule,
    /// How the learner picks a parse when it hears only an overt form.
    pub parse: Parse,
    /// Whether weights may fall below zero under Harmonic Grammar and MaxEnt.
    pub sign: Sign,
    /// The standard deviation of each step, as a fraction of the plasticity.
    pub spreading: f32,
    /// Weight decay: a step also moves a value toward 0, by `leak` × the step's size × the value.
    pub leak: f32,
    /// How many noisy evaluations are drawn to estimate probabilities: from 1 to 1,048,576.
    pub samples: u32,
    /// The maximum number of fixed rankings (pairs of constraints whose order learning must keep).
    pub fixed_rankings: u32,
    /// The plasticity (step size) and the evaluation noise at each stage of learning.
    pub schedule: Schedule,
}

/// Flags in the two top bits of `fixed_count`, set if the program gave the plasticity factors, or the fixed
/// rankings, at run time. Carrying over keeps flagged data, and ignores the new pack's.
const OWN_FACTORS: u32 = 1 << 31;
const OWN_RANKINGS: u32 = 1 << 30;

/// The number of fixed rankings in a `fixed_count`, without the flags.
#[inline(always)]
const fn count_in(word: u32) -> usize {
    (word % OWN_RANKINGS) as usize
}

struct Fields<'a> {
    values: &'a mut [f32],
    factors: &'a mut [f32],
    fixed_count: &'a mut u32,
    fixed: &'a mut [[u32; 2]],
}

impl Gla {
    /// Stochastic OT with a noise of 2 and a constant plasticity of 0.1, which never stops adapting.
    pub const DEFAULT: Self = Self {
        theory: Theory::Ot,
        rule: Rule::SymmetricAll,
        parse: Parse::Eip,
        sign: Sign::NonNegative,
        spreading: 0.1,
        leak: 0.0,
        samples: 1000,
        fixed_rankings: 0,
        schedule: Schedule::constant(0.1, 2.0),
    };

    /// The state's layout: the values, the plasticity factors, and the fixed rankings with their count.
    pub const fn layout(&self, constraints: usize) -> Layout {
        let fixed = (self.fixed_rankings as usize).saturating_mul(2).saturating_add(1);
        Layout::new(constraints).with(Kind::Given, constraints).with(Kind::Given, fixed)
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        // An update needs two rows of values, noisy and updated. A query needs one count for each part.
        let largest = larger(shape.weights.saturating_mul(2), shape.parts);
        memory::total([largest, Contrast::scratch_words(shape)])
    }

    #[inline]
    fn fields<'a>(&self, constraints: usize, mut words: &'a mut [u32]) -> Result<Fields<'a>> {
        let (values, factors) = (words.carve(constraints)?, words.carve(constraints)?);
        let fixed_count = words.split_off_first_mut().ok_or(Error::ShortBuffer)?;
        Ok(Fields {
            values,
            factors,
            fixed_count,
            fixed: words.carve(self.fixed_rankings as usize)?,
        })
    }

    /// Implements [`Method::observe`]. With `PLAIN`, the code that [`PlainGla`](super::PlainGla)
    /// does not need is compiled out.
    #[inline(always)]
    pub(super) fn learn<E: Example + ?Sized, const PLAIN: bool>(
        &self,
        state: StateMut<'_>,
        example: &E,
        evidence: &Evidence<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let (constraints, random) = (state.start.len(), &mut *state.random);
        let theory = if PLAIN { Theory::Ot } else { self.theory };
        let stage = self.schedule.at(state.data);
        let grammar = Grammar::trusted(theory, (&*state.words).peel(constraints)?, stage.noise);
        let drawn = scratch.carve(constraints)?;
        let mut contrast = Contrast::carve(constraints, &mut scratch)?;
        let mistake = if PLAIN {
            let heard = evidence.output().ok_or(Error::Unsupported)?;
            example.perturb(grammar.values(), grammar.noise(), random, drawn);
            contrast.against(
                example,
                &Evaluation::ranking(drawn, Ties::ByIndex),
                heard,
                random,
                scratch,
            )?
        } else if stage.noise > 0.0 || theory.is_maxent() {
            contrast.sample(example, (&grammar, self.parse), evidence, random, drawn, scratch)?
        } else {
            contrast.find(example, &grammar.noiseless(), evidence, scratch)?
        };
        if !mistake {
            return Ok(Outcome::Right);
        }
        // Without noise, the values themselves give the order of the constraints.
        let drawn = (PLAIN || stage.noise > 0.0).then_some(&*drawn);
        let size = self.step_size(stage.plasticity, random);
        self.update::<PLAIN>(state, size, &contrast, drawn, scratch).map(|()| Outcome::Mistake)
    }

    /// Applies the update rule after a mistake. Fails, with no value changed, if a result is not finite.
    #[inline(never)]
    fn update<const PLAIN: bool>(
        &self,
        state: StateMut<'_>,
        size: f32,
        contrast: &Contrast<'_>,
        drawn: Option<&[f32]>,
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let (theory, rule) =
            if PLAIN { (Theory::Ot, Rule::SymmetricAll) } else { (self.theory, self.rule) };
        let (constraints, random) = (state.start.len(), state.random);
        let fields = self.fields(constraints, state.words)?;
        let step = Step {
            theory,
            contrast,
            drawn: drawn.unwrap_or(fields.values),
            plasticity: size,
            factors: fields.factors,
            leak: self.leak,
            picked: if rule == Rule::SymmetricOne { random.below(constraints) } else { 0 },
        };
        let next = scratch.carve(constraints)?;
        memory::copy(fields.values, next);
        if step.apply(rule, next) && count_in(*fields.fixed_count) > 0 {
            let plasticity = self.schedule.at(state.data).plasticity;
            fixed::repair(fields.fixed(), next, &mut || self.step_size(plasticity, random));
        }
        ensure_finite(next)?;
        let floor = if PLAIN { f32::NEG_INFINITY } else { self.floor() };
        fields.values.iter_mut().zip(&*next).for_each(|(value, next)| *value = next.larger(floor));
        Ok(())
    }

    #[inline(always)]
    fn step_size(&self, plasticity: f32, random: &mut Random) -> f32 {
        /// Kept out of line, so that the firmware has one copy of the sampler.
        #[inline(never)]
        fn normal(random: &mut Random) -> f32 {
            random.normal()
        }
        if self.spreading == 0.0 {
            plasticity
        } else {
            (1.0 + normal(random) * self.spreading) * plasticity
        }
    }

    #[inline(always)]
    fn floor(&self) -> f32 {
        if matches!(self.theory, Theory::Hg | Theory::Maxent) {
            self.sign.floor()
        } else {
            f32::NEG_INFINITY
        }
    }
}

impl Fields<'_> {
    #[inline(always)]
    fn fixed(&self) -> &[[u32; 2]] {
        self.fixed.get(..count_in(*self.fixed_count)).unwrap_or_default()
    }
}

impl Method for Gla {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];
    const PLAIN_QUERIES: bool = true;

    crate::settings! { gla:
        "theory" => gla.theory, Range::any::<Theory>(), "The theory; ot with noise is Stochastic OT";
        "plasticity" => gla.schedule.stages[0].plasticity, Range::NON_NEGATIVE,
            "The size of a step";
        "noise" => gla.schedule.stages[0].noise, Range::NON_NEGATIVE,
            "The standard deviation of the evaluation noise";
        "schedule" => gla.schedule, Range::Stages,
            "The plasticity and the noise, stage by stage; the last stage goes on for ever";
        "rule" => gla.rule, Range::any::<Rule>(), "The update rule";
        "parse" => gla.parse, Range::any::<Parse>(), "How an overt form is interpreted";
        "allow-negative" if matches!(gla.theory, Theory::Hg | Theory::Maxent) => gla.sign,
            Range::Switch, Sign::HELP;
        "spreading" => gla.spreading, Range::NON_NEGATIVE,
            "The standard deviation of a step, as a fraction of the plasticity";
        "leak" => gla.leak, Range::NON_NEGATIVE,
            "How strongly a constraint that moves is drawn toward zero";
        "samples" => gla.samples, Range::between(1, 1 << 20),
            "From how many utterances it estimates probabilities";
        "fixed-rankings" => gla.fixed_rankings, Range::at_least(0),
            "How many fixed rankings it has room for";
    }

    fn name(&self) -> &'static str {
        "gla"
    }

    /// A new `theory` also sets the noise that suits it, so give it before `noise` and `schedule`.
    fn set(&mut self, setting: &str, value: Value<'_>) -> Result<()> {
        let mut new = settings::changed(*self, setting, value)?;
        let first = new.schedule.stages[0];
        match setting {
            "theory" if new.theory != self.theory => {
                new.schedule.set_noise(new.theory.usual_noise());
            }
            "plasticity" => {
                new.schedule = Schedule::constant(first.plasticity, self.noise(u64::MAX));
            }
            "noise" => new.schedule.set_noise(first.noise),
            _ => {}
        }
        *self = new;
        Ok(())
    }

    const_sizes!();

    fn theory(&self) -> Theory {
        self.theory
    }

    fn noise(&self, data: u64) -> f32 {
        self.schedule.at(data).noise
    }

    fn samples(&self) -> u32 {
        self.samples
    }

    fn begin(&self, state: StateMut<'_>) {
        if let Ok(fields) = self.fields(state.start.len(), state.words) {
            fields.factors.fill(1.0);
        }
    }

    #[inline(always)]
    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome> {
        self.learn::<E, false>(state, example, &observation.evidence, scratch)
    }

    fn carry_given(&self, state: StateMut<'_>, old: &dyn Saved, origins: &[u32]) -> bool {
        let Ok(fields) = self.fields(state.start.len(), state.words) else { return false };
        let (factors, fixed) = (old.field(1), old.field(2));
        let taken = fixed.word(0) & !*fields.fixed_count;
        if taken & OWN_FACTORS != 0 {
            let known =
                fields.factors.iter_mut().zip(origins).filter(|(_, origin)| **origin != NEW);
            known.for_each(|(factor, &origin)| *factor = factors.real(origin as usize));
            // Opening a snapshot does not check that `Kind::Given` fields are finite, so check here.
            fields
                .factors
                .iter_mut()
                .filter(|factor| !factor.is_finite())
                .for_each(|bad| *bad = 1.0);
            *fields.fixed_count |= OWN_FACTORS;
        }
        if taken & OWN_RANKINGS == 0 {
            return true;
        }
        let place = |at| origins.iter().position(|&origin| origin == fixed.word(at));
        let mut pairs = (0..count_in(fixed.word(0)).min(fixed.stored()))
            .filter_map(|pair| Some([place(2 * pair + 1)? as u32, place(2 * pair + 2)? as u32]));
        fields.fixed.fill([0; 2]);
        let count =
            fields.fixed.iter_mut().zip(&mut pairs).map(|(slot, pair)| *slot = pair).count();
        *fields.fixed_count = *fields.fixed_count & OWN_FACTORS | OWN_RANKINGS | count as u32;
        pairs.next().is_none()
    }

    fn adopt_values(&self, state: StateMut<'_>) {
        let floor = self.floor();
        let Ok(fields) = self.fields(state.start.len(), state.words) else { return };
        let fixed = fields.fixed.get(..count_in(*fields.fixed_count)).unwrap_or_default();
        fixed::repair(fixed, fields.values, &mut || self.schedule.at(state.data).plasticity);
        fields.values.iter_mut().for_each(|value| *value = value.larger(floor));
    }

    fn carry_over(&self, state: StateMut<'_>, _: &dyn Saved, _: &[u32]) -> bool {
        self.adopt_values(state);
        true
    }
}

impl<W: AsRef<[u32]> + AsMut<[u32]>> Learner<Gla, W> {
    /// Sets the rankings that learning must keep: pairs of a higher and a lower constraint.
    ///
    /// There must be room for them in [`Gla::fixed_rankings`], and a word of scratch for each
    /// constraint. A cycle is [`Error::Inconsistent`].
    pub fn fix_rankings(&mut self, pairs: &[[u32; 2]], mut scratch: &mut [u32]) -> Result<()> {
        fixed::check(pairs, scratch.carve(self.constraints())?)?;
        self.change(|gla, state| {
            let fields = gla.fields(state.start.len(), state.words)?;
            ensure(pairs.len() <= fields.fixed.len(), Error::Full)?;
            fields.fixed.fill([0; 2]);
            memory::copy(pairs, fields.fixed);
            *fields.fixed_count =
                *fields.fixed_count & OWN_FACTORS | OWN_RANKINGS | pairs.len() as u32;
            Ok(())
        })
    }

    /// Sets a multiplier for each constraint's steps. A factor of 0 makes that constraint's steps 0.
    pub fn set_plasticity_factors(&mut self, factors: &[f32]) -> Result<()> {
        ensure(factors.len() == self.constraints(), Error::BadShape)?;
        ensure_finite(factors)?;
        self.change(|gla, state| {
            let fields = gla.fields(state.start.len(), state.words)?;
            memory::copy(factors, fields.factors);
            *fields.fixed_count |= OWN_FACTORS;
            Ok(())
        })
    }

    /// Marks the present plasticity factors and fixed rankings as part of the model, as they are in a pack.
    ///
    /// Otherwise they count as set by the program at run time, and carrying over keeps them in
    /// place of a later model's.
    #[doc(hidden)]
    pub fn ship_given(&mut self) -> Result<()> {
        self.change(|gla, state| {
            *gla.fields(state.start.len(), state.words)?.fixed_count %= OWN_RANKINGS;
            Ok(())
        })
    }

    /// The plasticity factors and the fixed rankings.
    pub fn given(&self) -> Result<(&[f32], &[[u32; 2]])> {
        let mut words = self.state().words;
        words.peel::<f32>(self.constraints())?;
        let factors = words.peel(self.constraints())?;
        let count = *words.split_off_first().ok_or(Error::ShortBuffer)?;
        Ok((factors, words.peel(count_in(count))?))
    }
}
