//! The forms that an utterance may have been, each with its log likelihood, stored as a trie.

use super::unfold::Unfolded;
use crate::error::ensure;
use crate::memory::{Carve, words_for};
use crate::number::Real;
use crate::structure::Evidence;
use crate::structure::lattice::Lattice;
use crate::{Error, Result};

/// The trie's sink state, for every string that is no prefix of a heard form.
const SINK: u32 = u32::MAX;

/// A node of the trie: a prefix of some form. Children are a linked list, by `child` and `sibling`.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Node {
    sound: u32,
    child: u32,
    sibling: u32,
    /// The log likelihood of the form that ends here, or NaN if none does.
    likelihood: f32,
}

impl Node {
    const fn new(sound: u16) -> Self {
        Self { sound: sound as u32, child: SINK, sibling: SINK, likelihood: f32::NAN }
    }
}

/// The forms that an utterance may have been, as a trie in lent memory.
#[derive(Debug)]
pub struct Heard<'a> {
    nodes: &'a mut [Node],
    len: usize,
    highest: f32,
}

/// A lattice whose states are split so that each final arc tells which heard form its paths spell.
#[derive(Clone, Copy, Debug)]
pub struct ConditionedLattice<'a> {
    /// The lattice of all candidates, whether or not they match a heard form.
    pub lattice: Lattice<'a>,
    /// A log likelihood for each arc, for a learner to observe.
    pub evidence: Evidence<'a>,
}

impl<'a> Heard<'a> {
    /// The words of memory for a trie whose forms have a total length of `sounds`.
    pub const fn words(sounds: usize) -> usize {
        words_for::<Node>(sounds.saturating_add(1))
    }

    /// Makes an empty trie at the front of `memory`, for forms with a total length of `sounds`.
    pub fn carve(sounds: usize, memory: &mut &'a mut [u32]) -> Result<Self> {
        let nodes = memory.carve(sounds.saturating_add(1))?;
        nodes.fill(Node::new(0));
        Ok(Self { nodes, len: 1, highest: f32::NEG_INFINITY })
    }

    pub(super) fn nothing() -> Self {
        Self { nodes: &mut [], len: 0, highest: f32::NEG_INFINITY }
    }

    /// Adds `form` with `likelihood` = ln P(audio | form), up to a constant shared by all forms. A form that
    /// is added twice keeps the higher likelihood.
    pub fn add(&mut self, form: &[u16], likelihood: f32) -> Result<()> {
        ensure(likelihood < f32::INFINITY, Error::NotFinite)?;
        let end = self.insert(form)?;
        let end = self.nodes.get_mut(end as usize).ok_or(Error::Full)?;
        end.likelihood = likelihood.larger(end.likelihood);
        self.add_other(likelihood)
    }

    /// Adds the likelihood of speech that is no candidate: silence, noise or another word.
    pub fn add_other(&mut self, likelihood: f32) -> Result<()> {
        ensure(likelihood < f32::INFINITY, Error::NotFinite)?;
        self.highest = self.highest.larger(likelihood);
        Ok(())
    }

    /// Inserts `form` into the trie, and returns the index of the node where it ends.
    fn insert(&mut self, form: &[u16]) -> Result<u32> {
        form.iter().try_fold(0, |parent, &sound| {
            let known = self.after(parent, [sound].into_iter());
            if known != SINK {
                return Ok(known);
            }
            let (earlier, later) = self.nodes.split_at_mut_checked(self.len).ok_or(Error::Full)?;
            let new = later.first_mut().ok_or(Error::Full)?;
            let parent = earlier.get_mut(parent as usize).ok_or(Error::Full)?;
            let sibling = core::mem::replace(&mut parent.child, self.len as u32);
            *new = Node { sibling, ..Node::new(sound) };
            self.len += 1;
            Ok(parent.child)
        })
    }

    /// How many nodes the trie has.
    pub(super) const fn nodes(&self) -> usize {
        self.len
    }

    pub(super) const fn root(&self) -> u32 {
        if self.len == 0 { SINK } else { 0 }
    }

    /// The trie node reached from `node` by following `sounds`, or `SINK` if there is none.
    pub(super) fn after(&self, node: u32, sounds: impl Iterator<Item = u16>) -> u32 {
        let at = |node: u32| self.nodes.get(node as usize);
        sounds.fold(node, |parent, sound| {
            let mut child = at(parent).map_or(SINK, |parent| parent.child);
            while let Some(other) = at(child).filter(|child| child.sound != sound.into()) {
                child = other.sibling;
            }
            child
        })
    }

    /// The likelihood of the form that ends at `node`, if one does.
    pub(super) fn likelihood(&self, node: u32) -> Option<f32> {
        Some(self.nodes.get(node as usize)?.likelihood).filter(|likelihood| !likelihood.is_nan())
    }

    /// Gives each final arc the log likelihood of its form. The highest is subtracted from all, to
    /// keep their precision.
    pub(super) fn attach_likelihoods<'m>(
        &self,
        Unfolded { lattice, endings }: &Unfolded<'m>,
        memory: &mut &'m mut [u32],
    ) -> Result<ConditionedLattice<'m>> {
        let matches = endings.iter().any(|&node| self.likelihood(node) == Some(self.highest));
        ensure(matches && self.highest.is_finite(), Error::NoMatch)?;
        let likelihoods = memory.carve(lattice.arcs().len())?;
        likelihoods.fill(0.0);
        for (slot, &node) in likelihoods.iter_mut().rev().zip(endings.iter().rev()) {
            *slot = self.likelihood(node).unwrap_or(f32::NEG_INFINITY) - self.highest;
        }
        Ok(ConditionedLattice { lattice: *lattice, evidence: Evidence::Likelihoods(likelihoods) })
    }
}
