//! Changes to the weights, kept as amounts of parts so that they cost only the features they touch.

use crate::Result;
use crate::memory::{self, Assured, Carve};
use crate::structure::{Shape, Structure, tally};
use core::cell::Cell;

/// How many parts [`Change::new`] tests at once for a nonzero amount.
const BLOCK: usize = 32;

/// A sparse change to the weights: Σ amount(part) × features(part).
pub(super) struct Change<'a, S: ?Sized> {
    structure: &'a S,
    amounts: &'a [f32],
    /// The parts whose amount is not zero.
    parts: &'a [u32],
    /// Σ |term|, cached by [`Change::squared_norm`] for [`Change::is_safe`].
    size: Cell<Option<f32>>,
}

/// The words of scratch that a [`Change`] and its amounts take.
pub(super) const fn change_words(shape: Shape) -> usize {
    shape.parts.saturating_mul(2)
}

impl<'a, S: Structure + ?Sized> Change<'a, S> {
    /// The change Σ `amounts[part]` × features(part). The list of nonzero parts is carved from `scratch`.
    #[inline(always)]
    pub fn new<'s: 'a>(
        structure: &'a S,
        amounts: &'a [f32],
        scratch: &mut &'s mut [u32],
    ) -> Result<Self> {
        let (parts, mut count) = (scratch.carve::<u32>(amounts.len())?, 0);
        for (block, amounts) in amounts.chunks(BLOCK).enumerate() {
            // Most amounts are 0 in a large structure, so test a whole block first.
            if amounts.iter().fold(false, |any, &amount| any | (amount != 0.0)) {
                for (part, &amount) in (block * BLOCK..).zip(amounts) {
                    parts.get_mut(count).into_iter().for_each(|slot| *slot = part as u32);
                    count += usize::from(amount != 0.0);
                }
            }
        }
        let parts = parts.get(..count).assured();
        Ok(Self { structure, amounts, parts, size: Cell::new(None) })
    }

    /// The change features(`gold`) − features(`rival`). Parts that both have cancel, and are never read.
    #[inline(always)]
    pub fn between<'s: 'a>(
        structure: &'a S,
        gold: &[u32],
        rival: &[u32],
        scratch: &mut &'s mut [u32],
    ) -> Result<Self> {
        let amounts = scratch.carve(structure.shape().parts)?;
        amounts.fill(0.0);
        tally(gold, 1.0, amounts);
        tally(rival, -1.0, amounts);
        Self::new(structure, amounts, scratch)
    }

    /// Calls `visit(weight index, amount × feature value)` for each term. An index may come more than once.
    #[inline(always)]
    pub fn each(&self, mut visit: impl FnMut(usize, f32)) {
        for &part in self.parts {
            let amount = memory::at(self.amounts, part as usize);
            self.each_feature(
                part,
                #[inline(always)]
                |index, value| visit(index, amount * value),
            );
        }
    }

    #[inline(always)]
    fn each_feature(&self, part: u32, mut visit: impl FnMut(usize, f32)) {
        self.structure.features(part as usize, &mut visit);
    }

    /// Calls `visit(&mut dense[index], term)` for each term. `dense` has an entry for each weight.
    #[inline(always)]
    fn each_in(&self, dense: &mut [f32], mut visit: impl FnMut(&mut f32, f32)) {
        self.each(
            #[inline(always)]
            |index, term| {
                if let Some(place) = dense.get_mut(index) {
                    visit(place, term);
                }
            },
        );
    }

    /// The inner product with `other`. `dense` is scratch, with an entry for each weight, and need
    /// not be initialised.
    pub fn dot(&self, other: &Self, dense: &mut [f32]) -> f32 {
        other.each_in(dense, |place, _| *place = 0.0);
        self.each_in(dense, |place, term| *place += term);
        let mut product = 0.0;
        other.each_in(dense, |place, term| product += *place * term);
        product
    }

    /// The inner product with itself. Terms cancel before they are squared, so features that two
    /// outputs share cost no precision.
    #[inline(always)]
    pub fn squared_norm(&self, dense: &mut [f32]) -> f32 {
        let (mut size, mut norm) = (0.0, 0.0);
        self.each_in(dense, |place, term| (*place, size) = (0.0, size + term.abs()));
        self.size.set(Some(size));
        self.each_in(dense, |place, term| *place += term);
        self.each_in(dense, |place, _| {
            let total = core::mem::take(place);
            norm += total * total;
        });
        norm
    }

    /// Whether `step` times this change can be added to any finite numbers and leave them finite.
    #[inline(always)]
    pub fn is_safe(&self, step: f32) -> bool {
        // Far less than half the gap between the largest floats, so a sum cannot round to infinity.
        const LARGEST: f32 = 1e30;
        let size = self.size.get().unwrap_or_else(|| {
            let mut size = 0.0;
            self.each(|_, term| size += term.abs());
            size
        });
        size * step.abs() < LARGEST
    }
}
