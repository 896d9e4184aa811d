//! All N! rankings with their weights, in a table over the subsets of the constraints.
//!
//! A ranking is a path from the empty set to the full one, and each step, "next comes `c`", has a
//! whole number of errors. The table holds each step's *regret*: how many more errors the best
//! path through it makes than the best path from the same set. Every set thus has a step without
//! regret, and its *weight*, the sum of β^regret over the paths from it, lies between 1 and N!
//! however long the stream is.

use super::subsets::{self, MOST, Set, Threat, members};
use crate::grammar::ranking::TOP;
use crate::number::Real;
use crate::words;

/// The regret of a step that no remaining ranking takes.
pub(super) const RULED_OUT: u32 = u32::MAX;

/// The powers of β.
pub(super) struct Powers {
    table: [f32; 128],
    log: f32,
}

impl Powers {
    pub fn new(beta: f32) -> Self {
        let mut powers = Self { table: [0.0; 128], log: Real::ln(beta) };
        for (power, regret) in powers.table.iter_mut().zip(0u8..) {
            *power = Real::exp(f32::from(regret) * powers.log);
        }
        powers
    }

    #[inline(always)]
    fn of(&self, regret: u32) -> f32 {
        // Up to β = 1/2 the table reaches zero.
        if self.table[127] == 0.0 {
            self.table[regret.min(127) as usize]
        } else {
            Real::exp(regret as f32 * self.log)
        }
    }
}

/// Where the step from `set` by `constraint` lies in a table for this many constraints.
#[inline(always)]
pub(super) fn step(constraints: usize, set: Set, constraint: u32) -> usize {
    let lower = (1u32 << (constraint % 32)) - 1;
    let others = set & lower | set >> 1 & !lower;
    (constraint as usize).wrapping_mul(column(constraints)).wrapping_add(others as usize)
}

/// The words in the steps of one constraint. A pass reads all columns at once, and long ones are
/// padded lest they compete for the same lines of the processor's cache.
#[inline(always)]
pub(super) const fn column(constraints: usize) -> usize {
    sets(constraints) / 2 + if constraints > 12 { 80 } else { 0 }
}

/// How many sets of constraints there are, saturating.
#[inline(always)]
pub(super) const fn sets(constraints: usize) -> usize {
    if constraints < usize::BITS as usize { 1 << constraints } else { usize::MAX }
}

#[inline(always)]
fn at<T: Copy + Default>(table: &[T], set: Set) -> T {
    table.get(set as usize).copied().unwrap_or_default()
}

#[inline(always)]
fn put<T>(table: &mut [T], set: Set, value: T) {
    if let Some(slot) = table.get_mut(set as usize) {
        *slot = value;
    }
}

/// The table, to read (`&[_]`) or to change (`&mut [_]`).
pub(super) struct Electorate<R, W> {
    pub constraints: usize,
    pub regrets: R,
    pub weights: W,
    pub powers: Powers,
}

impl<R: AsRef<[u32]>, W: AsRef<[f32]>> Electorate<R, W> {
    #[inline(always)]
    fn outside(&self, set: Set) -> Set {
        subsets::all(self.constraints) & !set
    }

    #[inline(always)]
    fn regret(&self, set: Set, constraint: u32) -> u32 {
        let step = step(self.constraints, set, constraint);
        self.regrets.as_ref().get(step).copied().unwrap_or(RULED_OUT)
    }

    /// The sum over `steps` from `set` of β^regret times what `onward` gives for the next set.
    #[inline(always)]
    fn sum(&self, set: Set, steps: Set, onward: &[f32]) -> f32 {
        let mut sum = 0.0;
        for next in members(steps) {
            sum += self.powers.of(self.regret(set, next)) * at(onward, set | 1 << next);
        }
        sum
    }

    /// The share of the weight whose rankings let none of `rivals` win. `spare` has a place for
    /// each set.
    pub fn vote(&self, rivals: &mut [Threat], spare: &mut [f32]) -> f32 {
        let weights = self.weights.as_ref();
        subsets::undecided(
            rivals,
            #[inline(always)]
            |set, Threat { ties, beats }| {
                let steps = self.outside(set) & !beats;
                let sum =
                    self.sum(set, steps & ties, spare) + self.sum(set, steps & !ties, weights);
                put(spare, set, sum);
            },
        );
        (at(spare, 0) / at(weights, 0)).min(1.0)
    }

    /// Whether any ranking that is not ruled out lets none of `rivals` win, however light it is.
    pub fn allows(&self, rivals: &mut [Threat], spare: &mut [u32]) -> bool {
        subsets::undecided(rivals, |set, Threat { ties, beats }| {
            let open = members(self.outside(set) & !beats).any(|next| {
                self.regret(set, next) != RULED_OUT
                    && (ties >> next & 1 == 0 || at(spare, set | 1 << next) != 0)
            });
            put(spare, set, open.into());
        });
        at(spare, 0) != 0
    }

    /// Writes a ranking with the fewest errors. Of equal steps it takes the one with most weight
    /// behind it, and then the one whose constraint starts highest.
    pub fn best(&self, start: &[f32], values: &mut [f32]) {
        let (mut set, mut level) = (0, TOP);
        let merit = |set: Set, next: u32| {
            (!self.regret(set, next), at(self.weights.as_ref(), set | 1 << next), at(start, next))
        };
        while let Some(next) = members(self.outside(set))
            .reduce(|best, next| if merit(set, next) > merit(set, best) { next } else { best })
        {
            put(values, next, level);
            (set, level) = (set | 1 << next, level - 1.0);
        }
    }

    /// Writes the share of the weight that ranks each constraint above each other one. `reach`
    /// has a place for each set, and `sums` for each share.
    pub fn dominance(&self, shares: &mut [f32], reach: &mut [f32], sums: &mut [u32]) {
        // Whole numbers, because a float would drop the last of a million small terms.
        const WHOLE: f32 = (1u32 << 31) as f32;
        let (constraints, weights) = (self.constraints, self.weights.as_ref());
        reach.fill(0.0);
        sums.fill(0);
        put(reach, 0, WHOLE);
        for set in 0..subsets::all(constraints) {
            let (arriving, outside) = (at(reach, set), self.outside(set));
            if arriving < 0.01 {
                continue;
            }
            for next in members(outside) {
                let share = arriving * (self.sum(set, 1 << next, weights) / at(weights, set));
                put(reach, set | 1 << next, at(reach, set | 1 << next) + share);
                let row = words::row_mut(sums, constraints, next as usize);
                for (sum, lower) in row.iter_mut().zip(0..MOST) {
                    *sum = sum.wrapping_add((outside >> lower & 1) * (share + 0.5) as u32);
                }
            }
        }
        let sum = |a: usize, b: usize| at(words::row(sums, constraints, a), b as u32) as f32;
        for a in 0..constraints {
            for (b, share) in words::row_mut(shares, constraints, a).iter_mut().enumerate() {
                *share = if a == b { 0.0 } else { sum(a, b) / (sum(a, b) + sum(b, a)).larger(1.0) };
            }
        }
    }
}

impl Electorate<&mut [u32], &mut [f32]> {
    /// Charges `errors` to every step at which one of `rivals` would win. `rises` has a place for
    /// each set.
    pub fn charge(&mut self, rivals: &mut [Threat], errors: u32, rises: &mut [u32]) {
        subsets::undecided(
            rivals,
            #[inline(always)]
            |set, Threat { ties, beats }| {
                let outside = self.outside(set);
                let rise = settle(self.regrets, self.constraints, set, |next| {
                    // Rivals that win at a step do not tie on it, but others may.
                    let later = at(rises, (set | 1 << next) * (ties >> next & 1));
                    ((beats >> next & 1) * errors).saturating_add(later * (ties >> next & 1))
                });
                put(rises, set, rise);
                let weight = self.sum(set, outside, self.weights);
                put(self.weights, set, weight);
            },
        );
    }

    /// Fills the table from the errors of each step. The weights must then be counted.
    pub fn fill(&mut self, errors: impl Fn(Set, u32) -> u32) {
        let rises: &mut [u32] = bytemuck::try_cast_slice_mut(self.weights).unwrap_or_default();
        let full = subsets::all(self.constraints);
        self.regrets.fill(0);
        put(rises, full, 0);
        for set in (0..full).rev() {
            let added = |next: u32| errors(set, next).saturating_add(at(rises, set | 1 << next));
            let rise = settle(self.regrets, self.constraints, set, added);
            put(rises, set, rise);
        }
    }

    /// Works out every weight from the regrets.
    pub fn count(&mut self) {
        let full = subsets::all(self.constraints);
        put(self.weights, full, 1.0);
        for set in (0..full).rev() {
            let weight = self.sum(set, full & !set, self.weights);
            put(self.weights, set, weight);
        }
    }

    /// Whether every ranking is ruled out, once the weights are counted.
    pub fn is_empty(&self) -> bool {
        at(self.weights, 0) == 0.0
    }
}

/// Adds errors to the steps from `set`, brings their least regret back to zero, and returns how
/// many errors the best path from `set` has gained.
#[inline(always)]
fn settle(regrets: &mut [u32], constraints: usize, set: Set, added: impl Fn(u32) -> u32) -> u32 {
    let steps = subsets::all(constraints) & !set;
    let mut least = RULED_OUT;
    for next in members(steps) {
        if let Some(regret) = regrets.get_mut(step(constraints, set, next)) {
            *regret = regret.saturating_add(added(next));
            least = least.min(*regret);
        }
    }
    if least > 0 {
        for next in members(steps) {
            if let Some(regret) = regrets.get_mut(step(constraints, set, next)) {
                *regret -= if *regret == RULED_OUT { 0 } else { least.min(*regret) };
            }
        }
    }
    least
}
