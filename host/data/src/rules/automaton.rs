//! Compiling the constraints on the output into one deterministic automaton, by the subset construction.
//! These are markedness, positional faithfulness (an edit with a context `in output`), and what GEN may never make.

use super::matcher::{Begun, Item, Matcher, Sequence};
use super::patterns::Edit;
use super::prosody::{Parse, Prosody};
use super::symbols::{self, BOUNDARY};
use indexmap::IndexSet;
use rankle::generate::{Footing, Rules};
use std::collections::BTreeSet;

/// The maximum size of the transition table, and of the table of marks.
const MOST_CELLS: usize = 1 << 22;
/// The maximum number of edits awaiting their right context in one state, per constraint on average.
const MOST_WAITING: usize = 16;

/// In place of a constraint's index: an output that this pattern marks is no candidate.
pub(super) const NEVER: usize = usize::MAX;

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
    /// The state of outputs that are no candidates, or 0 if there is none.
    pub banned: usize,
    /// The column for the start of a syllable with each footing that GEN builds.
    pub openings: Vec<usize>,
}

/// The patterns to compile, each paired with the index of its constraint.
#[derive(Clone, Copy)]
pub(super) struct OutputPatterns<'a> {
    pub markedness: &'a [(usize, Sequence)],
    /// For each pattern `no X`, the sequences of which an output must have one.
    pub required: &'a [(usize, Vec<Sequence>)],
    pub prosody: Option<&'a Prosody>,
    /// Edits whose contexts are in the output.
    pub positional: &'a [(usize, Edit)],
    /// How many input segments one output segment may correspond to: 2 with coalescence, otherwise 1.
    pub most_sources: u8,
    pub segments: usize,
    pub constraints: usize,
}

/// The automaton's alphabet. A lattice arc feeds it an optional `Opening`, which earns its own marks. Then come
/// an optional `Boundary`, any `Change`s, and an `Output` or a `Deletion`.
#[derive(Clone, Copy)]
enum Symbol {
    /// A segment, or 0 for the edge.
    Output(u16),
    Opening(Footing),
    Boundary,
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
    /// For each of the `required` patterns, whether the output has had it.
    found: Vec<bool>,
    parse: Parse,
}

/// The matcher of all the sequences, in this order: markedness, required ones, and positional edits.
struct Reader {
    matcher: Matcher,
    /// The symbols that `matcher` knows, in ascending order.
    symbols: Vec<u16>,
    /// For each required sequence, the index of its pattern.
    requirements: Vec<usize>,
    /// With prosody, [`Prosody::live_bits`]. States that differ only in the other bits are one.
    live: Vec<Begun>,
}

impl OutputPatterns<'_> {
    /// The transition function. `None` is the state of outputs that are no candidates.
    fn after(&self, reader: &Reader, state: &State, symbol: Symbol) -> Option<State> {
        let parse = match (self.prosody, symbol) {
            (Some(prosody), Symbol::Opening(footing)) => {
                prosody.open(state.parse, footing).filter(|_| state.stage == 0)?
            }
            (Some(prosody), Symbol::Output(segment @ 1..)) => prosody.add(state.parse, segment)?,
            _ => state.parse,
        };
        let mut next = State { parse, ..state.clone() };
        if state.stage == 0 {
            next.marked.clear();
        }
        match symbol {
            Symbol::Opening(footing) => {
                for symbol in state.parse.syllable().into_iter().chain([symbols::opening(footing)])
                {
                    self.read(reader, &mut next, symbol);
                }
            }
            Symbol::Boundary if state.stage == 0 => {
                self.read(reader, &mut next, BOUNDARY);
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
            Symbol::Boundary | Symbol::Change(_) => {}
            Symbol::Output(_) | Symbol::Deletion => {
                match symbol {
                    Symbol::Output(0) => self.end(reader, &mut next)?,
                    Symbol::Output(segment) => self.read(reader, &mut next, segment),
                    _ => {}
                }
                (next.stage, next.changed) = (0, BTreeSet::new());
            }
        }
        if let Some(live) =
            next.parse.syllable().and(reader.live.get(next.parse.constituent as usize))
        {
            next.begun.iter_mut().zip(live).for_each(|(begun, live)| *begun &= live);
        }
        (!next.marked.contains(&NEVER)).then_some(next)
    }

    /// Reads the last syllable and the right edge, and marks what the output lacks. `None` if it may not end here.
    fn end(&self, reader: &Reader, state: &mut State) -> Option<()> {
        let parse = Some(std::mem::take(&mut state.parse)).filter(|parse| parse.may_end())?;
        parse.syllable().into_iter().chain([0]).for_each(|symbol| self.read(reader, state, symbol));
        for ((constraint, _), is_found) in self.required.iter().zip(&mut state.found) {
            state.marked.extend((!std::mem::take(is_found)).then_some(constraint));
        }
        state.marked.sort_unstable();
        if self.prosody.is_some() {
            // Nothing follows the edge. Forget what had begun, or each ending would bring states of its own.
            (state.begun, state.waiting) = (reader.matcher.start(), Vec::new());
        }
        Some(())
    }

    /// Advances the pending edits and the matcher by `symbol`, and records each pattern that is completed.
    fn read(&self, reader: &Reader, state: &mut State, symbol: u16) {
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
        let index = reader.symbols.partition_point(|&own| own < symbol);
        reader.matcher.read(&mut state.begun, index, |sequence| {
            let Some(later) = sequence.checked_sub(self.markedness.len()) else {
                return ended.push(self.markedness[sequence].0);
            };
            match later.checked_sub(reader.requirements.len()) {
                None => state.found[reader.requirements[later]] = true,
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
        let required = self.required.iter().flat_map(|(_, sequences)| sequences);
        let sequences = || {
            self.markedness.iter().map(|(_, own)| own).chain(required.clone()).chain(&up_to_edit)
        };
        let items =
            sequences().chain(self.positional.iter().map(|(_, edit)| &edit.right)).flatten();
        let mut sets: IndexSet<_> = items.flat_map(|item| [&item.set, &item.skipped]).collect();
        let edge = [0].into();
        sets.extend(self.prosody.iter().flat_map(|own| [&own.nuclei, &own.heavy, &edge]));
        sets.extend((!self.required.is_empty()).then_some(&edge));
        let (samples, column_of) = columns(self.segments, &|segment| {
            sets.iter().map(|set| set.contains(&segment)).collect()
        });
        let mut symbols: Vec<Symbol> = samples.iter().copied().map(Symbol::Output).collect();
        let mut events = Vec::new();
        let has_boundaries = sequences().flatten().any(|item| item.set.contains(&BOUNDARY));
        if has_boundaries || !self.positional.is_empty() {
            let edits = self.positional.iter();
            let (inputs, changes) = columns(self.segments, &|input| {
                edits.clone().map(|(_, edit)| edit.from.contains(&input)).collect()
            });
            let offsets = [0, 1].into_iter().chain(changes.iter().map(|at| 2 + at));
            events = offsets.map(|at| samples.len() + at).collect();
            symbols.extend([Symbol::Boundary, Symbol::Deletion]);
            symbols.extend(inputs.into_iter().map(Symbol::Change));
        }
        let footings = self.prosody.map_or(&[][..], |own| own.level.footings());
        let openings = Vec::from_iter(symbols.len()..symbols.len() + footings.len());
        symbols.extend(footings.iter().copied().map(Symbol::Opening));
        let known = [samples, symbols::all()].concat();
        let requirements =
            self.required.iter().enumerate().flat_map(|(at, (_, own))| vec![at; own.len()]);
        let matcher = Matcher::new(sequences(), &known);
        let live = self.prosody.map_or(Vec::new(), |prosody| prosody.live_bits(&matcher, &known));
        let reader =
            &Reader { matcher, live, symbols: known, requirements: requirements.collect() };

        let widest =
            symbols.len().max(self.constraints).max(sequences().count() * symbols.len() / 64);
        let most = Rules::MOST_STATES.min(MOST_CELLS / widest);
        let start = State {
            begun: reader.matcher.start(),
            found: vec![false; self.required.len()],
            ..State::default()
        };
        let (mut states, mut next) =
            (IndexSet::<_, foldhash::fast::FixedState>::from_iter([Some(start)]), Vec::new());
        while let Some(state) = states.get_index(next.len() / symbols.len()).cloned() {
            for &symbol in &symbols {
                next.push(
                    states
                        .insert_full(state.as_ref().and_then(|own| self.after(reader, own, symbol)))
                        .0,
                );
            }
            if states.len() > most
                || state.is_some_and(|own| own.waiting.len() > MOST_WAITING * self.constraints)
            {
                return None;
            }
        }
        let marks = |state: &Option<State>| {
            let mut marks = vec![0u8; self.constraints];
            state
                .iter()
                .flat_map(|own| &own.marked)
                .for_each(|&at| marks[at] = marks[at].saturating_add(1));
            marks
        };
        let (marks, banned) =
            (states.iter().map(marks).collect(), states.get_index_of(&None).unwrap_or(0));
        Some(Automaton { column_of, events, columns: symbols.len(), next, marks, banned, openings })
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
