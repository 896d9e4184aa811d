//! Paths under a grammar.
//!
//! The search filters arcs as EVAL filters candidates: first by their fit to what was heard, then
//! by each stratum from the highest down. Under weights all constraints act in one round. A round
//! keeps one number for each state, in `f64`, so that paths with the same marks tie in whatever
//! order they earn them.

use super::Lattice;
use super::paths::score_at;
use crate::error::ensure;
use crate::harmony::{Evaluation, Theory, Ties};
use crate::memory::{Carve, set};
use crate::number::{Random, Real};
use crate::structure::Example;
use crate::{Error, Result};

/// The relative tolerance within which two harmonies count as equal.
const ROUNDING: f64 = 1e-12;

/// Exponential weights whose values differ by this much are too unequal to add in one round.
const SPAN: f32 = 20.0;

/// Under MaxEnt, the probability of a path that loses this much harmony underflows an `f32`.
const HOPELESS: f64 = 200.0;

/// A constraint's place in a ranking: (ranking value, tie-breaker). Higher dominates.
type Rank = (f32, isize);

/// The state of a search.
struct Filter<'l, 's> {
    lattice: &'l Lattice<'l>,
    /// For each arc, −(the harmony lost by taking it) × the round's scale, or −∞ once it is ruled out.
    scores: &'s mut [f32],
    /// For each state, the harmony of its best path to the end, in the latest round.
    onward: &'s mut [f64],
    reached: &'s mut [u8],
    /// Whether more than one path is left.
    is_open: bool,
}

impl Filter<'_, '_> {
    fn is_in(&self, arc: usize) -> bool {
        score_at(self.scores, arc) > f32::NEG_INFINITY
    }

    /// One filtering round. An arc's loss is the best harmony from its source state minus the best
    /// harmony through the arc. Arcs that lose more than `slack`, or become unreachable, are ruled
    /// out. The others get the score −loss × `scale`.
    fn round(&mut self, harmony: &dyn Fn(usize) -> f64, slack: f64, scale: f64) -> Result<()> {
        self.onward.fill(f64::NEG_INFINITY);
        set(self.onward, self.lattice.states - 1, 0.0);
        for (index, arc) in self.lattice.backward() {
            if self.is_in(index) {
                let by = harmony(index) + score_at(self.onward, arc.to as usize);
                ensure(by < f64::INFINITY, Error::NotFinite)?;
                let from = arc.from as usize;
                set(self.onward, from, score_at(self.onward, from).larger(by));
            }
        }
        ensure(score_at(self.onward, 0).is_finite(), Error::NoMatch)?;

        self.reached.fill(0);
        set(self.reached, 0, 1);
        let mut left = u32::MAX;
        self.is_open = false;
        for (index, arc) in self.lattice.arcs.iter().enumerate() {
            let mut score = f32::NEG_INFINITY;
            if self.is_in(index) && self.reached.get(arc.from as usize) == Some(&1) {
                let best = score_at(self.onward, arc.from as usize);
                let lost = best - (harmony(index) + score_at(self.onward, arc.to as usize));
                if lost <= slack + ROUNDING * best.abs() {
                    score = (-lost * scale) as f32;
                    set(self.reached, arc.to as usize, 1);
                    self.is_open |= core::mem::replace(&mut left, arc.from) == arc.from;
                }
            }
            set(self.scores, index, score);
        }
        Ok(())
    }

    /// Runs [`Filter::round`] with each arc's harmony = −Σ `weight(constraint)` × marks.
    fn weigh(&mut self, weight: &dyn Fn(usize) -> f32, slack: f64, scale: f64) -> Result<()> {
        let lattice = self.lattice;
        let harmony = |arc| {
            let mut harmony = 0.0;
            lattice.each_mark(arc, |constraint, mark| {
                harmony -= f64::from(weight(constraint)) * f64::from(mark);
            });
            harmony
        };
        self.round(&harmony, slack, scale)
    }

    /// The highest rank below `ceiling` of a constraint that marks a remaining arc. `None` if there
    /// is none, or if only one path is left.
    fn top(&self, rank: &dyn Fn(usize) -> Rank, ceiling: Rank) -> Option<Rank> {
        let mut top = None;
        for arc in (0..self.scores.len()).filter(|&arc| self.is_open && self.is_in(arc)) {
            self.lattice.each_mark(arc, |constraint, _| {
                if rank(constraint) < ceiling && Some(rank(constraint)) > top {
                    top = Some(rank(constraint));
                }
            });
        }
        top
    }

    /// Strict domination: filters the arcs by each stratum of equal `rank`, from the highest down.
    fn rank(&mut self, rank: &dyn Fn(usize) -> Rank) -> Result<()> {
        let mut ceiling = (f32::INFINITY, 0);
        while let Some(top) = self.top(rank, ceiling) {
            self.weigh(&|constraint| f32::from(u8::from(rank(constraint) == top)), 0.0, 0.0)?;
            ceiling = top;
        }
        Ok(())
    }

    /// Filters the arcs under the weights exp(value), in rounds. Each round divides by the largest remaining
    /// weight, so that exp(100) neither overflows nor swamps exp(60).
    fn weigh_exponentially(&mut self, evaluation: &Evaluation<'_>, graded: bool) -> Result<()> {
        let rank = |constraint| (evaluation.value(constraint), 0);
        let mut ceiling = f32::INFINITY;
        while let Some((top, _)) = self.top(&rank, (ceiling, 0)) {
            let weight = |constraint| match evaluation.value(constraint) {
                value if value < ceiling => Real::exp(value - top),
                _ => 0.0,
            };
            let scale = Real::exp(f64::from(top));
            if graded && top < SPAN {
                return self.weigh(&weight, f64::MAX, scale);
            }
            self.weigh(&weight, if graded { HOPELESS / scale } else { 0.0 }, 0.0)?;
            ceiling = if graded { (top - SPAN).larger(SPAN) } else { top - SPAN };
        }
        Ok(())
    }
}

impl Lattice<'_> {
    /// Gives each arc of an optimal path the score 0, and every other arc minus infinity. If
    /// `graded`, for MaxEnt, each arc that fits the likelihoods best gets minus the harmony that it
    /// loses instead. The constraint `first`, if given, dominates the others of its stratum.
    fn optima<'s>(
        &self,
        evaluation: &Evaluation<'_>,
        first: Option<usize>,
        likelihoods: Option<&[f32]>,
        graded: bool,
        scratch: &mut &'s mut [u32],
    ) -> Result<&'s [f32]> {
        ensure(evaluation.values.len() == self.constraints, Error::BadShape)?;
        let scores = scratch.carve(self.arcs.len())?;
        scores.fill(0.0);
        let mut rest = &mut **scratch;
        let (onward, reached) = (rest.carve(self.states)?, rest.carve(self.states)?);
        let mut filter = Filter { lattice: self, scores, onward, reached, is_open: true };
        filter.round(&|arc| likelihoods.map_or(0.0, |all| score_at(all, arc).into()), 0.0, 0.0)?;

        match evaluation.theory.floor() {
            Some(floor) => {
                let (slack, scale) = if graded { (f64::MAX, 1.0) } else { (0.0, 0.0) };
                filter.weigh(&|constraint| evaluation.value(constraint).larger(floor), slack, scale)
            }
            None if evaluation.theory == Theory::Ot => filter.rank(&|constraint| {
                let within = match evaluation.ties {
                    Ties::ByIndex => -(constraint as isize),
                    Ties::Pool | Ties::Open => isize::from(first == Some(constraint)),
                };
                (evaluation.value(constraint), within)
            }),
            None => filter.weigh_exponentially(evaluation, graded),
        }?;
        Ok(scores)
    }

    /// Adds `times` the marks of `arc` to `marks`.
    fn add_marks(&self, arc: u32, times: f32, marks: &mut [f32]) {
        self.each_mark(arc as usize, |constraint, mark| {
            if let Some(sum) = marks.get_mut(constraint) {
                *sum += times * mark;
            }
        });
    }

    /// Looks for an optimal path whose marks differ from those of `observed`, and returns whether one exists.
    /// Writes its marks minus those of `observed` to `excess`.
    fn other_optimum(
        &self,
        evaluation: &Evaluation<'_>,
        first: Option<usize>,
        observed: &[u32],
        excess: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<bool> {
        let scores = self.optima(evaluation, first, None, false, &mut scratch)?;
        let is_in = |&(index, _): &(usize, _)| score_at(scores, index) == 0.0;
        let chosen = scratch.carve::<u32>(self.states)?;
        chosen.fill(u32::MAX);
        for (index, arc) in self.backward().filter(is_in) {
            set(chosen, arc.from as usize, index as u32);
        }
        // Adds the marks of the chosen arc from `state`, and returns the state that it enters.
        let step = |state: u32, times: f32, excess: &mut [f32]| {
            let arc = *chosen.get(state as usize)?;
            let to = self.arcs.get(arc as usize)?.to;
            self.add_marks(arc, times, excess);
            Some(to)
        };
        self.marks(observed, excess);
        // Real marks that were added in another order may differ in their last bits.
        let rounding = 1e-6 * excess.iter().fold(0.0, |most, mark| mark.abs().larger(most));
        let differs = |excess: &[f32]| excess.iter().any(|mark| mark.abs() > rounding.min(0.5));
        excess.iter_mut().for_each(|mark| *mark = -*mark);
        let mut state = 0;
        while let Some(next) = step(state, 1.0, excess) {
            state = next;
        }

        // The chosen path is one optimum. Every other differs from it by detours, each of which
        // leaves by an arc that was not chosen.
        let detours = self.arcs.iter().enumerate().filter(is_in);
        for (index, arc) in
            detours.filter(|&(index, arc)| chosen.get(arc.from as usize) != Some(&(index as u32)))
        {
            if differs(excess) {
                break;
            }
            self.add_marks(index as u32, 1.0, excess);
            let (mut direct, mut detour) = (arc.from, arc.to);
            while direct != detour {
                let (state, times) =
                    if direct < detour { (&mut direct, -1.0) } else { (&mut detour, 1.0) };
                *state = step(*state, times, excess).ok_or(Error::NoMatch)?;
            }
        }
        Ok(differs(excess))
    }
}

impl Example for Lattice<'_> {
    #[inline]
    fn listed_features(&self, part: usize) -> Option<(&[u16], f32)> {
        self.marked(part).map(|(constraints, mark)| (constraints, -mark))
    }

    /// The end of the run of arcs that leave the same state as arc `first`.
    fn alternatives(&self, first: usize) -> usize {
        let arcs = self.arcs.get(first..).unwrap_or_default();
        let state = arcs.first().map(|arc| arc.from);
        first.saturating_add(arcs.iter().take_while(|arc| Some(arc.from) == state).count())
    }

    fn winner(
        &self,
        evaluation: &Evaluation<'_>,
        likelihoods: Option<&[f32]>,
        random: Option<&mut Random>,
        output: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let graded = random.is_some() && evaluation.theory.is_maxent();
        let scores = self.optima(evaluation, None, likelihoods, graded, &mut scratch)?;
        match random {
            Some(random) => self.sample(scores, random, output, scratch),
            None => self.best_path(scores, output, scratch),
        }
    }

    fn shares(
        &self,
        evaluation: &Evaluation<'_>,
        shares: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let graded = evaluation.theory.is_maxent();
        let scores = self.optima(evaluation, None, None, graded, &mut scratch)?;
        self.marginals(scores, shares, scratch).map(drop)
    }

    fn rival(
        &self,
        evaluation: &Evaluation<'_>,
        observed: &[u32],
        marks: &mut [f32],
        scratch: &mut [u32],
    ) -> Result<bool> {
        let mut found = self.other_optimum(evaluation, None, observed, marks, scratch)?;
        // A rival that wins under some order of a stratum wins with one of its members on top.
        let values = evaluation.values;
        let has_peers = |value: f32| values.iter().filter(|&&other| other == value).count() > 1;
        let is_open = evaluation.theory == Theory::Ot && evaluation.ties == Ties::Open;
        for (first, &value) in values.iter().enumerate().filter(|_| is_open) {
            found = found
                || has_peers(value)
                    && self.other_optimum(evaluation, Some(first), observed, marks, scratch)?
                    && evaluation.may_lose(marks.iter().map(|excess| -excess));
        }
        observed.iter().for_each(|&arc| self.add_marks(arc, 1.0, marks));
        Ok(found)
    }
}
