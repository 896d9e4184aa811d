//! The forward-backward algorithm over the slots of a sentence and the frames of an attempt.
//!
//! A path says or drops each phone of one pronunciation of each word, or skips the word, and may
//! insert sounds anywhere. Its sounds are spread over the frames by CTC's rule. A *column* holds,
//! after one frame, the weight of the paths for each slot that they have reached and each lane that
//! they end in.
//!
//! If there is no room for all columns, only some are kept from the forward pass, and the others are
//! worked out again on the way back. So the memory that is needed hardly grows with the frames.

use super::frames::{END, Frame, Frames};
use super::lanes::{LANES, Lanes};
use super::listener::Listener;
use super::{Accent, Mass, Slot};
use crate::Result;
use crate::memory::{self, Assured, Carve, at, row, row_mut, set, words_for};
use crate::number::{Real, vector};
use core::ops::Range;

// The prior weight of each thing that a path can do, beside 1 for saying the target.
const DROP: f32 = 0.08;
const INSERT: f32 = 0.002;
const SKIP: f32 = 0.004;
/// That of another sound, by the number of features in which it differs from the target.
const REPLACE: [f32; 10] =
    [0.024, 0.024, 0.017, 0.012, 0.0085, 0.006, 0.0042, 0.003, 0.0021, 0.0015];
/// A sound whose features are not known counts as this far from any other.
const UNKNOWN_DISTANCE: u32 = 5;
/// What multiplies a weight that goes against a teacher's mark.
const DISPUTED: f32 = 1e-3;
/// The weight of each sound in speech that is not the sentence.
const ANY_SOUND: f32 = 0.06;

/// Each column is scaled to this sum, and each weight raised by `FLOOR`, so that no product of two
/// overflows or is subnormal.
const SCALE: f32 = 1e13;
const FLOOR: f32 = 1e-12;
/// A smaller posterior in one frame is not recorded.
const NEGLIGIBLE: f32 = 1e-5;
/// The backward pass leaves out the words at either end that have no more than this.
const LOST: f32 = 1e-6;
/// A smaller one counts as an error, but not toward which error it was.
const UNNAMED: f32 = 1e-4;

const INSERTS: Lanes = Lanes::split(0.0, INSERT);

/// What a path may do at one slot.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Prior {
    /// The weight of saying each lane's sound for it.
    say: Lanes,
    drop: f32,
    /// The weight of skipping its word, if it is the last slot of the word.
    skip: f32,
    /// The weight of saying the target, and what multiplies that of another sound.
    keep: f32,
    replace: f32,
    features: u32,
    target: u16,
    /// Which of [`STARTS`], [`ENDS`] and [`ENDS_WORD`] hold.
    edges: u16,
}

/// The slot starts a pronunciation, ends one, or ends the last one of its word.
const STARTS: u16 = 1;
const ENDS: u16 = 2;
const ENDS_WORD: u16 = 4;

/// The paths at one slot, as a frame begins.
#[derive(Clone, Copy)]
struct Paths {
    /// Those whose sound goes on in each lane.
    lasting: Lanes,
    /// Those that may begin each lane's sound, and have come to this slot itself.
    free: Lanes,
    /// The same for those that are about to say or drop this slot's phone.
    arriving: Lanes,
    /// The same for those that have just said or dropped it.
    leaving: Lanes,
}

/// Calls `visit` with the paths at each slot in turn, and the item of `beside` for that slot.
#[inline(always)]
fn sweep<T>(
    priors: &[Prior],
    column: &[Lanes],
    frame: &Frame,
    beside: &mut [T],
    mut visit: impl FnMut(&Prior, Paths, &mut T),
) {
    let [mut entering, mut exiting, mut leaving] = [Lanes::default(); 3];
    for ((prior, &cell), item) in priors.iter().zip(column).zip(beside) {
        let arriving = if prior.edges & STARTS != 0 { entering } else { leaving };
        let lasting = cell * frame.repeats;
        let free = Lanes::all(cell.sum() + FLOOR) - lasting;
        leaving = free + Lanes::all(prior.drop) * arriving;
        visit(prior, Paths { lasting, free, arriving, leaving }, item);
        if prior.edges & ENDS != 0 {
            exiting = exiting + leaving;
        }
        if prior.edges & ENDS_WORD != 0 {
            entering = core::mem::take(&mut exiting) + Lanes::all(prior.skip) * entering;
        }
    }
}

/// A column's frame, and the sum of its weights.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Head {
    frame: Frame,
    total: f32,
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
    priors: &'s mut [Prior],
    /// The sounds for which `priors` have their weights.
    sounds: [u16; LANES],
    heads: &'s mut [Head],
    columns: &'s mut [Lanes],
    /// The weight of the ways to the end from the column that the backward pass has reached.
    onward: &'s mut [Lanes],
    /// The sum of `onward`, and that of its products with that column.
    onward_total: f32,
    whole: f32,
    /// The slots that `onward` is kept for. Later ones are left behind, and earlier ones have 0.
    likely: Range<usize>,
    /// `arriving` and `leaving` at each slot.
    passing: &'s mut [[Lanes; 2]],
}

/// No frame is worked out again more often than this.
const DEPTH: u32 = 2;
/// Fewer columns than this would save little memory, and take more time.
const LEAST_COLUMNS: usize = 18;

/// With so many columns, an [`Alignment::advance`] of [`DEPTH`] covers the frames and their end. A
/// frame whose token has two sounds takes two columns.
const fn columns_for(frames: usize) -> usize {
    let (frames, mut columns) = (frames.saturating_mul(2), LEAST_COLUMNS);
    while (columns - 1) * columns * (columns + 1) / 6 <= frames && columns < 1 << 8 {
        columns += 1;
    }
    if frames < columns - 2 { frames + 2 } else { columns }
}

impl<'a, 's> Alignment<'a, 's> {
    /// The words of scratch that it takes.
    pub const fn words(slots: usize, frames: usize) -> usize {
        let columns = columns_for(frames);
        let cells = slots.saturating_mul(columns + 3);
        memory::total([
            words_for::<Prior>(slots),
            words_for::<Head>(columns),
            words_for::<Lanes>(cells),
        ])
    }

    /// Prepares to align `frames` with `slots`. `wrong` is empty, or a teacher's mark for each phone.
    pub fn new(
        accent: &Accent<'a>,
        slots: &[Slot],
        wrong: &[u8],
        frames: Frames<'s>,
        mut scratch: &'s mut [u32],
    ) -> Result<Self> {
        let (listener, priors) = (accent.listener(), scratch.carve::<Prior>(slots.len())?);
        for (index, (prior, slot)) in priors.iter_mut().zip(slots).enumerate() {
            let (before, after) = (slots.get(index.wrapping_sub(1)), slots.get(index + 1));
            let edge = |edge: u16, other: Option<&Slot>, shares: fn(&Slot, &Slot) -> bool| {
                if other.is_some_and(|other| shares(slot, other)) { 0 } else { edge }
            };
            let edges = edge(STARTS, before, Slot::shares_pronunciation)
                | edge(ENDS, after, Slot::shares_pronunciation)
                | edge(ENDS_WORD, after, Slot::shares_word);
            let (keep, edit) = match wrong.get(index.wrapping_sub(1)) {
                _ if slot.segment == 0 => (1.0, 0.0),
                Some(0) => (1.0, DISPUTED),
                Some(_) => (DISPUTED, 1.0),
                None => (1.0, 1.0),
            };
            let target =
                if after.is_none() { END } else { accent.audible(slot.segment, frames.tokens()) };
            let (drop, skip, features) = (DROP * edit, SKIP * edit, listener.features(target));
            *prior = Prior {
                say: Lanes::default(),
                drop,
                skip,
                keep,
                replace: edit,
                features,
                target,
                edges,
            };
        }
        let (onward, passing) = (scratch.carve(slots.len())?, scratch.carve(slots.len())?);
        let each = words_for::<Head>(1).saturating_add(words_for::<Lanes>(slots.len()));
        let room = scratch.len().checked_div(each).assured();
        let columns = room.min(2 * frames.count() + 2).max(columns_for(frames.count()));
        Ok(Self {
            listener,
            frames,
            priors,
            sounds: [0; LANES],
            heads: scratch.carve(columns)?,
            columns: scratch.carve(columns.saturating_mul(slots.len()))?,
            onward,
            onward_total: 0.0,
            whole: 0.0,
            likely: slots.len().wrapping_sub(1)..slots.len(),
            passing,
        })
    }

    /// Gives the first so many `slots` their weights for the sounds of `frame`.
    #[cfg_attr(target_arch = "x86_64", inline(always))]
    fn tune(&mut self, frame: &Frame, slots: usize) {
        let lanes = self.sounds.iter_mut().zip(frame.sounds).zip(frame.chances.0).enumerate();
        for (lane, ((tuned, sound), chance)) in lanes {
            if (chance == 0.0) | (*tuned == sound) {
                continue;
            }
            *tuned = sound;
            let (features, is_sound) = (self.listener.features(sound), f32::from(sound != END));
            for prior in self.priors.iter_mut().take(slots) {
                let is_known = (features != 0) & (prior.features != 0);
                let differences = (features ^ prior.features).count_ones();
                let distance = if is_known { differences } else { UNKNOWN_DISTANCE } as usize;
                let other =
                    is_sound * prior.replace * at(&REPLACE, distance.min(REPLACE.len() - 1));
                let own = f32::from(sound == prior.target);
                set(&mut prior.say.0, lane, own * prior.keep + (1.0 - own) * other);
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
        let slots = self.priors.len();
        // The backward pass may have left some slots out of tune.
        self.sounds = [0; LANES];
        for index in first + 1..self.heads.len() {
            let before = at(self.heads, index - 1);
            let Some(frame) = self.frames.after(&before.frame) else { return (index - 1, true) };
            self.tune(&frame, slots);
            let (earlier, later) =
                self.columns.split_at_mut_checked(index.saturating_mul(slots)).assured();
            let chances = frame.chances * Lanes::all(SCALE / before.total);
            let mut total = Lanes::default();
            sweep(
                self.priors,
                row(earlier, slots, index - 1),
                &frame,
                later,
                |prior, paths, cell| {
                    let Paths { lasting, free, arriving, leaving } = paths;
                    *cell = chances
                        * ((lasting + Lanes::BLANK * free)
                            + (prior.say * arriving + INSERTS * leaving));
                    total = total + *cell;
                },
            );
            let is_end = frame.sounds[1] == END;
            let total = if is_end { at(later, slots.wrapping_sub(1)).sum() } else { total.sum() };
            let total = total.larger(FLOOR * FLOOR);
            set(self.heads, index, Head { frame, total, depth: 0 });
            if let Some(fit) = &mut fit {
                fit.add(&frame, total / SCALE);
            }
            if is_end {
                return (index, true);
            }
        }
        (self.heads.len().wrapping_sub(1), false)
    }

    /// Takes `onward` back over the frame of column `index`, and adds to `slots` the posterior of
    /// what happens in that frame. It leaves out the words whose posterior is negligible.
    #[inline(always)]
    fn backward(&mut self, index: usize, slots: &mut [Slot]) {
        let (frame, before) = (at(self.heads, index).frame, at(self.heads, index.wrapping_sub(1)));
        self.tune(&frame, self.likely.end);
        let priors = self.priors.get(..self.likely.end).assured();
        let column = row(self.columns, self.priors.len(), index.wrapping_sub(1));
        sweep(priors, column, &frame, self.passing, |_, paths, passing| {
            *passing = [paths.arriving, paths.leaving];
        });
        let rescale = SCALE / self.onward_total;
        let chances = frame.chances * Lanes::all(rescale);
        // The weight of all paths through this frame, on the scale of the products below.
        let all = self.whole * rescale * (before.total / SCALE);
        let (share, negligible) = (Lanes::all(1.0 / all), NEGLIGIBLE * all);

        let [mut after_word, mut before_word, mut after, mut entering] = [Lanes::default(); 4];
        let [mut total, mut whole] = [Lanes::default(); 2];
        let cells = priors.iter().zip(column).zip(&*self.passing).zip(&mut *self.onward);
        for (at, ((((prior, &cell), &[arriving, leaving]), onward), slot)) in
            cells.zip(slots).enumerate().rev()
        {
            if prior.edges & ENDS_WORD != 0 {
                if whole.sum() < LOST * all {
                    self.likely.end = at + 1;
                } else if at < self.likely.start && (entering * before_word).sum() < LOST * all {
                    break;
                }
                after_word = before_word;
                before_word = Lanes::all(prior.skip) * after_word;
            }
            let sounding = *onward * chances;
            let (saying, inserting) = (prior.say * sounding, INSERTS * sounding);
            let left = if prior.edges & ENDS != 0 { after_word } else { after };
            let left = left + (inserting + Lanes::all(FLOOR));
            let dropping = Lanes::all(prior.drop) * left;
            after = saying + dropping;
            if prior.edges & STARTS != 0 {
                (before_word, entering) = (before_word + after, arriving);
            }
            if (arriving * after + leaving * inserting).sum() > negligible {
                let flows = [arriving * saying, arriving * dropping, leaving * inserting];
                record(slot, prior.target, &frame, flows.map(|flow| flow * share));
            }
            *onward = Lanes::all(left.sum() + sounding.0[0]) + frame.repeats * (sounding - left);
            (total, whole) = (total + *onward, whole + *onward * cell);
            self.likely.start = self.likely.start.min(at);
        }
        self.onward_total = total.sum().larger(FLOOR);
        self.whole = whole.sum().larger(FLOOR * FLOOR);
    }

    fn copy_column(&mut self, from: usize, to: usize) {
        let slots = self.priors.len();
        let (earlier, later) =
            self.columns.split_at_mut_checked(from.saturating_mul(slots)).assured();
        if from > to {
            memory::copy(later, row_mut(earlier, slots, to));
            set(self.heads, to, at(self.heads, from));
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

    /// Adds to each slot the posterior of what was said for it and inserted after it.
    pub fn run(mut self, slots: &mut [Slot]) -> Fit {
        row_mut(self.columns, slots.len(), 0).fill(Lanes::default());
        set(self.columns, 0, Lanes::split(SCALE, 0.0));
        set(self.heads, 0, Head { total: SCALE, ..Head::default() });

        let mut fit = Fit::default();
        let (mut run, _) = self.advance(0, DEPTH, Some(&mut fit));
        self.onward.fill(Lanes::default());
        set(self.onward, slots.len().wrapping_sub(1), Lanes::all(1.0));
        (self.onward_total, self.whole) = (1.0, at(self.heads, run.end).total);
        loop {
            vector::widest(
                #[inline(always)]
                || {
                    for before in run.clone().rev() {
                        self.backward(before + 1, slots);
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
fn record(slot: &mut Slot, target: u16, frame: &Frame, [saying, dropping, inserting]: [Lanes; 3]) {
    let said = &mut slot.said;
    said.dropped += dropping.sum();
    if saying.sum() > said.peak {
        (said.peak, said.frame) = (saying.sum(), frame.next.wrapping_sub(1));
    }
    let is_target = Lanes(frame.sounds.map(|sound| f32::from(sound == target)));
    let replacing = saying - saying * is_target;
    said.kept += (saying * is_target).sum();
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
