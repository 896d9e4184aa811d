//! Results as CSV in long format, for R or a spreadsheet.

use crate::tableaux::{Comparative, Forms, Standing, Tableaux};
use rankle_data::sheet::{Losses, Sheet};
use rankle_data::text::marked_for_excel;
use std::fmt::Display;

/// One cell.
pub(crate) enum Field {
    /// A user's text. It is escaped so that a spreadsheet never runs it as a formula.
    Text(String),
    Number(String),
    Blank,
}

pub(crate) fn text(text: impl Into<String>) -> Field {
    Field::Text(text.into())
}

pub(crate) fn number(number: impl Display) -> Field {
    Field::Number(number.to_string())
}

/// A number, or a blank.
pub(crate) fn optional(value: Option<impl Display>) -> Field {
    value.map_or(Field::Blank, number)
}

/// The text of a CSV file with these headings and rows.
pub(crate) fn table<'a>(
    headings: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = Vec<Field>>,
) -> String {
    let mut lost = Losses::default();
    let mut sheet = Sheet::new(b',', &mut lost);
    for row in [headings.into_iter().map(text).collect()].into_iter().chain(rows) {
        row.into_iter().for_each(|field| match field {
            Field::Text(text) => sheet.label(Some(text)),
            Field::Number(number) => sheet.cell(&number),
            Field::Blank => sheet.cell(""),
        });
        sheet.end_row();
    }
    marked_for_excel(sheet.text)
}

/// A row for each candidate that is shown: its marks, what was observed, and what is predicted.
pub(crate) fn predictions(tableaux: &Tableaux) -> String {
    let described = Vec::from_iter(tableaux.described());
    let first = described.first().map(|tableau| (&tableau.headings[..], &tableau.rows[0]));
    let has_overt = described.iter().flat_map(|it| &it.rows).any(|row| row.overt.is_some());
    let has_harmony = first.is_some_and(|(_, row)| row.harmony.is_some());
    let mut headings = vec!["input", "output"];
    headings.extend(has_overt.then_some("overt"));
    headings.extend(["frequency", "observed"]);
    headings.extend(tableaux.grammar().iter().flat_map(|_| ["predicted", "wins"]));
    headings.extend(has_harmony.then_some("harmony"));
    headings.extend(first.iter().flat_map(|(all, _)| all.iter().map(|heading| heading.name)));
    // `row.frequency` repeats an overt form's frequency on each parse. These totals count it once.
    let totals = tableaux.dataset.frequencies();
    let rows = described.iter().zip(tableaux.shown()).flat_map(|(tableau, index)| {
        let total: f64 = totals[index].iter().sum();
        tableau.rows.iter().map(move |row| {
            let mut fields = vec![text(tableau.input), text(row.output)];
            fields.extend(has_overt.then(|| text(row.overt.unwrap_or(row.output))));
            fields.push(number(row.frequency));
            fields.push(optional((total > 0.0).then(|| row.frequency / total)));
            if let Some(probability) = row.probability {
                fields.extend([
                    number(probability),
                    number(u8::from(row.standing == Standing::Wins)),
                ]);
            }
            fields.extend(row.harmony.map(number));
            fields.extend(row.cells.iter().map(|cell| number(cell.marks)));
            fields
        })
    });
    table(headings, rows)
}

/// A comparative tableau, in a form that rankle can read back.
pub(crate) fn comparative(comparative: &Comparative) -> String {
    let has_pairs = comparative.rows.iter().all(|row| row.pair.is_some());
    let labels = if has_pairs { &["input", "winner", "loser"][..] } else { &["row"] };
    let rows = (1..).zip(&comparative.rows).map(|(place, row)| {
        let labels = match &row.pair {
            Some(Forms { input, winner, loser }) => [input, winner, loser].map(text).into(),
            None => vec![number(place)],
        };
        labels.into_iter().chain(row.preferences.iter().copied().map(text)).collect()
    });
    table(labels.iter().copied().chain(comparative.constraints.iter().map(String::as_str)), rows)
}
