//! A grammar that owns its values.

use super::{Grammar, Theory};
use crate::{Error, Result};

/// A grammar of up to `CONSTRAINTS` constraints, fit for a `static`.
#[derive(Clone, Debug, PartialEq)]
pub struct GrammarBuf<const CONSTRAINTS: usize> {
    theory: Theory,
    values: heapless::Vec<f32, CONSTRAINTS>,
    noise: f32,
}

impl<const CONSTRAINTS: usize> GrammarBuf<CONSTRAINTS> {
    /// A grammar with no constraints yet.
    pub const fn new(theory: Theory) -> Self {
        Self { theory, values: heapless::Vec::new(), noise: 0.0 }
    }

    /// Becomes a copy of `grammar`.
    pub fn assign(&mut self, grammar: Grammar<'_>) -> Result<()> {
        self.values = heapless::Vec::from_slice(grammar.values).map_err(|_| Error::Full)?;
        (self.theory, self.noise) = (grammar.theory, grammar.noise);
        Ok(())
    }

    /// Lends the view that evaluates.
    pub fn view(&self) -> Grammar<'_> {
        Grammar::trusted(self.theory, &self.values, self.noise)
    }
}
