//! Which tables of a file to read: its text, or some sheets of a workbook.

use super::{Grid, Reading, decode_as, limits, quoted, separated, workbook};
use crate::{Error, Note, Result};

/// A table, and its sheet's name if the file has others.
pub(super) type Named = (Grid, Option<String>);

/// The sheets that `reading` names, or else the only one that satisfies `is_wanted`, preferring visible
/// sheets. A text file is one table. The result is never empty.
pub(super) fn choose(
    bytes: &[u8],
    reading: &Reading,
    is_wanted: &dyn Fn(&Grid) -> bool,
    notes: &mut Vec<Note>,
) -> Result<Vec<Named>> {
    limits::check(bytes.len(), limits::BYTES, "bytes")?;
    let empty = || Error::input("the file is empty", "check that it was saved");
    if !workbook::recognises(bytes) {
        let (text, note) = decode_as(bytes, reading.encoding.as_deref())?;
        notes.extend(note);
        let grid = separated::read(&text)?;
        return if grid.rows().len() > 0 { Ok(vec![(grid, None)]) } else { Err(empty()) };
    }
    let mut sheets = workbook::read(bytes)?;
    sheets.retain(|sheet| sheet.grid.rows().len() > 0);
    let names: Vec<String> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    let (hidden, visible): (Vec<usize>, Vec<usize>) = (0..sheets.len())
        .filter(|&at| is_wanted(&sheets[at].grid))
        .partition(|&at| sheets[at].is_hidden);
    let find = |name: &String| {
        names
            .iter()
            .position(|known| known.trim().to_lowercase() == name.trim().to_lowercase())
            .ok_or_else(|| {
                Error::input(
                    format!("no sheet with cells is called {}", quoted(name)),
                    format!("choose from {}", list(&names)),
                )
            })
    };
    let mut chosen = reading.sheets.iter().map(find).collect::<Result<Vec<_>>>()?;
    if chosen.is_empty() {
        let likely = if visible.is_empty() { &hidden } else { &visible };
        if likely.len() > 1 {
            return Err(which(
                "sheet",
                &Vec::from_iter(likely.iter().map(|&at| names[at].clone())),
            ));
        }
        chosen.push(likely.first().copied().unwrap_or(0));
    }
    let mut tables = Vec::new();
    for (index, sheet) in sheets.into_iter().enumerate() {
        let name = quoted(&sheet.name);
        if chosen.contains(&index) {
            let text = format!(
                "the sheet {name} hides rows or columns, which are read like the others; <option:ignore-row> and <option:column> leave them out"
            );
            notes.extend(sheet.has_hidden_cells.then(|| Note::doubt(text)));
            tables.push((sheet.grid, (names.len() > 1).then_some(name)));
        } else if hidden.contains(&index) && reading.sheets.is_empty() {
            notes.push(Note::remark(format!(
                "the hidden sheet {name} is left out; <option:sheet> reads it"
            )));
        }
    }
    if tables.is_empty() { Err(empty()) } else { Ok(tables) }
}

/// The error for a file with several sheets or Praat objects, any of which could be meant.
pub(super) fn which(part: &str, names: &[String]) -> Error {
    Error::input(
        format!("more than one {part} could be meant: {}", list(names)),
        "choose with <option:sheet=NAME>, or keep only one if this is not the command's main file",
    )
}

fn list(names: &[String]) -> String {
    names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ")
}

/// Prefixes the name of the sheet to an error.
pub(super) fn placed(mut error: Error, sheet: Option<&String>) -> Error {
    error.cause =
        sheet.map_or(String::new(), |name| format!("in the sheet {name}, ")) + &error.cause;
    error
}
