//! The forms that an induced constraint may have, and their names in the notation of rules.
//!
//! A template says how closely to name the target of an error, its result and its neighbours.

use crate::errors::{Context, SHORT_WORD};
use crate::prior;
use rankle::coach::Accent;
use rankle_data::features::{Feature, Features, Manner};
use rankle_data::rules::string;
use std::collections::{BTreeMap, BTreeSet};

/// How specifically a template describes a segment.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Granularity {
    /// Matches any segment.
    Any,
    /// By major class: vowel or consonant.
    Major,
    Manner,
    /// As a voiced or voiceless obstruent. Only devoicing (voiced → voiceless) becomes a constraint.
    Voicing,
    /// By its digit for stress or tone.
    Digit,
    Sound,
    /// As one sound with its stress or tone digit, such as `AH0`.
    Variant,
    /// For a result only: matches ∅, so that the constraint penalises deletion.
    Nothing,
    /// For a context only: matches the whole rest of the word.
    Word,
}

use Granularity::{Any, Digit, Major, Nothing, Sound, Variant, Voicing, Word};

/// The [`Granularity`] of each part of `target → result / left _ right`, in that order.
pub(crate) type Template = [Granularity; 4];

/// The templates that apply to both the data and the prior's pseudo-words, from general to specific.
/// [`FURTHER`] applies only to the data.
pub(crate) const BASIC: [Template; 18] = [
    [Any, Any, Any, Any],
    [Any, Nothing, Any, Any],
    [Major, Any, Any, Any],
    [Major, Nothing, Any, Any],
    [Granularity::Manner, Any, Any, Any],
    [Granularity::Manner, Nothing, Any, Any],
    [Voicing, Voicing, Any, Any],
    [Sound, Any, Any, Any],
    [Sound, Sound, Any, Any],
    [Major, Any, Major, Any],
    [Major, Any, Any, Major],
    [Major, Nothing, Major, Any],
    [Major, Nothing, Any, Major],
    [Voicing, Voicing, Any, Major],
    [Sound, Any, Major, Any],
    [Sound, Any, Any, Major],
    [Sound, Sound, Major, Any],
    [Sound, Sound, Any, Major],
];

/// The constraints of the first `ALWAYS` templates of [`BASIC`] are kept however few errors they marked.
pub(crate) const ALWAYS: usize = 9;

pub(crate) const FURTHER: [Template; 24] = [
    [Granularity::Manner, Granularity::Manner, Any, Any],
    [Any, Sound, Any, Any],
    [Digit, Any, Any, Any],
    [Variant, Any, Any, Any],
    [Variant, Sound, Any, Any],
    [Granularity::Manner, Any, Major, Any],
    [Granularity::Manner, Any, Any, Major],
    [Granularity::Manner, Nothing, Major, Any],
    [Granularity::Manner, Nothing, Any, Major],
    [Voicing, Voicing, Major, Any],
    [Sound, Any, Granularity::Manner, Any],
    [Sound, Any, Any, Granularity::Manner],
    [Sound, Sound, Granularity::Manner, Any],
    [Sound, Sound, Any, Granularity::Manner],
    [Sound, Any, Major, Major],
    [Sound, Sound, Major, Major],
    [Sound, Any, Sound, Any],
    [Sound, Any, Any, Sound],
    [Sound, Sound, Sound, Any],
    [Sound, Sound, Any, Sound],
    [Sound, Any, Sound, Sound],
    [Sound, Sound, Sound, Sound],
    [Sound, Any, Word, Word],
    [Sound, Sound, Word, Word],
];

/// One part of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Item {
    /// Any sound or none, or in a context no condition.
    Whatever,
    /// Any sound.
    Some,
    Consonant,
    Manner(Manner),
    Voiced,
    Voiceless,
    Digit(char),
    /// A segment. 0 is nothing, or the edge of the word.
    Segment(u16),
    /// All the segments of the word on one side of the target, padded with 0.
    Rest([u16; SHORT_WORD - 1]),
}

/// The [target, result, left, right] of a constraint `target → result / left _ right`.
pub(crate) type Pattern = [Item; 4];

/// The sounds of an accent, with which templates are filled.
pub(crate) struct Sounds<'a> {
    accent: &'a Accent<'a>,
    features: Vec<Option<Features>>,
}

impl<'a> Sounds<'a> {
    pub fn new(accent: &'a Accent<'a>) -> Self {
        Self { accent, features: prior::features(accent) }
    }

    /// Describes `segment` at the granularity `grain`, if that applies to it.
    fn item(&self, segment: u16, grain: Granularity) -> Option<Item> {
        let (features, plain) =
            (self.features[usize::from(segment)], self.accent.rules().plain(segment));
        Some(match grain {
            Any => Item::Whatever,
            _ if segment == 0 => {
                return matches!(grain, Major | Sound | Nothing).then_some(Item::Segment(0));
            }
            Nothing | Word => return None,
            Major if features?.manner() == Manner::Vowel => Item::Manner(Manner::Vowel),
            Major => Item::Consonant,
            Granularity::Manner => Item::Manner(features?.manner()),
            Voicing if features?.has(Feature::Sonorant) => return None,
            Voicing if features?.has(Feature::Voice) => Item::Voiced,
            Voicing => Item::Voiceless,
            Digit | Variant if plain == segment => return None,
            Digit => Item::Digit(self.accent.name(segment).chars().next_back()?),
            Variant => Item::Segment(segment),
            Sound => Item::Segment(plain),
        })
    }

    /// Describes the error `context.target` → `result` at a template's granularities, if they apply to it.
    pub fn pattern(
        &self,
        [from, to, left, right]: Template,
        context: Context,
        result: u16,
    ) -> Option<Pattern> {
        let from = match from {
            _ if context.target == 0 => (from == Sound).then_some(Item::Segment(0))?,
            Any => Item::Some,
            _ => self.item(context.target, from)?,
        };
        let to = if context.target == 0 && to == Any { Item::Some } else { self.item(result, to)? };
        if matches!(from, Item::Voiced | Item::Voiceless)
            && (from, to) != (Item::Voiced, Item::Voiceless)
        {
            return None;
        }
        if left != Word {
            return Some([
                from,
                to,
                self.item(context.before, left)?,
                self.item(context.after, right)?,
            ]);
        }
        let (word, at) = context.word?;
        let rest = |side: &[u16]| {
            Item::Rest(std::array::from_fn(|at| {
                side.get(at).map_or(0, |&segment| self.accent.rules().plain(segment))
            }))
        };
        Some([from, to, rest(&word[..at.into()]), rest(&word[usize::from(at) + 1..])])
    }

    /// The name of `item` in a rules file. `zero` is the name to use for segment 0.
    pub fn name(&self, item: Item, zero: &str) -> String {
        match item {
            Item::Whatever => "{Sound ∅}".into(),
            Item::Some => "Sound".into(),
            Item::Manner(manner) => format!("{manner:?}"),
            Item::Digit(digit) => format!("Stress{digit}"),
            Item::Segment(0) => zero.into(),
            Item::Segment(segment) => self.accent.name(segment).into(),
            Item::Rest(segments) => segments.map(|segment| self.accent.name(segment)).join(" "),
            Item::Consonant | Item::Voiced | Item::Voiceless => format!("{item:?}"),
        }
    }

    /// A pattern in the notation of rules.
    pub fn text(&self, [from, to, left, right]: Pattern) -> String {
        let side = |item| if item == Item::Whatever { String::new() } else { self.name(item, "#") };
        let context = match left {
            Item::Whatever if right == Item::Whatever => String::new(),
            Item::Rest(_) => format!("/ # {} _ {} #", side(left), side(right)),
            _ => format!("/ {} _ {}", side(left), side(right)),
        };
        let text = format!("{} → {} {context}", self.name(from, "∅"), self.name(to, "∅"));
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The lines of a rules file that give each class its members.
    pub fn classes(&self) -> String {
        let mut classes = BTreeMap::<Item, BTreeSet<&str>>::new();
        for segment in 1..self.accent.rules().segments() as u16 {
            let is_plain = self.accent.rules().plain(segment) == segment;
            let grains: &[Granularity] =
                if is_plain { &[Major, Granularity::Manner, Voicing] } else { &[Digit] };
            let items = grains.iter().filter_map(|&grain| self.item(segment, grain));
            for item in items.chain(is_plain.then_some(Item::Some)) {
                classes.entry(item).or_default().insert(self.accent.name(segment));
            }
        }
        let line = |(item, members)| {
            format!("{} = {}\n", self.name(item, ""), string(&Vec::from_iter(members).join(" ")))
        };
        classes.into_iter().map(line).collect()
    }
}
