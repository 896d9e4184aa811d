//! The values that a person keeps when an update changes the start, the learner or the theory.
//!
//! Adding the person's changes to the new start would count twice whatever the new start has learnt
//! too. So each value becomes a weighted average of the person's value and the new start. The more
//! evidence there is for the person's value, the more it counts. `docs/formats.md` gives the rules.

use crate::Theory;
use crate::learn::Progress;
use crate::number::Real;

/// The theory and the noise that give a set of values their meaning.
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

/// The inputs from which the new values are computed.
pub(super) struct Blend<'a> {
    pub from: Scale,
    pub to: Scale,
    /// The old learner's record of a constraint, by its new index. `None` for a new constraint.
    pub old: &'a dyn Fn(usize) -> Option<Old>,
    /// The old learner's counts of examples and mistakes.
    pub progress: Progress,
    /// The new start.
    pub start: &'a [f32],
}

/// The 10 in trust = n / (n + 10 (1 + r²)), after n examples. r is the start's change / the person's move, so
/// if the start barely changed, trust is 1/2 after 10 examples.
const EXAMPLES_TO_TRUST: f32 = 10.0;

/// A constraint counts as fully observed if it moved by this share of the person's largest move.
const FULL_MOVE: f32 = 0.1;

/// The gap in values that stands for strict domination: in standard deviations of noise, or else in log odds.
const CLEAR_GAP: f32 = 5.0;

impl Scale {
    /// Whether only the order of the values matters.
    fn is_strict(self) -> bool {
        self.theory == Theory::Ot && self.noise == 0.0
    }

    /// Whether the grammar is stochastic: it has noise, or is MaxEnt.
    fn varies(self) -> bool {
        self.noise > 0.0 || self.theory.is_maxent()
    }

    /// Whether only differences between values matter, so that adding a constant to all changes nothing.
    fn is_relative(self) -> bool {
        matches!(self.theory, Theory::Ot | Theory::ExponentialHg)
    }

    /// The difference in values that multiplies the odds by about e. A difference of two values has
    /// noise √2 σ, and Φ(z) ≈ logistic(1.7 z), so the unit is √2 σ / 1.7 ≈ σ / 1.2.
    fn unit(self) -> f32 {
        if self.noise > 0.0 && !self.theory.is_maxent() { self.noise / 1.2 } else { 1.0 }
    }

    /// The value that has the same effect on the log odds under `to` as `value` has under this scale.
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
            _ => self.average(values),
        }
        for (value, &start) in values.iter_mut().zip(self.start) {
            *value = match *value {
                value if !value.is_finite() || value == self.working(start) => start,
                value if self.wants_logarithms() => Real::ln(value.larger(0.01)),
                value => value,
            };
        }
    }

    /// Whether values are blended as weights and then converted to logarithms, for exponential MaxEnt.
    fn wants_logarithms(&self) -> bool {
        self.to.theory == Theory::ExponentialMaxent && self.from.theory != self.to.theory
    }

    /// A new starting value, on the scale in which values are blended.
    #[inline(never)]
    fn working(&self, start: f32) -> f32 {
        if self.wants_logarithms() { Real::exp(start) } else { start }
    }

    /// The index, the new start and the old record of a constraint, unless it is new.
    #[inline(never)]
    fn at(&self, index: usize) -> Option<(usize, f32, Old)> {
        Some((index, self.working(*self.start.get(index)?), (self.old)(index)?))
    }

    fn kept(&self) -> impl Iterator<Item = (usize, f32, Old)> + Clone {
        (0..self.start.len()).filter_map(|index| self.at(index))
    }

    /// Moves values away from the new start just enough to keep each ranking A ≫ B that the person had
    /// learnt, and each that both the person and the new start have.
    ///
    /// Ranking values are demoted. Weights may have a floor, so they are promoted instead: the same
    /// algorithm on negated values.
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
        // Place constraints from the top down, in the order of (person's value, new start).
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
                        // Lower weights can gang up, so leave more room beside a constraint that
                        // has already moved.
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

    /// Moves each of the person's values v toward the new start s: v + (1 − trust) × novelty × (s − v).
    /// `novelty` is min(1, change of the start / the person's move), and `trust` grows with the evidence.
    fn average(&self, values: &mut [f32]) {
        let convert = |value| self.from.convert(value, self.to);
        // Noiseless weights stop learning at a margin of about 1, which noise would swamp: stretch
        // their moves.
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
        // `evidence` is min(1, (move / full move)²). But an unmoved weight may have been held at
        // its floor, and ranking values have no floor, so from weights to a ranking every
        // constraint counts in full.
        let all_observed = self.to.is_relative() && !self.from.is_relative();
        let evidence = |old: Old| {
            let share = (old.value - old.start) / (FULL_MOVE * furthest);
            if all_observed { 1.0 } else { (share * share).min(1.0) }
        };
        let with_evidence = kept.clone().map(|(_, start, old)| (start, old, evidence(old)));
        let is_relative = self.from.is_relative() || self.to.is_relative();
        let rise = if is_relative { 0.0 } else { rise_from_floor(with_evidence.clone()) };
        // `rivals_rise` is the rise of the weights that compete with those the person raised. With
        // at most 10% mistakes such weights stay at exactly 0. With more they hover above it, so
        // exact zeros are left out.
        let data = self.progress.data as f32;
        let is_consistent = 10.0 * self.progress.mistakes as f32 <= data;
        let rivals = with_evidence.clone().filter(|(_, old, _)| is_consistent || old.value != 0.0);
        let rivals_rise = rise.min(rise_from_floor(rivals));
        let shift = self.shift(with_evidence.clone(), rise);
        // `reach` is r = largest change of a start / the person's largest move. A larger r lowers
        // the trust.
        let changes = with_evidence
            .map(|(start, old, evidence)| evidence * (start - old.start - shift).abs());
        let reach = changes.fold(0.0, f32::larger) / furthest;
        for (index, start, old) in kept.filter(|&(.., old)| evidence(old) > 0.0) {
            let shift =
                if is_relative { shift } else { shift.min((start - old.value).larger(0.0)) };
            let (mut value, change) = (old.value + shift, (start - old.start - shift).abs());
            let trust = evidence(old) * data / (data + EXAMPLES_TO_TRUST * (1.0 + reach * reach));
            let novelty =
                (change / (old.value - old.start).abs().larger(f32::MIN_POSITIVE)).min(1.0);
            value += (1.0 - trust) * novelty * (start - value);
            // If the new start raises the competing weights and not this one, raise it too, to keep
            // its lead.
            if old.value > old.start && start - old.start < rivals_rise / 4.0 {
                value += trust * evidence(old) * rivals_rise;
            }
            values.get_mut(index).into_iter().for_each(|slot| *slot = value);
        }
    }

    /// The offset that aligns the old values with the new start: an evidence-weighted mean
    /// difference, or 0 if the theory and the start of some observed constraint are unchanged.
    /// `kept` yields each constraint's new start, old record and evidence.
    fn shift(&self, kept: impl Iterator<Item = (f32, Old, f32)>, rise: f32) -> f32 {
        let (mut total, mut starts, mut values, mut lowest) = (0.0, 0.0, 0.0, f32::INFINITY);
        for (start, old, evidence) in kept {
            if evidence > 0.0 && start == old.start && self.from.theory == self.to.theory {
                return 0.0;
            }
            total += evidence;
            starts += evidence * (start - old.start);
            values += evidence * (start - old.value);
            lowest = if evidence == 1.0 { lowest.min(old.value) } else { lowest };
        }
        match (self.from.is_relative(), self.to.is_relative()) {
            (true, false) => (starts / total).larger(-lowest),
            (false, false) => (values / total).min(rise).larger(0.0),
            (_, true) => starts / total,
        }
    }
}

/// The largest (1 − evidence) × new start among the weights that started at 0, or 0 if any weight
/// is negative. Such a weight takes its new start, though it may only have been held at its floor.
fn rise_from_floor(kept: impl Iterator<Item = (f32, Old, f32)>) -> f32 {
    let mut rise = 0.0;
    for (start, old, evidence) in kept {
        if old.value < 0.0 {
            return 0.0;
        }
        rise = rise.larger(if old.start == 0.0 { (1.0 - evidence) * start } else { 0.0 });
    }
    rise
}
