//! A grammar as a small table that a person can edit: its settings, then a row for each constraint.
//!
//! ```text
//! theory      ot
//! noise       2
//! fixed       Onset   Parse
//!
//! constraint  value
//! Onset       104.5
//! Parse       95.5
//! ```

use super::companions::NAME;
use super::headings::{self, key};
use super::names::Names;
use super::{Cell, Grid, Reading, Role, Row, cycle};
use crate::dataset::StoredGrammar;
use crate::sheet::Sheet;
use crate::text::quoted;
use crate::{Dataset, Error, Input, Order, Result};
use rankle::Theory;
use rankle::learn::Choice;

const VALUE: &str = "value weight ranking rankingvalue";
const NUMBER: &str = "write a number such as 2 or 0.5";

/// The text of a grammar over the constraints of `dataset`, strongest first.
pub fn write(grammar: &StoredGrammar, dataset: &Dataset) -> String {
    let names = dataset.names();
    let mut lost = Default::default();
    let mut sheet = Sheet::new(b'\t', &mut lost);
    let mut row = |labels: &[&str], numbers: &[f32]| {
        labels.iter().for_each(|label| sheet.label(Some(label)));
        numbers.iter().for_each(|&number| sheet.number(number));
        sheet.end_row();
    };
    row(&["theory", grammar.theory.name()], &[]);
    if let Some(noise) = grammar.noise {
        row(&["noise"], &[noise]);
    }
    if grammar.leak != 0.0 {
        row(&["leak"], &[grammar.leak]);
    }
    for &[higher, lower] in &grammar.fixed {
        row(&["fixed", names[higher as usize], names[lower as usize]], &[]);
    }
    row(&[], &[]);
    let columns = if grammar.factors.is_empty() { 1 } else { 2 };
    row(&["constraint", "value", "plasticity"][..=columns], &[]);
    let mut order: Vec<(usize, f32)> =
        (0..names.len()).zip(grammar.values.iter().copied()).collect();
    order.order_descending(|one| one.1);
    for (index, value) in order {
        row(
            &[names[index]],
            &[value, grammar.factors.get(index).copied().unwrap_or(1.0)][..columns],
        );
    }
    sheet.text
}

/// Reads a grammar table or a Praat OTGrammar, matching its constraints to those of `dataset` by name.
pub fn read(file: &Input, dataset: &Dataset) -> Result<StoredGrammar> {
    file.parse(|bytes| {
        if !super::praat::recognises(bytes) {
            return from_table(bytes, dataset);
        }
        let praat = super::praat::grammar(bytes, &Reading::default())?;
        let text = write(&praat.stored.clone().unwrap_or_default(), &praat);
        // Drop the error's line and column: they refer to `text`, which the user never sees.
        from_table(text.as_bytes(), dataset).map_err(|error| Error::input(error.cause, error.mend))
    })
}

fn from_table(bytes: &[u8], dataset: &Dataset) -> Result<StoredGrammar> {
    let (grid, names) = (Grid::parse(bytes)?, Names::of(dataset));
    let is_header = |row: &Row<'_>| row.column(NAME).is_some() && row.column(VALUE).is_some();
    let header = grid.rows().find(is_header).ok_or_else(|| {
        Error::input("no header stands above the values", "add a row with `constraint` and `value`")
    })?;
    let mut grammar = settings(grid.rows().take_while(|row| !is_header(row)), &names)?;
    cycle::refuse(&grammar.fixed, &dataset.constraints)?;

    let [name_at, value_at] =
        [NAME, VALUE].map(|headings| header.column(headings).expect("it is the header"));
    let factor_at = header.column("plasticity factor");
    let rows = grid.below(header).filter(|&row| !names.is_note(row));
    let is_unknown = |heading: &Cell<'_>| {
        ![Some(name_at), Some(value_at), factor_at].contains(&Some(heading.index()))
            && !matches!(headings::role(heading.text()), Some((Role::Ignore | Role::Item, _)))
            && rows.clone().any(|row| row.cell(heading.index()).is_number())
    };
    if let Some(heading) = header.filled().find(is_unknown) {
        let cause = format!("the column {} is unknown", quoted(heading.text()));
        return Err(heading.error(cause, "head it `value`, `plasticity` or `notes`"));
    }
    let rows = names.each(rows.map(|row| {
        names.find(row.cell(name_at))?;
        if let Some(stray) = row.filled().find(|cell| header.cell(cell.index()).is_blank()) {
            return Err(stray.error("this cell has no heading", "look for a separator too many"));
        }
        let factor = factor_at.map(|index| row.cell(index)).filter(|cell| !cell.is_blank());
        let factor = factor.map_or(Ok(1.0), |cell| cell.single("a plasticity factor", NUMBER))?;
        Ok((row.cell(name_at), (row.cell(value_at).single("a value", NUMBER)?, factor)))
    }))?;
    for (row, name) in rows.into_iter().zip(dataset.names()) {
        let missing = || {
            Error::input(
                format!("the constraint {} has no value", quoted(name)),
                "add a row for it",
            )
        };
        let (value, factor) = row.ok_or_else(missing)?;
        grammar.values.push(value);
        grammar.factors.push(factor);
    }
    if grammar.factors.iter().all(|&factor| factor == 1.0) {
        grammar.factors.clear();
    }
    Ok(grammar)
}

/// Reads the rows above the header. Unknown rows before `theory` are titles, unless they look like a
/// setting.
fn settings<'a>(rows: impl Iterator<Item = Row<'a>>, names: &Names<'_>) -> Result<StoredGrammar> {
    const SETTINGS: [&str; 4] = ["theory", "noise", "leak", "fixed"];
    let (mut grammar, mut theory) = (StoredGrammar::default(), None);
    let theories = || Theory::NAMES.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
    for row in rows {
        let setting = key(row.first().text());
        let is_title = theory.is_none() && !SETTINGS.iter().any(|known| setting.starts_with(known));
        match (setting.as_str(), &row.filled().skip(1).collect::<Vec<Cell<'_>>>()[..]) {
            ("theory", &[name]) => {
                let unknown = || {
                    name.error(
                        format!("there is no theory {}", quoted(name.text())),
                        format!("write one of {}", theories()),
                    )
                };
                theory = Some(Theory::named(&name.text().to_lowercase()).ok_or_else(unknown)?);
            }
            ("noise", &[noise]) => match noise.single("the noise", NUMBER)? {
                ..0.0 => return Err(noise.error("the noise is negative", "write 0 or more")),
                noise => grammar.noise = Some(noise),
            },
            ("leak", &[leak]) => grammar.leak = leak.single("the leak", NUMBER)?,
            ("fixed", &[higher, lower]) => {
                grammar.fixed.push([names.find(higher)? as u32, names.find(lower)? as u32])
            }
            (_, [value]) if value.is_number() => return Err(unknown_setting(row)),
            _ if is_title || setting.starts_with('#') => {}
            _ => return Err(unknown_setting(row)),
        }
    }
    let missing = || {
        Error::input(
            "the grammar names no theory",
            format!("begin with `theory`, a tab and one of {}", theories()),
        )
    };
    Ok(StoredGrammar { theory: theory.ok_or_else(missing)?, ..grammar })
}

fn unknown_setting(row: Row<'_>) -> Error {
    row.first().error(
        format!("{} is no setting, or has the wrong number of cells", quoted(row.first().text())),
        "write `theory`, `noise` or `leak` and a value, or `fixed` and two constraints, with tabs between",
    )
}
