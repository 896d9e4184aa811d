//! The two halves of a double edit: which may be chosen, which may follow which, and what they earn.

use super::{Edits, Site, State, label};
use crate::generate::doubles::Doubles;
use crate::generate::patterns::Context;
use crate::generate::{Condition, Double, Half, Marked};
use crate::memory::at;

impl<'a> Edits<'a> {
    /// For a coalescence or a breaking, the other input segment that the output of `choice`
    /// corresponds to, unless that segment and the output are the same sound.
    pub(super) fn partner(&self, site: Site, choice: u32) -> Option<Context<'a>> {
        let position = match Half::of(choice)? {
            Half { double: Double::Coalescence, is_second: false } => site.position + 1,
            Half { double: Double::Breaking, is_second: true } => site.position.checked_sub(1)?,
            _ => return None,
        };
        let context = Context::of_segment(self.word, position);
        (self.rules.plain(context.input) != Self::segments(choice)[1]).then_some(context)
    }

    /// Visits the labels of double edits at `site`: second halves of those that may have begun at
    /// the previous segment, and then first halves.
    #[inline(never)]
    pub(super) fn double_choices(&self, site: Site, visit: &mut dyn FnMut(u32)) {
        let (rules, input) = (self.rules, self.rules.plain(site.input));
        for is_second in [true, false] {
            let Some(start) = site.position.checked_sub(is_second.into()) else { continue };
            let context = Context::of_segment(self.word, start);
            self.extras.permitted.each(rules, context, &mut |double, second, pattern| {
                let is_tail = is_second && double == Double::Breaking;
                if if is_tail { !site.is_tail } else { site.input == 0 } {
                    return;
                }
                let mut choose =
                    |output| visit(label(input, output) | Half { double, is_second }.bits());
                let other = if is_second { Some(&context.input) } else { context.after.first() };
                match (double, other.map(|&other| rules.plain(other))) {
                    (Double::Metathesis, Some(other)) if other != input => choose(other),
                    (Double::Metathesis, _) | (Double::Coalescence, None) => {}
                    (Double::Coalescence, _) if is_second => choose(0),
                    _ => {
                        rules.members(if is_second { second } else { pattern.to }).for_each(choose)
                    }
                }
            });
        }
    }

    /// Calls `visit` once with each constraint of `doubles` that matches a double edit. It does so at the
    /// half that fully determines the edit: the second if it has two results, and else the first.
    #[inline(never)]
    fn each_double(
        &self,
        doubles: Doubles<'_>,
        site: Site,
        state: State,
        choice: u32,
        visit: &mut dyn FnMut(usize),
    ) {
        let is_decisive = |half: &Half| half.is_second == half.double.has_two_results();
        let Some(half) = Half::of(choice).filter(is_decisive) else { return };
        let (rules, output, mut latest) = (self.rules, Self::segments(choice)[1], None);
        let context =
            Context::of_segment(self.word, site.position.wrapping_sub(half.is_second.into()));
        doubles.each(rules, context, &mut |double, second, pattern| {
            let holds = match double {
                Double::Metathesis => true,
                Double::Coalescence => rules.has(pattern.to, output),
                Double::Breaking | Double::TwoForTwo => {
                    rules.has(pattern.to, state.first_output()) && rules.has(second, output)
                }
            };
            if double == half.double
                && holds
                && latest.replace(pattern.constraint) != Some(pattern.constraint)
            {
                visit(pattern.constraint);
            }
        });
    }

    /// The value of [`State::open`] after `choice`, or `None` if `choice` may not follow `state`.
    pub(super) fn open_after(&self, site: Site, state: State, choice: u32) -> Option<u32> {
        let (is_edit, output) = (Self::is_edit(choice), Self::segments(choice)[1]);
        match (state.double(), Half::of(choice)) {
            (None, None) => {
                let is_late = state.open != State::INSERTING && site.insertion.unwrap_or(0) > 0;
                let goes_on = site.insertion.is_some_and(|i| i + 1 < self.rules.most_insertions);
                (!(is_edit && is_late)).then_some((is_edit && goes_on).into())
            }
            (None, Some(Half { double, is_second: false })) => Some(State::between(double, output)),
            (Some(open), Some(Half { double, is_second: true })) if open == double => {
                let mut is_permitted = !double.has_two_results();
                self.each_double(self.extras.permitted, site, state, choice, &mut |_| {
                    is_permitted = true
                });
                let input = |position| self.rules.plain(at(self.word, position));
                let changes_nothing = double == Double::TwoForTwo
                    && input(site.position.wrapping_sub(1)) == state.first_output()
                    && input(site.position) == output;
                (is_permitted && !changes_nothing).then_some(0)
            }
            // Insertion steps between the two halves must stay empty.
            (Some(open), None) if open != Double::Breaking && choice == 0 => Some(state.open),
            _ => None,
        }
    }

    /// Adds the marks that only half of a double edit earns: from the constraints on double edits,
    /// and from faithfulness to its [partner](Edits::partner).
    #[inline(never)]
    pub(super) fn double_marks(
        &self,
        site: Site,
        from: State,
        choice: u32,
        marked: &mut Marked<'_>,
    ) {
        let mut mark = |constraint: usize| marked.add_if(constraint as u16, true);
        self.each_double(self.extras.faithfulness, site, from, choice, &mut mark);
        let Some(context) = self.partner(site, choice) else { return };
        let mut latest = None;
        self.each_condition(context, &mut |Condition { constraint, choices }| {
            let holds = self.rules.has(choices.into(), Self::segments(choice)[1]);
            if holds && latest.replace(constraint) != Some(constraint) {
                mark(constraint.into());
            }
        });
    }
}
