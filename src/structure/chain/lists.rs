//! Viterbi's algorithm with a list of paths at each label: the k best, and slack rescaling.

use super::Trellis;
use super::trellis::path_words;
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, at, row_mut};
use crate::number::Real;
use crate::structure::sum_over;
use crate::{Error, Result};

/// Which of the paths that reach a label are worth going on with.
#[derive(Clone, Copy)]
enum Keep<'a, R> {
    /// This many of the best.
    Best(usize),
    /// Those that no other beats in both score and cost, under these costs of the parts. With the
    /// Hamming cost that is at most one path for each number of wrong labels.
    Frontier(&'a [R]),
}

/// A list of paths for each labelled position, best first, and then a list of the whole paths.
struct Lists<'a, R> {
    trellis: Trellis,
    /// Where each list starts, and then where the last one ends.
    starts: &'a mut [u32],
    /// The score and the cost of each path.
    sums: &'a mut [[R; 2]],
    /// The path that each path extends.
    origins: &'a mut [u32],
}

impl<'a, R: Real> Lists<'a, R> {
    fn grow(
        trellis: Trellis,
        scores: &[R],
        keep: Keep<'_, R>,
        mut scratch: &'a mut [u32],
    ) -> Result<Self> {
        let (states, labels) = (trellis.split_scores(scores)?.0.len(), trellis.labels);
        let (starts, heads) = (scratch.carve::<u32>(states + 2)?, scratch.carve::<u32>(labels)?);
        let room = scratch.len().saturating_sub(1).min(u32::MAX as usize) / path_words::<R>();
        let (sums, origins) = (scratch.carve(room)?, scratch.carve(room)?);
        starts.fill(0);
        let mut lists = Self { trellis, starts, sums, origins };
        let costs = if let Keep::Frontier(costs) = keep { costs } else { &[] };
        // The k best are found without costs.
        let of = |part: usize| [at(scores, part), costs.get(part).copied().unwrap_or(R::ZERO)];
        let free = [R::ZERO; 2];
        for label in 0..labels {
            lists.open(label);
            if of(label)[0] > R::NEG_INFINITY {
                lists.push(label, of(label), 0)?;
            }
        }
        for position in 1..trellis.length {
            for label in 0..labels {
                let list = position * labels + label;
                let step = |previous| plus(of(states + previous * labels + label), of(list));
                lists.merge(list, (position - 1) * labels, &step, keep, heads)?;
            }
        }
        lists.merge(states, states - labels, &|_| free, keep, heads)?;
        Ok(lists)
    }

    fn start(&self, list: usize) -> u32 {
        at(self.starts, list)
    }

    fn sums(&self, path: u32) -> [R; 2] {
        at(self.sums, path as usize)
    }

    /// Starts the next list.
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

    /// Fills `list` from those of one position, which begin with list `first`. `step` gives what
    /// coming from each label adds, and `heads` holds the next path to take from each.
    fn merge(
        &mut self,
        list: usize,
        first: usize,
        step: &dyn Fn(usize) -> [R; 2],
        keep: Keep<'_, R>,
        heads: &mut [u32],
    ) -> Result<()> {
        self.open(list);
        memory::copy(self.starts.get(first..).assured(), heads);
        let most = if let Keep::Best(k) = keep { k } else { usize::MAX };
        let mut dearest = R::NEG_INFINITY;
        for _ in 0..most {
            let (mut best, mut taken) = ([R::NEG_INFINITY, R::INFINITY], None);
            for (previous, head) in heads.iter_mut().enumerate() {
                let (step, end) = (step(previous), self.start(first + previous + 1));
                while *head < end && plus(self.sums(*head), step)[1] <= dearest {
                    *head += 1;
                }
                if *head < end && plus(self.sums(*head), step) > best {
                    (best, taken) = (plus(self.sums(*head), step), Some(head));
                }
            }
            let Some(head) = taken else { break };
            self.push(list, best, *head)?;
            *head += 1;
            if let Keep::Frontier(_) = keep {
                dearest = best[1];
            }
        }
        Ok(())
    }

    /// The whole paths.
    fn whole(&self) -> core::ops::Range<u32> {
        self.start(self.trellis.states())..self.start(self.trellis.states() + 1)
    }

    /// Writes the output that is the whole path `path`.
    fn trace(&self, mut path: u32, output: &mut [u32]) -> Result<usize> {
        let Trellis { length, labels } = self.trellis;
        let slots = output.get_mut(..length).ok_or(Error::ShortBuffer)?;
        for (position, slot) in slots.iter_mut().enumerate().rev() {
            path = at(self.origins, path as usize);
            let later = |&label: &usize| self.start(position * labels + label) <= path;
            *slot = (1..labels).take_while(later).count() as u32;
        }
        self.trellis.complete(output)
    }
}

#[inline(always)]
fn plus<R: Real>(a: [R; 2], b: [R; 2]) -> [R; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

impl Trellis {
    /// Writes the `k` best outputs as rows, best first, and returns how many there were.
    pub(super) fn k_best<R: Real>(
        self,
        scores: &[R],
        k: usize,
        outputs: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        ensure(outputs.len() >= k.saturating_mul(self.longest()), Error::ShortBuffer)?;
        if k == 0 {
            return Ok(0);
        }
        let lists = Lists::grow(self, scores, Keep::Best(k), scratch)?;
        ensure(!lists.whole().is_empty(), Error::NoMatch)?;
        for (rank, path) in lists.whole().enumerate() {
            lists.trace(path, row_mut(outputs, self.longest(), rank))?;
        }
        Ok(lists.whole().count())
    }

    /// Finds the output with the largest slack-rescaled loss. A loss above zero grows with both
    /// score and cost, so this is exact for any costs under which no output is cheaper than gold.
    pub(super) fn slack_best<R: Real>(
        self,
        scores: &[R],
        costs: &[R],
        gold: &[u32],
        output: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        self.check(gold)?;
        self.split(costs)?;
        ensure(output.len() >= gold.len(), Error::ShortBuffer)?;
        let lists = Lists::grow(self, scores, Keep::Frontier(costs), scratch)?;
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
