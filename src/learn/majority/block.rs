//! A block of sixteen sampled rankings, one in each lane of a vector, so that one pass over the pairs moves them all.

use super::pair_store::PairStore;
use crate::grammar::pairs::Pair;
use crate::grammar::ranking::TOP;
use crate::memory;
use crate::number::{Random, Real, vector};
use core::array::from_fn;

/// How many rankings a block has.
pub(super) const LANES: usize = 16;

/// A constraint's place in each ranking of a block, from 0 for the highest.
pub(super) type Places = [i16; LANES];

/// The first ranking of a block is sampled with β raised to this power, that is at a lower
/// temperature. A true sample makes a few needless errors, and this ranking is a candidate for the
/// best single one.
const STRICTER: f32 = 4.0;

/// The place of a constraint that has been taken out: below all others.
const NOWHERE: i16 = i16::MAX;

/// For each ranking in `block`, the place (0 is the top) of the highest constraint in `set`.
#[inline(always)]
fn highest(block: &[Places], set: &[u32]) -> Places {
    let mut highest = [NOWHERE; LANES];
    for (index, &word) in set.iter().enumerate() {
        for bit in super::subsets::members(word) {
            if let Some(places) = block.get(index * 32 + bit as usize) {
                highest = from_fn(|lane| highest[lane].min(places[lane]));
            }
        }
    }
    highest
}

/// Writes the ranking in `lane` as ranking values: `TOP` − place, for each constraint.
pub(super) fn values(block: &[Places], lane: usize, values: &mut [f32]) {
    for (value, places) in values.iter_mut().zip(block) {
        *value = TOP - f32::from(places[lane % LANES]);
    }
}

/// Sorts each ranking by `key(constraint, lane)`, lowest first. `keys` is scratch, with a row for
/// each constraint.
pub(super) fn arrange(
    block: &mut [Places],
    keys: &mut [[f32; LANES]],
    mut key: impl FnMut(usize, usize) -> f32,
) {
    for (constraint, keys) in keys.iter_mut().enumerate() {
        *keys = from_fn(|lane| key(constraint, lane));
    }
    for (constraint, (places, own)) in block.iter_mut().zip(&*keys).enumerate() {
        *places = [0; LANES];
        for (other, keys) in keys.iter().enumerate() {
            let above = |lane: usize| (keys[lane], other) < (own[lane], constraint);
            *places = from_fn(|lane| places[lane].wrapping_add(above(lane).into()));
        }
    }
}

/// Counts a ranking's errors: the weights of the stored pairs that it violates, plus those of the prior.
pub(super) struct ErrorCounter<'a> {
    pub store: PairStore<&'a [f32], &'a [u32]>,
    /// The tier of each constraint and of each place, as in [`super::prior`].
    pub tiers: [&'a [u32]; 2],
}

impl ErrorCounter<'_> {
    /// The prior's errors for `constraint` at `place`: the distance between their tiers. If `place` is past
    /// the end, as for a constraint that has been taken out, the result is never used.
    #[inline(always)]
    fn displacement(&self, constraint: usize, place: usize) -> f32 {
        let [own, there] = [(self.tiers[0], constraint), (self.tiers[1], place)]
            .map(|(tiers, index)| tiers.get(index).copied().unwrap_or(0));
        own.abs_diff(there) as f32
    }

    /// For each ranking in `block`: the total weight of the pairs that it violates, plus the prior's errors.
    pub fn errors(&self, block: &[Places]) -> [f32; LANES] {
        let mut errors = [0.0; LANES];
        for (pair, weight) in self.store.iter() {
            let (winner, loser) = (highest(block, pair.for_winner), highest(block, pair.for_loser));
            errors = from_fn(|lane| errors[lane] + weight * f32::from(loser[lane] < winner[lane]));
        }
        for (constraint, places) in block.iter().enumerate() {
            errors =
                from_fn(|lane| errors[lane] + self.displacement(constraint, places[lane] as usize));
        }
        errors
    }

    /// A Gibbs move: takes `constraint` out of each ranking, and puts it back in a place with a
    /// chance in proportion to β^errors. `table` has a row for each place.
    pub fn gibbs_move(
        &self,
        block: &mut [Places],
        constraint: usize,
        log_beta: f32,
        random: &mut Random,
        table: &mut [[f32; LANES]],
    ) {
        let uniforms: [f32; LANES] = from_fn(|_| random.uniform());
        vector::widest(
            #[inline(always)]
            || {
                let Some(&old) = block.get(constraint) else { return };
                for places in block.iter_mut() {
                    *places = from_fn(|s| places[s].wrapping_sub((places[s] > old[s]).into()));
                }
                memory::set(block, constraint, [NOWHERE; LANES]);
                self.differences(block, constraint, table);
                let new = draw(table, log_beta, uniforms);
                for places in block.iter_mut() {
                    *places = from_fn(|s| places[s].wrapping_add((places[s] >= new[s]).into()));
                }
                memory::set(block, constraint, new);
            },
        );
    }

    /// Fills `table[p]` with errors(p) − errors(p − 1), where errors(p) are a ranking's errors with
    /// `constraint`, which has been taken out, put back at place p.
    #[inline(always)]
    fn differences(&self, block: &[Places], constraint: usize, table: &mut [[f32; LANES]]) {
        table.fill([0.0; LANES]);
        let mut below = |places: Places, errors: [f32; LANES]| {
            for lane in 0..LANES {
                if let Some(row) = table.get_mut(places[lane] as u16 as usize + 1) {
                    row[lane] += errors[lane];
                }
            }
        };
        self.store.mentioning(
            constraint,
            #[inline(always)]
            |Pair { for_winner, for_loser }, weight| {
                let (allies, opponents, weight) =
                    match crate::bits::contains(for_winner, constraint) {
                        true => (for_winner, for_loser, weight),
                        false => (for_loser, for_winner, -weight),
                    };
                // `constraint` decides the pair only if it is above the highest opponent, and no
                // ally already is.
                let (ally, opponent) = (highest(block, allies), highest(block, opponents));
                let errors = from_fn(|lane| if opponent[lane] < ally[lane] { weight } else { 0.0 });
                if errors.iter().fold(false, |any, &errors| any | (errors != 0.0)) {
                    below(opponent, errors);
                }
            },
        );
        if self.tiers[1].last() != Some(&0) {
            for (other, &places) in block.iter().enumerate() {
                let sinking = |constraint: usize, place: usize| {
                    self.displacement(constraint, place + 1) - self.displacement(constraint, place)
                };
                let swap = |place: usize| sinking(constraint, place) - sinking(other, place);
                below(places, places.map(|place| swap(place as u16 as usize)));
            }
        }
    }
}

/// Draws a place in each ranking with a probability in proportion to β^errors, by inverting the
/// cumulative distribution at `uniforms`. `table` is from [`ErrorCounter::differences`].
#[inline(always)]
fn draw(table: &mut [[f32; LANES]], log_beta: f32, uniforms: [f32; LANES]) -> Places {
    let (mut errors, mut fewest) = ([0.0; LANES], [0.0f32; LANES]);
    for row in table.iter_mut() {
        errors = from_fn(|lane| errors[lane] + row[lane]);
        fewest = from_fn(|s| if errors[s] < fewest[s] { errors[s] } else { fewest[s] });
        *row = errors;
    }
    let log_beta: [f32; LANES] = from_fn(|lane| log_beta * if lane == 0 { STRICTER } else { 1.0 });
    let mut total = [0.0; LANES];
    for row in table.iter_mut() {
        for lane in 0..LANES {
            total[lane] += Real::exp((row[lane] - fewest[lane]) * log_beta[lane]);
        }
        *row = total;
    }
    let mut places: Places = [0; LANES];
    for row in table.split_last().map_or(&[][..], |(_, rows)| rows) {
        places = from_fn(|s| places[s].wrapping_add((row[s] <= uniforms[s] * total[s]).into()));
    }
    places
}
