//! A pool of MaxEnt learners. With hidden structure the likelihood has many peaks, and one learner
//! stays on the first that it climbs; a pool keeps trying others.

use crate::error::{ensure, ensure_finite};
use crate::grammar::{Grammar, Theory};
use crate::learn::linear::Sga;
use crate::learn::{
    Kind, Layout, Method, Observation, Outcome, Range, Saved, Sign, StateMut, const_sizes, larger,
};
use crate::memory::{self, Carve};
use crate::number::{Random, Real};
use crate::structure::{Example, Shape};
use crate::{Error, Result};

/// The settings of `pool`.
///
/// Its members are `sga` learners with different starts. The one that has lately made the fewest
/// mistakes predicts, and now and then the one that has made most starts again.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[repr(C)]
pub struct Pool {
    /// The size of a step along the gradient.
    pub rate: f32,
    /// Whether weights may fall below zero.
    pub sign: Sign,
    /// How many learners there are, from 1 to 1,024.
    pub members: u32,
    /// After how many examples the worst member starts again. At 0 none ever does.
    pub patience: u32,
    /// The chance, from 0 to below 1, that what was heard has nothing to do with what was said.
    /// A form that a member finds far less likely than that teaches it little.
    pub mishearing: f32,
    /// A member starts up to this far above the start, at random. The first begins at the start.
    pub spread: f32,
}

/// Over about how many examples a member's mistakes are counted.
const LATELY: f32 = 300.0;

struct Members<'a> {
    start: &'a [f32],
    /// The weights of the member that predicts.
    leading: &'a mut [f32],
    /// A row for each member.
    weights: &'a mut [f32],
    /// Each member's recent share of mistakes.
    errors: &'a mut [f32],
}

impl Pool {
    /// The default settings.
    pub const DEFAULT: Self = Self {
        rate: 0.5,
        sign: Sign::NonNegative,
        members: 4,
        patience: 2000,
        mishearing: 0.05,
        spread: 5.0,
    };

    /// Its words: the weights that it predicts with, those of each member, and their mistakes.
    pub const fn layout(&self, constraints: usize) -> Layout {
        Layout::new(constraints)
            .with(Kind::Values, constraints.saturating_mul(self.members as usize))
            .with(Kind::Reals, self.members as usize)
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        let next = shape.weights.saturating_add(1).saturating_mul(self.members as usize);
        larger(next.saturating_add(self.sga().scratch_words(shape)), Grammar::scratch_words(shape))
    }

    const fn sga(&self) -> Sga {
        Sga { rate: self.rate, sign: self.sign }
    }

    fn members<'a>(&self, start: &'a [f32], mut words: &'a mut [u32]) -> Result<Members<'a>> {
        let leading = words.carve(start.len())?;
        let weights = words.carve(start.len().saturating_mul(self.members as usize))?;
        Ok(Members { start, leading, weights, errors: words.carve(self.members as usize)? })
    }

    /// The log of the chance of mishearing some output, any one as likely as another, as what was
    /// heard, over the chance of not mishearing.
    fn log_doubt<E: Example + ?Sized>(
        &self,
        example: &E,
        likelihoods: Option<&[f32]>,
        mut scratch: &mut [u32],
    ) -> Result<f32> {
        let parts = example.shape().parts;
        let (flat, amounts) = (scratch.carve(parts)?, scratch.carve(parts)?);
        flat.fill(0.0);
        let outputs = example.expect(flat, amounts, scratch)?;
        let fitting = likelihoods.map_or(Ok(0.0), |all| example.expect(all, amounts, scratch))?;
        Ok(fitting - outputs + Real::ln(self.mishearing / (1.0 - self.mishearing)))
    }

    fn restart(&self, members: &mut Members<'_>, member: usize, random: &mut Random) {
        let weights = memory::row_mut(members.weights, members.start.len(), member);
        for (weight, start) in weights.iter_mut().zip(members.start) {
            *weight = (start + self.spread * random.uniform()).min(f32::MAX);
        }
        memory::row_mut(members.errors, 1, member).fill(1.0);
    }
}

impl Members<'_> {
    /// The first member with the fewest mistakes, and the last with most.
    fn extremes(&self) -> [usize; 2] {
        let (mut best, mut worst) = ((0, f32::INFINITY), (0, f32::NEG_INFINITY));
        for (member, &errors) in self.errors.iter().enumerate() {
            best = if errors < best.1 { (member, errors) } else { best };
            worst = if errors >= worst.1 { (member, errors) } else { worst };
        }
        [best.0, worst.0]
    }

    /// Keeps the weights above `floor`, and lets the best member predict.
    fn settle(&mut self, floor: f32) {
        self.weights.iter_mut().for_each(|weight| *weight = weight.larger(floor));
        memory::copy(memory::row(self.weights, self.start.len(), self.extremes()[0]), self.leading);
    }
}

impl Method for Pool {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];

    crate::settings! { pool:
        "plasticity" => pool.rate, Range::NON_NEGATIVE, "The size of a step";
        "allow-negative" => pool.sign, Range::Switch, Sign::HELP;
        "members" => pool.members, Range::between(1, 1024), "How many learners there are";
        "patience" => pool.patience, Range::at_least(0),
            "After how many examples the worst member starts again; 0 for never";
        "mishearing" => pool.mishearing, Range::FRACTION,
            "The chance that what was heard has nothing to do with what was said";
        "spread" => pool.spread, Range::NON_NEGATIVE,
            "How far above the start a member may begin, at random";
    }

    fn name(&self) -> &'static str {
        "pool"
    }

    const_sizes!();

    fn theory(&self) -> Theory {
        Theory::Maxent
    }

    fn begin(&self, state: StateMut<'_>) {
        let Ok(mut members) = self.members(state.start, state.words) else { return };
        for member in 1..members.errors.len() {
            self.restart(&mut members, member, state.random);
        }
        // The start may be a population's grammar, so it leads until it is six mistakes behind.
        memory::row_mut(members.errors, 1, 0).fill(1.0 - 6.0 / LATELY);
        members.settle(self.sign.floor());
    }

    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let StateMut { start, words, data, random } = state;
        let (mut members, evidence) = (self.members(start, words)?, &observation.evidence);
        ensure_finite(&[observation.weight])?;
        ensure(observation.weight >= 0.0, Error::BadSetting)?;
        // The members learn on a copy, in case a later one fails.
        let next: &mut [f32] = scratch.carve(members.weights.len())?;
        let wrong: &mut [f32] = scratch.carve(members.errors.len())?;
        memory::copy(members.weights, next);
        let log_doubt = self.log_doubt(example, evidence.likelihoods(), scratch)?;
        let trust = |log_likelihood: f32| {
            observation.weight / (1.0 + Real::exp(log_doubt - log_likelihood))
        };
        for (member, wrong) in wrong.iter_mut().enumerate() {
            let words = bytemuck::try_cast_slice_mut(memory::row_mut(next, start.len(), member));
            let state = StateMut { start, words: words.unwrap_or_default(), data, random };
            let outcome = self.sga().step(state, example, evidence, scratch, trust)?;
            *wrong = f32::from(outcome != Outcome::Right);
        }

        let right = wrong.get(members.extremes()[0]) == Some(&0.0);
        memory::copy(next, members.weights);
        for (errors, wrong) in members.errors.iter_mut().zip(wrong) {
            // Below the floor lie denormal numbers, which are slow on some processors.
            *errors = (*errors + (*wrong - *errors) / LATELY).larger(1e-30).min(1.0);
        }
        let [best, worst] = members.extremes();
        if data.wrapping_add(1).checked_rem(self.patience.into()) == Some(0) && worst != best {
            self.restart(&mut members, worst, random);
        }
        members.settle(self.sign.floor());
        Ok(Outcome::of(right))
    }

    fn carry_over(&self, state: StateMut<'_>, old: &dyn Saved, _: &[u32]) -> bool {
        let Ok(mut members) = self.members(state.start, state.words) else { return false };
        let old_members = old.method::<Self>().map_or(0, |old| old.members as usize);
        for (member, errors) in members.errors.iter_mut().enumerate() {
            *errors = old.field(2).real(member);
        }
        for member in old_members..members.errors.len() {
            self.restart(&mut members, member, state.random);
        }
        if old_members > members.errors.len() {
            // The member that predicted may be among those for which there is no room.
            memory::copy(members.leading, members.weights);
            memory::row_mut(members.errors, 1, 0).fill(0.0);
        }
        members.settle(self.sign.floor());
        true
    }
}
