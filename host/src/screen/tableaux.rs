//! Tableaux and strata, as they look in a paper.

use super::{Cell, Screen, Table};
use crate::tableaux::{Comparative, Description, Role, Row, Standing, Tableaux};
use anstyle::{AnsiColor, Style};
use rankle_data::message::number;

/// Draws the tableaux that are shown.
pub(crate) fn draw(screen: &mut Screen, tableaux: &Tableaux) {
    if let Some(comparative) = tableaux.comparative() {
        return screen.table(&comparative_table(comparative));
    }
    for tableau in tableaux.described() {
        tableau.caption.iter().for_each(|caption| screen.heading(caption));
        screen.spaced_table(&table(tableaux, &tableau));
        tableau.footnotes.iter().for_each(|footnote| screen.say(footnote));
    }
}

pub(crate) fn comparative_table(comparative: &Comparative) -> Table {
    let labels = comparative.label_headings();
    let names = comparative.constraints.iter().map(Cell::centred);
    let mut lines = vec![' '; labels.len()];
    lines.extend(constraint_lines(comparative.are_tied.iter().copied()));
    let mut table = Table::new(labels.iter().map(Cell::from).chain(names)).ruled(lines);
    for (index, row) in comparative.rows.iter().enumerate() {
        let cells = row.preferences.iter().map(|&preference| {
            Cell::centred(preference.to_string()).styled(match preference {
                'W' => AnsiColor::Green.on_default(),
                'L' => AnsiColor::Red.on_default(),
                _ => Style::new().dimmed(),
            })
        });
        table.row(comparative.labels(index).into_iter().map(Cell::from).chain(cells));
    }
    table
}

/// The vertical rule left of each constraint: double for the first, dashed within a stratum, else solid.
fn constraint_lines(are_tied: impl Iterator<Item = bool>) -> impl Iterator<Item = char> {
    ['║'].into_iter().chain(are_tied.skip(1).map(|is_tied| if is_tied { '┊' } else { '│' }))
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
    lines.extend(constraint_lines(headings.iter().map(|heading| heading.is_tied)));
    lines.push('║');
    let columns = header.len();
    let mut table = Table::new(header).ruled(lines);
    if tableaux.grammar().is_some() && !tableaux.is_strict_ranking() {
        let values = headings.iter().filter_map(|heading| heading.value);
        let values = values.map(|value| Cell::centred(number(value.into(), 2)));
        table.subheader(vec![Cell::default(); labels].into_iter().chain(values).chain(["".into()]));
    }

    for row in rows {
        let style = match row.standing {
            Standing::Wins => AnsiColor::Green.on_default(),
            Standing::CouldWin => AnsiColor::Yellow.on_default(),
            Standing::Loses if row.is_missed => AnsiColor::Red.on_default(),
            Standing::Loses => Style::new(),
        };
        let sign = row.sign().unwrap_or(' ');
        let mut cells = Vec::with_capacity(columns);
        cells.push(Cell::from(format!("{sign} {}", row.output)).styled(style));
        cells.extend(has_overt.then(|| row.overt.unwrap_or(row.output).into()));
        for cell in &row.cells {
            let style = match cell.role {
                Role::Plain => Style::new(),
                Role::Fatal => AnsiColor::Red.on_default(),
                Role::Shaded => Style::new().dimmed(),
            };
            cells.push(Cell::marks(cell.text.clone(), style));
        }
        cells.extend(totals(row).map(|(_, total)| Cell::right(total)));
        table.row(cells);
    }
    (labels + headings.len()..columns).for_each(|column| table.align_decimals(column));
    table
}

/// A row for each stratum, from the top.
pub(crate) fn strata_table(strata: &[Vec<String>]) -> Table {
    let mut table = Table::new([Cell::right("stratum"), "constraints".into()]);
    for (place, names) in (1..).zip(strata) {
        table.row([Cell::right(format!("{place}")), names.join(", ").into()]);
    }
    table
}
