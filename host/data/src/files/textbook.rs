//! Tableaux as textbooks print them, each under its own header with its input in the corner.
//!
//! Such tableaux may order their constraints differently, show only some of them, or have W and L beside the marks.
//! This rewrites them so that all have the same columns, and only marks. Every cell keeps its line.

use super::header::{Layout, locate};
use super::{Cell, Grid, Reading, Row, canonical, limits, quoted};
use crate::{Error, Order, Result};
use indexmap::IndexSet;

/// Whether `text` has a form between slashes, as `/pat/ ‘dog’` does.
pub(super) fn has_input(text: &str) -> bool {
    text.split_whitespace().any(|word| word.starts_with('/')) && text.matches('/').count() > 1
}

/// The cells of `row` that name constraints, if it is a header: an input, and then only names.
fn names(row: Row<'_>) -> Option<Vec<Cell<'_>>> {
    let names = Vec::from_iter(has_input(row.first().text()).then(|| row.filled().skip(1))?);
    (!names.is_empty() && !names.iter().any(|name| name.is_mark())).then_some(names)
}

/// The marks of a cell of a combination tableau (McCarthy 2008), such as the `*!` of `*! W`. `None` without such a letter.
fn marks_beside_letter(text: &str) -> Option<&str> {
    let marks =
        text.strip_prefix(['W', 'L', 'e']).or_else(|| text.strip_suffix(['W', 'L', 'e']))?.trim();
    marks.chars().all(|c| c.is_ascii_digit() || matches!(c, '*' | '!')).then_some(marks)
}

/// The rewritten table, or `None` if `grid` is in another layout or needs no rewriting.
pub(super) fn aligned(grid: &Grid, reading: &Reading) -> Result<Option<Grid>> {
    let Some((top, Layout::Paper)) = locate(grid, reading, false) else { return Ok(None) };
    let Some(first) = names(top).map(|names| names[0].index()) else { return Ok(None) };
    let names =
        |row| names(row).filter(|names| row.line() >= top.line() && names[0].index() == first);
    let headers = Vec::from_iter(grid.rows().filter_map(names));
    let key = |name: &Cell<'_>| canonical(name.text()).into_owned();
    let all: IndexSet<String> = headers.iter().flatten().map(key).collect();
    limits::check_shape(all.len(), grid.rows().len())?;

    // A W says that the loser has more marks than the winner. So a W alone shows that the table leaves the marks out.
    let cells = grid.rows().flat_map(Row::filled).filter(|cell| cell.index() >= first);
    let mut ws = cells
        .filter(|cell| cell.text().contains('W'))
        .filter_map(|cell| marks_beside_letter(cell.text()))
        .peekable();
    let is_combination = ws.peek().is_some() && ws.all(|marks| !marks.is_empty());
    let is_repeated =
        |names: &Vec<Cell<'_>>| names.iter().map(key).collect::<IndexSet<_>>().len() < names.len();
    let are_alike = headers.iter().all(|names| names.iter().map(key).eq(all.iter().cloned()));
    if are_alike && !is_combination || headers.iter().any(is_repeated) {
        return Ok(None);
    }
    if let Some(short) = headers
        .iter()
        .find(|names| names.len() < all.len())
        .filter(|_| reading.absent_constraints.is_none())
    {
        let absent = all
            .iter()
            .find(|&name| !short.iter().any(|own| key(own) == *name))
            .expect("it lacks one");
        let cause = format!(
            "the tableau on line {} has no column for {}, which another has",
            short[0].line(),
            quoted(absent)
        );
        let mend = "add the missing columns and their marks; or give <option:absent-constraints=unviolated> if no \
                    candidate violates a constraint that its tableau leaves out";
        return Err(Error::input(cause, mend));
    }

    let (mut rewritten, mut header) = (Grid::default(), Vec::new());
    rewritten.separator = grid.separator;
    for row in grid.rows() {
        let mut cells = Vec::new();
        let is_header = names(row).map(|own| header = own).is_some();
        for cell in row.filled() {
            let name = header.iter().find(|name| name.index() == cell.index());
            match name.and_then(|name| all.get_index_of(&key(name))) {
                Some(_) if is_header => {}
                Some(at) => {
                    let marks = marks_beside_letter(cell.text()).filter(|_| is_combination);
                    cells.push((first + at, marks.unwrap_or(cell.text())));
                }
                // A cell under no heading stays under none, so that it is still reported.
                None if cell.index() >= first => {
                    cells.push((cell.index() + all.len(), cell.text()))
                }
                None => cells.push((cell.index(), cell.text())),
            }
        }
        cells.extend((first..).zip(all.iter().map(String::as_str)).filter(|_| is_header));
        cells.order_by_key(|&(index, _)| index);
        cells.iter().try_for_each(|(index, text)| rewritten.push(row.line(), *index, text))?;
    }
    Ok(Some(rewritten))
}
