//! Building the [`Inventory`] from the sections of a rules file that declare segments and classes.

use super::Inventory;
use crate::features::Table;
use crate::rules::matcher::Set;
use crate::rules::source::{Entry, Text};
use crate::rules::tokens::{MINUS, PUNCTUATION};
use crate::rules::{notation, prosody};
use crate::text::canonical;
use crate::{Error, Result};
use rankle::generate::Rules;
use std::path::Path;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

/// Characters that are ignored in every word, unless they are declared as segments.
const SILENT: [&str; 7] = [" ", "\t", "\u{a0}", "/", "[", "]", "∅"];

/// Limits on one spelling in NFD: its code points, and how many of them may be diacritics.
const LONGEST: usize = 8;
const MOST_DIACRITICS: usize = 4;

/// The parts of a file that make an inventory.
#[derive(Clone, Copy)]
pub(in crate::rules) struct Sections<'a> {
    pub segments: Option<Entry<'a>>,
    pub features: Option<Entry<'a>>,
    pub variants: Option<Entry<'a>>,
    pub ignore: Option<Entry<'a>>,
    pub spellings: Option<Entry<'a>>,
}

impl Inventory {
    /// Reads every section but the classes. A table of features is looked for in `folder`.
    pub fn new(sections: Sections<'_>, folder: Option<&Path>) -> Result<Self> {
        let mut inventory =
            Self { segments: vec![String::new()], plain: vec![0], ..Self::default() };
        inventory.add_sounds(sections, folder)?;
        inventory.columns =
            (0..inventory.table.features.len()).map(|at| inventory.table.column(at)).collect();
        for mark in SILENT {
            inventory.spelled.entry(mark.to_owned()).or_default();
        }
        for entry in sections.variants.map_or(Ok(vec![]), Entry::table)? {
            let plain = inventory.plain(inventory.keyed(entry, "variants")?);
            for name in entry.words()? {
                check_name(name, "segment")?;
                let variant = inventory.add_segment(name)?;
                inventory.plain[usize::from(variant)] = plain;
            }
        }
        for mark in sections.ignore.map_or(Ok(vec![]), Entry::words)? {
            inventory.spell(mark, 0)?;
        }
        for entry in sections.spellings.map_or(Ok(vec![]), Entry::table)? {
            let segment = inventory.keyed(entry, "other spellings")?;
            entry
                .words()?
                .into_iter()
                .try_for_each(|spelling| inventory.spell(spelling, segment))?;
        }
        Ok(inventory)
    }

    /// Adds the plain segments and their features.
    fn add_sounds(
        &mut self,
        Sections { segments, features, .. }: Sections<'_>,
        folder: Option<&Path>,
    ) -> Result<()> {
        let file = match (features.and_then(Entry::string), folder) {
            (None, _) => None,
            (Some(name), Some(folder)) => {
                Some((name, Table::read(&folder.join(name.text).into())?))
            }
            (Some(name), None) => {
                let mend = "list the features under [features]";
                return Err(name.error("only a rules file can name another file", mend));
            }
        };
        let names = match (segments, &file) {
            (Some(segments), _) => segments.words()?,
            (None, Some((name, table))) if table.segments.len() > Rules::MOST_LISTED => {
                let cause = format!("the table has more than {} segments", Rules::MOST_LISTED);
                return Err(name.error(cause, "list those of the language under `segments`"));
            }
            (None, Some((name, table))) => {
                table.segments.iter().map(|own| name.standing_for(own)).collect()
            }
            (None, None) => {
                let mend = "begin the file with segments = \"p t k a i\"";
                return Err(Error::input("the rules have no `segments`", mend).on_line(1));
            }
        };
        for &name in &names {
            // A file with its own features may use reserved characters in names: patterns can match by
            // feature.
            features.map_or_else(|| check_name(name, "segment"), |_| Ok(()))?;
            self.add_segment(name)?;
        }
        let segments = self.segments[1..].to_vec();
        match (features, &file) {
            (None, _) => self.table = Table::built_in(&segments).unwrap_or_default(),
            (_, Some((_, table))) => {
                // Report a malformed row in the feature table's file, and a missing row in the rules file.
                for (name, own) in names.iter().zip(&segments) {
                    table.row(own).map_err(|error| match error.place.line {
                        Some(_) => error,
                        None => name.error(error.cause, error.mend),
                    })?;
                }
                self.table = table.only(&segments)?;
            }
            (Some(features), None) => {
                self.table =
                    Table { rows: vec![Vec::new(); segments.len()], segments, ..Table::default() };
                features.table()?.into_iter().try_for_each(|entry| self.add_feature(entry))?;
            }
        }
        Ok(())
    }

    /// Adds a line of `[features]`. `"+voice" = "b d"` and `"-voice" = "p t"` set only the listed segments.
    /// `voice = "b d"` makes them `+` and all others `-`.
    fn add_feature(&mut self, entry: Entry<'_>) -> Result<()> {
        let (key, is_minus) = (entry.key.text, entry.key.text.starts_with(MINUS));
        let name = key.trim_start_matches('+').trim_start_matches(MINUS);
        let known = self.table.features.iter().position(|own| own == name).filter(|_| name != key);
        let column = known.unwrap_or(self.table.features.len());
        if known.is_none() {
            self.table
                .add_feature(name)
                .map_err(|error| entry.key.error(error.cause, error.mend))?;
        }
        for text in entry.words()? {
            let segment = self.segment(text.text).ok_or_else(|| self.unknown(text, false))?;
            if self.table.rows[usize::from(segment) - 1][column].replace(!is_minus)
                == Some(is_minus)
            {
                return Err(text.error(
                    format!("`{}` is both +{name} and -{name}", text.text),
                    "keep one of them",
                ));
            }
        }
        if name == key {
            self.table.rows.iter_mut().for_each(|row| _ = row[column].get_or_insert(false));
        }
        Ok(())
    }

    /// The segment that is the key of `entry`.
    fn keyed(&self, entry: Entry<'_>, what: &str) -> Result<u16> {
        self.segment(entry.key.text).ok_or_else(|| {
            let mend = format!("write the segment first, and then its {what}");
            entry.key.error(format!("`{}` is not a segment", entry.key.text), mend)
        })
    }

    fn add_segment(&mut self, name: Text<'_>) -> Result<u16> {
        if self.segments.len() > Rules::MOST_LISTED {
            let cause = format!("there are more than {} segments", Rules::MOST_LISTED);
            return Err(name.error(cause, "list only those that the words use"));
        }
        let segment = self.segments.len() as u16;
        self.spell(name, segment)?;
        self.segments.push(canonical(name.text).into());
        self.plain.push(segment);
        Ok(segment)
    }

    /// Adds a way to write `segment`.
    fn spell(&mut self, spelling: Text<'_>, segment: u16) -> Result<()> {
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

    /// Replaces the classes with those of prosody and of the section `[classes]`.
    pub fn define(&mut self, classes: Option<Entry<'_>>) -> Result<()> {
        self.classes.clear();
        for (name, level, members) in prosody::classes() {
            if self.prosody >= Some(level) && self.segment(name).is_none() {
                self.classes.insert(name.into(), members);
            }
        }
        for class in classes.map_or(Ok(vec![]), Entry::table)? {
            let name = class.key;
            check_name(name, "class")?;
            if self.is_name(name.text) {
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
        }
        Ok(())
    }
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
