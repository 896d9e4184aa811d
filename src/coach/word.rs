//! The link between an aligned word and its lattice of edits: each phone's posterior becomes a
//! likelihood on each arc.

use super::{Accent, PhonePosterior, Slot, SoundMass};
use crate::Result;
use crate::generate::Edits;
use crate::memory::{Assured, at};
use crate::number::Real;
use crate::structure::lattice::{Arc, Lattice};
use crate::structure::{Cost, Example, Shape, Structure};
use core::ops::Range;

/// A floor on the likelihood of any arc, so that no path is impossible.
const DOUBT: f32 = 1e-6;

/// The alternative arcs at one point of a lattice: the ways to say one phone, or one possible insertion.
#[derive(Clone)]
pub(super) struct Site<'a> {
    arcs: &'a [Arc],
    /// The indices of `arcs` in the lattice.
    pub parts: Range<usize>,
    /// The phone, or 0 in a gap.
    pub input: u16,
    /// The site's slot index: the phone's position counted from 1, or in a gap that of the phone before.
    pub position: usize,
    /// Whether this is a second or later insertion site in the same gap.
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
    /// Pairs the output sound of each arc here with its entry in `numbers`, which is indexed by arc.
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
    pub fn likeliest_error(&self, shares: &[f32]) -> SoundMass {
        let errors = self.with(shares).filter(|&(sound, _)| sound != self.input);
        SoundMass::heaviest(errors.map(|(sound, mass)| SoundMass { sound: sound.into(), mass }))
    }

    pub fn allows(&self, sound: u16) -> bool {
        self.arcs.iter().any(|arc| Edits::segments(arc.label)[1] == sound)
    }

    /// Projects the posterior `said` onto the sounds that the arcs here yield. Any other sound's mass
    /// goes to the catch-all `unnamed`, if an arc yields that.
    pub fn project(&self, said: &PhonePosterior, unnamed: u16) -> SitePosterior {
        let mut posterior = SitePosterior::default();
        let scale = if self.input == 0 { 1.0 / said.inserted.larger(1.0) } else { 1.0 };
        let (own, others, untold): (_, &[SoundMass], _) = match self.input {
            0 if self.is_further || said.inserted < 0.0 => {
                return SitePosterior { open: 1.0, ..posterior };
            }
            0 => ([(0, 1.0 - scale * said.inserted), (0, 0.0)], &said.insertions, 0.0),
            input => ([(input, said.kept), (0, said.dropped)], &said.instead, said.untold),
        };
        let others = others.iter().map(|other| (other.sound as u16, scale * other.mass));
        let mut rest = 1.0 - untold;
        for (place, (sound, mass)) in posterior.heard.iter_mut().zip(own.into_iter().chain(others))
        {
            if mass > 0.0 && sound != unnamed && self.allows(sound) {
                (*place, rest) = (SoundMass { sound: sound.into(), mass }, rest - mass);
            }
        }
        match self.allows(unnamed) {
            true => {
                posterior.heard[8] = SoundMass { sound: unnamed.into(), mass: rest.larger(0.0) }
            }
            false => posterior.open = rest.larger(0.0),
        }
        match self.arcs.iter().any(|arc| Edits::is_edit(arc.label)) {
            true => posterior.untold = untold,
            false => posterior.open += untold,
        }
        posterior
    }
}

/// A posterior over the arcs of one site.
#[derive(Clone, Copy, Default)]
pub(super) struct SitePosterior {
    /// The chances of sounds that some arc yields.
    pub heard: [SoundMass; 9],
    /// The probability of an error of unknown kind, which any error arc may explain.
    pub untold: f32,
    /// The probability of an outcome that is unknown or has no arc. It is spread over all arcs, so it
    /// moves no weight.
    pub open: f32,
}

impl Accent<'_> {
    /// Writes ln(posterior / `shares`) for each arc of a word's lattice: the log likelihood that turns
    /// the prior arc probabilities `shares` into the posteriors of `slots`. Without `shares`, it writes
    /// ln posterior. `slots` is one item of [`Alignment::words`](super::Alignment::words).
    pub fn arc_likelihoods(
        &self,
        lattice: &Lattice<'_>,
        slots: &[Slot],
        shares: Option<&[f32]>,
        likelihoods: &mut [f32],
    ) {
        let unnamed = self.unnamed();
        for site in sites(lattice) {
            let SitePosterior { mut heard, untold, open } =
                site.project(&at(slots, site.position).said, unnamed);
            let over = |mass: f32, share: f32| mass / share.larger(1e-20);
            let untold = shares.map_or(untold, |shares| over(untold, site.error(shares)));
            for SoundMass { sound, mass } in heard.iter_mut().filter(|heard| heard.mass > 0.0) {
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

/// A word's lattice as a model of the recogniser's output: each arc scores `gain` × its score + its
/// offset.
pub(super) struct RecogniserLattice<'a> {
    pub lattice: Lattice<'a>,
    pub gain: f32,
    pub offsets: &'a [f32],
}

impl Structure for RecogniserLattice<'_> {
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

impl Example for RecogniserLattice<'_> {
    fn listed_features(&self, part: usize) -> Option<(&[u16], f32)> {
        self.lattice.listed_features(part).map(|(indices, value)| (indices, self.gain * value))
    }

    fn alternatives(&self, first: usize) -> usize {
        self.lattice.alternatives(first)
    }
}
