//! Files that go with tableaux: priors, a-priori rankings, and the kinds of the constraints.

use super::headings::{self, is_among, key};
use super::names::Names;
use super::{Cell, Grid, Role, Row, cycle};
use crate::dataset::Prior;
use crate::text::quoted;
use crate::{Dataset, Error, Input, Result};
use rankle::learn::Choice;

/// The headings that a column of constraint names may have.
pub(super) const NAME: &str = "constraint constraints name";

/// What the third column of a file of priors holds. Programs that share this layout disagree on its
/// meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// The standard deviation, as in maxent.ot.
    Sigma,
    /// The variance.
    Variance,
    /// The MaxEnt Grammar Tool's `sigma^2`, which that program treats as twice the variance.
    GrammarTool,
}

impl Choice for Spread {
    const NAMES: &[(&str, Self)] = &[
        ("sigma", Self::Sigma),
        ("variance", Self::Variance),
        ("grammar-tool", Self::GrammarTool),
    ];
}

/// Whether a constraint is a markedness or a faithfulness constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It evaluates the output alone.
    Markedness,
    /// It compares the output with the input.
    Faithfulness,
}

/// Reads a table of name, mean and spread, and returns a prior for each constraint that it lists. `spread`
/// says what the last column is; without it, the header must say `sigma` or `variance`.
pub fn read_priors(
    file: &Input,
    dataset: &Dataset,
    spread: Option<Spread>,
) -> Result<Vec<Option<Prior>>> {
    file.parse(|bytes| priors(&Grid::parse(bytes)?, &Names::of(dataset), spread))
}

fn priors(grid: &Grid, names: &Names<'_>, spread: Option<Spread>) -> Result<Vec<Option<Prior>>> {
    let is_data = |row: &Row<'_>| {
        let numbers = row.filled().filter(|cell| cell.is_number()).count();
        numbers > 1 || (numbers > 0 && names.has(row.first()))
    };
    let header = grid.rows().take_while(|row| !is_data(row)).last();
    let headed = |headings| header?.column(headings);
    let (name_at, mean_at) = (headed(NAME), headed("mu μ mean"));
    let sigma_at = headed("sigma σ sd standarddeviation");
    let variance_at = headed("variance var sigma2 sigma^2 σ² σ^2");
    let rows = body(grid, names, is_data, "a constraint, its mean and its spread")?;
    let spread =
        spread.or(sigma_at.map(|_| Spread::Sigma)).or(variance_at.map(|_| Spread::Variance));
    let spread = spread.ok_or_else(|| {
        Error::input(
            "the file does not say whether its third column is a standard deviation or a variance",
            "give <option:prior-spread=sigma> (maxent.ot), variance or grammar-tool (MaxEnt Grammar Tool), \
             or a header: `constraint`, `mu`, and `sigma` or `variance`",
        )
    })?;
    names.each(rows.map(|row| {
        let [name, mean, size] = cells(row, [name_at, mean_at, sigma_at.or(variance_at)])?;
        let given = size.number()?;
        let variance = match spread {
            Spread::Sigma => given * given,
            Spread::Variance => given,
            Spread::GrammarTool => given / 2.0,
        };
        if given <= 0.0 || !variance.is_normal() {
            return Err(size
                .error(format!("the spread cannot be {}", size.text()), "write a number above 0"));
        }
        Ok((name, Prior { mean: mean.number()?, variance }))
    }))
}

/// Reads a table of name and `M` or `F`, and returns the kind of each constraint that it lists.
pub fn read_kinds(file: &Input, dataset: &Dataset) -> Result<Vec<Option<Kind>>> {
    file.parse(|bytes| kinds(&Grid::parse(bytes)?, &Names::of(dataset)))
}

fn kinds(grid: &Grid, names: &Names<'_>) -> Result<Vec<Option<Kind>>> {
    let kind = |cell: Cell<'_>| match key(cell.text()).as_str() {
        "m" | "mark" | "markedness" => Some(Kind::Markedness),
        "f" | "faith" | "faithfulness" => Some(Kind::Faithfulness),
        _ => None,
    };
    let is_data =
        |row: &Row<'_>| names.has(row.first()) || row.filled().any(|cell| kind(cell).is_some());
    let header = grid.rows().take_while(|row| !is_data(row)).last();
    let places = [NAME, "kind type"].map(|headings| header?.column(headings));
    names.each(body(grid, names, is_data, "a constraint and M or F")?.map(|row| {
        let [name, cell] = cells(row, places)?;
        let unknown = || {
            cell.error(format!("{} is no kind of constraint", quoted(cell.text())), "write M or F")
        };
        Ok((name, kind(cell).ok_or_else(unknown)?))
    }))
}

/// Rankings that are fixed in advance, as pairs of a higher and a lower constraint: OTSoft's square
/// table, in which a 1 or an x puts its row above its column, or lines such as `A >> B >> C`.
pub fn read_a_priori(file: &Input, dataset: &Dataset) -> Result<Vec<[u32; 2]>> {
    let names = Names::of(dataset);
    file.parse(|bytes| {
        let has_chains =
            super::decode(bytes).ok().filter(|text| text.contains(">>") || text.contains('≫'));
        let fixed = match has_chains {
            Some(text) => chains(&text.replace('≫', ">>"), &names)?,
            None => square(&Grid::parse(bytes)?, &names)?,
        };
        cycle::refuse(&fixed, &dataset.constraints).map(|()| fixed)
    })
}

/// The (higher, lower) pairs of lines such as `A >> B >> C`.
fn chains(text: &str, names: &Names<'_>) -> Result<Vec<[u32; 2]>> {
    let (mut grid, mut fixed) = (Grid::default(), Vec::new());
    for (line, chain) in (1..).zip(text.lines()) {
        chain.split(">>").enumerate().try_for_each(|(index, name)| grid.push(line, index, name))?;
    }
    for row in grid.rows().filter(|&row| !names.is_note(row)) {
        let chain: Vec<usize> = row.filled().map(|cell| names.find(cell)).collect::<Result<_>>()?;
        fixed.extend(chain.windows(2).map(|pair| [pair[0] as u32, pair[1] as u32]));
    }
    Ok(fixed)
}

/// The (higher, lower) pairs of OTSoft's square table.
fn square(grid: &Grid, names: &Names<'_>) -> Result<Vec<[u32; 2]>> {
    let is_header = |row: &Row<'_>| row.filled().skip(1).any(|cell| names.has(cell));
    let mut rows =
        body(grid, names, is_header, "the constraints' names, as the top of a square table")?;
    let Some(header) = rows.next() else { return Ok(Vec::new()) };
    let mut fixed = Vec::new();
    for row in rows {
        let higher = names.find(row.first())?;
        for cell in row.filled().skip(1) {
            let heading = header.cell(cell.index());
            let is_notes =
                matches!(headings::role(heading.text()), Some((Role::Ignore | Role::Item, _)))
                    && !names.has(heading);
            if is_notes || cell.frequency() == Ok(0.0) {
                continue;
            }
            if cell.frequency() != Ok(1.0) && !is_among("x * y yes", &key(cell.text())) {
                let mend = "write 1 if the row dominates the column, and else nothing";
                return Err(cell.error(format!("{} is not 0 or 1", quoted(cell.text())), mend));
            }
            fixed.push([higher as u32, names.find(heading)? as u32]);
        }
    }
    Ok(fixed)
}

/// Skips to the first row that satisfies `starts`, and drops notes. The error calls that row `what`.
fn body<'a>(
    grid: &'a Grid,
    names: &Names<'_>,
    starts: impl Fn(&Row<'a>) -> bool,
    what: &str,
) -> Result<impl Iterator<Item = Row<'a>>> {
    let missing = || {
        Error::input(format!("no row holds {what}"), "check that this file goes with the tableaux")
    };
    let start = grid.rows().position(|row| starts(&row)).ok_or_else(missing)?;
    Ok(grid.rows().skip(start).filter(|&row| !names.is_note(row)))
}

/// The cell in each of the columns `places`. If `places[i]` is `None`, the row's i-th filled cell is taken,
/// which requires `N` filled cells with no number after them.
fn cells<const N: usize>(row: Row<'_>, places: [Option<usize>; N]) -> Result<[Cell<'_>; N]> {
    let in_order: Vec<Cell<'_>> = row.filled().collect();
    let is_whole = in_order.len() >= N && !in_order[N..].iter().any(|cell| cell.is_number());
    let cell = |(place, index): (Option<usize>, usize)| {
        place.map(|place| row.cell(place)).or_else(|| is_whole.then(|| in_order[index]))
    };
    let cells: Vec<Cell<'_>> = places.into_iter().zip(0..).filter_map(cell).collect();
    cells.try_into().map_err(|_| {
        let cause = format!("this row has {} cells, not {N}", in_order.len());
        Error::input(cause, "check its separators").on_line(row.line())
    })
}
