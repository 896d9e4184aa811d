//! k-best MIRA (McDonald, Crammer and Pereira 2005): the least change to the weights that puts the
//! gold ahead of `k` rivals at once. With one rival it is `pa1`.

use super::change::{Change, change_words};
use super::decoded::{Costs, Decoded, Twins, decoder_words, scratch_with, weight_of};
use super::passive_aggressive::Rivals;
use super::weights::{Averaging, Weights, keep_in_weights, read_through_weights};
use crate::Result;
use crate::error::ensure_finite;
use crate::grammar::Theory;
use crate::learn::{
    Facts, Layout, LinearUpdate, Method, Observation, Outcome, Range, Sign, StateMut, larger,
};
use crate::memory::{self, Carve, row};
use crate::structure::{Example, Shape, add_up, nth_output, sum_over, tally};

/// The settings of `mira`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Mira {
    /// How many of the best outputs an update takes as rivals, from 1 to 1,000.
    pub k: u32,
    /// The regularisation strength: an update minimises `c/2` × (its squared norm) + the largest hinge loss
    /// that remains.
    pub c: f32,
    /// Which outputs the gold must beat.
    pub rivals: Rivals,
    /// Whether weights may fall below zero.
    pub sign: Sign,
    /// Whether predictions use the latest weights or their average.
    pub averaging: Averaging,
}

impl Mira {
    /// The default settings.
    pub const DEFAULT: Self = Self {
        k: 5,
        c: 1.0,
        rivals: Rivals::Violating,
        sign: Sign::NonNegative,
        averaging: Averaging::Latest,
    };

    /// The state's layout: the weights and, with averaging, one more row for their mean.
    pub const fn layout(&self, constraints: usize) -> Layout {
        self.averaging.layout(constraints)
    }

    /// The words of scratch that any call needs for an example of this shape.
    pub const fn scratch_words(&self, shape: Shape) -> usize {
        let (k, Shape { parts, longest, weights, .. }) = (self.outputs(), shape);
        let rivals = if longest == 1 && parts < k { parts } else { k };
        // Three numbers for each rival, the Gram matrix of the rivals, and two changes at a time.
        let table = rivals.saturating_mul(rivals.saturating_add(3));
        let update = memory::total([table, change_words(shape).saturating_mul(2), weights]);
        let outputs = longest.saturating_add(1).saturating_mul(k);
        let last = larger(decoder_words(shape).saturating_mul(k), update);
        scratch_with(shape, memory::total([parts, parts, outputs, last]))
    }

    const fn weights(&self) -> Weights {
        Weights::plain(self.sign, self.averaging)
    }

    /// How many outputs it decodes: one more than `k`, since the gold may be among them.
    const fn outputs(&self) -> usize {
        (self.k as usize).saturating_add(1)
    }
}

impl Method for Mira {
    const DEFAULTS: &[Self] = &[Self::DEFAULT];

    read_through_weights!();
    keep_in_weights!();

    crate::settings! { mira:
        "k" => mira.k, Range::between(1, 1000), "How many rivals an update heeds";
        "c" => mira.c, Range::POSITIVE,
            "How much it resists change: a larger one makes steps smaller";
        "rivals" => mira.rivals, Range::any::<Rivals>(), Rivals::HELP;
        "allow-negative" => mira.sign, Range::Switch, Sign::HELP;
        "average" => mira.averaging, Range::Switch, Averaging::HELP;
    }

    fn name(&self) -> &'static str {
        "mira"
    }

    fn facts(&self) -> Facts {
        Facts::linear(LinearUpdate::Margin)
    }

    fn theory(&self) -> Theory {
        Theory::Hg
    }

    fn observe<E: Example + ?Sized>(
        &self,
        state: StateMut<'_>,
        example: &E,
        observation: &Observation<'_>,
        mut scratch: &mut [u32],
    ) -> Result<Outcome> {
        let (shape, budget) = (example.shape(), weight_of(observation)? / self.c);
        let scores = self.weights().latest_scores(&state, example, &mut scratch)?;
        let evidence = &observation.evidence;
        let decoded = Decoded::new(example, scores, evidence, Twins::Drop, &mut scratch)?;
        let costs = Costs::new(example, decoded.gold, observation.cost, &mut scratch)?;

        let ranked = scratch.carve(shape.parts)?;
        match (self.rivals, costs.parts) {
            (Rivals::Violating, Some(costs)) => add_up(decoded.scores, costs, ranked),
            _ => memory::copy(decoded.scores, ranked),
        }
        let outputs = scratch.carve(shape.longest.saturating_mul(self.outputs()))?;
        let lengths = scratch.carve(self.outputs())?;
        let found = example.k_best(ranked, outputs, lengths, scratch)?.min(self.outputs());
        let output = |rank: u32| nth_output(outputs, lengths, shape.longest, rank as usize);
        // With `Rivals::Best`, the gold is itself one of the k best outputs unless k rivals score
        // at least as high. Only k − 1 rivals are then used.
        let above = |rank: &u32| sum_over(output(*rank), ranked) >= sum_over(decoded.gold, ranked);
        let ranks = memory::indices(&mut scratch, found)?;
        let ranks = memory::retain(ranks, |rank| decoded.is_wrong(output(rank)));
        let k = self.k as usize;
        let full = self.rivals == Rivals::Violating
            || decoded.error.is_some() && ranks.get(k.wrapping_sub(1)).is_some_and(above);
        let rivals =
            ranks.iter().take(k.saturating_sub(usize::from(!full))).map(|&rank| output(rank));

        let count = rivals.len();
        let (losses, steps) = (scratch.carve::<f32>(count)?, scratch.carve::<f32>(count)?);
        for (loss, rival) in losses.iter_mut().zip(rivals.clone()) {
            *loss = costs.of(rival) + decoded.lead(rival);
        }
        if losses.iter().all(|&loss| loss <= 0.0) {
            return Ok(decoded.outcome());
        }
        let products = scratch.carve(count.saturating_mul(count))?;
        inner_products(example, decoded.gold, rivals.clone(), products, scratch)?;
        ensure_finite(products)?;
        hildreth(products, losses, budget, steps);

        let amounts = scratch.carve(shape.parts)?;
        amounts.fill(0.0);
        for (rival, &step) in rivals.zip(&*steps) {
            tally(decoded.gold, step, amounts);
            tally(rival, -step, amounts);
        }
        self.weights().add(state, &Change::new(example, amounts, &mut scratch)?, 1.0)?;
        Ok(decoded.outcome())
    }
}

/// Writes the Gram matrix of the vectors features(gold) − features(rival).
fn inner_products<'a, E: Example + ?Sized>(
    example: &E,
    gold: &[u32],
    rivals: impl ExactSizeIterator<Item = &'a [u32]> + Clone,
    products: &mut [f32],
    mut scratch: &mut [u32],
) -> Result<()> {
    let (dense, count) = (scratch.carve(example.shape().weights)?, rivals.len());
    let mut put = |row: usize, column: usize, product| {
        if let Some(place) = memory::row_mut(products, count, row).get_mut(column) {
            *place = product;
        }
    };
    for (row, rival) in rivals.clone().enumerate() {
        let mut scratch = &mut *scratch;
        let change = Change::between(example, gold, rival, &mut scratch)?;
        put(row, row, change.squared_norm(dense));
        for (column, other) in rivals.clone().take(row).enumerate() {
            let mut scratch = &mut *scratch;
            let product = change.dot(&Change::between(example, gold, other, &mut scratch)?, dense);
            put(row, column, product);
            put(column, row, product);
        }
    }
    Ok(())
}

/// Solves the update's quadratic program by Hildreth's method (dual coordinate ascent). `steps`
/// gets each rival's dual variable, and `losses` is left with each rival's remaining loss.
///
/// The constraints share one slack, so the steps sum to at most `budget`. Each move therefore
/// shifts a step from the least violated constraint to the most, where `None` stands for the
/// budget that is unspent.
fn hildreth(products: &[f32], losses: &mut [f32], mut budget: f32, steps: &mut [f32]) {
    const MOVES_EACH: usize = 100;
    let count = losses.len();
    // The unspent budget has no features, so its products are zero.
    let at = |numbers: &[f32], index: Option<usize>| {
        index.and_then(|index| numbers.get(index)).copied().unwrap_or(0.0)
    };
    let products_of = |index: Option<usize>| index.map_or(&[][..], |at| row(products, count, at));
    let tolerance = 1e-5 * crate::number::vector::max(losses);
    steps.fill(0.0);
    for _ in 0..count.saturating_mul(MOVES_EACH) {
        let (mut to, mut most) = (None, 0.0);
        let (mut from, mut least) = (None, if budget > 0.0 { 0.0 } else { f32::INFINITY });
        for (index, (&loss, &step)) in losses.iter().zip(&*steps).enumerate() {
            if loss > most {
                (to, most) = (Some(index), loss);
            }
            if step > 0.0 && loss < least {
                (from, least) = (Some(index), loss);
            }
        }
        if most - least <= tolerance {
            return;
        }
        let (gaining, losing) = (products_of(to), products_of(from));
        let distance = at(gaining, to) - 2.0 * at(gaining, from) + at(losing, from);
        let held = if from.is_some() { at(steps, from) } else { budget };
        let moved = if distance > 0.0 { held.min((most - least) / distance) } else { held };
        for (index, change) in [(to, moved), (from, -moved)] {
            *index.and_then(|index| steps.get_mut(index)).unwrap_or(&mut budget) += change;
        }
        for (index, loss) in losses.iter_mut().enumerate() {
            *loss -= moved * (at(gaining, Some(index)) - at(losing, Some(index)));
        }
    }
}
