//! The sheets of a workbook: xlsx, xls or ods.

use super::grid::UNCOMPUTED;
use super::number::unambiguous;
use super::{Grid, limits};
use crate::{Error, Input, Result};
use calamine::{Data, Dimensions, Range, Reader, SheetType, SheetVisible, Sheets};
use foldhash::HashMap;
use quick_xml::events::Event;
use std::io::{self, BufReader, Cursor, Read};
use zip::ZipArchive;

/// A sheet's cells, and whether the sheet or some of its rows or columns are hidden.
pub(super) struct Sheet {
    pub(super) name: String,
    pub(super) grid: Grid,
    pub(super) is_hidden: bool,
    pub(super) has_hidden_cells: bool,
}

/// What `calamine` does not report, read from the workbook's XML. Sheets are identified by name.
#[derive(Default)]
struct Details {
    merged: HashMap<String, Vec<Dimensions>>,
    with_hidden_cells: Vec<String>,
    /// Whether the workbook has `fullCalcOnLoad`: its writer computed no formulas, and may have stored 0
    /// for each.
    is_uncomputed: bool,
}

/// Whether this is a zip archive, as xlsx and ods are, or an old xls file.
pub(super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Sheet>> {
    limits::check(unpacked_bytes(bytes), limits::UNPACKED, "bytes in the unzipped workbook")?;
    // `calamine` panics on some damaged files.
    std::panic::catch_unwind(|| sheets(bytes)).map_err(|_| unreadable(BROKEN))?
}

fn sheets(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let (mut details, mut sheets) = (Details::of(bytes), Vec::new());
    for calamine::Sheet { name, typ, visible } in workbook.sheets_metadata().to_vec() {
        if typ == SheetType::WorkSheet {
            let grid = cells(&mut workbook, &name, details.is_uncomputed)?;
            let merged = match &mut workbook {
                Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(&name).map_err(unreadable)?,
                Sheets::Xls(book) => book.merge_cells_by_sheet_name(&name).map_err(unreadable)?,
                _ => details.merged.remove(&name).unwrap_or_default(),
            };
            let (is_hidden, has_hidden_cells) =
                (visible != SheetVisible::Visible, details.with_hidden_cells.contains(&name));
            sheets.push(Sheet { name, grid: grid.merged(&merged)?, is_hidden, has_hidden_cells });
        }
    }
    Ok(sheets)
}

/// The unzipped size, counted up to just past the limit. This guards against zip bombs, since `calamine`
/// loads all strings on opening. Damage is left for `calamine` to report.
fn unpacked_bytes(bytes: &[u8]) -> usize {
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return 0 };
    let mut room = limits::UNPACKED as u64 + 1;
    for index in 0..archive.len() {
        if let Ok(part) = archive.by_index(index) {
            let mut part = part.take(room);
            let _ = io::copy(&mut part, &mut io::sink());
            room = part.limit();
        }
    }
    limits::UNPACKED + 1 - room as usize
}

fn cells(workbook: &mut Sheets<Cursor<&[u8]>>, name: &str, is_uncomputed: bool) -> Result<Grid> {
    let mut grid = Grid::default();
    let mut push = |(row, index): (u32, u32), value: &Data, is_formula: bool| {
        let text = match value {
            Data::Empty if is_formula => UNCOMPUTED.into(),
            Data::Float(0.0) if is_formula && is_uncomputed => UNCOMPUTED.into(),
            Data::Float(number) => unambiguous(*number),
            Data::Bool(truth) => u8::from(*truth).to_string(),
            // Write a date as text, since its serial number would pass for a mark.
            Data::DateTime(date) => {
                let (year, month, day, ..) = date.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02}")
            }
            other => other.to_string(),
        };
        grid.push(row as usize + 1, index as usize, &text)
    };
    let (values, formulas) = match workbook {
        Sheets::Xls(book) => ranges(book, name),
        Sheets::Xlsb(book) => ranges(book, name),
        Sheets::Ods(book) => ranges(book, name),
        Sheets::Xlsx(book) => {
            // Read cell by cell, since one stray cell far away would make a dense range enormous.
            let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
            while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
                push(cell.pos, &cell.value.into(), cell.formula.is_some())?;
            }
            return Ok(grid);
        }
    }
    .map_err(unreadable)?;
    let (top, left) = values.start().unwrap_or((0, 0));
    let ends = [values.end(), formulas.end()].map(Option::unwrap_or_default);
    let (bottom, right) = (ends[0].0.max(ends[1].0), ends[0].1.max(ends[1].1));
    for place in (top..=bottom).flat_map(|row| (left..=right).map(move |index| (row, index))) {
        let is_formula = formulas.get_value(place).is_some_and(|formula| !formula.is_empty());
        push(place, values.get_value(place).unwrap_or(&Data::Empty), is_formula)?;
    }
    Ok(grid)
}

/// A sheet's values and formulas. Generic over `R`, as going through [`Sheets`] would link unused xlsx code.
fn ranges<'a, R: Reader<Cursor<&'a [u8]>, Error: Into<calamine::Error>>>(
    book: &mut R,
    name: &str,
) -> std::result::Result<(Range<Data>, Range<String>), calamine::Error> {
    let values = book.worksheet_range(name).map_err(Into::into)?;
    Ok((values, book.worksheet_formula(name).unwrap_or_default()))
}

impl Details {
    fn of(bytes: &[u8]) -> Self {
        let mut details = Self::default();
        let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return details };
        let (mut sheet, mut next_row, mut at) = (String::new(), 0_u32, (0, 0_u32));
        elements(&mut archive, "content.xml", &mut |element, get| {
            let count =
                |name| get(name).and_then(|count| count.parse::<u32>().ok()).unwrap_or(1).max(1);
            match element {
                "table" => (sheet, next_row) = (get("name").unwrap_or_default(), 0),
                "table-row" => {
                    (at, next_row) =
                        ((next_row, 0), next_row.saturating_add(count("number-rows-repeated")))
                }
                "table-cell" | "covered-table-cell" => {
                    let end = (
                        at.0.saturating_add(count("number-rows-spanned") - 1),
                        at.1.saturating_add(count("number-columns-spanned") - 1),
                    );
                    if end != at {
                        details
                            .merged
                            .entry(sheet.clone())
                            .or_default()
                            .push(Dimensions::new(at, end));
                    }
                    at.1 = at.1.saturating_add(count("number-columns-repeated"));
                }
                _ => {}
            }
            if get("visibility").is_some_and(|state| state != "visible")
                && details.with_hidden_cells.last() != Some(&sheet)
            {
                details.with_hidden_cells.push(sheet.clone());
            }
        });

        let is_on = |value: Option<String>| matches!(value.as_deref(), Some("1" | "true"));
        let (mut names, mut parts) = (HashMap::default(), Vec::new());
        elements(&mut archive, "xl/workbook.xml", &mut |_, get| {
            details.is_uncomputed |= is_on(get("fullCalcOnLoad"));
            names.extend(get("id").zip(get("name")));
        });
        elements(&mut archive, "xl/_rels/workbook.xml.rels", &mut |_, get| {
            parts.extend(get("Id").and_then(|id| names.remove(&id)).zip(get("Target")));
        });
        for (name, part) in parts {
            let (part, mut has_hidden) = (format!("xl/{}", part.trim_start_matches("/xl/")), false);
            elements(&mut archive, &part, &mut |element, get| {
                has_hidden |= matches!(element, "row" | "col") && is_on(get("hidden"));
            });
            details.with_hidden_cells.extend(has_hidden.then_some(name));
        }
        details
    }
}

/// Looks up an XML element's attribute by its local name.
type Attributes<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Visits the elements of an XML part, if there is one, with their names and attributes.
fn elements(
    archive: &mut ZipArchive<Cursor<&[u8]>>,
    part: &str,
    visit: &mut dyn FnMut(&str, Attributes<'_>),
) {
    let Ok(part) = archive.by_name(part) else { return };
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(part)), Vec::new());
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(element) | Event::Empty(element)) => {
                visit(element.local_name().as_ref(), &|name| {
                    let found = element
                        .attributes()
                        .flatten()
                        .find(|one| one.key.local_name().as_ref() == name)?;
                    Some(quick_xml::escape::unescape(&found.value).ok()?.into_owned())
                })
            }
            Ok(Event::Eof) | Err(_) => return,
            Ok(_) => {}
        }
    }
}

#[cold]
fn unreadable(error: impl std::fmt::Display) -> Error {
    let cause =
        format!("this is no xlsx, xls or ods workbook, or it is damaged or locked ({error})");
    Error::input(
        cause,
        "save the sheet as xlsx or as CSV; from Word, copy the table into a spreadsheet",
    )
}

const BROKEN: &str = "a record is broken";

/// Installs a panic hook that silences the panics of `calamine` on damaged workbooks, and passes an error to
/// `on_damage` instead. With unwinding, the read then returns an ordinary error. A program built with `panic
/// = "abort"` must report the error in `on_damage` and exit.
pub fn hook_workbook_panics(on_damage: fn(Error)) {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            match panic.location().is_some_and(|place| place.file().contains("calamine")) {
                true => on_damage(unreadable(BROKEN).in_file(&Input::last_read())),
                false => report(panic),
            }
        }));
    });
}
