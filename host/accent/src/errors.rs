//! Counting the errors that were heard, by their place in a word.

use rankle::coach::{Slot, SoundMass};
use rankle::generate::Rules;
use std::collections::BTreeMap;

/// A word of at most this many phones may serve as the context of a constraint.
pub(crate) const SHORT_WORD: usize = 5;

/// A target phone and its neighbours. A target of 0 is a gap, and a neighbour of 0 is the edge of the
/// word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Context {
    pub target: u16,
    pub before: u16,
    pub after: u16,
    /// The word's segments, padded with 0, and the target's index. `None` in a gap or a long word.
    pub word: Option<([u16; SHORT_WORD], u8)>,
}

/// The error counts of one [`Context`].
#[derive(Debug, Default)]
pub(crate) struct Tally {
    /// How often the context occurred.
    pub times: f32,
    /// (sound said instead of the target, expected count). `Some(0)` is a deletion, `None` an unknown sound.
    pub results: Vec<(Option<u16>, f32)>,
}

/// The error counts of every [`Context`] that occurred.
#[derive(Debug, Default)]
pub(crate) struct ErrorCounts(pub(crate) BTreeMap<Context, Tally>);

impl ErrorCounts {
    /// Adds the expected errors of one word, multiplied by `weight`. `slots` starts with the slot before
    /// the word.
    pub fn add(&mut self, slots: &[Slot], weight: f32) {
        let segment = |at: usize| slots.get(at).filter(|_| at > 0).map_or(0, |slot| slot.segment);
        let whole =
            (slots.len() <= SHORT_WORD + 1).then(|| std::array::from_fn(|at| segment(at + 1)));
        for (at, Slot { said, .. }) in slots.iter().enumerate() {
            let gap =
                Context { target: 0, before: segment(at), after: segment(at + 1), word: None };
            self.count(gap, weight, &said.insertions, said.inserted, 0.0);
            if at > 0 {
                let word = whole.map(|whole| (whole, at as u8 - 1));
                let phone = Context { target: segment(at), before: segment(at - 1), word, ..gap };
                self.count(phone, weight, &said.instead, said.replaced + said.untold, said.dropped);
            }
        }
    }

    /// Counts one occurrence of `context`. `total` is the probability of a substitute or an insertion,
    /// `named` has the likeliest such sounds, and `dropped` is the probability of a deletion.
    fn count(
        &mut self,
        context: Context,
        weight: f32,
        named: &[SoundMass],
        total: f32,
        dropped: f32,
    ) {
        let tally = self.0.entry(context).or_default();
        tally.times += weight;
        // Rules cannot name a sound that the accent lacks.
        let named = named.iter().filter(|heard| heard.sound as usize <= Rules::MOST_LISTED);
        let others = total - named.clone().map(|heard| heard.mass).sum::<f32>();
        let named = named.map(|heard| (Some(heard.sound as u16), heard.mass));
        for (result, mass) in
            named.chain([(None, others), (Some(0), dropped)]).filter(|&(_, mass)| mass > 1e-4)
        {
            match tally.results.iter_mut().find(|(known, _)| *known == result) {
                Some((_, count)) => *count += weight * mass,
                None => tally.results.push((result, weight * mass)),
            }
        }
    }
}
