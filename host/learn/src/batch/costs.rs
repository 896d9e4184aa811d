//! A table of costs: a header of predicted names, then a row for each gold name.

use rankle_data::files::{Cell, Grid};
use rankle_data::text::{canonical, quoted};
use rankle_data::{Dataset, Error, Input, Result};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

/// The cost of predicting one label, or candidate, where another is right.
#[derive(Clone, Debug, Default)]
pub struct CostTable {
    path: PathBuf,
    columns: HashMap<String, usize>,
    /// For each gold name, the cell in each column, unless it is blank.
    rows: HashMap<String, Vec<Option<f32>>>,
}

impl CostTable {
    /// Reads a table in any form that [`Grid`] takes.
    pub fn read(file: &Input) -> Result<Self> {
        let table =
            Self::from_grid(&Grid::read(file)?).map_err(|error| error.in_file(file.name()))?;
        Ok(Self { path: file.name().into(), ..table })
    }

    fn from_grid(grid: &Grid) -> Result<Self> {
        let name = |cell: Cell<'_>| canonical(cell.text()).into_owned();
        let twice =
            |cell: Cell<'_>| cell.error(format!("{} comes twice", quoted(cell.text())), "keep one");
        // A row of one cell is a title or a note.
        let mut rows = grid.rows().filter(|row| row.filled().count() > 1);
        let header = rows.next().ok_or_else(|| {
            Error::input(
                "there is no table of costs",
                "give a header of labels, and a row for each",
            )
        })?;
        let gold = rows.clone().map(|row| row.first().index()).min().unwrap_or(0);
        // R's `write.table` omits the header cell above the row names, which shifts the header left
        // by one.
        let shift = usize::from(rows.clone().all(|row| row.width() == header.width() + 1));
        let mut table = Self::default();
        for cell in header.filled().filter(|cell| cell.index() + shift > gold) {
            if table.columns.insert(name(cell), cell.index() + shift).is_some() {
                return Err(twice(cell));
            }
        }
        // Text in a column whose heading is not a row's label is a note, and is skipped.
        let labels: HashSet<String> = rows.clone().map(|row| name(row.cell(gold))).collect();
        let labelled = table.columns.iter().filter(|(label, _)| labels.contains(*label));
        let labelled: HashSet<usize> = labelled.map(|(_, &column)| column).collect();
        let is_cost = |cell: &Cell<'_>| labelled.contains(&cell.index()) || cell.number().is_ok();
        for row in rows {
            let own = table.columns.get(&name(row.cell(gold))).copied();
            let mut costs = vec![None; row.width()];
            for cell in row.filled().filter(|cell| cell.index() > gold && is_cost(cell)) {
                let cost = cell.number()? as f32;
                if !(cost >= 0.0 && cost.is_finite()) {
                    return Err(cell.error("a cost is negative or too large", "give 0 or more"));
                }
                if own == Some(cell.index()) && cost != 0.0 {
                    return Err(cell.error("the right answer has a cost", "make it 0"));
                }
                costs[cell.index()] = Some(cost);
            }
            if table.rows.insert(name(row.cell(gold)), costs).is_some() {
                return Err(twice(row.cell(gold)));
            }
        }
        Ok(table)
    }

    /// The cost of `predicted` where `gold` is right.
    pub fn cost(&self, gold: &str, predicted: &str) -> Result<f32> {
        let given = || {
            let column = *self.columns.get(&*canonical(predicted))?;
            *self.rows.get(&*canonical(gold))?.get(column)?
        };
        (gold == predicted).then_some(0.0).or_else(given).ok_or_else(|| {
            let (gold, predicted) = (quoted(gold), quoted(predicted));
            let cause =
                format!("there is no cost for predicting {predicted} where {gold} is right");
            Error::input(cause, format!("give one in row {gold}, column {predicted}"))
                .in_file(&self.path)
        })
    }

    /// The row-major cost matrix of `labels`: entry `gold * labels.len() + predicted`.
    pub fn matrix(&self, labels: &[&str]) -> Result<Vec<f32>> {
        let row = |gold| labels.iter().map(move |predicted| self.cost(gold, predicted));
        labels.iter().copied().flat_map(row).collect()
    }

    /// For each datum, the cost of each candidate of its tableau. Candidates are looked up by their
    /// overt forms.
    pub fn of_data(&self, dataset: &Dataset) -> Result<Vec<Vec<f32>>> {
        let costs = dataset.data.iter().map(|datum| {
            let candidates = &dataset.tableaux[datum.parses[0].tableau].candidates;
            let gold = candidates[datum.parses[0].candidate].heard();
            candidates.iter().map(|candidate| self.cost(gold, candidate.heard())).collect()
        });
        costs.collect()
    }
}
