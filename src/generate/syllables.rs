//! The basic syllable theory of Prince and Smolensky (1993).
//!
//! A syllable is (C)V(C). Any input segment may go unparsed, an onset or a nucleus may be filled
//! by an inserted segment, and a syllable holds at least one input segment.

use super::{Condition, Generator, Marked};
use crate::error::ensure;
use crate::{Error, Result};

/// The parser's states: after a whole syllable (`CLOSED`), an onset (`ONSET`), or a nucleus (`OPEN`).
const CLOSED: u32 = 0;
const ONSET: u32 = 1;
const OPEN: u32 = 2;

/// What becomes of one input segment, with whatever is inserted beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role {
    /// What it adds to the output: a dot begins a syllable, `C` or `V` is the segment itself, and
    /// `c` or `v` is inserted. An unparsed segment adds nothing.
    pub letters: &'static str,
    /// The input segment that can take this role: `C`, `V`, or 0 for either.
    segment: u8,
    /// The states that it may follow: bit s is set for state s.
    after: u8,
    to: Option<u32>,
    marks: [u8; 5],
}

const fn role(letters: &'static str, segment: u8, after: u8, to: u32, marks: [u8; 5]) -> Role {
    Role { letters, segment, after, to: Some(to), marks }
}

const BETWEEN: u8 = 1 << CLOSED | 1 << OPEN;

/// Every role that an input segment can take. The marks are in the order of `Syllables::CONSTRAINTS`.
const ROLES: [Role; 9] = [
    role(".C", b'C', BETWEEN, ONSET, [0, 0, 0, 0, 0]),
    role("C", b'C', 1 << OPEN, CLOSED, [0, 1, 0, 0, 0]),
    role("V", b'V', 1 << ONSET, OPEN, [0, 0, 0, 0, 0]),
    role(".V", b'V', BETWEEN, OPEN, [1, 0, 0, 0, 0]),
    Role { letters: "", segment: 0, after: u8::MAX, to: None, marks: [0, 0, 0, 1, 0] },
    role(".cV", b'V', BETWEEN, OPEN, [0, 0, 0, 0, 1]),
    role(".Cv", b'C', BETWEEN, OPEN, [0, 0, 1, 0, 0]),
    role(".vC", b'C', BETWEEN, CLOSED, [1, 1, 1, 0, 0]),
    role(".cvC", b'C', BETWEEN, CLOSED, [0, 1, 1, 0, 1]),
];

/// The parses of a string of consonants and vowels. Its sounds are the letters `.`, `C` and `V`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Syllables<'a> {
    input: &'a [u8],
}

impl<'a> Syllables<'a> {
    /// The names of the constraints, in order.
    pub const CONSTRAINTS: [&'static str; 5] = ["Onset", "NoCoda", "Fill-Nuc", "Parse", "Fill-Ons"];

    /// For each of [`Syllables::CONSTRAINTS`], whether it is a faithfulness constraint.
    pub const FAITHFUL: [bool; 5] = [false, false, true, true, true];

    /// The generator for an input made of the letters `C` and `V`.
    pub fn new(input: &'a [u8]) -> Result<Self> {
        ensure(input.iter().all(|letter| matches!(letter, b'C' | b'V')), Error::UnknownSegment)?;
        Ok(Self { input })
    }

    /// The role that an arc's label stands for. A path has one for each input segment, in order,
    /// and then a final arc with none.
    pub fn role(label: u32) -> Option<Role> {
        ROLES.get(label as usize).copied()
    }

    fn roles(&self, step: usize) -> impl Iterator<Item = (usize, &Role)> {
        let segment = self.input.get(step).copied();
        let suits = move |role: &Role| role.segment == 0 || Some(role.segment) == segment;
        ROLES.iter().enumerate().filter(move |(_, role)| suits(role))
    }
}

impl Generator for Syllables<'_> {
    fn constraints(&self) -> usize {
        Self::CONSTRAINTS.len()
    }

    fn steps(&self) -> usize {
        self.input.len() + 1
    }

    fn states(&self) -> usize {
        3
    }

    fn choices(&self, step: usize, visit: &mut dyn FnMut(u32)) {
        match step < self.input.len() {
            true => self.roles(step).for_each(|(label, _)| visit(label as u32)),
            false => visit(ROLES.len() as u32),
        }
    }

    fn after(&self, _: usize, state: u32, choice: u32) -> Option<u32> {
        match Self::role(choice) {
            Some(role) => {
                (role.after.wrapping_shr(state) & 1 == 1).then(|| role.to.unwrap_or(state))
            }
            None => (state != ONSET).then_some(CLOSED),
        }
    }

    fn marks(&self, _: usize, choice: u32, _: [u32; 2], _: &[Condition], marked: &mut Marked<'_>) {
        let marks = Self::role(choice).into_iter().flat_map(|role| role.marks);
        (0..).zip(marks).for_each(|(constraint, mark)| marked.add_if(constraint, mark > 0));
    }

    fn most_other_marks(&self) -> usize {
        Self::CONSTRAINTS.len()
    }

    /// A listener hears the syllables, but not which of their segments were inserted.
    fn sounds(&self, label: u32) -> impl Iterator<Item = u16> {
        let letters = Self::role(label).map_or("", |role| role.letters);
        letters.bytes().map(|letter| letter.to_ascii_uppercase().into())
    }
}
