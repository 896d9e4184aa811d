//! The symbols that a pattern on outputs can name beside segments. They are numbered above every segment.
//!
//! A pattern sees `(ˈka.me)` as: an opening, `k`, `a`, a syllable, an opening, `m`, `e`, a syllable. The *opening*
//! tells where a syllable starts and how it is stressed. The *syllable* comes last, once its weight is known.

use super::matcher::Set;
use rankle::generate::Footing;

/// A morpheme boundary.
pub(super) const BOUNDARY: u16 = u16::MAX;
const OPENINGS: u16 = 0xf000;
const SYLLABLES: u16 = 0xf100;

/// Whether `symbol` is a segment, or 0.
pub(super) fn is_segment(symbol: u16) -> bool {
    symbol < OPENINGS
}

pub(super) fn is_opening(symbol: u16) -> bool {
    (OPENINGS..SYLLABLES).contains(&symbol)
}

pub(super) fn is_syllable(symbol: u16) -> bool {
    (SYLLABLES..BOUNDARY).contains(&symbol)
}

/// Whether `set` has an opening or a syllable.
pub(super) fn has_prosody(set: &Set) -> bool {
    set.range(OPENINGS..BOUNDARY).next().is_some()
}

pub(super) fn has_syllables(set: &Set) -> bool {
    set.range(SYLLABLES..BOUNDARY).next().is_some()
}

fn number(footing: Footing) -> u16 {
    Footing::ALL.iter().take_while(|&&other| other != footing).count() as u16
}

pub(super) fn opening(footing: Footing) -> u16 {
    OPENINGS + number(footing)
}

pub(super) fn syllable(footing: Footing, is_heavy: bool) -> u16 {
    SYLLABLES + 2 * number(footing) + u16::from(is_heavy)
}

/// The openings whose footing passes `test`.
pub(super) fn openings(test: &dyn Fn(Footing) -> bool) -> Set {
    Footing::ALL.into_iter().filter(|&footing| test(footing)).map(opening).collect()
}

/// The syllables that pass `test(footing, is_heavy)`.
pub(super) fn syllables(test: &dyn Fn(Footing, bool) -> bool) -> Set {
    let all = Footing::ALL.into_iter().flat_map(|footing| [(footing, false), (footing, true)]);
    all.filter(|&(own, is_heavy)| test(own, is_heavy))
        .map(|(own, is_heavy)| syllable(own, is_heavy))
        .collect()
}

pub(super) fn all_syllables() -> Set {
    syllables(&|_, _| true)
}

/// Every symbol that is no segment, in ascending order.
pub(super) fn all() -> Vec<u16> {
    openings(&|_| true).into_iter().chain(all_syllables()).chain([BOUNDARY]).collect()
}
