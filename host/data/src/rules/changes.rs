//! Combining GEN's feature changes within one segment, and reporting those that yield no segment.
//!
//! With `V → [+high]` and `V → [+round]`, for example, `e` may also become `y`.

use super::inventory::Inventory;
use super::matcher::{Item, Sequence, Set};
use super::patterns::{Edit, MOST_PATTERNS, too_many};
use super::source::Text;
use crate::features::Value;
use crate::{Note, Result};
use indexmap::IndexMap;

/// The maximum number of combinations of changes to try.
const MOST_COMBINATIONS: usize = 20 * MOST_PATTERNS;
/// The maximum length of a context, in items, that the core accepts.
const MOST_ITEMS: usize = 31;
/// The maximum number of cases listed in one note.
const MOST_NAMED: usize = 4;

/// New values for some features of one sound, in one context.
#[derive(Clone, Debug)]
pub(super) struct Change {
    /// The plain segment that changes.
    pub sound: u16,
    /// Each feature's column, and its new value.
    pub values: Vec<(usize, Value)>,
    /// The inputs and the context. `to` has every segment with the new values, whatever its other features.
    pub edit: Edit,
}

/// The feature changes made by one line of `edits` in a rules file's `[gen]`.
#[derive(Default)]
pub(super) struct Changes {
    /// The changes of one segment into one, including those that yield no segment by themselves.
    pub single: Vec<Change>,
    /// The sounds that the change maps to no segment, keyed by variable binding: " where α is +", or "".
    pub without_result: IndexMap<String, Set>,
}

/// A line of `edits`.
pub(super) struct Line<'a> {
    pub text: Text<'a>,
    pub changes: Changes,
    /// Whether this line yields at least one edit, alone or combined with other lines.
    pub applies: bool,
}

impl Change {
    fn results(&self, inventory: &Inventory) -> Set {
        &self.edit.to & &inventory.changed(self.sound, &self.values)
    }

    /// The conjunction of two changes, once for each way in which both contexts can hold. It is empty if
    /// they conflict on a feature or `other` adds nothing. Too many results are an error at `text`.
    fn and(&self, other: &Self, text: Text<'_>) -> Result<Vec<Self>> {
        let is_set = |(column, _): &(usize, Value)| self.values.iter().any(|own| own.0 == *column);
        let conflicts = other.values.iter().any(|new| is_set(new) && !self.values.contains(new));
        let ([one, two], mut values) = ([&self.edit, &other.edit], self.values.clone());
        if conflicts || other.values.iter().all(is_set) || one.from.is_disjoint(&two.from) {
            return Ok(Vec::new());
        }
        values.extend(other.values.iter().filter(|new| !is_set(new)));
        let (lefts, rights) = (intersect(&one.left, &two.left), intersect(&one.right, &two.right));
        if lefts.len() * rights.len() > MOST_PATTERNS
            || lefts.iter().chain(&rights).any(|items| items.len() > MOST_ITEMS)
        {
            return Err(too_many(text));
        }
        let joint = |left: &Sequence, right: &Sequence| {
            let (from, to) = (&one.from & &two.from, &one.to & &two.to);
            let edit = Edit { from, to, left: left.clone(), right: right.clone(), double: None };
            Self { sound: self.sound, values: values.clone(), edit }
        };
        Ok(lefts.iter().flat_map(|left| rights.iter().map(|right| joint(left, right))).collect())
    }
}

/// The intersection of two contexts, read from the edit outward, as a union of sequences.
///
/// This is the product construction: the next segment matches the first item of both, or matches the first
/// item of one while the other skips it. It stops early once past [`MOST_PATTERNS`].
fn intersect(one: &[Item], other: &[Item]) -> Vec<Sequence> {
    let ([a, after_a @ ..], [b, after_b @ ..], false) = (one, other, one == other) else {
        return vec![if one.is_empty() { other } else { one }.to_vec()];
    };
    let steps = [
        (&a.set & &b.set, after_a, after_b),
        (&a.set & &b.skipped, after_a, other),
        (&a.skipped & &b.set, one, after_b),
    ];
    let mut sequences = Vec::new();
    for (set, one, other) in steps.into_iter().filter(|(set, ..)| !set.is_empty()) {
        let first = Item { set, skipped: &a.skipped & &b.skipped };
        let rests = intersect(one, other).into_iter();
        sequences.extend(rests.map(|rest| [vec![first.clone()], rest].concat()));
        if sequences.len() > MOST_PATTERNS {
            break;
        }
    }
    sequences
}

/// The edits that apply the changes of several `lines` to one segment at once. Changes that yield no
/// segment are reported in `notes`. Fails if a line yields none for any sound, alone or combined.
pub(super) fn combine(
    lines: &mut [Line<'_>],
    inventory: &Inventory,
    notes: &mut Vec<Note>,
) -> Result<Vec<Edit>> {
    // `by_sound[s]` holds each combined change of sound s so far, with the indices of the lines it uses.
    let mut by_sound = vec![Vec::<(Vec<usize>, Change)>::new(); inventory.segments.len()];
    let mut edits = IndexMap::<(Set, Sequence, Sequence), Set>::new();
    let (mut without_result, mut tried) = (IndexMap::<[usize; 2], Set>::new(), 0);
    for index in 0..lines.len() {
        let (text, mut added) = (lines[index].text, Vec::new());
        for change in std::mem::take(&mut lines[index].changes.single) {
            for (others, earlier) in &by_sound[usize::from(change.sound)] {
                for joint in earlier.and(&change, text)? {
                    let Edit { from, left, right, .. } = joint.edit.clone();
                    tried += 1;
                    if tried > MOST_COMBINATIONS {
                        return Err(too_many(text));
                    }
                    let (results, all) =
                        (joint.results(inventory), [&others[..], &[index]].concat());
                    if !results.is_empty() {
                        all.iter().for_each(|&line| lines[line].applies = true);
                        edits.entry((from, left, right)).or_default().extend(results);
                    } else if let [other] = others[..]
                        && [earlier, &change].iter().all(|own| !own.results(inventory).is_empty())
                    {
                        without_result.entry([other, index]).or_default().insert(change.sound);
                    }
                    // If no segment has these values, no further change can lead to one.
                    added.extend((!joint.edit.to.is_empty()).then_some((all, joint)));
                }
            }
            added.push((vec![index], change));
        }
        added.into_iter().for_each(|own| by_sound[usize::from(own.1.sound)].push(own));
    }

    for Line { text, changes, applies } in &*lines {
        let cases = changes.without_result.iter().map(|(clause, sounds)| (clause.clone(), sounds));
        let Some(lack) = lack(cases, inventory) else { continue };
        if !applies {
            let mend = "add the results to `segments`, or name all the features that change";
            return Err(text.error(lack, mend));
        }
        notes.push(Note::remark(format!("{lack}, so `{}` does not apply there", text.text.trim())));
    }
    let pairs = without_result.iter().map(|(pair, sounds)| {
        let [one, other] = pair.map(|line| lines[line].text.text.trim());
        (format!(" of both `{one}` and `{other}`"), sounds)
    });
    let apart = |lack| Note::remark(format!("{lack}, so those edits do not combine there"));
    notes.extend(lack(pairs, inventory).map(apart));
    let edit = |((from, left, right), to)| Edit { from, to, left, right, double: None };
    Ok(edits.into_iter().map(edit).collect())
}

/// The message that no segment results from changing these sounds, for each (clause, sounds) of `cases`.
fn lack<'a>(
    cases: impl ExactSizeIterator<Item = (String, &'a Set)>,
    inventory: &Inventory,
) -> Option<String> {
    let more = if cases.len() > MOST_NAMED { ", and so on" } else { "" };
    let case = |(clause, sounds): (String, &Set)| {
        format!("from {} in just these features{clause}", inventory.named(sounds))
    };
    let cases: Vec<String> = cases.take(MOST_NAMED).map(case).collect();
    (!cases.is_empty()).then(|| format!("no segment differs {}{more}", cases.join(", nor ")))
}
