//! A pool of MaxEnt learners with random restarts. With hidden structure the likelihood has many
//! local maxima, and a single learner stays at the first that it reaches.

use crate::grammar::{Grammar, Theory};
use crate::learn::linear::{AutoStep, Sga, weight_of};
use crate::learn::{
    AUTO, Convergence, Facts, Kind, Layout, Method, Observation, Outcome, Range, Saved, Sign,
    State, StateMut, const_sizes, larger,
};
use crate::memory::{self, Assured, Carve};
use crate::number::{Random, Real};
use crate::structure::{Example, Shape};
use crate::{Error, Result};

/// The settings of `pool`.
///
/// Its members are `sga` learners with different starts. The best is the one that has lately made
/// the fewest mistakes, and now and then the worst starts again.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Pool {
    /// A member's learning rate. If it is a number, the best member predicts. With `AUTO` the
    /// members only explore, and a further `sga` with adaptive rates predicts. That predictor takes
    /// the best member's weights when they prove to have a higher likelihood.
    pub rate: f32,
    /// Whether weights may fall below zero.
    pub sign: Sign,
    /// How many members there are, from 1 to 1,024.
    pub members: u32,
    /// The worst member is restarted once every `patience` examples. 0 means never.
    pub patience: u32,
    /// The probability, from 0 to below 1, that what was heard is random noise. A form that is far
    /// likelier as noise than under the grammar teaches little. `AUTO` is 0.05 for the members, and
    /// 0 for the predictor.
    pub mishearing: f32,
    /// Each member's weights begin at start + uniform(0, `spread`). The first member's begin at the start.
    pub spread: f32,
}

/// The members' `rate` and `mishearing` when those settings are [`AUTO`].
const MEMBER_RATE: f32 = 0.5;
const MEMBER_MISHEARING: f32 = 0.05;

/// The time constant, in examples, of the moving average of a member's mistakes.
const ERROR_WINDOW: f32 = 300.0;

/// A CUSUM test: the predictor takes the best member's weights once that member's lead in log
/// likelihood, less `MARGIN` for each example, sums to more than `THRESHOLD`.
const THRESHOLD: f32 = 15.0;
const MARGIN: f32 = 0.005;

struct Members<'a> {
    start: &'a [f32],
    /// The members' weights: one row for each member, one column for each constraint.
    weights: &'a mut [f32],
    /// Each member's error rate, as an exponential moving average.
    errors: &'a mut [f32],
}

/// The weights that predict.
enum Predictor<'a> {
    /// A copy of the best member's weights.
    Copy(&'a mut [f32]),
    /// The weights of a separate `sga` with adaptive rates, and the CUSUM statistic of the best member's lead
    /// over them in log likelihood.
    Settling(AutoStep<'a>, &'a mut f32),
}

impl Pool {
    /// The default settings.
    pub const DEFAULT: Self = Self {
        rate: AUTO,
        sign: Sign::NonNegative,
        members: 4,
        patience: 2000,
        mishearing: AUTO,
        spread: 5.0,
    };

    /// The state's layout: the weights that predict, each member's weights and error rate, and with `AUTO`
    /// the predictor's state.
    pub const fn layout(&self, constraints: usize) -> Layout {
        let members = Layout::new(constraints)
            .with(Kind::Values, constraints.saturating_mul(self.members as usize))
            .with(Kind::Reals, self.members as usize);
        if self.rate == AUTO {
            members.with(Kind::PerConstraint, AutoStep::words(constraints)).with(Kind::Reals, 1)
        } else {
            members
        }
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        let next = shape.weights.saturating_add(1).saturating_mul(self.members as usize);
        larger(next.saturating_add(self.sga().scratch_words(shape)), Grammar::scratch_words(shape))
    }

    const fn sga(&self) -> Sga {
        Sga { rate: self.rate, sign: self.sign }
    }

    fn fields<'a>(
        &self,
        start: &'a [f32],
        mut words: &'a mut [u32],
    ) -> Result<(Predictor<'a>, Members<'a>)> {
        let values = words.carve(start.len())?;
        let weights = words.carve(start.len().saturating_mul(self.members as usize))?;
        let members = Members { start, weights, errors: words.carve(self.members as usize)? };
        if self.rate != AUTO {
            return Ok((Predictor::Copy(values), members));
        }
        let settling = AutoStep::carve(values, &mut words)?;
        let gain = words.carve(1)?.first_mut().ok_or(Error::ShortBuffer)?;
        Ok((Predictor::Settling(settling, gain), members))
    }

    /// ln(m / (1 − m) × P(what was heard | a uniformly random output)), where m is `mishearing`. A
    /// form whose log likelihood equals this is as likely misheard as not.
    fn log_misheard<E: Example + ?Sized>(
        &self,
        example: &E,
        likelihoods: Option<&[f32]>,
        mut scratch: &mut [u32],
    ) -> Result<f32> {
        let (parts, chance) = (example.shape().parts, or(self.mishearing, MEMBER_MISHEARING));
        let (flat, amounts) = (scratch.carve(parts)?, scratch.carve(parts)?);
        flat.fill(0.0);
        let outputs = example.expect(flat, amounts, scratch)?;
        let fitting = likelihoods.map_or(Ok(0.0), |all| example.expect(all, amounts, scratch))?;
        Ok(fitting - outputs + Real::ln(chance / (1.0 - chance)))
    }

    fn restart(&self, members: &mut Members<'_>, member: usize, random: &mut Random) {
        let weights = memory::row_mut(members.weights, members.start.len(), member);
        for (weight, start) in weights.iter_mut().zip(members.start) {
            *weight = (start + self.spread * random.uniform()).min(f32::MAX);
        }
        memory::row_mut(members.errors, 1, member).fill(1.0);
    }

    /// Updates each member's error rate from `wrong`, and restarts the worst every `patience` examples.
    fn judge(&self, members: &mut Members<'_>, wrong: &[f32], data: u64, random: &mut Random) {
        for (errors, wrong) in members.errors.iter_mut().zip(wrong) {
            // The floor avoids subnormal numbers, which are slow on some processors.
            *errors = (*errors + (*wrong - *errors) / ERROR_WINDOW).larger(1e-30).min(1.0);
        }
        let [best, worst] = members.extremes();
        if data.wrapping_add(1).checked_rem(self.patience.into()) == Some(0) && worst != best {
            self.restart(members, worst, random);
        }
    }

    /// Clips the members' weights at their floor. A `Predictor::Copy` then takes the best member's weights.
    fn finish(&self, predictor: Predictor<'_>, members: Members<'_>) {
        members.weights.iter_mut().for_each(|weight| *weight = weight.larger(self.sign.floor()));
        if let Predictor::Copy(values) = predictor {
            memory::copy(members.best(), values);
        }
    }
}

/// `automatic` if `setting` is [`AUTO`], and else `setting`.
fn or(setting: f32, automatic: f32) -> f32 {
    if setting == AUTO { automatic } else { setting }
}

impl Members<'_> {
    /// The indices `[best, worst]` by error rate. In a tie, the first member is best and the last worst.
    fn extremes(&self) -> [usize; 2] {
        let (mut best, mut worst) = ((0, f32::INFINITY), (0, f32::NEG_INFINITY));
        for (member, &errors) in self.errors.iter().enumerate() {
            best = if errors < best.1 { (member, errors) } else { best };
            worst = if errors >= worst.1 { (member, errors) } else { worst };
        }
        [best.0, worst.0]
    }

    fn best(&self) -> &[f32] {
        memory::row(self.weights, self.start.len(), self.extremes()[0])
    }
}

/// Copies the predictor's weights (the state's first row) to the first member's (its second row).
fn copy_to_first_member(state: &mut StateMut<'_>) {
    let mut words = &mut *state.words;
    let values: &[f32] = words.carve(state.start.len()).assured();
    memory::copy(values, words.carve(values.len()).assured());
}

impl Method for Pool {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];

    const_sizes!();

    crate::settings! { pool:
        "plasticity" => pool.rate, Range::NON_NEGATIVE.or_auto(),
            "The size of a step; auto settles at the best fit, and still follows a change";
        "allow-negative" => pool.sign, Range::Switch, Sign::HELP;
        "members" => pool.members, Range::between(1, 1024), "How many members there are";
        "patience" => pool.patience, Range::at_least(0),
            "After how many examples the worst member starts again; 0 for never";
        "mishearing" => pool.mishearing, Range::FRACTION.or_auto(),
            "The chance that what was heard has nothing to do with what was said";
        "spread" => pool.spread, Range::NON_NEGATIVE,
            "How far above the start a member may begin, at random";
    }

    fn name(&self) -> &'static str {
        "pool"
    }

    fn facts(&self) -> Facts {
        Facts { convergence: Convergence::Restarts, ..Facts::DEFAULT }
    }

    fn theory(&self) -> Theory {
        Theory::Maxent
    }

    fn begin(&self, mut state: StateMut<'_>) {
        self.sga().begin(state.reborrow());
        copy_to_first_member(&mut state);
        let Ok((predictor, mut members)) = self.fields(state.start, state.words) else { return };
        for member in 1..members.errors.len() {
            self.restart(&mut members, member, state.random);
        }
        // The start may be a fitted grammar, so give the first member a lead of six mistakes.
        memory::row_mut(members.errors, 1, 0).fill(1.0 - 6.0 / ERROR_WINDOW);
        self.finish(predictor, members);
    }

    fn adopt_values(&self, state: StateMut<'_>) {
        self.begin(state);
    }

    fn predict<E: Example + ?Sized>(
        &self,
        state: State<'_>,
        example: &E,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        self.sga().weights().predict(state, example, output, scratch)
    }

    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let StateMut { start, words, data, random } = state;
        let (mut predictor, mut members) = self.fields(start, words)?;
        let (weight, evidence) = (weight_of(observation)?, &observation.evidence);
        // The members learn on a copy, in case a later step fails.
        let next: &mut [f32] = scratch.carve(members.weights.len())?;
        let wrong: &mut [f32] = scratch.carve(members.errors.len())?;
        memory::copy(members.weights, next);
        let log_misheard = self.log_misheard(example, evidence.likelihoods(), scratch)?;
        let trust = |log_likelihood: f32| weight / (1.0 + Real::exp(log_misheard - log_likelihood));
        let ([best, _], mut best_fit) = (members.extremes(), 0.0);
        for (member, wrong) in wrong.iter_mut().enumerate() {
            let words = bytemuck::try_cast_slice_mut(memory::row_mut(next, start.len(), member));
            let state = StateMut { start, words: words.assured(), data, random };
            let step = &mut |log_likelihood| {
                best_fit = if member == best { log_likelihood } else { best_fit };
                or(self.rate, MEMBER_RATE) * trust(log_likelihood)
            };
            let outcome = self.sga().weights().ascend(state, example, evidence, step, scratch)?;
            *wrong = f32::from(outcome != Outcome::Right);
        }

        let mut outcome = Outcome::of(wrong.get(best) == Some(&0.0));
        if let Predictor::Settling(settling, gain) = &mut predictor {
            let gradient = settling.gradient(example, evidence, &mut scratch)?;
            let fit = gradient.log_likelihood;
            let weight = if self.mishearing == AUTO { weight } else { trust(fit) };
            settling.learn(example, &gradient, weight, self.sign, scratch)?;
            outcome = gradient.outcome;
            // Without hidden structure the log likelihood is concave, so there is no better maximum
            // to find.
            if evidence.likelihoods().is_some() {
                let ahead = best_fit.larger(log_misheard) - fit.larger(log_misheard);
                **gain = (**gain + ahead - MARGIN).max(0.0);
            }
            if **gain > THRESHOLD {
                settling.restart(members.best());
                **gain = 0.0;
            }
        }
        memory::copy(next, members.weights);
        self.judge(&mut members, wrong, data, random);
        self.finish(predictor, members);
        Ok(outcome)
    }

    fn carry_over(&self, mut state: StateMut<'_>, old: &dyn Saved, _: &[u32]) -> bool {
        let Some(was) = old.method::<Self>() else { return false };
        self.sga().begin(state.reborrow());
        // The old predicting weights may belong to no member, or to one that is dropped. If so,
        // keep them as the first member's.
        let would_be_lost = self.rate != AUTO && (was.rate == AUTO || was.members > self.members);
        if would_be_lost {
            copy_to_first_member(&mut state);
        }
        let Ok((predictor, mut members)) = self.fields(state.start, state.words) else {
            return false;
        };
        for (member, errors) in members.errors.iter_mut().enumerate() {
            *errors = if would_be_lost && member == 0 { 0.0 } else { old.field(2).real(member) };
        }
        for member in was.members as usize..members.errors.len() {
            self.restart(&mut members, member, state.random);
        }
        self.finish(predictor, members);
        true
    }
}
