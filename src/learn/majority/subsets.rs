//! The sets of constraints that leave an example undecided.
//!
//! Whether a constraint errs on an example depends only on the set of constraints above it. Once
//! that set tells the candidate from every rival that could beat it, nothing below matters, so a
//! pass for one example skips all of those sets.

use crate::memory::Assured;
use crate::structure::tableau::Tableau;

/// The limit on constraints. Tables have an entry for each of the 2^`MOST` subsets.
pub(super) const MOST: usize = 24;

/// A set of constraints, as the bits of a word.
pub(super) type Set = u32;

/// The full set, `0..constraints`.
#[inline(always)]
pub(super) fn all(constraints: usize) -> Set {
    (1 << constraints.min(MOST)) - 1
}

/// The members of `set`, in rising order.
#[inline(always)]
pub(super) fn members(mut set: Set) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros());
        set &= set.wrapping_sub(1);
        member
    })
}

/// How a rival, or any of several rivals, compares with a candidate.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Comparison {
    /// The constraints on which the rival ties with the candidate.
    pub ties: Set,
    /// The constraints that prefer the rival.
    pub beats: Set,
}

impl Comparison {
    /// Compares `rival` with `candidate`.
    pub fn of(tableau: &Tableau<'_>, candidate: usize, rival: usize) -> Self {
        let marks = tableau.row(candidate).iter().zip(tableau.row(rival).iter());
        marks.zip(0..MOST).fold(Self::default(), |comparison, ((own, other), constraint)| Self {
            ties: comparison.ties | Set::from(other == own) << constraint,
            beats: comparison.beats | Set::from(other < own) << constraint,
        })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self { ties: self.ties | other.ties, beats: self.beats | other.beats }
    }
}

/// One level of the depth-first search in [`undecided`].
#[derive(Clone, Copy, Default)]
struct Frame {
    set: Set,
    /// How many rivals tie with the candidate on every constraint in `set`. They come first in `rivals`.
    tied: usize,
    /// The union of the comparisons of the `tied` rivals.
    comparison: Comparison,
    /// The constraints that have yet to be added to the set.
    untried: Set,
}

/// Calls `visit(set, union)` for each set of constraints such that some rival ties on the whole set. `union`
/// joins the comparisons of all such rivals. Supersets come before subsets, and the empty set is always
/// visited, last. `rivals` is reordered.
#[inline(always)]
pub(super) fn undecided(rivals: &mut [Comparison], mut visit: impl FnMut(Set, Comparison)) {
    let comparison = rivals.iter().copied().fold(Comparison::default(), Comparison::or);
    let mut stack = [Frame::default(); MOST + 1];
    let mut frame = Frame { set: 0, tied: rivals.len(), comparison, untried: comparison.ties };
    let mut depth = 0;
    loop {
        if let Some(highest) = frame.untried.checked_ilog2() {
            let added: Set = 1 << highest;
            frame.untried ^= added;
            let Some(slot) = stack.get_mut(depth) else { return };
            *slot = frame;
            depth += 1;
            let (tied, comparison) = gather(rivals.get_mut(..frame.tied).assured(), added);
            let untried = comparison.ties & (added - 1);
            frame = Frame { set: frame.set | added, tied, comparison, untried };
        } else {
            visit(frame.set, frame.comparison);
            depth = depth.wrapping_sub(1);
            let Some(&parent) = stack.get(depth) else { return };
            frame = parent;
        }
    }
}

/// Moves the rivals that tie on `added` to the front. Returns their number, and their comparisons' union.
#[inline(always)]
fn gather(rivals: &mut [Comparison], added: Set) -> (usize, Comparison) {
    let cells = core::cell::Cell::from_mut(rivals).as_slice_of_cells();
    let (mut tied, mut together) = (0, Comparison::default());
    for cell in cells {
        let rival = cell.get();
        if let (true, Some(front)) = (rival.ties & added != 0, cells.get(tied)) {
            cell.set(front.replace(rival));
            (tied, together) = (tied + 1, together.or(rival));
        }
    }
    (tied, together)
}
