//! The forward-backward algorithm over the [states](super::states) of a sentence and the frames of an
//! attempt.
//!
//! As in CTC, a sound may last several frames, with blanks between sounds. A *column* of the trellis
//! holds the forward weights α after one frame, for each state and for each lane (the sound in which a
//! path ends). Each column keeps only a band of states, so the time grows linearly with the length of a
//! text.
//!
//! If the scratch cannot hold all columns, the forward pass keeps some as checkpoints, and the backward
//! pass recomputes the others. The memory then grows only as the fourth root of the number of frames.

use super::fitted::{ANY_SOUND, SKIP_ON};
use super::frames::{END, Frame, Frames};
use super::lanes::{LANES, Lanes};
use super::profile::Profile;
use super::slots::{Accepted, Extra, Slot, WordSlot};
use super::states::{self, ENDS, ENDS_WORD, EXTRA, FIRST_HALF, STARTS, State};
use super::{PhonePosterior, SoundMass, inventory};
use crate::Result;
use crate::memory::{self, Assured, Carve, at, row, row_mut, set, words_for};
use crate::number::{Real, vector};
use core::ops::Range;

/// Each column is scaled to this sum, and each weight raised by `FLOOR`, so that no product of two
/// overflows or is subnormal.
const SCALE: f32 = 1e13;
const FLOOR: f32 = 1e-12;
/// A column's band starts at the first state that has at least `BEAM` of its weight, and spans `BAND`
/// states.
const BEAM: f32 = 1e-12;
const BAND: usize = 256;
/// The band's end moves in steps of this many states, since each move calls [`Trellis::set_emissions`].
const BAND_STEP: usize = 64;
/// A state's posterior in one frame is not added to its slot if it is below this.
const NEGLIGIBLE: f32 = 1e-5;
/// The backward pass prunes the words at either end of the band whose posterior is below this.
const LOST: f32 = 1e-5;
/// A wrong sound whose posterior is below this counts toward P(error), but is not listed individually.
const UNNAMED: f32 = 1e-4;

/// The forward weights at one state, as a frame begins.
#[derive(Clone, Copy)]
struct Paths {
    /// For each lane, the weight of the paths in this state that continue its sound from the last frame.
    lasting: Lanes,
    /// For each lane, the weight of the paths in this state that can begin its sound anew.
    free: Lanes,
    /// For each lane, the weight of the paths from earlier states that can enter this one with its sound.
    arriving: Lanes,
    /// For each lane, the weight of beginning its sound here as an insertion, as further extra speech, or as
    /// the second token of a phone that is written as two.
    others: Lanes,
}

/// The weight of extending a run of skipped words by one. At the end of the attempt it is 1, so that
/// stopping early costs the same however many words are left.
#[inline(always)]
fn skipping_on(frame: &Frame) -> f32 {
    if frame.sounds[1] == END { 1.0 } else { SKIP_ON }
}

/// Propagates `column` along the transitions that consume no frame (deletions, skipped words and word
/// boundaries). Calls `visit` with each state, its [`Paths`], and its item of `beside`.
#[inline(always)]
fn sweep<T>(
    states: &[State],
    column: &[Lanes],
    frame: &Frame,
    beside: &mut [T],
    mut visit: impl FnMut(&State, Paths, &mut T),
) {
    // Forward weights: `entering` the current word; `skipping` to it past earlier words; `exiting` it by
    // any pronunciation; and `leaving` the previous state.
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

/// What a column stores besides its weights.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Header {
    frame: Frame,
    /// The sum of the column's forward weights.
    total: f32,
    /// The range [start, end) of the states for which the column holds weights.
    band: [u16; 2],
    /// In a checkpoint, the `depth` of the [`Trellis::advance`] that leads to the next checkpoint.
    depth: u32,
}

/// How well the frames fit the sentence.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SentenceFit {
    /// ln P(frames | sentence) − ln P(frames | any sequence of sounds).
    pub log_odds: f32,
    /// Whether any frame had speech.
    pub has_speech: bool,
    /// The forward weights of the background model, which accepts any sounds, normalised to sum to 1.
    any: Lanes,
}

impl SentenceFit {
    /// Advances the background model by `frame`, and adds that frame to `log_odds`. `growth` is the
    /// factor by which the frame changed the total forward weight of the sentence.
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

/// The working memory of forward-backward.
pub(super) struct Trellis<'a, 's> {
    profile: Profile<'a>,
    frames: Frames<'s>,
    states: &'s mut [State],
    /// The sound of each lane for which `State::say` is up to date, in the states of the range `current`.
    sounds: [u16; LANES],
    current: Range<usize>,
    headers: &'s mut [Header],
    columns: &'s mut [Lanes],
    /// The backward weights β at the column that the backward pass has reached.
    beta: &'s mut [Lanes],
    /// Σβ, and (`alpha_beta`) Σαβ, at the column that the backward pass has reached.
    beta_total: f32,
    alpha_beta: f32,
    /// The states whose β is kept. Later ones have been pruned, and earlier ones have β = 0.
    beta_band: Range<usize>,
    /// [`Paths::arriving`] and [`Paths::free`] of each state, recomputed for the backward pass.
    passing: &'s mut [[Lanes; 2]],
}

/// The levels of checkpoints. No column is recomputed more often than this.
const DEPTH: u32 = 3;
/// The minimum number of trellis columns to store. Fewer would save little memory, and take more time.
const LEAST_COLUMNS: usize = 13;

/// The fewest columns c with which checkpointing covers `frames`. At `DEPTH` 3, c columns cover C(c + 2,
/// 4) steps, and a frame takes up to two steps, since a token may have two sounds.
const fn columns_for(frames: usize) -> usize {
    let (frames, mut columns) = (frames.saturating_mul(2), LEAST_COLUMNS);
    while (columns - 1) * columns * (columns + 1) * (columns + 2) / 24 <= frames && columns < 1 << 7
    {
        columns += 1;
    }
    if frames < columns - 2 { frames + 2 } else { columns }
}

impl<'a, 's> Trellis<'a, 's> {
    /// The words of scratch for a trellis of this many states and frames, including the [`State`]s.
    pub const fn words(states: usize, frames: usize) -> usize {
        let columns = columns_for(frames);
        let cells = states.saturating_mul(columns + 3);
        memory::total([
            State::words(states),
            words_for::<Header>(columns),
            words_for::<Lanes>(cells),
        ])
    }

    /// Prepares to align `frames` with `states`.
    pub fn new(
        profile: Profile<'a>,
        states: &'s mut [State],
        frames: Frames<'s>,
        mut scratch: &'s mut [u32],
    ) -> Result<Self> {
        let count = states.len();
        let (beta, passing) = (scratch.carve(count)?, scratch.carve(count)?);
        let each = words_for::<Header>(1).saturating_add(words_for::<Lanes>(count));
        let room = scratch.len().checked_div(each).assured();
        let columns = room.min(2 * frames.count() + 2).max(columns_for(frames.count()));
        Ok(Self {
            profile,
            frames,
            states,
            sounds: [0; LANES],
            current: 0..0,
            headers: scratch.carve(columns)?,
            columns: scratch.carve(columns.saturating_mul(count))?,
            beta,
            beta_total: 0.0,
            alpha_beta: 0.0,
            beta_band: count.wrapping_sub(1)..count,
            passing,
        })
    }

    /// Sets the emission weights of the states in `band` for the sounds of `frame`. A lane whose sound
    /// has not changed is skipped.
    #[cfg_attr(target_arch = "x86_64", inline(always))]
    fn set_emissions(&mut self, frame: &Frame, band: Range<usize>) {
        if band.start < self.current.start || band.end > self.current.end {
            self.sounds = [0; LANES];
        }
        self.current = band.clone();
        let lanes = self.sounds.iter_mut().zip(frame.sounds).zip(frame.chances.0).enumerate();
        for (lane, ((cached, sound), chance)) in lanes {
            if (chance == 0.0) | (*cached == sound) {
                continue;
            }
            *cached = sound;
            let features = self.profile.features(sound);
            for state in self.states.get_mut(band.clone()).assured() {
                let weight = state.weight_of(sound, features);
                set(&mut state.say.0, lane, weight);
            }
        }
    }

    /// The forward pass: fills the columns after `first` until it runs out of columns or frames. Returns
    /// the last column filled, and whether the frames have ended.
    fn forward(&mut self, first: usize, fit: Option<&mut SentenceFit>) -> (usize, bool) {
        vector::widest(
            #[inline(always)]
            || self.fill(first, fit),
        )
    }

    #[inline(always)]
    fn fill(&mut self, first: usize, mut fit: Option<&mut SentenceFit>) -> (usize, bool) {
        let count = self.states.len();
        for index in first + 1..self.headers.len() {
            let before = at(self.headers, index - 1);
            let Some(frame) = self.frames.after(&before.frame) else { return (index - 1, true) };
            let (is_end, [start, old_end]) = (frame.sounds[1] == END, before.band.map(usize::from));
            let end = if is_end { count } else { count.min((start + BAND) | (BAND_STEP - 1)) };
            self.set_emissions(&frame, start..end);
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
            set(self.headers, index, Header { frame, total, band, depth: 0 });
            if let Some(fit) = &mut fit {
                fit.add(&frame, total / SCALE);
            }
            if is_end {
                return (index, true);
            }
        }
        (self.headers.len().wrapping_sub(1), false)
    }

    /// One step of the backward pass: moves β back over the frame of column `index`, and adds the
    /// posterior of each event in that frame to `slots` and `words`.
    #[inline(always)]
    fn backward(&mut self, index: usize, slots: &mut [Slot], words: &mut [WordSlot]) {
        let (Header { frame, band, .. }, before) =
            (at(self.headers, index), at(self.headers, index.wrapping_sub(1)));
        let end = self.beta_band.end.min(band[1].into());
        let start = usize::from(before.band[0]).min(end);
        self.set_emissions(&frame, start & !(BAND_STEP - 1)..end);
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
        let rescale = SCALE / self.beta_total;
        let (chances, inserts) =
            (frame.chances * Lanes::all(rescale), states::inserting(frame.sounds));
        // The normaliser Σαβ, rescaled like the products below.
        let all = self.alpha_beta * rescale * (before.total / SCALE);
        let (share, negligible) = (Lanes::all(1.0 / all), NEGLIGIBLE * all);

        // This loop is `sweep` in reverse. Each variable is the backward weight of its namesake there.
        let [mut entering, mut skipping, mut exiting, mut leaving, mut completing] =
            [Lanes::default(); 5];
        let ([mut total, mut alpha_beta, mut before_word], mut next_slot) =
            ([Lanes::default(); 3], 0);
        let beta = self.beta.get_mut(start..end).assured();
        let cells = states.iter().zip(column).zip(&*self.passing).zip(beta).enumerate();
        for (offset, (((state, &cell), &[arriving, free]), beta)) in cells.rev() {
            let (sounding, at) = (*beta * chances, start.wrapping_add(offset));
            let saying = state.say * sounding;
            if state.is(ENDS_WORD) {
                if alpha_beta.sum() < LOST * all {
                    self.beta_band.end = at + 1;
                } else if at < self.beta_band.start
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
            *beta =
                Lanes::all(own_free.sum() + sounding.0[0]) + frame.repeats * (sounding - own_free);
            (total, alpha_beta) = (total + *beta, alpha_beta + *beta * cell);
            self.beta_band.start = self.beta_band.start.min(at);
        }
        self.beta_total = total.sum().larger(FLOOR);
        self.alpha_beta = alpha_beta.sum().larger(FLOOR * FLOOR);
    }

    fn copy_column(&mut self, from: usize, to: usize) {
        let (count, header) = (self.states.len(), at(self.headers, from));
        let band = usize::from(header.band[0])..usize::from(header.band[1]);
        let (earlier, later) =
            self.columns.split_at_mut_checked(from.saturating_mul(count)).assured();
        if from > to {
            let copy = row_mut(earlier, count, to).get_mut(band.clone());
            memory::copy(later.get(band).assured(), copy.assured());
            set(self.headers, to, header);
        }
    }

    /// Runs forward from column `first`, with recursive checkpoints. At depth 0 it fills the remaining
    /// columns. At depth d it repeats advances of depth d − 1, and saves the last column of each as the
    /// next checkpoint. Returns the columns that the last run filled, and whether they reach the end.
    fn advance(
        &mut self,
        mut first: usize,
        depth: u32,
        mut fit: Option<&mut SentenceFit>,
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
            set(self.headers, first, Header { depth, ..at(self.headers, first) });
            first += 1;
        }
    }

    /// Runs forward-backward. Writes each slot's posterior, and each word's posterior of extra speech
    /// before it.
    pub fn run(mut self, slots: &mut [Slot], words: &mut [WordSlot]) -> SentenceFit {
        slots.iter_mut().for_each(|slot| slot.said = PhonePosterior::default());
        words.iter_mut().for_each(|word| {
            word.extra = Extra { chance: 0.0, sounds: 0.0, frames: [0; 2], ..word.extra }
        });
        set(self.columns, 0, Lanes::split(SCALE, 0.0));
        set(self.headers, 0, Header { total: SCALE, band: [0, 1], ..Header::default() });

        let mut fit = SentenceFit::default();
        let (mut run, _) = self.advance(0, DEPTH, Some(&mut fit));
        self.beta.fill(Lanes::default());
        set(self.beta, self.states.len().wrapping_sub(1), Lanes::all(1.0));
        (self.beta_total, self.alpha_beta) = (1.0, at(self.headers, run.end).total);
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
            (run, _) = self.advance(earlier, at(self.headers, earlier).depth, None);
        }
    }
}

/// Adds one frame's posteriors to a phone's slot. For each lane, `flows` has the probabilities that its
/// sound starts in this frame: as the speaker's version of the phone; after the phone was deleted; and
/// as an insertion after the phone.
#[inline(always)]
fn record(Slot { right, said, .. }: &mut Slot, frame: &Frame, flows: [Lanes; 3]) {
    let [saying, dropping, inserting] = flows;
    said.omitted += dropping.sum();
    *if right.is(Accepted::OPTIONAL) { &mut said.kept } else { &mut said.dropped } +=
        dropping.sum();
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
            named.for_each(|(sound, chance)| SoundMass::add(likeliest, sound, chance));
        }
    }
}

/// Adds one frame's posteriors to a gap: that the `first` sound of extra speech began there, and that a
/// `further` one did.
#[inline(always)]
fn record_extra(extra: &mut Extra, frame: &Frame, [first, further]: [f32; 2]) {
    // Frames are visited from last to first. The span ends where the expected count of sounds reaches
    // 0.3.
    let passed = extra.sounds;
    (extra.chance, extra.sounds) = (extra.chance + first, passed + first + further);
    if passed < 0.3 && extra.sounds >= 0.3 {
        extra.frames = [frame.number(), frame.number().wrapping_add(1)];
    } else if first + further > 0.25 {
        extra.frames[0] = frame.number();
    }
}
