//! From a rules file to the bytes that the core reads.

mod constraints;
mod generator;

use super::automaton::OutputPatterns;
use super::index;
use super::inventory::{Inventory, Sections};
use super::matcher::{Item, Sequence};
use super::patterns::{self, Edit};
use super::source::{self, Definition, Entry};
use super::stored::Stored;
use super::{Compiled, Extensions};
use crate::text::canonical;
use crate::{Error, Result};
use constraints::{Kind, Patterns};
use generator::Generator;
use indexmap::IndexSet;
use rankle::generate::Double;
use std::path::Path;

/// The maximum size of a rules file, in bytes.
const MOST_BYTES: usize = 1 << 20;

/// The top-level keys of a rules file.
const SECTIONS: [&str; 8] =
    ["segments", "features", "variants", "ignore", "spellings", "classes", "gen", "constraints"];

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
    let generator = generator.map(Generator::read).transpose()?;
    inventory.prosody = generator.as_ref().and_then(|own| own.prosody).map(|(level, _)| level);
    let attempt = |inventory: &mut Inventory| {
        inventory.define(classes)?;
        compile(inventory, generator.as_ref(), constraints)
    };
    // Morpheme variants quadruple the inventory, so compile without them first, and retry if a pattern
    // needs them.
    attempt(&mut inventory).or_else(|error| {
        if inventory.add_morphemes() { attempt(&mut inventory) } else { Err(error) }
    })
}

fn compile(
    inventory: &Inventory,
    generator: Option<&Generator<'_>>,
    table: Option<Entry<'_>>,
) -> Result<Compiled> {
    let (has_generator, generator) = (generator.is_some(), generator.cloned().unwrap_or_default());
    let (mut patterns, prosody) = (Patterns::default(), generator.prosody(inventory)?);
    let most_insertions = patterns.permit(&generator, inventory)?;
    let table = table.ok_or_else(|| {
        let mend = "add it, with lines such as Dep = \"∅ → a\"";
        Error::input("the rules have no [constraints]", mend).on_line(1)
    })?;
    let (mut constraints, mut faithful) = (IndexSet::new(), Vec::new());
    for Definition { name: key, patterns: texts, direction } in table.definitions()? {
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
        if kind != Kind::Markedness && !has_generator {
            let cause = format!("`{name}` marks edits, and the rules have no [gen] to make any");
            return Err(key.error(cause, "add it, with edits = [\"∅ → a\", \"t → ∅ / _ #\"]"));
        }
        if let Some(direction) = direction {
            if !generator.infixes.is_empty() {
                return Err(direction
                    .key
                    .error("a `direction` cannot go with `infixes`", "leave one of them out"));
            }
            patterns.direct(faithful.len(), direction, inventory)?;
        }
        faithful.push(kind != Kind::Markedness);
    }
    if constraints.is_empty() {
        return Err(table
            .key
            .error("there are no constraints", "add lines such as Dep = \"∅ → a\""));
    }

    let is_phonotactic = !has_generator
        && !inventory.has_morphemes()
        && patterns.required.len() + patterns.alignments.len() + patterns.directional.len() == 0;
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
    let task = OutputPatterns {
        markedness: &patterns.markedness,
        positional: &patterns.positional,
        required: &patterns.required,
        prosody: prosody.as_ref(),
        most_sources: 1 + u8::from(patterns.permits(Double::Coalescence)),
        segments: inventory.segments.len(),
        constraints: constraints.len(),
    };
    let automaton = &task.automaton().ok_or_else(too_large)?;
    let most_edits = if generator.is_serial { Some(1) } else { generator.most_edits };
    let has_no_states = patterns.markedness.is_empty()
        && automaton.banned == 0
        && most_edits.is_none()
        && most_insertions <= 1;
    let is_relative = has_no_states
        && !is_phonotactic
        && patterns.permitted.len() + patterns.faithfulness.len() > index::FEW_PATTERNS
        && index::make_relative(&mut patterns.faithfulness, inventory);
    let halved = (0..constraints.len()).filter(|_| patterns.permits(Double::TwoForTwo));
    let stored = Stored {
        marks_halves: &Vec::from_iter(
            halved.map(|index| u8::from(patterns.identities.contains(&index))),
        ),
        limits: [constraints.len() as u32, most_edits.unwrap_or(0), most_insertions],
        inventory,
        automaton,
        lists: [&patterns.permitted, &patterns.faithfulness],
        is_phonotactic,
        is_relative,
    };
    let mut compiled = Compiled {
        bytes: stored.bytes().ok_or_else(|| patterns::too_many(table.key))?,
        constraints: constraints.into_iter().collect(),
        faithful,
        most_edits: generator.most_edits,
        most_insertions: if generator.is_serial { 0 } else { most_insertions },
        markedness,
        extensions: Extensions {
            keeps_segments: prosody.is_some()
                && patterns.permitted.is_empty()
                && generator.infixes.is_empty(),
            prosody,
            morphemes: inventory.morphemes,
            alignments: patterns.alignments,
            directional: patterns.directional,
            infixes: Vec::new(),
            is_serial: generator.is_serial,
        },
        notes: [inventory.doubts(), patterns.notes].concat(),
    };
    for infix in generator.infixes {
        let segments = compiled
            .word(infix.text.trim_matches('-'))
            .map_err(|error| infix.error(error.cause, error.mend))?;
        compiled
            .extensions
            .infixes
            .push(segments.iter().map(|&own| inventory.morphemes.declared(own)).collect());
    }
    Ok(compiled)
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
