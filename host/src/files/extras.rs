//! What people add to a spreadsheet of tableaux, and what would pass for a candidate or a constraint:
//! totals, notes, and columns that they computed.

use super::columns::Columns;
use super::header::key;
use super::{Row, quoted};
use crate::Result;
use crate::dataset::Labelled;

const TOTALS: [&str; 4] = ["total", "totals", "sum", "grandtotal"];

/// The headings of a MaxEnt calculation, and of shares.
const COMPUTED: [&str; 14] = [
    "h",
    "harmony",
    "eh",
    "e^h",
    "exp(h)",
    "z",
    "p",
    "prob",
    "predicted",
    "expected",
    "%",
    "percent",
    "percentage",
    "proportion",
];

/// Refuses a last row that sums up its tableau or the file, and a note among the outputs.
pub(super) fn refuse_rows<'a>(
    columns: &Columns<'_>,
    tableaux: impl Iterator<Item = &'a [Row<'a>]> + Clone,
) -> Result<()> {
    let frequency = |row: &Row<'_>| row.cell(columns.frequency).frequency().unwrap_or(0.0);
    let mut in_file = 0.0;
    for (last, others) in tableaux.clone().filter_map(<[_]>::split_last) {
        let (own, in_tableau) = (frequency(last), others.iter().map(frequency).sum::<f64>());
        in_file += in_tableau;
        let output = last.cell(columns.output);
        let adds_up = [in_tableau, in_file].iter().any(|sum| (sum - own).abs() < 1e-3 * own);
        let has_most_marks = || {
            let mark = |row: &Row<'_>, at| row.cell(at).mark().unwrap_or(0.0);
            let has_most =
                |&at: &usize| others.iter().all(|other| mark(other, at) <= mark(last, at));
            columns.constraints.iter().all(has_most)
        };
        let is_named = TOTALS.contains(&key(output.text()).as_str());
        if is_named && adds_up && (!columns.has_marks(*last) || has_most_marks()) {
            let cause = format!("{} may be a candidate or a row of totals", quoted(output.text()));
            return Err(output.error(cause, "delete the row, or move it up if it is a candidate"));
        }
        in_file += own;
    }

    // In syntax the candidates are sentences, and one of them may well have no marks.
    let words = |row: &Row<'_>| row.cell(columns.output).text().split(' ').count();
    let is_bare = |row: &&Row<'_>| row.filled().count() == 1;
    let has_sentences = || tableaux.clone().flatten().any(|row| words(row) > 1 && !is_bare(&row));
    let note = tableaux.clone().flatten().find(|row| words(row) > 2 && is_bare(row));
    if let Some(note) = note.filter(|_| !has_sentences()).map(|row| row.first()) {
        return Err(note.error(
            format!("{} may be a candidate without marks, or a note", quoted(note.text())),
            "move it into a column headed `notes`, or give it a mark of 0 if it is a candidate",
        ));
    }
    Ok(())
}

/// Refuses a column whose heading and numbers both say that it is no constraint.
pub(super) fn refuse_columns(columns: &Columns<'_>, tableaux: &[Labelled]) -> Result<()> {
    let views = tableaux.iter().map(Labelled::view);
    let rows = views.flat_map(|view| (0..view.candidates()).map(move |row| view.row(row)));
    for (constraint, heading) in columns.header.constraints().enumerate() {
        let (name, mut marks) = (key(heading.text()), rows.clone().map(|row| row.get(constraint)));
        let (meaning, mend) = match name.as_str() {
            "subject" if marks.all(|mark| mark > 0.0) => ("the speaker", "speaker"),
            name if TOTALS.contains(&name)
                && rows.clone().all(|row| row.iter().sum::<f32>() == 2.0 * row.get(constraint)) =>
            {
                ("the sum of the marks", "notes")
            }
            name if COMPUTED.contains(&name) && marks.any(|mark| mark.fract() != 0.0) => {
                ("computed from the other columns", "notes")
            }
            _ => continue,
        };
        return Err(heading.error(
            format!("{} may be a constraint, or {meaning}", quoted(heading.text())),
            format!("head the column `{mend}`, or give it another name if it is a constraint"),
        ));
    }
    Ok(())
}
