//! What a pronunciation app asks about a word, given one person's grammar.
//!
//! The word as it is written is its correct pronunciation. A pronunciation's chance is the sum
//! over all the candidates that sound like it.

use super::forms::{self, Forms, Scored, shape};
use super::{Edits, Generator, Hearing, Rules, Size};
use crate::bytes::Writer;
use crate::error::ensure;
use crate::grammar::Grammar;
use crate::memory::{self, Assured, Carve, row_mut};
use crate::names::Names;
use crate::number::{Random, Real};
use crate::structure::lattice::Lattice;
use crate::structure::list::pick;
use crate::structure::tableau::Tableau;
use crate::structure::{Evidence, Example, Shape};
use crate::{Error, Result};

/// How many utterances estimate the chances under a grammar with noise.
pub(crate) const SAMPLES: u32 = 1000;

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

/// How many pronunciations a search for the `k` likeliest looks at.
const fn room(k: usize) -> usize {
    if k > 1 { k.saturating_mul(2) } else { 1 }
}

/// Fills `best` with the correct form, which is the first, and then the likeliest errors.
fn likeliest<'b>(forms: &Forms<'_>, best: &'b mut [u32]) -> &'b [u32] {
    let beats = |a: u32, b: u32| b != 0 && forms.number(a as usize) > forms.number(b as usize);
    let count = pick::top(0..forms.count as u32, best, beats);
    best.get(..count).assured()
}

impl<'a> Coach<'a> {
    /// A coach for the person whose grammar this is.
    pub fn new(rules: Rules<'a>, grammar: Grammar<'a>) -> Result<Self> {
        ensure(rules.constraints() == grammar.values().len(), Error::BadShape)?;
        Ok(Self { rules, grammar })
    }

    /// The shape of the lattice of `word`, and the scratch that any call of a coach needs for it,
    /// with at most `k` pronunciations to find or to hear.
    pub fn size(rules: &Rules<'_>, word: &[u8], k: usize) -> Result<Size> {
        let word = rules.read(word)?;
        let edits = Edits::new(rules, &word);
        let (Size { shape, states, words: building, kept_words: lattice }, longest) =
            (edits.size(), edits.longest());
        let Shape { weights, parts, .. } = shape;
        let table = Scored::table_words(states, longest);
        let passing = [
            memory::total([parts, Scored::scoring_words(weights, states)]),
            memory::total([weights, weights, shape.longest, table]),
            memory::total([parts, table, table]),
            memory::total([parts, shape.longest, Grammar::scratch_words(shape)]),
        ];
        let kept = [lattice, parts, Forms::words(room(k.max(2)), longest), k];
        let words = memory::total(kept).saturating_add(passing.into_iter().fold(0, usize::max));
        Ok(Size {
            shape,
            states,
            words: words.max(building),
            kept_words: lattice.saturating_add(parts),
        })
    }

    /// The most bytes that `k` pronunciations of `word` take as text.
    pub fn text_bytes(rules: &Rules<'_>, word: &[u8], k: usize) -> Result<usize> {
        let names = (0..rules.segments.count()).map(|segment| rules.segments.name(segment).len());
        let widest = names.max().unwrap_or(0).saturating_add(1);
        let segments = Edits::new(rules, &rules.read(word)?).longest();
        Ok(segments.saturating_mul(widest).saturating_add(1).saturating_mul(k))
    }

    /// The correct form and then the errors in the order of their best candidates, until there are
    /// enough to pick `k` from. Each has its chance.
    fn search<'s>(
        &self,
        word: &[u8],
        k: usize,
        memory: &mut &'s mut [u32],
    ) -> Result<(Scored<'s>, Forms<'s>)> {
        let word = self.rules.read(word)?;
        let edits = Edits::new(&self.rules, &word);
        let lattice = edits.lattice(memory)?;
        let scored = Scored::by_harmony(lattice, &self.grammar, memory)?;
        let mut forms = Forms::carve(room(k), edits.longest(), memory)?;
        forms.add(word.iter().map(|&segment| self.rules.plain(segment)), 0.0)?;
        if !forms.is_full() {
            // The scores only come near a long ranking, so the grammar itself names its winner.
            let mut scratch = &mut **memory;
            let path = scratch.carve(shape(&lattice).longest)?;
            let len = self.grammar.best(&lattice, path, scratch)?;
            let winner = || forms::sounds(&lattice, path.get(..len).assured());
            if forms.find(winner).is_none() {
                forms.add(winner(), 0.0)?;
            }
            forms.fill(&scored, memory)?;
        }
        self.find_chances(lattice, &mut forms, memory)?;
        Ok((scored, forms))
    }

    fn find_chances(
        &self,
        lattice: Lattice<'_>,
        forms: &mut Forms<'_>,
        mut scratch: &mut [u32],
    ) -> Result<()> {
        let random = &mut Random::new(1);
        if self.grammar.noise() > 0.0 {
            let path = scratch.carve(shape(&lattice).longest)?;
            for _ in 0..SAMPLES {
                let len = self.grammar.produce(&lattice, random, path, scratch)?;
                if let Some(said) =
                    forms.find(|| forms::sounds(&lattice, path.get(..len).assured()))
                {
                    forms.set_number(said, forms.number(said) + 1.0);
                }
            }
            (0..forms.count)
                .for_each(|form| forms.set_number(form, forms.number(form) / SAMPLES as f32));
            return Ok(());
        }
        let scores = scratch.carve(lattice.arcs().len())?;
        self.grammar.probabilities(&lattice, 0, random, scores, scratch)?;
        forms::to_conditional_logs(&lattice, scores);
        for form in 0..forms.count {
            let mass = Scored { lattice, scores }.mass(forms.segments(form), scratch)?;
            forms.set_number(form, Real::exp(mass).min(1.0));
        }
        Ok(())
    }

    /// Turns an attempt at `word` into an example for this person's learner: `forms`, each with
    /// the logarithm of P(audio | form). It follows [`Edits::hear`], in the memory of
    /// [`Coach::size`].
    pub fn hear<'m>(
        &self,
        word: &[u8],
        forms: &dyn Names,
        likelihoods: &[f32],
        memory: &mut &'m mut [u32],
    ) -> Result<Hearing<'m>> {
        ensure(forms.count() == likelihoods.len(), Error::BadShape)?;
        ensure(likelihoods.iter().all(|&likelihood| likelihood < f32::INFINITY), Error::NotFinite)?;
        let word = self.rules.read(word)?;
        let edits = Edits::new(&self.rules, &word);
        let (lattice, longest) = (edits.lattice(memory)?, edits.longest());
        let evidence = memory.carve::<u32>(lattice.arcs().len())?;
        let mut scratch = &mut **memory;
        let scored = Scored::by_harmony(lattice, &self.grammar, &mut scratch)?;

        let highest = likelihoods.iter().copied().fold(f32::NEG_INFINITY, f32::larger);
        let mut heard = Forms::carve(forms.count().saturating_add(1), longest, &mut scratch)?;
        // Every other form branches off from the correct one, so that must be in the list.
        heard.add(word.iter().map(|&segment| self.rules.plain(segment)), f32::NAN)?;
        for (index, likelihood) in likelihoods.iter().map(|given| given - highest).enumerate() {
            let Ok(form) = self.rules.read_sounds(forms.name(index)) else { continue };
            match heard.find(|| form.iter().copied()) {
                Some(known) => heard.set_number(known, likelihood.larger(heard.number(known))),
                None if form.len() <= longest => heard.add(form.iter().copied(), likelihood)?,
                None => {}
            }
        }
        ensure(highest.is_finite(), Error::NoMatch)?;
        if forms.count() > 1 {
            let covers = !heard.number(0).is_nan() && heard.next(&scored, scratch)?.is_none();
            ensure(covers, Error::Unscored)?;
        }

        // Each form's number becomes the logarithm of its mass, given what was heard.
        let (mut best, mut top) = (None, f32::NEG_INFINITY);
        for form in 0..heard.count {
            let likelihood = f32::NEG_INFINITY.larger(heard.number(form));
            let mass = likelihood + scored.mass(heard.segments(form), scratch)?;
            if likelihood == 0.0 && mass > best.map_or(f32::NEG_INFINITY, |best| heard.number(best))
            {
                best = Some(form);
            }
            heard.set_number(form, mass);
            top = top.larger(mass);
        }
        let best = heard.segments(best.ok_or(Error::NoMatch)?);
        if !self.grammar.theory().is_maxent() {
            return Ok(Hearing {
                lattice,
                evidence: Evidence::Output(scored.parse(best, evidence, scratch)?),
            });
        }

        // These likelihoods give each arc just the share that it has given what was heard.
        let (amounts, mut total) =
            (bytemuck::try_cast_slice_mut::<u32, f32>(evidence).assured(), 0.0);
        amounts.fill(0.0);
        for form in 0..heard.count {
            let share = Real::exp(heard.number(form) - top);
            scored.spread(heard.segments(form), share, amounts, scratch)?;
            total += share;
        }
        forms::to_conditional_logs(&lattice, amounts);
        for ((amount, score), arc) in amounts.iter_mut().zip(scored.scores).zip(lattice.arcs()) {
            if *amount > f32::NEG_INFINITY {
                *amount += if arc.from == 0 { top + Real::ln(total) } else { 0.0 } - score;
            }
        }
        Ok(Hearing { lattice, evidence: Evidence::Likelihoods(amounts) })
    }

    /// Writes these forms one after another, each with a zero byte after it, if they all fit.
    fn spell(&self, forms: &Forms<'_>, chosen: &[u32], text: &mut [u8]) -> Result<()> {
        let write = |mut writer: Writer<'_>| {
            for &form in chosen {
                self.rules.write(forms.segments(form as usize), &mut writer);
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
        let (_, forms) = self.search(word, chances.len(), &mut scratch)?;
        let best = likeliest(&forms, scratch.carve(chances.len())?);
        self.spell(&forms, best, text)?;
        chances
            .iter_mut()
            .zip(best)
            .for_each(|(chance, &form)| *chance = forms.number(form as usize));
        Ok(best.len())
    }

    /// The chance that `word` is said right.
    pub fn chance(&self, word: &[u8], mut scratch: &mut [u32]) -> Result<f32> {
        Ok(self.search(word, 1, &mut scratch)?.1.number(0))
    }

    /// Finds the likeliest error and its cause, and writes the error to `text` with a zero byte
    /// after it. If the rules allow no error in this word, the result is the correct form.
    pub fn diagnose(
        &self,
        word: &[u8],
        text: &mut [u8],
        mut scratch: &mut [u32],
    ) -> Result<Diagnosis> {
        let (scored, forms) = self.search(word, 2, &mut scratch)?;
        let error = likeliest(&forms, &mut [0; 2]).last().copied().assured();

        let shape = shape(&scored.lattice);
        let marks = scratch.carve::<f32>(shape.weights.saturating_mul(2))?;
        let path = scratch.carve(shape.longest)?;
        for (index, form) in [error, 0].into_iter().enumerate() {
            let best = scored.parse(forms.segments(form as usize), path, scratch)?;
            scored.lattice.marks(best, row_mut(marks, shape.weights, index));
        }
        // With the marks against the error evened out, it wins, and by the constraint behind it.
        let (wrong, right) = marks.split_at_mut_checked(shape.weights).assured();
        right.iter_mut().zip(wrong).for_each(|(right, wrong)| *right = right.larger(*wrong));
        let constraint = self.grammar.fatal(&Tableau::new(shape.weights, &*marks)?, 0, 1)?;

        self.spell(&forms, &[error], text)?;
        let error = if error == 0 { 0.0 } else { forms.number(error as usize) };
        Ok(Diagnosis { right: forms.number(0), error, constraint })
    }

    /// How many edits are expected in a word.
    pub(crate) fn expected_edits(&self, word: &[u16], mut scratch: &mut [u32]) -> Result<f32> {
        let lattice = Edits::new(&self.rules, word).relative().lattice(&mut scratch)?;
        let shares = scratch.carve(lattice.arcs().len())?;
        self.grammar.probabilities(&lattice, SAMPLES, &mut Random::new(1), shares, scratch)?;
        let arcs = lattice.arcs().iter().zip(&*shares);
        Ok(arcs.filter(|(arc, _)| Edits::is_edit(arc.label)).map(|(_, share)| share).sum())
    }

    /// Fills `order` with the indices of the words that most need practice, and returns how many.
    /// Those with the most errors expected for each of their sounds come first. It needs a further
    /// word of scratch for each word.
    pub fn practice(
        &self,
        words: &dyn Names,
        order: &mut [u32],
        scratch: &mut [u32],
    ) -> Result<usize> {
        neediest(words, order, scratch, &|word, scratch| {
            let word = self.rules.read(word)?;
            Ok((self.expected_edits(&word, scratch)?, word.len()))
        })
    }
}

/// Is given a text and scratch, and gives the edits that are expected in it and its length.
type Forecaster<'a> = &'a dyn Fn(&[u8], &mut [u32]) -> Result<(f32, usize)>;

/// Fills `order` with the texts that have the most edits for their length, and returns how many.
pub(crate) fn neediest(
    texts: &dyn Names,
    order: &mut [u32],
    mut scratch: &mut [u32],
    forecast: Forecaster<'_>,
) -> Result<usize> {
    let needs = scratch.carve::<f32>(texts.count())?;
    for (index, need) in needs.iter_mut().enumerate() {
        let (edits, len) = forecast(texts.name(index), scratch)?;
        *need = edits / len.max(1) as f32;
    }
    let is_needier = |a: u32, b: u32| needs.get(a as usize) > needs.get(b as usize);
    Ok(pick::top(0..needs.len() as u32, order, is_needier))
}
