//! The candidates that rules make of a word, by inserting, deleting, replacing and moving segments,
//! and by building syllables and feet over them.

mod halves;

use super::patterns::Context;
use super::rules::{Extras, Tables};
use super::{Condition, Double, Footing, Generator, Half, Marked, Room, Rules};
use crate::bytes::word_at;
use crate::error::ensure;
use crate::memory::{Assured, at};
use crate::{Error, Result};
use core::num::NonZeroUsize;

/// Indices into [`Extras::events`]. A change to input segment s has the index `CHANGES` + s.
const BOUNDARY: usize = 0;
const DELETION: usize = 1;
const CHANGES: usize = 2;

/// The [`Generator`] of the candidates that rules make of one word.
///
/// Each input segment, and then the right edge, has one step for each insertion that may precede it
/// and one for itself. If the rules have double edits, a further step before those emits the second
/// output of a breaking of the previous segment. With prosody, an arc that has an output may also
/// [begin a syllable](Edits::opening).
#[derive(Clone, Copy, Debug)]
pub struct Edits<'a> {
    rules: &'a Rules<'a>,
    tables: Tables<'a>,
    extras: Extras<'a>,
    word: &'a [u16],
    /// [`Tables::universal`] if marks are [relative](Edits::relative), else empty.
    universal: &'a [[u8; 4]],
}

/// The generator's state: that of the markedness automaton, the edits so far, and any unfinished edit.
#[derive(Clone, Copy)]
struct State {
    markedness: u32,
    edits: u32,
    /// 0, or [`State::INSERTING`], or [`State::between`] the halves of a double edit.
    open: u32,
}

impl State {
    /// The previous step inserted a segment. Insertions must fill the first insertion steps of a
    /// position, so that each candidate has only one path.
    const INSERTING: u32 = 1;

    const fn unpack(state: u32) -> Self {
        Self { markedness: state >> 18, edits: state >> 10 & 0xff, open: state & 0x3ff }
    }

    const fn pack(self) -> u32 {
        self.markedness << 18 | self.edits << 10 | self.open
    }

    /// The value of `open` after the first half of `double`, which had this `output`.
    const fn between(double: Double, output: u16) -> u32 {
        let output = (output & Double::MOST_BROKEN) as u32;
        match double {
            Double::Metathesis => 2,
            Double::Coalescence => 3,
            Double::Breaking => 0x100 | output,
            Double::TwoForTwo => 0x200 | output,
        }
    }

    /// The double edit of which only the first half has been made.
    const fn double(self) -> Option<Double> {
        match self.open {
            0 | Self::INSERTING => None,
            2 => Some(Double::Metathesis),
            3 => Some(Double::Coalescence),
            4..0x200 => Some(Double::Breaking),
            _ => Some(Double::TwoForTwo),
        }
    }

    const fn first_output(self) -> u16 {
        self.open as u16 & Double::MOST_BROKEN
    }
}

/// From the lowest bit, a label has 12 for its output, 4 for the number of the [`Footing`] of a syllable that
/// it begins, 12 for its input, and 4 for its [`Half`].
const fn label(input: u16, output: u16) -> u32 {
    (input as u32) << 16 | output as u32
}

/// The index in [`Footing::ALL`] of the syllable that a label begins. It is out of range if there is none.
const fn opening_index(label: u32) -> usize {
    ((label >> 12 & 0xf) as usize).wrapping_sub(1)
}

/// Whether a label replaces or deletes its input, or inserts. Metathesis does not count, nor the
/// second half of a coalescence or a breaking.
const fn changes_input(label: u32) -> bool {
    let [input, output] = Edits::segments(label);
    let is_moved = match Half::of(label) {
        None | Some(Half { double: Double::TwoForTwo, .. }) => false,
        Some(Half { double, is_second }) => is_second || matches!(double, Double::Metathesis),
    };
    input != output && !is_moved
}

/// The place in the input word that a step handles.
#[derive(Clone, Copy)]
struct Site {
    /// How many input segments precede it.
    position: usize,
    /// For an insertion step, its index among those at this position.
    insertion: Option<usize>,
    /// The input segment, or 0.
    input: u16,
    /// Whether this step may emit the second output of a breaking (`e → a i`) of the previous segment.
    is_tail: bool,
}

impl<'a> Edits<'a> {
    /// The generator for a word that [`Rules::read`] has read.
    pub fn new(rules: &'a Rules<'a>, word: &'a [u16]) -> Self {
        Self { rules, tables: rules.tables(), extras: rules.extras(), word, universal: &[] }
    }

    /// The same candidates with far fewer marks, if the rules have an index. A constraint that
    /// marks every edit of a segment instead gives -1 to the unedited segment. That shifts the
    /// marks of all candidates equally, so no comparison changes.
    pub const fn relative(self) -> Self {
        Self { universal: self.tables.universal, ..self }
    }

    /// The input and the output sound that an arc's label stands for. Either may be 0.
    pub const fn segments(label: u32) -> [u16; 2] {
        [(label >> 16) as u16 & 0xfff, label as u16 & 0xfff]
    }

    /// Whether an arc's label stands for a change.
    pub const fn is_edit(label: u32) -> bool {
        label >> 16 != label & 0xfff
    }

    /// If an arc's output begins a syllable, how that syllable is footed.
    pub fn opening(label: u32) -> Option<Footing> {
        Footing::ALL.get(opening_index(label)).copied()
    }

    /// Calls `visit` with the constraint of each mark that the word earns if nothing is edited.
    pub fn each_faithful_mark(&self, mut visit: impl FnMut(usize)) {
        let (rules, mut state) = (self.rules, 0);
        for position in 0..=self.word.len() {
            let context = Context::of_segment(self.word, position);
            state = self.after_boundary(state, context.input);
            state = rules.markedness.after(state, rules.plain(context.input));
            rules.markedness.each_mark(state, &mut visit);
            if self.extras.is_phonotactic {
                let mut latest = None;
                self.each_condition(context, &mut |Condition { constraint, .. }| {
                    if latest.replace(constraint) != Some(constraint) {
                        visit(constraint.into());
                    }
                });
            }
        }
    }

    /// The harmony of the word as it stands: minus the sum of the weights of its marks. Rules that build
    /// prosody or ban outputs are [`Error::Unsupported`], since such a word may be no candidate.
    pub fn harmony(&self, weights: &[f32]) -> Result<f32> {
        ensure(weights.len() == self.constraints(), Error::BadShape)?;
        ensure(self.extras.banned == 0, Error::Unsupported)?;
        let mut harmony = 0.0;
        self.each_faithful_mark(|constraint| harmony -= at(weights, constraint));
        ensure(harmony.is_finite(), Error::NotFinite).map(|()| harmony)
    }

    fn has_doubles(&self) -> bool {
        !self.extras.permitted.0.is_empty()
    }

    /// How many steps each input segment has.
    fn period(&self) -> NonZeroUsize {
        NonZeroUsize::MIN
            .saturating_add(self.rules.most_insertions + usize::from(self.has_doubles()))
    }

    fn site(&self, step: usize) -> Site {
        let (position, phase) = (step / self.period(), step % self.period());
        let phase = phase.checked_sub(self.has_doubles().into());
        let insertion = phase.filter(|&phase| phase < self.rules.most_insertions);
        let input = self.word.get(position).filter(|_| phase == Some(self.rules.most_insertions));
        Site { position, insertion, input: input.copied().unwrap_or(0), is_tail: phase.is_none() }
    }

    /// Whether the markedness automaton makes a transition: on an output segment, at the right
    /// edge, or on a deletion if the rules track deletions.
    fn is_read(&self, step: usize, choice: u32) -> bool {
        let [input, output] = Self::segments(choice);
        output != 0 || step + 1 == self.steps() || input != 0 && !self.extras.events.is_empty()
    }

    /// The automaton's state once it has read any boundary before the segment `input`.
    fn after_boundary(&self, state: u32, input: u16) -> u32 {
        let variant = input.saturating_sub(1).checked_div(self.extras.listed).unwrap_or(0);
        if variant % 2 == 1 { self.after_event(state, BOUNDARY) } else { state }
    }

    fn after_event(&self, state: u32, event: usize) -> u32 {
        let column = self.extras.events.get(event).map(|&column| u32::from_le_bytes(column));
        column.map_or(state, |column| self.rules.markedness.by(state, column))
    }

    /// The automaton's state once it has read the start of a syllable, if `choice` begins one.
    fn after_opening(&self, state: u32, choice: u32) -> Option<u32> {
        let column = self.extras.openings.get(opening_index(choice))?;
        Some(self.rules.markedness.by(state, u32::from_le_bytes(*column)))
    }

    /// The automaton's state after the events that precede the output of `choice`: a morpheme
    /// boundary, and a deletion or the changes to input segments.
    #[inline(never)]
    fn after_events(&self, site: Site, state: u32, choice: u32) -> u32 {
        let mut state = self.after_boundary(state, site.input);
        if Self::segments(choice)[1] == 0 {
            return if site.input == 0 { state } else { self.after_event(state, DELETION) };
        }
        let partner = self.partner(site, choice).map(|context| context.input);
        for input in [changes_input(choice).then_some(site.input), partner].into_iter().flatten() {
            state = self.after_event(state, CHANGES + usize::from(input));
        }
        state
    }

    /// Visits the faithful choice first, and then each edit that the rules permit at `step`.
    fn segmental_choices(&self, step: usize, visit: &mut dyn FnMut(u32)) {
        let site = self.site(step);
        let input = self.rules.plain(site.input);
        let mut choose = |output: u16| visit(label(input, output));
        if site.insertion.is_none() && !site.is_tail {
            choose(input);
        }
        if site.insertion.is_some() || site.input != 0 {
            self.tables.permitted.each(self.rules, self.context(site), |edit| {
                choose(input);
                self.rules.members(edit.to).for_each(&mut choose);
            });
        }
        if self.has_doubles() {
            self.double_choices(site, &mut |choice| {
                [label(input, input), choice].into_iter().for_each(&mut *visit)
            });
        }
    }

    fn each_condition(&self, context: Context<'_>, visit: &mut dyn FnMut(Condition)) {
        self.tables.faithfulness.each(self.rules, context, |edit| {
            visit(Condition { constraint: edit.constraint as u16, choices: edit.to as u16 });
        });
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
        (self.word.len() + 1).saturating_mul(self.period().get())
    }

    fn states(&self) -> usize {
        let inserting = if self.rules.most_insertions > 1 { 2 } else { 1 };
        let halves = if self.has_doubles() { 2 + 2 * usize::from(Double::MOST_BROKEN) } else { 0 };
        let states = self.rules.markedness.states * (self.rules.most_edits as usize + 1);
        states.saturating_mul(inserting + halves)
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

    fn choices(&self, step: usize, visit: &mut dyn FnMut(u32)) {
        let openings = self.extras.openings.len() as u32;
        if openings == 0 {
            return self.segmental_choices(step, visit);
        }
        self.segmental_choices(step, &mut |choice| {
            let most = if Self::segments(choice)[1] == 0 { 0 } else { openings };
            (0..most + 1).for_each(|opening| visit(choice | opening << 12));
        });
    }

    fn after(&self, step: usize, state: u32, choice: u32) -> Option<u32> {
        if self.states() == 1 {
            return Some(0);
        }
        let (site, state, rules) = (self.site(step), State::unpack(state), self.rules);
        let open = self.open_after(site, state, choice)?;
        let is_counted = rules.most_edits > 0 && Self::is_edit(choice) && state.double().is_none();
        if is_counted && state.edits >= rules.most_edits {
            return None;
        }
        let output = Self::segments(choice)[1];
        let mut markedness =
            self.after_opening(state.markedness, choice).unwrap_or(state.markedness);
        if !self.extras.events.is_empty() {
            markedness = self.after_events(site, markedness, choice);
        }
        if output != 0 || step + 1 == self.steps() {
            markedness = rules.markedness.after(markedness, output);
        }
        let is_banned = self.extras.banned != 0 && markedness == self.extras.banned;
        let edits = state.edits + u32::from(is_counted);
        (!is_banned).then_some(State { markedness, edits, open }.pack())
    }

    /// The faithfulness constraints whose input and context fit, each with the outputs it marks.
    fn conditions(&self, step: usize, visit: &mut dyn FnMut(Condition)) {
        self.each_condition(self.context(self.site(step)), visit);
    }

    fn marks(
        &self,
        step: usize,
        choice: u32,
        [from, to]: [u32; 2],
        conditions: &[Condition],
        marked: &mut Marked<'_>,
    ) {
        let [input, output] = Self::segments(choice);
        if self.rules.markedness.most_marks > 0 {
            let opened = self.after_opening(State::unpack(from).markedness, choice);
            let read = self.is_read(step, choice).then_some(State::unpack(to).markedness);
            for state in [opened, read].into_iter().flatten() {
                self.rules.markedness.each_mark(state, |own| marked.add_if(own as u16, true));
            }
        }
        if Half::of(choice).is_some() {
            self.double_marks(self.site(step), State::unpack(from), choice, marked);
        }
        // Work on a local copy of `marked`, which the compiler keeps in registers.
        let (mut own, holds) = (core::mem::take(marked), self.rules.sets_with(output));
        if let Some(&universal) = self.universal.get(usize::from(input != 0)) {
            // Conditions that mark every edit are sorted first, and no constraint has two.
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
        } else if changes_input(choice) || self.extras.is_phonotactic {
            // A constraint marks an edit once, however many of its patterns match. Its conditions
            // are adjacent, so comparing with the previous one removes repeats.
            let mut latest = None;
            let is_paired = Half::of(choice).is_some_and(|half| half.double == Double::TwoForTwo);
            let applies = |condition: &&Condition| {
                holds(condition.choices)
                    && (!is_paired
                        || at(self.extras.marks_halves, condition.constraint.into()) != 0)
            };
            for condition in conditions.iter().filter(applies) {
                own.add_if(
                    condition.constraint,
                    latest.replace(condition.constraint) != Some(condition.constraint),
                );
            }
        }
        *marked = own;
    }

    fn most_other_marks(&self) -> usize {
        let doubles = if self.has_doubles() { 2 * self.constraints() } else { 0 };
        let states = if self.extras.openings.is_empty() { 1 } else { 2 };
        self.rules.markedness.most_marks.saturating_mul(states).saturating_add(doubles)
    }

    fn sounds(&self, label: u32) -> impl Iterator<Item = u16> {
        let [_, output] = Self::segments(label);
        let stress = Self::opening(label).and_then(Footing::stress);
        stress.into_iter().chain((output != 0).then_some(output))
    }
}
