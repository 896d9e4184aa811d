//! Viterbi's algorithm, and the k best outputs from what it finds.
//!
//! No back-pointers are kept, so the forward pass is only vector maxima, and the traceback
//! recomputes each predecessor. With many labels, both passes skip a previous label that would lose
//! even with its best transition. This pruning is exact.

use super::sparsity::{Row, combine_lanes, combine_row, index_of};
use super::trellis::{Grid, rows, rows_mut};
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, at, row, row_mut, words_for};
use crate::number::Real;
use crate::{Error, Result};

/// With at most this many labels, trying every transition is faster than pruning.
const FEW_LABELS: usize = 12;

/// The score of the best path to each labelled position.
struct ViterbiTable<'a, R> {
    grid: Grid<'a>,
    /// The state scores: a row for each position, with a score for each label.
    own: &'a [R],
    /// The transition scores.
    pairs: &'a [R],
    /// For each previous label, its highest transition score, as a bound for pruning. `None` if not pruning.
    highs: Option<&'a [R]>,
    /// The best path scores, a row for each position from 1 on. At position 0 they are the first
    /// row of `own`.
    later: &'a [R],
}

impl<'a, R: Real> ViterbiTable<'a, R> {
    /// Runs the forward pass, with one number from `scratch` for each labelled position.
    #[inline(always)]
    fn new<'s: 'a>(grid: Grid<'a>, scores: &'a [R], scratch: &mut &'s mut [u32]) -> Result<Self> {
        let ((own, pairs), labels) = (grid.split_scores(scores)?, grid.labels());
        // Re-slice `pairs` to its known length, so that the compiler removes the bounds checks below.
        let pairs = pairs.get(..grid.pair_parts()).ok_or(Error::BadShape)?;
        let cells = scratch.carve::<R>(own.len())?;
        let (highs, later) = cells.split_at_mut_checked(labels).ok_or(Error::BadShape)?;
        let mut table = Self { grid, own, pairs, highs: None, later: &[] };
        if grid.length > 1 && (labels > FEW_LABELS || !grid.pairs.is_full()) {
            for (previous, high) in highs.iter_mut().enumerate() {
                let Row { entries, labels } = grid.pairs.row(previous);
                *high = highest(pairs.get(entries).assured());
                *high = if labels.is_some() { high.larger(table.unlisted()) } else { *high };
            }
            table.highs = Some(highs);
        }
        let mut owns = rows(own, labels);
        let mut before = owns.next().ok_or(Error::BadShape)?;
        for (now, own) in rows_mut(later, labels).zip(owns) {
            match table.highs {
                Some(highs) => table.step_from_the_best(before, highs, now),
                None => step_from_all(before, pairs, now),
            }
            now.iter_mut().zip(own).for_each(|(now, &own)| *now += own);
            before = now;
        }
        let score = highest(before);
        ensure(score > R::NEG_INFINITY, Error::NoMatch)?;
        ensure(score.is_finite(), Error::NotFinite)?;
        Ok(Self { later, ..table })
    }

    /// The score shared by all transitions that the sparse rows do not list.
    #[inline(always)]
    fn unlisted(&self) -> R {
        self.pairs.last().copied().assured()
    }

    #[inline(always)]
    fn pair(&self, previous: usize, label: usize) -> R {
        at(self.pairs, self.grid.pair(previous, label))
    }

    #[inline(always)]
    fn row(&self, position: usize) -> &'a [R] {
        match position.checked_sub(1) {
            Some(index) => row(self.later, self.grid.labels(), index),
            None => row(self.own, self.grid.labels(), 0),
        }
    }

    /// Writes `now[label] = max(before[previous] + pair score)`. It starts from the best previous label,
    /// and skips each other one whose bound `before + highs` cannot exceed the lowest of `now`.
    #[inline(always)]
    fn step_from_the_best(&self, before: &[R], highs: &[R], now: &mut [R]) {
        let leader = leader(before);
        now.fill(R::NEG_INFINITY);
        self.raise(leader, at(before, leader), R::NEG_INFINITY, now);
        let mut floor = lowest(now);
        for (block, (before, highs)) in before.chunks(BLOCK).zip(highs.chunks(BLOCK)).enumerate() {
            for offset in passing(before, highs, move |from, high| from + high > floor) {
                let previous = block * BLOCK + offset;
                if previous != leader && self.raise(previous, at(before, offset), floor, now) {
                    floor = lowest(now);
                }
            }
        }
    }

    /// Relaxes `now` with the transitions from `previous`, whose path scores `from`. `floor` is a lower
    /// bound on `now`. Returns whether the transitions that a short row omits were relaxed too.
    #[inline(always)]
    fn raise(&self, previous: usize, from: R, floor: R, now: &mut [R]) -> bool {
        let Row { entries, labels } = self.grid.pairs.row(previous);
        let pairs = self.pairs.get(entries).assured();
        // Adding zero keeps the compiler from storing through a mask, which is slow on many processors.
        combine_row(labels, pairs, now, |now, pair| now.larger(from + pair) + R::ZERO);
        let unlisted = from + self.unlisted();
        let Some(labels) = labels.filter(|_| unlisted > floor) else { return false };
        let mut start = 0;
        for end in labels.iter().copied().map(index_of).chain([now.len()]) {
            now.get_mut(start..end)
                .into_iter()
                .flatten()
                .for_each(|now| *now = now.larger(unlisted) + R::ZERO);
            start = end + 1;
        }
        true
    }

    /// The best predecessor of `label` at `position`, the lowest on a tie. `before` has the best
    /// path scores at the previous position.
    #[inline(always)]
    fn previous(&self, before: &[R], position: usize, label: usize) -> usize {
        let Some(highs) = self.highs else {
            let label = label.min(before.len().wrapping_sub(1));
            let pair = |previous| at(self.pairs, previous * before.len() + label);
            return first_best(before.iter().enumerate().map(|(at, &from)| from + pair(at)));
        };
        // The best incoming score is `sum − own`, up to rounding. Only labels that can reach it are
        // tried.
        let (sum, own) =
            (at(self.row(position), label), at(self.own, position * before.len() + label));
        let floor = (sum - own) - (sum.larger(-sum) + own.larger(-own)) * R::from(1e-6);
        let mut best = (0, R::NEG_INFINITY);
        for (block, (before, highs)) in before.chunks(BLOCK).zip(highs.chunks(BLOCK)).enumerate() {
            for offset in passing(before, highs, |from, high| from + high >= floor) {
                let previous = block * BLOCK + offset;
                keep_higher(&mut best, previous, at(before, offset) + self.pair(previous, label));
            }
        }
        best.0
    }
}

impl Grid<'_> {
    /// Writes the best label for each position. It needs one number of scratch for each labelled
    /// position.
    pub(super) fn best_labels<R: Real>(
        &self,
        scores: &[R],
        labels: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        self.unrolled(
            #[inline(always)]
            |grid| {
                let table = ViterbiTable::new(grid, scores, &mut scratch)?;
                let mut label = first_best(table.row(grid.length - 1).iter().copied());
                for (position, slot) in labels.iter_mut().enumerate().rev() {
                    *slot = label as u32;
                    let Some(earlier) = position.checked_sub(1) else { break };
                    let before = table.row(earlier).get(..grid.labels());
                    label = table.previous(before.ok_or(Error::BadShape)?, position, label);
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    pub(super) fn best<R: Real>(
        &self,
        scores: &[R],
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        let labels = output.get_mut(..self.length).ok_or(Error::ShortBuffer)?;
        self.best_labels(scores, labels, scratch)?;
        self.complete(output)
    }

    /// The words of scratch that [`Grid::k_best`] needs.
    pub(super) const fn k_best_words<R>(&self, k: usize) -> usize {
        let each = memory::total([self.length, self.length, size_of::<R>()]);
        memory::total([words_for::<R>(self.states()), k.saturating_mul(each), 3])
    }

    /// Writes the `k` best outputs as rows, best first, and returns how many there were.
    ///
    /// It grows path suffixes from the last position backwards. The Viterbi table gives the best
    /// prefix of each, so keeping the `k` best at each position loses none of the `k` best outputs
    /// (Soong and Huang 1991).
    pub(super) fn k_best<R: Real>(
        &self,
        scores: &[R],
        k: usize,
        outputs: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        ensure(outputs.len() >= k.saturating_mul(self.longest()), Error::ShortBuffer)?;
        if k == 0 {
            return Ok(0);
        }
        let table = ViterbiTable::new(*self, scores, &mut scratch)?;
        let links = scratch.carve::<[u32; 2]>(k.saturating_mul(self.length))?;
        let (mut sums, mut later_sums) = (scratch.carve::<[R; 2]>(k)?, scratch.carve::<[R; 2]>(k)?);
        let (mut found, mut later_links): (_, &[[u32; 2]]) = (1, &[]);
        for (position, links) in (0..self.length).rev().zip(rows_mut(links, k)) {
            let mut suffixes = SuffixHeap::new(sums, links);
            let own = row(table.own, self.labels(), position);
            for rank in 0..found {
                let next = later_links.get(rank).map(|&[_, label]| label as usize);
                let rest = if next.is_some() { at(later_sums, rank)[1] } else { R::ZERO };
                for (label, (&from, &own)) in table.row(position).iter().zip(own).enumerate() {
                    let high = table.highs.zip(next).map(|(highs, _)| at(highs, label));
                    if high.is_none_or(|high| from + high + rest > suffixes.least()) {
                        let pair = next.map_or(R::ZERO, |next| table.pair(label, next));
                        suffixes.offer([from + pair + rest, own + pair + rest], [rank, label]);
                    }
                }
            }
            found = suffixes.sort();
            (sums, later_sums, later_links) = (later_sums, sums, links);
        }
        for best in 0..found {
            let (output, mut rank) = (row_mut(outputs, self.longest(), best), best as u32);
            for (slot, row) in output.iter_mut().zip((0..self.length).rev()) {
                [rank, *slot] = at(links, row * k + rank as usize);
            }
            self.complete(output)?;
        }
        Ok(found)
    }
}

/// The k best path suffixes from one position on, in a binary heap with the worst on top.
struct SuffixHeap<'a, R> {
    /// For each suffix, the score of the best complete path that ends in it, and its own score.
    sums: &'a mut [[R; 2]],
    /// For each suffix, the rank of its continuation at the next position, and its label at this one.
    links: &'a mut [[u32; 2]],
}

impl<'a, R: Real> SuffixHeap<'a, R> {
    fn new(sums: &'a mut [[R; 2]], links: &'a mut [[u32; 2]]) -> Self {
        sums.fill([R::NEG_INFINITY; 2]);
        links.fill([0; 2]);
        Self { sums, links }
    }

    #[inline(always)]
    fn least(&self) -> R {
        at(self.sums, 0)[0]
    }

    #[inline(always)]
    fn offer(&mut self, sums: [R; 2], link: [usize; 2]) {
        if sums[0] > self.least() {
            self.replace_worst((sums, link.map(|index| index as u32)), self.sums.len());
        }
    }

    /// Heapsorts the suffixes, best first, and returns how many have a finite score.
    fn sort(&mut self) -> usize {
        for last in (1..self.sums.len()).rev() {
            let (worst, moved) = (self.get(0), self.get(last));
            self.set(last, worst);
            self.replace_worst(moved, last);
        }
        self.sums.iter().filter(|sums| sums[0] > R::NEG_INFINITY).count()
    }

    /// Sifts `end` down from the top of a heap of `len`. Of two that tie, the later link is worse.
    fn replace_worst(&mut self, end: Suffix<R>, len: usize) {
        let is_worse =
            |(a, a_link): Suffix<R>, (b, b_link): Suffix<R>| (a[0], b_link) < (b[0], a_link);
        let mut place = 0;
        while 2 * place + 1 < len {
            let left = 2 * place + 1;
            let child =
                left + usize::from(left + 1 < len && is_worse(self.get(left + 1), self.get(left)));
            if !is_worse(self.get(child), end) {
                break;
            }
            self.set(place, self.get(child));
            place = child;
        }
        self.set(place, end);
    }

    fn get(&self, place: usize) -> Suffix<R> {
        (at(self.sums, place), at(self.links, place))
    }

    fn set(&mut self, place: usize, (sums, link): Suffix<R>) {
        memory::set(self.sums, place, sums);
        memory::set(self.links, place, link);
    }
}

type Suffix<R> = ([R; 2], [u32; 2]);

/// How many previous labels are tested at once.
const BLOCK: usize = 32;

/// The indices i, ascending, at which `test(scores[i], highs[i])` holds. There are at most [`BLOCK`].
#[inline(always)]
fn passing<R: Real, F: Fn(R, R) -> bool>(
    scores: &[R],
    highs: &[R],
    test: F,
) -> impl Iterator<Item = usize> + use<R, F> {
    let mut bits = 0u32;
    for (place, (&score, &high)) in scores.iter().zip(highs).enumerate() {
        bits |= u32::from(test(score, high)).wrapping_shl(place as u32);
    }
    core::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// Writes `now[label] = max(before[previous] + pairs[previous, label])` over every previous label.
#[inline(always)]
fn step_from_all<R: Real>(before: &[R], pairs: &[R], now: &mut [R]) {
    #[inline(always)]
    fn block<const N: usize, R: Real>(before: &[R], pairs: &[R], label: usize) -> [R; N] {
        let mut results = [R::NEG_INFINITY; N];
        for (previous, &from) in before.iter().enumerate() {
            let at = previous * before.len() + label;
            if let Some(pairs) = pairs.get(at..at + N) {
                for (result, &pair) in results.iter_mut().zip(pairs) {
                    *result = result.larger(from + pair);
                }
            }
        }
        results
    }
    let (blocks, tail) = now.as_chunks_mut::<4>();
    for (index, results) in blocks.iter_mut().enumerate() {
        *results = block(before, pairs, 4 * index);
    }
    for (result, label) in tail.iter_mut().zip(before.len() & !3..) {
        [*result] = block(before, pairs, label);
    }
}

/// The maximum or minimum of `numbers`, as `better` picks. It keeps 8 lanes, and reduces them as a tree.
#[inline(always)]
fn extreme<R: Real>(numbers: &[R], start: R, better: impl Fn(R, R) -> R) -> R {
    let Some(&(mut lanes)) = numbers.last_chunk::<8>() else {
        return numbers.iter().copied().fold(start, better);
    };
    for &block in numbers.as_chunks::<8>().0 {
        lanes = combine_lanes(lanes, block, &better);
    }
    // Without `black_box`, the compiler narrows the loop's vectors to suit the reduction below.
    let [a, b, c, d, e, f, g, h] = core::hint::black_box(lanes);
    let [a, b, c, d] = combine_lanes([a, b, c, d], [e, f, g, h], &better);
    better(better(a, c), better(b, d))
}

#[inline(always)]
fn highest<R: Real>(numbers: &[R]) -> R {
    extreme(numbers, R::NEG_INFINITY, R::larger)
}

#[inline(always)]
fn lowest<R: Real>(numbers: &[R]) -> R {
    extreme(numbers, R::INFINITY, |least, number| if number < least { number } else { least })
}

/// The index of one of the highest of many scores.
#[inline(always)]
fn leader<R: Real>(scores: &[R]) -> usize {
    let top = highest(scores);
    let mut leader = 0;
    for (block, scores) in scores.chunks(BLOCK).enumerate() {
        let found = passing(scores, scores, |score, _| score == top).next();
        leader = leader.max(found.map_or(0, |offset| block * BLOCK + offset));
    }
    leader
}

/// The index of the first of the highest scores.
#[inline(always)]
fn first_best<R: Real>(scores: impl Iterator<Item = R>) -> usize {
    let mut best = (0, R::NEG_INFINITY);
    for (index, score) in scores.enumerate() {
        keep_higher(&mut best, index, score);
    }
    best.0
}

#[inline(always)]
fn keep_higher<R: Real>(best: &mut (usize, R), index: usize, score: R) {
    best.0 = core::hint::select_unpredictable(score > best.1, index, best.0);
    best.1 = best.1.larger(score);
}
