//! Choosing among scored candidates: the best, the few best, or one by its probability.

use crate::error::ensure;
use crate::memory::Assured;
use crate::number::vector::{self, LANES};
use crate::number::{Random, Real};
use crate::{Error, Result};

/// The highest score, which must be finite.
#[inline(always)]
pub(crate) fn highest<R: Real>(scores: &[R]) -> Result<R> {
    let highest = vector::max(scores);
    let comparable = scores.iter().fold(true, |all, &score| all & (score <= highest));
    ensure(comparable, Error::NotFinite)?;
    ensure(highest > -R::INFINITY, Error::NoMatch)?;
    ensure(highest.is_finite(), Error::NotFinite)?;
    Ok(highest)
}

/// Which of `count` tied candidates wins. A lone candidate uses no randomness.
#[inline(always)]
pub fn break_tie(count: usize, random: Option<&mut Random>) -> usize {
    match random {
        Some(random) if count > 1 => random.below(count),
        _ => 0,
    }
}

/// The index of the highest score. Ties are broken uniformly with `random`, or else go to the first.
#[inline(always)]
pub fn best<R: Real>(scores: &[R], random: Option<&mut Random>) -> Result<usize> {
    let highest = highest(scores)?;
    // With one winner, the sum of the winners' indices is its index, found without a branch.
    let (mut count, mut sum) = (0u32, 0u32);
    for (index, &score) in scores.iter().enumerate() {
        count += u32::from(score == highest);
        sum = sum.wrapping_add(if score == highest { index as u32 } else { 0 });
    }
    if count == 1 {
        return Ok(sum as usize);
    }
    let mut tied = (0..).zip(scores).filter(|&(_, &score)| score == highest);
    let winner = tied.nth(break_tie(count as usize, random));
    winner.map(|(index, _)| index).ok_or(Error::NoMatch)
}

/// Fills `best` with the top candidates under `beats`, best first, by insertion sort. Ties keep
/// their order. Returns how many it found.
pub fn top(
    candidates: impl Iterator<Item = u32>,
    best: &mut [u32],
    beats: impl Fn(u32, u32) -> bool,
) -> usize {
    let mut found = 0;
    for candidate in candidates {
        let held = best.get(..found).assured();
        let place = held.partition_point(|&other| !beats(candidate, other));
        found = best.len().min(found + 1);
        let mut moving = candidate;
        for slot in best.get_mut(place..found).assured() {
            moving = core::mem::replace(slot, moving);
        }
    }
    found
}

/// Writes softmax(`scores`) to `shares`, and returns ln Σ exp(score).
#[inline]
pub fn softmax<R: Real>(scores: &[R], shares: &mut [R]) -> Result<R> {
    vector::widest_for(
        scores.len(),
        #[inline(always)]
        || {
            // Subtract the highest score, so that no exponential overflows and at least one is 1.
            let highest = highest(scores)?;
            for (share, &score) in shares.iter_mut().zip(scores) {
                *share = (score - highest).exp();
            }
            let total = vector::sum(shares);
            let scale = R::ONE / total;
            shares.iter_mut().for_each(|share| *share *= scale);
            Ok(highest + total.ln())
        },
    )
}

/// A categorical distribution over candidates, with P(candidate) ∝ exp(score).
#[derive(Debug)]
pub struct Urn<'a> {
    blocks: &'a [[f32; LANES]],
    tail: &'a [f32],
    /// The mass of each lane of the blocks, and then that of the tail.
    lanes: [f32; LANES + 1],
    total: f32,
}

impl<'a> Urn<'a> {
    /// Overwrites `scores` with their masses, exp(score − highest score).
    #[inline(always)]
    pub fn new(scores: &'a mut [f32]) -> Result<Self> {
        let highest = highest(scores)?;
        scores.iter_mut().for_each(|score| *score = Real::exp(*score - highest));
        let (blocks, tail) = scores.as_chunks::<LANES>();
        let (mut lanes, mut total) = ([0.0; LANES + 1], vector::sum(tail));
        if !blocks.is_empty() {
            lanes[LANES] = total;
            crate::memory::copy(
                &vector::fold_lanes(blocks, 0.0, |sum, mass| sum + mass),
                &mut lanes,
            );
            total = lanes.iter().fold(0.0, |sum, mass| sum + mass);
        }
        Ok(Self { blocks, tail, lanes, total })
    }

    /// Draws a candidate by inverse transform sampling in two stages, a lane and then a block,
    /// which scans far fewer masses than one stage would.
    #[inline(always)]
    pub fn draw(&self, random: &mut Random) -> usize {
        let target = &mut (random.uniform() * self.total);
        match if self.blocks.is_empty() {
            LANES
        } else {
            locate(self.lanes.iter().copied(), target)
        } {
            lane @ ..LANES => {
                lane + LANES * locate(self.blocks.iter().map(|block| block[lane]), target)
            }
            _ => self.blocks.len() * LANES + locate(self.tail.iter().copied(), target),
        }
    }
}

/// The index of the last positive mass whose cumulative start is at most `target`. That start is
/// subtracted from `target`.
#[inline(always)]
fn locate(masses: impl Iterator<Item = f32>, target: &mut f32) -> usize {
    let (mut start, mut found) = (0.0, (0, 0.0));
    for (index, mass) in masses.enumerate() {
        found = core::hint::select_unpredictable(
            (start <= *target) & (mass > 0.0),
            (index, start),
            found,
        );
        start += mass;
    }
    *target -= found.1;
    found.0
}
