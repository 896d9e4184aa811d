//! What a listener made of an utterance: one form, or several with a likelihood each.

use super::unfold::Unfolded;
use crate::error::ensure;
use crate::memory::{Carve, words_for};
use crate::number::Real;
use crate::structure::Evidence;
use crate::structure::lattice::Lattice;
use crate::{Error, Result};

/// The place of everything that is not the beginning of a heard form.
const ELSEWHERE: u32 = u32::MAX;

/// A place in the trie: the beginning of some form.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Place {
    sound: u32,
    child: u32,
    sibling: u32,
    /// That of the form which ends here, or NaN if none does.
    likelihood: f32,
}

impl Place {
    const fn new(sound: u16) -> Self {
        Self { sound: sound as u32, child: ELSEWHERE, sibling: ELSEWHERE, likelihood: f32::NAN }
    }
}

/// The forms that an utterance may have been, as a trie in lent memory.
#[derive(Debug)]
pub struct Heard<'a> {
    places: &'a mut [Place],
    len: usize,
    highest: f32,
}

/// A lattice, with the evidence about its paths.
#[derive(Clone, Copy, Debug)]
pub struct Hearing<'a> {
    /// All the candidates.
    pub lattice: Lattice<'a>,
    /// A likelihood for each arc, for a learner to observe.
    pub evidence: Evidence<'a>,
}

impl<'a> Heard<'a> {
    /// The words of memory for forms of this many sounds in all.
    pub const fn words(sounds: usize) -> usize {
        words_for::<Place>(sounds.saturating_add(1))
    }

    /// Takes room for forms of this many sounds in all from the front of `memory`.
    pub fn carve(sounds: usize, memory: &mut &'a mut [u32]) -> Result<Self> {
        let places = memory.carve(sounds.saturating_add(1))?;
        places.fill(Place::new(0));
        Ok(Self { places, len: 1, highest: f32::NEG_INFINITY })
    }

    pub(super) fn nothing() -> Self {
        Self { places: &mut [], len: 0, highest: f32::NEG_INFINITY }
    }

    /// Adds a form with the logarithm of P(audio | form), at any offset. A form that is added twice
    /// keeps the higher one.
    pub fn add(&mut self, form: &[u16], likelihood: f32) -> Result<()> {
        ensure(likelihood < f32::INFINITY, Error::NotFinite)?;
        let end = self.insert(form)?;
        let end = self.places.get_mut(end as usize).ok_or(Error::Full)?;
        end.likelihood = likelihood.larger(end.likelihood);
        self.add_other(likelihood)
    }

    /// Adds the likelihood of speech that is no candidate: silence, noise or another word.
    pub fn add_other(&mut self, likelihood: f32) -> Result<()> {
        ensure(likelihood < f32::INFINITY, Error::NotFinite)?;
        self.highest = self.highest.larger(likelihood);
        Ok(())
    }

    /// Makes `form` a place, and returns it.
    fn insert(&mut self, form: &[u16]) -> Result<u32> {
        form.iter().try_fold(0, |parent, &sound| {
            let known = self.after(parent, [sound].into_iter());
            if known != ELSEWHERE {
                return Ok(known);
            }
            let (earlier, later) = self.places.split_at_mut_checked(self.len).ok_or(Error::Full)?;
            let new = later.first_mut().ok_or(Error::Full)?;
            let parent = earlier.get_mut(parent as usize).ok_or(Error::Full)?;
            let sibling = core::mem::replace(&mut parent.child, self.len as u32);
            *new = Place { sibling, ..Place::new(sound) };
            self.len += 1;
            Ok(parent.child)
        })
    }

    /// How many places the trie has.
    pub(super) const fn places(&self) -> usize {
        self.len
    }

    pub(super) const fn root(&self) -> u32 {
        if self.len == 0 { ELSEWHERE } else { 0 }
    }

    /// Where `sounds` lead from `place`.
    pub(super) fn after(&self, place: u32, sounds: impl Iterator<Item = u16>) -> u32 {
        let at = |place: u32| self.places.get(place as usize);
        sounds.fold(place, |parent, sound| {
            let mut child = at(parent).map_or(ELSEWHERE, |parent| parent.child);
            while let Some(other) = at(child).filter(|child| child.sound != sound.into()) {
                child = other.sibling;
            }
            child
        })
    }

    /// The likelihood of the form that ends at `place`, if one does.
    pub(super) fn likelihood(&self, place: u32) -> Option<f32> {
        Some(self.places.get(place as usize)?.likelihood).filter(|likelihood| !likelihood.is_nan())
    }

    /// Puts the likelihoods on the final arcs, less the highest so that they cost no precision.
    pub(super) fn weigh<'m>(
        &self,
        Unfolded { lattice, endings }: &Unfolded<'m>,
        memory: &mut &'m mut [u32],
    ) -> Result<Hearing<'m>> {
        let matches = endings.iter().any(|&place| self.likelihood(place) == Some(self.highest));
        ensure(matches && self.highest.is_finite(), Error::NoMatch)?;
        let likelihoods = memory.carve(lattice.arcs().len())?;
        likelihoods.fill(0.0);
        for (slot, &place) in likelihoods.iter_mut().rev().zip(endings.iter().rev()) {
            *slot = self.likelihood(place).unwrap_or(f32::NEG_INFINITY) - self.highest;
        }
        Ok(Hearing { lattice: *lattice, evidence: Evidence::Likelihoods(likelihoods) })
    }
}
