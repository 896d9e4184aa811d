//! Double edits: metathesis, coalescence, breaking and two for two, which have two segments in the input
//! or the output. Each takes two arcs, so that an arc still has at most one input and one output segment.

use super::Rules;
use super::patterns::{Context, Pattern};
use crate::bytes::Reader;
use crate::error::ensure;
use crate::{Error, Result};

/// What a double edit does, by its number in stored rules and in labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Double {
    /// `a b → b a`, as the arcs `a → b` and `b → a`.
    Metathesis = 1,
    /// `a i → e`, as the arcs `a → e` and `i → ∅`.
    Coalescence = 2,
    /// `e → a i`, as the arcs `e → a` and `∅ → i`.
    Breaking = 3,
    /// `s s → T t`, as the arcs `s → T` and `s → t`.
    TwoForTwo = 4,
}

impl Double {
    /// The highest segment number for the first of two new outputs, since a state stores it in one byte.
    pub const MOST_BROKEN: u16 = 255;

    pub(super) const fn numbered(number: u32) -> Option<Self> {
        match number {
            1 => Some(Self::Metathesis),
            2 => Some(Self::Coalescence),
            3 => Some(Self::Breaking),
            4 => Some(Self::TwoForTwo),
            _ => None,
        }
    }

    /// Whether it has two outputs that the input does not determine.
    pub const fn has_two_results(self) -> bool {
        matches!(self, Self::Breaking | Self::TwoForTwo)
    }
}

/// One of the two arcs of a double edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Half {
    /// The kind of edit.
    pub double: Double,
    /// Whether this is the second arc of the two.
    pub is_second: bool,
}

impl Half {
    /// The half that an arc's label stands for, if it stands for one.
    pub const fn of(label: u32) -> Option<Self> {
        match Double::numbered(label >> 28 & 7) {
            Some(double) => Some(Self { double, is_second: label >> 31 != 0 }),
            None => None,
        }
    }

    pub(super) const fn bits(self) -> u32 {
        (self.double as u32) << 28 | (self.is_second as u32) << 31
    }
}

/// Stored patterns of double edits. A second input segment is stored as the first item of the right context.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Doubles<'a>(pub &'a [u8]);

impl<'a> Doubles<'a> {
    /// Reads one pattern: its kind, the segment set of its second output, and its other fields.
    fn read(reader: &mut Reader<'a>) -> Result<(Double, u32, Pattern<'a>)> {
        let double = Double::numbered(reader.word()?).ok_or(Error::Corrupt)?;
        Ok((double, reader.word()?, Pattern::read(reader)?))
    }

    pub fn check(&self, is_valid: &dyn Fn(&Pattern<'_>) -> bool) -> Result<()> {
        let mut reader = Reader(self.0);
        while !reader.0.is_empty() {
            let (_, second, pattern) = Self::read(&mut reader)?;
            let are_valid = is_valid(&pattern) && is_valid(&Pattern { to: second, ..pattern });
            ensure(are_valid, Error::Corrupt)?;
        }
        Ok(())
    }

    /// Calls `visit` with what [`Doubles::read`] gives for each pattern that fits `context`.
    #[inline(never)]
    pub fn each(
        &self,
        rules: &Rules<'_>,
        context: Context<'_>,
        visit: &mut dyn FnMut(Double, u32, &Pattern<'_>),
    ) {
        let mut reader = Reader(self.0);
        while let Ok((double, second, pattern)) = Self::read(&mut reader) {
            if context.input != 0 && pattern.fits(rules, context) {
                visit(double, second, &pattern);
            }
        }
    }
}
