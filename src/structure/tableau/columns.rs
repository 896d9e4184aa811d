//! The fast path for weights: marks laid out by column, so that one vector holds many candidates.

use super::Tableau;
use crate::Result;
use crate::memory::{self, Carve};
use crate::number::Real;
use crate::number::vector::LANES;

/// A short tableau is padded to a multiple of this, the narrowest vector.
const NARROW: usize = 4;

/// Marks minus the fewest in their column, indexed by (block of candidates, varying constraint, lane).
#[derive(Clone, Copy, Debug)]
pub(super) struct Columns<'a> {
    cells: &'a [f32],
}

const fn block(candidates: usize) -> usize {
    if candidates < LANES { NARROW } else { LANES }
}

impl<'a> Columns<'a> {
    pub(super) const fn words(constraints: usize, candidates: usize) -> usize {
        let block = block(candidates);
        constraints.saturating_mul(candidates.div_ceil(block)).saturating_mul(block)
    }

    pub(super) fn new(
        tableau: &Tableau<'_>,
        varying: &[u32],
        memory: &mut &'a mut [u32],
    ) -> Result<Self> {
        let cells = memory.carve(Self::words(varying.len(), tableau.candidates))?;
        cells.fill(0.0);
        let block = block(tableau.candidates);
        for (column, &constraint) in varying.iter().enumerate() {
            let fewest = tableau.fewest(constraint as usize);
            let mut marks = tableau.column(constraint as usize);
            for index in 0..tableau.candidates.div_ceil(block) {
                let cells = memory::row_mut(cells, block, index * varying.len() + column);
                cells.iter_mut().zip(&mut marks).for_each(|(cell, mark)| *cell = mark - fewest);
            }
        }
        Ok(Self { cells })
    }

    /// Writes harmonies bit-identical to [`Tableau::weigh`]'s. `weights` has one for each varying constraint.
    #[inline(always)]
    pub(super) fn weigh<R: Real>(
        &self,
        weights: impl ExactSizeIterator<Item = R> + Clone,
        scores: &mut [R],
    ) {
        match block(scores.len()) {
            NARROW => self.weigh_blocks::<R, NARROW>(weights, scores),
            _ => self.weigh_blocks::<R, LANES>(weights, scores),
        }
    }

    #[inline(always)]
    fn weigh_blocks<R: Real, const BLOCK: usize>(
        &self,
        weights: impl ExactSizeIterator<Item = R> + Clone,
        scores: &mut [R],
    ) {
        let (cells, _) = self.cells.as_chunks::<BLOCK>();
        for (index, scores) in scores.chunks_mut(BLOCK).enumerate() {
            let mut sums = [R::ZERO; BLOCK];
            for (weight, marks) in weights.clone().zip(memory::row(cells, weights.len(), index)) {
                for (sum, &mark) in sums.iter_mut().zip(marks) {
                    *sum -= weight * mark.into();
                }
            }
            match scores.first_chunk_mut() {
                Some(whole) => *whole = sums,
                // A loop of known length, which does not become a call to `memmove`.
                None => (0..BLOCK).for_each(|lane| {
                    scores.get_mut(lane).map(|score| *score = sums[lane]).unwrap_or_default()
                }),
            }
        }
    }
}
