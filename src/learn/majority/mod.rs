//! Learners that take a vote among rankings, and so stand up to noisy data.
//!
//! [`Majority`] counts all N! rankings exactly, and [`SampledMajority`] samples a few. The
//! probabilities of both are their votes, and their values are their best single ranking.
//!
#![doc = include_str!("method.md")]

mod block;
mod exact;
mod pair_store;
mod prior;
mod rankings;
mod sampled;
mod subsets;
mod votes;

pub use exact::Majority;
pub use sampled::SampledMajority;

use super::ranking::Contrast;
use super::{Evidence, Learner, Method, State};
use crate::error::ensure;
use crate::grammar::{Evaluation, Ties};
use crate::memory::{Assured, Carve};
use crate::number::vector;
use crate::structure::{Example, Shape};
use crate::{Error, Result};

/// The help of `beta`.
const BETA_HELP: &str = "The factor by which an error shrinks a ranking's vote";

pub(super) fn each(visitor: &mut impl super::Visitor) {
    visitor.visit_all::<Majority>();
    visitor.visit_all::<SampledMajority>();
}

/// The words of scratch that [`ensure_one_parse`] needs.
const fn one_parse_words(shape: Shape) -> usize {
    Contrast::scratch_words(shape).saturating_add(shape.weights)
}

/// Fails with [`Error::Unsupported`] if the best parse of what was heard depends on the ranking. An error
/// charged to a ranking is permanent, so the learner could not recover from a wrong parse.
///
/// The parse is independent of the ranking only if one of the likeliest outputs has no more marks
/// than the others on any constraint. This tests that by ranking each constraint on top in turn.
fn ensure_one_parse<E: Example + ?Sized>(
    example: &E,
    evidence: &Evidence<'_>,
    mut scratch: &mut [u32],
) -> Result<()> {
    let Some(likelihoods) = evidence.likelihoods() else { return Ok(()) };
    let (shape, best) = (example.shape(), vector::max(likelihoods));
    let fitting = likelihoods.iter().filter(|&&fit| fit == best).count();
    // If all parts are equally likely, the evidence is empty and no ranking errs.
    if fitting == shape.parts || fitting == 1 && shape.longest == 1 {
        return Ok(());
    }
    let (values, parse) = (scratch.carve(shape.weights)?, scratch.carve(shape.longest)?);
    let Contrast { right: first, wrong: other } = Contrast::carve(shape.weights, &mut scratch)?;
    for top in 0..shape.weights {
        // Skip a constraint that the first parse does not violate: no other parse can do better on it.
        if top > 0 && shape.longest > 1 && first.get(top) == Some(&0.0) {
            continue;
        }
        values.iter_mut().enumerate().for_each(|(index, value)| *value = f32::from(index == top));
        let ranking = Evaluation::ranking(values, Ties::ByIndex);
        let len = example.winner(&ranking, Some(likelihoods), None, parse, scratch)?;
        example.marks(parse.get(..len).assured(), if top == 0 { first } else { other });
        ensure(top == 0 || first == other, Error::Unsupported)?;
    }
    Ok(())
}

/// A method that keeps a distribution over rankings.
pub trait Vote: Method {
    /// Implements [`Learner::dominance`], which has already checked the length of `shares`.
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
