//! Detecting columns whose cells contradict their headings: violation marks under a heading such as
//! `Gloss`, and flags for the winners under a heading that passes for a constraint.

use super::header::{Header, Layout};
use super::headings::{self, is_among, is_styled, key};
use super::signs::undecorated;
use super::{Cell, Role};
use crate::{Dataset, Error};
use foldhash::HashMap;

/// A summary of a column whose cells could all be marks, and are not all 0.
struct MarkSummary {
    has_asterisks: bool,
    /// The greatest absolute value, if all are integers of one digit.
    most: Option<f32>,
    /// Whether some cell is a literal `0`, or the first row's cell is blank.
    has_zero: bool,
    /// Whether the values vary within some tableau but agree across repeated rows of one candidate. Violation
    /// marks behave so; speaker ids and trial outcomes do not.
    tell_candidates_apart: bool,
}

impl MarkSummary {
    fn of(header: &Header<'_>, index: usize) -> Option<Self> {
        // A leading zero, as in `01`, shows an identifier or a stress pattern and not a count.
        let is_code = |text: &str| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        if !header.cells(index).all(|cell| cell.is_mark() && !is_code(cell.text())) {
            return None;
        }
        let (inputs, outputs) = (header.column(Role::Input), header.form()?);
        let (mut by_candidate, mut by_input) = (HashMap::default(), HashMap::default());
        let (mut input, mut most, mut is_whole) = (header.row.first().text(), 0f32, true);
        let (mut differ, mut recur) = (false, true);
        for &row in &header.body {
            let own = if header.starts_tableau(row) { Some(row.first()) } else { None };
            let own = own.or(inputs.map(|at| row.cell(at))).filter(|cell| !cell.is_blank());
            input = own.map_or(input, Cell::text);
            let output = row.cell(outputs).text();
            if header.starts_tableau(row) || output.is_empty() && outputs != index {
                continue;
            }
            let mark = row.cell(index).mark().ok()?;
            (most, is_whole) = (most.max(mark.abs()), is_whole && mark.fract() == 0.0);
            differ |= *by_input.entry(input).or_insert(mark) != mark;
            recur &=
                outputs == index || *by_candidate.entry((input, output)).or_insert(mark) == mark;
        }
        let mut texts = header.cells(index).map(Cell::text);
        (most > 0.0).then(|| Self {
            has_asterisks: texts.clone().any(|text| text.contains('*')),
            most: (is_whole && most < 10.0).then_some(most),
            has_zero: header.body[0].cell(index).is_blank() || texts.any(|text| text == "0"),
            tell_candidates_apart: differ && recur,
        })
    }

    fn are_at_most(&self, limit: f32) -> bool {
        self.tell_candidates_apart && self.most.is_some_and(|most| most <= limit)
    }
}

/// An error if a column's heading, such as `Gloss`, gave it a role, but its cells look like violation marks.
pub(super) fn marks(header: &Header<'_>, heading: Cell<'_>) -> Option<Error> {
    let (index, role) = (heading.index(), header.roles[heading.index()]?);
    let is_by_position = matches!(header.layout, Layout::Otsoft(first) if index < first);
    headings::role(heading.text()).filter(|_| !is_by_position)?;
    let (marks, is_on_the_right) = (MarkSummary::of(header, index)?, Some(index) > header.form());
    let is_doubtful = match role {
        // Numeric inputs and outputs are suspect only if an unassigned text column could hold the forms.
        Role::Input | Role::Output => {
            (marks.has_asterisks || marks.are_at_most(9.0))
                && header.unclaimed().iter().any(|other| header.is_text(other.index()))
        }
        Role::Frequency => may_be_no_frequency(header, heading, &marks),
        _ if marks.has_asterisks => true,
        Role::Overt | Role::Hidden => marks.most.is_some(),
        Role::Ignore if is_on_the_right => marks.tell_candidates_apart,
        _ if is_on_the_right => marks.are_at_most(9.0),
        _ => marks.are_at_most(1.0) && marks.has_zero,
    };
    let doubt = "may be a constraint, since its cells look like marks";
    is_doubtful.then(|| header.ask(index, doubt, &[Role::Constraint, role]))
}

/// Whether a column under a heading such as `Count` may be a constraint. Small counts look like marks, so
/// this takes further evidence: asterisks, another indication of the winners, a position among the
/// constraints, or capitalisation like theirs.
fn may_be_no_frequency(header: &Header<'_>, heading: Cell<'_>, marks: &MarkSummary) -> bool {
    let (index, name, form) = (heading.index(), key(heading.text()), header.form().unwrap_or(0));
    if is_among("winner optimal ☞", &name) {
        return false;
    } else if marks.has_asterisks || !marks.are_at_most(9.0) {
        return marks.has_asterisks;
    }
    let mut others = header.unclaimed();
    others.retain(|other| !header.is_text(other.index()));
    let has_rival = others.iter().any(|other| headings::means_winner(other.text()));
    let contradicts_signs = header.body.iter().any(|row| {
        let has_sign = row.filled().take(form + 1).any(|cell| undecorated(cell.text()).1.is_some());
        has_sign && row.cell(index).mark() == Ok(0.0)
    });
    let is_among_constraints = others.iter().any(|other| (form..index).contains(&other.index()));
    let styled = others.iter().filter(|other| is_styled(other.text())).count();
    let is_like_constraints = is_styled(heading.text()) == (2 * styled > others.len());
    let is_unlike_labels = is_styled(heading.text()) != is_styled(header.row.cell(form).text());
    match name.as_str() {
        "frequency" | "frequencies" => {
            is_among_constraints && is_like_constraints && is_unlike_labels
        }
        _ if has_rival || contradicts_signs => true,
        "p" if marks.are_at_most(1.0) => header.column(Role::Hidden).is_none(),
        "n" if marks.are_at_most(1.0) => is_like_constraints,
        _ if is_among_constraints => is_like_constraints,
        _ => is_like_constraints && is_unlike_labels && marks.are_at_most(3.0),
    }
}

/// Whether the column read as constraint `at` may instead flag the winners with 1.
///
/// Many true constraints also mark one candidate per tableau. So either the heading must be a word for a
/// winner (`Best`), or the column must be the first or last, under a plain word, in a table without
/// frequencies.
pub(super) fn winners(
    header: &Header<'_>,
    heading: Cell<'_>,
    dataset: &Dataset,
    at: usize,
) -> bool {
    let is_named = headings::means_winner(heading.text());
    let lacks_data = || dataset.data.is_empty() && header.column(Role::Frequency).is_none();
    let is_outermost = at == 0 || at + 1 == dataset.constraints.len();
    let is_unknown = is_outermost && lacks_data() && !headings::is_like_constraint(heading.text());
    if !is_named && !is_unknown {
        return false;
    }
    // The number of 1s in each tableau, or `None` if there is a mark other than 0 and 1.
    let ones = dataset.tableaux.iter().map(|tableau| {
        let view = tableau.view();
        let mut marks = (0..view.candidates()).map(|row| view.mark(row, at));
        marks.try_fold(0.0, |sum, mark| [0.0, 1.0].contains(&mark).then_some(sum + mark))
    });
    let Some(ones) = ones.collect::<Option<Vec<f32>>>() else { return false };
    let is_one_each = ones.iter().all(|&count| count == 1.0);
    if header.cells(heading.index()).any(|cell| cell.text().contains('*')) {
        is_named && lacks_data() && is_one_each
    } else if is_named {
        ones.contains(&1.0) && (dataset.data.is_empty() || ones.iter().all(|&count| count <= 1.0))
    } else {
        is_one_each && ones.len() > 1
    }
}
