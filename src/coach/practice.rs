//! Choosing what to practise next.

use super::forecast::forecast;
use super::{Accent, Person};
use crate::error::ensure;
use crate::generate::{Edits, Generator};
use crate::memory::{Assured, Carve};
use crate::names::Names;
use crate::structure::list::pick;
use crate::{Error, Grammar, Random, Result};

/// Given at least this many sentences, the top recommendation is drawn at random, so that the same sentence
/// is not recommended for ever.
const LEAST_DRAWN: usize = 5;
/// The probability that the first sentence is drawn uniformly from those with any need, and not in
/// proportion to need⁴.
const EXPLORING: f32 = 0.25;

impl Accent<'_> {
    /// How many errors are expected for each phone of `sentence`.
    fn need(&self, grammar: &Grammar<'_>, sentence: &[u8], scratch: &mut [u32]) -> Result<f32> {
        let (mut errors, mut phones) = (0.0, 0);
        self.each_entry(sentence, &mut |entry| {
            if entry.pronunciation > 0 || entry.segments.is_empty() {
                return Ok(());
            }
            let mut scratch = &mut *scratch;
            let lattice =
                Edits::new(&self.rules, entry.segments).relative().lattice(&mut scratch)?;
            let parts = lattice.arcs().len();
            let (scores, shares) = (scratch.carve(parts)?, scratch.carve(parts)?);
            forecast(grammar, &lattice, [scores, shares], scratch)?;
            let edits =
                lattice.arcs().iter().zip(&*shares).filter(|(arc, _)| Edits::is_edit(arc.label));
            errors += edits.map(|(_, share)| share).sum::<f32>();
            phones += entry.segments.len();
            Ok(())
        })?;
        Ok(errors / phones.max(1) as f32)
    }

    /// Fills `order` with the indices of the sentences that this person most needs to practise, and
    /// returns how many. A sentence's *need* is its expected errors per phone, and the highest need
    /// comes first.
    ///
    /// With five sentences or more, the first is drawn anew after each attempt: three times in four in
    /// proportion to need⁴, and otherwise uniformly, to find errors that were not forecast. It takes one
    /// more word of scratch for each sentence.
    pub fn practice(
        &self,
        person: &dyn Person,
        sentences: &dyn Names,
        order: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        ensure(person.start().len() == self.rules.constraints(), Error::BadShape)?;
        let grammar = person.grammar(scratch.carve(self.rules.constraints())?)?;
        let needs = scratch.carve::<f32>(sentences.count())?;
        for (index, need) in needs.iter_mut().enumerate() {
            *need = self.need(&grammar, sentences.name(index), scratch)?;
        }
        if needs.len() >= LEAST_DRAWN && person.examples() > 0 {
            let random = &mut Random::new(person.examples());
            let is_exploring = random.uniform() < EXPLORING;
            let weight = |need: f32| {
                if is_exploring { f32::from(need > 0.0) } else { (need * need) * (need * need) }
            };
            let mut lot = needs.iter().copied().map(weight).sum::<f32>() * random.uniform();
            let drawn = needs.iter().position(|&need| {
                lot -= weight(need);
                lot < 0.0
            });
            drawn
                .into_iter()
                .for_each(|own| needs.get_mut(own).map(|own| *own = f32::MAX).assured());
        }
        let is_needier = |a: u32, b: u32| needs.get(a as usize) > needs.get(b as usize);
        Ok(pick::top(0..needs.len() as u32, order, is_needier))
    }
}
