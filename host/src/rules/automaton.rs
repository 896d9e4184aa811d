//! All the markedness constraints as one automaton, by the subset construction.

use super::notation::Sequence;
use indexmap::IndexSet;
use rankle::generate::Rules;
use std::collections::BTreeSet;

/// The most entries in the table of transitions, and in the table of marks.
const MOST_CELLS: usize = 1 << 22;

pub(super) struct Automaton {
    /// The column of each segment. Segments that no sequence tells apart share one.
    pub column_of: Vec<usize>,
    pub columns: usize,
    /// A row for each state.
    pub next: Vec<usize>,
    /// For each state, the marks for entering it.
    pub marks: Vec<Vec<u8>>,
}

/// The sequences that are under way, each with how much of it has been read, and the constraints
/// whose sequences have just ended.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    begun: BTreeSet<(usize, usize)>,
    marked: BTreeSet<usize>,
}

impl Automaton {
    /// The automaton for sequences and their constraints, unless it would be too large.
    pub fn new(
        sequences: &[(usize, Sequence)],
        segments: usize,
        constraints: usize,
    ) -> Option<Self> {
        let sets: IndexSet<_> = sequences.iter().flat_map(|(_, sequence)| sequence).collect();
        let (mut kinds, mut samples, mut column_of) = (IndexSet::new(), Vec::new(), Vec::new());
        for segment in 0..segments as u16 {
            let kind: Vec<bool> = sets.iter().map(|set| set.contains(&segment)).collect();
            let (column, is_new) = kinds.insert_full(kind);
            samples.extend(is_new.then_some(segment));
            column_of.push(column);
        }
        let after = |state: &State, segment: u16| {
            let mut next = State::default();
            let fresh = (0..sequences.len()).map(|sequence| (sequence, 0));
            for (index, read) in fresh.chain(state.begun.iter().copied()) {
                let (constraint, sequence) = &sequences[index];
                if sequence[read].contains(&segment) {
                    match read + 1 == sequence.len() {
                        true => next.marked.insert(*constraint),
                        false => next.begun.insert((index, read + 1)),
                    };
                }
            }
            next
        };
        let widest = samples.len().max(constraints).max(sequences.len() * samples.len() / 16);
        let most = Rules::MOST_STATES.min(MOST_CELLS / widest);
        let (mut states, mut next) = (IndexSet::from([after(&State::default(), 0)]), Vec::new());
        while let Some(state) = states.get_index(next.len() / samples.len()).cloned() {
            next.extend(
                samples.iter().map(|&segment| states.insert_full(after(&state, segment)).0),
            );
            if states.len() > most {
                return None;
            }
        }
        let marks =
            |state: &State| (0..constraints).map(|c| state.marked.contains(&c).into()).collect();
        Some(Self {
            column_of,
            columns: samples.len(),
            next,
            marks: states.iter().map(marks).collect(),
        })
    }
}
