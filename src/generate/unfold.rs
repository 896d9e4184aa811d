//! From a generator to its lattice, a layer of states for each step.
//!
//! The lattice is the product of the generator and the trie of the heard forms: a state is a pair
//! (trie node, generator state). The trie is deterministic and has a sink, so the product has the
//! same paths as the generator, and each final arc tells which heard form, if any, its paths spell.

use super::{Condition, Generator, Heard, Marked, Room, Size};
use crate::error::ensure;
use crate::memory::{self, Assured, Carve, words_for};
use crate::structure::lattice::{Arc, CREDIT, Lattice};
use crate::{Error, Result};

/// The stack words with which a size query counts the arcs exactly. If the lattice is too wide for
/// them, the query gives an upper bound instead.
const WALKING_WORDS: usize = if cfg!(target_os = "none") { 512 } else { 8192 };

/// A lattice, with the trie node that each of its final arcs reaches.
pub(super) struct Unfolded<'m> {
    pub lattice: Lattice<'m>,
    /// The trie node that each final arc reaches, in order. Final arcs come last among the arcs.
    pub endings: &'m [u32],
}

/// How large a lattice is.
#[derive(Clone, Copy, Default)]
struct Counts {
    states: usize,
    arcs: usize,
    finals: usize,
    marks: usize,
    longest: usize,
    /// The maxima over all steps of the number of states (`widest`), of choices and of conditions.
    widest: usize,
    choices: usize,
    conditions: usize,
}

impl Counts {
    /// The bounds from [`Generator::room`], if it has any. They hold only if `heard` is empty.
    fn promised<G: Generator + ?Sized>(generator: &G, heard: &Heard<'_>) -> Option<Self> {
        let Room { arcs, marks, choices, conditions } =
            generator.room().filter(|_| heard.nodes() == 0)?;
        let (longest, finals) = (generator.steps(), choices);
        let states = longest.saturating_add(1);
        Some(Self { states, arcs, finals, marks, longest, widest: 1, choices, conditions })
    }

    fn walking_words(&self) -> usize {
        memory::total([
            words_for::<u64>(self.widest).saturating_mul(2),
            self.choices,
            self.conditions,
        ])
    }

    fn size(&self, constraints: usize, has_likelihoods: bool) -> Size {
        // Until the arcs are counted, the walk divides its words evenly among its four lists.
        let counting =
            words_for::<u64>(self.widest).max(self.choices).max(self.conditions).saturating_mul(4);
        let lattice = memory::total([
            words_for::<Arc>(self.arcs),
            self.arcs,
            self.finals,
            words_for::<u16>(self.marks),
        ]);
        let kept_words = lattice.saturating_add(if has_likelihoods { self.arcs } else { 0 });
        let words = lattice.saturating_add(self.walking_words()).max(counting).max(kept_words);
        let shape = Lattice::shape_for(constraints, self.states, self.arcs, self.longest);
        Size { shape, states: self.states, words, kept_words }
    }
}

/// A list in lent memory, which remembers if it ever had too little room.
struct List<'s, T> {
    room: &'s mut [T],
    len: usize,
    overflowed: bool,
}

impl<'s, T: Copy> List<'s, T> {
    fn new(room: &'s mut [T]) -> Self {
        Self { room, len: 0, overflowed: false }
    }

    fn items(&self) -> &[T] {
        self.room.get(..self.len).assured()
    }

    fn finish(self) -> Result<&'s [T]> {
        self.room.get(..self.len).filter(|_| !self.overflowed).ok_or(Error::Corrupt)
    }

    fn insert(&mut self, at: usize, item: T) {
        let Some(moved) = self.room.get_mut(at..self.len + 1) else {
            self.overflowed = true;
            return;
        };
        moved.iter_mut().fold(item, |item, slot| core::mem::replace(slot, item));
        self.len += 1;
    }

    fn push(&mut self, item: T) {
        match self.room.get_mut(self.len) {
            Some(slot) => (*slot, self.len) = (item, self.len + 1),
            None => self.overflowed = true,
        }
    }
}

/// A sorted set of the states after one step, each as `trie node << 32 | generator state`.
impl List<'_, u64> {
    fn rank(&self, key: u64) -> usize {
        self.items().partition_point(|&other| other < key)
    }

    fn add(&mut self, key: u64) {
        let rank = self.rank(key);
        if self.items().get(rank) != Some(&key) {
            self.insert(rank, key);
        }
    }
}

/// The working lists of a breadth-first pass over the lattice, one step at a time.
struct Walk<'s> {
    layer: List<'s, u64>,
    next: List<'s, u64>,
    choices: List<'s, u32>,
    conditions: List<'s, Condition>,
}

impl<'s> Walk<'s> {
    /// A walk with room for these counts, or else with a quarter of `scratch` for each list.
    fn carve(counts: Option<&Counts>, scratch: &mut &'s mut [u32]) -> Result<Self> {
        let quarter = scratch.len() / 4;
        let [states, choices, conditions] = match counts {
            Some(counts) => [counts.widest, counts.choices, counts.conditions],
            None => [quarter.saturating_sub(1) / 2, quarter, quarter],
        };
        Ok(Self {
            layer: List::new(scratch.carve(states)?),
            next: List::new(scratch.carve(states)?),
            choices: List::new(scratch.carve(choices)?),
            conditions: List::new(scratch.carve(conditions)?),
        })
    }

    fn run<G: Generator + ?Sized>(
        mut self,
        generator: &G,
        heard: &Heard<'_>,
        arrays: &mut Arrays<'_>,
    ) -> Result<Counts> {
        let Self { layer, next, choices, conditions } = &mut self;
        let key = |node: u32, state: u32| u64::from(node) << 32 | u64::from(state);
        let mut counts = Counts { states: 1, widest: 1, ..Counts::default() };
        layer.add(key(heard.root(), 0));
        for step in 0..generator.steps() {
            (next.len, choices.len, conditions.len) = (0, 0, 0);
            generator.choices(step, &mut |label| {
                if !choices.items().contains(&label) {
                    choices.push(label);
                }
            });
            if choices.len == 0 && !choices.overflowed {
                continue;
            }
            generator.conditions(step, &mut |condition| conditions.push(condition));
            let is_last = step + 1 == generator.steps();
            // Visits each arc of this step: the index of its source in `layer`, its label, the
            // generator's states before and after, and the trie node after.
            let each_move = |visit: &mut dyn FnMut(u32, u32, [u32; 2], u32)| {
                for (index, &state) in (0..).zip(layer.items()) {
                    for &label in choices.items() {
                        if let Some(to) = generator.after(step, state as u32, label) {
                            let node = heard.after((state >> 32) as u32, generator.sounds(label));
                            visit(index, label, [state as u32, to], node);
                        }
                    }
                }
            };
            let target = |to, node| if is_last { 0 } else { key(node, to) };
            each_move(&mut |_, _, [_, to], node| next.add(target(to, node)));
            let overflowed = [layer.overflowed, next.overflowed, choices.overflowed];
            ensure(!overflowed.contains(&true) && !conditions.overflowed, Error::ShortScratch)?;
            ensure(next.len > 0, Error::NoMatch)?;
            ensure(counts.states.max(counts.arcs).max(counts.marks) < 1 << 28, Error::TooLarge)?;

            let (first, following) = ((counts.states - layer.len) as u32, counts.states as u32);
            each_move(&mut |index, label, states @ [_, to], node| {
                generator.marks(step, label, states, conditions.items(), &mut arrays.marked);
                let to = following.wrapping_add(next.rank(target(to, node)) as u32);
                arrays.add(Arc { from: first + index, to, label }, is_last.then_some(node));
                counts.arcs = counts.arcs.saturating_add(1);
                counts.finals += usize::from(is_last);
            });
            counts.marks = arrays.marked.len;
            counts.states += next.len;
            counts.longest += 1;
            counts.widest = counts.widest.max(next.len);
            counts.choices = counts.choices.max(choices.len);
            counts.conditions = counts.conditions.max(conditions.len);
            core::mem::swap(layer, next);
        }
        Ok(counts)
    }
}

/// Upper bounds on a lattice's size, computed without enumerating its states.
fn bound<G: Generator + ?Sized>(generator: &G, heard: &Heard<'_>) -> Counts {
    let widest = generator.states().saturating_mul(heard.nodes() + 1);
    let (mut counts, mut width) = (Counts { states: 1, widest, ..Counts::default() }, 1usize);
    for step in 0..generator.steps() {
        let (mut choices, mut conditions) = (0usize, 0usize);
        generator.choices(step, &mut |_| choices += 1);
        generator.conditions(step, &mut |_| conditions += 1);
        if choices > 0 {
            counts.finals = width.saturating_mul(choices);
            let marks = conditions.saturating_add(generator.most_other_marks());
            counts.marks = counts.marks.saturating_add(counts.finals.saturating_mul(marks));
            counts.states = counts.states.saturating_add(width);
            counts.arcs = counts.arcs.saturating_add(counts.finals);
            counts.longest += 1;
            counts.choices = counts.choices.max(choices);
            counts.conditions = counts.conditions.max(conditions);
            width = counts.finals.min(widest);
        }
    }
    counts
}

/// The size of what [`unfold`] builds, with a likelihood for each arc if anything was heard.
pub(super) fn size<G: Generator + ?Sized>(generator: &G, heard: &Heard<'_>) -> Size {
    let counts =
        Counts::promised(generator, heard).unwrap_or_else(|| count_on_stack(generator, heard));
    counts.size(generator.constraints(), heard.nodes() > 0)
}

#[inline(never)]
fn count_on_stack<G: Generator + ?Sized>(generator: &G, heard: &Heard<'_>) -> Counts {
    count(generator, heard, &mut [0; WALKING_WORDS]).unwrap_or_else(|_| bound(generator, heard))
}

fn count<G: Generator + ?Sized>(
    generator: &G,
    heard: &Heard<'_>,
    mut scratch: &mut [u32],
) -> Result<Counts> {
    let mut nowhere = Arrays::carve(&Counts::default(), &mut scratch)?;
    Walk::carve(None, &mut scratch)?.run(generator, heard, &mut nowhere)
}

/// The arrays of a lattice, as they fill.
struct Arrays<'m> {
    arcs: List<'m, Arc>,
    ends: List<'m, u32>,
    endings: List<'m, u32>,
    marked: Marked<'m>,
}

impl<'m> Arrays<'m> {
    fn carve(counts: &Counts, memory: &mut &'m mut [u32]) -> Result<Self> {
        Ok(Self {
            arcs: List::new(memory.carve(counts.arcs)?),
            ends: List::new(memory.carve(counts.arcs)?),
            endings: List::new(memory.carve(counts.finals)?),
            marked: Marked { room: memory.carve(counts.marks)?, ..Marked::default() },
        })
    }

    /// Adds an arc whose marks are already in `marked`. `ending` is the trie node of a final arc.
    #[inline(always)]
    fn add(&mut self, arc: Arc, ending: Option<u32>) {
        self.arcs.push(arc);
        let credit = if core::mem::take(&mut self.marked.are_credits) { CREDIT } else { 0 };
        self.ends.push(self.marked.len as u32 | credit);
        ending.into_iter().for_each(|node| self.endings.push(node));
    }
}

/// Builds the lattice of `generator` × `heard` at the front of `memory`, after sizing its arrays.
pub(super) fn unfold<'m, G: Generator + ?Sized>(
    generator: &G,
    heard: &Heard<'_>,
    memory: &mut &'m mut [u32],
) -> Result<Unfolded<'m>> {
    let counts =
        Counts::promised(generator, heard).map_or_else(|| count(generator, heard, memory), Ok)?;
    let mut arrays = Arrays::carve(&counts, memory)?;
    Walk::carve(Some(&counts), &mut &mut **memory)?.run(generator, heard, &mut arrays)?;
    let Arrays { arcs, ends, endings, marked: Marked { room, len, .. } } = arrays;
    let marked = room.get(..len).ok_or(Error::Corrupt)?;
    let lattice = Lattice::sparse(generator.constraints(), arcs.finish()?, ends.finish()?, marked)?;
    Ok(Unfolded { lattice, endings: endings.finish()? })
}
