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
