//! Spelling a rule out: a pattern of plain sets for each value of its variables, each way to read
//! its contexts, and each segment whose features it changes.

use super::changes::{Change, Changes};
use super::inventory::{BOUNDARY, Dimension, Inventory};
use super::matcher::{Item, Sequence, Set};
use super::notation::{Bundle, List, Part, Rule, Sign, Subject};
use super::source::Text;
use super::tokens::VARIABLES;
use crate::features::{self, Value};
use crate::{Error, Note, Result};
use rankle::generate::Double;

/// The most patterns in a file.
pub(super) const MOST_PATTERNS: usize = 10_000;

/// `from → to / left _ right`.
#[derive(Clone, Debug)]
pub(super) struct Edit {
    pub from: Set,
    pub to: Set,
    /// Both from the edit outward. A second input is the first item on the right.
    pub left: Sequence,
    pub right: Sequence,
    /// Its kind and its second output, if it is double.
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

/// The same sequence, read from its other end.
pub(super) fn reversed(mut sequence: Sequence) -> Sequence {
    sequence.reverse();
    sequence
        .iter_mut()
        .fold(Set::new(), |skipped, item| std::mem::replace(&mut item.skipped, skipped));
    sequence
}

/// One place in a sequence, once its variables have values.
#[derive(Clone)]
enum Piece {
    One(Set),
    Many(Set),
    /// Where the edit begins.
    Gap,
}

/// The sets on each side of an edit.
type Sides = (Vec<Set>, Vec<Set>);

/// A bundle of features after an arrow, tried on one sound that lacks them.
struct Attempt<'a> {
    sound: u16,
    /// The sets before the arrow, with only that sound in the first.
    inputs: Vec<Set>,
    bundle: &'a Bundle,
    has_result: bool,
}

/// A rule with a value for each of its variables.
struct Bound<'a> {
    rule: &'a Rule,
    values: Vec<Vec<Value>>,
    text: Text<'a>,
    inventory: &'a Inventory,
}

pub(super) fn too_many(text: Text<'_>) -> Error {
    text.error(format!("there are more than {MOST_PATTERNS} patterns"), "use classes to join them")
}

/// The rule under each choice of values for its variables.
fn bindings<'a>(
    rule: &'a Rule,
    text: Text<'a>,
    inventory: &'a Inventory,
) -> Result<Vec<Bound<'a>>> {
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
            .filter(|(_, sign)| matches!(sign, Sign::Variable(own, _) if *own == index));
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
    Ok(choices.into_iter().map(|values| Bound { rule, values, text, inventory }).collect())
}

/// Each sequence that a markedness constraint marks.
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

/// A remark if a sequence has a variable for a feature that some of its segments have no value of,
/// as a low vowel has none of `tense`. They never match.
pub(super) fn unvalued(rule: &Rule, text: Text<'_>, inventory: &Inventory) -> Option<Note> {
    let Subject::Sequences(written) = &rule.subject else { return None };
    let (mut sounds, bundles) = (Set::new(), written.iter().flatten().flat_map(|part| &part.list));
    for Bundle { members, values } in bundles {
        for (dimension, _) in values.iter().filter(|(_, sign)| matches!(sign, Sign::Variable(..))) {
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

/// Each edit that a rule stands for. In GEN, which gives `changes` to fill, features after the arrow
/// change only themselves. In a constraint they name a class.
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
    let (mut edits, mut differs) = (Vec::new(), false);
    for bound in bindings(rule, text, inventory)? {
        let (mut sides, mut attempts) = (Vec::new(), Vec::new());
        for [from, to] in paired(from, to, text)? {
            sides.extend(bound.sides(&from, &to, changes.is_some().then_some(&mut attempts))?);
        }
        differs |= sides.iter().any(|(from, to)| from != to || from[0].len() > 1);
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
    // A change without a result may yet have one together with another.
    if differs && !edits.is_empty() || changes.is_some_and(|changes| !changes.stuck.is_empty()) {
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

fn can_match(items: &[Item]) -> bool {
    items.iter().all(|item| !item.set.is_empty())
}

/// If both sides have lists, their members pair up in order. Otherwise any goes with any.
fn paired<'a>(
    from: &'a [List],
    to: &'a [List],
    text: Text<'_>,
) -> Result<Vec<[Vec<&'a [Bundle]>; 2]>> {
    let longest = |side: &[List]| side.iter().map(Vec::len).max().unwrap_or(1);
    let count = if longest(from) > 1 && longest(to) > 1 { longest(from) } else { 1 };
    if let Some(odd) =
        from.iter().chain(to).find(|list| count > 1 && ![1, count].contains(&list.len()))
    {
        let cause = format!("a list of {count} cannot be paired with a list of {}", odd.len());
        return Err(
            text.error(cause, "make them equally long, or name classes to pair all with all")
        );
    }
    let pick = |side: &'a [List], at: usize| {
        Vec::from_iter(
            side.iter().map(|list| if list.len() == count { &list[at..=at] } else { &list[..] }),
        )
    };
    Ok((0..count).map(|at| [pick(from, at), pick(to, at)]).collect())
}

impl Bound<'_> {
    fn set(&self, list: &[Bundle]) -> Set {
        let members = |bundle: &Bundle| {
            let mut members = bundle.members.clone();
            for (dimension, sign) in &bundle.values {
                if let &Sign::Variable(index, is_same) = sign {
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

    fn outputs(&self, list: &[Bundle]) -> Result<Set> {
        let mut set = self.set(list);
        self.inventory.as_outputs(&mut set, self.text).map(|()| set)
    }

    /// The columns of the features in a bundle, with their values.
    fn features(&self, bundle: &Bundle) -> Vec<(usize, Value)> {
        let mut values = Vec::new();
        for (dimension, sign) in &bundle.values {
            let Dimension::Features(columns) = dimension else { continue };
            match *sign {
                Sign::Is(value) => values.push((columns[0], Some(value))),
                Sign::Variable(index, is_same) => {
                    let own = self.values[index].iter().map(|value| value.map(|is| is == is_same));
                    values.extend(columns.iter().copied().zip(own));
                }
            }
        }
        values
    }

    /// What `sound` becomes under one bundle after an arrow.
    fn results(&self, sound: u16, bundle: &Bundle) -> Result<Set> {
        let (members, values) =
            (self.outputs(std::slice::from_ref(bundle))?, self.features(bundle));
        Ok(if values.is_empty() || sound == 0 {
            members
        } else {
            &members & &self.inventory.changed(sound, &values)
        })
    }

    /// Adds an attempt to `changes`, if the contexts can hold of its sound.
    fn record(
        &self,
        &Attempt { sound, ref inputs, bundle, has_result }: &Attempt<'_>,
        double: Option<Double>,
        contexts: &[Vec<Piece>; 2],
        changes: &mut Changes,
    ) -> Result<()> {
        let (outputs, mut placed) = (self.outputs(std::slice::from_ref(bundle))?, Vec::new());
        self.place(&(inputs.clone(), vec![outputs]), double, contexts, &mut placed)?;
        if !has_result
            && !placed.is_empty()
            && let Some(clause) = self.clause(sound, bundle)
        {
            changes.stuck.entry(clause).or_default().insert(sound);
        }
        let change = |edit| Change { sound, values: self.features(bundle), edit };
        changes.single.extend(placed.into_iter().filter(|_| double.is_none()).map(change));
        Ok(())
    }

    /// The values of a bundle's variables in words, as " where α is +". It is `None` if they ask a
    /// consonant for a place that only vowels have, or the reverse, which nobody means.
    fn clause(&self, sound: u16, bundle: &Bundle) -> Option<String> {
        let (inventory, mut parts) = (self.inventory, Vec::new());
        for (dimension, sign) in &bundle.values {
            let &Sign::Variable(index, _) = sign else { continue };
            let value = &self.values[index];
            let said = if let [value] = value[..] {
                features::sign(value).to_owned()
            } else {
                let vowels = inventory.find("V").unwrap_or_default();
                let is_example = |&other: &u16| {
                    inventory.value(dimension, other) == *value
                        && vowels.contains(&other) == vowels.contains(&sound)
                };
                let example = inventory.all().into_iter().find(is_example)?;
                format!("as in {}", inventory.named(&[example].into()))
            };
            parts.push(format!("{} is {said}", VARIABLES[index]));
        }
        parts.dedup();
        Some(if parts.is_empty() {
            String::new()
        } else {
            format!(" where {}", parts.join(" and "))
        })
    }

    /// The sets of an edit. Given `attempts` to fill, a change of features makes one for each sound.
    fn sides<'b>(
        &self,
        from: &[&[Bundle]],
        to: &[&'b [Bundle]],
        attempts: Option<&mut Vec<Attempt<'b>>>,
    ) -> Result<Vec<Sides>> {
        let from: Vec<Set> = from.iter().map(|list| self.set(list)).collect();
        let mut values = to.iter().copied().flatten().flat_map(|bundle| &bundle.values);
        let has_features = values.any(|(dimension, _)| matches!(dimension, Dimension::Features(_)));
        let mut sides = Vec::new();
        if let Some(attempts) = attempts.filter(|_| has_features) {
            let plain = |&segment: &u16| self.inventory.plain(segment);
            for sound in Set::from_iter(from[0].iter().map(plain)) {
                let (mut inputs, mut outputs) = (from.clone(), vec![Set::new(); to.len()]);
                inputs[0].retain(|segment| plain(segment) == sound);
                for (list, output) in to.iter().zip(&mut outputs) {
                    for bundle in *list {
                        let results = self.results(sound, bundle)?;
                        let is_featural = sound != 0 && !self.features(bundle).is_empty();
                        if is_featural && !results.contains(&sound) {
                            let (inputs, has_result) = (inputs.clone(), !results.is_empty());
                            attempts.push(Attempt { sound, inputs, bundle, has_result });
                        }
                        output.extend(results);
                    }
                }
                if inputs.len() + outputs.len() == 2 {
                    outputs[0].remove(&sound);
                }
                sides.push((inputs, outputs));
            }
        } else {
            sides.push((from, to.iter().map(|list| self.outputs(list)).collect::<Result<_>>()?));
        }
        sides.retain(|(from, to)| from.iter().chain(to).all(|set| !set.is_empty()));
        Ok(sides)
    }

    /// A sequence with its tier written out, as segments that may lie around each of its own.
    fn pieces(&self, parts: &[Part]) -> Result<Vec<Piece>> {
        if parts.windows(2).any(|pair| pair[0].repeats && pair[1].repeats) {
            return Err(self
                .text
                .error("two repeated items are neighbours", "join them, as in {A B}*"));
        }
        let off =
            self.rule.tier.as_ref().map(|tier| &self.inventory.all() - tier).unwrap_or_default();
        let (mut pieces, mut between) = (Vec::new(), off.clone());
        for Part { list, repeats } in parts {
            let set = self.set(list);
            if *repeats {
                between.extend(set);
            } else {
                let skipped = std::mem::replace(&mut between, off.clone());
                pieces.extend((!skipped.is_empty()).then_some(Piece::Many(skipped)));
                pieces.push(Piece::One(if off.is_empty() { set } else { &set - &off }));
            }
        }
        pieces.extend((!between.is_empty()).then_some(Piece::Many(between)));
        Ok(pieces)
    }

    /// Items as the automaton reads them: without variants, and passing over boundaries.
    fn in_output<'p>(&self, pieces: impl IntoIterator<Item = &'p Piece>) -> Result<Sequence> {
        let mut items = items(pieces);
        for Item { set, skipped } in &mut items {
            self.inventory.as_outputs(set, self.text)?;
            self.inventory.as_outputs(skipped, self.text)?;
            skipped.extend(self.inventory.has_morphemes().then_some(BOUNDARY));
        }
        Ok(items)
    }

    /// Adds the edits that have these sides in these contexts.
    fn place(
        &self,
        (from, to): &Sides,
        double: Option<Double>,
        [left, right]: &[Vec<Piece>; 2],
        edits: &mut Vec<Edit>,
    ) -> Result<()> {
        let mut add = |input: &Set, left: Sequence, right: Sequence| {
            for items in [&left, &right] {
                check_edges(self.text, &items[..items.len().saturating_sub(1)])?;
            }
            if !input.is_empty() && can_match(&left) && can_match(&right) {
                let double = double.map(|double| (double, to.last().unwrap_or(input).clone()));
                let to = to.first().unwrap_or(input).clone();
                edits.push(Edit { from: input.clone(), to, left, right, double });
            }
            Ok(())
        };
        if self.rule.is_in_output {
            return add(&from[0], self.in_output(left.iter().rev())?, self.in_output(right)?);
        }
        let second: Vec<Piece> = from[1..].iter().cloned().map(Piece::One).collect();
        let is_boundary =
            |piece: &Piece| matches!(piece, Piece::One(set) if set.contains(&BOUNDARY));
        if !left.iter().chain(right).any(is_boundary) {
            return add(&from[0], items(left.iter().rev()), items(second.iter().chain(right)));
        }
        let nothing = Set::from([0]);
        for input in
            [&from[0] & &nothing, &from[0] - &nothing].into_iter().filter(|set| !set.is_empty())
        {
            let target = Vec::from_iter((input != nothing).then_some(Piece::One(input)));
            let whole = [left.as_slice(), &[Piece::Gap], &target, &second, right].concat();
            for pieces in without_boundaries(&whole, false, &self.inventory.after_boundary()) {
                let gap = pieces.iter().take_while(|piece| !matches!(piece, Piece::Gap)).count();
                let mut right = items(&pieces[gap + 1..]);
                let input = if target.is_empty() { nothing.clone() } else { right.remove(0).set };
                add(&input, items(pieces[..gap].iter().rev()), right)?;
            }
        }
        Ok(())
    }
}

/// The ways to match `pieces` in an input, where a boundary shows only in that the next segment is
/// one of the variants `initial`.
fn without_boundaries(pieces: &[Piece], is_after_one: bool, initial: &Set) -> Vec<Vec<Piece>> {
    let first = |set: &Set| Piece::One(if is_after_one { set & initial } else { set.clone() });
    let Some((piece, rest)) = pieces.split_first() else {
        return vec![Vec::from_iter(is_after_one.then(|| first(initial)))];
    };
    let then = |begun: &[Piece], is_after_one: bool| -> Vec<Vec<Piece>> {
        let endings = without_boundaries(rest, is_after_one, initial);
        endings.iter().map(|ending| [begun, ending].concat()).collect()
    };
    match piece {
        Piece::One(set) if set.iter().eq(&[BOUNDARY]) => then(&[], true),
        Piece::One(set) if set.contains(&BOUNDARY) => {
            [then(&[], true), then(&[first(&(set - &[BOUNDARY].into()))], false)].concat()
        }
        Piece::One(set) => then(&[first(set)], false),
        Piece::Many(set) if is_after_one => {
            [then(&[], true), then(&[first(set), piece.clone()], false)].concat()
        }
        Piece::Many(_) | Piece::Gap => then(std::slice::from_ref(piece), is_after_one),
    }
}

/// Each single piece, with what may lie before it.
fn items<'p>(pieces: impl IntoIterator<Item = &'p Piece>) -> Sequence {
    let (mut items, mut skipped) = (Vec::new(), Set::new());
    for piece in pieces {
        match piece {
            Piece::One(set) => {
                items.push(Item { set: set.clone(), skipped: std::mem::take(&mut skipped) })
            }
            Piece::Many(set) => skipped.extend(set),
            Piece::Gap => {}
        }
    }
    items
}

fn check_edges(text: Text<'_>, inner: &[Item]) -> Result<()> {
    if inner.iter().any(|item| item.set.iter().eq(&[0])) {
        return Err(
            text.error("nothing lies beyond `#`, the edge of the word", "put `#` first or last")
        );
    }
    Ok(())
}
