//! The GLA's update rules: which constraints a mistake moves, and how far.

use super::Contrast;
use crate::grammar::Theory;
use crate::learn::Choice;
use crate::memory::Assured;

/// An update rule. These are Praat's twelve.
///
/// *Up* constraints prefer what was heard, and *down* constraints the learner's own output. Under
/// weights, a step is scaled by the difference in marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[repr(u32)]
pub enum Rule {
    /// All up constraints rise and all down constraints fall: Boersma's GLA.
    SymmetricAll = 0,
    /// As `symmetric-all`, but nothing moves if no constraint prefers what was heard.
    SymmetricAllSkippable = 1,
    /// One constraint, drawn at random, rises or falls.
    SymmetricOne = 2,
    /// The highest down constraint falls.
    DemotionOnly = 3,
    /// Each up constraint rises by step / (number of ups); each down one falls by step / (number of downs).
    WeightedUncancelled = 4,
    /// As `weighted-uncancelled`, but over all marks of the two forms, even those that cancel.
    WeightedAll = 5,
    /// Down constraints fall to one step below the highest up constraint.
    Edcd = 6,
    /// As `edcd`, but constraints already below the highest up constraint fall too, to make room.
    EdcdWithVacation = 7,
    /// Each up constraint rises by step / (number of ups), and the highest down constraint falls one step.
    #[cfg_attr(feature = "serde", serde(rename = "weighted-all-up-highest-down"))]
    AllUpHighestDown = 8,
    /// As `weighted-all-up-highest-down`, but the rise is step / (number of ups + 1), after Magri (2012).
    #[cfg_attr(feature = "serde", serde(rename = "weighted-all-up-highest-down-2012"))]
    AllUpHighestDown2012 = 9,
    /// The n down constraints above all ups fall one step. Each up rises by step × n / (number of ups).
    #[cfg_attr(feature = "serde", serde(rename = "weighted-all-up-high-down"))]
    AllUpHighDown = 10,
    /// As `weighted-all-up-high-down`, but the rise is divided by (number of ups + 1), after Magri (2012).
    #[cfg_attr(feature = "serde", serde(rename = "weighted-all-up-high-down-2012"))]
    AllUpHighDown2012 = 11,
}

impl Choice for Rule {
    const NAMES: &[(&str, Self)] = &[
        ("symmetric-all", Self::SymmetricAll),
        ("symmetric-all-skippable", Self::SymmetricAllSkippable),
        ("symmetric-one", Self::SymmetricOne),
        ("demotion-only", Self::DemotionOnly),
        ("weighted-uncancelled", Self::WeightedUncancelled),
        ("weighted-all", Self::WeightedAll),
        ("edcd", Self::Edcd),
        ("edcd-with-vacation", Self::EdcdWithVacation),
        ("weighted-all-up-highest-down", Self::AllUpHighestDown),
        ("weighted-all-up-highest-down-2012", Self::AllUpHighestDown2012),
        ("weighted-all-up-high-down", Self::AllUpHighDown),
        ("weighted-all-up-high-down-2012", Self::AllUpHighDown2012),
    ];
}

/// The inputs to an update rule, for one mistake.
pub(super) struct Step<'a> {
    pub theory: Theory,
    pub contrast: &'a Contrast<'a>,
    /// The values with the noise that led to the mistake: they give the order of the constraints.
    pub drawn: &'a [f32],
    pub plasticity: f32,
    pub factors: &'a [f32],
    pub leak: f32,
    /// The constraint that [`Rule::SymmetricOne`] drew.
    pub picked: usize,
}

impl Step<'_> {
    /// The number of steps for a difference of `marks`: its sign under OT, and else the difference itself.
    #[inline(always)]
    fn scale(&self, marks: f32) -> f32 {
        let sign = f32::from(i8::from(marks > 0.0) - i8::from(marks < 0.0));
        if self.theory == Theory::Ot { sign } else { marks }
    }

    /// `value` after a move of `steps`, with a leak toward zero in proportion to |steps|.
    #[inline(always)]
    fn moved(&self, value: f32, factor: f32, steps: f32) -> f32 {
        value + self.plasticity * factor * (steps - steps.abs() * self.leak * value)
    }

    /// Applies `rule` to `values`. Returns false if the rule stalls (Praat's term): it finds no
    /// constraint to demote, or none to demote below.
    #[inline(always)]
    pub(super) fn apply(&self, rule: Rule, values: &mut [f32]) -> bool {
        let taken = match rule {
            Rule::SymmetricAll => true,
            Rule::SymmetricAllSkippable => self.contrast.excess().any(|excess| excess > 0.0),
            _ => return self.apply_selective(rule, values),
        };
        if taken {
            for ((value, &factor), excess) in
                values.iter_mut().zip(self.factors).zip(self.contrast.excess())
            {
                *value = self.moved(*value, factor, self.scale(excess));
            }
            if self.theory == Theory::ExponentialHg {
                // Adding a constant to all values does not change the winner, so Praat keeps their
                // mean at zero.
                let mean = values.iter().sum::<f32>() / values.len() as f32;
                values.iter_mut().for_each(|value| *value -= mean);
            }
        }
        true
    }

    #[inline(never)]
    fn apply_selective(&self, rule: Rule, values: &mut [f32]) -> bool {
        let Contrast { right, wrong } = self.contrast;
        let top_up = self.contrast.highest(self.drawn, 1.0);
        let top_down = self.contrast.highest(self.drawn, -1.0).map(|(constraint, _)| constraint);
        let (pivot_index, pivot_height) = top_up.unwrap_or((0, f32::NEG_INFINITY));
        let pivot = values.get(pivot_index).copied().assured();
        let is_high = |constraint: usize| {
            self.drawn
                .get(constraint)
                .is_some_and(|&height| (height, pivot_index) > (pivot_height, constraint))
        };

        let [mut ups, mut downs, mut highs, mut offenders, mut right_marked, mut wrong_marked] =
            [0.0f32; 6];
        for (constraint, ((&value, &right), &wrong)) in
            values.iter().zip(&**right).zip(&**wrong).enumerate()
        {
            let count = |holds: bool| f32::from(u8::from(holds));
            ups += count(wrong > right);
            downs += count(wrong < right);
            highs += count(wrong < right && is_high(constraint));
            offenders += count(wrong < right && value >= pivot);
            right_marked += count(right > 0.0);
            wrong_marked += count(wrong > 0.0);
        }
        let sharers = match rule {
            Rule::SymmetricOne | Rule::DemotionOnly => 1.0,
            Rule::WeightedAll => wrong_marked,
            Rule::AllUpHighestDown2012 | Rule::AllUpHighDown2012 if ups > 0.0 => ups + 1.0,
            _ => ups,
        };
        let stalls = match rule {
            Rule::Edcd | Rule::EdcdWithVacation => ups == 0.0,
            Rule::AllUpHighDown | Rule::AllUpHighDown2012 => highs == 0.0,
            _ => false,
        };
        if stalls || sharers == 0.0 {
            return !stalls;
        }

        let constraints = values.iter_mut().zip(self.factors).zip(right.iter().zip(&**wrong));
        for (constraint, ((value, &factor), (&right, &wrong))) in constraints.enumerate() {
            let (whole, full_step) = (self.scale(wrong - right), self.plasticity * factor);
            let steps = match rule {
                Rule::SymmetricOne if constraint == self.picked => whole,
                Rule::DemotionOnly if Some(constraint) == top_down => {
                    *value -= full_step;
                    continue;
                }
                Rule::WeightedUncancelled if whole != 0.0 => {
                    whole / if whole > 0.0 { ups } else { downs }
                }
                Rule::WeightedAll => {
                    if right > 0.0 {
                        *value = self.moved(*value, factor, -self.scale(right) / right_marked);
                    }
                    self.scale(wrong.max(0.0)) / wrong_marked
                }
                Rule::Edcd | Rule::EdcdWithVacation => {
                    if whole < 0.0 && *value >= pivot {
                        *value = pivot - full_step;
                    } else if rule == Rule::EdcdWithVacation && *value < pivot {
                        *value -= offenders * full_step;
                    }
                    continue;
                }
                Rule::AllUpHighestDown | Rule::AllUpHighestDown2012 if whole > 0.0 => {
                    whole / sharers
                }
                Rule::AllUpHighestDown | Rule::AllUpHighestDown2012
                    if Some(constraint) == top_down =>
                {
                    whole
                }
                Rule::AllUpHighDown | Rule::AllUpHighDown2012 if whole > 0.0 => {
                    whole * highs / sharers
                }
                Rule::AllUpHighDown | Rule::AllUpHighDown2012 if is_high(constraint) => whole,
                _ => continue,
            };
            *value = self.moved(*value, factor, steps);
        }
        true
    }
}
