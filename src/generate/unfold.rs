//! From a generator to its lattice, a layer of states for each step.
//!
//! A state of the lattice is a state of the generator together with a place in the trie of the
//! heard forms. The trie is deterministic and has a sink for all else, so the paths stay the same,
//! but each final arc now tells which form, if any, its paths sound like.

use super::{Generator, Heard, Move, Size};
use crate::error::ensure;
use crate::memory::{self, Carve, row_mut, words_for};
use crate::structure::lattice::{Arc, Lattice};
use crate::{Error, Result};

/// A lattice whose final arcs know what their paths sound like.
pub(super) struct Refined<'m> {
    pub lattice: Lattice<'m>,
    /// The place in the trie of each final arc. These are the last arcs.
    endings: &'m [u32],
    /// Room for a number for each arc, unless nothing was heard.
    pub per_arc: &'m mut [f32],
}

impl Refined<'_> {
    /// Gives each final arc the number for its place in the trie, and the other arcs 0.
    pub fn fill(&mut self, number: impl Fn(u32) -> f32) {
        self.per_arc.fill(0.0);
        for (slot, &place) in self.per_arc.iter_mut().rev().zip(self.endings.iter().rev()) {
            *slot = number(place);
        }
    }

    /// Adds up the numbers of the final arcs whose places are `chosen`.
    pub fn total(&self, chosen: impl Fn(u32) -> bool) -> f32 {
        let finals = self.per_arc.iter().rev().zip(self.endings.iter().rev());
        finals.filter(|&(_, &place)| chosen(place)).fold(0.0, |sum, (number, _)| sum + number)
    }
}

/// Bounds the lattice for a trie with this many places.
pub(super) fn size<G: Generator + ?Sized>(generator: &G, places: usize) -> Size {
    let widest = generator.states().saturating_mul(places);
    let (mut width, mut states, mut arcs, mut longest) = (1usize, 1usize, 0usize, 0);
    for choices in (0..generator.steps()).map(|step| generator.choices(step)) {
        if choices > 0 {
            let moves = width.saturating_mul(choices);
            (states, arcs) = (states.saturating_add(width), arcs.saturating_add(moves));
            (width, longest) = (moves.min(widest), longest + 1);
        }
    }
    let constraints = generator.constraints();
    let words = memory::total([
        words_for::<Arc>(arcs),
        words_for::<u8>(arcs.saturating_mul(constraints)),
        width,
        if places > 1 { arcs } else { 0 },
        words_for::<u64>(width.saturating_mul(2)),
    ]);
    Size { shape: Lattice::shape_for(constraints, states, arcs, longest), words }
}

/// The states after one step, in order. Each is a place in the trie, then a generator's state.
struct Layer<'s> {
    keys: &'s mut [u64],
    len: usize,
}

impl Layer<'_> {
    fn keys(&self) -> &[u64] {
        self.keys.get(..self.len).unwrap_or_default()
    }

    fn rank(&self, key: u64) -> usize {
        self.keys().partition_point(|&other| other < key)
    }

    /// Adds `key` if it is new, and tells whether there was room.
    fn add(&mut self, key: u64) -> bool {
        let rank = self.rank(key);
        if self.keys().get(rank) == Some(&key) {
            return true;
        }
        let Some(moved) = self.keys.get_mut(rank..self.len + 1) else { return false };
        moved.iter_mut().fold(key, |key, slot| core::mem::replace(slot, key));
        self.len += 1;
        true
    }
}

/// An arc, with the step that makes it and the place in the trie that it leaves.
struct Found {
    step: usize,
    made: Move,
    arc: Arc,
    place: u32,
}

/// Finds the arcs in order.
fn explore<G: Generator + ?Sized>(
    generator: &G,
    heard: &Heard<'_>,
    mut scratch: &mut [u32],
    visit: &mut dyn FnMut(Found),
) -> Result<()> {
    let room = scratch.len().saturating_sub(1) / 4;
    let mut layer = Layer { keys: scratch.carve(room)?, len: 0 };
    let mut next = Layer { keys: scratch.carve(room)?, len: 0 };
    let key = |place: u32, state: u32| u64::from(place) << 32 | u64::from(state);
    let mut fits = layer.add(key(heard.root(), 0));
    let mut first = 0u32;
    for step in (0..generator.steps()).filter(|&step| generator.choices(step) > 0) {
        let is_last = step + 1 == generator.steps();
        let each_move = |visit: &mut dyn FnMut(u32, u32, Move, u64)| {
            for (index, &state) in layer.keys().iter().enumerate() {
                let place = (state >> 32) as u32;
                generator.moves(step, state as u32, &mut |made| {
                    let after = heard.after(place, generator.sounds(made.label));
                    visit(index as u32, place, made, if is_last { 0 } else { key(after, made.to) });
                });
            }
        };
        next.len = 0;
        each_move(&mut |_, _, _, key| fits &= next.add(key));
        ensure(fits, Error::ShortScratch)?;
        ensure(next.len > 0, Error::NoMatch)?;
        let following = first.saturating_add(layer.len as u32);
        ensure(following < 1 << 30, Error::TooLarge)?;
        each_move(&mut |index, place, made, key| {
            let to = following.wrapping_add(next.rank(key) as u32);
            visit(Found {
                step,
                made,
                place,
                arc: Arc { from: first + index, to, label: made.label },
            });
        });
        first = following;
        core::mem::swap(&mut layer, &mut next);
    }
    Ok(())
}

/// Counts the arcs, takes just the memory for them, and writes them.
pub(super) fn unfold<'m, G: Generator + ?Sized>(
    generator: &G,
    heard: &Heard<'_>,
    memory: &mut &'m mut [u32],
) -> Result<Refined<'m>> {
    let (width, last) = (generator.constraints(), generator.steps().wrapping_sub(1));
    let (mut count, mut finals) = (0usize, 0usize);
    explore(generator, heard, memory, &mut |found| {
        count = count.saturating_add(1);
        finals += usize::from(found.step == last);
    })?;
    let (arcs, endings) = (memory.carve::<Arc>(count)?, memory.carve::<u32>(finals)?);
    let marks = memory.carve::<u8>(count.saturating_mul(width))?;
    let per_arc = memory.carve(if heard.is_empty() { 0 } else { count })?;
    marks.fill(0);
    let (mut slots, mut places) = (arcs.iter_mut().enumerate(), endings.iter_mut());
    explore(generator, heard, memory, &mut |found| {
        if let Some((index, slot)) = slots.next() {
            *slot = found.arc;
            generator.mark(found.step, found.made, row_mut(marks, width, index));
        }
        if found.step == last
            && let Some(place) = places.next()
        {
            *place = heard.after(found.place, generator.sounds(found.made.label));
        }
    })?;
    Ok(Refined { lattice: Lattice::new(width, arcs, &*marks)?, endings, per_arc })
}
