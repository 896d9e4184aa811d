//! GEN: the candidates of an input, as a lattice.
//!
//! [`Syllables`] and [`Edits`] are [`Generator`]s: finite-state machines that read an input step by
//! step. Their runs are the paths of a [`Lattice`], which grammars and learners take as they take a
//! tableau. [`Rules`] say which edits there are, and [`Heard`] holds the forms that were heard.

mod doubles;
mod edits;
mod heard;
mod patterns;
mod prosody;
mod recover;
mod rules;
pub mod speech;
mod spelling;
mod syllables;
mod unfold;

pub use doubles::{Double, Half};
pub use edits::Edits;
pub use heard::{ConditionedLattice, Heard};
pub use prosody::{Constituent, FootPlace, Footing};
pub use recover::{recover, recover_scratch_words};
pub use rules::{RULES, Rules};
pub use spelling::{MOST_SEGMENTS, Word};
pub use syllables::{Role, Syllables};

use crate::Result;
use crate::structure::Shape;
use crate::structure::lattice::Lattice;

/// A constraint that marks some of the choices at a step.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Condition {
    /// The constraint.
    pub constraint: u16,
    /// Which choices it marks, in the generator's own encoding. For [`Edits`], a set of output segments.
    pub choices: u16,
}

/// The violation marks of a lattice under construction: one constraint index per mark, in arc order. `len`
/// keeps counting once the buffer is full, so that a dry run measures the size.
#[derive(Debug, Default)]
pub struct Marked<'a> {
    room: &'a mut [u16],
    len: usize,
    /// Whether each mark of the latest arc counts as -1.
    are_credits: bool,
}

impl Marked<'_> {
    /// Adds a mark if `condition` holds, without a branch on it.
    #[inline(always)]
    pub fn add_if(&mut self, constraint: u16, condition: bool) {
        if let Some(slot) = self.room.get_mut(self.len) {
            *slot = constraint;
        }
        self.len = self.len.wrapping_add(condition.into());
    }
}

/// Upper bounds on the size of a lattice that has one state after each step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Room {
    /// An upper bound on the number of arcs.
    pub arcs: usize,
    /// An upper bound on the number of violation marks, summed over all arcs.
    pub marks: usize,
    /// An upper bound on the number of choices at any one step.
    pub choices: usize,
    /// An upper bound on the number of [`Condition`]s at any one step.
    pub conditions: usize,
}

/// The size of a lattice that is yet to be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Its shape, from which grammars and learners size their scratch space.
    pub shape: Shape,
    /// How many states it has.
    pub states: usize,
    /// The words of memory that building it needs.
    pub words: usize,
    /// The words of memory that the finished lattice occupies. The rest of `words` can be reused as scratch.
    pub kept_words: usize,
}

/// A machine whose runs are the candidates of one input.
///
/// It starts in state 0 and makes one choice at each step. At the last step a state allows one
/// choice if a candidate may end in it, and otherwise none.
pub trait Generator {
    /// How many constraints there are.
    fn constraints(&self) -> usize;

    /// How many steps there are.
    fn steps(&self) -> usize;

    /// An upper bound on the number of distinct states after any one step.
    fn states(&self) -> usize;

    /// Tight upper bounds on the size of its lattice, if known. They save the pass that counts the arcs.
    fn room(&self) -> Option<Room> {
        None
    }

    /// Calls `visit` with each choice at `step`, at least once. A choice becomes the label of an
    /// arc, and a step with none is passed over.
    fn choices(&self, step: usize, visit: &mut dyn FnMut(u32));

    /// The state after a choice, if `state` allows it.
    fn after(&self, step: usize, state: u32, choice: u32) -> Option<u32>;

    /// Calls `visit` with each constraint whose context matches at `step`. They are found once, and
    /// passed to [`Generator::marks`] for every arc of the step.
    fn conditions(&self, _step: usize, _visit: &mut dyn FnMut(Condition)) {}

    /// Adds the marks that a choice earns on its way from the first of `states` to the second.
    fn marks(
        &self,
        step: usize,
        choice: u32,
        states: [u32; 2],
        conditions: &[Condition],
        marked: &mut Marked<'_>,
    );

    /// An upper bound on one choice's marks from constraints that [`Generator::conditions`] does not list.
    fn most_other_marks(&self) -> usize;

    /// The output sounds of a choice.
    fn sounds(&self, choice: u32) -> impl Iterator<Item = u16>;

    /// The size of what [`Generator::lattice`] builds.
    fn size(&self) -> Size {
        unfold::size(self, &Heard::nothing())
    }

    /// The size of what [`Generator::listen`] builds.
    fn listening_size(&self, heard: &Heard<'_>) -> Size {
        unfold::size(self, heard)
    }

    /// Builds the lattice of all candidates at the front of `memory`, and leaves the rest.
    fn lattice<'m>(&self, memory: &mut &'m mut [u32]) -> Result<Lattice<'m>> {
        Ok(unfold::unfold(self, &Heard::nothing(), memory)?.lattice)
    }

    /// Builds the lattice of all candidates, with each one's log likelihood from `heard`. A candidate that
    /// matches no form in `heard` is ruled out.
    ///
    /// Fails with [`Error::NoMatch`](crate::Error::NoMatch) if no candidate matches the likeliest form.
    fn listen<'m>(
        &self,
        heard: &Heard<'_>,
        memory: &mut &'m mut [u32],
    ) -> Result<ConditionedLattice<'m>> {
        heard.attach_likelihoods(&unfold::unfold(self, heard, memory)?, memory)
    }
}
