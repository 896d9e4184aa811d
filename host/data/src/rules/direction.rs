//! Directional constraints (Eisner 2000; Lamont 2022), which compare where the marks are and not how many there are.
//!
//! A mark lies at a position of the input, from 1. One at an inserted segment lies at the input segment after it, one at
//! a syllable at its nucleus, and one at an edge just outside the word.

use super::Extensions;
use super::matcher::{Matcher, Sequence};
use super::patterns::reversed;
use super::prosody::{self, Parse};
use super::symbols::{self, BOUNDARY};
use crate::dataset::Loci;
use crate::dataset::paths::{self, Path};
use crate::{Error, Result};
use rankle::generate::Edits;
use rankle::structure::lattice::Lattice;

/// Directional constraints need every candidate listed, and this is the limit on those of one word.
pub(super) const MOST_CANDIDATES: usize = 100_000;

/// A constraint that is evaluated from one edge of the word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Directional {
    pub constraint: usize,
    is_from_right: bool,
    /// Its sequences, in the direction of reading. `None` for faithfulness, whose marks are on the lattice's arcs.
    matcher: Option<Matcher>,
    /// The symbols that `matcher` knows, in ascending order.
    symbols: Vec<u16>,
}

impl Directional {
    pub fn new(
        constraint: usize,
        is_from_right: bool,
        sequences: Vec<Sequence>,
        segments: usize,
    ) -> Self {
        let turned = |sequence| if is_from_right { reversed(sequence) } else { sequence };
        let sequences = Vec::from_iter(sequences.into_iter().map(turned));
        let symbols = Vec::from_iter((0..segments as u16).chain(symbols::all()));
        let matcher = (!sequences.is_empty()).then(|| Matcher::new(&sequences, &symbols));
        Self { constraint, is_from_right, matcher, symbols }
    }

    /// The positions at which a sequence ends, as `output` is read in this direction.
    fn marks_in(&self, matcher: &Matcher, output: &[(u16, u16)]) -> Vec<u16> {
        let (mut begun, mut positions) = (matcher.start(), Vec::new());
        // The matcher starts after the first edge.
        for step in 1..output.len() {
            let (symbol, position) =
                output[if self.is_from_right { output.len() - 1 - step } else { step }];
            let mut is_marked = false;
            matcher.read(&mut begun, self.symbols.partition_point(|&own| own < symbol), |_| {
                is_marked = true
            });
            positions.extend(is_marked.then_some(position));
        }
        positions
    }
}

impl Extensions {
    /// Every candidate of `lattice`, unless they are too many for directional constraints.
    pub(super) fn all_directed(&self, lattice: &Lattice<'_>) -> Result<Vec<Path>> {
        if paths::count(lattice) > MOST_CANDIDATES as f64 {
            let cause = format!(
                "with a `direction`, a word may have {MOST_CANDIDATES} candidates, and this has more"
            );
            return Err(Error::input(
                cause,
                "set `most-edits` or `serial` in the rules, or leave out the longest words",
            ));
        }
        Ok(paths::all(lattice))
    }

    /// For each directional constraint, where the candidates `paths` of `word` have their marks.
    pub(super) fn loci(&self, word: &[u16], lattice: &Lattice<'_>, paths: &[Path]) -> Vec<Loci> {
        let mut found = vec![Vec::new(); self.directional.len()];
        for path in paths.iter().filter(|_| !self.directional.is_empty()) {
            let (output, arc_positions) = self.positioned(word, lattice, path);
            for (own, found) in self.directional.iter().zip(&mut found) {
                let mut positions = own
                    .matcher
                    .as_ref()
                    .map_or(Vec::new(), |matcher| own.marks_in(matcher, &output));
                for (&arc, &position) in
                    path.iter().zip(&arc_positions).filter(|_| own.matcher.is_none())
                {
                    lattice.each_mark(arc as usize, |marked, _| {
                        positions.extend((marked == own.constraint).then_some(position))
                    });
                }
                found.push(positions);
            }
        }
        let loci =
            |(own, found): (&Directional, _)| Loci::new(own.constraint, own.is_from_right, found);
        self.directional.iter().zip(found).map(loci).collect()
    }

    /// The symbols of a candidate from edge to edge, each with its position, and the position of each of its arcs.
    fn positioned(
        &self,
        word: &[u16],
        lattice: &Lattice<'_>,
        path: &[u32],
    ) -> (Vec<(u16, u16)>, Vec<u16>) {
        let (mut output, mut arc_positions) = (vec![(0, 0)], Vec::with_capacity(path.len()));
        let (mut parse, mut position, mut nucleus) = (Parse::default(), 1, 0);
        for (step, label) in lattice.labels(path).enumerate() {
            let is_read = Edits::segments(label)[0] != 0;
            if is_read && self.morphemes.follows_boundary(word[usize::from(position) - 1]) {
                output.push((BOUNDARY, position));
            }
            let arc = (label, step + 1 == path.len());
            prosody::each_symbol(self.prosody.as_ref(), &mut parse, arc, &mut |symbol| {
                if self.prosody.as_ref().is_some_and(|own| own.nuclei.contains(&symbol)) {
                    nucleus = position;
                }
                output
                    .push((symbol, if symbols::is_syllable(symbol) { nucleus } else { position }));
            });
            arc_positions.push(position);
            position += u16::from(is_read);
        }
        output.push((0, position));
        (output, arc_positions)
    }
}
