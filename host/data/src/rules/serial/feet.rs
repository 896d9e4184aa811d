//! What one serial step may do to the prosody (McCarthy 2008; Pruitt 2010).
//!
//! A step makes one edit, or builds one foot from unfooted syllables. Only a foot that loses or gains a vowel may change its
//! shape, and it goes if its stressed vowel does. Along with either operation, syllables and the main stress are rearranged for free.

use crate::Result;
use crate::dataset::LatticeBuf;
use crate::rules::Form;
use crate::rules::prosody::Prosody;
use rankle::generate::{Double, Edits, FootPlace, Footing, Half};

/// A vowel of the current form.
#[derive(Clone, Copy)]
struct Vowel {
    footing: Footing,
    /// The number of its foot, from 1, or 0 if it is unfooted.
    foot: u8,
}

/// Compares candidates with the current form.
pub(super) struct Operations<'a> {
    form: &'a Form,
    prosody: &'a Prosody,
    /// An entry for each segment of `form`.
    vowels: Vec<Option<Vowel>>,
}

/// How a candidate differs from the current form so far.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Difference {
    /// How many segments of the current form have been read.
    position: u8,
    /// The footing of the candidate's latest syllable.
    footing: Footing,
    has_edit: bool,
    has_new_foot: bool,
    /// Whether an unfooted syllable has become the weak one of a foot.
    has_new_tail: bool,
    /// Whether a syllable boundary or the main stress has moved.
    is_rearranged: bool,
    /// If a vowel was lost or gained, the numbers of the feet that it was in or stands beside.
    touched: Option<[u8; 2]>,
    /// The number of the foot whose shape has changed.
    reshaped: Option<u8>,
}

impl<'a> Operations<'a> {
    pub fn new(form: &'a Form, prosody: &'a Prosody) -> Self {
        let (mut footing, mut feet) = (Footing::default(), 0);
        let vowel = |(segment, opening): (&u16, &Option<Footing>)| {
            footing = opening.unwrap_or(footing);
            feet += u8::from(opening.is_some_and(Footing::begins_foot));
            let foot = if footing.is_footed() { feet } else { 0 };
            prosody.nuclei.contains(segment).then_some(Vowel { footing, foot })
        };
        Self {
            form,
            prosody,
            vowels: form.segments.iter().zip(&form.openings).map(vowel).collect(),
        }
    }

    /// Those `parses` that are at most one operation away.
    pub fn at_most_one(&self, parses: &LatticeBuf) -> Result<Option<LatticeBuf>> {
        parses.product(Difference::default(), &|&difference, (label, is_last), _| {
            let next =
                self.after(difference, label).filter(|own| !(own.has_edit && own.has_new_foot))?;
            (!is_last || self.is_one_step(next)).then_some(next)
        })
    }

    fn is_one_step(&self, difference: Difference) -> bool {
        let Difference {
            has_edit,
            has_new_foot,
            has_new_tail,
            is_rearranged,
            touched,
            reshaped,
            ..
        } = difference;
        let had_syllables = self.form.openings.first().is_some_and(Option::is_some);
        reshaped.is_none_or(|foot| touched.is_some_and(|feet| feet.contains(&foot)))
            && (!has_new_tail || has_new_foot || touched.is_some())
            && (has_edit || has_new_foot || !(is_rearranged && had_syllables))
    }

    /// The difference after one more arc. `None` if no step could make it.
    fn after(&self, mut own: Difference, label: u32) -> Option<Difference> {
        let ([input, output], opening) = (Edits::segments(label), Edits::opening(label));
        let position = usize::from(own.position);
        own.position += u8::from(input != 0);
        own.footing = opening.unwrap_or(own.footing);
        own.has_edit |= Edits::is_edit(label);
        own.is_rearranged |=
            input != 0 && opening.is_some() != self.form.openings[position].is_some();
        let source = match Half::of(label) {
            Some(Half { double: Double::Metathesis, is_second }) => {
                if is_second {
                    position - 1
                } else {
                    position + 1
                }
            }
            _ => position,
        };
        let old = if input == 0 { None } else { self.vowels[source] };
        match (old, self.prosody.nuclei.contains(&output)) {
            (None, false) => {}
            (Some(lost), false) => own.touched = Some([lost.foot; 2]),
            (None, true) if own.footing.is_stressed() => return None,
            (None, true) => {
                let (before, after) = self.vowels.split_at(position);
                let beside = [before.iter().flatten().next_back(), after.iter().flatten().next()];
                own.touched = Some(beside.map(|vowel| vowel.map_or(0, |vowel| vowel.foot)));
            }
            (Some(old), true) => own.refoot(old)?,
        }
        Some(own)
    }
}

impl Difference {
    /// Records that the vowel `old` is now in the latest syllable. `None` if no step could put it there.
    fn refoot(&mut self, Vowel { footing: old, foot }: Vowel) -> Option<()> {
        let new = self.footing;
        if old.place == new.place {
            self.is_rearranged |= old.is_main != new.is_main;
        } else if old.place == FootPlace::Unfooted && new.is_stressed() {
            (!std::mem::replace(&mut self.has_new_foot, true)).then_some(())?;
        } else if old.place == FootPlace::Unfooted {
            self.has_new_tail = true;
        } else {
            let keeps_role = if old.is_stressed() { new.is_stressed() } else { !new.is_footed() };
            (keeps_role && *self.reshaped.get_or_insert(foot) == foot).then_some(())?;
        }
        Some(())
    }
}
