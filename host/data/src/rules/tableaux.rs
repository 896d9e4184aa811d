//! A word's candidates under rules, with their labels.

use super::prosody::Detail;
use super::{Compiled, Form};
use crate::dataset::paths::{self, LeftOut, Path};
use crate::dataset::{Candidate, Labelled, LatticeBuf};
use crate::{Error, Result};
use foldhash::HashMap;
use rankle::generate::{Edits, Half, Rules};
use rankle::structure::lattice::Lattice;

/// The tableau of one input.
#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    /// The listed candidates, with their marks.
    pub tableau: Labelled,
    /// A summary of the omitted candidates, or `None` if all are listed.
    pub left_out: Option<LeftOut>,
}

/// The tableau of the candidates `paths`, which have these `labels`.
pub(super) fn listed(
    input: &str,
    lattice: &Lattice<'_>,
    paths: &[Path],
    labels: Vec<Candidate>,
) -> Result<Labelled> {
    let marks: Vec<f32> = paths.iter().flat_map(|path| paths::marks(lattice, path)).collect();
    Labelled::new(input.into(), labels, &marks)
}

/// The error for a word whose lattice has no path.
pub(super) fn no_candidate() -> Error {
    Error::input(
        "GEN makes no candidate of it",
        "permit more edits, or ban less with `never`; a syllable needs a vowel",
    )
}

/// Prefixes `word` to the cause of `error`.
pub(super) fn about(word: &str, error: Error) -> Error {
    Error { cause: format!("`{word}`: {}", error.cause), ..error }
}

impl Compiled {
    /// The tableau of a word, with at most `most` candidates. Under serial rules it is that of the first step.
    pub fn tableau(&self, word: &str, most: usize) -> Result<Generated> {
        let segments = self.input(word)?;
        let generate = || {
            let lattice = match self.is_serial() {
                true => self.step_lattice(&Form::bare(&segments))?,
                false => self.lattice(&segments)?,
            };
            let lattice = &lattice.view();
            let (paths, left_out) = paths::choose(lattice, most)?;
            if left_out.is_some() && !self.extensions.directional.is_empty() {
                let count = self.extensions.all_directed(lattice)?.len();
                let cause =
                    format!("with a `direction`, all its {count} candidates must be listed");
                return Err(Error::input(cause, "raise <option:most>"));
            }
            let tableau =
                listed(word, lattice, &paths, self.label(lattice, &paths, Detail::OVERT))?;
            Ok(Generated {
                tableau: tableau.with_loci(self.extensions.loci(&segments, lattice, &paths))?,
                left_out,
            })
        };
        generate().map_err(|error| about(word, error))
    }

    /// All the candidates of `word`: the core's lattice for each place of its infixes, with the marks of alignment.
    pub(super) fn lattice(&self, word: &[u16]) -> Result<LatticeBuf> {
        let (rules, mut lattices) = (self.rules(), Vec::new());
        for word in self.extensions.morphemes.placements(word, &self.extensions.infixes)? {
            if let Some(lattice) = LatticeBuf::generate(&Edits::new(&rules, &word))? {
                lattices.extend(self.extensions.aligned(lattice, &word)?);
            }
        }
        LatticeBuf::union(lattices).ok_or_else(no_candidate)
    }

    /// Labels each path with its output, and with what is heard of it if `detail` shows less. Paths that share an
    /// output are told apart by their edits.
    pub(super) fn label(
        &self,
        lattice: &Lattice<'_>,
        paths: &[Path],
        detail: Detail,
    ) -> Vec<Candidate> {
        let (rules, has_prosody) = (self.rules(), self.extensions.prosody.is_some());
        let forms = Vec::from_iter(paths.iter().map(|path| Form::of(lattice.labels(path))));
        let mut sharing = HashMap::<&Form, usize>::default();
        forms.iter().for_each(|form| *sharing.entry(form).or_default() += 1);
        let candidate = |(path, form): (&Path, &Form)| {
            let whole = form.written(&rules, Detail::WHOLE);
            let heard = if has_prosody { form.written(&rules, detail) } else { whole.clone() };
            let output = match sharing[form] {
                1 => whole,
                _ if has_prosody && !lattice.labels(path).any(Edits::is_edit) => whole,
                _ if has_prosody => format!("{whole} from {}", shown(&rules, lattice.labels(path))),
                _ => shown(&rules, lattice.labels(path)),
            };
            Candidate {
                overt: Some(heard).filter(|heard| *heard != output || sharing[form] > 1),
                output,
            }
        };
        paths.iter().zip(&forms).map(candidate).collect()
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
            let [input, output] =
                sides.each_ref().map(|side| Form::bare(side).written(rules, Detail::WHOLE));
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
