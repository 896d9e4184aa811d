//! Tableaux and strata, as they look in a paper.

pub use rankle_host::tableaux::{Rows, strongest_first};

use super::{Answer, Cell, Table, number};
use anstyle::{AnsiColor, Style};
use rankle_host::tableaux::{Description, Role, Row, Standing, Tableaux};

/// Draws every tableau.
pub fn draw(answer: &mut Answer, tableaux: &Tableaux, rows: Rows) {
    for index in 0..tableaux.dataset.tableaux.len() {
        let tableau = tableaux.describe(index, rows);
        answer.gap();
        answer.table(&table(tableaux, &tableau));
        tableau.footnotes.iter().for_each(|footnote| answer.say(footnote));
    }
}

fn table(
    tableaux: &Tableaux,
    Description { input, headings, rows, .. }: &Description<'_>,
) -> Table {
    let has_overt = rows.iter().any(|row| row.overt.is_some());
    let totals = |row: &Row<'_>| {
        let frequency = (!tableaux.dataset.data.is_empty()).then(|| number(row.frequency, 4));
        [
            row.harmony.map(|harmony| ("harmony", number(harmony, 3))),
            frequency.map(|frequency| ("frequency", frequency)),
            row.probability.map(|probability| ("probability", format!("{probability:.3}"))),
        ]
        .into_iter()
        .flatten()
    };

    let mut header = vec![Cell::from(input).styled(Style::new().bold())];
    header.extend(has_overt.then(|| "overt".into()));
    let (labels, mut lines) = (header.len(), vec![' '; header.len()]);
    header.extend(headings.iter().map(|heading| Cell::centred(heading.short)));
    header.extend(totals(&rows[0]).map(|(name, _)| Cell::right(name)));
    lines.push('║');
    lines.extend(headings.iter().skip(1).map(|heading| if heading.is_tied { '┊' } else { '│' }));
    lines.push('║');
    let mut table = Table::new(header).ruled(lines);
    if tableaux.grammar().is_some() && !tableaux.is_strict_ranking() {
        let values = headings.iter().filter_map(|heading| heading.value);
        let values = values.map(|value| Cell::centred(number(value.into(), 2)));
        table.subheader(vec![Cell::default(); labels].into_iter().chain(values).chain(["".into()]));
    }

    for row in rows {
        let (sign, style) = match row.standing {
            Standing::Wins => ('☞', AnsiColor::Green.on_default()),
            Standing::CouldWin => ('?', AnsiColor::Yellow.on_default()),
            Standing::Loses => (' ', Style::new()),
        };
        let mut cells = vec![Cell::from(format!("{sign} {}", row.output)).styled(style)];
        cells.extend(has_overt.then(|| row.overt.unwrap_or(row.output).into()));
        cells.extend(row.cells.iter().map(|cell| {
            Cell::centred(&cell.text).styled(match cell.role {
                Role::Plain => Style::new(),
                Role::Fatal => AnsiColor::Red.on_default(),
                Role::Shaded => Style::new().dimmed(),
            })
        }));
        table.row(cells.into_iter().chain(totals(row).map(|(_, total)| Cell::right(total))));
    }
    table
}

/// A row for each stratum, from the top.
pub fn strata_table(strata: &[Vec<String>]) -> Table {
    let mut table = Table::new([Cell::right("stratum"), "constraints".into()]);
    for (place, names) in (1..).zip(strata) {
        table.row([Cell::right(format!("{place}")), names.join(", ").into()]);
    }
    table
}
