//! Probability as it flows down the levels from larger sets of survivors to smaller ones.
//!
//! A set holds at a level if it was entered above that level, and every constraint that tells its
//! members apart lies below. Such a constraint then leads out of it at the rate of its hazard.

use super::levels::{Levels, MOST_CELLS, NEGLIGIBLE};
use super::paths::{Paths, Step};
use rankle::number::vector::{sum, widest};

/// The most steps times levels in one tableau.
const MOST_WORK: usize = 200_000_000;

/// For each set of survivors, a row over the levels.
pub(super) struct Flow<'a> {
    paths: &'a Paths,
    levels: &'a Levels,
    /// The density with which the set is entered.
    entering: Vec<f64>,
}

impl<'a> Flow<'a> {
    /// One pass from the largest set to the winners, unless it would be too much work.
    pub(super) fn new(paths: &'a Paths, levels: &'a Levels) -> Option<Self> {
        let count = levels.count;
        if paths.steps.len() * count > MOST_CELLS || paths.size() * count > MOST_WORK {
            return None;
        }
        let mut entering = vec![0.0; paths.steps.len() * count];
        let mut set = Set::new(levels);
        widest(
            #[inline(always)]
            || {
                for (index, steps) in paths.steps.iter().enumerate().filter(|set| !set.1.is_empty())
                {
                    set.fill(index, steps, &entering[index * count..][..count]);
                    for step in steps {
                        let hazard = &levels.noises[step.constraint].hazard;
                        add_product(&mut entering[step.to * count..][..count], &set.holds, hazard);
                    }
                }
            },
        );
        Some(Self { paths, levels, entering })
    }

    /// The chance of each winner.
    pub(super) fn chances(&self) -> Vec<f64> {
        let Paths { steps, winners } = self.paths;
        if *winners == 1 {
            return vec![1.0];
        }
        let rows = self.entering.chunks(self.levels.count).skip(steps.len() - winners);
        rows.map(|entering| sum(entering).max(0.0) * self.levels.spacing).collect()
    }

    /// Adds the gradient, by the means, of the sum of each winner's chance times its `worth`. This
    /// is the pass of [`Flow::new`] in reverse.
    pub(super) fn add_gradient(&self, worth: &[f64], gradient: &mut [f64]) {
        let Levels { count, spacing, ref noises } = *self.levels;
        let inner = self.paths.steps.len() - self.paths.winners;
        // What entering each set at each level is worth.
        let mut prospects = vec![0.0; inner * count];
        prospects
            .extend(worth.iter().flat_map(|worth| std::iter::repeat_n(worth * spacing, count)));
        let mut set = Set::new(self.levels);
        let [mut leaving, mut gain, mut terms] = std::array::from_fn(|_| vec![0.0; count]);
        let depths: Vec<f64> = (0..count).map(|level| spacing * level as f64).collect();
        widest(
            #[inline(always)]
            || {
                for (index, steps) in self.paths.steps[..inner].iter().enumerate().rev() {
                    let entering = &self.entering[index * count..][..count];
                    set.fill(index, steps, entering);
                    leaving.fill(0.0);
                    for step in steps {
                        let hazard = &noises[step.constraint].hazard;
                        add_product(&mut leaving, &prospects[step.to * count..][..count], hazard);
                    }
                    let prospect = &mut prospects[index * count..][..count];
                    set.prospect(&leaving, prospect);
                    let (holds, leaving) = (&set.holds[..count], &leaving[..count]);
                    let (gain, terms) = (&mut gain[..count], &mut terms[..count]);
                    for level in 0..count {
                        gain[level] =
                            holds[level] * leaving[level] - entering[level] * prospect[level];
                    }
                    for step in steps {
                        let noise = &noises[step.constraint];
                        let (hazard, depths) = (&noise.hazard[..count], &depths[..count]);
                        let onward = &prospects[step.to * count..][..count];
                        for level in 0..count {
                            let steepness = noise.headroom - depths[level] + hazard[level];
                            let moved = holds[level] * onward[level] * steepness;
                            terms[level] = hazard[level] * (moved - gain[level]);
                        }
                        gradient[step.constraint] += sum(terms);
                    }
                }
            },
        );
    }
}

/// One set of survivors, at each level.
struct Set<'a> {
    levels: &'a Levels,
    /// The chance that all its constraints lie below the level.
    waiting: Vec<f64>,
    /// The chance that it holds.
    holds: Vec<f64>,
    /// An integrand, with [`REACH`] zeros at each end.
    padded: Vec<f64>,
}

/// How many levels on each side shape the integral between two neighbours.
const REACH: usize = 3;

impl<'a> Set<'a> {
    fn new(levels: &'a Levels) -> Self {
        let row = vec![0.0; levels.count];
        let padded = vec![0.0; levels.count + 2 * REACH];
        Self { levels, waiting: row.clone(), holds: row, padded }
    }

    #[inline(always)]
    fn fill(&mut self, index: usize, steps: &[Step], entering: &[f64]) {
        self.waiting.fill(1.0);
        for step in steps {
            let below = &self.levels.noises[step.constraint].below;
            self.waiting.iter_mut().zip(below).for_each(|(all, one)| *all *= one);
        }
        for (slot, (entering, waiting)) in
            self.padded[REACH..].iter_mut().zip(entering.iter().zip(&self.waiting))
        {
            *slot = given(*entering, *waiting);
        }
        integrate(&self.padded, self.levels.spacing, &mut self.holds);
        // The first set, of all the candidates, is entered at infinity.
        let mut entered = f64::from(index == 0);
        for (holds, waiting) in self.holds.iter_mut().zip(&self.waiting) {
            entered += *holds;
            *holds = entered * waiting;
        }
    }

    /// Writes what entering is worth, given what holding at each level is worth through `leaving`.
    #[inline(always)]
    fn prospect(&mut self, leaving: &[f64], prospect: &mut [f64]) {
        let mut lower = 0.0;
        for (level, (leaving, waiting)) in leaving.iter().zip(&self.waiting).enumerate().rev() {
            lower += leaving * waiting;
            self.padded[REACH + level] = lower;
        }
        integrate(&self.padded[1..], self.levels.spacing, prospect);
        prospect
            .iter_mut()
            .zip(&self.waiting)
            .for_each(|(slot, waiting)| *slot = given(*slot, *waiting));
    }
}

#[inline(always)]
fn given(joint: f64, condition: f64) -> f64 {
    if condition < NEGLIGIBLE { 0.0 } else { joint / condition }
}

/// Writes the integral over the middle gap of each six points, by the quintic through them.
#[inline(always)]
fn integrate(points: &[f64], spacing: f64, gaps: &mut [f64]) {
    let [near, middle, far] = [802.0, -93.0, 11.0].map(|weight| weight * spacing / 1440.0);
    for (gap, [a, b, c, d, e, f]) in gaps.iter_mut().zip(points.array_windows()) {
        *gap = near * (c + d) + middle * (b + e) + far * (a + f);
    }
}

#[inline(always)]
fn add_product(sums: &mut [f64], a: &[f64], b: &[f64]) {
    sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += a * b);
}
