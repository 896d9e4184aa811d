//! Decoding under slack rescaling: Viterbi's algorithm with a list of paths at each label.
//!
//! Each list is a Pareto front: the paths that no other path exceeds in both score and cost. With
//! the Hamming cost it has at most one path for each number of wrong labels.

use super::Trellis;
use super::trellis::{Grid, path_words};
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, at};
use crate::number::Real;
use crate::structure::sum_over;
use crate::{Error, Result};

/// A list of paths for each labelled position, best first, and then a list of the whole paths.
struct Lists<'a, R> {
    grid: Grid<'a>,
    /// Where each list starts, and then where the last one ends.
    starts: &'a mut [u32],
    /// The score and the cost of each path.
    sums: &'a mut [[R; 2]],
    /// For each path, a back-pointer: the index of the path that it extends.
    origins: &'a mut [u32],
}

impl<'a, R: Real> Lists<'a, R> {
    fn grow(grid: Grid<'a>, scores: &[R], costs: &[R], mut scratch: &'a mut [u32]) -> Result<Self> {
        let (states, labels) = (grid.split_scores(scores)?.0.len(), grid.labels());
        let (starts, heads) = (scratch.carve::<u32>(states + 2)?, scratch.carve::<u32>(labels)?);
        let room = scratch.len().saturating_sub(1).min(u32::MAX as usize) / path_words::<R>();
        let (sums, origins) = (scratch.carve(room)?, scratch.carve(room)?);
        starts.fill(0);
        let mut lists = Self { grid, starts, sums, origins };
        let of = |part: usize| [at(scores, part), at(costs, part)];
        let free = [R::ZERO; 2];
        for label in 0..labels {
            lists.open(label);
            if of(label)[0] > R::NEG_INFINITY {
                lists.push(label, of(label), 0)?;
            }
        }
        for position in 1..grid.length {
            for label in 0..labels {
                let list = position * labels + label;
                let step = |previous| plus(of(states + grid.pair(previous, label)), of(list));
                lists.merge(list, (position - 1) * labels, &step, heads)?;
            }
        }
        lists.merge(states, states - labels, &|_| free, heads)?;
        Ok(lists)
    }

    fn start(&self, list: usize) -> u32 {
        at(self.starts, list)
    }

    fn sums(&self, path: u32) -> [R; 2] {
        at(self.sums, path as usize)
    }

    /// Makes `list` an empty list that begins where the previous one ends.
    fn open(&mut self, list: usize) {
        if let Some([start, end, ..]) = self.starts.get_mut(list..) {
            *end = *start;
        }
    }

    /// Adds a path to the latest list.
    fn push(&mut self, list: usize, sums: [R; 2], origin: u32) -> Result<()> {
        ensure(sums.iter().all(|sum| sum.is_finite()), Error::NotFinite)?;
        let end = self.starts.get_mut(list + 1).ok_or(Error::BadShape)?;
        *self.sums.get_mut(*end as usize).ok_or(Error::ShortScratch)? = sums;
        *self.origins.get_mut(*end as usize).ok_or(Error::ShortScratch)? = origin;
        *end += 1;
        Ok(())
    }

    /// Fills `list` with the Pareto front of the previous position's lists, which begin with list
    /// `first`. `step` gives the score and cost of coming from each label, and `heads` is a cursor
    /// into each list.
    fn merge(
        &mut self,
        list: usize,
        first: usize,
        step: &dyn Fn(usize) -> [R; 2],
        heads: &mut [u32],
    ) -> Result<()> {
        self.open(list);
        memory::copy(self.starts.get(first..).assured(), heads);
        let mut highest_cost = R::NEG_INFINITY;
        loop {
            let (mut best, mut taken) = ([R::NEG_INFINITY, R::INFINITY], None);
            for (previous, head) in heads.iter_mut().enumerate() {
                let (step, end) = (step(previous), self.start(first + previous + 1));
                while *head < end && plus(self.sums(*head), step)[1] <= highest_cost {
                    *head += 1;
                }
                if *head < end && plus(self.sums(*head), step) > best {
                    (best, taken) = (plus(self.sums(*head), step), Some(head));
                }
            }
            let Some(head) = taken else { return Ok(()) };
            self.push(list, best, *head)?;
            *head += 1;
            highest_cost = best[1];
        }
    }

    /// The indices of the complete paths.
    fn whole(&self) -> core::ops::Range<u32> {
        self.start(self.grid.states())..self.start(self.grid.states() + 1)
    }

    /// Follows the back-pointers from the complete path `path`, and writes its parts to `output`.
    fn trace(&self, mut path: u32, output: &mut [u32]) -> Result<usize> {
        let Trellis { length, labels } = self.grid.trellis();
        let slots = output.get_mut(..length).ok_or(Error::ShortBuffer)?;
        for (position, slot) in slots.iter_mut().enumerate().rev() {
            path = at(self.origins, path as usize);
            let later = |&label: &usize| self.start(position * labels + label) <= path;
            *slot = (1..labels).take_while(later).count() as u32;
        }
        self.grid.complete(output)
    }
}

#[inline(always)]
fn plus<R: Real>(a: [R; 2], b: [R; 2]) -> [R; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

impl Grid<'_> {
    /// Finds the output with the largest slack-rescaled loss. A loss above zero grows with both
    /// score and cost, so this is exact for any costs under which no output is cheaper than gold.
    pub(super) fn slack_best<R: Real>(
        &self,
        scores: &[R],
        costs: &[R],
        gold: &[u32],
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        self.check(gold)?;
        self.split(costs)?;
        ensure(output.len() >= gold.len(), Error::ShortBuffer)?;
        let lists = Lists::grow(*self, scores, costs, scratch)?;
        let (gold_score, gold_cost) = (sum_over(gold, scores), sum_over(gold, costs));
        let (mut largest, mut worst) = (R::ZERO, None);
        for path in lists.whole() {
            let [score, cost] = lists.sums(path);
            let loss = (cost - gold_cost) * (R::ONE + (score - gold_score));
            if cost > gold_cost && loss > largest {
                (largest, worst) = (loss, Some(path));
            }
        }
        memory::copy(gold, output);
        worst.map_or(Ok(gold.len()), |path| lists.trace(path, output))
    }
}
