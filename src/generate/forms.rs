//! The pronunciations of a word. A form's chance is the sum over all the paths that sound like it.
//!
//! Every question is answered by aligning one form with the word's lattice, in a table with a row
//! for each state and a column for each beginning of the form. So the memory is known before any
//! form is.

use super::Edits;
use crate::error::ensure;
use crate::grammar::{Grammar, Theory};
use crate::memory::{self, Assured, Carve, at, row, row_mut, set, words_for};
use crate::number::Real;
use crate::structure::lattice::{Arc, Lattice};
use crate::structure::{Example, Shape};
use crate::{Error, Result};

const IMPOSSIBLE: f32 = f32::NEG_INFINITY;

/// What is heard of an arc, if anything.
fn sound(arc: &Arc) -> Option<u16> {
    Some(Edits::segments(arc.label)[1]).filter(|&output| output != 0)
}

/// What is heard of a path.
pub(super) fn sounds(lattice: &Lattice<'_>, path: &[u32]) -> impl Iterator<Item = u16> {
    path.iter().filter_map(|&arc| sound(lattice.arcs().get(arc as usize)?))
}

/// The logarithm of the sum of two exponentials.
fn log_add(a: f32, b: f32) -> f32 {
    let (high, low) = if a > b { (a, b) } else { (b, a) };
    if low == IMPOSSIBLE { high } else { high + Real::ln(1.0 + Real::exp(low - high)) }
}

/// Divides each arc's amount by that of all the arcs from its state, and takes the logarithm.
pub(super) fn to_conditional_logs(lattice: &Lattice<'_>, mut amounts: &mut [f32]) {
    // `chunk_by` would bring a panic with it.
    let mut arcs = lattice.arcs();
    while let Some(first) = arcs.first() {
        let leaving = arcs.iter().take_while(|arc| arc.from == first.from).count();
        arcs = arcs.get(leaving..).assured();
        let amounts = amounts.split_off_mut(..leaving).assured();
        let total: f32 = amounts.iter().sum();
        for amount in amounts {
            *amount = if *amount > 0.0 { Real::ln(*amount / total) } else { IMPOSSIBLE };
        }
    }
}

/// A lattice with a score for each arc.
#[derive(Clone, Copy)]
pub(super) struct Scored<'a> {
    pub lattice: Lattice<'a>,
    pub scores: &'a [f32],
}

/// For each state and each beginning of a form, the score of getting there having said just that.
struct Table<'s> {
    cells: &'s mut [f32],
    width: usize,
}

impl<'s> Table<'s> {
    fn carve(
        lattice: &Lattice<'_>,
        form: &[u16],
        fill: f32,
        scratch: &mut &'s mut [u32],
    ) -> Result<Self> {
        let width = form.len() + 1;
        let cells = scratch.carve(lattice.states().saturating_mul(width))?;
        cells.fill(fill);
        Ok(Self { cells, width })
    }

    fn get(&self, state: u32, said: usize) -> f32 {
        row(self.cells, self.width, state as usize).get(said).copied().assured()
    }

    fn change(&mut self, state: u32, said: usize, change: impl FnOnce(f32) -> f32) {
        if let Some(cell) = row_mut(self.cells, self.width, state as usize).get_mut(said) {
            *cell = change(*cell);
        }
    }

    fn whole(&self) -> f32 {
        self.cells.last().copied().assured()
    }
}

/// How much of `form` has been said before and after `arc`, in each way that the arc can fit in.
fn fits(arc: &Arc, form: &[u16]) -> impl Iterator<Item = (usize, usize)> {
    let sound = sound(arc);
    (0..=form.len()).filter_map(move |said| match sound {
        Some(_) => (form.get(said).copied() == sound).then_some((said, said + 1)),
        None => Some((said, said)),
    })
}

impl<'a> Scored<'a> {
    /// The words of scratch for a table, if forms have at most `longest` segments.
    pub const fn table_words(states: usize, longest: usize) -> usize {
        states.saturating_mul(longest.saturating_add(1))
    }

    /// The words of scratch that [`Scored::by_harmony`] needs beside its result.
    pub const fn scoring_words(constraints: usize, states: usize) -> usize {
        memory::total([constraints, constraints, words_for::<f64>(states)])
    }

    /// Scores each arc by the harmony that it loses beside the best way onward. A ranking takes
    /// part as weights that grow steeply with rank.
    pub fn by_harmony(
        lattice: Lattice<'a>,
        grammar: &Grammar<'_>,
        memory: &mut &'a mut [u32],
    ) -> Result<Self> {
        let scores = memory.carve::<f32>(lattice.arcs().len())?;
        let (values, mut scratch) = (grammar.values(), &mut **memory);
        let (weights, present) =
            (scratch.carve::<f32>(values.len())?, scratch.carve::<f32>(values.len())?);
        present.fill(f32::INFINITY);
        for arc in 0..scores.len() {
            lattice
                .each_mark(arc, |constraint, _| set(present, constraint, at(values, constraint)));
        }
        let present = memory::retain(present, f32::is_finite);
        let step = Real::ln(32f32).min(120.0 / present.len() as f32);
        for (weight, &value) in weights.iter_mut().zip(values) {
            *weight = match grammar.theory().floor() {
                Some(floor) => value.larger(floor),
                None if grammar.theory() == Theory::Ot => {
                    let below = present.iter().filter(|&&other| other < value).count();
                    Real::exp(step * below as f32 - 60.0)
                }
                None => Real::exp(value.min(80.0)),
            };
        }

        let onward = scratch.carve::<f64>(lattice.states())?;
        onward.fill(f64::NEG_INFINITY);
        set(onward, lattice.states() - 1, 0.0);
        let by = |index: usize, arc: &Arc, onward: &[f64]| {
            let mut harmony = at(onward, arc.to as usize);
            lattice.each_mark(index, |constraint, mark| {
                harmony -= f64::from(at(weights, constraint) * mark);
            });
            harmony
        };
        for (index, arc) in lattice.arcs().iter().enumerate().rev() {
            let harmony = by(index, arc, onward);
            let best = onward.get_mut(arc.from as usize).ok_or(Error::BadIndex)?;
            *best = best.larger(harmony);
        }
        for (index, (arc, score)) in lattice.arcs().iter().zip(&mut *scores).enumerate() {
            *score = (by(index, arc, onward) - at(onward, arc.from as usize)) as f32;
        }
        Ok(Self { lattice, scores })
    }

    fn arcs(&self) -> impl DoubleEndedIterator<Item = (usize, (&'a Arc, &'a f32))> {
        self.lattice.arcs().iter().zip(self.scores).enumerate()
    }

    fn align<'s>(
        &self,
        form: &[u16],
        join: fn(f32, f32) -> f32,
        scratch: &mut &'s mut [u32],
    ) -> Result<Table<'s>> {
        let mut table = Table::carve(&self.lattice, form, IMPOSSIBLE, scratch)?;
        table.change(0, 0, |_| 0.0);
        for (_, (arc, score)) in self.arcs() {
            for (before, after) in fits(arc, form) {
                let by = table.get(arc.from, before) + score;
                table.change(arc.to, after, |other| join(other, by));
            }
        }
        Ok(table)
    }

    /// The logarithm of the summed exponentials of the paths that sound like `form`.
    pub fn mass(&self, form: &[u16], mut scratch: &mut [u32]) -> Result<f32> {
        Ok(self.align(form, log_add, &mut scratch)?.whole())
    }

    /// Adds to the amount of each arc its part in `share`, which the paths that sound like `form`
    /// divide by their scores. It takes two tables.
    pub fn spread(
        &self,
        form: &[u16],
        share: f32,
        amounts: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let masses = self.align(form, log_add, &mut scratch)?;
        let mut shares = Table::carve(&self.lattice, form, 0.0, &mut scratch)?;
        shares.change(self.lattice.states() as u32 - 1, form.len(), |_| share);
        for ((_, (arc, score)), amount) in self.arcs().rev().zip(amounts.iter_mut().rev()) {
            for (before, after) in fits(arc, form) {
                if shares.get(arc.to, after) > 0.0 {
                    let part = masses.get(arc.from, before) + score - masses.get(arc.to, after);
                    let part = shares.get(arc.to, after) * Real::exp(part);
                    shares.change(arc.from, before, |other| other + part);
                    *amount += part;
                }
            }
        }
        Ok(())
    }

    /// The best path that sounds like `form`, at the end of `path`.
    pub fn parse<'p>(
        &self,
        form: &[u16],
        path: &'p mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<&'p [u32]> {
        let table = self.align(form, f32::larger, &mut scratch)?;
        ensure(table.whole() > IMPOSSIBLE, Error::NoMatch)?;
        let (mut state, mut said, mut first) =
            (self.lattice.states() as u32 - 1, form.len(), path.len());
        for (index, (arc, score)) in self.arcs().rev() {
            if arc.to == state
                && let Some((before, _)) = fits(arc, form).find(|&(_, after)| after == said)
                && table.get(arc.from, before) + score == table.get(state, said)
            {
                (state, said, first) = (arc.from, before, first.wrapping_sub(1));
                *path.get_mut(first).ok_or(Error::ShortBuffer)? = index as u32;
            }
        }
        path.get(first..).ok_or(Error::ShortBuffer)
    }

    /// What is heard of the best way onward from `state`. The scores must be by harmony.
    fn onward(&self, mut state: u32) -> impl Iterator<Item = u16> {
        self.arcs().filter_map(move |(_, (arc, &score))| {
            (arc.from == state && score == 0.0).then(|| state = arc.to).and_then(|()| sound(arc))
        })
    }
}

/// A form that has been found.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Form {
    len: u32,
    /// No new form that branches off from this one scores higher.
    promise: f32,
    /// A probability or a likelihood.
    pub number: f32,
}

/// A list of distinct forms.
pub(super) struct Forms<'s> {
    forms: &'s mut [Form],
    pub count: usize,
    /// A row of `longest` for each form.
    segments: &'s mut [u16],
    longest: usize,
}

/// Where a path first says something that no form in a list does: how much of a form it had said,
/// and its arc. Without an arc, it ends there.
type Branch = (usize, Option<Arc>);

impl<'s> Forms<'s> {
    pub const fn words(room: usize, longest: usize) -> usize {
        memory::total([words_for::<Form>(room), words_for::<u16>(room.saturating_mul(longest))])
    }

    pub fn carve(room: usize, longest: usize, scratch: &mut &'s mut [u32]) -> Result<Self> {
        let (forms, segments) =
            (scratch.carve(room)?, scratch.carve(room.saturating_mul(longest))?);
        Ok(Self { forms, count: 0, segments, longest })
    }

    pub fn is_full(&self) -> bool {
        self.count == self.forms.len()
    }

    pub fn number(&self, index: usize) -> f32 {
        self.forms.get(index).map(|form| form.number).assured()
    }

    pub fn set_number(&mut self, index: usize, number: f32) {
        self.forms.get_mut(index).map(|form| form.number = number).assured();
    }

    pub fn segments(&self, index: usize) -> &[u16] {
        let len = self.forms.get(index).map(|form| form.len as usize).assured();
        row(self.segments, self.longest, index).get(..len).assured()
    }

    pub fn find<S: Iterator<Item = u16>>(&self, sounds: impl Fn() -> S) -> Option<usize> {
        (0..self.count).find(|&index| self.segments(index).iter().copied().eq(sounds()))
    }

    /// Adds a form that is not in the list.
    pub fn add(&mut self, sounds: impl Iterator<Item = u16>, number: f32) -> Result<()> {
        let form = self.forms.get_mut(self.count).ok_or(Error::Full)?;
        let slots = row_mut(self.segments, self.longest, self.count).iter_mut();
        let len = slots.zip(sounds).map(|(slot, sound)| *slot = sound).count() as u32;
        *form = Form { len, promise: f32::INFINITY, number };
        self.count += 1;
        Ok(())
    }

    /// The best path that begins like form `index`, and sounds like none in the list.
    fn best_branch(
        &self,
        index: usize,
        scored: &Scored<'_>,
        mut scratch: &mut [u32],
    ) -> Result<(f32, Branch)> {
        let form = self.segments(index);
        let table = scored.align(form, f32::larger, &mut scratch)?;
        let end = Arc { from: scored.lattice.states() as u32 - 1, ..Arc::default() };
        let heard = scored.arcs().filter(|(_, (arc, _))| sound(arc).is_some());
        let mut best = (IMPOSSIBLE, (0, None));
        for (arc, score) in heard.map(|(_, step)| step).chain([(&end, &0.0)]) {
            for said in 0..=form.len() {
                let score = table.get(arc.from, said) + score;
                let is_known = |other: usize| {
                    let rest = self.segments(other).strip_prefix(form.get(..said).assured());
                    rest.is_some_and(|rest| rest.first().copied() == sound(arc))
                };
                if score > best.0 && !(0..self.count).any(is_known) {
                    best = (score, (said, sound(arc).map(|_| *arc)));
                }
            }
        }
        Ok(best)
    }

    /// The best path that sounds like no form in the list, and the form that it branches off from.
    pub fn next(
        &mut self,
        scored: &Scored<'_>,
        scratch: &mut [u32],
    ) -> Result<Option<(usize, Branch)>> {
        let mut best = None;
        let mut highest = IMPOSSIBLE;
        for index in 0..self.count {
            if self.forms.get(index).is_some_and(|form| form.promise > highest) {
                let (score, branch) = self.best_branch(index, scored, scratch)?;
                self.forms.get_mut(index).map(|form| form.promise = score).assured();
                if score > highest {
                    (highest, best) = (score, Some((index, branch)));
                }
            }
        }
        Ok(best)
    }

    /// Adds forms in the order of their best paths, until the list is full or there is no other.
    pub fn fill(&mut self, scored: &Scored<'_>, mut scratch: &mut [u32]) -> Result<()> {
        let beginning = scratch.carve(self.longest)?;
        while !self.is_full()
            && let Some((index, (said, arc))) = self.next(scored, scratch)?
        {
            memory::copy(self.segments(index), beginning);
            let rest =
                arc.iter().flat_map(|arc| sound(arc).into_iter().chain(scored.onward(arc.to)));
            self.add(beginning.iter().copied().take(said).chain(rest), 0.0)?;
        }
        Ok(())
    }
}

/// The shape of `lattice`.
pub(super) fn shape(lattice: &impl Example) -> Shape {
    lattice.shape()
}
