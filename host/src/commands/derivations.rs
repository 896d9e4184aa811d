//! Serial derivations with the file's names, as `eval` and `rank` report them.

use crate::screen::{Screen, Table};
use rankle_data::Note;
use rankle_data::message::counted;
use rankle_learn::analysis::derivation::Derivation;
use serde::Serialize;

/// What becomes of one word.
#[derive(Clone, Debug, Serialize)]
pub struct Derived {
    /// The word.
    pub input: String,
    /// The forms on which it converges: several, if winners tie.
    pub outputs: Vec<String>,
    /// For each output, one sequence of forms from the input to it.
    pub paths: Vec<Vec<String>>,
    /// The heard forms that are not among the outputs.
    pub missed: Vec<String>,
}

impl Derived {
    pub(super) fn new(derivation: &Derivation<'_>) -> Self {
        let owned = |forms: Vec<&str>| Vec::from_iter(forms.into_iter().map(String::from));
        let [missed, _] = derivation.mismatches().map(owned);
        let paths = derivation.paths().into_iter().map(owned).collect();
        Self {
            input: derivation.word.text.clone(),
            outputs: owned(derivation.outputs()),
            paths,
            missed,
        }
    }
}

/// A warning if ties let some derivation come back to an earlier form.
pub(super) fn cycles<'a, 's: 'a>(
    derivations: impl Iterator<Item = &'a Derivation<'s>>,
) -> Option<Note> {
    let mut cyclic = derivations.filter(|own| own.has_cycle());
    let word = &cyclic.next()?.word.text;
    let count = counted(1 + cyclic.count(), "derivation", "derivations");
    Some(Note::doubt(format!(
        "{count} can go round without end, since an edit ties with the one that undoes it; the first is that of \
         {word}, and its outputs are the forms where it can stop"
    )))
}

/// Draws each word's path to each of its outputs.
pub(super) fn draw(screen: &mut Screen<'_>, derivations: &[Derived]) {
    let has_misses = derivations.iter().any(|own| !own.missed.is_empty());
    let mut table = Table::headed(
        &["input", "derivation", "heard, but not derived"][..2 + usize::from(has_misses)],
        &[],
    );
    for Derived { input, paths, missed, .. } in derivations {
        let (mut input, mut missed) = (input.as_str(), missed.join(", "));
        for path in paths {
            let row = [std::mem::take(&mut input), &path.join(" → "), &std::mem::take(&mut missed)];
            table.add(&row[..2 + usize::from(has_misses)], &[]);
        }
    }
    if !derivations.is_empty() {
        screen.section("The derivations", &table);
    }
}
