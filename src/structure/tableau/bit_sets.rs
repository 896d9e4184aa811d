//! The fast path for total rankings: sets of candidates as bits, so that evaluation is a few ANDs.

use super::Tableau;
use crate::harmony::Evaluation;
use crate::memory::{self, Assured, Carve, at};
use crate::number::Random;
use crate::number::vector::{self, LANES};
use crate::structure::list::pick::{self, break_tie};
use crate::{Error, Result, bits};

/// Above this many candidates, harmonically bounded ones are not pruned, since that takes quadratic time.
const MOST_TO_PRUNE: usize = 2048;

/// The contenders (the candidates that some ranking lets win) and their levels of violation.
///
/// A level is a candidate's marks minus the fewest in that column. Levels are bit-sliced: for each
/// varying constraint and each bit, highest first, a *plane* is the set of contenders with that bit
/// clear.
#[derive(Clone, Copy, Debug)]
pub(super) struct BitSets<'a> {
    contenders: &'a [u32],
    sets: &'a [u32],
    depth: usize,
}

impl<'a> BitSets<'a> {
    pub(super) const fn words(constraints: usize, candidates: usize) -> usize {
        let sets = constraints.saturating_mul(u8::BITS as usize).saturating_add(1);
        memory::total([sets.saturating_mul(bits::words(candidates)), candidates, candidates])
    }

    pub(super) fn new(
        tableau: &Tableau<'_>,
        varying: &[u32],
        memory: &mut &'a mut [u32],
    ) -> Result<Self> {
        let mut contenders = memory::indices(memory, tableau.candidates)?;
        if contenders.len() <= MOST_TO_PRUNE {
            let mut spare = &mut **memory;
            let all = memory::indices(&mut spare, tableau.candidates)?;
            let all = BitSets::of(tableau, varying, all, &mut spare)?;
            let alive = spare.carve(bits::words(tableau.candidates))?;
            contenders = memory::retain(contenders, |candidate| {
                all.can_win(candidate as usize, varying.len(), alive)
            });
        }
        Self::of(tableau, varying, contenders, memory)
    }

    fn of(
        tableau: &Tableau<'_>,
        varying: &[u32],
        contenders: &'a [u32],
        memory: &mut &'a mut [u32],
    ) -> Result<Self> {
        let levels = |constraint: u32| {
            let fewest = tableau.fewest(constraint as usize);
            contenders.iter().map(move |&candidate| {
                (tableau.mark(candidate as usize, constraint as usize) - fewest) as u8
            })
        };
        let used = varying
            .iter()
            .flat_map(|&constraint| levels(constraint))
            .fold(0, |used, level| used | level);
        let depth = (u8::BITS - used.leading_zeros()) as usize;
        let width = bits::words(contenders.len());
        let sets = memory.carve(varying.len() * depth * width)?;
        sets.fill(0);
        for (column, &constraint) in varying.iter().enumerate() {
            for (contender, level) in levels(constraint).enumerate() {
                for (plane, bit) in (0..depth).rev().enumerate() {
                    if let Some(word) =
                        sets.get_mut((column * depth + plane) * width + contender / 32)
                    {
                        *word |= u32::from(!level >> bit & 1) << (contender % 32);
                    }
                }
            }
        }
        Ok(Self { contenders, sets, depth })
    }

    #[inline(always)]
    fn planes(&self, column: usize, width: usize) -> impl Iterator<Item = &'a [u32]> + Clone {
        let Self { sets, depth, .. } = *self;
        (0..depth).map(move |plane| memory::row(sets, width, column * depth + plane))
    }

    /// Whether some ranking lets `candidate` win, by Recursive Constraint Demotion: apply any
    /// constraint on which no surviving rival is better, until no rival is better on any (true) or
    /// none can be applied.
    fn can_win(&self, candidate: usize, columns: usize, alive: &mut [u32]) -> bool {
        alive.fill(u32::MAX);
        loop {
            let (mut progress, mut beaten) = (false, false);
            for column in 0..columns {
                let planes = self.planes(column, alive.len());
                let (mut lower, mut higher) = (0, 0);
                for (index, &alive) in alive.iter().enumerate() {
                    let (equal, below) = compare(planes.clone(), candidate, index, alive);
                    (lower, higher) = (below, higher | alive & !equal);
                    if lower != 0 {
                        break;
                    }
                }
                beaten |= lower != 0;
                if lower == 0 && higher != 0 {
                    progress = true;
                    self.keep_best(column, alive);
                }
            }
            if !beaten || !progress {
                return !beaten;
            }
        }
    }

    /// Keeps those of `alive` that have the lowest level in `column`.
    #[inline(always)]
    fn keep_best(&self, column: usize, alive: &mut [u32]) {
        for clear in self.planes(column, alive.len()) {
            let keep = if bits::intersect(alive, clear) { 0 } else { u32::MAX };
            alive.iter_mut().zip(clear).for_each(|(alive, clear)| *alive &= clear | keep);
        }
    }

    /// The optimal candidate under a total ranking. It is the same one that the uncached `Tableau` picks.
    #[inline(always)]
    pub(super) fn winner(
        &self,
        varying: &[u32],
        evaluation: &Evaluation<'_>,
        random: Option<&mut Random>,
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let values = scratch.carve::<f32>(varying.len())?;
        for (value, &constraint) in values.iter_mut().zip(varying) {
            *value = evaluation.value(constraint as usize);
        }
        // A set of one or two words has a constant length here, and so stays in registers.
        match bits::words(self.contenders.len()) {
            1 => self.narrow(values, &mut [0; 1], random),
            2 => self.narrow(values, &mut [0; 2], random),
            width => self.narrow(values, scratch.carve(width)?, random),
        }
    }

    /// EVAL: each constraint, from the highest of `values` down, keeps its best contenders, until
    /// one is left.
    #[inline(always)]
    fn narrow(
        &self,
        values: &mut [f32],
        alive: &mut [u32],
        random: Option<&mut Random>,
    ) -> Result<usize> {
        alive.fill(u32::MAX);
        if let Some(last) = alive.last_mut() {
            *last >>= self.contenders.len().wrapping_neg() % 32;
        }
        let mut count = self.contenders.len();
        for _ in 0..values.len() {
            if count == 1 {
                break;
            }
            let top = highest(values);
            *values.get_mut(top).ok_or(Error::BadIndex)? = f32::NEG_INFINITY;
            self.keep_best(top, alive);
            // Only "exactly one" matters here, so count at most 2 for each word: popcount is slow
            // on many processors.
            count = alive
                .iter()
                .map(|&word| usize::from(word != 0) + usize::from(word & word.wrapping_sub(1) != 0))
                .sum();
        }
        if count > 1 {
            count = alive.iter().map(|word| word.count_ones() as usize).sum();
        }
        let winner = match *alive {
            [word] if count == 1 => Some(word.trailing_zeros() as usize),
            _ => bits::members(alive).nth(break_tie(count, random)),
        };
        Ok(*winner.and_then(|winner| self.contenders.get(winner)).ok_or(Error::NoMatch)? as usize)
    }
}

/// The place of the first of the highest `values`.
#[inline(always)]
fn highest(values: &[f32]) -> usize {
    if values.len() >= 2 * LANES {
        return highest_of_many(values);
    }
    let mut top = (0, f32::NEG_INFINITY);
    for (column, &value) in values.iter().enumerate() {
        top = core::hint::select_unpredictable(value > top.1, (column, value), top);
    }
    top.0
}

#[inline(never)]
fn highest_of_many(values: &[f32]) -> usize {
    vector::widest(
        #[inline(always)]
        || pick::best(values, None).assured(),
    )
}

/// Of the 32 candidates in word `index` of `alive`, those whose level equals `candidate`'s and
/// those whose level is lower.
#[inline(always)]
fn compare<'a>(
    planes: impl Iterator<Item = &'a [u32]>,
    candidate: usize,
    index: usize,
    alive: u32,
) -> (u32, u32) {
    planes.fold((alive, 0), |(equal, lower), plane| {
        let clear = at(plane, index);
        if bits::contains(plane, candidate) {
            (equal & clear, lower)
        } else {
            (equal & !clear, lower | equal & clear)
        }
    })
}
