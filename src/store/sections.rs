//! Opening the sections of a pack that only some programs link.

use super::{Names, Pack};
use crate::error::ensure;
use crate::generate::{RULES, Rules};
use crate::structure::chain::{Counts, Tagger};
use crate::{Error, Result};

impl<'a> Rules<'a> {
    /// Checks the rules of a pack.
    pub fn of(pack: &Pack<'a>) -> Result<Self> {
        let rules = Self::open(pack.section(RULES)?)?;
        ensure(rules.constraints() == pack.constraints().count(), Error::Corrupt)?;
        Ok(rules)
    }
}

impl<'a> Tagger<'a> {
    /// Checks the tagger in `pack`.
    pub fn open(pack: &Pack<'a>) -> Result<Self> {
        let sparse = pack.section(Self::SECTION);
        let counts = pack.section(Counts::SECTION).unwrap_or_default();
        Self::read(sparse.or_else(|_| pack.section(Self::FULL_SECTION))?, sparse.is_ok(), counts)
    }
}
