//! From a rules file to the bytes that the core reads.

use super::Compiled;
use super::automaton::Automaton;
use super::index;
use super::inventory::{Inventory, Set};
use super::notation::{self, Edit, Sequence};
use super::source::{self, Entry, Text};
use crate::files::canonical;
use crate::{Error, Result};
use indexmap::IndexSet;
use rankle::bytes::Writer;
use rankle::generate::Rules;
use rankle::store::Strings;

/// The most bytes in a rules file, and the most patterns once parentheses and lists are spelt out.
const MOST_BYTES: usize = 1 << 20;
const MOST_PATTERNS: usize = 10_000;

/// What the file says, with the number of its constraint beside each pattern.
#[derive(Default)]
struct Patterns {
    permitted: Vec<(usize, Edit)>,
    faithfulness: Vec<(usize, Edit)>,
    markedness: Vec<(usize, Sequence)>,
    /// Whether they are ready for [`Edits::relative`](rankle::generate::Edits::relative).
    are_relative: bool,
}

/// Compiles the text of a rules file.
pub fn parse(file: &str) -> Result<Compiled> {
    if file.len() > MOST_BYTES {
        return Err(Error::input(
            "a rules file may have 1 MB",
            "check that this is the rules file",
        ));
    }
    let document = source::parse(file)?;
    let [segments, variants, ignore, spellings, classes, generator, constraints] = source::select(
        source::entries(document.get_ref(), file),
        ["segments", "variants", "ignore", "spellings", "classes", "gen", "constraints"],
    )?;
    let segments =
        required(segments, "`segments`", "begin the file with segments = \"p t k a i\"")?;
    let inventory = inventory(segments, variants, ignore, spellings, classes)?;

    let generator =
        required(generator, "[gen]", "add it, with edits = [\"∅ → a\", \"t → ∅ / _ #\"]")?;
    let [edits, most_edits, most_insertions] =
        source::select(generator.table()?, ["edits", "most-edits", "most-insertions"])?;
    let edits = edits
        .ok_or_else(|| generator.key.error("[gen] has no `edits`", "add edits = [\"∅ → a\"]"))?;
    let mut patterns = Patterns::default();
    for text in edits.texts()? {
        patterns
            .permitted
            .extend(notation::edits(text, &inventory)?.into_iter().map(|edit| (0, edit)));
        patterns.check_size(text)?;
    }
    let most_edits = most_edits.map(|entry| entry.count(Rules::MOST_EDITS)).transpose()?;
    let most_insertions =
        most_insertions.map_or(Ok(1), |entry| entry.count(Rules::MOST_INSERTIONS))?;
    let inserts = patterns.permitted.iter().any(|(_, edit)| edit.from.contains(&0));
    let most_insertions = if inserts { most_insertions } else { 0 };

    let table =
        required(constraints, "[constraints]", "add it, with lines such as Dep = \"∅ → a\"")?;
    let (mut constraints, mut faithful) = (IndexSet::new(), Vec::new());
    for constraint in table.table()? {
        let name = constraint.key.text.trim();
        if name.is_empty()
            || name.contains(char::is_control)
            || !constraints.insert(canonical(name).into_owned())
        {
            return Err(constraint.key.error(
                format!("{name:?} cannot name a constraint"),
                "give each a name of its own",
            ));
        }
        faithful.push(patterns.add(faithful.len(), constraint, &inventory)?);
    }
    if constraints.is_empty() {
        return Err(table
            .key
            .error("there are no constraints", "add lines such as Dep = \"∅ → a\""));
    }
    let automaton =
        Automaton::new(&patterns.markedness, inventory.segments.len(), constraints.len());
    let automaton = automaton.ok_or_else(|| {
        table.key.error(
            "the markedness constraints have too much to remember",
            "use fewer or shorter sequences",
        )
    })?;

    let has_no_states =
        patterns.markedness.is_empty() && most_edits.is_none() && most_insertions <= 1;
    patterns.are_relative = has_no_states
        && patterns.are_many()
        && index::make_relative(&mut patterns.faithfulness, &inventory);
    let limits = [constraints.len() as u32, most_edits.unwrap_or(0), most_insertions];
    Ok(Compiled {
        bytes: patterns.bytes(limits, &inventory, &automaton),
        constraints: constraints.into_iter().collect(),
        faithful,
        most_edits,
        most_insertions,
        notes: Vec::new(),
    })
}

fn required<'a>(entry: Option<Entry<'a>>, what: &str, mend: &str) -> Result<Entry<'a>> {
    entry.ok_or_else(|| Error::input(format!("the rules have no {what}"), mend).on_line(1))
}

fn inventory(
    segments: Entry<'_>,
    variants: Option<Entry<'_>>,
    ignore: Option<Entry<'_>>,
    spellings: Option<Entry<'_>>,
    classes: Option<Entry<'_>>,
) -> Result<Inventory> {
    let mut inventory = Inventory::new(&segments.words()?)?;
    let segment = |entry: Entry<'_>, inventory: &Inventory, what: &str| {
        inventory.segment(entry.key.text).ok_or_else(|| {
            let mend = format!("write the segment first, and then its {what}");
            entry.key.error(format!("`{}` is not a segment", entry.key.text), mend)
        })
    };
    for entry in variants.map_or(Ok(vec![]), Entry::table)? {
        let plain = segment(entry, &inventory, "variants")?;
        entry.words()?.into_iter().try_for_each(|name| inventory.add_variant(name, plain))?;
    }
    for mark in ignore.map_or(Ok(vec![]), Entry::words)? {
        inventory.spell(mark, 0)?;
    }
    for entry in spellings.map_or(Ok(vec![]), Entry::table)? {
        let segment = segment(entry, &inventory, "other spellings")?;
        entry.words()?.into_iter().try_for_each(|spelling| inventory.spell(spelling, segment))?;
    }
    for class in classes.map_or(Ok(vec![]), Entry::table)? {
        inventory.add_class(class)?;
    }
    Ok(inventory)
}

impl Patterns {
    /// Adds a constraint's patterns, and tells whether it is a faithfulness constraint.
    fn add(&mut self, index: usize, constraint: Entry<'_>, inventory: &Inventory) -> Result<bool> {
        let texts = constraint.texts()?;
        let first = texts
            .first()
            .ok_or_else(|| constraint.key.error("this marks nothing", "give it a pattern"))?;
        let is_faithfulness = notation::is_edit(*first);
        for text in texts {
            if notation::is_edit(text) != is_faithfulness {
                let cause = "a constraint marks either edits or sequences, and this one has both";
                return Err(text.error(cause, "make two constraints of it"));
            } else if is_faithfulness {
                let edits = notation::edits(text, inventory)?;
                self.faithfulness.extend(edits.into_iter().map(|edit| (index, edit)));
            } else {
                let sequences = notation::sequences(text, inventory)?;
                self.markedness.extend(sequences.into_iter().map(|sequence| (index, sequence)));
            }
            self.check_size(text)?;
        }
        Ok(is_faithfulness)
    }

    fn are_many(&self) -> bool {
        self.permitted.len() + self.faithfulness.len() > index::FEW_PATTERNS
    }

    fn check_size(&self, latest: Text<'_>) -> Result<()> {
        if self.permitted.len() + self.faithfulness.len() + self.markedness.len() > MOST_PATTERNS {
            let cause = format!("there are more than {MOST_PATTERNS} patterns");
            return Err(latest.error(cause, "use classes to join them"));
        }
        Ok(())
    }

    fn bytes(&self, limits: [u32; 3], inventory: &Inventory, automaton: &Automaton) -> Vec<u8> {
        let edits = self.permitted.iter().chain(&self.faithfulness);
        let sets: IndexSet<&Set> = edits
            .flat_map(|(_, edit)| {
                [&edit.from, &edit.to].into_iter().chain(&edit.left).chain(&edit.right)
            })
            .collect();
        let segments: Vec<&str> = inventory.segments.iter().map(String::as_str).collect();
        let spellings = inventory.spellings();
        crate::pack::written(|writer| {
            limits.into_iter().for_each(|limit| writer.word(limit));
            Strings::write(&segments.as_slice(), writer);
            Strings::write(&spellings.keys().collect::<Vec<_>>().as_slice(), writer);
            spellings.values().for_each(|&segment| writer.word(segment.into()));
            writer.block(|writer| {
                for set in &sets {
                    let mut bits = vec![0u8; segments.len().div_ceil(8)];
                    set.iter()
                        .for_each(|&segment| bits[usize::from(segment / 8)] |= 1 << (segment % 8));
                    writer.bytes(&bits);
                }
            });
            let Automaton { column_of, columns, next, marks } = automaton;
            [marks.len(), *columns]
                .iter()
                .chain(column_of)
                .chain(next)
                .for_each(|&n| writer.count(n));
            marks.iter().for_each(|row| writer.bytes(row));

            let name = |set: &Set, writer: &mut Writer<'_>| {
                writer.count(sets.get_index_of(set).unwrap_or(0))
            };
            for edits in [&self.permitted, &self.faithfulness] {
                writer.block(|writer| {
                    for (constraint, Edit { from, to, left, right }) in edits {
                        writer.count(*constraint);
                        name(from, writer);
                        name(to, writer);
                        writer.block(|writer| left.iter().rev().for_each(|set| name(set, writer)));
                        writer.block(|writer| right.iter().for_each(|set| name(set, writer)));
                    }
                });
            }
            if self.are_many() || inventory.has_variants() {
                let plain = (0..segments.len() as u16).map(|segment| inventory.plain(segment));
                writer.block(|writer| plain.for_each(|plain| writer.word(plain.into())));
            }
            if self.are_many() {
                let number: &dyn Fn(&Set) -> Option<usize> = &|set| sets.get_index_of(set);
                let lists = [self.permitted.as_slice(), &self.faithfulness];
                writer.block(|writer| {
                    index::write(lists, inventory, self.are_relative.then_some(number), writer)
                });
            }
        })
    }
}
