//! The values that a person goes on with when an update brings a new start, learner or theory.
//!
//! Adding what they learnt to the new start would count twice whatever the population has learnt
//! too. So the result lies between the two: near the person's values where they have been heard,
//! and at the new start where they have not. `docs/formats.md` gives the rules.

use crate::Theory;
use crate::learn::Progress;
use crate::number::Real;

/// How values are to be read.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub theory: Theory,
    pub noise: f32,
}

/// One constraint of the old learner.
#[derive(Clone, Copy)]
pub(super) struct Old {
    /// The value that it predicted with.
    pub value: f32,
    pub start: f32,
}

/// All that decides the new values.
pub(super) struct Blend<'a> {
    pub from: Scale,
    pub to: Scale,
    /// What the old learner had for each of the new one's constraints, unless that is new.
    pub old: &'a dyn Fn(usize) -> Option<Old>,
    /// How far the old learner had come.
    pub progress: Progress,
    /// The new start.
    pub start: &'a [f32],
}

/// After this many examples, a person's value counts as much as a start that changed a little.
const EXAMPLES_TO_TRUST: f32 = 10.0;

/// A constraint has been heard in full if it moved this share of the furthest move.
const FULL_MOVE: f32 = 0.1;

/// A strict ranking becomes a gap of this many times the noise, or of this much in log odds.
const CLEAR_GAP: f32 = 5.0;

impl Scale {
    /// Whether only the order of the values matters.
    fn is_strict(self) -> bool {
        self.theory == Theory::Ot && self.noise == 0.0
    }

    /// Whether outputs vary.
    fn varies(self) -> bool {
        self.noise > 0.0 || self.theory.is_maxent()
    }

    /// Whether adding one number to all values changes nothing.
    fn is_relative(self) -> bool {
        matches!(self.theory, Theory::Ot | Theory::ExponentialHg)
    }

    /// The difference in values that multiplies the odds by about e. The normal curve is close to
    /// a logistic one that is 1.7 times as steep, and a difference has √2 times the noise.
    fn unit(self) -> f32 {
        if self.noise > 0.0 && !self.theory.is_maxent() { self.noise / 1.2 } else { 1.0 }
    }

    /// The value that sways the odds under `to` as `value` does under this scale.
    #[inline(never)]
    fn convert(self, value: f32, to: Self) -> f32 {
        match self.theory {
            theory if theory == to.theory => value,
            Theory::ExponentialMaxent => Real::exp(value) * to.unit(),
            _ => value / self.unit() * to.unit(),
        }
    }
}

impl Blend<'_> {
    /// Writes the new values.
    pub fn write(&self, values: &mut [f32]) {
        let pairs = values.iter_mut().zip(self.start);
        pairs.for_each(|(value, &start)| *value = self.working(start));
        match self.progress.data {
            0 => {}
            _ if self.from.is_strict() || self.to.is_strict() => self.keep_rankings(values),
            _ => self.weigh(values),
        }
        for (value, &start) in values.iter_mut().zip(self.start) {
            *value = match *value {
                value if !value.is_finite() || value == self.working(start) => start,
                value if self.wants_logarithms() => Real::ln(value.larger(0.01)),
                value => value,
            };
        }
    }

    /// Whether the work is done on weights, whose logarithms the new learner then takes.
    fn wants_logarithms(&self) -> bool {
        self.to.theory == Theory::ExponentialMaxent && self.from.theory != self.to.theory
    }

    #[inline(never)]
    fn working(&self, start: f32) -> f32 {
        if self.wants_logarithms() { Real::exp(start) } else { start }
    }

    /// The new start of a constraint that was kept, and what it was.
    #[inline(never)]
    fn at(&self, index: usize) -> Option<(usize, f32, Old)> {
        Some((index, self.working(*self.start.get(index)?), (self.old)(index)?))
    }

    fn kept(&self) -> impl Iterator<Item = (usize, f32, Old)> + Clone {
        (0..self.start.len()).filter_map(|index| self.at(index))
    }

    /// Moves constraints from the new start just enough to keep each ranking that the person had
    /// learnt, and each on which they and the new start agree.
    ///
    /// Rankings are kept by demoting. Weights may have a floor, so they are promoted, which is the
    /// same work with every sign changed.
    fn keep_rankings(&self, values: &mut [f32]) {
        let demotes = self.to.is_relative();
        let sign = if demotes { 1.0 } else { -1.0 };
        let gap = match self.to {
            to if to.is_strict() => 1.0,
            to if to.noise > 0.0 => CLEAR_GAP * to.noise,
            _ => CLEAR_GAP,
        };
        let kept = self.kept().map(|(index, start, Old { value, start: old_start })| {
            (index, sign * start, Old { value: sign * value, start: sign * old_start })
        });
        // The person's order comes first, and the new start breaks its ties.
        let places = kept.clone().map(|(_, start, old)| (old.value, start));
        let below = |ceiling: (f32, f32)| {
            let lower = places.clone().filter(|&place| place < ceiling);
            lower.reduce(|highest, next| if next > highest { next } else { highest })
        };
        for place in core::iter::successors(below((f32::INFINITY, 0.0)), |&place| below(place)) {
            for (index, start, old) in
                kept.clone().filter(|&(_, start, old)| (old.value, start) == place)
            {
                let above = kept.clone().filter(|&(_, start, old)| (old.value, start) > place);
                let ceilings = above.filter_map(|(other, other_start, other_old)| {
                    let placed = sign * values.get(other)?;
                    if other_old.value > old.value && other_old.start <= old.start {
                        // Lower weights can add up, so a promoted one needs more room above it.
                        let more =
                            if demotes { 0.0 } else { (other_start - placed).min(3.0 * gap) };
                        return Some(placed - gap - more);
                    }
                    (other_start > start).then(|| placed - gap.min(other_start - start))
                });
                let lowest = ceilings.fold(start, f32::min);
                values.get_mut(index).into_iter().for_each(|value| *value = sign * lowest);
            }
        }
    }

    /// Moves each of the person's values toward the new start: the further that has changed, and the
    /// less they have been heard.
    fn weigh(&self, values: &mut [f32]) {
        let convert = |value| self.from.convert(value, self.to);
        // Weights that never vary stop at a margin of about 1, which would not stand clear of noise.
        let stretch = if self.to.varies() && !self.from.varies() { CLEAR_GAP } else { 1.0 };
        let kept = self.kept().map(|(index, start, old)| {
            let value = old.value + (stretch - 1.0) * (old.value - old.start);
            (index, start, Old { value: convert(value), start: convert(old.start) })
        });
        let moves = kept.clone().map(|(.., old)| (old.value - old.start).abs());
        let furthest = moves.fold(0.0, f32::larger);
        if furthest == 0.0 {
            return;
        }
        // A weight that did not move may have been held at its floor, which a ranking lacks.
        let all_heard = self.to.is_relative() && !self.from.is_relative();
        let heard = |old: Old| {
            let share = (old.value - old.start) / (FULL_MOVE * furthest);
            if all_heard { 1.0 } else { (share * share).min(1.0) }
        };
        let weighed = kept.clone().map(|(_, start, old)| (start, old, heard(old)));
        let is_relative = self.from.is_relative() || self.to.is_relative();
        let rise = if is_relative { 0.0 } else { rise_from_floor(weighed.clone()) };
        // A person who hardly varies holds the rivals of a weight at zero, and any other just above.
        let data = self.progress.data as f32;
        let is_consistent = 10.0 * self.progress.mistakes as f32 <= data;
        let rivals = weighed.clone().filter(|(_, old, _)| is_consistent || old.value != 0.0);
        let rivals_rise = rise.min(rise_from_floor(rivals));
        let shift = self.shift(weighed.clone(), rise);
        // A change that is far beyond all that the person has moved takes longer to test.
        let changes = weighed.map(|(start, old, heard)| heard * (start - old.start - shift).abs());
        let reach = changes.fold(0.0, f32::larger) / furthest;
        for (index, start, old) in kept.filter(|&(.., old)| heard(old) > 0.0) {
            let shift =
                if is_relative { shift } else { shift.min((start - old.value).larger(0.0)) };
            let (mut value, change) = (old.value + shift, (start - old.start - shift).abs());
            let trust = heard(old) * data / (data + EXAMPLES_TO_TRUST * (1.0 + reach * reach));
            let novelty =
                (change / (old.value - old.start).abs().larger(f32::MIN_POSITIVE)).min(1.0);
            value += (1.0 - trust) * novelty * (start - value);
            // If the new start raises the rivals and not this weight, it rises to keep its lead.
            if old.value > old.start && start - old.start < rivals_rise / 4.0 {
                value += trust * heard(old) * rivals_rise;
            }
            values.get_mut(index).into_iter().for_each(|slot| *slot = value);
        }
    }

    /// What to add to the old values to line them up with the new start. It is given each
    /// constraint's new start, what it was, and how fully it has been heard.
    fn shift(&self, kept: impl Iterator<Item = (f32, Old, f32)>, rise: f32) -> f32 {
        let (mut total, mut starts, mut values, mut lowest) = (0.0, 0.0, 0.0, f32::INFINITY);
        for (start, old, heard) in kept {
            if heard > 0.0 && start == old.start && self.from.theory == self.to.theory {
                return 0.0;
            }
            total += heard;
            starts += heard * (start - old.start);
            values += heard * (start - old.value);
            lowest = if heard == 1.0 { lowest.min(old.value) } else { lowest };
        }
        match (self.from.is_relative(), self.to.is_relative()) {
            (true, false) => (starts / total).larger(-lowest),
            (false, false) => (values / total).min(rise).larger(0.0),
            (_, true) => starts / total,
        }
    }
}

/// The furthest that the new start raises a weight that stayed at zero. Such a weight looks unheard
/// and takes its new start, though it may only have been held at its floor.
fn rise_from_floor(kept: impl Iterator<Item = (f32, Old, f32)>) -> f32 {
    let mut rise = 0.0;
    for (start, old, heard) in kept {
        if old.value < 0.0 {
            return 0.0;
        }
        rise = rise.larger(if old.start == 0.0 { (1.0 - heard) * start } else { 0.0 });
    }
    rise
}
