//! Multi-Recursive Constraint Demotion (Tesar 1997): it keeps the winner-loser pair of each
//! mistake, and ranks afresh from all of them.

use super::Contrast;
use crate::error::ensure;
use crate::grammar::pairs::Pairs;
use crate::grammar::{Evaluation, Theory, Ties};
use crate::learn::{
    Facts, Kind, Layout, Method, Observation, Outcome, Range, Saved, StateMut, const_sizes,
};
use crate::memory::{self, Assured, Carve};
use crate::structure::{Example, Shape};
use crate::{Error, Result, bits};

/// The settings of `mrcd`.
///
/// Unequal starting values act as a bias: the ranking stays as near their order as the stored pairs allow.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Mrcd {
    /// The maximum number of stored winner-loser pairs. With N constraints, 0 means min(N(N+1)/2, 65,536).
    /// Equal starting values never need more than N(N-1)/2.
    pub capacity: u32,
}

/// A flag in the top bit of the count of pairs: the ranking came from another learner, so no stored
/// pairs support it. Reranking is then biased toward the previous ranking, not toward the start.
pub(crate) const ADOPTED: u32 = 1 << 31;

/// A ranking, and its support: the winner-loser pairs that it satisfies.
pub(crate) struct Support<'a> {
    pub values: &'a mut [f32],
    pub count: &'a mut u32,
    pub pairs: &'a mut [u32],
    pub work: &'a mut [u32],
}

impl Mrcd {
    /// The default settings.
    pub const DEFAULT: Self = Self { capacity: 0 };

    const fn pairs(&self, constraints: usize) -> usize {
        match self.capacity {
            0 if constraints > 361 => 1 << 16,
            0 => constraints * (constraints + 1) / 2,
            capacity => capacity as usize,
        }
    }

    /// The state's layout: the values, the number of winner-loser pairs, the pairs, and scratch to rank them.
    pub const fn layout(&self, constraints: usize) -> Layout {
        let pairs = self.pairs(constraints);
        Layout::new(constraints)
            .with(Kind::Integers, 1)
            .with(Kind::Integers, pairs.saturating_mul(Pairs::width(constraints)))
            .with(Kind::Cache, Pairs::scratch_words(constraints, pairs).saturating_add(constraints))
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        Contrast::scratch_words(shape)
    }

    fn support<'a>(&self, constraints: usize, mut words: &'a mut [u32]) -> Result<Support<'a>> {
        let values = words.carve(constraints)?;
        let count = words.split_off_first_mut().ok_or(Error::ShortBuffer)?;
        let pairs =
            words.carve(self.pairs(constraints).saturating_mul(Pairs::width(constraints)))?;
        Ok(Support { values, count, pairs, work: words })
    }
}

impl Support<'_> {
    /// Stores the winner-loser pair that `write` fills in, and reranks. On an error, nothing changes.
    pub(crate) fn add(&mut self, start: &[f32], write: impl FnOnce(&mut [u32])) -> Result<()> {
        let (width, count) = (Pairs::width(start.len()), (*self.count % ADOPTED) as usize);
        let bias = if *self.count >= ADOPTED { &*self.values } else { start };
        ensure(count.saturating_mul(width) < self.pairs.len(), Error::Full)?;
        let slot = memory::row_mut(self.pairs, width, count);
        write(slot);
        if bits::is_empty(slot.get(width / 2..).assured()) {
            // No constraint prefers the loser (one may have been removed), so every ranking
            // satisfies the pair.
            slot.fill(0);
            return Ok(());
        }
        let pairs = Pairs::new(start.len(), self.pairs.get(..(count + 1) * width).assured());
        let mut work = &mut *self.work;
        let ranked = work.carve(start.len())?;
        let result =
            pairs.stratify(ranked, work, |round, stratum| pairs.toward(bias, round, stratum));
        if result.is_ok() {
            memory::copy(ranked, self.values);
            *self.count += 1;
        } else {
            memory::row_mut(self.pairs, width, count).fill(0);
        }
        result
    }
}

impl Method for Mrcd {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];
    const PLAIN_QUERIES: bool = true;

    crate::settings! { mrcd:
        "capacity" => mrcd.capacity, Range::at_least(0),
            "How many winner-loser pairs it holds; 0 for as many as it can need";
    }

    fn name(&self) -> &'static str {
        "mrcd"
    }

    fn facts(&self) -> Facts {
        Facts::VERSION_SPACE
    }

    const_sizes!();

    fn theory(&self) -> Theory {
        Theory::Ot
    }

    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let mut support = self.support(state.start.len(), state.words)?;
        let mut contrast = Contrast::carve(state.start.len(), &mut scratch)?;
        if !contrast.find(
            example,
            &Evaluation::ranking(support.values, Ties::Open),
            &observation.evidence,
            scratch,
        )? {
            return Ok(Outcome::Right);
        }
        match support.add(state.start, |pair| Pairs::write(contrast.excess(), pair)) {
            Err(Error::Inconsistent) => Ok(Outcome::Contradiction),
            added => added.map(|()| Outcome::Mistake),
        }
    }

    fn adopt_values(&self, state: StateMut<'_>) {
        if let Ok(support) = self.support(state.start.len(), state.words) {
            *support.count = ADOPTED;
        }
    }

    /// Re-adds the saved winner-loser pairs one by one, and drops any that would make them inconsistent.
    fn carry_over(&self, state: StateMut<'_>, old: &dyn Saved, origins: &[u32]) -> bool {
        let Ok(mut support) = self.support(state.start.len(), state.words) else { return false };
        *support.count = old.field(1).word(0) & ADOPTED;
        if *support.count == 0 {
            memory::copy(state.start, support.values);
        }
        let (old_pairs, old_half) = (old.field(2), bits::words(old.constraints()));
        let count = ((old.field(1).word(0) % ADOPTED) as usize).min(old_pairs.stored());
        (0..count).fold(true, |kept, pair| {
            let excess = origins
                .iter()
                .map(|&origin| old_pairs.preference(pair * 2 * old_half, old_half, origin));
            kept & support.add(state.start, |slot| Pairs::write(excess, slot)).is_ok()
        })
    }
}
