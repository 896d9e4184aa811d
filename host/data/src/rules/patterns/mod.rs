//! Expanding a parsed rule into patterns over plain sets of segments: one for each binding of its
//! variables, each expansion of its contexts, and each segment whose features it changes.

mod contexts;
mod sides;

use super::changes::Changes;
use super::inventory::Inventory;
use super::matcher::{Item, Sequence, Set};
use super::notation::{Bundle, Coefficient, Rule, Subject};
use super::source::Text;
use super::symbols;
use super::tokens::VARIABLES;
use crate::features::Value;
use crate::{Error, Note, Result};
use contexts::{can_match, check_edges};
use rankle::generate::Double;
use sides::paired;

/// The maximum number of patterns in a rules file, after expansion.
pub(super) const MOST_PATTERNS: usize = 10_000;

/// `from → to / left _ right`.
#[derive(Clone, Debug)]
pub(super) struct Edit {
    pub from: Set,
    pub to: Set,
    /// The contexts, each ordered from the edit outward. A second input is the first item of `right`.
    pub left: Sequence,
    pub right: Sequence,
    /// For a double edit: its kind, and the set for its last output segment.
    pub double: Option<(Double, Set)>,
}

impl Edit {
    /// The left context and then the result, as they stand in the output.
    pub fn up_to_result(&self) -> Sequence {
        let mut outward = vec![Item { set: self.to.clone(), skipped: Set::new() }];
        outward.extend(self.left.iter().cloned());
        reversed(outward)
    }
}

/// The sequence in reverse order. Each `skipped` set moves, so as to stay between the same two items.
pub(super) fn reversed(mut sequence: Sequence) -> Sequence {
    sequence.reverse();
    sequence
        .iter_mut()
        .fold(Set::new(), |skipped, item| std::mem::replace(&mut item.skipped, skipped));
    sequence
}

/// A rule with a value for each of its variables.
struct BoundRule<'a> {
    rule: &'a Rule,
    values: Vec<Vec<Value>>,
    text: Text<'a>,
    inventory: &'a Inventory,
}

pub(super) fn too_many(text: Text<'_>) -> Error {
    text.error(format!("there are more than {MOST_PATTERNS} patterns"), "use classes to join them")
}

/// One copy of `rule` for each assignment of values to its variables α, β and γ.
fn bindings<'a>(
    rule: &'a Rule,
    text: Text<'a>,
    inventory: &'a Inventory,
) -> Result<Vec<BoundRule<'a>>> {
    let (sequences, sides) = match &rule.subject {
        Subject::Sequences(sequences) => (sequences.as_slice(), Vec::new()),
        Subject::Edit { from, to, .. } => (&[][..], from.iter().chain(to).collect()),
    };
    let parts = rule.contexts.iter().flatten().chain(sequences).flatten();
    let lists = parts.map(|part| &part.list).chain(sides);
    let values: Vec<_> = lists.flatten().flat_map(|bundle| &bundle.values).collect();
    let mut choices = vec![Vec::new()];
    for (index, letter) in VARIABLES.iter().enumerate() {
        let mut uses = values
            .iter()
            .filter(|(_, sign)| matches!(sign, Coefficient::Variable(own, _) if *own == index));
        let range = match uses.next() {
            None => vec![Vec::new()],
            Some((first, _))
                if uses
                    .any(|(other, _)| other != first && (first.is_node() || other.is_node())) =>
            {
                let cause =
                    format!("{letter} stands for a group of features, and also for something else");
                return Err(text.error(cause, "use α, β and γ for different things"));
            }
            Some((first, _)) => inventory.range(first),
        };
        if choices.len() * range.len() > MOST_PATTERNS {
            return Err(too_many(text));
        }
        let longer = |begun: &Vec<Vec<Value>>| {
            Vec::from_iter(
                range.iter().map(|value| [begun.as_slice(), std::slice::from_ref(value)].concat()),
            )
        };
        choices = choices.iter().flat_map(longer).collect();
    }
    Ok(choices.into_iter().map(|values| BoundRule { rule, values, text, inventory }).collect())
}

/// Expands a markedness rule into the sequences of segment sets that violate it. Empty for an edit rule.
pub(super) fn sequences(
    rule: &Rule,
    text: Text<'_>,
    inventory: &Inventory,
) -> Result<Vec<Sequence>> {
    let Subject::Sequences(written) = &rule.subject else { return Ok(Vec::new()) };
    let mut sequences = Vec::new();
    for bound in bindings(rule, text, inventory)? {
        for parts in written {
            let sequence = bound.in_output(&bound.pieces(parts)?)?;
            if matches!(sequence.as_slice(), [] | [_])
                && sequence.iter().all(|item| item.set.contains(&0))
            {
                let mend = "name a segment or a class outside the parentheses";
                return Err(text.error("this would mark every word", mend));
            }
            check_edges(text, sequence.get(1..sequence.len() - 1).unwrap_or_default())?;
            sequences.extend(can_match(&sequence).then_some(sequence));
        }
        if sequences.len() > MOST_PATTERNS {
            return Err(too_many(text));
        }
    }
    if sequences.is_empty() { Err(never(text)) } else { Ok(sequences) }
}

/// A note on segments that a variable never matches, being unspecified for its feature: `a` for `[αtense]`.
pub(super) fn unvalued(rule: &Rule, text: Text<'_>, inventory: &Inventory) -> Option<Note> {
    let Subject::Sequences(written) = &rule.subject else { return None };
    let (mut sounds, bundles) = (Set::new(), written.iter().flatten().flat_map(|part| &part.list));
    for Bundle { members, values } in bundles {
        for (dimension, _) in
            values.iter().filter(|(_, sign)| matches!(sign, Coefficient::Variable(..)))
        {
            let domain = inventory.domain(dimension).map(|(domain, _)| &domain & members);
            let lacks = |&&segment: &&u16| inventory.value(dimension, segment) == [None];
            let lacking = domain.as_ref().unwrap_or(members).iter().filter(lacks);
            sounds.extend(lacking.map(|&segment| inventory.plain(segment)));
        }
    }
    let (text, names) = (text.text.trim(), inventory.named(&sounds));
    let remark = format!("`{text}` never marks {names}, for lack of a value of that feature");
    (!sounds.is_empty()).then(|| Note::remark(remark))
}

/// Expands a rule into edits. With `changes` (for GEN), `→ [-voice]` changes only that feature, and is
/// recorded there. Without it (for a constraint), `→ [-voice]` matches any voiceless output.
pub(super) fn edits(
    rule: &Rule,
    text: Text<'_>,
    inventory: &Inventory,
    mut changes: Option<&mut Changes>,
) -> Result<Vec<Edit>> {
    let Subject::Edit { from, to, double } = &rule.subject else { return Ok(Vec::new()) };
    let deletes = to.iter().flatten().any(|bundle| bundle.members.contains(&0));
    if rule.is_in_output && (changes.is_some() || deletes || double.is_some()) {
        let cause = "only a constraint on changing or inserting one segment can look at the output";
        return Err(text.error(cause, "leave out `in output`, to match the context in the input"));
    }
    let in_input = rule.contexts.iter().flatten().flatten().filter(|_| !rule.is_in_output);
    let lists = from.iter().chain(to).chain(in_input.map(|part| &part.list));
    let mut sets = lists
        .flatten()
        .map(|bundle| &bundle.members)
        .chain(rule.tier.iter().filter(|_| !rule.is_in_output));
    if sets.any(symbols::has_prosody) {
        let mend = "name them in a markedness constraint, or in the context of a change or an insertion `in output`";
        return Err(text.error("edits cannot see the syllables or feet of their input", mend));
    }
    let (mut edits, mut differs) = (Vec::new(), false);
    for bound in bindings(rule, text, inventory)? {
        let (mut sides, mut attempts) = (Vec::new(), Vec::new());
        for [from, to] in paired(from, to, text)? {
            sides.extend(bound.sides(&from, &to, changes.is_some().then_some(&mut attempts))?);
        }
        differs |=
            sides.iter().any(|(from, to)| from != to || from.iter().any(|set| set.len() > 1));
        let [lefts, rights] = &rule.contexts;
        for (left, right) in
            lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)))
        {
            let contexts = [bound.pieces(left)?, bound.pieces(right)?];
            for sides in &sides {
                bound.place(sides, *double, &contexts, &mut edits)?;
                if edits.len() > MOST_PATTERNS {
                    return Err(too_many(text));
                }
            }
            if let Some(changes) = &mut changes {
                attempts
                    .iter()
                    .try_for_each(|own| bound.record(own, *double, &contexts, changes))?;
                if changes.single.len() > MOST_PATTERNS {
                    return Err(too_many(text));
                }
            }
        }
    }
    // A change that yields no segment alone may still yield one combined with another line's.
    if differs && !edits.is_empty()
        || changes.is_some_and(|changes| !changes.without_result.is_empty())
    {
        Ok(edits)
    } else if differs {
        Err(never(text))
    } else {
        Err(text.error("this edit changes nothing", "write what the segment becomes"))
    }
}

fn never(text: Text<'_>) -> Error {
    text.error("no segments fit this pattern", "check its features and its tier against `segments`")
}

impl BoundRule<'_> {
    /// The segments that `list` matches under this binding.
    fn set(&self, list: &[Bundle]) -> Set {
        let members = |bundle: &Bundle| {
            let mut members = bundle.members.clone();
            for (dimension, sign) in &bundle.values {
                if let &Coefficient::Variable(index, is_same) = sign {
                    members.retain(|&segment| {
                        let value = self.inventory.value(dimension, segment);
                        (value == self.values[index]) == is_same
                            && value.iter().any(Option::is_some)
                    });
                }
            }
            members
        };
        list.iter().map(members).reduce(|all, more| &all | &more).unwrap_or_default()
    }
}
