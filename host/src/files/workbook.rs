//! Excel's workbooks.

use super::header::Header;
use super::{Grid, limits};
use crate::{Error, Result};
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use std::io::{self, Cursor, Read};
use zip::ZipArchive;

/// Whether this is a zip archive, as xlsx and ods are, or an old xls file.
pub(super) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// The first visible sheet that has a header, or else the first that has anything.
pub(super) fn read(bytes: &[u8]) -> Result<Grid> {
    limits::check(unpacked_bytes(bytes), limits::UNPACKED, "bytes in the unzipped workbook")?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut first = None;
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible != SheetVisible::Visible || sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let grid = read_sheet(&mut workbook, &sheet.name)?;
        if Header::is_in(&grid) {
            return Ok(grid);
        }
        first = first.or(Some(grid).filter(|grid| grid.rows().len() > 0));
    }
    Ok(first.unwrap_or_default())
}

/// Counts, up to just past the limit, without keeping anything: opening a workbook keeps all its
/// strings. Damage is left for the opening to report.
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

/// Goes cell by cell, since one stray cell far away would make the whole range enormous.
fn read_sheet(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Grid> {
    let mut grid = Grid::default();
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (row, index) = cell.get_position();
        let (line, index) = (row as usize + 1, index as usize);
        let text = match cell.get_value() {
            DataRef::Empty => continue,
            DataRef::SharedString(text) => (*text).to_owned(),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                text.clone()
            }
            DataRef::Int(number) => number.to_string(),
            DataRef::Float(number) => super::number::unambiguous(*number),
            DataRef::Bool(truth) => u8::from(*truth).to_string(),
            // Never its serial number, which would pass for a mark.
            DataRef::DateTime(date) => {
                let (year, month, day, ..) = date.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02}")
            }
            DataRef::Error(error) => {
                let mend =
                    "mend the formula, or type an apostrophe before text that starts with = or -";
                return Err(
                    Error::input(format!("the cell shows {error}"), mend).at(line, index + 1)
                );
            }
        };
        grid.push(line, index, &text)?;
    }
    Ok(grid)
}

fn unreadable(error: XlsxError) -> Error {
    Error::input(
        format!("this is not an xlsx workbook, or it is damaged or locked ({error})"),
        "save the sheet as xlsx or as CSV",
    )
}
