//! A table of features as a file: a header of features, and then a segment and its values on each row.

use crate::features::{Table, Value, sign};
use crate::files::{Cell, Grid, Row};
use crate::text::{canonical, quoted};
use crate::{Error, Input, Result};
use indexmap::IndexMap;

const MEND: &str = "put the features on the first row, and below it a segment and its +, - or 0 for \
                    each, with tabs between";

impl Table {
    /// Reads a table of features.
    pub fn read(file: &Input) -> Result<Self> {
        let mut table = file.parse(Self::parse)?;
        table.faults.iter_mut().for_each(|(_, error)| error.place.file = Some(file.name().into()));
        Ok(table)
    }

    /// Like [`Table::read`], from bytes. Errors name no file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let grid = Grid::parse(bytes)?;
        let is_values = |row: &Row<'_>| {
            let values = row.filled().filter(|cell| value(cell.text()).is_some());
            values.count() * 2 >= row.filled().count().max(2)
        };
        let first = grid.rows().find(is_values);
        let first =
            first.ok_or_else(|| Error::input("no row has a segment and its values", MEND))?;
        // Skip titles: the header is the first row with at most one cell fewer than the first row of values.
        let header = grid.rows().take_while(|row| row.line() < first.line());
        let header = header.reduce(|best, row| {
            let is_full = best.filled().count() + 1 >= first.filled().count().max(3);
            if is_full { best } else { row }
        });
        let header =
            header.ok_or_else(|| first.first().error("the features have no names", MEND))?;
        let rows = Vec::from_iter(grid.below(header));
        let widest = rows.iter().map(|row| row.width()).max().unwrap_or(0);
        let width = widest.min(2 * Self::MOST_FEATURES);
        let cells = |index: usize| {
            rows.iter().map(move |row| row.cell(index)).filter(|cell| !cell.is_blank())
        };
        let values = |index: usize| cells(index).filter(|it| value(it.text()).is_some()).count();
        let has_names =
            |&index: &usize| 2 * values(index) < rows.len() && !first.cell(index).is_blank();
        let names = header.column("segment phoneme ipa symbol").filter(has_names);
        let names = names
            .or_else(|| (0..width).find(has_names))
            .ok_or_else(|| first.first().error("no column has the segments", MEND))?;
        // R writes no heading over its row names, so its header is shifted left by one cell.
        let shift = usize::from(header.first().index() == names && header.width() + 1 == widest);

        // A column in which under a tenth of the filled cells are values is taken for notes.
        let has_values = |&index: &usize| 10 * values(index) >= cells(index).count().max(1);
        let columns = Vec::from_iter((shift..width).filter(|&at| at != names).filter(has_values));
        let mut table = Self::default();
        for &index in &columns {
            let cell = header.cell(index - shift);
            if cell.is_blank() {
                let stray = cells(index).next().unwrap_or(cell);
                return Err(
                    stray.error("this cell is under no feature", "look for a separator too many")
                );
            }
            table.add_feature(cell.text()).map_err(|error| cell.error(error.cause, error.mend))?;
        }
        // Skip the rows that some programs have for the word boundary.
        let rows = rows.iter().filter(|row| !matches!(row.cell(names).text(), "#" | "<#" | "#>"));
        table.add_rows(rows.copied(), names, &columns)?;
        if table.features.is_empty() || table.segments.is_empty() {
            return Err(header.first().error("the table has no features or no segments", MEND));
        }
        Ok(table)
    }

    /// Adds each row's segment, whose name is in column `names`. In a table for many languages, a bad row
    /// goes into `faults` and is an error only if its segment is used.
    fn add_rows<'a>(
        &mut self,
        rows: impl Iterator<Item = Row<'a>>,
        names: usize,
        columns: &[usize],
    ) -> Result<()> {
        let mut read = IndexMap::<String, Result<Vec<Value>>>::new();
        for row in rows {
            let (cell, values) = (row.cell(names), self.values(row, row.cell(names), columns));
            let known = read.entry(canonical(cell.text()).into()).or_insert(values.clone());
            if known.is_ok() && *known != values {
                let cause = format!("{} is listed twice, with other values", quoted(cell.text()));
                *known = values.and(Err(cell.error(cause, "keep one of them")));
            }
        }
        let is_universal = read.len() > Self::MOST_OF_A_LANGUAGE;
        for (segment, values) in read {
            if let Err(fault) = &values {
                if !is_universal {
                    return Err(fault.clone());
                }
                self.faults.push((segment.clone(), fault.clone()));
            }
            self.rows.push(values.unwrap_or_else(|_| vec![None; columns.len()]));
            self.segments.push(segment);
        }
        Ok(())
    }

    /// The values in the row of the segment `name`.
    fn values(&self, row: Row<'_>, name: Cell<'_>, columns: &[usize]) -> Result<Vec<Value>> {
        name.check()?;
        let segment = || quoted(name.text());
        let is_separator = |c: char| c.is_whitespace() || c.is_control() || c == ',';
        if name.is_blank() || name.text().contains(is_separator) {
            let cause = format!("{} cannot name a segment", segment());
            return Err(name.error(cause, "write one segment, without spaces or commas"));
        }
        let values = self.features.iter().zip(columns).map(|(feature, &index)| {
            let cell = row.cell(index);
            cell.check()?;
            value(cell.text()).ok_or_else(|| {
                let found = if cell.is_blank() { "no value".into() } else { quoted(cell.text()) };
                cell.error(format!("{} has {found} for `{feature}`", segment()), "write +, - or 0")
            })
        });
        values.collect()
    }

    /// Serialises the table as tab-separated text that [`Table::parse`] can read.
    pub fn text(&self) -> String {
        let line = |(segment, row): (&String, &Vec<Value>)| {
            let values: Vec<&str> = row.iter().map(|&value| sign(value)).collect();
            format!("{segment}\t{}\n", values.join("\t"))
        };
        let lines: String = self.segments.iter().zip(&self.rows).map(line).collect();
        format!("\t{}\n{lines}", self.features.join("\t"))
    }
}

/// Parses `+`, `-` or `0`. A contour whose phases differ, such as PHOIBLE's `+,-` for the nasality of `mb`,
/// is 0.
fn value(text: &str) -> Option<Value> {
    let phase = |text: &str| match text {
        "+" => Some(Some(true)),
        "-" | "−" | "–" => Some(Some(false)),
        "0" => Some(None),
        _ => None,
    };
    let mut phases = text.split(',').map(phase);
    let first = phases.next()??;
    phases.try_fold(first, |so_far, next| next.map(|next| so_far.filter(|_| so_far == next)))
}
