//! Halving and Weighted Majority (Littlestone and Warmuth 1994), exact over all N! rankings.

use super::rankings::{self, AllRankings, Powers, RULED_OUT};
use super::subsets::{self, Comparison, MOST, Set};
use super::{BETA_HELP, Vote, ensure_one_parse, one_parse_words, prior};
use crate::error::ensure;
use crate::grammar::Theory;
use crate::learn::{
    Convergence, Evidence, Facts, Kind, Layout, Method, NEW, Observation, Outcome, Range, Saved,
    State, StateMut, const_sizes, larger,
};
use crate::memory::{self, Assured, Carve, Peel};
use crate::number::{Random, Real, vector};
use crate::structure::list::put;
use crate::structure::tableau::Tableau;
use crate::structure::{Example, Shape};
use crate::{Error, Result};

/// The settings of `halving` and `weighted-majority`, which work on tableaux.
///
/// A ranking's weight is β^errors. On each example it makes one error for each constraint that prefers a
/// rival to what was heard, if the two candidates tie on all higher constraints.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Majority {
    /// β: each error multiplies a ranking's weight by this factor, which is below 1. At 0 the learner is
    /// Halving, which learns only from its mistakes.
    pub beta: f32,
}

/// Two votes count as tied if smaller / larger is at least this, which allows for rounding.
const TIED: f32 = 1.0 - 1e-5;

impl Majority {
    /// Halving. If some ranking fits the data, it makes at most log₂ N! mistakes.
    pub const HALVING: Self = Self { beta: 0.0 };
    /// Weighted Majority with β = 1/e. It makes at most 2.64 (errors + ln N!) mistakes, where the
    /// errors are those of the best ranking.
    pub const WEIGHTED: Self = Self { beta: 1.0 / core::f32::consts::E };
    /// The limit on constraints for Halving and Weighted Majority. At the limit, the state takes 870 MB.
    pub const MOST_CONSTRAINTS: usize = MOST;

    /// The state's layout: the best ranking, a regret (excess errors) for each set of constraints and each
    /// constraint outside it, the powers of β, and a weight for each set.
    pub const fn layout(&self, constraints: usize) -> Layout {
        Layout::new(constraints)
            .with(Kind::Integers, rankings::steps(constraints))
            .with(Kind::Cache, memory::words_for::<Powers>(1))
            .with(Kind::Cache, rankings::sets(constraints))
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        let vote = rankings::sets(shape.weights).saturating_add(shape.parts.saturating_mul(2));
        larger(vote, one_parse_words(shape))
    }

    fn halves(&self) -> bool {
        self.beta == 0.0
    }

    /// Fills the table of powers of β. Halving uses β = 1/e there, which weighs only the prior's errors: an
    /// error on the data rules a ranking out.
    fn prepare(&self, state: &mut StateMut<'_>) {
        let mut words = &mut *state.words;
        let skipped = words
            .carve::<u32>(state.start.len().saturating_add(rankings::steps(state.start.len())));
        if let (Ok(_), Ok([powers])) = (skipped, words.carve::<Powers>(1)) {
            powers.set(if self.halves() { Self::WEIGHTED.beta } else { self.beta });
        }
    }

    fn read<'a>(&self, state: State<'a>) -> Result<AllRankings<'a, &'a [u32], &'a [f32]>> {
        let (constraints, mut words) = (state.start.len(), state.words);
        words.peel::<f32>(constraints)?;
        let regrets = words.peel(rankings::steps(constraints))?;
        let powers = words.peel(1)?.first().ok_or(Error::ShortBuffer)?;
        let weights = words.peel(rankings::sets(constraints))?;
        Ok(AllRankings { constraints, regrets, weights, powers })
    }

    /// Calls `change` with the table of all rankings, and then stores the best ranking as the values.
    fn change<T>(
        &self,
        state: StateMut<'_>,
        change: impl FnOnce(&mut AllRankings<'_, &mut [u32], &mut [f32]>) -> T,
    ) -> Result<T> {
        let (constraints, mut words) = (state.start.len(), state.words);
        let values = words.carve(constraints)?;
        let regrets = words.carve(rankings::steps(constraints))?;
        let powers = words.carve(1)?.first().ok_or(Error::ShortBuffer)?;
        let weights = words.carve(rankings::sets(constraints))?;
        let mut all = AllRankings { constraints, regrets, weights, powers };
        let result = change(&mut all);
        all.best(state.start, values);
        Ok(result)
    }
}

/// Returns a function `(set, next)` that gives the [`prior`]'s errors for ranking `next` just below the
/// constraints in `set`.
fn start_errors(start: &mut dyn Iterator<Item = f32>) -> impl Fn(Set, u32) -> u32 + use<> {
    let (mut values, mut of_constraint, mut of_place) = ([0.0; MOST], [0; MOST], [0; MOST]);
    let len = values.iter_mut().zip(start).map(|(slot, value)| *slot = value).count();
    prior::tiers(values.get(..len).assured(), &mut of_constraint, &mut of_place);
    let tier = |tiers: &[u32; MOST], index: u32| memory::at(tiers, index as usize);
    move |set, next| tier(&of_constraint, next).abs_diff(tier(&of_place, set.count_ones()))
}

/// Counts the rankings' votes on one tableau. Candidates with the same marks share their votes.
struct VoteCount<'a> {
    tableau: Tableau<'a>,
    rivals: &'a mut [Comparison],
    spare: &'a mut [u32],
}

impl<'a> VoteCount<'a> {
    fn new<E: Example + ?Sized>(example: &'a E, mut scratch: &'a mut [u32]) -> Result<Self> {
        let tableau = example.tableau().ok_or(Error::Unsupported)?;
        let rivals = scratch.carve(tableau.candidates())?;
        Ok(Self { tableau, rivals, spare: scratch.carve(rankings::sets(tableau.constraints()))? })
    }

    /// The comparisons of `candidate` with each rival that `counts` accepts and that some
    /// constraint prefers. It also returns scratch, with a word for each set of constraints.
    fn against(
        &mut self,
        candidate: usize,
        counts: impl Fn(usize) -> bool,
    ) -> (&mut [Comparison], &mut [u32]) {
        for (rival, slot) in self.rivals.iter_mut().enumerate() {
            let comparison = counts(rival).then(|| Comparison::of(&self.tableau, candidate, rival));
            *slot = comparison.unwrap_or_default();
        }
        (memory::retain(self.rivals, |rival| rival.beats != 0), self.spare)
    }

    /// The candidates that have the marks of `candidate`, itself among them.
    fn twins(&self, candidate: usize) -> impl Iterator<Item = usize> + use<'a> {
        let tableau = self.tableau;
        (0..tableau.candidates())
            .filter(move |&other| tableau.row(other).iter().eq(tableau.row(candidate).iter()))
    }

    fn vote(&mut self, all: &AllRankings<'_, &[u32], &[f32]>, candidate: usize) -> f32 {
        let everything = subsets::all(all.constraints);
        let (rivals, spare) = self.against(candidate, |_| true);
        if rivals.iter().any(|rival| rival.ties | rival.beats == everything) {
            return 0.0;
        }
        all.vote(rivals, bytemuck::try_cast_slice_mut(spare).assured())
    }

    /// The `eligible` candidate with the most votes (the first, in a tie), and its share of the vote. The
    /// search stops once the `uncounted` share is too small to beat the leader or to reach `floor`.
    fn leader(
        &mut self,
        all: &AllRankings<'_, &[u32], &[f32]>,
        eligible: impl Fn(usize) -> bool,
        mut uncounted: f32,
        floor: f32,
    ) -> Option<(usize, f32)> {
        let mut leader = None;
        for candidate in (0..self.tableau.candidates()).filter(|&candidate| eligible(candidate)) {
            let lead = leader.map_or(-1.0, |(_, share)| share);
            if uncounted < floor.larger(lead) * TIED - 1e-5 {
                break;
            }
            if self.twins(candidate).find(|&twin| eligible(twin)) == Some(candidate) {
                let share = self.vote(all, candidate);
                uncounted -= share;
                if share * TIED > lead {
                    leader = Some((candidate, share));
                }
            }
        }
        leader
    }
}

impl Method for Majority {
    const DEFAULTS: &[Self] = &[Self::HALVING, Self::WEIGHTED];
    const IS_GRAMMAR: bool = false;

    crate::settings! { majority:
        "beta" if !majority.halves() => majority.beta, Range::POSITIVE_FRACTION, BETA_HELP;
    }

    fn name(&self) -> &'static str {
        if self.halves() { "halving" } else { "weighted-majority" }
    }

    fn facts(&self) -> Facts {
        let weighted =
            Facts { convergence: Convergence::Posterior { burn_in: 0 }, ..Facts::DEFAULT };
        let facts = if self.halves() { Facts::VERSION_SPACE } else { weighted };
        Facts { approximation: Some("sampled-majority"), ..facts }
    }

    fn check(&self, constraints: usize) -> Result<()> {
        self.check_ranges()?;
        ensure(constraints <= MOST, Error::TooLarge)
    }

    const_sizes!();

    fn theory(&self) -> Theory {
        Theory::Ot
    }

    fn begin(&self, state: StateMut<'_>) {
        self.adopt_values(state);
    }

    /// Restarts with the present values as the prior.
    fn adopt_values(&self, mut state: StateMut<'_>) {
        self.prepare(&mut state);
        let mut values =
            state.words.iter().take(state.start.len()).map(|&bits| f32::from_bits(bits));
        let errors = start_errors(&mut values);
        self.change(state, |all| {
            all.fill(errors);
            all.count();
        })
        .assured();
    }

    fn refresh(&self, mut state: StateMut<'_>) {
        self.prepare(&mut state);
        self.change(state, |all| all.count()).assured();
    }

    /// The outcome is right if what was heard has more votes than any other output. With likelihoods, a rival
    /// that fits nearly as well as what was heard counts as an error only with some probability.
    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        scratch: &mut [u32],
    ) -> Result<Outcome> {
        let evidence = observation.evidence;
        ensure_one_parse(example, &evidence, scratch)?;
        let mut votes = VoteCount::new(example, scratch)?;
        let best_fit = evidence.likelihoods().map_or(0.0, vector::max);
        let misfit = |candidate: usize| match evidence {
            Evidence::Likelihoods(all) => all.get(candidate).map_or(0.0, |fit| best_fit - fit),
            _ if evidence.output() == Some(&[candidate as u32]) => 0.0,
            _ => f32::INFINITY,
        };

        let all = self.read(State { start: state.start, words: state.words, data: state.data })?;
        let parse = votes.leader(&all, |candidate| misfit(candidate) == 0.0, 1.0, 0.0);
        let (heard, share) = parse.ok_or(Error::NoMatch)?;
        let tableau = votes.tableau;
        let differs = |other: usize| {
            misfit(other) > 0.0 && !tableau.row(other).iter().eq(tableau.row(heard).iter())
        };
        let rival = votes.leader(&all, differs, 1.0 - share, share);
        let right = rival.is_none_or(|(_, other)| other < share * TIED);

        if self.halves() && right {
            return Ok(Outcome::Right);
        }
        // Errors are whole numbers, so round at random: a rival is charged with probability min(1,
        // misfit / −ln β).
        let doubtful = evidence.likelihoods().is_some() && !self.halves();
        let excused = if doubtful { -state.random.uniform() * Real::ln(self.beta) } else { 0.0 };
        let (rivals, spare) = votes.against(heard, |rival| misfit(rival) > excused);
        if self.halves() && share == 0.0 && !all.allows(rivals, spare) {
            return Ok(Outcome::Contradiction);
        }
        let errors = if self.halves() { RULED_OUT } else { 1 };
        self.change(state, |all| all.charge(rivals, errors, spare))?;
        Ok(Outcome::of(right))
    }

    fn predict<E: Example + ?Sized>(
        &self,
        state: State<'_>,
        example: &E,
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        let leader =
            VoteCount::new(example, scratch)?.leader(&self.read(state)?, |_| true, 1.0, 0.0);
        put(leader.ok_or(Error::NoMatch)?.0, output)
    }

    fn probabilities<E: Example + ?Sized>(
        &self,
        state: State<'_>,
        example: &E,
        _: &mut Random,
        shares: &mut [f32],
        scratch: &mut [u32],
    ) -> Result<()> {
        let (mut votes, all) = (VoteCount::new(example, scratch)?, self.read(state)?);
        for (candidate, share) in shares.iter_mut().enumerate() {
            *share = votes.vote(&all, candidate) / votes.twins(candidate).count() as f32;
        }
        Ok(())
    }

    /// Each ranking inherits the errors of the old ranking that has its order, with the removed constraints
    /// ranked last. New constraints add no errors from the data. If Halving is left with no ranking, it
    /// restarts from the prior.
    fn carry_over(&self, mut state: StateMut<'_>, old: &dyn Saved, origins: &[u32]) -> bool {
        self.prepare(&mut state);
        let (old_count, old_regrets, old_start) = (old.constraints(), old.field(1), old.start());
        let old_prior = start_errors(&mut (0..old_count).map(|index| old_start.real(index)));
        let prior = start_errors(&mut state.start.iter().copied());
        let origin = |constraint: u32| origins.get(constraint as usize).copied().unwrap_or(NEW);
        // Replace the old prior's errors by the new one's. Adding `MOST` to every step keeps the
        // result from going below 0.
        let errors = |set: Set, next: u32| {
            let own = prior(set, next) + MOST as u32;
            if origin(next) == NEW {
                return own;
            }
            let old_set = subsets::members(set)
                .fold(0, |old_set, member| old_set | 1u32.checked_shl(origin(member)).unwrap_or(0));
            let before =
                subsets::members(!old_set).take_while(|&other| other < origin(next)).count();
            let regret = old_regrets.word(rankings::row(old_count, old_set).start + before);
            regret.saturating_add(own.saturating_sub(old_prior(old_set, origin(next))))
        };
        let carry = |all: &mut AllRankings<'_, &mut [u32], &mut [f32]>| {
            all.fill(errors);
            all.count();
            let kept = !all.is_empty();
            if !kept {
                all.fill(&prior);
            }
            kept
        };
        self.change(state, carry).assured()
    }
}

impl Vote for Majority {
    fn dominance(
        &self,
        state: State<'_>,
        shares: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let reach = scratch.carve(rankings::sets(state.start.len()))?;
        self.read(state)?.dominance(shares, reach);
        Ok(())
    }
}
