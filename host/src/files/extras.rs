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
        if adds_up && TOTALS.contains(&key(output.text()).as_str()) {
            let cause = format!("{} may be a candidate or a row of totals", quoted(output.text()));
            return Err(output.error(cause, "delete the row, or move it up if it is a candidate"));
        }
        in_file += own;
    }

    let mut phrases =
        tableaux.flatten().filter(|row| row.cell(columns.output).text().contains(' '));
    match phrases.clone().all(|row| row.filled().count() == 1).then(|| phrases.next()).flatten() {
        Some(row) => Err(row.first().error(
            format!("{} may be a candidate without marks, or a note", quoted(row.first().text())),
            "move it into a column headed `notes`, or give it a mark of 0 if it is a candidate",
        )),
        None => Ok(()),
    }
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
            name if COMPUTED.contains(&name)
                && (name == "harmony" || marks.any(|mark| mark.fract() != 0.0)) =>
            {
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
