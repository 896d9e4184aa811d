//! A tableau that owns its marks.

use super::{Marks, Tableau};
use crate::{Error, Result};

/// A tableau of up to `CANDIDATES` candidates, fit for a `static`. Its marks are `u8` or `f32`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableauBuf<const CONSTRAINTS: usize, const CANDIDATES: usize, Mark = u8> {
    rows: heapless::Vec<[Mark; CONSTRAINTS], CANDIDATES>,
}

impl<const CONSTRAINTS: usize, const CANDIDATES: usize, Mark>
    TableauBuf<CONSTRAINTS, CANDIDATES, Mark>
{
    /// A tableau with no candidates yet.
    pub const fn new() -> Self {
        Self { rows: heapless::Vec::new() }
    }

    /// Adds a candidate, and returns its index.
    pub fn push(&mut self, marks: [Mark; CONSTRAINTS]) -> Result<usize> {
        let index = self.rows.len();
        self.rows.push(marks).map_err(|_| Error::Full)?;
        Ok(index)
    }

    /// Drops all candidates.
    pub fn clear(&mut self) {
        self.rows.clear();
    }

    /// Lends the view that grammars and learners take.
    pub fn view<'a>(&'a self) -> Result<Tableau<'a>>
    where
        &'a [Mark]: Into<Marks<'a>>,
    {
        Tableau::new(CONSTRAINTS, self.rows.as_flattened())
    }
}

/// A list of candidates, each a list of marks.
#[cfg(feature = "serde")]
impl<const CONSTRAINTS: usize, const CANDIDATES: usize, Mark: serde::Serialize> serde::Serialize
    for TableauBuf<CONSTRAINTS, CANDIDATES, Mark>
{
    fn serialize<S: serde::Serializer>(&self, to: S) -> core::result::Result<S::Ok, S::Error> {
        to.collect_seq(self.rows.iter().map(|row| row.as_slice()))
    }
}

#[cfg(feature = "serde")]
impl<'de, const CONSTRAINTS: usize, const CANDIDATES: usize, Mark: serde::Deserialize<'de>>
    serde::Deserialize<'de> for TableauBuf<CONSTRAINTS, CANDIDATES, Mark>
{
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> core::result::Result<Self, D::Error> {
        let rows =
            heapless::Vec::<heapless::Vec<Mark, CONSTRAINTS>, CANDIDATES>::deserialize(from)?;
        let mut tableau = Self::new();
        for row in rows {
            let marks = row.into_array().map_err(|_| Error::BadShape);
            marks.and_then(|marks| tableau.push(marks)).map_err(serde::de::Error::custom)?;
        }
        Ok(tableau)
    }
}
