//! A word's candidates under rules, with their labels.

use super::Compiled;
use crate::dataset::paths::{self, LeftOut, Path};
use crate::dataset::{Candidate, Labelled, LatticeBuf};
use crate::{Error, Result};
use foldhash::HashMap;
use rankle::generate::{Edits, Generator, Half, Rules};
use rankle::structure::lattice::Lattice;

/// The tableau of one input.
#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    /// The listed candidates, with their marks.
    pub tableau: Labelled,
    /// A summary of the omitted candidates, or `None` if all are listed.
    pub left_out: Option<LeftOut>,
}

/// Builds the lattice of `generator`, and lets `label` name at most `most` of its paths.
pub(super) fn generate(
    input: &str,
    generator: &impl Generator,
    most: usize,
    label: &dyn Fn(&Lattice<'_>, &[Path]) -> Vec<Candidate>,
) -> Result<Generated> {
    let listed = LatticeBuf::generate(generator).and_then(|lattice| {
        let lattice = lattice.view();
        let (paths, left_out) = paths::choose(&lattice, most)?;
        let marks: Vec<f32> = paths.iter().flat_map(|path| paths::marks(&lattice, path)).collect();
        let tableau = Labelled::new(input.into(), label(&lattice, &paths), &marks)?;
        Ok(Generated { tableau, left_out })
    });
    listed.map_err(|error| about(input, error))
}

/// Prefixes `word` to the cause of `error`.
pub(super) fn about(word: &str, error: Error) -> Error {
    Error { cause: format!("`{word}`: {}", error.cause), ..error }
}

impl Compiled {
    /// The tableau of a word, with at most `most` candidates.
    pub fn tableau(&self, word: &str, most: usize) -> Result<Generated> {
        let (rules, segments) = (self.rules(), self.word(word)?);
        generate(word, &Edits::new(&rules, &segments), most, &|lattice, paths| {
            self.label(lattice, paths)
        })
    }

    /// Segments as text. No segments at all are `∅`.
    pub fn spell(&self, segments: &[u16]) -> String {
        spell(&self.rules(), segments)
    }

    /// Labels each path with its pronunciation. Paths that share a pronunciation are labelled with their
    /// edits, and get the pronunciation as their overt form.
    pub(super) fn label(&self, lattice: &Lattice<'_>, paths: &[Path]) -> Vec<Candidate> {
        let rules = self.rules();
        let edits = |path| lattice.labels(path).map(Edits::segments);
        let sound = |path| {
            edits(path).map(|[_, output]| output).filter(|&output| output != 0).collect::<Vec<_>>()
        };
        let heard: Vec<String> = paths.iter().map(|path| spell(&rules, &sound(path))).collect();
        let mut sharing = HashMap::<&str, usize>::default();
        heard.iter().for_each(|form| *sharing.entry(form).or_default() += 1);
        let candidate = |(path, form): (&Path, &String)| match sharing[form.as_str()] {
            1 => Candidate { output: form.clone(), overt: None },
            _ => {
                Candidate { output: shown(&rules, lattice.labels(path)), overt: Some(form.clone()) }
            }
        };
        paths.iter().zip(&heard).map(candidate).collect()
    }
}

/// A candidate with its edits: `[ə]` inserted, `<t>` deleted, `(d>t)` replaced, `(sk>ks)` double.
fn shown(rules: &Rules<'_>, labels: impl Iterator<Item = u32>) -> String {
    let (mut text, mut sides) = (String::new(), [Vec::new(), Vec::new()]);
    for label in labels.filter(|&label| label != 0) {
        for (side, segment) in sides.iter_mut().zip(Edits::segments(label)) {
            side.extend((segment != 0).then_some(segment));
        }
        if Half::of(label).is_none_or(|half| half.is_second) {
            let [input, output] = sides.each_ref().map(|side| spell(rules, side));
            text += &match std::mem::take(&mut sides) {
                [none, _] if none.is_empty() => format!("[{output}]"),
                [_, none] if none.is_empty() => format!("<{input}>"),
                [kept, same] if kept == same => input,
                _ => format!("({input}>{output})"),
            };
        }
    }
    text
}

fn spell(rules: &Rules<'_>, segments: &[u16]) -> String {
    let text = crate::pack::written(|writer| rules.write(segments, writer));
    if text.is_empty() { "∅".into() } else { String::from_utf8_lossy(&text).into_owned() }
}
