//! Sixteen sampled rankings side by side, so that one pass over the pairs moves them all.

use super::memory::Memory;
use crate::grammar::pairs::Pair;
use crate::grammar::ranking::TOP;
use crate::memory;
use crate::number::{Random, Real, vector};
use core::array::from_fn;

/// How many rankings a panel has.
pub(super) const SEATS: usize = 16;

/// A constraint's place in each ranking of a panel, from 0 for the highest.
pub(super) type Places = [i16; SEATS];

/// How many times as much an error costs the first ranking of a panel. A fair sample makes a few
/// needless errors, and this one is there to be the best single ranking.
const STRICTER: f32 = 4.0;

/// Below every place.
const NOWHERE: i16 = i16::MAX;

/// The highest place that a member of `set` has in each ranking.
#[inline(always)]
fn highest(panel: &[Places], set: &[u32]) -> Places {
    let mut highest = [NOWHERE; SEATS];
    for (index, &word) in set.iter().enumerate() {
        for bit in super::subsets::members(word) {
            if let Some(places) = panel.get(index * 32 + bit as usize) {
                highest = from_fn(|seat| highest[seat].min(places[seat]));
            }
        }
    }
    highest
}

/// Writes the ranking in `seat` as values.
pub(super) fn values(panel: &[Places], seat: usize, values: &mut [f32]) {
    for (value, places) in values.iter_mut().zip(panel) {
        *value = TOP - f32::from(places[seat % SEATS]);
    }
}

/// Seats rankings in the order of `key`, which is asked once for each constraint and seat.
/// `keys` has a place for each constraint.
pub(super) fn seat(
    panel: &mut [Places],
    keys: &mut [[f32; SEATS]],
    mut key: impl FnMut(usize, usize) -> f32,
) {
    for (constraint, keys) in keys.iter_mut().enumerate() {
        *keys = from_fn(|seat| key(constraint, seat));
    }
    for (constraint, (places, own)) in panel.iter_mut().zip(&*keys).enumerate() {
        *places = [0; SEATS];
        for (other, keys) in keys.iter().enumerate() {
            let above = |seat: usize| (keys[seat], other) < (own[seat], constraint);
            *places = from_fn(|seat| places[seat].wrapping_add(above(seat).into()));
        }
    }
}

/// What a ranking's errors are counted from.
pub(super) struct Record<'a> {
    pub memory: Memory<&'a [f32], &'a [u32]>,
    /// The tier of each constraint and of each place, as in [`super::prior`].
    pub tiers: [&'a [u32]; 2],
}

impl Record<'_> {
    /// The errors of `constraint` at `place` under the prior.
    #[inline(always)]
    fn displacement(&self, constraint: usize, place: usize) -> f32 {
        let [own, there] = [(self.tiers[0], constraint), (self.tiers[1], place)]
            .map(|(tiers, index)| tiers.get(index).copied().unwrap_or_default());
        own.abs_diff(there) as f32
    }

    /// The errors of each ranking.
    pub fn errors(&self, panel: &[Places]) -> [f32; SEATS] {
        let mut errors = [0.0; SEATS];
        for (pair, weight) in self.memory.iter() {
            let (winner, loser) = (highest(panel, pair.for_winner), highest(panel, pair.for_loser));
            errors = from_fn(|seat| errors[seat] + weight * f32::from(loser[seat] < winner[seat]));
        }
        for (constraint, places) in panel.iter().enumerate() {
            errors =
                from_fn(|seat| errors[seat] + self.displacement(constraint, places[seat] as usize));
        }
        errors
    }

    /// A Gibbs move: takes `constraint` out of each ranking, and puts it back in a place with a
    /// chance in proportion to β^errors. `table` has a row for each place.
    pub fn shift(
        &self,
        panel: &mut [Places],
        constraint: usize,
        log_beta: f32,
        random: &mut Random,
        table: &mut [[f32; SEATS]],
    ) {
        let lots: [f32; SEATS] = from_fn(|_| random.uniform());
        vector::widest(
            #[inline(always)]
            || {
                let Some(&old) = panel.get(constraint) else { return };
                for places in panel.iter_mut() {
                    *places = from_fn(|s| places[s].wrapping_sub((places[s] > old[s]).into()));
                }
                set(panel, constraint, [NOWHERE; SEATS]);
                self.differences(panel, constraint, table);
                let new = draw(table, log_beta, lots);
                for places in panel.iter_mut() {
                    *places = from_fn(|s| places[s].wrapping_add((places[s] >= new[s]).into()));
                }
                set(panel, constraint, new);
            },
        );
    }

    /// Writes how many more errors `constraint`, which has been taken out, makes in each place
    /// than in the one above.
    #[inline(always)]
    fn differences(&self, panel: &[Places], constraint: usize, table: &mut [[f32; SEATS]]) {
        table.fill([0.0; SEATS]);
        let mut below = |places: Places, errors: [f32; SEATS]| {
            for seat in 0..SEATS {
                if let Some(row) = table.get_mut(places[seat] as u16 as usize + 1) {
                    row[seat] += errors[seat];
                }
            }
        };
        self.memory.mentioning(
            constraint,
            #[inline(always)]
            |Pair { for_winner, for_loser }, weight| {
                let (allies, opponents, weight) =
                    match crate::bits::contains(for_winner, constraint) {
                        true => (for_winner, for_loser, weight),
                        false => (for_loser, for_winner, -weight),
                    };
                // It decides the pair only above its top opponent, and only if no ally is there.
                let (ally, opponent) = (highest(panel, allies), highest(panel, opponents));
                let errors = from_fn(|seat| if opponent[seat] < ally[seat] { weight } else { 0.0 });
                if errors.iter().fold(false, |any, &errors| any | (errors != 0.0)) {
                    below(opponent, errors);
                }
            },
        );
        if self.tiers[1].last() != Some(&0) {
            for (other, &places) in panel.iter().enumerate() {
                let sinking = |constraint: usize, place: usize| {
                    self.displacement(constraint, place + 1) - self.displacement(constraint, place)
                };
                let swap = |place: usize| sinking(constraint, place) - sinking(other, place);
                below(places, places.map(|place| swap(place as u16 as usize)));
            }
        }
    }
}

#[inline(always)]
fn set(panel: &mut [Places], constraint: usize, places: Places) {
    memory::copy(&[places], panel.get_mut(constraint..).unwrap_or_default());
}

/// Picks a place in each ranking, from the differences in errors and a lot in [0, 1).
#[inline(always)]
fn draw(table: &mut [[f32; SEATS]], log_beta: f32, lots: [f32; SEATS]) -> Places {
    let (mut errors, mut fewest) = ([0.0; SEATS], [0.0f32; SEATS]);
    for row in table.iter_mut() {
        errors = from_fn(|seat| errors[seat] + row[seat]);
        fewest = from_fn(|s| if errors[s] < fewest[s] { errors[s] } else { fewest[s] });
        *row = errors;
    }
    let log_beta: [f32; SEATS] = from_fn(|seat| log_beta * if seat == 0 { STRICTER } else { 1.0 });
    let mut total = [0.0; SEATS];
    for row in table.iter_mut() {
        for seat in 0..SEATS {
            total[seat] += Real::exp((row[seat] - fewest[seat]) * log_beta[seat]);
        }
        *row = total;
    }
    let mut places: Places = [0; SEATS];
    for row in table.split_last().map_or(&[][..], |(_, rows)| rows) {
        places = from_fn(|s| places[s].wrapping_add((row[s] <= lots[s] * total[s]).into()));
    }
    places
}
