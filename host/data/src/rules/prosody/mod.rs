//! Syllables and feet in rules: which parses are well formed, and the classes that name them.

pub(super) mod named;
mod text;

pub(super) use text::{Detail, MARKS};

use super::matcher::{Begun, Matcher, Set};
use super::symbols::{self, openings, syllables};
use rankle::generate::{Constituent, Edits, FootPlace, Footing};

/// The highest level of prosody that GEN builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Syllables,
    Feet,
}

impl Level {
    /// The key of `[gen]` that asks for it.
    pub fn key(self) -> &'static str {
        if self == Self::Feet { "feet" } else { "syllables" }
    }

    /// The footings that a syllable may have.
    pub fn footings(self) -> &'static [Footing] {
        if self == Self::Feet { &Footing::ALL } else { &Footing::ALL[..1] }
    }
}

/// The built-in classes of prosody, each with the level that it needs.
pub(super) fn classes() -> [(&'static str, Level, Set); 15] {
    use Level::{Feet, Syllables};
    let stress = |own: Footing, is_main| own.is_stressed() && own.is_main == is_main;
    [
        (".", Syllables, &openings(&|_| true) | &[0].into()),
        ("σ", Syllables, symbols::all_syllables()),
        ("Heavy", Syllables, syllables(&|_, is_heavy| is_heavy)),
        ("Light", Syllables, syllables(&|_, is_heavy| !is_heavy)),
        ("ˈ", Feet, openings(&|own| stress(own, true))),
        ("ˌ", Feet, openings(&|own| stress(own, false))),
        ("Stressed", Feet, syllables(&|own, _| own.is_stressed())),
        ("Unstressed", Feet, syllables(&|own, _| !own.is_stressed())),
        ("Main", Feet, syllables(&|own, _| stress(own, true))),
        ("Secondary", Feet, syllables(&|own, _| stress(own, false))),
        ("Footed", Feet, syllables(&|own, _| own.is_footed())),
        ("Unfooted", Feet, syllables(&|own, _| !own.is_footed())),
        ("InMainFoot", Feet, syllables(&|own, _| own.is_main)),
        ("FootInitial", Feet, syllables(&|own, _| own.begins_foot())),
        ("FootFinal", Feet, syllables(&|own, _| own.ends_foot())),
    ]
}

/// What GEN builds over the segments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Prosody {
    pub level: Level,
    /// The segments that are nuclei. Every syllable has exactly one.
    pub nuclei: Set,
    /// A syllable is heavy if its rhyme has one of these.
    pub heavy: Set,
    /// Whether each segment is a whole syllable, as `L` and `H` are.
    pub is_abstract: bool,
    /// Whether a word may have no foot, as it may before a serial derivation has built one.
    pub may_lack_feet: bool,
    /// Whether `'` is a mark of stress, and no part of a segment.
    pub has_plain_stress_mark: bool,
}

/// The state of parsing an output from left to right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Parse {
    /// The footing of the current syllable. `None` before the first.
    footing: Option<Footing>,
    pub constituent: Constituent,
    is_heavy: bool,
    has_main_foot: bool,
    /// Whether the word cannot end until it has a main foot.
    needs_main_foot: bool,
}

impl Parse {
    /// The symbol of the current syllable.
    pub fn syllable(self) -> Option<u16> {
        self.footing.map(|footing| symbols::syllable(footing, self.is_heavy))
    }

    /// The footing that the next syllable must have, if the current one begins a foot of two.
    fn awaited(self) -> Option<Footing> {
        let footing = self.footing?;
        let place = match footing.place {
            FootPlace::TrocheeHead => FootPlace::TrocheeTail,
            FootPlace::IambTail => FootPlace::IambHead,
            _ => return None,
        };
        Some(Footing { place, ..footing })
    }

    /// Whether the word may end here: its last syllable and foot are whole, and it has its main stress.
    pub fn may_end(self) -> bool {
        self.constituent.is_complete() && self.awaited().is_none() && !self.needs_main_foot
    }
}

impl Prosody {
    /// The state after a new syllable begins, if one with this footing may.
    pub fn open(&self, parse: Parse, footing: Footing) -> Option<Parse> {
        let fits = match parse.awaited() {
            Some(awaited) => footing == awaited,
            None if footing.is_main && parse.has_main_foot => false,
            None => footing.begins_foot() || !footing.is_footed(),
        };
        let has_main_foot = parse.has_main_foot || footing.is_main;
        let wants_main_foot =
            self.level == Level::Feet && (footing.is_footed() || !self.may_lack_feet);
        (fits && parse.constituent.is_complete()).then_some(Parse {
            footing: Some(footing),
            constituent: Constituent::Onset,
            is_heavy: false,
            has_main_foot,
            needs_main_foot: (parse.needs_main_foot || wants_main_foot) && !has_main_foot,
        })
    }

    /// [`Matcher::live_bits`] in each [`Constituent`], for a `matcher` of these `symbols`. In an onset, for example, no
    /// partial match of `C .` is live.
    pub fn live_bits(&self, matcher: &Matcher, symbols: &[u16]) -> Vec<Begun> {
        const BETWEEN_SYLLABLES: usize = 3;
        let mut transitions = Vec::new();
        for (index, &symbol) in symbols.iter().enumerate() {
            for from in [Constituent::Coda, Constituent::Onset, Constituent::Nucleus] {
                let to = match symbol {
                    symbols::BOUNDARY => Some(from as usize),
                    _ if symbols::is_syllable(symbol) => {
                        from.is_complete().then_some(BETWEEN_SYLLABLES)
                    }
                    1.. if symbols::is_segment(symbol) => {
                        from.then(self.nuclei.contains(&symbol)).map(|to| to as usize)
                    }
                    _ => None,
                };
                transitions.extend(to.map(|to| (from as usize, index, to)));
            }
            if symbol == 0 || symbols::is_opening(symbol) {
                transitions.push((BETWEEN_SYLLABLES, index, Constituent::Onset as usize));
            }
        }
        matcher.live_bits(BETWEEN_SYLLABLES + 1, &transitions)
    }

    /// The state after `segment` joins the current syllable, if it may.
    pub fn add(&self, parse: Parse, segment: u16) -> Option<Parse> {
        let constituent =
            parse.footing.and(parse.constituent.then(self.nuclei.contains(&segment)))?;
        let is_moraic = constituent != Constituent::Onset && self.heavy.contains(&segment);
        Some(Parse { constituent, is_heavy: parse.is_heavy || is_moraic, ..parse })
    }
}

/// Advances `parse` over one arc of a well-formed candidate, and visits the [symbols] that a pattern sees there: any
/// syllable that ends, any opening, and any output segment.
pub(super) fn each_symbol(
    prosody: Option<&Prosody>,
    parse: &mut Parse,
    (label, is_last): (u32, bool),
    visit: &mut dyn FnMut(u16),
) {
    let (opening, [_, output]) = (Edits::opening(label), Edits::segments(label));
    if opening.is_some() || is_last {
        parse.syllable().into_iter().for_each(&mut *visit);
    }
    if let Some((prosody, footing)) = prosody.zip(opening) {
        *parse = prosody.open(*parse, footing).unwrap_or_default();
        visit(symbols::opening(footing));
    }
    if output != 0 {
        *parse = prosody.and_then(|own| own.add(*parse, output)).unwrap_or_default();
        visit(output);
    }
}
