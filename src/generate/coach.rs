//! What a pronunciation app asks about a word, given one person's grammar.
//!
//! The word as it is written is its correct pronunciation. A pronunciation's chance is the sum
//! over all the candidates that sound like it.

use super::unfold::{Refined, unfold};
use super::{Edits, Generator, Heard, Rules, Size};
use crate::bytes::Writer;
use crate::error::ensure;
use crate::grammar::Grammar;
use crate::memory::{self, Carve, row, row_mut, words_for};
use crate::names::Names;
use crate::number::{Random, Real};
use crate::structure::list::pick;
use crate::structure::tableau::Tableau;
use crate::structure::{Example, Structure};
use crate::{Error, Result};

/// How many utterances estimate the chances under a grammar with noise.
const SAMPLES: u32 = 1000;

/// Rules, and the grammar of the person who speaks.
#[derive(Clone, Copy, Debug)]
pub struct Coach<'a> {
    rules: Rules<'a>,
    grammar: Grammar<'a>,
}

/// How a word is likely to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Diagnosis {
    /// The chance that it is said right.
    pub right: f32,
    /// The chance of its likeliest error.
    pub error: f32,
    /// The constraint that most prefers that error to the correct form, if any prefers it.
    pub constraint: Option<usize>,
}

/// One pronunciation that a search has found.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Form {
    place: u32,
    len: u32,
    chance: f32,
}

/// The pronunciations that a search has found. The first is the correct one.
struct Search<'s> {
    heard: Heard<'s>,
    forms: &'s mut [Form],
    found: usize,
    /// A row of `longest` for each form.
    segments: &'s mut [u16],
    longest: usize,
}

impl<'s> Search<'s> {
    /// How many pronunciations a search for the k likeliest looks at, at most.
    const fn room(k: usize) -> usize {
        k.saturating_mul(2)
    }

    fn carve(edits: &Edits<'_>, k: usize, scratch: &mut &'s mut [u32]) -> Result<Self> {
        let (longest, forms) = (edits.longest(), scratch.carve(Self::room(k))?);
        let segments = scratch.carve(longest.saturating_mul(forms.len()))?;
        Ok(Self {
            heard: Heard::carve(segments.len(), scratch)?,
            forms,
            found: 0,
            segments,
            longest,
        })
    }

    fn forms(&self) -> &[Form] {
        self.forms.get(..self.found).unwrap_or_default()
    }

    fn has(&self, place: u32) -> bool {
        self.forms().iter().any(|form| form.place == place)
    }

    fn add(&mut self, sounds: impl Iterator<Item = u16>) -> Result<()> {
        let slots = row_mut(self.segments, self.longest, self.found);
        let len = slots.iter_mut().zip(sounds).map(|(slot, sound)| *slot = sound).count();
        let place = self.heard.insert(slots.get(..len).unwrap_or_default())?;
        *self.forms.get_mut(self.found).ok_or(Error::Full)? =
            Form { place, len: len as u32, chance: 0.0 };
        self.found += 1;
        Ok(())
    }

    fn form(&self, index: u32) -> Form {
        self.forms.get(index as usize).copied().unwrap_or(bytemuck::Zeroable::zeroed())
    }

    /// Fills `best` with the correct form and then the likeliest errors, and returns how many.
    fn rank<'b>(&self, best: &'b mut [u32]) -> &'b [u32] {
        let beats = |a: u32, b: u32| b != 0 && self.form(a).chance > self.form(b).chance;
        let count = pick::top(0..self.found as u32, best, beats);
        best.get(..count).unwrap_or_default()
    }
}

impl<'a> Coach<'a> {
    /// A coach for the person whose grammar this is.
    pub fn new(rules: Rules<'a>, grammar: Grammar<'a>) -> Result<Self> {
        ensure(rules.constraints() == grammar.values().len(), Error::BadShape)?;
        Ok(Self { rules, grammar })
    }

    /// Bounds the lattices that a coach builds for `word`, and the scratch that any of its calls
    /// needs, with at most `k` pronunciations. It is also enough to hear `k` forms of the word.
    pub fn size(rules: &Rules<'_>, word: &[u8], k: usize) -> Result<Size> {
        let word = rules.read(word)?;
        let (edits, forms) = (Edits::new(rules, &word), Search::room(k.max(2)));
        let Size { shape, words } = edits.hearing_size(forms);
        let words = memory::total([
            words,
            words_for::<Form>(forms),
            words_for::<u16>(edits.longest().saturating_mul(forms)),
            k,
            shape.weights.saturating_mul(2),
            shape.longest.saturating_mul(2),
            Grammar::scratch_words(shape),
        ]);
        Ok(Size { shape, words })
    }

    /// The most bytes that `k` pronunciations of `word` take as text.
    pub fn text_bytes(rules: &Rules<'_>, word: &[u8], k: usize) -> Result<usize> {
        let names = (0..rules.segments.count()).map(|segment| rules.segments.name(segment).len());
        let widest = names.max().unwrap_or(0).saturating_add(1);
        let segments = Edits::new(rules, &rules.read(word)?).longest();
        Ok(segments.saturating_mul(widest).saturating_add(1).saturating_mul(k))
    }

    /// Takes pronunciations in the order of their best candidates, until k - 1 errors are each
    /// likelier than all that is left together, or the room is full.
    fn search<'s>(
        &self,
        word: &[u16],
        k: usize,
        scratch: &mut &'s mut [u32],
    ) -> Result<Search<'s>> {
        let edits = Edits::new(&self.rules, word);
        let mut search = Search::carve(&edits, k, scratch)?;
        search.add(word.iter().copied())?;
        loop {
            let mut scratch = &mut **scratch;
            let mut refined = unfold(&edits, &search.heard, &mut scratch)?;
            let path = scratch.carve(Structure::<f32>::shape(&refined.lattice).longest)?;
            let next = match self.best(&mut refined, |place| !search.has(place), path, scratch) {
                Err(Error::NoMatch) => None,
                found => Some(found?).filter(|_| search.found < search.forms.len()),
            };
            if next.is_none() || search.found >= k {
                let Refined { lattice, per_arc, .. } = &mut refined;
                self.grammar.probabilities(
                    lattice,
                    SAMPLES,
                    &mut Random::new(1),
                    per_arc,
                    scratch,
                )?;
                for form in search.forms.iter_mut().take(search.found) {
                    form.chance = refined.total(|place| place == form.place).min(1.0);
                }
                let left = refined.total(|place| !search.has(place));
                let sure = search.forms().iter().skip(1).filter(|form| form.chance >= left);
                if next.is_none() || sure.count() + 1 >= k {
                    return Ok(search);
                }
            }
            let labels = refined.lattice.labels(next.unwrap_or_default());
            search.add(labels.flat_map(|label| edits.sounds(label)))?;
        }
    }

    /// The best path of those that end at a `chosen` place.
    fn best<'p>(
        &self,
        refined: &mut Refined<'_>,
        chosen: impl Fn(u32) -> bool,
        path: &'p mut [u32],
        scratch: &mut [u32],
    ) -> Result<&'p [u32]> {
        refined.fill(|place| if chosen(place) { 0.0 } else { f32::NEG_INFINITY });
        let evaluation = self.grammar.noiseless();
        let len =
            refined.lattice.winner(&evaluation, Some(refined.per_arc), None, path, scratch)?;
        Ok(path.get(..len).unwrap_or_default())
    }

    /// Writes these forms one after another, each with a zero byte after it, if they all fit.
    fn spell(&self, search: &Search<'_>, forms: &[u32], text: &mut [u8]) -> Result<()> {
        let write = |mut writer: Writer<'_>| {
            for &form in forms {
                let segments = row(search.segments, search.longest, form as usize);
                let segments = segments.get(..search.form(form).len as usize);
                self.rules.write(segments.unwrap_or_default(), &mut writer);
                writer.bytes(&[0]);
            }
            writer.position()
        };
        ensure(write(Writer::default()) <= text.len(), Error::ShortBuffer)?;
        write(Writer::new(text));
        Ok(())
    }

    /// Finds up to `chances.len()` pronunciations for a recogniser to score, and returns how many.
    /// The correct one comes first, and then the likeliest errors. Each is written to `text` with
    /// a zero byte after it.
    pub fn pronunciations(
        &self,
        word: &[u8],
        text: &mut [u8],
        chances: &mut [f32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        ensure(!chances.is_empty(), Error::ShortBuffer)?;
        let search = self.search(&self.rules.read(word)?, chances.len(), &mut scratch)?;
        let best = search.rank(scratch.carve(chances.len())?);
        self.spell(&search, best, text)?;
        chances.iter_mut().zip(best).for_each(|(chance, &form)| *chance = search.form(form).chance);
        Ok(best.len())
    }

    /// The chance that `word` is said right.
    pub fn chance(&self, word: &[u8], mut scratch: &mut [u32]) -> Result<f32> {
        Ok(self.search(&self.rules.read(word)?, 1, &mut scratch)?.form(0).chance)
    }

    /// Finds the likeliest error and its cause, and writes the error to `text` with a zero byte
    /// after it. If the rules allow no error in this word, the result is the correct form.
    pub fn diagnose(
        &self,
        word: &[u8],
        text: &mut [u8],
        mut scratch: &mut [u32],
    ) -> Result<Diagnosis> {
        let word = self.rules.read(word)?;
        let search = self.search(&word, 2, &mut scratch)?;
        let error = search.rank(&mut [0; 2]).last().copied().unwrap_or(0);

        let mut refined = unfold(&Edits::new(&self.rules, &word), &search.heard, &mut scratch)?;
        let shape = Structure::<f32>::shape(&refined.lattice);
        let marks = scratch.carve::<f32>(shape.weights.saturating_mul(2))?;
        let path = scratch.carve(shape.longest)?;
        for (index, form) in [error, 0].into_iter().enumerate() {
            let best =
                self.best(&mut refined, |at| at == search.form(form).place, path, scratch)?;
            refined.lattice.marks(best, row_mut(marks, shape.weights, index));
        }
        // With the marks against the error evened out, it wins, and by the constraint behind it.
        let (wrong, right) = marks.split_at_mut_checked(shape.weights).unwrap_or_default();
        right.iter_mut().zip(wrong).for_each(|(right, wrong)| *right = right.larger(*wrong));
        let constraint = self.grammar.fatal(&Tableau::new(shape.weights, &*marks)?, 0, 1)?;

        self.spell(&search, &[error], text)?;
        let error = if error == 0 { 0.0 } else { search.form(error).chance };
        Ok(Diagnosis { right: search.form(0).chance, error, constraint })
    }

    /// Fills `order` with the indices of the words that most need practice, the least likely to be
    /// said right first, and returns how many. It needs a further word of scratch for each word.
    pub fn practice(
        &self,
        words: &dyn Names,
        order: &mut [u32],
        mut scratch: &mut [u32],
    ) -> Result<usize> {
        let chances = scratch.carve::<f32>(words.count())?;
        for (index, chance) in chances.iter_mut().enumerate() {
            *chance = self.chance(words.name(index), scratch)?;
        }
        let harder = |a: u32, b: u32| chances.get(a as usize) < chances.get(b as usize);
        Ok(pick::top(0..chances.len() as u32, order, harder))
    }
}
