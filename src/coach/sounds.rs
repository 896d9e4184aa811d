//! How a person does with each sound, over typical words that have it.

use super::fitted::{CONCENTRATION, WEAK_SOUND};
use super::forecast::{forecast, within_evidence};
use super::word::sites;
use super::{Accent, Person, SoundMass};
use crate::error::ensure;
use crate::generate::{Edits, Generator};
use crate::memory::{self, Carve, at, set};
use crate::names::Names;
use crate::number::Real;
use crate::{Error, Grammar, Result};

/// The z-score of a two-sided 90% interval.
const DEVIATIONS: f32 = 1.645;

/// Where in a word an error occurs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Position {
    /// In no position much more than in the others.
    #[default]
    Anywhere = 0,
    /// At the start of a word.
    Initial = 1,
    /// Inside a word.
    Medial = 2,
    /// At the end of a word.
    Final = 3,
}

/// How a person does with one sound.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sound {
    /// The sound, which [`Accent::name`] names.
    pub sound: u16,
    /// The probability that the person mispronounces the sound.
    pub expected: f32,
    /// The lower bound of a 90% interval for `expected`, or 0 if the learner keeps no variances.
    pub low: f32,
    /// The upper bound of a 90% interval for `expected`, or 1 if the learner keeps no variances.
    pub high: f32,
    /// The chance that the population says it wrong.
    pub population: f32,
    /// The person's likeliest substitute for the sound, or 0 if most of their errors are deletions.
    pub instead: u16,
    /// The probability that the person says `instead` for the sound.
    pub instead_chance: f32,
    /// The position in the word where the person's errors in this sound are concentrated.
    pub position: Position,
    /// Whether the person has attempted the sound, as inferred from changes in its constraints' weights.
    pub is_attempted: bool,
    /// Whether the person's own attempts show that they often mispronounce the sound.
    pub is_weak: bool,
}

impl Sound {
    /// A sort key, highest first: weak sounds, then other attempted sounds, then the rest. Within each
    /// group, the sound with the highest probability of an error leads.
    pub fn urgency(&self) -> f32 {
        f32::from(u8::from(self.is_weak) + u8::from(self.is_attempted)) + self.expected
    }
}

/// Sums over the places where a sound occurs.
#[derive(Default)]
struct Sums {
    /// The sound's occurrences, and (`errors`) its expected errors, by position: initial, medial, final.
    places: [f32; 3],
    errors: [f32; 3],
    population: f32,
    /// The person's expected errors, without the cap that [`within_evidence`] applies.
    unbounded: f32,
    /// The maximum and the minimum of [`Accent::own_errors`] over the places.
    fallen: [f32; 2],
    instead: [SoundMass; 16],
}

impl Sums {
    fn position(&self) -> Position {
        let (places, errors): (f32, f32) = (self.places.iter().sum(), self.errors.iter().sum());
        let positions = [Position::Initial, Position::Medial, Position::Final];
        let mut most = (Position::Anywhere, CONCENTRATION);
        for ((position, here), wrong) in positions.into_iter().zip(self.places).zip(self.errors) {
            let ratio = (wrong / here) / ((errors - wrong) / (places - here));
            most = if ratio > most.1 && here < places { (position, ratio) } else { most };
        }
        most.0
    }
}

impl Accent<'_> {
    /// The accent's sounds: its segments, without stress or tone variants and without the catch-all `?`.
    pub fn sounds(&self) -> impl Iterator<Item = u16> + '_ {
        let unnamed = self.unnamed();
        (1..self.rules.segments() as u16)
            .filter(move |&sound| sound != unnamed && self.rules.plain(sound) == sound)
    }

    /// Calls `visit` with the typical words of `sound`, or else with that sound alone.
    fn each_sample(&self, sound: u16, visit: &mut dyn FnMut(&[u16]) -> Result<()>) -> Result<()> {
        match self.profile().sample(sound) {
            [] => visit(&[sound]),
            sample => self.each_entry(sample, &mut |entry| visit(entry.segments)),
        }
    }

    /// The words of scratch that [`Accent::sound`] needs for any sound.
    pub fn sound_scratch_words(&self) -> Result<usize> {
        let mut most = 0;
        for sound in self.sounds() {
            self.each_sample(sound, &mut |word| {
                let size = Edits::new(&self.rules, word).relative().size();
                let arrays = size.shape.parts.saturating_mul(3);
                let using =
                    memory::total([size.kept_words, arrays, Grammar::scratch_words(size.shape)]);
                most = using.max(size.words).max(most);
                Ok(())
            })?;
        }
        Ok(most.saturating_add(self.rules.constraints().saturating_mul(2)))
    }

    /// How `person` does with one of [`Accent::sounds`].
    pub fn sound(&self, person: &dyn Person, sound: u16, mut scratch: &mut [u32]) -> Result<Sound> {
        ensure((1..self.rules.names().count()).contains(&sound.into()), Error::BadIndex)?;
        let (constraints, unnamed) = (self.rules.constraints(), self.unnamed());
        let grammar = person.grammar(scratch.carve(constraints)?)?;
        let population = Grammar::trusted(grammar.theory(), person.start(), grammar.noise());
        // `slopes` is the gradient of the expected errors in the weights. The delta method turns it into
        // an interval.
        let (slopes, mut sums) = (scratch.carve::<f32>(constraints)?, Sums::default());
        slopes.fill(0.0);
        self.each_sample(sound, &mut |word| {
            let mut scratch = &mut *scratch;
            let lattice = Edits::new(&self.rules, word).relative().lattice(&mut scratch)?;
            let parts = lattice.arcs().len();
            let (scores, own, usual) =
                (scratch.carve(parts)?, scratch.carve(parts)?, scratch.carve(parts)?);
            forecast(&grammar, &lattice, [scores, own], scratch)?;
            forecast(&population, &lattice, [scores, usual], scratch)?;
            for site in sites(&lattice).filter(|site| site.input == sound) {
                let place =
                    if site.position == word.len() { 2 } else { usize::from(site.position > 1) };
                let error = site.error(own);
                sums.places[place.min(2)] += 1.0;
                let chances = [&*own, &*usual].map(|shares| site.forecast(shares, unnamed));
                let fallen = self.own_errors(
                    word,
                    site.position.saturating_sub(1),
                    grammar.values(),
                    person.start(),
                );
                sums.errors[place.min(2)] += within_evidence(chances, || fallen);
                (sums.unbounded, sums.population) =
                    (sums.unbounded + chances[0], sums.population + chances[1]);
                // If no constraint names just this sound, use the person's error probability minus the
                // population's.
                let fallen = fallen.unwrap_or(chances[0] - chances[1]);
                sums.fallen = [sums.fallen[0].larger(fallen), sums.fallen[1].smaller(fallen)];
                for (arc, (output, share)) in site.parts.clone().zip(site.with(own)) {
                    if output != sound {
                        SoundMass::add(&mut sums.instead, output, share);
                    }
                    let pull = share * (f32::from(output != sound) - error);
                    lattice.each_mark(arc, |index, mark| {
                        set(slopes, index, at(slopes, index) - pull * mark)
                    });
                }
            }
            Ok(())
        })?;

        let places = sums.places.iter().sum::<f32>().larger(1.0);
        let expected = sums.errors.iter().sum::<f32>() / places;
        let terms = slopes
            .iter()
            .enumerate()
            .map(|(index, slope)| Some(slope * slope * person.variance(index)?));
        let (low, high) = terms.sum::<Option<f32>>().map_or((0.0, 1.0), |variance| {
            let deviation =
                libm::sqrtf(variance) / places / (expected * (1.0 - expected)).larger(1e-6);
            let odds = Real::exp((DEVIATIONS * deviation).smaller(20.0));
            let end = |odds: f32| expected * odds / (expected * odds + (1.0 - expected));
            (end(1.0 / odds), end(odds))
        });
        // Substitutions are spread over many sounds, so deletion would usually be the likeliest single
        // error. Report it only if it is more than half of all errors.
        let is_usual = |own: &SoundMass| own.sound != 0 || 2.0 * own.mass > sums.unbounded;
        let instead = SoundMass::heaviest(sums.instead.into_iter().filter(is_usual));
        let instead = if instead.mass > 0.0 { instead } else { SoundMass::heaviest(sums.instead) };
        let is_attempted = sums.fallen != [0.0; 2];
        let is_weak = expected >= WEAK_SOUND
            && (sums.fallen[0] > 0.0 || is_attempted && low >= 2.0 * WEAK_SOUND);
        Ok(Sound {
            is_attempted,
            is_weak,
            sound,
            expected,
            low,
            high,
            population: sums.population / places,
            instead: instead.sound as u16,
            instead_chance: expected * instead.mass / sums.unbounded.larger(1e-9),
            position: sums.position(),
        })
    }
}
