//! Writing and reading forms with prosody, such as `(ˈka.me).(ˌro.jen)`.

use super::{Level, Prosody};
use crate::dataset::Sounds;
use crate::text::quoted;
use crate::{Error, Result};
use rankle::generate::{Footing, Word};

/// The marks of prosody. They are passed over when a form's segments are read.
pub const MARKS: [char; 6] = ['.', '(', ')', 'ˈ', 'ˌ', '\''];

/// Which structure a form shows, beside its stresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Detail {
    pub has_dots: bool,
    pub has_feet: bool,
}

/// The marks between two segments, or at an edge of the word.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Juncture {
    closes_foot: bool,
    has_dot: bool,
    opens_foot: bool,
    stress: Option<u16>,
}

impl Detail {
    /// All the structure of an output.
    pub const WHOLE: Self = Self { has_dots: true, has_feet: true };
    /// What a listener hears.
    pub const OVERT: Self = Self { has_dots: true, has_feet: false };

    /// The marks between the syllables `before` and `after`. At an edge of the word, one of them is `None`.
    pub fn between(self, before: Option<Footing>, after: Option<Footing>) -> Juncture {
        Juncture {
            closes_foot: self.has_feet && before.is_some_and(Footing::ends_foot),
            has_dot: self.has_dots && before.and(after).is_some(),
            opens_foot: self.has_feet && after.is_some_and(Footing::begins_foot),
            stress: after.and_then(Footing::stress),
        }
    }
}

impl Juncture {
    fn marks(self) -> impl Iterator<Item = char> {
        let stress = self.stress.map(|own| if own == Footing::MAIN_STRESS { 'ˈ' } else { 'ˌ' });
        let marks = [(self.closes_foot, ')'), (self.has_dot, '.'), (self.opens_foot, '(')];
        marks.into_iter().filter_map(|(is_there, mark)| is_there.then_some(mark)).chain(stress)
    }

    pub fn write(self, text: &mut String) {
        text.extend(self.marks());
    }

    /// Its marks as sounds, which are numbered above every segment.
    pub fn sounds(self) -> impl Iterator<Item = u32> {
        self.marks().map(|mark| 1 << u16::BITS | u32::from(mark))
    }
}

impl Prosody {
    /// The structure that some of the heard `forms` show. What none of them shows is hidden.
    pub fn detail<'a>(&self, forms: impl Iterator<Item = &'a str> + Clone) -> Detail {
        let any_has = |mark| forms.clone().any(|form| form.contains(mark));
        Detail {
            has_dots: !self.is_abstract && any_has('.'),
            has_feet: self.level == Level::Feet && any_has('('),
        }
    }

    /// Fails if the `input` shows stress or feet, which GEN would pass over.
    pub fn require_bare(&self, input: &str) -> Result<()> {
        let shows_feet = |c| "ˈˌ(".contains(c) || c == '\'' && self.has_plain_stress_mark;
        if self.level == Level::Feet && input.contains(shows_feet) {
            let cause = format!(
                "the input {} has stress or feet, but GEN builds them all anew",
                quoted(input)
            );
            return Err(Error::input(
                cause,
                "leave them out of the input; only a heard form has them",
            ));
        }
        Ok(())
    }

    /// The sounds of a heard form. `read` gives the plain segments of a piece that has no marks.
    pub fn heard(
        &self,
        text: &str,
        detail: Detail,
        read: &dyn Fn(&str) -> Result<Word>,
    ) -> Result<Sounds> {
        let text = if self.is_abstract { with_stress_marks(text) } else { text.into() };
        let is_mark = |c| MARKS.contains(&c) && (c != '\'' || self.has_plain_stress_mark);
        let (mut sounds, mut juncture) = (Sounds::new(), Juncture::default());
        for piece in text.split_inclusive(is_mark) {
            let segments = read(piece.strip_suffix(is_mark).unwrap_or(piece))?;
            if !segments.is_empty() {
                // Any mark within a word parts two syllables, so `ka.meˈro` is `ka.me.ˈro`.
                juncture.has_dot = detail.has_dots && !sounds.is_empty();
                sounds.extend(std::mem::take(&mut juncture).sounds());
                sounds.extend(segments.into_iter().map(u32::from));
            }
            match piece.chars().next_back().filter(|&c| is_mark(c) && self.level == Level::Feet) {
                Some('(') => juncture.opens_foot = true,
                Some(')') => juncture.closes_foot = true,
                Some('ˈ' | '\'') => juncture.stress = Some(Footing::MAIN_STRESS),
                Some('ˌ') => juncture.stress = Some(Footing::SECONDARY_STRESS),
                _ => {}
            }
        }
        sounds.extend(juncture.sounds());
        Ok(sounds)
    }
}

/// Rewrites Tesar and Smolensky's digits as marks: `L1 H L2` becomes `ˈL H ˌL`.
fn with_stress_marks(text: &str) -> String {
    let mut letters = Vec::new();
    for c in text.chars() {
        match c {
            '1' | '2' => {
                letters.insert(letters.len().saturating_sub(1), if c == '1' { 'ˈ' } else { 'ˌ' })
            }
            _ => letters.push(c),
        }
    }
    letters.into_iter().collect()
}
