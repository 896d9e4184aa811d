//! How large a file may be. The largest real one that we know has 79 constraints and 25,370
//! candidates in 4 MB.

use crate::{Error, Result};

/// The maximum size in bytes of one file, and of the text in a workbook.
pub const BYTES: usize = 256 << 20;
/// The maximum size in bytes of an unzipped workbook. A cell takes about 30.
pub const UNPACKED: usize = 1 << 30;
/// The maximum number of constraints in one file.
pub const CONSTRAINTS: usize = 20_000;
/// The maximum number of candidates over all tableaux, and of rows in a table.
pub const CANDIDATES: usize = 5_000_000;
/// The maximum of constraints × candidates, and of cells in a table.
pub const MARKS: usize = 250_000_000;
/// The maximum number of parses (matching candidates), summed over all observed forms.
pub const PARSES: usize = 50_000_000;

/// Fails if `count` is past `limit`. `what` names the things counted.
#[inline]
pub fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(exceeded(limit, what)) }
}

#[cold]
fn exceeded(limit: usize, what: &str) -> Error {
    let cause = format!("there are more than {limit} {what}, which is the limit");
    Error::input(cause, "split the file, or leave out what is not needed")
}

/// Fails if a dataset of this size is past a limit.
pub fn check_shape(constraints: usize, candidates: usize) -> Result<()> {
    check(constraints, CONSTRAINTS, "constraints")?;
    check(candidates, CANDIDATES, "candidates")?;
    check(constraints.saturating_mul(candidates), MARKS, "marks (constraints times candidates)")
}
