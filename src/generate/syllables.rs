//! The basic syllable theory of Prince and Smolensky (1993).
//!
//! A syllable is (C)V(C). Any input segment may go unparsed, an onset or a nucleus may be filled
//! by an inserted segment, and a syllable holds at least one input segment. The syllables are those that rules build:
//! see [`Constituent`].

use super::Constituent::{self, Coda, Nucleus, Onset};
use super::{Condition, Generator, Marked};
use crate::error::ensure;
use crate::{Error, Result};

/// The generator's states, in the order of their numbers.
const STATES: [Constituent; 3] = [Coda, Onset, Nucleus];

/// What becomes of one input segment, with whatever is inserted beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role {
    /// What it adds to the output: a dot begins a syllable, `C` or `V` is the segment itself, and
    /// `c` or `v` is inserted. An unparsed segment adds nothing.
    pub letters: &'static str,
    /// The input segment that can take this role: `C`, `V`, or 0 for either.
    segment: u8,
    /// The state after it, from each of [`STATES`] that it may follow.
    after: [Option<Constituent>; 3],
    /// Its marks, in the order of [`Syllables::CONSTRAINTS`].
    marks: [bool; 5],
}

/// Parses `letters` from `state`, and returns the state after them with their marks. `None` unless they fit (C)V(C).
const fn parse(mut letters: &[u8], mut state: Constituent) -> Option<(Constituent, [bool; 5])> {
    let ([mut onset, mut no_coda, mut fill_nuc, mut fill_ons], parse) =
        ([false; 4], letters.is_empty());
    let mut is_initial = false;
    while let [letter, rest @ ..] = letters {
        let is_vowel = matches!(letter, b'V' | b'v');
        let next = match (letter, state.then(is_vowel)) {
            (b'.', _) if state.is_complete() => Onset,
            (b'.', _) | (_, None) => return None,
            // A margin has one consonant at most.
            (_, Some(next)) if next as u8 == state as u8 && !is_initial => return None,
            (_, Some(next)) => next,
        };
        onset |= is_initial && is_vowel;
        no_coda |= matches!(next, Coda);
        fill_nuc |= *letter == b'v';
        fill_ons |= *letter == b'c';
        (letters, state, is_initial) = (rest, next, *letter == b'.');
    }
    Some((state, [onset, no_coda, fill_nuc, parse, fill_ons]))
}

const fn role(letters: &'static str, segment: u8) -> Role {
    let mut role = Role { letters, segment, after: [None; 3], marks: [false; 5] };
    let (mut states, mut afters) = (STATES.as_slice(), role.after.as_mut_slice());
    while let ([state, other_states @ ..], [after, other_afters @ ..]) = (states, afters) {
        if let Some((next, marks)) = parse(letters.as_bytes(), *state) {
            (*after, role.marks) = (Some(next), marks);
        }
        (states, afters) = (other_states, other_afters);
    }
    role
}

/// Every role that an input segment can take.
const ROLES: [Role; 9] = [
    role(".C", b'C'),
    role("C", b'C'),
    role("V", b'V'),
    role(".V", b'V'),
    role("", 0),
    role(".cV", b'V'),
    role(".Cv", b'C'),
    role(".vC", b'C'),
    role(".cvC", b'C'),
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
        STATES.len()
    }

    fn choices(&self, step: usize, visit: &mut dyn FnMut(u32)) {
        match step < self.input.len() {
            true => self.roles(step).for_each(|(label, _)| visit(label as u32)),
            false => visit(ROLES.len() as u32),
        }
    }

    fn after(&self, _: usize, state: u32, choice: u32) -> Option<u32> {
        let next = match ROLES.get(choice as usize) {
            Some(role) => *role.after.get(state as usize)?,
            None => STATES.get(state as usize)?.is_complete().then_some(Coda),
        };
        next.map(|next| next as u32)
    }

    fn marks(&self, _: usize, choice: u32, _: [u32; 2], _: &[Condition], marked: &mut Marked<'_>) {
        let marks = Self::role(choice).into_iter().flat_map(|role| role.marks);
        (0..).zip(marks).for_each(|(constraint, mark)| marked.add_if(constraint, mark));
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
