//! Integrates the probability of each set of survivors over the levels, with its gradient.
//!
//! A set *holds* at level t if it is what survives the constraints above t. With Φ the product of
//! the cumulative distributions of the constraints that can narrow the set:
//! holds(t) = Φ(t) · ∫ entering(s) / Φ(s) ds, over the levels s above t.
//!
//! Each such constraint moves probability on to a smaller set, with the density holds(t) · hazard(t).
//!
//! A set is tabulated only over the levels of its highest constraint's table. Above them no
//! constraint narrows it, and below them it no longer holds.

use super::graph::{Step, SurvivorGraph};
use super::levels::{BLOCK, Block, Levels, NEGLIGIBLE, Noise};
use rankle::number::vector::{sum, widest};
use std::array::from_fn;

const ZEROS: Block = [0.0; BLOCK];

/// The result of the forward pass: the density with which each set of survivors is entered.
pub(super) struct Flow<'a> {
    graph: &'a SurvivorGraph,
    levels: &'a Levels,
    /// The block of the grid at which each set's levels begin, or `usize::MAX` for a winner.
    firsts: Vec<usize>,
    /// For each set, the total density with which it is entered at or above its first block. Only
    /// the sum of the lanes matters.
    early: Vec<Block>,
    /// For each set but the winners, a row with its entering density at each lower level.
    entering: Vec<Block>,
}

/// The blocks of a set's row over which one step moves probability out of the set.
struct Span<'a> {
    step: Step,
    noise: &'a Noise,
    /// The first such block, where the constraint's table begins.
    start: usize,
    /// From block `split` on, the probability goes to `Flow::entering`, starting at the index
    /// `row`. Before it, the probability goes to `Flow::early`.
    split: usize,
    row: usize,
}

impl<'a> Flow<'a> {
    /// The forward pass, from the set of all candidates to the winners.
    pub(super) fn new(graph: &'a SurvivorGraph, levels: &'a Levels) -> Self {
        let first = |set| graph.from(set).iter().map(|it| levels.noises[it.constraint].first).min();
        let firsts = (0..graph.sets()).map(|set| first(set).unwrap_or(usize::MAX)).collect();
        let (mut early, entering) =
            (vec![ZEROS; graph.sets()], vec![ZEROS; graph.inner() * levels.blocks]);
        // Set 0 (all candidates) starts with probability 1, stored as the density 1 / spacing.
        early[0][0] = levels.spacing.recip();
        let (mut flow, mut set) =
            (Self { graph, levels, firsts, early, entering }, Set::new(levels));
        widest(
            #[inline(always)]
            || {
                for index in 0..graph.inner() {
                    if set.fill(&flow, index) {
                        for span in &set.spans {
                            flow.pass_on(span, &set.holds);
                        }
                    }
                }
            },
        );
        flow
    }

    #[inline(always)]
    fn pass_on(&mut self, &Span { step, noise, start, split, row }: &Span<'_>, holds: &[Block]) {
        let (above, within) = noise.hazard.split_at(split - start);
        self.early[step.to] = add_products(self.early[step.to], &holds[start..], above);
        for (entering, (holds, hazard)) in
            self.entering[row..].iter_mut().zip(holds[split..].iter().zip(within))
        {
            *entering = add_product(*entering, holds, hazard);
        }
    }

    #[inline(always)]
    fn span(&self, from: usize, step: Step) -> Option<Span<'a>> {
        let (Levels { blocks, noises, .. }, first) = (self.levels, self.firsts[from]);
        let (noise, offset) = (&noises[step.constraint], self.firsts[step.to] - first);
        let start = Some(noise.first - first).filter(|start| start < blocks)?;
        // Keep each row's first block empty, so that the quadrature's stencil stays within the row.
        let split = offset.saturating_add(1).clamp(start, *blocks);
        let row = if split < *blocks { step.to * blocks + split - offset } else { 0 };
        Some(Span { step, noise, start, split, row })
    }

    /// The probability of each winner, in the order of the graph's final sets.
    pub(super) fn chances(&self) -> Vec<f64> {
        let chance = |early: &Block| (self.levels.spacing * sum(early)).max(0.0);
        self.early[self.graph.inner()..].iter().map(chance).collect()
    }

    /// Backpropagates through [`Flow::new`]. With f = Σ `by_winner[i]` × P(winner i), adds ∂f/∂mean of each
    /// constraint to its block of `partials`, whose lanes the caller must sum.
    pub(super) fn add_gradient(&self, by_winner: &[f64], partials: &mut [Block]) {
        let (&Levels { blocks, spacing, .. }, inner) = (self.levels, self.graph.inner());
        // The adjoints: ∂f/∂`Flow::early` and ∂f/∂`Flow::entering`, for the function f being differentiated.
        let (mut early, mut adjoints) = (vec![0.0; inner], vec![ZEROS; inner * blocks]);
        early.extend(by_winner);
        let (mut set, mut leaving) = (Set::new(self.levels), vec![ZEROS; blocks]);
        widest(
            #[inline(always)]
            || {
                for index in (0..inner).rev() {
                    if !set.fill(self, index) {
                        continue;
                    }
                    leaving.fill(ZEROS);
                    for &Span { step, noise, start, split, row } in &set.spans {
                        let above = [spacing * early[step.to]; BLOCK];
                        let mut moved = partials[step.constraint];
                        let own = leaving[start..].iter_mut().zip(&set.holds[start..]);
                        let tables = noise.hazard.iter().zip(&noise.hazard_derivative);
                        for (block, ((leaving, holds), (hazard, hazard_derivative))) in
                            (start..).zip(own.zip(tables))
                        {
                            let onward =
                                if block < split { &above } else { &adjoints[row + block - split] };
                            *leaving = add_product(*leaving, onward, hazard);
                            moved = add_product(moved, &product(holds, onward), hazard_derivative);
                        }
                        partials[step.constraint] = moved;
                    }
                    let adjoint = &mut adjoints[index * blocks..][..blocks];
                    early[index] = set.adjoint(&leaving, adjoint);
                    // A higher mean also lowers Φ, and so the probability that the set holds.
                    let rows = self.entering[index * blocks..].iter().zip(&*adjoint);
                    for ((loss, holds), (entering, adjoint)) in
                        leaving.iter_mut().zip(&set.holds).zip(rows)
                    {
                        *loss = from_fn(|at| entering[at] * adjoint[at] - holds[at] * loss[at]);
                    }
                    for &Span { step, noise, start, .. } in &set.spans {
                        let own = &mut partials[step.constraint];
                        *own = add_products(*own, &leaving[start..], &noise.hazard);
                    }
                }
            },
        );
    }
}

/// Buffers for one set of survivors, with a value at each of its levels.
struct Set<'a> {
    spacing: f64,
    /// The steps whose constraints' tables overlap the set's levels.
    spans: Vec<Span<'a>>,
    /// Φ: the probability that every constraint that can narrow the set lies below the level.
    waiting: Vec<Block>,
    /// At each level, the probability that this set is what survives the constraints above the level.
    holds: Vec<Block>,
    /// An integrand, with a block of zeros at each end.
    padded: Vec<Block>,
}

/// The quadrature uses this many grid points on each side of an interval.
const REACH: usize = 3;

impl<'a> Set<'a> {
    fn new(levels: &Levels) -> Self {
        let (row, padded) = (vec![ZEROS; levels.blocks], vec![ZEROS; levels.blocks + 2]);
        Self {
            spacing: levels.spacing,
            spans: Vec::new(),
            waiting: row.clone(),
            holds: row,
            padded,
        }
    }

    /// Fills the buffers for the set at `index`. Returns false if it is negligibly improbable.
    #[inline(always)]
    fn fill(&mut self, flow: &Flow<'a>, index: usize) -> bool {
        let entering = &flow.entering[index * self.holds.len()..][..self.holds.len()];
        let late = entering.iter().fold(ZEROS, |sums, own| from_fn(|at| sums[at] + own[at]));
        let mut entered = self.spacing * sum(&flow.early[index]);
        if entered + self.spacing * sum(&late) <= flow.levels.least {
            return false;
        }
        self.waiting.fill([1.0; BLOCK]);
        self.spans.clear();
        for &step in flow.graph.from(index) {
            let Some(span) = flow.span(index, step) else { continue };
            for (all, one) in self.waiting[span.start..].iter_mut().zip(&span.noise.below) {
                *all = product(all, one);
            }
            self.spans.push(span);
        }
        for (slot, (entering, waiting)) in
            self.padded[1..].iter_mut().zip(entering.iter().zip(&self.waiting))
        {
            *slot = divide(entering, waiting);
        }
        integrate(&self.padded.as_flattened()[BLOCK - REACH..], self.spacing, &mut self.holds);
        for holds in self.holds.as_flattened_mut() {
            entered += *holds;
            *holds = entered;
        }
        for (holds, waiting) in self.holds.iter_mut().zip(&self.waiting) {
            *holds = product(holds, waiting);
        }
        true
    }

    /// Given `leaving`, the adjoint of `holds`, writes the adjoint of the entering density at each
    /// level. Returns the adjoint of entering early.
    #[inline(always)]
    fn adjoint(&mut self, leaving: &[Block], adjoint: &mut [Block]) -> f64 {
        let (own, mut lower) = (&mut self.padded[1..=leaving.len()], 0.0);
        for (slot, (leaving, waiting)) in own.iter_mut().zip(leaving.iter().zip(&self.waiting)) {
            *slot = product(leaving, waiting);
        }
        for slot in own.as_flattened_mut().iter_mut().rev() {
            lower += *slot;
            *slot = lower;
        }
        integrate(&self.padded.as_flattened()[BLOCK - REACH + 1..], self.spacing, adjoint);
        for (slot, waiting) in adjoint.iter_mut().zip(&self.waiting) {
            *slot = divide(slot, waiting);
        }
        lower
    }
}

/// `joint / condition` in each lane, or 0 where `condition` is negligible.
#[inline(always)]
fn divide(joint: &Block, condition: &Block) -> Block {
    let ratio: Block = from_fn(|at| joint[at] / condition[at]);
    from_fn(|at| if condition[at] < NEGLIGIBLE { 0.0 } else { ratio[at] })
}

/// Sixth-order quadrature: for each window of six `points`, writes the integral over its middle
/// interval of the quintic through them.
#[inline(always)]
fn integrate(points: &[f64], spacing: f64, gaps: &mut [Block]) {
    let [near, middle, far] = [802.0, -93.0, 11.0].map(|weight| weight * spacing / 1440.0);
    for (gap, [a, b, c, d, e, f]) in gaps.as_flattened_mut().iter_mut().zip(points.array_windows())
    {
        *gap = near * (c + d) + middle * (b + e) + far * (a + f);
    }
}

#[inline(always)]
fn product(a: &Block, b: &Block) -> Block {
    from_fn(|at| a[at] * b[at])
}

#[inline(always)]
fn add_product(sums: Block, a: &Block, b: &Block) -> Block {
    from_fn(|at| sums[at] + a[at] * b[at])
}

#[inline(always)]
fn add_products(sums: Block, a: &[Block], b: &[Block]) -> Block {
    a.iter().zip(b).fold(sums, |sums, (a, b)| add_product(sums, a, b))
}
