//! The contexts of a rule as sequences of sets, with tiers and morpheme boundaries expanded.

use super::sides::Sides;
use super::{BoundRule, Edit};
use crate::Result;
use crate::rules::matcher::{Item, Sequence, Set};
use crate::rules::notation::Part;
use crate::rules::source::Text;
use crate::rules::symbols::{self, BOUNDARY};
use rankle::generate::Double;

/// One position in a sequence, with its variables bound: one segment of a set, or any number of them.
#[derive(Clone)]
pub(super) enum Piece {
    One(Set),
    Many(Set),
    /// The `_` that marks the site of the edit.
    Gap,
}

impl BoundRule<'_> {
    /// Binds the variables of `parts`, and expands the tier: `V V on tier V` becomes `C* V C* V C*`.
    pub(super) fn pieces(&self, parts: &[Part]) -> Result<Vec<Piece>> {
        if parts.windows(2).any(|pair| pair[0].repeats && pair[1].repeats) {
            return Err(self
                .text
                .error("two repeated items are neighbours", "join them, as in {A B}*"));
        }
        let off_tier = |tier: &Set| match symbols::has_syllables(tier) {
            true => &symbols::all_syllables() - tier,
            false => &self.inventory.all() - tier,
        };
        let off = self.rule.tier.as_ref().map(off_tier).unwrap_or_default();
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

    /// Converts `pieces` to a pattern on outputs: variants are dropped, and boundaries of morphemes and syllables are
    /// skipped. Next to a class of syllables, it is the segments that are skipped.
    pub(super) fn in_output<'p>(
        &self,
        pieces: impl IntoIterator<Item = &'p Piece>,
    ) -> Result<Sequence> {
        let (mut items, mut follows_syllable) = (items(pieces), false);
        for Item { set, skipped } in &mut items {
            if self.inventory.prosody.is_some() {
                let is_syllable = symbols::has_syllables(set);
                let is_on_syllables =
                    std::mem::replace(&mut follows_syllable, is_syllable) || is_syllable;
                skipped.extend(symbols::openings(&|_| true));
                skipped.extend(if is_on_syllables {
                    self.inventory.all()
                } else {
                    symbols::all_syllables()
                });
            }
            self.inventory.as_outputs(set, self.text)?;
            self.inventory.as_outputs(skipped, self.text)?;
            skipped.extend(self.inventory.has_morphemes().then_some(BOUNDARY));
        }
        Ok(items)
    }

    /// Appends to `edits` the expansions of `from → to / left _ right`, except those that can never match.
    pub(super) fn place(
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

/// Rewrites `pieces` as alternatives without boundary symbols. Inputs encode a boundary on the next segment,
/// so `+ X` becomes X ∩ `initial`. `follows_boundary` is true if a boundary comes just before `pieces`.
fn without_boundaries(pieces: &[Piece], follows_boundary: bool, initial: &Set) -> Vec<Vec<Piece>> {
    let first = |set: &Set| Piece::One(if follows_boundary { set & initial } else { set.clone() });
    let Some((piece, rest)) = pieces.split_first() else {
        return vec![Vec::from_iter(follows_boundary.then(|| first(initial)))];
    };
    let then = |begun: &[Piece], follows_boundary: bool| -> Vec<Vec<Piece>> {
        let endings = without_boundaries(rest, follows_boundary, initial);
        endings.iter().map(|ending| [begun, ending].concat()).collect()
    };
    match piece {
        Piece::One(set) if set.iter().eq(&[BOUNDARY]) => then(&[], true),
        Piece::One(set) if set.contains(&BOUNDARY) => {
            [then(&[], true), then(&[first(&(set - &[BOUNDARY].into()))], false)].concat()
        }
        Piece::One(set) => then(&[first(set)], false),
        Piece::Many(set) if follows_boundary => {
            [then(&[], true), then(&[first(set), piece.clone()], false)].concat()
        }
        Piece::Many(_) | Piece::Gap => then(std::slice::from_ref(piece), follows_boundary),
    }
}

/// Turns each `One` into an item, whose `skipped` set comes from any `Many` before it.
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

/// Fails if one of the `inner` items of a pattern is the word edge.
pub(super) fn check_edges(text: Text<'_>, inner: &[Item]) -> Result<()> {
    if inner.iter().any(|item| item.set.iter().eq(&[0])) {
        return Err(
            text.error("nothing lies beyond `#`, the edge of the word", "put `#` first or last")
        );
    }
    Ok(())
}

pub(super) fn can_match(items: &[Item]) -> bool {
    items.iter().all(|item| !item.set.is_empty())
}
