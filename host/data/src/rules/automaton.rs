//! Compiling the constraints on the output into one deterministic automaton, by the subset construction.
//! These are markedness, and positional faithfulness (an edit with a context `in output`).

use super::inventory::BOUNDARY;
use super::matcher::{Begun, Item, Matcher, Sequence};
use super::patterns::Edit;
use indexmap::IndexSet;
use rankle::generate::Rules;
use std::collections::BTreeSet;

/// The maximum size of the transition table, and of the table of marks.
const MOST_CELLS: usize = 1 << 22;
/// The maximum number of edits awaiting their right context in one state, per constraint on average.
const MOST_WAITING: usize = 16;

pub(super) struct Automaton {
    /// Each segment's column in the transition table. Segments that no pattern distinguishes share a
    /// column.
    pub column_of: Vec<usize>,
    /// The columns for a morpheme boundary, a deletion, and a change from each input segment. Empty if no
    /// pattern needs them.
    pub events: Vec<usize>,
    pub columns: usize,
    /// The transition table: `next[state * columns + column]`.
    pub next: Vec<usize>,
    /// For each state, the violations of each constraint incurred by entering it.
    pub marks: Vec<Vec<u8>>,
}

/// The patterns to compile, each paired with the index of its constraint.
#[derive(Clone, Copy)]
pub(super) struct OutputPatterns<'a> {
    pub markedness: &'a [(usize, Sequence)],
    /// Edits whose contexts are in the output.
    pub positional: &'a [(usize, Edit)],
    /// How many input segments one output segment may correspond to: 2 with coalescence, otherwise 1.
    pub most_sources: u8,
    pub segments: usize,
    pub constraints: usize,
}

/// The automaton's alphabet. A lattice arc feeds it an optional `Boundary`, any `Change`s, and then an
/// `Output` or a `Deletion`.
#[derive(Clone, Copy)]
enum Symbol {
    /// A segment or the edge, by its index in the matcher.
    Output(usize),
    Boundary(usize),
    Deletion,
    /// The next output segment is an unfaithful realisation of this input segment, or an insertion if this
    /// is 0.
    Change(u16),
}

/// An edit that violates one constraint if a right context completes. It lists the partial matches, sorted,
/// as (index of a positional pattern, right-context items matched so far).
type PendingEdit = Vec<(usize, usize)>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    begun: Begun,
    waiting: Vec<PendingEdit>,
    /// Indices of the positional patterns whose `from` contains a segment changed on the current arc.
    changed: BTreeSet<usize>,
    /// Progress within an arc: 0 between arcs, 1 after the boundary, and 1 + n after n changes.
    stage: u8,
    /// The violations of the current arc, as constraint indices.
    marked: Vec<usize>,
}

impl OutputPatterns<'_> {
    /// The transition function. `segment` is a representative of the column, if `symbol` is an `Output`.
    fn after(&self, matcher: &Matcher, state: &State, symbol: Symbol, segment: u16) -> State {
        let mut next = state.clone();
        if state.stage == 0 {
            next.marked.clear();
        }
        match symbol {
            Symbol::Boundary(index) if state.stage == 0 => {
                self.read(matcher, &mut next, index, BOUNDARY);
                next.stage = 1;
            }
            Symbol::Change(input) if state.stage <= self.most_sources => {
                let edits = self.positional.iter().enumerate();
                next.changed.extend(
                    edits.filter(|(_, (_, edit))| edit.from.contains(&input)).map(|(at, _)| at),
                );
                next.stage = state.stage.max(1) + 1;
            }
            // Arcs never produce these symbols at this stage.
            Symbol::Boundary(_) | Symbol::Change(_) => {}
            Symbol::Output(_) | Symbol::Deletion => {
                if let Symbol::Output(index) = symbol {
                    self.read(matcher, &mut next, index, segment);
                }
                (next.stage, next.changed) = (0, BTreeSet::new());
            }
        }
        next
    }

    /// Advances the pending edits and the matcher by `symbol`, which the matcher knows as `index`, and
    /// records each pattern that is completed.
    fn read(&self, matcher: &Matcher, state: &mut State, index: usize, symbol: u16) {
        let owner = |&(pattern, _): &(usize, usize)| self.positional[pattern].0;
        for ways in &mut state.waiting {
            let onward = |&(pattern, read): &(usize, usize)| {
                let Item { set, skipped } = &self.positional[pattern].1.right[read];
                let ends = [(skipped, read), (set, read + 1)].into_iter();
                ends.filter(|(set, _)| set.contains(&symbol)).map(move |(_, read)| (pattern, read))
            };
            *ways = ways.iter().flat_map(onward).collect();
            ways.dedup();
        }
        let (mut ended, mut fresh) = (Vec::new(), Vec::new());
        matcher.read(&mut state.begun, index, |sequence| {
            match sequence.checked_sub(self.markedness.len()) {
                None => ended.push(self.markedness[sequence].0),
                Some(pattern) => {
                    fresh.extend(state.changed.contains(&pattern).then_some((pattern, 0)))
                }
            }
        });
        ended.dedup();
        state.marked.extend(ended);
        let edits = fresh.chunk_by(|a, b| owner(a) == owner(b));
        state.waiting.extend(edits.map(<[_]>::to_vec));
        state.waiting.retain(|ways| {
            let whole = ways
                .iter()
                .find(|&&(pattern, read)| read == self.positional[pattern].1.right.len());
            state.marked.extend(whole.map(owner));
            whole.is_none() && !ways.is_empty()
        });
        state.waiting.sort();
        state.marked.sort_unstable();
    }

    /// The automaton, unless it would be too large.
    pub fn automaton(self) -> Option<Automaton> {
        let up_to_edit: Vec<Sequence> =
            self.positional.iter().map(|(_, edit)| edit.up_to_result()).collect();
        let sequences = || self.markedness.iter().map(|(_, sequence)| sequence).chain(&up_to_edit);
        let items =
            sequences().chain(self.positional.iter().map(|(_, edit)| &edit.right)).flatten();
        let sets: IndexSet<_> = items.flat_map(|item| [&item.set, &item.skipped]).collect();
        let (mut samples, column_of) = columns(self.segments, &|segment| {
            sets.iter().map(|set| set.contains(&segment)).collect()
        });
        let mut symbols: Vec<Symbol> = (0..samples.len()).map(Symbol::Output).collect();
        let mut events = Vec::new();
        let has_boundaries = sequences().flatten().any(|item| item.set.contains(&BOUNDARY));
        if has_boundaries || !self.positional.is_empty() {
            let edits = self.positional.iter();
            let (inputs, changes) = columns(self.segments, &|input| {
                edits.clone().map(|(_, edit)| edit.from.contains(&input)).collect()
            });
            let offsets = [0, 1].into_iter().chain(changes.iter().map(|at| 2 + at));
            events = offsets.map(|at| samples.len() + at).collect();
            symbols.extend([Symbol::Boundary(samples.len()), Symbol::Deletion]);
            symbols.extend(inputs.into_iter().map(Symbol::Change));
            samples.push(BOUNDARY);
        }
        let matcher = Matcher::new(sequences(), &samples);

        let widest =
            symbols.len().max(self.constraints).max(sequences().count() * symbols.len() / 64);
        let most = Rules::MOST_STATES.min(MOST_CELLS / widest);
        let start = State { begun: matcher.start(), ..State::default() };
        let (mut states, mut next) =
            (IndexSet::<_, foldhash::fast::FixedState>::from_iter([start]), Vec::new());
        while let Some(state) = states.get_index(next.len() / symbols.len()).cloned() {
            for (column, &symbol) in symbols.iter().enumerate() {
                let segment = samples.get(column).copied().unwrap_or(0);
                next.push(states.insert_full(self.after(&matcher, &state, symbol, segment)).0);
            }
            if states.len() > most || state.waiting.len() > MOST_WAITING * self.constraints {
                return None;
            }
        }
        let marks = |state: &State| {
            let mut marks = vec![0u8; self.constraints];
            state.marked.iter().for_each(|&at| marks[at] = marks[at].saturating_add(1));
            marks
        };
        let marks = states.iter().map(marks).collect();
        Some(Automaton { column_of, events, columns: symbols.len(), next, marks })
    }
}

/// Groups segments with equal `kind`. Returns (a representative of each group, each segment's group).
fn columns(segments: usize, kind: &dyn Fn(u16) -> Vec<bool>) -> (Vec<u16>, Vec<usize>) {
    let (mut kinds, mut samples, mut column_of) = (IndexSet::new(), Vec::new(), Vec::new());
    for segment in 0..segments as u16 {
        let (column, is_new) = kinds.insert_full(kind(segment));
        samples.extend(is_new.then_some(segment));
        column_of.push(column);
    }
    (samples, column_of)
}
