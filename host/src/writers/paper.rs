//! A dataset as tableaux for a paper.

use super::Losses;
use crate::paper::{Document, Output};
use crate::tableaux::{Tableaux, by_typed_grammar};
use rankle::Grammar;
use rankle_data::{Dataset, Result};

/// The tableaux under the dataset's grammar. Without one, ☞ points at what was observed.
pub(super) fn document(dataset: &Dataset, kind: Output, lost: &mut Losses) -> Result<Vec<u8>> {
    let tableaux = match &dataset.stored {
        Some(stored) => {
            let grammar = Grammar::new(stored.theory, &stored.values)?;
            let grammar = grammar.with_noise(stored.noise.unwrap_or(0.0))?;
            let mut dataset = dataset.clone();
            let prediction = by_typed_grammar(&mut dataset, &grammar, None, 1, &|_, _| ())?;
            Tableaux::evaluated(dataset, grammar, true, prediction)?
        }
        None => Tableaux::new(dataset.clone()),
    };
    let document = Document::of(&tableaux);
    super::note_speakers(lost, dataset);
    lost.note(
        tableaux.is_strict_ranking(),
        "the grammar's values are left out, but for the order of the columns",
    );
    lost.note(
        !document.has_counts && dataset.data.iter().any(|datum| datum.frequency != 1.0),
        "the frequencies are left out, since each input has one winner",
    );
    tableaux.doubts().iter().for_each(|doubt| lost.note(true, &doubt.text));
    document.bytes(kind)
}
