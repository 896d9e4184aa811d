//! Rules files, and the tableaux that rules or the syllable theory make of words.
//!
//! [`read`] compiles a file to the bytes that a device reads. `docs/rules.md` describes the file, and
//! `docs/formats.md` the bytes.
//!
#![doc = include_str!("details.md")]

mod alignment;
mod automaton;
mod changes;
mod compile;
mod direction;
mod form;
mod index;
mod inventory;
pub mod matcher;
mod morphemes;
mod notation;
mod patterns;
mod prosody;
pub mod serial;
mod source;
mod spellings;
mod stored;
pub mod syllables;
mod symbols;
mod tableaux;
mod tokens;
mod words;

pub use crate::dataset::paths::LeftOut;
pub use compile::parse;
pub use form::Form;
pub use tableaux::Generated;

use crate::dataset::Constraint;
use crate::{Dataset, Error, Input, Note, Result, ipa, text};
use rankle::generate::{MOST_SEGMENTS, Rules, Word};
use std::path::Path;

/// A rules file, compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    /// The names of the constraints, in file order.
    pub constraints: Vec<String>,
    /// For each constraint, whether it is a faithfulness constraint.
    pub faithful: Vec<bool>,
    /// The maximum number of edits per word, if there is a limit.
    pub most_edits: Option<u32>,
    /// The maximum number of consecutive insertions, or 0 if no edit inserts.
    pub most_insertions: u32,
    /// Remarks and warnings from compiling, to show to the user.
    pub notes: Vec<Note>,
    /// Each markedness sequence with the index of its constraint, if the rules are purely phonotactic:
    /// without `[gen]` or morphemes.
    pub markedness: Option<Vec<(usize, matcher::Sequence)>>,
    /// The compiled rules, as the core reads them.
    pub bytes: Vec<u8>,
    /// What the host needs beside `bytes`.
    pub extensions: Extensions,
}

/// The parts of rules that the host applies to the core's lattice of a word, or needs to write its candidates.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extensions {
    prosody: Option<prosody::Prosody>,
    /// Whether GEN builds only prosody, so that a heard form shows its input.
    keeps_segments: bool,
    morphemes: morphemes::Morphemes,
    /// The patterns of gradient alignment, each with the index of its constraint.
    alignments: Vec<(usize, alignment::Alignment)>,
    directional: Vec<direction::Directional>,
    /// The segments of each affix that may stand anywhere in its word.
    infixes: Vec<Vec<u16>>,
    is_serial: bool,
}

/// Reads and compiles a rules file.
pub fn read(file: &Input) -> Result<Compiled> {
    let bytes = file.bytes()?;
    let (text, guess) =
        text::decode_as(&bytes, None).map_err(|error| error.in_file(file.name()))?;
    let doubt = "the rules are not Unicode, so their letters were guessed; save them as UTF-8";
    let notes = Vec::from_iter(guess.map(|_| Note::doubt(doubt)));
    let compiled = compile::parse_in(&text, file.path().and_then(Path::parent))
        .map_err(|error| error.in_file(file.name()))?;
    Ok(Compiled { notes: [notes, compiled.notes].concat(), ..compiled })
}

/// `text` as a quoted TOML string.
pub fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn without_tableaux(names: &[impl AsRef<str>], faithful: &[bool]) -> Dataset {
    let constraints = names.iter().zip(faithful).map(|(name, &is_faithful)| Constraint {
        name: name.as_ref().into(),
        abbreviation: None,
        is_faithful: Some(is_faithful),
    });
    Dataset { constraints: constraints.collect(), ..Dataset::default() }
}

impl Compiled {
    /// The constraints, with no tableaux yet.
    pub fn dataset(&self) -> Dataset {
        without_tableaux(&self.constraints, &self.faithful)
    }

    /// Whether a step makes one edit, as in Harmonic Serialism.
    pub fn is_serial(&self) -> bool {
        self.extensions.is_serial
    }

    /// Fails, naming the cause, unless [`Compiled::bytes`] hold all of the rules, so that a device can run them.
    pub fn require_storable(&self) -> Result<()> {
        let Extensions { alignments, directional, infixes, is_serial, .. } = &self.extensions;
        let name = |constraint: usize| text::quoted(&self.constraints[constraint]);
        let mut unfit = Vec::from_iter(is_serial.then(|| "`serial` derivations".to_owned()));
        unfit.extend((!infixes.is_empty()).then(|| "`infixes`".to_owned()));
        let aligned = Vec::from_iter(alignments.iter().map(|&(own, _)| name(own)));
        let directed = Vec::from_iter(directional.iter().map(|own| name(own.constraint)));
        for (what, mut names) in [("gradient alignment", aligned), ("a `direction`", directed)] {
            names.dedup();
            unfit.extend((!names.is_empty()).then(|| format!("{what} (in {})", names.join(", "))));
        }
        let cause = format!(
            "a device runs rules as one automaton, which cannot hold {}",
            unfit.join(", nor ")
        );
        let mend = match is_serial {
            true => "leave out `serial`",
            false => {
                "take that out of the rules, or pack the tableaux that `generate` writes for your words"
            }
        };
        if unfit.is_empty() { Ok(()) } else { Err(Error::input(cause, mend)) }
    }

    /// The compiled rules, as stored in a pack's [`rankle::generate::RULES`] section.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Borrows `bytes` as the core crate's [`Rules`], which generates candidates.
    pub fn rules(&self) -> Rules<'_> {
        Rules::open(&self.bytes).expect("the compiler writes sound rules")
    }

    /// The segments of an input, which has no stress or feet.
    fn input(&self, text: &str) -> Result<Word> {
        let word = self.word(text)?;
        self.extensions.prosody.iter().try_for_each(|prosody| prosody.require_bare(text))?;
        Ok(word)
    }

    /// The segments of a word. An error names the character at which it cannot be read.
    pub fn word(&self, text: &str) -> Result<Word> {
        let rules = self.rules();
        rules.read(text.as_bytes()).map_err(|_| {
            let shown: String = text.chars().take(40).collect();
            let Some(offset) = rules.unknown(text.as_bytes()) else {
                let cause = format!("`{shown}…` has more than {MOST_SEGMENTS} segments");
                return Error::input(cause, "give one word or short phrase at a time");
            };
            let (place, rest) = (text[..offset].chars().count() + 1, &text[offset..]);
            // In a spaced word each piece must be one segment, so blame a piece that parses as several.
            let piece = rest.split_whitespace().next().unwrap_or(rest);
            let (unknown, mend) = match rules.read(piece.as_bytes()) {
                Ok(segments) if segments.len() > 1 && !rest.starts_with(char::is_whitespace) => (
                    text::quoted(piece),
                    "put spaces between all the segments or only where two would run together, \
                     or add it to `segments` in the rules",
                ),
                _ => {
                    let letter = text::canonical(ipa::first_letter(rest));
                    let points = ipa::code_points(&letter);
                    let mend = match rules.has_prosody() {
                        true => "add it to `segments` in the rules; write stress as ˈ or ˌ before its syllable",
                        false => "add it to `segments`, [spellings] or `ignore` in the rules",
                    };
                    (format!("{} ({points})", text::quoted(&letter)), mend)
                }
            };
            let cause = format!("`{shown}` has an unknown segment at character {place}: {unknown}");
            let names = rules.names();
            let names = (1..rules.segments()).filter_map(|segment| names.get(segment));
            let alike = ipa::look_alike_in(piece, names.collect());
            Error::input(cause, alike.as_deref().unwrap_or(mend))
        })
    }
}
