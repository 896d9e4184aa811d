//! `generate`: the tableaux of words, by the syllable theory or by a user's rules.

use crate::message::counted;
use crate::rules::{Compiled, LeftOut, syllables};
use crate::tableaux::Tableaux;
use crate::{Note, Result};
use serde::Serialize;

/// The most candidates in a tableau, unless the user says.
pub const MOST: usize = 1000;

/// What makes the candidates.
#[derive(Clone, Debug)]
pub enum Generator {
    /// The basic syllable theory.
    Syllables {
        /// The letters that are vowels, or none for the IPA's.
        vowels: Vec<String>,
        /// Whether to give what is heard of each parse.
        overt: bool,
    },
    /// The edits and constraints of a rules file.
    Rules(Compiled),
}

/// How to generate.
#[derive(Clone, Debug)]
pub struct Options {
    /// What makes the candidates.
    pub generator: Generator,
    /// The most candidates in a tableau.
    pub most: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { generator: Generator::Syllables { vowels: Vec::new(), overt: false }, most: MOST }
    }
}

/// The tableaux of some words.
#[derive(Clone, Debug, Serialize)]
pub struct Generation {
    /// A tableau for each word.
    #[serde(flatten)]
    pub tableaux: Tableaux,
    /// Which candidates they leave out.
    pub left_out: Vec<String>,
    /// The same, as notes.
    pub notes: Vec<Note>,
}

/// Makes a tableau of each word.
pub fn generate(words: &[String], options: &Options) -> Result<Generation> {
    let (mut dataset, mut notes) = match &options.generator {
        Generator::Syllables { .. } => (syllables::dataset(), Vec::new()),
        Generator::Rules(rules) => (rules.dataset(), Vec::from_iter(beyond_the_limits(rules))),
    };
    for word in words {
        let mut generated = match &options.generator {
            Generator::Syllables { vowels, .. } => syllables::tableau(word, vowels, options.most)?,
            Generator::Rules(rules) => rules.tableau(word, options.most)?,
        };
        if let Generator::Syllables { overt: false, .. } = options.generator {
            generated.tableau.candidates.iter_mut().for_each(|candidate| candidate.overt = None);
        }
        notes.extend(generated.left_out.map(|left_out| too_many(word, options.most, &left_out)));
        dataset.tableaux.push(generated.tableau);
    }
    let left_out = notes.iter().map(|note| note.text.clone()).collect();
    if let Generator::Rules(rules) = &options.generator {
        notes.extend(rules.notes.clone());
    }
    Ok(Generation { tableaux: Tableaux::new(dataset), left_out, notes })
}

/// What the rules' own limits leave out of the unbounded set of candidates.
fn beyond_the_limits(rules: &Compiled) -> Option<Note> {
    let edits =
        rules.most_edits.map(|most| format!("{} (most-edits)", counted(most, "edit", "edits")));
    let insertions = Some(rules.most_insertions)
        .filter(|&most| most > 0 && rules.most_edits.is_none_or(|edits| edits > most))
        .map(|most| {
            format!("{} in one place (most-insertions)", counted(most, "insertion", "insertions"))
        });
    let limits: Vec<String> = edits.into_iter().chain(insertions).collect();
    let text = format!("candidates with more than {} are left out", limits.join(", or more than "));
    (!limits.is_empty()).then(|| Note::remark(text))
}

fn too_many(word: &str, most: usize, LeftOut { candidates, is_bounded }: &LeftOut) -> Note {
    let all = match *candidates < 1e15 {
        true => counted(*candidates as u64, "candidate", "candidates"),
        false => format!("{candidates:.1e} candidates"),
    };
    let rest = match is_bounded {
        true => {
            "each of the rest has at least the marks of one that is kept, so it wins no ranking \
             alone, but MaxEnt would give it a share"
        }
        false => "some of the rest may win under some ranking",
    };
    Note::doubt(format!("`{word}` has {all}, of which <option:most> keeps {most}; {rest}"))
}
