//! The section `[gen]`: what a speaker may do.

use super::Patterns;
use crate::Result;
use crate::rules::automaton::NEVER;
use crate::rules::changes::{self, Changes, Line};
use crate::rules::inventory::Inventory;
use crate::rules::matcher::Set;
use crate::rules::prosody::{Level, Prosody};
use crate::rules::source::{self, Entry, Text};
use crate::rules::{notation, patterns};
use rankle::generate::{Double, Rules};

/// The entries of `[gen]`.
#[derive(Clone, Default)]
pub(super) struct Generator<'a> {
    edits: Option<Entry<'a>>,
    never: Option<Entry<'a>>,
    heavy: Option<Entry<'a>>,
    pub infixes: Vec<Text<'a>>,
    pub most_edits: Option<u32>,
    most_insertions: u32,
    /// The highest level of prosody, with the key that asks for it.
    pub prosody: Option<(Level, Text<'a>)>,
    pub is_serial: bool,
}

impl<'a> Generator<'a> {
    pub fn read(section: Entry<'a>) -> Result<Self> {
        let keys = [
            "edits",
            "most-edits",
            "most-insertions",
            "never",
            "syllables",
            "feet",
            "heavy",
            "infixes",
            "serial",
        ];
        let [edits, most_edits, most_insertions, never, syllables, feet, heavy, infixes, serial] =
            source::select(section.table()?, keys)?;
        let if_true = |entry: Option<Entry<'a>>| {
            entry.map_or(Ok(None), |entry| entry.is_true().map(|is| is.then_some(entry.key)))
        };
        let (syllables, feet, serial) = (if_true(syllables)?, if_true(feet)?, if_true(serial)?);
        let prosody =
            feet.map(|key| (Level::Feet, key)).or(syllables.map(|key| (Level::Syllables, key)));
        if edits.is_none() && prosody.is_none() && infixes.is_none() {
            return Err(section
                .key
                .error("[gen] has no `edits`", "add edits = [\"∅ → a\"], or syllables = true"));
        }
        if let Some(Entry { key, .. }) = serial.and(most_edits.or(most_insertions).or(infixes)) {
            let cause =
                format!("a serial step makes one edit, so `{}` cannot go with `serial`", key.text);
            return Err(key.error(cause, "leave one of them out"));
        }
        if let (Some(Entry { key, .. }), None) = (heavy, prosody) {
            return Err(key
                .error("`heavy` is about syllables, and GEN builds none", "add syllables = true"));
        }
        Ok(Self {
            edits,
            never,
            heavy,
            infixes: infixes.map_or(Ok(Vec::new()), Entry::words)?,
            most_edits: most_edits.map(|entry| entry.count(Rules::MOST_EDITS)).transpose()?,
            most_insertions: most_insertions
                .map_or(Ok(1), |entry| entry.count(Rules::MOST_INSERTIONS))?,
            prosody,
            is_serial: serial.is_some(),
        })
    }

    /// The prosody over the segments of `inventory`. By default a long vowel, a diphthong or a coda makes a syllable heavy.
    pub fn prosody(&self, inventory: &Inventory) -> Result<Option<Prosody>> {
        let Some((level, key)) = self.prosody else { return Ok(None) };
        let is_abstract = inventory.is_abstract();
        let nuclei = if is_abstract { Some(inventory.all()) } else { inventory.find("V") };
        let nuclei = nuclei.filter(|own| !own.is_empty()).ok_or_else(|| {
            key.error(
                "a syllable needs a vowel, and no segment is known to be one",
                "list them under [classes], as in V = \"a i u\"",
            )
        })?;
        let mut heavy = Set::new();
        if let Some(entry) = self.heavy {
            for text in entry.texts()? {
                let items = notation::classes(text, inventory)?;
                let is_class = |item: &Set| {
                    item.iter().any(|&own| Some(inventory.plain(own)) != item.first().copied())
                };
                if items.len() > 1 && items.iter().any(is_class) {
                    let cause = "`heavy` lists the segments that make a rhyme heavy, and this looks like a sequence";
                    return Err(
                        text.error(cause, "for VV and VC, write heavy = [\"[+long]\", \"C\"]")
                    );
                }
                heavy.extend(items.into_iter().flatten());
            }
        } else if is_abstract {
            heavy.extend(inventory.find("H").unwrap_or_default());
        } else {
            heavy.extend(
                ["long", "fronting", "backing"]
                    .into_iter()
                    .filter_map(|own| inventory.having(own))
                    .flatten(),
            );
            heavy.extend(&inventory.all() - &nuclei);
        }
        let has_plain_stress_mark = !inventory.spells_with('\'');
        Ok(Some(Prosody {
            level,
            nuclei,
            heavy,
            is_abstract,
            may_lack_feet: self.is_serial,
            has_plain_stress_mark,
        }))
    }
}

impl Patterns {
    /// Adds the edits and the bans of `[gen]`, and returns its limit on insertions in one place.
    pub(super) fn permit(
        &mut self,
        generator: &Generator<'_>,
        inventory: &Inventory,
    ) -> Result<u32> {
        generator.infixes.iter().try_for_each(|&infix| inventory.need_morphemes(infix))?;
        if let Some(never) = generator.never {
            self.add(NEVER, never.key, &never.texts()?, inventory)?;
        }
        let Some(edits) = generator.edits else { return Ok(0) };
        let mut lines = Vec::new();
        for text in edits.texts()? {
            let (rule, mut changes) = (notation::edit(text, inventory)?, Changes::default());
            let edits = patterns::edits(&rule, text, inventory, Some(&mut changes))?;
            if generator.is_serial {
                // A step changes one feature, so there is nothing to combine.
                changes.single.clear();
            }
            lines.push(Line { text, changes, applies: !edits.is_empty() });
            let mut of_two = edits
                .iter()
                .filter(|edit| edit.double.as_ref().is_some_and(|own| own.0.has_two_results()));
            if of_two.any(|edit| edit.to.last() > Some(&Double::MOST_BROKEN)) {
                let cause = format!(
                    "the first of two results must be among the first {} segments",
                    Double::MOST_BROKEN
                );
                return Err(text.error(cause, "list it earlier in `segments`"));
            }
            self.permitted.extend(edits.into_iter().map(|edit| (0, edit)));
            self.check_size(text)?;
        }
        let combined = changes::combine(&mut lines, inventory, &mut self.notes)?;
        self.permitted.extend(combined.into_iter().map(|edit| (0, edit)));
        self.check_size(edits.key)?;
        let inserts = self.permitted.iter().any(|(_, edit)| edit.from.contains(&0));
        Ok(if inserts { generator.most_insertions } else { 0 })
    }
}
