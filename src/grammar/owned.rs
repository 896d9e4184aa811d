//! A grammar that owns its values.

use super::{Grammar, Theory};
use crate::{Error, Result};

/// A grammar of up to `CONSTRAINTS` constraints, fit for a `static`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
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

    /// Borrows this as a [`Grammar`], which has the methods that evaluate.
    pub fn view(&self) -> Grammar<'_> {
        Grammar::trusted(self.theory, &self.values, self.noise)
    }
}

/// Checks the numbers as [`Grammar::new`] does. The noise may be left out.
#[cfg(feature = "serde")]
impl<'de, const CONSTRAINTS: usize> serde::Deserialize<'de> for GrammarBuf<CONSTRAINTS> {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> core::result::Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Unchecked<const CONSTRAINTS: usize> {
            theory: Theory,
            values: heapless::Vec<f32, CONSTRAINTS>,
            #[serde(default)]
            noise: f32,
        }

        let Unchecked { theory, values, noise } = Unchecked::deserialize(from)?;
        let checked = Grammar::new(theory, &values).and_then(|grammar| grammar.with_noise(noise));
        checked.map_err(serde::de::Error::custom)?;
        Ok(Self { theory, values, noise })
    }
}
