//! The segments of a language, their spellings, and their classes.

use super::notation::{self, PUNCTUATION};
use super::source::{Entry, Text};
use crate::Result;
use crate::files::canonical;
use foldhash::HashMap;
use rankle::generate::Rules;
use std::collections::{BTreeMap, BTreeSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{canonical_combining_class, decompose_canonical};

/// Segments by number. 0 stands for nothing, or for the edge of the word.
pub(super) type Set = BTreeSet<u16>;

/// What may stand in or around any word without being a segment.
const SILENT: [&str; 7] = [" ", "\t", "\u{a0}", "/", "[", "]", "∅"];

/// The most code points in a segment, and the most of them that are diacritics.
const LONGEST: usize = 8;
const MOST_DIACRITICS: usize = 4;

pub(super) struct Inventory {
    /// The name of each segment, after an empty one for 0.
    pub segments: Vec<String>,
    /// The segment of each spelling in its composed form, or 0 if it is passed over.
    spelled: BTreeMap<String, u16>,
    classes: HashMap<String, Set>,
    /// The plain segment of each variant.
    plain: BTreeMap<u16, u16>,
}

impl Inventory {
    pub fn new(segments: &[Text<'_>]) -> Result<Self> {
        let mut inventory = Self {
            segments: vec![String::new()],
            spelled: SILENT.iter().map(|&mark| (mark.to_owned(), 0)).collect(),
            classes: HashMap::default(),
            plain: BTreeMap::new(),
        };
        segments.iter().try_for_each(|&name| inventory.add_segment(name).map(drop))?;
        Ok(inventory)
    }

    fn add_segment(&mut self, name: Text<'_>) -> Result<u16> {
        if self.segments.len() > Rules::MOST_LISTED {
            let cause = format!("there are more than {} segments", Rules::MOST_LISTED);
            return Err(name.error(cause, "list only those that the words use"));
        }
        let segment = self.segments.len() as u16;
        check_name(name, "segment")?;
        self.spell(name, segment)?;
        self.segments.push(canonical(name.text).into());
        Ok(segment)
    }

    /// Adds a segment that is `plain` as a sound, and differs from it only as a context.
    pub fn add_variant(&mut self, name: Text<'_>, plain: u16) -> Result<()> {
        let variant = self.add_segment(name)?;
        self.plain.insert(variant, self.plain(plain));
        Ok(())
    }

    pub fn plain(&self, segment: u16) -> u16 {
        self.plain.get(&segment).copied().unwrap_or(segment)
    }

    pub fn has_variants(&self) -> bool {
        !self.plain.is_empty()
    }

    /// Takes the variants out of a set of outputs, which are plain. Fails if that changes its sense.
    pub fn as_outputs(&self, set: &mut Set, text: Text<'_>) -> Result<()> {
        if let Some(&lone) = set.iter().find(|&&segment| !set.contains(&self.plain(segment))) {
            let [variant, plain] =
                [lone, self.plain(lone)].map(|at| &self.segments[usize::from(at)]);
            let cause = format!("an output has `{plain}`, and never its variant `{variant}`");
            return Err(text.error(cause, "name a variant only before an arrow or in a context"));
        }
        set.retain(|segment| !self.plain.contains_key(segment));
        Ok(())
    }

    /// Adds a way to write `segment`.
    pub fn spell(&mut self, spelling: Text<'_>, segment: u16) -> Result<()> {
        let is_diacritic = |c: &char| canonical_combining_class(*c) != 0;
        let (text, parts) = (spelling.text, spelling.text.nfd().collect::<Vec<_>>());
        if parts.first().is_none_or(is_diacritic) {
            let mend = "list each letter that bears it, with the diacritic, as a segment";
            return Err(spelling.error(format!("`{text}` does not begin with a letter"), mend));
        }
        if parts.len() > LONGEST
            || parts.iter().copied().filter(is_diacritic).count() > MOST_DIACRITICS
        {
            let cause = format!(
                "`{text}` has more than {LONGEST} characters or {MOST_DIACRITICS} diacritics"
            );
            return Err(spelling.error(cause, "put spaces between segments"));
        }
        match self.spelled.insert(canonical(text).into(), segment) {
            Some(other) if other != segment => {
                Err(spelling.error(format!("`{text}` is listed twice"), "keep one of them"))
            }
            _ => Ok(()),
        }
    }

    pub fn add_class(&mut self, class: Entry<'_>) -> Result<()> {
        let name = class.key;
        check_name(name, "class")?;
        if self.find(name.text).is_some() {
            let cause = format!("`{}` already names a segment or a class", name.text);
            return Err(name.error(cause, "give the class another name"));
        }
        let mut members = Set::new();
        for text in class.texts()? {
            members.extend(notation::class(text, self)?);
        }
        if members.is_empty() {
            return Err(name.error(format!("`{}` is empty", name.text), "list its segments"));
        }
        self.classes.insert(canonical(name.text).into(), members);
        Ok(())
    }

    pub fn segment(&self, name: &str) -> Option<u16> {
        self.spelled.get(&*canonical(name)).copied().filter(|&segment| segment != 0)
    }

    pub fn class(&self, name: &str) -> Option<Set> {
        self.classes.get(&*canonical(name)).cloned()
    }

    /// The class with this name, or the segment and its variants.
    pub fn find(&self, name: &str) -> Option<Set> {
        self.class(name).or_else(|| {
            let segment = self.segment(name)?;
            let variants = self.plain.iter().filter(|&(_, &plain)| plain == segment);
            Some(variants.map(|(&variant, _)| variant).chain([segment]).collect())
        })
    }

    pub fn all(&self) -> Set {
        (1..self.segments.len() as u16).collect()
    }

    /// Each spelling in every form that Unicode deems equivalent, so that a device needs no tables.
    pub fn spellings(&self) -> BTreeMap<String, u16> {
        let letters: BTreeSet<char> = self.spelled.keys().flat_map(|text| text.nfd()).collect();
        // The characters that can stand in a spelling, by the first of their parts.
        let mut usable = HashMap::<char, Vec<char>>::default();
        for character in ('\0'..'\u{30000}').chain(letters.range('\u{30000}'..).copied()) {
            let (mut first, mut is_usable) = (None, true);
            decompose_canonical(character, |part| {
                first.get_or_insert(part);
                is_usable &= letters.contains(&part);
            });
            if is_usable {
                usable.entry(first.unwrap_or(character)).or_default().push(character);
            }
        }
        let forms = |(text, &segment): (&String, &u16)| {
            equivalents(text, &usable).into_iter().map(move |form| (form, segment))
        };
        self.spelled.iter().flat_map(forms).collect()
    }
}

/// Every string that decomposes as `text` does. A beginning is kept if the parts that it has not
/// used can complete it.
fn equivalents(text: &str, usable: &HashMap<char, Vec<char>>) -> Vec<String> {
    let (mut found, mut open) = (Vec::new(), vec![(String::new(), text.nfd().collect::<Vec<_>>())]);
    while let Some((begun, rest)) = open.pop() {
        for character in BTreeSet::from_iter(&rest).into_iter().flat_map(|part| &usable[part]) {
            let (longer, mut rest) = (format!("{begun}{character}"), rest.clone());
            let taken = |part| Some(rest.remove(rest.iter().position(|&other| other == part)?));
            let is_left = character.nfd().map(taken).all(|part| part.is_some());
            if is_left && longer.chars().chain(rest.iter().copied()).nfd().eq(text.nfd()) {
                open.push((longer, rest));
            }
        }
        if rest.is_empty() {
            found.push(begun);
        }
    }
    found
}

fn check_name(name: Text<'_>, kind: &str) -> Result<()> {
    let is_reserved = |c: char| PUNCTUATION.contains(c) || c.is_whitespace() || c.is_control();
    let reserved = name.text.chars().find(|&c| is_reserved(c));
    match reserved.or(name.text.chars().next().filter(|c| "+-−".contains(*c))) {
        Some(mark) => Err(name.error(
            format!("the {kind} `{}` has {mark:?}, which the notation needs", name.text),
            "write it without that",
        )),
        None => Ok(()),
    }
}
