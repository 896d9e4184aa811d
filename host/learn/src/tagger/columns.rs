//! Which columns of a file are attributes.
//!
//! A treebank has several layers of annotation side by side. A tagger that learnt one layer from the
//! others would score well on the treebank's own test file, and fail on text that has only words.

use super::LabelColumn;
use super::document::{Sample, distinct, examples};
use super::format::has_value;
use rankle_data::{Error, Note, Result};

/// A file with numbered tokens and at least this many columns is taken for a CoNLL treebank.
const TREEBANK_WIDTH: usize = 8;

/// The word's column in CoNLL-X, CoNLL-U and CoNLL-2009, counting from 0.
const FORM: usize = 1;

/// The columns that are attributes, counting from 0, or `None` for all but the label's. The note
/// tells the user of a choice that was made for them.
pub(super) fn attributes(
    sample: &Sample<'_>,
    label: LabelColumn,
) -> Result<(Option<Vec<usize>>, Option<Note>)> {
    let width = sample.width();
    if sample.is_numbered && width >= TREEBANK_WIDTH {
        if label == LabelColumn::At(FORM) {
            let mend =
                "name the others that are known when you tag, with <option:attribute-columns>";
            return Err(Error::input("column 2 has the words, which leaves no attribute", mend));
        }
        let note = "in this treebank only the word, in column 2, is an attribute; \
                    <option:attribute-columns> adds annotations that will be known when you tag";
        return Ok((Some(vec![FORM]), Some(Note::remark(note))));
    }
    let Some(label @ 1..) = label.index(width) else { return Ok((None, None)) };
    let column = |index| sample.column(LabelColumn::At(index));
    let are_words =
        |fields: &[&str]| !fields.iter().any(|field| field.contains('=') || has_value(field));
    let most_varied = (0..width).map(|index| distinct(&column(index))).max().unwrap_or(0);
    let is_annotation = |&index: &usize| {
        let fields = column(index);
        index != label && are_words(&fields) && (2..most_varied).contains(&distinct(&fields))
    };
    let Some(other) = (0..width).rfind(is_annotation) else { return Ok((None, None)) };
    let named = format!("column {} ({})", other + 1, examples(&column(other)));
    if other < label {
        let note = format!(
            "{named} is an attribute, so text to be tagged must have it too; \
             <option:attribute-columns> chooses others"
        );
        return Ok((None, Some(Note::remark(note))));
    }
    // By CoNLL's convention, each layer of annotation builds on those to its left.
    let list = |end| {
        let others = (0..end).filter(|&index| index != label).map(|index| (index + 1).to_string());
        others.collect::<Vec<_>>().join(",")
    };
    Err(Error::input(
        format!("{named} may be another kind of label, which new text would lack"),
        format!(
            "say which columns are known when you tag: <option:attribute-columns={}>, or \
             <option:attribute-columns={}> if all are",
            list(label),
            list(width)
        ),
    ))
}
