//! The forward-backward algorithm over the [states](super::states) of a sentence and the frames of an attempt.
//!
//! A path's sounds are spread over the frames by CTC's rule. A *column* holds, after one frame, the
//! forward weight α of the paths for each state that they have reached and each lane that they end in.
//! Only a band of states is kept in each column, so the time for a paragraph grows with its length.
//!
//! If there is no room for all columns, only some are kept from the forward pass as checkpoints, and the
//! others are worked out again on the way back. So the memory that is needed hardly grows with the frames.

use super::frames::{END, Frame, Frames};
use super::lanes::{LANES, Lanes};
use super::listener::Listener;
use super::slots::{Extra, Right, Slot, WordSlot};
use super::states::{self, ANY_SOUND, ENDS, ENDS_WORD, EXTRA, FIRST_HALF, SKIP_ON, STARTS, State};
use super::{Mass, Said, inventory};
use crate::Result;
use crate::memory::{self, Assured, Carve, at, row, row_mut, set, words_for};
use crate::number::{Real, vector};
use core::ops::Range;

/// Each column is scaled to this sum, and each weight raised by `FLOOR`, so that no product of two
/// overflows or is subnormal.
const SCALE: f32 = 1e13;
const FLOOR: f32 = 1e-12;
/// The band starts at the first state with this share of a column's weight, and has so many states.
const BEAM: f32 = 1e-12;
const BAND: usize = 256;
/// The band's end moves in steps of this many states, since each move costs a [`Alignment::tune`].
const BAND_STEP: usize = 64;
/// A smaller posterior in one frame is not recorded.
const NEGLIGIBLE: f32 = 1e-5;
/// The backward pass leaves out the words at either end that have no more than this.
const LOST: f32 = 1e-5;
/// A smaller one counts as an error, but not toward which error it was.
const UNNAMED: f32 = 1e-4;

/// The forward weights at one state, as a frame begins.
#[derive(Clone, Copy)]
struct Paths {
    /// The paths in this state whose sound goes on in each lane.
    lasting: Lanes,
    /// Those in this state that may begin each lane's sound.
    free: Lanes,
    /// Those in earlier states that may begin it by entering this one.
    arriving: Lanes,
    /// The weight of beginning each lane's sound here in any other way: as an insertion, as more extra
    /// speech, or as the second half of its phone.
    others: Lanes,
}

/// The weight of skipping one more word. To stop early costs the same wherever it happens.
#[inline(always)]
fn skipping_on(frame: &Frame) -> f32 {
    if frame.sounds[1] == END { 1.0 } else { SKIP_ON }
}

/// Calls `visit` with the paths at each state in turn, and the item of `beside` for that state.
#[inline(always)]
fn sweep<T>(
    states: &[State],
    column: &[Lanes],
    frame: &Frame,
    beside: &mut [T],
    mut visit: impl FnMut(&State, Paths, &mut T),
) {
    // The paths before this word that have not just skipped one, and those that have; the paths after
    // this word; and those after the previous state.
    let [mut entering, mut skipping, mut exiting, mut leaving] = [Lanes::default(); 4];
    let (inserts, mut completing) = (states::inserting(frame.sounds), None);
    for ((state, &cell), item) in states.iter().zip(column).zip(beside) {
        if state.is(STARTS | EXTRA) {
            leaving = entering + skipping;
        }
        let (arriving, lasting) = (leaving, cell * frame.repeats);
        let free = Lanes::all(cell.sum() + FLOOR) - lasting;
        if state.is(EXTRA) {
            entering = entering + free;
            visit(
                state,
                Paths { lasting, free, arriving, others: Lanes::all(ANY_SOUND) * free },
                item,
            );
            continue;
        }
        if state.is(FIRST_HALF) {
            completing = Some(free * state.completing(frame.sounds));
            visit(state, Paths { lasting, free, arriving, others: Lanes::default() }, item);
            continue;
        }
        leaving = free + Lanes::all(state.drop) * arriving;
        let others = completing.take().map_or(inserts * leaving, |own| own + inserts * leaving);
        visit(state, Paths { lasting, free, arriving, others }, item);
        if state.is(ENDS) {
            exiting = exiting + leaving;
        }
        if state.is(ENDS_WORD) {
            let further = state.edit * skipping_on(frame);
            skipping = Lanes::all(state.skip()) * entering + Lanes::all(further) * skipping;
            entering = core::mem::take(&mut exiting);
        }
    }
}

/// What is known of a column besides its weights.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Head {
    frame: Frame,
    /// The sum of its weights.
    total: f32,
    /// The states that it has weights for, from the first to the one after the last.
    band: [u16; 2],
    /// If the column is kept, the depth of the [`Alignment::advance`] that leads to the next one kept.
    depth: u32,
}

/// How well the frames fit the sentence.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fit {
    /// The logarithm of their weight under the sentence, over that under any sounds at all.
    pub log_odds: f32,
    /// Whether any frame had speech.
    pub has_speech: bool,
    /// The weight of the paths through any sounds, by the lane that they end in. It adds up to 1.
    any: Lanes,
}

impl Fit {
    /// Takes in a frame that multiplied the weight under the sentence by `growth`.
    #[inline(always)]
    fn add(&mut self, frame: &Frame, growth: f32) {
        let lasting = self.any * frame.repeats;
        let beginning = (Lanes::all(1.0) - lasting) * Lanes::split(1.0, ANY_SOUND);
        let any = frame.chances * (lasting + beginning);
        let total = if frame.sounds[1] == END { 1.0 } else { any.sum() };
        self.any = any * Lanes::all(1.0 / total);
        self.log_odds += Real::ln(growth / total);
        self.has_speech |= frame.is_speech();
    }
}

/// An alignment under way.
pub(super) struct Alignment<'a, 's> {
    listener: Listener<'a>,
    frames: Frames<'s>,
    states: &'s mut [State],
    /// The sounds for which the `tuned` states have their weights.
    sounds: [u16; LANES],
    tuned: Range<usize>,
    heads: &'s mut [Head],
    columns: &'s mut [Lanes],
    /// The backward weights β: of the ways to the end from the column that the backward pass has reached.
    onward: &'s mut [Lanes],
    /// Σβ, and Σαβ with that column.
    onward_total: f32,
    whole: f32,
    /// The states that `onward` is kept for. Later ones are left behind, and earlier ones have 0.
    likely: Range<usize>,
    /// `arriving` and `free` at each state.
    passing: &'s mut [[Lanes; 2]],
}

/// No frame is worked out again more often than this.
const DEPTH: u32 = 3;
/// Fewer columns than this would save little memory, and take more time.
const LEAST_COLUMNS: usize = 13;

/// With so many columns, an [`Alignment::advance`] of [`DEPTH`] covers the frames and their end. A
/// frame whose token has two sounds takes two columns.
const fn columns_for(frames: usize) -> usize {
    let (frames, mut columns) = (frames.saturating_mul(2), LEAST_COLUMNS);
    while (columns - 1) * columns * (columns + 1) * (columns + 2) / 24 <= frames && columns < 1 << 7
    {
        columns += 1;
    }
    if frames < columns - 2 { frames + 2 } else { columns }
}

impl<'a, 's> Alignment<'a, 's> {
    /// The words of scratch that it takes, with its states.
    pub const fn words(states: usize, frames: usize) -> usize {
        let columns = columns_for(frames);
        let cells = states.saturating_mul(columns + 3);
        memory::total([State::words(states), words_for::<Head>(columns), words_for::<Lanes>(cells)])
    }

    /// Prepares to align `frames` with `states`.
    pub fn new(
        listener: Listener<'a>,
        states: &'s mut [State],
        frames: Frames<'s>,
        mut scratch: &'s mut [u32],
    ) -> Result<Self> {
        let count = states.len();
        let (onward, passing) = (scratch.carve(count)?, scratch.carve(count)?);
        let each = words_for::<Head>(1).saturating_add(words_for::<Lanes>(count));
        let room = scratch.len().checked_div(each).assured();
        let columns = room.min(2 * frames.count() + 2).max(columns_for(frames.count()));
        Ok(Self {
            listener,
            frames,
            states,
            sounds: [0; LANES],
            tuned: 0..0,
            heads: scratch.carve(columns)?,
            columns: scratch.carve(columns.saturating_mul(count))?,
            onward,
            onward_total: 0.0,
            whole: 0.0,
            likely: count.wrapping_sub(1)..count,
            passing,
        })
    }

    /// Gives the states in `band` their weights for the sounds of `frame`.
    #[cfg_attr(target_arch = "x86_64", inline(always))]
    fn tune(&mut self, frame: &Frame, band: Range<usize>) {
        if band.start < self.tuned.start || band.end > self.tuned.end {
            self.sounds = [0; LANES];
        }
        self.tuned = band.clone();
        let lanes = self.sounds.iter_mut().zip(frame.sounds).zip(frame.chances.0).enumerate();
        for (lane, ((tuned, sound), chance)) in lanes {
            if (chance == 0.0) | (*tuned == sound) {
                continue;
            }
            *tuned = sound;
            let features = self.listener.features(sound);
            for state in self.states.get_mut(band.clone()).assured() {
                let weight = state.weight_of(sound, features);
                set(&mut state.say.0, lane, weight);
            }
        }
    }

    /// Fills the columns after `first`, as far as they and the frames go. Returns the last one that
    /// it filled, and whether that is the end.
    fn forward(&mut self, first: usize, fit: Option<&mut Fit>) -> (usize, bool) {
        vector::widest(
            #[inline(always)]
            || self.fill(first, fit),
        )
    }

    #[inline(always)]
    fn fill(&mut self, first: usize, mut fit: Option<&mut Fit>) -> (usize, bool) {
        let count = self.states.len();
        for index in first + 1..self.heads.len() {
            let before = at(self.heads, index - 1);
            let Some(frame) = self.frames.after(&before.frame) else { return (index - 1, true) };
            let (is_end, [start, old_end]) = (frame.sounds[1] == END, before.band.map(usize::from));
            let end = if is_end { count } else { count.min((start + BAND) | (BAND_STEP - 1)) };
            self.tune(&frame, start..end);
            let (earlier, later) =
                self.columns.split_at_mut_checked(index.saturating_mul(count)).assured();
            let (column, cells) =
                (row_mut(earlier, count, index - 1), later.get_mut(start..end).assured());
            column.get_mut(old_end..end).assured().fill(Lanes::default());
            let chances = frame.chances * Lanes::all(SCALE / before.total);
            let mut total = 0.0;
            let (states, column) = (self.states.get(start..end), column.get(start..));
            sweep(
                states.assured(),
                column.assured(),
                &frame,
                cells,
                #[inline(always)]
                |state, Paths { lasting, free, arriving, others }, cell| {
                    *cell = chances * (lasting + state.say * arriving + others).with_blank(free);
                    total += cell.sum();
                },
            );
            let total = if is_end { cells.last().copied().assured().sum() } else { total };
            let total = total.larger(FLOOR * FLOOR);
            let left_behind = cells.iter().position(|cell| cell.sum() >= BEAM * total).unwrap_or(0);
            let band = [start + left_behind, end].map(|state| state as u16);
            set(self.heads, index, Head { frame, total, band, depth: 0 });
            if let Some(fit) = &mut fit {
                fit.add(&frame, total / SCALE);
            }
            if is_end {
                return (index, true);
            }
        }
        (self.heads.len().wrapping_sub(1), false)
    }

    /// Takes `onward` back over the frame of column `index`, and adds to `slots` and `words` the
    /// posterior of what happens in that frame. It leaves out the words whose posterior is negligible.
    #[inline(always)]
    fn backward(&mut self, index: usize, slots: &mut [Slot], words: &mut [WordSlot]) {
        let (Head { frame, band, .. }, before) =
            (at(self.heads, index), at(self.heads, index.wrapping_sub(1)));
        let end = self.likely.end.min(band[1].into());
        let start = usize::from(before.band[0]).min(end);
        self.tune(&frame, start & !(BAND_STEP - 1)..end);
        let states = self.states.get(start..end).assured();
        let column =
            row(self.columns, self.states.len(), index.wrapping_sub(1)).get(start..end).assured();
        sweep(
            states,
            column,
            &frame,
            self.passing,
            #[inline(always)]
            |_, paths, passing| {
                *passing = [paths.arriving, paths.free];
            },
        );
        let rescale = SCALE / self.onward_total;
        let (chances, inserts) =
            (frame.chances * Lanes::all(rescale), states::inserting(frame.sounds));
        // The weight of all paths through this frame, on the scale of the products below.
        let all = self.whole * rescale * (before.total / SCALE);
        let (share, negligible) = (Lanes::all(1.0 / all), NEGLIGIBLE * all);

        // The backward weight of each variable of `sweep`.
        let [mut entering, mut skipping, mut exiting, mut leaving, mut completing] =
            [Lanes::default(); 5];
        let ([mut total, mut whole, mut before_word], mut next_slot) = ([Lanes::default(); 3], 0);
        let onward = self.onward.get_mut(start..end).assured();
        let cells = states.iter().zip(column).zip(&*self.passing).zip(onward).enumerate();
        for (offset, (((state, &cell), &[arriving, free]), onward)) in cells.rev() {
            let (sounding, at) = (*onward * chances, start.wrapping_add(offset));
            let saying = state.say * sounding;
            if state.is(ENDS_WORD) {
                if whole.sum() < LOST * all {
                    self.likely.end = at + 1;
                } else if at < self.likely.start
                    && (before_word * (entering + skipping)).sum() < LOST * all
                {
                    break;
                }
                exiting = entering;
                entering = Lanes::all(state.skip()) * skipping;
                skipping = Lanes::all(state.edit * skipping_on(&frame)) * skipping;
            }
            let (own_free, own_arriving) = if state.is(EXTRA) {
                let going_on = Lanes::split(0.0, ANY_SOUND) * sounding;
                if let Some(word) = words.get_mut(usize::from(state.index)) {
                    let [first, further] = [arriving * saying, free * going_on];
                    record_extra(
                        &mut word.extra,
                        &frame,
                        [first, further].map(|own| (own * share).sum()),
                    );
                }
                (entering + going_on, saying)
            } else if state.is(FIRST_HALF) {
                let completed = state.completing(frame.sounds) * completing;
                if let Some(Slot { said, .. }) = slots.get_mut(next_slot) {
                    said.kept += (free * completed * share).sum();
                    said.begin(&frame, (arriving * saying * share).sum());
                }
                (completed, saying + leaving)
            } else {
                let inserting = inserts * sounding;
                let left = if state.is(ENDS) { exiting } else { leaving } + inserting;
                let dropping = Lanes::all(state.drop) * (left + Lanes::all(FLOOR));
                let left_here = free + Lanes::all(state.drop) * arriving;
                (completing, next_slot) = (sounding, state.index.into());
                if (arriving * (saying + dropping) + left_here * inserting).sum() > negligible
                    && let Some(slot) = slots.get_mut(next_slot)
                {
                    let flows = [arriving * saying, arriving * dropping, left_here * inserting];
                    record(slot, &frame, flows.map(|flow| flow * share));
                }
                (left, saying + dropping)
            };
            leaving = own_arriving;
            if state.is(STARTS | EXTRA) {
                (entering, skipping, before_word) =
                    (entering + own_arriving, skipping + own_arriving, arriving);
            }
            let own_free = own_free + Lanes::all(FLOOR);
            *onward =
                Lanes::all(own_free.sum() + sounding.0[0]) + frame.repeats * (sounding - own_free);
            (total, whole) = (total + *onward, whole + *onward * cell);
            self.likely.start = self.likely.start.min(at);
        }
        self.onward_total = total.sum().larger(FLOOR);
        self.whole = whole.sum().larger(FLOOR * FLOOR);
    }

    fn copy_column(&mut self, from: usize, to: usize) {
        let (count, head) = (self.states.len(), at(self.heads, from));
        let band = usize::from(head.band[0])..usize::from(head.band[1]);
        let (earlier, later) =
            self.columns.split_at_mut_checked(from.saturating_mul(count)).assured();
        if from > to {
            let copy = row_mut(earlier, count, to).get_mut(band.clone());
            memory::copy(later.get(band).assured(), copy.assured());
            set(self.heads, to, head);
        }
    }

    /// Goes on from column `first` as far as it can: at depth 0 until the columns are full, and
    /// otherwise by advances of one depth less, keeping the last column of each for the next to start
    /// from. Returns the columns that the last run filled, and whether they reach the end.
    fn advance(
        &mut self,
        mut first: usize,
        depth: u32,
        mut fit: Option<&mut Fit>,
    ) -> (Range<usize>, bool) {
        let Some(depth) = depth.checked_sub(1) else {
            let (last, is_end) = self.forward(first, fit);
            return (first..last, is_end);
        };
        loop {
            match self.advance(first, depth, fit.as_deref_mut()) {
                (run, false) if run.end > first => self.copy_column(run.end, first + 1),
                done => return done,
            }
            set(self.heads, first, Head { depth, ..at(self.heads, first) });
            first += 1;
        }
    }

    /// Gives each slot the posterior of what was said for it and inserted after it, and each word that of
    /// extra speech before it.
    pub fn run(mut self, slots: &mut [Slot], words: &mut [WordSlot]) -> Fit {
        slots.iter_mut().for_each(|slot| slot.said = Said::default());
        words.iter_mut().for_each(|word| {
            word.extra = Extra { chance: 0.0, sounds: 0.0, frames: [0; 2], ..word.extra }
        });
        set(self.columns, 0, Lanes::split(SCALE, 0.0));
        set(self.heads, 0, Head { total: SCALE, band: [0, 1], ..Head::default() });

        let mut fit = Fit::default();
        let (mut run, _) = self.advance(0, DEPTH, Some(&mut fit));
        self.onward.fill(Lanes::default());
        set(self.onward, self.states.len().wrapping_sub(1), Lanes::all(1.0));
        (self.onward_total, self.whole) = (1.0, at(self.heads, run.end).total);
        loop {
            vector::widest(
                #[inline(always)]
                || {
                    for before in run.clone().rev() {
                        self.backward(before + 1, slots, words);
                    }
                },
            );
            let Some(earlier) = run.start.checked_sub(1) else { return fit };
            (run, _) = self.advance(earlier, at(self.heads, earlier).depth, None);
        }
    }
}

/// Adds to a slot the chances that, in this frame, each lane's sound began as its phone, began
/// after its phone was dropped, and was inserted after it.
#[inline(always)]
fn record(Slot { right, said, .. }: &mut Slot, frame: &Frame, flows: [Lanes; 3]) {
    let [saying, dropping, inserting] = flows;
    said.omitted += dropping.sum();
    *if right.is(Right::OPTIONAL) { &mut said.kept } else { &mut said.dropped } += dropping.sum();
    said.begin(frame, saying.sum());
    let is_right = Lanes::of(frame.sounds, |sound| f32::from(right.has(sound)));
    let is_error = |sound| f32::from((sound != right.follower) & !inventory::is_free(sound));
    let (replacing, inserting) =
        (saying - saying * is_right, inserting * Lanes::of(frame.sounds, is_error));
    said.kept += (saying * is_right).sum();
    if inserting.sum() > said.inserted_peak {
        (said.inserted_peak, said.inserted_frame) = (inserting.sum(), frame.number());
    }
    let errors = [
        (replacing, &mut said.replaced, said.instead.as_mut_slice()),
        (inserting, &mut said.inserted, said.insertions.as_mut_slice()),
    ];
    for (chances, total, likeliest) in errors {
        *total += chances.sum();
        if chances.sum() > UNNAMED {
            let named =
                frame.sounds.into_iter().zip(chances.0).filter(|&(_, chance)| chance > UNNAMED);
            named.for_each(|(sound, chance)| Mass::add(likeliest, sound, chance));
        }
    }
}

/// Adds the chances that the first sound of some extra speech began in this frame, and that a further one did.
#[inline(always)]
fn record_extra(extra: &mut Extra, frame: &Frame, [first, further]: [f32; 2]) {
    // The frames come last to first. The span ends where the expected sounds reach 0.3.
    let passed = extra.sounds;
    (extra.chance, extra.sounds) = (extra.chance + first, passed + first + further);
    if passed < 0.3 && extra.sounds >= 0.3 {
        extra.frames = [frame.number(), frame.number().wrapping_add(1)];
    } else if first + further > 0.25 {
        extra.frames[0] = frame.number();
    }
}
