//! Compiled rules, checked once and then read in place. `docs/rules.md` gives their bytes.
//!
//! Segments are numbered from 1. Segment 0 is nothing: the source of an insertion, the result of
//! a deletion, and what lies just beyond the edge of a word.

use crate::bytes::{Reader, word_at};
use crate::error::ensure;
use crate::memory::row;
use crate::names::{Names, Strings};
use crate::{Error, Result};

/// The section of a pack that holds the rules.
pub const RULES: [u8; 4] = *b"RULE";

/// The segments of a language, the edits that a speaker may make, and the constraints on them.
#[derive(Clone, Copy, Debug)]
pub struct Rules<'a> {
    constraints: usize,
    /// The most edits in a word, or 0 for any number.
    pub(super) most_edits: u32,
    /// The most insertions in one place.
    pub(super) most_insertions: usize,
    pub(super) segments: Strings<'a>,
    /// Every way to write a segment, and the segment of each: 0 for a mark that is passed over.
    pub(super) spellings: Strings<'a>,
    pub(super) spelled: &'a [[u8; 4]],
    /// Sets of segments, as rows of bits.
    sets: &'a [u8],
    pub(super) markedness: Markedness<'a>,
    permitted: &'a [u8],
    faithfulness: &'a [u8],
}

/// An automaton that reads an output. Entering a state earns its marks. It starts in state 0,
/// having read the left edge.
#[derive(Clone, Copy, Debug)]
pub(super) struct Markedness<'a> {
    pub states: usize,
    /// Segments that no constraint tells apart share a column of `next`.
    columns: usize,
    column_of: &'a [[u8; 4]],
    next: &'a [[u8; 4]],
    /// A row of `constraints` for each state, and the largest sum of a row.
    marks: &'a [u8],
    constraints: usize,
    pub most_marks: usize,
}

impl Markedness<'_> {
    pub fn after(&self, state: u32, segment: u16) -> u32 {
        let column = word_at(self.column_of, segment.into()) as usize;
        word_at(row(self.next, self.columns, state as usize), column)
    }

    /// Calls `visit` with the constraint of each mark for entering `state`.
    pub fn each_mark(&self, state: u32, visit: &mut dyn FnMut(usize)) {
        if self.most_marks > 0 {
            for (constraint, &marks) in
                row(self.marks, self.constraints, state as usize).iter().enumerate()
            {
                (0..marks).for_each(|_| visit(constraint));
            }
        }
    }
}

/// A kind of edit in a context of the input: `from → to / left _ right`. Each part names sets.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern<'a> {
    pub constraint: usize,
    pub from: u32,
    pub to: u32,
    /// From the edit outward.
    pub left: &'a [[u8; 4]],
    pub right: &'a [[u8; 4]],
}

impl<'a> Pattern<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let (constraint, from, to) = (reader.count()?, reader.word()?, reader.word()?);
        let (left, right) = (reader.block()?.as_chunks().0, reader.block()?.as_chunks().0);
        Ok(Self { constraint, from, to, left, right })
    }

    fn all(bytes: &'a [u8]) -> impl Iterator<Item = Self> + Clone {
        let mut reader = Reader(bytes);
        core::iter::from_fn(move || Self::read(&mut reader).ok())
    }
}

impl<'a> Rules<'a> {
    /// The most segments that rules may list.
    pub const MOST_LISTED: usize = 4095;
    /// The highest limit on the edits in a word.
    pub const MOST_EDITS: u32 = 255;
    /// The highest limit on the insertions in one place.
    pub const MOST_INSERTIONS: u32 = 8;
    /// The most states in the automaton of the markedness constraints.
    pub const MOST_STATES: usize = 1 << 14;

    /// Checks compiled rules, which may lie at any alignment.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader(bytes);
        let (constraints, most_edits) = (reader.count()?, reader.word()?);
        let most_insertions = reader.count()?;
        let segments = Strings::read(&mut reader)?.checked()?;
        let spellings = Strings::read(&mut reader)?.checked()?;
        let (spelled, sets) = (reader.words(spellings.count())?, reader.block()?);
        let (states, columns) = (reader.count()?, reader.count()?);
        let mut markedness = Markedness {
            states,
            columns,
            column_of: reader.words(segments.count())?,
            next: reader.words(states.saturating_mul(columns))?,
            marks: reader.bytes(states.saturating_mul(constraints))?,
            constraints,
            most_marks: 0,
        };
        let sum =
            |row: &[u8]| row.iter().fold(0usize, |sum, &marks| sum.wrapping_add(marks.into()));
        markedness.most_marks =
            markedness.marks.chunks(constraints.max(1)).map(sum).fold(0, usize::max);
        let (permitted, faithfulness) = (reader.block()?, reader.block()?);
        reader.end()?;

        let below = |words: &[[u8; 4]], limit: usize| {
            words.iter().all(|&word| (u32::from_le_bytes(word) as usize) < limit)
        };
        let sound = (1..=1 << u16::BITS).contains(&constraints)
            && most_edits <= Self::MOST_EDITS
            && most_insertions <= Self::MOST_INSERTIONS as usize
            && (1..=Self::MOST_LISTED + 1).contains(&segments.count())
            && (1..=Self::MOST_STATES).contains(&states)
            && (0..spellings.count()).all(|spelling| !spellings.name(spelling).is_empty())
            && below(spelled, segments.count())
            && below(markedness.column_of, columns)
            && below(markedness.next, states);
        ensure(sound, Error::Corrupt)?;
        let set_count = sets.len().checked_div(segments.count().div_ceil(8)).unwrap_or(0);
        ensure(set_count <= 1 << u16::BITS, Error::Corrupt)?;
        for mut reader in [Reader(permitted), Reader(faithfulness)] {
            while !reader.0.is_empty() {
                let Pattern { constraint, from, to, left, right } = Pattern::read(&mut reader)?;
                let listed = (from.max(to) as usize) < set_count
                    && below(left, set_count)
                    && below(right, set_count);
                ensure(listed && constraint < constraints, Error::Corrupt)?;
            }
        }
        Ok(Self {
            constraints,
            most_edits,
            most_insertions,
            segments,
            spellings,
            spelled,
            sets,
            markedness,
            permitted,
            faithfulness,
        })
    }

    /// How many constraints there are.
    pub const fn constraints(&self) -> usize {
        self.constraints
    }

    /// The edits that GEN may make.
    pub(super) fn permitted(&self) -> impl Iterator<Item = Pattern<'a>> + Clone {
        Pattern::all(self.permitted)
    }

    /// The edits that faithfulness constraints mark.
    pub(super) fn faithfulness(&self) -> impl Iterator<Item = Pattern<'a>> {
        Pattern::all(self.faithfulness)
    }

    fn set(&self, set: u32) -> &'a [u8] {
        row(self.sets, self.segments.count().div_ceil(8), set as usize)
    }

    pub(super) fn has(&self, set: u32, segment: u16) -> bool {
        let byte = self.set(set).get(usize::from(segment / 8));
        byte.is_some_and(|byte| byte >> (segment % 8) & 1 == 1)
    }

    pub(super) fn members(&self, set: u32) -> impl Iterator<Item = u16> {
        (0..self.segments.count() as u16).filter(move |&segment| self.has(set, segment))
    }
}
