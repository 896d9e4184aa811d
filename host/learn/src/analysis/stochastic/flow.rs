//! Probability as it flows down the levels from larger sets of survivors to smaller ones.
//!
//! A set holds at a level if it was entered above that level, and every constraint that tells its
//! members apart lies below. Such a constraint then leads out of it at the rate of its hazard.
//!
//! A set is followed over the levels in the table of its highest constraint. Above them nothing
//! leads out of it, and below them it no longer holds.

use super::levels::{BLOCK, Block, Levels, NEGLIGIBLE, Noise};
use super::paths::{Paths, Step};
use rankle::number::vector::{sum, widest};
use std::array::from_fn;

const ZEROS: Block = [0.0; BLOCK];

/// How each set of survivors is entered.
pub(super) struct Flow<'a> {
    paths: &'a Paths,
    levels: &'a Levels,
    /// The block of the grid at which each set's levels begin. A winner has none.
    firsts: Vec<usize>,
    /// The densities with which it is entered no lower than that block, in any order.
    early: Vec<Block>,
    /// For each set but the winners, a row with the density with which it is entered further down.
    entering: Vec<Block>,
}

/// The blocks of a set over which one step leads out of it.
struct Span<'a> {
    step: Step,
    noise: &'a Noise,
    /// The first of them, which is the first of the constraint's table.
    start: usize,
    /// The first that lies in the row of the next set, and its place among all the rows.
    split: usize,
    row: usize,
}

impl<'a> Flow<'a> {
    /// One pass from the largest set to the winners.
    pub(super) fn new(paths: &'a Paths, levels: &'a Levels) -> Self {
        let first = |set| paths.from(set).iter().map(|it| levels.noises[it.constraint].first).min();
        let firsts = (0..paths.sets()).map(|set| first(set).unwrap_or(usize::MAX)).collect();
        let (mut early, entering) =
            (vec![ZEROS; paths.sets()], vec![ZEROS; paths.inner() * levels.blocks]);
        // The first set, of all the candidates, is entered at infinity.
        early[0][0] = levels.spacing.recip();
        let (mut flow, mut set) =
            (Self { paths, levels, firsts, early, entering }, Set::new(levels));
        widest(
            #[inline(always)]
            || {
                for index in 0..paths.inner() {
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
        // A row's first block stays empty, so that integrating it loses nothing at that end.
        let split = offset.saturating_add(1).clamp(start, *blocks);
        let row = if split < *blocks { step.to * blocks + split - offset } else { 0 };
        Some(Span { step, noise, start, split, row })
    }

    /// The chance of each winner.
    pub(super) fn chances(&self) -> Vec<f64> {
        let chance = |early: &Block| (self.levels.spacing * sum(early)).max(0.0);
        self.early[self.paths.inner()..].iter().map(chance).collect()
    }

    /// Adds the gradient, by the means, of the sum of each winner's chance times its `worth`. Each
    /// slope is the sum of a block. This is the pass of [`Flow::new`] in reverse.
    pub(super) fn add_gradient(&self, worth: &[f64], slopes: &mut [Block]) {
        let (&Levels { blocks, spacing, .. }, inner) = (self.levels, self.paths.inner());
        // What entering each set is worth: early, and at each level of its row.
        let (mut early, mut prospects) = (vec![0.0; inner], vec![ZEROS; inner * blocks]);
        early.extend(worth);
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
                        let mut moved = slopes[step.constraint];
                        let own = leaving[start..].iter_mut().zip(&set.holds[start..]);
                        let tables = noise.hazard.iter().zip(&noise.slope);
                        for (block, ((leaving, holds), (hazard, slope))) in
                            (start..).zip(own.zip(tables))
                        {
                            let onward = if block < split {
                                &above
                            } else {
                                &prospects[row + block - split]
                            };
                            *leaving = add_product(*leaving, onward, hazard);
                            moved = add_product(moved, &product(holds, onward), slope);
                        }
                        slopes[step.constraint] = moved;
                    }
                    let prospect = &mut prospects[index * blocks..][..blocks];
                    early[index] = set.prospect(&leaving, prospect);
                    // A higher mean also makes the set less likely to hold on.
                    let rows = self.entering[index * blocks..].iter().zip(&*prospect);
                    for ((loss, holds), (entering, prospect)) in
                        leaving.iter_mut().zip(&set.holds).zip(rows)
                    {
                        *loss = from_fn(|at| entering[at] * prospect[at] - holds[at] * loss[at]);
                    }
                    for &Span { step, noise, start, .. } in &set.spans {
                        let own = &mut slopes[step.constraint];
                        *own = add_products(*own, &leaving[start..], &noise.hazard);
                    }
                }
            },
        );
    }
}

/// One set of survivors, at each of its levels.
struct Set<'a> {
    spacing: f64,
    /// The steps whose constraints reach up to those levels.
    spans: Vec<Span<'a>>,
    /// The chance that all its constraints lie below the level.
    waiting: Vec<Block>,
    /// The chance that it holds.
    holds: Vec<Block>,
    /// An integrand, with a block of zeros at each end.
    padded: Vec<Block>,
}

/// How many levels on each side shape the integral between two neighbours.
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

    /// Becomes the set at `index`, unless that is too improbable to follow.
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
        for &step in flow.paths.from(index) {
            let Some(span) = flow.span(index, step) else { continue };
            for (all, one) in self.waiting[span.start..].iter_mut().zip(&span.noise.below) {
                *all = product(all, one);
            }
            self.spans.push(span);
        }
        for (slot, (entering, waiting)) in
            self.padded[1..].iter_mut().zip(entering.iter().zip(&self.waiting))
        {
            *slot = given(entering, waiting);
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

    /// Writes what entering at each level is worth, given what holding there is worth through
    /// `leaving`. Returns what entering early is worth.
    #[inline(always)]
    fn prospect(&mut self, leaving: &[Block], prospect: &mut [Block]) -> f64 {
        let (own, mut lower) = (&mut self.padded[1..=leaving.len()], 0.0);
        for (slot, (leaving, waiting)) in own.iter_mut().zip(leaving.iter().zip(&self.waiting)) {
            *slot = product(leaving, waiting);
        }
        for slot in own.as_flattened_mut().iter_mut().rev() {
            lower += *slot;
            *slot = lower;
        }
        integrate(&self.padded.as_flattened()[BLOCK - REACH + 1..], self.spacing, prospect);
        for (slot, waiting) in prospect.iter_mut().zip(&self.waiting) {
            *slot = given(slot, waiting);
        }
        lower
    }
}

#[inline(always)]
fn given(joint: &Block, condition: &Block) -> Block {
    let ratio: Block = from_fn(|at| joint[at] / condition[at]);
    from_fn(|at| if condition[at] < NEGLIGIBLE { 0.0 } else { ratio[at] })
}

/// Writes the integral over the middle gap of each six points, by the quintic through them.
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
