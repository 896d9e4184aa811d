//! Learners that take a vote among rankings, and so stand up to noisy data.
//!
//! [`Majority`] counts all N! rankings exactly, and [`SampledMajority`] samples a few. The
//! probabilities of both are their votes, and their values are their best single ranking.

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

/// Refuses evidence that leaves it to the ranking which parse was meant. A vote never takes back an
/// error, so it would hold for ever to a parse that it had once guessed.
///
/// That is so unless one of the outputs that fit best does as well as the others on every constraint.
fn ensure_one_parse<E: Example + ?Sized>(
    example: &E,
    evidence: &Evidence<'_>,
    mut scratch: &mut [u32],
) -> Result<()> {
    let Some(likelihoods) = evidence.likelihoods() else { return Ok(()) };
    let (shape, best) = (example.shape(), vector::max(likelihoods));
    let fitting = likelihoods.iter().filter(|&&fit| fit == best).count();
    // Where all fit alike nothing was heard, and no ranking errs.
    if fitting == shape.parts || fitting == 1 && shape.longest == 1 {
        return Ok(());
    }
    let (values, parse) = (scratch.carve(shape.weights)?, scratch.carve(shape.longest)?);
    let Contrast { right: first, wrong: other } = Contrast::carve(shape.weights, &mut scratch)?;
    for top in 0..shape.weights {
        // A path has marks from few of the constraints, and can be bettered only on those.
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
