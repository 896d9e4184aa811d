//! The morphemes of a word, and the places that an infix may take in it.

use super::symbols;
use crate::{Error, Result};
use std::ops::Range;

/// The limit on the infixes in one word, since each multiplies the candidates by the word's length.
const MOST_INFIXES: usize = 2;

/// How an input segment records its place in a morpheme. With L = `listed` segments, segment s has the copies s + L
/// (after a boundary), s + 2L (in an affix) and s + 3L (both). L is 0 if the rules use no morphemes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Morphemes {
    pub listed: u16,
}

impl Morphemes {
    fn copy(self, segment: u16) -> u16 {
        segment
            .saturating_sub(1)
            .checked_div(self.listed)
            .filter(|_| symbols::is_segment(segment))
            .unwrap_or(0)
    }

    pub fn follows_boundary(self, segment: u16) -> bool {
        self.copy(segment) % 2 == 1
    }

    pub fn is_in_affix(self, segment: u16) -> bool {
        self.copy(segment) >= 2
    }

    /// The segment that `segment` is a copy of.
    pub fn declared(self, segment: u16) -> u16 {
        segment - self.listed * self.copy(segment)
    }

    /// The copy of `segment` for this place in a morpheme.
    pub fn placed(self, segment: u16, follows_boundary: bool, is_in_affix: bool) -> u16 {
        self.declared(segment)
            + self.listed * (u16::from(follows_boundary) + 2 * u16::from(is_in_affix))
    }

    fn split(self, word: &[u16]) -> impl Iterator<Item = &[u16]> {
        word.chunk_by(move |_, &next| !self.follows_boundary(next))
    }

    /// The positions that each affix of `word` covers, or that its root does, with any infix in it.
    pub fn spans(self, word: &[u16], of_affixes: bool) -> Vec<Range<usize>> {
        let (mut spans, mut end) = (Vec::<Range<usize>>::new(), 0);
        for morpheme in self.split(word) {
            end += morpheme.len();
            match spans.last_mut() {
                _ if self.is_in_affix(morpheme[0]) != of_affixes => {}
                Some(root) if !of_affixes => root.end = end,
                _ => spans.push(end - morpheme.len()..end),
            }
        }
        spans
    }

    /// Every way to put those morphemes of `word` that are `infixes` among its other segments.
    pub fn placements(self, word: &[u16], infixes: &[Vec<u16>]) -> Result<Vec<Vec<u16>>> {
        let is_infix = |morpheme: &&[u16]| {
            let sounds = morpheme.iter().map(|&segment| self.declared(segment));
            infixes.iter().any(|infix| sounds.clone().eq(infix.iter().copied()))
        };
        let (moving, staying): (Vec<&[u16]>, Vec<&[u16]>) = self.split(word).partition(is_infix);
        if moving.is_empty() || staying.is_empty() {
            return Ok(vec![word.to_vec()]);
        } else if moving.len() > MOST_INFIXES {
            let cause =
                format!("a word may have {MOST_INFIXES} `infixes`, and this has {}", moving.len());
            return Err(Error::input(cause, "write the others where they are heard"));
        }
        let morpheme = |segments: &[u16], is_affix| {
            Vec::from_iter(
                (0..).zip(segments).map(|(at, &own)| self.placed(own, at == 0, is_affix)),
            )
        };
        // In `um-sulat` the first morpheme was read as the root. An infix is none, so the next one is.
        let lacks_root = staying.iter().all(|own| self.is_in_affix(own[0]));
        let stem = (0..).zip(staying).flat_map(|(at, own)| {
            morpheme(own, self.is_in_affix(own[0]) && !(lacks_root && at == 0))
        });
        let mut words = vec![Vec::from_iter(stem)];
        for infix in moving.into_iter().map(|own| morpheme(own, true)) {
            let places =
                words.iter().flat_map(|word| (0..=word.len()).map(move |at| word.split_at(at)));
            let with_infix = |(before, after): (&[u16], &[u16])| {
                let mut word = [before, &infix, after].concat();
                for (at, follows_boundary) in [(before.len() + infix.len(), true), (0, false)] {
                    if let Some(own) = word.get_mut(at) {
                        *own = self.placed(*own, follows_boundary, self.is_in_affix(*own));
                    }
                }
                word
            };
            words = places.map(with_infix).collect();
        }
        Ok(words)
    }
}
