//! Compiled rules, checked once and then read in place. `docs/formats.md` gives their bytes.
//!
//! Segments are numbered from 1. Segment 0 is nothing: the source of an insertion, the result of
//! a deletion, and what lies just beyond the edge of a word.

use super::Footing;
use super::doubles::Doubles;
use super::patterns::{Context, Pattern, Patterns};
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
    /// The maximum number of edits in a word, or 0 for no limit.
    pub(super) most_edits: u32,
    /// The maximum number of segments inserted at one position.
    pub(super) most_insertions: usize,
    pub(super) segments: Strings<'a>,
    /// Every spelling, sorted. `spelled` has the segment of each, or 0 for a symbol that is ignored.
    pub(super) spellings: Strings<'a>,
    pub(super) spelled: &'a [[u8; 4]],
    /// Sets of segments, as rows of bits.
    sets: &'a [u8],
    pub(super) markedness: Markedness<'a>,
    permitted: &'a [u8],
    faithfulness: &'a [u8],
    /// For each segment, its plain form, as `AH` for `AH0`. Empty if there are no variants.
    plain: &'a [[u8; 4]],
    /// Precomputed tables, which only rules with many patterns have: see [`Tables`].
    index: &'a [u8],
    /// The bytes of [`Extras`], as two blocks of which the second is optional. Empty if there are none.
    extras: &'a [u8],
}

/// What rules need for morphemes, positions in the output, double edits, prosody and banned outputs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extras<'a> {
    /// 0, or the number n of listed segments. Segment s then has the variants s + n (after a
    /// morpheme boundary), s + 2n (in an affix) and s + 3n (both).
    pub listed: u16,
    /// Whether this is a phonotactic grammar. It permits no edits, and stores its markedness
    /// constraints as the faithfulness patterns, which take far less room than an automaton.
    pub is_phonotactic: bool,
    /// The automaton's columns for events other than output segments: a morpheme boundary, a
    /// deletion, and then a change to each input segment. Empty if no constraint refers to them.
    pub events: &'a [[u8; 4]],
    /// The double edits that GEN may make, and those that faithfulness constraints mark.
    pub permitted: Doubles<'a>,
    pub faithfulness: Doubles<'a>,
    /// The automaton's state for outputs that GEN may never make, or 0 if it has none.
    pub banned: u32,
    /// The automaton's column for the start of a syllable, for each of the first few of [`Footing::ALL`]:
    /// none without prosody, one for syllables alone, and all for feet.
    pub openings: &'a [[u8; 4]],
    /// For each constraint, 1 if its patterns of single edits also mark each half of a two for two.
    pub marks_halves: &'a [u8],
}

impl<'a> Extras<'a> {
    #[inline(never)]
    fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut blocks = Reader(bytes);
        let [reader, more] = &mut [blocks.optional_block()?, blocks.optional_block()?].map(Reader);
        blocks.end()?;
        if reader.0.is_empty() {
            return Ok(Self::default());
        }
        Ok(Self {
            listed: reader.word()? as u16,
            is_phonotactic: reader.word()? != 0,
            events: reader.block()?.as_chunks().0,
            permitted: Doubles(reader.block()?),
            faithfulness: Doubles(reader.block()?),
            banned: more.word().unwrap_or(0),
            openings: more.optional_block()?.as_chunks().0,
            marks_halves: more.optional_block()?,
        })
    }
}

/// The edit patterns of the rules, with their precomputed tables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tables<'a> {
    /// Four upper bounds for a step that edits each segment: its choices, conditions, marks and relative
    /// marks. Empty if the rules have no index.
    pub room: &'a [[u8; 4]],
    /// Two set indices: the set of all results of an insertion, and that of all results of any
    /// other edit. An out-of-range index means no such set. Empty if marks cannot be made relative.
    pub universal: &'a [[u8; 4]],
    /// The edits that GEN may make.
    pub permitted: Patterns<'a>,
    /// The edits that faithfulness constraints mark.
    pub faithfulness: Patterns<'a>,
}

/// The markedness constraints as one deterministic automaton over output segments. Entering a state
/// earns its marks. State 0 is the start, after the left edge.
#[derive(Clone, Copy, Debug)]
pub(super) struct Markedness<'a> {
    pub states: usize,
    /// Segments that no constraint tells apart share a column of `next`.
    columns: usize,
    column_of: &'a [[u8; 4]],
    next: &'a [[u8; 4]],
    /// For each state, the marks of each constraint. `most_marks` is the largest sum of such a row.
    marks: &'a [u8],
    constraints: usize,
    pub most_marks: usize,
}

impl Markedness<'_> {
    pub fn after(&self, state: u32, segment: u16) -> u32 {
        self.by(state, word_at(self.column_of, segment.into()))
    }

    pub fn by(&self, state: u32, column: u32) -> u32 {
        word_at(row(self.next, self.columns, state as usize), column as usize)
    }

    /// Calls `visit` with the constraint of each mark for entering `state`.
    #[inline]
    pub fn each_mark(&self, state: u32, mut visit: impl FnMut(usize)) {
        if self.most_marks > 0 {
            for (constraint, &marks) in
                row(self.marks, self.constraints, state as usize).iter().enumerate()
            {
                (0..marks).for_each(|_| visit(constraint));
            }
        }
    }
}

impl<'a> Rules<'a> {
    /// The maximum number of segments that rules may list.
    pub const MOST_LISTED: usize = 4095;
    /// The highest limit on the edits in a word.
    pub const MOST_EDITS: u32 = 255;
    /// The highest limit on the insertions in one place.
    pub const MOST_INSERTIONS: u32 = 8;
    /// The maximum number of states in the automaton of the markedness constraints.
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
        let mut optional = || reader.optional_block();
        let (plain, index, extras) = (optional()?.as_chunks().0, optional()?, reader.0);
        let more = Extras::read(extras)?;

        let below = |words: &[[u8; 4]], limit: usize| {
            words.iter().all(|&word| (u32::from_le_bytes(word) as usize) < limit)
        };
        let is_in_range = (1..=1 << u16::BITS).contains(&constraints)
            && most_edits <= Self::MOST_EDITS
            && most_insertions <= Self::MOST_INSERTIONS as usize
            && (1..=Self::MOST_LISTED + 1).contains(&segments.count())
            && (1..=Self::MOST_STATES).contains(&states)
            && (0..spellings.count()).all(|spelling| !spellings.name(spelling).is_empty())
            && below(spelled, segments.count())
            && (plain.is_empty() || plain.len() == segments.count())
            && below(plain, segments.count())
            && below(markedness.column_of, columns)
            && below(markedness.next, states)
            && (extras.is_empty() || index.is_empty())
            && (more.listed == 0 || 4 * usize::from(more.listed) + 1 == segments.count())
            && below(more.events, columns)
            && below(more.openings, columns)
            && more.openings.len() <= Footing::ALL.len();
        ensure(is_in_range, Error::Corrupt)?;
        let set_count = sets.len().checked_div(segments.count().div_ceil(8)).unwrap_or(0);
        ensure(set_count <= 1 << u16::BITS, Error::Corrupt)?;
        let rules = Self {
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
            plain,
            index,
            extras,
        };
        let are_in_range = |items: &[[u8; 4]]| {
            let is_known = |item: u32| {
                (item as usize & 0xffff) < set_count && item as usize >> 16 <= set_count
            };
            items.len() < 32 && items.iter().all(|&item| is_known(u32::from_le_bytes(item)))
        };
        let is_valid = |&Pattern { constraint, from, to, left, right }: &Pattern<'_>| {
            (from.max(to) as usize) < set_count
                && are_in_range(left)
                && are_in_range(right)
                && constraint < constraints
        };
        let Tables { room, permitted, faithfulness, .. } = rules.tables();
        ensure(room.is_empty() || room.len() / 4 == segments.count(), Error::Corrupt)?;
        more.permitted.check(&is_valid)?;
        more.faithfulness.check(&is_valid)?;
        permitted.check(segments.count(), &is_valid)?;
        faithfulness.check(segments.count(), &is_valid).map(|()| rules)
    }

    /// How many constraints there are.
    pub const fn constraints(&self) -> usize {
        self.constraints
    }

    pub(super) fn tables(&self) -> Tables<'a> {
        let index = &mut Reader(self.index);
        Tables {
            room: index.block().unwrap_or_default().as_chunks().0,
            universal: index.block().unwrap_or_default().as_chunks().0,
            permitted: Patterns::new(self.permitted, index),
            faithfulness: Patterns::new(self.faithfulness, index),
        }
    }

    pub(super) fn extras(&self) -> Extras<'a> {
        Extras::read(self.extras).unwrap_or_default()
    }

    /// Whether the candidates have syllables, and perhaps feet.
    pub fn has_prosody(&self) -> bool {
        !self.extras().openings.is_empty()
    }

    /// How many segments there are, counting 0.
    pub fn segments(&self) -> usize {
        self.segments.count()
    }

    /// The names of the segments. That of 0 is empty.
    pub const fn names(&self) -> Strings<'a> {
        self.segments
    }

    /// The plain segment that `segment` is a variant of: `AH` for `AH0`, `AH1` and `AH` itself.
    #[inline]
    pub fn plain(&self, segment: u16) -> u16 {
        self.plain
            .get(usize::from(segment))
            .map_or(segment, |&word| u32::from_le_bytes(word) as u16)
    }

    /// Calls `visit` with each constraint that marks every edit of the segment at `position` in `word`, and
    /// no edit of another sound.
    pub fn each_own_constraint(&self, word: &[u16], position: usize, visit: &mut dyn FnMut(usize)) {
        let (context, Tables { faithfulness, universal, .. }) =
            (Context::of_segment(word, position), self.tables());
        let sound = self.plain(context.input);
        faithfulness.each(self, context, |pattern| {
            let marks_all = match universal {
                [] => self.has(pattern.to, 0) && self.has(pattern.to, sound),
                _ => pattern.to == word_at(universal, 1),
            };
            if marks_all && self.members(pattern.from).all(|own| self.plain(own) == sound) {
                visit(pattern.constraint);
            }
        });
    }

    #[inline(always)]
    fn set(&self, set: u32) -> &'a [u8] {
        row(self.sets, self.segments.count().div_ceil(8), set as usize)
    }

    #[inline(always)]
    pub(super) fn has(&self, set: u32, segment: u16) -> bool {
        let byte = self.set(set).get(usize::from(segment / 8));
        byte.is_some_and(|byte| byte >> (segment % 8) & 1 == 1)
    }

    /// Returns a test of whether the set with a given index contains `segment`.
    #[inline(always)]
    pub(super) fn sets_with(&self, segment: u16) -> impl Fn(u16) -> bool {
        let width = self.segments.count().div_ceil(8);
        let column = self.sets.get(usize::from(segment / 8)..).unwrap_or_default();
        move |set| {
            column.get(usize::from(set) * width).is_some_and(|byte| byte >> (segment % 8) & 1 == 1)
        }
    }

    pub(super) fn members(&self, set: u32) -> impl Iterator<Item = u16> {
        let members = (0..).zip(self.set(set)).flat_map(|(index, &byte): (u16, _)| {
            let rests =
                core::iter::successors(Some(byte), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| index * 8 + rest.trailing_zeros() as u16)
        });
        members.take_while(|&segment| usize::from(segment) < self.segments.count())
    }
}
