//! Winner-loser pairs, and Recursive Constraint Demotion on them (Tesar and Smolensky 2000).
//!
//! A pair is two sets of constraints: those that prefer the winner, then those that prefer the
//! loser. A ranking satisfies it if one of the first dominates all of the second.

use super::ranking::TOP;
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, at};
use crate::{Error, Result, bits};

/// A view of pairs that lie one after another.
#[derive(Clone, Copy, Debug)]
pub struct Pairs<'a> {
    constraints: usize,
    words: &'a [u32],
}

/// One pair: two sets of constraints, as in [`bits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair<'a> {
    /// The constraints that prefer the winner.
    pub for_winner: &'a [u32],
    /// The constraints that prefer the loser.
    pub for_loser: &'a [u32],
}

/// The state of Recursive Constraint Demotion before it fills a stratum.
#[derive(Clone, Copy, Debug)]
pub struct Round<'a> {
    /// The constraints that are in no stratum yet.
    pub unplaced: &'a [u32],
    /// The indices of the pairs still unsatisfied: no constraint placed so far prefers their winner.
    pub pending: &'a [u32],
}

impl<'a> Pairs<'a> {
    /// The words in one pair.
    pub const fn width(constraints: usize) -> usize {
        2 * bits::words(constraints)
    }

    /// Reads `words` as pairs over this many constraints.
    pub const fn new(constraints: usize, words: &'a [u32]) -> Self {
        Self { constraints, words }
    }

    /// Writes one pair. `excess` is, for each constraint, the loser's marks minus the winner's.
    pub fn write(excess: impl Iterator<Item = f32>, pair: &mut [u32]) {
        pair.fill(0);
        let loser_offset = pair.len() / 2 * 32;
        for (constraint, excess) in excess.enumerate().filter(|&(_, excess)| excess != 0.0) {
            bits::insert(pair, constraint + if excess > 0.0 { 0 } else { loser_offset });
        }
    }

    /// How many pairs there are.
    pub fn len(&self) -> usize {
        self.words.len().checked_div(Self::width(self.constraints)).assured()
    }

    /// Whether there is no pair.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The pair at `index`. Past the end, both of its sets are empty.
    #[inline]
    pub fn get(&self, index: usize) -> Pair<'a> {
        let half = bits::words(self.constraints);
        let pair = memory::row(self.words, 2 * half, index);
        let (for_winner, for_loser) = pair.split_at_checked(half).assured();
        Pair { for_winner, for_loser }
    }

    /// The words of scratch that [`Pairs::stratify`] needs.
    pub const fn scratch_words(constraints: usize, pairs: usize) -> usize {
        Self::width(constraints).saturating_add(pairs)
    }

    /// Recursive Constraint Demotion: writes `TOP` for the highest stratum, one less for the next,
    /// and so on.
    ///
    /// `bias` is handed the constraints that may go in the next stratum, and may hold some back,
    /// but not all. If the pairs are inconsistent, the constraints that cannot be placed share the
    /// lowest value and the result is [`Error::Inconsistent`].
    pub fn stratify(
        &self,
        values: &mut [f32],
        mut scratch: &mut [u32],
        mut bias: impl FnMut(Round<'_>, &mut [u32]),
    ) -> Result<()> {
        ensure(values.len() == self.constraints, Error::BadShape)?;
        let unplaced = scratch.carve(bits::words(self.constraints))?;
        let stratum = scratch.carve(unplaced.len())?;
        let all = memory::indices(&mut scratch, self.len())?;
        let mut pending =
            memory::retain(all, |pair| !bits::is_empty(self.get(pair as usize).for_loser));
        unplaced.fill(0);
        (0..self.constraints).for_each(|constraint| bits::insert(unplaced, constraint));
        let mut level = TOP;
        while !bits::is_empty(unplaced) {
            for constraint in bits::members(unplaced) {
                *values.get_mut(constraint).ok_or(Error::BadIndex)? = level;
            }
            memory::copy(unplaced, stratum);
            for &pair in &*pending {
                bits::subtract(stratum, self.get(pair as usize).for_loser);
            }
            ensure(!bits::is_empty(stratum), Error::Inconsistent)?;
            bias(Round { unplaced, pending }, stratum);
            ensure(bits::intersect(stratum, unplaced), Error::Inconsistent)?;
            bits::subtract(unplaced, stratum);
            pending = memory::retain(pending, |pair| {
                !bits::intersect(self.get(pair as usize).for_winner, stratum)
            });
            level -= 1.0;
        }
        Ok(())
    }

    /// A bias for [`Pairs::stratify`] that keeps constraints as near the order of `start` as the pairs allow.
    /// If all of `start` is equal, `stratum` is left unchanged.
    ///
    /// With markedness above faithfulness it gives a restrictive grammar: when no markedness
    /// constraint can be placed, it lets in one constraint, the one that explains the most pairs.
    pub fn toward(&self, start: &[f32], round: Round<'_>, stratum: &mut [u32]) {
        let rank = |constraint: usize| at(start, constraint);
        let top = bits::members(round.unplaced).map(rank).fold(f32::NEG_INFINITY, f32::max);
        let explained = |constraint: usize| {
            let explains =
                |&&pair: &&u32| bits::contains(self.get(pair as usize).for_winner, constraint);
            round.pending.iter().filter(explains).count()
        };
        let mut chosen = None;
        if !bits::members(stratum).any(|constraint| rank(constraint) == top) {
            let mut best = (f32::NEG_INFINITY, 0);
            for constraint in bits::members(stratum) {
                let merit = (rank(constraint), explained(constraint));
                if merit.1 > 0 && merit > best {
                    (best, chosen) = (merit, Some(constraint));
                }
            }
        }
        for constraint in 0..self.constraints {
            if rank(constraint) != top && chosen != Some(constraint) {
                bits::remove(stratum, constraint);
            }
        }
    }
}
