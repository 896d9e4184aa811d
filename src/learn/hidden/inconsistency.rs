//! Inconsistency detection (Tesar 2004): try every parse, and drop those that no ranking allows.

use crate::error::ensure;
use crate::grammar::pairs::Pairs;
use crate::grammar::{Evaluation, Theory, Ties};
use crate::learn::ranking::{ADOPTED, Contrast, Support};
use crate::learn::{
    Evidence, Facts, Kind, Layout, Method, NEW, Observation, Outcome, Range, Saved, StateMut,
    const_sizes, is_list,
};
use crate::memory::{self, Assured, Carve};
use crate::number::vector;
use crate::structure::{Example, Shape, sum_over};
use crate::{Error, Result, bits};

/// The settings of `inconsistency`.
///
/// It keeps a list of branches, each an `mrcd` learner. A branch that errs on a form is replaced by
/// one copy for each parse that is consistent with its pairs. The oldest branch predicts, except
/// that branches which were right only through a tie come last. The learner finds a ranking
/// whenever one exists, and tolerates no noise.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Inconsistency {
    /// The maximum number of branches, at least 2. A form that needs more is skipped, since forms with fewer
    /// parses may free some.
    pub capacity: u32,
    /// The maximum number of winner-loser pairs in a branch. With N constraints, 0 means min(N(N+1)/2, 16 N).
    pub pairs: u32,
}

/// How many forms in a row it may skip for lack of branches before it fails with [`Error::Full`].
const MOST_PUT_OFF: u32 = 1000;

/// The limit on a form's parses in a structure that is not a tableau, such as a lattice.
const MOST_PATHS: usize = 32;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Counts {
    branches: u32,
    put_off: u32,
}

struct Branches<'a> {
    start: &'a [f32],
    /// The values of the branch that predicts.
    leading: &'a mut [f32],
    counts: &'a mut Counts,
    /// The ranking values of all branches, one row for each.
    values: &'a mut [f32],
    /// A row for each branch: 1 if it has been right only by a tie, its number of pairs, and the pairs.
    pairs: &'a mut [u32],
    width: usize,
    capacity: usize,
    work: &'a mut [u32],
}

impl Inconsistency {
    /// The default settings.
    pub const DEFAULT: Self = Self { capacity: 256, pairs: 0 };

    const fn pairs(&self, constraints: usize) -> usize {
        match self.pairs {
            0 if constraints > 31 => constraints.saturating_mul(16),
            0 => constraints * (constraints + 1) / 2,
            pairs => pairs as usize,
        }
    }

    const fn width(&self, constraints: usize) -> usize {
        self.pairs(constraints).saturating_mul(Pairs::width(constraints)).saturating_add(2)
    }

    /// The state's layout: the values that predict, two counts, the values and the pairs of each branch, and
    /// scratch to rank them.
    pub const fn layout(&self, constraints: usize) -> Layout {
        let (capacity, pairs) = (self.capacity as usize, self.pairs(constraints));
        Layout::new(constraints)
            .with(Kind::Integers, 2)
            .with(Kind::Reals, capacity.saturating_mul(constraints))
            .with(Kind::Integers, capacity.saturating_mul(self.width(constraints)))
            .with(Kind::Cache, Pairs::scratch_words(constraints, pairs).saturating_add(constraints))
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        let paths =
            memory::total([shape.longest, 1, shape.workspace]).saturating_mul(MOST_PATHS + 1);
        memory::total([
            bits::words(self.capacity as usize),
            if is_list(shape) { shape.parts.saturating_mul(2) } else { paths },
            Contrast::scratch_words(shape),
        ])
    }

    fn branches<'a>(&self, state: StateMut<'a>) -> Result<Branches<'a>> {
        let (start, mut words) = (state.start, state.words);
        let (capacity, width) = (self.capacity as usize, self.width(start.len()));
        let leading = words.carve(start.len())?;
        let counts = words.carve(1)?.first_mut().ok_or(Error::ShortBuffer)?;
        let values = words.carve(capacity.saturating_mul(start.len()))?;
        let pairs = words.carve(capacity.saturating_mul(width))?;
        Ok(Branches { start, leading, counts, values, pairs, width, capacity, work: words })
    }
}

impl Branches<'_> {
    fn len(&self) -> usize {
        (self.counts.branches as usize).min(self.capacity)
    }

    fn has_tied(&self, branch: usize) -> bool {
        memory::row(self.pairs, self.width, branch).first() != Some(&0)
    }

    fn mark_tied(&mut self, branch: usize, tied: u32) {
        memory::copy(&[tied], memory::row_mut(self.pairs, self.width, branch));
    }

    /// The index of the branch that predicts: the oldest that is not marked as tied, or else 0.
    fn leader(&self) -> usize {
        (0..self.len()).find(|&branch| !self.has_tied(branch)).unwrap_or(0)
    }

    fn ranking(&self, branch: usize) -> Evaluation<'_> {
        Evaluation::ranking(memory::row(self.values, self.start.len(), branch), Ties::Open)
    }

    /// Adds a pair to `branch`, as `mrcd` does.
    fn add(&mut self, branch: usize, excess: impl Iterator<Item = f32>) -> Result<()> {
        let [_, count, pairs @ ..] = memory::row_mut(self.pairs, self.width, branch) else {
            return Err(Error::Full);
        };
        let values = memory::row_mut(self.values, self.start.len(), branch);
        Support { values, count, pairs, work: self.work }
            .add(self.start, |pair| Pairs::write(excess, pair))
    }

    fn copy(&mut self, from: usize, to: usize) {
        copy_row(self.values, self.start.len(), from, to);
        copy_row(self.pairs, self.width, from, to);
    }

    /// Resets `branch` to the starting values, with no pairs.
    fn reset(&mut self, branch: usize) {
        memory::copy(self.start, memory::row_mut(self.values, self.start.len(), branch));
        memory::row_mut(self.pairs, self.width, branch).fill(0);
    }

    /// Clears the pairs of `branch`, and gives it the values in `leading` as its [`ADOPTED`]
    /// ranking.
    fn adopt(&mut self, branch: usize) {
        self.reset(branch);
        memory::copy(self.leading, memory::row_mut(self.values, self.start.len(), branch));
        memory::copy(&[0, ADOPTED], memory::row_mut(self.pairs, self.width, branch));
    }

    /// Keeps the first `count` branches, zeroes the rows `count..end`, and updates `leading`.
    fn keep(&mut self, count: usize, end: usize) {
        for branch in count..end.min(self.capacity) {
            memory::row_mut(self.values, self.start.len(), branch).fill(0.0);
            memory::row_mut(self.pairs, self.width, branch).fill(0);
        }
        self.counts.branches = count as u32;
        memory::copy(memory::row(self.values, self.start.len(), self.leader()), self.leading);
    }

    /// Adds pairs to `branch` until `parse` wins. Returns false if they become inconsistent.
    fn commit<E: Example + ?Sized>(
        &mut self,
        branch: usize,
        example: &E,
        parse: &[u32],
        mut scratch: &mut [u32],
    ) -> Result<bool> {
        let mut contrast = Contrast::carve(self.start.len(), &mut scratch)?;
        while contrast.find(example, &self.ranking(branch), &Evidence::Output(parse), scratch)? {
            match self.add(branch, contrast.excess()) {
                Err(Error::Inconsistent) => return Ok(false),
                added => added?,
            }
        }
        Ok(true)
    }

    /// Finds the oldest branches that could predict, did not err, and picked a parse for which
    /// [`ties_needlessly`] holds. Returns the index after the last of them, or 0.
    fn tied_leaders<E: Example + ?Sized>(
        &self,
        erred: &[u32],
        example: &E,
        evidence: &Evidence<'_>,
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let (parse, mut end) = (scratch.carve(example.shape().longest)?, 0);
        let could_lead = |&branch: &usize| !bits::contains(erred, branch) && !self.has_tied(branch);
        for branch in (0..self.len()).filter(could_lead) {
            let len = example.winner(
                &self.ranking(branch),
                evidence.likelihoods(),
                None,
                parse,
                scratch,
            )?;
            if !ties_needlessly(example, evidence, parse.get(..len).assured()) {
                break;
            }
            end = branch + 1;
        }
        Ok(end)
    }

    /// Appends, for each branch that `erred`, a copy for each parse that it can be made to pick.
    /// Returns the new number of branches, or `None` if they do not fit.
    fn grow<E: Example + ?Sized>(
        &mut self,
        erred: &[u32],
        example: &E,
        evidence: &Evidence<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Option<usize>> {
        let (outputs, lengths) = parses(example, evidence, &mut scratch)?;
        let (mut end, longest) = (self.len(), example.shape().longest);
        // The oldest branch predicts, so parses that can win outright come first.
        for (parent, twinned) in
            bits::members(erred).flat_map(|parent| [(parent, false), (parent, true)])
        {
            for (index, &len) in lengths.iter().enumerate() {
                let parse = memory::row(outputs, longest, index).get(..len as usize).assured();
                if has_twin(example, evidence, parse) != twinned {
                    continue;
                }
                if end == self.capacity {
                    return Ok(None);
                }
                self.copy(parent, end);
                end += usize::from(self.commit(end, example, parse, scratch)?);
            }
        }
        Ok(Some(end))
    }
}

/// Whether `parse` has a twin: a candidate with equal marks that fits what was heard less well.
fn has_twin<E: Example + ?Sized>(example: &E, evidence: &Evidence<'_>, parse: &[u32]) -> bool {
    let (Some(tableau), Some(fits), &[parse]) = (example.tableau(), evidence.likelihoods(), parse)
    else {
        return false;
    };
    let (marks, own) = (tableau.row(parse as usize), sum_over(&[parse], fits));
    fits.iter().enumerate().any(|(other, &fit)| fit < own && tableau.row(other) == marks)
}

/// Whether [`has_twin`] holds for `parse`, but not for some other parse that fits what was heard as well.
fn ties_needlessly<E: Example + ?Sized>(
    example: &E,
    evidence: &Evidence<'_>,
    parse: &[u32],
) -> bool {
    let fits = evidence.likelihoods().unwrap_or_default();
    let mut parses = (0..).zip(fits).filter(|&(_, &fit)| fit == sum_over(parse, fits));
    has_twin(example, evidence, parse)
        && parses.any(|(other, _)| !has_twin(example, evidence, &[other]))
}

fn copy_row<T: Copy>(table: &mut [T], width: usize, from: usize, to: usize) {
    let cells = core::cell::Cell::from_mut(table).as_slice_of_cells();
    let rows = memory::row(cells, width, to).iter().zip(memory::row(cells, width, from));
    rows.for_each(|(to, from)| to.set(from.get()));
}

/// The outputs that fit what was heard best, as [`crate::structure::Structure::k_best`] writes them.
fn parses<'s, E: Example + ?Sized>(
    example: &E,
    evidence: &Evidence<'_>,
    scratch: &mut &'s mut [u32],
) -> Result<(&'s [u32], &'s [u32])> {
    let longest = example.shape().longest;
    let Some(likelihoods) = evidence.likelihoods() else {
        let heard = evidence.output().assured();
        let (output, length) = (scratch.carve(longest)?, scratch.carve(1)?);
        memory::copy(heard, output);
        length.fill(heard.len() as u32);
        return Ok((output, length));
    };
    let best = vector::max(likelihoods);
    let listed = example.tableau().map(|_| likelihoods.iter().filter(|&&fit| fit == best).count());
    let wanted = listed.unwrap_or(MOST_PATHS + 1);
    let (outputs, lengths) =
        (scratch.carve(wanted.saturating_mul(longest))?, scratch.carve(wanted)?);
    let found = example.k_best(likelihoods, outputs, lengths, scratch)?;
    let fit = |index: usize| {
        let len = lengths.get(index).map_or(0, |&len| len as usize);
        sum_over(memory::row(outputs, longest, index).get(..len).assured(), likelihoods)
    };
    let count = (0..found).take_while(|&index| fit(index) == fit(0)).count();
    ensure(listed.is_some() || count <= MOST_PATHS, Error::TooLarge)?;
    Ok((outputs, lengths.get(..count).assured()))
}

impl Method for Inconsistency {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];

    crate::settings! { method:
        "capacity" => method.capacity, Range::at_least(2), "How many branches it holds";
        "pairs" => method.pairs, Range::at_least(0),
            "How many winner-loser pairs a branch holds; 0 to suit the number of constraints";
    }

    fn name(&self) -> &'static str {
        "inconsistency"
    }

    fn facts(&self) -> Facts {
        Facts::VERSION_SPACE
    }

    const_sizes!();

    fn theory(&self) -> Theory {
        Theory::Ot
    }

    /// Zeroes the unused rows. `observe` undoes a failure by zeroing them, which restores the state
    /// only if they were zero.
    fn refresh(&self, state: StateMut<'_>) {
        let Ok(mut branches) = self.branches(state) else { return };
        if branches.len() == 0 {
            branches.reset(0);
        }
        branches.keep(branches.len().max(1), branches.capacity);
    }

    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let (mut branches, evidence) = (self.branches(state)?, &observation.evidence);
        let (old, erred) = (branches.len(), scratch.carve(bits::words(branches.len()))?);
        erred.fill(0);
        for branch in 0..old {
            let scratch = &mut &mut *scratch;
            let mut contrast = Contrast::carve(branches.start.len(), scratch)?;
            if contrast.find(example, &branches.ranking(branch), evidence, scratch)? {
                bits::insert(erred, branch);
            }
        }
        let tied = branches.tied_leaders(erred, example, evidence, scratch)?;
        if bits::is_empty(erred) && tied == 0 {
            return Ok(Outcome::Right);
        }
        let outcome = Outcome::of(!bits::contains(erred, branches.leader()) && tied == 0);

        let grown = branches.grow(erred, example, evidence, scratch);
        let Ok(Some(end)) = grown else {
            branches.keep(old, branches.capacity);
            grown?;
            ensure(branches.counts.put_off < MOST_PUT_OFF, Error::Full)?;
            branches.counts.put_off += 1;
            return Ok(outcome);
        };
        for branch in (0..tied).filter(|&branch| !bits::contains(erred, branch)) {
            branches.mark_tied(branch, 1);
        }
        let mut count = 0;
        for branch in (0..end).filter(|&branch| !bits::contains(erred, branch)) {
            branches.copy(branch, count);
            count += 1;
        }
        if count == 0 {
            branches.keep(old, end + 1);
            return Ok(Outcome::Contradiction);
        }
        branches.keep(count, end + 1);
        branches.counts.put_off = 0;
        Ok(outcome)
    }

    fn adopt_values(&self, state: StateMut<'_>) {
        if let Ok(mut branches) = self.branches(state) {
            branches.adopt(0);
            branches.keep(1, 1);
        }
    }

    /// Keeps the saved branches whose pairs the remaining constraints can satisfy. The learner restarts if
    /// there are none, or if constraints were added, which might allow a parse that was ruled out.
    fn carry_over(&self, state: StateMut<'_>, old: &dyn Saved, origins: &[u32]) -> bool {
        let (Ok(mut branches), Some(method)) = (self.branches(state), old.method::<Self>()) else {
            return false;
        };
        let (old_pairs, old_half) = (old.field(3), bits::words(old.constraints()));
        let (old_count, old_width) = (old.field(1).word(0), method.width(old.constraints()));
        let added = origins.contains(&NEW);
        let (mut count, mut kept) = (0, !added);
        for row in (0..old_count.min(method.capacity) as usize).filter(|_| !added) {
            if count == branches.capacity {
                kept = false;
                break;
            }
            let at = row * old_width;
            let pairs =
                ((old_pairs.word(at + 1) % ADOPTED) as usize).min(method.pairs(old.constraints()));
            if old_pairs.word(at + 1) >= ADOPTED {
                branches.adopt(count);
            } else {
                branches.reset(count);
            }
            branches.mark_tied(count, old_pairs.word(at));
            let whole = (0..pairs).all(|pair| {
                let at = at + 2 + pair * 2 * old_half;
                let excess = |&origin: &u32| old_pairs.preference(at, old_half, origin);
                branches.add(count, origins.iter().map(excess)).is_ok()
            });
            count += usize::from(whole);
            kept &= whole;
        }
        branches.counts.branches = count as u32;
        kept
    }
}
