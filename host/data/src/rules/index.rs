//! An index from a segment and its neighbours to the patterns that may match, for rules with many patterns.

use super::inventory::Inventory;
use super::matcher::{Item, Set};
use super::patterns::Edit;
use indexmap::IndexSet;
use rankle::bits;
use rankle::bytes::Writer;

/// Rules with no more patterns than this have no index.
pub(super) const FEW_PATTERNS: usize = 64;

/// The output sets that mean "any result": [all plain segments, for insertions; those and 0, for the rest].
fn universal(inventory: &Inventory) -> [Set; 2] {
    let segments = |from: u16| from..inventory.segments.len() as u16;
    [1, 0]
        .map(|from| segments(from).filter(|&segment| inventory.plain(segment) == segment).collect())
}

/// Prepares for [`Edits::relative`](rankle::generate::Edits::relative) by moving to the front the patterns
/// that mark every edit of their input. Returns `false`, and changes nothing, if a constraint has several
/// patterns or a pattern covers both insertions and other edits.
pub(super) fn make_relative(faithfulness: &mut [(usize, Edit)], inventory: &Inventory) -> bool {
    let is_single = |pair: &[(usize, Edit)]| pair[0].0 != pair[1].0;
    let is_pure = |(_, edit): &(usize, Edit)| !edit.from.contains(&0) || edit.from.len() == 1;
    let (can, universal) = (
        faithfulness.windows(2).all(is_single) && faithfulness.iter().all(is_pure),
        universal(inventory),
    );
    if can {
        faithfulness.sort_by_cached_key(|(_, edit)| {
            edit.to != universal[usize::from(!edit.from.contains(&0))]
        });
    }
    can
}

/// Writes the index of `docs/formats.md`: size bounds per segment, the [`universal`] sets, and bit sets of
/// patterns for each list. `sets` are all stored sets, or `None` if [`make_relative`] did not succeed.
pub(super) fn write(
    lists: [&[(usize, Edit)]; 2],
    inventory: &Inventory,
    sets: Option<&IndexSet<&Set>>,
    writer: &mut Writer<'_>,
) {
    let segments = 0..inventory.segments.len() as u16;
    let universal = universal(inventory);
    writer.block(|writer| {
        let step_bounds =
            |segment| step_bounds(segment, lists, inventory, &universal[usize::from(segment != 0)]);
        segments.clone().flat_map(step_bounds).for_each(|most| writer.count(most));
    });
    writer.block(|writer| {
        let numbers =
            sets.into_iter().flat_map(|sets| universal.iter().map(|set| sets.get_index_of(set)));
        numbers.for_each(|set| writer.word(set.map_or(u32::MAX, |set| set as u32)));
    });
    for edits in lists {
        let mut rows = vec![[(); 3].map(|()| vec![0; bits::words(edits.len())]); segments.len()];
        for (pattern, (_, edit)) in edits.iter().enumerate() {
            let roles = [Some(&edit.from), neighbour(&edit.left), neighbour(&edit.right)];
            for (role, set) in roles.into_iter().enumerate() {
                let add =
                    |segment: u16| bits::insert(&mut rows[usize::from(segment)][role], pattern);
                match set {
                    Some(set) => set.iter().copied().for_each(add),
                    None => segments.clone().for_each(add),
                }
            }
        }
        let mut distinct = IndexSet::new();
        writer.block(|writer| {
            edits.iter().fold(0, |start, (_, edit)| {
                writer.count(start);
                start + 4 * (5 + edit.left.len() + edit.right.len())
            });
        });
        writer.block(|writer| {
            rows.iter().flatten().for_each(|row| writer.count(distinct.insert_full(row).0))
        });
        writer
            .block(|writer| distinct.iter().copied().flatten().for_each(|&word| writer.word(word)));
    }
}

fn neighbour(context: &[Item]) -> Option<&Set> {
    context.first().map(|item| &item.set)
}

/// Upper bounds at one position with segment `input`, over all contexts: [possible outputs, matching
/// faithfulness patterns, their marks, their marks if a pattern to `universal` counts as one].
fn step_bounds(
    input: u16,
    [permitted, faithfulness]: [&[(usize, Edit)]; 2],
    inventory: &Inventory,
    universal: &Set,
) -> [usize; 4] {
    let edits = |(_, edit): &&(usize, Edit)| edit.from.contains(&input);
    let mut errors: Set =
        permitted.iter().filter(edits).flat_map(|(_, edit)| &edit.to).copied().collect();
    errors.remove(&inventory.plain(input));
    // Tally each pattern under every segment that its context allows on the left, or else on the right. The
    // bound is the sum of the largest left tally, the largest right tally and the context-free tally.
    let mut anywhere = [[0; 3]];
    let [mut by_left, mut by_right] = [(); 2].map(|()| vec![[0; 3]; inventory.segments.len()]);
    for (_, edit) in faithfulness.iter().filter(edits) {
        let (sums, places) = match (neighbour(&edit.left), neighbour(&edit.right)) {
            (Some(left), _) => (by_left.as_mut_slice(), left),
            (None, Some(right)) => (by_right.as_mut_slice(), right),
            (None, None) => (anywhere.as_mut_slice(), &[0].into()),
        };
        let marks = edit.to.intersection(&errors).count();
        let relative = if edit.to == *universal { 1 } else { marks };
        for sum in places.iter().map(|&place| usize::from(place)) {
            sums[sum] = [sums[sum][0] + 1, sums[sum][1] + marks, sums[sum][2] + relative];
        }
    }
    let most = |what: usize| {
        let each = [anywhere.as_slice(), &by_left, &by_right];
        each.iter().filter_map(|sums| sums.iter().map(|sum| sum[what]).max()).sum()
    };
    [errors.len() + 1, most(0), most(1), most(2)]
}
