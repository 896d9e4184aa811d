//! Gradient alignment (McCarthy and Prince 1993): a mark for each segment or syllable between a constituent and an edge.
//!
//! No finite automaton can count these marks for words of every length (Eisner 1997). So they are added to each word's
//! own lattice, whose states are split by the counts so far.

use super::Extensions;
use super::matcher::Set;
use super::prosody::{self, Parse};
use crate::Result;
use crate::dataset::LatticeBuf;
use rankle::generate::Edits;
use std::iter::repeat_n;

/// The limit on the patterns of gradient alignment in one file.
pub(super) const MOST_ALIGNMENTS: usize = 16;

/// An edge of the word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edge {
    Left,
    Right,
}

/// What is to stand at the edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Aligned {
    /// Each of these segments or syllables.
    Each(Set),
    Affixes,
    Root,
}

/// `Align(aligned, edge) on tier units`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Alignment {
    pub aligned: Aligned,
    pub edge: Edge,
    /// The segments or syllables that count as standing between.
    pub units: Set,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    parse: Parse,
    /// How many input segments have been read.
    position: u8,
    /// For each alignment, how many units (to the left) or aligned symbols (to the right) there have been.
    counts: [u16; MOST_ALIGNMENTS],
}

impl Alignment {
    /// The marks that `symbol` earns, if it is itself what may be aligned. `count` is that of [`State::counts`].
    fn marks_among(&self, aligned: &Set, symbol: u16, count: &mut u16) -> usize {
        let (earns, is_counted) = match self.edge {
            Edge::Left => (aligned, &self.units),
            Edge::Right => (&self.units, aligned),
        };
        let marks = if earns.contains(&symbol) { *count } else { 0 };
        *count += u16::from(is_counted.contains(&symbol));
        marks.into()
    }
}

impl Extensions {
    /// The `lattice` of `word`, with the marks of every alignment added.
    pub(super) fn aligned(&self, lattice: LatticeBuf, word: &[u16]) -> Result<Option<LatticeBuf>> {
        if self.alignments.is_empty() {
            return Ok(Some(lattice));
        }
        let [roots, affixes] =
            [false, true].map(|of_affixes| self.morphemes.spans(word, of_affixes));
        lattice.product(State::default(), &|&state, arc @ (label, _), marked| {
            let (mut next, position) = (state, usize::from(state.position));
            let is_inserted = Edits::segments(label)[0] == 0;
            prosody::each_symbol(self.prosody.as_ref(), &mut next.parse, arc, &mut |symbol| {
                for ((constraint, own), count) in self.alignments.iter().zip(&mut next.counts) {
                    // A segment earns a mark for each morpheme that it parts from the edge.
                    let parted = |spans: &[std::ops::Range<usize>]| {
                        let parted = spans.iter().filter(|span| match own.edge {
                            Edge::Left => position < span.start + usize::from(is_inserted),
                            Edge::Right => position >= span.end,
                        });
                        if own.units.contains(&symbol) { parted.count() } else { 0 }
                    };
                    let marks = match &own.aligned {
                        Aligned::Each(aligned) => own.marks_among(aligned, symbol, count),
                        Aligned::Affixes => parted(&affixes),
                        Aligned::Root => parted(&roots),
                    };
                    marked.extend(repeat_n(*constraint as u16, marks));
                }
            });
            next.position += u8::from(!is_inserted);
            Some(next)
        })
    }
}
