//! The bytes that the core reads, as `docs/formats.md` gives them.

use super::automaton::Automaton;
use super::index;
use super::inventory::Inventory;
use super::matcher::{Item, Set};
use super::patterns::Edit;
use indexmap::IndexSet;
use rankle::bytes::Writer;
use rankle::store::Strings;

/// The parts of the compiled rules, ready to serialise.
pub(super) struct Stored<'a> {
    /// [number of constraints, maximum edits per word (0 for no limit), maximum consecutive insertions].
    pub limits: [u32; 3],
    pub inventory: &'a Inventory,
    pub automaton: &'a Automaton,
    /// GEN's edits and the faithfulness patterns, each paired with the index of its constraint.
    pub lists: [&'a [(usize, Edit)]; 2],
    /// Whether `lists[1]` holds markedness patterns in place of faithfulness, as in rules without `[gen]`.
    pub is_phonotactic: bool,
    /// Whether `lists[1]` is ordered for [`Edits::relative`](rankle::generate::Edits::relative).
    pub is_relative: bool,
    /// For each constraint, whether it marks each half of a two for two. Empty if GEN makes none.
    pub marks_halves: &'a [u8],
}

impl Stored<'_> {
    /// The bytes, or `None` if there are too many distinct sets for a 16-bit index.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let Self { limits, inventory, automaton, lists, is_phonotactic, .. } = *self;
        let edits = || lists.into_iter().flatten().map(|(_, edit)| edit);
        let skipped =
            edits().flat_map(|edit| edit.left.iter().chain(&edit.right)).map(|item| &item.skipped);
        let skipped: Vec<&Set> = skipped.filter(|set| !set.is_empty()).collect();
        let seconds: Vec<&Set> =
            edits().filter_map(|edit| Some(&edit.double.as_ref()?.1)).collect();
        let has_more_extras = automaton.banned != 0 || !self.marks_halves.is_empty();
        let has_extras = is_phonotactic
            || has_more_extras
            || inventory.has_morphemes()
            || !(skipped.is_empty() && seconds.is_empty() && automaton.events.is_empty());
        let sets = edits().flat_map(|Edit { from, to, left, right, .. }| {
            [from, to].into_iter().chain(left.iter().rev().chain(right).map(|item| &item.set))
        });
        let sets: IndexSet<&Set> = sets.chain(skipped).chain(seconds).collect();
        if sets.len() > u16::MAX.into() {
            return None;
        }
        let write_list = |edits: &[(usize, Edit)], are_double: bool, writer: &mut Writer<'_>| {
            let edits = edits.iter().filter(|(_, edit)| edit.double.is_some() == are_double);
            writer.block(|writer| {
                edits.for_each(|(constraint, edit)| write_edit(*constraint, edit, &sets, writer))
            });
        };
        let segments: Vec<&str> = inventory.segments.iter().map(String::as_str).collect();
        let spellings = inventory.spellings();
        Some(crate::pack::written(|writer| {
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
            let Automaton { column_of, events, columns, next, marks, banned, openings } = automaton;
            [marks.len(), *columns]
                .iter()
                .chain(column_of)
                .chain(next)
                .for_each(|&n| writer.count(n));
            marks.iter().for_each(|row| writer.bytes(row));
            lists.iter().for_each(|edits| write_list(edits, false, writer));

            let is_long = lists[0].len() + lists[1].len() > index::FEW_PATTERNS;
            if is_long || has_extras || inventory.has_variants() {
                let plain = (0..segments.len() as u16).map(|segment| inventory.plain(segment));
                writer.block(|writer| plain.for_each(|plain| writer.word(plain.into())));
            }
            if has_extras {
                writer.block(|_| ());
                writer.block(|writer| {
                    writer.word(inventory.morphemes.listed.into());
                    writer.word(is_phonotactic.into());
                    writer.block(|writer| events.iter().for_each(|&column| writer.count(column)));
                    lists.iter().for_each(|edits| write_list(edits, true, writer));
                });
                if has_more_extras {
                    writer.block(|writer| {
                        writer.count(*banned);
                        writer.block(|writer| {
                            openings.iter().for_each(|&column| writer.count(column))
                        });
                        writer.sized(self.marks_halves);
                    });
                }
            } else if is_long {
                writer.block(|writer| {
                    index::write(lists, inventory, self.is_relative.then_some(&sets), writer)
                });
            }
        }))
    }
}

fn write_edit(constraint: usize, edit: &Edit, sets: &IndexSet<&Set>, writer: &mut Writer<'_>) {
    let number = |set: &Set| sets.get_index_of(set).expect("every set is listed");
    if let Some((double, second)) = &edit.double {
        writer.word(*double as u32);
        writer.count(number(second));
    }
    [constraint, number(&edit.from), number(&edit.to)]
        .into_iter()
        .for_each(|word| writer.count(word));
    for items in [&edit.left, &edit.right] {
        writer.block(|writer| {
            for Item { set, skipped } in items {
                let skipped = if skipped.is_empty() { 0 } else { 1 + number(skipped) };
                writer.count(skipped << 16 | number(set));
            }
        });
    }
}
