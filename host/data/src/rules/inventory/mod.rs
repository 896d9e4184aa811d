//! The segments of a language: their spellings, variants, features and classes.
//!
//! A *variant* is an input segment that surfaces as its *plain* segment but that patterns can tell from it.
//! Rules about morphemes add three copies of every segment: see [`Morphemes`].

mod sections;

pub(super) use sections::Sections;

use super::matcher::Set;
use super::morphemes::Morphemes;
use super::prosody::{self, Level};
use super::source::Text;
use super::spellings;
use super::symbols;
use crate::features::{self, Table, Value};
use crate::text::canonical;
use crate::{Error, Note, Order, Result, ipa};
use foldhash::HashMap;
use rankle::generate::Rules;
use std::cell::Cell;
use std::collections::BTreeMap;

/// The characters that mark morpheme structure in a word.
const MORPHEMES: [&str; 4] = ["+", "-", "=", "√"];

/// A property that brackets and `Ident` can refer to: membership of a class, a feature, or a feature node.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Dimension {
    /// Membership of this class.
    Class(Set),
    /// A column of the table of features, or the columns of a node such as `place`.
    Features(Vec<usize>),
}

impl Dimension {
    pub fn is_node(&self) -> bool {
        matches!(self, Self::Features(columns) if columns.len() > 1)
    }
}

#[derive(Default)]
pub(super) struct Inventory {
    /// The name of each segment. Index 0 is "", for the empty segment or the word edge.
    pub segments: Vec<String>,
    pub morphemes: Morphemes,
    /// The prosody that GEN builds, whose classes patterns may then name.
    pub prosody: Option<Level>,
    /// The segment of each spelling (in NFC), or 0 for a mark that is ignored in words.
    spelled: BTreeMap<String, u16>,
    classes: HashMap<String, Set>,
    /// `plain[s]` is the segment that s surfaces as: s itself, unless s is a variant.
    plain: Vec<u16>,
    /// The features of the plain segments: row i is segment i + 1. Empty if a segment has no built-in
    /// features.
    table: Table,
    /// The columns of `table`, with privative features made binary.
    columns: Vec<Vec<Value>>,
    /// Whether a pattern has referred to a feature. `wants_morphemes` records the same for morphemes.
    has_used_features: Cell<bool>,
    wants_morphemes: Cell<bool>,
}

impl Inventory {
    /// Fails unless morpheme variants exist, and asks [`Inventory::add_morphemes`] to add them for a retry.
    pub fn need_morphemes(&self, token: Text<'_>) -> Result<()> {
        self.wants_morphemes.set(true);
        if self.has_morphemes() {
            return Ok(());
        }
        let (cause, mend) = match MORPHEMES.into_iter().find(|mark| self.segment(mark).is_some()) {
            Some(mark) => (
                format!("`{mark}` is a segment, so it cannot mark morphemes"),
                "spell the segment otherwise",
            ),
            None => (
                format!("rules about morphemes may have {} segments", Rules::MOST_LISTED / 4),
                "list fewer",
            ),
        };
        Err(token.error(cause, mend))
    }

    /// Adds the morpheme variants if a pattern needs them, no morpheme mark is a segment, and they fit.
    /// Returns whether they exist.
    pub fn add_morphemes(&mut self) -> bool {
        let listed = self.segments.len() - 1;
        let is_free = MORPHEMES.into_iter().all(|mark| self.segment(mark).is_none());
        if self.wants_morphemes.get() && is_free && 4 * listed <= Rules::MOST_LISTED {
            (0..3).for_each(|_| self.segments.extend_from_within(1..=listed));
            self.morphemes.listed = listed as u16;
        }
        self.has_morphemes()
    }

    pub fn has_morphemes(&self) -> bool {
        self.morphemes.listed > 0
    }

    /// Fails unless GEN builds prosody up to `level`, which `token` needs.
    pub fn need_prosody(&self, level: Level, token: Text<'_>) -> Result<()> {
        if self.prosody >= Some(level) {
            return Ok(());
        }
        let (name, key) = (token.text.trim(), level.key());
        Err(token.error(
            format!("`{name}` is about {key}, and GEN builds none"),
            format!("add {key} = true under [gen]"),
        ))
    }

    /// Whether the segments are light and heavy syllables, and no sounds.
    pub fn is_abstract(&self) -> bool {
        self.segments[1..].iter().all(|name| matches!(name.as_str(), "L" | "H" | "σ"))
    }

    /// Whether the spelling of some segment contains `mark`.
    pub fn spells_with(&self, mark: char) -> bool {
        self.spelled.iter().any(|(name, &segment)| segment != 0 && name.contains(mark))
    }

    /// The segments that stand just after a boundary.
    pub fn after_boundary(&self) -> Set {
        self.all_that(&|segment| self.morphemes.follows_boundary(segment))
    }

    pub fn plain(&self, segment: u16) -> u16 {
        let declared = self.morphemes.declared(segment);
        self.plain.get(usize::from(declared)).copied().unwrap_or(declared)
    }

    pub fn has_variants(&self) -> bool {
        self.plain.iter().zip(0..).any(|(&plain, segment)| plain != segment)
    }

    pub fn with_variants(&self, set: &Set) -> Set {
        set | &self.all_that(&|segment| set.contains(&self.plain(segment)))
    }

    /// Removes the variants from a set of outputs, which are always plain. Fails if the set has a variant
    /// without its plain segment, or depends on morphemes.
    pub fn as_outputs(&self, set: &mut Set, text: Text<'_>) -> Result<()> {
        if self.depends_on_morphemes(set) {
            let cause = "only segments of the input have a place in a morpheme";
            return Err(
                text.error(cause, "name it only before an arrow or in a context of the input")
            );
        }
        if let Some(&lone) = set.iter().find(|&&segment| !set.contains(&self.plain(segment))) {
            let [variant, plain] =
                [lone, self.plain(lone)].map(|at| &self.segments[usize::from(at)]);
            let cause = format!("an output has `{plain}`, and never its variant `{variant}`");
            return Err(text.error(cause, "name a variant only before an arrow or in a context"));
        }
        set.retain(|&segment| self.plain(segment) == segment);
        Ok(())
    }

    fn segment(&self, name: &str) -> Option<u16> {
        self.spelled.get(&*canonical(name)).copied().filter(|&segment| segment != 0)
    }

    /// Whether the file itself has given this name to a segment or a class.
    pub fn is_name(&self, name: &str) -> bool {
        self.classes.contains_key(&*canonical(name)) || self.segment(name).is_some()
    }

    pub fn is_class(&self, name: &str) -> bool {
        let is_built_in = matches!(name, "C" | "V") && self.segment(name).is_none();
        self.classes.contains_key(&*canonical(name))
            || is_built_in && self.table.find("syllabic").is_some()
    }

    /// Whether a feature is called `name`, ignoring ASCII case but not underscores (unlike [`Table::find`]).
    pub fn has_feature_spelt(&self, name: &str) -> bool {
        self.table.features.iter().any(|own| own.eq_ignore_ascii_case(&canonical(name)))
    }

    /// The class with this name, or the segment and its variants.
    pub fn find(&self, name: &str) -> Option<Set> {
        if let Some(class) = self.classes.get(&*canonical(name)) {
            return Some(class.clone());
        } else if let Some(segment) = self.segment(name) {
            return Some(self.all_that(&|own| {
                self.morphemes.declared(own) == segment || self.plain(own) == segment
            }));
        }
        match name {
            "V" | "C" => {
                let (syllabic, is_vowel) = (self.feature("syllabic")?, name == "V");
                Some(self.all_that(&|segment| self.has_value(&syllabic, segment, true) == is_vowel))
            }
            "Root" | "Affix" if self.has_morphemes() => Some(
                self.all_that(&|segment| self.morphemes.is_in_affix(segment) == (name == "Affix")),
            ),
            _ => None,
        }
    }

    /// Formats `segments` for a message: "`a`, `b` or `c`".
    pub fn named(&self, segments: &Set) -> String {
        let name = |&segment: &u16| format!("`{}`", self.segments[usize::from(segment)]);
        let mut names =
            Vec::from_iter(segments.iter().filter(|&&own| symbols::is_segment(own)).map(name));
        let last = names.pop().unwrap_or_default();
        if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) }
    }

    /// Whether `set` has only some of the morpheme variants of a segment, as `Root` does.
    pub fn depends_on_morphemes(&self, set: &Set) -> bool {
        let is_anywhere = |&segment: &u16| {
            (0..4)
                .all(|copy| set.contains(&self.morphemes.placed(segment, copy % 2 == 1, copy >= 2)))
        };
        let mut segments = set.range(1..).filter(|&&own| symbols::is_segment(own));
        self.has_morphemes() && !segments.all(is_anywhere)
    }

    pub fn all(&self) -> Set {
        self.all_that(&|_| true)
    }

    fn all_that(&self, holds: &dyn Fn(u16) -> bool) -> Set {
        (1..self.segments.len() as u16).filter(|&segment| holds(segment)).collect()
    }

    fn feature(&self, name: &str) -> Option<Dimension> {
        self.table.find(name).inspect(|_| self.has_used_features.set(true)).map(Dimension::Features)
    }

    /// The segments that are `+` for the feature `name`, if there is such a feature.
    pub fn having(&self, name: &str) -> Option<Set> {
        let feature = Dimension::Features(self.table.find(name)?);
        Some(self.all_that(&|segment| self.has_value(&feature, segment, true)))
    }

    /// What a name means between brackets. The file's own features take precedence, then classes and
    /// segments, then built-in features.
    pub fn dimension(&self, name: &str) -> Option<Dimension> {
        let is_own = !self.table.is_built_in && self.table.features.iter().any(|own| own == name);
        let class = if is_own { None } else { self.find(name) };
        class.map(Dimension::Class).or_else(|| self.feature(name))
    }

    pub fn value(&self, dimension: &Dimension, segment: u16) -> Vec<Value> {
        match dimension {
            Dimension::Class(members) => vec![Some(members.contains(&segment))],
            Dimension::Features(columns) => columns
                .iter()
                .map(|&at| {
                    *self.columns[at].get(usize::from(self.plain(segment)).checked_sub(1)?)?
                })
                .collect(),
        }
    }

    pub fn has_value(&self, dimension: &Dimension, segment: u16, value: bool) -> bool {
        self.value(dimension, segment) == [Some(value)]
    }

    /// The domain of a variable such as α: + and −, or for a node such as `place`, each attested combination.
    pub fn range(&self, dimension: &Dimension) -> Vec<Vec<Value>> {
        if !dimension.is_node() {
            return vec![vec![Some(true)], vec![Some(false)]];
        }
        let mut values = Vec::from_iter(self.all().iter().map(|&own| self.value(dimension, own)));
        values.order();
        values.dedup();
        values
    }

    /// The default class for `Agree` on this feature, such as obstruents for `voice`, and whether it forms
    /// a tier.
    pub fn domain(&self, dimension: &Dimension) -> Option<(Set, bool)> {
        let Dimension::Features(columns) = dimension else { return None };
        let (column, value, is_tier) = self.table.domain(columns)?;
        let feature = Dimension::Features(vec![column]);
        Some((self.all_that(&|segment| self.has_value(&feature, segment, value)), is_tier))
    }

    /// The segments that the plain segment `sound` becomes when given these (column, value) pairs.
    pub fn changed(&self, sound: u16, values: &[(usize, Value)]) -> Set {
        let rows = self.table.changed(usize::from(sound) - 1, values);
        rows.into_iter().map(|row| row as u16 + 1).collect()
    }

    /// The error for an unknown name, with a suggestion. If `is_bracketed`, features are suggested too.
    pub fn unknown(&self, token: Text<'_>, is_bracketed: bool) -> Error {
        let name = token.text;
        if matches!(name, "Root" | "Affix")
            && let Err(error) = self.need_morphemes(token)
        {
            return error;
        }
        if let Some((_, level, _)) = prosody::classes().into_iter().find(|(own, ..)| *own == name)
            && let Err(error) = self.need_prosody(level, token)
        {
            return error;
        }
        let sounds = self.spelled.iter().filter(|(_, segment)| **segment != 0);
        let mut names: Vec<&str> =
            sounds.map(|(name, _)| name).chain(self.classes.keys()).map(String::as_str).collect();
        names.order();
        let alike = ipa::look_alike(name, names);
        let usual =
            "add it to `segments`, or above this under [classes]; put spaces between segments";
        if !is_bracketed || alike.is_some() {
            let bare = self
                .table
                .find(name.trim_start_matches(['+', '-']))
                .map(|_| "put a feature between brackets, as in [+voice]");
            let is_near =
                |own: &&str| name.len() > 2 && *own != name && strsim::osa_distance(own, name) <= 2;
            let meant = ["Max", "Dep", "Ident", "Onset", "NoCoda"].into_iter().find(is_near);
            let meant =
                meant.map(|own| format!("if you mean `{own}`, write that; otherwise {usual}"));
            let mend = alike.as_deref().or(bare).or(meant.as_deref()).unwrap_or(usual);
            return token.error(format!("`{name}` is neither a segment nor a class"), mend);
        }
        let plain = self.all_that(&|segment| self.plain(segment) == segment).len();
        if let Some(error) = Table::built_in(&self.segments[1..=plain])
            .err()
            .filter(|_| self.table.features.is_empty())
        {
            return token.error(format!("`{name}` is no class, and {}", error.cause), error.mend);
        }
        let distance = |own: &&String| strsim::osa_distance(own, name);
        let nearest = self.table.features.iter().min_by_key(distance);
        let mend = match nearest.filter(|own| distance(own) <= 2) {
            Some(near) => format!("write `{near}`, if that is meant"),
            None => format!("use a class, or one of {}", self.table.features.join(", ")),
        };
        token.error(format!("`{name}` is no feature, class or segment"), mend)
    }

    /// Warnings about segments whose built-in features may be wrong. Empty unless a pattern used a feature.
    pub fn doubts(&self) -> Vec<Note> {
        if self.has_used_features.get() { features::doubts(&self.table) } else { Vec::new() }
    }

    /// Maps every Unicode-equivalent form of each spelling to its segment. If the rules use features or
    /// morphemes, the [`MORPHEMES`] marks are included, mapped to 0 (no segment).
    pub fn spellings(&self) -> BTreeMap<String, u16> {
        let mut spelled = self.spelled.clone();
        for mark in
            MORPHEMES.into_iter().filter(|_| self.has_morphemes() || self.has_used_features.get())
        {
            spelled.entry(mark.to_owned()).or_default();
        }
        if self.prosody.is_some() {
            let digits = ['0', '1', '2'].into_iter().filter(|_| self.is_abstract());
            prosody::MARKS
                .into_iter()
                .chain(digits)
                .for_each(|mark| _ = spelled.entry(mark.into()).or_default());
        }
        spellings::all_forms(&spelled)
    }
}
