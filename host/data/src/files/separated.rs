//! Text whose cells are separated by tabs, semicolons, commas or bars.
//!
//! A CSV library will not do. OTSoft has no quoting and X-SAMPA marks stress with `"`, while a
//! spreadsheet that saves the same file adds quotes. So a quote counts only if it encloses a cell.

use super::{Grid, Row, headings};
use crate::Result;

/// The separators to try. A tie goes to the earlier one.
const SEPARATORS: [u8; 4] = *b"\t;,|";
/// How many lines are sampled to detect the separator.
const SAMPLE: usize = 200;

pub(super) fn read(text: &str) -> Result<Grid> {
    let end = memchr::memchr_iter(b'\n', text.as_bytes()).nth(SAMPLE).unwrap_or(text.len());
    // The coach's table of attempts may have one column. Its commas and bars are then not separators.
    let is_one_column = split(text.trim_start().lines().next().unwrap_or(""), b'\t')?
        .rows()
        .any(|row| row.width() == 1 && row.first().is_heading(headings::OF_ATTEMPTS));
    let mut best = (b'\t', (usize::from(is_one_column), 0, 0));
    for separator in SEPARATORS {
        let merit = merit(&split(&text[..end], separator)?);
        if merit > best.1 {
            best = (separator, merit);
        }
    }
    let grid = split(text, best.0)?;
    if grid.rows().all(|row| row.width() == 1) && is_aligned_by_spaces(text) {
        return split_at_spaces(text);
    }
    Ok(grid)
}

/// Scores a trial split, higher being better: (known headings in one row, numeric cells, multi-cell rows).
fn merit(sample: &Grid) -> (usize, usize, usize) {
    // Count distinct roles, since phones such as `N` and `P` are also headings for frequencies.
    let known = |row: Row<'_>| {
        let roles = row.filled().filter_map(|cell| headings::role(cell.text()));
        let roles = roles.fold(0_u32, |bits, (role, _)| bits | 1 << role as u32);
        roles.count_ones() as usize
            + row.filled().filter(|cell| cell.is_heading(headings::OF_ATTEMPTS)).count()
    };
    let headings = sample.rows().map(known).max().unwrap_or(0);
    let numbers = sample.rows().flat_map(|row| row.filled()).filter(|cell| cell.is_number());
    // A lone heading may be a word in a title.
    let headings = if headings > 1 { headings } else { 0 };
    (headings, numbers.count(), sample.rows().filter(|row| row.width() > 1).count())
}

fn split(text: &str, separator: u8) -> Result<Grid> {
    let mut grid = Grid::default();
    grid.separator = Some(separator);
    let (mut rest, mut line, mut index, mut lines_within) = (text, 1, 0, 0);
    loop {
        let is_end = |byte| byte == separator || byte == b'\n';
        let mut length = rest.bytes().position(is_end).unwrap_or(rest.len());
        if length > 0 {
            if let Some((inside, whole)) = enclosed(rest, separator) {
                let unescaped = inside.contains('"').then(|| inside.replace("\"\"", "\""));
                grid.push(line, index, unescaped.as_deref().unwrap_or(inside))?;
                lines_within += inside.matches('\n').count();
                length = whole;
            } else {
                grid.push(line, index, &rest[..length])?;
            }
        }
        match rest.as_bytes().get(length) {
            None => return Ok(grid),
            Some(b'\n') => (line, index, lines_within) = (line + 1 + lines_within, 0, 0),
            Some(_) => index += 1,
        }
        rest = &rest[length + 1..];
    }
}

/// If `text` starts with a cell in quotes: what is between them, and the length of the cell.
#[inline]
fn enclosed(text: &str, separator: u8) -> Option<(&str, usize)> {
    let inside = text.trim_start_matches(' ').strip_prefix('"')?;
    let mut end = inside.find('"')?;
    while inside[end + 1..].starts_with('"') {
        end += 2 + inside[end + 2..].find('"')?;
    }
    let after = inside[end + 1..].trim_start_matches(' ');
    let ends_cell = after.bytes().next().is_none_or(|byte| byte == separator || byte == b'\n');
    // X-SAMPA's stress marks (") in two cells must not pass for a pair of quotes.
    (ends_cell && !(separator == b'\t' && inside[..end].contains('\t')))
        .then(|| (&inside[..end], text.len() - after.len()))
}

/// Whether all lines have the same number of words, at least two. Spaces cannot delimit a blank cell.
fn is_aligned_by_spaces(text: &str) -> bool {
    let mut widths = text.lines().map(|line| line.split_whitespace().count()).filter(|&n| n > 0);
    widths.next().is_some_and(|first| first > 1 && widths.all(|width| width == first))
        && text.lines().next().and_then(headings::role).is_none()
}

fn split_at_spaces(text: &str) -> Result<Grid> {
    let mut grid = Grid::default();
    grid.separator = Some(b' ');
    for (line, cells) in (1..).zip(text.lines()) {
        for (index, cell) in cells.split_whitespace().enumerate() {
            grid.push(line, index, enclosed(cell, b' ').map_or(cell, |(inside, _)| inside))?;
        }
    }
    Ok(grid)
}
