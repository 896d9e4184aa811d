//! What is known about the output that was said.

use super::Structure;
use crate::error::ensure;
use crate::memory::Assured;
use crate::{Error, Result};

/// What is known about the observed output: the output itself, or a likelihood for each part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence<'a> {
    /// This candidate of a tableau or list.
    Candidate(u32),
    /// The output that uses these parts.
    Output(&'a [u32]),
    /// For each candidate (or other part), ln P(what was heard | candidate), plus any constant. An overt
    /// form gives 0 to its parses and minus infinity to the rest; a speech model gives its scores.
    Likelihoods(&'a [f32]),
}

impl Evidence<'_> {
    /// The output, if the evidence names one.
    #[inline]
    pub fn output(&self) -> Option<&[u32]> {
        match self {
            Self::Candidate(candidate) => Some(core::slice::from_ref(candidate)),
            Self::Output(output) => Some(output),
            Self::Likelihoods(_) => None,
        }
    }

    /// The likelihoods, if the evidence leaves the output open.
    #[inline]
    pub fn likelihoods(&self) -> Option<&[f32]> {
        match self {
            Self::Likelihoods(likelihoods) => Some(likelihoods),
            _ => None,
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn check<S: Structure + ?Sized>(
        &self,
        structure: &S,
        constraints: usize,
    ) -> Result<()> {
        let shape = structure.shape();
        ensure(shape.weights == constraints, Error::BadShape)?;
        let Self::Likelihoods(likelihoods) = self else {
            return structure.check(self.output().assured());
        };
        ensure(likelihoods.len() == shape.parts, Error::BadShape)?;
        let (below_infinity, possible) =
            likelihoods.iter().fold((true, false), |(all, any), &likelihood| {
                (all & (likelihood < f32::INFINITY), any | (likelihood > f32::NEG_INFINITY))
            });
        ensure(below_infinity, Error::NotFinite)?;
        ensure(possible, Error::NoMatch)
    }
}
