//! The section `[constraints]`: each pattern, sorted by the machinery that counts its marks.

use crate::rules::alignment::{Alignment, MOST_ALIGNMENTS};
use crate::rules::automaton::NEVER;
use crate::rules::direction::Directional;
use crate::rules::inventory::Inventory;
use crate::rules::matcher::{Sequence, Set};
use crate::rules::notation::{self, Pattern, Subject};
use crate::rules::patterns::{self, Edit, MOST_PATTERNS};
use crate::rules::prosody::named;
use crate::rules::source::{Entry, Text};
use crate::rules::symbols;
use crate::{Note, Result};
use rankle::generate::Double;
use std::collections::{BTreeMap, BTreeSet};

/// A rules file's patterns, as (constraint index, pattern). `permitted` holds GEN's edits, all with index 0.
#[derive(Default)]
pub(super) struct Patterns {
    pub permitted: Vec<(usize, Edit)>,
    pub faithfulness: Vec<(usize, Edit)>,
    /// Faithfulness with a context `in output`.
    pub positional: Vec<(usize, Edit)>,
    pub markedness: Vec<(usize, Sequence)>,
    /// The sequences of each pattern `no X`.
    pub required: Vec<(usize, Vec<Sequence>)>,
    pub alignments: Vec<(usize, Alignment)>,
    pub directional: Vec<Directional>,
    /// The constraints of the family `Ident`.
    pub identities: BTreeSet<usize>,
    pub notes: Vec<Note>,
}

/// The kind of a constraint. `Positional` is faithfulness with a context `in output`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Markedness,
    Faithfulness,
    Positional,
}

impl Patterns {
    /// Adds the patterns of the constraint `index`, or those that ban outputs if that is [`NEVER`].
    pub fn add(
        &mut self,
        index: usize,
        name: Text<'_>,
        texts: &[Text<'_>],
        inventory: &Inventory,
    ) -> Result<Kind> {
        let mut first = None;
        for &text in texts {
            for text in named::patterns(text, inventory)? {
                let pattern = match named::sonority_sequencing(text, inventory)? {
                    Some(rule) => Pattern::Each(rule),
                    None => notation::constraint(text, inventory)?,
                };
                let is_alignment = matches!(pattern, Pattern::Align(_));
                let kind = self.add_pattern(index, pattern, text, inventory)?;
                if index == NEVER && (is_alignment || kind != Kind::Markedness) {
                    let mend = "write a sequence that no output may have, or `no` and one that all must have";
                    return Err(text.error("`never` takes neither edits nor `Align`", mend));
                }
                if *first.get_or_insert(kind) != kind {
                    let cause = match [first, Some(kind)].contains(&Some(Kind::Markedness)) {
                        true => {
                            "a constraint marks either edits or sequences, and this one has both"
                        }
                        false => {
                            "a constraint's contexts are either in the input or in the output, and this one has both"
                        }
                    };
                    return Err(text.error(cause, "make two constraints of it"));
                }
                self.check_size(text)?;
            }
        }
        let none = (index == NEVER).then_some(Kind::Markedness);
        first.or(none).ok_or_else(|| name.error("this marks nothing", "give it a pattern"))
    }

    fn add_pattern(
        &mut self,
        index: usize,
        pattern: Pattern,
        text: Text<'_>,
        inventory: &Inventory,
    ) -> Result<Kind> {
        let rule = match pattern {
            Pattern::Align(_) if self.alignments.len() == MOST_ALIGNMENTS => {
                return Err(text.error(
                    format!("a file may have {MOST_ALIGNMENTS} patterns of `Align`"),
                    "leave some out",
                ));
            }
            Pattern::Align(alignment) => {
                self.alignments.push((index, alignment));
                return Ok(Kind::Markedness);
            }
            Pattern::Lack(rule) => {
                self.required.push((index, patterns::sequences(&rule, text, inventory)?));
                return Ok(Kind::Markedness);
            }
            Pattern::Identity(rule) => {
                self.identities.insert(index);
                rule
            }
            Pattern::Each(rule) => rule,
        };
        let sequences = patterns::sequences(&rule, text, inventory)?;
        self.markedness.extend(sequences.into_iter().map(|sequence| (index, sequence)));
        self.notes.extend(patterns::unvalued(&rule, text, inventory));
        let list = if rule.is_in_output { &mut self.positional } else { &mut self.faithfulness };
        list.extend(
            patterns::edits(&rule, text, inventory, None)?.into_iter().map(|edit| (index, edit)),
        );
        Ok(match rule.subject {
            Subject::Sequences(_) => Kind::Markedness,
            Subject::Edit { .. } if rule.is_in_output => Kind::Positional,
            Subject::Edit { .. } => Kind::Faithfulness,
        })
    }

    /// Makes the latest constraint, `index`, directional.
    pub fn direct(
        &mut self,
        index: usize,
        direction: Entry<'_>,
        inventory: &Inventory,
    ) -> Result<()> {
        let written =
            direction.string().map(|own| own.text.trim().to_lowercase().replace('-', " "));
        let is_from_right = match written.as_deref() {
            Some("left to right" | "ltr") => false,
            Some("right to left" | "rtl") => true,
            _ => {
                return Err(direction.key.error(
                    "this is no `direction`",
                    "write \"left to right\" or \"right to left\"",
                ));
            }
        };
        let latest = [
            self.required.last().map(|own| own.0),
            self.alignments.last().map(|own| own.0),
            self.positional.last().map(|own| own.0),
        ];
        if latest.contains(&Some(index)) {
            let cause = "a `direction` is for sequences and edits, and not for `no`, `Align` or `in output`";
            return Err(direction.key.error(cause, "leave it out"));
        }
        let sequences =
            self.markedness.extract_if(.., |(own, _)| *own == index).map(|(_, own)| own).collect();
        self.directional.push(Directional::new(
            index,
            is_from_right,
            sequences,
            inventory.segments.len(),
        ));
        Ok(())
    }

    /// Whether GEN makes an edit of this kind.
    pub fn permits(&self, double: Double) -> bool {
        self.permitted
            .iter()
            .any(|(_, edit)| edit.double.as_ref().is_some_and(|own| own.0 == double))
    }

    /// Restricts each positional pattern to the edits that GEN can make. With a repeated item in the right
    /// context, other edits could be pending in any number, and the automaton would not be finite.
    pub fn narrow_positional(&mut self, inventory: &Inventory) {
        let mut results = vec![Set::new(); inventory.segments.len()];
        for (_, edit) in self.permitted.iter().filter(|_| !self.positional.is_empty()) {
            let (inputs, outputs) = match &edit.double {
                None => (edit.from.clone(), edit.to.clone()),
                Some((Double::Coalescence, _)) => {
                    (&edit.from | &edit.right[0].set, edit.to.clone())
                }
                Some((Double::Breaking, second)) => (edit.from.clone(), &edit.to | second),
                Some((Double::TwoForTwo, second)) => {
                    (&edit.from | &edit.right[0].set, &edit.to | second)
                }
                Some((Double::Metathesis, _)) => continue,
            };
            inputs.into_iter().for_each(|input| results[usize::from(input)].extend(&outputs));
        }
        for (index, edit) in std::mem::take(&mut self.positional) {
            let mut skipped = edit.right.iter().flat_map(|item| &item.skipped);
            let repeats = skipped.any(|&symbol| symbols::is_segment(symbol));
            let mut inputs = BTreeMap::<Set, Set>::new();
            let made = edit.from.iter().map(|input| (input, &results[usize::from(*input)]));
            for (input, made) in made.filter(|(_, made)| !made.is_empty()) {
                let to = if repeats { &edit.to & made } else { edit.to.clone() };
                inputs.entry(to).or_default().insert(*input);
            }
            let narrow = inputs.into_iter().map(|(to, from)| Edit { from, to, ..edit.clone() });
            self.positional
                .extend(narrow.filter(|edit| !edit.to.is_empty()).map(|edit| (index, edit)));
        }
    }

    pub fn check_size(&self, latest: Text<'_>) -> Result<()> {
        let edits = self.permitted.len() + self.faithfulness.len() + self.positional.len();
        let required: usize = self.required.iter().map(|(_, own)| own.len()).sum();
        if edits + required + self.markedness.len() > MOST_PATTERNS {
            Err(patterns::too_many(latest))
        } else {
            Ok(())
        }
    }
}
