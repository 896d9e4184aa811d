//! The candidates that rules make of a word, by inserting, deleting and replacing segments.

use super::rules::Pattern;
use super::{Generator, Heard, Hearing, Move, Rules};
use crate::error::ensure;
use crate::memory::row;
use crate::names::Names;
use crate::{Error, Result};

/// The edits of one word. Its sounds are the segments of the rules.
///
/// Each segment, and then the right edge, takes a step for each insertion that may come before
/// it, and one for itself.
#[derive(Clone, Copy, Debug)]
pub struct Edits<'a> {
    rules: &'a Rules<'a>,
    word: &'a [u16],
}

/// What a run must remember.
#[derive(Clone, Copy)]
struct State {
    markedness: u32,
    edits: u32,
    /// Whether the step before inserted. Insertions take the first steps of their place, so that
    /// there is one way to make them.
    inserting: bool,
}

impl State {
    const fn unpack(state: u32) -> Self {
        Self { markedness: state >> 9, edits: state >> 1 & 0xff, inserting: state & 1 == 1 }
    }

    const fn pack(self) -> u32 {
        self.markedness << 9 | self.edits << 1 | self.inserting as u32
    }
}

/// What a step is about.
#[derive(Clone, Copy)]
struct Site {
    /// How many input segments lie before it.
    position: usize,
    /// Which of the place's insertions it is, unless it is the step of a segment or of the edge.
    insertion: Option<usize>,
    /// The input segment, or 0.
    input: u16,
}

impl<'a> Edits<'a> {
    /// The generator for a word that [`Rules::read`] has read.
    pub const fn new(rules: &'a Rules<'a>, word: &'a [u16]) -> Self {
        Self { rules, word }
    }

    /// The input and the output segment that an arc's label stands for. Either may be 0.
    pub const fn segments(label: u32) -> [u16; 2] {
        [(label >> 16) as u16, label as u16]
    }

    /// The most segments in a candidate.
    pub fn longest(&self) -> usize {
        (0..self.steps() - 1).filter(|&step| self.choices(step) > 0).count()
    }

    /// [`Generator::listen`] for forms as text, each with the logarithm of P(audio | form).
    ///
    /// A form that the rules cannot read or make stands for speech that is no candidate.
    pub fn hear<'m>(
        &self,
        forms: &dyn Names,
        likelihoods: &[f32],
        memory: &mut &'m mut [u32],
    ) -> Result<Hearing<'m>> {
        ensure(forms.count() == likelihoods.len(), Error::BadShape)?;
        let longest = self.longest();
        let mut heard = Heard::carve(longest.saturating_mul(forms.count()), memory)?;
        for (index, &likelihood) in likelihoods.iter().enumerate() {
            match self.rules.read(forms.name(index)) {
                Ok(form) if form.len() <= longest => heard.add(&form, likelihood)?,
                _ => heard.add_other(likelihood)?,
            }
        }
        self.listen(&heard, memory)
    }

    /// Bounds what [`Edits::hear`] builds from this many forms.
    pub fn hearing_size(&self, forms: usize) -> super::Size {
        let sounds = self.longest().saturating_mul(forms);
        let size = self.listening_size(sounds);
        super::Size { words: size.words.saturating_add(Heard::words(sounds)), ..size }
    }

    fn site(&self, step: usize) -> Site {
        let period = core::num::NonZeroUsize::MIN.saturating_add(self.rules.most_insertions);
        let (position, phase) = (step / period, step % period);
        let insertion = (phase < self.rules.most_insertions).then_some(phase);
        let input = self.word.get(position).filter(|_| insertion.is_none());
        Site { position, insertion, input: input.copied().unwrap_or(0) }
    }

    /// Whether the input at `site` is what `pattern` edits, in its context.
    fn applies(&self, pattern: &Pattern<'_>, site: Site) -> bool {
        let fits = |sets: &[[u8; 4]], segments: &mut dyn Iterator<Item = &u16>| {
            let mut segments = segments.copied().chain([0]);
            let holds = |set, segment| self.rules.has(u32::from_le_bytes(set), segment);
            sets.iter().all(|&set| segments.next().is_some_and(|segment| holds(set, segment)))
        };
        let before = self.word.get(..site.position).unwrap_or_default();
        let after = self.word.get(site.position + usize::from(site.input != 0)..);
        self.rules.has(pattern.from, site.input)
            && fits(pattern.left, &mut before.iter().rev())
            && fits(pattern.right, &mut after.unwrap_or_default().iter())
    }

    /// Calls `visit` once with each thing that the input at `site` may be changed into.
    fn each_change(&self, site: Site, mut visit: impl FnMut(u16)) {
        if site.insertion.is_none() && site.input == 0 {
            return;
        }
        let permitted = self.rules.permitted().filter(|pattern| self.applies(pattern, site));
        for (index, pattern) in permitted.clone().enumerate() {
            for output in self.rules.members(pattern.to).filter(|&output| output != site.input) {
                let mut earlier = permitted.clone().take(index);
                if !earlier.any(|pattern| self.rules.has(pattern.to, output)) {
                    visit(output);
                }
            }
        }
    }
}

impl Generator for Edits<'_> {
    fn constraints(&self) -> usize {
        self.rules.constraints()
    }

    fn steps(&self) -> usize {
        (self.word.len() + 1).saturating_mul(self.rules.most_insertions + 1)
    }

    fn states(&self) -> usize {
        let inserting = if self.rules.most_insertions > 1 { 2 } else { 1 };
        self.rules.markedness.states * (self.rules.most_edits as usize + 1) * inserting
    }

    fn choices(&self, step: usize) -> usize {
        let (site, mut changes) = (self.site(step), 0usize);
        self.each_change(site, |_| changes += 1);
        changes + usize::from(changes > 0 || site.insertion.is_none())
    }

    fn moves(&self, step: usize, state: u32, visit: &mut dyn FnMut(Move)) {
        let (site, state, rules) = (self.site(step), State::unpack(state), self.rules);
        let mut make = |output: u16| {
            let edited = output != site.input;
            let is_read = output != 0 || step + 1 == self.steps();
            let to = State {
                markedness: match is_read {
                    true => rules.markedness.after(state.markedness, output),
                    false => state.markedness,
                },
                edits: state.edits + u32::from(edited && rules.most_edits > 0),
                inserting: edited && site.insertion.is_some_and(|i| i + 1 < rules.most_insertions),
            };
            visit(Move { label: u32::from(site.input) << 16 | u32::from(output), to: to.pack() });
        };
        make(site.input);
        let spent = rules.most_edits > 0 && state.edits >= rules.most_edits;
        if !spent && (state.inserting || site.insertion.unwrap_or(0) == 0) {
            self.each_change(site, make);
        }
    }

    fn mark(&self, step: usize, made: Move, marks: &mut [u8]) {
        let (site, [input, output]) = (self.site(step), Self::segments(made.label));
        if output != 0 || step + 1 == self.steps() {
            let entered = State::unpack(made.to).markedness as usize;
            crate::memory::copy(row(self.rules.markedness.marks, marks.len(), entered), marks);
        }
        if input != output {
            for pattern in self.rules.faithfulness() {
                if self.rules.has(pattern.to, output)
                    && self.applies(&pattern, site)
                    && let Some(mark) = marks.get_mut(pattern.constraint)
                {
                    *mark = 1;
                }
            }
        }
    }

    fn sounds(&self, label: u32) -> impl Iterator<Item = u16> {
        let [_, output] = Self::segments(label);
        (output != 0).then_some(output).into_iter()
    }
}
