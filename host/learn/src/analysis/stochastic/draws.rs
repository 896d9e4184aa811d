//! Monte Carlo estimates of the candidates' probabilities under a noisy grammar.
//!
//! All tableaux share each draw of the noise, which saves time and leaves each estimate's variance
//! unchanged. [`LANES`] draws are evaluated at a time, in SIMD lanes. (The core's `Batch` serves
//! one tableau, and cannot share draws.)

use crate::analysis::ranking::bit_slices::{BitSlices, BlockMask, is_single, keep_if_any, places};
use crate::analysis::survivors::{contenders, distinct, firsts};
use rankle::grammar::{Evaluation, Ties};
use rankle::number::Real;
use rankle::number::vector::{LANES, widest};
use rankle::structure::{Example, Shape};
use rankle::{Grammar, Random, Tableau, Theory};
use rankle_data::{Result, Watcher};
use std::array::from_fn;

type Lanes<T = f32> = [T; LANES];

/// The limit on noisy values drawn at once, so that they stay in the CPU cache for all tableaux.
const MOST_VALUES: usize = 1 << 14;
/// Up to this many constraints, repeatedly selecting the highest is faster than sorting them all.
const MOST_PICKED: usize = 256;
/// Up to this many contenders, [`rank_few`] counts wins by contender, which beats counting by lane.
const MOST_COUNTED: usize = 6;
/// With exponential weights, harmonies within this relative distance may be misordered by `f32`
/// rounding, so the draw is evaluated again exactly.
const ROUNDING: f32 = 1e-4;

/// Whether [`estimate`] supports `grammar`.
pub(crate) fn can_share(grammar: &Grammar<'_>) -> bool {
    grammar.noise() > 0.0 && grammar.theory() != Theory::ExponentialMaxent
}

/// The probability of each candidate of each tableau, estimated from `draws` draws of the noise.
pub(crate) fn estimate(
    tableaux: &[Tableau<'_>],
    grammar: &Grammar<'_>,
    draws: usize,
    random: &mut Random,
    watcher: Watcher<'_>,
) -> Result<Vec<Vec<f64>>> {
    let mut tallies = Vec::from_iter(tableaux.iter().map(|&it| Tally::new(it, grammar)));
    let varies = |&constraint: &usize| tableaux.iter().any(|tableau| tableau.varies(constraint));
    let varying: Vec<usize> = (0..grammar.values().len()).filter(varies).collect();
    let most = (MOST_VALUES / LANES / grammar.values().len()).clamp(1, 64);
    let mut batches = vec![Batch::new(grammar, &varying); most];
    for done in (0..draws).step_by(most * LANES) {
        let left = draws - done;
        let batches = &mut batches[..left.div_ceil(LANES).min(most)];
        widest(
            #[inline(always)]
            || {
                for (batch, before) in batches.iter_mut().zip((0..).step_by(LANES)) {
                    batch.draw(LANES.min(left - before), random);
                }
                for tally in &mut tallies {
                    watcher.check()?;
                    tally.add(batches)?;
                }
                Result::Ok(())
            },
        )?;
        watcher.report(done as u64, Some(draws as u64));
    }
    Ok(tallies.into_iter().map(|tally| tally.shares(draws)).collect())
}

/// [`LANES`] draws of a grammar's noisy values.
#[derive(Clone)]
struct Batch<'a> {
    grammar: &'a Grammar<'a>,
    /// The constraints whose marks differ between the candidates of some tableau.
    varying: &'a [usize],
    /// How many lanes hold a draw. The last batch may not be full.
    used: usize,
    /// The noisy value of each constraint.
    values: Vec<Lanes>,
    /// Under a weighted theory, each constraint's weight. Under OT, a copy of its value, which
    /// becomes −∞ once it is in `order`.
    weights: Vec<Lanes>,
    /// Under OT, the varying constraints from the highest down, filled lazily by [`Batch::ranked`].
    order: Vec<Lanes<u32>>,
}

impl<'a> Batch<'a> {
    fn new(grammar: &'a Grammar<'a>, varying: &'a [usize]) -> Self {
        let values: Vec<Lanes> = grammar.values().iter().map(|&value| [value; LANES]).collect();
        Self { grammar, varying, used: 0, weights: values.clone(), values, order: Vec::new() }
    }

    #[inline(always)]
    fn draw(&mut self, used: usize, random: &mut Random) {
        let Self { grammar, varying, values, weights, .. } = self;
        let mut top = [f32::NEG_INFINITY; LANES];
        for &constraint in *varying {
            let (mean, noise) = (grammar.values()[constraint], grammar.noise());
            for value in &mut values[constraint] {
                *value = mean + noise * random.normal();
            }
            update(&mut top, &values[constraint], f32::larger);
        }
        for &constraint in *varying {
            let own = &mut weights[constraint];
            *own = values[constraint];
            match grammar.theory().floor() {
                Some(floor) => update(own, &[floor; LANES], f32::larger),
                None if grammar.theory() == Theory::Ot => {}
                None => update(own, &top, |own, top| Real::exp(own - top)),
            }
        }
        self.used = used;
        self.order.clear();
    }

    /// The constraint at rank `place` in each lane, where places must be asked for in order. Of two
    /// equal values, the lower index dominates.
    #[inline(always)]
    fn ranked(&mut self, place: usize) -> Option<&Lanes<u32>> {
        let Self { varying, weights: values, order, .. } = self;
        if order.is_empty() && varying.len() > MOST_PICKED {
            order.resize(varying.len(), [0; LANES]);
            for lane in 0..LANES {
                let mut sorted = varying.to_vec();
                sorted.sort_by(|&a, &b| values[b][lane].total_cmp(&values[a][lane]));
                order.iter_mut().zip(sorted).for_each(|(place, it)| place[lane] = it as u32);
            }
        } else if place == order.len() && place < varying.len() {
            let highest = highest(values, varying);
            if varying.len() <= LANES {
                for &constraint in *varying {
                    let penalty = |lane: usize| {
                        if highest[lane] == constraint as u32 { f32::INFINITY } else { 0.0 }
                    };
                    for (lane, own) in values[constraint].iter_mut().enumerate() {
                        *own -= penalty(lane);
                    }
                }
            } else {
                for (lane, &constraint) in highest.iter().enumerate() {
                    values[constraint as usize][lane] = f32::NEG_INFINITY;
                }
            }
            order.push(highest);
        }
        order.get(place)
    }
}

/// The wins of one tableau's candidates over the draws so far.
struct Tally<'a> {
    tableau: Tableau<'a>,
    /// The candidates that may win, grouped where their marks are equal, and each group's wins.
    groups: Vec<Vec<usize>>,
    wins: Vec<f64>,
    evaluator: Evaluator<'a>,
}

enum Evaluator<'a> {
    Ranking(BitSlices<'a>, Vec<BlockMask>),
    /// For each group, its sparse marks as `(constraint, marks above the column's minimum)`.
    Weights(Vec<Vec<(usize, f32)>>),
}

impl<'a> Tally<'a> {
    fn new(tableau: Tableau<'a>, grammar: &Grammar<'_>) -> Self {
        let theory = grammar.theory();
        let groups =
            if theory == Theory::Ot { contenders(&tableau) } else { plausible(&tableau, grammar) };
        let evaluator = if theory == Theory::Ot {
            let rivals = BitSlices::new(tableau, firsts(&groups));
            let all = rivals.all();
            Evaluator::Ranking(rivals, all)
        } else {
            let fewest = |constraint| tableau.column(constraint).fold(f32::INFINITY, f32::min);
            let fewest: Vec<f32> = (0..tableau.constraints()).map(fewest).collect();
            let excess = |group: &Vec<usize>| {
                let marks = tableau.row(group[0]).iter().zip(&fewest);
                marks
                    .map(|(own, fewest)| own - fewest)
                    .enumerate()
                    .filter(|it| it.1 > 0.0)
                    .collect()
            };
            Evaluator::Weights(groups.iter().map(excess).collect())
        };
        Self { tableau, wins: vec![0.0; groups.len()], groups, evaluator }
    }

    #[inline(always)]
    fn add(&mut self, batches: &mut [Batch<'_>]) -> rankle::Result<()> {
        match &self.evaluator {
            Evaluator::Ranking(rivals, all) => {
                for batch in batches {
                    match all[..] {
                        [BlockMask { rows, .. }] => rank_few(rivals, rows, batch, &mut self.wins),
                        _ => rank_many(rivals, all, batch, &mut self.wins),
                    }
                }
            }
            Evaluator::Weights(marks) => {
                let mut scores = vec![[0.0; LANES]; marks.len()];
                let mut sums = scores.clone();
                for batch in batches {
                    self.weigh(marks, batch, &mut scores)?;
                    for (sums, shares) in sums.iter_mut().zip(&scores) {
                        update(sums, shares, |sum, share| sum + share);
                    }
                }
                for (wins, sums) in self.wins.iter_mut().zip(sums) {
                    *wins += f64::from(sums.iter().sum::<f32>());
                }
            }
        }
        Ok(())
    }

    /// Writes to `scores` each group's probability of winning each draw. Tied candidates split a win.
    #[inline(always)]
    fn weigh(
        &self,
        marks: &[Vec<(usize, f32)>],
        batch: &Batch<'_>,
        scores: &mut [Lanes],
    ) -> rankle::Result<()> {
        let (theory, mut best) = (batch.grammar.theory(), [f32::NEG_INFINITY; LANES]);
        for (scores, marks) in scores.iter_mut().zip(marks) {
            let mut own = [0.0; LANES];
            for &(constraint, mark) in marks {
                update(&mut own, &batch.weights[constraint], |own, weight| own - weight * mark);
            }
            *scores = own;
        }
        scores.iter().for_each(|scores| update(&mut best, scores, f32::larger));
        let slack = if theory.is_exponential() { ROUNDING } else { 0.0 };
        let bar: Lanes = from_fn(|lane| best[lane] + slack * (best[lane] - 1e-30));
        for (scores, group) in scores.iter_mut().zip(&self.groups) {
            let members = group.len() as f32;
            match theory.is_maxent() {
                true => update(scores, &best, |own, best| members * Real::exp(own - best)),
                false => update(scores, &bar, |own, bar| if own >= bar { members } else { 0.0 }),
            }
        }
        let mut total = [0.0; LANES];
        scores.iter().for_each(|scores| update(&mut total, scores, |sum, own| sum + own));
        let is_finite = total.iter().fold(true, |all, &total| all & (total >= 1.0));
        rankle::error::ensure(is_finite, rankle::Error::NotFinite)?;
        let scale: Lanes = from_fn(|lane| if lane < batch.used { 1.0 / total[lane] } else { 0.0 });
        scores.iter_mut().for_each(|scores| update(scores, &scale, |own, scale| own * scale));
        for lane in (0..batch.used).filter(|&lane| slack > 0.0 && total[lane] > 1.0) {
            if scores.iter().filter(|shares| shares[lane] > 0.0).count() > 1 {
                self.settle(batch, lane, scores)?;
            }
        }
        Ok(())
    }

    /// Evaluates the draw in `lane` with the core's exact comparison, and overwrites that lane of
    /// the groups' shares in `all`.
    fn settle(&self, batch: &Batch<'_>, lane: usize, all: &mut [Lanes]) -> rankle::Result<()> {
        let values: Vec<f32> = batch.values.iter().map(|values| values[lane]).collect();
        let draw =
            Evaluation { theory: batch.grammar.theory(), values: &values, ties: Ties::ByIndex };
        let shape = Shape::list(self.tableau.constraints(), self.tableau.candidates());
        let mut shares = vec![0.0; shape.parts];
        self.tableau.shares(&draw, &mut shares, &mut vec![0; Grammar::scratch_words(shape)])?;
        for (own, group) in all.iter_mut().zip(&self.groups) {
            own[lane] = group.iter().map(|&member| shares[member]).sum();
        }
        Ok(())
    }

    fn shares(self, draws: usize) -> Vec<f64> {
        let mut shares = vec![0.0; self.tableau.candidates()];
        for (group, wins) in self.groups.iter().zip(self.wins) {
            group.iter().for_each(|&member| shares[member] = wins / (draws * group.len()) as f64);
        }
        shares
    }
}

/// The candidates in groups of equal marks, without those whose harmony trails the best by over 6.5
/// standard deviations, which win less than once in a billion draws.
fn plausible(tableau: &Tableau<'_>, grammar: &Grammar<'_>) -> Vec<Vec<usize>> {
    let mut groups = distinct(tableau);
    let Some(floor) = grammar.theory().floor().filter(|_| !grammar.theory().is_maxent()) else {
        return groups;
    };
    let marks = |group: &Vec<usize>| tableau.row(group[0]).iter().map(f64::from);
    let weights = grammar.values().iter().map(|value| f64::from(value.larger(floor)));
    let cost =
        |group: &Vec<usize>| marks(group).zip(weights.clone()).map(|(a, b)| a * b).sum::<f64>();
    let best =
        groups.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("there is one").clone();
    // Clipping at a floor raises the mean of a noisy weight by at most 0.4 standard deviations.
    let lift = if floor.is_finite() { 0.4 } else { 0.0 };
    groups.retain(|group| {
        let sizes = marks(group).zip(marks(&best)).map(|(own, best)| (own - best).abs());
        let reach = 6.5 * sizes.clone().map(|size| size * size).sum::<f64>().sqrt()
            + lift * sizes.sum::<f64>();
        cost(group) - cost(&best) <= f64::from(grammar.noise()) * reach
    });
    groups
}

/// In each lane, the first of `constraints` with the highest value.
#[inline(always)]
fn highest(values: &[Lanes], constraints: &[usize]) -> Lanes<u32> {
    let (mut top, mut first) = ([f32::NEG_INFINITY; LANES], [0; LANES]);
    for &constraint in constraints {
        update(&mut top, &values[constraint], f32::larger);
    }
    for &constraint in constraints.iter().rev() {
        let own = values[constraint];
        for lane in 0..LANES {
            first[lane] = if own[lane] == top[lane] { constraint as u32 } else { first[lane] };
        }
    }
    first
}

/// Sets `own[lane] = change(own[lane], other[lane])` in every lane.
#[inline(always)]
fn update(own: &mut Lanes, other: &Lanes, change: impl Fn(f32, f32) -> f32) {
    for lane in 0..LANES {
        own[lane] = change(own[lane], other[lane]);
    }
}

/// Adds each draw's OT winner to `wins`, when the contenders are the mask `rows` of a single block.
#[inline(always)]
fn rank_few(rivals: &BitSlices<'_>, rows: u64, batch: &mut Batch<'_>, wins: &mut [f64]) {
    let (mut alive, mut place) = ([rows; LANES], 0);
    while has_several(&alive)
        && let Some(constraints) = batch.ranked(place)
    {
        for zeros in rivals.planes(0) {
            for (rows, &constraint) in alive.iter_mut().zip(constraints) {
                *rows = keep_if_any(*rows, zeros[constraint as usize]);
            }
        }
        place += 1;
    }
    if wins.len() <= MOST_COUNTED && batch.used == LANES {
        for (rival, wins) in wins.iter_mut().enumerate() {
            let mut count = 0;
            for rows in alive {
                count += rows >> rival & 1;
            }
            *wins += f64::from(count as u32);
        }
        return;
    }
    alive[..batch.used].iter().for_each(|rows| wins[rows.trailing_zeros() as usize] += 1.0);
}

#[inline(always)]
fn has_several(alive: &Lanes<u64>) -> bool {
    let mut several = 0;
    for rows in alive {
        several |= rows & rows.wrapping_sub(1);
    }
    several != 0
}

/// [`rank_few`] for the set `all` of more than 64 contenders, one lane at a time.
#[inline(always)]
fn rank_many(rivals: &BitSlices<'_>, all: &[BlockMask], batch: &mut Batch<'_>, wins: &mut [f64]) {
    let (mut alive, mut best) = (Vec::new(), Vec::new());
    for lane in 0..batch.used {
        all.clone_into(&mut alive);
        let mut place = 0;
        while !is_single(&alive)
            && let Some(constraints) = batch.ranked(place)
        {
            rivals.narrow(&alive, constraints[lane] as usize, &mut best);
            std::mem::swap(&mut alive, &mut best);
            place += 1;
        }
        places(&alive).for_each(|place| wins[place] += 1.0);
    }
}
