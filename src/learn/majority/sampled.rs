//! Weighted Majority by sampling, for hundreds of constraints in fixed memory.

use super::block::{self, ErrorCounter, LANES, Places};
use super::pair_store::{PairStore, leader};
use super::votes::{MOST_RIVALS, NewPairs, Votes, ranking};
use super::{BETA_HELP, Vote, ensure_one_parse, prior};
use crate::error::ensure;
use crate::grammar::pairs::Pairs;
use crate::grammar::ranking::TOP;
use crate::grammar::{Grammar, Theory};
use crate::learn::ranking::Contrast;
use crate::learn::{
    Convergence, Facts, Kind, Layout, Method, NEW, Observation, Outcome, Range, Saved, State,
    StateMut, const_sizes,
};
use crate::memory::{self, Assured, Carve, Peel};
use crate::number::{Random, Real};
use crate::structure::{Example, Shape};
use crate::{Error, Result, bits};

/// The settings of `sampled-majority`.
///
/// The learner samples a few rankings with probability ∝ β^errors, and predicts by their vote. Errors are
/// counted on a bounded store of winner-loser pairs.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct SampledMajority {
    /// β: each error multiplies a ranking's probability by this factor. It is above 0 and below 1.
    pub beta: f32,
    /// The fraction of its weight that each stored pair loses at each example, from 0 to below 1.
    /// The learner then follows about the last `1 / decay` examples.
    pub decay: f32,
    /// How many rankings vote: a multiple of 16, up to 1,024.
    pub rankings: u32,
    /// The Gibbs moves in each ranking after an example, from 1 to 1,024. A move re-places one constraint.
    pub moves: u32,
    /// The maximum number of stored winner-loser pairs. With N constraints, 0 means max(18 N, 900).
    pub capacity: u32,
}

/// The limit on the number of constraints N. Initialisation takes O(N²) time.
const MOST_CONSTRAINTS: usize = 4096;

/// The weight, in examples, of each pair that encodes a ranking adopted from another learner.
const ADOPTED_WEIGHT: f32 = 4.0;

struct Fields<'a> {
    /// For each constraint, `TOP` − its mean place in the sampled rankings.
    values: &'a mut [f32],
    blocks: &'a mut [Places],
    store: PairStore<&'a mut [f32], &'a mut [u32]>,
    tiers: [&'a mut [u32]; 2],
    table: &'a mut [[f32; LANES]],
}

impl SampledMajority {
    /// The default settings. With 50 constraints they need 25 kB.
    pub const DEFAULT: Self = Self { beta: 0.1, decay: 0.0, rankings: 32, moves: 4, capacity: 0 };

    const fn pairs(&self, constraints: usize) -> usize {
        match self.capacity {
            0 if constraints < 50 => 900,
            0 => constraints.saturating_mul(18),
            capacity => capacity as usize,
        }
    }

    const fn blocks(&self) -> usize {
        self.rankings as usize / LANES
    }

    /// The state's layout: the mean ranking, the sampled rankings (16 bits for each constraint), the weights
    /// of the pairs, the pairs, and scratch to count errors.
    pub const fn layout(&self, constraints: usize) -> Layout {
        let pairs = self.pairs(constraints);
        Layout::new(constraints)
            .with(Kind::Integers, constraints.saturating_mul(self.blocks() * LANES / 2))
            .with(Kind::Reals, pairs)
            .with(Kind::Integers, pairs.saturating_mul(Pairs::width(constraints)))
            .with(Kind::Cache, constraints.saturating_mul(2 + LANES))
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        memory::total([
            Contrast::scratch_words(shape),
            Pairs::width(shape.weights).saturating_mul(MOST_RIVALS),
            shape.longest.saturating_add(2).saturating_mul(self.rankings as usize),
            shape.weights,
            shape.parts.saturating_mul(2),
        ])
    }

    fn fields<'a>(&self, constraints: usize, mut words: &'a mut [u32]) -> Result<Fields<'a>> {
        let values = words.carve(constraints)?;
        let blocks = words.carve(constraints.saturating_mul(self.blocks()))?;
        let weights = words.carve(self.pairs(constraints))?;
        let pairs = words.carve(weights.len().saturating_mul(Pairs::width(constraints)))?;
        let tiers = [words.carve(constraints)?, words.carve(constraints)?];
        let store = PairStore { constraints, weights, pairs };
        Ok(Fields { values, blocks, store, tiers, table: words.carve(constraints)? })
    }

    fn read<'a>(&self, state: State<'a>) -> Result<(&'a [Places], ErrorCounter<'a>)> {
        let (constraints, mut words) = (state.start.len(), state.words);
        words.peel::<f32>(constraints)?;
        let blocks = words.peel(constraints.saturating_mul(self.blocks()))?;
        let weights = words.peel(self.pairs(constraints))?;
        let pairs = words.peel(weights.len().saturating_mul(Pairs::width(constraints)))?;
        let tiers = [words.peel(constraints)?, words.peel(constraints)?];
        Ok((blocks, ErrorCounter { store: PairStore { constraints, weights, pairs }, tiers }))
    }
}

impl Fields<'_> {
    /// Makes `moves` Gibbs moves in every ranking, on the constraints that `pick` names.
    fn resample(
        &mut self,
        beta: f32,
        moves: usize,
        random: &mut Random,
        pick: &dyn Fn(usize, &mut Random) -> usize,
    ) {
        let PairStore { constraints, ref weights, ref pairs } = self.store;
        let store = PairStore { constraints, weights: &**weights, pairs: &**pairs };
        let counter = ErrorCounter { store, tiers: [self.tiers[0], self.tiers[1]] };
        let (log_beta, mut count) = (Real::ln(beta), 0.0);
        self.values.fill(0.0);
        for block in self.blocks.chunks_exact_mut(constraints.max(1)) {
            for turn in 0..moves {
                counter.gibbs_move(block, pick(turn, random), log_beta, random, self.table);
            }
            for (sum, places) in self.values.iter_mut().zip(&*block) {
                *sum += places.iter().map(|&place| i32::from(place)).sum::<i32>() as f32;
            }
            count += LANES as f32;
        }
        self.values.iter_mut().for_each(|value| *value = TOP - *value / count);
        self.table.fill([0.0; LANES]);
    }

    /// Sorts each ranking by `key(block, constraint, lane, tiers)`. The lowest key goes on top.
    fn arrange(&mut self, mut key: impl FnMut(usize, usize, usize, &[u32]) -> f32) {
        for (index, block) in self.blocks.chunks_exact_mut(self.values.len().max(1)).enumerate() {
            block::arrange(block, self.table, |c, lane| key(index, c, lane, self.tiers[0]));
        }
    }

    /// Orders each ranking by the constraints' tiers, and at random within a tier.
    fn arrange_by_tier(&mut self, random: &mut Random) {
        self.arrange(|_, constraint, _, tiers| {
            memory::at(tiers, constraint) as f32 + random.uniform()
        });
    }

    /// Takes the tiers of the prior from `start`.
    fn set_tiers(&mut self, start: &[f32]) {
        let [of_constraint, of_place] = &mut self.tiers;
        prior::tiers(start, of_constraint, of_place);
    }

    /// One Gibbs sweep: resamples the place of every constraint once, in every ranking.
    fn resample_all(&mut self, beta: f32, random: &mut Random) {
        self.resample(beta, self.values.len(), random, &|turn, _| turn);
    }
}

impl Method for SampledMajority {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];
    const IS_GRAMMAR: bool = false;

    crate::settings! { method:
        "beta" => method.beta, Range::POSITIVE_FRACTION, BETA_HELP;
        "decay" => method.decay, Range::FRACTION,
            "How fast it forgets, so as to follow a grammar that changes";
        "rankings" => method.rankings, Range::Counts { least: 16, most: 1024, step: 16 },
            "How many rankings vote";
        "moves" => method.moves, Range::between(1, 1024),
            "How many constraints each ranking moves after an example";
        "capacity" => method.capacity, Range::at_least(0),
            "How many winner-loser pairs it holds; 0 for 18 a constraint, and at least 900";
    }

    fn name(&self) -> &'static str {
        "sampled-majority"
    }

    fn facts(&self) -> Facts {
        Facts { convergence: Convergence::Posterior { burn_in: 1000 }, ..Facts::DEFAULT }
    }

    fn check(&self, constraints: usize) -> Result<()> {
        self.check_ranges()?;
        ensure(constraints <= MOST_CONSTRAINTS, Error::TooLarge)
    }

    const_sizes!();

    fn theory(&self) -> Theory {
        Theory::Ot
    }

    fn begin(&self, state: StateMut<'_>) {
        let Ok(mut fields) = self.fields(state.start.len(), state.words) else { return };
        fields.set_tiers(state.start);
        fields.arrange_by_tier(state.random);
        fields.resample_all(self.beta, state.random);
    }

    /// Encodes the adopted ranking as pairs: one for each two constraints in adjacent tiers, while
    /// there is room.
    fn adopt_values(&self, state: StateMut<'_>) {
        let constraints = state.start.len();
        let Ok(mut fields) = self.fields(constraints, state.words) else { return };
        let [of_constraint, of_place] = &mut fields.tiers;
        prior::tiers(fields.values, of_constraint, of_place);
        let tiers = || of_constraint.iter().copied().enumerate();
        let neighbours = tiers().flat_map(|(lower, own)| {
            tiers()
                .filter(move |&(_, tier)| tier + 1 == own)
                .map(move |(higher, _)| (higher, lower))
        });
        let pairs = fields.store.pairs.chunks_exact_mut(Pairs::width(constraints).max(1));
        for ((pair, weight), (higher, lower)) in
            pairs.zip(&mut *fields.store.weights).zip(neighbours)
        {
            Pairs::write(
                (0..constraints).map(|c| f32::from(c == higher) - f32::from(c == lower)),
                pair,
            );
            *weight = ADOPTED_WEIGHT;
        }
        fields.arrange_by_tier(state.random);
        fields.set_tiers(state.start);
        fields.resample_all(self.beta, state.random);
    }

    fn refresh(&self, state: StateMut<'_>) {
        if let Ok(mut fields) = self.fields(state.start.len(), state.words) {
            fields.set_tiers(state.start);
        }
    }

    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        ensure_one_parse(example, &observation.evidence, scratch)?;
        let (constraints, random) = (state.start.len(), state.random);
        let (mut fields, width) =
            (self.fields(constraints, state.words)?, Pairs::width(constraints));
        let mut new = NewPairs {
            contrast: Contrast::carve(constraints, &mut scratch)?,
            pairs: scratch.carve(width.saturating_mul(MOST_RIVALS))?,
            weights: [0.0; MOST_RIVALS],
            count: 0,
        };
        let evidence = &observation.evidence;
        let outcome =
            self.vote_and_compare(fields.blocks, example, evidence, random, &mut new, scratch)?;

        if self.decay > 0.0 {
            fields.store.fade(self.decay);
        }
        for (index, &weight) in new.weights.iter().enumerate().take(new.count) {
            let pair = memory::row(new.pairs, width, index);
            if !fields.store.add(pair, weight) {
                let loads = bytemuck::try_cast_slice_mut(fields.table).assured();
                fields.store.forget_redundant(fields.values, loads, random);
                fields.store.add(pair, weight);
            }
        }
        // Even-numbered moves go to the highest constraint on each side of the first new pair in
        // turn, and the others to random constraints.
        let pair = Pairs::new(constraints, new.pairs).get(0);
        let leaders = [pair.for_winner, pair.for_loser].map(|side| leader(side, fields.values).0);
        fields.resample(self.beta, self.moves as usize, random, &|turn, random| {
            let aimed = turn % 2 == 0 && new.count > 0;
            if aimed { leaders[turn / 2 % 2] } else { random.below(constraints) }
        });
        Ok(outcome)
    }

    /// Writes the sampled ranking that has the fewest errors.
    fn values(&self, state: State<'_>, values: &mut [f32]) {
        let Ok((blocks, counter)) = self.read(state) else { return };
        let blocks_errors = blocks.chunks_exact(values.len().max(1)).map(|p| counter.errors(p));
        let errors = blocks_errors.flatten().enumerate();
        let best = errors.reduce(|best, next| if next.1 < best.1 { next } else { best });
        ranking(blocks, best.map_or(0, |(voter, _)| voter), values);
    }

    fn predict<E: Example + ?Sized>(
        &self,
        state: State<'_>,
        example: &E,
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let votes =
            Votes::count(self.read(state)?.0, self.rankings as usize, example, &mut scratch)?;
        let winner = votes.winner(votes.leader(|_| true).ok_or(Error::NoMatch)?);
        ensure(winner.len() <= output.len(), Error::ShortBuffer)?;
        memory::copy(winner, output);
        Ok(winner.len())
    }

    fn probabilities<E: Example + ?Sized>(
        &self,
        state: State<'_>,
        example: &E,
        random: &mut Random,
        shares: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let (blocks, values) = (self.read(state)?.0, scratch.carve(state.start.len())?);
        let (own, sums) = (scratch.carve(shares.len())?, scratch.carve::<f32>(shares.len())?);
        sums.fill(0.0);
        for voter in 0..self.rankings as usize {
            Grammar::trusted(Theory::Ot, ranking(blocks, voter, values).values, 0.0)
                .probabilities(example, 0, random, own, scratch)?;
            sums.iter_mut().zip(&*own).for_each(|(sum, own)| *sum += own);
        }
        shares.iter_mut().zip(sums).for_each(|(share, sum)| *share = *sum / self.rankings as f32);
        Ok(())
    }

    /// Keeps the order of the remaining constraints in each ranking. A stored pair is kept if some remaining
    /// constraint prefers its winner, and another its loser.
    fn carry_over(&self, state: StateMut<'_>, old: &dyn Saved, origins: &[u32]) -> bool {
        let (constraints, random) = (state.start.len(), state.random);
        let Ok(mut fields) = self.fields(constraints, state.words) else { return false };
        fields.set_tiers(state.start);
        let (old_places, old_weights, old_pairs) = (old.field(1), old.field(2), old.field(3));
        let (old_count, old_half) = (old.constraints(), bits::words(old.constraints()));

        let (mut kept, mut held) = (true, 0);
        for index in (0..old_weights.stored()).filter(|&index| old_weights.real(index) > 0.0) {
            let at = index.wrapping_mul(2 * old_half);
            let excess = origins.iter().map(|&origin| old_pairs.preference(at, old_half, origin));
            if !excess.clone().any(|more| more < 0.0) {
                continue;
            }
            let satisfiable = excess.clone().any(|more| more > 0.0);
            let Some(weight) = fields.store.weights.get_mut(held).filter(|_| satisfiable) else {
                kept = false;
                continue;
            };
            *weight = old_weights.real(index);
            Pairs::write(
                excess,
                memory::row_mut(fields.store.pairs, Pairs::width(constraints), held),
            );
            held += 1;
        }

        let old_blocks = old.method::<Self>().map_or(1, |old| old.blocks()).max(1);
        fields.arrange(|block, constraint, lane, _| {
            match origins.get(constraint).copied().unwrap_or(NEW) {
                NEW => random.uniform() * old_count as f32,
                origin => {
                    let row = (block % old_blocks * old_count).wrapping_add(origin as usize);
                    let word = old_places.word(row.wrapping_mul(LANES / 2).wrapping_add(lane / 2));
                    f32::from((word >> (lane % 2 * 16)) as u16)
                }
            }
        });
        fields.resample_all(self.beta, random);
        kept
    }
}

impl Vote for SampledMajority {
    fn dominance(&self, state: State<'_>, shares: &mut [f32], _: &mut [u32]) -> Result<()> {
        let (blocks, constraints) = (self.read(state)?.0, state.start.len().max(1));
        shares.fill(0.0);
        for block in blocks.chunks_exact(constraints) {
            for (row, higher) in shares.chunks_exact_mut(constraints).zip(block) {
                for (share, lower) in row.iter_mut().zip(block) {
                    *share += higher.iter().zip(lower).filter(|(a, b)| a < b).count() as f32;
                }
            }
        }
        shares.iter_mut().for_each(|share| *share /= self.rankings as f32);
        Ok(())
    }
}
