//! The candidates that rules make of a word, by inserting, deleting and replacing segments.

use super::patterns::Context;
use super::rules::Tables;
use super::unfold::unfold;
use super::{Condition, Generator, Heard, Hearing, Marked, Room, Rules};
use crate::bytes::word_at;
use crate::error::ensure;
use crate::memory::Assured;
use crate::names::Names;
use crate::{Error, Result};

/// The edits of one word. Its sounds are the segments of the rules.
///
/// Each segment, and then the right edge, takes a step for each insertion that may come before
/// it, and one for itself.
#[derive(Clone, Copy, Debug)]
pub struct Edits<'a> {
    rules: &'a Rules<'a>,
    tables: Tables<'a>,
    word: &'a [u16],
    /// What [`Edits::relative`] takes from [`Tables::universal`].
    universal: &'a [[u8; 4]],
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
    pub fn new(rules: &'a Rules<'a>, word: &'a [u16]) -> Self {
        Self { rules, tables: rules.tables(), word, universal: &[] }
    }

    /// The same candidates with far fewer marks, if the rules have an index. A constraint that marks
    /// every edit of a segment gives -1 for leaving it alone instead, which changes no comparison.
    pub const fn relative(self) -> Self {
        Self { universal: self.tables.universal, ..self }
    }

    /// The input and the output sound that an arc's label stands for. Either may be 0.
    pub const fn segments(label: u32) -> [u16; 2] {
        [(label >> 16) as u16, label as u16]
    }

    /// Whether an arc's label stands for a change.
    pub const fn is_edit(label: u32) -> bool {
        label >> 16 != label & 0xffff
    }

    /// The most segments in a candidate.
    pub fn longest(&self) -> usize {
        let inserts = |&step: &usize| {
            let (site, mut inserts) = (self.site(step), false);
            if site.insertion.is_some() {
                self.tables.permitted.each(self.rules, self.context(site), |_| inserts = true);
            }
            inserts
        };
        let most =
            if self.rules.most_edits > 0 { self.rules.most_edits as usize } else { usize::MAX };
        self.word.len() + (0..self.steps()).filter(inserts).take(most).count()
    }

    /// [`Generator::listen`] for forms as text, each with the logarithm of P(audio | form).
    ///
    /// A form that the rules cannot read or make stands for speech that is no candidate. One form
    /// alone is certain. Several must include every pronunciation that the rules allow, or an
    /// error that was not scored would pass for the nearest form that was: [`Error::Unscored`].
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
            match self.rules.read_sounds(forms.name(index)) {
                Ok(form) if form.len() <= longest => heard.add(&form, likelihood)?,
                _ => heard.add_other(likelihood)?,
            }
        }
        let unfolded = unfold(self, &heard, memory)?;
        let is_scored = |&place: &u32| heard.likelihood(place).is_some();
        ensure(forms.count() == 1 || unfolded.endings.iter().all(is_scored), Error::Unscored)?;
        heard.weigh(&unfolded, memory)
    }

    fn site(&self, step: usize) -> Site {
        let period = core::num::NonZeroUsize::MIN.saturating_add(self.rules.most_insertions);
        let (position, phase) = (step / period, step % period);
        let insertion = (phase < self.rules.most_insertions).then_some(phase);
        let input = self.word.get(position).filter(|_| insertion.is_none());
        Site { position, insertion, input: input.copied().unwrap_or(0) }
    }

    /// Whether the markedness constraints read `output`: a segment, or the right edge.
    fn is_read(&self, step: usize, output: u16) -> bool {
        output != 0 || step + 1 == self.steps()
    }

    fn context(&self, site: Site) -> Context<'a> {
        let after = self.word.get(site.position + usize::from(site.input != 0)..);
        let before = self.word.get(..site.position).assured();
        Context { before, input: site.input, after: after.unwrap_or_default() }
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

    fn room(&self) -> Option<Room> {
        let Tables { room: most, .. } = self.tables;
        if most.is_empty() || self.states() > 1 {
            return None;
        }
        let mut room = Room::default();
        for step in 0..self.steps() {
            let (site, is_last) = (self.site(step), step + 1 == self.steps());
            let [choices, conditions, marks, relative_marks] = match is_last {
                true => [1, word_at(most, 1) as usize, 0, 0],
                false => {
                    [0, 1, 2, 3].map(|at| word_at(most, 4 * usize::from(site.input) + at) as usize)
                }
            };
            let marks = if self.universal.is_empty() { marks } else { relative_marks };
            let other_marks = choices.saturating_mul(self.most_other_marks());
            room.arcs = room.arcs.saturating_add(choices);
            room.marks = room.marks.saturating_add(marks).saturating_add(other_marks);
            room.choices = room.choices.max(choices);
            room.conditions = room.conditions.max(conditions);
        }
        Some(room)
    }

    /// First no edit, and then those that the rules permit here.
    fn choices(&self, step: usize, visit: &mut dyn FnMut(u32)) {
        let site = self.site(step);
        let input = self.rules.plain(site.input);
        let mut choose = |output: u16| visit(u32::from(input) << 16 | u32::from(output));
        if site.insertion.is_none() {
            choose(input);
        }
        if site.insertion.is_some() || site.input != 0 {
            self.tables.permitted.each(self.rules, self.context(site), |edit| {
                choose(input);
                self.rules.members(edit.to).for_each(&mut choose);
            });
        }
    }

    fn after(&self, step: usize, state: u32, choice: u32) -> Option<u32> {
        if self.states() == 1 {
            return Some(0);
        }
        let (site, state, rules) = (self.site(step), State::unpack(state), self.rules);
        let [input, output] = Self::segments(choice);
        let edited = output != input;
        let spent = rules.most_edits > 0 && state.edits >= rules.most_edits;
        if edited && (spent || !state.inserting && site.insertion.unwrap_or(0) > 0) {
            return None;
        }
        let to = State {
            markedness: match self.is_read(step, output) {
                true => rules.markedness.after(state.markedness, output),
                false => state.markedness,
            },
            edits: state.edits + u32::from(edited && rules.most_edits > 0),
            inserting: edited && site.insertion.is_some_and(|i| i + 1 < rules.most_insertions),
        };
        Some(to.pack())
    }

    /// The faithfulness constraints whose input and context fit, each with the outputs it marks.
    fn conditions(&self, step: usize, visit: &mut dyn FnMut(Condition)) {
        self.tables.faithfulness.each(self.rules, self.context(self.site(step)), |edit| {
            visit(Condition { constraint: edit.constraint as u16, choices: edit.to as u16 });
        });
    }

    fn marks(
        &self,
        step: usize,
        choice: u32,
        to: u32,
        conditions: &[Condition],
        marked: &mut Marked<'_>,
    ) {
        let [input, output] = Self::segments(choice);
        if self.is_read(step, output) {
            let state = State::unpack(to).markedness;
            self.rules
                .markedness
                .each_mark(state, |constraint| marked.add_if(constraint as u16, true));
        }
        // A copy stays in registers.
        let (mut own, holds) = (core::mem::take(marked), self.rules.sets_with(output));
        if let Some(&universal) = self.universal.get(usize::from(input != 0)) {
            // Patterns that mark every edit come first, and no constraint has two.
            let is_universal = |condition: &Condition| {
                u32::from(condition.choices) == u32::from_le_bytes(universal)
            };
            let (every, some) =
                conditions.split_at_checked(conditions.partition_point(is_universal)).assured();
            if input != output {
                some.iter().for_each(|some| own.add_if(some.constraint, holds(some.choices)));
            } else if step + 1 < self.steps() {
                own.are_credits = true;
                every.iter().for_each(|every| own.add_if(every.constraint, true));
            }
        } else if input != output {
            // A constraint marks an edit once, however many of its patterns fit. They come together.
            let mut latest = None;
            for condition in conditions.iter().filter(|condition| holds(condition.choices)) {
                own.add_if(
                    condition.constraint,
                    latest.replace(condition.constraint) != Some(condition.constraint),
                );
            }
        }
        *marked = own;
    }

    fn most_other_marks(&self) -> usize {
        self.rules.markedness.most_marks
    }

    fn sounds(&self, label: u32) -> impl Iterator<Item = u16> {
        let [_, output] = Self::segments(label);
        (output != 0).then_some(output).into_iter()
    }
}
