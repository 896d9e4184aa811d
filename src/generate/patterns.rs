//! Patterns of edits, and an index that finds the few that fit among thousands.

use super::Rules;
use crate::bytes::{Reader, word_at};
use crate::error::ensure;
use crate::memory::{Assured, row};
use crate::{Error, Result};

const BLOCK: usize = 32;

/// An edit in a context of the input: `from → to / left _ right`. Each part is the index of a
/// segment set.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern<'a> {
    pub constraint: usize,
    pub from: u32,
    pub to: u32,
    /// The context items, from the edit outward. The low 16 bits of an item are its segment set. The high
    /// 16 bits are 0, or 1 plus the set of the segments that may be skipped before it, as on a tier.
    pub left: &'a [[u8; 4]],
    pub right: &'a [[u8; 4]],
}

/// A place in a word where an edit may happen.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub before: &'a [u16],
    /// The segment that is edited, or 0 for an insertion.
    pub input: u16,
    pub after: &'a [u16],
}

impl<'a> Context<'a> {
    /// The context of the segment at `position` in `word`. Past the last segment, `input` is 0.
    pub fn of_segment(word: &'a [u16], position: usize) -> Self {
        let (before, rest) = word.split_at_checked(position).unwrap_or((word, &[]));
        let (input, after) = rest.split_first().unwrap_or((&0, &[]));
        Self { before, input: *input, after }
    }
}

/// Whether the context `items` match a prefix of `segments` followed by the word edge (segment 0).
fn begins(rules: &Rules<'_>, items: &[[u8; 4]], segments: &mut dyn Iterator<Item = &u16>) -> bool {
    // Simulate an NFA: bit i of `ways` is set if the segments so far can match the first i items.
    let (mut ways, whole) = (1u32, 1u32.wrapping_shl(items.len() as u32));
    let mut segments = segments.copied().chain([0]);
    while (1..whole).contains(&ways) {
        let Some(segment) = segments.next() else { return false };
        let mut rest = core::mem::take(&mut ways);
        while rest != 0 {
            let (way, item) =
                (rest & rest.wrapping_neg(), word_at(items, rest.trailing_zeros() as usize));
            let is_passed = (item >> 16).checked_sub(1).is_some_and(|set| rules.has(set, segment));
            ways |= if rules.has(item & 0xffff, segment) { way << 1 } else { 0 };
            ways |= if is_passed { way } else { 0 };
            rest ^= way;
        }
    }
    ways != 0
}

impl<'a> Pattern<'a> {
    #[inline(always)]
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let (constraint, from, to) = (reader.count()?, reader.word()?, reader.word()?);
        let (left, right) = (reader.block()?.as_chunks().0, reader.block()?.as_chunks().0);
        Ok(Self { constraint, from, to, left, right })
    }

    pub fn fits(&self, rules: &Rules<'_>, context: Context<'_>) -> bool {
        rules.has(self.from, context.input)
            && begins(rules, self.left, &mut context.before.iter().rev())
            && begins(rules, self.right, &mut context.after.iter())
    }
}

/// A list of patterns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patterns<'a> {
    bytes: &'a [u8],
    index: Option<Index<'a>>,
}

/// For each segment, three bit sets of patterns: those that allow it as their input, as the left
/// neighbour, and as the right neighbour. Their intersection holds all that can match at a place.
#[derive(Clone, Copy, Debug)]
struct Index<'a> {
    /// The byte offset of each pattern.
    starts: &'a [[u8; 4]],
    /// For each segment, three row numbers in `sets`: for it as input, as left and as right neighbour.
    rows: &'a [[u8; 4]],
    sets: &'a [[u8; 4]],
}

impl<'a> Patterns<'a> {
    /// Views the patterns in `bytes`, and reads their [`Index`] from `index` unless that is exhausted.
    pub fn new(bytes: &'a [u8], index: &mut Reader<'a>) -> Self {
        let mut words = || Some(index.block().ok()?.as_chunks().0);
        let mut read = || Some(Index { starts: words()?, rows: words()?, sets: words()? });
        Self { bytes, index: read() }
    }

    /// Checks each pattern with `is_valid`, and that any index refers only to existing rows and patterns.
    pub fn check(&self, segments: usize, is_valid: &dyn Fn(&Pattern<'_>) -> bool) -> Result<()> {
        let (mut reader, mut count) = (Reader(self.bytes), 0usize);
        while !reader.0.is_empty() {
            let start = self.bytes.len() - reader.0.len();
            let is_listed = |index: Index<'_>| word_at(index.starts, count) as usize == start;
            ensure(self.index.is_none_or(is_listed), Error::Corrupt)?;
            ensure(is_valid(&Pattern::read(&mut reader)?), Error::Corrupt)?;
            count = count.wrapping_add(1);
        }
        let Some(Index { starts, rows, sets }) = self.index else { return Ok(()) };
        let known = sets.len().checked_div(count.div_ceil(32)).unwrap_or(usize::MAX);
        let are_known = rows.iter().all(|&row| (u32::from_le_bytes(row) as usize) < known);
        ensure(starts.len() == count && rows.len() / 3 == segments && are_known, Error::Corrupt)
    }

    /// Calls `visit` with each pattern that fits `context`, in order.
    #[inline(always)]
    pub fn each(
        &self,
        rules: &Rules<'_>,
        context: Context<'_>,
        mut visit: impl FnMut(&Pattern<'_>),
    ) {
        let Some(Index { starts, rows, sets }) = self.index else {
            let mut reader = Reader(self.bytes);
            let all = core::iter::from_fn(move || Pattern::read(&mut reader).ok());
            return all.filter(|pattern| pattern.fits(rules, context)).for_each(|fit| visit(&fit));
        };
        let allowing = |segment: Option<&u16>, role: usize| {
            let number = word_at(rows, 3 * usize::from(segment.copied().unwrap_or(0)) + role);
            row(sets, starts.len().div_ceil(32), number as usize)
        };
        let inputs = allowing(Some(&context.input), 0);
        let (lefts, rights) =
            (allowing(context.before.last(), 1), allowing(context.after.first(), 2));
        // Intersect `BLOCK` words at a time, so that the loop vectorises.
        for (block, ((inputs, lefts), rights)) in
            inputs.chunks(BLOCK).zip(lefts.chunks(BLOCK)).zip(rights.chunks(BLOCK)).enumerate()
        {
            let mut members = [0; BLOCK];
            for (((word, &input), &left), &right) in
                members.iter_mut().zip(inputs).zip(lefts).zip(rights)
            {
                *word = u32::from_le_bytes(input)
                    & u32::from_le_bytes(left)
                    & u32::from_le_bytes(right);
            }
            crate::bits::each(members.get(..inputs.len()).assured(), |member| {
                let start = starts.get(block * BLOCK * 32 + member);
                let bytes = start.and_then(|&at| self.bytes.get(u32::from_le_bytes(at) as usize..));
                if let Ok(pattern) = Pattern::read(&mut Reader(bytes.unwrap_or_default()))
                    && (pattern.left.len().max(pattern.right.len()) < 2
                        || pattern.fits(rules, context))
                {
                    visit(&pattern);
                }
            });
        }
    }
}
