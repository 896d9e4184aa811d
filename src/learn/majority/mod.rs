//! Learners that take a vote among rankings, and so stand up to noisy data.
//!
//! [`Majority`] counts all N! rankings exactly, and [`SampledMajority`] polls a few. The
//! probabilities of both are their votes, and their values are their best single ranking.

mod electorate;
mod exact;
mod memory;
mod panel;
mod poll;
mod prior;
mod sampled;
mod subsets;

pub use exact::Majority;
pub use sampled::SampledMajority;

use super::{Learner, Method, State};
use crate::error::ensure;
use crate::{Error, Result};

/// The help of `beta`.
const BETA_HELP: &str = "The factor by which an error shrinks a ranking's vote";

pub(super) fn each(visitor: &mut impl super::Visitor) {
    visitor.visit_all::<Majority>();
    visitor.visit_all::<SampledMajority>();
}

/// A method that holds many rankings, and so knows how sure it is of each part of its best one.
pub trait Vote: Method {
    /// Writes the table of [`Learner::dominance`], whose size has been checked.
    fn dominance(&self, state: State<'_>, shares: &mut [f32], scratch: &mut [u32]) -> Result<()>;
}

impl<M: Vote, W: AsRef<[u32]>> Learner<M, W> {
    /// Writes a square table: in row `a` and column `b`, the share of the vote that ranks
    /// constraint `a` above constraint `b`. The scratch for any example is enough.
    pub fn dominance(&self, shares: &mut [f32], scratch: &mut [u32]) -> Result<()> {
        let constraints = self.constraints();
        ensure(shares.len() == constraints.saturating_mul(constraints), Error::BadShape)?;
        self.method().dominance(self.state(), shares, scratch)
    }
}
