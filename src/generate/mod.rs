//! GEN: the candidates of an input, as a lattice.
//!
//! [`Syllables`] and [`Edits`] are [`Generator`]s: machines that read an input step by step. Their
//! runs unfold into a [`Lattice`], which grammars and learners take as they take a tableau.
//! [`Rules`] say which edits there are, [`Heard`] holds what a listener made of an utterance, and
//! a [`Coach`] answers an app's questions about a word.

mod coach;
mod edits;
mod heard;
mod recover;
mod rules;
pub mod speech;
mod spelling;
mod syllables;
mod unfold;

pub use coach::{Coach, Diagnosis};
pub use edits::Edits;
pub use heard::{Heard, Hearing};
pub use recover::{recover, recover_scratch_words};
pub use rules::{RULES, Rules};
pub use spelling::{MOST_SEGMENTS, Word};
pub use syllables::{Role, Syllables};

use crate::Result;
use crate::structure::Shape;
use crate::structure::lattice::Lattice;

/// One choice that a generator can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// What it does. This becomes the label of an arc.
    pub label: u32,
    /// The generator's state after it.
    pub to: u32,
}

/// Upper bounds on a lattice that is yet to be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Its shape, from which grammars and learners size their scratch space.
    pub shape: Shape,
    /// The words of memory that building it needs.
    pub words: usize,
}

/// A machine whose runs are the candidates of one input.
///
/// It starts in state 0 and makes one move at each step. At the last step a state has one move if
/// a candidate may end in it, and otherwise none.
pub trait Generator {
    /// How many constraints there are.
    fn constraints(&self) -> usize;

    /// How many steps there are.
    fn steps(&self) -> usize;

    /// The most states that it can be in after any one step.
    fn states(&self) -> usize;

    /// The most moves that a state has at `step`. A step with none is passed over.
    fn choices(&self, step: usize) -> usize;

    /// Calls `visit` with each move from `state`.
    fn moves(&self, step: usize, state: u32, visit: &mut dyn FnMut(Move));

    /// Adds the marks that a move earns to `marks`.
    fn mark(&self, step: usize, made: Move, marks: &mut [u8]);

    /// What a listener hears of the move with this label.
    fn sounds(&self, label: u32) -> impl Iterator<Item = u16>;

    /// Bounds what [`Generator::lattice`] builds.
    fn size(&self) -> Size {
        unfold::size(self, 1)
    }

    /// Bounds what [`Generator::listen`] builds for heard forms of this many sounds in all.
    fn listening_size(&self, sounds: usize) -> Size {
        // A place after each sound, one before them all, and one for anything else.
        unfold::size(self, sounds.saturating_add(2))
    }

    /// Builds the lattice of all candidates at the front of `memory`, and leaves the rest.
    fn lattice<'m>(&self, memory: &mut &'m mut [u32]) -> Result<Lattice<'m>> {
        Ok(unfold::unfold(self, &Heard::nothing(), memory)?.lattice)
    }

    /// Builds a lattice of the same candidates, with the likelihood of each given what was heard.
    ///
    /// If no candidate sounds like the likeliest of the forms, the speech was none of them, and
    /// the result is [`Error::NoMatch`](crate::Error::NoMatch).
    fn listen<'m>(&self, heard: &Heard<'_>, memory: &mut &'m mut [u32]) -> Result<Hearing<'m>> {
        heard.weigh(unfold::unfold(self, heard, memory)?)
    }
}
