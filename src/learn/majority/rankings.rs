//! All N! rankings with their weights, in a table over the subsets of the constraints.
//!
//! A ranking is a path from the empty set to the full one, and each step, "next comes `c`", has a
//! whole number of errors. The table holds each step's *regret*: how many more errors the best
//! path through it makes than the best path from the same set. Every set thus has a step without
//! regret, and its *weight*, the sum of β^regret over the paths from it, lies between 1 and N!
//! however long the stream is.

use super::subsets::{self, Comparison, MOST, Set, members};
use crate::grammar::ranking::TOP;
use crate::memory::{self, Assured};
use crate::number::Real;
use core::hint::select_unpredictable;
use core::ops::Range;

/// The regret of a step that no remaining ranking takes.
pub(super) const RULED_OUT: u32 = u32::MAX;

/// The powers of β.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Powers {
    table: [f32; 128],
    log: f32,
}

impl Powers {
    pub fn set(&mut self, beta: f32) {
        self.log = Real::ln(beta);
        for (power, regret) in self.table.iter_mut().zip(0u8..) {
            *power = Real::exp(f32::from(regret) * self.log);
        }
    }

    #[inline(always)]
    fn of(&self, regret: u32) -> f32 {
        // If β ≤ 1/2, the last entry has underflowed to 0, and so stands for every larger regret.
        if self.table[127] == 0.0 {
            self.table[regret.min(127) as usize]
        } else {
            Real::exp(regret as f32 * self.log)
        }
    }
}

/// The range of `regrets` for `set`, with one entry for each constraint outside it. Rows are ordered by the
/// numeric value of `set`.
#[inline(always)]
pub(super) fn row(constraints: usize, set: Set) -> Range<usize> {
    let set = set & subsets::all(constraints);
    // Count the steps of all smaller sets. For each member m, there are 2^m sets that agree with
    // `set` above m and lack m, and on average they have m / 2 members below m.
    let (mut first, mut higher) = (0, set.count_ones());
    for member in members(set) {
        higher -= 1;
        first += ((2 * (constraints.min(MOST) as u32 - higher) - member) << member) / 2;
    }
    first as usize..(first + (subsets::all(constraints) ^ set).count_ones()) as usize
}

/// The number of steps (a set, and a constraint outside it): N × 2^(N − 1) for N constraints, saturating.
pub(super) const fn steps(constraints: usize) -> usize {
    (sets(constraints) / 2).saturating_mul(constraints)
}

/// The number of subsets, 2^`constraints`, saturating.
#[inline(always)]
pub(super) const fn sets(constraints: usize) -> usize {
    if constraints < usize::BITS as usize { 1 << constraints } else { usize::MAX }
}

#[inline(always)]
fn at<T: Copy + Default>(table: &[T], set: Set) -> T {
    memory::at(table, set as usize)
}

#[inline(always)]
fn put<T>(table: &mut [T], set: Set, value: T) {
    memory::set(table, set as usize, value);
}

/// All N! rankings, as tables over subsets. `R` and `W` are `&[_]` to read, or `&mut [_]` to change.
pub(super) struct AllRankings<'a, R, W> {
    pub constraints: usize,
    pub regrets: R,
    pub weights: W,
    pub powers: &'a Powers,
}

impl<R: AsRef<[u32]>, W: AsRef<[f32]>> AllRankings<'_, R, W> {
    #[inline(always)]
    fn outside(&self, set: Set) -> Set {
        subsets::all(self.constraints) & !set
    }

    /// The steps from `set`: the constraint that comes next, and its regret.
    #[inline(always)]
    fn steps(&self, set: Set) -> impl Iterator<Item = (u32, u32)> {
        let regrets = self.regrets.as_ref().get(row(self.constraints, set)).assured();
        members(self.outside(set)).zip(regrets.iter().copied())
    }

    /// The total weight of the paths from `set` that take `next` first: β^regret × weight(`set` ∪ {`next`}).
    #[inline(always)]
    fn through(&self, set: Set, (next, regret): (u32, u32)) -> f32 {
        self.powers.of(regret) * at(self.weights.as_ref(), set | 1 << next)
    }

    #[inline(always)]
    fn weigh(&self, set: Set) -> f32 {
        let mut weight = 0.0;
        for step in self.steps(set) {
            weight += self.through(set, step);
        }
        weight
    }

    /// The weighted share of the rankings under which none of `rivals` beats the candidate. `spare` is
    /// scratch, with an entry for each set.
    pub fn vote(&self, rivals: &mut [Comparison], spare: &mut [f32]) -> f32 {
        let weights = self.weights.as_ref();
        subsets::undecided(
            rivals,
            #[inline(always)]
            |set, Comparison { ties, beats }| {
                let mut sum = 0.0;
                for (next, regret) in self.steps(set) {
                    let onward = select_unpredictable(ties >> next & 1 == 1, &*spare, weights);
                    let regret = select_unpredictable(beats >> next & 1 == 1, RULED_OUT, regret);
                    sum += self.powers.of(regret) * at(onward, set | 1 << next);
                }
                put(spare, set, sum);
            },
        );
        (at(spare, 0) / at(weights, 0)).min(1.0)
    }

    /// Whether some ranking that is not ruled out lets none of `rivals` win. Unlike [`Self::vote`],
    /// this cannot underflow.
    #[inline(never)]
    pub fn allows(&self, rivals: &mut [Comparison], spare: &mut [u32]) -> bool {
        subsets::undecided(rivals, |set, Comparison { ties, beats }| {
            let open = self.steps(set).any(|(next, regret)| {
                let possible = regret != RULED_OUT && beats >> next & 1 == 0;
                possible && (ties >> next & 1 == 0 || at(spare, set | 1 << next) != 0)
            });
            put(spare, set, open.into());
        });
        at(spare, 0) != 0
    }

    /// Writes a ranking with the fewest errors. Ties go to the step whose remaining paths weigh
    /// most, and then to the constraint with the highest start.
    pub fn best(&self, start: &[f32], values: &mut [f32]) {
        let (mut set, mut level) = (0, TOP);
        let merit = |set: Set, (next, regret): (u32, u32)| {
            (!regret, at(self.weights.as_ref(), set | 1 << next), at(start, next))
        };
        while let Some((next, _)) = self
            .steps(set)
            .reduce(|best, step| if merit(set, step) > merit(set, best) { step } else { best })
        {
            put(values, next, level);
            (set, level) = (set | 1 << next, level - 1.0);
        }
    }

    /// Writes to row a, column b of `shares` the weighted share of the rankings that put constraint a above
    /// b. `reach` is scratch, with an entry for each set.
    pub fn dominance(&self, shares: &mut [f32], reach: &mut [f32]) {
        // Sum in fixed point, with 1 as 2³¹: an `f32` sum of a million small terms would lose the
        // later ones.
        const WHOLE: f32 = (1u32 << 31) as f32;
        let (constraints, weights) = (self.constraints, self.weights.as_ref());
        let sums: &mut [u32] = bytemuck::try_cast_slice_mut(shares).assured();
        reach.fill(0.0);
        sums.fill(0);
        put(reach, 0, WHOLE);
        for set in 0..subsets::all(constraints) {
            let (arriving, outside) = (at(reach, set), self.outside(set));
            if arriving < 0.01 {
                continue;
            }
            for step @ (next, _) in self.steps(set) {
                let share = arriving * (self.through(set, step) / at(weights, set));
                put(reach, set | 1 << next, at(reach, set | 1 << next) + share);
                let row = memory::row_mut(sums, constraints, next as usize);
                for (sum, lower) in row.iter_mut().zip(0..MOST) {
                    *sum = sum
                        .wrapping_add(((outside ^ 1 << next) >> lower & 1) * (share + 0.5) as u32);
                }
            }
        }
        for (a, b) in (0..constraints as u32).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let cells = [a * constraints as u32 + b, b * constraints as u32 + a];
            let [above, below] = cells.map(|cell| at(sums, cell) as f32);
            put(sums, cells[0], (above / (above + below).larger(1.0)).to_bits());
            put(sums, cells[1], (below / (above + below).larger(1.0)).to_bits());
        }
    }
}

impl AllRankings<'_, &mut [u32], &mut [f32]> {
    /// Adds `errors` to every step at which one of `rivals` would win. `rises` is scratch, with an entry for
    /// each set.
    pub fn charge(&mut self, rivals: &mut [Comparison], errors: u32, rises: &mut [u32]) {
        subsets::undecided(
            rivals,
            #[inline(always)]
            |set, Comparison { ties, beats }| {
                let rise = add_errors(self.regrets, self.constraints, set, |next| {
                    // `rises` has been written only for sets on which some rival still ties.
                    let later = at(rises, (set | 1 << next) * (ties >> next & 1));
                    ((beats >> next & 1) * errors).saturating_add(later * (ties >> next & 1))
                });
                put(rises, set, rise);
                let weight = self.weigh(set);
                put(self.weights, set, weight);
            },
        );
    }

    /// Fills the regrets from the errors of each step. Call [`Self::count`] next, for the weights.
    pub fn fill(&mut self, errors: impl Fn(Set, u32) -> u32) {
        let rises: &mut [u32] = bytemuck::try_cast_slice_mut(self.weights).assured();
        let full = subsets::all(self.constraints);
        self.regrets.fill(0);
        put(rises, full, 0);
        for set in (0..full).rev() {
            let added = |next: u32| errors(set, next).saturating_add(at(rises, set | 1 << next));
            let rise = add_errors(self.regrets, self.constraints, set, added);
            put(rises, set, rise);
        }
    }

    /// Works out every weight from the regrets.
    pub fn count(&mut self) {
        let full = subsets::all(self.constraints);
        put(self.weights, full, 1.0);
        for set in (0..full).rev() {
            let weight = self.weigh(set);
            put(self.weights, set, weight);
        }
    }

    /// Whether every ranking is ruled out. Call [`Self::count`] first.
    pub fn is_empty(&self) -> bool {
        at(self.weights, 0) == 0.0
    }
}

/// Adds errors to the steps from `set`, brings their least regret back to zero, and returns how
/// many errors the best path from `set` has gained.
#[inline(always)]
fn add_errors(
    regrets: &mut [u32],
    constraints: usize,
    set: Set,
    added: impl Fn(u32) -> u32,
) -> u32 {
    let regrets = regrets.get_mut(row(constraints, set)).assured();
    let mut least = RULED_OUT;
    for (regret, next) in regrets.iter_mut().zip(members(subsets::all(constraints) & !set)) {
        *regret = regret.saturating_add(added(next));
        least = least.min(*regret);
    }
    if least > 0 {
        regrets.iter_mut().for_each(|regret| *regret -= least * u32::from(*regret != RULED_OUT));
    }
    least
}
