//! One word of an attempt: its lattice, with what was heard laid beside its arcs.

use super::{Accent, Mass, Said, Slot};
use crate::Result;
use crate::generate::Edits;
use crate::memory::{Assured, at};
use crate::number::Real;
use crate::structure::lattice::{Arc, Lattice};
use crate::structure::{Cost, Example, Shape, Structure};
use core::ops::Range;

/// However sure a listener is, any arc has this likelihood beside theirs.
const DOUBT: f32 = 1e-6;

/// The arcs among which a path chooses at one phone, or for one insertion.
#[derive(Clone)]
pub(super) struct Site<'a> {
    arcs: &'a [Arc],
    /// Their indices.
    pub parts: Range<usize>,
    /// The phone, or 0 in a gap.
    pub input: u16,
    /// How many phones lie before the end of the site.
    pub position: usize,
    /// Whether it is for a further insertion in one gap, or for the edge of the word.
    pub is_further: bool,
}

/// The sites of a word's lattice, in order.
pub(super) fn sites<'a>(lattice: &Lattice<'a>) -> impl Iterator<Item = Site<'a>> + use<'a> {
    let (mut rest, mut start, mut position, mut is_in_gap) = (lattice.arcs(), 0, 0, false);
    core::iter::from_fn(move || {
        let ([input, _], mut next_layer) = (Edits::segments(rest.first()?.label), u32::MAX);
        let is_in_layer = |arc: &&Arc| {
            next_layer = next_layer.min(arc.to);
            arc.from < next_layer
        };
        let arcs = rest.split_off(..rest.iter().take_while(is_in_layer).count())?;
        let is_further = core::mem::replace(&mut is_in_gap, input == 0) && input == 0;
        (start, position) = (start + arcs.len(), position + usize::from(input != 0));
        Some(Site { arcs, parts: start - arcs.len()..start, input, position, is_further })
    })
}

impl Site<'_> {
    /// The sound of each arc, with its number in `numbers`, which has one for each arc of the word.
    #[inline]
    pub fn with(&self, numbers: &[f32]) -> impl Iterator<Item = (u16, f32)> + Clone {
        let sounds = self.arcs.iter().map(|arc| Edits::segments(arc.label)[1]);
        sounds.zip(numbers.get(self.parts.clone()).assured().iter().copied())
    }

    /// The sum of `shares` over the arcs that yield `sound`.
    #[inline]
    pub fn chance(&self, sound: u16, shares: &[f32]) -> f32 {
        self.with(shares).map(|(own, share)| if own == sound { share } else { 0.0 }).sum()
    }

    /// The sum of `shares` over the arcs that are errors.
    #[inline]
    pub fn error(&self, shares: &[f32]) -> f32 {
        self.with(shares).map(|(sound, share)| if sound == self.input { 0.0 } else { share }).sum()
    }

    /// The sound of the likeliest arc that is an error.
    pub fn likeliest_error(&self, shares: &[f32]) -> Mass {
        let errors = self.with(shares).filter(|&(sound, _)| sound != self.input);
        Mass::heaviest(errors.map(|(sound, mass)| Mass { sound: sound.into(), mass }))
    }

    pub fn allows(&self, sound: u16) -> bool {
        self.arcs.iter().any(|arc| Edits::segments(arc.label)[1] == sound)
    }

    /// Divides what was said here among the sounds that the arcs yield. `unnamed` takes all others.
    pub fn divide(&self, said: &Said, unnamed: u16) -> Division {
        let mut division = Division::default();
        let scale = if self.input == 0 { 1.0 / said.inserted.larger(1.0) } else { 1.0 };
        let (own, others, untold): (_, &[Mass], _) = match self.input {
            0 if self.is_further || said.inserted < 0.0 => {
                return Division { open: 1.0, ..division };
            }
            0 => ([(0, 1.0 - scale * said.inserted), (0, 0.0)], &said.insertions, 0.0),
            input => ([(input, said.kept), (0, said.dropped)], &said.instead, said.untold),
        };
        let others = others.iter().map(|other| (other.sound as u16, scale * other.mass));
        let mut rest = 1.0 - untold;
        for (place, (sound, mass)) in division.heard.iter_mut().zip(own.into_iter().chain(others)) {
            if mass > 0.0 && sound != unnamed && self.allows(sound) {
                (*place, rest) = (Mass { sound: sound.into(), mass }, rest - mass);
            }
        }
        match self.allows(unnamed) {
            true => division.heard[8] = Mass { sound: unnamed.into(), mass: rest.larger(0.0) },
            false => division.open = rest.larger(0.0),
        }
        match self.arcs.iter().any(|arc| Edits::is_edit(arc.label)) {
            true => division.untold = untold,
            false => division.open += untold,
        }
        division
    }
}

/// What was said at a site, in the terms of its arcs.
#[derive(Clone, Copy, Default)]
pub(super) struct Division {
    /// The chances of sounds that some arc yields.
    pub heard: [Mass; 9],
    /// The chance of an error that may be any.
    pub untold: f32,
    /// The chance of something that no arc stands for, or that nobody told. It teaches nothing.
    pub open: f32,
}

impl Accent<'_> {
    /// Writes for each arc of a word's lattice the log likelihood that turns the probabilities
    /// `shares` into the posteriors of `slots`, as [`Hearing::words`](super::Hearing::words) gives
    /// them. Without `shares`, it is the logarithm of the posterior.
    pub fn weigh(
        &self,
        lattice: &Lattice<'_>,
        slots: &[Slot],
        shares: Option<&[f32]>,
        likelihoods: &mut [f32],
    ) {
        let unnamed = self.unnamed();
        for site in sites(lattice) {
            let Division { mut heard, untold, open } =
                site.divide(&at(slots, site.position).said, unnamed);
            let over = |mass: f32, share: f32| mass / share.larger(1e-20);
            let untold = shares.map_or(untold, |shares| over(untold, site.error(shares)));
            for Mass { sound, mass } in heard.iter_mut().filter(|heard| heard.mass > 0.0) {
                *mass =
                    shares.map_or(*mass, |shares| over(*mass, site.chance(*sound as u16, shares)));
            }
            let [usual, usual_error] = [open + DOUBT, open + DOUBT + untold];
            let unheard_error = Real::ln(usual_error);
            for (arc, likelihood) in site.arcs.iter().zip(likelihoods.get_mut(site.parts).assured())
            {
                let sound = u32::from(Edits::segments(arc.label)[1]);
                let own: f32 = heard
                    .iter()
                    .map(|heard| if heard.sound == sound { heard.mass } else { 0.0 })
                    .sum();
                *likelihood = match Edits::is_edit(arc.label) {
                    true if own == 0.0 => unheard_error,
                    true => Real::ln(own + usual_error),
                    false => Real::ln(own + usual),
                };
            }
        }
    }
}

/// A word's lattice as a recogniser hears it: each arc has its score times a gain, plus an offset.
pub(super) struct Overheard<'a> {
    pub lattice: Lattice<'a>,
    pub gain: f32,
    pub offsets: &'a [f32],
}

impl Structure for Overheard<'_> {
    fn shape(&self) -> Shape {
        Structure::<f32>::shape(&self.lattice)
    }

    fn features(&self, part: usize, visit: &mut dyn FnMut(usize, f32)) {
        self.lattice.each_mark(part, |constraint, mark| visit(constraint, -self.gain * mark));
    }

    fn score(&self, weights: &[f32], scores: &mut [f32]) {
        self.lattice.score(weights, scores);
        scores
            .iter_mut()
            .zip(self.offsets)
            .for_each(|(score, offset)| *score = self.gain * *score + offset);
    }

    fn check(&self, output: &[u32]) -> Result<()> {
        Structure::<f32>::check(&self.lattice, output)
    }

    fn costs(&self, gold: &[u32], cost: Cost<'_>, costs: &mut [f32]) -> Result<()> {
        self.lattice.costs(gold, cost, costs)
    }

    fn best(&self, scores: &[f32], output: &mut [u32], scratch: &mut [u32]) -> Result<usize> {
        self.lattice.best(scores, output, scratch)
    }

    fn expect(&self, scores: &[f32], amounts: &mut [f32], scratch: &mut [u32]) -> Result<f32> {
        self.lattice.expect(scores, amounts, scratch)
    }
}

impl Example for Overheard<'_> {
    fn listed_features(&self, part: usize) -> Option<(&[u16], f32)> {
        self.lattice.listed_features(part).map(|(indices, value)| (indices, self.gain * value))
    }

    fn alternatives(&self, first: usize) -> usize {
        self.lattice.alternatives(first)
    }
}
