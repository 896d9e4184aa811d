//! What `sampled-majority` remembers: a bounded store of winner-loser pairs, each with a weight.

use crate::bits;
use crate::grammar::pairs::{Pair, Pairs};
use crate::memory::{self, Assured};
use crate::number::Random;

/// A full store evicts 1 / `EVICTED` of its pairs at a time.
const EVICTED: usize = 16;

/// Each evicted pair is the most redundant of this many random ones.
const CONSIDERED: usize = 8;

/// A pair whose weight decays below this is removed.
const FADED: f32 = 1e-3;

/// A pair's gap, the distance between its two [`leader`]s, is binned by ⌊log₂ gap⌋ into this many bands.
const BANDS: usize = 8;

/// For one constraint, `[side][band]` is the total weight of the pairs with a gap in that band or a
/// lower one, in which it is the upper (0) or the lower (1) leader.
pub(super) type Loads = [[f32; BANDS]; 2];

/// Weighted winner-loser pairs, over `&[_]` to read or `&mut [_]` to change. Weight 0 marks a free slot.
pub(super) struct PairStore<W, P> {
    pub constraints: usize,
    pub weights: W,
    pub pairs: P,
}

impl<W: AsRef<[f32]>, P: AsRef<[u32]>> PairStore<W, P> {
    #[inline(always)]
    fn pair(&self, place: usize) -> Pair<'_> {
        Pairs::new(self.constraints, self.pairs.as_ref()).get(place)
    }

    /// Each pair, with its weight.
    pub fn iter(&self) -> impl Iterator<Item = (Pair<'_>, f32)> {
        let held = self.weights.as_ref().iter().enumerate().filter(|&(_, &weight)| weight > 0.0);
        held.map(|(place, &weight)| (self.pair(place), weight))
    }

    /// Calls `visit(pair, weight)` for each pair in which `constraint` prefers the winner or the loser.
    #[inline(always)]
    pub fn mentioning(&self, constraint: usize, mut visit: impl FnMut(Pair<'_>, f32)) {
        let (half, weights) = (bits::words(self.constraints).max(1), self.weights.as_ref());
        let from = |word: usize| self.pairs.as_ref().get(word..).assured();
        let (winners, losers) = (from(constraint / 32), from(constraint / 32 + half));
        // Test 32 pairs into a bit mask before visiting any, to avoid an unpredictable branch for each pair.
        for first in (0..weights.len()).step_by(32) {
            let mut found = 0;
            for offset in 0..32 {
                let at = (first + offset).wrapping_mul(2 * half);
                let word = |side: &[u32]| side.get(at).copied().unwrap_or(0);
                found |= ((word(winners) | word(losers)) >> (constraint % 32) & 1) << offset;
            }
            for place in super::subsets::members(found).map(|offset| first + offset as usize) {
                visit(self.pair(place), memory::at(weights, place));
            }
        }
    }
}

impl PairStore<&mut [f32], &mut [u32]> {
    /// Takes the fraction `decay` off every weight.
    pub fn fade(&mut self, decay: f32) {
        for weight in self.weights.iter_mut() {
            let faded = *weight * (1.0 - decay);
            *weight = if faded < FADED { 0.0 } else { faded };
        }
    }

    /// Adds `weight` to `pair`, inserting it if it is new. Returns false if there is no room for it.
    pub fn add(&mut self, pair: &[u32], weight: f32) -> bool {
        let same = |&place: &usize| memory::row(self.pairs, pair.len(), place).iter().eq(pair);
        let known = (0..self.weights.len()).find(same);
        let place = known.or_else(|| self.weights.iter().position(|&weight| weight == 0.0));
        let Some((place, slot)) = place.and_then(|at| Some((at, self.weights.get_mut(at)?))) else {
            return false;
        };
        *slot += weight;
        memory::copy(pair, memory::row_mut(self.pairs, pair.len(), place));
        true
    }

    /// Forgets some of the pairs that others have made redundant under the ranking `values`.
    ///
    /// A pair's redundancy is the smaller of its two leaders' [`Loads`], divided by its own weight.
    /// It does not depend on whether the ranking satisfies the pair, or the learner would keep only
    /// what it already believes.
    pub fn forget_redundant(&mut self, values: &[f32], loads: &mut [Loads], random: &mut Random) {
        loads.fill(Loads::default());
        for (pair, weight) in self.iter() {
            let (leaders, band) = gap(pair, values);
            for (side, leader) in leaders.into_iter().enumerate() {
                if let Some(loads) = loads.get_mut(leader) {
                    loads[side].iter_mut().skip(band).for_each(|load| *load += weight);
                }
            }
        }
        for _ in 0..self.weights.len().div_ceil(EVICTED) {
            let mut most = (0.0, 0);
            for _ in 0..CONSIDERED {
                let place = random.below(self.weights.len());
                let ([upper, lower], band) = gap(self.pair(place), values);
                let load = |leader: usize, side: usize| {
                    loads.get(leader).and_then(|loads| loads[side].get(band)).map_or(0.0, |&l| l)
                };
                let weight = memory::at(self.weights, place);
                let redundancy = load(upper, 0).min(load(lower, 1)) / weight;
                if weight > 0.0 && redundancy > most.0 {
                    most = (redundancy, place);
                }
            }
            memory::set(self.weights, most.1, 0.0);
        }
    }
}

/// The [`leader`] of each side of `pair`, higher first, and their band: about log₂ of their gap in value.
fn gap(pair: Pair<'_>, values: &[f32]) -> ([usize; 2], usize) {
    let [a, b] = [pair.for_winner, pair.for_loser].map(|side| leader(side, values));
    let (upper, lower) = if a.1 >= b.1 { (a, b) } else { (b, a) };
    let band = ((upper.1 - lower.1 + 0.5) as u32).max(1).ilog2();
    ([upper.0, lower.0], (band as usize).min(BANDS - 1))
}

/// The highest member of `side` under `values`, and its value.
pub(super) fn leader(side: &[u32], values: &[f32]) -> (usize, f32) {
    let valued = bits::members(side).filter_map(|member| Some((member, *values.get(member)?)));
    valued.fold((0, f32::MIN), |top, next| if next.1 > top.1 { next } else { top })
}
