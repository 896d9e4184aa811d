//! From a rules file to the bytes that the core reads.

use super::Compiled;
use super::automaton::OutputPatterns;
use super::changes::{self, Changes, Line};
use super::index;
use super::inventory::{BOUNDARY, Inventory, Sections};
use super::matcher::{Item, Sequence, Set};
use super::notation::{self, Subject};
use super::patterns::{self, Edit, MOST_PATTERNS};
use super::source::{self, Entry, Text};
use super::stored::Stored;
use crate::text::canonical;
use crate::{Error, Note, Result};
use indexmap::IndexSet;
use rankle::generate::{Double, Rules};
use std::collections::BTreeMap;
use std::path::Path;

/// The maximum size of a rules file, in bytes.
const MOST_BYTES: usize = 1 << 20;

/// The top-level keys of a rules file.
const SECTIONS: [&str; 8] =
    ["segments", "features", "variants", "ignore", "spellings", "classes", "gen", "constraints"];

/// A rules file's patterns, as (constraint index, pattern). `permitted` holds GEN's edits, all with index 0.
#[derive(Default)]
struct Patterns {
    permitted: Vec<(usize, Edit)>,
    faithfulness: Vec<(usize, Edit)>,
    /// Faithfulness with a context `in output`.
    positional: Vec<(usize, Edit)>,
    markedness: Vec<(usize, Sequence)>,
    notes: Vec<Note>,
}

/// The kind of a constraint. `Positional` is faithfulness with a context `in output`.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Markedness,
    Faithfulness,
    Positional,
}

/// Compiles the text of a rules file.
pub fn parse(file: &str) -> Result<Compiled> {
    parse_in(file, None)
}

/// Like [`parse`], for a file that may name a table of features in `folder`.
pub(super) fn parse_in(file: &str, folder: Option<&Path>) -> Result<Compiled> {
    if file.len() > MOST_BYTES {
        return Err(Error::input(
            "a rules file may have 1 MB",
            "check that this is the rules file",
        ));
    }
    let document = source::parse(file)?;
    let [segments, features, variants, ignore, spellings, classes, generator, constraints] =
        source::select(source::entries(document.get_ref(), file), SECTIONS)?;
    let mut inventory =
        Inventory::new(Sections { segments, features, variants, ignore, spellings }, folder)?;
    let attempt = |inventory: &mut Inventory| {
        inventory.define(classes)?;
        compile(inventory, generator, constraints)
    };
    // Morpheme variants quadruple the inventory, so compile without them first, and retry if a pattern
    // needs them.
    attempt(&mut inventory).or_else(|error| {
        if inventory.add_morphemes() { attempt(&mut inventory) } else { Err(error) }
    })
}

fn compile(
    inventory: &Inventory,
    generator: Option<Entry<'_>>,
    table: Option<Entry<'_>>,
) -> Result<Compiled> {
    let mut patterns = Patterns::default();
    let (most_edits, most_insertions) =
        generator.map_or(Ok((None, 0)), |entry| patterns.permit(entry, inventory))?;
    let table = table.ok_or_else(|| {
        let mend = "add it, with lines such as Dep = \"∅ → a\"";
        Error::input("the rules have no [constraints]", mend).on_line(1)
    })?;
    let (mut constraints, mut faithful) = (IndexSet::new(), Vec::new());
    for (key, texts) in table.named_texts()? {
        let name = key.text.trim();
        if name.is_empty()
            || name.contains(char::is_control)
            || !constraints.insert(canonical(name).into_owned())
        {
            return Err(key.error(
                format!("{name:?} cannot name a constraint"),
                "give each a name of its own",
            ));
        }
        let kind = patterns.add(faithful.len(), key, &texts, inventory)?;
        if kind != Kind::Markedness && generator.is_none() {
            let cause = format!("`{name}` marks edits, and the rules have no [gen] to make any");
            return Err(key.error(cause, "add it, with edits = [\"∅ → a\", \"t → ∅ / _ #\"]"));
        }
        faithful.push(kind != Kind::Markedness);
    }
    if constraints.is_empty() {
        return Err(table
            .key
            .error("there are no constraints", "add lines such as Dep = \"∅ → a\""));
    }

    let is_phonotactic = generator.is_none() && !inventory.has_morphemes();
    let markedness = is_phonotactic.then(|| patterns.markedness.clone());
    if is_phonotactic {
        let sequences = std::mem::take(&mut patterns.markedness).into_iter();
        patterns
            .faithfulness
            .extend(sequences.map(|(index, sequence)| (index, as_pattern(sequence, inventory))));
    }
    patterns.narrow_positional(inventory);
    let too_large = || {
        let mend = "use fewer or shorter sequences, fewer tiers, or fewer contexts in the output";
        table.key.error("the constraints on the output have too much to remember", mend)
    };
    let coalesces = patterns
        .permitted
        .iter()
        .any(|(_, edit)| matches!(edit.double, Some((Double::Coalescence, _))));
    let task = OutputPatterns {
        markedness: &patterns.markedness,
        positional: &patterns.positional,
        most_sources: 1 + u8::from(coalesces),
        segments: inventory.segments.len(),
        constraints: constraints.len(),
    };
    let has_no_states =
        patterns.markedness.is_empty() && most_edits.is_none() && most_insertions <= 1;
    let is_relative = has_no_states
        && !is_phonotactic
        && patterns.permitted.len() + patterns.faithfulness.len() > index::FEW_PATTERNS
        && index::make_relative(&mut patterns.faithfulness, inventory);
    let stored = Stored {
        limits: [constraints.len() as u32, most_edits.unwrap_or(0), most_insertions],
        inventory,
        automaton: &task.automaton().ok_or_else(too_large)?,
        lists: [&patterns.permitted, &patterns.faithfulness],
        is_phonotactic,
        is_relative,
    };
    Ok(Compiled {
        bytes: stored.bytes().ok_or_else(|| patterns::too_many(table.key))?,
        constraints: constraints.into_iter().collect(),
        faithful,
        most_edits,
        most_insertions,
        markedness,
        notes: [inventory.doubts(), patterns.notes].concat(),
    })
}

/// Rewrites the markedness sequence `a b c` as the pattern `c → c / a b _`. Without GEN the output equals the
/// input, so it can be matched on the input with no automaton.
fn as_pattern(sequence: Sequence, inventory: &Inventory) -> Edit {
    let mut left = patterns::reversed(sequence);
    let to = left.remove(0).set;
    for Item { set, skipped } in &mut left {
        (*set, *skipped) = (inventory.with_variants(set), inventory.with_variants(skipped));
    }
    Edit { from: inventory.with_variants(&to), to, left, right: Vec::new(), double: None }
}

impl Patterns {
    /// Adds the edits of `[gen]`, and returns its limits on edits per word and on insertions per position.
    fn permit(
        &mut self,
        generator: Entry<'_>,
        inventory: &Inventory,
    ) -> Result<(Option<u32>, u32)> {
        let [edits, most_edits, most_insertions] =
            source::select(generator.table()?, ["edits", "most-edits", "most-insertions"])?;
        let edits = edits.ok_or_else(|| {
            generator.key.error("[gen] has no `edits`", "add edits = [\"∅ → a\"]")
        })?;
        let mut lines = Vec::new();
        for text in edits.texts()? {
            let (rule, mut changes) = (notation::edit(text, inventory)?, Changes::default());
            let edits = patterns::edits(&rule, text, inventory, Some(&mut changes))?;
            lines.push(Line { text, changes, applies: !edits.is_empty() });
            let mut broken =
                edits.iter().filter(|edit| matches!(edit.double, Some((Double::Breaking, _))));
            if broken.any(|edit| edit.to.last() > Some(&Double::MOST_BROKEN)) {
                let cause = format!(
                    "the first of two results must be among the first {} segments",
                    Double::MOST_BROKEN
                );
                return Err(text.error(cause, "list it earlier in `segments`"));
            }
            self.permitted.extend(edits.into_iter().map(|edit| (0, edit)));
            self.check_size(text)?;
        }
        let combined = changes::combine(&mut lines, inventory, &mut self.notes)?;
        self.permitted.extend(combined.into_iter().map(|edit| (0, edit)));
        self.check_size(edits.key)?;
        let most_edits = most_edits.map(|entry| entry.count(Rules::MOST_EDITS)).transpose()?;
        let most_insertions =
            most_insertions.map_or(Ok(1), |entry| entry.count(Rules::MOST_INSERTIONS))?;
        let inserts = self.permitted.iter().any(|(_, edit)| edit.from.contains(&0));
        Ok((most_edits, if inserts { most_insertions } else { 0 }))
    }

    /// Adds a constraint's patterns.
    fn add(
        &mut self,
        index: usize,
        name: Text<'_>,
        texts: &[Text<'_>],
        inventory: &Inventory,
    ) -> Result<Kind> {
        let mut first = None;
        for &text in texts {
            let rule = notation::constraint(text, inventory)?;
            let kind = match rule.subject {
                Subject::Sequences(_) => Kind::Markedness,
                Subject::Edit { .. } if rule.is_in_output => Kind::Positional,
                Subject::Edit { .. } => Kind::Faithfulness,
            };
            if *first.get_or_insert(kind) != kind {
                let cause = match [first, Some(kind)].contains(&Some(Kind::Markedness)) {
                    true => "a constraint marks either edits or sequences, and this one has both",
                    false => {
                        "a constraint's contexts are either in the input or in the output, and this one has both"
                    }
                };
                return Err(text.error(cause, "make two constraints of it"));
            }
            let sequences = patterns::sequences(&rule, text, inventory)?;
            self.markedness.extend(sequences.into_iter().map(|sequence| (index, sequence)));
            self.notes.extend(patterns::unvalued(&rule, text, inventory));
            let list =
                if rule.is_in_output { &mut self.positional } else { &mut self.faithfulness };
            list.extend(
                patterns::edits(&rule, text, inventory, None)?
                    .into_iter()
                    .map(|edit| (index, edit)),
            );
            self.check_size(text)?;
        }
        first.ok_or_else(|| name.error("this marks nothing", "give it a pattern"))
    }

    /// Restricts each positional pattern to the edits that GEN can make. With a repeated item in the right
    /// context, other edits could be pending in any number, and the automaton would not be finite.
    fn narrow_positional(&mut self, inventory: &Inventory) {
        let mut results = vec![Set::new(); inventory.segments.len()];
        for (_, edit) in self.permitted.iter().filter(|_| !self.positional.is_empty()) {
            let (inputs, outputs) = match &edit.double {
                None => (edit.from.clone(), edit.to.clone()),
                Some((Double::Coalescence, _)) => {
                    (&edit.from | &edit.right[0].set, edit.to.clone())
                }
                Some((Double::Breaking, second)) => (edit.from.clone(), &edit.to | second),
                Some((Double::Metathesis, _)) => continue,
            };
            inputs.into_iter().for_each(|input| results[usize::from(input)].extend(&outputs));
        }
        for (index, edit) in std::mem::take(&mut self.positional) {
            let mut skipped = edit.right.iter().flat_map(|item| &item.skipped);
            let repeats = skipped.any(|&symbol| symbol != BOUNDARY);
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

    fn check_size(&self, latest: Text<'_>) -> Result<()> {
        let edits = self.permitted.len() + self.faithfulness.len() + self.positional.len();
        if edits + self.markedness.len() > MOST_PATTERNS {
            Err(patterns::too_many(latest))
        } else {
            Ok(())
        }
    }
}
