//! `generate`: the tableaux of words, by the syllable theory or by a user's rules.

use super::convert::{self, convert};
use crate::door::Reader;
use crate::door::{self, Client, Outcome, Reply};
use crate::screen::Screen;
use crate::tableaux::Tableaux;
use crate::writers;
use rankle_data::choice::NameOf;
use rankle_data::files::Format;
use rankle_data::message::counted;
use rankle_data::message::spell;
use rankle_data::rules;
use rankle_data::rules::{Compiled, LeftOut, syllables};
use rankle_data::{Input, OutputPath};
use rankle_data::{Note, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;

/// The default limit on the number of candidates in a tableau.
pub const MOST: usize = 1000;

/// What makes the candidates: by default, the basic syllable theory.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Options {
    /// Take the segments, edits and constraints from this TOML file.
    pub rules: Option<Input>,
    /// The letters that are vowels [default: those of the IPA]
    #[schemars(extend("value" = "A,E,...", "conflicts" = "rules"))]
    pub vowels: Vec<String>,
    /// Add what is heard of each parse: its syllables, but not what was inserted or left out.
    #[schemars(extend("conflicts" = "rules"))]
    pub overt: bool,
    /// The most candidates in a tableau [default: 1000]
    #[schemars(range(min = 1, max = 100_000))]
    pub most: Option<usize>,
}

/// The tableaux of some words.
#[derive(Clone, Debug, Serialize)]
pub struct Generation {
    /// A tableau for each word.
    #[serde(flatten)]
    pub tableaux: Tableaux,
    /// Messages that say which candidates were omitted because of a limit.
    pub left_out: Vec<String>,
    /// The messages of `left_out` as notes, and any other warnings.
    pub notes: Vec<Note>,
    /// The tableaux as a file, if that is to be printed.
    #[serde(skip)]
    text: Option<String>,
}

/// Makes a tableau of each word.
pub fn generate(words: &[String], options: &Options) -> Result<Generation> {
    let (rules, most) =
        (options.rules.as_ref().map(rules::read).transpose()?, options.most.unwrap_or(MOST));
    let mut dataset = rules.as_ref().map_or_else(syllables::dataset, Compiled::dataset);
    let mut notes = Vec::from_iter(rules.as_ref().and_then(beyond_the_limits));
    for word in words {
        let mut generated = match &rules {
            Some(rules) => rules.tableau(word, most)?,
            None => syllables::tableau(word, &options.vowels, most)?,
        };
        if rules.is_none() && !options.overt {
            generated.tableau.candidates.iter_mut().for_each(|candidate| candidate.overt = None);
        }
        notes.extend(generated.left_out.map(|left_out| too_many(word, most, &left_out)));
        dataset.tableaux.push(generated.tableau);
    }
    let left_out = notes.iter().map(|note| note.text.clone()).collect();
    if rules.as_ref().is_some_and(Compiled::is_serial) {
        notes.push(Note::remark("these are first steps; `eval` with <option:rules> and a table of words follows each derivation"));
    }
    notes.extend(rules.into_iter().flat_map(|rules| rules.notes));
    Ok(Generation { tableaux: Tableaux::new(dataset), left_out, notes, text: None })
}

/// A note on the candidates that the rules' `most-edits` and `most-insertions` exclude.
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

/// All that `generate` takes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Request {
    /// Strings of C and V, or real words.
    #[schemars(extend("positional" = true, "needed" = true, "value" = "INPUT"))]
    inputs: Vec<String>,
    #[serde(flatten)]
    options: Options,
    /// The file to write [default: standard output, drawn on a terminal and otherwise as TSV]
    #[schemars(extend("value" = "OUT"))]
    output: Option<OutputPath>,
    /// The format to write [default: by the extension of OUT]
    #[schemars(extend("value" = "FORMAT"))]
    to: Option<NameOf<Format>>,
}

impl door::Request for Request {
    fn run(self, client: &Client<'_>) -> Result<Reply> {
        client.watcher.begin("generating");
        let (mut result, mut files) = (generate(&self.inputs, &self.options)?, Vec::new());
        result.left_out.iter_mut().for_each(|text| *text = spell(text, client.spelling));
        let target = convert::Options { output: self.output, to: self.to.map(|name| name.0) };
        if client.reader == Reader::Pipe || target.output.is_some() || target.to.is_some() {
            let converted = convert(&result.tableaux.dataset, &target)?;
            result.notes.extend(converted.notes);
            result.text = converted.text;
            files.extend(converted.file);
        }
        Ok(client.reply(result, Vec::new(), files))
    }
}

impl Outcome for Generation {
    fn change_notes(&mut self, change: &mut dyn FnMut(&mut Vec<Note>)) {
        change(&mut self.notes);
    }

    fn draw(&self, screen: &mut Screen<'_>) {
        match (&self.text, screen.files.first()) {
            (Some(text), _) => screen.verbatim(text),
            (None, None) => crate::screen::tableaux::draw(screen, &self.tableaux),
            (None, Some(file)) => {
                let all = &self.tableaux.dataset.tableaux;
                let candidates: usize = all.iter().map(|tableau| tableau.candidates.len()).sum();
                let candidates = counted(candidates, "candidate", "candidates");
                let all = counted(all.len(), "tableau", "tableaux");
                screen.say(format!("{}: {all} with {candidates}.", file.path.display()));
            }
        }
    }

    fn as_input(&self, option: &str) -> Option<Result<Vec<u8>>> {
        (option == "file")
            .then(|| Ok(writers::write(&self.tableaux.dataset, Format::Native)?.bytes))
    }
}
